"""Times commands side by side with hyperfine, and prints a line for each."""

import json
import os
import shlex
import subprocess
import tempfile
from dataclasses import dataclass
from typing import Optional, Sequence

Command = Sequence[object]


@dataclass
class Timing:
    seconds: float
    mib: float

    def __str__(self) -> str:
        return f"{self.seconds * 1000:9.2f} ms {self.mib:6.0f} MiB"


def median_seconds(words: list[str], runs: int, pause: float) -> float:
    prepare = ["--prepare", f"sleep {pause}"] if pause else []
    with tempfile.NamedTemporaryFile() as report:
        subprocess.run(["hyperfine", "-N", "-i", "--runs", str(runs), "--export-json", report.name,
                        *prepare, shlex.join(words)], check=True, capture_output=True)
        return float(json.load(report)["results"][0]["median"])


def measure(command: Command, pause: float) -> Optional[Timing]:
    """The median of about three seconds' worth of runs, after one that fills the caches."""
    words = list(map(str, command))
    first = subprocess.run(["/usr/bin/time", "-f", "%e %M", *words], stdout=subprocess.DEVNULL,
                           stderr=subprocess.PIPE, text=True)
    if first.returncode:
        print(f"{shlex.join(words)} failed: {first.stderr[-500:]}")
        return None
    seconds, kib = map(float, first.stderr.split()[-2:])
    runs = min(max(int(3 / max(seconds, pause, 0.001)), 3), 1000)
    return Timing(median_seconds(words, runs, pause), kib / 1024)


def compare(title: str, ours: Command, others: dict[str, Command],
            pause: float = 0) -> dict[str, float]:
    """Gives each other command's time over ours. `pause` is the seconds before each run."""
    timing = measure(ours, pause)
    if not timing:
        raise SystemExit(1)
    print(f"{title:44}{timing}", flush=True)
    ratios = {}
    for name, command in others.items():
        if other := measure(command, pause):
            ratio = ratios[name] = other.seconds / timing.seconds
            verdict = f"takes {ratio:.2f}x" if ratio >= 1 else f"devinfo takes {1 / ratio:.2f}x"
            print(f"  {name:42}{other}  {verdict} as long", flush=True)
    return ratios


def cores() -> int:
    return len(os.sched_getaffinity(0))
