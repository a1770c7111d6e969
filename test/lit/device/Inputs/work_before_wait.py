"""Reads an AMD disassembly. Succeeds if, from some load to LDS, every path on which no lane needs a
plain copy computes before it waits for global memory."""

import re
import sys

code, labels = [], {}
for line in sys.stdin:
    if label := re.match(r"[0-9a-f]+ <(\w+)>:", line):
        labels[label[1]] = len(code)
    elif line.startswith("\t"):
        code.append(line.partition("//")[0].strip())


def first_events(at, seen):
    """Whether each path from here first computes, waits, or starts another load."""
    while at not in seen:
        seen.add(at)
        operation, *operands = code[at].split()
        if operation.startswith("v_fma"):
            yield "computes"
        elif operation.startswith(("global_load", "flat_load")):
            yield "loads"
        elif "vmcnt" in code[at] or operation in ("s_endpgm", "s_setpc_b64"):
            yield "waits"
        else:
            if operation.startswith("s_cbranch"):
                yield from first_events(labels[operands[0]], seen)
            at = labels[operands[0]] if operation == "s_branch" else at + 1
            continue
        return


loads = [at for at, text in enumerate(code) if re.match(r"global_load_dword .* lds$", text)]
assert loads, "there is no load to LDS"
events = [set(first_events(at + 1, set())) for at in loads]
assert any("computes" in each and "waits" not in each for each in events), events
