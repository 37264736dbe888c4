"""A folder of gpu-check's steps, and the verdicts drawn from it.

A step's folder holds what it wrote, its streams as `out` and `err`, and `step.json`.
"""

import contextlib
import functools
import json
import subprocess
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Row = dict[str, Any]


def ratio(part: float | None, whole: float | None) -> float | None:
    return part / whole if part is not None and whole else None


@functools.cache
def report_of(rafter: Path, file: Path) -> Row:
    if not file.exists():
        return {}
    ran = subprocess.run([rafter, "report", file, "--format", "json"], capture_output=True)
    report: Row = json.loads(ran.stdout) if ran.returncode == 0 else {}
    return report


class Results:
    """What is missing or unreadable reads as empty."""

    def __init__(self, rafter: Path, folder: Path) -> None:
        self.rafter = rafter
        self.folder = folder

    def text(self, step: str, file: str) -> str:
        path = self.folder / step / file
        return path.read_text(errors="replace") if path.exists() else ""

    def load(self, step: str, file: str = "run.json") -> Row:
        try:
            loaded: Row = json.loads(self.text(step, file))
        except ValueError:
            return {}
        return loaded

    def lines(self, step: str) -> list[Row]:
        """The JSON objects that it printed, one to a line, among whatever its libraries did."""
        rows = []
        for line in self.text(step, "out").splitlines():
            if line.startswith('{"'):
                with contextlib.suppress(ValueError):
                    rows.append(json.loads(line))
        return rows

    def printed(self, step: str) -> Row:
        return {key: value for line in self.lines(step) for key, value in line.items()}

    def table(self, step: str, name: str, file: str = "run.json") -> list[Row]:
        rows: list[Row] = report_of(self.rafter, self.folder / step / file).get(name, [])
        return rows

    def verdict(self, step: str) -> str:
        return str(self.load(step, "step.json").get("verdict", "not run"))

    def seconds(self, step: str) -> float | None:
        """Of a step that passed."""
        return self.load(step, "step.json")["seconds"] if self.verdict(step) == "pass" else None


@dataclass
class Target:
    name: str
    found: float | None  # None when the run did not produce the figure
    least: float = 0
    most: float = float("inf")
    is_optional: bool = False  # it needs a tool or a reference that is not there

    def verdict(self) -> str:
        if self.found is None:
            return "skip" if self.is_optional else "MISS"
        return "pass" if self.least <= self.found <= self.most else "MISS"

    def figure(self) -> str:
        return "no figure" if self.found is None else f"{self.found:.4g}"

    def bounds(self) -> str:
        if self.least == self.most:
            return f"{self.least:g}"
        if self.most == float("inf"):
            return f"at least {self.least:g}"
        return f"{self.least:g} to {self.most:g}" if self.least > 0 else f"at most {self.most:g}"

    def __str__(self) -> str:
        return f"{self.verdict()}  {self.name}: {self.figure()} ({self.bounds()})"


Group = Callable[[Results], Iterator[Target]]


def targets_of(results: Results, groups: Iterable[Group]) -> Iterator[Target]:
    """A group with nothing to judge has missed. One that cannot read its input stops no other."""
    for group in groups:
        name = group.__name__.replace("_", " ")
        try:
            yield from list(group(results)) or [Target(name, None)]
        except (LookupError, TypeError, ValueError) as error:
            yield Target(f"{name}, unreadable with {error!r}", None)
