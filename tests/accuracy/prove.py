#!/usr/bin/env python3
"""Checks devinfo's model against a live NVIDIA GPU, with fresh random launches.

Exits 1 if the hardware disagrees with the model or with the driver's cluster counts. Where Nsight
Compute is installed, its occupancy calculator is scored on the same launches.
"""

import argparse
import csv
import glob
import importlib
import json
import os
import random
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Callable, Optional, Sequence

ROOT = Path(__file__).resolve().parents[2]
NSIGHT_FOLDERS = ("/opt/nvidia/nsight-compute/*", "/usr/local/cuda*/nsight-compute*")
LAUNCHES_PER_RUN = 1000  # Keeps a command line short.
LAUNCHES_PER_PROBE = 12  # The driver compiles a probe for each pair of registers and barriers.
CLUSTER_SIZES = range(1, 17)
SHOWN_MISSES = 10

Row = dict[str, Any]


@dataclass(frozen=True)
class Launch:
    block: int
    regs: int
    smem: int
    barriers: int = 1
    carveout: Optional[int] = None
    cluster: Optional[int] = None

    def settings(self) -> list[str]:
        return [f"{name}={value}" for name, value in vars(self).items() if value is not None]


class Devinfo:
    def __init__(self, program: str, device: str) -> None:
        self.command = [program, "--device", device, "--json"]
        self.device: Row = self.ask("--info")["devices"][0]

    def ask(self, *arguments: str, stdin: str = "") -> Any:
        done = subprocess.run([*self.command, *arguments], input=stdin, stdout=subprocess.PIPE,
                              text=True)
        if done.returncode not in (0, 1):
            sys.exit(done.returncode)
        return json.loads(done.stdout)

    def results(self, launches: Sequence[Launch], *options: str) -> list[Row]:
        """A build log with a kernel for each launch lets one run take unrelated launches."""
        rows: list[Row] = []
        for start in range(0, len(launches), LAUNCHES_PER_RUN):
            named = {f"launch_{number:04}": launch
                     for number, launch in enumerate(launches[start:start + LAUNCHES_PER_RUN])}
            log = "".join(
                f"ptxas info    : Compiling entry function '{name}' for '{self.device['arch']}'\n"
                f"ptxas info    : Used {launch.regs} registers, used {launch.barriers} barriers\n"
                for name, launch in named.items())
            rules = [f"--launch={name}:{','.join(launch.settings())}"
                     for name, launch in named.items()]
            found = {row["kernel"]: row
                     for row in self.ask("-", *options, *rules, stdin=log)["results"]}
            rows += [found[name] for name in named]
        return rows


def random_regs(rng: random.Random) -> int:
    """Most lie on or just past a multiple of the allocation unit."""
    most = rng.choice((64, 64, 128, 255))
    regs = rng.randint(24, most)
    return regs // 8 * 8 + rng.randint(0, 1) if rng.random() < 0.6 else regs


def random_block(rng: random.Random) -> int:
    most = rng.choice((128, 256, 1024))
    return 32 * rng.randint(1, most // 32) if rng.random() < 0.7 else rng.randint(1, most)


def random_smem(rng: random.Random, device: Row) -> int:
    """Many lie within a byte of the most that some number of blocks can take."""
    kind = rng.random()
    if kind < 0.15:
        return 0
    if kind < 0.55:
        share = device["smem_per_sm"] // rng.randint(1, device["max_blocks_per_sm"])
        return max(0, share // 128 * 128 - device["smem_reserved"] + rng.randint(-1, 1))
    return rng.randint(1, rng.choice((4096, 16384, 49152, device["smem_per_block_optin"])))


def random_launches(rng: random.Random, device: Row, count: int) -> list[Launch]:
    launches: dict[Launch, None] = {}
    while len(launches) < count:
        regs = min(random_regs(rng), device["max_regs_per_thread"])
        barriers = rng.choice((1, rng.randint(0, 16)))
        for _ in range(LAUNCHES_PER_PROBE):
            carveout = rng.randint(0, 100) if rng.random() < 1 / 3 else None
            launch = Launch(random_block(rng), regs, random_smem(rng, device), barriers, carveout)
            launches[launch] = None
    return list(launches)[:count]


def nsight_calculator(device: Row) -> Optional[Callable[[Launch], int]]:
    """Blocks per SM by Nsight Compute, from $PYTHONPATH or where its installers put it."""
    for pattern in NSIGHT_FOLDERS:
        sys.path += sorted(glob.glob(pattern + "/extras/python"), reverse=True)
    capability = divmod(int(device["arch"].removeprefix("sm_")), 10)
    try:
        nsight = importlib.import_module("ncu_occupancy")
        gpu = nsight.get_gpu_data(*capability)
    except (ImportError, ValueError):
        return None
    print(f"Nsight Compute: {nsight.__file__}")
    calculator = nsight.OccupancyCalculator(*capability)
    pools = sorted(gpu["shared_mem_size_configs"])

    def blocks(launch: Launch) -> int:
        # It takes a size, so the percentage is rounded up as the Programming Guide describes.
        percent = 100 if launch.carveout is None else launch.carveout
        needed = max(pools[-1] * percent // 100, launch.smem + device["smem_reserved"])
        pool = next((size for size in pools if size >= needed), pools[-1])
        try:
            occupancy = calculator.get_sm_occupancy(nsight.OccupancyParameters(
                pool, launch.block, launch.regs, launch.smem, launch.barriers))
        except ValueError:
            return 0
        return round(occupancy / 100 * gpu["max_warps_per_sm"] / -(-launch.block // 32))

    return blocks


def score(name: str, figures: Sequence[int], counts: Sequence[int]) -> None:
    high = sum(figure > count for figure, count in zip(figures, counts))
    low = sum(figure < count for figure, count in zip(figures, counts))
    print(f"  {name:<32}{len(counts) - high - low:>8,}{high:>10,}{low:>9,}")


def report_misses(misses: list[tuple[Launch, str]]) -> bool:
    for launch, what in misses[:SHOWN_MISSES]:
        print(f"  MISS --{' --'.join(launch.settings())}: {what}")
    return not misses


def check_residency(devinfo: Devinfo, launches: list[Launch], save: Optional[Path]) -> bool:
    rows = devinfo.results(launches, "--measure")
    nsight = nsight_calculator(devinfo.device)
    counts = [row["measured_blocks_per_sm"] for row in rows]
    figures = {
        "devinfo, expected_blocks_per_sm": [row["expected_blocks_per_sm"] for row in rows],
        "devinfo, blocks_per_sm": [row["blocks_per_sm"] for row in rows],
        "the driver": [row["driver_blocks_per_sm"] for row in rows],
    }
    if nsight:
        figures["Nsight Compute"] = [nsight(launch) for launch in launches]
    print(f"\n{len(launches):,} different launches, of which the GPU refused {counts.count(0):,}")
    print(f"  {'Against the blocks counted':<32}{'Equal':>8}{'Too high':>10}{'Too low':>9}")
    for name, column in figures.items():
        score(name, column, counts)
    if save:
        with save.open("w", newline="") as file:
            writer = csv.writer(file)
            writer.writerow([*vars(launches[0]), "counted", *figures])
            for launch, *numbers in zip(launches, counts, *figures.values()):
                writer.writerow([*vars(launch).values(), *numbers])

    misses = []
    for launch, row in zip(launches, rows):
        wanted = {
            "probe_regs": launch.regs,
            "driver_blocks_per_sm": row["blocks_per_sm"],
            "measured_blocks_per_sm": row["expected_blocks_per_sm"],
            "measured_blocks": row["expected_blocks_per_sm"] * devinfo.device["sm_count"],
        }
        misses += [(launch, f"{field} is {row[field]}, not {value}")
                   for field, value in wanted.items() if row[field] != value]
    return report_misses(misses)


def check_clusters(devinfo: Devinfo) -> bool:
    shapes = [(128, 200000), (128, 100000), (1024, 0), (128, 0)]
    launches = [Launch(block, 32, smem, cluster=size)
                for block, smem in shapes for size in CLUSTER_SIZES]
    asked, measured = devinfo.results(launches), devinfo.results(launches, "--measure")
    misses = [(launch, f"{ran['measured_blocks']} blocks, not {row['max_resident_blocks']}")
              for launch, row, ran in zip(launches, asked, measured)
              if ran["measured_blocks"] != row["max_resident_blocks"]]
    print(f"\nClusters of 1 to 16: the count equals the driver's in "
          f"{len(launches) - len(misses)} of {len(launches)}")
    for block, smem in shapes:
        print(f"  --block {block} --smem {smem}:",
              *(row["max_clusters"] for launch, row in zip(launches, asked)
                if (launch.block, launch.smem) == (block, smem)))
    return report_misses(misses)


def show_times(devinfo: Devinfo) -> None:
    print("\nWhole runs, without the driver's cache of compiled code")
    for name, blocks in (("One measurement", "256"), ("1,000 launches of one probe", "1..1000:1")):
        start = time.perf_counter()
        devinfo.ask("--measure", "--block", blocks, "--regs", "32")
        print(f"  {name:<32}{time.perf_counter() - start:>6.2f} s")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--devinfo", default=str(ROOT / "build" / "devinfo"), metavar="PROGRAM")
    parser.add_argument("-d", "--device", default="cuda:0")
    parser.add_argument("--launches", type=int, default=10000, metavar="N")
    parser.add_argument("--seed", type=int, default=random.randrange(10**6), metavar="N")
    parser.add_argument("--save", type=Path, metavar="CSV", help="keep every launch and figure")
    options = parser.parse_args()
    if options.launches < 1:
        parser.error("--launches takes 1 or more")
    # Hundreds of probes would only crowd the user's own kernels out of it.
    os.environ["CUDA_CACHE_DISABLE"] = "1"

    try:
        devinfo = Devinfo(options.devinfo, options.device)
    except OSError as error:
        parser.error(f"{error}; run ./dev build, or give --devinfo")
    device = devinfo.device
    if "cuda" not in (device["backends"] or ()):
        parser.error(f"{options.device} is not a live CUDA device")
    print(f"{device['name']} ({device['arch']}, {device['sm_count']} SMs), "
          f"driver {device['driver_version']}, --seed {options.seed}")
    launches = random_launches(random.Random(options.seed), device, options.launches)
    agreed = check_residency(devinfo, launches, options.save)
    if device["clusters"]:
        agreed &= check_clusters(devinfo)
    show_times(devinfo)
    return 0 if agreed else 1


if __name__ == "__main__":
    sys.exit(main())
