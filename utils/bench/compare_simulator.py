"""Times kernels on the simulator, with and without --check, beside the same work as native code."""

import argparse
import subprocess
import tempfile
from functools import partial
from pathlib import Path

from measure import BUILD, Figures, figures_of, in_turns, print_heading, print_row, ratio, summary

GRIDS = (100, 10000)
KERNEL_COUNTS = (2, 200)


def simulate(arch: str, checks: bool, *arguments: str) -> Figures:
    options = ["--simulate", arch, *(["--check"] if checks else [])]
    return figures_of([BUILD / "bin/ferry", "run", *options, BUILD / "bench/slowdown", *arguments])


def first_launch(arch: str, program: Path) -> float:
    command: list[str | Path] = [BUILD / "bin/ferry", "run", "--simulate", arch, program]
    return figures_of(command, {"FERRY_CACHE_SIZE": "0"})["ms"]


def compare_start_up(arch: str, runs: int) -> None:
    source = Path(__file__).with_name("start_up.cpp")
    with tempfile.TemporaryDirectory() as folder:
        programs = [Path(folder, str(count)) for count in KERNEL_COUNTS]
        for program in programs:
            flags = ["-O3", "-g", f"--offload-arch={arch}", f"-DFERRY_KERNELS={program.name}"]
            subprocess.run([BUILD / "bin/ferry-c++", *flags, source, "-o", program], check=True)
        few, many = in_turns(runs, *(partial(first_launch, arch, each) for each in programs))
    print_row(arch, summary(few), summary(many), ratio(many, few))


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev bench simulator", description=__doc__)
    parser.add_argument("--arch", nargs="+", default=["sm_90", "gfx90a"])
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()

    columns = ("Native", "Simulated", "Checked", "Simulated / native", "Checked / simulated")
    print_heading("Nanoseconds an element", "Kernel", "GPU", *columns)
    for kernel in ("triad", "barriers"):
        for arch in options.arch:
            native, plain, checked = [], [], []
            for _ in range(options.runs):
                figures = simulate(arch, False, kernel)
                native.append(figures["native"])
                plain.append(figures["device"])
                checked.append(simulate(arch, True, kernel)["device"])
            times = (summary(native, 2), summary(plain), summary(checked))
            print_row(kernel, arch, *times, ratio(plain, native, 0), ratio(checked, plain))

    sizes = (f"{count} kernels" for count in KERNEL_COUNTS)
    print_heading("Milliseconds for the first launch, with no cache", "GPU", *sizes, "Ratio")
    for arch in options.arch:
        compare_start_up(arch, 3 * options.runs)

    print_heading("Peak memory in MiB", "GPU", *(f"{teams} teams" for teams in GRIDS))
    for arch in options.arch:
        for checks in (False, True):
            peaks = (simulate(arch, checks, "grid", str(teams))["kib"] / 1024 for teams in GRIDS)
            print_row(arch + (", checked" if checks else ""), *(f"{peak:.0f}" for peak in peaks))


if __name__ == "__main__":
    main()
