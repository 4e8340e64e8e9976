"""--measure on PoCL, which runs one work-group on each of its threads."""

from pathlib import Path
from typing import Any

import pytest

import harness

ICD = Path("/etc/OpenCL/vendors/pocl.icd")

pytestmark = pytest.mark.skipif(not ICD.exists(), reason="PoCL is not installed")


def measure(threads: int, *arguments: harness.Argument, **options: Any) -> harness.Run:
    count = str(threads)
    env = {"OCL_ICD_VENDORS": str(ICD.parent),
           "POCL_MAX_PTHREAD_COUNT": count, "POCL_CPU_MAX_CU_COUNT": count}
    return harness.run("--measure", "-d", "opencl:pocl:0", *arguments, env=env, **options)


@pytest.mark.parametrize("threads", [1, 3, 6])
def test_the_count_follows_the_threads(threads: int) -> None:
    [row] = measure(threads, "--block", 64, "--json").json()["results"]
    assert row["measured_blocks"] == threads
    assert row["measured_blocks_per_sm"] is None and row["probe_regs"] is None


def test_a_shaped_group_with_local_memory_says_what_the_count_is() -> None:
    text = " ".join(measure(2, "--block", "8x4x2", "--smem", "4K").out.split())
    assert "at least 2 work-groups at once" in text
    assert "registers were not part of it" in text


def test_refused_launches_count_zero() -> None:
    rows = measure(2, "--block", "64,100000", "--smem", "0,900M", "--csv").csv()
    assert [row["measured_blocks"] for row in rows] == ["2", "0", "0", "0"]
