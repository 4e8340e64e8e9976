"""Counts the cmocka and pytest cases of the last `meson test` in each build folder named."""

import json
import re
import sys
from collections import Counter
from pathlib import Path

OUTCOMES = {
    "passed": r"^\[       OK \]|::.* PASSED +\[",
    "failed": r"^\[  ERROR   \] ---|::.* (FAILED|ERROR) +\[",
    "skipped": r"^\[ RUN      \].*\n(?:[^\[].*\n)*\[  SKIPPED \]|::.* SKIPPED .*\[",
}


def count(build: Path) -> Counter[str]:
    totals: Counter[str] = Counter()
    for line in (build / "meson-logs" / "testlog.json").read_text().splitlines():
        program = json.loads(line)
        output = program["stdout"] + program.get("stderr", "")
        cases = {name: len(re.findall(mark, output, re.M)) for name, mark in OUTCOMES.items()}
        # A program that crashes, or that a sanitizer fails at exit, names no case.
        if program["result"] not in ("OK", "SKIP"):
            cases["failed"] = max(cases["failed"], 1)
        totals.update(cases)
    return totals


if __name__ == "__main__":
    total = sum((count(Path(folder)) for folder in sys.argv[1:]), Counter[str]())
    print(f"{total['passed']} passed, {total['failed']} failed, {total['skipped']} skipped")
