"""jobs/local.sh, on the build that is already there."""

import pytest

from support import BUILD, ROOT
from support.files import read_summary, write_case
from support.program import run
from support.runs import flimsy_case


def local(folder, *arguments, **options):
    script = ROOT / "jobs/local.sh"
    return run(script, *arguments, cwd=folder, env={"KNITSIM_BUILD": BUILD}, **options)


def test_second_run_keeps_the_first_and_resume_finds_the_last(tmp_path):
    case = write_case(tmp_path, name="my panel")
    local(tmp_path, case)
    local(tmp_path, case, "-n", 2, "--set", "solver.max_iterations=3", expect=3)
    first, second = (read_summary(tmp_path / "runs" / name) for name in ("my panel", "my panel-2"))
    assert (first["ranks"], second["ranks"], second["status"]) == (1, 2, "not-converged")
    local(tmp_path, "--resume", case)
    assert read_summary(tmp_path / "runs/my panel-2")["state_hash"] == first["state_hash"]


def test_a_damaged_run_ends_the_job_with_its_code(tmp_path):
    assert "damaged" in local(tmp_path, flimsy_case(tmp_path), expect=3).stderr
    assert [read_summary(out)["status"] for out in (tmp_path / "runs").iterdir()] == ["damaged"]


def test_missing_case_is_named(tmp_path):
    assert "absent.yaml: no such file" in local(tmp_path, "absent.yaml", expect=2).stderr


@pytest.mark.parametrize(
    "text",
    ["\ufeffdrape:\r\n  method: catenary\r\n", '{"drape": {"method": "catenary"}}'],
    ids=["a byte-order mark", "flow style"],
)
def test_the_program_says_whether_a_case_is_a_drape(tmp_path, text):
    (tmp_path / "cloth.yaml").write_text(text, encoding="utf-8")
    local(tmp_path, "cloth.yaml", "-n", 1, "--set=drape.pins=[{at: top-left}, {at: top-right}]")
    assert read_summary(tmp_path / "runs/cloth")["method"] == "catenary"


def test_an_override_can_take_the_drape_away(tmp_path):
    case = write_case(tmp_path, zones={"k": {"name": "drape"}}, drape={"method": "catenary"})
    local(tmp_path, case, "--set=drape=null")
    assert read_summary(tmp_path / "runs/case")["stitches"] == 16
