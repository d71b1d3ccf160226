// An event as a row of a list.

import { age, el, link, marked } from "./dom.js";

const QUIET = ["active", "fresh", "unknown"];
const COLOURED = ["decision", "error", "commit", "learning", "preference", "prompt", "reply"];
const GOOD = ["active", "fixed", "fresh", "passed"];

export const kind = (name) =>
  el(`span.kind.${COLOURED.includes(name.split(".")[0]) ? name.split(".")[0] : "other"}`, {}, name);

export const flag = (word) => el(`span.flag.${GOOD.includes(word) ? "good" : "warn"}`, {}, word);

export const shortId = (event) => ((event.kind === "commit" && event.commit) || event.id).slice(0, 8);

export const person = (author) => author?.replace(/ <.*/, "");

export function flags(event, all = false) {
  const words = [event.status, event.freshness].filter((word) => typeof word === "string");
  const marks = Object.keys(event).filter((key) => event[key] === true);
  return [...new Set([...words, ...marks.map((key) => key.replaceAll("_", " "))])]
    .filter((word) => word !== "unknown" && (all || !QUIET.includes(word)))
    .map(flag);
}

export const fileLinks = (files, most = files.length) => [
  files.slice(0, most).map((path) => link("a.file", { path }, path)),
  files.length > most && el("span", {}, `+${files.length - most} more`),
];

export function row(event) {
  const points = [...`${event.title}\n${event.text.slice(0, 400_000)}`];
  const matches = event.matches ?? [];
  const titled = [...event.title].length;
  const [start, end] = titled ? [0, titled] : [1, 161];
  const below = matches.find((match) => match.start > end);
  const from = below ? Math.max(end + 1, below.start - 50) : end + 1;
  const passage = (below || (titled && event.kind !== "commit")) && from < points.length;
  return el(
    "li.row",
    {},
    kind(event.kind),
    el(
      "div",
      {},
      el("div.head", {}, link("a.stop", { id: event.id }, marked(points, matches, start, end)), flags(event)),
      passage && el("p.passage", {}, from > end + 1 && "…", marked(points, matches, from, from + 260)),
      el(
        "div.meta",
        {},
        el("code", {}, shortId(event)),
        age(event.time),
        event.author && el("span", {}, person(event.author)),
        fileLinks(event.files, 2),
      ),
    ),
  );
}

export const rows = (events) => el("ol.rows", {}, events.map(row));
