// Filters, addresses and keys. The address says what is on the page.

const search = /** @type {HTMLInputElement} */ (byId("search"));
const operator = /** @type {HTMLSelectElement} */ (byId("operator"));
const totals = tally(report.mutants);

/** @type {Set<Verdict>} */
const shownVerdicts = new Set(totals.judged > totals.detected ? ["missed", "uncovered"] : VERDICTS);

function filter() {
  const words = search.value.toLowerCase().split(/\s+/).filter(Boolean);
  return (/** @type {Mutant} */ mutant) => {
    if (!shownVerdicts.has(mutant.verdict) || (operator.value && operator.value !== mutant.operator)) return false;
    const text = words.length ? `${mutant.id} ${locationOf(mutant)} ${mutant.description} ${mutant.function ?? ""}`.toLowerCase() : "";
    return words.every((word) => text.includes(word));
  };
}

function current() {
  /** @type {Route} */
  const route = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  const mutant = mutantsById.get(route.mutant ?? "");
  return {
    mutant,
    lost: route.mutant !== undefined && !mutant,
    place: places.get(mutant?.file ?? route.path ?? "") ?? root,
    line: mutant?.start[0] ?? Number(route.line ?? 0),
    analysis: report.analyses.find(({ kind }) => kind === route.analysis),
  };
}

/** The height in pixels that the heading covers at the top of a scrolled page. */
const HEADING = 70;

let pageDrawn = "";

function render() {
  const { mutant, lost, place, line, analysis } = current();
  const passes = filter();
  const shown = place.mutants.filter((each) => each === mutant || passes(each));
  const page = address(analysis ? { analysis: analysis.kind } : { path: place.path });
  const main = byId("main");
  const samePage = page === pageDrawn;
  const scroll = samePage ? main.scrollTop : 0;
  const lineTop = () => main.querySelector(`[href="${address({ path: place.path, line: String(line) })}"]`)?.getBoundingClientRect().top;
  const topBefore = lineTop();
  pageDrawn = page;

  /** @type {Child[]} */
  let content;
  if (analysis) content = analysisView(analysis);
  else if (sources.has(place.path)) content = [heading(place), sourceView(place.path, shown, mutant, line)];
  else content = folderView(place, shown);
  const warning = lost && element("p", "note", "This report has no mutant with the id in the address.");
  main.replaceChildren(element("div", "", warning, ...content));
  byId("detail").replaceChildren(...(mutant ? [detailView(mutant)] : []));
  byId("detail").hidden = !mutant;
  byId("shown").textContent = `${shown.length.toLocaleString("en")} of ${count(place.mutants.length, "mutant")} shown`;
  for (const entry of byId("tree").querySelectorAll("a")) entry.ariaCurrent = entry.hash === page ? "page" : null;
  if (!samePage) byId("tree").querySelector("[aria-current]")?.scrollIntoView({ block: "nearest" });
  document.title = `${mutant?.description ?? analysis?.title ?? place.name} · Mutation report`;

  // A line that was in view stays where it was; any other comes to the middle.
  main.scrollTop = scroll;
  const { top, bottom } = main.getBoundingClientRect();
  if (topBefore !== undefined && top + HEADING < topBefore && topBefore < bottom - 40) main.scrollTop += (lineTop() ?? 0) - topBefore;
  else main.querySelector(".focus")?.scrollIntoView({ block: "center" });
}

/** Selects the next or previous mutant that passes the filters. @param {1 | -1} direction */
function step(direction) {
  const { mutant, place, line } = current();
  const all = report.mutants;
  const first = place.mutants.find((each) => each.start[0] >= line) ?? place.mutants[0];
  const from = mutant ? all.indexOf(mutant) : all.indexOf(first) - Math.max(direction, 0);
  const passes = filter();
  for (let distance = 1; distance <= all.length; distance++) {
    const next = all.at((from + direction * distance) % all.length);
    if (next && passes(next)) return go({ mutant: next.id });
  }
}

/** @param {Route} route */
function go(route) {
  location.hash = address(route);
}

function switchTheme() {
  const { style } = document.documentElement;
  const dark = style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = dark ? "light" : "dark";
}

/** @type {Record<string, (() => void) | undefined>} */
const KEYS = {
  j: () => step(1),
  k: () => step(-1),
  t: switchTheme,
  u: () => go({ path: current().place.parent?.path ?? "" }),
  "/": () => search.select(),
  Escape: () => current().mutant && go({ path: current().place.path, line: String(current().line) }),
};

addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.target === search) {
    if (event.key === "Enter") step(1);
    if (event.key === "Enter" || event.key === "Escape") search.blur();
  } else if (KEYS[event.key]) {
    event.preventDefault();
    KEYS[event.key]?.();
  }
});

for (const verdict of VERDICTS.filter((verdict) => totals.counts[verdict])) {
  const chip = element("button", `chip ${verdict}`, element("b", "", totals.counts[verdict].toLocaleString("en")), ` ${verdict}`);
  chip.title = MEANINGS[verdict];
  chip.ariaPressed = String(shownVerdicts.has(verdict));
  chip.onclick = () => {
    if (!shownVerdicts.delete(verdict)) shownVerdicts.add(verdict);
    chip.ariaPressed = String(shownVerdicts.has(verdict));
    render();
  };
  byId("verdicts").append(chip);
}
for (const name of [...new Set(report.mutants.map((mutant) => mutant.operator))].sort()) {
  operator.add(new Option(name, name));
}
byId("tree").append(
  ...report.analyses.map(({ kind, title }) => link({ analysis: kind }, "entry", element("span", "name", title))),
  treeView({ name: root.name, place: root }),
);
byId("theme").onclick = switchTheme;
search.oninput = operator.onchange = render;
addEventListener("hashchange", render);
render();
