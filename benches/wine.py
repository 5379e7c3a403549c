#!/usr/bin/env python3
"""Runs the Windows build under wine, and lists where it differs from the Linux build.

    cargo build && cargo build --target x86_64-pc-windows-msvc
    benches/wine.py [SUBJECT...]

Wine must have a Windows cargo, rustc and linker in its PATH. If it takes a script to start wine
that way, name that with --wine.
"""

import argparse
import json
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath

from subjects import Published

REPOSITORY = Path(__file__).resolve().parent.parent
CASES = REPOSITORY / "runner/tests/cases"
STRSIM = "strsim@0.11.1"
# A mutant that crashes or hangs may do the other on another system.
KINDS = {"timeout": "caught", "uncovered": "missed"}
LEAST_SWITCHED = 0.95
# Switches take stack, and under wine a thread that overflows its stack hangs for good.
STACK_BYTES = 8 << 20


@dataclass(frozen=True)
class Mutant:
    name: str
    verdict: str
    via: str | None


@dataclass(frozen=True)
class Report:
    mutants: dict[str, Mutant]
    """By id."""
    reused: int

    def having(self, *verdicts: str) -> list[Mutant]:
        return [mutant for mutant in self.mutants.values() if mutant.verdict in verdicts]

    def switched(self) -> int:
        return sum(mutant.via == "switch" for mutant in self.mutants.values())

    def run(self) -> int:
        return sum(mutant.via is not None for mutant in self.mutants.values())


@dataclass(frozen=True)
class Tool:
    command: list[str]
    cache: str

    def run(self, folder: Path, flags: list[str]) -> Report:
        ran = subprocess.run(
            [*self.command, "mutate", "--json", *flags],
            cwd=folder,
            env={**os.environ, "CARGO_MUTATE_CACHE": self.cache, "RUST_MIN_STACK": str(STACK_BYTES)},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
        )
        if ran.returncode not in (0, 2):
            raise ChildProcessError(f"{self.command[0]} exited with {ran.returncode}:\n{ran.stderr}")
        report = json.loads(ran.stdout)
        mutants = {it["id"]: Mutant(it["name"], it["verdict"], it.get("via")) for it in report["mutants"]}
        return Report(mutants, report["run"]["reused"])


def write(subject: str, root: Path) -> tuple[Path, list[str]]:
    """Returns the folder to run in, and the flags."""
    if subject == "luhn":
        shutil.copytree(REPOSITORY, root, ignore=shutil.ignore_patterns("target", ".git", "node_modules"))
        return root / "examples/luhn", []
    if "@" in subject:
        Published(*subject.split("@")).write(root)
    else:
        shutil.copytree(CASES / subject, root)
    for line in optional(root / "LINKS").splitlines():
        link, target = shlex.split(line)
        (root / link).parent.mkdir(parents=True, exist_ok=True)
        (root / link).symlink_to(target)
    folder, *flags = shlex.split(optional(root / "RUN") or ".")
    return root / folder, ["--preset=compat", *flags]


def optional(file: Path) -> str:
    return file.read_text() if file.exists() else ""


def files(root: Path) -> dict[Path, bytes]:
    found = (path for path in root.rglob("*") if path.is_file())
    return {path: path.read_bytes() for path in found if "target" not in path.relative_to(root).parts}


def processes(scratch: Path) -> Iterator[str]:
    """Those that work in `scratch`, or were started from there."""
    for process in Path("/proc").glob("[0-9]*"):
        try:
            command = (process / "cmdline").read_text(errors="replace")
            if scratch.name in command or (process / "cwd").readlink().is_relative_to(scratch):
                yield command
        except OSError:
            continue


def faults(subject: str, scratch: Path, linux: Tool, windows: Tool) -> Iterator[str]:
    root = scratch / subject
    folder, flags = write(subject, root)
    before = files(root)
    wanted, got = linux.run(folder, flags), windows.run(folder, flags)
    yield from (f"left running: {command}" for command in processes(scratch) if "wineserver" not in command)
    for id_ in wanted.mutants.keys() | got.mutants.keys():
        ours, theirs = wanted.mutants.get(id_), got.mutants.get(id_)
        if not ours or not theirs or ours.name != theirs.name:
            yield f"{id_} is {ours} on Linux and {theirs} on Windows"
        elif KINDS.get(ours.verdict, ours.verdict) != KINDS.get(theirs.verdict, theirs.verdict):
            yield f"{ours.name}: {ours.verdict} on Linux and {theirs.verdict} on Windows"
    if wanted.having("timeout") and not got.having("timeout"):
        yield "no mutant is a timeout"
    if got.switched() < LEAST_SWITCHED * wanted.switched():
        yield f"{got.switched()} mutants were switched, and {wanted.switched()} on Linux"
    again = windows.run(folder, flags)
    if again.mutants != got.mutants or again.reused < len(got.having("caught", "missed", "timeout")):
        yield f"a rerun reused {again.reused} verdicts, or changed some"
    if files(root) != before:
        yield "the project's files have changed"
    print(
        f"{subject}: {len(got.mutants)} mutants; {got.switched()} of {got.run()} switched,"
        f" {len(got.having('timeout'))} timeouts, {again.reused} reused",
        flush=True,
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("subjects", nargs="*", help="luhn, the name of a case, or a published crate as NAME@VERSION")
    parser.add_argument("--wine", default="wine")
    parser.add_argument("--linux", type=Path, default=REPOSITORY / "target/debug/cargo-mutate")
    parser.add_argument(
        "--windows", type=Path, default=REPOSITORY / "target/x86_64-pc-windows-msvc/debug/cargo-mutate.exe"
    )
    args = parser.parse_args()
    # Wine's own processes stay for a while, so they must not start in the scratch folder.
    subprocess.run([args.wine, "cargo", "--version"], check=True)
    count = 0
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name).resolve()
        linux = Tool([str(args.linux.resolve())], str(scratch / "cache"))
        cache = PureWindowsPath("Z:", scratch, "cache with a space")
        windows = Tool([args.wine, str(args.windows.resolve())], str(cache))
        for subject in args.subjects or ["luhn", STRSIM, *sorted(os.listdir(CASES))]:
            try:
                found = list(faults(subject, scratch, linux, windows))
            except ChildProcessError as error:
                found = [str(error)]
            count += len(found)
            for fault in found:
                print(f"{subject}: {fault}", flush=True)
    print(f"{count} faults")
    return min(count, 1)


if __name__ == "__main__":
    sys.exit(main())
