"""usage: fail_each_call.py PROGRAM

Runs the program once for each call that it makes of a simulated driver, with that call failing.
Each run must be right and leak nothing, or end with an error that names the cause.
"""

import json
import os
import re
import signal
import subprocess
import sys
from collections import Counter
from pathlib import Path
from typing import Any

# These have no status to return.
CANNOT_FAIL = re.compile(r"hsa_(signal|queue)_(?!create|destroy)")
# Where a device can be lost, and with which error.
LOSSES = {
    "cuLaunchKernel": "ILLEGAL_ADDRESS",
    "cuStreamSynchronize": "LAUNCH_FAILED",
    "cuStreamQuery": "LAUNCH_FAILED",
    "cuMemcpyDtoHAsync": "ECC_UNCORRECTABLE",
}
ROUTINE_FAILED = 3


def run(program: str, failure: str) -> tuple["subprocess.CompletedProcess[str]", dict[str, Any]]:
    """Also gives the driver's summary, if the run got that far."""
    record = Path(f"{program}.record")
    record.write_text("")
    environment = dict(os.environ, FERRY_SIM_FAIL=failure, FERRY_SIM_RECORD=str(record))
    result = subprocess.run([program], env=environment, capture_output=True, text=True, timeout=60)
    events = map(json.loads, record.read_text().splitlines())
    return result, next((event for event in events if event["event"] == "summary"), {})


def judge(
    result: "subprocess.CompletedProcess[str]", summary: dict[str, Any], usual: dict[str, int]
) -> str:
    said = re.search(
        r"ferry: (error|warning): .*(cu[A-Z]|hsa_|HSA_|GPU's copy engine|kernel faulted|/dev/kfd)",
        result.stderr,
    )
    if result.returncode == -signal.SIGABRT and said and "ferry: error" in result.stderr:
        return "a clear error"
    if result.returncode == ROUTINE_FAILED:
        return "a routine's error"
    if result.returncode or result.stdout != "right\n":
        return ""
    if re.search(r"warning: (cuMemFree|hsa_amd_memory_pool_free)", result.stderr):
        return "right"  # It is the driver that has kept the block.
    # A retry may move a pool's blocks about, but no more may be left than the pools keep anyway.
    left = {
        kind: count for kind, count in summary.get("alive", {}).items() if kind.endswith("_bytes")
    }
    return "right" if all(count <= 1.1 * usual[kind] for kind, count in left.items()) else ""


def main(program: str) -> None:
    result, summary = run(program, "")
    if result.stdout != "right\n":
        sys.exit(f"the program fails by itself:\n{result.stderr}")
    failures = [
        f"{name}:{number}{error}"
        for name, count in summary["calls"].items()
        if not CANNOT_FAIL.match(name)
        for number in range(1, count + 1)
        for error in ["", *([f":{LOSSES[name]}"] if name in LOSSES else [])]
    ]
    outcomes: Counter[str] = Counter()
    for failure in failures:
        result, ending = run(program, failure)
        outcome = judge(result, ending, summary["alive"])
        if not outcome:
            print(f"{failure}: status {result.returncode}, {ending.get('alive')}\n{result.stderr}")
        outcomes[outcome or "WRONG"] += 1
    for outcome, count in sorted(outcomes.items()):
        print(f"{outcome}: {count}")
    sys.exit("WRONG" in outcomes)


if __name__ == "__main__":
    main(sys.argv[1])
