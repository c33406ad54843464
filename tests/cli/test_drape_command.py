"""The drape command: its folder, its ranks and restarts, its integrators and its refusals."""

import re

import numpy as np
import pytest
from PIL import Image

from support.files import read_summary
from support.sheets import SCENES, count_crossings, count_inside, drape, read_obj, read_sheet

SMALL = "drape.sheet.particles=[18, 20]"
BRIEF = {
    "folds": [
        SMALL,
        "drape.sheet.size=[300 mm, 400 mm]",
        "drape.centre=[0, 0, 205 mm]",
        "drape.sheet.damping=2 /s",
        "drape.duration=0.35 s",
    ],
    "flag": [SMALL, "drape.duration=0.05 s"],
    "sphere": [SMALL, "drape.sheet.rigidity=0.003 N mm", "drape.duration=0.3 s"],
    "catenary": [SMALL],
    "sleeve": [SMALL],
}


def hash_of(folder):
    return read_summary(folder)["state_hash"]


@pytest.mark.parametrize("scene", BRIEF)
def test_the_hash_depends_on_neither_ranks_nor_restarts(knitsim, scene):
    alone = drape(knitsim, scene, *BRIEF[scene], output="alone")
    iterations = read_summary(alone)["iterations"]
    for ranks in (2, 5):
        shared = drape(knitsim, scene, *BRIEF[scene], output=f"on-{ranks}", ranks=ranks)
        assert hash_of(shared) == hash_of(alone)
    limit = f"solver.max_iterations={iterations * 9 // 10}"
    drape(knitsim, scene, *BRIEF[scene], limit, expect=3)
    resumed = drape(knitsim, scene, *BRIEF[scene], flags=["--resume"], ranks=2)
    assert hash_of(resumed) == hash_of(alone)


def test_the_brief_fall_touches_itself(knitsim):
    """Or the test above would say nothing of contacts across ranks."""
    through = drape(knitsim, "folds", *BRIEF["folds"], "drape.self_collision=false")
    sheet = read_sheet(through)
    assert count_crossings(sheet.points, sheet.triangles) > 0


def test_the_folder_stands_alone_and_exports(knitsim):
    folder = drape(knitsim, "sphere", "drape.sheet.particles=[11, 11]", "drape.duration=0.3 s")
    summary = read_summary(folder)
    assert (summary["status"], summary["method"]) == ("converged", "springs")
    assert (summary["particles"], summary["time_s"]) == (121, 0.3)
    assert (folder / "series.xdmf").exists()
    assert len(Image.open(folder / "preview.png").getcolors(1 << 20)) > 100
    assert hash_of(drape(knitsim, folder / "case.yaml", output="again")) == hash_of(folder)

    knitsim("export", folder, "-o", "sheet.obj", "--rings", "4")
    points, triangles = read_obj(knitsim.folder / "sheet.obj")
    assert (len(points), len(triangles)) == (41 * 41, 2 * 40 * 40)
    particles = read_sheet(folder).points
    assert np.linalg.norm(points - particles[:, None], axis=2).min(axis=1).max() < 0.01
    knitsim("export", folder, "-o", "sheet.ply")
    assert b"element vertex" in (knitsim.folder / "sheet.ply").read_bytes()[:300]
    assert "draped sheet" in knitsim("export", folder, "-o", "sheet.bcc", expect=2).stderr
    assert "draped sheet" in knitsim("measure", folder, expect=2).stderr


SWING = ["drape.sheet.particles=[9, 9]", "drape.duration=0.5 s"]


@pytest.mark.parametrize("integrator", ["euler", "taylor", "midpoint", "rk4"])
def test_the_integrators_agree(knitsim, integrator):
    verlet = read_sheet(drape(knitsim, "four-corners", *SWING, output="verlet"))
    other = read_sheet(drape(knitsim, "four-corners", *SWING, f"solver.integrator={integrator}"))
    assert 0 < np.abs(other.points - verlet.points).max() < 5


def test_a_step_that_blows_up_names_one_that_does_not(knitsim):
    case = [SCENES / "four-corners.yaml", "-o", "out", "--overwrite"]
    case += [word for setting in SWING for word in ("--set", setting)]
    case += ["--set", "drape.sheet.stiffness=20 N/mm"]
    message = knitsim("drape", *case, "--set", "solver.time_step=2 ms", expect=3).stderr
    stable = re.search(r"A stable step is (\S+ s)", message)
    assert stable, message
    knitsim("drape", *case, "--set", f"solver.time_step={stable[1]}")


@pytest.mark.parametrize(
    ("scene", "setting", "words"),
    [
        ("sphere", "drape.centre=[0, 0, 50 mm]", "starts inside obstacle 1"),
        ("sphere", "drape.obstacles=[{shape: sphere}]", "radius: this shape needs one"),
        ("sphere", "drape.obstacles=[{shape: plane, axis: [0, 0, 0]}]", "give a direction"),
        ("sphere", "drape.pins=[{at: top bottom}]", "is not a place"),
        ("sphere", "drape.pins=[{at: 50% 50%, move: [0, 0, -50 mm]}]", "ends inside obstacle 1"),
        ("sphere", "drape.method=catenary", "hang between pins"),
        ("flag", "drape.pins=[{at: left}, {at: right, move: [1 m, 0, 0]}]", "600.0 mm of cloth"),
        ("flag", "drape.method=catenary", "has no forces"),
        ("sleeve", "drape.sleeve.arm_radius=60 mm", "room for an arm of radius"),
        ("../swatch", "support=flat", "no `drape` section"),
    ],
)
def test_an_impossible_scene_is_refused(knitsim, scene, setting, words):
    result = knitsim("drape", SCENES / f"{scene}.yaml", "-o", "out", "--set", setting, expect=2)
    assert words in result.stderr


@pytest.mark.long
@pytest.mark.parametrize("case", sorted(SCENES.glob("*.yaml")), ids=lambda path: path.stem)
def test_every_shipped_scene_is_sound(knitsim, case):
    folder = drape(knitsim, case)
    sheet = read_sheet(folder)
    assert count_crossings(sheet.points, sheet.triangles) == 0
    assert count_inside(sheet.points, folder) == 0
