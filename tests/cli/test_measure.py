"""--measure and --cluster on CUDA, through a stand-in driver that replays a real H100."""

import contextlib
import csv
import os
import pty
import random
import subprocess
from pathlib import Path
from typing import Any, Optional

import pytest

import harness
from accuracy import prove
from standins import DRIVERS, H100, Description, Fails, Fault, Machine, h100_cuda

AT_CONTEXT, AT_COMPILE, AT_LAUNCH, AT_FEWEST_CYCLES, AT_LAUNCH_MS = range(1000, 1005)
COMPUTE_MODE, MAJOR, MINOR = 20, 75, 76
SMS = 132
LAUNCH = ("--block", 96, "--regs", 48, "--smem", 1255)  # The H100 held 13 blocks on each SM.


def recording(name: str) -> list[dict[str, int]]:
    with open(H100 / name) as file:
        return [{key: int(text) for key, text in row.items()} for row in csv.DictReader(file)]


RESIDENCY, CLUSTERS = recording("residency.csv"), recording("clusters.csv")


def recorded_launch(row: dict[str, int]) -> prove.Launch:
    carveout = None if row["carveout"] < 0 else row["carveout"]
    return prove.Launch(row["block"], row["regs"], row["smem"], row["barriers"], carveout)


class Gpu(Machine):
    def __init__(self, folder: Path, changes: Optional[Description] = None) -> None:
        super().__init__(folder)
        self.cuda([h100_cuda(changes)], library=DRIVERS / "stand_in_gpu.so")
        records = [[r["block"], r["regs"], r["smem"], r["barriers"], r["carveout"], 0,
                    r["driver_blocks"], r["resident_blocks"] * SMS] for r in RESIDENCY]
        records += [[r["block"], r["regs"], r["smem"], 1, -1, r["cluster"], r["driver_clusters"],
                     r["driver_clusters"] * r["cluster"]] for r in CLUSTERS]
        launches, self.log = folder / "launches", folder / "calls"
        launches.write_text("".join(" ".join(map(str, record)) + "\n" for record in records))
        self.log.touch()
        self.env.update(STAND_IN_LAUNCHES=str(launches), STAND_IN_CALLS=str(self.log))

    def result(self, *arguments: harness.Argument, **options: Any) -> dict[str, Any]:
        return harness.result(*arguments, env=self.env, **options)

    def calls(self, kind: str) -> list[tuple[int, int]]:
        lines = map(str.split, self.log.read_text().splitlines())
        return [(int(first), int(second)) for name, first, second in lines if name == kind]

    def for_script(self, monkeypatch: pytest.MonkeyPatch) -> prove.Devinfo:
        for name in ("CUDA_VISIBLE_DEVICES", "DEVINFO_DEVICE"):
            monkeypatch.delenv(name, raising=False)
        for name, value in harness.environment(self.env).items():
            monkeypatch.setenv(name, value)
        return prove.Devinfo(str(harness.DEVINFO), "cuda:0")


def test_model_driver_and_count_stand_side_by_side(tmp_path: Path) -> None:
    gpu = Gpu(tmp_path)
    row = gpu.result("--measure", *LAUNCH)
    assert row["blocks_per_sm"] == row["driver_blocks_per_sm"] == 13
    assert (row["measured_blocks_per_sm"], row["measured_blocks"]) == (13, 13 * SMS)
    assert row["probe_regs"] == 48
    assert len(gpu.calls("launch")) == 1


def test_nothing_runs_unless_asked(tmp_path: Path) -> None:
    gpu = Gpu(tmp_path, {AT_CONTEXT: Fault("crash")})
    assert gpu.result(*LAUNCH)["blocks_per_sm"] == 13


def test_recorded_launches_pass_the_proof_with_one_compilation_a_pair(
        tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    gpu = Gpu(tmp_path)
    rows = RESIDENCY[:prove.LAUNCHES_PER_RUN]
    saved = tmp_path / "saved.csv"
    assert prove.check_residency(gpu.for_script(monkeypatch), [*map(recorded_launch, rows)], saved)
    counted = [int(row["counted"]) for row in csv.DictReader(saved.read_text().splitlines())]
    assert counted == [row["resident_blocks"] for row in rows]
    assert sorted(gpu.calls("compile")) == sorted({(row["regs"], row["barriers"]) for row in rows})


def test_the_proof_fails_on_a_gpu_that_holds_less(
        tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    devinfo = Gpu(tmp_path, {AT_FEWEST_CYCLES: 10**9}).for_script(monkeypatch)
    assert not prove.check_residency(devinfo, [recorded_launch(RESIDENCY[0])], None)
    assert not prove.check_clusters(devinfo)


def test_the_proof_draws_varied_launches() -> None:
    [device] = harness.run("--info", "--json", "-d", "h100").json()["devices"]
    launches = prove.random_launches(random.Random(1), device, 5000)
    assert len(set(launches)) == 5000
    assert {launch.barriers for launch in launches} == set(range(17))
    assert sum((launch.smem + 1) % 128 < 3 for launch in launches if launch.smem) > 1500
    assert sum(launch.carveout is not None for launch in launches) > 1500


def test_cluster_counts_are_the_drivers_and_launch_nothing(
        tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    gpu = Gpu(tmp_path)
    devinfo = gpu.for_script(monkeypatch)
    rows = devinfo.results([prove.Launch(row["block"], row["regs"], row["smem"],
                                         cluster=row["cluster"]) for row in CLUSTERS])
    assert [row["max_clusters"] for row in rows] == [row["driver_clusters"] for row in CLUSTERS]
    assert not any("cluster_layout" in row["assumed"] for row in rows)
    assert gpu.calls("launch") == []
    assert prove.check_clusters(devinfo)


def test_a_full_gpu_still_gets_the_upper_bound_on_clusters(tmp_path: Path) -> None:
    gpu = Gpu(tmp_path, {AT_CONTEXT: Fails(2)})
    run = gpu.run("--block", 128, "--regs", 32, "--cluster", 4, "--json")
    [row] = run.json()["results"]
    assert (row["max_clusters"], row["assumed"]) == (SMS * 8 // 4, ["cluster_layout"])
    assert "upper bounds" in run.err and "out of memory" in run.err


def test_built_in_cluster_counts_are_upper_bounds() -> None:
    for row in CLUSTERS:
        launch = [f"--{name}={row[name]}" for name in ("block", "regs", "smem", "cluster")]
        bound = harness.result("-d", "h100", *launch)["max_clusters"]
        assert bound >= row["driver_clusters"]
        assert bound == row["driver_clusters"] or row["cluster"] > 2


def test_a_refused_launch_counts_zero(tmp_path: Path) -> None:
    row = Gpu(tmp_path).result("--measure", "--block", 1024, "--regs", 72, status=1)
    assert (row["launchable"], row["measured_blocks"], row["driver_blocks_per_sm"]) == (False, 0, 0)


def test_a_launch_that_no_probe_can_be_is_not_measured(tmp_path: Path) -> None:
    row = Gpu(tmp_path).result("--measure", "--block", 32, "--regs", 256, status=1)
    assert row["measured_blocks"] is None


def test_a_launch_cut_short_is_repeated_for_longer(tmp_path: Path) -> None:
    gpu = Gpu(tmp_path, {AT_FEWEST_CYCLES: 500_000})
    assert gpu.result("--measure", *LAUNCH)["measured_blocks"] == 13 * SMS


def test_a_count_below_the_guarantee_fails_after_bounded_waits(tmp_path: Path) -> None:
    gpu = Gpu(tmp_path, {AT_FEWEST_CYCLES: 10**9})
    assert gpu.result("--measure", *LAUNCH, status=1)["measured_blocks"] == 13 * SMS // 2
    assert sum(cycles for _, cycles in gpu.calls("launch")) < 10**7


def test_a_gpu_newer_than_the_tables_is_measured(tmp_path: Path) -> None:
    row = Gpu(tmp_path, {MAJOR: 19, MINOR: 0}).result("--measure", *LAUNCH)
    assert (row["basis"], row["measured_blocks_per_sm"], row["probe_regs"]) == ("estimate", 13, 48)


@pytest.mark.parametrize("changes, words", [
    ({AT_CONTEXT: Fails(2)}, "out of memory"),
    ({AT_CONTEXT: Fails(46)}, "busy"),
    ({AT_CONTEXT: Fails(46), COMPUTE_MODE: 3}, "exclusive mode"),
    ({AT_CONTEXT: Fails(46), COMPUTE_MODE: 2}, "prohibits"),
    ({AT_COMPILE: Fails(221)}, "PTX compiler is missing"),
    ({AT_COMPILE: Fails(223)}, "CUDA_DISABLE_PTX_JIT"),
    ({AT_LAUNCH: Fails(999)}, "cuLaunchKernel failed with CUDA_ERROR_UNKNOWN"),
    ({AT_LAUNCH: Fault("crash")}, "crashed"),
    ({AT_LAUNCH: Fault("hang")}, "may be busy"),
])
def test_a_gpu_that_cannot_be_used_gets_one_clear_line(
        tmp_path: Path, changes: Description, words: str) -> None:
    run = Gpu(tmp_path, changes).run("--measure", *LAUNCH, "--timeout", 2, status=3)
    [line] = run.err.splitlines()
    assert words in line and "cuda:0" in line


def test_only_a_live_device_can_be_measured(tmp_path: Path) -> None:
    gpu, saved = Gpu(tmp_path), tmp_path / "saved.json"
    saved.write_text(gpu.run("--info", "--json").out)
    for device in ("h100", "sm_90", str(saved)):
        run = gpu.run("--measure", "-d", device, *LAUNCH, status=2)
        assert "needs a live device" in run.err and run.out == ""
    assert gpu.calls("compile") == []


def drain(terminal: int) -> str:
    """A terminal passes text on in pieces, and ends with an error."""
    shown = b""
    with contextlib.suppress(OSError):
        while piece := os.read(terminal, 4096):
            shown += piece
    os.close(terminal)
    return shown.decode()


def test_a_long_sweep_shows_progress_on_a_terminal_and_outlasts_the_time_limit(
        tmp_path: Path) -> None:
    gpu = Gpu(tmp_path, {AT_LAUNCH_MS: 400})
    sweep = ["--measure", "--block=128,1024", "--regs=32", "--smem=0,100000,200000", "--cluster=2"]
    ours, theirs = pty.openpty()
    done = subprocess.run([harness.DEVINFO, *sweep, "--timeout=1.4", "-n", "-o", "measured_blocks"],
                          env=harness.environment(gpu.env), stdout=subprocess.PIPE, stderr=theirs)
    os.close(theirs)
    *updates, erased, rest = drain(ours).split("\r")
    assert done.stdout.split()[:3] == [b"1056", b"264", b"132"]
    assert updates[-1].endswith("of 6 launches")
    assert (erased, rest) == (" " * len(updates[-1]), "")


def test_declarations_agree_with_cuda_h() -> None:
    include = Path(harness.need("nvcc")).resolve().parent.parent / "include"
    source = harness.ROOT / "tests" / "drivers" / "declarations.c.in"
    subprocess.run([harness.need("cc"), "-fsyntax-only", f"-I{include}", f"-I{harness.ROOT}",
                    f"-I{harness.ROOT / 'src'}", "-xc", source], check=True)
