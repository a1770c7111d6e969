"""Sets the counts of OpenMP kernels beside those of hand-written twins, and checks their results.

The counts are not times. The exit status is 1 if a result is wrong, but not if a bound is missed.
"""

import argparse
import dataclasses
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import kernel_builds as builds
from kernel_bounds import Executed, executed_misses, static_misses
from machine_code import Code, extract_image, read_kernels
from measure import BUILD, LLVM, print_heading, print_row

KERNELS = re.findall(r"^KERNEL (\w+)", builds.TWINS.read_text(), re.MULTILINE)
FORTRAN_KERNELS = re.findall(
    r"^(?:subroutine|\S+ function) (\w+)",
    (builds.SOURCES / "kernels.f90").read_text(),
    re.MULTILINE,
)
DRIVERS = {"sm_90": "libcuda.so.1", "gfx90a": "libhsa-runtime64.so.1"}
EXECUTED_COLUMNS = {
    "instructions": "Instructions",
    "percent_active": "Active lanes, %",
    "barriers": "Barriers",
    "atomics": "Atomics",
    "sectors": "Sectors",
    "percent_used": "Bytes used, %",
}
STATIC_COLUMNS = [field.name for field in dataclasses.fields(Code)]


class WrongResultError(Exception):
    pass


@dataclasses.dataclass(frozen=True)
class Row:
    kernel: str
    # The option of kernel-bench.
    language: str

    @property
    def title(self) -> str:
        return self.kernel + (", Fortran" if self.language == "fortran" else "")


class Comparison:
    """Of one architecture."""

    def __init__(self, options: argparse.Namespace, arch: str, folder: Path) -> None:
        self.options = options
        self.arch = arch
        self.folder = folder / arch
        self.folder.mkdir(parents=True, exist_ok=True)
        self.rows = [
            Row(kernel, language)
            for language in options.language
            for kernel in options.kernels or KERNELS
            if language == "cpp" or kernel in FORTRAN_KERNELS
        ]
        self.misses = 0

    def build(self, form: str) -> Path:
        options, arch = self.options, self.arch
        output = self.folder / form
        match form:
            case "cpp":
                return builds.build_cpp(options.build, arch, output, options.flags)
            case "fortran":
                return builds.build_fortran(options.build, arch, output)
            case "peer":
                return builds.build_with_peer(options.build, arch, options.llvm19, output)
            case "twins":
                return builds.build_twins_with_ir(options.build, arch, output)
        return builds.build_twins(options.build, arch, output)

    def read(self, form: str) -> dict[str, Code]:
        file = self.folder / form
        image = file if form == "shipped-twins" else extract_image(file)
        return read_kernels(self.options.tools / "bin/ferry", image)

    def simulate(self, row: Row) -> Executed:
        options = self.options
        stem = self.folder / f"{row.language}-{row.kernel}"
        record, profile = stem.with_suffix(".jsonl"), stem.with_suffix(".txt")
        settings = {
            "LD_LIBRARY_PATH": f"{options.build}/lib:{options.tools}/lib/ferry/simulator",
            "OMP_TARGET_OFFLOAD": "mandatory",
            "FERRY_SIMULATE": self.arch,
            "FERRY_SIM_COUNT": "on",
            "FERRY_SIM_RECORD": str(record),
        }
        command = [options.tools / "bench/kernel-bench", row.kernel]
        command += [f"--elements={options.elements}", f"--{row.language}"]
        with profile.open("w") as errors:
            run = subprocess.run(
                [*command, self.folder / row.language], env=os.environ | settings, stderr=errors
            )
        if run.returncode:
            raise WrongResultError(f"{row.title} failed on {self.arch}:\n{profile.read_text()}")
        events = map(json.loads, record.read_text().splitlines())
        launches = [event for event in events if event["event"] == "counts"]
        names = (field.name for field in dataclasses.fields(Executed))
        return Executed(*(sum(launch[name] for launch in launches) for name in names))

    def print(self, pool: ThreadPoolExecutor) -> None:
        options = self.options
        languages = sorted({row.language for row in self.rows})
        forms = [*languages, "shipped-twins"]
        if options.llvm19 and "cpp" in languages:
            forms.append("peer")
        list(pool.map(self.build, [*forms, "twins"]))
        self.print_static(dict(zip(forms, pool.map(self.read, forms), strict=True)))
        if not options.static:
            runs = [*self.rows, *{Row(row.kernel, "twins") for row in self.rows}]
            self.print_executed(dict(zip(runs, pool.map(self.simulate, runs), strict=True)))

    def print_static(self, images: dict[str, dict[str, Code]]) -> None:
        compiler = builds.twin_compiler(self.options.build, self.arch)
        peer = "; in brackets, clang 19" if "peer" in images else ""
        print_heading(
            f"Machine code for {self.arch}: Ferry / the twin from {compiler}{peer}",
            *("Kernel", *map(str.capitalize, STATIC_COLUMNS), "Bounds"),
        )
        for row in self.rows:
            ours = find_kernel(images[row.language], row.kernel)
            twin = images["shipped-twins"][row.kernel]
            cells = pairs(STATIC_COLUMNS, ours, twin)
            if peer and row.language == "cpp":
                theirs = find_kernel(images["peer"], row.kernel)
                for index, column in enumerate(STATIC_COLUMNS):
                    cells[index] += f" ({figure(theirs, column)})"
            print_row(row.title, *cells, self.verdict(static_misses(ours, twin)))

    def print_executed(self, counts: dict[Row, Executed]) -> None:
        print_heading(
            f"Simulated on {self.arch}, {self.options.elements} elements: Ferry / the twin from "
            f"clang {LLVM}. Instructions are those of the IR that warps issue",
            *("Kernel", "Instructions, ratio", *EXECUTED_COLUMNS.values(), "Bounds"),
        )
        for row in self.rows:
            ours, twin = counts[row], counts[Row(row.kernel, "twins")]
            print_row(
                *(row.title, f"{ours.instructions / twin.instructions:.2f}"),
                *(*pairs(EXECUTED_COLUMNS, ours, twin), self.verdict(executed_misses(ours, twin))),
            )

    def verdict(self, misses: list[str]) -> str:
        self.misses += len(misses)
        return f"**missed**: {', '.join(misses)}" if misses else "held"


def pairs(columns: Iterable[str], ours: object, twin: object) -> list[str]:
    return [
        figure(ours, column) + ("" if column == "mode" else f" / {figure(twin, column)}")
        for column in columns
    ]


def figure(counts: object, column: str) -> str:
    value = getattr(counts, column)
    return "unknown" if value is None else str(value)


def find_kernel(image: dict[str, Code], name: str) -> Code:
    """Where a kernel has a variant that carries a struct as parameters, the host launches that."""
    pattern = re.compile(rf"__omp_offloading_\w+?_\w+?(_|\d){name}(_|E.*)_?l\d+(_carrying)?")
    return image[max(filter(pattern.fullmatch, image), key=len)]


def folder(text: str) -> Path:
    if not Path(text).is_dir():
        raise argparse.ArgumentTypeError(f"'{text}' is not a folder")
    return Path(text).resolve()


def size(text: str) -> int:
    if not text.isdecimal() or int(text) not in (2**power for power in range(12, 29)):
        raise argparse.ArgumentTypeError(f"'{text}' is not a power of two from 4096 to {2**28}")
    return int(text)


def parse_options(words: Sequence[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./dev bench kernels", description=__doc__)
    add = parser.add_argument
    add("kernels", nargs="*", metavar="KERNEL", help=f"default: {', '.join(KERNELS)}")
    add("--arch", action="append", help="default: sm_90 and gfx90a, as far as Ferry has them")
    add("--language", action="append", choices=("cpp", "fortran"), help="default: both")
    add("--elements", type=size, default=2**20, help="default: %(default)s")
    add("--static", action="store_true", help="only read the machine code, and run nothing")
    add("--flags", type=shlex.split, default=[], help="more for ferry-c++, such as --flags=-g")
    add("--build", type=folder, default=BUILD, help="the build whose compilers and runtime to take")
    add(
        "--tools", type=folder, default=BUILD, help="the build whose simulator and launcher to take"
    )
    add("--llvm19", type=folder, help=f"the folder of LLVM 19's {builds.PEER_RUNTIME}")
    add("--keep", type=Path, metavar="DIR", help="leave the images and each run's profile there")
    options = parser.parse_args(words)

    if unknown := set(options.kernels) - set(KERNELS):
        parser.error(f"there is no kernel {', '.join(sorted(unknown))}; see --help")
    has_flang = shutil.which(os.environ.get("FERRY_FLANG") or f"flang-{LLVM}")
    options.language = options.language or ["cpp", *(["fortran"] if has_flang else [])]
    if options.language == ["fortran"] and not set(options.kernels or KERNELS) & {*FORTRAN_KERNELS}:
        parser.error(f"the kernels in Fortran are {', '.join(FORTRAN_KERNELS)}")
    drivers = options.tools / "lib/ferry/simulator"
    options.arch = options.arch or [arch for arch in DRIVERS if (drivers / DRIVERS[arch]).exists()]
    if not options.arch:
        parser.error(f"there is no simulator in {drivers}; run ./dev build")
    unpacked = BUILD.parent / ".deps/libomp-19/usr/lib/llvm-19/lib"
    if shutil.which(builds.PEER_COMPILER) and (unpacked / builds.PEER_RUNTIME).exists():
        options.llvm19 = options.llvm19 or unpacked
    return options


def main() -> None:
    options = parse_options(sys.argv[1:])
    misses = 0
    with (
        tempfile.TemporaryDirectory() as scratch,
        ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool,
    ):
        for arch in options.arch:
            comparison = Comparison(options, arch, (options.keep or Path(scratch)).resolve())
            try:
                comparison.print(pool)
            except (OSError, subprocess.CalledProcessError, WrongResultError) as error:
                sys.exit(f"bench: error: {error}")
            misses += comparison.misses
    print(f"\nBounds missed: {misses}.")
    if not options.llvm19:
        print("Clang 19 and its device runtime are not installed; see --llvm19.")
    if not options.static:
        print("Every result is that of serial code.")


if __name__ == "__main__":
    main()
