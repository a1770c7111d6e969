"""Prints each GPU kernel's function and execution mode, as the linked image records them."""

import json
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

ENVIRONMENT_SYMBOL = re.compile(r"__omp_offloading_[^_]+_[^_]+_(.+)_l\d+_kernel_environment")


def environments(cubin: Path) -> Iterator[tuple[str, bytes]]:
    listing = subprocess.check_output(
        ["llvm-readobj", "--elf-output-style=JSON", "--sections", "--symbols", cubin]
    )
    elf = json.loads(listing)[0]
    contents = cubin.read_bytes()
    for entry in elf["Symbols"]:
        symbol = entry["Symbol"]
        if match := ENVIRONMENT_SYMBOL.fullmatch(symbol["Name"]["Name"]):
            section = elf["Sections"][symbol["Section"]["Value"]]["Section"]
            start = section["Offset"] + symbol["Value"] - section["Address"]
            yield match[1], contents[start : start + symbol["Size"]]


def describe(environment: bytes) -> str:
    uses_runtime_machine, _, mode = environment[:3]
    owner = "the runtime's" if uses_runtime_machine else "its own"
    return {1: f"generic, on {owner} state machine", 2: "SPMD", 3: "generic-SPMD"}[mode]


def main(program: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        cubin = Path(folder) / "image.cubin"
        subprocess.run(
            ["llvm-offload-binary", program, f"--image=file={cubin},triple=nvptx64-nvidia-cuda"],
            check=True,
        )
        for function, environment in sorted(environments(cubin)):
            print(f"{function}: {describe(environment)}")


if __name__ == "__main__":
    main(sys.argv[1])
