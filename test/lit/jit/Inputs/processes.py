"""usage: processes.py SCENARIO FERRY PROGRAM FOLDER. Many processes share a cache."""

import os
import random
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

scenario, ferry, program, folder = sys.argv[1:]
cache = Path(folder)
dice = random.Random(5)


def start(gpu="sm_90", **settings):
    return subprocess.Popen(
        [ferry, "run", "--simulate", gpu, "--", program],
        env=dict(os.environ, FERRY_CACHE_DIR=folder, FERRY_LOG="on", **settings),
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        start_new_session=True,
    )


def compiled(process):
    """Checks its result, and says whether it had to compile."""
    output = process.communicate(timeout=200)[0]
    assert process.returncode == 0 and "the offset is 7" in output, output
    assert "warning" not in output, output
    return "IR: compiled" in output


def is_sound():
    command = [ferry, "cache", "verify"]
    return subprocess.call(command, env=dict(os.environ, FERRY_CACHE_DIR=folder)) == 0


def start_holder():
    """Gives a process that is stopped while it holds the claim."""
    while True:
        shutil.rmtree(cache, ignore_errors=True)
        process = start()
        while process.poll() is None and not list(cache.glob("*.claim")):
            time.sleep(0.001)
        time.sleep(0.01)
        process.send_signal(signal.SIGSTOP)
        if list(cache.glob("*.claim")) and not list(cache.glob("*.entry")):
            return process
        process.kill()
        process.wait()


def crowd():
    processes = [start("sm_80" if index % 2 else "sm_90") for index in range(32)]
    compiles = [compiled(process) for process in processes]
    assert (sum(compiles[0::2]), sum(compiles[1::2])) == (1, 1), compiles
    assert sorted(path.suffix for path in cache.iterdir()) == [".entry"] * 2


def kills():
    for trial in range(12):
        gpu = ("sm_90", "gfx90a")[trial % 2]
        for entry in cache.glob("*.entry"):
            entry.unlink()
        victim = start(gpu)
        while victim.poll() is None and not list(cache.glob("*.claim")):
            time.sleep(0.001)
        survivor = start(gpu)
        time.sleep(dice.uniform(0, 0.25))
        victim.kill()
        compiled(survivor)
        victim.communicate()
        assert is_sound()
        assert not compiled(start(gpu))

    # One that is killed for certain while compiling, and one that only stops.
    holder = start_holder()
    holder.kill()
    assert compiled(start())
    holder.communicate()
    holder = start_holder()
    assert compiled(start())
    holder.send_signal(signal.SIGCONT)
    assert compiled(holder) and is_sound()


def damage():
    assert compiled(start())
    [entry] = cache.iterdir()
    whole = entry.read_bytes()
    flips = [dice.randrange(len(whole)) for _ in range(3)] + [9, 13, len(whole) - 1]
    damaged = [whole[:size] for size in (0, 15, dice.randrange(len(whole)), len(whole) - 1)]
    damaged += [
        whole[:at] + bytes([whole[at] ^ 1 << dice.randrange(8)]) + whole[at + 1 :] for at in flips
    ]
    for contents in damaged:
        entry.write_bytes(contents)
        assert not is_sound()
        assert compiled(start())
        assert entry.read_bytes() == whole

    # A sound entry of another GPU, under this one's name.
    assert compiled(start("sm_80"))
    [other] = set(cache.iterdir()) - {entry}
    other.rename(entry)
    assert not is_sound()
    assert compiled(start())


shutil.rmtree(cache, ignore_errors=True)
{"crowd": crowd, "kills": kills, "damage": damage}[scenario]()
