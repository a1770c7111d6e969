"""Builds the sources in kernels/ for a GPU. A compiler that fails raises CalledProcessError."""

import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path

from measure import LLVM

SOURCES = Path(__file__).resolve().parent / "kernels"
CPP_SOURCES = (SOURCES / "kernels.cpp", SOURCES / "weight.cpp")
TWINS = SOURCES / "kernels.cu"
LIBRARY_FLAGS = ("-O3", "-fPIC", "-shared")
CPP_ARGUMENTS = ("-fopenmp-version=52", *LIBRARY_FLAGS, *map(str, CPP_SOURCES))
PEER_COMPILER = "clang++-19"
PEER_RUNTIME = "libomptarget.devicertl.a"


def is_nvidia(arch: str) -> bool:
    return arch.startswith("sm_")


def toolkit_of(build: Path) -> Path:
    return Path((build / "cuda-toolkit").read_text())


def toolkit_flags(build: Path, arch: str) -> list[str]:
    if not is_nvidia(arch):
        return []
    return [f"--cuda-path={toolkit_of(build)}", "-Wno-unknown-cuda-version"]


def compile_to(output: Path, *command: str | Path) -> Path:
    subprocess.run([*command, "-o", output], check=True)
    return output


def build_cpp(build: Path, arch: str, output: Path, flags: Sequence[str] = ()) -> Path:
    compiler = (build / "bin/ferry-c++", f"--offload-arch={arch}")
    return compile_to(output, *compiler, *CPP_ARGUMENTS, *flags)


def build_fortran(build: Path, arch: str, output: Path) -> Path:
    compiler = (build / "bin/ferry-flang", f"--offload-arch={arch}")
    return compile_to(output, *compiler, *LIBRARY_FLAGS, SOURCES / "kernels.f90")


def build_with_peer(build: Path, arch: str, runtime_folder: Path, output: Path) -> Path:
    """The library is only for reading, since LLVM 19's host runtime fails on the simulator."""
    return compile_to(
        output,
        *(PEER_COMPILER, "-fopenmp", f"--offload-arch={arch}"),
        *("-foffload-lto", "-nogpuinc", "-nogpulib", "-nostdlib", "-w"),
        *toolkit_flags(build, arch),
        *CPP_ARGUMENTS,
        runtime_folder / PEER_RUNTIME,
    )


def clang_on_twins(build: Path, arch: str) -> list[str]:
    language = ("-xcuda",) if is_nvidia(arch) else ("-xhip", "--no-gpu-bundle-output")
    return [
        *(f"clang-{LLVM}", "-O3", "-std=c++20", f"--offload-arch={arch}", "--cuda-device-only"),
        *("-nogpuinc", "-nogpulib", *toolkit_flags(build, arch), *language),
        *("-c", str(TWINS)),
    ]


def link_with_ir(build: Path, arch: str, source: Path, output: Path) -> Path:
    """Of plain C or IR. The simulator runs an image's IR, which only a link can embed."""
    if is_nvidia(arch):
        target = ("--target=nvptx64-nvidia-cuda", f"-march={arch}")
    else:
        target = ("--target=amdgcn-amd-amdhsa", f"-mcpu={arch}")
    return compile_to(
        output,
        *(f"clang-{LLVM}", *target, *toolkit_flags(build, arch), "-O3", "-flto", "-nogpulib"),
        *("-nostdlib", "-nostdlibinc", "-Wl,-mllvm=-lto-embed-bitcode=optimized"),
        source,
    )


def build_twins_with_ir(build: Path, arch: str, output: Path) -> Path:
    with tempfile.TemporaryDirectory() as scratch:
        bitcode = compile_to(Path(scratch, "twins.bc"), *clang_on_twins(build, arch), "-emit-llvm")
        return link_with_ir(build, arch, bitcode, output)


def find_nvcc(build: Path, arch: str) -> Path | None:
    """A toolkit that has only what clang needs lacks nvcc's own headers."""
    if not is_nvidia(arch):
        return None
    toolkit = toolkit_of(build)
    parts = ("bin/nvcc", "nvvm/bin/cicc", "include/crt/host_config.h")
    return toolkit / parts[0] if all((toolkit / part).exists() for part in parts) else None


def twin_compiler(build: Path, arch: str) -> str:
    return "nvcc" if find_nvcc(build, arch) else f"clang {LLVM}"


def build_twins(build: Path, arch: str, output: Path) -> Path:
    """As their author would ship them."""
    if nvcc := find_nvcc(build, arch):
        return compile_to(output, nvcc, "-O3", "-std=c++20", f"-arch={arch}", "-cubin", TWINS)
    return compile_to(output, *clang_on_twins(build, arch))
