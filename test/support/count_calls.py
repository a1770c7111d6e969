"""usage: count_calls.py PROGRAM CASE...

Prints what one more warm region of each of the benchmark's cases asks of the simulated driver.
"""

import json
import os
import subprocess
import sys
from collections import Counter
from pathlib import Path

REGIONS = 100
# These read or write a word of the process's own memory.
CHEAP = (
    "cuCtxGetCurrent",
    "cuCtxSetCurrent",
    "hsa_signal_load",
    "hsa_signal_store",
    "hsa_queue_load",
    "hsa_queue_cas",
)
# The record has each copy under this name too.
DOUBLE = "hsa_copy"


def calls(program: str, case: str, regions: int) -> Counter[str]:
    record = Path(f"{program}.record")
    environment = dict(os.environ, FERRY_SIM_RECORD=str(record))
    subprocess.run(
        [program, case, "1", str(regions)], env=environment, check=True, stdout=subprocess.DEVNULL
    )
    events = map(json.loads, record.read_text().splitlines())
    (summary,) = (event for event in events if event["event"] == "summary")
    return Counter(summary["calls"])


if __name__ == "__main__":
    for case in sys.argv[2:]:
        more = calls(sys.argv[1], case, 2 * REGIONS) - calls(sys.argv[1], case, REGIONS)
        names = sorted(name for name in more if not name.startswith((*CHEAP, DOUBLE)))
        print(f"{case}:", *(f"{name}={more[name] / REGIONS:g}" for name in names))
