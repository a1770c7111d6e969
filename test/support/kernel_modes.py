"""Prints each GPU kernel's function and execution mode, as the linked image records them."""

import re
import sys
from collections.abc import Iterator

from gpu_image import Image

ENVIRONMENT_SYMBOL = re.compile(r"__omp_offloading_[^_]+_[^_]+_(.+)_l\d+_kernel_environment")


def environments(image: Image) -> Iterator[tuple[str, bytes]]:
    for name, contents in image.variables().items():
        if match := ENVIRONMENT_SYMBOL.fullmatch(name):
            yield match[1], contents


def describe(environment: bytes) -> str:
    uses_runtime_machine, _, mode = environment[:3]
    owner = "the runtime's" if uses_runtime_machine else "its own"
    return {1: f"generic, on {owner} state machine", 2: "SPMD", 3: "generic-SPMD"}[mode]


def main(program: str, arch: str) -> None:
    for function, environment in sorted(environments(Image(program, arch))):
        print(f"{function}: {describe(environment)}")


if __name__ == "__main__":
    main(*sys.argv[1:])
