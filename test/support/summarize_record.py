"""Sums up the simulator's record of launches from several host threads.

A launch is live from the call that queues it until its kernel ends, and in flight while the kernel
runs. Its state buffer is the kernel's first parameter.
"""

import json
import sys
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Launch:
    thread: int
    stream: int
    state: int


def main(record: Path) -> None:
    live: dict[int, Launch] = {}
    running: set[int] = set()
    streams_of_thread: defaultdict[int, set[int]] = defaultdict(set)
    launches = most_live = most_threads_in_flight = most_streams_in_flight = clashes = 0

    for event in map(json.loads, record.read_text().splitlines()):
        match event["event"]:
            case "launch":
                launch = Launch(event["thread"], event["stream"], event["params"][0])
                clashes += any(other.state == launch.state for other in live.values())
                live[event["id"]] = launch
                streams_of_thread[launch.thread].add(launch.stream)
                launches += 1
                most_live = max(most_live, len(live))
            case "start":
                running.add(event["id"])
                flying = [live[launch_id] for launch_id in running]
                most_threads_in_flight = max(
                    most_threads_in_flight, len({x.thread for x in flying})
                )
                most_streams_in_flight = max(
                    most_streams_in_flight, len({x.stream for x in flying})
                )
            case "end":
                running.discard(event["id"])
                del live[event["id"]]

    print(f"launches: {launches}")
    print(f"unfinished launches: {len(live)}")
    print(f"threads: {len(streams_of_thread)}")
    print(f"streams: {len(set().union(*streams_of_thread.values()))}")
    print(f"most streams of one thread: {max(map(len, streams_of_thread.values()))}")
    print(f"most live launches: {most_live}")
    print(f"most threads with a kernel in flight: {most_threads_in_flight}")
    print(f"most streams with a kernel in flight: {most_streams_in_flight}")
    print(f"launches given a live launch's state buffer: {clashes}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
