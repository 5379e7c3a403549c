// The embedded report, and what is derived from it once.

/**
 * @typedef {"caught" | "timeout" | "missed" | "uncovered" | "unviable" | "not-built" | "skipped" | "flaky" | "pending"} Verdict
 * @typedef {[line: number, column: number]} Position
 * @typedef {{reason: string, advice: string, samples: string[]}} Why
 * @typedef {{outcome: "test", file: string, test: string, code: string}
 *   | {outcome: "equivalent", reason: string} | {outcome: "open", tried: string}} Settlement
 * @typedef {{
 *   id: string, description: string, file: string, start: Position, end: Position,
 *   function: string | null, operator: string, replacement: string, verdict: Verdict,
 *   via: string | null, killedBy: number, reachedBy: number, note: string | null,
 *   output: string | null, why: Why | null, settled: Settlement | null, accepted: boolean
 * }} Mutant
 * @typedef {{cells: string[], link?: {mutant?: string, line?: {file: string, line: number}}}} Row
 * @typedef {{title: string, columns: string[], rows: Row[]}} Table
 * @typedef {{kind: string, title: string, summary: string[], tables: Table[]}} Analysis
 * @typedef {{
 *   language: "rust" | "shell", scope: string, builds: number, reused: number, seconds: number,
 *   shard: {index: number, count: number} | null
 * }} Run
 * @typedef {{
 *   run: Run, notes: string[], analyses: Analysis[], files: [string, string][], mutants: Mutant[],
 *   reasons: Record<string, string>, caution: string, lists: number[][], tests: string[], flaky: string[]
 * }} MutationReport
 * @typedef {{path: string, name: string, parent?: Place, children: Place[], mutants: Mutant[]}} Place
 *   A folder, or a file if it has a parent and no children.
 */

/** @type {MutationReport} */
const report = JSON.parse(document.getElementById("data")?.textContent ?? "");

/** @type {Record<Verdict, string>} */
const MEANINGS = {
  caught: "A test failed or crashed.",
  timeout: "A test ran past its budget.",
  missed: "Every test that reaches this mutant passed.",
  uncovered: "No test reaches this mutant.",
  unviable: "This edit does not compile.",
  "not-built": "This code is left out by cfg.",
  skipped: "This mutant was skipped by request.",
  flaky: "It was killed only by a test that also fails unmutated.",
  pending: "The run was interrupted before this mutant.",
};
const VERDICTS = /** @type {Verdict[]} */ (Object.keys(MEANINGS));

/** @type {Record<Settlement["outcome"], string>} */
const OUTCOMES = { test: "test found", equivalent: "equivalent", open: "still open" };

const sources = new Map(report.files);
const mutantsById = new Map(report.mutants.map((mutant) => [mutant.id, mutant]));

/** @type {Place} */
const root = { path: "", name: "All files", children: [], mutants: [] };
const places = new Map([["", root]]);

/** @param {string} path @returns {Place} */
function placeAt(path) {
  let place = places.get(path);
  if (!place) {
    const slash = path.lastIndexOf("/");
    const parent = placeAt(path.slice(0, Math.max(slash, 0)));
    place = { path, name: path.slice(slash + 1), parent, children: [], mutants: [] };
    parent.children.push(place);
    places.set(path, place);
  }
  return place;
}

/** The places from the root down to this one. @param {Place} place @returns {Place[]} */
const trail = (place) => (place.parent ? [...trail(place.parent), place] : [place]);

/** @param {Place} place */
const isFile = (place) => place !== root && place.children.length === 0;

for (const path of sources.keys()) placeAt(path);
for (const mutant of report.mutants) {
  for (const place of trail(placeAt(mutant.file))) place.mutants.push(mutant);
}

/** @param {Place} place @returns {Place[]} */
const filesIn = (place) => (isFile(place) ? [place] : place.children.flatMap(filesIn));

/** Works each result out once. @template K, V @param {(key: K) => V} make @returns {(key: K) => V} */
function remembered(make) {
  const known = new Map();
  return (key) => known.get(key) ?? known.set(key, make(key)).get(key);
}

const tally = remembered((/** @type {Place} */ place) => {
  const counts = /** @type {Record<Verdict, number>} */ (Object.fromEntries(VERDICTS.map((verdict) => [verdict, 0])));
  for (const mutant of place.mutants) counts[mutant.verdict] += 1;
  const detected = counts.caught + counts.timeout;
  const survivors = counts.missed + counts.uncovered;
  const judged = detected + survivors;
  // Rounded down, so that only a clean run shows 100%.
  const score = judged ? `${(Math.floor((1000 * detected) / judged) / 10).toFixed(1)}%` : "–";
  return { counts, detected, survivors, judged, score };
});

/** @param {Place} place */
const verdictsIn = (place) => VERDICTS.filter((verdict) => tally(place).counts[verdict]);

/** @param {number} list */
const testsIn = (list) => report.lists[list].map((test) => report.tests[test]);

/** @param {Mutant} mutant */
const locationOf = (mutant) => `${mutant.file}:${mutant.start.join(":")}`;

/** What a search looks through, for each of the report's mutants. */
const searchable = report.mutants.map((mutant) =>
  `${mutant.id} ${locationOf(mutant)} ${mutant.description} ${mutant.function ?? ""}`.toLowerCase(),
);
