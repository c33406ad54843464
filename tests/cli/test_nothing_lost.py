"""No input, no finished run and no file of the user's is replaced, unless that was asked for."""

import os
import shutil

import pytest

from support import ROOT
from support.files import read_summary, write_case, write_chart
from support.runs import contents

QUICK = {"solver": {"tolerance_scale": 30}}
WANTED = ("--width", "30mm")
GAUGE = "wales_per_10cm\n19\n"
FIT = ("--fit", "stitch_length")
CLOTH = (ROOT / "inputs/drape/catenary.yaml", "--set", "drape.sheet.particles=[9, 9]")
LINKS = {"a copy moved there": os.rename, "a symbolic link": os.symlink, "a hard link": os.link}


@pytest.fixture
def case(tmp_path):
    return write_case(tmp_path, name="panel", **QUICK)


@pytest.fixture(scope="module")
def finished(module_knitsim):
    return module_knitsim.relax(write_case(module_knitsim.folder, **QUICK))


@pytest.fixture
def out(finished, tmp_path):
    return shutil.copytree(finished, tmp_path / "out")


@pytest.fixture
def other(tmp_path):
    return write_case(tmp_path, ["aaaaa"] * 3, name="other", **QUICK)


@pytest.fixture
def refused(knitsim):
    """Gives the message of a command that changes nothing, and begins no run."""

    def refusal(*words, **options):
        before = contents(knitsim.folder)
        message = knitsim(*words, expect=2, **options).stderr
        assert contents(knitsim.folder) == before
        assert message.count("error:") == 1 and "residual " not in message
        return message

    return refusal


def test_results_without_checkpoints_are_not_resumed_over(knitsim, refused, out, other):
    shutil.rmtree(out / "checkpoints")
    for case in other, out / "case.yaml":
        assert "no checkpoint" in refused("run", case, "-o", out, "--resume")
    assert "no checkpoint" in refused("drape", *CLOTH, "-o", out, "--resume", ranks=2)
    assert read_summary(knitsim.relax(other, out, "--overwrite"))["wales"] == 5


def test_a_run_killed_before_its_first_checkpoint_starts_again(knitsim, out, finished):
    shutil.rmtree(out / "checkpoints")
    for name in "summary.json", "result.h5":
        (out / name).unlink()
    knitsim.relax(out / "case.yaml", out, "--resume")
    assert read_summary(out)["state_hash"] == read_summary(finished)["state_hash"]


@pytest.mark.parametrize("flag", ["--resume", "--overwrite"])
@pytest.mark.parametrize("note", ["", "# washed twice\n"])
def test_a_runs_own_case_runs_again_and_keeps_its_comments(knitsim, out, finished, flag, note):
    own = out / "case.yaml"
    own.write_text(note + own.read_text())
    before = {path: path.read_bytes() for path in (own, out / "chart.png")}
    knitsim.relax("out/../out/case.yaml", out, flag)
    assert {path: path.read_bytes() for path in before} == before
    assert read_summary(out)["state_hash"] == read_summary(finished)["state_hash"]


def test_an_override_is_recorded_unless_that_loses_a_comment(knitsim, refused, out):
    own = out / "case.yaml"
    knitsim.relax(own, out, "--overwrite", "--set", "relaxation=dry")
    own.write_text(own.read_text().replace("relaxation: dry", "relaxation: dry # as measured"))
    assert "comments" in refused("run", own, "-o", out, "--overwrite", "--set", "relaxation=wet")


@pytest.mark.parametrize(
    "name", ["case.yaml", "chart.png", "widths.csv", "summary.json", "frames/000003.h5"]
)
def test_overwrite_spares_a_users_file_in_a_folder_without_a_run(knitsim, refused, case, name):
    (knitsim.folder / "mine/frames").mkdir(parents=True)
    (knitsim.folder / "mine" / name).write_text("mine")
    for command in ("run", case), ("size", case, *WANTED):
        assert f"mine/{name}" in refused(*command, "-o", "mine", "--overwrite")


@pytest.mark.parametrize("name", ["case.yaml", "widths.csv", "outline.svg"])
def test_overwrite_spares_a_users_file_within_a_run(refused, out, case, name):
    (out / name).write_text("mine")
    for command in ("run", case), ("drape", *CLOTH):
        assert name in refused(*command, "-o", out, "--overwrite")


def test_a_case_begun_from_a_runs_is_the_users(knitsim, refused, finished, other):
    text = (finished / "case.yaml").read_text()
    (knitsim.folder / "case.yaml").write_text(text + "# the cuff, second try\n")
    assert "case.yaml" in refused("run", other, "-o", ".", "--overwrite")


def test_a_chart_that_was_there_before_the_run_stays_the_users(knitsim, refused, other):
    case = write_case(knitsim.folder, name="chart", **QUICK)
    chart = (knitsim.folder / "chart.png").read_bytes()
    own = knitsim.relax(case, ".") / "case.yaml"
    own.write_text(own.read_text(), encoding="utf-8-sig", newline="\r\n")
    knitsim.relax("case.yaml", ".", "--overwrite", "--set", "relaxation=dry")
    assert "chart.png" in refused("run", other, "-o", ".", "--overwrite")
    knitsim("drape", *CLOTH, "-o", ".", "--overwrite")
    assert "chart.png" in refused("run", other, "-o", ".", "--overwrite")
    assert (knitsim.folder / "chart.png").read_bytes() == chart


def test_a_runs_copy_of_its_chart_goes_with_it(knitsim, out, case, other):
    bitmap = write_chart(knitsim.folder / "panel.bmp", ["kkk"] * 3)
    knitsim.relax(case, out, "--overwrite", "--set", f"chart.image={bitmap}")
    assert [path.name for path in out.glob("chart.*")] == ["chart.bmp"]
    knitsim.relax(other, out, "--overwrite")
    assert [path.name for path in out.glob("chart.*")] == ["chart.png"]


def test_a_runs_own_case_may_be_given_another_chart(knitsim, out):
    chart = write_chart(knitsim.folder / "wider.png", ["kkkkkk"] * 2)
    own = out / "case.yaml"
    own.write_text(own.read_text().replace('"chart.png"', "../wider.png"))
    knitsim.relax(own, out, "--overwrite")
    assert (out / "chart.png").read_bytes() == chart.read_bytes()


@pytest.mark.parametrize("link", LINKS)
def test_a_chart_under_the_name_of_an_output(knitsim, refused, out, case, link):
    chart, taken = knitsim.folder / "panel.png", out / "preview.png"
    taken.unlink()
    LINKS[link](chart, taken)
    image = f"--set=chart.image={chart if chart.exists() else taken}"
    assert "is an input" in refused("run", case, image, "-o", "./out/", "--overwrite")


def test_a_drape_is_not_replaced_by_the_run_that_starts_from_it(knitsim, refused):
    drape = {"method": "catenary", "pins": [{"at": "top-left"}, {"at": "top-right"}]}
    case = write_case(knitsim.folder, drape=drape, **QUICK)
    knitsim("drape", case, "-o", "hung")
    (knitsim.folder / "alias").symlink_to("hung")
    words = ("run", case, "--start-from", "alias", "-o", "hung", "--overwrite")
    assert "alias/result.h5 is an input" in refused(*words, ranks=2)


def test_a_linked_snapshot_outlives_a_resume(knitsim, case):
    out = knitsim.relax(case, "out", "--set", "solver.max_iterations=5", expect=3)
    snapshot = shutil.copytree(out, knitsim.folder / "snapshot", copy_function=os.link)
    (out / "case.yaml.part").symlink_to(snapshot / "case.yaml")
    before = contents(snapshot)
    knitsim.relax(case, out, "--resume")
    assert contents(snapshot) == before


def test_size_spares_its_chart_its_table_and_its_case(knitsim, refused, out, case):
    into_here = ("-o", ".", "--overwrite")
    (knitsim.folder / "widths.csv").write_text("height_mm,width_mm\n0,30\n20,30\n")
    assert "widths.csv is an input" in refused("size", case, "--widths", "widths.csv", *into_here)
    (knitsim.folder / "widths.csv").unlink()
    chart = write_case(knitsim.folder, name="chart", **QUICK)
    assert "chart.png is an input" in refused("size", chart, *WANTED, *into_here, ranks=2)
    into_run = (*WANTED, "-o", out, "--overwrite")
    assert "case.yaml is an input" in refused("size", "out/case.yaml", *into_run)
    image = "--set=chart.image=out/chart.png"
    assert "chart.png is an input" in refused("size", case, image, *into_run)


def test_size_replaces_a_run_or_itself_only_when_asked(knitsim, refused, out, case):
    size = ("size", case, *WANTED, "-o", out)
    (out / "notes.txt").write_text("mine")
    assert "--overwrite" in refused(*size)
    assert "no trials.journal" in refused(*size, "--resume")
    knitsim(*size, "--overwrite")
    assert "--overwrite" in refused(*size)
    knitsim.relax(case, out, "--overwrite")
    assert not {"schedule.txt", "program.k"} & {path.name for path in out.iterdir()}
    assert "no trials.journal" in refused(*size, "--resume")
    knitsim(*size, "--overwrite")
    assert (out / "notes.txt").read_text() == "mine"


@pytest.mark.parametrize(
    ("name", "role"),
    [
        ("yarn.yaml", "case"),
        ("residuals.csv", "table"),
        ("trials.journal", "table"),
        ("calibrated.png", "chart"),
        ("round-2/swatch-1/chart.png", "chart"),
    ],
)
def test_calibrate_spares_each_input(knitsim, refused, case, name, role):
    folder = knitsim.folder
    table = folder / "swatches.csv"
    table.write_text("chart,width_mm\nswatch.png,24\n")
    inputs = {
        "case": case,
        "table": table,
        "chart": write_chart(folder / "swatch.png", ["kkkk"] * 4),
    }
    (folder / "round-2/swatch-1").mkdir(parents=True)
    os.link(inputs[role], folder / name)
    assert "is an input" in refused("calibrate", case, table, *FIT, "-o", ".", "--overwrite")


def test_calibrate_replaces_only_what_it_wrote(knitsim, refused, case):
    (knitsim.folder / "swatches.csv").write_text(GAUGE)
    (knitsim.folder / "yarn.yaml").write_text("mine")
    rest = ("swatches.csv", *FIT, "-o", ".", "--overwrite")
    assert "yarn.yaml" in refused("calibrate", case, *rest)
    (knitsim.folder / "yarn.yaml").unlink()
    knitsim("calibrate", case, *rest)
    assert "is an input" in refused("calibrate", "calibrated.yaml", *rest)
    for gone in "residuals.csv", "trials.journal":
        (knitsim.folder / gone).unlink()
        knitsim("calibrate", case, *rest)


@pytest.mark.parametrize("name", ["chart.png", "preview.png", "outline.svg"])
def test_export_spares_the_files_of_any_run(knitsim, refused, out, finished, name):
    (knitsim.folder / "alias").symlink_to(out)
    os.link(out / name, knitsim.folder / f"linked-{name}")
    for path in f"out/{name}", f"alias/frames/../{name}", f"linked-{name}":
        assert f"{name} of the run" in refused("export", out, "-o", path)
    assert "of the run" in refused("export", finished, "-o", out / name, ranks=2)


def test_export_spares_the_original_chart_and_a_users_materials(knitsim, refused, out, case):
    assert "is the chart" in refused("export", out, "-o", "panel.png")
    (knitsim.folder / "mine.mtl").write_text("newmtl wool\n")
    assert "mine.mtl" in refused("export", out, "-o", "mine.obj")
    for name in ["yarn.obj", "program.k"] * 2:
        knitsim("export", out, "-o", out / name)


def test_tensile_spares_its_inputs_and_a_run(refused, out, case):
    for path in case.name, "./panel.png":
        assert "is an input" in refused("tensile", case, "-o", path)
    for path in out / "widths.csv", *out.glob("checkpoints/*"):
        assert "of the run" in refused("tensile", case, "-o", path)
