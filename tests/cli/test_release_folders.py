"""Run folders that release 0.1 wrote keep working. tests/releases/make.sh made them."""

import json
import shutil
import tarfile

import h5py
import numpy as np
import pytest
import yaml
from PIL import Image

from knitsim_post import Run
from support import ROOT
from support.files import read_columns, read_summary, read_widths
from support.post import post
from support.runs import checkpoints, contents

RELEASE = ROOT / "tests/releases/0.1"
FABRICS = ("shaped", "tuck", "tube", "dynamic")
DRAPES = ("cloth-drape", "knit-drape", "catenary-drape")
STATES = ("finished", "stopped")


def unpack(name, folder):
    """Leaves `finished`, `stopped` and the user's own NAME.yaml in the folder."""
    shutil.copytree(RELEASE / "cases", folder, dirs_exist_ok=True)
    with tarfile.open(RELEASE / f"{name}.tar.xz") as archive:
        archive.extraction_filter = getattr(tarfile, "data_filter", None)
        archive.extractall(folder)


def resume(knitsim, name, case, folder, *flags, **options):
    """Returns the summary."""
    command = "drape" if name in DRAPES else "run"
    iteration = int(checkpoints(folder)[-1].stem)
    done = knitsim(command, case, "-o", folder, "--resume", *flags, **options)
    assert f"Resuming from the checkpoint at iteration {iteration}\n" in done.stderr
    return read_summary(folder)


def read_yarn(folder):
    case = yaml.safe_load((folder / "case.yaml").read_text())
    return {**case.get("yarn", {}), "spheres": case.get("model", {}).get("spheres")}


def assert_same_yarn(folder, released):
    """Later keys may join those that the release wrote."""
    assert read_yarn(folder).items() >= released.items()


def assert_sound(summary):
    assert summary["status"] == "converged"
    assert summary.get("links_broken", 0) == 0


def body_of(folder):
    """The mean width and the height of the courses clear of the chain, which 0.1 laid twisted."""
    courses = read_widths(folder)
    return courses["width_mm"][:-2].mean(), np.ptp(courses["height_mm"][:-2])


def assert_near(summary, released):
    """Not to the bit, since routes and rest shapes may be corrected."""
    assert_sound(summary)
    for key in ("width_mm", "length_mm"):
        assert summary[key] == pytest.approx(released[key], rel=0.05), key
    for key in {"least_mm", "greatest_mm"} & released.keys():
        assert summary[key] == pytest.approx(released[key], abs=0.05 * released["length_mm"]), key


@pytest.mark.parametrize("state", STATES)
@pytest.mark.parametrize("name", FABRICS)
def test_a_fabric_measures_as_it_did(knitsim, tmp_path, name, state):
    unpack(name, tmp_path)
    released = json.loads((tmp_path / f"{state}.json").read_text())
    measured = knitsim.json("measure", state)
    assert {key: measured[key] for key in released} == pytest.approx(released, rel=1e-6)


@pytest.mark.parametrize("state", STATES)
@pytest.mark.parametrize("name", FABRICS + DRAPES)
def test_a_folder_exports_and_reports(knitsim, tmp_path, name, state):
    unpack(name, tmp_path)
    summary = read_summary(tmp_path / state)

    knitsim("export", state, "-o", "mesh.obj")
    lines = (tmp_path / "mesh.obj").read_text().splitlines()
    heights = [float(line.split()[3]) for line in lines if line.startswith("v ")]
    if name in DRAPES:
        depth = summary["greatest_mm"][2] - summary["least_mm"][2]
        assert max(heights) - min(heights) == pytest.approx(depth, rel=0.05)
    else:
        assert max(heights) - min(heights) == pytest.approx(summary["depth_mm"], abs=1.3)

    knitsim("export", state, "-o", "picture.png", "--pixels", 64)
    with Image.open(tmp_path / "picture.png") as picture:
        assert len(picture.getcolors(64 * 64)) > 10

    post("report", tmp_path / state)
    page = (tmp_path / state / "report.html").read_text(encoding="utf-8")
    assert "data:image/png" in page
    assert name in DRAPES or f"{summary['width_mm']:.1f}" in page
    assert ("counts as uncalibrated" in page) == ('class="bar"' in page) == ("wales" in summary)


@pytest.mark.parametrize("name", FABRICS + DRAPES)
def test_a_stopped_run_finishes_alike_from_either_case_on_any_ranks(knitsim, tmp_path, name):
    unpack(name, tmp_path)
    stored = tmp_path / "stopped"
    own = shutil.copytree(stored, tmp_path / "own")
    yarn = read_yarn(stored)
    assert read_summary(stored)["status"] == "stopped"

    alone = resume(knitsim, name, stored / "case.yaml", stored)
    shared = resume(knitsim, name, f"{name}.yaml", own, ranks=2)
    assert alone["state_hash"] == shared["state_hash"]
    if name in DRAPES:
        assert_near(alone, read_summary(tmp_path / "finished"))
    else:
        assert_sound(alone)
        assert body_of(stored) == pytest.approx(body_of(tmp_path / "finished"), rel=0.05)
    assert_same_yarn(stored, yarn)
    assert_same_yarn(own, yarn)


@pytest.mark.parametrize("name", FABRICS + DRAPES)
def test_a_finished_run_resumes_with_its_readings_and_size(knitsim, tmp_path, name):
    unpack(name, tmp_path)
    folder = tmp_path / "finished"
    released, yarn = read_summary(folder), read_yarn(folder)
    history = read_columns(folder / "history.csv")
    assert_near(resume(knitsim, name, f"{name}.yaml", folder), released)
    # It takes no step, so the closing row is written again from the checkpoint alone.
    rewritten = read_columns(folder / "history.csv")
    for column, values in history.items():
        assert rewritten[column][-1] == values[-1], column
    assert_same_yarn(folder, yarn)


@pytest.mark.parametrize("name", ["cloth-drape", "catenary-drape"])
def test_plain_cloth_goes_on_as_it_did_in_the_release(knitsim, tmp_path, name):
    """A wrong step or stride in the solver's restored state would show within a few steps."""
    unpack(name, tmp_path)
    folder = tmp_path / "stopped"
    released = read_columns(tmp_path / "finished/history.csv")
    row = list(released["iteration"] > read_summary(folder)["iterations"]).index(True) + 1
    limit = f"solver.max_iterations={released['iteration'][row]:.0f}"
    resume(knitsim, name, f"{name}.yaml", folder, "--set", limit, expect=3)
    history = read_columns(folder / "history.csv")
    for column, values in released.items():
        assert history[column][-1] == pytest.approx(values[row], rel=1e-4), column


@pytest.mark.parametrize("name", [*FABRICS, "knit-drape"])
def test_the_users_short_case_keeps_its_yarn_resume_after_resume(knitsim, tmp_path, name):
    unpack(name, tmp_path)
    folder = tmp_path / "stopped"
    yarn = read_yarn(folder)
    for _ in range(3):
        resume(knitsim, name, f"{name}.yaml", folder, "--max-time", "1ms", expect=75)
        assert_same_yarn(folder, yarn)
        with h5py.File(checkpoints(folder)[-1]) as checkpoint:
            assert checkpoint.attrs["version"] > 1 and checkpoint.attrs["first_release"] == 1
    resume(knitsim, name, folder / "case.yaml", folder, "--max-time", "1ms", expect=75)
    assert_same_yarn(folder, yarn)


def test_another_yarn_is_refused_and_nothing_is_lost(knitsim, tmp_path):
    unpack("shaped", tmp_path)
    before = contents(tmp_path / "stopped")
    command = ("run", "shaped.yaml", "-o", "stopped", "--resume", "--set", "yarn.set=0.5")
    assert "yarn.set was 0.42 and is now 0.5" in knitsim(*command, expect=2).stderr
    assert contents(tmp_path / "stopped") == before


def test_a_sheets_checkpoint_numbers_its_particles_as_the_result_does(knitsim, tmp_path):
    unpack("cloth-drape", tmp_path)
    folder = tmp_path / "stopped"
    resume(knitsim, "cloth-drape", folder / "case.yaml", folder, "--max-time", "1ms", expect=75)
    with h5py.File(checkpoints(folder)[-1]) as saved, h5py.File(folder / "result.h5") as result:
        sites = result["particles/site"][:].tolist()
        assert saved["numbering"][:].tolist() == [[*site, n, 1] for n, site in enumerate(sites)]


def test_a_folder_that_names_no_state_is_wet_and_has_a_mass(knitsim, tmp_path):
    unpack("tuck", tmp_path)
    run = Run(tmp_path / "finished")
    assert knitsim.json("measure", "finished")["relaxation"] == run.relaxation == "wet"
    tex = float(run.case["yarn"]["count"].removesuffix(" tex"))
    assert run.grams == pytest.approx(tex * run.summary["yarn_length_mm"] / 1e6)
    assert run.grams_per_m2 is None
