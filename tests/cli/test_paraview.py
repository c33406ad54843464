"""Real ParaView reads and draws the series."""

import json
import shutil
from itertools import pairwise

import h5py
import numpy as np
import pytest
from PIL import Image

from support import ROOT
from support.needs import need_programs
from support.program import run
from support.runs import endless, frames, quick_case, wait_until

FIELDS = {"zone", "tension", "curvature", "contact_force", "rank"}


@pytest.fixture(scope="module")
def finished(module_knitsim):
    need_programs("pvbatch", "xvfb-run")
    return module_knitsim.relax(quick_case(module_knitsim.folder, "minimize"), "finished", ranks=2)


def inspect(*folders, index="series.xdmf"):
    """For each folder and reader, the frames found."""
    paths = [folder / index for folder in folders]
    return json.loads(run("pvbatch", ROOT / "tests/support/inspect_series.py", *paths).stdout)


def assert_matches_files(seen, files):
    assert len(seen) == len(files) > 2
    assert seen[0]["time"] == 0 and all(np.diff([frame["time"] for frame in seen]) > 0)
    for frame, path in zip(seen, files, strict=True):
        with h5py.File(path) as file:
            position, tension = file["position"][:], file["tension"][:]
        assert frame["points"] == len(position)
        assert frame["bounds"] == pytest.approx(np.ravel([position.min(0), position.max(0)], "F"))
        assert set(frame["fields"]) == FIELDS
        assert frame["fields"]["tension"] == pytest.approx([tension.min(), tension.max()])
        assert frame["fields"]["zone"] == [0, 1]


def test_the_series_opens_after_a_run_a_resume_and_a_move(knitsim, finished):
    case = finished / "case.yaml"
    knitsim.relax(case, "resumed", "--set", "solver.max_iterations=13", expect=3)
    resumed = knitsim.relax(case, "resumed", "--resume", ranks=2)
    moved = shutil.copytree(resumed, knitsim.folder / "copy").rename(knitsim.folder / "moved é")
    folders = finished, resumed, moved
    for folder, readers in zip(folders, inspect(*folders), strict=True):
        for seen in readers:
            assert_matches_files(seen, frames(folder))
            assert len(seen) == len(frames(finished))
            assert seen[-1]["fields"]["rank"] == [0, 1]


def test_the_light_series_has_a_point_a_stitch_and_stands_alone(finished, tmp_path):
    shutil.copytree(finished / "light", tmp_path / "light")
    shutil.copy(finished / "light.xdmf", tmp_path)
    (readers,) = inspect(tmp_path, index="light.xdmf")
    for seen in readers:
        assert_matches_files(seen, frames(tmp_path, "light"))
        assert len(seen) == len(frames(finished))
    with (
        h5py.File(frames(tmp_path, "light")[-1]) as light,
        h5py.File(finished / "result.h5") as result,
    ):
        stitches = result["stitches"]
        assert (light["position"][:] == stitches["centre"][:].astype("f4")).all()
        assert (light["zone"][:] == stitches["zone"][:]).all()
        sums = np.add.reduceat(result["nodes/tension"][:].astype("f8"), stitches["first_node"][:])
        assert light["tension"][:] == pytest.approx(sums / stitches["node_count"][:])


def test_the_series_opens_during_a_run(knitsim):
    need_programs("pvbatch")
    out = knitsim.folder / "out"
    with endless(knitsim, out, "--set", "output.every=0.3 s") as process:
        wait_until(lambda: len(frames(out)) > 3)
        (readers,) = inspect(out)
        assert process.poll() is None
    for seen in readers:
        assert_matches_files(seen, frames(out)[: len(seen)])


def test_the_polylines_are_the_whole_yarn_once(finished):
    with h5py.File(finished / "frames/mesh.h5") as mesh, h5py.File(frames(finished)[-1]) as frame:
        topology, position = list(mesh["topology"]), frame["position"][:]
    links = []
    while topology:
        kind, count, *topology = topology
        assert kind == 2
        links += pairwise(topology[:count])
        topology = topology[count:]
    starts, ends = np.array(links).T
    assert len(set(starts)) == len(set(ends)) == len(links) == len(position) - 1
    assert np.linalg.norm(position[ends] - position[starts], axis=1).max() < 4


def render(folder, *options, expect=0):
    script = ROOT / "postproc/render_series.py"
    return run(
        "xvfb-run", "-a", "-s", "-noreset", "pvbatch", script, folder, *options, expect=expect
    )


@pytest.mark.parametrize("index", ["", "light.xdmf"])
def test_the_picture_shows_the_zones_in_their_colours(finished, tmp_path, index):
    render(finished / index, "-o", tmp_path / "fabric.png", "--size", 320, 240)
    pixels = np.asarray(Image.open(tmp_path / "fabric.png").convert("RGB"), dtype=float)
    red, green, blue = np.moveaxis(pixels, 2, 0)
    reddish, bluish = red > 2 * green + 20, blue > 2 * red + 20
    assert reddish.mean() > 0.03 and bluish.mean() > 0.03
    assert np.nonzero(reddish)[0].mean() < np.nonzero(bluish)[0].mean() - 30  # the chart's top


def test_an_animation_of_a_field(finished, tmp_path):
    options = ["--frame", "all", "--field", "curvature", "--size", 160, 120]
    render(finished, "-o", tmp_path / "step.png", *options)
    pictures = [np.asarray(Image.open(path)) for path in sorted(tmp_path.glob("step.*.png"))]
    assert len(pictures) == len(frames(finished))
    assert (pictures[0] != pictures[-1]).mean() > 0.02
