#!/usr/bin/env python3
"""Times `devinfo LIB` beside `cuobjdump -res-usage LIB`, and compares their peak memory.

Usage: tests/bench/binaries.py [LIB]...    (by default cuBLAS, cuBLASLt, cuSPARSE and cuSOLVER)
Each figure is the median of RUNS runs (5) with the file cached. Use taskset to limit the cores.
"""

import os
import shutil
import statistics
import subprocess
import sys
import time
from pathlib import Path

BUILD = Path(os.environ.get("DEVINFO_BUILD", Path(__file__).resolve().parents[2] / "build"))
LIBRARIES = Path(os.environ.get("CUDA_HOME", "/usr/local/cuda")) / "lib64"
RUNS = int(os.environ.get("RUNS", 5))


def run_once(command: list[str]) -> tuple[float, float]:
    start = time.perf_counter()
    child = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit(f"{' '.join(command)} failed")
    return time.perf_counter() - start, usage.ru_maxrss / 1024


def measure(*command: object) -> tuple[float, float]:
    """Seconds and MiB."""
    seconds, memory = zip(*(run_once(list(map(str, command))) for _ in range(RUNS)))
    return statistics.median(seconds), statistics.median(memory)


def main() -> None:
    names = ("cublas", "cublasLt", "cusparse", "cusolver")
    defaults = [LIBRARIES / f"lib{name}.so" for name in names]
    paths = list(map(Path, sys.argv[1:])) or [path for path in defaults if path.exists()]
    if not paths or not shutil.which("cuobjdump"):
        print("skipped: this needs cuobjdump and the CUDA toolkit's libraries")
        return
    print(f"{len(os.sched_getaffinity(0))} cores")
    print(f"{'':20}{'cuobjdump':>18}{'devinfo --csv':>18}  faster  memory  text/CSV  JSON/CSV")
    speedups = []
    for path in paths:
        run_once([str(BUILD / "devinfo"), str(path)])
        csv, memory = measure(BUILD / "devinfo", path, "--csv")
        text, _ = measure(BUILD / "devinfo", path)
        json, _ = measure(BUILD / "devinfo", path, "--json")
        peer, peer_memory = measure("cuobjdump", "-res-usage", path)
        speedups.append(peer / csv)
        print(f"{path.name:20}{peer:7.2f} s{peer_memory:5.0f} MiB{csv:7.2f} s{memory:5.0f} MiB"
              f"{peer / csv:7.1f}x{memory / peer_memory:8.0%}{text / csv:10.2f}{json / csv:10.2f}")
    print(f"geometric mean: {statistics.geometric_mean(speedups):.1f}x faster")


if __name__ == "__main__":
    main()
