"""Reads FERRY_LOG's output, and prints how many launches and streams it shows."""

import re
import sys

streams = re.findall(r"^ferry: device 0 stream (\d+): .*launch", sys.stdin.read(), re.MULTILINE)
print(f"launches={len(streams)} streams={len(set(streams))}")
