"""The sheet against known answers, and against the limits that it must keep."""

import h5py
import numpy as np
import pytest
import yaml
from scipy.optimize import brentq

from support.files import read_columns, read_summary
from support.sheets import (
    count_crossings,
    count_inside,
    drape,
    greatest_strain,
    read_obj,
    read_sheet,
)

GRAVITY = 9806.65
COARSE = "drape.sheet.particles=[15, 15]"


def analytic_catenary(length, span, rise, shares):
    """x and z, from the left end, at these shares of the thread's length."""
    c = brentq(lambda c: 2 * c * np.sinh(span / (2 * c)) - np.sqrt(length**2 - rise**2), 5, 1e5)
    lowest = brentq(
        lambda x: c * (np.cosh((span - x) / c) - np.cosh(x / c)) - rise, -span, 2 * span
    )
    x = lowest + c * np.arcsinh(shares * length / c - np.sinh(lowest / c))
    return np.column_stack([x, c * (np.cosh((x - lowest) / c) - np.cosh(lowest / c))])


@pytest.mark.parametrize("method", ["catenary", "springs", "constraints"])
@pytest.mark.parametrize(("span", "rise"), [(400, 0), (250, 120)])
def test_a_strip_hangs_as_a_catenary(knitsim, method, span, rise):
    case = {
        "method": method,
        "sheet": {"size": ["500 mm", "25 mm"], "particles": [41, 3], "stiffness": "2 N/mm"},
        "pins": [{"at": "left"}, {"at": "right", "move": [f"{span - 500} mm", 0, f"{rise} mm"]}],
    }
    case["sheet"]["bending"] = 0  # as for a chain
    grid = read_sheet(drape(knitsim, case)).grid
    expected = analytic_catenary(500, span, rise, np.linspace(0, 1, grid.shape[1]))
    error = np.linalg.norm((grid - grid[:, :1])[..., ::2] - expected, axis=2).max()
    sag = (expected[:, 0] * rise / span - expected[:, 1]).max()
    assert error < 0.01 * sag


@pytest.mark.parametrize("method", ["springs", "constraints"])
@pytest.mark.parametrize("beyond", [-0.25, 0.25, 10])
def test_a_sheet_slides_only_past_the_coulomb_angle(knitsim, method, beyond):
    friction = 0.5
    slope = np.arctan(friction) + np.radians(beyond)
    normal = [0, -float(np.sin(slope)), float(np.cos(slope))]
    case = {
        "method": method,
        "sheet": {"size": ["100 mm", "100 mm"], "particles": [9, 9], "damping": 0},
        "tilt": f"{slope} rad",
        "obstacles": [{"shape": "plane", "axis": normal, "friction": friction}],
        "duration": "0.4 s",
    }
    slid = -read_sheet(drape(knitsim, case)).points.mean(axis=0) @ [0, normal[2], -normal[1]]
    expected = max(GRAVITY * (np.sin(slope) - friction * np.cos(slope)), 0) * 0.4**2 / 2
    assert slid == pytest.approx(expected, rel=0.01, abs=1e-6)


@pytest.mark.parametrize("limit", [0.1, 0.03])
def test_the_stretch_limit_holds_a_heavy_cloth(knitsim, limit):
    heavy = [COARSE, "drape.sheet.density=3000 g/m^2", "drape.duration=1 s"]
    held = drape(knitsim, "two-corners", *heavy, f"drape.stretch_limit={limit}")
    assert 0.8 * limit < greatest_strain(read_sheet(held).grid, 500, 500) <= limit
    assert read_summary(held)["peak_strain"] <= limit
    free = drape(knitsim, "two-corners", *heavy, "drape.stretch_limit=0", output="free")
    assert greatest_strain(read_sheet(free).grid, 500, 500) > 0.5


def test_pins_that_pull_past_the_limit_end_the_run(knitsim):
    case = {
        "sheet": {"size": ["300 mm", "20 mm"], "particles": [16, 2]},
        "centre": [0, 0, "101 mm"],
        "obstacles": [{"shape": "cylinder", "axis": [0, 1, 0], "radius": "100 mm"}],
        "pins": [{"at": edge, "move": [0, 0, "-200 mm"]} for edge in ("left", "right")],
    }
    path = knitsim.folder / "taut.yaml"
    path.write_text(yaml.safe_dump({"drape": case}))
    assert "more slack" in knitsim("drape", path, "-o", "out", expect=3).stderr


def frames_of(folder):
    for path in sorted((folder / "frames").glob("*.h5")):
        with h5py.File(path) as file:
            if "position" in file:
                yield file["position"][:].astype(float)


@pytest.mark.parametrize("scene", ["folds", "jammed"])
def test_a_sheet_passes_through_neither_itself_nor_obstacles(knitsim, scene):
    folder = drape(knitsim, scene, "output.every=500")
    sheet = read_sheet(folder)
    states = [*frames_of(folder), sheet.points]
    assert len(states) > 8
    assert [count_crossings(points, sheet.triangles) for points in states] == [0] * len(states)
    assert [count_inside(points, folder) for points in states] == [0] * len(states)
    assert read_summary(folder)["peak_strain"] <= 0.1

    knitsim("export", folder, "-o", "smooth.obj")
    points, triangles = read_obj(knitsim.folder / "smooth.obj")
    assert count_crossings(points, triangles) == 0
    assert count_inside(points, folder) == 0


def test_without_self_collision_the_jam_does_cross(knitsim):
    sheet = read_sheet(drape(knitsim, "jammed", "drape.self_collision=false"))
    assert count_crossings(sheet.points, sheet.triangles) > 100


@pytest.mark.parametrize("scene", ["sphere", "paraboloid"])
def test_a_sheet_comes_to_rest_on_an_obstacle(knitsim, scene):
    folder = drape(knitsim, scene, COARSE)
    sheet = read_sheet(folder)
    assert count_inside(sheet.points, folder) == 0
    top = {"sphere": 100, "paraboloid": 210}[scene] + sheet.attributes["thickness_mm"] / 2
    assert sheet.points[:, 2].max() == pytest.approx(top, abs=8)
    assert sheet.grid[0, 0, 2] < top - 150


def test_a_stiff_or_light_cloth_stands_out_from_a_sphere(knitsim):
    def spread(name, setting):
        points = read_sheet(drape(knitsim, "sphere", COARSE, setting, output=name)).points
        return np.hypot(points[:, 0], points[:, 1]).mean()

    limp = spread("limp", "drape.sheet.stiffness=0.01 N/mm")
    plain = spread("plain", "drape.sheet.stiffness=0.05 N/mm")
    stiff = spread("stiff", "drape.sheet.stiffness=1 N/mm")
    light = spread("light", "drape.sheet.density=20 g/m^2")
    assert limp < plain < min(stiff, light) - 10


@pytest.mark.parametrize(("density", "stiffness"), [(200, 0.05), (800, 0.05), (800, 0.2)])
def test_a_hanging_cloth_stretches_by_weight_over_stiffness(knitsim, density, stiffness):
    sheet = {"size": ["500 mm", "500 mm"], "particles": [9, 41], "density": f"{density} g/m^2"}
    sheet |= {"stiffness": f"{stiffness} N/mm", "damping": "40 /s"}
    case = {"sheet": sheet, "start": "vertical", "pins": [{"at": "top"}]}
    stretch = -250 - read_sheet(drape(knitsim, case)).grid[0, :, 2].mean()
    assert stretch == pytest.approx(density * 1e-12 * GRAVITY * 500**2 / (2 * stiffness), rel=0.04)


def test_damping_slows_the_fall_and_stills_the_swing(knitsim):
    def history(damping):
        settings = [COARSE, f"drape.sheet.damping={damping} /s", "drape.duration=3 s"]
        folder = drape(knitsim, "two-corners", *settings, output=f"damped-{damping}")
        columns = read_columns(folder / "history.csv")
        fallen = np.interp(0.3, columns["time_s"], columns["length_mm"])
        return fallen, columns["kinetic_energy"][columns["time_s"] > 2].max()

    (fast, swinging), (slow, still) = history(0.5), history(12)
    assert slow < 0.6 * fast
    assert still < 0.01 * swinging


def test_wind_holds_a_flag_out(knitsim):
    def reach(wind):
        settings = [COARSE, f"drape.wind=[{wind} m/s, 0, 0]", "drape.sheet.damping=3 /s"]
        return read_sheet(drape(knitsim, "flag", *settings, output=f"wind-{wind}")).grid[:, -1]

    assert reach(7)[:, 0].mean() > 200
    assert reach(0)[:, 0].mean() < -100


def ring_radii(knitsim, angle):
    """Each particle's distance from the arm's axis, by ring and by place around it."""
    folder = drape(knitsim, "sleeve", f"drape.sleeve.angle={angle} deg", output=f"bent-{angle}")
    sheet = read_sheet(folder)
    assert count_crossings(sheet.points, sheet.triangles) == 0
    with h5py.File(folder / "result.h5") as file:
        axis = file["arm_axis"][:]
    along = np.diff(axis, axis=0)
    turned = along[0] @ along[-1] / np.linalg.norm(along[0]) / np.linalg.norm(along[-1])
    assert turned == pytest.approx(np.cos(np.radians(angle)))
    offset = sheet.grid[:, :, None] - axis[:-1]
    share = np.clip((offset * along).sum(axis=3) / (along**2).sum(axis=1), 0, 1)
    return np.linalg.norm(offset - share[..., None] * along, axis=3).min(axis=2), sheet.grid


def test_a_sleeve_folds_inside_the_elbow_and_clears_the_arm(knitsim):
    depths, folding = [], []
    for angle in (0, 30, 60, 90, 150):
        radii, grid = ring_radii(knitsim, angle)
        lengths = np.linalg.norm(np.diff(grid[::10], axis=0), axis=2).sum(axis=0)
        inside, outside = radii.shape[1] // 2, 0
        assert angle == 0 or lengths[inside] < lengths[outside]
        assert radii.min() > 38
        assert np.ptp(radii[:, outside]) < 0.5
        depths.append(np.ptp(radii[:, inside]))
        folding.append(np.abs(np.diff(radii[:, inside])).sum())
    assert depths[0] < 1e-6
    assert depths[1] > 10
    assert np.all(np.diff(depths) > 0)
    assert np.all(np.diff(folding) > 0)


def test_the_lower_rule_hangs_threads_lower(knitsim):
    def height(rule):
        folder = drape(knitsim, "catenary", COARSE, f"drape.crossing={rule}", output=rule)
        assert read_summary(folder)["max_strain"] <= 0.01
        return read_sheet(folder).points[:, 2].mean()

    assert height("lower") < height("higher")
