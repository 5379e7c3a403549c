// A file's highlighted source, with its mutants in place.

/** @typedef {{from: number, to: number, kind: string}} Span Offsets within one line. */

/** @param {Record<string, RegExp>} kinds */
const grammar = (kinds) =>
  new RegExp(Object.entries(kinds).map(([kind, { source }]) => `(?<${kind}>${source})`).join("|"), "gmu");

const GRAMMARS = {
  rust: grammar({
    comment: /\/\/.*|\/\*[^]*?\*\//u,
    string: /\b[bc]?r(?<hashes>#*)"[^]*?"\k<hashes>|"(?:\\[^]|[^"\\])*"|'(?:\\.[^'\n]*|[^'\\])'/u,
    keyword:
      /\b(?:as|async|await|break|const|continue|crate|dyn|else|enum|extern|false|fn|for|if|impl|in|let|loop|match|mod|move|mut|pub|ref|return|self|static|struct|super|trait|true|type|unsafe|use|where|while)\b/u,
    number: /\b\d\w*(?:\.\d\w*)?/u,
    type: /\b(?:[A-Z]\w*|[iuf](?:8|16|32|64|128|size)|bool|char|str)\b/u,
    call: /\b\w+(?:!(?!=)|(?=\())/u,
  }),
  shell: grammar({
    comment: /(?<=^|\s)#.*/u,
    string: /"(?:\\[^]|[^"\\])*"|'[^']*'|\\./u,
    keyword: /\b(?:case|do|done|elif|else|esac|exit|fi|for|function|if|in|local|return|then|until|while)\b/u,
    number: /\b\d+\b/u,
    type: /\$(?:\w+|\{[^}\n]*\}|[#?@*])/u,
  }),
};

/** @param {string} code */
function highlight(code) {
  const source = code.replace(/^\ufeff/, "").replaceAll("\r\n", "\n").replace(/\n$/, "");
  const lines = source.split("\n").map((text) => ({ text, tokens: /** @type {Span[]} */ ([]) }));
  let [line, lineStart] = [0, 0];
  for (const token of source.matchAll(GRAMMARS[report.run.language])) {
    const kind = Object.entries(token.groups ?? {}).find(([, text]) => text)?.[0] ?? "";
    const end = token.index + token[0].length;
    for (;;) {
      const { text, tokens } = lines[line];
      const lineEnd = lineStart + text.length;
      if (token.index < lineEnd) tokens.push({ from: Math.max(token.index - lineStart, 0), to: end - lineStart, kind });
      if (end <= lineEnd) break;
      [line, lineStart] = [line + 1, lineEnd + 1];
    }
  }
  return lines;
}

/** A file's lines, or none if the report lacks its text. */
const linesOf = remembered((/** @type {string} */ path) => {
  const source = sources.get(path);
  return source === undefined ? [] : highlight(source);
});

/** Columns count characters, and JavaScript counts UTF-16. @param {string} text @param {number} column */
const offsetOf = (text, column) => [...text].slice(0, column - 1).join("").length;

/** What a mutant replaces on one line. @param {Mutant} mutant @param {number} line @param {string} text */
function extent({ start, end }, line, text) {
  return {
    from: line === start[0] ? offsetOf(text, start[1]) : text.length - text.trimStart().length,
    to: line === end[0] ? offsetOf(text, end[1]) : text.length,
  };
}

/** @param {string} text @param {Span[]} spans These may overlap. */
function painted(text, spans) {
  const edges = new Set([0, text.length, ...spans.flatMap(({ from, to }) => [from, Math.min(to, text.length)])]);
  const cuts = [...edges].sort((a, b) => a - b);
  const code = element("code", "");
  for (const [index, to] of cuts.slice(1).entries()) {
    const kinds = spans.filter((span) => span.from < to && to <= span.to).map((span) => span.kind);
    code.append(element("span", kinds.join(" "), text.slice(cuts[index], to)));
  }
  return code;
}

/** A line has several sites, so a pill repeats the original if it is no longer than this. */
const SHORT = 10;
const LONGEST_EDIT = 20;

/** @param {Mutant} mutant @param {string} text The line that it starts on. @param {boolean} selected */
function pill(mutant, text, selected) {
  const { from, to } = extent(mutant, mutant.start[0], text);
  const original = mutant.start[0] === mutant.end[0] && to - from <= SHORT ? text.slice(from, to) : "";
  const edit = mutant.replacement.replace(/\s+/g, " ").trim();
  const className = `pill ${mutant.verdict}${selected ? " selected" : ""}`;
  const label = (edit ? `${original} → ${abridged(edit, LONGEST_EDIT)}` : `delete ${original}`).trim();
  const anchor = link({ mutant: mutant.id }, className, label);
  anchor.title = `${mutant.verdict}: ${mutant.description}`;
  return anchor;
}

/** A line that wraps hangs under its own start. @param {string} text @param {Span[]} spans @param {Child[]} more */
function codeLine(text, spans, ...more) {
  const line = element("div", "code", painted(text, spans), ...more);
  line.style.setProperty("--hang", `${text.length - text.trimStart().length + 2}ch`);
  return line;
}

/** Lines are drawn in blocks of this many, as they come near the screen. */
const BLOCK = 100;

/**
 * @param {string} path @param {Mutant[]} mutants Those to mark.
 * @param {Mutant | undefined} selected @param {number} focus The line to mark.
 * @param {number} near The line around which to draw at once.
 */
function sourceView(path, mutants, selected, focus, near) {
  const lines = linesOf(path);
  const byLine = Map.groupBy(mutants, (mutant) => mutant.start[0]);

  /** @param {number} line */
  const row = (line) => {
    const { text, tokens } = lines[line - 1];
    const here = byLine.get(line) ?? [];
    const marks = here.map((mutant) => ({ ...extent(mutant, line, text), kind: `site ${mutant.verdict}` }));
    if (selected && selected.start[0] <= line && line <= selected.end[0]) {
      marks.push({ ...extent(selected, line, text), kind: "chosen" });
    }
    const number = element("span", "line-number", String(line));
    number.onclick = () => go({ path, line: String(line) });
    const pills = here.length > 0 && element("span", "pills", ...here.map((mutant) => pill(mutant, text, mutant === selected)));
    const whole = element("div", line === focus ? "line focus" : "line", number, codeLine(text, [...tokens, ...marks], pills));
    whole.dataset.line = String(line);
    return whole;
  };

  /** @type {Map<Element, () => void>} */
  const drawers = new Map();
  const draw = (/** @type {IntersectionObserverEntry[]} */ entries) =>
    entries.forEach((entry) => entry.isIntersecting && drawers.get(entry.target)?.());
  const observer = new IntersectionObserver(draw, { root: byId("main"), rootMargin: "1500px" });
  const card = element("div", "card source");
  card.style.setProperty("--digits", `${String(lines.length).length}ch`);
  for (let first = 1; first <= lines.length; first += BLOCK) {
    const length = Math.min(BLOCK, lines.length + 1 - first);
    const block = card.appendChild(element("div", ""));
    block.style.minHeight = `${length}lh`;
    observer.observe(block);
    drawers.set(block, () => {
      observer.unobserve(block);
      drawers.delete(block);
      block.append(...Array.from({ length }, (_, index) => row(first + index)));
    });
    if (Math.abs(first - near) <= BLOCK * 1.5) drawers.get(block)?.();
  }
  return card;
}
