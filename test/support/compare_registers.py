"""usage: compare_registers.py SLACK FIRST SECOND [PTXAS ARCH]

Fails if the first file's kernel takes over SLACK registers a thread more than the second's. The
files are AMD code objects, or with PTXAS they are PTX.
"""

import re
import subprocess
import sys


def registers(file: str, ptxas: list[str]) -> int:
    command = ["llvm-readelf", "--notes", file]
    if ptxas:
        command = [ptxas[0], "-v", "-O3", f"-arch={ptxas[1]}", file, "-o", f"{file}.cubin"]
    said = subprocess.check_output(command, text=True, stderr=subprocess.STDOUT)
    (count,) = re.findall(r"(?:Used|\.vgpr_count:) +(\d+)", said)
    return int(count)


if __name__ == "__main__":
    first, second = (registers(file, sys.argv[4:]) for file in sys.argv[2:4])
    print(f"registers: {first} and {second}")
    sys.exit(first > second + int(sys.argv[1]))
