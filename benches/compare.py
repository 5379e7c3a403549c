#!/usr/bin/env python3
"""Times cargo-mutate beside cargo-mutants, cargo-gamma and `cargo test`, and prints a Markdown table.

Run it on an idle Linux machine, after:

  cargo build --release
  cargo install --locked cargo-mutants@27.1.0 cargo-gamma@0.4.0

Every tool gets two jobs and a copy of the crate. Cold means no target folder and an empty cache,
with the dependencies downloaded. Reruns, `compat` on the small crates and the six ordinary crates
are the median of several rounds; all else is timed once.
"""

import argparse
import json
import sys
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import astuple, dataclass
from pathlib import Path
from statistics import geometric_mean, median

from subjects import Edit, Generated, Long, Published, Shape
from timing import Failed, Journal
from tools import Bench, Copy, Run

REPOSITORY = Path(__file__).resolve().parent.parent

SEMVER = Published("semver", "1.0.27")
STRSIM = Published("strsim", "0.11.1")
HUMANTIME = Published("humantime", "2.3.0")
REGEX_SYNTAX = Published("regex-syntax", "0.8.8")

HEXYL = Published("hexyl", "0.16.0")
HYPERFINE = Published("hyperfine", "1.19.0")
ORDINARY = (
    Published("walkdir", "2.5.0"),
    Published("percent-encoding", "2.3.1"),
    SEMVER,
    Published("similar", "2.7.0"),
    Published("displaydoc", "0.2.5"),
    Published("log", "0.4.27"),
)
WITH_SLOW_TESTS = (Published("fastrand", "2.3.0"), Published("ryu", "1.0.20"))
WITH_MACROS = (Published("bitflags", "2.9.4"), Published("num-traits", "0.2.19"))

MUTANTS_SHARDS = 20
OUR_TESTED = ("caught", "timeout", "missed")
OUR_VIABLE = (*OUR_TESTED, "uncovered")
GAMMA_VIABLE = ("Killed", "Timeout", "Survived", "NoCoverage", "RuntimeError")

STATEMENT = "\n    core::hint::black_box(NUMBER);"
EDIT_FUNCTION = Edit("src/eval.rs", "fn matches_tilde(cmp: &Comparator, ver: &Version) -> bool {", STATEMENT)
ADD_TEST = Edit(
    "tests/test_version.rs",
    "use semver::{BuildMetadata, Prerelease, Version};\n\n",
    '#[test]\nfn added_NUMBER() {\n    assert_eq!(version("1.2.NUMBER").patch, NUMBER);\n}\n\n',
)
ADD_MODULE = Edit(
    "src/parse.rs",
    "use core::str::FromStr;\n\n",
    "#[cfg(test)]\nmod added_NUMBER {\n    #[test]\n    fn parses() {\n"
    '        assert!("1.2.NUMBER".parse::<crate::Version>().is_ok());\n    }\n}\n\n',
)
TEN_LINES = Edit(
    "src/output/format.rs",
    "pub fn format_duration_value(duration: Second, unit: Option<Unit>) -> (String, Unit) {",
    """
    if !duration.is_finite() {
        let unit = unit.unwrap_or(Unit::Second);
        return ("n/a".to_owned(), unit);
    }
    // Taking off the shell's time can leave a little less than nothing.
    let duration = if duration < 0.0 {
        0.0
    } else {
        duration
    };""",
)
MARK_FUNCTION = Edit("src/hir/interval.rs", "/// Negate this interval set.\n", "#[mutants_macro::mutate]\n")
EDIT_MARKED = Edit("src/hir/interval.rs", "pub fn negate(&mut self) {", STATEMENT)


@dataclass(frozen=True)
class Line:
    work: str
    ours: str
    beside: str
    result: str
    target: str
    met: str

    def __str__(self) -> str:
        return f"| {' | '.join(astuple(self))} |"


def seconds(time: float) -> str:
    if time < 0.2:
        return f"{1000 * time:.0f} ms"
    return f"{time:.2f} s" if time < 10 else f"{time:,.1f} s"


def yes_if(is_met: bool) -> str:
    return "yes" if is_met else "no"


def faster(work: str, ours: str, beside: str, ratio: float, target: float) -> Line:
    return Line(
        work, ours, beside, f"{ratio:.1f} times as fast", f"{target:g} or more", yes_if(ratio >= target)
    )


def slower(work: str, ours: float, beside: str, theirs: float, target: float) -> Line:
    ratio = ours / theirs
    result = f"{ratio:.2f} times as long"
    return Line(
        work,
        seconds(ours),
        f"{beside}: {seconds(theirs)}",
        result,
        f"{target:g} or less",
        yes_if(ratio <= target),
    )


def larger(whose: str, ours: float, theirs: float, most: int, cap: int | None = None) -> Line:
    """Of peak memory, in megabytes."""
    target = f"{most} or less" + (f", and under {cap} MB" if cap else "")
    is_met = ours <= most * theirs and (cap is None or ours < cap)
    result = f"{ours / theirs:.1f} times as much"
    return Line(f"Peak memory of {whose}", f"{ours:,.0f} MB", f"{theirs:,.0f} MB", result, target, yes_if(is_met))


def median_run(runs: list[Run]) -> Run:
    return sorted(runs, key=lambda run: run.cost.seconds)[len(runs) // 2]


def cold_compat(
    bench: Bench, crate: Published, rounds: int, shards: int, target: float
) -> tuple[float, list[Line]]:
    """Returns how many times as fast as cargo-mutants we are, with the lines that say so."""
    ours = median_run([bench.copy(crate).mutate("cold", "compat") for _ in range(rounds)])
    limit = bench.copy(crate).cargo_test("cold")
    theirs = bench.copy(crate).cargo_mutants(shards, ours.mutants)
    time = ours.cost.seconds
    scaled = f", scaled from one round-robin shard of {shards}" * (shards > 1)
    work = f"Cold, `compat`: {crate}, {ours.mutants:,} mutants"
    return theirs / time, [
        faster(work, seconds(time), f"cargo-mutants: {seconds(theirs)}{scaled}", theirs / time, target),
        Line("", "", f"one cold `cargo test`: {seconds(limit)}", f"{time / limit:.1f} times as long", "", ""),
    ]


def cold(bench: Bench) -> Iterator[Line]:
    ratios = []
    for crate in (SEMVER, STRSIM, HUMANTIME):
        ratio, lines = cold_compat(bench, crate, bench.rounds, bench.peer_shards, target=15)
        ratios.append(ratio)
        yield from lines
    yield faster("Geometric mean of these three", "", "cargo-mutants", geometric_mean(ratios), 60)


def large(bench: Bench) -> Iterator[Line]:
    yield from cold_compat(bench, REGEX_SYNTAX, rounds=1, shards=MUTANTS_SHARDS, target=120)[1]


def gamma(bench: Bench) -> Iterator[Line]:
    def rate(run: Run, viable: tuple[str, ...]) -> tuple[float, str]:
        mutants, time = sum(run.verdicts[verdict] for verdict in viable), run.cost.seconds
        if mutants == 0:
            raise Failed("a run judged no viable mutant")
        return mutants / time, f"{mutants:,} viable mutants in {seconds(time)}"

    runs = [bench.copy(SEMVER).mutate("cold", "default") for _ in range(bench.rounds)]
    ours, our_work = rate(median_run(runs), OUR_VIABLE)
    theirs, their_work = rate(bench.copy(SEMVER).cargo_gamma(), GAMMA_VIABLE)
    beside = f"cargo-gamma: {their_work}"
    yield faster(f"Cold, each tool's default set: {SEMVER}", our_work, beside, ours / theirs, 60)


def cold_default(bench: Bench, crate: Published, rounds: int, target: float) -> tuple[float, Line]:
    """Returns how many cold `cargo test`s a run costs, with the line that says so."""
    pairs = [
        (bench.copy(crate).cargo_test("cold"), bench.copy(crate).mutate("cold", "default"))
        for _ in range(rounds)
    ]
    theirs, ours = median(time for time, _ in pairs), median_run([run for _, run in pairs])
    work, time = f"Cold: {crate}, {ours.mutants:,} mutants", ours.cost.seconds
    return time / theirs, slower(work, time, "one cold `cargo test`", theirs, target)


def projects(bench: Bench) -> Iterator[Line]:
    ratios = []
    for crate in ORDINARY:
        ratio, line = cold_default(bench, crate, bench.rounds, target=8)
        ratios.append(ratio)
        yield line
    mean = geometric_mean(ratios)
    yield Line("Geometric mean of these", "", "", f"{mean:.2f} times as long", "3.5 or less", yes_if(mean <= 3.5))


def slow_tests(bench: Bench) -> Iterator[Line]:
    return (cold_default(bench, crate, rounds=1, target=20)[1] for crate in WITH_SLOW_TESTS)


def macros(bench: Bench) -> Iterator[Line]:
    for crate in WITH_MACROS:
        basic, whole = (
            bench.copy(crate).mutate("cold", "default", f"--mutant-set={name}") for name in ("basic", "extended")
        )
        others, tested = (sum(run.verdicts[verdict] for verdict in OUR_TESTED) for run in (basic, whole))
        each = (whole.cost.seconds - basic.cost.seconds) / (tested - others)
        work = f"Each of the {tested - others} tested mutants that macros add: {crate}"
        yield slower(work, each, f"each of the {others} without them", basic.cost.seconds / others, 2)


def since(bench: Bench) -> Iterator[Line]:
    copy = bench.copy(HYPERFINE)
    copy.commit()
    copy.cargo_test("cold")
    TEN_LINES.apply(copy.crate)
    theirs = copy.cargo_test("ten lines added")
    ours = copy.mutate("the first run", "default", "--since=HEAD").cost.seconds
    yield slower(f"First `--since` run, ten lines added: {HYPERFINE}", ours, "`cargo test`", theirs, 3)


def why(bench: Bench) -> Iterator[Line]:
    copy = bench.copy(HEXYL)
    run = copy.mutate("cold", "default").cost.seconds
    yield slower(f"`why` after a run: {HEXYL}", copy.why(), "the cold run", run, 0.33)


def length(bench: Bench) -> Iterator[Line]:
    for shape in Shape:
        short, long = (Long(shape, size) for size in (shape.usual_size, 10 * shape.usual_size))
        before, now = (bench.copy(crate).mutate("cold", "default").cost for crate in (short, long))
        yield slower(f"Ten times as long: {long}", now.seconds, str(short), before.seconds, 15)
        yield larger("the largest process", now.largest_megabytes, before.largest_megabytes, 15)


def warmed(copy: Copy) -> Copy:
    copy.cargo_test("cold")
    copy.mutate("cold", "default")
    return copy


def after(copy: Copy, occasion: str, edit: Edit | None, target: float) -> Line:
    ours, theirs = [], []
    for number in range(copy.bench.rounds):
        if edit:
            edit.apply(copy.crate, number)
        theirs.append(copy.cargo_test(occasion))
        ours.append(copy.mutate(occasion, "default"))
    builds = max(run.builds for run in ours)
    if builds and not edit:
        raise Failed(f"a rerun with nothing changed made {builds} builds")
    work = f"Rerun, {occasion}: {copy.name}" + ("" if edit else "; no build")
    return slower(work, median_run(ours).cost.seconds, "`cargo test`", median(theirs), target)


def rerun(bench: Bench) -> Iterator[Line]:
    copy = warmed(bench.copy(SEMVER))
    yield after(copy, "nothing changed", None, target=1)
    yield after(copy, "one function edited", EDIT_FUNCTION, target=2.5)
    yield after(copy, "one test added", ADD_TEST, target=2.5)
    yield after(copy, "one test module added", ADD_MODULE, target=2.5)


def annotated(bench: Bench) -> Iterator[Line]:
    copy = bench.copy(REGEX_SYNTAX)
    with (copy.crate / "Cargo.toml").open("a") as manifest:
        print(
            f"[dependencies.mutants-macro]\npath = {json.dumps(str(REPOSITORY / 'mutants-macro'))}",
            file=manifest,
        )
    MARK_FUNCTION.apply(copy.crate)
    yield after(warmed(copy), "the one `#[mutate]` function edited", EDIT_MARKED, target=3)


def switches(bench: Bench) -> Iterator[Line]:
    for crate in (HUMANTIME, REGEX_SYNTAX):
        copy = bench.compat_builds.get(str(crate))
        if copy is None:
            copy = bench.copy(crate)
            copy.mutate("cold", "compat")
        plain, woven = copy.unit_test_programs()
        times = [
            (copy.test_program("woven", woven), copy.test_program("unwoven", plain))
            for _ in range(bench.rounds)
        ]
        ours, theirs = map(median, zip(*times))
        yield slower(
            f"Unit tests with all `compat` switches off, debug build: {crate}", ours, "unwoven", theirs, 1.5
        )


def scaling(bench: Bench, work: str, small: Generated, big: Generated) -> Iterator[Line]:
    def measured(size: Generated) -> tuple[Run, str]:
        crate = Generated(size.mutants // bench.thinning, max(1, size.tests // bench.thinning))
        run = bench.copy(crate).mutate("cold", "compat")
        if bench.thinning == 1 and run.mutants != crate.mutants:
            raise Failed(f"the crate of {crate} has {run.mutants} mutants")
        return run, str(crate)

    (before, fewer), (now, more) = measured(small), measured(big)
    yield slower(f"{work}: {more}", now.cost.seconds, fewer, before.cost.seconds, 12)
    yield larger("the runner", now.cost.own_megabytes, before.cost.own_megabytes, 12, cap=500)
    yield larger("the largest process", now.cost.largest_megabytes, before.cost.largest_megabytes, 12)


def more_mutants(bench: Bench) -> Iterator[Line]:
    return scaling(bench, "Ten times the mutants", Generated(5_000, 500), Generated(50_000, 500))


def more_tests(bench: Bench) -> Iterator[Line]:
    return scaling(bench, "Ten times the tests", Generated(5_000, 500), Generated(5_000, 5_000))


ROWS: dict[str, Callable[[Bench], Iterator[Line]]] = {
    row.__name__.replace("_", "-"): row
    for row in (projects, slow_tests, cold, large, gamma, rerun, since, why, annotated, switches)
    + (length, macros, more_mutants, more_tests)
}


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("give 1 or more")
    return int(text)


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    option = parser.add_argument
    option("--row", action="append", choices=ROWS, help="run only this row; may be repeated")
    option(
        "--binary", type=Path, default=REPOSITORY / "target/release/cargo-mutate", help="the program to time"
    )
    option("--peers", type=Path, help="the folder of cargo-mutants and cargo-gamma [default: PATH]")
    option(
        "--raw", type=Path, default=REPOSITORY / "target/timings.jsonl", help="each timing is appended here"
    )
    option("--rounds", type=positive, default=3, help="how many times a median is taken of [default: 3]")
    option(
        "--peer-shards",
        type=positive,
        default=1,
        metavar="N",
        help="on the three small crates, time cargo-mutants on one shard of N, and scale",
    )
    option(
        "--thin", type=positive, default=1, metavar="N", help="run one mutant in N, only to try this script"
    )
    args = parser.parse_args()
    if not args.binary.is_file():
        parser.error(
            f"there is no {args.binary}; run `cargo build --release`, or name the program with --binary"
        )
    args.raw.parent.mkdir(parents=True, exist_ok=True)

    if args.thin > 1:
        print(f"One mutant in {args.thin} was run, so these figures mean nothing.\n")
    print(Line("Work", "cargo-mutate", "Beside", "Result", "Target", "Met"))
    print("|---" * 6 + "|")
    failures = 0
    with tempfile.TemporaryDirectory(prefix="cargo-mutate-bench-") as scratch:
        binary, journal = args.binary.resolve(), Journal(args.raw)
        bench = Bench(binary, args.peers, Path(scratch), journal, args.rounds, args.peer_shards, args.thin)
        for name in args.row or ROWS:
            try:
                for line in ROWS[name](bench):
                    print(line, flush=True)
            except Failed as failure:
                failures += 1
                print(Line(f"Row `{name}`", "", "", "not measured", "", "no"), flush=True)
                print(f"error: {failure}", file=sys.stderr)
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
