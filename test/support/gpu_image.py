"""Reads one of a program's cubins or code objects, with LLVM's tools."""

import json
import subprocess
import tempfile
from pathlib import Path
from typing import Any


class Image:
    def __init__(self, program: str, arch: str) -> None:
        with tempfile.TemporaryDirectory() as folder:
            file = Path(folder) / "image"
            subprocess.run(
                ["llvm-offload-binary", program, f"--image=file={file},arch={arch}"], check=True
            )
            parts = ["--file-header", "--sections", "--symbols", "--notes"]
            listing = subprocess.check_output(
                ["llvm-readobj", "--elf-output-style=JSON", *parts, file]
            )
            self.contents = file.read_bytes()
        self.elf: dict[str, Any] = json.loads(listing)[0]
        self.sections: list[dict[str, Any]] = [entry["Section"] for entry in self.elf["Sections"]]

    def section_size(self, name: str) -> int:
        return sum(each["Size"] for each in self.sections if each["Name"]["Name"] == name)

    def section(self, name: str) -> bytes:
        (found,) = (each for each in self.sections if each["Name"]["Name"] == name)
        return self.contents[found["Offset"] :][: found["Size"]]

    def variables(self) -> dict[str, bytes]:
        """The data symbols whose contents are in the file."""
        found = {}
        for entry in self.elf["Symbols"]:
            symbol = entry["Symbol"]
            if symbol["Type"]["Name"] != "Object":
                continue
            section = self.sections[symbol["Section"]["Value"]]
            if section["Type"]["Name"] != "SHT_NOBITS":
                start = section["Offset"] + symbol["Value"] - section["Address"]
                found[symbol["Name"]["Name"]] = self.contents[start : start + symbol["Size"]]
        return found
