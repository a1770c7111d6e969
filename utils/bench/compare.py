"""Runs the same binaries on Ferry and on LLVM's libomptarget, in turns, and prints ratios."""

import argparse
import os
import statistics
import subprocess
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from chart import bar_chart
from measure import (
    BUILD,
    LLVM,
    RUNTIME,
    check_that_it_loads,
    figures_of,
    in_turns,
    print_heading,
    print_row,
    ratio,
    summary,
)

DEFERRED = ("nowait", "chains", "awaited")
CASES = ("empty", "present", "functor", "mapped", "shared", "crowded", "reduction", *DEFERRED)
PARTS = ("host", "scaling", "floor", "lookup", "cuda", "amd", "start")
NULL_DRIVERS = {"cuda": ("sm_90", "null-driver"), "amd": ("gfx90a", "null-hsa")}
PROGRAMS = BUILD / "bench"
FERRY = BUILD / "lib"


@dataclass
class Comparison:
    llvm: Path
    cases: Sequence[str]
    threads: Sequence[int]
    regions: int
    runs: int

    def region(self, library: Path, part: str, case: str, threads: int, *size: int) -> float:
        arch, driver = NULL_DRIVERS.get(part, ("host", None))
        settings = {"LD_LIBRARY_PATH": str(library), "OMP_TARGET_OFFLOAD": "mandatory"}
        if driver:
            settings |= {
                "LD_LIBRARY_PATH": f"{library}:{PROGRAMS / driver}",
                "OVERHEADS_NO_CHECK": "1",
            }
        if case in DEFERRED and library != FERRY and threads >= len(os.sched_getaffinity(0)):
            # With every core busy, libomp starves the hidden helpers that the peers need.
            settings["LIBOMP_USE_HIDDEN_HELPER_TASK"] = "0"
        # A faster runtime gets more regions, so that noise weighs on both alike.
        is_quick = library != self.llvm and case not in ("reduction", *DEFERRED)
        counts = (threads, self.regions * (10 if is_quick else 1), *size)
        return figures_of([PROGRAMS / f"overheads-{arch}", case, *map(str, counts)], settings)["ns"]

    def both(self, peer: Path, part: str, case: str, threads: int, *size: int) -> list[list[float]]:
        return in_turns(
            self.runs,
            *(
                partial(self.region, library, part, case, threads, *size)
                for library in (peer, FERRY)
            ),
        )

    def regions_on(self, part: str, title: str) -> dict[str, dict[str, float]]:
        """Gives the ratios, by case and number of threads."""
        print_heading(
            f"{title}: nanoseconds a region",
            "Case",
            "Threads",
            "LLVM",
            "Ferry",
            "LLVM / Ferry",
        )
        ratios: dict[str, dict[str, float]] = {}
        for case in self.cases:
            for threads in self.threads:
                llvm, ferry = self.both(self.llvm, part, case, threads)
                print_row(f"`{case}`", threads, summary(llvm), summary(ferry), ratio(llvm, ferry))
                label = f"{threads} thread{'s' * (threads > 1)}"
                ratios.setdefault(case, {})[label] = statistics.median(llvm) / statistics.median(
                    ferry
                )
        return ratios

    def scaling(self) -> None:
        """Two processes share nothing, so their slowdown is the machine's."""

        def processes(case: str) -> float:
            with ThreadPoolExecutor(2) as pool:
                return max(pool.map(lambda _: self.region(FERRY, "host", case, 1), range(2)))

        print_heading(
            "Ferry on private data",
            "Case",
            "1 thread",
            "2 threads",
            "2 processes",
            "2 threads / 1",
            "2 processes / 1",
        )
        for case in ("empty", "present", "mapped"):
            threads = (partial(self.region, FERRY, "host", case, count) for count in (1, 2))
            one, two, apart = in_turns(3 * self.runs, *threads, partial(processes, case))
            print_row(
                f"`{case}`",
                *map(summary, (one, two, apart)),
                ratio(two, one, 2),
                ratio(apart, one, 2),
            )

    def floor(self) -> None:
        print_heading(
            "Beside a library that only calls the kernel",
            "Case",
            "Threads",
            "Floor",
            "Ferry",
            "Ferry / floor",
        )
        for case in ("reduction", "nowait"):
            for threads in self.threads:
                floor, ferry = self.both(PROGRAMS / "floor", "host", case, threads)
                print_row(
                    f"`{case}`", threads, summary(floor), summary(ferry), ratio(ferry, floor, 2)
                )

    def lookup(self) -> None:
        print_heading(
            "`crowded`: nanoseconds a region", "Mappings", "LLVM", "Ferry", "LLVM / Ferry"
        )
        for live in (100, 10_000, 1_000_000):
            llvm, ferry = self.both(self.llvm, "host", "crowded", 1, live)
            print_row(f"{live:,}", summary(llvm), summary(ferry), ratio(llvm, ferry))

    def start(self) -> None:
        def figure(library: Path, name: str, *arguments: str) -> float:
            begin = time.perf_counter()
            figures = figures_of(
                [PROGRAMS / "footprint", *arguments], {"LD_LIBRARY_PATH": str(library)}
            )
            return (figures | {"ms": (time.perf_counter() - begin) * 1e3})[name]

        print_heading(
            "A trivial program on the host device", "Figure", "LLVM", "Ferry", "LLVM / Ferry"
        )
        for title, runs, digits, arguments in (
            ("Milliseconds from start to exit", 10 * self.runs, 1, ["ms"]),
            ("Peak memory, KiB", self.runs, 0, ["kib"]),
            ("Bytes a mapping, beyond its data", self.runs, 0, ["bytes", "100000"]),
        ):
            llvm, ferry = in_turns(
                runs, *(partial(figure, library, *arguments) for library in (self.llvm, FERRY))
            )
            print_row(title, summary(llvm, digits), summary(ferry, digits), ratio(llvm, ferry))


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--cases", nargs="+", choices=CASES, default=CASES)
    parser.add_argument("--llvm-lib", type=Path, help=f"default: llvm-config-{LLVM} --libdir")
    parser.add_argument("--threads", type=int, nargs="+", default=[1, 2])
    parser.add_argument("--regions", type=int, default=20000, help="per thread and run")
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--chart", type=Path, metavar="SVG", help="draw the host device's ratios")
    options = parser.parse_args()
    if min(options.regions, options.runs, *options.threads) < 1:
        parser.error("--threads, --regions and --runs must be at least 1")
    llvm = options.llvm_lib or Path(
        subprocess.check_output([f"llvm-config-{LLVM}", "--libdir"], text=True).strip()
    )
    if not (llvm / RUNTIME).exists():
        parser.error(f"there is no {RUNTIME} in {llvm}; install liboffload-{LLVM}-dev")
    for library in (llvm, FERRY, PROGRAMS / "floor"):
        check_that_it_loads(PROGRAMS / "overheads-host", library)

    comparison = Comparison(llvm, options.cases, options.threads, options.regions, options.runs)
    print(f"Median (range) of {options.runs} runs")
    for part in options.parts:
        if part == "host":
            ratios = comparison.regions_on(part, "Host device")
            if options.chart:
                options.chart.write_text(
                    bar_chart(
                        f"Times as fast as LLVM {LLVM}, per region on the host device", ratios
                    )
                )
        elif part not in NULL_DRIVERS:
            getattr(comparison, part)()
        elif (PROGRAMS / NULL_DRIVERS[part][1]).exists():
            comparison.regions_on(part, f"The {part} plugin, over a driver that does nothing")
        else:
            print(f"\nThis build has no {part} plugin.")


if __name__ == "__main__":
    main()
