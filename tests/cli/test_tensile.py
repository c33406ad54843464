"""`knitsim tensile`: the curve, its units, and what friction does to it."""

import numpy as np
import pytest

from support.files import read_columns, write_case

JERSEY, RIB, GARTER = ["k"], ["kp"], ["p", "k"]


def pull(knitsim, *flags, rows=JERSEY, load=0.02, steps=4, friction=0, **sections):
    yarn = {"diameter": "1.2 mm", "friction": friction, **sections.pop("yarn", {})}
    case = write_case(knitsim.folder, rows, yarn=yarn, **sections)
    options = ("--max-load", f"{load}N/mm", "--steps", str(steps), "-o", "curve.csv")
    knitsim("tensile", case, *options, *flags)
    return read_columns(knitsim.folder / "curve.csv")


@pytest.mark.parametrize("direction", ["course", "wale"])
def test_jersey_stiffens_and_narrows_while_its_yarn_holds(knitsim, direction):
    curve = pull(knitsim, "--direction", direction, load=0.2, chart={"size": [30, 50]})
    assert curve["load_n_per_mm"] == pytest.approx([0, 0.05, 0.1, 0.15, 0.2])
    gains = np.diff(curve["strain"])
    assert gains.min() > 0
    assert gains[0] > 3 * gains[-1]
    assert curve["transverse_strain"][-1] < 0
    assert curve["max_yarn_strain"].max() < 0.01
    assert curve["max_overlap"].max() < 0.1

    gauge = knitsim.json("gauge", "case.yaml")
    size = [3000 / gauge["wales_per_10cm"], 5000 / gauge["courses_per_10cm"]]
    along, across = size if direction == "course" else size[::-1]
    assert curve["force_n"] == pytest.approx(curve["load_n_per_mm"] * across, rel=0.025)
    assert curve["extension_mm"] == pytest.approx(curve["strain"] * along, rel=0.025)


def test_a_course_cannot_stretch_beyond_its_yarn(knitsim):
    curve = pull(knitsim, load=5, steps=1)
    assert 5 < curve["extension_mm"][-1] / curve["strain"][-1] * (1 + curve["strain"][-1]) < 20
    assert curve["max_yarn_strain"][-1] < 0.01


def test_rib_gives_along_the_course_and_garter_along_the_wale(knitsim):
    def strain(rows, direction):
        return pull(knitsim, "--direction", direction, rows=rows, steps=1)["strain"][-1]

    assert strain(RIB, "course") > 1.25 * strain(JERSEY, "course")
    assert strain(GARTER, "wale") > 1.25 * strain(JERSEY, "wale")


def test_the_load_scales_with_the_bending_modulus(knitsim):
    soft = pull(knitsim, friction=0.3, yarn={"bending": "0.05 N mm^2"})
    stiff = pull(knitsim, friction=0.3, load=0.08, yarn={"bending": "0.2 N mm^2"})
    assert stiff["strain"] == pytest.approx(soft["strain"], abs=0.002)


def test_without_friction_the_curve_retraces_itself(knitsim):
    strain = pull(knitsim, "--unload")["strain"]
    assert len(strain) == 9
    assert strain == pytest.approx(strain[::-1], abs=0.003)


def test_a_trace_of_friction_changes_little(knitsim):
    """Near 0.015 N/mm the loop has two forms, and rounding picks one. So this stops short."""
    smooth, slight = (pull(knitsim, "--unload", load=0.01, friction=mu) for mu in (0, 0.001))
    assert slight["strain"] == pytest.approx(smooth["strain"], abs=0.003)


def test_friction_stiffens_the_loading_and_opens_a_loop(knitsim):
    yarn = {"bending": "0.045 N mm^2"}  # limp enough for this load to make contacts slide
    curves = [pull(knitsim, "--unload", friction=mu, yarn=yarn) for mu in (0, 0.15, 0.4)]
    smooth, some, much = (curve["strain"] for curve in curves)
    assert (much[1:5] < some[1:5]).all()
    assert (some[1:5] < smooth[1:5]).all()
    assert (much[5:] > much[3::-1]).all()
    lost = [np.trapezoid(curve["load_n_per_mm"], curve["strain"]) for curve in curves]
    assert lost[2] > lost[1] > 10 * abs(lost[0])


def test_a_point_depends_on_neither_the_steps_nor_the_top_load(knitsim):
    few = pull(knitsim, friction=0.3, load=0.01, steps=1)
    many = pull(knitsim, friction=0.3, load=0.04, steps=200)
    assert few["strain"][1] == pytest.approx(many["strain"][50], rel=0.04)


def test_ranks_print_one_curve(knitsim):
    case = write_case(knitsim.folder)
    alone = knitsim("tensile", case).stdout
    assert len(alone.splitlines()) == 22
    assert knitsim("tensile", case, ranks=2).stdout == alone


@pytest.mark.parametrize(
    ("rows", "flags", "code", "message"),
    [
        (JERSEY, ("--direction", "bias"), 2, "course or wale"),
        (JERSEY, ("--max-load", "2 N"), 2, "force per length"),
        (JERSEY, ("--max-load", "1e9 N/mm"), 2, "up to 1000 N/mm"),
        (JERSEY, ("--steps", "0"), 2, "--steps"),
        (["k."], (), 2, "no edge to shape"),
        (JERSEY, ("--set", "solver.max_iterations=3"), 3, "has not settled"),
        (JERSEY, ("-o", "absent/curve.csv"), 4, "absent/curve.csv"),
    ],
)
def test_failures_name_the_cause(knitsim, rows, flags, code, message):
    case = write_case(knitsim.folder, rows)
    assert message in knitsim("tensile", case, *flags, expect=code).stderr
