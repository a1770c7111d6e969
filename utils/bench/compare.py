#!/usr/bin/env python3
"""Runs one overheads binary on Ferry and on LLVM's libomptarget, in turns, and prints ratios."""

from __future__ import annotations

import argparse
import os
import re
import statistics
import subprocess
import sys
from pathlib import Path

CASES = ("empty", "present", "mapped", "shared", "crowded", "reduction", "nowait")
RUNTIME = "libomptarget.so.22.1"
BUILD = Path(__file__).resolve().parents[2] / "build"


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", help=f"default: {' '.join(CASES)}")
    parser.add_argument("--program", type=Path, default=BUILD / "bench" / "overheads-host")
    parser.add_argument("--ferry-lib", type=Path, default=BUILD / "lib")
    parser.add_argument("--llvm-lib", type=Path, help="default: llvm-config-22 --libdir")
    parser.add_argument("--threads", type=int, nargs="+", default=[1, 2])
    parser.add_argument("--regions", type=int, default=50000, help="per thread and run")
    parser.add_argument("--runs", type=int, default=5)
    arguments = parser.parse_args()
    for case in arguments.cases:
        if case not in CASES:
            parser.error(f"no case is named {case!r}; choose from {', '.join(CASES)}")
    if min(arguments.regions, arguments.runs, *arguments.threads) < 1:
        parser.error("--threads, --regions and --runs must be at least 1")
    if arguments.llvm_lib is None:
        found = subprocess.check_output(["llvm-config-22", "--libdir"], text=True)
        arguments.llvm_lib = Path(found.strip())
    for folder in (arguments.ferry_lib, arguments.llvm_lib):
        if not (folder / RUNTIME).exists():
            parser.error(f"there is no {RUNTIME} in {folder}; run ./dev bench")
    return arguments


def environment_for(library: Path, case: str, threads: int) -> dict[str, str]:
    path = filter(None, [str(library.resolve()), os.environ.get("LD_LIBRARY_PATH")])
    environment = dict(os.environ, LD_LIBRARY_PATH=":".join(path))
    if case == "nowait" and threads >= len(os.sched_getaffinity(0)):
        # With every core busy, libomp starves its hidden helpers, under either runtime.
        environment["LIBOMP_USE_HIDDEN_HELPER_TASK"] = "0"
    return environment


def check_that_it_loads(program: Path, library: Path) -> None:
    """A wrong search path would compare one runtime with itself."""
    environment = dict(environment_for(library, "", 1), LD_TRACE_LOADED_OBJECTS="1")
    loaded = subprocess.check_output([program], env=environment, text=True)
    if str(library.resolve() / RUNTIME) not in loaded:
        sys.exit(f"{program} does not load {RUNTIME} from {library}:\n{loaded}")


def measure(program: Path, library: Path, case: str, threads: int, regions: int) -> float:
    """Nanoseconds per region."""
    result = subprocess.run(
        [str(program), case, str(threads), str(regions)],
        env=environment_for(library, case, threads),
        capture_output=True,
        text=True,
        timeout=300,
        check=False,
    )
    figure = re.search(r"ns=([\d.]+)", result.stdout)
    if result.returncode or not figure:
        sys.exit(f"{case} failed on {library} (status {result.returncode}):\n{result.stderr}")
    return float(figure[1])


def summary(times: list[float]) -> str:
    return f"{statistics.median(times):.0f} ({min(times):.0f}-{max(times):.0f})"


def main() -> None:
    arguments = parse_arguments()
    program: Path = arguments.program.resolve()
    libraries: list[Path] = [arguments.llvm_lib, arguments.ferry_lib]
    for library in libraries:
        check_that_it_loads(program, library)

    print(f"Nanoseconds per region: median (range) of {arguments.runs} runs\n")
    print(f"{'case':<10} {'threads':>7} {'LLVM':>26} {'Ferry':>26} {'LLVM / Ferry':>13}")
    for case in arguments.cases or CASES:
        for threads in arguments.threads:
            llvm: list[float] = []
            ferry: list[float] = []
            for _ in range(arguments.runs):
                for library, times in zip(libraries, (llvm, ferry), strict=True):
                    times.append(measure(program, library, case, threads, arguments.regions))
            ratio = statistics.median(llvm) / statistics.median(ferry)
            print(
                f"{case:<10} {threads:>7} {summary(llvm):>26} {summary(ferry):>26} {ratio:>13.1f}",
                flush=True,
            )


if __name__ == "__main__":
    main()
