// Building elements. Stored text only ever becomes text nodes: nothing here parses HTML.

const nodes = (children) => children.flat(Infinity).filter(Boolean);

export function fill(node, ...children) {
  node.replaceChildren();
  for (const child of nodes(children)) node.append(child); // too many to spread, in a long file
  return node;
}

export function el(name, properties = {}, ...children) {
  const [tag, ...classes] = name.split(".");
  const drawn = ["svg", "line"].includes(tag);
  const node = drawn ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag);
  if (classes.length) node.classList.add(...classes);
  for (const [key, value] of Object.entries(properties)) {
    if (key.startsWith("on")) node[key] = value;
    else if (value != null && value !== false) node.setAttribute(key, value);
  }
  return fill(node, children);
}

export function href(parameters) {
  const given = Object.entries(parameters).filter(([, value]) => value != null && value !== false);
  return `/?${new URLSearchParams(given)}`.replace(/%2F|%3A/g, decodeURIComponent);
}

export const link = (name, parameters, ...children) => el(name, { href: href(parameters) }, ...children);

export const outside = (address, ...children) =>
  /^(https?:\/\/|mailto:)/i.test(address ?? "")
    ? el("a", { href: address, target: "_blank", rel: "noopener noreferrer", title: address }, ...children)
    : el("span", {}, ...children);

export const chip = (parameters, current, label, count) =>
  el("a.chip", { href: href(parameters), "aria-current": current && "true" }, label, count != null && el("small", {}, number(count)));

export const chips = (label, ...children) => el("nav.chips", { "aria-label": label }, ...children);

export const section = (title, ...children) => el("section", {}, el("h2", {}, title), ...children);

export const hint = (...children) => el("p.hint", {}, ...children);

export const meta = (...parts) => el("div.meta", {}, nodes(parts).map((part) => (part.nodeType ? part : el("span", {}, part))));

export const empty = (title, ...lines) =>
  el("div.empty", { role: "status" }, el("h2", {}, title), nodes(lines).map((line) => el("p", {}, line)));

// The page's heading, which also names the tab.
export const heading = (title, name = "h1", ...children) => el(name, { "data-title": title }, children.length ? children : title);

export const number = (count) => count.toLocaleString("en");

export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;

// A longer list at the same place: the reader goes on from the link.
export const more = (parameters) => el("a.more.stop", { href: href(parameters), "data-stay": "" }, "Show more");

export const MAX_LIMIT = 1000; // the server refuses a higher one

export const limitOf = (parameters, usual) => Math.min(Number(parameters.limit) || usual, MAX_LIMIT);

// Fills the node once there is an answer, so that a slow part does not hold up the rest.
export function later(node, answer) {
  node.setAttribute("aria-busy", "true");
  answer
    .catch((error) => error.name !== "AbortError" && hint(error.message))
    .then((content) => fill(node, content).removeAttribute("aria-busy"));
  return node;
}

export function whenNear(node, work) {
  const observer = new IntersectionObserver(
    (entries) => {
      if (!entries.some((entry) => entry.isIntersecting)) return;
      observer.disconnect();
      work();
    },
    { rootMargin: "600px" },
  );
  observer.observe(node);
  return node;
}

// Its content is made when it is first opened.
export function folded(name, summary, content, open = false) {
  const node = el(name, { open }, el("summary.stop", {}, summary), open && content());
  if (!open) node.addEventListener("toggle", () => node.append(el("div", {}, content())), { once: true });
  return node;
}

export function copyButton(label, text) {
  async function onclick({ currentTarget: button }) {
    try {
      await navigator.clipboard.writeText(text);
      button.textContent = "Copied";
    } catch {
      button.textContent = "The browser refused; select the text to copy it";
    }
    setTimeout(() => (button.textContent = label), 3000);
  }
  return el("button", { type: "button", onclick, "aria-live": "polite" }, label);
}

// Dates are in UTC, as the query language's are.
export const utc = (time, style) => new Date(time).toLocaleString("en-GB", { ...style, timeZone: "UTC" });

const AGES = [[365 * 864e5, "y"], [30 * 864e5, "mo"], [864e5, "d"], [36e5, "h"], [6e4, "m"]];

export function shortAge(time) {
  const passed = Date.now() - Date.parse(time);
  const [span, unit] = AGES.find(([least]) => passed >= least) ?? [];
  return span ? `${Math.floor(passed / span)}${unit}` : "now";
}

const stamp = (time) => `${time.slice(0, 10)} ${time.slice(11, 16)}`;

export function age(time) {
  const passed = shortAge(time);
  return el("time", { datetime: time, title: `${stamp(time)} UTC` }, passed === "now" ? "just now" : `${passed} ago`);
}

export const date = (time) => el("time", { datetime: time }, stamp(time));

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
