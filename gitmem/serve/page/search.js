// The search view: filter chips, the activity timeline and the results.

import { api } from "./api.js";
import { counted, el, empty, href, link } from "./dom.js";
import { rows } from "./rows.js";

const PAGE = 30;
const PERIODS = [["since:7d", "week"], ["since:30d", "month"], ["since:365d", "year"]];
const KINDS = ["decision", "error", "learning", "preference", "commit", "prompt", "edit", "note"];
const terms = (query) => query.match(/(?:[^\s"]+|"[^"]*"?)+/g) ?? [];
const isFilter = (term) => /^-?[a-z]+:\S/i.test(term);

// The query with these terms in place of any others of the same filters, or without them if it has them.
function toggled(query, ...wanted) {
  const names = wanted.map((term) => term.split(":")[0]);
  const dropped = names.includes("since") ? ["since", "until"] : names;
  const had = wanted.every((term) => terms(query).includes(term));
  const kept = terms(query).filter((term) => !dropped.includes(term.split(":")[0].toLowerCase()));
  return [...kept, ...(had ? [] : wanted)].join(" ");
}

function chips(query, stats) {
  const offered = [
    ...KINDS.filter((name) => stats.kinds[name]).map((name) => [`kind:${name}`, name, stats.kinds[name]]),
    ...PERIODS.map(([term, name]) => [term, `past ${name}`]),
    ...(stats.kinds.decision ? [["status:all", "with superseded"]] : []),
  ];
  const typed = terms(query).filter((term) => isFilter(term) && !offered.some(([t]) => t === term));
  const chip = (label, q, on, count) =>
    el("a.chip", { href: href({ q }), "aria-current": on && "true" }, label, count && el("small", {}, count.toLocaleString("en")));
  return el(
    "nav.chips",
    { "aria-label": "Filters" },
    offered.map(([term, label, count]) => chip(label, toggled(query, term), terms(query).includes(term), count)),
    typed.map((term) => chip(`${term} ×`, terms(query).filter((t) => t !== term).join(" "), true)),
  );
}

// A lone bar cannot narrow a search, so it shows only above a listing.
function timeline(query, listing, { steps, days }) {
  if (steps.filter((step) => step.count).length < (listing ? 1 : 2)) return null;
  const most = Math.max(...steps.map((step) => step.count));
  const bars = steps.map(({ since, until, count }) => {
    const label = `${counted(count, "event")}, ${days > 1 ? `${since} to ${until}` : since}`;
    const bar = el("span");
    bar.style.height = count ? `${6 + 94 * Math.sqrt(count / most)}%` : "0";
    const to = href({ q: toggled(query, `since:${since}`, `until:${until}`) });
    return count ? el("a", { href: to, title: label, "aria-label": label, tabindex: -1 }, bar) : el("i");
  });
  bars.findLast((bar) => bar.href).tabIndex = 0; // one stop; the arrow keys go along
  const onkeydown = (event) => {
    const filled = bars.filter((bar) => bar.href);
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (step) filled[filled.indexOf(document.activeElement) + step]?.focus();
  };
  const total = steps.reduce((sum, step) => sum + step.count, 0);
  const caption = [steps[0].since, `${counted(total, "event")} · ${counted(days, "day")} a bar`, steps.at(-1).until];
  return el(
    "figure.timeline",
    { "aria-label": "Activity" },
    el("div.bars", { onkeydown }, bars),
    el("figcaption", {}, caption.map((text) => el("span", {}, text))),
  );
}

function byDay(events) {
  const day = (event) => new Date(event.time).toLocaleDateString(undefined, { dateStyle: "full" });
  return [...Map.groupBy(events, day)].map(([name, some]) => [el("h2", {}, name), rows(some)]);
}

// A word that is still being typed has no matches yet, so it is tried as a prefix.
async function find(query, limit) {
  const reply = await api("search", { query, limit, mode: "smart" });
  if (reply.results.some((hit) => hit.matches.length) || !/(^|\s)[\p{L}\d_]{2,}$/u.test(query)) return reply;
  const begun = await api("search", { query: `${query}*`, limit, mode: "keyword" });
  return begun.results.length ? begun : reply;
}

export async function searchView(parameters, stats) {
  const query = parameters.get("q") ?? "";
  const limit = Math.min(Number(parameters.get("limit")) || PAGE, 1000);
  if (!stats.events) {
    return empty("Nothing is remembered yet", "Make a commit, or run git mem note or git mem decide. To remember an agent's work, run git mem init --agent NAME.");
  }
  const bar = chips(query, stats);
  let reply;
  try {
    reply = await find(query, limit);
  } catch (error) {
    if (error.constructor !== Error) throw error;
    return [bar, empty("That query cannot run", error.message)];
  }
  const { results, hints, mode } = reply;
  if (!results.length) return [bar, empty("No results", ...hints)];
  const listing = terms(query).every(isFilter);
  const more = results.length === limit && limit < 1000;
  return [
    bar,
    timeline(query, listing, await api("activity", { query: reply.query }).catch(() => ({ steps: [] }))),
    hints.map((hint) => el("p.hint", {}, hint)),
    listing ? byDay(results) : [el("h2", { role: "status" }, `Best matches · ${mode}`), rows(results)],
    more && link("a.more.stop", { q: query, limit: limit * 2 }, "Show more"),
  ];
}
