// The pages for a folder, a file and an analysis.

const ROWS_AT_ONCE = 200;
const FILES_AT_ONCE = 25;

/** @param {Place} place */
function heading(place) {
  const { counts, detected, judged, score } = tally(place);
  const steps = trail(place).slice(0, -1).flatMap(({ path, name }) => [link({ path }, "", name), " / "]);
  const result = judged ? `${numeral(detected)} of ${count(judged, "mutant")} detected` : "Nothing was tested";
  return element(
    "div",
    "heading",
    element("div", "", element("h1", "", element("span", "trail", ...steps), place.name), element("p", "quiet", result)),
    element("div", "score", element("b", "", score), bar(counts)),
  );
}

function runView() {
  const { scope, shard, builds, reused, seconds, language } = report.run;
  const facts = [
    scope,
    shard && `shard ${shard.index}/${shard.count}`,
    language === "rust" && count(builds, "build"),
    reused && `${count(reused, "verdict")} reused`,
    seconds < 120 ? `${seconds.toFixed(1)} s` : `${Math.floor(seconds / 60)} min ${Math.floor(seconds % 60)} s`,
  ];
  const notes = [...report.notes, ...report.flaky.map((test) => `The test ${test} also fails with no mutant active.`)];
  return [element("p", "quiet", facts.filter(Boolean).join(" · ")), ...notes.map((note) => element("p", "note", ...prose(note)))];
}

/**
 * Tells of the matches of a search that this page does not show, and leads to them.
 * @param {ReturnType<typeof matches>} found @param {number} here How many it does show.
 */
function unseenMatches({ shown, hidden }, here) {
  if (!view.search?.trim()) return [];
  /** @param {number} number @param {string} where @param {Choices} choices */
  const notice = (number, where, choices) =>
    number > 0 && link(choices, "note unseen", `${numeral(number)} ${number === 1 ? "match" : "matches"} ${where}`, element("b", "", "Show"));
  const off = [...new Set(hidden.map((mutant) => mutant.verdict))].filter((verdict) => !shownVerdicts().includes(verdict));
  const isNarrowed = view.operator || view.outcome;
  const where = isNarrowed ? "hidden by the filters" : `under a verdict that is off (${off.join(", ")})`;
  return [
    notice(shown.length - here, view.analysis ? "among the mutants" : "in other files", {}),
    notice(hidden.length, where, { ...showing([...shownVerdicts(), ...off]), operator: undefined, outcome: undefined }),
  ];
}

/** Marks the link to the mutant that the reader last had open. @param {Route} route */
const cursorClass = ({ mutant }) => (mutant && mutant === view.from ? "focus" : "");

/** @param {Mutant[]} mutants */
function mutantList(mutants) {
  if (mutants.length === 0) return element("p", "empty", "No mutant here matches the filters.");
  /** @param {Mutant} mutant */
  const row = (mutant) => {
    const route = { mutant: mutant.id };
    const words = [element("span", "what", mutant.description), element("span", "where", locationOf(mutant))];
    return link(route, cursorClass(route), badges(mutant), ...words);
  };
  const focus = mutants.findIndex(({ id }) => id === view.from);
  return section(count(mutants.length, "mutant"), list("mutants", mutants, row, ROWS_AT_ONCE, focus));
}

/**
 * @typedef {{name: string, className: string, cell: (file: Place) => Child, rank: (file: Place) => number}} Column
 *   The lowest rank comes first, so that one press brings the worst file to the top.
 */

/** Stands in for the columns that a narrow screen has no room for. @param {Place} file */
const countsOf = (file) =>
  element("span", "counts", verdictsIn(file).map((verdict) => `${numeral(tally(file).counts[verdict])}\u00a0${verdict}`).join(", "));

/** @param {Place} folder @param {Place[]} files @returns {Column[]} */
function fileColumns(folder, files) {
  const prefix = folder === root ? "" : `${folder.path}/`;
  const positions = new Map(files.map((file, index) => [file, index]));
  /** @param {string} name @param {string} className @param {(file: Place) => number} number @returns {Column} */
  const counting = (name, className, number) => ({
    name,
    className,
    cell: (file) => element("span", number(file) ? "" : "quiet", numeral(number(file))),
    rank: (file) => -number(file),
  });
  return [
    {
      name: "file",
      className: "",
      cell: (file) => link({ path: file.path }, "", element("span", "name", file.path.slice(prefix.length)), countsOf(file)),
      rank: (file) => positions.get(file) ?? 0,
    },
    counting("survivors", "", (file) => tally(file).survivors),
    {
      name: "score",
      className: "",
      cell: (file) => element("span", "gauge", tally(file).score, bar(tally(file).counts)),
      rank: (file) => (tally(file).judged ? tally(file).detected / tally(file).judged : 2),
    },
    ...verdictsIn(folder).map((verdict) => counting(verdict, "extra", (file) => tally(file).counts[verdict])),
  ];
}

/** Every file under a folder. A minus before the name of the column reverses the order. @param {Place} folder */
function fileTable(folder) {
  const files = filesIn(folder);
  const columns = fileColumns(folder, files);
  const sorted = columns.find(({ name }) => name === view.sort?.replace(/^-/, "")) ?? columns[0];
  const sign = view.sort?.startsWith("-") ? -1 : 1;
  const headings = columns.map((column) => {
    const sort = button("sort", () => choose({ sort: column === sorted && sign > 0 ? `-${column.name}` : column.name }), column.name);
    sort.id = `sort-${column.name}`;
    const cell = element("th", column.className, sort);
    const rises = ["file", "score"].includes(column.name) === sign > 0;
    if (column === sorted) cell.ariaSort = rises ? "ascending" : "descending";
    return cell;
  });
  const rows = files.toSorted((a, b) => sign * (sorted.rank(a) - sorted.rank(b)));
  return table("files", headings, rows, (file) => columns.map(({ className, cell }) => element("td", className, cell(file))), FILES_AT_ONCE);
}

/** During a search its matches come first. @param {Place} place @param {Mutant[]} mutants Those that pass the filters. */
function folderView(place, mutants) {
  if (view.search) return [mutantList(mutants)];
  return [...(place === root ? runView() : []), place.children.length > 0 && fileTable(place), mutantList(mutants)];
}

/** @param {Row} row @returns {Route | undefined} */
function routeOf({ link: { mutant, line } = {} }) {
  if (mutant && mutantsById.has(mutant)) return { mutant };
  return line && sources.has(line.file) ? { path: line.file, line: String(line.line) } : undefined;
}

/** A cell that is no longer than this is never broken. */
const SHORT_CELL = 14;

/** @param {Table} source */
function analysisTable({ title, columns, rows }) {
  /** @param {Row} row */
  const cells = (row) => {
    const route = routeOf(row);
    return row.cells.map((text, index) => {
      const content = route && index === 0 ? link(route, cursorClass(route), text) : text;
      const cell = element("td", text.length <= SHORT_CELL ? "short" : "", content);
      cell.dataset.column = columns[index] ?? "";
      return cell;
    });
  };
  const headings = columns.map((name) => element(name ? "th" : "td", "", name));
  const focus = rows.findIndex((row) => view.from && row.link?.mutant === view.from);
  return section(title, table(columns.length > 2 ? "analysis wide" : "analysis", headings, rows, cells, ROWS_AT_ONCE, focus));
}

/** @param {Analysis} analysis */
const analysisView = ({ summary, tables }) => [
  ...summary.map((sentence) => element("p", "", ...prose(sentence))),
  ...tables.map(analysisTable),
];
