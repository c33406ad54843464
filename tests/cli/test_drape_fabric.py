"""A sheet bends as its rigidity and weight say, falls in folds, and hides what it lies on."""

import numpy as np
import pytest
import yaml
from PIL import Image
from scipy.integrate import solve_bvp
from scipy.optimize import brentq

from support.files import read_summary, write_case
from support.sheets import count_crossings, count_inside, drape, read_obj, read_sheet

GRAVITY = 9806.65


def elastica_droop(overhang):
    """The angle from a heavy cantilever's root to its tip, for an overhang in bending lengths."""

    def slopes(along, state):
        angle, curvature = state[:2]
        turning = -(overhang**3) * (1 - along) * np.cos(angle)
        return np.array([curvature, turning, np.cos(angle), np.sin(angle)])

    def ends(root, tip):
        return np.array([root[0], tip[1], root[2], root[3]])

    along = np.linspace(0, 1, 50)
    tip = solve_bvp(slopes, ends, along, np.tile(along, (4, 1))).y[:, -1]
    return np.arctan2(tip[3], tip[2])


def cantilever(knitsim, case, axis):
    """Peirce's test along the courses (0) or wales (1): the bending length, and the summary."""
    flat = read_summary(drape(knitsim, case, "drape.duration=1 ms", output="flat"))
    cells = flat[("columns", "rows")[axis]] - 1
    cell = flat[("width_mm", "length_mm")[axis]] / cells
    free = round(2 * flat["bending_length_mm"][axis] / cell)
    root = cells - free
    if axis == 0:
        lines = {root - 1, *np.linspace(0, root, 15).round().astype(int).tolist()}
        places = [f"{100 * line / cells}%" for line in lines]
    else:  # a lone percentage pins a wale, so a course is pinned point by point
        places = [
            f"{100 * column / (flat['columns'] - 1)}% {100 * line / cells}%"
            for column in range(flat["columns"])
            for line in (root - 1, root)
        ]
    pins = yaml.safe_dump([{"at": at} for at in places], default_flow_style=True, width=9999)
    grid = read_sheet(drape(knitsim, case, f"drape.pins={pins.strip()}")).grid
    line = grid.mean(axis=axis)
    reach = line[-1] - line[root]
    droop = np.arctan2(-reach[2], reach[axis])
    return free * cell / brentq(lambda length: elastica_droop(length) - droop, 0.5, 4), flat


@pytest.mark.parametrize(
    ("method", "size", "rigidity", "stiffness"),
    [
        ("springs", (150, 50), 0.003, 0.05),
        ("springs", (500, 500), 0.05, 1),
        ("constraints", (300, 200), 0.02, 0.05),
    ],
)
def test_a_strip_has_its_own_bending_length(knitsim, method, size, rigidity, stiffness):
    sheet = {"size": [f"{side} mm" for side in size], "density": "200 g/m^2"}
    sheet |= {"rigidity": f"{rigidity} N mm", "stiffness": f"{stiffness} N/mm", "damping": "20 /s"}
    measured, summary = cantilever(knitsim, {"method": method, "sheet": sheet}, 0)
    expected = np.cbrt(rigidity / (200e-12 * GRAVITY))
    assert summary["bending_length_mm"] == pytest.approx([expected, expected])
    assert measured == pytest.approx(expected, rel=0.05)


FINE_COTTON = ({"count": "Ne 30/1", "preset": "cotton"}, "2.75 mm")
WORSTED = ({"diameter": "1.2 mm"}, "22 mm")
CHUNKY = ({"diameter": "2 mm"}, "36 mm")


def knit_case(knitsim, knit, size, rows=("k",), **scene):
    yarn, length = knit
    zones = {"k": {"length": length}, "p": {"length": length, "type": "purl"}}
    sections = {"chart": {"size": size}, "yarn": yarn, "drape": scene}
    return write_case(knitsim.folder, list(rows), zones=zones, **sections)


@pytest.mark.parametrize(
    ("knit", "rows", "size", "axis"),
    [
        (FINE_COTTON, ["k"], [50, 6], 0),
        (FINE_COTTON, ["k"], [4, 70], 1),
        (WORSTED, ["k"], [24, 8], 0),
        (WORSTED, ["p", "k"], [4, 40], 1),
        (WORSTED, ["kp"], [40, 8], 0),
        (CHUNKY, ["k"], [12, 8], 0),
        (CHUNKY, ["k"], [3, 20], 1),
    ],
)
def test_a_knitted_strip_has_its_own_bending_length(knitsim, knit, rows, size, axis):
    case = knit_case(knitsim, knit, size, rows, sheet={"damping": "20 /s"})
    measured, summary = cantilever(knitsim, case, axis)
    weight = summary["grams_per_m2"] * 1e-12 * GRAVITY
    assert measured == pytest.approx(np.cbrt(summary["rigidity_n_mm"][axis] / weight), rel=0.05)


BALL = {"centre": [0, 0, "95 mm"], "obstacles": [{"shape": "sphere", "radius": "90 mm"}]}


def test_a_fine_jersey_falls_round_a_ball_and_hides_it(knitsim):
    folder = drape(knitsim, knit_case(knitsim, FINE_COTTON, [520, 850], **BALL))
    sheet = read_sheet(folder)
    hem = np.concatenate([sheet.grid[0], sheet.grid[-1], sheet.grid[:, 0], sheet.grid[:, -1]])
    # A sheet that locks lies over the ball like a roof, and its ridge holds the hem up and out.
    assert hem[:, 2].max() < 30
    assert np.hypot(*sheet.points.T[:2]).max() < 90 + 70
    assert count_crossings(sheet.points, sheet.triangles) == 0

    for rings in (1, 4):
        knitsim("export", folder, "-o", f"{rings}.obj", "--rings", rings)
        assert (
            count_inside(points_on_facets(*read_obj(knitsim.folder / f"{rings}.obj")), folder) == 0
        )
    knitsim("export", folder, "-o", "top.png", "--view", "top")
    picture = np.asarray(Image.open(knitsim.folder / "top.png").convert("RGB"), dtype=float)
    across, up = np.meshgrid(*(np.linspace(-1, 1, size) for size in picture.shape[1::-1]))
    over_ball = picture[np.hypot(across, up) < 0.5]
    assert np.all(over_ball[:, 0] > 1.1 * over_ball[:, 2])  # the cloth is red, and the ball is grey


def points_on_facets(points, triangles):
    corners = points[triangles]
    midpoints = (corners + np.roll(corners, 1, axis=1)) / 2
    return np.concatenate([points, midpoints.reshape(-1, 3), corners.mean(axis=1)])


def test_a_rail_thinner_than_a_cell_carries_the_sheet(knitsim):
    case = {
        "sheet": {"size": ["40 mm", "300 mm"], "particles": [3, 16]},
        "centre": [0, 0, "20 mm"],
        "obstacles": [{"shape": "cylinder", "radius": "2 mm"}],
        "duration": "1.5 s",
    }
    folder = drape(knitsim, case)
    sheet = read_sheet(folder)
    assert sheet.points[:, 2].max() > 0
    assert count_inside(points_on_facets(sheet.points, sheet.triangles), folder) == 0


def test_stiffness_in_its_plane_does_not_hold_a_sheet_out(knitsim):
    def spread(stiffness):
        settings = ["drape.sheet.particles=[21, 21]", f"drape.sheet.stiffness={stiffness} N/mm"]
        settings.append("drape.sheet.rigidity=0.003 N mm")
        points = read_sheet(drape(knitsim, "sphere", *settings, output=f"{stiffness}")).points
        return np.hypot(points[:, 0], points[:, 1]).mean()

    assert spread(2) == pytest.approx(spread(0.2), rel=0.05)


def test_a_known_rigidity_takes_the_place_of_bending_springs(knitsim):
    def springs(case, *settings):
        folder = drape(knitsim, case, "drape.duration=1 ms", *settings, flags=["--overwrite"])
        return yaml.safe_load((folder / "case.yaml").read_text())["drape"]["sheet"]["bending"]

    rigid = "drape.sheet.rigidity=0.01 N mm"
    assert [springs("sphere"), springs("sphere", rigid), springs("scarf")] == [0.1, 0, 0]
    assert springs("scarf", "drape.sheet.bending=0.2") == 0.2


def test_a_hanging_sheet_keeps_its_width_and_stretches_by_its_stiffness(knitsim):
    sheet = {"size": ["100 mm", "300 mm"], "particles": [7, 21], "rigidity": "0.003 N mm"}
    sheet |= {"stiffness": "0.005 N/mm", "shear": "0.005 N/mm", "damping": "20 /s"}
    case = {"sheet": sheet, "start": "vertical", "pins": [{"at": "top"}], "stretch_limit": 0}
    grid = read_sheet(drape(knitsim, case)).grid
    stretch = -150 - grid[0, :, 2].mean()
    assert stretch == pytest.approx(200e-12 * GRAVITY * 300**2 / (2 * 0.005), rel=0.02)
    assert np.ptp(grid[..., 0], axis=1) == pytest.approx(100, rel=0.01)
