// A file's lines, with a margin of their ages and writers, and a panel with the story of those chosen.

import { page } from "./api.js";
import { el, empty, fill, hint, href, later, link, section, shortAge } from "./dom.js";
import { agreedTo, commitLink, flag, person, row, rows, sections } from "./rows.js";
import { codeLine, colour } from "./text.js";

const BLOCK = 200; // lines; the browser lays out only the blocks that are in view
const SHADES = 5;
const LABEL_EVERY = 25; // lines, so that a long run has one in view

function fillMargin(cells, { spans, commits }) {
  const times = [...new Set(Object.values(commits).map((commit) => Date.parse(commit.time)))].sort((one, other) => one - other);
  const rank = new Map(times.map((time, at) => [time, Math.ceil((SHADES * (at + 1)) / times.length)]));
  let [last, labelled] = [null, 0];
  for (const { line, end, commit, edit, doubt } of spans) {
    const { time, author, title, shallow } = commits[commit];
    const writer = edit ? `agent${doubt ? "?" : ""}` : shallow ? "or older" : person(author);
    for (const [count, cell] of cells.slice(line - 1, end).entries()) {
      const starts = last !== commit + writer;
      if (starts || line + count - labelled >= LABEL_EVERY) labelled = line + count;
      cell.className = `margin shade${rank.get(Date.parse(time))}${edit ? " agent" : ""}${starts ? " starts" : ""}`;
      cell.title = `${time.slice(0, 10)} ${title}`;
      fill(cell, labelled === line + count && [el("span.age", {}, shortAge(time)), el("span.writer", {}, writer)]);
      last = commit + writer;
    }
  }
}

// Ages come first, since finding an agent's lines takes longer. Until then a name may mislead.
async function margin(cells, { path, commit }, status) {
  const found = await page("margin", { path, at: commit });
  fillMargin(cells, found);
  if (found.complete) return;
  fill(status, el("p.working", { role: "status" }, "Finding the lines that an agent or a formatter wrote…"));
  fillMargin(cells, await page("margin", { path, at: commit, traced: true }));
}

const signature = ({ heading }) => heading.replace(/(\w)\(.*/, "$1()").replace(/\s*[{:]$/, "");

// A message's lines are broken for a terminal, and the panel is narrower.
const unwrapped = (text) => text.replace(/(?<=.{50})\n(?=[^\s*#>|-])/g, " ");

function story({ why, inside }, place, choose) {
  const whole = inside?.line === why.line && inside.end === why.end;
  const inStory = new Set(why.story.map((commit) => commit.id));
  const others = why.story.map((commit) => ({ ...commit, origin: commit.id === why.origin?.id }));
  const outsideStory = why.commits.filter((commit) => !inStory.has(commit.id));
  const quote = ({ source, path, text }) => el("blockquote", {}, path && hint(source === "comment" ? "Its comment:" : `In ${path}:`), el("p.text", {}, unwrapped(text)));
  const onclick = () => choose(inside.line, inside.end);
  return [
    el("h2.question", {}, whole ? el("code", {}, signature(inside)) : why.line === why.end ? `Why line ${why.line}?` : `Why lines ${why.line} to ${why.end}?`),
    hint(el("code", {}, place.path), !place.is_head && [" at ", commitLink(place.commit)]),
    inside && !whole && hint("It is in ", el("button.plain.file", { type: "button", onclick }, signature(inside))),
    [...new Set(why.spans.map(({ doubt }) => doubt))].map((doubt) => doubt && hint(flag("doubtful"), ` ${doubt}`)),
    why.origin && section("Origin", rows([why.origin]), why.quotes.map(quote)),
    why.prompts.length > 0 && section("Asked for by", el("ol.rows", {}, why.prompts.map((prompt) => row(prompt, agreedTo(prompt))))),
    sections(why),
    others.length > (why.origin ? 1 : 0) && section("Story, newest first", rows(others)),
    outsideStory.length > 0 && section("Also changed by", rows(outsideStory)),
    why.story_cut && !why.doubtful && hint(why.story_cut),
    !why.spans.some(({ edit }) => edit) && hint("No agent's edit is known to have written this."),
    place.is_head
      ? link("a.more", { path: place.path, lines: `${why.line}-${why.end}` }, "Each change to these lines, with its diff")
      : link("a.more", { path: place.path_today ?? place.path }, "Each change to this file, with its diff"),
  ];
}

export function source(place, at, chosen) {
  const { path, commit } = place;
  const address = (line) => href({ file: path, at, line });
  const [margins, cells] = [[], []];
  const lines = place.lines.map((text, count) => {
    margins.push(el("span.margin"));
    cells.push([count + 1, codeLine(text)]);
    const anchor = el("a.number.stop", { href: address(count + 1), tabindex: count ? -1 : 0 }, String(count + 1));
    return el("div.line", {}, margins.at(-1), anchor, cells.at(-1)[1]);
  });
  const answer = el("div", { "aria-live": "polite" });
  const panel = el("aside", { hidden: "", "aria-label": "Story" }, el("button.close", { type: "button", onclick: close, "aria-label": "Close the story" }, "×"), answer);
  const status = el("div.quiet");
  let range = [];
  let asking;

  function mark(first, last) {
    for (const line of lines.slice(range[0] - 1, range[1])) line.classList.remove("chosen");
    for (const line of lines.slice(first - 1, last)) line.classList.add("chosen");
    range = first ? [first, last] : [];
    history.replaceState(history.state, "", address(first ? [...new Set(range)].join("-") : null));
  }

  function close() {
    const line = lines[range[0] - 1];
    keeping(line, () => (panel.hidden = true));
    mark();
    line.querySelector("a").focus({ preventScroll: true });
  }

  function ask(first, last, widen) {
    const mine = (asking = page("story", { path, at: commit, line: first, end: last, widen }));
    const shown = mine.then((found) => {
      if (mine === asking && range.length) mark(found.why.line, found.why.end);
      return story(found, place, choose);
    });
    fill(answer, later(el("div"), shown.catch((error) => error.name !== "AbortError" && empty("No answer", error.message))));
  }

  function choose(first, last, { widen = false, seen = first } = {}) {
    keeping(lines[seen - 1], () => (panel.hidden = false));
    mark(first, last);
    ask(first, last, widen);
    lines[seen - 1].querySelector("a").focus({ preventScroll: true });
    lines[seen - 1].scrollIntoView({ block: "nearest" });
  }

  function onclick(event) {
    const number = lines.indexOf(event.target.closest(".line")) + 1;
    const selecting = !event.shiftKey && !event.target.matches("a") && !getSelection().isCollapsed;
    if (!number || selecting || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    const from = event.shiftKey && range.length ? range[0] : number;
    if (event.shiftKey) getSelection().removeAllRanges();
    choose(Math.min(from, number), Math.max(from, number), { widen: event.target.matches(".defined"), seen: number });
  }

  function onkeydown(event) {
    if (event.key === "Escape" && range.length) close();
    else if (event.key === "Enter" && event.shiftKey && event.target.matches(".number")) onclick(event);
  }

  const blocks = Array.from({ length: Math.ceil(lines.length / BLOCK) }, (_, count) => {
    const some = lines.slice(count * BLOCK, (count + 1) * BLOCK);
    const block = el(lines.length > 10 * BLOCK ? "div.block" : "div", {}, some);
    block.style.setProperty("--lines", some.length);
    return block;
  });
  const [first, last = first] = (chosen ?? "").split("-").map(Number);
  if (lines[first - 1]) {
    range = [first, Math.min(Math.max(last || first, first), lines.length)];
    for (const line of lines.slice(first - 1, range[1])) line.classList.add("chosen");
    lines[first - 1].dataset.target = "";
    panel.hidden = false;
  }
  colour(commit, path, cells);
  if (range.length) ask(...range, false);
  return [
    hint("Choose a line or a function's name for its story; with Shift, a range. A stronger bar is newer, and an amber one is an agent's."),
    later(status, margin(margins, place, status)),
    el("div.split", { onkeydown }, el("div.code", { onclick }, blocks), panel),
  ];
}

// Lines wrap anew when the panel opens or closes, and this one stays where it is in the window.
function keeping(line, change) {
  const before = line.getBoundingClientRect().top;
  change();
  scrollBy(0, line.getBoundingClientRect().top - before);
}
