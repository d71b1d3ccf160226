// The page's frame: the URL decides the view, and every link and keystroke only changes the URL.

import { Locked, api, dropRequests, lock, takeToken, unlock } from "./api.js";
import { conversationView, conversationsView } from "./conversation.js";
import { decisionsView } from "./decisions.js";
import { el, empty, fill, heading, href } from "./dom.js";
import { errorsView } from "./errors.js";
import { eventView } from "./event.js";
import { fileView, historyView } from "./file.js";
import { homeView } from "./home.js";
import { isNear, next, stops } from "./keys.js";
import { reportView } from "./reports.js";
import { searchView } from "./search.js";

const [view, box, places] = ["view", "query", "places"].map((id) => document.getElementById(id));
const NAMED = { conversations: conversationsView, decisions: decisionsView, errors: errorsView };
let latest = 0;
let typing = null;
let drawing;

const asked = () => Object.fromEntries(new URLSearchParams(location.search));

// The view, and the link of the header that it belongs under.
function route(parameters) {
  if (parameters.id) return [eventView];
  if (parameters.session) return [conversationView, "/?view=conversations"];
  if ("file" in parameters || (parameters.path && "line" in parameters)) return [fileView, "/?file="];
  if (parameters.path) return [historyView, "/?file="];
  if (Object.hasOwn(NAMED, parameters.view)) return [NAMED[parameters.view], `/?view=${parameters.view}`];
  if (parameters.view) return [reportView, "/?view=summary"];
  return "q" in parameters ? [searchView, "/?q="] : [homeView];
}

function tokenForm(reason) {
  const field = el("input", { type: "password", "aria-label": "Token", placeholder: "The link, or the token", "data-target": "" });
  const onsubmit = (event) => {
    event.preventDefault();
    if (unlock(field.value)) draw();
    else fill(view, tokenForm("That is not a token.")).querySelector("input").focus();
  };
  const notice = empty("This memory needs its token", reason, "Paste the link that git mem serve printed, or GITMEM_TOKEN.");
  notice.append(el("form", { onsubmit }, field, el("button", {}, "Open")));
  return [heading("Locked", "h1.unseen"), notice];
}

async function content(parameters) {
  const [show, place] = route(parameters);
  for (const each of places.children) each.ariaCurrent = each.getAttribute("href") === place ? "page" : null;
  try {
    const asking = api("stats");
    const [stats, shown] = await Promise.all([asking, show(parameters, asking)]);
    document.getElementById("where").textContent = stats.repository || "gitmem";
    return shown;
  } catch (error) {
    if (error instanceof Locked) return tokenForm(error.message);
    return [heading("Not shown", "h1.unseen"), empty("That cannot be shown", error.message)];
  }
}

// Where the reader is in this entry of the browser's history, for Back and for a reload.
const placeKey = () => `place ${history.state?.key}`;

function remember() {
  if (view.ariaBusy === "true") return;
  sessionStorage.setItem(placeKey(), scrollY);
}

function arrive(kept) {
  const target = view.querySelector("[data-target]");
  const writing = document.activeElement === box;
  view.style.minHeight = kept?.y ? `${kept.y + innerHeight - view.offsetTop}px` : ""; // room for what comes later
  if (kept) {
    scrollTo(0, kept.y);
    if (!writing) (stops()[kept.stop] ?? target?.querySelector(".stop") ?? view).focus({ preventScroll: true });
  } else if (target) {
    target.scrollIntoView({ block: target.offsetHeight > innerHeight / 2 ? "start" : "center" });
    (target.querySelector(".stop") ?? target).focus({ preventScroll: true });
  } else {
    scrollTo(0, 0);
    if (!writing) view.focus({ preventScroll: true });
  }
}

async function draw() {
  takeToken();
  dropRequests();
  if (!history.state?.key) history.replaceState({ key: Math.random() }, "");
  const [mine, parameters] = [++latest, asked()];
  const kept = sessionStorage.getItem(placeKey());
  if (document.activeElement !== box) box.value = parameters.q ?? "";
  view.ariaBusy = "true";
  const shown = await content(parameters);
  if (mine !== latest) return; // a slower answer to an earlier question
  fill(view, shown);
  document.title = [view.querySelector("[data-title]")?.dataset.title, "gitmem"].filter(Boolean).join(" · ");
  arrive(kept && { y: Number(kept), stop: history.state.stop });
  view.ariaBusy = "false";
}

function go(address, { replace = false } = {}) {
  history[replace ? "replaceState" : "pushState"]({ key: Math.random() }, "", address);
  return (drawing = draw());
}

function cancelTypedSearch() {
  clearTimeout(typing);
  typing = null;
}

function searchNow() {
  cancelTypedSearch();
  const { q, mode } = asked();
  return go(href({ q: box.value, mode }), { replace: q !== undefined });
}

box.addEventListener("input", () => {
  clearTimeout(typing);
  typing = setTimeout(searchNow, 120);
});

document.addEventListener("click", (event) => {
  const anchor = event.target.closest("a[href]:not([target])");
  if (!anchor || event.defaultPrevented || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  cancelTypedSearch();
  box.blur();
  remember();
  const stay = "stay" in anchor.dataset;
  history.replaceState({ ...history.state, stop: stops().indexOf(anchor) }, "", stay ? anchor.href : undefined);
  drawing = stay ? draw() : go(anchor.href);
});

document.addEventListener("submit", (event) => {
  if (event.defaultPrevented) return;
  event.preventDefault();
  go(href(Object.fromEntries([...new FormData(event.target)].filter(([, value]) => value))));
});

async function toFirstResult() {
  await (typing ? searchNow() : drawing);
  if (document.activeElement === box) stops()[0]?.focus();
}

document.addEventListener("keydown", (event) => {
  if (event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  const step = { ArrowDown: 1, ArrowUp: -1, j: 1, k: -1 }[event.key];
  if (event.target === box && ["Enter", "ArrowDown"].includes(event.key)) toFirstResult();
  else if (event.target.matches("input, select, textarea")) return;
  else if (event.key === "/") {
    box.select();
    box.focus();
  } else if (step) {
    const to = next(step);
    const toBox = to === null && event.target.matches(".stop") && "q" in asked();
    if (event.key.startsWith("Arrow") && !toBox && !(to && isNear(to))) return;
    (toBox ? box : to)?.focus();
  } else return;
  event.preventDefault();
});

document.getElementById("theme").addEventListener("click", () => {
  const dark = getComputedStyle(document.documentElement).colorScheme === "dark";
  document.documentElement.dataset.theme = localStorage.theme = dark ? "light" : "dark";
});

document.getElementById("lock").addEventListener("click", () => {
  lock();
  go(location.href, { replace: true });
});

addEventListener("scroll", remember, { passive: true });
addEventListener("popstate", () => {
  cancelTypedSearch();
  box.blur();
  drawing = draw();
});

if (localStorage.theme) document.documentElement.dataset.theme = localStorage.theme;
history.scrollRestoration = "manual";
if (!location.search) box.focus();
drawing = draw();
