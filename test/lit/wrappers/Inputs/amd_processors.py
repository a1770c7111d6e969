"""Holds the table in the header that is named first against the clang that is named second."""

import re
import subprocess
import sys
from pathlib import Path

header, clang = sys.argv[1:]
command = [clang, "--target=amdgcn-amd-amdhsa", "-nogpulib"]
rows = re.findall(r'\{"(gfx[\w-]+)", (0x\w+), "[\w-]*"([^}]*)\}', Path(header).read_text())

listing = subprocess.run([*command, "--print-supported-cpus"], capture_output=True, text=True)
known = set(re.findall(r"\t(gfx(?:9|1\d)[\w-]+)", listing.stdout + listing.stderr))
assert {name for name, _, _ in rows} == known, known ^ {name for name, _, _ in rows}

for name, number, traits in rows:
    empty = [*command, "-c", "-xc", "/dev/null", "-o", "-"]
    assert subprocess.check_output([*empty, f"-mcpu={name}"])[48] == int(number, 16), name
    for feature in ("Xnack", "Sramecc"):
        tried = subprocess.run([*empty, f"-mcpu={name}:{feature.lower()}+"], capture_output=True)
        assert (tried.returncode == 0) == (feature in traits), (name, feature)
