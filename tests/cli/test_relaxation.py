"""Plain knit relaxes to a sound and converged answer.

The samples run at half size, and with `-m long` at full size. `-s` shows the figures.
"""

from functools import cache

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view

from knitsim_post import Run
from support import ROOT
from support.files import read_summary, read_widths, write_case
from support.geometry import centres, curl, yarn_in_loops

DIAMETER = 1.2
MEASURED_WALES_PER_10CM = {25.1: 14, 23.5: 15.5, 20.3: 16, 19.5: 18, 19.1: 21}
WET_RELAXED_KW, WET_RELAXED_KC = 4.1, 5.3

SIZES = ["half", pytest.param("full", marks=pytest.mark.long)]
SAMPLES = ["three-densities", "tight-centre"]


def overrides(*settings):
    return [word for setting in settings for word in ("--set", setting)]


@pytest.fixture(scope="module")
def relax_sample(module_knitsim):
    @cache
    def relax(name, size, *settings):
        case = ROOT / f"inputs/{name}.yaml"
        output = "-".join((name, size, *settings))
        cell, ranks = (2, 1) if size == "half" else (1, 2)
        flags = overrides(f"chart.cell={cell}", *settings)
        return module_knitsim.relax(case, output, *flags, ranks=ranks, timeout=3600)

    return relax


def change_in_widths(folder, baseline):
    return np.abs(read_widths(folder)["width_mm"] / read_widths(baseline)["width_mm"] - 1).max()


def centre_gauge(knitsim, side, length, *settings):
    """Wales and courses in 10 cm, over the middle half of a uniform swatch."""
    zones = {"k": {"length": f"{length} mm"}}
    case = write_case(knitsim.folder, ["k"], zones=zones, chart={"size": [side, side]})
    grid = centres(knitsim.relax(case, "out", "--overwrite", *overrides(*settings)))
    middle = grid[side // 4 : -(side // 4), side // 4 : -(side // 4)]
    return np.array([100 / np.linalg.norm(np.diff(middle, axis=a), axis=2).mean() for a in (1, 0)])


def endless_gauge(knitsim, length, *settings):
    case = write_case(knitsim.folder, ["k"], zones={"k": {"length": f"{length} mm"}})
    gauge = knitsim.json("gauge", case, *overrides(*settings))
    return np.array([gauge["wales_per_10cm"], gauge["courses_per_10cm"]])


@pytest.mark.parametrize("size", SIZES)
@pytest.mark.parametrize("name", SAMPLES)
def test_a_sample_converges_unharmed(relax_sample, name, size):
    summary = read_summary(relax_sample(name, size))
    keys = ("width_mm", "length_mm", "force_evaluations", "max_overlap", "max_strain")
    print(name, {key: round(summary[key], 4) for key in keys})
    assert (summary["status"], summary["links_broken"]) == ("converged", 0)
    assert summary["max_overlap"] < 0.10
    assert summary["max_strain"] < 0.02


def band_widths(folder, bands):
    """From the bottom up, at the middle course of each of some equal bands."""
    return [band[len(band) // 2] for band in np.array_split(read_widths(folder)["width_mm"], bands)]


@pytest.mark.parametrize("size", SIZES)
def test_three_densities_narrow_from_top_to_bottom(relax_sample, size):
    bottom, middle, top = band_widths(relax_sample("three-densities", size), 3)
    print(f"from the top: {top:.1f}, {middle:.1f} and {bottom:.1f} mm")
    assert top > 1.1 * middle
    assert middle > 1.02 * bottom


@pytest.mark.parametrize("size", SIZES)
def test_a_tight_centre_pulls_in_a_waist(relax_sample, size):
    widths = band_widths(relax_sample("tight-centre", size), 5)
    print(f"from the top: {widths[4]:.1f}, {widths[2]:.1f} and {widths[0]:.1f} mm")
    assert widths[2] < 0.97 * min(widths[0], widths[4])


@pytest.mark.parametrize("size", SIZES)
@pytest.mark.parametrize("name", SAMPLES)
@pytest.mark.parametrize("setting", ["solver.tolerance_scale=0.01", "model.gap_scale=1.1"])
def test_no_width_depends_on_the_tolerance_or_the_gap(relax_sample, name, size, setting):
    change = change_in_widths(relax_sample(name, size, setting), relax_sample(name, size))
    print(f"{name} with {setting}: a width moves by {change:.2%} at most")
    assert change < 0.01


def worst_loop(folder):
    """The greatest error in a loop's yarn, four or more stitches from any edge of a zone."""
    run = Run(folder)
    lengths = yarn_in_loops(folder, DIAMETER)
    knitted = np.zeros_like(lengths)
    places = run.read("stitches/course"), run.read("stitches/wale")
    knitted[places] = run.read("zones/length")[run.read("stitches/zone")]
    inside = np.ptp(sliding_window_view(np.pad(knitted, 4), (9, 9)), axis=(2, 3)) == 0
    assert len(set(knitted[inside])) == 2
    return np.abs(lengths / knitted - 1)[inside].max()


@pytest.mark.parametrize("size", SIZES)
def test_loops_keep_their_yarn(relax_sample, size):
    error = worst_loop(relax_sample("tight-centre", size))
    print(f"the yarn in a loop is within {error:.2%} of its stitch length")
    assert error < 0.03


def test_without_grip_or_set_the_yarn_slides_between_zones(knitsim):
    case = write_case(knitsim.folder, ["a" * 9 + "c" * 9] * 10, model={"grip": 0})
    assert worst_loop(knitsim.relax(case, "out", "--set", "yarn.set=0")) > 0.03


@pytest.mark.parametrize("support", ["flat", "free"])
def test_without_grip_nothing_unravels(knitsim, support):
    case = write_case(knitsim.folder, ["k" * 8] * 8, model={"grip": 0}, support=support)
    assert read_summary(knitsim.relax(case))["links_broken"] == 0


@pytest.mark.long
@pytest.mark.parametrize("name", ["three-densities", "tight-centre"])
def test_on_a_table_the_sides_curl_to_the_back_and_the_ends_to_the_face(relax_sample, name):
    sides, ends = curl(relax_sample(name, "full", "support=table"))
    assert max(sides) < -45
    assert min(ends) > 45


@pytest.mark.parametrize("side", [12, pytest.param(40, marks=pytest.mark.long)])
def test_one_yarn_gives_the_five_measured_densities(knitsim, side):
    errors = {
        length: centre_gauge(knitsim, side, length, "relaxation=dry")[0] / measured - 1
        for length, measured in MEASURED_WALES_PER_10CM.items()
    }
    mean = np.mean(np.abs(list(errors.values())))
    print(*(f"{length} mm {error:+.1%}" for length, error in errors.items()), f"mean {mean:.1%}")
    assert mean < 0.09


@pytest.mark.parametrize("diameters", [16, 17, 18])
def test_jersey_has_mundens_constants(knitsim, diameters):
    length = round(diameters * DIAMETER, 3)
    kw, kc = endless_gauge(knitsim, length) * length / 100
    print(f"{diameters} diameters: kw {kw:.3f}, kc {kc:.3f}")
    assert (kw, kc) == pytest.approx((WET_RELAXED_KW, WET_RELAXED_KC), rel=0.03)


@pytest.mark.parametrize("length", [19.1, 25.1])
def test_twice_the_segments_leave_the_gauge(knitsim, length):
    change = endless_gauge(knitsim, length, "model.segments=24") / endless_gauge(knitsim, length)
    print(f"{length} mm: wales {change[0] - 1:+.2%}, courses {change[1] - 1:+.2%}")
    assert change == pytest.approx(1, abs=0.03)


@pytest.mark.parametrize("side", [12, pytest.param(40, marks=pytest.mark.long)])
@pytest.mark.parametrize(
    ("setting", "limit"), [("model.grip=10", 0.005), ("model.segments=24", 0.03)]
)
def test_a_swatch_keeps_its_gauge(knitsim, side, setting, limit):
    change = centre_gauge(knitsim, side, 20.3, setting) / centre_gauge(knitsim, side, 20.3)
    print(f"{setting}: wales {change[0] - 1:+.2%}, courses {change[1] - 1:+.2%}")
    assert change == pytest.approx(1, abs=limit)


@pytest.mark.parametrize(
    ("side", "integrator"), [(6, "verlet"), pytest.param(8, "midpoint", marks=pytest.mark.long)]
)
def test_time_stepping_and_minimising_agree(knitsim, side, integrator):
    case = write_case(knitsim.folder, ["a" * side] * (side // 2) + ["c" * side] * (side // 2))
    flags = overrides("solver.method=dynamic", f"solver.integrator={integrator}")
    stepped = knitsim.relax(case, "stepped", *flags, timeout=3600)
    minimised = knitsim.relax(case, "minimised")
    widths = change_in_widths(stepped, minimised)
    length = abs(read_summary(stepped)["length_mm"] / read_summary(minimised)["length_mm"] - 1)
    print(f"widths differ by {widths:.2%} at most, and lengths by {length:.2%}")
    assert read_summary(stepped)["links_broken"] == 0
    assert max(widths, length) < 0.02


@pytest.mark.parametrize("cell", [10, pytest.param(1, marks=pytest.mark.long)])
def test_the_published_method_stops_by_its_own_rule(knitsim, cell):
    case = ROOT / "inputs/paper-method.yaml"
    folder = knitsim.relax(case, "out", "--set", f"chart.cell={cell}", ranks=2, timeout=3600)
    summary = read_summary(folder)
    bottom, middle, top = band_widths(folder, 3)
    print(f"from the top: {top:.1f}, {middle:.1f} and {bottom:.1f} mm", summary["iterations"])
    energy = Run(folder).history["total_energy"]
    assert (summary["status"], summary["links_broken"]) == ("converged", 0)
    assert energy[-1] <= 0.4 * energy[0]
