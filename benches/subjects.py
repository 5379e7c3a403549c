"""The crates that are measured: published ones, and generated ones of any size."""

import os
import shutil
import tempfile
from dataclasses import dataclass
from enum import Enum
from pathlib import Path

from timing import Failed, execute

MUTANTS_PER_FUNCTION = 10
FUNCTIONS_PER_FILE = 100


@dataclass(frozen=True)
class Published:
    name: str
    version: str

    def __str__(self) -> str:
        return f"{self.name} {self.version}"

    def write(self, folder: Path) -> None:
        """Copies the crate from cargo's registry, and downloads its dependencies."""
        with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            user = Path(scratch)
            _write_package(user, "", f'{self.name} = "={self.version}"\n')
            execute(["cargo", "fetch"], user)
        # `cargo metadata` does not list a dependency that has no library.
        registries = Path(os.environ.get("CARGO_HOME", Path.home() / ".cargo"), "registry/src")
        shutil.copytree(max(registries.glob(f"*/{self.name}-{self.version}")), folder)
        execute(["cargo", "fetch"], folder)


@dataclass(frozen=True)
class Generated:
    """Small functions with ten `compat` mutants each, of which the tests miss one."""

    mutants: int
    tests: int

    def __str__(self) -> str:
        return f"{self.mutants:,} mutants and {self.tests:,} tests"

    def write(self, folder: Path) -> None:
        functions = range(max(1, self.mutants // MUTANTS_PER_FUNCTION))
        files = functions[::FUNCTIONS_PER_FILE]
        modules = "".join(f"pub mod part_{first};\npub use part_{first}::*;\n" for first in files)
        # Whichever there are more of, each function is called and each test calls one.
        calls = range(max(len(functions), self.tests))
        tests = "".join(
            f"#[test]\nfn test_{test}() {{\n"
            + "".join(_assertion(call % len(functions), call + 2) for call in calls[test :: self.tests])
            + "}\n"
            for test in range(self.tests)
        )
        _write_package(folder, modules + tests)
        for first in files:
            text = "".join(map(_function, functions[first : first + FUNCTIONS_PER_FILE]))
            (folder / f"src/part_{first}.rs").write_text(text)


class Shape(Enum):
    SUM = "terms of a sum"
    NESTING = "levels of parentheses"
    FUNCTION = "statements of a function"

    @property
    def usual_size(self) -> int:
        return 39 if self is Shape.NESTING else 50


@dataclass(frozen=True)
class Long:
    """One function that adds its argument up so many times, and its test."""

    shape: Shape
    size: int

    def __str__(self) -> str:
        return f"{self.size} {self.shape.value}"

    def write(self, folder: Path) -> None:
        more = self.size - 1
        body = {
            Shape.SUM: "a" + " + a" * more,
            Shape.NESTING: "(a + " * more + "a" + ")" * more,
            Shape.FUNCTION: "let b = a;\n" + "let b = b + a;\n" * more + "b",
        }[self.shape]
        test = f"#[test]\nfn adds() {{\n    assert_eq!(f(3), {3 * self.size});\n}}\n"
        _write_package(folder, f"pub fn f(a: i64) -> i64 {{\n{body}\n}}\n{test}")


Subject = Published | Generated | Long


def _function(number: int) -> str:
    return f"pub fn f_{number}(a: i64) -> i64 {{\n    if a > 0 {{ a * 3 + {number + 5} }} else {{ a }}\n}}\n"


def _assertion(function: int, argument: int) -> str:
    return f"    assert_eq!(f_{function}({argument}), {argument * 3 + function + 5});\n"


def _write_package(folder: Path, library: str, dependencies: str = "") -> None:
    (folder / "src").mkdir(parents=True)
    (folder / "src/lib.rs").write_text(library)
    package = '[package]\nname = "generated"\nversion = "0.1.0"\nedition = "2021"\n'
    (folder / "Cargo.toml").write_text(f"{package}[workspace]\n[dependencies]\n{dependencies}")


@dataclass(frozen=True)
class Edit:
    """Text that is put after an anchor. `NUMBER` in it makes each round's edit a new one."""

    file: str
    anchor: str
    text: str

    def apply(self, crate: Path, number: int = 0) -> None:
        path = crate / self.file
        before, anchor, after = path.read_text().partition(self.anchor)
        if not anchor:
            raise Failed(f"{path} does not hold {self.anchor!r}")
        path.write_text(before + anchor + self.text.replace("NUMBER", str(number)) + after)
