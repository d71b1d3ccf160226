// Building elements. Stored text only ever becomes text nodes: nothing here parses HTML.

export function el(name, properties = {}, ...children) {
  const [tag, ...classes] = name.split(".");
  const node = document.createElement(tag);
  node.classList.add(...classes);
  for (const [key, value] of Object.entries(properties)) {
    if (key.startsWith("on")) node[key] = value;
    else if (value != null && value !== false) node.setAttribute(key, value);
  }
  node.append(...children.flat(Infinity).filter(Boolean));
  return node;
}

export const href = (parameters) => `/?${new URLSearchParams(parameters)}`;

export const link = (name, parameters, ...children) =>
  el(name, { href: href(parameters) }, ...children);

export const section = (title, ...children) => el("section", {}, el("h2", {}, title), ...children);

export const empty = (title, ...lines) =>
  el("div.empty", { role: "status" }, el("h2", {}, title), lines.map((line) => el("p", {}, line)));

export const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

const AGES = [[365 * 864e5, "y"], [30 * 864e5, "mo"], [864e5, "d"], [36e5, "h"], [6e4, "m"]];

export function age(time) {
  const passed = Date.now() - Date.parse(time);
  const [span, unit] = AGES.find(([least]) => passed >= least) ?? [];
  const text = span ? `${Math.floor(passed / span)}${unit} ago` : "just now";
  return el("time", { datetime: time, title: new Date(time).toLocaleString() }, text);
}

// The text from `start` to `end`, with its matches marked. Offsets count code points.
export function marked(points, matches, start, end) {
  const pieces = [];
  for (const match of matches) {
    const [from, to] = [Math.max(match.start, start), Math.min(match.end, end)];
    if (from >= to) continue;
    pieces.push(points.slice(start, from).join(""), el("mark", {}, points.slice(from, to).join("")));
    start = to;
  }
  return [...pieces, points.slice(start, end).join("")];
}
