// The panel that explains the selected mutant.

/** @param {Mutant} mutant */
function diffOf(mutant) {
  const old = linesOf(mutant.file).slice(mutant.start[0] - 1, mutant.end[0]).map((line) => line.text);
  if (old.length === 0) return null;
  const [first, last] = [old[0], old[old.length - 1]];
  const before = first.slice(0, offsetOf(first, mutant.start[1]));
  const after = last.slice(offsetOf(last, mutant.end[1]));
  const whole = old.join("\n");
  const original = whole.slice(before.length, whole.length - after.length);
  const indent = new RegExp(`^[ \\t]{0,${before.length - before.trimStart().length}}`);
  /** @param {"del" | "ins"} tag @param {string} text */
  const side = (tag, text) => {
    const changed = text.split(/\r?\n/).map((line, index) => (index ? line.replace(indent, "") : line));
    return element("pre", tag, before.trimStart(), element(tag, "", changed.join("\n")), after);
  };
  return element("div", "diff", side("del", original), side("ins", mutant.replacement));
}

/** @param {string} title @param {Child[]} children */
const section = (title, ...children) => element("section", "", element("h3", "", title), ...children);

/** @param {string} title @param {string[]} tests */
const testList = (title, tests) =>
  tests.length > 0 && section(`${title} ${count(tests.length, "test")}`, table("names", [], tests, (test) => [test]));

/** @param {Mutant} mutant */
function detailView(mutant) {
  const close = link({ path: mutant.file }, "close", "×");
  close.ariaLabel = "Close";
  const { why } = mutant;
  const facts = [locationOf(mutant), mutant.operator, mutant.via && `via ${mutant.via}`];
  return element(
    "div",
    "",
    element("div", "top", badge(mutant), link({ mutant: mutant.id }, "id", mutant.id), close),
    element("h2", "", mutant.description),
    element("p", "quiet", facts.filter(Boolean).join(" · ")),
    diffOf(mutant),
    element("p", "", MEANINGS[mutant.verdict]),
    mutant.note && element("p", "note", mutant.note),
    why &&
      section(
        `Why: ${why.reason.replace("-", " ")}`,
        element("p", "", why.advice),
        why.samples.length > 0 && element("pre", "output", why.samples.join("\n")),
      ),
    testList("Killed by", testsIn(mutant.killedBy)),
    mutant.output && section("Output", element("pre", "output", mutant.output)),
    testList(mutant.verdict === "missed" ? "Not noticed by" : "Reached by", testsIn(mutant.reachedBy)),
    report.run.language === "rust" &&
      section("Run it again", element("pre", "output", `cargo mutate test ${mutant.id}`)),
  );
}
