"""usage: queue_depth.py RECORD

Says how far the second half of the launches ran ahead of the first of that half.
"""

import json
import sys
from pathlib import Path

events = [json.loads(line) for line in Path(sys.argv[1]).read_text().splitlines()]
launches = [event for event in events if event["event"] == "launch"]
first, *later = launches[len(launches) // 2 :]
end = next(
    index
    for index, event in enumerate(events)
    if event["event"] == "end" and event["id"] == first["id"]
)
print("queued behind the first:", sum(event in later for event in events[:end]))
print("streams:", len({event["stream"] for event in (first, *later)}))
(summary,) = (event for event in events if event["event"] == "summary")
print("waits for another stream:", summary["calls"].get("cuStreamWaitEvent", 0))
