// A path in a commit: a folder, a file, or its history.

import { Refused, background, page } from "./api.js";
import { diff } from "./diff.js";
import { age, chip, chips, counted, el, empty, heading, hint, later, link, meta, number, section } from "./dom.js";
import { people } from "./home.js";
import { source } from "./lines.js";
import { commitLink, flag, person, rows } from "./rows.js";

function top(path, at, tab, isFile = true) {
  const names = path.split("/").filter(Boolean);
  const crumbs = names.map((name, count) => ["/", count + 1 < names.length ? link("a", { file: names.slice(0, count + 1).join("/"), at }, name) : name]);
  return [
    heading(path || "Files", "h1.path", link("a", { file: "", at }, "root"), crumbs),
    isFile &&
      chips(
        "File",
        chip({ file: path, at }, tab === "lines", "Lines, and why"),
        chip({ path }, tab === "history", "History"),
        chip({ q: `file:"${path}"` }, false, "All that touched it"),
        chip({ view: "who", about: path }, false, "Who knows it"),
      ),
  ];
}

const whereNow = (place) => place.removed_by && version(place, false);

// Which version this is, and the way on to today's.
function version({ path, commit, is_head, removed_by, path_today, namesake, kind }, shown = true) {
  if (is_head) return null;
  const renamed = path_today && path_today !== path;
  const today = kind === "folder" ? path : path_today;
  return el(
    "p.notice",
    {},
    shown && ["As it was at ", commitLink(commit), ". "],
    removed_by && ["It left this path in ", commitLink(removed_by), ". "],
    renamed && ["It is now ", link("a.file", { file: path_today }, path_today), "."],
    namesake && [" A newer file has its former name, ", link("a.file", { file: namesake }, namesake), "."],
    !renamed && !removed_by && (today == null ? "It has been deleted since." : link("a", { file: today }, "See it as it is now.")),
  );
}

async function touching(path, limit, filter = "") {
  const { results } = await background("search", { query: path ? `file:"${path}" ${filter}` : "kind:commit", limit, mode: "keyword" });
  return results.length > 0 && [rows(results), link("a.more.stop", { q: path ? `file:"${path}"` : "" }, "All that touched it")];
}

function folder(place, at) {
  const prefix = place.path && `${place.path}/`;
  const entry = ([name, kind]) => el(`li.${kind}`, {}, link("a.stop", { file: prefix + name, at }, kind === "folder" ? `${name}/` : name));
  return el(
    "div.roomy",
    {},
    top(place.path, at, null, false),
    version(place),
    el(
      "div.columns",
      {},
      section("Files", el("ol.entries.card", {}, place.entries.map(entry))),
      el("div", {}, section("Who knows it", later(el("div"), people(prefix || "*"))), section("Recent work", later(el("div"), touching(prefix, 10, "kind:commit,decision,learning")))),
    ),
  );
}

async function absent({ path, near }, at) {
  const events = await touching(path, 30);
  const reason = "The page shows only what is in git, so it may not be committed yet, or be on another branch.";
  return el(
    "div",
    {},
    top(path, at, "lines"),
    el("p.notice", {}, `${at ? "That commit" : "HEAD"} has no such file. ${reason} `, near && ["Did you mean ", link("a.file", { file: near, at }, near), "?"]),
    events && section("What the memory has about it", events),
  );
}

export async function fileView({ file, path = file, at, line }) {
  const place = await page("place", { path, at });
  if (place.kind === "absent") return absent(place, at);
  const pinned = place.is_head && !at ? null : place.commit;
  if (place.kind === "folder") return folder(place, pinned);
  return el(
    "div.wide",
    {},
    top(place.path, pinned, "lines"),
    version(place),
    place.lines?.length ? source(place, pinned, line) : empty("No lines to show", place.omitted ?? (place.lines ? "This file is empty." : "This is a submodule.")),
    place.more > 0 && hint(`Only the first ${counted(place.lines.length, "line")} are shown.`),
  );
}

function whatHappened({ change, path, old_path, diff: shown }) {
  if (old_path) return `renamed from ${old_path}`;
  return shown.path === path ? change !== "modified" && change : `renamed to ${shown.path}`;
}

const change = (entry) =>
  el(
    "li.card",
    {},
    el("div.head", {}, link("a.stop", { id: entry.commit }, entry.title || entry.commit), entry.mechanical && flag(`mechanical: ${entry.how}`)),
    meta(
      el("code", {}, entry.commit.slice(0, 8)),
      age(entry.time),
      person(entry.author),
      whatHappened(entry),
      link("a", { file: entry.path, at: entry.commit }, "the file then"),
    ),
    entry.events.length > 0 && rows(entry.events),
    entry.more > 0 && hint(`And ${number(entry.more)} more, which the commit lists.`),
    el("div.diff", {}, diff(entry.diff, entry)),
  );

export async function historyView({ path, lines, page: asked, skip }) {
  const here = Number(asked) || Math.floor((Number(skip) || 0) / 10) + 1;
  let history;
  try {
    history = await page("versions", { path, lines, page: here });
  } catch (error) {
    if (error instanceof Refused && (await page("place", { path })).kind !== "file") return fileView({ path });
    throw error;
  }
  const gone = history.on_head && history.commits.some((entry) => entry.change === "deleted" && entry.path === history.path);
  return el(
    "div.roomy",
    {},
    top(history.path, null, "history"),
    gone && whereNow(await page("place", { path })),
    !history.on_head && el("p.notice", {}, "HEAD never had this file. These versions are on other branches."),
    el("h2", {}, counted(history.total, "version"), lines && ` of lines ${history.line} to ${history.end}`),
    history.story_cut && hint(history.story_cut),
    here > 1 && link("a.more.stop", { path, lines, page: here - 1 }, "Newer versions"),
    el("ol.versions", {}, history.commits.map(change)),
    history.more > 0 && link("a.more.stop", { path, lines, page: here + 1 }, "Older versions"),
  );
}
