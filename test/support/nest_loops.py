"""Random loop headers, over counters of many types and with bounds up to their limits."""

from collections.abc import Callable
from dataclasses import dataclass
from random import Random

LIMITS = {
    "int": (-(2**31), 2**31 - 1),
    "unsigned": (0, 2**32 - 1),
    "long": (-(2**63), 2**63 - 1),
    "unsigned long": (0, 2**64 - 1),
    "short": (-(2**15), 2**15 - 1),
    "unsigned short": (0, 2**16 - 1),
}


@dataclass(frozen=True)
class Loop:
    counter: str
    header: str
    # The number of the running iteration, from zero.
    ordinal: str
    # The most iterations that it has.
    trips: int
    may_be_empty: bool


def literal(value: int, kind: str) -> str:
    return str(value) if abs(value) < 2**15 else f"({kind}){value % 2**64}UL"


def counted_loop(random: Random, counter: str, trips: int, hide: Callable[[str, str], str]) -> Loop:
    """`hide` takes a type and a constant, and may give a variable that holds it."""
    kind = random.choice(["int"] * 4 + list(LIMITS))
    lowest, highest = LIMITS[kind]
    step = random.choice([1, 1, 1, 1, 2, 3, 7])
    # The counter's value after the loop must fit too.
    span = max(trips, 1) * step
    low = random.choice([0, 0, 0, 0, 1, 13, max(lowest, -20), lowest, highest - span])
    is_rising = random.random() < 0.8
    start, direction = (low, 1) if is_rising else (low + span, -1)
    sign, passes = ("+", "<") if is_rising else ("-", ">")
    end = start + direction * trips * step
    if trips and random.random() < 0.3:
        passes, end = passes + "=", end - direction * random.randint(1, step)
    elif trips:
        end -= direction * random.randrange(step)

    first, last = hide(kind, literal(start, kind)), hide(kind, literal(end, kind))
    stride = "1" if step == 1 else hide(kind, str(step))
    advance = f"{sign}{sign}{counter}" if step == 1 else f"{counter} {sign}= {stride}"
    if step == 1 and len(passes) == 1 and random.random() < 0.1:
        passes = "!="
    distance = f"{counter} - {first}" if is_rising else f"{first} - {counter}"
    ordinal = counter if (first, step) == ("0", 1) and is_rising else f"({distance})"
    return Loop(
        counter,
        f"for ({kind} {counter} = {first}; {counter} {passes} {last}; {advance})",
        ordinal if step == 1 else f"{ordinal} / {step}",
        max(trips, 1),
        trips == 0,
    )


def ragged_loop(counter: str, length: str, most: int) -> Loop:
    """A loop whose trip count, `length`, differs from one execution to the next."""
    header = f"for (int {counter} = 0; {counter} < {length}; ++{counter})"
    return Loop(counter, header, counter, most, may_be_empty=True)
