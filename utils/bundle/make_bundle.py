"""Writes a relocatable folder that tests or times Ferry on a machine with only a GPU driver."""

import argparse
import gzip
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

sys.path += [str(Path(__file__).resolve().parents[1] / part) for part in ("bench", "dev")]
import kernel_builds
import lit_tests
from lit_tests import Family, Program, Run
from plain_clang import LLVM, WITH_DEVICE_RUNTIME, PlainClang, gpu_options

HERE = Path(__file__).resolve().parent
SOURCE = HERE.parent.parent
BENCH = SOURCE / "utils/bench"
# So many that launching is a small part of a kernel's time, and that no cache holds an array.
TIMED_ELEMENTS = 2**25
MAX_BYTES = 50 * 2**20
MANIFEST = "manifest.tsv"
# The machine's own C library must match its loader and its driver.
SYSTEM_LIBRARY = re.compile(r"lib(c|m|dl|pthread|rt|cuda)\.so")


class BundleError(Exception):
    pass


def example_program(source: Path) -> Program:
    return Program(("ferry-c++", "-std=c++20"), ("-O2", str(source)))


class Bundle:
    def __init__(self, options: argparse.Namespace) -> None:
        self.build: Path = options.build.resolve()
        self.folder: Path = options.output or self.build / (
            "gpu-benchmarks" if options.benchmarks else "gpu-bundle"
        )
        self.is_of_benchmarks: bool = options.benchmarks
        self.architectures: str = options.arch
        self.families = {Family.of(arch) for arch in self.architectures.split(",")}
        self.only: re.Pattern[str] = options.only
        self.jit: bool = options.jit
        self.programs: dict[Program, str] = {}
        self.rows: list[list[str]] = []

    def write(self) -> None:
        self.clear()
        self.name(Program(("ferry-cc",), ("-O2", str(HERE / "probe.c"))), "probe")
        self.copy(self.build / "bin/ferry", "bin")
        self.copy(self.build / "lib" / PlainClang(LLVM).runtime_name, "lib")
        if self.jit:
            self.copy(self.build / "lib/ferry/jit.so", "lib/ferry")
        if self.is_of_benchmarks:
            self.add_benchmarks()
        else:
            self.add_examples_and_conformance()
            self.add_record()
            self.add_lit_tests()
        with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
            list(pool.map(self.compile, self.programs))
        self.copy_libraries()
        subprocess.run(["strip", "--strip-unneeded", *self.binaries()], check=True)
        shutil.copy(HERE / "run", self.folder)
        shutil.copy(SOURCE / "LICENSE", self.folder)

        # What is only reported may break on purpose, so it goes last.
        self.rows.sort(key=lambda row: row[0] == "report")
        rows = [["architectures", self.architectures], *self.rows]
        (self.folder / MANIFEST).write_text("".join("\t".join(row) + "\n" for row in rows))

    def clear(self) -> None:
        if self.folder.exists() and any(self.folder.iterdir()):
            if not (self.folder / MANIFEST).exists():
                raise BundleError(f"{self.folder} holds other files; choose a new folder")
            shutil.rmtree(self.folder)
        for part in ("bin", "lib"):
            (self.folder / part).mkdir(parents=True)
        (self.folder / MANIFEST).touch()

    def add_examples_and_conformance(self) -> None:
        if self.wants("conformance"):
            self.copy(self.build / "test/bin/conformance-test", "bin")
            self.rows.append(["pass", "conformance", "1", "bin/conformance-test"])
        for example in sorted((SOURCE / "examples").glob("*.cpp")):
            if self.wants(name := f"examples/{example.name}"):
                self.add_run(name, Run(example_program(example), [], [], "pass", 1))

    def add_record(self) -> None:
        """The folder `record` stays behind, for `ferry replay` on another machine."""
        if self.wants("record and replay"):
            program = Program(("ferry-cc",), ("-O2", "-g", str(HERE / "recorded.c")))
            path = self.name(program, "recorded")
            self.copy(self.build / "lib/ferry/replay", "lib/ferry")
            self.rows.append(
                ["pass", "record and replay: kept in record/", "1", "FERRY_RECORD=record", path]
            )
            self.rows.append(
                ["pass", "record and replay: equal results", "1", "lib/ferry/replay", "record"]
            )

    def add_lit_tests(self) -> None:
        for name, plan in lit_tests.find(SOURCE, self.build, *self.families):
            if not self.only.search(name):
                continue
            for run in plan.runs:
                self.add_run(name, run)
            if plan.left_out:
                self.rows.append(["omit", name, plan.left_out])

    def add_benchmarks(self) -> None:
        if self.wants("bench/regions"):
            for name in ("overheads", "throughput"):
                self.name(Program(("ferry-cc",), ("-O2", str(BENCH / f"{name}.c"))), name)
            if self.architectures.startswith("sm_"):
                self.add_raw_cuda()
            shutil.copy(HERE / "bench", self.folder)
            self.rows.append(["pass", "bench/regions", "1", "./bench", "--quick"])
        if self.wants("bench/kernels"):
            self.add_kernels()
        if self.wants("bench/async_copy"):
            product = self.name(example_program(SOURCE / "examples/tiled_product.cpp"), "product")
            self.rows.append(["measure", "async_copy", "1", product, "4096", "5"])

    def add_raw_cuda(self) -> None:
        self.copy(self.build / "utils/bench/raw-cuda", "bin")
        kernels = self.folder / "bin/raw-cuda.kernels"
        kernels.mkdir()
        for arch in self.architectures.split(","):
            source = BENCH / "raw_cuda/kernels.c"
            kernel_builds.link_with_ir(self.build, arch, source, kernels / f"{arch}.cubin")

    def add_kernels(self) -> None:
        """The simulator can run only clang's twins, but those to beat are nvcc's."""
        self.copy(self.build / "bench/kernel-bench", "bin")
        library = self.name(Program(("ferry-c++",), kernel_builds.CPP_ARGUMENTS), "kernels.so")
        command = ["bin/kernel-bench", "--cpp", library]
        with_ir = self.add_twins("with-ir", kernel_builds.build_twins_with_ir)
        shipped = self.add_twins("shipped", kernel_builds.build_twins)
        compiler = kernel_builds.twin_compiler(self.build, self.architectures)
        small = ["--elements=4096", "--time=1", "--twins", *with_ir]
        large = [f"--elements={TIMED_ELEMENTS}", "--time=20", "--twins", *shipped]
        self.rows.append(["pass", "bench/kernels", "1", *command, *small])
        self.rows.append(
            ["measure", f"bench/kernels, beside twins from {compiler}", "1", *command, *large]
        )

    def add_twins(self, form: str, build: Callable[[Path, str, Path], Path]) -> list[str]:
        (self.folder / "twins").mkdir(exist_ok=True)
        paths = {arch: f"twins/{arch}-{form}.image" for arch in self.architectures.split(",")}
        for arch, path in paths.items():
            build(self.build, arch, self.folder / path)
        return list(paths.values())

    def wants(self, name: str) -> bool:
        return self.only.search(name) is not None

    def add_run(self, test: str, run: Run) -> None:
        levels = [word for word in run.program.arguments if re.fullmatch(r"-(O.|g)", word)]
        path = self.name(run.program, Path(test).stem + "".join(levels))
        title = " ".join([test, *levels, *run.settings, *run.arguments])
        self.rows.append(
            [run.expectation, title, str(run.devices), *run.settings, path, *run.arguments]
        )

    def name(self, program: Program, stem: str) -> str:
        """Returns where the program will be, relative to the folder."""
        if program not in self.programs:
            path = f"bin/{stem}"
            taken = path in self.programs.values()
            self.programs[program] = f"{path}.{len(self.programs)}" if taken else path
        return self.programs[program]

    def compile(self, program: Program) -> None:
        compiler, *flags = program.compiler
        if compiler == "clang-19":
            # Its programs have LLVM's device runtime, and ask for Ferry's host runtime by name.
            cuda = kernel_builds.toolkit_of(self.build) if "sm_" in self.architectures else ""
            command = PlainClang(WITH_DEVICE_RUNTIME).command("clang", self.build / "lib")
            command += gpu_options(self.architectures, str(cuda))
            command += ["-fopenmp-target-jit"] if self.jit else []
        else:
            command = [f"{self.build}/bin/{compiler}", f"--offload-arch={self.architectures}"]
            command += ["--jit"] if self.jit else []
        output = self.folder / self.programs[program]
        subprocess.run([*command, *flags, *program.arguments, "-o", output], check=True)

    def copy(self, file: Path, part: str) -> None:
        if not file.exists():
            raise BundleError(f"{file} is missing; run ./dev build")
        (self.folder / part).mkdir(exist_ok=True)
        shutil.copy(file, self.folder / part)

    def binaries(self) -> list[Path]:
        return sorted(
            file
            for file in self.folder.glob("*/**/*")
            if file.is_file() and file.suffix not in (".cubin", ".image")
        )

    def copy_libraries(self) -> None:
        environment = {**os.environ, "LD_LIBRARY_PATH": str(self.folder / "lib")}
        listing = subprocess.check_output(["ldd", *self.binaries()], env=environment, text=True)
        for name, location in sorted(set(re.findall(r"(\S+) => (.+?)(?: \(0x\w+\))?\n", listing))):
            if not SYSTEM_LIBRARY.match(name) and not (self.folder / "lib" / name).exists():
                self.copy(Path(location), "lib")

    def size(self) -> int:
        return sum(file.stat().st_size for file in self.folder.rglob("*") if file.is_file())

    def shrink_to(self, limit: int) -> None:
        """Compresses the largest test programs until the folder fits. `run` unpacks them."""
        tests = {word for row in self.rows for word in row} & set(self.programs.values())
        files = (self.folder / path for path in tests)
        for file in sorted(files, key=lambda file: file.stat().st_size, reverse=True):
            if self.size() <= limit:
                return
            packed = Path(f"{file}.gz")
            packed.write_bytes(gzip.compress(file.read_bytes()))
            shutil.copymode(file, packed)
            file.unlink()
        if self.size() > limit:
            raise BundleError(
                f"{self.folder} has {self.size() / 2**20:.1f} MiB, and the limit is {limit >> 20}; "
                "name fewer architectures with --arch, or fewer tests with --only"
            )


def pattern(text: str) -> re.Pattern[str]:
    try:
        return re.compile(text)
    except re.error as error:
        raise argparse.ArgumentTypeError(f"'{text}' is no regular expression: {error}") from error


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev gpu-bundle", description=__doc__)
    parser.add_argument(
        "--arch",
        default="sm_80,sm_90",
        metavar="LIST",
        help="the GPUs to build for (default: %(default)s)",
    )
    parser.add_argument(
        "--only",
        type=pattern,
        default="",
        metavar="REGEX",
        help="take only the tests or benchmarks whose name matches",
    )
    parser.add_argument(
        "--benchmarks", action="store_true", help="ship the benchmarks instead of the tests"
    )
    parser.add_argument("--jit", action="store_true", help="ship only IR, and the JIT")
    parser.add_argument(
        "--output",
        type=Path,
        metavar="DIR",
        help="default: build/gpu-bundle, or build/gpu-benchmarks",
    )
    parser.add_argument("--build", type=Path, default=SOURCE / "build", help=argparse.SUPPRESS)
    parser.add_argument("--max-bytes", type=int, default=MAX_BYTES, help=argparse.SUPPRESS)
    options = parser.parse_args()
    bundle = Bundle(options)
    try:
        if "host" in bundle.architectures.lower():
            raise BundleError("a test must not pass on the host device; name only GPUs in --arch")
        if len(bundle.families) > 1:
            raise BundleError(
                "a bundle is for GPUs of one vendor and one warp size; make one for each"
            )
        bundle.write()
        if not bundle.jit:
            bundle.shrink_to(options.max_bytes)
        mebibytes = bundle.size() / 2**20
    except (BundleError, OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"gpu-bundle: error: {error}")
    print(
        f"Wrote {bundle.folder} ({mebibytes:.1f} MiB). Copy it to the GPU machine and start ./run."
    )


if __name__ == "__main__":
    main()
