"""What the benchmarks' scripts have in common: running a program, and summing up its figures."""

from __future__ import annotations

import os
import re
import statistics
import subprocess
import sys
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

BUILD = Path(__file__).resolve().parents[2] / "build"

LLVM = (BUILD.parent / "cmake/llvm-major").read_text().strip()
RUNTIME = f"libomptarget.so.{LLVM}.1"
Figures = dict[str, float]


def figures_of(command: Sequence[str | Path], settings: Mapping[str, str] = {}) -> Figures:
    """Every NAME=NUMBER that the command prints. Ends the script if the command fails."""
    result = subprocess.run(
        command, env={**os.environ, **settings}, capture_output=True, text=True, timeout=600
    )
    if result.returncode:
        words = " ".join([*(f"{k}={v}" for k, v in settings.items()), *map(str, command)])
        sys.exit(f"{words} failed (status {result.returncode}):\n{result.stderr}")
    return {name: float(value) for name, value in re.findall(r"(\w+)=([\d.]+)", result.stdout)}


def check_that_it_loads(program: Path, library: Path) -> None:
    """A wrong search path would compare one runtime with itself."""
    environment = dict(os.environ, LD_LIBRARY_PATH=str(library), LD_TRACE_LOADED_OBJECTS="1")
    loaded = subprocess.check_output([program], env=environment, text=True)
    if str(library / RUNTIME) not in loaded:
        sys.exit(f"{program} does not load {RUNTIME} from {library}:\n{loaded}")


def in_turns(runs: int, *contenders: Callable[[], float]) -> list[list[float]]:
    """Each contender's results. Taking turns spreads the machine's noise over all of them."""
    rounds = [[contender() for contender in contenders] for _ in range(runs)]
    return [list(results) for results in zip(*rounds, strict=True)]


def summary(values: Sequence[float], digits: int = 0) -> str:
    low, middle, high = min(values), statistics.median(values), max(values)
    return f"{middle:.{digits}f} ({low:.{digits}f}-{high:.{digits}f})"


def ratio(above: Sequence[float], below: Sequence[float], digits: int = 1) -> str:
    return f"{statistics.median(above) / statistics.median(below):.{digits}f}"


def print_heading(title: str, *columns: str) -> None:
    print(f"\n{title}\n")
    print_row(*columns)
    print_row("---", *["--:"] * (len(columns) - 1))


def print_row(*cells: object) -> None:
    """In Markdown, as docs/performance.md has it."""
    print("|", " | ".join(map(str, cells)), "|", flush=True)
