"""A resumed run names the frames and history that it has lost, and leaves a sound series."""

import os
import re
import shutil

import h5py
import pytest

from support.files import read_columns, read_summary
from support.runs import frames, quick_case


@pytest.fixture(scope="module")
def stopped(module_knitsim):
    case = quick_case(module_knitsim.folder, "minimize", output={"every": 2})
    return module_knitsim.relax(case, "out", "--set", "solver.max_iterations=7", expect=3)


@pytest.fixture
def out(stopped, tmp_path):
    return shutil.copytree(stopped, tmp_path / "out")


def resume(knitsim, out, **options):
    """Returns the warnings, once every dataset of both series has been read."""
    words = ("run", out / "case.yaml", "-o", out, "--resume", "--set=solver.max_iterations=12")
    done = knitsim(*words, expect=3, **options)
    for index in "series.xdmf", "light.xdmf":
        items = re.findall(r">([^<>]+\.h5):([^<]+)<", (out / index).read_text())
        assert items
        for file, name in items:
            with h5py.File(out / file) as data:
                assert data[name][:].size
    return [line for line in done.stderr.splitlines() if "warning" in line]


def flip_a_bit(path):
    data = bytearray(path.read_bytes())
    data[-9] ^= 1
    path.write_bytes(data)


@pytest.mark.parametrize(
    ("kind", "number", "spoil", "ranks"),
    [
        ("frames", 0, lambda path: os.truncate(path, 0), 1),
        ("frames", 2, lambda path: os.truncate(path, 2000), 2),
        ("frames", -1, lambda path: os.truncate(path, 2000), 1),
        ("light", 1, flip_a_bit, 1),
    ],
)
def test_a_damaged_frame_is_named_once(knitsim, out, kind, number, spoil, ranks):
    frame = frames(out, kind)[number]
    spoil(frame)
    (warning,) = resume(knitsim, out, ranks=ranks)
    assert str(frame) in warning
    assert resume(knitsim, out) == []


def test_deleted_frames_are_counted(knitsim, out):
    for kind in "frames", "light":
        frames(out, kind)[1].unlink()
    (warning,) = resume(knitsim, out)
    assert "lost 1 of its 4 frames" in warning


@pytest.mark.parametrize(("lines", "first_lost"), [(None, 0), (0, 0), (4, 3)])
def test_lost_history_is_named(knitsim, out, lines, first_lost):
    history = out / "history.csv"
    rows = history.read_text().splitlines(keepends=True)
    history.unlink()
    if lines is not None:
        history.write_text("".join(rows[:lines]) + rows[lines][:5])
    (warning,) = resume(knitsim, out)
    assert str(history) in warning and f"from iteration {first_lost}." in warning
    expected = [*range(first_lost), *range(7, read_summary(out)["iterations"] + 1)]
    assert list(read_columns(history)["iteration"]) == expected
