// What stands around the page: the filters, the tree of files, and the way from mutant to mutant.

const searchBox = /** @type {HTMLInputElement} */ (byId("search"));
const operatorMenu = /** @type {HTMLSelectElement} */ (byId("operator"));
const outcomeMenu = /** @type {HTMLSelectElement} */ (byId("outcome"));

/** @type {Map<HTMLElement, Route>} */
const treeLinks = new Map();
/** @type {Map<HTMLElement, Verdict>} */
const chips = new Map();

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

/** @param {Route} route @param {Child[]} label */
function treeLink(route, ...label) {
  const anchor = link(route, "entry", ...label);
  treeLinks.set(anchor, route);
  return anchor;
}

/** @param {{name: string, place: Place}} entry @returns {HTMLElement} */
function treeView({ name, place }) {
  const { counts, score } = tally(place);
  const row = treeLink({ path: place.path }, element("span", "name", name), element("span", "quiet", score), bar(counts));
  return element("div", "branch", row, ...entriesOf(place).map(treeView));
}

/** @param {Verdict} verdict */
function chip(verdict) {
  const toggle = () => choose(showing(VERDICTS.filter((each) => shownVerdicts().includes(each) !== (each === verdict))));
  const node = button(`chip ${verdict}`, toggle, element("b", "", numeral(tally(root).counts[verdict])), ` ${verdict}`);
  node.title = MEANINGS[verdict];
  chips.set(node, verdict);
  return node;
}

/** @param {1 | -1} direction */
function step(direction) {
  const next = neighbour(direction);
  if (next) go({ mutant: next.id });
}

function switchTheme() {
  const isDark = view.theme ? view.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  choose({ theme: isDark ? "light" : "dark" });
}

/** On a narrow screen the filters and the tree take the place of the page. @param {boolean} isOpen */
function showMenu(isOpen) {
  byId("menu").ariaExpanded = String(isOpen);
}

const isMenuOpen = () => byId("menu").ariaExpanded === "true";

/** A mutant that is open would hide the matches on a narrow screen. @param {string} search */
function searchFor(search) {
  const { mutant } = current();
  showMenu(false);
  change(mutant ? at({ ...sourceOf(mutant), search }) : { ...view, search });
}

function makeControls() {
  byId("verdicts").append(...verdictsIn(root).map(chip));
  for (const name of [...new Set(report.mutants.map((mutant) => mutant.operator))].sort()) operatorMenu.add(new Option(name, name));
  for (const [outcome, name] of Object.entries(OUTCOMES)) outcomeMenu.add(new Option(capitalised(name), outcome));
  outcomeMenu.hidden = !report.mutants.some((mutant) => mutant.settled);
  byId("tree").append(
    ...report.analyses.map(({ kind, title }) => treeLink({ analysis: kind }, element("span", "name", title))),
    treeView({ name: root.name, place: root }),
  );
  treeLinks.set(byId("home"), {});
  searchBox.oninput = () => searchFor(searchBox.value);
  operatorMenu.onchange = () => choose({ operator: operatorMenu.value });
  outcomeMenu.onchange = () => choose({ outcome: outcomeMenu.value });
  byId("theme").onclick = switchTheme;
  byId("menu").onclick = () => showMenu(!isMenuOpen());
  byId("previous").onclick = () => step(-1);
  byId("next").onclick = () => step(1);
}

/** Makes the controls say what the view does. @param {Route} page @param {Mutant[]} shown */
function updateControls(page, shown) {
  if (searchBox.value !== (view.search ?? "")) searchBox.value = view.search ?? "";
  operatorMenu.value = view.operator ?? "";
  outcomeMenu.value = view.outcome ?? "";
  document.documentElement.style.colorScheme = view.theme === "dark" || view.theme === "light" ? view.theme : "";
  for (const [node, verdict] of chips) node.ariaPressed = String(shownVerdicts().includes(verdict));
  for (const [anchor, route] of treeLinks) {
    anchor.setAttribute("href", address(at(route)));
    anchor.ariaCurrent = route.path === page.path && route.analysis === page.analysis ? "page" : null;
  }
  const { cursor } = current();
  const position = cursor ? shown.indexOf(cursor) + 1 : 0;
  byId("position").textContent = position ? `${numeral(position)} of ${numeral(shown.length)}` : `${numeral(shown.length)} shown`;
  for (const id of ["previous", "next"]) byId(id).toggleAttribute("disabled", shown.length === 0);
}
