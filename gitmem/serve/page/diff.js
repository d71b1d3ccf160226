// What a commit changed. Beside each hunk stand the prompt that wrote it and the records that cover it.

import { page } from "./api.js";
import { counted, el, fill, hint, later, link, meta, number, section, whenNear } from "./dom.js";
import { agreedTo, cut, flag, flags, isEvent, kind, placeOf } from "./rows.js";
import { codeLine, colour } from "./text.js";

const SIGNS = { "+": "added", "-": "removed", " ": "same" };
const NOTES = 4; // beside one hunk, before the rest are counted

function noteOf(event, again) {
  const said = link("a", placeOf(event), cut(event.title || event.text, 280));
  return el(again ? "div.note.one-line" : "div.note", {}, kind(event.kind), flags(event), " ", said, !again && agreedTo(event));
}

// What also stands beside the hunk above takes one line.
function notes({ prompts, by_agent, records }, above) {
  const shownAbove = new Set([...(above?.prompts ?? []), ...(above?.records ?? [])].map((event) => event.id));
  const note = (event) => noteOf(event, shownAbove.has(event.id));
  const events = records.filter(isEvent);
  const rest = events.slice(NOTES);
  return [
    prompts.map(note),
    by_agent && !prompts.length && el("div.note", {}, "An agent wrote this; its prompt is not on record."),
    events.slice(0, NOTES).map(note),
    rest.length > 0 && el("details", {}, el("summary", {}, `${number(rest.length)} more`), rest.map(note)),
  ];
}

function hunks(file, { commit, parents }, annotated) {
  const [before, after, sides] = [[], [], []];
  const line = ([sign, old, now, text]) => {
    const cell = codeLine(text);
    const removed = sign === "-";
    (removed ? before : after).push([removed ? old : now, cell]);
    const place = removed ? { file: file.old_path, at: parents[0], line: old } : { file: file.path, at: commit, line: now };
    const anchor = link("a.number", place, String(place.line));
    anchor.tabIndex = -1;
    return el(`div.line.${SIGNS[sign]}`, {}, anchor, el("span.sign", {}, sign), cell);
  };
  const blocks = file.hunks.map(([heading, rows]) => {
    sides.push(el("div.notes"));
    const range = el("div.range", {}, el("b", {}, `${file.path.split("/").at(-1)}:${rows[0][2]}`), ` ${heading}`);
    return el("div.hunk", {}, el("div.lines", {}, range, rows.map(line)), sides.at(-1));
  });
  const node = el("div.hunks", {}, blocks);
  return whenNear(node, () => {
    colour(commit, file.path, after);
    if (parents[0]) colour(parents[0], file.old_path, before);
    if (!annotated) return;
    const found = page("hunks", { commit, path: file.path });
    const placed = found.then((all) => all.forEach((sources, at) => sides[at] && fill(sides[at], el("div", {}, notes(sources, all[at - 1])))));
    node.append(later(el("div.quiet"), placed));
  });
}

export function diff(file, changes, annotated = false) {
  if (file.hunks.length) return hunks(file, changes, annotated);
  const node = el("div.omitted");
  async function onclick() {
    node.closest("[tabindex], .card")?.querySelector(".stop")?.focus({ preventScroll: true });
    const loading = page("diff", { commit: changes.commit, path: file.path });
    later(node, loading.then((whole) => diff(whole, changes, annotated)));
  }
  return fill(node, hint(file.omitted, " ", file.loadable && el("button", { type: "button", onclick }, "Load the diff")));
}

const counts = ({ added, removed }) => [added > 0 && el("span.plus", {}, `+${number(added)}`), removed > 0 && el("span.minus", {}, `−${number(removed)}`)];

function fileCard(file, changes) {
  return el(
    "div.diff",
    { tabindex: -1 },
    el(
      "div.head",
      {},
      link("a.stop.file", { file: file.path, at: changes.commit }, file.path),
      file.change !== "modified" && flag(file.change),
      meta(file.change === "renamed" && `from ${file.old_path}`, counts(file), link("a", { path: file.path }, "history")),
    ),
    diff(file, changes, true),
  );
}

export async function changesOf(commit) {
  const changes = await page("commit", { id: commit });
  const cards = changes.files.map((file) => fileCard(file, changes));
  const jump = (file, at) => {
    const onclick = () => {
      cards[at].scrollIntoView();
      cards[at].querySelector(".stop").focus({ preventScroll: true });
    };
    return el("li", {}, el("button.plain.file", { type: "button", onclick }, file.path), " ", file.change !== "modified" && flag(file.change), counts(file));
  };
  const title = `${counted(cards.length + changes.more, "file")} changed${changes.parents.length > 1 ? ", compared with the first parent" : ""}`;
  return section(
    title,
    cards.length > 2 && el("details.contents", { open: cards.length <= 12 }, el("summary", {}, "List of files"), el("ol", {}, changes.files.map(jump))),
    cards,
    changes.more > 0 && hint(`Only the first ${number(cards.length)} are listed.`),
  );
}
