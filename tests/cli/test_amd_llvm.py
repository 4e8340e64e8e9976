"""The AMD model and reader against LLVM, which prints each kernel's waves per SIMD."""

import functools
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from harness import results, run

WAVE64_TARGETS = """803 805 810 900 902 904 906 908 909 90a 90c 940 941 942 950
    9-generic 9-4-generic""".split()
RDNA_TARGETS = """1010 1011 1012 1013 1030 1031 1032 1033 1034 1035 1036 1100 1101 1102 1103
    1150 1151 1152 1153 1200 1201 10-1-generic 10-3-generic 11-generic 12-generic""".split()
BUILDS = [(f"gfx{number}", 64) for number in WAVE64_TARGETS + RDNA_TARGETS]
BUILDS += [(f"gfx{number}", 32) for number in RDNA_TARGETS]
SIMDS = 4  # of a CU before RDNA, and of a WGP


@functools.cache
def newest_clang() -> tuple[str, list[str]]:
    """Its name and the targets that it knows. Before 19, some RDNA figures are wrong."""
    names = [f"clang-{number}" for number in range(40, 18, -1)] + ["clang"]
    for name in filter(shutil.which, names):
        listing = subprocess.run([name, "-target", "amdgcn-amd-amdhsa", "-nogpulib",
                                  "-print-supported-cpus"], capture_output=True, text=True)
        if "gfx12-generic" in (targets := (listing.stdout + listing.stderr).split()):
            return name, targets
    return "", []


def compile_kernels(target: str, wave: int, kernels: list[str], *options: str) -> str:
    clang, targets = newest_clang()
    if target not in targets:
        pytest.skip(f"no clang of version 19 or later knows {target}")
    command = [clang, "-x", "ir", "-target", "amdgcn-amd-amdhsa", f"-mcpu={target}",
               "-nogpulib", "-O0", "-w", *(["-mwavefrontsize64"] if wave == 64 else []), *options]
    return subprocess.run(command + ["-"], input="".join(kernels), stdout=subprocess.PIPE,
                          text=True, check=True).stdout


def kernel(name: str, registers: str, wave: int, attributes: str = "") -> str:
    """A kernel of one wave that touches the registers named."""
    clobbers = ",".join(f"~{{{register}}}" for register in registers.split())
    return f"""define amdgpu_kernel void @{name}() "amdgpu-flat-work-group-size"="1,{wave}"
        "amdgpu-no-workitem-id-y" "amdgpu-no-workitem-id-z" {attributes}
        {{ call void asm sideeffect "", "{clobbers}"()  ret void }}\n"""


def llvm_waves(target: str, wave: int, kernels: list[str]) -> list[int]:
    assembly = compile_kernels(target, wave, kernels, "-S", "-o", "-")
    return [int(waves) for waves in re.findall(r"^; Occupancy: (\d+)", assembly, re.MULTILINE)]


def test_the_catalogue_has_these_targets_and_no_others() -> None:
    known = {device["arch"] for device in run("--catalog", "--json").json()["devices"]}
    assert {arch for arch in known if arch.startswith("gfx")} == {target for target, _ in BUILDS}


@pytest.mark.parametrize("target, wave", BUILDS)
def test_vgpr_limit_equals_llvm(target: str, wave: int) -> None:
    expected = llvm_waves(target, wave, [kernel(f"k{n}", f"v{n}", wave) for n in range(256)])
    rows = results("-d", target, "--warp-size", wave, "--block", wave, "--regs", "1..256")
    assert [row["warps_per_sm"] / SIMDS for row in rows] == expected


@pytest.mark.parametrize("target", ["gfx908", "gfx90a", "gfx942", "gfx950"])
@pytest.mark.parametrize("agprs", [1, 31, 128, 256])
def test_agpr_limit_equals_llvm(target: str, agprs: int) -> None:
    kernels = [kernel(f"k{n}", f"v{n} a{agprs - 1}", 64) for n in range(0, 256, 5)]
    rows = results("-d", target, "--block", 64, "--regs", "1..256:5", "--agprs", agprs)
    assert [row["warps_per_sm"] / SIMDS for row in rows] == llvm_waves(target, 64, kernels)


@pytest.mark.parametrize("target, wave", [("gfx906", 64), ("gfx908", 64), ("gfx90a", 64),
                                          ("gfx1030", 64), ("gfx1100", 32), ("gfx1201", 32)])
def test_a_code_object_gives_llvms_figure(target: str, wave: int, tmp_path: Path) -> None:
    kernels = [kernel(f"v{n}", f"v{n}", wave) for n in range(0, 256, 7)]
    kernels += [kernel(f"capped{n}", "v7", wave, f'"amdgpu-waves-per-eu"="1,{n}"')
                for n in (1, 2, 3, 4, 5, 8)]
    if target in ("gfx908", "gfx90a"):
        kernels += [kernel(f"a{n}", f"v{n // 3} a{n}", wave) for n in range(0, 256, 11)]
    compile_kernels(target, wave, kernels, "-c", "-o", str(tmp_path / "kernels.o"))
    waves = {row["symbol"]: row["warps_per_sm"] / SIMDS for row in results(tmp_path / "kernels.o")}
    names = re.findall(r"void @(\w+)", "".join(kernels))
    assert waves == dict(zip(names, llvm_waves(target, wave, kernels)))
