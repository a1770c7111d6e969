"""The static counts of kernels' machine code. They leave out the functions that a kernel calls."""

import json
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

from measure import LLVM


@dataclass(frozen=True)
class Code:
    mode: str
    instructions: int
    registers: int
    # None if the linker could not add it up.
    stack: int | None
    shared: int
    # On NVIDIA, with the memory barriers.
    barriers: int
    calls: int


def output_of(*command: str | Path) -> str:
    return subprocess.check_output(command, text=True)


def nvidia_opcodes(image: Path) -> dict[str, list[str]]:
    opcode = re.compile(r"/\*[0-9a-f]{4,}\*/\s+(?:@!?\w+\s+)?([A-Z]\w*)")
    functions = output_of("cuobjdump", "-sass", image).split("Function : ")[1:]
    return {text.split()[0]: opcode.findall(text) for text in functions}


def amd_opcodes(image: Path) -> dict[str, list[str]]:
    functions = re.findall(
        r"<(\S+)>:\n((?:\t.*\n)+)", output_of(f"llvm-objdump-{LLVM}", "-d", image)
    )
    return {name: re.findall(r"^\t(\w+)", text, re.MULTILINE) for name, text in functions}


def extract_image(library: Path) -> Path:
    """The library holds one."""
    section, image = library.with_suffix(".offloading"), library.with_suffix(".image")
    output_of(
        f"llvm-objcopy-{LLVM}", f"--dump-section=.llvm.offloading={section}", library, "/dev/null"
    )
    output_of(f"llvm-offload-binary-{LLVM}", section, f"--image=file={image}")
    return image


def read_kernels(ferry: Path, image: Path) -> dict[str, Code]:
    """By their symbols. The image is a cubin or an AMD code object."""
    (described,) = json.loads(output_of(ferry, "info", "--json", image))["images"]
    opcodes = (nvidia_opcodes if described["arch"].startswith("sm_") else amd_opcodes)(image)
    kernels = {}
    for name, resources in described["resources"].items():
        code = [word for word in opcodes[name] if word not in ("NOP", "s_nop", "s_code_end")]
        kernels[name] = Code(
            **{key: resources[key] for key in ("mode", "registers", "stack", "shared")},
            instructions=len(code),
            barriers=sum(map(code.count, ("BAR", "MEMBAR", "s_barrier"))),
            calls=code.count("CALL") + code.count("s_swappc_b64"),
        )
    return kernels
