"""Checks the output of print_lines.c."""

import sys
from collections import defaultdict
from pathlib import Path


def main(output: Path, launchers: int, teams: int, threads: int, lines: int) -> None:
    printed = defaultdict(list)
    for text in output.read_text().splitlines():
        launcher, thread, line, parity = text.split(" ")
        printed[int(launcher), int(thread)].append((int(line), parity))
    for key in [(each, thread) for each in range(launchers) for thread in range(teams * threads)]:
        found = printed.pop(key, [])
        if found != [(line, "odd" if key[1] % 2 else "even") for line in range(lines)]:
            sys.exit(f"launcher {key[0]}, thread {key[1]} printed {found}")
    if printed:
        sys.exit(f"no thread printed {printed}")


if __name__ == "__main__":
    main(Path(sys.argv[1]), *map(int, sys.argv[2:]))
