"""Fails if the folders of the source tree that is named include each other."""

import graphlib
import itertools
import re
import sys
from pathlib import Path

ROOTS = ("include", "plugins", "runtime", "support", "utils")
# Each of these may include only the later ones.
LAYERS = (
    "runtime/abi",
    "runtime/deferred",
    "runtime/process",
    "runtime/mapping",
    "runtime/launch",
    "include/ferry",
)
INCLUDE = re.compile(r'^#include (?:"(.+)/[^/]+"|<(ferry)/.+>)', re.MULTILINE)


def main() -> None:
    source = Path(sys.argv[1])
    folders: graphlib.TopologicalSorter[str] = graphlib.TopologicalSorter()
    for upper, lower in itertools.pairwise(LAYERS):
        folders.add(upper, lower)
    for file in itertools.chain.from_iterable((source / root).rglob("*") for root in ROOTS):
        if file.suffix in (".h", ".c", ".cpp"):
            own = str(file.parent.relative_to(source))
            named = {path or f"include/{name}" for path, name in INCLUDE.findall(file.read_text())}
            folders.add(own, *(named - {own}))
    try:
        folders.prepare()
    except graphlib.CycleError as cycle:
        sys.exit("these folders include each other: " + " -> ".join(reversed(cycle.args[1])))


if __name__ == "__main__":
    main()
