"""What the code at one place of a random nest may read and write without a race."""

from dataclasses import dataclass, field, replace
from random import Random

from nest_loops import Loop


@dataclass(frozen=True)
class Accumulator:
    """A variable of a reduction. Its result is exact in any order."""

    name: str
    kind: str
    operator: str
    # For an array, the length of the section that is reduced.
    length: str | None = None

    def clause(self) -> str:
        section = f"[0:{self.length}]" if self.length else ""
        return f"reduction({self.operator}: {self.name}{section})"

    def is_sum(self) -> bool:
        return (self.kind, self.operator, self.length) == ("unsigned long", "+", None)

    def update(self, value: str, index: str) -> str:
        target = f"{self.name}[{index} % {self.length}]" if self.length else self.name
        operand = f"({self.kind})({value} % 1000)"
        match self.operator:
            case "max" | "min":
                order = ">" if self.operator == "max" else "<"
                return f"if ({operand} {order} {target}) {target} = {operand};"
            case "*":
                return f"{target} *= {operand} | 1;"
            case _:
                return f"{target} {self.operator}= {operand};"


@dataclass(frozen=True)
class Row:
    """Elements that are complete, so that any thread of the team may read any of them."""

    array: str
    start: str
    length: int

    def element(self, index: str) -> str:
        return f"{self.array}[{self.start} + {index} % {self.length}]"


@dataclass
class Scope:
    # Tells this execution of the code from the others, of which there are at most `extent`.
    index: str = "0"
    extent: int = 1
    depth: int = 0
    values: list[str] = field(default_factory=list)
    # Those of the values that are variables which the running thread may change.
    variables: list[str] = field(default_factory=list)
    rows: list[Row] = field(default_factory=list)
    # Where the cells start that this block's own statements store to, one for each execution.
    stores: list[int] = field(default_factory=list)
    accumulators: list[Accumulator] = field(default_factory=list)
    # Variables that other threads add to as well.
    counters: list[str] = field(default_factory=list)
    # The directives that the code is inside, outermost first.
    within: tuple[str, ...] = ()

    def inner(self) -> "Scope":
        return replace(
            self,
            depth=self.depth + 1,
            values=list(self.values),
            variables=list(self.variables),
            rows=list(self.rows),
            stores=[],
            accumulators=list(self.accumulators),
            counters=list(self.counters),
        )

    def enter(self, loop: Loop) -> None:
        outer = "" if self.index == "0" else f"({self.index}) * {loop.trips} + "
        self.index = outer + loop.ordinal
        self.extent *= loop.trips
        self.values.append(loop.counter)

    def hide(self, variable: str) -> None:
        """The variable has no value that serial code would have too."""
        self.values = [each for each in self.values if each != variable]
        self.variables = [each for each in self.variables if each != variable]

    def is_within(self, *words: str) -> bool:
        return any(word in directive.split() for directive in self.within for word in words)

    def operand(self, random: Random) -> str:
        """An `unsigned long`. Later values are likelier."""
        return f"(unsigned long){self.values[int(len(self.values) * random.random() ** 0.5)]}"

    def value(self, random: Random) -> str:
        first, second = self.operand(random), self.operand(random)
        if self.rows and random.random() < 0.5:
            second = random.choice(self.rows[-3:]).element(f"({second} + {random.randrange(9)})")
        if random.random() < 0.15:
            return f"{random.choice(['mixHere', 'mixElsewhere'])}({first}, {second})"
        return f"({first} * {random.randrange(3, 99, 2)} {random.choice('+^-')} {second})"
