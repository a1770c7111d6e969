"""Configures lit. The tests under test/lit form one suite per target; GoogleTest forms the rest."""

import json
import os
import re
import shlex
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import lit.formats

TIMEOUT_SECONDS = 300
WARNINGS = "-Wall -Wextra -Werror"


@dataclass(frozen=True)
class Build:
    source: Path
    root: Path
    llvm: Path
    cuda: str  # Empty without a toolkit.

    @property
    def simulator_lib(self) -> Path:
        return self.root / "lib/ferry/simulator"


@dataclass(frozen=True)
class Target:
    arch: str
    features: set[str]
    environment: dict[str, str] = field(default_factory=dict)


def host_target() -> Target:
    return Target("host", {"host", "once", "two-devices"}, {"FERRY_HOST_DEVICES": "2"})


def simulated_target(build: Build, mode: str) -> Target:
    environment = {
        "LD_LIBRARY_PATH": str(build.simulator_lib),
        "FERRY_SIMULATE": "sm_90,sm_90",
        "FERRY_SIM_MODE": mode,
    }
    if "FERRY_SEED" in os.environ:
        environment["FERRY_SEED"] = os.environ["FERRY_SEED"]
    return Target("sm_90", {"gpu", "simulated", mode, "two-devices"}, environment)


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
        if plugin["name"] == "cuda"
        for device in plugin["devices"]
        if "simulated" not in device["name"]
    ]
    if not architectures:
        return None
    has_twin = architectures[1:2] == architectures[:1]
    return Target(architectures[0], {"gpu", "real-gpu"} | ({"two-devices"} if has_twin else set()))


def substitutions(build: Build, target: Target) -> list[tuple[str, str]]:
    def quoted(path: Path | str) -> str:
        return shlex.quote(str(path))

    cc = quoted(build.root / "bin/ferry-cc")
    cxx = quoted(build.root / "bin/ferry-c++")
    flags = f"--offload-arch={target.arch} {WARNINGS}"
    values = {
        "%compile": f"{cc} {flags}",
        "%compile-cxx": f"{cxx} -std=c++20 {flags}",
        # The target's settings are in the environment, so that a test can override them.
        "%run": "",
        "%arch": target.arch,
        "%ferry": quoted(build.root / "bin/ferry"),
        "%ferry-cc": cc,
        "%ferry-c++": cxx,
        "%ferry-lib": quoted(build.root / "lib"),
        "%simulator-lib": quoted(build.simulator_lib),
        "%clang": quoted(build.llvm / "bin/clang"),
        "%llvm-lib": quoted(build.llvm / "lib"),
        "%cuda": quoted(build.cuda),
        "%python": quoted(sys.executable),
        "%examples": quoted(build.source / "examples"),
        "%source": quoted(build.source),
        "%build": quoted(build.root),
        "%support": quoted(build.source / "test/support"),
    }
    # Longest first, since some names begin with others.
    return [(re.escape(name), values[name]) for name in sorted(values, key=len, reverse=True)]


def configure_programs(config: Any, build: Build, target: Target) -> None:
    config.test_format = lit.formats.ShTest()
    config.test_source_root = str(build.source / "test/lit")
    config.suffixes = [".c", ".cpp", ".test"]
    config.excludes = ["Inputs"]
    config.environment.update(target.environment)
    config.substitutions.extend(substitutions(build, target))
    config.available_features.update(target.features)
    if build.cuda:
        config.available_features.add("cuda")
    if (build.llvm / "lib/libomptarget.so.22.1").exists():
        config.available_features.add("llvm-runtime")


def configure_google_tests(config: Any, build: Build, conformance: bool) -> None:
    programs = (path.name for path in (build.root / "test/bin").glob("*-test"))
    config.test_format = lit.formats.GoogleTest(".", "")
    config.test_format.test_suffixes = {
        name for name in programs if (name == "conformance-test") == conformance
    } or {"no-such-test"}
    config.test_source_root = config.test_exec_root = str(build.root / "test/bin")


def configure(config: Any, suite: str, build: Build) -> None:
    """Fills in lit's `config` for one of the suites that test/CMakeLists.txt lists."""
    config.name = suite
    config.test_exec_root = str(build.root / "test/suites" / suite)
    # lit passes on few of the caller's variables, and no OMP_* or FERRY_* setting.
    config.environment["PATH"] = f"{build.llvm / 'bin'}{os.pathsep}{config.environment['PATH']}"
    if "CUDA_VISIBLE_DEVICES" in os.environ and "sim" not in suite:
        config.environment["CUDA_VISIBLE_DEVICES"] = os.environ["CUDA_VISIBLE_DEVICES"]

    match suite.split("-"):
        case ["all"]:
            config.test_source_root = config.test_exec_root = str(build.root / "test/suites")
        case ["host"]:
            configure_programs(config, build, host_target())
        case ["sim", "sm_90", mode]:
            configure_programs(config, build, simulated_target(build, mode))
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
        case ["conformance", "sim", mode]:
            configure_google_tests(config, build, conformance=True)
            config.environment.update(simulated_target(build, mode).environment)
        case _:
            raise ValueError(f"no test suite is named '{suite}'")
