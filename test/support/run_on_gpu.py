"""Runs the lit suites of a real GPU, and fails unless that vendor's GPU has passed some test."""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
PLUGINS = {"nvidia": "cuda", "amd": "amdgpu"}


def require_gpu(build: Path, vendor: str) -> None:
    info = json.loads(subprocess.check_output([build / "bin/ferry", "info", "--json"]))
    plugins = {plugin["name"]: plugin for plugin in info["plugins"] if plugin["name"] != "host"}
    own = plugins[PLUGINS[vendor]]
    if not own["devices"]:
        sys.exit(f"error: there is no {vendor} GPU: {own['reason']}")
    if "simulated" in own["devices"][0]["name"]:
        sys.exit("error: the driver is Ferry's simulator; take its folder off LD_LIBRARY_PATH")
    if own is not next(plugin for plugin in plugins.values() if plugin["devices"]):
        sys.exit(
            "error: the suite would take another vendor's GPU; hide it with CUDA_VISIBLE_DEVICES="
        )


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="./dev test-gpu", description=__doc__, epilog="Other arguments go to lit."
    )
    parser.add_argument("vendor", choices=PLUGINS)
    parser.add_argument("--build", type=Path, default=SOURCE / "build")
    options, rest = parser.parse_known_args()
    require_gpu(options.build, options.vendor)

    config = f"llvm-config-{(SOURCE / 'cmake/llvm-major').read_text().strip()}"
    lit = Path(subprocess.check_output([config, "--bindir"], text=True).strip()) / "lit"
    suites = [options.build / "test/suites" / name for name in ("gpu", "conformance")]
    with tempfile.NamedTemporaryFile("r") as results:
        status = subprocess.call([lit, "-sv", "--output", results.name, *suites, *rest])
        tests = json.loads(results.read() or "{}").get("tests", [])
    passed = sum(test["code"] == "PASS" and test["name"].startswith("gpu ::") for test in tests)
    if not passed:
        sys.exit(f"error: no test passed on the {options.vendor} GPU")
    print(f"{passed} tests passed on the {options.vendor} GPU")
    sys.exit(status)


if __name__ == "__main__":
    main()
