"""The shipped job scripts, on a real SLURM."""

import fcntl
import os
import re
import signal
import time
from collections import Counter
from contextlib import contextmanager
from pathlib import Path

import pytest

from support import ROOT
from support.files import read_summary, write_case
from support.jobs import lock_holder, log_of, write_mock
from support.program import PROGRAM
from support.runs import ENDLESS, assert_same_run, flimsy_case, quick_case, wait_until


@contextmanager
def held_until_warned(folder):
    """Pauses the rank that has the folder's lock, so that the run cannot finish too soon."""
    pid = lock_holder(folder)

    def warned():
        pending = re.search(r"ShdPnd:\s*(\w+)", Path(f"/proc/{pid}/status").read_text())[1]
        return int(pending, 16) >> (signal.SIGUSR1 - 1) & 1

    os.kill(pid, signal.SIGSTOP)
    yield
    wait_until(warned)
    os.kill(pid, signal.SIGCONT)


@pytest.mark.parametrize("launcher", ["", pytest.param("mpirun", marks=pytest.mark.long)])
def test_signal_checkpoint_requeue_and_convergence(cluster, knitsim, launcher):
    case, out = quick_case(knitsim.folder, "dynamic"), knitsim.folder / "my run"
    job = cluster.submit(
        "relax.sbatch",
        *(case, out, "--overwrite"),
        folder=knitsim.folder,
        flags=["--ntasks=2"],
        env={"KNITSIM_LAUNCHER": launcher},
    )
    wait_until((out / "history.csv").exists)
    with held_until_warned(out):
        cluster("scancel", "--batch", "--signal=USR1", job)
    facts = cluster.wait_for_end(job)
    log = (knitsim.folder / "job.log").read_text()
    assert (facts["JobState"], facts["Restarts"]) == ("COMPLETED", "1"), log
    assert "stopped by SIGUSR1" in log and "Resuming from the checkpoint" in log
    assert read_summary(out)["ranks"] == 2
    assert_same_run(out, knitsim.relax(case, "unbroken"))


def test_a_sweep_runs_each_value_and_does_not_requeue_a_bad_one(cluster, knitsim):
    case = quick_case(knitsim.folder, "minimize")
    job = cluster.submit(
        "sweep.sbatch",
        *(case, "sweep", "yarn.diameter", "1.0 mm", "1.2mm", "thick"),
        folder=knitsim.folder,
        flags=["--array=0-2", "--ntasks=1"],
    )
    ends = [cluster.wait_for_end(f"{job}_{task}") for task in range(3)]
    assert [(end["ExitCode"], end["Restarts"]) for end in ends] == [
        ("0:0", "0"),
        ("0:0", "0"),
        ("2:0", "0"),
    ]
    thin, thick = (knitsim.folder / "sweep" / task for task in "01")
    assert "diameter: 1 mm" in (thin / "case.yaml").read_text()
    assert read_summary(thick)["state_hash"] == read_summary(knitsim.relax(case))["state_hash"]


def test_a_damaged_run_is_not_requeued(cluster, tmp_path):
    case = flimsy_case(tmp_path)
    job = cluster.submit("relax.sbatch", case, "out", folder=tmp_path, flags=["--ntasks=1"])
    end = cluster.wait_for_end(job)
    assert (end["ExitCode"], end["Restarts"]) == ("3:0", "0")
    assert read_summary(tmp_path / "out")["status"] == "damaged"


def test_the_industrial_example_starts(cluster, tmp_path):
    for name in "jobs", "inputs":
        (tmp_path / name).symlink_to(ROOT / name)
    job = cluster.submit(
        "industrial.sbatch",
        *("out", "--set", "chart.size=[8, 8]", "--set", "solver.max_iterations=2"),
        folder=tmp_path,
        flags=["--nodes=3", "--ntasks-per-node=1"],
    )
    assert cluster.wait_for_end(job)["ExitCode"] == "3:0", log_of(tmp_path)
    assert read_summary(tmp_path / "out")["ranks"] == 3


def ranks_started(cluster, folder, script, *arguments, flags):
    """The host of each rank, and its arguments."""
    program = write_mock(folder, "knitsim", '[ "$1" != run ] || echo $(uname -n) "$@" >>ranks')
    job = cluster.submit(script, *arguments, folder=folder, flags=flags, env={"KNITSIM": program})
    wait_until(lambda: not cluster("squeue", "--noheader", f"--jobs={job}"), pause=0.2)
    return sorted(line.split() for line in (folder / "ranks").read_text().splitlines())


@pytest.mark.parametrize(
    ("flags", "on_each_node"),
    [
        ("", [1]),
        ("--nodes=3 --ntasks-per-node=2", [2, 2, 2]),
        pytest.param("--nodes=2 --ntasks=8", [4, 4], marks=pytest.mark.long),
        pytest.param("--nodes=2 --exclusive", [4, 4], marks=pytest.mark.long),
    ],
)
def test_a_job_has_the_ranks_asked_for(cluster, tmp_path, flags, on_each_node):
    ranks = ranks_started(cluster, tmp_path, "relax.sbatch", "case", "out", flags=flags.split())
    assert list(Counter(host for host, *_ in ranks).values()) == on_each_node
    assert f"on {len(ranks)} ranks" in log_of(tmp_path)


def test_each_task_of_a_sweep_has_its_ranks_and_its_own_deadline(cluster, tmp_path):
    flags = ["--array=0-1", "--nodes=2", "--ntasks-per-node=2"]
    words = ("case", "out", "key", "a", "b")
    ranks = ranks_started(cluster, tmp_path, "sweep.sbatch", *words, flags=flags)
    assert sorted(rank[4] for rank in ranks) == 4 * ["out/0"] + 4 * ["out/1"]
    assert all("--max-time" in rank for rank in ranks)


def test_a_crash_that_comes_every_time_ends_the_job(cluster, tmp_path):
    """Its first start gets as far as a checkpoint, which earns it one more."""
    steps = "mkdir -p out/checkpoints; touch out/checkpoints/1.h5; kill -SEGV $$"
    program = write_mock(tmp_path, "knitsim", f'[ "$1" = run ] || exit; {steps}')
    options = {"folder": tmp_path, "flags": ["--nodes=2"], "env": {"KNITSIM": program}}
    end = cluster.wait_for_end(cluster.submit("relax.sbatch", "case", "out", **options))
    assert (end["JobState"], end["Restarts"]) == ("FAILED", "1"), log_of(tmp_path)
    assert "ended with exit code 139" in log_of(tmp_path)


@pytest.mark.long
def test_a_requeued_job_outwaits_the_lock_of_its_last_start(cluster, knitsim):
    case, out = quick_case(knitsim.folder, "minimize"), knitsim.folder / "out"
    out.mkdir()
    with (out / ".knitsim-lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        slow = write_mock(knitsim.folder, "slow", f'[ -e again ] || sleep 99; exec {PROGRAM} "$@"')
        job = cluster.submit("relax.sbatch", case, out, folder=out.parent, env={"KNITSIM": slow})
        wait_until(lambda: cluster.describe(job)["JobState"] == "RUNNING", pause=0.2)
        cluster("scontrol", "requeue", job)
        cluster.wait_for_requeue(job)
        (knitsim.folder / "again").touch()
        cluster.start_now(job)
        wait_until(lambda: "waiting for the last start" in log_of(knitsim.folder))
        time.sleep(5)  # longer than knitsim itself would wait
    assert cluster.wait_for_end(job)["JobState"] == "COMPLETED", log_of(knitsim.folder)


@pytest.mark.long
@pytest.mark.parametrize("command", ["size", "calibrate"])
def test_a_search_is_warned_requeued_and_gives_the_same_answer(cluster, knitsim, command):
    folder, out = knitsim.folder, knitsim.folder / "out"
    quick = {"solver": {"tolerance_scale": 10}, "parallel": {"block": 4}}
    case = write_case(folder, ["k" * 6] * 6, yarn={"diameter": "1.2 mm", "fill": 0}, **quick)
    (folder / "swatches.csv").write_text("chart,width_mm,length_mm\ncase.png,36,25\n")
    words = {
        "size": ["--width", "38mm", "--length", "27mm", "--vary", "both"],
        "calibrate": ["swatches.csv", "--fit", "stitch_length", "--rounds", "2"],
    }[command]
    options = {"folder": folder, "flags": ["--nodes=2"], "env": {"KNITSIM_COMMAND": command}}
    job = cluster.submit("relax.sbatch", case, out, *words, **options)
    wait_until((out / "trials.journal").exists)
    with held_until_warned(out):
        cluster("scancel", "--batch", "--signal=USR1", job)
    end = cluster.wait_for_end(job)
    assert (end["JobState"], end["Restarts"]) == ("COMPLETED", "1"), log_of(folder)
    knitsim(command, case, "-o", "unbroken", *words)
    assert (out / "trials.journal").read_text() == (folder / "unbroken/trials.journal").read_text()


@pytest.mark.long
def test_a_real_time_limit_requeues_and_a_cancel_does_not(cluster, knitsim):
    out = knitsim.folder / "out"
    job = cluster.submit(
        "relax.sbatch",
        *(quick_case(knitsim.folder, "dynamic"), out, *ENDLESS),
        folder=knitsim.folder,
        flags=["--ntasks=1", "--time=1", "--signal=B:USR1@30"],
    )
    wait_until(lambda: cluster.describe(job)["Restarts"] == "1", pause=2)
    assert read_summary(out)["status"] == "stopped"
    cluster.start_now(job)
    wait_until(lambda: "Resuming" in (knitsim.folder / "job.log").read_text(), pause=0.5)
    cluster("scancel", job)
    facts = cluster.wait_for_end(job)
    assert (facts["JobState"], facts["Restarts"]) == ("CANCELLED", "1")
