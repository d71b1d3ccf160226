// Conversations: the list, and one from start to end.

import { api, page } from "./api.js";
import { MAX_LIMIT, age, chip, chips, copyButton, counted, date, el, empty, fill, folded, heading, hint, href, later, limitOf, link, meta, more, number, whenNear } from "./dom.js";
import { fileLinks, flag, flags, kind, person, result, rows, shortId } from "./rows.js";
import { markdown } from "./text.js";

const facts = (session) => [
  person(session.author),
  session.agent,
  session.branch && el("code", {}, session.branch),
  counted(session.prompts, "prompt"),
  session.files.length > 0 && counted(session.files.length, "file"),
  session.commits.length > 0 && counted(session.commits.length, "commit"),
];

export const conversationRows = (sessions) =>
  el(
    "ol.rows",
    {},
    sessions.map((session) =>
      el("li.item", {}, el("div.head", {}, link("a.stop", { session: session.id }, session.title || session.id)), meta(age(session.end), facts(session))),
    ),
  );

export async function conversationsView(parameters) {
  const [query, limit] = [parameters.about ?? "", limitOf(parameters, 20)];
  const found = await api("sessions", { query, limit });
  const none = query ? ["No conversation matches"] : ["No conversation is on record", "git mem init --agent NAME records new ones, and git mem import --agent reads in past ones."];
  return el(
    "div",
    {},
    heading("Conversations"),
    el(
      "form.fields",
      {},
      el("input", { type: "hidden", name: "view", value: "conversations" }),
      el("label", {}, "That mention", el("input", { name: "about", value: query, placeholder: "words, file:src/, author:me" })),
      el("button", {}, "Show"),
    ),
    found.sessions.length ? conversationRows(found.sessions) : empty(...none),
    found.more && limit < MAX_LIMIT && more({ view: "conversations", about: query || null, limit: limit * 2 }),
  );
}

function turn(event, hit) {
  const name = event.kind === "contract" ? "plan" : event.kind;
  return el(
    `li.turn.${event.kind}`,
    { "data-target": event.id === hit && "" },
    meta(kind(name), event.data.subagent === true && "subagent", link("a.stop", { id: event.id }, date(event.time))),
    markdown(event.markdown),
  );
}

function step(event, hit) {
  const summary = [kind(event.kind), el("code", {}, (event.title || event.text || shortId(event)).slice(0, 300)), flags(event)];
  const content = () => [
    event.title.length > 80 && el("pre", {}, event.title),
    event.text && el("pre", {}, event.text),
    meta(link("a", { id: event.id }, `Open ${shortId(event)}`), fileLinks(event, 5)),
  ];
  return el("li", { "data-target": event.id === hit && "" }, folded("details.step", summary, content, event.id === hit));
}

// All that was done between two things said.
function steps(events, hit) {
  if (events.length === 1) return el("li.steps", {}, el("ol", {}, step(events[0], hit)));
  const kinds = [...Map.groupBy(events, (event) => event.kind)].map(([name, some]) => counted(some.length, name === "tool" ? "tool call" : name));
  const failed = events.filter((event) => result(event) === "failed").length;
  const summary = [kinds.join(", "), failed > 0 && [" ", flag(`${failed} failed`)]];
  const content = () => el("ol", {}, events.map((event) => step(event, hit)));
  return el("li.steps", {}, folded("details", summary, content, events.some((event) => event.id === hit)));
}

function turns(events, hit) {
  const runs = [];
  for (const event of events) {
    if (event.markdown || !runs.length || runs.at(-1)[0].markdown) runs.push([event]);
    else runs.at(-1).push(event);
  }
  return el("ol.turns", {}, runs.map((run) => (run[0].markdown ? turn(run[0], hit) : steps(run, hit))));
}

function pages(session, { skip, size, total, events }, label) {
  const [here, last] = [skip / size + 1, Math.ceil(total / size)];
  const to = (name, wanted) => wanted !== here && wanted >= 1 && wanted <= last && chip({ session, page: wanted }, false, name);
  const range = el("span.hint", {}, `Events ${number(skip + 1)} to ${number(skip + events.length)} of ${number(total)}`);
  return last > 1 && chips(label, to("Start", 1), to("← Earlier", here - 1), range, to("Later →", here + 1), to("End", last));
}

// This also puts its title, its facts and its commits in place.
async function about(session, title, line, work) {
  const { session: found, context, commits } = await page("about_conversation", { session });
  title.textContent = found.title || title.textContent;
  document.title = `${title.textContent} · gitmem`;
  line.append(...meta(date(found.start), facts(found)).childNodes);
  fill(work, commits.length ? rows(commits) : hint("None is known."));
  return [
    copyButton("Copy the brief", context),
    folded("details", "Read it", () => el("pre.card", {}, context)),
  ];
}

// In a narrow window these stand above the conversation, so they start folded.
const part = (title, content) => el("details.part", { open: !matchMedia("(max-width: 900px)").matches }, el("summary", {}, title), content);

export async function conversationView({ session, at, page: wanted }) {
  const found = await page("conversation", { session, at, page: wanted });
  const title = heading(found.outline[0]?.title || "Conversation", "h1.one-line");
  const line = meta(counted(found.total, "event"));
  const shown = ({ place }) => place >= found.skip && place < found.skip + found.size;
  const entry = (prompt) =>
    el(`li${shown(prompt) ? ".shown" : ""}`, {}, el("a", { href: href({ session, at: prompt.id }), "aria-current": prompt.id === at && "true" }, prompt.title || "…"));
  const [outline, work] = [el("ol.outline", {}, found.outline.map(entry)), el("div")];
  whenNear(outline, () => {
    const here = outline.querySelector("[aria-current]") ?? outline.querySelector(".shown");
    outline.scrollTop = (here?.offsetTop ?? 0) - outline.clientHeight / 3;
  });
  return el(
    "div.roomy",
    {},
    title,
    line,
    el(
      "div.beside",
      {},
      el("div", {}, pages(session, found, "Pages"), turns(found.events, at), pages(session, found, "Pages, again")),
      el(
        "aside",
        { "aria-label": "About this conversation" },
        el("h2", {}, "Resume brief"),
        later(el("div.resume"), about(session, title, line, work)),
        found.outline.length > 1 && part("Prompts", outline),
        part("Commits that hold its edits", work),
      ),
    ),
  );
}
