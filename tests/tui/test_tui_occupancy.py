"""The Occupancy and Compare views, on built-in devices."""

import re

import pytest

import harness
from tmux import Tui, figures, percent

LAUNCH = ["-b", "256", "-r", "72", "-s", "16K"]


@pytest.mark.parametrize("arguments, words", [
    ("-d h100 -b 256 -r 72 -s 16K --size 1e6", ["Registers +18,432 +65,536 +3 ◀ limit"]),
    ("-d a100 -b 224 -r 92", ["2 blocks per SM"]),
    ("-d sm_86 -r 40", ["best 256"]),
    ("-d h100 -b 128 -r 32 --barriers 16", ["Barriers +16 +64 +4 ◀ limit"]),
    ("-d h100 -b 128 -r 32 -s 100K --cluster 8", [r"Clusters +at most \d+ at once"]),
    ("-d gfx90a -b 256 -r 5 --agprs 128", ["AGPRs +128", "3 of 8 waves per SIMD", "modelled"]),
    ("-d gfx1100 -b 256 -r 97 --cu-mode --warp-size 64", ["CU mode +on", "Wave size +64"]),
    ("-d xe-hpc -b 384 -r 128", ["SIMD width +32", "5 work-groups per Xe-core", "estimate"]),
])
def test_the_screen_and_the_printed_command_equal_json(
        tui: Tui, arguments: str, words: list[str]) -> None:
    row = harness.result(*arguments.split())
    tui.start("--tui", *arguments.split())
    tui.shows(*figures(row), *words)
    assert tui.quit_and_rerun() == [row]


@pytest.mark.parametrize("size", [(80, 24), (160, 48), (200, 60)])
def test_every_pane_is_there(tui: Tui, size: tuple[int, int]) -> None:
    tui.start("--tui", "-d", "h100", *LAUNCH, "--size", "1e6", size=size)
    screen = tui.shows("37.5%", "◀ limit", "Block size ─.*Registers ─.*Shared memory ─", "100%│",
                       "▲.*▲.*▲", "a --regs 64 +50.0%", "b --block 224", "9.87 waves of 396",
                       "q quit")
    slots = "".join(re.findall(r"(?:[■●·] ?){16,}", screen)).replace(" ", "")
    assert slots == "■" * 8 + "●" * 8 + "■" * 8 + "·" * 40
    assert ("Occupancy in % by block size and registers" in screen) == (size[0] > 80)


def test_the_table_of_block_sizes_and_registers_equals_a_sweep(tui: Tui) -> None:
    tui.start("--tui", "-d", "rtx-4090", *LAUNCH, size=(200, 60))
    lines = tui.shows("Occupancy in %", "q quit").split("Occupancy in %")[1].splitlines()
    regs, table = lines[1].split(), {line.split()[0]: line.split()[1:] for line in lines[2:18]}
    rows = harness.results("-d", "rtx-4090", "-s", "16K", "-b", ",".join(table),
                           "-r", ",".join(regs))
    assert len(rows) == 16 * 32
    assert [cell for cells in table.values() for cell in cells] == [
        str(int(row["occupancy"] + 0.5)) if row["launchable"] else "×" for row in rows]


def test_keys_change_the_launch(tui: Tui) -> None:
    tui.start("--tui", "-d", "h100", *LAUNCH)
    tui.shows("37.5%")
    for keys, launch in [
        (["Left"], "-b 224 -r 72 -s 16K"),
        (["l", "j", "]"], "-b 256 -r 81 -s 16K"),
        (["u", "a"], "-b 256 -r 64 -s 16K"),
        (["Down", "Enter", "100K", "Enter"], "-b 256 -r 64 -s 100K"),
        (["Home", "=", "16x8", "Enter"], "-b 16x8 -r 64 -s 100K"),
    ]:
        tui.press(*keys)
        row = harness.result("-d", "h100", *launch.split())
        tui.shows(*figures(row))
    assert tui.quit_and_rerun() == [row]


def test_advice_leads_out_of_a_refusal(tui: Tui) -> None:
    tui.start("--tui", "-d", "rtx-4090", "-b", 512, "-r", 162)
    tui.shows("Cannot launch", "a --regs 128", "b --block 384")
    tui.press("b")
    tui.shows("12 of 48 warps, 1 block per SM")


def test_a_device_drops_from_the_command_what_it_has_no_use_for(tui: Tui) -> None:
    tui.start("--tui", "-d", "h100", *LAUNCH, "--cluster", 2)
    tui.shows("Cluster +2")
    tui.press("/", "mi300x", "Enter", "Enter")
    tui.shows("MI300X", "VGPRs +72")
    assert tui.quit_and_rerun() == harness.results("-d", "mi300x", *LAUNCH)


def test_several_devices_are_compared(tui: Tui) -> None:
    tui.start("--tui", "-d", "a100,mi300x,arc-a770", *LAUNCH, "--size", "1e6")
    tui.shows("▶NVIDIA A100")
    tui.press("Space", "/", "rtx 4090", "Enter", "Space", "3")
    rows = harness.results("-d", "mi300x,arc-a770,rtx-4090", *LAUNCH, "--size", "1e6")
    tui.shows(*(rf"{row['arch']} +~?{percent(row)} [█░]+ +{row['blocks_per_sm']} +{row['waves']} "
                for row in rows))
    assert tui.quit_and_rerun() == rows


def test_help_and_notes_lie_over_the_view(tui: Tui) -> None:
    tui.start("--tui", "-d", "h100", *LAUNCH, "--size", "1e6")
    tui.shows("37.5%")
    tui.press("?")
    tui.shows("Jump to the next value where occupancy changes")
    tui.press("n", "End")
    tui.shows("kernel<<<3907, 256, 16384>>>")
    tui.press("Escape")
    tui.shows("Launch ─")
