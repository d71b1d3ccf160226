// The answers of `summary`, `context`, `who` and `core`, each under a form.

import { Refused, background, page } from "./api.js";
import { MAX_LIMIT, age, chip, chips, copyButton, counted, el, empty, folded, heading, hint, later, limitOf, link, meta, more, section } from "./dom.js";
import { flag, kind, rows, sections } from "./rows.js";

async function summary({ range, since, author }) {
  const found = await page("summary", { range, since, author });
  if (!found.total && !found.sections.length) return empty(range || since || author ? "No commits there" : "Nothing to push", "Give a range, or a time such as 7d.");
  const toPaste = (text) => [copyButton("Copy the Markdown", text), el("pre.card", {}, text)];
  return [
    folded("details", "As Markdown, for a pull request", () => later(el("div"), page("summary_to_paste", { range, since, author }).then(toPaste))),
    sections(found),
    section(`${counted(found.total, "commit")}${range || since || author ? "" : " to push"}`, rows(found.commits)),
    found.total > found.commits.length && hint(`The latest ${counted(found.commits.length, "commit")} are listed.`),
  ];
}

async function context({ task }) {
  if (!task) return hint("Describe a task, to get what bears on it and the files that it will likely change.");
  const found = await background("context", { task });
  const item = (each) => el("li.row", {}, kind(each.kind), el("div.head", {}, link("a.stop", { id: each.id }, each.summary), each.flags.map(flag)));
  return [
    found.files.length > 0 && section("Likely files", meta(found.files.map(({ path }) => link("a.file", { file: path }, path)))),
    found.items.length ? section("What bears on it", el("ol.rows", {}, found.items.map(item))) : empty("Nothing bears on it"),
    section("For a prompt", copyButton("Copy the context", found.context), el("pre.card", {}, found.context)),
  ];
}

async function who(parameters) {
  if (!parameters.about) return hint("Name a file, a folder or a topic.");
  const limit = limitOf(parameters, 10);
  const found = await background("who", { query: parameters.about, limit });
  const subject = found.read_as === "path" ? `file:"${parameters.about}"` : parameters.about;
  const one = ({ name, share, commits, last }) =>
    el(
      "li.item",
      {},
      el("div.head", {}, link("a.stop", { q: `author:"${name}" ${subject}` }, name)),
      meta(el("meter", { value: share, "aria-label": `Share of ${name}` }), `${Math.round(100 * share)}%`, counted(commits, "commit"), el("span", {}, "last ", age(last))),
    );
  if (!found.people.length) return empty("No person's commit matches");
  return [el("ol.rows", {}, found.people.map(one)), found.more > 0 && limit < MAX_LIMIT && more({ ...parameters, limit: limit * 2 })];
}

async function core({ about }) {
  const found = await background("core", { query: about });
  if (!found.results.length) return empty(found.kept ? "Nothing in the core matches" : "The core is empty", "It holds the decisions, learnings and preferences that still apply.");
  const events = found.results.map((entry) => ({ title: entry.summary, text: "", files: [], ...entry }));
  return [rows(events), found.truncated && !about && hint("There are more; search the core to find them.")];
}

const REPORTS = {
  summary: ["Summary of work", summary, { range: ["Range", "main..HEAD"], since: ["Since", "7d"], author: ["Author", "me"] }],
  context: ["Context for a task", context, { task: ["Task", "add a retry to the uploader"] }],
  who: ["Who knows it", who, { about: ["Path or topic", "src/auth/"] }],
  core: ["Long-term core", core, { about: ["About", "words to look for"] }],
};

export async function reportView(parameters) {
  if (!Object.hasOwn(REPORTS, parameters.view)) throw new Error(`The page has no view called ${parameters.view}.`);
  const [title, answer, fields] = REPORTS[parameters.view];
  const answering = answer(parameters).catch((error) => {
    if (error instanceof Refused) return empty("That cannot be answered", error.message);
    throw error;
  });
  return el(
    "div",
    {},
    heading(title),
    chips("Reports", Object.entries(REPORTS).map(([view, [label]]) => chip({ view }, view === parameters.view, label))),
    el(
      "form.fields",
      {},
      el("input", { type: "hidden", name: "view", value: parameters.view }),
      Object.entries(fields).map(([name, [label, placeholder]]) => el("label", {}, label, el("input", { name, placeholder, value: parameters[name] }))),
      el("button", {}, "Show"),
    ),
    answer === summary ? later(el("div"), answering) : await answering, // a summary can take seconds
  );
}
