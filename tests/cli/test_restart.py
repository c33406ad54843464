"""However a run is stopped, resuming it gives what an unbroken run gives."""

import random
import shutil
import signal
import time
from dataclasses import dataclass
from pathlib import Path

import pytest

from support.files import read_columns, read_summary, write_case
from support.program import finish
from support.runs import (
    METHODS,
    assert_same_run,
    checkpoints,
    contents,
    endless,
    kill,
    quick_case,
    ranks_of,
    wait_until,
)


@dataclass
class Unbroken:
    case: Path
    folder: Path
    iterations: int


@pytest.fixture(scope="module", params=METHODS)
def unbroken(request, module_knitsim):
    case = quick_case(module_knitsim.folder, request.param)
    folder = module_knitsim.relax(case, request.param)
    return Unbroken(case, folder, read_summary(folder)["iterations"])


def test_stop_on_two_ranks_resume_on_three_and_then_on_one(knitsim, unbroken):
    for ranks, limit in (2, unbroken.iterations // 3), (3, unbroken.iterations * 2 // 3 + 1):
        stop = f"solver.max_iterations={limit}"
        out = knitsim.relax(unbroken.case, "out", "--resume", "--set", stop, ranks=ranks, expect=3)
        summary = read_summary(out)
        assert (summary["status"], summary["iterations"]) == ("not-converged", limit)
        assert int(checkpoints(out)[-1].stem) == limit
    knitsim.relax(unbroken.case, "out", "--resume")
    assert_same_run(out, unbroken.folder)
    assert len(checkpoints(out)) == 2


def test_a_moved_folder_resumes_from_its_own_case(knitsim, unbroken):
    out = knitsim.relax(unbroken.case, "out", "--max-time", "0.001s", expect=75)
    assert read_summary(out)["status"] == "stopped"
    moved = out.rename(knitsim.folder / "a: b & <c>")
    knitsim.relax(moved / "case.yaml", moved, "--resume", ranks=2)
    assert_same_run(moved, unbroken.folder)


def test_resuming_a_finished_run_changes_nothing(knitsim, unbroken):
    out = shutil.copytree(unbroken.folder, knitsim.folder / "out")
    knitsim.relax(unbroken.case, out, "--resume")
    assert_same_run(out, unbroken.folder)


def kill_at_random(knitsim, unbroken, count, seed):
    """Kills at a random iteration; half of the kills then wait for a file to be half written."""
    chance = random.Random(seed)
    often = ["--set", f"checkpoint.every={unbroken.iterations // 12 + 1}"]
    kills = during_writes = 0
    while kills < count:
        out = knitsim.folder / "out"
        shutil.rmtree(out, ignore_errors=True)
        ranks = chance.choice([1, 2, 3])
        process = knitsim.start("run", unbroken.case, "-o", out, "--resume", *often, ranks=ranks)
        target = chance.randrange(-unbroken.iterations // 12, unbroken.iterations)

        def reached(out=out, target=target):
            return out.exists() and max([0, *(int(c.stem) for c in checkpoints(out))]) >= target

        def ended(process=process):
            return process.poll() is not None

        wait_until(lambda: ended() or reached(), pause=0.001)
        if kills % 2 == 0:
            pattern = chance.choice(["checkpoints/*.part", "**/*.part"])
            wait_until(lambda out=out, p=pattern: ended() or any(out.glob(p)), pause=0.0002)
        else:
            time.sleep(chance.uniform(0, 0.02))
        kill(process, launcher=chance.random() < 0.8)
        if process.returncode == 0:
            continue
        kills += 1
        during_writes += any(out.rglob("*.part"))
        resumed = knitsim("run", unbroken.case, "-o", out, "--resume", ranks=chance.choice([1, 2]))
        assert "damaged" not in resumed.stderr
        assert_same_run(out, unbroken.folder)
    return during_writes


def test_a_few_kills(knitsim, unbroken):
    kill_at_random(knitsim, unbroken, 2, seed=1)


@pytest.mark.long
def test_fifty_kills_of_each_solver(knitsim, unbroken):
    during_writes = kill_at_random(knitsim, unbroken, 50, seed=2)
    print(f"{during_writes} of 50 kills left a file half written")
    assert during_writes >= 5


@pytest.mark.parametrize(
    ("number", "ranks"), [(signal.SIGUSR1, 3), (signal.SIGTERM, 1), (signal.SIGINT, 1)]
)
def test_a_signal_stops_the_run_with_a_checkpoint(knitsim, number, ranks):
    out = knitsim.folder / "out"
    with endless(knitsim, out, ranks=ranks) as process:
        process.send_signal(number)
        assert finish(process, expect=75).stderr.count(f"stopped by {number.name}") == 1
    summary = read_summary(out)
    assert summary["status"] == "stopped"
    assert int(checkpoints(out)[-1].stem) == summary["iterations"]
    assert read_columns(out / "history.csv")["iteration"][-1] == summary["iterations"]


def test_checkpoints_follow_the_clock_and_two_are_kept(knitsim):
    out = knitsim.folder / "out"
    with endless(knitsim, out, "--set", "checkpoint.every=0.05 s") as process:
        first = wait_until(lambda: checkpoints(out))[0]
        wait_until(lambda: not first.exists())
        process.terminate()
        finish(process, expect=75)
    assert len(checkpoints(out)) == 2


def test_a_second_run_is_kept_out_until_the_first_is_killed(knitsim):
    out = knitsim.folder / "out"
    with endless(knitsim, out) as process:
        process.send_signal(signal.SIGSTOP)
        before = contents(out)
        refusal = knitsim("run", out / "case.yaml", "-o", out, "--overwrite", ranks=2, expect=2)
        assert refusal.stderr.count(f"process {ranks_of(process)[0]}") == 1
        assert contents(out) == before
    knitsim("run", out / "case.yaml", "-o", out, "--resume", "--max-time", "0.001s", expect=75)


def test_a_changed_case_is_refused_by_name_and_nothing_is_lost(knitsim):
    case = write_case(knitsim.folder, ["kkaa"] * 4)
    out = knitsim.relax(case, "out", "--max-time", "0.001s", expect=75)
    before = contents(out)
    assert "--resume" in knitsim("run", case, "-o", out, expect=2).stderr
    for key, value in ("yarn.diameter", "1.1 mm"), ("solver.method", "dynamic"):
        refusal = knitsim("run", case, "-o", out, "--resume", "--set", f"{key}={value}", expect=2)
        assert key in refusal.stderr and value in refusal.stderr
    write_case(knitsim.folder, ["kaka"] * 4)
    refusal = knitsim("run", case, "-o", out, "--resume", ranks=2, expect=2)
    assert refusal.stderr.count("chart.image") == 1
    assert contents(out) == before


def test_a_users_own_files_are_not_replaced(knitsim):
    case = write_case(knitsim.folder)
    out = knitsim.folder / "out"
    out.mkdir()
    (out / "widths.csv").write_text("my measurements")
    before = contents(knitsim.folder)
    assert "your case file" in knitsim("run", case, "-o", ".", "--overwrite", expect=2).stderr
    assert "widths.csv" in knitsim("run", case, "-o", out, "--resume", expect=2).stderr
    assert contents(knitsim.folder) == before
