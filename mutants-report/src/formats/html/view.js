// What is on the page. All of it lives in the address, so that a reload or a link brings it back.

/**
 * @typedef {{mutant?: string, path?: string, line?: string, analysis?: string, from?: string}} Route
 *   `from` is the mutant that the reader last had open.
 * @typedef {{search?: string, verdicts?: string, operator?: string, outcome?: string, sort?: string, theme?: string}} Choices
 *   These stay as they are when the route changes.
 * @typedef {Route & Choices} View
 */

/** @param {{hash: string}} url @returns {View} */
const viewIn = ({ hash }) => Object.fromEntries(new URLSearchParams(hash.slice(1)));

let view = viewIn(location);

/** @param {View} wanted */
function address(wanted) {
  const given = Object.entries(wanted).filter(([, value]) => value);
  return `#${new URLSearchParams(given)}`.replaceAll("%2F", "/").replaceAll("%2C", ",");
}

/** Another route under the present choices. @param {View} route @returns {View} */
function at(route) {
  const { search, verdicts, operator, outcome, sort, theme } = view;
  return { ...route, search, verdicts, operator, outcome, sort, theme, ...route };
}

/** What the route names, as far as the report has it. */
function current() {
  const mutant = mutantsById.get(view.mutant ?? "");
  return {
    mutant,
    cursor: mutant ?? mutantsById.get(view.from ?? ""),
    place: places.get(mutant?.file ?? view.path ?? "") ?? root,
    line: mutant?.start[0] ?? (Number(view.line) || 0),
    analysis: report.analyses.find(({ kind }) => kind === view.analysis),
  };
}

/** At first only survivors are shown, if there are any. @returns {Verdict[]} */
function shownVerdicts() {
  const named = view.verdicts?.split(",");
  if (named) return VERDICTS.filter((verdict) => named.includes(verdict));
  return tally(root).survivors ? ["missed", "uncovered"] : VERDICTS;
}

/** @param {Verdict[]} verdicts @returns {Choices} */
const showing = (verdicts) => ({ verdicts: verdicts.join(",") || "none" });

/** The mutants that match the search: those that also pass the other filters, and those that do not. */
function matches() {
  const words = (view.search ?? "").toLowerCase().split(/\s+/).filter(Boolean);
  const verdicts = new Set(shownVerdicts());
  const found = report.mutants.filter((_, index) => words.every((word) => searchable[index].includes(word)));
  const { shown = [], hidden = [] } = Object.groupBy(found, (mutant) =>
    verdicts.has(mutant.verdict) &&
    (!view.operator || view.operator === mutant.operator) &&
    (!view.outcome || view.outcome === mutant.settled?.outcome)
      ? "shown"
      : "hidden",
  );
  return { shown, hidden };
}

/** @param {Mutant[]} mutants @param {Place} place */
const within = (mutants, place) =>
  place === root ? mutants : mutants.filter(({ file }) => file === place.path || file.startsWith(`${place.path}/`));

/** The mutant that passes the filters after or before the reader's place, going round at the ends. @param {1 | -1} direction */
function neighbour(direction) {
  const { cursor, place, line } = current();
  const all = report.mutants;
  const first = place.mutants.find((each) => each.start[0] >= line);
  const start = first ? all.indexOf(first) : all.indexOf(place.mutants[place.mutants.length - 1]) + 1;
  const from = cursor ? all.indexOf(cursor) : start - Math.max(direction, 0);
  const shown = new Set(matches().shown);
  for (let distance = 1; distance <= all.length; distance++) {
    const next = all.at((from + direction * distance) % all.length);
    if (next && shown.has(next)) return next;
  }
}

/** The view that closing the mutant leads to. @param {Mutant} mutant @returns {Route} */
const sourceOf = (mutant) => ({ path: mutant.file, line: String(mutant.start[0]), from: mutant.id });

/** Shows another view. Going from mutant to mutant is one step for Back. @param {View} next */
function visit(next) {
  if (view.mutant && next.mutant) return change(next);
  history.replaceState({ scroll: byId("main").scrollTop }, "");
  history.pushState({}, "", address(next));
  dispatchEvent(new Event("viewchange"));
}

/** Shows another view in place of this one. @param {View} next */
function change(next) {
  history.replaceState({}, "", address(next));
  dispatchEvent(new Event("viewchange"));
}

/** @param {View} route */
const go = (route) => visit(at(route));

/** @param {View} choices */
const choose = (choices) => change({ ...view, ...choices });

/** Back and Forward keep the theme, and the reader's place among the mutants. */
function traverse() {
  const next = viewIn(location);
  const isVisited = history.state !== null;
  if (isVisited) next.theme = view.theme;
  if (isVisited && !next.mutant) next.from = view.mutant ?? view.from ?? next.from;
  history.replaceState(history.state ?? {}, "", address(next));
  dispatchEvent(new Event("viewchange"));
}
