"""Fuzzes Ferry's parsers with libFuzzer, starting from real inputs."""

import argparse
import re
import shutil
import struct
import subprocess
import sys
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
PARSERS = ("offload", "elf", "cache", "print", "settings")


def program_with(images: list[bytes]) -> bytes:
    """The smallest ELF file that has them in its section of offload binaries."""
    section = b""
    for image in images:
        strings = b"triple\0amdgcn\0arch\0gfx90a\0".ljust(32, b"\0")
        entry = struct.pack("<HHIQQQQ4Q", 1, 1, 0, 72, 2, 136, len(image), 104, 111, 118, 123)
        body = entry + strings + image + bytes(-len(image) % 8)
        section += struct.pack("<IIQQQ", 0xAD10FF10, 1, 32 + len(body), 32, 40) + body
    names = b"\0.llvm.offloading".ljust(24, b"\0")
    header = struct.pack(
        "<16sHHIQQQIHHHHHH", b"\x7fELF\2\1\1", 3, 62, 1, 0, 0, 64, 0, 64, 0, 0, 64, 2, 0
    )
    table = struct.pack("<IIQQQQ24x", 0, 3, 0, 0, 192, 24)
    table += struct.pack("<IIQQQQ24x", 1, 1, 0, 0, 216, len(section))
    return header + table + names + section


def seeds(parser: str, build: Path) -> list[bytes]:
    if parser in ("elf", "offload"):
        files = (build / f"test/unit/kernels.{arch}" for arch in ("host", "sm_90", "gfx90a"))
        images = [file.read_bytes() for file in files if file.exists()]
        bitcode = b"BC\xc0\xde" + bytes(12)
        return (
            images
            if parser == "elf"
            else [program_with([image, bitcode]) for image in [b"", *images]]
        )
    if parser == "cache":
        return [b"FERRYJIT" + struct.pack("<II", version, 3) + b"keycode" for version in (1, 2)]
    if parser == "print":
        records = (b"%d %s\n\0" + bytes(8) + b"text\0", b"%*.*f %lx %p %n %%\0" + bytes(48))
        return [struct.pack("<HI", 4095, len(record)) + record for record in records]
    names = set(re.findall(r'"([A-Z]+_[A-Z_]+)"', (SOURCE / "support/settings.cpp").read_text()))
    return [f"{name}={value}".encode() for name in sorted(names) for value in ("on", "16M", "2")]


def fuzz(parser: str, build: Path, folder: Path, limit: str) -> bool:
    corpus = folder / parser
    shutil.rmtree(corpus, ignore_errors=True)
    corpus.mkdir(parents=True)
    for index, seed in enumerate(seeds(parser, build)):
        (corpus / str(index)).write_bytes(seed)
    options = f"--parser={parser} {limit} -seed=1 -timeout=20 -close_fd_mask=3 -print_final_stats=1"
    command: list[str | Path] = [build / "test/sanitized/fuzz", *options.split(), corpus]
    result = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
    ending = re.search(r"#(\d+)\s+DONE\s+cov: (\d+)", result.stderr)
    if result.returncode or not ending:
        print(f"{parser} failed; its input is in {folder}:\n{result.stderr[-6000:]}")
        return False
    print(f"{parser}: {ending[1]} inputs, {ending[2]} edges, no fault", flush=True)
    return True


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev fuzz", description=__doc__)
    parser.add_argument("--parsers", nargs="+", choices=PARSERS, default=PARSERS)
    parser.add_argument("--seconds", type=int, default=600, help="for each parser")
    parser.add_argument("--inputs", type=int, help="for each parser, instead of a time")
    parser.add_argument("--build", type=Path, default=SOURCE / "build")
    parser.add_argument("--folder", type=Path, default=SOURCE / "build/fuzz")
    options = parser.parse_args()
    limit = f"-runs={options.inputs}" if options.inputs else f"-max_total_time={options.seconds}"
    results = [fuzz(name, options.build, options.folder, limit) for name in options.parsers]
    sys.exit(not all(results))


if __name__ == "__main__":
    main()
