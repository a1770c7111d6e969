"""Reads lit tests, and finds the parts that need nothing but a prebuilt program.

A test travels if its REQUIRES and UNSUPPORTED lines admit a real GPU and its RUN lines only compile
programs and run them. Of a run that is piped into a checker, only the exit status is checked.
BUNDLE lines are like RUN lines, but lit ignores them and their outcome is only reported.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import lit.ShUtil
import lit.Test
import lit.TestRunner
from lit.ShCommands import Pipeline
from lit.TestRunner import IntegratedTestKeywordParser, ParserKind
from plain_clang import WITH_DEVICE_RUNTIME, PlainClang

COMPILERS = {
    "%compile": ["ferry-cc"],
    "%compile-cxx": ["ferry-c++", "-std=c++20"],
    "%clang-19": ["clang-19"],
}
SETTING = re.compile(r"\w+=.*")


class StaysBehindError(Exception):
    """Says why a test cannot travel."""


@dataclass(frozen=True)
class Family:
    """GPUs for which a test is built in the same way."""

    features: frozenset[str]
    triple: str
    warp_size: int

    @staticmethod
    def of(arch: str) -> "Family":
        arch = arch.strip().lower()
        if arch.startswith("gfx"):
            features = frozenset({"gpu", "real-gpu", "threads", "hsa", "amd"})
            return Family(features, "amdgcn-amd-amdhsa", 64 if arch.startswith("gfx9") else 32)
        return Family(
            frozenset({"gpu", "real-gpu", "threads", "cuda", "nvidia"}), "nvptx64-nvidia-cuda", 32
        )


@dataclass(frozen=True)
class Program:
    compiler: tuple[str, ...]
    arguments: tuple[str, ...]  # Without the architectures and the output.


@dataclass(frozen=True)
class Run:
    program: Program
    settings: list[str]
    arguments: list[str]
    expectation: str  # pass, fail, abort or report
    devices: int


@dataclass
class Plan:
    runs: list[Run] = field(default_factory=list)
    left_out: str = ""


def pipelines(node: Any) -> Iterator[Any]:
    if isinstance(node, Pipeline):
        yield node
    elif node.op == "&&":
        yield from pipelines(node.lhs)
        yield from pipelines(node.rhs)
    else:
        raise StaysBehindError(f"it uses '{node.op}'")


class Reader:
    def __init__(self, source: Path, build: Path, family: Family, test: Path) -> None:
        self.features = set(family.features)
        if PlainClang(WITH_DEVICE_RUNTIME).is_installed():
            self.features.add("has-clang-19")
        self.test = test
        self.paths = [
            ("%support", str(source / "test/support")),
            ("%examples", str(source / "examples")),
            ("%source", str(source)),
            ("%build", str(build)),
            ("%triple", family.triple),
            ("%warp-size", str(family.warp_size)),
            (r"%s\b", str(test)),
            (r"%S\b", str(test.parent)),
        ]
        self.programs: dict[str, Program] = {}
        self.plan = Plan()

    def read(self) -> Plan:
        try:
            script, extra, devices = self.parse()
            self.add(extra, "report", devices)
            self.add(script, "pass", devices)
        except StaysBehindError as reason:
            self.plan.runs = [run for run in self.plan.runs if run.expectation == "report"]
            self.plan.left_out = str(reason)
        return self.plan

    def parse(self) -> tuple[Any, Any, int]:
        """Returns the RUN lines or lit's refusal, the BUNDLE lines, and the devices needed."""
        script, extra = self.parse_with(self.features)
        if isinstance(script, lit.Test.Result):
            return *self.parse_with(self.features | {"two-devices"}), 1 if extra else 2
        return script, extra, 1

    def parse_with(self, features: set[str]) -> tuple[Any, Any]:
        config = SimpleNamespace(available_features=features, limit_to_features=set())
        suite = lit.Test.TestSuite("bundle", str(self.test.parent), "", config)
        extra = IntegratedTestKeywordParser("BUNDLE:", ParserKind.COMMAND)
        script = lit.TestRunner.parseIntegratedTestScript(
            lit.Test.Test(suite, [self.test.name], config), [extra]
        )
        return script, extra.getValue() or []

    def add(self, script: Any, expectation: str, devices: int) -> None:
        if isinstance(script, lit.Test.Result):
            raise StaysBehindError(f"it is not for a real GPU ({script.output.partition(': ')[2]})")
        conditions = dict.fromkeys(self.features, True)
        for line in lit.TestRunner.applySubstitutions(script, list(self.paths), conditions):
            command = re.sub(r"^%dbg\([^)]*\)", "", line).strip()
            if not command:
                continue
            for pipeline in pipelines(lit.ShUtil.ShParser(command).parse()):
                first, *rest = pipeline.commands
                if rest and rest[-1].args[0] in ("FileCheck", "count"):
                    self.plan.left_out = "its checks of a program's output need FileCheck"
                    words = [str(word) for word in first.args]
                    if "%run" in words:
                        self.add_command(words, expectation, devices)
                elif rest or first.redirects:
                    raise StaysBehindError("it processes a program's output")
                else:
                    self.add_command([str(word) for word in first.args], expectation, devices)

    def add_command(self, words: list[str], expectation: str, devices: int) -> None:
        if words[0] in COMPILERS:
            self.add_program(words)
            return
        settings = []
        while words[0] in ("env", "not", "--crash", "%run") or SETTING.fullmatch(words[0]):
            word = words.pop(0)
            if word == "not" and expectation == "pass":
                expectation = "fail"
            elif word == "--crash" and expectation == "fail":
                expectation = "abort"
            elif SETTING.fullmatch(word):
                settings.append(word)
        if words[0] not in self.programs:
            raise StaysBehindError(f"it runs {words[0]}")
        self.require_plain(settings + words[1:])
        self.plan.runs.append(
            Run(self.programs[words[0]], settings, words[1:], expectation, devices)
        )

    def add_program(self, words: list[str]) -> None:
        if "-o" not in words or "-c" in words or "-shared" in words:
            raise StaysBehindError("it builds its program in steps")
        at = words.index("-o")
        arguments = words[1:at] + words[at + 2 :]
        self.require_plain(arguments)
        self.programs[words[at + 1]] = Program(tuple(COMPILERS[words[0]]), tuple(arguments))

    @staticmethod
    def require_plain(words: list[str]) -> None:
        for word in words:
            if "%" in word:
                raise StaysBehindError(f"it refers to {word}")


def find(source: Path, build: Path, family: Family) -> Iterator[tuple[str, Plan]]:
    """Yields the name and the plan of every lit test."""
    root = source / "test/lit"
    for test in sorted(root.rglob("*")):
        name = test.relative_to(root)
        if test.suffix in (".c", ".cpp", ".test") and "Inputs" not in name.parts:
            yield str(name), Reader(source, build, family, test).read()
