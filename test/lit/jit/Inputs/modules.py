"""usage: modules.py TRIPLE COUNT FOLDER. Writes different modules of IR, rich in calls."""

import random
import sys
from pathlib import Path

triple, count, folder = sys.argv[1], int(sys.argv[2]), Path(sys.argv[3])
convention = "ptx_kernel" if triple.startswith("nvptx") else "amdgpu_kernel"
layout = "" if triple.startswith("nvptx") else 'target datalayout = "A5-G1"'
TYPES = ["i32", "i64", "float", "double", "ptr"]


def module(seed):
    dice = random.Random(seed)
    lines = [f'target triple = "{triple}"', layout]
    functions = []

    def calls():
        for step in range(dice.randint(2, 4) if functions else 0):
            name, result, parameters = dice.choice(functions)
            callee = f"@{name}"
            if step % 2:
                callee = f"%callee{step}"
                yield f"{callee} = load volatile ptr, ptr addrspace(1) @slot_{name}"
            for index, kind in enumerate(parameters):
                yield f"%a{step}_{index} = load volatile {kind}, ptr addrspace(1) @data"
            arguments = ", ".join(f"{kind} %a{step}_{i}" for i, kind in enumerate(parameters))
            yield f"%r{step} = call {result} {callee}({arguments})"
            yield f"store volatile {result} %r{step}, ptr addrspace(1) @data"

    lines.append(f"@data = addrspace(1) global i64 {seed}")
    for number in range(dice.randint(3, 5)):
        name, result = f"f{seed}_{number}", dice.choice(TYPES)
        parameters = [result, *dice.choices(TYPES, k=dice.randint(0, 3))]
        signature = ", ".join(f"{kind} %p{index}" for index, kind in enumerate(parameters))
        lines.append(f"@slot_{name} = addrspace(1) global ptr @{name}")
        lines += [f"define internal {result} @{name}({signature}) noinline {{", *calls()]
        lines += [f"ret {result} %p0", "}"]
        functions.append((name, result, parameters))
    lines += [f"define {convention} void @kernel{seed}() {{", *calls(), "ret void", "}"]
    return "\n".join(lines) + "\n"


folder.mkdir(parents=True)
for seed in range(count):
    (folder / f"{seed}.ll").write_text(module(seed))
