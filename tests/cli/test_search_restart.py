"""However `size` or `calibrate` is stopped, resuming it gives what an unbroken one gives."""

import json
import os
import random
import re
import shutil
import signal
import time
from dataclasses import dataclass
from pathlib import Path

import h5py
import pytest
import yaml

import knitsim_post
from support import ROOT
from support.files import read_summary, write_case, write_chart
from support.namespace import small_disk
from support.program import PROGRAM, finish
from support.runs import assert_same_run, checkpoints, contents, kill, ranks_of, wait_until

JOURNAL = "trials.journal"
QUICK = {"solver": {"tolerance_scale": 10}, "parallel": {"block": 4}}
AT_ONCE = ("--max-time", "0.000001s")
SWATCHES = (
    "chart,wales,courses,width_mm,length_mm\n"
    "calibrate.png,2:5,2:5,24,16\n"
    "jersey.png,10,10,58,41\n"
    "calibrate.png,,,36,25\n"
)


def long(*values):
    return pytest.param(*values, marks=pytest.mark.long)


@dataclass
class Job:
    words: tuple
    folder: Path = None
    stdout: str = ""

    def into(self, folder, *flags):
        return (*self.words, "-o", folder, *flags)


def write_job(folder, command):
    """Each makes small trials and several full runs, within a second or so."""
    hard = {"diameter": "1.2 mm", "fill": 0}
    case = write_case(folder, ["k" * 6] * 6, name=command, yarn=hard, **QUICK)
    if command == "size":
        return Job((command, case, "--width", "38mm", "--length", "27mm", "--vary", "both"))
    write_chart(folder / "jersey.png", ["k"])
    (folder / "swatches.csv").write_text(SWATCHES)
    return Job((command, case, folder / "swatches.csv", "--fit", "stitch_length", "--rounds", "2"))


@pytest.fixture(scope="module", params=["size", "calibrate"])
def job(request, module_knitsim):
    made = write_job(module_knitsim.folder, request.param)
    made.folder = module_knitsim.folder / request.param
    done = module_knitsim(*made.into(made.folder))
    made.stdout = done.stdout.replace(str(made.folder), "")
    assert len(runs_begun(done)) >= 2
    return made


@pytest.fixture(scope="module")
def stopped(module_knitsim, job):
    """A folder with finished trials, and a run's checkpoint."""
    out = job.folder.with_suffix(".stopped")
    flags = ("--set", "solver.max_iterations=5")
    if job.words[0] == "size":
        assert "--resume" in module_knitsim(*job.into(out, *flags), expect=3).stderr
    else:
        stop_in_a_run(module_knitsim, job, out, signal.SIGUSR1)
    assert "iteration" in module_knitsim(*job.into(out, "--resume", *AT_ONCE), expect=75).stderr
    return out


def runs_begun(done):
    return re.findall(r"^(?:size: run|round) \d+.*", done.stderr, re.MULTILINE)


def trials(folder):
    path = folder / JOURNAL
    return len(re.findall(r"^\w+ (trial|failed) ", path.read_text(), re.M)) if path.exists() else 0


def start_in_a_run(knitsim, job, out, ranks=1):
    """A checkpoint at every iteration keeps the run going for a while."""
    flags = ("--resume", "--set", "checkpoint.every=1")
    process = knitsim.start(*job.into(out, *flags), ranks=ranks)
    wait_until(lambda: process.poll() is not None or any(out.rglob("checkpoints")), pause=0.001)
    return process


def stop_in_a_run(knitsim, job, out, number, ranks=1):
    process = start_in_a_run(knitsim, job, out, ranks)
    os.kill(ranks_of(process)[-1], number)
    return finish(process, expect=75)


def datasets(path):
    """All but which rank held each point. HDF5 may lay the same data out otherwise."""
    with h5py.File(path) as file:
        items = []
        file.visititems(lambda name, item: None if name == "rank" else items.append(item))
        return {item.name: item[()].tobytes() for item in items if isinstance(item, h5py.Dataset)}


def assert_finishes_alike(knitsim, job, out, *flags, **options):
    done = knitsim(*job.into(out, "--resume", *flags), **options)
    assert done.stdout.replace(str(out), "") == job.stdout
    found, expected = (
        {path.relative_to(folder): data for path, data in contents(folder).items()}
        for folder in (out, job.folder)
    )
    assert found.keys() == expected.keys()
    for name in expected:
        if name.name == "summary.json":
            assert_same_run(out / name.parent, job.folder / name.parent)
        elif name.suffix == ".h5":
            assert datasets(out / name) == datasets(job.folder / name), name
        elif name.name == "case.yaml":
            cases = [yaml.safe_load(files[name]) | {"checkpoint": 0} for files in (found, expected)]
            assert cases[0] == cases[1]
        else:
            assert found[name] == expected[name], name
    return done


def test_a_chain_of_short_limits_always_gets_further(knitsim, job):
    out = knitsim.folder / "out"
    reached = []
    for ranks in 1, 2, 1:
        done = knitsim(*job.into(out, "--resume", *AT_ONCE), ranks=ranks, expect=75)
        ((count, iteration),) = re.findall(
            r"stopped by --max-time, with (\d+) finished trials?(?: and .* iteration (\d+))?",
            done.stderr,
        )
        assert int(count) == trials(out)
        reached.append((int(count), int(iteration or 0)))
    assert reached[0] < reached[1] < reached[2]
    assert_finishes_alike(knitsim, job, out, ranks=3)


@pytest.mark.parametrize(
    ("number", "ranks"), [(signal.SIGUSR1, 2), long(signal.SIGTERM, 1), long(signal.SIGINT, 1)]
)
def test_a_signal_to_any_rank_stops_a_run_that_goes_on_later(knitsim, job, number, ranks):
    out = knitsim.folder / "out"
    message = stop_in_a_run(knitsim, job, out, number, ranks).stderr
    assert message.count(f"knitsim: stopped by {number.name}, with {trials(out)} finished") == 1
    resumed = assert_finishes_alike(knitsim, job, out).stderr
    for iteration in re.findall(r"checkpoint at iteration (\d+)", message):
        assert f"Resuming from the checkpoint at iteration {iteration}\n" in resumed


def kill_at_random(knitsim, job, count, seed):
    """Each start is killed soon after a random count of trials, until one gets to the end."""
    chance = random.Random(seed)
    out = knitsim.folder / "out"
    often = ("--resume", "--set", "checkpoint.every=7")
    kills = 0
    while kills < count:
        shutil.rmtree(out, ignore_errors=True)
        for target in sorted(chance.randint(0, trials(job.folder)) for _ in range(2)):
            process = knitsim.start(*job.into(out, *often), ranks=chance.choice([1, 1, 2, 3]))
            wait_until(
                lambda p=process, n=target: (
                    p.poll() is not None or (out.exists() and trials(out) >= n)
                ),
                pause=0.001,
            )
            time.sleep(chance.expovariate(1 / 0.03))
            kill(process, launcher=chance.random() < 0.8)
            kills += process.returncode != 0
        done = assert_finishes_alike(knitsim, job, out, ranks=chance.choice([1, 2]))
        assert "damaged" not in done.stderr


def test_a_few_kills(knitsim, job):
    kill_at_random(knitsim, job, 1, seed=1)


@pytest.mark.long
def test_fifty_kills_of_each_command(knitsim, job):
    kill_at_random(knitsim, job, 50, seed=2)


def test_a_finished_job_makes_no_trial_again(knitsim, job):
    out = shutil.copytree(job.folder, knitsim.folder / "out")
    assert not runs_begun(assert_finishes_alike(knitsim, job, out, *AT_ONCE))


@pytest.mark.parametrize("damage", ["a bit", long("the last lines"), long("everything")])
def test_a_damaged_journal_is_warned_of_and_made_good(knitsim, job, stopped, damage):
    out = shutil.copytree(stopped, knitsim.folder / "out")
    *lines, trial, end = (out / JOURNAL).read_bytes().splitlines(keepends=True)
    spoilt = trial[:-8] + bytes([trial[-8] ^ 1]) + trial[-7:]
    kept = {"a bit": [*lines, spoilt, end], "the last lines": lines, "everything": []}
    (out / JOURNAL).write_bytes(b"".join(kept[damage]))
    done = assert_finishes_alike(knitsim, job, out)
    assert done.stderr.count(f"warning: {out / JOURNAL} is damaged") == 1
    assert ("Resuming from the checkpoint" in done.stderr) == (damage != "everything")


def test_a_changed_job_is_refused_by_name_and_nothing_is_touched(knitsim, job, stopped):
    out = shutil.copytree(stopped, knitsim.folder / "out")
    before = contents(out)
    other = write_job(knitsim.folder, job.words[0])

    def refusal(*flags, old=None, new=None, **options):
        words = [new if word == old else word for word in other.into(out, *flags)]
        return knitsim(*words, expect=2, **options).stderr

    assert "--resume" in refusal()
    assert "Give one" in refusal("--resume", "--overwrite")
    for key, value in ("yarn.diameter", "1.1 mm"), ("solver.tolerance_scale", "20"):
        assert re.search(f"{key} was .* now {value}", refusal("--resume", f"--set={key}={value}"))
    if job.words[0] == "size":
        assert "--width was 38 mm and is now 40 mm" in refusal("--resume", old="38mm", new="4cm")
        assert "--vary was both" in refusal("--resume", old="both", new="counts")
    else:
        assert "--fit was stitch_length" in refusal("--resume", old="stitch_length", new="set")
        assert "--rounds was 2" in refusal("--resume", old="2", new="3")
        (knitsim.folder / "swatches.csv").write_text(SWATCHES.replace("58", "59"))
        assert "swatch 2's width was 58 mm and is now 59 mm" in refusal("--resume")
    write_chart(knitsim.folder / f"{job.words[0]}.png", ["k" * 6] * 7)
    assert refusal("--resume", ranks=2).count("chart.size was [6, 6]") == 1
    assert contents(out) == before


@pytest.mark.long
def test_a_run_with_no_good_checkpoint_can_be_repeated_alone(knitsim, job, stopped):
    out = shutil.copytree(stopped, knitsim.folder / "out")
    (*_, folder) = sorted(out.rglob("checkpoints"))
    for path in checkpoints(folder.parent):
        os.truncate(path, 100)
    assert "delete only this run's" in knitsim(*job.into(out, "--resume"), expect=4).stderr
    shutil.rmtree(folder)
    assert_finishes_alike(knitsim, job, out)


@pytest.mark.long
def test_a_fit_that_widens_is_stopped_after_every_few_trials(knitsim):
    """Such a fit goes on past a trial that fails, but must not go on past a stop."""
    (knitsim.folder / "dense.csv").write_text("wales_per_10cm,courses_per_10cm\n22.5,30\n")
    job = Job(("calibrate", write_case(knitsim.folder, ["k"]), "dense.csv"), knitsim.folder / "fit")
    job.stdout = knitsim(*job.into(job.folder)).stdout
    assert len(knitsim.json(*job.into(job.folder, "--resume"))["parameters"]) > 2
    out, counts = knitsim.folder / "out", [0]
    while knitsim(*job.into(out, "--resume", *AT_ONCE), expect=None).returncode == 75:
        assert trials(out) > counts[-1] and not (out / "yarn.yaml").exists()
        counts.append(trials(out))
    assert len(counts) > 20
    assert_finishes_alike(knitsim, job, out)


@pytest.mark.long
def test_programs_are_resumed_and_a_changed_one_is_refused(knitsim):
    for name in "wedge.k", "wedge.yaml":
        shutil.copy(ROOT / "inputs/programs" / name, knitsim.folder)
    (knitsim.folder / "swatches.csv").write_text("wales_per_10cm\n20\n")
    flags = ("--fit", "stitch_length", "--rounds", "2", "--set", "solver.tolerance_scale=10")
    job = Job(("calibrate", "wedge.yaml", "swatches.csv", *flags), knitsim.folder / "fit")
    job.stdout = knitsim(*job.into(job.folder)).stdout
    out = knitsim.folder / "out"
    stop_in_a_run(knitsim, job, out, signal.SIGUSR1, ranks=3)
    other = f"program.file={ROOT / 'inputs/programs/milano.k'}"
    assert "program or case" in knitsim(*job.into(out, "--resume", "--set", other), expect=2).stderr
    assert_finishes_alike(knitsim, job, out, ranks=2)


def test_results_without_a_journal_are_not_replaced(knitsim, job):
    out = shutil.copytree(job.folder, knitsim.folder / "out")
    (out / JOURNAL).unlink()
    before = contents(out)
    assert f"no {JOURNAL}" in knitsim(*job.into(out, "--resume"), expect=2).stderr
    assert contents(out) == before


def test_a_second_process_is_kept_out(knitsim):
    job, out = write_job(knitsim.folder, "size"), knitsim.folder / "out"
    process = start_in_a_run(knitsim, job, out)
    process.send_signal(signal.SIGSTOP)
    try:
        before = contents(out)
        others = [job.words, write_job(knitsim.folder, "calibrate").words, ("run", job.words[1])]
        for other in [knitsim.start(*words, "-o", out, "--overwrite") for words in others]:
            assert f"process {process.pid}" in finish(other, expect=2).stderr
        assert contents(out) == before
    finally:
        kill(process)


def test_a_full_disk_loses_nothing(knitsim, job, stopped):
    with small_disk(knitsim.folder / "disk") as disk:
        out = shutil.copytree(stopped, disk.path / "out")
        for room, ranks in (0, 2), (32768, 1):
            disk.fill(leaving=room)
            failure = knitsim(*job.into(out, "--resume"), ranks=ranks, expect=4).stderr
            assert failure.count("No space left") == 1
            assert (out / JOURNAL).read_bytes() == (stopped / JOURNAL).read_bytes()
        disk.free()
        assert "from the checkpoint" in assert_finishes_alike(knitsim, job, out).stderr


def test_from_python(knitsim, job):
    out, (command, case, table, *_) = knitsim.folder / "out", job.words

    def call(**options):
        options |= {"resume": True, "knitsim": PROGRAM}
        if command == "size":
            return knitsim_post.find_size(case, out, width=38, length=27, vary="both", **options)
        return knitsim_post.calibrate(case, table, out, fit="stitch_length", rounds=2, **options)

    with pytest.raises(knitsim_post.StoppedError, match=r"^stopped by --max-time"):
        call(max_seconds=1e-6)
    found = call()
    if command == "size":
        assert found["width_mm"] == pytest.approx(read_summary(out)["width_mm"])
    else:
        assert found == json.loads((job.folder / "calibration.json").read_text())
    assert (out / JOURNAL).read_bytes() == (job.folder / JOURNAL).read_bytes()
