"""Configures lit. The tests under test/lit form one suite per target; GoogleTest forms the rest."""

import atexit
import functools
import json
import os
import platform
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import lit.formats

sys.path.append(str(Path(__file__).resolve().parents[2] / "utils/dev"))
from plain_clang import LLVM, WITH_DEVICE_RUNTIME, PlainClang, gpu_options

TIMEOUT_SECONDS = 300
ROCM_VARIABLES = ("FERRY_ROCM_ROOT", "ROCM_PATH")
HOST_TRIPLES = {"x86_64": "x86_64-pc-linux-gnu", "aarch64": "aarch64-unknown-linux-gnu"}
WARNINGS = "-Wall -Wextra -Werror"
# Without these suites, every mode still runs on each vendor, and each wave size in some mode.
ONLY_EXHAUSTIVE = re.compile(r"sim-gfx90a-check|sim-gfx1100-(lazy|eager)|clang-.*")
# What a usual run leaves out of a suite. Another has it on the same vendor or in the same mode.
REPEATED: dict[str, list[str]] = {
    "sim-gfx1100-check": [
        *("deferred", "fortran", "jit", "life", "mapping", "runtime", "tools", "trust"),
        *("captures.c", "containers.cpp", "last_iteration.cpp", "llvm_host_runtime.test", "math.c"),
        *("reduction_lengths.c", "reduction_objects.cpp", "reduction_types.c"),
        *("shared_variables.cpp", "stack_atomics.cpp", "tasks.cpp"),
    ],
    "sim-gfx90a-lazy": [
        "dependencies.test",
        "eigen.cpp",
        "random_numbers.cpp",
        "ways_to_build.test",
    ],
    "host-address": ["nested_mappers.c"],
}
# The suites of a quick run, and the slow folders that it leaves out of each.
QUICK: dict[str, list[str]] = {
    "host": ["building", "install", "jit", "wrappers"],
    "sim-sm_90-lazy": [
        "building",
        "bundle",
        "check",
        "concurrency",
        "device",
        "jit",
        "trust",
        "wrappers",
    ],
    "conformance": [],
    "conformance-sim-gfx90a-lazy": [],
}


@dataclass(frozen=True)
class Build:
    source: Path
    root: Path
    llvm: Path
    tools: Path  # LLVM's, for this machine.
    processor: str
    cuda: str  # Empty without a toolkit.
    hsa: bool

    @property
    def is_emulated(self) -> bool:
        return self.processor != platform.machine()

    @property
    def simulator_lib(self) -> Path:
        return self.root / "lib/ferry/simulator"

    @property
    def has_rocm_libraries(self) -> bool:
        named = [os.environ[name] for name in ROCM_VARIABLES if os.environ.get(name)]
        roots = [*map(Path, named), self.source / ".deps/rocm/lib", Path("/opt/rocm")]
        return any((root / "amdgcn/bitcode/ocml.bc").exists() for root in roots)


@dataclass(frozen=True)
class Target:
    arch: str
    features: set[str]
    environment: dict[str, str] = field(default_factory=dict)
    launcher: str = ""
    # It builds the tests in place of the wrappers.
    clang: PlainClang | None = None

    @property
    def vendor(self) -> str:
        return "host" if self.arch == "host" else "amd" if self.arch[:3] == "gfx" else "nvidia"

    def triple(self, build: Build) -> str:
        of_gpus = {"amd": "amdgcn-amd-amdhsa", "nvidia": "nvptx64-nvidia-cuda"}
        return of_gpus.get(self.vendor, HOST_TRIPLES[build.processor])

    @property
    def oldest_arch(self) -> str:
        """The one from whose IR the JIT reaches this target."""
        if self.vendor == "amd":
            return "gfx900" if self.warp_size == 64 else "gfx1010"
        return "sm_75" if self.vendor == "nvidia" else self.arch

    @property
    def warp_size(self) -> int:
        return 64 if self.arch.startswith("gfx9") else 32


def host_target() -> Target:
    return Target("host", {"once", "two-devices"}, {"FERRY_HOST_DEVICES": "2"})


def simulated_target(build: Build, arch: str, mode: str) -> Target:
    """The mode `check` is `lazy` under the checker."""
    if mode == "check":
        lazy = simulated_target(build, arch, "lazy")
        checker = {
            "FERRY_CHECK": "on",
            "FERRY_REUSE_MEMORY": "off",
            "FERRY_TOOLS": str(build.simulator_lib / "checker.so"),
        }
        return Target(arch, lazy.features | {"check"}, lazy.environment | checker)
    environment = {
        "LD_LIBRARY_PATH": str(build.simulator_lib),
        "FERRY_SIMULATE": f"{arch},{arch}",
        "FERRY_SIM_MODE": mode,
    }
    if "FERRY_SEED" in os.environ:
        environment["FERRY_SEED"] = os.environ["FERRY_SEED"]
    return Target(arch, {"gpu", "simulated", mode, "two-devices"}, environment)


def sanitized(build: Build, target: Target, kind: str) -> Target:
    """Runs the same programs on the build of the runtime that is under the sanitizer `kind`."""
    short = {"address": "asan", "thread": "tsan"}[kind]
    (library,) = build.llvm.glob(f"lib/clang/*/lib/linux/libclang_rt.{short}-{build.processor}.so")
    folders = [str(build.root / "test/sanitized" / kind), target.environment.get("LD_LIBRARY_PATH")]
    launcher = [
        "env",
        f"LD_PRELOAD={library}",
        f"LD_LIBRARY_PATH={os.pathsep.join(filter(None, folders))}",
    ]
    if kind == "thread":
        # Archer tells the sanitizer of OpenMP's ordering.
        launcher.append(f"OMP_TOOL_LIBRARIES={build.llvm / 'lib/libarcher.so'}")
        # Archer crashes when threads start nested teams at once, unless libomp keeps those teams
        # for their threads. That happens without Ferry too.
        launcher.append("KMP_HOT_TEAMS_MAX_LEVEL=8")
    environment = {
        # libomp and the drivers are not instrumented, and nobody joins their threads.
        "TSAN_OPTIONS": "ignore_noninstrumented_modules=1 report_thread_leaks=0 halt_on_error=1",
        # With two frames, the suppression covers only what libomp itself allocates.
        "LSAN_OPTIONS": f"suppressions='{build.source}/test/sanitized/leaks.txt' "
        "malloc_context_size=2 print_suppressions=0",
    }
    # A test that needs no target is about the wrappers and the tools, which are built as ever.
    features = target.features - {"once"} | {"sanitized", kind}
    return Target(target.arch, features, target.environment | environment, shlex.join(launcher))


def built_by(build: Build, target: Target, clang: PlainClang) -> Target:
    folders = [str(build.root / "lib"), target.environment.get("LD_LIBRARY_PATH")]
    return replace(
        target,
        features=target.features - {"once"} | {"plain-clang", f"clang-{clang.major}"},
        environment=target.environment
        | {"LD_LIBRARY_PATH": os.pathsep.join(filter(None, folders))},
        clang=clang,
    )


@functools.cache
def runtime_to_link(build: Build, clang: PlainClang) -> Path:
    folder = Path(programs_folder()) / f"clang-{clang.major}"
    clang.write_runtime_to_link(build.root / "lib/libomptarget.so", folder)
    return folder


def plain_command(build: Build, target: Target, clang: PlainClang, driver: str) -> str:
    device = gpu_options(target.arch, build.cuda)
    if target.vendor == "host":
        device = [f"-fopenmp-targets={target.triple(build)}"]
    return shlex.join([*clang.command(driver, runtime_to_link(build, clang)), *device])


def real_gpu_target(build: Build, environment: dict[str, str]) -> Target | None:
    ferry = build.root / "bin/ferry"
    if not ferry.exists():
        return None
    info = subprocess.run(
        [ferry, "info", "--json"], env=environment, check=True, stdout=subprocess.PIPE
    )
    architectures = [
        device["arch"]
        for plugin in json.loads(info.stdout)["plugins"]
        if plugin["name"] != "host"
        for device in plugin["devices"]
        if "simulated" not in device["name"]
    ]
    if not architectures:
        return None
    has_twin = architectures[1:2] == architectures[:1]
    return Target(architectures[0], {"gpu", "real-gpu"} | ({"two-devices"} if has_twin else set()))


@functools.cache
def mpi_flags() -> str:
    """Empty without Open MPI."""
    if not (shutil.which("mpicc.openmpi") and shutil.which("mpirun.openmpi")):
        return ""
    return " ".join(
        subprocess.check_output(["mpicc.openmpi", f"--showme:{step}"], text=True).strip()
        for step in ("compile", "link")
    )


def substitutions(build: Build, target: Target) -> list[tuple[str, str]]:
    def quoted(path: Path | str) -> str:
        return shlex.quote(str(path))

    cc = quoted(build.root / "bin/ferry-cc")
    cxx = quoted(build.root / "bin/ferry-c++")
    flang = quoted(build.root / "bin/ferry-flang")
    flags = f"--offload-arch={target.arch} {WARNINGS}"
    reuse = quoted(build.source / "test/support/compile_once.sh")
    values = {
        "%compile": f"{reuse} {cc} {flags}",
        "%compile-cxx": f"{reuse} {cxx} -std=c++20 {flags}",
        "%compile-fortran": f"{reuse} {flang} --offload-arch={target.arch} -Werror",
        # The target's settings are in the environment, so that a test can override them.
        "%run": target.launcher,
        "%check": f"{quoted(build.root / 'bin/ferry')} run --simulate {target.arch} --check",
        "%arch": target.arch,
        "%oldest-arch": target.oldest_arch,
        "%mpi-flags": mpi_flags(),
        "%triple": target.triple(build),
        "%warp-size": str(target.warp_size),
        "%ferry": quoted(build.root / "bin/ferry"),
        "%ferry-cc": cc,
        "%ferry-c++": cxx,
        "%ferry-flang": flang,
        "%ferry-lib": quoted(build.root / "lib"),
        "%simulator-lib": quoted(build.simulator_lib),
        "%clang": quoted(build.llvm / "bin/clang"),
        "%llvm-lib": quoted(build.llvm / "lib"),
        "%cuda": quoted(build.cuda),
        # The toolkit's own libraries, whose place the simulator's take at run time.
        "%cuda-flags": shlex.join(
            [f"-I{build.cuda}/include", f"-L{build.cuda}/lib64", f"-L{build.cuda}/lib"]
        ),
        "%python": quoted(sys.executable),
        "%examples": quoted(build.source / "examples"),
        "%source": quoted(build.source),
        "%build": quoted(build.root),
        "%support": quoted(build.source / "test/support"),
    }
    if (oldest := PlainClang(WITH_DEVICE_RUNTIME)).is_installed():
        values["%clang-19"] = plain_command(build, target, oldest, "clang")
    values["%plain-clang"] = plain_command(build, target, target.clang or PlainClang(LLVM), "clang")
    if target.clang:
        values["%compile"] = values["%plain-clang"] + " -w"
        values["%compile-cxx"] = (
            plain_command(build, target, target.clang, "clang++") + " -std=c++20 -w"
        )
    # Longest first, since some names begin with others.
    return [(re.escape(name), values[name]) for name in sorted(values, key=len, reverse=True)]


@functools.cache
def programs_folder() -> str:
    """Where compile_once.sh keeps programs. It lasts for one run of lit, so none is ever stale."""
    folder = tempfile.mkdtemp(prefix="ferry-test-programs-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return folder


def configure_programs(config: Any, build: Build, target: Target) -> None:
    config.test_format = lit.formats.ShTest()
    config.test_source_root = str(build.source / "test/lit")
    config.suffixes = [".c", ".cpp", ".f90", ".test"]
    config.environment.update(target.environment, TEST_PROGRAMS=programs_folder())
    # A region that fell back to the host would let most tests pass.
    config.environment["OMP_TARGET_OFFLOAD"] = "mandatory"
    if "real-gpu" not in target.features:
        # It has no kernel's files, so the wrappers find no GPU that the machine may have.
        config.environment["FERRY_SYSTEM_ROOT"] = programs_folder()
    config.substitutions.extend(substitutions(build, target))
    config.available_features.update(target.features, [target.vendor, "threads", build.processor])
    if "thread" in target.features:
        config.limit_to_features = {"threads"}
    if target.warp_size == 64:
        config.available_features.add("wave64")
    if mpi_flags():
        config.available_features.add("mpi")
    if build.cuda:
        config.available_features.add("cuda")
    for library in ("cudart", "cublas"):
        if (build.simulator_lib / f"lib{library}.so").exists():
            config.available_features.add(library)
    if shutil.which("gdb"):
        config.available_features.add("gdb")
    if build.hsa:
        config.available_features.add("hsa")
    if build.hsa and build.has_rocm_libraries:
        config.available_features.add("rocm-libs")
    if build.is_emulated:
        config.available_features.add("emulated")
    elif PlainClang(WITH_DEVICE_RUNTIME).is_installed():
        config.available_features.add("has-clang-19")
    if (build.llvm / "bin/flang").exists():
        config.available_features.add("flang")
    if (build.llvm / "lib" / PlainClang(LLVM).runtime_name).exists():
        config.available_features.add("llvm-runtime")


def configure_google_tests(config: Any, build: Build, conformance: bool) -> None:
    programs = (path.name for path in (build.root / "test/bin").glob("*-test"))
    config.test_format = lit.formats.GoogleTest(".", "")
    config.test_format.test_suffixes = {
        name for name in programs if (name == "conformance-test") == conformance
    } or {"no-such-test"}
    config.test_source_root = config.test_exec_root = str(build.root / "test/bin")


def run_only(config: Any, *folders: str) -> None:
    others = Path(config.test_source_root).iterdir()
    config.excludes += [each.name for each in others if each.name not in folders]


def is_left_out(suite: str, extent: str) -> bool:
    # `./dev test --all` installs them.
    if suite.startswith("clang-") and not PlainClang(int(suite.split("-")[1])).is_installed():
        return True
    return {
        "quick": suite not in QUICK,
        "usual": bool(ONLY_EXHAUSTIVE.fullmatch(suite)),
        "exhaustive": False,
    }[extent]


def configure(config: Any, suite: str, build: Build, extent: str) -> None:
    """Fills in lit's `config` for one of the suites that test/CMakeLists.txt lists.

    `extent` is quick, usual or exhaustive. It chooses the suites, and is a feature of each.
    """
    config.name = suite
    config.test_exec_root = str(build.root / "test/suites" / suite)
    config.available_features.add(extent)
    slow = {"quick": QUICK, "usual": REPEATED}.get(extent, {}).get(suite, [])
    config.excludes = ["Inputs", *slow]
    # lit passes on few of the caller's variables, and no OMP_* or FERRY_* setting.
    config.environment["PATH"] = f"{build.tools}{os.pathsep}{config.environment['PATH']}"
    config.environment["FERRY_CACHE_DIR"] = f"{programs_folder()}/cache"
    config.environment["ASAN_OPTIONS"] = "allocator_may_return_null=1"
    visibility = () if "sim" in suite else ("CUDA_VISIBLE_DEVICES", "ROCR_VISIBLE_DEVICES")
    for name in (*visibility, *ROCM_VARIABLES, "QEMU_PAGESIZE"):
        if name in os.environ:
            config.environment[name] = os.environ[name]

    match suite.split("-"):
        case ["all"]:
            config.test_source_root = config.test_exec_root = str(build.root / "test/suites")
        case _ if is_left_out(suite, extent):
            config.test_source_root = config.test_exec_root
            config.test_format = None
        case ["host"]:
            configure_programs(config, build, host_target())
        case ["host", kind]:
            configure_programs(config, build, sanitized(build, host_target(), kind))
        case ["sim", arch, "thread"]:
            configure_programs(
                config, build, sanitized(build, simulated_target(build, arch, "lazy"), "thread")
            )
        case ["sim", arch, mode]:
            configure_programs(config, build, simulated_target(build, arch, mode))
        case ["clang", major, *simulated]:
            clang = PlainClang(int(major))
            device = simulated_target(build, simulated[0], "lazy") if simulated else host_target()
            configure_programs(config, build, built_by(build, device, clang))
            # On a GPU, the tests of concurrency are about Ferry's own device runtime.
            run_only(config, "life", "mapping", *([] if simulated else ["concurrency"]))
        case ["gpu"]:
            if target := real_gpu_target(build, config.environment):
                configure_programs(config, build, target)
            else:
                config.test_source_root = config.test_exec_root
                config.test_format = None
        case ["unit"]:
            configure_google_tests(config, build, conformance=False)
        case ["conformance"]:
            configure_google_tests(config, build, conformance=True)
        case ["conformance", "sim", arch, mode]:
            configure_google_tests(config, build, conformance=True)
            config.environment.update(simulated_target(build, arch, mode).environment)
        case _:
            raise ValueError(f"no test suite is named '{suite}'")
