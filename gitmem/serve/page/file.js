// A file: its versions with their diffs, and its lines, each of which can be asked why.

import { api } from "./api.js";
import { age, counted, el, empty, href, link, section } from "./dom.js";
import { flag, person, rows } from "./rows.js";

const PAGE = 10;
const MAX_LINES = 10_000;
const CHANGES = { "+": ".added", "-": ".removed", "@": ".hunk" };

const heading = (path, lines) => [
  el("h1.path", {}, path),
  el(
    "nav.chips",
    { "aria-label": "File" },
    el("a.chip", { href: href({ path }), "aria-current": !lines && "true" }, "History"),
    el("a.chip", { href: href({ path, line: "" }), "aria-current": lines && "true" }, "Lines, and why"),
    link("a.chip", { q: `file:"${path}"` }, "All that touched it"),
  ),
];

function diff({ patch, omitted, encoding, truncated }) {
  if (patch === "") return null;
  if (patch == null || encoding) return el("p.hint", {}, `No diff: ${omitted ?? "not UTF-8"}.`);
  const lines = patch.replace(/\n$/, "").split("\n").map((line) => el(`span${CHANGES[line[0]] ?? ""}`, {}, line || " "));
  return [el("pre.diff", { tabindex: 0 }, el("div", {}, lines)), truncated && el("p.hint", {}, "The diff is cut here.")];
}

const version = (entry) =>
  el(
    "li.card",
    {},
    el("div.head", {}, link("a.stop", { id: entry.commit }, entry.title || entry.commit)),
    el(
      "div.meta",
      {},
      el("code", {}, entry.commit.slice(0, 8)),
      age(entry.time),
      el("span", {}, person(entry.author)),
      entry.change !== "modified" && el("span", {}, entry.old_path ? `renamed from ${entry.old_path}` : entry.change),
    ),
    entry.events.length > 0 && rows(entry.events.slice(0, 8)),
    diff(entry),
  );

export async function historyView(path, skip) {
  const history = await api("history", { path, content: "patch", limit: PAGE, skip, max_bytes: 400_000 });
  return [
    heading(path, false),
    el("h2", {}, counted(history.total, "version")),
    el("ol.versions", {}, history.commits.map(version)),
    history.more > 0 && link("a.more.stop", { path, skip: skip + PAGE }, "Older versions"),
  ];
}

async function explain(path, line) {
  const why = await api("why", { path, line });
  const parts = { Commit: why.commits, Prompt: why.prompts, Decisions: why.decisions, "Errors fixed": why.errors };
  const said = why.sections.filter(({ key }) => !["decisions", "errors"].includes(key));
  return [
    el("h1", {}, `Why line ${line}?`),
    why.spans.map(({ doubt }) => doubt && el("p.hint", {}, flag("doubtful"), ` ${doubt}`)),
    Object.entries(parts).map(([title, events]) => events.length > 0 && section(title, rows(events))),
    said.map(({ title, lines }) => section(title, lines.map((text) => el("p", {}, text)))),
    !why.prompts.length && el("p.hint", {}, "No agent's edit is known to have written this line."),
  ];
}

export async function linesView(path, chosen) {
  const file = await api("show", { id: "HEAD", path });
  if (file.encoding || file.content.includes("\0")) return [heading(path, true), empty("This file is not text")];
  const panel = el("aside", { "aria-live": "polite" }, el("p.hint", {}, "Choose a line to see why it is there."));
  async function choose(button, number) {
    code.querySelector("[aria-current]")?.removeAttribute("aria-current");
    button.setAttribute("aria-current", "true");
    history.replaceState(null, "", href({ path, line: number }));
    const answer = await explain(path, number).catch((error) => empty("No answer", error.message));
    if (button.hasAttribute("aria-current")) panel.replaceChildren(el("div", {}, answer));
  }
  const texts = file.content.replace(/\r?\n$/, "").split(/\r?\n/);
  const lines = texts.slice(0, MAX_LINES).map((text, at) =>
    el("button.line.stop", { tabindex: at ? -1 : 0, onclick: (event) => choose(event.currentTarget, at + 1) }, el("small", {}, at + 1), text),
  );
  const code = el("div.code", {}, el("div", {}, lines));
  if (lines[chosen - 1]) {
    await choose(lines[chosen - 1], chosen);
    requestAnimationFrame(() => lines[chosen - 1].focus());
  }
  const cut = texts.length > MAX_LINES && el("p.hint", {}, `Only the first ${counted(MAX_LINES, "line")} are shown.`);
  return [heading(path, true), cut, el("div.split", {}, code, panel)];
}
