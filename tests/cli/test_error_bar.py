"""The error bar: what `calibrate` records, when that lapses, and who states it."""

import math

import pytest
import yaml
from PIL import Image

from knitsim_post import Run, find_error_bar
from knitsim_post.error_bar import constants
from support import ROOT
from support.files import read_summary, write_case
from support.knitout import jersey, write_program
from support.program import PROGRAM, Knitsim

SCATTER, UNCALIBRATED = constants()["scatter"], constants()["uncalibrated"]
GAUGE = "wales_per_10cm,courses_per_10cm\n"
SWATCH = 0.05  # the error of one measurement


def bar_of(knitsim, case, *settings):
    return knitsim.json("check", case, *(f"--set={setting}" for setting in settings))["error_bar"]


def calibrate(knitsim, table, *flags, **sections):
    """Returns the record that the yarn is given."""
    case = write_case(knitsim.folder, ["k"], chart={"size": [4, 4]}, **sections)
    (knitsim.folder / "swatches.csv").write_text(table)
    printed = knitsim("calibrate", case, "swatches.csv", "-o", "fit", *flags).stdout
    return yaml.safe_load(printed)["yarn"].get("calibration")


@pytest.fixture(scope="module")
def calibrated(tmp_path_factory):
    knitsim = Knitsim(tmp_path_factory.mktemp("calibrated"))
    calibrate(knitsim, GAUGE + "19,26\n")
    return knitsim.folder / "fit/calibrated.yaml"


def test_a_yarn_with_no_record_says_so(knitsim):
    case = write_case(knitsim.folder)
    bar = bar_of(knitsim, case)
    assert (bar["width"], bar["length"], bar["calibrated"]) == (UNCALIBRATED, UNCALIBRATED, False)
    assert "uncalibrated" in bar["note"]
    assert bar["note"] in knitsim("check", case).stdout


def test_one_swatch_leaves_no_residual_but_its_own_error(knitsim, calibrated):
    expected = pytest.approx(math.hypot(SCATTER, 1.645 * SWATCH), abs=0.001)
    bar = bar_of(knitsim, calibrated)
    assert (bar["width"], bar["length"], bar["calibrated"]) == (expected, expected, True)
    assert yaml.safe_load(calibrated.with_name("calibration.json").read_text())["error_bar"] == bar


@pytest.mark.parametrize(
    ("table", "width", "length"),
    [
        (GAUGE + "19,26\n" * 4, SWATCH / 2, SWATCH / 2),
        (GAUGE + "19,26\n" + "19,\n" * 3, SWATCH / 2, SWATCH),
        ("wales_per_10cm\n19\n", SWATCH, None),
        ("wales_per_10cm,grams_per_m2\n19,602\n", SWATCH, SWATCH * math.sqrt(2)),
        ("wales_per_10cm,grams_per_m2,stitch_length_mm\n19,602,\n", SWATCH, None),
    ],
)
def test_a_size_is_known_as_well_as_it_was_measured(knitsim, table, width, length):
    record = calibrate(knitsim, table, yarn={"count": "600 tex"})
    assert record["width_error"] == pytest.approx(width, abs=0.002)
    assert record.get("length_error") == (length and pytest.approx(length, abs=0.002))
    bar = bar_of(knitsim, "fit/calibrated.yaml")
    assert bar["calibrated"]
    assert (bar["length"] == UNCALIBRATED) == ("no swatch gave its length" in bar["note"])
    assert (bar["length"] == UNCALIBRATED) == (length is None)


def test_a_weight_alone_calibrates_no_size(knitsim):
    assert calibrate(knitsim, "grams_per_m2\n602\n", yarn={"count": "600 tex"}) is None


@pytest.mark.parametrize(
    ("table", "flags"),
    [(GAUGE + "16,22\n23,31\n" * 3, ()), (GAUGE + "16,21\n", ("--fit", "bed_gap"))],
)
def test_the_bar_of_a_poor_fit_covers_its_own_swatches(knitsim, table, flags):
    calibrate(knitsim, table, *flags)
    fit = yaml.safe_load((knitsim.folder / "fit/calibration.json").read_text())
    worst = max(abs(row["error_percent"]) for row in fit["residuals"]) / 100
    assert 0.15 < worst < min(fit["error_bar"]["width"], fit["error_bar"]["length"])


@pytest.mark.parametrize(
    ("setting", "reason"),
    [
        ("relaxation=dry", "`relaxation: wet`, not `dry`"),
        ("yarn.preset=cotton", "not those that were fitted"),
        ("yarn.nesting=0", "not those that were fitted"),
        ("machine.take_down=0.3", "not those that were fitted"),
        ("yarn.calibration=null", "records no calibration"),
    ],
)
def test_a_calibration_lapses(knitsim, calibrated, setting, reason):
    bar = bar_of(knitsim, calibrated, setting)
    assert (bar["width"], bar["calibrated"]) == (UNCALIBRATED, False)
    assert reason in bar["note"]


def test_it_holds_for_another_count_stitch_and_machine_gap(knitsim, calibrated):
    settings = ("yarn.count=60 tex", "stitches.k.length=7 mm", "machine.bed_gap=1 mm")
    assert bar_of(knitsim, calibrated, *settings) == bar_of(knitsim, calibrated)


def test_a_hard_yarn_holds_only_near_its_stitch_lengths(knitsim):
    table = "stitch_length_mm," + GAUGE + "20,20,25\n24,15,21\n"
    calibrate(knitsim, table, yarn={"diameter": "1.2 mm", "fill": 0})
    holds = [
        bar_of(knitsim, "fit/calibrated.yaml", f"stitches.k.length={length} mm")["calibrated"]
        for length in (18, 19, 26, 27)
    ]
    assert holds == [False, True, True, False]


def test_a_fabric_is_known_as_well_as_its_least_known_yarn(knitsim):
    def bar(further, used=True):
        case = write_case(
            knitsim.folder,
            ["kkkk", "kkkk", "aaaa", "aaaa"],
            zones={"a": {"yarn": "red"}} if used else {},
            yarn={"diameter": "1.2 mm", "calibration": {"width_error": 0.01, "length_error": 0.05}},
            yarns={"red": {"diameter": "1.2 mm", **further}},
        )
        return bar_of(knitsim, case)

    assert bar({}, used=False)["calibrated"]
    assert not bar({})["calibrated"]
    assert "`red` is uncalibrated" in bar({})["note"]
    both = bar({"calibration": {"width_error": 0.05, "length_error": 0.01}})
    assert both["calibrated"]
    assert both["width"] == both["length"] == bar({}, used=False)["length"]


def test_a_record_changes_no_bits_and_may_change_on_a_resume(knitsim, calibrated):
    whole = knitsim.relax(calibrated, "whole")
    stop = ("--set", "yarn.calibration=null", "--set", "solver.max_iterations=3")
    knitsim.relax(calibrated, "parts", *stop, expect=3)
    parts = knitsim.relax(calibrated, "parts", "--resume")
    assert read_summary(parts)["state_hash"] == read_summary(whole)["state_hash"]
    stated = find_error_bar(calibrated, knitsim=PROGRAM)
    assert stated.calibrated
    assert Run(parts).error_bar == stated == find_error_bar(parts / "case.yaml", knitsim=PROGRAM)


@pytest.mark.parametrize(
    ("record", "fault"),
    [("{}", "needs a `width_error`"), ("{width_error: 5}", "out of range"), ("yes", "hold keys")],
)
def test_a_bad_record_is_refused(knitsim, record, fault):
    case = write_case(knitsim.folder)
    assert fault in knitsim("check", case, f"--set=yarn.calibration={record}", expect=2).stderr


def test_every_shipped_yarn_is_calibrated(knitsim):
    write_program(knitsim.folder, jersey())
    Image.new("RGB", (4, 4), "white").save(knitsim.folder / "plain.png")
    cases = sorted((ROOT / "inputs/yarns").glob("*.yaml"))
    assert cases
    for case in cases:
        given = yaml.safe_load(case.read_text())
        design = "program.file=program.k" if "program" in given else "chart.image=plain.png"
        bar = bar_of(knitsim, case, design)
        assert "fingerprint" in given["yarn"]["calibration"]
        assert bar["calibrated"], bar["note"]
        assert max(bar["width"], bar["length"]) < UNCALIBRATED
