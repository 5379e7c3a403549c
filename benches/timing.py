"""Runs a command under limits, and writes down what it cost."""

import json
import os
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Container, Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

TIME_LIMIT_SECONDS = 1800
GRACE_SECONDS = 10
POLL_SECONDS = 0.02
# Some mutants allocate without end. cargo-gamma does not run under a limit on address space.
MEMORY_LIMIT = "--data=8000000000"
# These would share a build between runs that must be cold.
IGNORED_VARIABLES = {"CARGO_TARGET_DIR", "CARGO_BUILD_BUILD_DIR", "RUSTC_WRAPPER"}


class Failed(Exception):
    """A measurement that cannot be used, with the reason."""


@dataclass(frozen=True)
class Cost:
    seconds: float
    own_megabytes: float
    """The peak of the command's own process."""
    largest_megabytes: float
    """The peak of the largest process under it, which may be rustc."""


def execute(
    command: Sequence[str | Path],
    folder: Path,
    env: Mapping[str, str] = {},
    codes: Container[int] = (0,),
) -> tuple[Cost, str]:
    """Returns the command's cost and its stdout."""
    inherited = {name: value for name, value in os.environ.items() if name not in IGNORED_VARIABLES}
    with tempfile.TemporaryFile() as stdout, tempfile.TemporaryFile() as stderr:
        start = time.perf_counter()
        process = subprocess.Popen(
            ["prlimit", MEMORY_LIMIT, *command],
            cwd=folder,
            env={**inherited, **env},
            stdin=subprocess.DEVNULL,
            stdout=stdout,
            stderr=stderr,
        )
        watcher = _Watcher(process.pid)
        watcher.start()
        try:
            _, status, usage = os.wait4(process.pid, 0)
        finally:
            watcher.done.set()
        seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        stdout.seek(0)
        stderr.seek(0)
        printed, complaints = (file.read().decode(errors="replace") for file in (stdout, stderr))
    name = " ".join(map(str, command))
    if seconds > TIME_LIMIT_SECONDS:
        raise Failed(f"`{name}` did not end within {TIME_LIMIT_SECONDS} s")
    if process.returncode not in codes:
        raise Failed(f"`{name}` exited with {process.returncode}\n{printed[-1000:]}{complaints[-2000:]}")
    return Cost(seconds, watcher.peak_kibibytes * 1024 / 1e6, usage.ru_maxrss * 1024 / 1e6), printed


class _Watcher(threading.Thread):
    """Reads a process's peak memory, and ends the process at the time limit."""

    def __init__(self, pid: int) -> None:
        super().__init__(daemon=True)
        self.pid = pid
        self.done = threading.Event()
        self.peak_kibibytes = 0

    def run(self) -> None:
        deadline = time.monotonic() + TIME_LIMIT_SECONDS
        while not self.done.wait(POLL_SECONDS):
            try:
                for line in Path(f"/proc/{self.pid}/status").read_text().splitlines():
                    if line.startswith("VmHWM:"):
                        self.peak_kibibytes = int(line.split()[1])
                late = time.monotonic() - deadline
                if late > 0:
                    # On an interrupt, each of the tools ends the processes that it started.
                    os.kill(self.pid, signal.SIGINT if late < GRACE_SECONDS else signal.SIGKILL)
                    self.done.wait(GRACE_SECONDS)
            except (FileNotFoundError, ProcessLookupError):
                return


@dataclass(frozen=True)
class Journal:
    """A file of raw timings, one JSON object a line."""

    path: Path

    def record(self, what: str, cost: Cost, **facts: object) -> None:
        entry = {"at": time.strftime("%FT%TZ", time.gmtime()), "what": what, **asdict(cost), **facts}
        with self.path.open("a") as file:
            print(json.dumps(entry), file=file)
        print(f"{cost.seconds:9.2f} s  {what}", file=sys.stderr)
