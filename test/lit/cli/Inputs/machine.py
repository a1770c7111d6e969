"""usage: machine.py ROOT GPU... Writes the kernel's files of a machine.

A GPU is `nvidia` or AMD's number for a chip, then perhaps `:display` or `:forbidden`.
"""

import shutil
import sys
from pathlib import Path

root = Path(sys.argv[1])


def write(path, text=""):
    (root / path).parent.mkdir(parents=True, exist_ok=True)
    (root / path).write_text(text)


shutil.rmtree(root, ignore_errors=True)
nodes = ["cpu_cores_count 8\nsimd_count 0\n"]
for bus, description in enumerate(sys.argv[2:], 1):
    chip, _, trait = description.partition(":")
    address = f"0000:{bus:02x}:00.0"
    lit = "enabled" if trait == "display" else "disabled"
    write(f"sys/bus/pci/devices/{address}/drm/card{bus}/card{bus}-DP-1/enabled", lit + "\n")
    if chip == "nvidia":
        write(f"proc/driver/nvidia/gpus/{address}/information", f"Device Minor: {bus}\n")
        write("proc/driver/nvidia/version", "580.65.06\n")
        continue
    nodes.append(
        f"simd_count 4\ngfx_target_version {chip}\nlocation_id {bus << 8}\ndomain 0\n"
        f"drm_render_minor {127 + bus}\nunique_id {0xABC0 + bus}\n"
    )
    if trait != "forbidden":
        write(f"dev/dri/renderD{127 + bus}")
for number, properties in enumerate(nodes):
    write(f"sys/class/kfd/kfd/topology/nodes/{number}/properties", properties)
