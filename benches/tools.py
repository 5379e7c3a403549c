"""Copies of crates, and the tools that are timed in them."""

import json
import os
import shutil
import tempfile
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from subjects import Subject
from timing import Cost, Failed, Journal, execute

JOBS = "2"


@dataclass(frozen=True)
class Run:
    """A run of a mutation tester."""

    cost: Cost
    verdicts: Counter[str]
    builds: int = 0

    @property
    def mutants(self) -> int:
        return self.verdicts.total()


@dataclass
class Bench:
    binary: Path
    peers: Path | None
    scratch: Path
    journal: Journal
    rounds: int
    peer_shards: int
    thinning: int
    """One mutant in this many is run."""
    originals: dict[Subject, Path] = field(default_factory=dict)
    compat_builds: dict[str, "Copy"] = field(default_factory=dict)
    """By the crate's name, a copy in which `compat` has been run."""

    def copy(self, subject: Subject) -> "Copy":
        """A copy with no target folder, and nothing in any tool's cache."""
        if subject not in self.originals:
            original = Path(tempfile.mkdtemp(dir=self.scratch)) / "crate"
            subject.write(original)
            self.originals[subject] = original
        folder = Path(tempfile.mkdtemp(dir=self.scratch))
        shutil.copytree(self.originals[subject], folder / "crate")
        return Copy(self, str(subject), folder)

    def peer(self, name: str) -> str:
        found = shutil.which(name, path=self.peers)
        if found is None:
            raise Failed(
                f"{name} is not in {self.peers or 'PATH'}; install it, or name its folder with --peers"
            )
        return os.path.abspath(found)

    def as_subcommand(self, name: str, program: Path | str) -> dict[str, str]:
        """The variables with which `cargo NAME` starts this program."""
        folder = self.scratch / f"bin-{name}"
        if not folder.exists():
            folder.mkdir()
            (folder / f"cargo-{name}").symlink_to(program)
        cargos_own = Path(os.environ.get("CARGO_HOME", Path.home() / ".cargo"), "bin")
        # Cargo would look in its own folder first, unless that is on the path.
        return {"PATH": os.pathsep.join([str(folder), os.environ["PATH"], str(cargos_own)])}


@dataclass(frozen=True)
class Copy:
    bench: Bench
    name: str
    folder: Path

    @property
    def crate(self) -> Path:
        return self.folder / "crate"

    def record(self, what: str, cost: Cost, **facts: object) -> None:
        self.bench.journal.record(f"{self.name}: {what}", cost, thinning=self.bench.thinning, **facts)

    def cargo_test(self, occasion: str) -> float:
        cost, _ = execute(["cargo", "test"], self.crate)
        self.record(f"cargo test, {occasion}", cost)
        return cost.seconds

    def commit(self) -> None:
        author = ["-c", "user.name=bench", "-c", "user.email=bench@example.com"]
        for words in (["init"], ["add", "."], [*author, "commit", "--message=Start"]):
            execute(["git", *words], self.crate)

    def own_command(self, *words: str) -> Cost:
        cache = {"CARGO_MUTATE_CACHE": str(self.folder / "cache")}
        variables = cache | self.bench.as_subcommand("mutate", self.bench.binary)
        return execute(["cargo", "mutate", *words], self.crate, variables, codes=(0, 2))[0]

    def why(self) -> float:
        cost = self.own_command("why")
        self.record("cargo mutate why", cost)
        return cost.seconds

    def mutate(self, occasion: str, preset: str, *more: str) -> Run:
        flags = ["--preset", preset, "--jobs", JOBS, "--timings", *more]
        flags += [f"--shard=0/{self.bench.thinning}"] * (self.bench.thinning > 1)
        cost = self.own_command(*flags)
        report = json.loads((self.crate / "target/mutate/report.json").read_text())
        verdicts = Counter(mutant["verdict"] for mutant in report["mutants"])
        run = Run(cost, verdicts, report["run"]["builds"])
        steps = next(found for found in report["analyses"] if found["kind"] == "timings")["tables"][0]["rows"]
        facts = {
            "verdicts": verdicts,
            "builds": run.builds,
            "reused": report["run"]["reused"],
            "steps": steps,
        }
        self.record(f"cargo mutate --preset {preset}, {occasion}", cost, **facts)
        if preset == "compat":
            self.bench.compat_builds[self.name] = self
        return run

    def cargo_mutants(self, shards: int, mutants: int) -> float:
        """Its seconds for this many mutants. From a shard, only the time after the baseline is scaled."""
        flags = ["--jobs", JOBS, f"--shard=0/{shards * self.bench.thinning}", "--sharding=round-robin"]
        variables = self.bench.as_subcommand("mutants", self.bench.peer("cargo-mutants"))
        variables["TMPDIR"] = str(self.folder)
        cost, _ = execute(["cargo", "mutants", *flags], self.crate, variables, codes=(0, 2, 3))
        results = json.loads((self.crate / "mutants.out/outcomes.json").read_text())
        baseline: float = sum(phase["duration"] for phase in results["outcomes"][0]["phase_results"])
        tested: int = results["total_mutants"]
        verdicts = {name: results[name] for name in ("caught", "timeout", "missed", "unviable")}
        self.record(f"cargo mutants {' '.join(flags)}, cold", cost, verdicts=verdicts, baseline=baseline)
        if shards == 1 and self.bench.thinning == 1 and tested != mutants:
            raise Failed(f"cargo-mutants has {tested} mutants of {self.name}, and `compat` has {mutants}")
        return baseline + (cost.seconds - baseline) * mutants / tested

    def cargo_gamma(self) -> Run:
        flags = ["--no-relaunch", "--memory=off", "--jobs", JOBS]
        flags += [f"--shard-count={self.bench.thinning}", "--shard-index=0"]
        folders = [f"--artifact-dir={self.folder}/reports", f"--cache-dir={self.folder}/cache"]
        variables = self.bench.as_subcommand("gamma", self.bench.peer("cargo-gamma"))
        cost, _ = execute(["cargo", "gamma", "run", *flags, *folders], self.crate, variables)
        files = json.loads((self.folder / "reports/gamma-report.json").read_text())["files"].values()
        verdicts = Counter(mutant["status"] for file in files for mutant in file["mutants"])
        self.record(f"cargo gamma run {' '.join(flags)}, cold", cost, verdicts=verdicts)
        return Run(cost, verdicts)

    def unit_test_programs(self) -> tuple[Path, Path]:
        """The library's tests as cargo builds them, and as the last `mutate` did."""
        _, printed = execute(["cargo", "test", "--lib", "--no-run", "--message-format=json"], self.crate)
        messages = map(json.loads, printed.splitlines())
        built = next(message for message in messages if message.get("executable"))
        woven = (self.folder / "cache").glob(f"*/woven/target/debug/deps/{built['target']['name']}-*")
        return Path(built["executable"]), next(program for program in woven if not program.suffix)

    def test_program(self, occasion: str, program: Path) -> float:
        cost, _ = execute([program, "--test-threads=1"], self.crate)
        self.record(f"unit tests, {occasion}", cost)
        return cost.seconds
