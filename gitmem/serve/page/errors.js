// Errors: the list, and what fixed one.

import { api, background, orElse } from "./api.js";
import { MAX_LIMIT, age, chip, chips, counted, el, empty, heading, hint, limitOf, link, meta, more, section } from "./dom.js";
import { commitLink, fileLinks, flag, rows } from "./rows.js";

const STATES = ["open", "fixed", "retired"];

function fixed(words, fix) {
  const { commits } = fix;
  return [words, age(fix.time), fix.files.length > 0 && ["in", fileLinks(fix, 3)], commits.length > 0 && [commits.length > 1 ? "by one of" : "by", commits.map(commitLink)]];
}

function fixOf({ fix, earlier_fix }) {
  if (fix) return fixed("Fixed", fix);
  return earlier_fix && fixed("It has come back. Last time it was fixed", earlier_fix);
}

export const errorRows = (errors) =>
  el(
    "ol.rows",
    {},
    errors.map((error) =>
      el(
        "li.item",
        {},
        el("div.head", {}, link("a.stop", { id: error.id }, error.title), flag(error.status), error.minor && flag(error.minor)),
        meta(`seen ${counted(error.count, "time")}`, age(error.time), error.branch),
        meta(fixOf(error)),
      ),
    ),
  );

// The newest come first, so incidental ones could fill the list while open work lies behind them.
export async function openErrors(limit) {
  const { errors, truncated } = await background("errors", { status: "open", limit }).catch(orElse({ errors: [] }));
  const [serious, minor] = [errors.filter((error) => !error.minor), errors.filter((error) => error.minor)];
  const buried = truncated && limit < MAX_LIMIT && minor.length > serious.length && !minor.some((error) => error.minor === "old");
  return buried ? openErrors(Math.min(4 * limit, MAX_LIMIT)) : { serious, minor, truncated, limit };
}

async function listed(status, limit) {
  if (status === "open") return openErrors(limit);
  const { errors, truncated } = await api("errors", { status, limit }).catch(orElse({ errors: [] }));
  return { serious: errors, minor: [], truncated, limit };
}

export async function errorHistory({ fingerprint, status, last_fixed: time, last_fixed_in: files, last_fixed_by: commits }) {
  const { results } = await api("search", { query: `error:${fingerprint}`, limit: 50, mode: "keyword" });
  const said = time ? fixOf({ [status === "open" ? "earlier_fix" : "fix"]: { time, files, commits } }) : status === "open" && "No later run of the same check has passed.";
  return [said && section("Fix", el("div.card.fix", {}, meta(said))), section("History", rows(results))];
}

export async function errorsView(parameters) {
  const status = parameters.status ?? "open";
  const { serious, minor, truncated, limit } = await listed(status, limitOf(parameters, 30));
  return el(
    "div",
    {},
    heading("Errors"),
    chips("Status", STATES.map((name) => chip({ view: "errors", status: name }, name === status, name))),
    serious.length > 0 && errorRows(serious),
    minor.length > 0 && section("Old or incidental", hint("These are not open work, so summaries and an agent's start leave them out."), errorRows(minor)),
    !serious.length && !minor.length && empty(`No error is ${status}`, "Errors come from the checks that agents run, and from git mem run -- COMMAND."),
    truncated && limit < MAX_LIMIT && more({ view: "errors", status, limit: limit * 2 }),
  );
}
