#!/usr/bin/env python3
"""Checks `cargo mutate mcdc` against gcc and clang, on the same random decisions and inputs.

gcc (14 or later) measures masking MC/DC, and clang (19 or later) unique-cause. Exits with 1 if
any condition is judged differently.
"""

import argparse
import json
import random
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum
from pathlib import Path

MANIFEST = '[package]\nname = "decisions"\nversion = "0.0.0"\nedition = "2021"\n[workspace]\n'
MOST_CONDITIONS = 12
MOST_INPUTS = 24

# For each decision, whether each of its conditions is covered.
Covered = list[list[bool]]


class Form(Enum):
    UNIQUE_CAUSE = "unique-cause"
    MASKING = "masking"


@dataclass(frozen=True)
class Expression:
    """Each text is valid in both Rust and C."""

    written: str
    # clang does not measure a decision that holds `!(a && b)`, so it gets De Morgan's form.
    positive: str
    negative: str


@dataclass(frozen=True)
class Decision:
    expression: Expression
    inputs: list[list[bool]]


def expression(rng: random.Random, conditions: range) -> Expression:
    if len(conditions) == 1:
        name = f"x[{conditions[0]}]"
        node = Expression(name, name, f"!{name}")
    else:
        middle = rng.randrange(1, len(conditions))
        left, right = expression(rng, conditions[:middle]), expression(rng, conditions[middle:])
        operator, dual = rng.choice([("&&", "||"), ("||", "&&")])
        node = Expression(
            f"({left.written} {operator} {right.written})",
            f"({left.positive} {operator} {right.positive})",
            f"({left.negative} {dual} {right.negative})",
        )
    return Expression(f"!{node.written}", node.negative, node.positive) if rng.random() < 0.25 else node


def random_decision(rng: random.Random) -> Decision:
    conditions = range(rng.randint(2, MOST_CONDITIONS))
    rows = range(rng.randint(2, MOST_INPUTS))
    inputs = [[rng.random() < 0.5 for _ in conditions] for _ in rows]
    return Decision(expression(rng, conditions), inputs)


def in_rust(decisions: list[Decision]) -> str:
    functions: list[str] = []
    calls: list[str] = []
    for n, decision in enumerate(decisions):
        text = decision.expression.written
        functions.append(f"pub fn f{n}(x: &[bool]) -> u8 {{ if {text} {{ 1 }} else {{ 0 }} }}")
        calls.append(f"for row in &{json.dumps(decision.inputs)} {{ f{n}(row); }}")
    return "\n".join([*functions, "#[test] fn all() {", *calls, "}\n"])


def in_c(decisions: list[Decision], text: Callable[[Expression], str]) -> str:
    functions: list[str] = []
    calls: list[str] = []
    for n, decision in enumerate(decisions):
        functions.append(f"int f{n}(const int *x) {{ if ({text(decision.expression)}) return 1; return 0; }}")
        rows = (", ".join(str(int(value)) for value in row) for row in decision.inputs)
        calls.extend(f"f{n}((int[]){{{row}}});" for row in rows)
    return "\n".join([*functions, "int main(void) {", *calls, "}\n"])


def run(folder: Path, *command: str | Path) -> str:
    return subprocess.run(command, cwd=folder, check=True, stdout=subprocess.PIPE, text=True).stdout


def by_cargo_mutate(folder: Path, program: str, form: Form) -> Covered:
    result = json.loads(run(folder, program, "mcdc", "--json", "--form", form.value))
    return [[c["covered"] for c in decision["conditions"]] for decision in result["decisions"]]


def by_gcc(folder: Path, tools: Path, decisions: list[Decision]) -> Covered:
    (folder / "main.c").write_text(in_c(decisions, lambda expression: expression.written))
    run(folder, tools / "gcc", "--coverage", "-fcondition-coverage", "main.c", "-o", "main")
    run(folder, "./main")
    result = json.loads(run(folder, tools / "gcov", "--conditions", "--json-format", "--stdout", "main.c"))
    covered = []
    for line in result["files"][0]["lines"]:
        for decision in line["conditions"]:
            lacking = decision["not_covered_true"] + decision["not_covered_false"]
            covered.append([c not in lacking for c in range(decision["count"] // 2)])
    return covered


def by_clang(folder: Path, tools: Path, decisions: list[Decision]) -> Covered:
    (folder / "main.c").write_text(in_c(decisions, lambda expression: expression.positive))
    flags = ["-fprofile-instr-generate", "-fcoverage-mapping", "-fcoverage-mcdc"]
    run(folder, tools / "clang", *flags, "main.c", "-o", "main")
    run(folder, "./main")
    run(folder, tools / "llvm-profdata", "merge", "default.profraw", "-o", "main.data")
    result = json.loads(run(folder, tools / "llvm-cov", "export", "main", "-instr-profile", "main.data"))
    records = result["data"][0]["files"][0]["mcdc_records"]
    return [next(field for field in record if isinstance(field, list)) for record in records]


def agree(title: str, decisions: list[Decision], ours: Covered, theirs: Covered) -> bool:
    differing = 0
    for decision, mine, other in zip(decisions, ours, theirs, strict=True):
        differing += sum(a != b for a, b in zip(mine, other, strict=True))
        if mine != other:
            print(f"{decision}\n  ours   {mine}\n  theirs {other}")
    total, covered = sum(map(len, ours)), sum(map(sum, ours))
    print(f"{title}: {total} conditions, {covered} covered, {differing} judged differently")
    return differing == 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--gcc", type=Path, metavar="DIR", help="holds gcc and gcov")
    parser.add_argument("--clang", type=Path, metavar="DIR", help="holds clang, llvm-cov and llvm-profdata")
    parser.add_argument("--cargo-mutate", default="cargo-mutate", metavar="PROGRAM")
    parser.add_argument("--decisions", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    if not args.gcc and not args.clang:
        parser.error("give --gcc, --clang or both")
    rng = random.Random(args.seed)
    decisions = [random_decision(rng) for _ in range(args.decisions)]
    peers = [("gcc", args.gcc, by_gcc, Form.MASKING), ("clang", args.clang, by_clang, Form.UNIQUE_CAUSE)]
    results = []
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "src").mkdir()
        (folder / "Cargo.toml").write_text(MANIFEST)
        (folder / "src/lib.rs").write_text(in_rust(decisions))
        for peer, tools, measure, form in peers:
            if tools:
                theirs = measure(folder, tools.resolve(), decisions)
                ours = by_cargo_mutate(folder, args.cargo_mutate, form)
                results.append(agree(f"{form.value} against {peer}", decisions, ours, theirs))
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
