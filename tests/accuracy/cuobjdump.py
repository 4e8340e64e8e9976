#!/usr/bin/env python3
"""Compares devinfo's kernels and registers with cuobjdump's, on every architecture.

Usage: tests/accuracy/cuobjdump.py [FILE]...    (by default, all of the CUDA toolkit's libraries)
"""

import os
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
DEVINFO = Path(os.environ.get("DEVINFO_BUILD", ROOT / "build")) / "devinfo"
LIBRARIES = Path(os.environ.get("CUDA_HOME", "/usr/local/cuda")) / "lib64"
# Only a kernel has a constant bank 0, for its parameters.
ENTRY = re.compile(r"^arch = (\w+)|^ Function (\S+):\n +REG:(\d+) .*CONSTANT\[0\]", re.M)

Kernels = Counter[tuple[str, ...]]


def output(*command: object) -> str:
    return subprocess.run(list(map(str, command)), capture_output=True, text=True).stdout


def by_cuobjdump(path: Path) -> Kernels:
    kernels: Kernels = Counter()
    image = ""
    for arch, symbol, regs in ENTRY.findall(output("cuobjdump", "-res-usage", path)):
        image = arch or image
        if symbol:
            kernels[image, symbol, regs] += 1
    return kernels


def by_devinfo(path: Path) -> Kernels:
    rows = output(DEVINFO, path, "--csv", "-n", "-o", "image,symbol,regs")
    return Counter(tuple(row.split(",")) for row in rows.splitlines())


def main() -> int:
    libraries = [*LIBRARIES.glob("*.so*"), *LIBRARIES.glob("*.a")]
    paths = list(map(Path, sys.argv[1:])) or sorted({path.resolve() for path in libraries})
    total = differences = 0
    for path in paths:
        theirs, ours = by_cuobjdump(path), by_devinfo(path)
        differing = list((theirs - ours) + (ours - theirs))
        total += sum(theirs.values())
        differences += len(differing)
        if theirs or ours:
            print(f"{path.name}: {sum(theirs.values())} kernels, {len(differing)} differences")
        for kernel in differing[:3]:
            print("  only", "cuobjdump:" if kernel in theirs else "devinfo:", *kernel)
    print(f"{total} kernels in {len(paths)} files, {differences} differences")
    return int(differences > 0 or not total)


if __name__ == "__main__":
    sys.exit(main())
