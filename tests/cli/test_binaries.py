"""The kernels in CUDA binaries, against what ptxas, the driver, Triton and cuobjdump say."""

import csv
import json
import shutil
import struct
import subprocess
from collections import Counter
from pathlib import Path
from typing import Any

from accuracy import cuobjdump
import pytest
from harness import FIXTURES, need, results, run

CUDA = FIXTURES / "cuda"
CACHES = CUDA / "caches"


def recorded(path: Path) -> list[dict[str, str]]:
    return list(csv.DictReader(path.read_text().splitlines()))


def kernels(*arguments: Any) -> dict[str, dict[str, Any]]:
    return {row["symbol"]: row for row in results(*arguments)}


def figures(rows: list[dict[str, Any]], *fields: str) -> Counter[tuple[str, ...]]:
    return Counter(tuple(str(row[field]) for field in fields) for row in rows)


def toolkit_library(name: str) -> Path:
    path = cuobjdump.LIBRARIES / f"lib{name}.so"
    return path if path.exists() else pytest.skip(f"{path} is not installed")


@pytest.mark.parametrize("name", sorted(path.name for path in CUDA.glob("cuda*.cubin")))
def test_cubins_agree_with_ptxas(name: str) -> None:
    expected = [row for row in recorded(CUDA / "ptxas.csv") if row["file"] == name]
    found = kernels(CUDA / name)
    assert figures(list(found.values()), "image", "symbol", "regs", "static_smem", "local_bytes") \
        == figures(expected, "image", "symbol", "regs", "smem", "stack")
    marks_spills = not name.startswith(("cuda11", "cuda12.4"))
    for row in expected:
        knowable = marks_spills or row["stack"] == "0"
        assert found[row["symbol"]]["spills"] == (row["spill_stores"] != "0" if knowable else None)
    barriers = [found[symbol]["barriers"] for symbol in ("plain", "static_12", "barriers_5")]
    assert barriers == [0, 1, 5]
    assert found["bounded_128"]["launch_bound"] == 128


def test_every_container_agrees_with_the_driver() -> None:
    expected = recorded(CUDA / "driver.csv")
    fields = ("file", "symbol", "regs", "static_smem", "local_bytes", "max_block")
    found = results(*{row["file"] for row in expected}, "-d", "sm_90", cwd=CUDA)
    assert figures(found, *fields) == figures(expected, *fields)


@pytest.mark.parametrize("name", ["curand", "cublas"])
def test_toolkit_libraries_agree_with_the_driver(name: str) -> None:
    path = toolkit_library(name)
    expected = recorded(FIXTURES / "h100" / f"lib{name}-sm90.csv")
    if "release 13.0" not in cuobjdump.output(need("nvcc"), "--version"):
        pytest.skip("the recording is of CUDA 13.0's libraries")
    found = results(path, "-d", "sm_90", "--block", 32)
    fields = ("symbol", "regs", "static_smem", "local_bytes", "max_block")
    assert figures(found, *fields) == figures(expected, *fields)
    # The driver's occupancy call ignores a launch bound.
    allowed = [row for row in expected if int(row["max_block"]) >= 32]
    assert figures([row for row in found if row["launchable"]], "symbol", "blocks_per_sm") \
        == figures(allowed, "symbol", "driver_blocks_at_32")


def test_a_library_agrees_with_cuobjdump_on_every_architecture() -> None:
    need("cuobjdump")
    path = toolkit_library("curand")
    theirs = cuobjdump.by_cuobjdump(path)
    assert theirs and cuobjdump.by_devinfo(path) == theirs


@pytest.mark.parametrize("name", ["lz4.fatbin", "zstd.fatbin"])
@pytest.mark.parametrize("device, image", [
    ("sm_80", "sm_80"), ("sm_86", "sm_86"), ("sm_89", "sm_86"), ("sm_90", "sm_90a"),
    ("sm_100", "sm_100f"), ("sm_103", "sm_100f"),
])
def test_a_device_gets_the_image_that_it_would_load(name: str, device: str, image: str) -> None:
    assert {row["image"] for row in results(CUDA / name, "-d", device)} == {image}


@pytest.mark.parametrize("name, device, words", [
    ("zstd.fatbin", "sm_120", "only PTX for sm_120"),
    ("zstd.fatbin", "sm_75", "no kernel image for sm_75; built for compute_110, sm_80, sm_86"),
    ("zstd.fatbin", "sm_87", "no kernel image for sm_87"),
    ("cuda12.9-sm_100a.cubin", "sm_103", "no kernel image for sm_103; built for sm_100a"),
    ("lto.fatbin", "sm_80", "only link-time IR"),
    ("whole.o", "gfx942", "no kernel image for gfx942"),
])
def test_a_device_without_an_image_is_told_why(name: str, device: str, words: str) -> None:
    outcome = run(CUDA / name, "-d", device, "--json", status=None)
    assert words in outcome.err and not outcome.json()["results"]


def test_of_two_images_for_one_architecture_the_first_is_loaded(tmp_path: Path) -> None:
    """As an H100's driver does."""
    body = b"".join((CUDA / f"{name}.fatbin").read_bytes()[16:] for name in ("names-here", "plain"))
    path = tmp_path / "twice.fatbin"
    path.write_bytes(struct.pack("<IHHQ", 0xBA55ED50, 1, 16, len(body)) + body)
    assert set(kernels(path, "-d", "sm_80")) == set(kernels(CUDA / "names-here.fatbin"))
    assert "plain" in kernels(path)


def test_what_an_unlinked_object_cannot_tell_is_unknown() -> None:
    found = kernels(CUDA / "unlinked.o")
    assert "regs" in found["plain"]["assumed"]
    assert found["calls_function"]["local_bytes"] is found["calls_function"]["spills"] is None
    for name in ("unlinked.o", "extensible.cubin"):
        assert kernels(CUDA / name)["static_4096"]["static_smem"] == 4096


def test_dynamic_shared_memory_is_assumed_unless_the_file_rules_it_out() -> None:
    may_take = {symbol for symbol, row in kernels(CUDA / "linked.o").items()
                if "dynamic_smem" in row["assumed"]}
    assert may_take == {"dynamic_only", "static_and_dynamic", "calls_function", "barriers_5"}


def test_a_block_above_the_launch_bound_cannot_launch() -> None:
    found = kernels(CUDA / "whole.o", "--block", 256)
    assert {symbol for symbol, row in found.items() if not row["launchable"]} == {"bounded_128"}


@pytest.mark.parametrize("options", [["-shared"], ["-Wl,--unresolved-symbols=ignore-all"]])
def test_a_linked_program_lists_each_kernel_once(tmp_path: Path, options: list[str]) -> None:
    program = tmp_path / "program"
    if subprocess.run([need("cc"), *options, "unlinked.o", "linked.o", "-o", program],
                      cwd=CUDA, capture_output=True).returncode:
        pytest.skip("cc cannot link x86-64 objects")
    fields = ("symbol", "regs", "static_smem", "assumed")
    assert figures(results(program), *fields) == figures(results(CUDA / "linked.o"), *fields)


@pytest.mark.parametrize("mode", ["rc", "rcT"])
def test_archives_name_their_members(tmp_path: Path, mode: str) -> None:
    members = ["a_name_too_long_for_the_header.o", "notes.txt", "short.o"]
    for member, source in zip(members, ["whole.o", "kernels.cu", "unlinked.o"]):
        shutil.copy(CUDA / source, tmp_path / member)
    subprocess.run([need("ar"), mode, "lib.a", *members], cwd=tmp_path, check=True)
    library = tmp_path / "lib.a"
    assert Counter(row["file"] for row in results(library)) \
        == {f"{library}({members[0]})": 12, f"{library}(short.o)": 12}


def test_standard_input_reads_like_a_file() -> None:
    piped = results("-", stdin=(CUDA / "zstd.fatbin").read_bytes())
    assert [{**row, "file": "zstd.fatbin"} for row in piped] == results("zstd.fatbin", cwd=CUDA)


def test_folders_are_read_in_order_and_each_file_once(tmp_path: Path) -> None:
    names = [f"{folder}/{index:02}" for folder in ("a", "b/c") for index in range(20)]
    for name in reversed(names):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(CUDA / "names-here.fatbin", tmp_path / name)
    (tmp_path / "0-link").symlink_to("a/07")
    (tmp_path / "dangling").symlink_to("nothing")
    (tmp_path / "b/c/up").symlink_to("..")
    (tmp_path / "README").write_text("No kernels here.\n")
    outcome = run(".", "--csv", cwd=tmp_path)
    assert [row["file"] for row in outcome.csv()] == [f"./{n}" for n in names for _ in range(7)]
    assert "b/c/up: not followed" in outcome.err and "README" not in outcome.err


def test_a_triton_cache_gives_each_variant_its_launch() -> None:
    found = results(CACHES / "triton")
    for row in found:
        assert row["assumed"] == []
    assert figures(found, "cache_key", "num_warps", "num_stages", "regs", "smem",
                   "local_bytes") == figures(
        recorded(CACHES / "triton.csv"),
        "cache_key", "warps", "stages", "regs", "shared", "local_bytes")


def test_a_torch_compile_cache_is_read() -> None:
    [row] = results(CACHES / "inductor")
    metadata = json.loads(next((CACHES / "inductor").rglob("*.json")).read_text())
    assert (row["symbol"], row["block"], row["smem"]) \
        == (metadata["name"], 32 * metadata["num_warps"], metadata["shared"])


@pytest.mark.parametrize("change, status", [
    (lambda text: "\ufeff" + text.replace(", ", ",\r\n"), 0),
    (lambda text: text[:100], 2),
    (lambda text: text.replace('"shared": ', '"shared": -'), 2),
])
def test_damaged_triton_metadata_is_never_used(tmp_path: Path, change: Any, status: int) -> None:
    shutil.copytree(min((CACHES / "triton").iterdir()), tmp_path / "key")
    metadata = tmp_path / "key" / "product.json"
    metadata.write_text(change(metadata.read_text()), encoding="utf-8")
    outcome = run(tmp_path, "--json", status=status)
    [row] = outcome.json()["results"]
    assert ("dynamic_smem" in row["assumed"]) == ("product.json" in outcome.err) == bool(status)


def patched(name: str, offset: int, value: int, size: int = 8) -> bytes:
    data = (CUDA / name).read_bytes()
    return data[:offset] + value.to_bytes(size, "little") + data[offset + size:]


BAD_FILES = {
    "truncated or corrupt: the ELF": (CUDA / "whole.o").read_bytes()[:9000],
    "truncated or corrupt: a fat binary": patched("zstd.fatbin", 8, 1 << 40),
    "an image does not fit": patched("zstd.fatbin", 24, (1 << 64) - 8),
    "does not unpack to its stated size": patched("zstd.fatbin", 72, 5000),
    "over the limit of 2,000 MiB": patched("zstd.fatbin", 72, 1 << 50),
    "format of CUDA 11 to 13": patched("cuda13.0-sm_80.cubin", 8, 9, size=1),
    "last members are missing": b"!<arch>\n" + b"a.o/".ljust(48) + b"999       `\n",
    "no GPU kernels found": b"",
}


@pytest.mark.parametrize("words", BAD_FILES)
def test_a_bad_file_is_named_and_the_rest_reported(tmp_path: Path, words: str) -> None:
    (tmp_path / "bad").write_bytes(BAD_FILES[words])
    outcome = run("bad", CUDA / "whole.o", "--csv", cwd=tmp_path, status=2)
    [line] = outcome.err.splitlines()
    assert "bad: " in line and words in line
    assert sum(row["file"].endswith("whole.o") for row in outcome.csv()) == 12


def test_the_images_after_a_damaged_one_are_reported(tmp_path: Path) -> None:
    (tmp_path / "bad").write_bytes(patched("zstd.fatbin", 72, 5000))
    found = results(tmp_path / "bad", status=2)
    assert {row["image"] for row in found} == {"sm_86", "sm_90a", "sm_100f"}


def test_a_link_to_itself_is_a_problem(tmp_path: Path) -> None:
    (tmp_path / "loop").symlink_to("loop")
    for path in (tmp_path, tmp_path / "loop"):
        assert "loop: Too many levels of symbolic links" in run(path, status=2).err


def test_a_relocatable_hip_object_asks_for_the_linked_program(tmp_path: Path) -> None:
    source = '__attribute__((section("__CLANG_OFFLOAD_BUNDLE__hip-gfx90a"))) char code[] = "BC";'
    subprocess.run([need("cc"), "-c", "-xc", "-", "-o", tmp_path / "rdc.o"],
                   input=source, text=True, check=True)
    [line] = run(tmp_path / "rdc.o", "--csv", status=None).err.splitlines()
    assert "give the linked program" in line
