// Draws the view, keeps the reader's place in it, and takes clicks and keys.

const [main, detail] = [byId("main"), byId("detail")];

/** What is on the page now. */
let drawn = { page: "", mutant: "", line: 0, search: "" };

/** The part of the page that the keys scroll. On a narrow screen an open mutant takes the place of the source. */
const pane = () => (main.checkVisibility() ? main : detail);

/** The first line of source in view, and how far down it is. */
function topLine() {
  const { top } = main.getBoundingClientRect();
  const lines = /** @type {HTMLElement[]} */ ([...main.querySelectorAll(".line")]);
  const first = lines.find((line) => line.getBoundingClientRect().top >= top);
  return first && { line: Number(first.dataset.line), top: first.getBoundingClientRect().top };
}

/** @param {number} line */
const lineTop = (line) => main.querySelector(`[data-line="${line}"]`)?.getBoundingClientRect().top;

/** @param {Element} node */
function isInView(node) {
  const [own, frame] = [node.getBoundingClientRect(), main.getBoundingClientRect()];
  const covered = main.querySelector(".heading")?.getBoundingClientRect().bottom ?? 0;
  return Math.max(frame.top, covered) <= own.top && own.bottom <= frame.bottom;
}

/** @param {ReturnType<typeof matches>} found @param {number | undefined} near The line that is to stay in view. @returns {Child[]} */
function content(found, near) {
  const { mutant, place, line, analysis } = current();
  const here = analysis ? [] : within(found.shown, place);
  const isLost = view.mutant && !mutant;
  const notices = [
    isLost && element("p", "note", "This report has no mutant with the id in the address."),
    ...unseenMatches(found, here.length),
  ];
  if (analysis) return [element("h1", "", analysis.title), ...notices, ...analysisView(analysis)];
  if (!sources.has(place.path)) return [heading(place), ...notices, ...folderView(place, here)];
  const marked = mutant && !here.includes(mutant) ? [...here, mutant] : here;
  return [heading(place), element("div", "notices", ...notices), sourceView(place.path, marked, mutant, line, near ?? line)];
}

function render() {
  view = viewIn(location);
  const { mutant, place, line, analysis } = current();
  const route = analysis ? { analysis: analysis.kind } : { path: place.path };
  const now = { page: address(route), mutant: mutant?.id ?? "", line, search: view.search ?? "" };
  const isSamePage = now.page === drawn.page;
  const hasMoved = !isSamePage || now.mutant !== drawn.mutant || now.line !== drawn.line;
  const isNewList = now.search !== drawn.search && !sources.has(place.path);
  const scroll = history.state?.scroll ?? (isSamePage && !isNewList ? main.scrollTop : 0);
  const kept = isSamePage ? topLine() : undefined;
  const anchor = kept && (!hasMoved || Math.abs(kept.line - line) < BLOCK / 2) ? kept : undefined;
  const focused = document.activeElement?.id;

  const found = matches();
  updateControls(route, found.shown);
  if (hasMoved) showMenu(false);
  main.replaceChildren(element("div", "", ...content(found, anchor?.line)));
  const panelScroll = now.mutant === drawn.mutant ? detail.scrollTop : 0;
  detail.replaceChildren(...(mutant ? [detailView(mutant)] : []));
  detail.hidden = !mutant;
  detail.scrollTop = panelScroll;
  document.title = `${mutant?.description ?? analysis?.title ?? place.name} · Mutation report`;

  // What was in view stays where it was, unless the reader's place is then out of sight.
  main.scrollTop = scroll;
  if (anchor) main.scrollTop += (lineTop(anchor.line) ?? anchor.top) - anchor.top;
  const focus = main.querySelector(".focus");
  if (hasMoved && focus && !isInView(focus)) focus.scrollIntoView({ block: "center" });
  if (!isSamePage) byId("tree").querySelector("[aria-current]")?.scrollIntoView({ block: "nearest" });
  if (!document.activeElement?.checkVisibility() || document.activeElement === document.body) {
    const again = focused && document.getElementById(focused);
    (again && again.checkVisibility() ? again : pane()).focus({ preventScroll: true });
  }
  drawn = now;
}

/** Closes the menu, the mutant or the search, whichever is uppermost. */
function dismiss() {
  const { mutant } = current();
  if (isMenuOpen()) showMenu(false);
  else if (mutant) go(sourceOf(mutant));
  else if (view.search) searchFor("");
}

/** @type {Record<string, (() => void) | undefined>} */
const KEYS = {
  j: () => step(1),
  k: () => step(-1),
  t: switchTheme,
  u: () => go({ path: current().place.parent?.path ?? "", from: current().cursor?.id }),
  "/": () => searchBox.select(),
  Escape: dismiss,
};
const SCROLL_KEYS = ["PageDown", "PageUp", "ArrowDown", "ArrowUp"];

addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || target instanceof HTMLSelectElement) return;
  if (SCROLL_KEYS.includes(key)) {
    // The browser scrolls whatever has the focus once this returns.
    if (!(target instanceof Element && target.closest("#main, #detail"))) pane().focus({ preventScroll: true });
  } else if (target === searchBox) {
    if (key === "Enter") step(1);
    if (key === "Escape") searchFor("");
    if (key === "Enter" || key === "Escape") pane().focus({ preventScroll: true });
  } else if (KEYS[key]) {
    event.preventDefault();
    KEYS[key]?.();
  }
});

addEventListener("click", (event) => {
  const anchor = event.target instanceof Element && event.target.closest("a");
  if (!anchor || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  showMenu(false);
  visit(viewIn(anchor));
});

addEventListener("popstate", traverse);
addEventListener("viewchange", render);
makeControls();
render();
