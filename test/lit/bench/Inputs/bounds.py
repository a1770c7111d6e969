"""Sets figures at each bound of the kernel benchmark, and then just past it."""

from dataclasses import replace

from kernel_bounds import Executed, executed_misses, static_misses
from machine_code import Code

TWIN = Code("bare", instructions=30, registers=10, stack=0, shared=0, barriers=0, calls=0)
FLAT = replace(TWIN, mode="flat", instructions=84, registers=22)
assert static_misses(FLAT, TWIN) == []
for figure in ("instructions", "registers", "stack", "barriers", "calls"):
    assert static_misses(replace(FLAT, **{figure: getattr(FLAT, figure) + 1}), TWIN) == [figure]
assert static_misses(replace(FLAT, stack=None), TWIN) == ["stack"]
assert static_misses(replace(FLAT, mode="generic"), TWIN) == ["mode"]
assert static_misses(replace(FLAT, mode="SPMD", barriers=1), TWIN) == ["barriers"]

NESTED = replace(FLAT, mode="hierarchical", instructions=132, barriers=2)
assert static_misses(NESTED, TWIN) == []
assert static_misses(replace(NESTED, barriers=0), TWIN) == ["instructions"]
assert static_misses(replace(NESTED, barriers=3), TWIN) == ["barriers"]

REDUCING_TWIN = replace(TWIN, barriers=1)
REDUCING = replace(FLAT, instructions=132, barriers=3)
assert static_misses(REDUCING, REDUCING_TWIN) == []
assert static_misses(replace(REDUCING, instructions=133), REDUCING_TWIN) == ["instructions"]
assert static_misses(replace(REDUCING, barriers=4), REDUCING_TWIN) == ["barriers"]

RUN = Executed(100, active_lanes=900, lane_slots=1000, barriers=0, atomics=0, sectors=8, bytes=256)
assert executed_misses(replace(RUN, instructions=125), RUN) == []
assert executed_misses(replace(RUN, instructions=126), RUN) == ["instructions"]
assert executed_misses(replace(RUN, active_lanes=899), RUN) == ["active lanes"]
assert executed_misses(replace(RUN, sectors=9), RUN) == ["sectors"]
