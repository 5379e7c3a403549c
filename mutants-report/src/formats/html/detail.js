// The panel that explains the selected mutant.

/** How many lines stand before and after the edit, where the source is not beside it. */
const CONTEXT = 4;
const TESTS_AT_ONCE = 8;

/** @param {Mutant} mutant */
function diffOf(mutant) {
  const lines = linesOf(mutant.file);
  const old = lines.slice(mutant.start[0] - 1, mutant.end[0]).map((line) => line.text);
  if (old.length === 0) return null;
  const [first, last] = [old[0], old[old.length - 1]];
  const before = first.slice(0, offsetOf(first, mutant.start[1]));
  const after = last.slice(offsetOf(last, mutant.end[1]));
  const whole = old.join("\n");
  const original = whole.slice(before.length, whole.length - after.length);
  const above = lines.slice(Math.max(mutant.start[0] - 1 - CONTEXT, 0), mutant.start[0] - 1);
  const below = lines.slice(mutant.end[0], mutant.end[0] + CONTEXT);
  const texts = [first, ...[...above, ...below].map(({ text }) => text)].filter((text) => text.trim());
  const margin = Math.min(before.length, ...texts.map((text) => text.length - text.trimStart().length));
  const indent = new RegExp(`^[ \\t]{0,${margin}}`);
  /** @param {"del" | "ins"} tag @param {string} text */
  const side = (tag, text) => {
    const changed = text.split(/\r?\n/).map((line, index) => (index ? line.replace(indent, "") : line));
    return element("pre", tag, before.replace(indent, ""), element(tag, "", changed.join("\n")), after);
  };
  /** @param {typeof lines} some */
  const context = (some) =>
    some.length > 0 && element("pre", "context", some.map(({ text }) => text.replace(indent, "")).join("\n"));
  return element("div", "diff", context(above), side("del", original), side("ins", mutant.replacement), context(below));
}

/** @param {string} text */
const paragraph = (text) => element("p", "", ...prose(capitalised(text)));

/** @param {string} title @param {string[]} tests */
const testList = (title, tests) =>
  tests.length > 0 && section(`${title} ${count(tests.length, "test")}`, list("names", tests, (test) => test, TESTS_AT_ONCE));

/** Where the browser keeps the clipboard to itself, the text is selected instead. @param {string} text @param {HTMLElement} shown */
function copyButton(text, shown) {
  const said = element("span", "quiet");
  said.role = "status";
  const copy = async () => {
    try {
      await navigator.clipboard.writeText(text);
      said.textContent = "Copied";
    } catch {
      getSelection()?.selectAllChildren(shown);
      said.textContent = "Selected: copy it from here";
    }
  };
  return element("p", "actions", button("copy", copy, "Copy the test"), said);
}

/** @param {Mutant} mutant */
function adviceOn({ verdict, why }) {
  if (why) {
    const samples = why.samples.length > 0 && element("pre", "output", why.samples.join("\n"));
    return section("What to do", element("p", "quiet", `${capitalised(report.reasons[why.reason])}.`), paragraph(why.advice), samples);
  }
  const advice = {
    missed: "Add a test whose result differs with this edit, and assert on that result.",
    uncovered: "Add a test that runs this code.",
  };
  return (verdict === "missed" || verdict === "uncovered") && section("What to do", paragraph(advice[verdict]));
}

/** A test or a proof takes the place of advice. @param {Mutant} mutant @returns {Child[]} */
function remedyFor(mutant) {
  const { settled } = mutant;
  switch (settled?.outcome) {
    case "test": {
      const code = element("div", "output test", ...highlight(settled.code).map(({ text, tokens }) => codeLine(text, tokens)));
      const where = element("p", "", "For ", element("code", "inline", settled.file), `. ${report.caution}`);
      return [section("A test that catches it", where, code, copyButton(settled.code, code))];
    }
    case "equivalent":
      return [section("No test can catch it", paragraph(settled.reason), paragraph("To accept all such: `cargo mutate accept --equivalent`"))];
    case "open":
      return [adviceOn(mutant), section("No test or proof was found", paragraph(settled.tried))];
    default:
      return [adviceOn(mutant)];
  }
}

/** @param {Mutant} mutant */
function detailView(mutant) {
  const close = link(sourceOf(mutant), "close", "×");
  close.ariaLabel = "Close, and show the source";
  const facts = [locationOf(mutant), mutant.operator, mutant.via && `via ${mutant.via}`];
  return element(
    "div",
    "",
    element("div", "top", badges(mutant), element("span", "id", mutant.id), close),
    element("h1", "", mutant.description),
    element("p", "quiet", facts.filter(Boolean).join(" · ")),
    diffOf(mutant),
    element("p", "", MEANINGS[mutant.verdict]),
    mutant.note && element("p", "note", ...prose(mutant.note)),
    ...remedyFor(mutant),
    testList("Killed by", testsIn(mutant.killedBy)),
    mutant.output && section("Output", element("pre", "output", mutant.output)),
    testList(mutant.verdict === "missed" ? "Not noticed by" : "Reached by", testsIn(mutant.reachedBy)),
    report.run.language === "rust" && section("Run it again", element("pre", "output", `cargo mutate test ${mutant.id}`)),
  );
}
