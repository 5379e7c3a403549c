// The file tree, and the pages for a folder, a file and an analysis.

/** A folder that holds only a folder shares its row. @param {Place} place @returns {{name: string, place: Place}[]} */
const entriesOf = (place) =>
  place.children.map((child) => {
    let name = child.name;
    while (child.children.length === 1 && !isFile(child.children[0])) {
      child = child.children[0];
      name += `/${child.name}`;
    }
    return { name: isFile(child) ? name : `${name}/`, place: child };
  });

/** @param {{name: string, place: Place}} entry @returns {HTMLElement} */
function treeView({ name, place }) {
  const { counts, score } = tally(place.mutants);
  const label = [element("span", "name", name), element("span", "quiet", score), bar(counts)];
  const row = link({ path: place.path }, "entry", ...label);
  row.title = place.path;
  return element("div", "branch", row, ...entriesOf(place).map(treeView));
}

/** @param {Place} place */
function heading(place) {
  const { counts, detected, judged, score } = tally(place.mutants);
  const steps = trail(place).slice(0, -1).flatMap(({ path, name }) => [link({ path }, "", name), " / "]);
  const result = judged ? `${detected.toLocaleString("en")} of ${count(judged, "mutant")} detected` : "Nothing was tested";
  return element(
    "div",
    "heading",
    element("div", "", element("h1", "", element("span", "quiet", ...steps), place.name), element("p", "quiet", result)),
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
  return [element("p", "quiet", facts.filter(Boolean).join(" · ")), ...notes.map((note) => element("p", "note", note))];
}

/** @param {Mutant[]} mutants */
function mutantList(mutants) {
  const list = table("mutants", [], mutants, (mutant) => [
    badge(mutant),
    link({ mutant: mutant.id }, "", mutant.description),
    element("span", "quiet", locationOf(mutant)),
  ]);
  return mutants.length ? section(count(mutants.length, "mutant"), list) : element("p", "empty", "No mutant here matches the filters.");
}

/** A lone folder, such as `src/`, would only repeat the total, so its contents stand in for it. @param {Place} folder */
function rowsOf(folder) {
  const entries = entriesOf(folder);
  if (entries.length !== 1 || isFile(entries[0].place)) return entries;
  return entriesOf(entries[0].place).map(({ name, place }) => ({ name: entries[0].name + name, place }));
}

/** @param {Place} place @param {Mutant[]} mutants Those that pass the filters. */
function folderView(place, mutants) {
  const present = VERDICTS.filter((verdict) => place.mutants.some((mutant) => mutant.verdict === verdict));
  const scores = table("scores", ["name", "score", "", ...present], rowsOf(place), ({ name, place }) => {
    const { counts, score } = tally(place.mutants);
    const numbers = present.map((verdict) => element("span", counts[verdict] ? "" : "zero", counts[verdict].toLocaleString("en")));
    return [link({ path: place.path }, "", name), score, bar(counts), ...numbers];
  });
  return [heading(place), ...(place === root ? runView() : []), place.children.length > 0 && scores, mutantList(mutants)];
}

/** @param {Row} row @returns {Route | undefined} */
function routeOf({ link: { mutant, line } = {} }) {
  if (mutant && mutantsById.has(mutant)) return { mutant };
  return line && sources.has(line.file) ? { path: line.file, line: String(line.line) } : undefined;
}

/** @param {Analysis} analysis */
function analysisView({ title, summary, tables }) {
  /** @param {Row} row */
  const cells = (row) => {
    const route = routeOf(row);
    return row.cells.map((cell, index) => (route && index === 0 ? link(route, "", cell) : cell));
  };
  return [
    element("h1", "", title),
    ...summary.map((sentence) => element("p", "", sentence)),
    ...tables.map(({ title, columns, rows }) => section(title, table("analysis", columns, rows, cells))),
  ];
}
