"""A sheet made from a knit case, and yarn that starts from it."""

import numpy as np
import pytest

from support.files import read_summary, write_case
from support.sheets import SCENES, drape, read_sheet, stitch_drift

SCARF = SCENES / "scarf.yaml"
WEIGHTLESS = {"gravity": [0, 0, 0], "sheet": {"damping": "20 /s"}}


def widths_of(grid):
    return np.linalg.norm(np.diff(grid, axis=1), axis=2).sum(axis=1)


def test_each_zone_has_the_gauge_of_its_repeat(knitsim):
    rows = ["a" * 16] * 30 + ["c" * 16] * 30
    case = write_case(knitsim.folder, rows, chart={"cell": 1}, drape=WEIGHTLESS)
    widths = widths_of(read_sheet(drape(knitsim, case)).grid)
    for letter, width in (("a", widths[-1]), ("c", widths[0])):
        gauge = knitsim.json("gauge", write_case(knitsim.folder, [letter], name=letter))
        assert width == pytest.approx(1600 / gauge["wales_per_10cm"], rel=0.02)


def test_a_garter_sheet_sags_more_than_a_jersey_one(knitsim):
    hang = {"start": "vertical", "pins": [{"at": "top"}]}
    stretches = {}
    for name, rows in (("jersey", ["k"]), ("garter", ["p", "k"])):
        case = write_case(knitsim.folder, rows, name=name, chart={"size": [8, 40]}, drape=hang)
        folder = drape(knitsim, case, output=name)
        drop = np.ptp(read_sheet(folder).points[:, 2])
        stretches[name] = drop / read_summary(folder)["length_mm"] - 1
    assert 0 < 2 * stretches["jersey"] < stretches["garter"]


def test_a_shaped_chart_gives_a_shaped_sheet_on_any_ranks(knitsim):
    rows = ["k" * 9 + "." * 12 + "k" * 9] * 12 + ["k" * 30] * 24
    hang = {"start": "vertical", "pins": [{"at": "top"}], "duration": "0.03 s"}
    case = write_case(knitsim.folder, rows, chart={"cell": 1}, drape=hang)
    folder = drape(knitsim, case)
    missing = np.isnan(read_sheet(folder).grid[..., 0])
    assert missing[-1, missing.shape[1] // 2]
    assert not missing[:, [0, -1]].any()
    assert missing.mean() == pytest.approx(12 * 12 / (30 * 36), abs=0.04)
    shared = drape(knitsim, case, output="shared", ranks=2)
    assert read_summary(shared)["state_hash"] == read_summary(folder)["state_hash"]


@pytest.fixture(scope="module")
def scarf(module_knitsim):
    return drape(module_knitsim, "scarf", output="sheet")


def test_the_scarf_relaxes_where_the_sheet_put_it(knitsim, scarf):
    yarn = knitsim.relax(SCARF, "yarn", "--start-from", scarf)
    summary = read_summary(yarn)
    assert (summary["status"], summary["links_broken"]) == ("converged", 0)
    assert stitch_drift(scarf, yarn).max() < 0.05 * read_summary(scarf)["length_mm"]
    # It is measured over the rail and down both sides, and not from above.
    hung = widths_of(read_sheet(scarf).grid.swapaxes(0, 1)).max()
    assert summary["length_mm"] == pytest.approx(hung, rel=0.1)


def test_a_run_resumes_only_from_the_same_drape(knitsim, scarf):
    def run(output, iterations, *flags, expect=3, **options):
        limit = f"solver.max_iterations={iterations}"
        return knitsim("run", SCARF, "-o", output, "--set", limit, *flags, expect=expect, **options)

    run("whole", 20, "--start-from", scarf)
    run("parts", 10, "--start-from", scarf)
    assert "--start-from" in run("parts", 20, "--resume", expect=2).stderr
    run("parts", 20, "--resume", "--start-from", scarf, ranks=2)
    hashes = [read_summary(knitsim.folder / name)["state_hash"] for name in ("whole", "parts")]
    assert hashes[0] == hashes[1]


def test_a_start_that_does_not_fit_is_refused(knitsim, scarf):
    def refusal(*arguments):
        return knitsim("run", SCARF, "-o", "out", *arguments, expect=2).stderr

    assert "12 x 80" in refusal("--start-from", scarf, "--set", "chart.size=[12, 60]")
    assert "holds no draped sheet" in refusal("--start-from", "nowhere")
    assert not (knitsim.folder / "out").exists()
