"""A saved machine gives the same answers anywhere, in this version and every later one."""

import json
import random
from pathlib import Path
from typing import Any, Callable

import pytest

import harness
from standins import Fails, Machine, h100_machine, opencl_gpu

# The recorded H100 machine as the first release saved it. It must load for ever.
RELEASED = harness.FIXTURES / "snapshots" / "h100-schema-1.json"
SWEEP = "-b 32..1024:96 -r 16..255:31 -s 0..227K:19K -n -o blocks_per_sm,limiters,basis".split()


def without_titles(report: str) -> list[str]:
    return [line for line in report.splitlines() if line.startswith(" ")]


def report_of(path: Path) -> list[str]:
    return without_titles(harness.run("--all", "-d", path).out)


@pytest.mark.parametrize("options", [["--info"], ["--all"]])
def test_same_report_and_occupancy(tmp_path: Path, options: list[str]) -> None:
    machine = h100_machine(tmp_path)
    machine.icd("z", [opencl_gpu(MAX_SAMPLERS=Fails(-5), MAX_CLOCK_FREQUENCY=0)])
    saved = tmp_path / "node.json"
    saved.write_text(machine.run(*options, "--json").out)
    report = harness.run(*options, "-d", saved).out
    assert without_titles(report) == without_titles(machine.run(*options).out)
    assert harness.run("-d", saved, *SWEEP).out == machine.run(*SWEEP).out
    on_cpu = "-b 64,8192 -n -o launchable,max_resident_blocks".split()
    assert harness.run("-d", f"{saved}:1", *on_cpu).out == machine.run("-d", 1, *on_cpu).out


def test_choosing_among_its_devices(tmp_path: Path) -> None:
    machine = Machine(tmp_path)
    machine.icd("a", [opencl_gpu(TYPE=2), opencl_gpu(), opencl_gpu()])
    text = machine.run("--json").out
    for name in ("node", "a,b.json"):
        (tmp_path / name).write_text(text)

    def chosen(name: str) -> list[str]:
        return harness.run("-d", name, "-b", 64, "-n", "-o", "device",
                           cwd=tmp_path, stdin=text.encode()).out.split()

    assert chosen("node") == ["node:1"]
    assert chosen("node:all") == ["node:0", "node:1", "node:2"]
    assert chosen("a,b.json") == ["a,b.json:1"]
    assert chosen("-:2") == ["-:2"]
    assert "holds 3 devices" in harness.run("-d", "node:3", "-b", 64, cwd=tmp_path, status=2).err


def test_a_product_name_is_never_a_file(tmp_path: Path) -> None:
    (tmp_path / "a100").write_text(RELEASED.read_text())
    assert harness.run("-d", "a100,./a100:0", "-n", "-o", "arch",
                       cwd=tmp_path).out == "sm_80\nsm_90\n"


def test_the_released_format_still_loads() -> None:
    assert harness.run("-d", RELEASED, *SWEEP).out == harness.run("-d", "h100", *SWEEP).out
    saved = json.loads(RELEASED.read_text())["devices"]
    loaded = harness.run("--all", "--json", "-d", RELEASED).json()["devices"]
    assert len(loaded) == len(saved) == 2
    for before, after in zip(saved, loaded):
        assert [name for name in before if before[name] != after[name]] == ["id", "origin"]


@pytest.mark.parametrize("resave", [
    lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    lambda text: json.dumps(json.loads(text), sort_keys=True, separators=(",", ":")),
    lambda text: json.dumps(json.loads(text, parse_int=float), indent="\t"),
    lambda text: text.replace('"name"', '"added_later": {"a": [1.5]}, "name"'),
])
def test_resaving_makes_no_difference(tmp_path: Path, resave: Callable[[str], str]) -> None:
    (tmp_path / "node.json").write_bytes(resave(RELEASED.read_text()).encode())
    assert report_of(tmp_path / "node.json") == report_of(RELEASED)


def test_extreme_limits_never_crash(tmp_path: Path) -> None:
    seeded = random.Random(4)
    h100: dict[str, Any] = {**json.loads(RELEASED.read_text())["devices"][0], "properties": {}}
    largest = dict(sm_count=12, lanes_per_sm=12, warp_size=10, max_threads_per_block=16,
                   max_threads_per_sm=16, max_blocks_per_sm=10, max_regs_per_thread=12,
                   regs_per_block=24, regs_per_sm=24, smem_per_block=28, smem_per_sm=24,
                   smem_per_block_optin=24, smem_reserved=20, memory_bus_bits=16)
    for _ in range(25):
        device = dict(h100, arch=seeded.choice(["sm_90", "sm_999", "gfx1100", "xe2", None]))
        for name in seeded.sample(sorted(largest), 4):
            device[name] = seeded.choice([None, 1, 3, 2**largest[name]])
        (tmp_path / "odd.json").write_text(json.dumps({"schema": 1, "devices": [device]}))
        harness.run("--info", "-d", tmp_path / "odd.json")
        run = harness.run("-d", tmp_path / "odd.json", "-b", 64, "-s", 64, status=None)
        assert run.status in (0, 1) and run.err == "", device


def refusal(folder: Path, text: str) -> str:
    (folder / "node.json").write_text(text)
    run = harness.run("-d", folder / "node.json", "-b", 64, status=2)
    assert (run.out, run.err.count("\n")) == ("", 1) and "node.json" in run.err
    return run.err.split("node.json")[1]


def test_a_truncated_file_is_called_so(tmp_path: Path) -> None:
    text = RELEASED.read_text().rstrip()
    for length in [*range(1, 30), *range(30, 2400, 47), len(text) - 1]:
        assert "truncated" in refusal(tmp_path, text[:length]), length


@pytest.mark.parametrize("text, cause", [
    ("", "empty"),
    ("Device 0: H100\n", "not JSON"),
    ('{"gpus": []}', "not devinfo's"),
    ('{"schema": 2, "devices": []}', "newer"),
    ('{"schema": 1, "results": []}', "no devices"),
    ('{"schema": 1, "devices": []}', "no device"),
    ('{"schema": 1, "devices": [7]}', '"name"'),
    ("[" * 100_000, "JSON"),
], ids=range(8))
def test_a_foreign_file_is_told_apart(tmp_path: Path, text: str, cause: str) -> None:
    assert cause in refusal(tmp_path, text)


@pytest.mark.parametrize("name, value", [
    ("warp_size", 0), ("sm_count", "132"), ("smem_per_sm", 2**62), ("regs_per_sm", 1.5),
    ("max_block_dims", [1, 2]), ("type", "toaster"),
])
def test_an_impossible_value_is_named(tmp_path: Path, name: str, value: Any) -> None:
    document = json.loads(RELEASED.read_text())
    document["devices"][0][name] = value
    assert f'"{name}"' in refusal(tmp_path, json.dumps(document))
