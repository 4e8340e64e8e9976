"""How a FILE's kernels become rows: launches, filters, order and the table."""

import shutil
from pathlib import Path

import pytest

from harness import FIXTURES, result, results, run

CUBIN = FIXTURES / "cuda" / "cuda13.0-sm_80.cubin"


def test_the_block_is_given_or_bound_or_chosen() -> None:
    rows = {row["symbol"]: row for row in results(CUBIN, "--launch", "static_12:block=8x8")}
    assert [(rows[name]["block"], rows[name]["block_source"], "block" in rows[name]["assumed"])
            for name in ("static_12", "bounded_128", "plain")] == [
        (64, "given", False), (128, "launch_bound", False), (256, "best", True)]


def test_a_block_above_the_launch_bound_cannot_launch() -> None:
    row = result(CUBIN, "-k", "bounded", "-b", 129, status=1)
    assert (row["refusal"], row["max_block"]) == ("launch_bound", 128)
    assert row["advice"][0]["set"] == {"block": 128}


def test_smem_adds_regs_replace_and_a_rule_overrides() -> None:
    options = (CUBIN, "-k", "static_4096", "-s", "1K", "-r", "72")
    assert [result(*options)[name] for name in ("smem", "static_smem", "regs")] == [5120, 4096, 72]
    assert result(*options, "--launch", "static:smem=2K")["smem"] == 6144


def test_the_opt_in_goes_by_the_sum() -> None:
    assert result(CUBIN, "-k", "static_4096", "-s", "48K")["needs_opt_in"]
    text = " ".join(run(CUBIN, "-k", "static_4096", "-s", "48K").out.split())
    assert "SharedMemorySize, 49152)" in text


def test_unknown_dynamic_memory_makes_an_upper_bound() -> None:
    options = (CUBIN, "-k", "dynamic_only", "-b", "256")
    assert result(*options)["assumed"] == ["dynamic_smem"] and "at most" in run(*options).out
    assert result(*options, "-s", 0)["assumed"] == []
    assert "at most" not in run(*options, "-s", 0).out


def test_advice_on_memory_is_for_the_dynamic_part() -> None:
    options = (CUBIN, "-k", "static_4096", "-b", "256")
    piece = result(*options, "-s", "40K")["advice"][0]
    applied = result(*options, "-s", piece["set"]["smem"])
    assert applied["blocks_per_sm"] == piece["blocks_per_sm"] == 4


@pytest.mark.parametrize("option", ["-knothing", "--launch=nothing:block=64"])
def test_a_name_that_matches_nothing_is_an_error(option: str) -> None:
    assert "'nothing' matches no" in run(CUBIN, option, status=2).err


def test_rows_sort_by_any_field() -> None:
    regs = [row["regs"] for row in results(CUBIN)]
    assert [row["regs"] for row in results(CUBIN, "--sort", "-regs")] == sorted(regs, reverse=True)
    bounds = [row["launch_bound"] for row in results(CUBIN, "--sort", "launch_bound")]
    assert bounds[:3] == [128, 1024, None]


@pytest.mark.parametrize("columns", [60, 80, 200])
def test_the_table_fits_the_terminal_and_ends_with_a_summary(columns: int) -> None:
    text = run(FIXTURES / "cuda" / "names-here.fatbin", "--sort=regs", cwd=FIXTURES,
               env={"COLUMNS": str(columns)}).out
    assert max(map(len, text.splitlines()[1:])) <= columns and "Spills: none" in text


def test_a_hostile_file_name_stays_text(tmp_path: Path) -> None:
    name = '=1+1,"\033[2J\n.cubin'
    shutil.copy(CUBIN, tmp_path / name)
    assert results(name, cwd=tmp_path)[0]["file"] == name
    assert run(name, "--csv", cwd=tmp_path).csv()[0]["file"] == '\'=1+1,"?[2J?.cubin'
    for options in ((), ("-o", "file"), ("-k", "plain")):
        assert "\033" not in run(name, *options, cwd=tmp_path).out


def test_a_name_is_not_looked_for_in_nvccs_tags() -> None:
    names = FIXTURES / "cuda" / "names-here-rdc.fatbin"
    symbol = results(names, "-k", "hidden(int*)")[0]["symbol"]
    assert "static" in symbol and result(names, "-k", symbol)["symbol"] == symbol
    for in_a_tag in ("static", "names_cu"):
        assert "matches none" in run(names, "-k", in_a_tag, status=2).err


def test_a_kernel_runs_only_in_its_own_clusters() -> None:
    kernel = (FIXTURES / "cuda" / "cuda13.0-sm_90a.cubin", "-k", "cluster_4", "-b", 32)
    assert result(*kernel, "--size", 320)["grid_dims"] == [6, 2, 1]
    assert result(*kernel, "--grid", 4, status=1)["refusal"] == "grid_clusters"
    row = result(*kernel, "--cluster", 4, status=1)
    assert (row["refusal"], row["advice"][0]["set"]) == ("required_cluster", {"cluster": "2x2"})


def test_a_range_of_blocks_goes_by_the_kernels_own_waves() -> None:
    rows = results(FIXTURES / "amd" / "gfx1030-v4-cu-wave64.o", "-b", "64..192")
    assert {row["block"] for row in rows} == {64, 128, 192}
