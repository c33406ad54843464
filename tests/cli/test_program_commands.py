"""The commands that take a program's case, and those that refuse it."""

import json

import pytest
import yaml

from support import ROOT
from support.files import read_summary, write_case
from support.knitout import courses, jersey, write_program
from support.runs import assert_same_run

EXAMPLES = sorted((ROOT / "inputs/programs").glob("*.yaml"))


@pytest.mark.parametrize("case", EXAMPLES, ids=lambda case: case.stem)
def test_an_example_relaxes_whole_with_every_loop(knitsim, case):
    assert knitsim("check", case).stderr == ""
    planned = knitsim.json("check", case)
    summary = read_summary(knitsim.relax(case))
    assert (summary["status"], summary["links_broken"]) == ("converged", 0)
    assert planned["stitches"] == len(knitsim("loops", case).stdout.splitlines()) - 1
    assert planned["stitches"] == planned["partition"]["most_stitches"]


@pytest.mark.parametrize("name", ["wedge", "rib-tube"])
def test_check_foretells_the_summary(knitsim, name):
    case = ROOT / f"inputs/programs/{name}.yaml"
    planned, summary = knitsim.json("check", case), read_summary(knitsim.relax(case))
    assert planned["stitches"] == summary["stitches"]
    assert planned["yarn_length_mm"] == pytest.approx(summary["yarn_length_mm"], rel=1e-6)


def test_a_stitch_number_has_its_own_length(knitsim, tmp_path):
    lines = [*jersey(6, 4), "x-stitch-number +5.0", *courses(4, range(1, 7))]
    case = write_program(tmp_path, lines)
    plain = knitsim.json("check", case)["zones"]
    longer = knitsim.json("check", case, "--set", "program.lengths={5: 10.5 mm}")["zones"]
    ratios = [b["yarn_length_mm"] / a["yarn_length_mm"] for a, b in zip(plain, longer, strict=True)]
    assert ratios == pytest.approx([1, 1.5])
    told = knitsim("check", case, "--set", "program.lengths={6: 8 mm}").stderr
    assert "program.lengths.6" in told and "no such stitch number" in told


@pytest.mark.parametrize(
    ("override", "told"),
    [
        ("program.carriers={1: silk}", "Describe it under `yarns`"),
        ("program.carriers={9: waste}", "no such carrier"),
        ("program.carriers={1: waste}", "leaves no fabric"),
        ("program.length=null", "Add program.length"),
        ("program.length=1 mm", "too thick"),
        ("chart.image=a.png", "takes the place of `chart`"),
    ],
)
def test_a_faulty_case_is_refused_before_anything_is_written(knitsim, tmp_path, override, told):
    case = write_program(tmp_path, jersey())
    assert told in knitsim("run", case, "-o", "out", "--set", override, expect=2).stderr
    assert not (tmp_path / "out").exists()


def test_a_folder_resumes_from_its_own_copies_and_refuses_another_program(knitsim, tmp_path):
    lines = ["x-stitch-number 5", *jersey()]
    program = {"length": None, "lengths": {5: "7 mm"}}
    case = write_program(tmp_path, lines, name="mine", program=program)
    unbroken = knitsim.relax(case, "unbroken")
    knitsim("run", case, "-o", "out", "--set", "solver.max_iterations=20", expect=3)
    assert (tmp_path / "out/program.k").read_bytes() == (tmp_path / "mine.k").read_bytes()

    lines[-8] = lines[-8].replace("knit", "tuck")
    write_program(tmp_path, lines, name="mine", program=program)
    assert "program.file was" in knitsim("run", case, "-o", "out", "--resume", expect=2).stderr

    more = ("--set", "solver.max_iterations=20000")
    resumed = knitsim.relax("out/case.yaml", "out", "--resume", *more, ranks=2)
    assert read_summary(resumed)["state_hash"] == read_summary(unbroken)["state_hash"]


def test_a_comment_changes_no_program(knitsim, tmp_path):
    unbroken = knitsim.relax(write_program(tmp_path, jersey()), "unbroken")
    knitsim.relax("program.yaml")
    case = write_program(tmp_path, ["; a note", *jersey()])
    assert_same_run(knitsim.relax(case, "out", "--resume"), unbroken)


def test_a_run_does_not_replace_a_users_program(knitsim, tmp_path):
    write_program(tmp_path, jersey(4, 4))
    precious = (tmp_path / "program.k").read_bytes()
    other = write_program(tmp_path, jersey(), name="other")
    assert "holds program.k" in knitsim("run", other, "-o", ".", expect=2).stderr
    assert (tmp_path / "program.k").read_bytes() == precious


@pytest.mark.parametrize(
    "command",
    [
        "gauge",
        "tensile --direction wale --max-load 0.01N/mm",
        "size --width 50mm -o out",
        "drape -o out",
        "run -o out --start-from drape",
    ],
)
def test_what_needs_a_chart_says_so(knitsim, tmp_path, command):
    name, *options = command.split()
    told = knitsim(name, write_program(tmp_path, jersey()), *options, expect=2).stderr
    assert "takes a chart, and not a program" in told
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("command", ["run -o out", "check", "chart"])
def test_a_program_in_the_wrong_place_is_sent_to_init(knitsim, tmp_path, command):
    write_program(tmp_path, jersey())
    name, *options = command.split()
    assert "`knitsim init" in knitsim(name, "program.k", *options, expect=2).stderr


def test_calibrate_finds_the_length_that_programs_were_knitted_at(knitsim, tmp_path):
    rows = ["program,wales,courses,width_mm,length_mm"]
    for name in ("interlock", "tube"):
        example = ROOT / f"inputs/programs/{name}.yaml"
        knitsim.relax(example, name, "--set", "program.length=8 mm")
        size = knitsim.json("measure", name, "--wales", "4:9", "--courses", "5:11")
        width, length = size["projected_width_mm"], size["projected_length_mm"]
        rows.append(f"{example.with_suffix('.k')},4:9,5:11,{width},{length}")
    (tmp_path / "swatches.csv").write_text("\n".join(rows))
    (tmp_path / "yarn.yaml").write_text("yarn: {count: Nm 2/30, preset: acrylic}")
    arguments = ("calibrate", "yarn.yaml", "swatches.csv", "-o", "fit", "--fit", "program.length")
    assert "Leave the option out" in knitsim(*arguments, "--rounds", "0", expect=2).stderr

    length = yaml.safe_load(knitsim(*arguments).stdout)["program"]["length"]
    assert float(length.removesuffix(" mm")) == pytest.approx(8, rel=0.01)
    assert json.loads((tmp_path / "fit/calibration.json").read_text())["rms_error_percent"] < 1
    assert yaml.safe_load((tmp_path / "fit/calibrated.yaml").read_text())["program"] == {
        "file": "calibrated.k",
        "length": length,
    }
    write_program(tmp_path, jersey(6, 6))
    another = knitsim.json("check", "fit/calibrated.yaml", "--set", "program.file=program.k")
    assert another["stitches"] == 6 * 7


def test_calibrate_takes_a_programs_gauge_from_its_middle(knitsim, tmp_path):
    repeat = write_case(tmp_path, zones={"k": {"length": "8 mm"}}, yarn={"count": "Nm 2/30"})
    gauge = knitsim.json("gauge", repeat)
    headings = ("wales_per_10cm", "courses_per_10cm", "grams_per_m2")
    figures = ",".join(str(gauge[heading]) for heading in headings)
    (tmp_path / "swatches.csv").write_text(f"{','.join(headings)}\n{figures}")
    case = write_program(tmp_path, jersey(16, 20))
    fit = knitsim.json("calibrate", case, "swatches.csv", "-o", "fit", "--fit", "stitch_length")
    assert fit["round"] > 0
    assert fit["stitch_length"] == pytest.approx(8, rel=0.03)
