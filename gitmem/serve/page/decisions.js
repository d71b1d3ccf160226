// Decisions: what holds, what drifted, what awaits review, and what superseded what.

import { background, page } from "./api.js";
import { MAX_LIMIT, age, chip, chips, el, empty, heading, hint, limitOf, link, meta, more } from "./dom.js";
import { flags, placeOf, row, rows, writer } from "./rows.js";

const LANE = 16; // pixels
const successors = (event) => (Array.isArray(event.superseded_by) ? event.superseded_by : []);

// Oldest first, and each after all that it superseded.
function ordered(events) {
  const found = new Set();
  const add = (event, path) => {
    if (found.has(event) || path.includes(event)) return;
    for (const older of events.filter((other) => successors(other).includes(event.id))) add(older, [...path, event]);
    found.add(event);
  };
  for (const event of events.toSorted((one, other) => Date.parse(one.time) - Date.parse(other.time))) add(event, []);
  return [...found];
}

// As `git log --graph` does: a lane carries an edge down to the decision that it leads to.
function layOut(events) {
  const [ids, lanes] = [new Set(events.map((event) => event.id)), []];
  const free = () => (lanes.includes(null) ? lanes.indexOf(null) : lanes.length);
  return ordered(events).map((event) => {
    const lane = lanes.includes(event.id) ? lanes.indexOf(event.id) : free();
    const edges = [];
    lanes.forEach((target, at) => {
      if (target) edges.push(target === event.id ? [at, 0, lane, 50] : [at, 0, at, 100]);
      if (target === event.id) lanes[at] = null;
    });
    for (const [count, target] of successors(event).filter((id) => ids.has(id)).entries()) {
      const to = count ? free() : lane;
      lanes[to] = target;
      edges.push([lane, 50, to, 100]);
    }
    return { event, lane, edges };
  });
}

export function graph(events, current) {
  const laid = layOut(events);
  const width = LANE * (1 + Math.max(...laid.flatMap(({ lane, edges }) => [lane, ...edges.map((edge) => edge[2])])));
  const line = (name, [from, top, to, bottom]) => el(name, { x1: (from + 0.5) * LANE, y1: `${top}%`, x2: (to + 0.5) * LANE, y2: `${bottom}%` });
  const steps = laid.map(({ event, lane, edges }) => {
    const drawing = el("svg", { width, "aria-hidden": "true" }, edges.map((edge) => line("line.edge", edge)), line(`line.dot${event.status === "active" ? ".holds" : ""}`, [lane, 50, lane, 50]));
    const older = events.filter((other) => successors(other).includes(event.id));
    const step = el(
      "li",
      { "aria-current": event.id === current && "true" },
      drawing,
      el("div.head", {}, link("a.stop", { id: event.id }, event.title || event.id), flags({ ...event, freshness: null }, true)),
      meta(age(event.time), writer(event), older.length > 0 && `replaces ${older.map((other) => `“${other.title}”`).join(" and ")}`),
    );
    step.style.paddingLeft = `${width + 22}px`;
    return step;
  });
  return el("ol.graph.card", {}, steps);
}

// The groups of decisions that supersession ties together.
function families(events) {
  const family = new Map(events.map((event) => [event.id, [event]]));
  for (const event of events) {
    for (const id of successors(event).filter((other) => family.has(other))) {
      const joined = [...new Set([...family.get(event.id), ...family.get(id)])];
      for (const member of joined) family.set(member.id, joined);
    }
  }
  return [...new Set(family.values())].filter((members) => members.length > 1);
}

export async function decisions() {
  const [{ events, holding: ids }, { pending, truncated }] = await Promise.all([
    page("records", { kind: "decision", limit: MAX_LIMIT }),
    background("review", { limit: MAX_LIMIT }),
  ]);
  const waiting = new Set(pending.map((event) => event.id));
  const holding = events.filter((event) => ids.includes(event.id) && !waiting.has(event.id));
  const drifted = holding.filter((event) => event.drifted);
  const conflicts = holding.filter((event) => event.conflict);
  return { all: events, holding, drifted, conflicts, pending, cut: truncated || events.length === MAX_LIMIT };
}

const pendingRow = (event) =>
  row(event, event.about.map((other) => el("p.agreed", {}, "It is about: ", link("a", placeOf(other), other.title || other.id))));

export async function decisionsView(parameters) {
  const found = await decisions();
  const limit = limitOf(parameters, 50);
  const tabs = {
    holds: ["Holds", found.holding, "Record one with git mem decide, or with a line “Decision: …” in a commit's message."],
    drifted: ["Drifted", found.drifted, "A decision drifts when a commit changes the lines that it was anchored to."],
    review: ["Waits for review", found.pending, "What agents record, and what is inferred, waits here for a person."],
    supersession: ["Supersession", families(found.all), "git mem decide --supersedes ID replaces a decision."],
    all: ["All", found.all, "Record one with git mem decide."],
  };
  const tab = Object.hasOwn(tabs, parameters.tab) ? parameters.tab : found.holding.length || !found.pending.length ? "holds" : "review";
  const [, items, about] = tabs[tab];
  const shown = items.slice(0, limit);
  const lists = {
    review: () => [hint("git mem review asks about each; git mem confirm ID accepts one, and git mem retire ID dismisses it."), el("ol.rows", {}, shown.map(pendingRow))],
    drifted: () => [hint("If one still holds, git mem confirm ID anchors it afresh."), rows(shown)],
    supersession: () => shown.map((members) => graph(members)),
  };
  return el(
    "div",
    {},
    heading("Decisions"),
    chips("Decisions", Object.entries(tabs).map(([name, [label, some]]) => chip({ view: "decisions", tab: name }, name === tab, label, some.length))),
    found.cut && hint("Only the latest 1,000 are counted here. Search finds the others."),
    shown.length ? (lists[tab]?.() ?? rows(shown)) : empty("None", about),
    items.length > limit && more({ view: "decisions", tab, limit: limit * 2 }),
  );
}
