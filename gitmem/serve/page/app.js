// The page's frame: the URL decides the view, and every link and keystroke only changes the URL.

import { Locked, api, takeToken, unlock } from "./api.js";
import { el, empty, href } from "./dom.js";
import { conversationView, eventView } from "./event.js";
import { historyView, linesView } from "./file.js";
import { searchView } from "./search.js";

const [view, box] = [document.getElementById("view"), document.getElementById("query")];
let latest = 0;
let typing;

function viewOf(parameters, stats) {
  const get = (name) => parameters.get(name);
  if (get("id")) return eventView(get("id"));
  if (get("session")) return conversationView(get("session"));
  if (get("path") && parameters.has("line")) return linesView(get("path"), Number(get("line")));
  if (get("path")) return historyView(get("path"), Number(get("skip")) || 0);
  return searchView(parameters, stats);
}

function tokenForm(reason) {
  const field = el("input", { type: "password", "aria-label": "Token", placeholder: "Token" });
  const onsubmit = (event) => {
    event.preventDefault();
    unlock(field.value);
    draw();
  };
  const form = el("form", { onsubmit }, field, el("button", {}, "Open"));
  const notice = empty("This memory needs its token", reason, "Open the link that git mem serve printed, or enter GITMEM_TOKEN.");
  notice.append(form);
  return notice;
}

async function draw() {
  takeToken();
  const [mine, parameters] = [++latest, new URLSearchParams(location.search)];
  if (document.activeElement !== box) box.value = parameters.get("q") ?? "";
  view.setAttribute("aria-busy", "true");
  document.title = "gitmem";
  let content;
  try {
    const stats = await api("stats");
    document.getElementById("where").textContent = [stats.repository, stats.branch].filter(Boolean).join(" · ");
    content = await viewOf(parameters, stats);
  } catch (error) {
    content = error instanceof Locked ? tokenForm(error.message) : empty("That cannot be shown", error.message);
  }
  if (mine !== latest) return; // a slower answer to an earlier question
  view.replaceChildren(el("div", {}, content));
  view.setAttribute("aria-busy", "false");
}

function searchNow() {
  const searching = new URLSearchParams(location.search).has("q");
  history[searching ? "replaceState" : "pushState"](null, "", href({ q: box.value }));
  draw();
}

box.addEventListener("input", () => {
  clearTimeout(typing);
  typing = setTimeout(searchNow, 120);
});

document.addEventListener("click", async (event) => {
  const anchor = event.target.closest("a[href]:not([target])");
  if (!anchor || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  const stay = new URL(anchor.href).searchParams.has("limit");
  history.pushState(null, "", anchor.href);
  view.focus({ preventScroll: true });
  await draw();
  if (!stay && document.activeElement === view) scrollTo(0, 0);
});

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  const writing = event.target.matches("input");
  const step = { ArrowDown: 1, ArrowUp: -1, ...(writing ? {} : { j: 1, k: -1 }) }[event.key];
  if (event.key === "/" && !writing) {
    box.select();
    box.focus();
  } else if (step || (event.key === "Enter" && event.target === box)) {
    const stops = [...view.querySelectorAll(".stop")];
    const to = stops.indexOf(document.activeElement) + (step ?? 1);
    (to < 0 ? box : stops[to])?.focus();
  } else return;
  event.preventDefault();
});

document.getElementById("theme").addEventListener("click", () => {
  const dark = getComputedStyle(document.documentElement).colorScheme === "dark";
  document.documentElement.dataset.theme = localStorage.theme = dark ? "light" : "dark";
});

if (localStorage.theme) document.documentElement.dataset.theme = localStorage.theme;
addEventListener("popstate", () => {
  box.blur();
  draw();
});
if (!location.search) box.focus();
draw();
