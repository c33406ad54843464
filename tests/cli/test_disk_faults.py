"""Damaged files and failing disks, on several ranks."""

import os
import shutil

import pytest

from support.namespace import small_disk
from support.program import PROGRAM, run
from support.runs import assert_same_run, checkpoints, quick_case

STOP = 12


@pytest.fixture(scope="module")
def case(module_knitsim):
    return quick_case(module_knitsim.folder, "minimize", chart={"size": [8, 8]})


@pytest.fixture(scope="module")
def unbroken(module_knitsim, case):
    return module_knitsim.relax(case, "unbroken")


@pytest.fixture(scope="module")
def stopped(module_knitsim, case):
    limits = ["--set", f"solver.max_iterations={STOP}", "--set", "checkpoint.every=5"]
    return module_knitsim.relax(case, "stopped", *limits, expect=3)


@pytest.fixture
def disk(tmp_path):
    with small_disk(tmp_path / "disk") as mounted:
        yield mounted


def flip_a_byte(path):
    data = bytearray(path.read_bytes())
    data[len(data) // 2] ^= 0xFF
    path.write_bytes(data)


def truncate(path):
    os.truncate(path, path.stat().st_size // 2)


def saved(folder):
    return {path.name: path.read_bytes() for path in checkpoints(folder)}


def assert_one_error(result, *words):
    (line,) = [line for line in result.stderr.splitlines() if "knitsim: error" in line]
    assert all(word in line for word in words), line
    assert "HDF5" not in result.stderr and "mca_" not in result.stderr


@pytest.mark.parametrize("damage", [flip_a_byte, truncate])
def test_a_damaged_checkpoint_gives_way_to_the_one_before(knitsim, case, stopped, unbroken, damage):
    out = shutil.copytree(stopped, knitsim.folder / "out")
    older, newest = checkpoints(out)
    damage(newest)
    resumed = knitsim("run", case, "-o", out, "--resume", ranks=3)
    assert resumed.stderr.count(f"warning: {newest} is damaged") == 1
    assert f"checkpoint at iteration {int(older.stem)}\n" in resumed.stderr
    assert_same_run(out, unbroken)


def test_with_no_good_checkpoint_nothing_is_touched(knitsim, case, stopped):
    out = shutil.copytree(stopped, knitsim.folder / "out")
    flip_a_byte(checkpoints(out)[0])
    truncate(checkpoints(out)[1])
    before = saved(out)
    refusal = knitsim("run", case, "-o", out, "--resume", ranks=3, expect=4)
    assert_one_error(refusal, "damaged", "--overwrite")
    assert saved(out) == before


def test_a_disk_that_fills_costs_no_checkpoint(knitsim, case, stopped, unbroken, disk):
    out = shutil.copytree(stopped, disk.path / "out")
    before = saved(out)
    size = checkpoints(out)[-1].stat().st_size
    for room, ranks in (0, 2), (size // 8, 1), (size // 2, 3):
        disk.fill(leaving=room)
        often = ["--set", "checkpoint.every=1"]
        failure = knitsim("run", case, "-o", out, "--resume", *often, ranks=ranks, expect=4)
        assert_one_error(failure, str(out), "No space left")
        assert saved(out) == before
        assert not list(out.rglob("*.part"))
    assert_one_error(failure, f"checkpoints/{STOP + 1:09}.h5")
    disk.free()
    knitsim.relax(case, out, "--resume", ranks=2)
    assert_same_run(out, unbroken)


def test_a_folder_that_cannot_be_written(knitsim, case, stopped, disk):
    out = shutil.copytree(stopped, disk.path / "out")
    disk.remount("ro")
    for folder in out, disk.path / "new":
        failure = knitsim("run", case, "-o", folder, "--resume", ranks=3, expect=4)
        assert_one_error(failure, str(folder), "Read-only")
    assert saved(out) == saved(stopped)


def test_a_limit_on_file_size(knitsim, case, stopped):
    out = shutil.copytree(stopped, knitsim.folder / "out")
    limit = f"--fsize={checkpoints(out)[-1].stat().st_size * 3 // 4}"
    often = ["--set", "checkpoint.every=1"]
    failure = run("prlimit", limit, PROGRAM, "run", case, "-o", out, "--resume", *often, expect=4)
    assert_one_error(failure, "File too large")
    assert saved(out) == saved(stopped)


@pytest.mark.parametrize("stripe", ["1M", "4K"])
def test_a_full_disk_that_cannot_reserve_space(knitsim, case, disk, stripe):
    """As on NFS 3, where the writes themselves fail."""
    source, library = knitsim.folder / "no_fallocate.c", knitsim.folder / "no_fallocate.so"
    source.write_text("#include <errno.h>\nint fallocate() { errno = EOPNOTSUPP; return -1; }")
    run("cc", "-shared", "-fPIC", source, "-o", library)
    command = ["run", case, "-o", disk.path / "out", "--resume", "--set", "chart.size=[16, 16]"]
    knitsim(*command, "--max-time", "0.001s", expect=75)
    before = saved(disk.path / "out")
    disk.fill(leaving=checkpoints(disk.path / "out")[-1].stat().st_size // 2)
    environment = {"LD_PRELOAD": str(library), "KNITSIM_STRIPE_SIZE": stripe}
    failure = knitsim(*command, "--max-time", "0.001s", ranks=3, env=environment, expect=4)
    assert failure.stderr.count("knitsim: error: cannot write") == 1
    assert saved(disk.path / "out") == before
