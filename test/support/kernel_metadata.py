"""Checks what real machine code says of its kernels against what the plugins assume.

usage: kernel_metadata.py PROGRAM ARCH...

Prints a line for each kernel, and stops at the first assumption that does not hold.
"""

import re
import struct
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import yaml  # type: ignore[import]
from gpu_image import Image

KERNEL = re.compile(r"(__omp_offloading_[^_]+_[^_]+_(.+)_l\d+)_kernel_environment")
ARGUMENT_BYTES = 8
MAX_BLOCK_SIZE = 1024
# So many threads fit an NVIDIA multiprocessor, even with the most registers that each can have.
ALWAYS_FITS = 256

# The offset and size of each hidden argument that the AMDGPU plugin fills, or for which zero is
# right. Any other asks for a service that the plugin does not give.
HIDDEN_ARGUMENTS = {
    **{f"block_count_{axis}": (4 * i, 4) for i, axis in enumerate("xyz")},
    **{f"group_size_{axis}": (12 + 2 * i, 2) for i, axis in enumerate("xyz")},
    **{f"remainder_{axis}": (18 + 2 * i, 2) for i, axis in enumerate("xyz")},
    **{f"global_offset_{axis}": (40 + 8 * i, 8) for i, axis in enumerate("xyz")},
    "grid_dims": (64, 2),
    "dynamic_lds_size": (120, 4),
    "queue_ptr": (200, 8),
}
HIDDEN_BYTES = 256


@dataclass(frozen=True)
class Kernel:
    arguments: list[tuple[int, int]]  # The offset and size of each explicit one.
    shared_bytes: int
    max_shared_bytes: int
    wave_size: int
    block_limit: int | None


def expect(actual: object, expected: object, what: str) -> None:
    if actual != expected:
        sys.exit(f"error: {what} is {actual}, not {expected}")


def cubin_attributes(info: bytes) -> Iterator[tuple[int, bytes]]:
    """A record is a format, an attribute and 2 bytes: its value, or in format 4 its size."""
    while info:
        form, attribute, size = struct.unpack_from("<BBH", info)
        end = 4 + size if form == 4 else 4
        yield attribute, info[4:end] if form == 4 else info[2:4]
        info = info[end:]


def cubin_kernel(image: Image, arch: str, name: str) -> Kernel:
    max_threads, parameter, parameter_bytes = 0x05, 0x17, 0x19
    header = image.elf["ElfHeader"]
    shift = 8 if header["Ident"]["ABIVersion"] >= 8 else 0
    expect(f"sm_{header['Flags']['Value'] >> shift & 0xFF}", arch, "the cubin's architecture")

    attributes = list(cubin_attributes(image.section(f".nv.info.{name}")))
    parameters = sorted(
        struct.unpack("<4xHHI", value) for kind, value in attributes if kind == parameter
    )
    single = dict(attributes)
    (total,) = struct.unpack("<H", single[parameter_bytes])
    expect(total, ARGUMENT_BYTES * len(parameters), f"the size of the parameters of {name}")
    return Kernel(
        arguments=[(offset, flags >> 18) for _, offset, flags in parameters],
        shared_bytes=image.section_size(f".nv.shared.{name}"),
        max_shared_bytes=48 * 1024,
        wave_size=32,
        block_limit=struct.unpack_from("<I", single[max_threads])[0]
        if max_threads in single
        else None,
    )


def check_hidden_arguments(name: str, metadata: dict[str, Any], start: int) -> None:
    for argument in metadata[".args"]:
        kind = argument[".value_kind"]
        if kind.startswith("hidden_"):
            place = (argument[".offset"] - start, argument[".size"])
            expect(place, HIDDEN_ARGUMENTS.get(kind.removeprefix("hidden_")), f"{kind} of {name}")
    size = metadata[".kernarg_segment_size"]
    expect(start <= size <= start + HIDDEN_BYTES, True, f"that {size} bytes suit {name}")
    expect(metadata[".kernarg_segment_align"] <= 16, True, f"that 16-aligned blocks suit {name}")


def check_descriptor(name: str, metadata: dict[str, Any], descriptor: bytes) -> None:
    """The plugin and the hardware read this, and not the metadata."""
    shared, private, arguments, properties = struct.unpack("<III44xH6x", descriptor)
    for key, value in {
        ".group_segment_fixed_size": shared,
        ".private_segment_fixed_size": private,
        ".kernarg_segment_size": arguments,
        ".wavefront_size": 32 if properties & 1 << 10 else 64,
        ".uses_dynamic_stack": bool(properties & 1 << 11),
    }.items():
        expect(value, metadata[key], f"{key} in the descriptor of {name}")


def code_object_kernel(image: Image, arch: str, name: str) -> Kernel:
    # A link on several cores leaves a note for each of its pieces.
    notes = image.elf["NoteSections"][0]["NoteSection"]["Notes"]
    pieces = [yaml.safe_load(note["AMDGPU Metadata"]) for note in notes]
    for piece in pieces:
        expect(piece["amdhsa.target"], f"amdgcn-amd-amdhsa--{arch}", "the code object's target")
    kernels = (each for piece in pieces for each in piece["amdhsa.kernels"])
    (metadata,) = (each for each in kernels if each[".name"] == name)

    explicit = [each for each in metadata[".args"] if not each[".value_kind"].startswith("hidden_")]
    check_hidden_arguments(name, metadata, ARGUMENT_BYTES * len(explicit))
    check_descriptor(name, metadata, image.variables()[f"{name}.kd"])
    return Kernel(
        arguments=[(each[".offset"], each[".size"]) for each in explicit],
        shared_bytes=metadata[".group_segment_fixed_size"],
        max_shared_bytes=64 * 1024,
        wave_size=metadata[".wavefront_size"],
        block_limit=metadata[".max_flat_workgroup_size"],
    )


def check(name: str, kernel: Kernel, environment: bytes) -> int:
    """Returns the most threads that the kernel gets."""
    packed = [(ARGUMENT_BYTES * i, ARGUMENT_BYTES) for i in range(max(len(kernel.arguments), 1))]
    expect(kernel.arguments, packed, f"the layout of the arguments of {name}")
    expect(kernel.shared_bytes <= kernel.max_shared_bytes, True, f"that {name} fits shared memory")
    # The runtime sizes a launch by the kernel's environment.
    (max_threads,) = struct.unpack_from("<i", environment, 8)
    allowed: int = max_threads if max_threads > 0 else MAX_BLOCK_SIZE
    if kernel.block_limit is None:
        expect(allowed <= ALWAYS_FITS, True, f"that {name} needs no block limit")
    else:
        expect(kernel.block_limit, allowed, f"the block limit of {name}")
    return allowed


def main(program: str, *architectures: str) -> None:
    for arch in architectures:
        image = Image(program, arch)
        read = cubin_kernel if arch.startswith("sm_") else code_object_kernel
        lines = []
        for symbol, environment in image.variables().items():
            if match := KERNEL.fullmatch(symbol):
                kernel = read(image, arch, match[1])
                threads = check(match[1], kernel, environment)
                lines.append(
                    f"{arch} {match[2]}: {len(kernel.arguments)} arguments, "
                    f"waves of {kernel.wave_size}, at most {threads} threads, "
                    f"{kernel.shared_bytes} shared bytes"
                )
        expect(bool(lines), True, f"that the {arch} image has a kernel")
        print(*sorted(lines), sep="\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
