"""With the compiler of the build under test, unsafe maths changes no bit, or is refused."""

import os

import pytest

from support import BUILD, ROOT
from support.building import cached, compile_object, configure, link_command
from support.files import read_summary, write_case
from support.program import PROGRAM, run

pytestmark = pytest.mark.long

COMMON = [
    "-ffast-math",
    "-Ofast",
    "-funsafe-math-optimizations",
    "-fassociative-math -fno-signed-zeros -fno-trapping-math",
    "-freciprocal-math",
    "-ffinite-math-only",
]
CLANG = ["-ffp-model=fast", "-fno-honor-nans", "-fno-honor-infinities"]


@pytest.fixture(scope="module")
def compiler():
    return cached("CMAKE_C_COMPILER")


@pytest.fixture(scope="module")
def unsafe(compiler):
    is_clang = "__clang__" in run(compiler, "-dM", "-E", "-xc", os.devnull).stdout
    return COMMON + CLANG * is_clang


def test_no_flag_changes_the_code_or_links_flush_to_zero(tmp_path, unsafe):
    sources = ["base/sum", "yarn/gather_scatter", "solve/hats"]

    def objects(name, flags):
        # With no -O3 of the build type's after them, which would itself undo -Ofast.
        configure(tmp_path / name, CMAKE_C_FLAGS_RELEASE=f"-O3 {flags}", CMAKE_BUILD_TYPE="Release")
        return [compile_object(tmp_path / name, source) for source in sources]

    expected = objects("plain", "")
    for number, flags in enumerate(unsafe):
        assert objects(str(number), flags) == expected, flags
        driver, *words = link_command(tmp_path / str(number)).split()
        options = [word for word in words if word.startswith(("-f", "-O"))]
        steps = run(driver, "-###", *options, ROOT / "src/base/sum.c").stderr
        assert "crtn.o" in steps and "crtfastmath" not in steps, flags


def test_a_build_with_every_flag_gives_the_same_bits(tmp_path, unsafe):
    flags = " ".join(unsafe)
    configure(tmp_path / "build", env={"CFLAGS": flags, "LDFLAGS": flags})
    assert flags in cached("CMAKE_C_FLAGS", tmp_path / "build")
    run("make", "-C", tmp_path / "build", f"-j{os.cpu_count()}", "knitsim", timeout=1800)
    case = write_case(tmp_path, ["kkpp"], chart={"size": [10, 8]}, parallel={"block": 4})
    run(PROGRAM, "run", case, "-o", tmp_path / "plain")
    run(tmp_path / "build/knitsim", "run", case, "-o", tmp_path / "unsafe", ranks=3)
    hashes = [read_summary(tmp_path / name)["state_hash"] for name in ("plain", "unsafe")]
    assert hashes[0] == hashes[1]


@pytest.mark.parametrize("script", ['"$@" -freciprocal-math', '"$@" -Ofast'])
def test_a_wrapper_that_has_the_last_word_is_refused(tmp_path, compiler, script):
    wrapper = tmp_path / "cc"
    wrapper.write_text(f"#!/bin/sh\nexec {compiler} {script}\n")
    wrapper.chmod(0o755)
    assert "Unsafe maths" in configure(tmp_path / "build", CMAKE_C_COMPILER=wrapper, expect=1)


def by_hand(folder, compiler, flags):
    """Compiles the sums into a program, and runs it. Returns the first step that fails."""
    (folder / "main.c").write_text("int main(void) { return 0; }")
    sources = [folder / "main.c", ROOT / "src/base/sum.c"]
    options = ["-std=c11", "-O2", "-ffp-contract=off", f"-I{ROOT}/src", f"-I{ROOT}/include"]
    command = [compiler, *options, *flags.split(), *sources, "-lm", "-o", folder / "program"]
    built = run(*command, expect=None)
    return built if built.returncode else run(folder / "program", expect=None)


def test_a_build_by_hand_is_refused(tmp_path, compiler, unsafe):
    assert by_hand(tmp_path, compiler, "-fno-fast-math -ffp-contract=off").returncode == 0
    fused = ["-mfma -ffp-contract=fast"] * (
        "-mfma" in (BUILD / "compile_commands.json").read_text()
    )
    for flags in unsafe + fused:
        refusal = by_hand(tmp_path, compiler, flags)
        assert refusal.returncode != 0 and "unsafe maths" in refusal.stderr.lower(), flags
