#!/usr/bin/env python3
"""Weave published crates with `--preset all`, and check a sample of the verdicts by rebuilding.

Prints the table of docs/verification.md. Each crate's result is kept in the work folder, so an
interrupted survey goes on where it stopped; delete the folder to start again.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
from collections import Counter
from dataclasses import asdict, dataclass
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parent.parent
LEAST_AGREEMENT = 0.995
# Nothing undetected, or something: both are finished runs.
FINISHED = (0, 2)


@dataclass(frozen=True)
class Crate:
    name: str
    version: str
    style: str
    flags: tuple[str, ...] = ()

    @property
    def folder(self) -> str:
        return f"{self.name}-{self.version}"


CRATES = (
    Crate("adler2", "2.0.1", "checksum, `no_std`"),
    Crate("async-once-cell", "0.5.4", "async, unsafe"),
    Crate("atomic_refcell", "0.1.13", "unsafe, atomics"),
    Crate("bit_field", "0.10.2", "traits, macros, `no_std`"),
    Crate("cesu8", "1.1.0", "decoder, edition 2015"),
    Crate("fixedbitset", "0.5.7", "unsafe-heavy, SIMD"),
    Crate("heck", "0.5.0", "iterators, closures"),
    # Every mutant of a procedural macro is rebuilt.
    Crate("hex-literal", "0.3.4", "procedural macro, one shard of 8", ("--shard", "0/8")),
    Crate("indenter", "0.3.3", "formatters, features", ("--features", "std")),
    Crate("itoa", "1.0.15", "unsafe, `no_std`"),
    Crate("jsonxf", "1.1.1", "command-line tool"),
    Crate("natord", "1.0.9", "generic closures, edition 2015"),
    Crate("pico-args", "0.5.0", "argument parser, `cfg`"),
    Crate("scopeguard", "1.2.0", "destructors, unwinding"),
    Crate("semver", "1.0.27", "parser, tagged pointers"),
    Crate("shell-words", "1.1.0", "state machine"),
    Crate("shlex", "1.3.0", "byte lexer, `const fn`"),
    Crate("urlencoding", "2.1.3", "slices, `Cow`"),
    Crate("utf8parse", "0.2.2", "state machine, constants"),
    Crate("version_check", "0.9.5", "runs other programs"),
    Crate("xmlparser", "0.13.6", "tokenizer, lifetimes"),
)


@dataclass(frozen=True)
class Result:
    mutants: int
    unviable: int
    switched: int
    rebuilt: int
    verified: int
    disagreements: list[str]

    def cells(self) -> list[int]:
        agreed = self.verified - len(self.disagreements)
        return [self.mutants, self.unviable, self.switched, self.rebuilt, self.verified, agreed]


class Failed(Exception):
    pass


def run(command: list[str], folder: Path, good: tuple[int, ...] = (0,)) -> str:
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
    if done.returncode not in good:
        raise Failed(f"`{' '.join(command)}` exited with {done.returncode}:\n{done.stderr[-2000:]}")
    return done.stdout


def fetch(crate: Crate, work: Path) -> Path:
    copy = work / crate.folder
    shutil.rmtree(copy, ignore_errors=True)
    run(["cargo", "info", f"{crate.name}@{crate.version}"], Path(work.anchor))
    home = Path(os.environ.get("CARGO_HOME", Path.home() / ".cargo"))
    shutil.copytree(next(home.glob(f"registry/src/*/{crate.folder}")), copy)
    # Or cargo would take it for a member of a workspace above.
    with (copy / "Cargo.toml").open("a") as manifest:
        manifest.write("\n[workspace]\n")
    run(["cargo", "fetch"], copy)
    return copy


def survey(crate: Crate, work: Path, tool: Path, sample: int) -> Result:
    copy, mutate = fetch(crate, work), [str(tool), "mutate"]
    report = json.loads(run([*mutate, "--preset", "all", "--json", *crate.flags], copy, FINISHED))
    verification = json.loads(run([*mutate, "verify", "--sample", str(sample), "--json"], copy, FINISHED))
    for note in report["notes"]:
        print(f"  {note}", file=sys.stderr)
    ways = Counter(mutant["via"] for mutant in report["mutants"] if mutant["verdict"] != "unviable")
    return Result(
        mutants=len(report["mutants"]),
        unviable=len(report["mutants"]) - ways.total(),
        switched=ways["switch"],
        rebuilt=ways["rebuild"],
        verified=verification["checked"],
        disagreements=[
            f"{found['name']}: reported {found['reported']}, but {found['rebuilt']} when rebuilt"
            for found in verification["disagreements"]
        ],
    )


def table(results: dict[Crate, Result]) -> str:
    def row(name: str, style: str, cells: list[int]) -> str:
        return f"| {' | '.join([name, style, *(f'{cell:,}' for cell in cells)])} |"

    totals = [sum(column) for column in zip(*(result.cells() for result in results.values()))]
    return "\n".join(
        [
            "| Crate | Style | Mutants | Unviable | Switched | Rebuilt | Verified | Agree |",
            "|---|---|--:|--:|--:|--:|--:|--:|",
            *(row(f"{c.name} {c.version}", c.style, result.cells()) for c, result in results.items()),
            row("**All**", f"{len(results)} crates", totals),
        ]
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="CRATE", help="only these crates")
    parser.add_argument("--tool", type=Path, default=REPOSITORY / "target/release/cargo-mutate")
    parser.add_argument("--work", type=Path, default=REPOSITORY / "target/survey", help="the work folder")
    parser.add_argument("--sample", type=int, default=25, help="verdicts to verify in each crate")
    options = parser.parse_args()
    known = [crate.name for crate in CRATES]
    if unknown := set(options.names) - set(known):
        parser.error(f"unknown crate {min(unknown)}; the crates are {', '.join(known)}")
    if not options.tool.is_file():
        parser.error(f"there is no {options.tool}; run `cargo build --release`, or pass --tool")
    work: Path = options.work.resolve()
    work.mkdir(parents=True, exist_ok=True)

    chosen = [crate for crate in CRATES if crate.name in (options.names or known)]
    results: dict[Crate, Result] = {}
    for crate in chosen:
        print(crate.folder, file=sys.stderr)
        kept = work / f"{crate.folder}.json"
        try:
            if not kept.exists():
                result = survey(crate, work, options.tool.resolve(), options.sample)
                kept.with_suffix(".new").write_text(json.dumps(asdict(result)))
                kept.with_suffix(".new").replace(kept)
        except Failed as failure:
            print(failure, file=sys.stderr)
            continue
        results[crate] = Result(**json.loads(kept.read_text()))
        for disagreement in results[crate].disagreements:
            print(f"  {disagreement}", file=sys.stderr)

    print(table(results))
    verified = sum(result.verified for result in results.values())
    agreed = verified - sum(len(result.disagreements) for result in results.values())
    return 0 if len(results) == len(chosen) and agreed >= LEAST_AGREEMENT * verified else 1


if __name__ == "__main__":
    sys.exit(main())
