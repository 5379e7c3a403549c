// Building blocks of the page. Text only ever enters it as text nodes.

/** @typedef {Node | string | false | null | undefined} Child */

/** @param {string} tag @param {string} className @param {Child[]} children */
function element(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  for (const child of children) {
    if (child) node.append(typeof child === "string" ? printable(child) : child);
  }
  return node;
}

/** Shows characters that are invisible, or that reorder those around them. @param {string} text */
function printable(text) {
  const hidden = /[\0-\x08\x0b\x0c\x0e-\x1f\u202a-\u202e\u2066-\u2069]/g;
  return text.replace(hidden, (c) => (c < " " ? String.fromCharCode(0x2400 + c.charCodeAt(0)) : "\ufffd"));
}

/** @param {string} id */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @param {View} route @param {string} className @param {Child[]} children */
function link(route, className, ...children) {
  const anchor = element("a", className, ...children);
  anchor.setAttribute("href", address(at(route)));
  return anchor;
}

/** @param {string} className @param {() => void} action @param {Child[]} children */
function button(className, action, ...children) {
  const node = element("button", className, ...children);
  node.onclick = action;
  return node;
}

/** @param {string} title @param {Child[]} children */
const section = (title, ...children) => element("section", "", title && element("h2", "", title), ...children);

/** A sentence, with what stands between backticks set as code. @param {string} text */
const prose = (text) => text.split(/`([^`]+)`/).map((part, index) => (index % 2 ? element("code", "inline", part) : part));

/** @param {string} text */
const capitalised = (text) => text.replace(/^\p{Ll}/u, (first) => first.toUpperCase());

/** @param {string} text @param {number} limit */
const abridged = (text, limit) => (text.length > limit ? `${text.slice(0, limit).toWellFormed()}…` : text);

/** @param {number} number */
const numeral = (number) => number.toLocaleString("en");

/** @param {number} number @param {string} noun */
const count = (number, noun) => `${numeral(number)} ${noun}${number === 1 ? "" : "s"}`;

/** @param {Mutant} mutant */
const badges = ({ verdict, accepted, settled }) =>
  element(
    "span",
    "badges",
    element("span", `badge ${verdict}`, verdict, accepted && " · accepted"),
    settled && settled.outcome !== "open" && element("span", "badge settled", OUTCOMES[settled.outcome]),
  );

/** The shares of the verdicts that make the score. @param {Record<Verdict, number>} counts */
function bar(counts) {
  const parts = VERDICTS.slice(0, 4).map((verdict) => {
    const part = element("i", verdict);
    part.style.flexGrow = String(counts[verdict]);
    return part;
  });
  return element("span", "bar", ...parts);
}
