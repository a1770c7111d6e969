"""How far a kernel's figures may be from those of its hand-written twin."""

from dataclasses import dataclass

from machine_code import Code

MOST_ISSUED = 1.25
# Shares of lanes are compared as they are printed.
SHARE_DIGITS = 1


@dataclass(frozen=True)
class Executed:
    """What the simulator has counted, under the names that its record has."""

    instructions: int
    active_lanes: int
    lane_slots: int
    barriers: int
    atomics: int
    sectors: int
    bytes: int

    @property
    def percent_active(self) -> float:
        return round(100 * self.active_lanes / self.lane_slots, SHARE_DIGITS)

    @property
    def percent_used(self) -> float:
        return round(100 * self.bytes / (32 * self.sectors), SHARE_DIGITS)


def executed_misses(ours: Executed, twin: Executed) -> list[str]:
    holds = {
        "instructions": ours.instructions <= MOST_ISSUED * twin.instructions,
        "active lanes": ours.percent_active >= twin.percent_active,
        "sectors": ours.sectors <= twin.sectors,
    }
    return [figure for figure, is_held in holds.items() if not is_held]


def static_misses(ours: Code, twin: Code) -> list[str]:
    # Every twin with a reduction has a barrier.
    is_flat = not twin.barriers and ours.mode != "hierarchical"
    allowance = 72 if twin.barriers or (ours.barriers and not is_flat) else 24
    holds = {
        "mode": ours.mode != "generic",
        "instructions": ours.instructions <= 2 * twin.instructions + allowance,
        "registers": ours.registers <= twin.registers + 12,
        "stack": ours.stack == 0,
        "barriers": ours.barriers <= (0 if is_flat else twin.barriers + 2),
        "calls": ours.calls == 0,
    }
    return [figure for figure, is_held in holds.items() if not is_held]
