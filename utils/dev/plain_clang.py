"""Builds programs as a user of each supported clang does, without Ferry's wrappers."""

from dataclasses import dataclass
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
DEPS = SOURCE / ".deps"
# The one that the wrappers run.
LLVM = int((SOURCE / "cmake/llvm-major").read_text())
# Debian's has a device runtime for both vendors.
WITH_DEVICE_RUNTIME = 19
DEVICE_RUNTIME = DEPS / "libomp-19/usr/lib/llvm-19/lib"


@dataclass(frozen=True)
class PlainClang:
    major: int

    @property
    def prefix(self) -> Path:
        from_debian = self.major in (WITH_DEVICE_RUNTIME, LLVM)
        return Path(f"/usr/lib/llvm-{self.major}") if from_debian else DEPS / f"clang-{self.major}"

    @property
    def runtime_name(self) -> str:
        return f"libomptarget.so.{self.major}.1"

    def is_installed(self) -> bool:
        has_libomp = self.major != WITH_DEVICE_RUNTIME or DEVICE_RUNTIME.exists()
        return has_libomp and (self.prefix / "bin/clang++").exists()

    def write_runtime_to_link(self, ferry: Path, folder: Path) -> None:
        """Gives Ferry's library this clang's name, which is what programs then ask for."""
        own, wanted = PlainClang(LLVM).runtime_name.encode(), self.runtime_name.encode()
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "libomptarget.so").write_bytes(ferry.read_bytes().replace(own, wanted))
        if self.major == 20:
            # It links this for any device, and conda-forge has none.
            (folder / "libomptarget.devicertl.a").write_text("!<arch>\n")

    def command(self, driver: str, runtime_folder: Path) -> list[str]:
        """`driver` is clang or clang++. The options for a device are still to come."""
        if self.major == WITH_DEVICE_RUNTIME:
            # Its libomp.so leads to the installed package's library.
            own = [f"-isystem{DEVICE_RUNTIME}/clang/19/include", f"-L{DEVICE_RUNTIME}"]
            own.append(f"-L/usr/lib/llvm-{LLVM}/lib")
        elif self.major == LLVM:
            own = []
        else:
            # The system's C and C++ libraries, and this clang's libomp.
            own = ["--no-default-config", "--gcc-toolchain=/usr", "--ld-path=/usr/bin/ld"]
            own += [f"-idirafter{self.prefix}/include", f"-L{self.prefix}/lib"]
            own += [f"-Wl,--enable-new-dtags,-rpath,{self.prefix}/lib"]
        if self.major == 20:
            # It asks for link-time optimization, for which its ld has no plugin.
            own.append("-Wl,--device-compiler=-fuse-ld=lld")
        quiet = "-Wno-unused-command-line-argument"
        return [f"{self.prefix}/bin/{driver}", "-fopenmp", quiet, f"-L{runtime_folder}", *own]


def gpu_options(architectures: str, cuda: str) -> list[str]:
    """For the clang WITH_DEVICE_RUNTIME. The simulator runs the IR that the image then holds."""
    options = [f"--offload-arch={architectures}", "-foffload-lto"]
    options.append("-Wl,--offload-opt=-lto-embed-bitcode=optimized")
    # Its link crashes on the device runtime unless it optimizes.
    options.append("-Wl,--opt-level=O2")
    if architectures.startswith("sm_"):
        return [*options, f"--cuda-path={cuda}", "-Wno-unknown-cuda-version"]
    return [*options, f"--rocm-device-lib-path={DEPS}/rocm/lib/amdgcn/bitcode"]
