// The search view: filter chips, the activity timeline and the results.

import { Refused, api, orElse, page } from "./api.js";
import { MAX_LIMIT, chip, chips, counted, el, empty, heading, hint, href, limitOf, link, more, utc } from "./dom.js";
import { rows } from "./rows.js";

const PAGE = 30;
const PERIODS = [["since:7d", "week"], ["since:30d", "month"], ["since:365d", "year"]];
const KINDS = ["decision", "error", "learning", "preference", "commit", "prompt", "reply", "edit", "check", "tool", "note"];
const MODES = { smart: "smart", keyword: "every word", text: "exact text", hybrid: "by meaning" };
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

function filters(query, mode, counts) {
  const has = (term) => terms(query).includes(term);
  const offered = [
    ...KINDS.filter((name) => counts[name] || has(`kind:${name}`)).map((name) => [`kind:${name}`, name, counts[name]]),
    ...PERIODS.map(([term, name]) => [term, `past ${name}`]),
    ...(counts.decision || has("status:all") ? [["status:all", "with superseded"]] : []),
  ];
  const typed = terms(query).filter((term) => isFilter(term) && !offered.some(([t]) => t === term));
  return chips(
    "Filters",
    offered.map(([term, label, count]) => chip({ q: toggled(query, term), mode }, has(term), label, count)),
    typed.map((term) => chip({ q: terms(query).filter((t) => t !== term).join(" "), mode }, true, `${term} ×`)),
  );
}

const modes = (query, mode) =>
  el("nav.modes", { "aria-label": "Mode" }, Object.entries(MODES).map(([name, label]) =>
    el("a", { href: href({ q: query, mode: name !== "smart" && name }), "aria-current": name === (mode ?? "smart") && "true" }, label)));

// A lone bar cannot narrow a search, so it shows only above a listing.
export function timeline(query, listing, { steps: all, days }, mode) {
  const steps = all.slice(Math.min(Math.max(all.findIndex((step) => step.count), 0), Math.max(all.length - 20, 0)));
  if (steps.filter((step) => step.count).length < (listing ? 1 : 2)) return null;
  const most = Math.max(...steps.map((step) => step.count));
  const bars = steps.map(({ since, until, count }) => {
    const label = `${counted(count, "event")}, ${days > 1 ? `${since} to ${until}` : since}`;
    const bar = el("span");
    bar.style.height = count ? `${6 + 94 * Math.sqrt(count / most)}%` : "0";
    const to = href({ q: toggled(query, `since:${since}`, `until:${until}`), mode });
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
  const days = Map.groupBy(events, (event) => event.time.slice(0, 10));
  return [...days.values()].map((some) => [el("h2", {}, utc(some[0].time, { dateStyle: "full" })), rows(some)]);
}

// A word that is still being typed has no matches yet, so it is tried as a prefix.
async function find(query, mode, limit) {
  const reply = await api("search", { query, limit, mode });
  const parts = terms(query);
  const last = parts.findLastIndex((term) => !isFilter(term));
  const found = reply.results.some((hit) => hit.matches.length || hit.changed_lines?.length);
  if (found || mode !== "smart" || !/^[\p{L}\d_]{2,}$/u.test(parts[last] ?? "")) return reply;
  const begun = await api("search", { query: parts.with(last, `${parts[last]}*`).join(" "), limit, mode: "keyword" });
  return begun.results.length ? begun : reply;
}

const byAnyWord = ({ any_word, mode }) => any_word || !["keyword", "smart", "text"].includes(mode);

// How many of each kind this query finds. Only words can be counted without being read.
async function counts(reply, limit) {
  const { query, results } = reply;
  const others = terms(query).filter((term) => !/^kind:/i.test(term));
  const seen = Object.fromEntries([...Map.groupBy(results, (hit) => hit.kind)].map(([name, some]) => [name, some.length]));
  const whole = results.length < limit;
  if (whole && others.length === terms(query).length) return seen;
  const all = await page("kinds", { query: others.join(" "), any_word: byAnyWord(reply) }).catch(orElse({}));
  for (const [name, count] of Object.entries(seen)) all[name] = whole ? count : Math.max(count, all[name] ?? 0);
  return all;
}

// The page has "Show more" and links for the command line's limit and modes.
const inOwnWords = (hints) =>
  hints.filter((text) => !text.includes("a higher limit")).map((text) => text.replace(/`--mode (\w+)`/, (_, name) => `“${MODES[name]}”`).replaceAll("`", ""));

// A place in the code, as `why` takes it or a traceback prints it.
function placeNamed(query) {
  const [, file, line] = query.trim().match(/^([^\s:"*]+\.\w+|[^\s:"*]+\/[^\s:"*]*)(?::(\d+(?:-\d+)?)(?::\d+)?)?$/) ?? [];
  if (!line && !file?.includes("/")) return null;
  return el("p.notice", {}, link("a.stop.file", { file, line }, `Open ${file}${line ? `, with the story of line ${line}` : ""}`));
}

export async function searchView(parameters) {
  const { q: query, mode } = parameters;
  const limit = limitOf(parameters, PAGE);
  const listing = terms(query).every(isFilter);
  const frame = (found, ...children) =>
    el("div", {}, heading(query.trim() || "Timeline", "h1.unseen"), filters(query, mode, found), !listing && modes(query, mode), placeNamed(query), children);
  let reply;
  try {
    reply = await find(query, mode ?? "smart", limit);
  } catch (error) {
    if (!(error instanceof Refused)) throw error;
    return frame({}, empty("That query cannot run", error.message));
  }
  const [results, hints] = [reply.results, inOwnWords(reply.hints)];
  const spread = page("activity", { query: reply.query, any_word: byAnyWord(reply) }).catch(orElse({ steps: [] }));
  const [found, activity] = await Promise.all([counts(reply, limit), spread]);
  if (!results.length) return frame(found, empty("No results", hints));
  return frame(
    found,
    timeline(query, listing, activity, mode),
    hints.length > 0 && hint(hints.join(" · ")),
    listing ? byDay(results) : [el("h2", {}, "Best matches"), rows(results)],
    results.length === limit && limit < MAX_LIMIT && more({ q: query, mode, limit: limit * 2 }),
  );
}
