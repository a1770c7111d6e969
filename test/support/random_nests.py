"""Compares random nests of OpenMP constructs, on simulated GPUs, with the same code run serially.

Each seed makes one nest. A failure names the seed and prints the nest.
"""

import argparse
import os
import shlex
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import product
from pathlib import Path

from nest_generator import Nest, make_nest

SOURCE = Path(__file__).resolve().parents[2]
HARNESS = SOURCE / "test/lit/Inputs"
SECONDS_A_STEP = 600


def function(name: str, lines: list[str]) -> str:
    body = "".join(f"{line}\n" if line.startswith("#") else f"  {line}\n" for line in lines)
    return (
        f"static void {name}(const unsigned long *In, unsigned long *Out, int Cells) {{\n{body}}}\n"
    )


def program(nests: list[Nest]) -> str:
    parts, table = ['#include "nests.h"\n'], ""
    for each in nests:
        serial = [line for line in each.lines if not line.startswith("#")]
        parts.append(function(f"nest{each.seed}", each.lines))
        parts.append("__attribute__((optnone))\n" + function(f"serial{each.seed}", serial))
        table += f"  {{{each.seed}, {each.cells}, nest{each.seed}, serial{each.seed}}},\n"
    return "\n".join([*parts, f"const struct Nest Nests[] = {{\n{table}  {{0}}}};\n"])


def complaint_of(command: list[str]) -> str | None:
    """What the command printed, if it failed."""
    try:
        ended = subprocess.run(
            command,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=SECONDS_A_STEP,
            env={**os.environ, "OMP_TARGET_OFFLOAD": "mandatory"},
        )
    except subprocess.TimeoutExpired:
        return f"{Path(command[0]).name} did not end"
    return f"{ended.stdout}exit status {ended.returncode}" if ended.returncode else None


@dataclass(frozen=True)
class Failure:
    nests: list[Nest]
    how: str
    output: str

    def __str__(self) -> str:
        seeds = ", ".join(str(each.seed) for each in self.nests)
        output = "\n".join(line[:400] for line in self.output.splitlines()[:12])
        code = function(f"nest{seeds}", self.nests[0].lines) if len(self.nests) == 1 else ""
        return f"FAILED: seed {seeds} ({self.how})\n{output}\n{code}"


@dataclass(frozen=True)
class Trial:
    """One way to build the nests, and the ways to run them."""

    tools: Path
    arch: str
    flags: str
    runs: list[list[str]]

    def failures(self, nests: list[Nest]) -> list[Failure]:
        how = f"{self.arch} {self.flags}"
        with tempfile.TemporaryDirectory() as folder:
            source, binary = Path(folder) / "nests.c", f"{folder}/nests"
            source.write_text(program(nests))
            command = [f"{self.tools}/ferry-cc", "-w", "-fopenmp-version=52", f"-I{HARNESS}"]
            command += [f"--offload-arch={self.arch}", *shlex.split(self.flags)]
            if output := complaint_of(
                [*command, str(source), f"{HARNESS}/nests_main.c", "-o", binary]
            ):
                halves = (
                    [nests[: len(nests) // 2], nests[len(nests) // 2 :]] if len(nests) > 1 else []
                )
                found = [each for half in halves for each in self.failures(half)]
                return found or [Failure(nests, f"building for {how}", output)]
            for options in self.runs:
                run = [
                    f"{self.tools}/ferry",
                    "run",
                    "--simulate",
                    self.arch,
                    *options,
                    "--",
                    binary,
                ]
                if output := complaint_of(run):
                    how = " ".join([how, *options])
                    alone = [(each, complaint_of([*run, str(each.seed)])) for each in nests]
                    found = [Failure([each], how, text) for each, text in alone if text]
                    return found or [Failure(nests, how, output)]
        return []


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=SOURCE / "build", help="holds bin/ferry-cc")
    parser.add_argument("--first", type=int, default=1, help="the first seed")
    parser.add_argument("--count", type=int, default=100, help="the number of nests")
    parser.add_argument("--arch", default="sm_90,gfx90a", help="the GPUs, separated by commas")
    parser.add_argument(
        "--flags",
        action="append",
        help="one build's options, as in --flags=-O0; it may be repeated (default: -O2)",
    )
    parser.add_argument("--check", action="store_true", help="also run under the checker")
    parser.add_argument("--batch", type=int, default=25, help="the nests in one program")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    parser.add_argument("--print", action="store_true", help="only print the nests' program")
    options = parser.parse_args()

    nests = [make_nest(seed) for seed in range(options.first, options.first + options.count)]
    if options.print:
        print(program(nests))
        return 0
    runs: list[list[str]] = [[], ["--check"]] if options.check else [[]]
    trials = [
        Trial(options.build / "bin", arch, flags, runs)
        for arch, flags in product(options.arch.split(","), options.flags or ["-O2"])
    ]
    batches = [nests[at : at + options.batch] for at in range(0, len(nests), options.batch)]
    failed: set[int] = set()
    with ThreadPoolExecutor(options.jobs) as pool:
        jobs = [pool.submit(trial.failures, batch) for batch, trial in product(batches, trials)]
        for job in jobs:
            for each in job.result():
                print(each, flush=True)
                failed.update(nest.seed for nest in each.nests)
    print(f"{len(nests) - len(failed)} of {len(nests)} nests agree with serial code")
    return bool(failed)


if __name__ == "__main__":
    sys.exit(main())
