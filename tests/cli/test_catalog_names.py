"""What -d makes of the names of built-in devices."""

import pytest

from harness import result, results, run

LAUNCH = ("--block", 256, "--regs", 32)


def test_names_from_drivers_mean_their_rows() -> None:
    names = {
        "NVIDIA H100 80GB HBM3": "h100-sxm",
        "NVIDIA A100-SXM4-40GB": "a100",
        "Tesla V100-SXM2-16GB": "v100",
        "NVIDIA GeForce RTX 4070 Laptop GPU": "rtx-4070-laptop",
        "AMD Instinct MI300X": "mi300x",
        "Intel(R) Arc(TM) A770 Graphics": "arc-a770",
    }
    assert results("-d", ",".join(names), *LAUNCH) == results(
        "-d", ",".join(names.values()), *LAUNCH
    )


@pytest.mark.parametrize("name, sm_count", [
    ("h100", 132), ("h100 pcie", 114), ("gtx 1060 3gb", 9), ("GTX1060-6GB", 10),
    ("4070", 46), ("4070 Ti", 60),
])
def test_variants_have_their_own_sm_count(name: str, sm_count: int) -> None:
    row = result("-d", name, *LAUNCH)
    assert row["max_resident_blocks"] == row["blocks_per_sm"] * sm_count


@pytest.mark.parametrize("name, variant", [("h100", "H100 SXM"), ("1060", "GTX 1060 6GB")])
def test_the_answer_names_the_variant(name: str, variant: str) -> None:
    assert variant in run("-d", name, *LAUNCH).out


@pytest.mark.parametrize("name, offered", [
    ("rtx 4095", "rtx-4090"), ("RTX 6000", "rtx-6000-ada"), ("sm_91", "sm_90"),
    ("h100\x1b[2J", "h100-sxm"),
])
def test_a_refusal_is_one_line_with_the_nearest_names(name: str, offered: str) -> None:
    refusal = run("-d", name, *LAUNCH, status=2)
    [line] = refusal.err.splitlines()
    assert offered in line and line.isprintable()
    assert refusal.out == ""


@pytest.mark.parametrize("name", "gpu nvidia geforce rtx tesla jetson agx 128gb amd arc".split())
def test_a_brand_or_a_detail_alone_is_no_device(name: str) -> None:
    assert run("-d", name, *LAUNCH, status=2).out == ""


def test_the_older_spelling_of_amd_features_keeps_them() -> None:
    assert result("-d", "gfx906+xnack+sram-ecc", *LAUNCH)["arch"] == "gfx906:sramecc+:xnack+"
