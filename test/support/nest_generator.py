"""Makes a target region of random constructs from a seed.

A nest has no race, and its result does not depend on how many teams and threads run it. So it gives
the same result without its directives. Each store adds to a cell of its own in `Out`, so that code
which runs twice, or not at all, shows.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from math import prod
from random import Random

from nest_loops import Loop, counted_loop, ragged_loop
from nest_scope import Accumulator, Row, Scope

MOST_EXECUTIONS = 900
MOST_DEPTH = 4
INPUTS = 61
TRIPS = [0, 1, 2, 3, 3, 5, 5, 7, 8, 13, 31, 32, 33, 64, 67, 129, 257, 600]
THREADS = [1, 2, 5, 31, 32, 33, 48, 64, 65, 96, 100, 128, 200]
REDUCTIONS = [
    *(("unsigned long", operator) for operator in ["+", "+", "^", "|", "*", "max", "min"]),
    *[("unsigned", "+"), ("int", "max"), ("unsigned char", "+"), ("unsigned short", "^")],
    *[("double", "+"), ("double", "+"), ("float", "min")],
]
OVER_TEAMS = [
    *["distribute"] * 4,
    *["distribute parallel for"] * 3,
    *["loop"] * 2,
    *["distribute simd", "distribute parallel for simd"],
]


@dataclass(frozen=True)
class Nest:
    seed: int
    # The body of `void (const unsigned long *In, unsigned long *Out, int Cells)`.
    lines: list[str]
    cells: int


@dataclass
class Sharing:
    """The variables that were declared for one construct's clauses."""

    results: list[Accumulator] = field(default_factory=list)
    private: str | None = None
    # The construct's threads add to it atomically.
    counter: str | None = None


class Writer:
    def __init__(self, seed: int) -> None:
        self.random = Random(seed)
        self.parameters: list[str] = []
        self.lines: list[str] = []
        self.indent = 0
        self.names = self.cells = 0

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def name(self, stem: str) -> str:
        self.names += 1
        return f"{stem}{self.names}"

    def write(self, line: str) -> None:
        self.lines.append("  " * self.indent + line)

    def pragma(self, *parts: str) -> None:
        self.lines.append(" ".join(" ".join(["#pragma omp", *parts]).split()))

    @contextmanager
    def braces(self, header: str = "") -> Iterator[None]:
        self.write(f"{header} {{".lstrip())
        self.indent += 1
        yield
        self.indent -= 1
        self.write("}")

    def maybe_hidden(self, kind: str, constant: str) -> str:
        """The constant, or a variable whose value the compiler does not know."""
        if self.chance(0.6):
            return constant
        name = self.name("P")
        self.parameters.append(f"{kind} {name} = ({kind})hidden({constant});")
        return name

    def count(self, choices: list[int]) -> str:
        return self.maybe_hidden("int", str(self.random.choice(choices)))

    def reserve(self, cells: int) -> int:
        self.cells += cells
        return self.cells - cells

    def row(self, scope: Scope, length: int) -> Row:
        start = self.reserve(scope.extent * length)
        return Row("Out", f"{start} + ({scope.index}) * {length}", length)

    # Statements that one thread runs.

    def block(self, scope: Scope, most: int = 3) -> None:
        choices: list[Callable[[Scope], None]] = [self.declare, self.store, self.store]
        choices += [self.change, self.accumulate, self.accumulate, self.count_atomically]
        if scope.depth < MOST_DEPTH:
            choices += [self.branch, self.repeat]
        if scope.depth < MOST_DEPTH and not scope.is_within("simd"):
            choices += [self.vector_loop, self.carried_loop]
            if scope.within and scope.within[-1].endswith("loop"):
                choices += [self.inner_loop] * 4
            regions = [self.parallel_loop] * 3 + [self.region, self.region, self.call_region]
            if not scope.is_within("parallel"):
                choices += regions * 2
            elif self.chance(0.1):
                choices += regions
        for _ in range(self.random.randint(1, most)):
            self.random.choice(choices)(scope)
        if self.chance(0.8):
            self.accumulate(scope)
        if self.chance(0.7):
            self.store(scope)

    def declare(self, scope: Scope) -> None:
        name = self.name("V")
        self.write(f"unsigned long {name} = {scope.value(self.random)};")
        scope.values.append(name)
        scope.variables.append(name)

    def variable(self, scope: Scope) -> str:
        if not scope.variables or self.chance(0.4):
            self.declare(scope)
            return scope.variables[-1]
        return self.random.choice(scope.variables)

    def add_to(self, target: str, value: str) -> None:
        is_call = self.chance(0.2)
        self.write(f"addElsewhere(&{target}, {value});" if is_call else f"{target} += {value};")

    def store(self, scope: Scope) -> None:
        scope.stores.append(self.cells)
        cell = self.row(scope, 1)
        self.add_to(f"Out[{cell.start}]", scope.value(self.random))
        scope.rows.append(cell)

    def change(self, scope: Scope) -> None:
        self.add_to(self.variable(scope), scope.value(self.random))

    def accumulate(self, scope: Scope) -> None:
        for each in scope.accumulators:
            if self.chance(0.8):
                self.write(each.update(scope.value(self.random), scope.operand(self.random)))

    def count_atomically(self, scope: Scope) -> None:
        if scope.is_within("loop", "simd"):
            return
        target = self.random.choice([*scope.counters * 3, f"Out[{self.reserve(1)}]"])
        self.pragma("atomic")
        self.write(f"{target} += {scope.value(self.random)};")

    def branch(self, scope: Scope) -> None:
        with self.braces(f"if ({scope.value(self.random)} % 3)"):
            self.block(scope.inner(), 2)

    def repeat(self, scope: Scope) -> None:
        inner = scope.inner()
        loop = self.loop(scope, min(4, MOST_EXECUTIONS // scope.extent), may_be_ragged=True)
        inner.enter(loop)
        with self.braces(loop.header):
            self.block(inner, 2)

    def vector_loop(self, scope: Scope) -> None:
        self.loop_construct(scope, "simd")

    def inner_loop(self, scope: Scope) -> None:
        self.loop_construct(scope, "loop")

    def parallel_loop(self, scope: Scope) -> None:
        kinds = ["for", "for", "for", "for simd", "loop"]
        self.loop_construct(scope, f"parallel {self.random.choice(kinds)}")

    def carried_loop(self, scope: Scope, directive: str = "simd") -> None:
        """Each iteration needs the result of one that is `safelen` before it."""
        row = self.row(scope, max(2, min(90, MOST_EXECUTIONS // scope.extent)))
        distance = self.random.choice([each for each in [1, 2, 4, 8, 32, 40] if each < row.length])
        counter = self.name("I")
        self.pragma(directive, f"safelen({distance})")
        self.write(f"for (int {counter} = {distance}; {counter} < {row.length}; ++{counter})")
        cell = f"{row.start} + {counter}"
        self.write(f"  Out[{cell}] += Out[{cell} - {distance}] * 3 + {scope.value(self.random)};")
        scope.rows.append(row)

    def call_region(self, scope: Scope) -> None:
        row = self.row(scope, max(1, min(70, MOST_EXECUTIONS // scope.extent)))
        function = self.random.choice(["fillHere", "fillElsewhere"])
        arguments = f"&Out[{row.start}], {row.length}, {scope.value(self.random)}"
        self.write(f"{self.variable(scope)} ^= {function}({arguments});")
        scope.rows.append(row)

    # Loops and their clauses.

    def loop(self, scope: Scope, most: int, may_be_ragged: bool = False) -> Loop:
        trips = self.random.choice([each for each in TRIPS if each <= max(most, 1)])
        if may_be_ragged and trips and self.chance(0.2):
            length = self.name("N")
            self.write(f"int {length} = {scope.value(self.random)} % {trips + 1};")
            return ragged_loop(self.name("I"), length, trips)
        return counted_loop(self.random, self.name("I"), trips, self.maybe_hidden)

    def loops(self, scope: Scope, directive: str, may_declare: bool) -> list[Loop]:
        room = MOST_EXECUTIONS // scope.extent
        if directive.split()[-1] in ("distribute", "loop") and self.chance(0.7):
            room = min(room, 13)
        loops: list[Loop] = []
        for _ in range(self.random.choice([1, 1, 1, 1, 2, 2, 3])):
            loops.append(self.loop(scope, room, may_declare))
            room //= loops[-1].trips
        return loops

    def accumulator(self, scope: Scope) -> Accumulator:
        kind, operator = self.random.choice(REDUCTIONS)
        name, first = self.name("R"), f"{scope.operand(self.random)} % 500"
        if self.chance(0.85):
            self.write(f"{kind} {name} = {first};")
            return Accumulator(name, kind, operator)
        self.write(f"{kind} {name}[3] = {{{first}, 1, 700}};")
        return Accumulator(name, kind, operator, self.count([2, 3]))

    def publish(self, scope: Scope, finished: list[Accumulator]) -> None:
        for each in finished:
            results = [f"{each.name}[{index}]" for index in range(3) if each.length]
            for result in results or [each.name]:
                self.write(f"Out[{self.row(scope, 1).start}] += (unsigned long){result};")
                scope.values.append(result)

    def team_clauses(self) -> list[str]:
        clauses = [f"num_teams({self.count([1, 2, 3, 5, 7])})"] if self.chance(0.6) else []
        return clauses + ([f"thread_limit({self.count(THREADS)})"] if self.chance(0.5) else [])

    def tuning_clauses(self, scope: Scope, directive: str) -> list[str]:
        words, clauses = directive.split(), []
        if "parallel" in words and self.chance(0.4):
            clauses.append(f"num_threads({self.count(THREADS)})")
        if "parallel" in words and "loop" not in words and self.chance(0.07):
            clauses.append(f"if(parallel: {scope.operand(self.random)} % 2)")
        if "distribute" in words and self.chance(0.25):
            chunk = f", {self.count([1, 2, 5, 32, 100])}" if self.chance(0.7) else ""
            clauses.append(f"dist_schedule(static{chunk})")
        if "for" in words and self.chance(0.35):
            kind = self.random.choice(["static", "static", "dynamic", "guided", "auto", "runtime"])
            has_chunk = kind not in ("auto", "runtime") and self.chance(0.6)
            clauses.append(f"schedule({kind}{f', {self.count([1, 3, 40])}' if has_chunk else ''})")
        if "simd" in words and self.chance(0.25):
            clauses.append(
                f"{self.random.choice(['safelen', 'simdlen'])}({2 ** self.random.randrange(7)})"
            )
        return clauses

    def sharing(self, scope: Scope, directive: str) -> Sharing:
        """Declares variables for the clauses of a construct that comes next."""
        words, chosen = directive.split(), Sharing()
        chosen.results = [
            self.accumulator(scope) for _ in range(self.random.choice([0, 0, 1, 1, 2]))
        ]
        if self.chance(0.2):
            chosen.private = self.name("T")
            self.write(f"unsigned long {chosen.private};")
        if "parallel" in words and "target" not in words and self.chance(0.2):
            chosen.counter = self.variable(scope)
        if self.chance(0.4):
            self.declare(scope)
        return chosen

    def privatize(self, body: Scope, chosen: Sharing, reduced: list[Accumulator]) -> list[str]:
        """Gives `body` the variables of `chosen`, and returns their clauses."""
        body.accumulators += reduced + chosen.results
        if chosen.counter:
            body.hide(chosen.counter)
            body.counters.append(chosen.counter)
        clauses = [each.clause() for each in reduced + chosen.results]
        return clauses + ([f"private({chosen.private})"] if chosen.private else [])

    def start_body(self, body: Scope, chosen: Sharing) -> None:
        if chosen.private:
            self.write(f"{chosen.private} = {body.value(self.random)};")
            body.values.append(chosen.private)

    def loop_construct(self, scope: Scope, directive: str) -> None:
        loops = self.loops(scope, directive, may_declare=True)
        chosen = self.sharing(scope, directive)
        self.write_loops(scope, directive, loops, chosen, scope.accumulators)
        self.publish(scope, chosen.results)

    def write_loops(
        self,
        scope: Scope,
        directive: str,
        loops: list[Loop],
        chosen: Sharing,
        reducible: list[Accumulator],
        write_directive: Callable[[list[str]], None] | None = None,
    ) -> None:
        words, body = directive.split(), scope.inner()
        body.within += (directive,)
        if directive not in ("for", "distribute"):
            body.accumulators = []
        reduced = [each for each in reducible if self.chance(0.8)]
        if "parallel" in words:
            body.counters += [
                each.name for each in reducible if each not in reduced and each.is_sum()
            ]
        clauses = self.privatize(body, chosen, reduced)

        free = self.random.sample(body.variables, len(body.variables))
        body.variables, last = [], None
        if free and self.chance(0.4):
            body.accumulators.append(Accumulator(free.pop(), "unsigned long", "+"))
            body.hide(body.accumulators[-1].name)
            clauses.append(body.accumulators[-1].clause())
        if free and "loop" not in words and not any(each.may_be_empty for each in loops):
            if self.chance(0.4):
                body.hide(last := free.pop())
                clauses.append(f"lastprivate({last})")
            elif "for" in words and self.chance(0.5):
                clauses.append(f"firstprivate({free.pop()})")
        clauses += self.tuning_clauses(body, directive)
        clauses += [f"collapse({len(loops)})"] if len(loops) > 1 else []

        if write_directive:
            write_directive(clauses)
        else:
            self.pragma(directive, *clauses)
        for each in loops:
            body.enter(each)
        with self.braces(" ".join(each.header for each in loops)):
            self.start_body(body, chosen)
            self.block(body)
            if last:
                self.write(f"{last} = {body.value(self.random)};")
        if not {"teams", "distribute"} & set(words) and scope.within[-1:] != ("teams",):
            trips = prod(each.trips for each in loops)
            scope.rows += [
                Row("Out", f"{base} + ({scope.index}) * {trips}", trips) for base in body.stores
            ]

    # Parallel regions.

    def region(self, scope: Scope, directive: str = "parallel") -> None:
        chosen = self.sharing(scope, directive)
        body = scope.inner()
        body.within += ("parallel",)
        body.accumulators = []
        own = [each for each in scope.accumulators if self.chance(0.5)]
        shared = [each for each in scope.accumulators if each not in own]
        clauses = self.privatize(body, chosen, own) + self.tuning_clauses(body, directive)
        self.pragma(
            directive, *clauses, *([self.maps(scope, chosen)] if "target" in directive else [])
        )
        with self.braces():
            # A thread may read a variable only until another may change it.
            if chosen.private:
                self.start_body(body, chosen)
                self.pragma("barrier")
            for _ in range(self.random.randint(1, 3)):
                self.random.choice([self.shared_loop, self.shared_loop, self.one_thread])(
                    body, shared
                )
        scope.rows = body.rows
        self.publish(scope, chosen.results)

    def shared_loop(self, scope: Scope, shared: list[Accumulator]) -> None:
        directive = self.random.choice(["for", "for", "for", "for simd", "loop"])
        waits = directive == "loop" or self.chance(0.7)
        self.write_loops(
            scope,
            directive,
            self.loops(scope, directive, may_declare=False),
            Sharing(),
            shared,
            lambda clauses: self.pragma(directive, *clauses, *([] if waits else ["nowait"])),
        )
        if not waits:
            self.pragma("barrier")

    def one_thread(self, scope: Scope, shared: list[Accumulator]) -> None:
        directive = self.random.choice(["single", "single", "masked", "single nowait"])
        body = scope.inner()
        body.within += (directive,)
        body.accumulators += shared
        self.pragma(directive)
        with self.braces():
            self.block(body, 2)
        if directive != "single":
            self.pragma("barrier")
        scope.rows = body.rows

    # Kernels.

    def maps(self, host: Scope, chosen: Sharing) -> str:
        changed = [*host.variables, *(each.name for each in chosen.results)]
        return f"map(to: In[0:{INPUTS}]) map({', '.join(['Out[0:Cells]', *changed])})"

    def loop_kernel(self, host: Scope) -> None:
        outer = self.random.choice(["teams"] * 8 + ["parallel", ""])
        kinds = {"teams": OVER_TEAMS, "parallel": ["for", "for simd", "loop"], "": ["simd"]}
        inner = self.random.choice(kinds[outer])
        directive = f"target {outer} {inner}"
        loops = self.loops(host, directive, may_declare=False)
        chosen = self.sharing(host, directive)
        maps = self.maps(host, chosen)
        grid = self.team_clauses() if outer == "teams" else []

        def write_directive(clauses: list[str]) -> None:
            reductions = [each for each in clauses if each.startswith("reduction")]
            if self.chance(0.7):
                self.pragma(directive, *grid, *clauses, maps)
            elif outer != "teams" or inner == "loop" or self.chance(0.5):
                self.pragma("target", maps)
                self.pragma(outer, inner, *grid, *clauses)
            else:
                self.pragma("target teams", *grid, *reductions, maps)
                own = [each for each in clauses if inner != "distribute" or each not in reductions]
                self.pragma(inner, *own)

        self.write_loops(host, directive, loops, chosen, [], write_directive)
        self.publish(host, chosen.results)

    def teams_kernel(self, host: Scope) -> None:
        chosen, body = self.sharing(host, "target teams"), host.inner()
        body.within += ("teams",)
        clauses = self.privatize(body, chosen, [])
        self.pragma("target teams", *self.team_clauses(), *clauses, self.maps(host, chosen))
        with self.braces():
            self.start_body(body, chosen)
            for _ in range(self.random.randint(1, 3)):
                if self.chance(0.5):
                    self.declare(body)
                # A team's variable must not carry a value from one iteration to the next.
                body.variables = []
                directive = self.random.choice(OVER_TEAMS)
                reducible = [] if directive in ("distribute", "loop") else body.accumulators
                loops = self.loops(body, directive, may_declare=False)
                self.write_loops(body, directive, loops, Sharing(), reducible)
        self.publish(host, chosen.results)

    def sequential_kernel(self, host: Scope) -> None:
        self.pragma("target", self.maps(host, Sharing()))
        with self.braces():
            self.block(host.inner(), 4)

    def region_kernel(self, host: Scope) -> None:
        self.region(host, "target parallel")

    def carried_kernel(self, host: Scope) -> None:
        maps = self.maps(host, Sharing())
        self.carried_loop(host, f"target teams distribute simd num_teams(1) {maps}")


def make_nest(seed: int) -> Nest:
    writer = Writer(seed)
    host = Scope(values=["In[7]"], rows=[Row("In", "0", INPUTS)])
    for _ in range(writer.random.randrange(3)):
        writer.declare(host)
    # The others are firstprivate, and stay as they are.
    host.variables = host.variables[:1]
    kernels = [writer.loop_kernel] * 30 + [writer.teams_kernel] * 7 + [writer.carried_kernel]
    kernels += [writer.sequential_kernel, writer.region_kernel] * 3
    writer.random.choice(kernels)(host)
    for each in host.variables:
        writer.write(f"Out[{writer.reserve(1)}] += {each};")
    return Nest(seed, writer.parameters + writer.lines, max(writer.cells, 1))
