#!/usr/bin/env python3
"""Times the way to a first launch from IR, on Ferry and on LLVM's JIT, over the null driver."""

import argparse
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

from measure import BUILD, LLVM, RUNTIME, check_that_it_loads

HERE = Path(__file__).resolve().parent
NULL_DRIVER = BUILD / "bench/null-driver"
IMAGES = 8


@dataclass
class Case:
    title: str
    runtime: Path
    threads: int
    images: int
    warm: bool = False
    times: list[float] = field(default_factory=list)

    @property
    def median(self) -> float:
        return statistics.median(self.times)


def build(folder: Path) -> tuple[Path, list[Path]]:
    flags = ["-O2", "--offload-arch=sm_90", "--jit"]
    program = folder / "first_launch"
    libraries = [folder / f"image{seed}.so" for seed in range(IMAGES)]
    # It has no region of its own, but links the runtime so that loading that is not timed.
    host_only = ["-O2", "--offload-arch=host", "--offload-host-only", "-Wl,--no-as-needed"]
    subprocess.run(
        [BUILD / "bin/ferry-cc", *host_only, HERE / "first_launch.c", "-lomptarget", "-o", program],
        check=True,
    )

    def build_library(seed: int) -> None:
        library = libraries[seed]
        source = HERE / "large_image.cpp"
        shared = ["-shared", "-fPIC", f"-DSEED={seed}"]
        subprocess.run(
            [BUILD / "bin/ferry-c++", *flags, *shared, source, "-o", library], check=True
        )

    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        list(pool.map(build_library, range(IMAGES)))
    return program, libraries


def measure(case: Case, program: Path, libraries: list[Path]) -> float:
    cache = program.parent / "cache"
    environment = dict(
        os.environ,
        LD_LIBRARY_PATH=f"{case.runtime}:{NULL_DRIVER}",
        PATH=f"{NULL_DRIVER}:{os.environ['PATH']}",  # LLVM's JIT runs ptxas.
        FERRY_CACHE_DIR=str(cache),
        OMP_TARGET_OFFLOAD="mandatory",
    )
    command = [str(program), str(case.threads), *map(str, libraries[: case.images])]
    shutil.rmtree(cache, ignore_errors=True)
    for _ in range(2 if case.warm else 1):
        result = subprocess.run(
            command, env=environment, capture_output=True, text=True, timeout=120, check=False
        )
    figure = re.search(r"ms=([\d.]+)", result.stdout)
    if result.returncode or result.stderr or not figure:
        sys.exit(f"'{case.title}' failed (status {result.returncode}):\n{result.stderr}")
    return float(figure[1])


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev bench jit", description=__doc__)
    parser.add_argument("--runs", type=int, default=3)
    arguments = parser.parse_args()
    if arguments.runs < 1:
        parser.error("--runs must be at least 1")
    ferry = BUILD / "lib"
    llvm = Path(subprocess.check_output([f"llvm-config-{LLVM}", "--libdir"], text=True).strip())
    if not (llvm / RUNTIME).exists():
        parser.error(f"there is no {RUNTIME} in {llvm}; install liboffload-{LLVM}-dev")
    cases = [
        llvm_first := Case("LLVM, 1 image", llvm, 1, 1),
        Case("Ferry, 1 image, cold cache", ferry, 1, 1),
        warm := Case("Ferry, 1 image, warm cache", ferry, 1, 1, warm=True),
        llvm_one := Case(f"LLVM, {IMAGES} images, 1 thread", llvm, 1, IMAGES),
        llvm_two := Case(f"LLVM, {IMAGES} images, 2 threads", llvm, 2, IMAGES),
        one := Case(f"Ferry, {IMAGES} images, cold cache, 1 thread", ferry, 1, IMAGES),
        two := Case(f"Ferry, {IMAGES} images, cold cache, 2 threads", ferry, 2, IMAGES),
    ]
    with tempfile.TemporaryDirectory(prefix="ferry-bench-") as folder:
        program, libraries = build(Path(folder))
        for runtime in (ferry, llvm):
            check_that_it_loads(program, runtime)
        for _ in range(arguments.runs):
            for case in cases:
                case.times.append(measure(case, program, libraries))

    print(f"Milliseconds to the first launch: median (range) of {arguments.runs} runs\n")
    for case in cases:
        print(f"{case.title:<44} {case.median:>9.1f} ({min(case.times):.1f}-{max(case.times):.1f})")
    print()
    for title, slow, fast in (
        ("LLVM, 1 thread / 2 threads", llvm_one, llvm_two),
        ("Ferry, 1 thread / 2 threads", one, two),
        ("LLVM / Ferry with a warm cache", llvm_first, warm),
    ):
        print(f"{title:<44} {slow.median / fast.median:>9.2f}")


if __name__ == "__main__":
    main()
