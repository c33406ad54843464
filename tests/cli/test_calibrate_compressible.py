"""`knitsim calibrate` with the default yarn: one swatch, as a mill or a ball band gives it."""

import json

import pytest
import yaml

from support import ROOT
from support.files import write_case, write_chart

GAUGE = "wales_per_10cm,courses_per_10cm\n"
FIGURES = ("wales_per_10cm", "courses_per_10cm", "grams_per_m2")
COTTON = {"preset": "cotton", "count": "20 tex"}
SHIPPED = ROOT / "inputs/yarns/cotton-finished.yaml"


def sets(keys):
    return [word for key, value in keys.items() for word in ("--set", f"{key}={value}")]


def lengths(knit, purl=None):
    return {"stitches.k.length": f"{knit}mm", "stitches.p.length": f"{purl or knit}mm"}


def write_jersey(folder, length="3 mm", yarn=COTTON, **sections):
    """A case of jersey that declares a purl zone too."""
    path = write_case(folder, ["kp"], yarn=yarn, **sections)
    write_chart(folder / "case.png", ["k"])
    write_chart(folder / "rib.png", ["kp"])
    case = yaml.safe_load(path.read_text())
    for zone in case["stitches"].values():
        del zone["length"]
        zone |= {"length": length} if length else {}
    path.write_text(yaml.safe_dump(case))
    return path


def calibrate(knitsim, table, *flags, case="case.yaml", **options):
    """Returns the process, and calibration.json."""
    (knitsim.folder / "swatches.csv").write_text(table, encoding="utf-8")
    done = knitsim("calibrate", case, "swatches.csv", "-o", "fit", "--overwrite", *flags, **options)
    return done, json.loads((knitsim.folder / "fit/calibration.json").read_text())


def gauge(knitsim, case, keys=None):
    found = knitsim.json("gauge", case, *sets(keys or {}))
    return [found[name] for name in FIGURES]


@pytest.mark.parametrize("state", ["dry", "wet"])
@pytest.mark.parametrize("kw", [3.3, 3.9, 4.5])
@pytest.mark.parametrize("kc", [4.6, 5.3, 6])
def test_any_real_jersey_is_reproduced_at_its_stitch_length(knitsim, tmp_path, state, kw, kc):
    write_jersey(tmp_path, relaxation=state)
    done, fit = calibrate(knitsim, f"{GAUGE}{kw / 0.03},{kc / 0.03}\n")
    assert list(fit["parameters"])[:2] == ["nesting", "take_down"]
    assert ("took in" in done.stderr) == (len(fit["parameters"]) > 2)
    assert gauge(knitsim, "fit/calibrated.yaml")[:2] == pytest.approx(
        [kw / 0.03, kc / 0.03], rel=0.02
    )


@pytest.mark.parametrize(("chart", "columns"), [("case.png", [0, 2]), ("rib.png", [0, 1])])
def test_one_swatch_carries_over_to_other_counts_and_lengths(knitsim, tmp_path, chart, columns):
    case = write_jersey(tmp_path, relaxation="full", yarn=COTTON | {"diameter": "0.2 mm"})
    truth = {"yarn.nesting": -0.4, "machine.take_down": -0.15, "yarn.reference_count": "20 tex"}
    knitted = gauge(
        knitsim, case, truth | lengths(3.3) | {"chart.image": chart, "yarn.count": "30tex"}
    )
    table = "chart,count_tex,stitch_length_mm," + ",".join(FIGURES[i] for i in columns)
    table += f"\n{chart},30,3.3," + ",".join(str(knitted[i]) for i in columns)
    done, fit = calibrate(knitsim, table)
    assert "warning" not in done.stderr
    assert calibrate(knitsim, table, ranks=2)[0].stdout == done.stdout
    printed = yaml.safe_load(done.stdout)
    assert printed["relaxation"] == fit["relaxation"] == "full"
    assert printed["yarn"]["reference_count"] == "30 tex"
    assert printed["yarn"]["core_diameter"] == f"{fit['yarn']['core_diameter']} mm"
    assert [zone["length"] for zone in printed["stitches"].values()] == ["3.3 mm"] * 2

    # So fine a yarn and so short a stitch would be refused at the swatch's diameter.
    (tmp_path / "pasted.yaml").write_text(done.stdout + "chart: {image: case.png}\n")
    for other in (lengths(1.4) | {"yarn.count": "5 tex"}, lengths(6) | {"yarn.count": "Ne 8"}):
        expected = gauge(knitsim, case, truth | other)
        assert gauge(knitsim, "pasted.yaml", other) == pytest.approx(expected, rel=0.01)


def test_rows_of_several_counts_are_one_fibre(knitsim, tmp_path):
    case = write_jersey(tmp_path)
    table = "Yarn count (Ne),Loop length (mm),wpi,GSM\n"
    for count, length in (("40/2", 3.2), ("36s", 2.6)):
        keys = lengths(length) | {"yarn.count": f"Ne {count}", "yarn.nesting": -0.2}
        wales, _, weight = gauge(knitsim, case, keys)
        table += f"{count},{length},{wales * 0.254},{weight}\n"
    write_jersey(tmp_path, length=None, yarn={"preset": "cotton"})
    _, fit = calibrate(knitsim, table)
    assert fit["rms_error_percent"] < 0.2
    assert fit["yarn"]["nesting"] == pytest.approx(-0.2, abs=0.02)


@pytest.mark.parametrize(
    ("length", "table", "is_guess"),
    [
        (None, "sts per 4 in,rows per 4 in\n22,30\n", False),
        ("20 mm", "stitch_length_mm,sts per 4 in,rows per 4 in\n,22,30\n", False),
        ("10 mm", "sts per 4 in,rows per 4 in\n22,30\n", True),
        ("2 mm", "sts per 4 in,rows per 4 in\n22,30\n", True),
    ],
)
def test_a_ball_band_gives_the_stitch_length(knitsim, tmp_path, length, table, is_guess):
    write_jersey(tmp_path, length, {"preset": "wool", "count": "500 tex"})
    done, fit = calibrate(knitsim, table)
    assert list(fit["parameters"]) == ["stitch_length", "take_down"]
    assert fit["yarn"]["nesting"] == 0
    assert done.stderr.count("warning") == done.stderr.count("taken for a guess") == is_guess
    assert gauge(knitsim, "fit/calibrated.yaml")[:2] == pytest.approx(
        [22 / 1.016, 30 / 1.016], rel=0.003
    )


def test_a_stitch_length_may_be_left_out_only_to_be_found(knitsim, tmp_path):
    case = write_jersey(tmp_path, length=None)
    assert list(calibrate(knitsim, "wpi\n36\n")[1]["parameters"]) == ["stitch_length"]
    assert (
        "Add stitch_length" in calibrate(knitsim, "wpi\n36\n", "--fit", "set", expect=2)[0].stderr
    )
    assert "needs the length" in knitsim("gauge", case, expect=2).stderr


def test_gauge_and_weight_together_give_the_stitch_length_or_dispute_it(knitsim, tmp_path):
    case = write_jersey(tmp_path)
    knitted = gauge(knitsim, case, lengths(2.6) | {"yarn.nesting": -0.3})
    table = ",".join(FIGURES) + "\n" + ",".join(map(str, knitted))
    assert f"not {knitted[2]:.0f}" in calibrate(knitsim, table)[0].stderr
    write_jersey(tmp_path, length=None)
    assert calibrate(knitsim, table)[1]["stitch_length"] == pytest.approx(2.6, rel=0.003)


def test_a_fitted_stitch_length_moves_zones_that_the_swatch_lacks(knitsim, tmp_path):
    write_jersey(tmp_path)
    done, fit = calibrate(knitsim, "wpi\n30\n", "--fit", "stitch_length", *sets(lengths(3, 1.5)))
    zones = yaml.safe_load(done.stdout)["stitches"].values()
    found = {zone["name"]: float(zone["length"].split()[0]) for zone in zones}
    assert found == {"k": fit["stitch_length"], "p": fit["stitch_length"] / 2}
    assert found["k"] > 3.3
    assert (
        yaml.safe_load((tmp_path / "fit/calibrated.yaml").read_text())["stitches"]
        == (yaml.safe_load(done.stdout)["stitches"])
    )


@pytest.mark.parametrize("name", ["diameter", "core_diameter"])
def test_fitting_a_diameter_says_what_to_fit_instead(knitsim, tmp_path, name):
    write_jersey(tmp_path)
    done, fit = calibrate(knitsim, GAUGE + "130,175\n", "--fit", name)
    assert "does not depend on it" in done.stderr
    assert "--fit nesting,take_down" in done.stderr
    assert fit["yarn"]["fill"] > 0


def test_one_measurement_is_matched_and_said_to_leave_the_shape_open(knitsim, tmp_path):
    write_jersey(tmp_path)
    done, fit = calibrate(knitsim, "wales_per_10cm\n128\n")
    assert fit["rms_error_percent"] < 0.2
    assert done.stderr.count("warning") == done.stderr.count("not determined") == 1


@pytest.mark.parametrize(
    "table",
    [
        "sts per 4 in,rows_per_10cm,grams_per_m2\n132.08,175,136.5\n",
        "Wales/cm;Courses per inch;Weight (g/m²)\n13;44,45;136,5\n",
        "sts per 4 in,courses_per_inch,GSM (g/m2)\n132.08,44.45,136.5\n",
        "Wales per inch (WPI),Course density (courses/cm),Mass per unit area (g/m²)\n"
        "33.02,17.5,136.5\n",
        "wpi,cpi,oz per square yard\n33.02,44.45,4.02586\n",
        "wpi,cpi,weight\n33.02,44.45,4.02586 oz/yd2\n",
    ],
)
def test_figures_are_read_in_the_units_of_their_headings(knitsim, tmp_path, table):
    write_jersey(tmp_path)
    _, fit = calibrate(knitsim, table)
    measured = {row["quantity"]: row["measured"] for row in fit["residuals"]}
    assert measured == pytest.approx(dict(zip(FIGURES, (130, 175, 136.5), strict=True)), rel=1e-5)
    assert fit["unused"] == []


def test_whatever_is_not_used_is_named(knitsim, tmp_path):
    write_jersey(tmp_path, yarn={"diameter": "0.2 mm"})
    table = (
        "Trials in May\nname,needle,wales_per_10cm,wpi,rows,gsm,cpi\n"
        "#1,3,130,33,40,140,44\n# spoilt,3,120,30,,,40\nAverage,3,125,32,,,42\n"
    )
    done, fit = calibrate(knitsim, table)
    assert {row["swatch"] for row in fit["residuals"]} == {"#1"}
    unused = {(item["line"], item["what"], item["name"]) for item in fit["unused"]}
    assert unused == {
        (1, "row", "Trials in May"),
        (2, "column", "needle"),
        (2, "column", "wpi"),
        (3, "cell", "rows"),
        (3, "cell", "grams_per_m2"),
        (4, "row", "# spoilt"),
        (5, "row", "Average"),
    }
    for line, what, name in unused:
        assert f"warning: swatches.csv:{line}: the {what} `{name}` is not used" in done.stderr


def test_swatches_may_be_numbered_under_any_usual_heading(knitsim, tmp_path):
    write_jersey(tmp_path)
    _, fit = calibrate(knitsim, "Sample #,ID,wpi\n#1,x,33\n#2a,y,33\n", "--fit", "stitch_length")
    assert [row["swatch"] for row in fit["residuals"]] == ["#1", "#2a"]
    assert [item["name"] for item in fit["unused"]] == ["ID"]


def test_the_shipped_cotton_is_what_one_setting_gives(knitsim, tmp_path):
    write_jersey(tmp_path, "2.6 mm", {"preset": "cotton", "count": "Ne 28"})
    done, fit = calibrate(knitsim, "wales_per_10cm,grams_per_m2\n143.9,158\n")
    assert list(fit["parameters"]) == ["nesting", "take_down"]
    found, shipped = yaml.safe_load(done.stdout), yaml.safe_load(SHIPPED.read_text())
    assert shipped["relaxation"] == found["relaxation"]
    assert shipped["machine"] == pytest.approx(
        {"take_down": fit["machine"]["take_down"]}, abs=0.003
    )
    assert shipped["yarn"].pop("nesting") == pytest.approx(fit["yarn"]["nesting"], abs=0.003)
    assert shipped["yarn"].pop("count") == shipped["yarn"].pop("reference_count") == "Ne 28"
    for case in (shipped, found):
        del case["yarn"]["calibration"]["fingerprint"]  # it follows the values' last digits
    assert shipped["yarn"].items() <= found["yarn"].items()
    assert [zone["name"] for zone in shipped["stitches"].values()] == ["knit", "purl", "tuck"]
    assert gauge(knitsim, SHIPPED)[::2] == pytest.approx([143.9, 158], rel=0.002)
