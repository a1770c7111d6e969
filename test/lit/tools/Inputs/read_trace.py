"""Checks that a trace is consistent, and prints how many streams and slices it has."""

import json
import re
import sys
from collections import Counter
from pathlib import Path

events = json.loads(Path(sys.argv[1]).read_bytes())["traceEvents"]
tracks = {e["tid"]: e["args"]["name"] for e in events if e["name"] == "thread_name"}
slices = [e for e in events if e["ph"] == "X"]
arrows = {(e["ph"], e["id"]): e for e in events if e["ph"] in "sf"}
# The two clocks are tied together to within this many microseconds, even on a busy machine.
SLACK = 50000


def under(end):
    return [
        s
        for s in slices
        if s["tid"] == end["tid"] and s["ts"] <= end["ts"] <= s["ts"] + s["dur"] + 0.001
    ]


on_device = [s for s in slices if s["cat"] in ("kernel", "copy")]
assert len(arrows) == 2 * len(on_device)
for piece in on_device:
    assert tracks[piece["tid"]].startswith("device ") and piece["dur"] > 0, piece
for (phase, number), start in arrows.items():
    if phase == "s":
        end = arrows["f", number]
        assert "thread" in tracks[start["tid"]] and start["ts"] <= end["ts"], start
        assert under(end) and under(start), start
        construct = under(start)[0]
        assert (
            "nowait" in construct["name"] or end["ts"] <= construct["ts"] + construct["dur"] + SLACK
        )

print("streams:", sum(name.startswith("device") for name in tracks.values()))
kinds = Counter(
    (
        s["cat"],
        s["name"],
        re.sub(".*/", "", s["args"].get("source", "")),
        s["args"].get("bytes", ""),
    )
    for s in slices
)
for kind, count in sorted(kinds.items()):
    print(count, "x", *kind)
