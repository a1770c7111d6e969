"""usage: random_sections.py SEED [CASES]

Prints a program, in the common part of C and C++, that moves random array sections and compares the
bytes that moved with those of the elements that this script has worked out.
"""

import itertools
import math
import random
import sys
from dataclasses import dataclass

ELEMENTS = ["char", "short", "int", "double", "struct Three", "struct Wide"]
HOLDERS = ["array", "global", "pointer", "member", "arrow", "member pointer", "vla", "nested"]
WAYS = ["from", "to", "from", "to", "from nowait", "map from", "map always to", "exit", "region"]

PROLOGUE = """#include "expect.h"
#include <string.h>

struct Three { char Bytes[3]; };
struct Wide { double Parts[3]; };
static volatile int Zero;

static void fillDevice(char *Bytes, int Count, char Value) {
#pragma omp target map(present, alloc : Bytes[0 : Count])
  for (int At = 0; At < Count; ++At)
    Bytes[At] = (char)(Value * (1 + At % 101));
}

static void fillHost(char *Bytes, int Count, char Value) {
  for (int At = 0; At < Count; ++At)
    Bytes[At] = (char)(Value * (1 + At % 101));
}

static void fetch(char *Bytes, int Count) {
#pragma omp target update from(Bytes[0 : Count])
}

static void compare(const char *Bytes, int Count, const char *Moved, const char *Case) {
  const int Size = Count / (int)strlen(Moved);
  for (int At = 0; At < Count; ++At) {
    const int Wanted = Moved[At / Size] == '1' ? 1 + At % 101 : 0;
    EXPECT_EQ(Bytes[At], Wanted, "element %d of %s", At / Size, Case);
  }
}
"""


@dataclass
class Axis:
    text: str
    indices: range


def number(dice, value):
    return str(value) if dice.random() < 0.5 else f"Zero + {value}"


def random_axis(dice, extent, knows_extent):
    """For an update: any bounds and step, or a plain subscript."""
    lower = dice.randrange(extent) if dice.random() < 0.7 else 0
    if dice.random() < 0.2:
        return Axis(number(dice, lower), range(lower, lower + 1))
    step = dice.choice([1, 1, 2, 3])
    rest = range(lower, extent, step)
    runs_to_end = knows_extent and dice.random() < 0.25
    indices = (
        rest if runs_to_end else rest[: dice.choice([1, len(rest), dice.randint(1, len(rest))])]
    )
    text = "" if lower == 0 and dice.random() < 0.5 else number(dice, lower)
    text += " : " + ("" if runs_to_end else number(dice, len(indices)))
    if step > 1 or dice.random() < 0.15:
        text += " : " + number(dice, step)
    return Axis(text, indices)


def mapped_axis(dice, extent, _):
    """Clang allows a map no step, and refuses gaps that it can see."""
    lower = dice.randrange(extent) if dice.random() < 0.5 else 0
    length = dice.choice([1, extent - lower, dice.randint(1, extent - lower)])
    return Axis(f"Zero + {lower} : Zero + {length}", range(lower, lower + length))


def declare(holder, element, extents, name):
    """Gives the text outside and inside the function, and the expression for the array."""
    dims = "".join(f"[{each}]" for each in extents)
    rows = "".join(f"[{each}]" for each in extents[1:])
    store = f"{element} Store{dims};"
    return {
        "array": ("", store, "Store"),
        "global": (f"static {element} {name}{dims};", "", name),
        "pointer": ("", f"{store} {element} (*Rows){rows} = Store;", "Rows"),
        "member": ("", f"struct {{ int Before; {store} }} Holder;", "Holder.Store"),
        "arrow": ("", f"struct {{ char Before; {store} }} Holder, *At = &Holder;", "At->Store"),
        "member pointer": (
            "",
            f"{store} struct {{ {element} (*Rows){rows}; }} Holder = {{Store}};",
            "Holder.Rows",
        ),
        "vla": ("", f"{element} Store{''.join(f'[Zero + {n}]' for n in extents)};", "Store"),
        "nested": ("", f"struct {{ int Before; {store} }} All[2];", "All[Zero + 1].Store"),
    }[holder]


def directive(way, item):
    """The device has the pattern for those that bring data back, and the host for the others."""
    whole = "Bytes[0 : Count]"
    enter = f"#pragma omp target enter data map(alloc : {whole})\n"
    leave = f"#pragma omp target exit data map(delete : {whole})\n"
    back = f"{enter}fillDevice(Bytes, Count, 1); fillHost(Bytes, Count, 0);\n"
    there = f"{enter}fillDevice(Bytes, Count, 0); fillHost(Bytes, Count, 1);\n"
    return {
        "from": f"{back}#pragma omp target update from({item})\n{leave}",
        "from nowait": f"{back}#pragma omp target update from({item}) nowait\n"
        f"#pragma omp taskwait\n{leave}",
        "to": f"{there}#pragma omp target update to({item})\nfetch(Bytes, Count);\n{leave}",
        "map from": f"{back}#pragma omp target data map(always, from : {item})\n{{}}\n{leave}",
        "map always to": f"{there}#pragma omp target data map(always, to : {item})\n{{}}\n"
        f"fetch(Bytes, Count);\n{leave}",
        "exit": f"{back}#pragma omp target exit data map(from : {item})\n",
    }[way]


def region(array, item, axes):
    """The section is all that is mapped, and the kernel writes just its elements."""
    loops = "".join(
        f"for (int I{at} = {axis.indices.start}; I{at} < {axis.indices.stop}; ++I{at})\n"
        for at, axis in enumerate(axes)
    )
    element = array + "".join(f"[I{at}]" for at in range(len(axes)))
    first = array + "[0]" * len(axes)
    return (
        f"fillHost(Bytes, Count, 0);\n#pragma omp target map(from : {item})\n{loops}"
        f"for (long Byte = 0; Byte < (long)sizeof {first}; ++Byte)\n"
        f"((char *)&{element})[Byte] = "
        f"(char)(1 + ((char *)&{element} - (char *)&{first} + Byte) % 101);\n"
    )


def case(dice, name):
    way, holder = dice.choice(WAYS), dice.choice(HOLDERS)
    extents = [dice.randint(2, 6) for _ in range(dice.choice([1, 2, 2, 3, 3, 4, 5]))]
    outside, inside, array = declare(holder, dice.choice(ELEMENTS), extents, name.title())
    is_update = way in ("from", "to", "from nowait")
    # The entry that clang adds for a struct around a member would go beyond the mapped array.
    if not is_update and holder in ("member", "arrow", "nested") and way != "region":
        return case(dice, name)
    make = random_axis if is_update else mapped_axis
    named = (
        len(extents) if way == "region" or dice.random() < 0.8 else dice.randint(1, len(extents))
    )
    axes = [
        make(dice, extent, at > 0 or "pointer" not in holder)
        for at, extent in enumerate(extents[:named])
    ]
    item = array + "".join(f"[{axis.text}]" for axis in axes)
    ranges = [axis.indices for axis in axes] + [range(extent) for extent in extents[named:]]
    chosen = set(itertools.product(*ranges))
    moved = "".join(str(int(at in chosen)) for at in itertools.product(*map(range, extents)))
    first = array + "[0]" * len(extents)
    return (
        f"{outside}\nstatic void {name}(void) {{\n{inside}\nchar *Bytes = (char *)&{first};\n"
        f"const int Count = {math.prod(extents)} * (int)sizeof {first};\n"
        f"{region(array, item, axes) if way == 'region' else directive(way, item)}"
        f'compare(Bytes, Count, "{moved}", "{way} {item}");\n}}\n'
    )


def main():
    dice = random.Random(int(sys.argv[1]))
    names = [f"case{at}" for at in range(int(sys.argv[2]) if len(sys.argv) > 2 else 80)]
    print(PROLOGUE, *(case(dice, name) for name in names), sep="\n")
    print("int main(void) {", *(f"{name}();" for name in names), "}", sep="\n")


main()
