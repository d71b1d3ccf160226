// One event: a decision with its chain and drift, an error with its fix, or any other; and a conversation.

import { api } from "./api.js";
import { age, counted, el, empty, link, section } from "./dom.js";
import { fileLinks, flag, flags, kind, person, rows, shortId } from "./rows.js";

const commitLink = (commit) => link("a.file", { id: commit }, commit.slice(0, 8));

function chain(event) {
  const steps = event.chain.map((step) =>
    el(
      "li",
      { "aria-current": step.id === event.id && "true" },
      link("a.stop", { id: step.id }, step.title),
      flag(step.status),
      age(step.time),
    ),
  );
  return section("Supersession", el("ol.chain", {}, steps));
}

function evidence(event) {
  const quotes = event.data.anchors?.length === event.anchors.length ? event.data.anchors : [];
  const anchors = event.anchors.map((place, at) =>
    el(
      "div.card",
      {},
      el(
        "div.meta",
        {},
        link("a.file", { path: place.path, line: place.start ?? 1 }, `${place.path}${place.start ? `:${place.start}-${place.end}` : ""}`),
        place.state === "drifted" ? flag("drifted") : el("span", {}, place.state),
        place.by && el("span", {}, "changed by ", commitLink(place.by)),
      ),
      typeof quotes[at]?.quote === "string" && [
        event.confirmed && el("p.hint", {}, "The lines as they were first anchored:"),
        el("pre", {}, quotes[at].quote),
      ],
    ),
  );
  return section("Evidence", anchors);
}

async function errorHistory({ fingerprint }) {
  const [{ errors }, { results }] = await Promise.all([
    api("errors", { limit: 1000 }),
    api("search", { query: `error:${fingerprint}`, limit: 50 }),
  ]);
  const known = errors.find((error) => error.fingerprint === fingerprint);
  const fix = known?.fix;
  const said = fix
    ? [known.status === "open" ? "It has come back. Last time it was fixed in" : "Fixed in", fileLinks(fix.files), fix.commit && ["by", commitLink(fix.commit)]]
    : ["No later run of the same check has passed."];
  return [
    section("Fix", el("div.card.meta", {}, said.flat(Infinity).map((part) => part && el("span", {}, part)))),
    section(`History${known ? ` · seen ${counted(known.count, "time")}` : ""}`, rows(results)),
  ];
}

export async function eventView(id) {
  const event = await api("show", { id });
  document.title = `${event.title || event.kind} · gitmem`;
  const prose = !["error", "check", "tool", "edit"].includes(event.kind);
  return [
    el("div.head", {}, kind(event.kind), flags(event, true)),
    el("h1", {}, event.title || `${event.kind} ${shortId(event)}`),
    el(
      "div.meta",
      {},
      el("code", {}, shortId(event)),
      age(event.time),
      event.author && el("span", {}, person(event.author)),
      event.branch && link("a", { q: `branch:"${event.branch}"` }, event.branch),
      event.commit && event.kind !== "commit" && commitLink(event.commit),
      event.session && link("a", { session: event.session }, "whole conversation"),
      event.tags.map((tag) => link("a", { q: `tag:"${tag}"` }, `#${tag}`)),
    ),
    event.text && el(prose ? "p.text" : "pre.card", {}, event.text),
    event.chain?.length > 1 && chain(event),
    event.anchors?.length > 0 && evidence(event),
    event.fingerprint && (await errorHistory(event)),
    event.files.length > 0 && section("Files", el("div.meta", {}, fileLinks(event.files, 200))),
    event.linked.length > 0 && !event.fingerprint && section("Linked", rows(event.linked)),
  ];
}

export async function conversationView(session) {
  const { results } = await api("search", { query: `session:"${session}"`, limit: 1000, mode: "keyword" });
  if (!results.length) return empty("No such conversation", `Nothing has the session ${session}.`);
  const commits = results.filter((event) => event.kind === "commit");
  const turns = results.filter((event) => event.kind !== "commit").reverse();
  const turn = (event) =>
    ["prompt", "reply", "contract"].includes(event.kind)
      ? el(`li.turn.${event.kind}`, {}, el("div.meta", {}, kind(event.kind), link("a.stop", { id: event.id }, age(event.time))), el("p.text", {}, event.text || event.title))
      : el("li.step", {}, kind(event.kind), link("a.stop", { id: event.id }, event.title || event.files[0] || shortId(event)), flags(event));
  return [
    el("h1", {}, "Conversation"),
    el("div.meta", {}, el("code", {}, session), el("span", {}, counted(turns.length, "event")), results.length === 1000 && el("span", {}, "(the latest)")),
    section("Commits that hold its edits", commits.length ? rows(commits) : el("p.hint", {}, "None so far.")),
    section("What was said and done", el("ol.turns", {}, turns.map(turn))),
  ];
}
