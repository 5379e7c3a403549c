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

/** @typedef {{mutant?: string, path?: string, line?: string, analysis?: string}} Route */

/** @param {Route} route */
const address = (route) => `#${new URLSearchParams(route)}`.replaceAll("%2F", "/");

/** @param {Route} route @param {string} className @param {Child[]} children */
function link(route, className, ...children) {
  const anchor = element("a", className, ...children);
  anchor.setAttribute("href", address(route));
  return anchor;
}

/** @param {number} number @param {string} noun */
const count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

/** @param {Mutant} mutant */
const badge = (mutant) => element("span", `badge ${mutant.verdict}`, mutant.verdict, mutant.accepted && " · accepted");

/** The shares of the verdicts that make the score. @param {Record<Verdict, number>} counts */
function bar(counts) {
  const parts = VERDICTS.slice(0, 4).map((verdict) => {
    const part = element("i", verdict);
    part.style.flexGrow = String(counts[verdict]);
    return part;
  });
  return element("span", "bar", ...parts);
}

const PAGE = 200;

/**
 * A table that draws its rows a page at a time.
 * @template T
 * @param {string} className @param {string[]} columns @param {T[]} items @param {(item: T) => Child[]} cells
 */
function table(className, columns, items, cells) {
  const body = element("tbody", "");
  const more = element("button", "more");
  const extend = () => {
    for (const item of items.slice(body.childElementCount, body.childElementCount + PAGE)) {
      body.append(element("tr", "", ...cells(item).map((cell) => element("td", "", cell))));
    }
    more.textContent = `Show more (${(items.length - body.childElementCount).toLocaleString("en")} left)`;
    more.hidden = body.childElementCount === items.length;
  };
  more.onclick = extend;
  extend();
  const head = element("thead", "", element("tr", "", ...columns.map((name) => element("th", "", name))));
  return element("div", "card", element("table", className, columns.length > 0 && head, body), more);
}
