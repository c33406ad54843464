"""What a run asks of the file system, as the kernel sees it."""

import re
import shutil

import h5py
import pytest

from support.files import read_summary
from support.needs import need_programs
from support.program import PROGRAM, run
from support.runs import assert_same_run, checkpoints, contents, frames, quick_case, read_frame

STRIPE = 4096


@pytest.fixture(scope="module")
def case(module_knitsim):
    return quick_case(module_knitsim.folder, "minimize", chart={"size": [12, 12]})


@pytest.fixture(scope="module")
def finished(module_knitsim, case):
    return module_knitsim.relax(case, "finished")


def trace(case, out, ranks, **env):
    """For each process, its calls on the run's files."""
    need_programs("strace")
    logs = out.with_suffix(".calls")
    logs.mkdir()
    strace = ["strace", "-ff", "-y", "-s0", "--seccomp-bpf", "-o", logs / "process"]
    calls = "--trace=openat,pwrite64,fdatasync"
    run(*strace, calls, PROGRAM, "run", case, "-o", out, ranks=ranks, env=env)
    texts = [log.read_text().replace(str(out), "OUT") for log in sorted(logs.iterdir())]
    return [[line for line in text.splitlines() if "OUT" in line] for text in texts]


def created(processes):
    lines = [line for calls in processes for line in calls if "O_CREAT" in line]
    return sorted(re.search(r'"(.*?)"', line)[1] for line in lines)


def writes(calls):
    found = (re.match(r"pwrite64\(\d+<(.*?)>, .*, (\d+), (\d+)\)", line) for line in calls)
    return [(match[1], int(match[2]), int(match[3])) for match in found if match]


def test_more_ranks_create_no_more_files(case, tmp_path):
    alone = created(trace(case, tmp_path / "one", 1))
    assert "OUT/result.h5.part" in alone
    assert created(trace(case, tmp_path / "five", 5)) == alone


def test_each_stripe_has_one_writer_and_only_rank_0_writes_less(case, finished, tmp_path):
    out = tmp_path / "out"
    processes = trace(case, out, 5, KNITSIM_STRIPE_SIZE="4K", KNITSIM_WRITERS="3")
    writers = [writes(calls) for calls in processes if writes(calls)]
    assert len(writers) == 3
    whole = [all((n, at % STRIPE) == (STRIPE, 0) for _, n, at in mine) for mine in writers]
    assert sorted(whole) == [False, True, True]
    stripes = [
        {(file, b // STRIPE) for file, n, at in mine for b in (at, at + n - 1)} for mine in writers
    ]
    assert len(set.union(*stripes)) == sum(map(len, stripes))
    for name in "result.h5", "frames/mesh.h5", checkpoints(out)[-1].relative_to(out):
        assert (out / name).read_bytes() == (finished / name).read_bytes()


def test_padding_is_synced_before_anything_else_is_written(case, tmp_path):
    """Where fallocate is missing, as on NFS 3, the C library pads the file a byte at a time."""
    need_programs("strace")
    log = tmp_path / "calls"
    strace = ["strace", "-y", "-s0", "--trace=fallocate,pwrite64,fdatasync", "-o", log]
    missing = "--inject=fallocate:error=EOPNOTSUPP"
    run(*strace, missing, PROGRAM, "run", case, "-o", tmp_path / "out")
    lines = [line for line in log.read_text().splitlines() if ".h5.part" in line]
    pads = [[size for _, size, _ in writes([line])] == [1] for line in lines]
    after = [lines[i + 1] for i in range(len(lines) - 1) if pads[i] and not pads[i + 1]]
    assert after and all(line.startswith("fdatasync") for line in after)


@pytest.mark.parametrize(
    ("name", "value"),
    [("KNITSIM_STRIPE_SIZE", "1000"), ("KNITSIM_STRIPE_SIZE", "4G"), ("KNITSIM_WRITERS", "all")],
)
def test_a_bad_striping_is_refused_with_nothing_lost(knitsim, case, finished, name, value):
    out = shutil.copytree(finished, knitsim.folder / "out")
    before = contents(out)
    refusal = knitsim("run", case, "-o", out, "--overwrite", env={name: value}, expect=2)
    assert f"{name} is `{value}`" in refusal.stderr
    assert contents(out) == before


def test_a_finished_runs_checkpoint_holds_only_positions(knitsim, case, finished):
    every = f"checkpoint.every={read_summary(finished)['iterations']}"
    for folder in finished, knitsim.relax(case, "due-at-the-end", "--set", every):
        with h5py.File(checkpoints(folder)[-1]) as file:
            points = len(file["state/position"])
            assert [name for name, rows in file["state"].items() if len(rows) == points] == [
                "position"
            ]


def test_a_finished_run_goes_on_to_a_finer_tolerance(knitsim, case, finished):
    finer = ["--resume", "--set", "solver.tolerance_scale=3"]
    alone, shared = (shutil.copytree(finished, knitsim.folder / name) for name in "ab")
    knitsim.relax(case, alone, *finer)
    knitsim.relax(case, shared, *finer, "--max-time", "0.001s", ranks=3, expect=75)
    knitsim.relax(case, shared, *finer, ranks=2)
    assert_same_run(shared, alone)
    assert read_summary(alone)["iterations"] > read_summary(finished)["iterations"]


def test_light_detail_keeps_the_yarn_of_the_first_and_last_frame_alone(knitsim, case, finished):
    """A light frame falls due at the stop and at the end, where a whole one is needed too."""
    last = read_summary(finished)["iterations"]
    light = ["--set=output.detail=light", "--set=output.every=1"]
    unbroken = knitsim.relax(case, "unbroken", *light)
    assert [read_frame(path)[0] for path in frames(unbroken)] == [0, last]
    assert read_frame(frames(unbroken)[-1]) == read_frame(frames(finished)[-1])
    assert len(frames(unbroken, "light")) > last
    assert (unbroken / "series.xdmf").read_text().count("<Time") == 2
    out = knitsim.relax(case, "out", *light, "--set=solver.max_iterations=5", ranks=3, expect=3)
    assert [read_frame(path)[0] for path in frames(out)] == [0, 5]
    knitsim.relax(out / "case.yaml", out, "--resume", "--set=solver.max_iterations=20000")
    assert_same_run(out, unbroken)


def test_a_resumed_run_sweeps_up_after_a_killed_one(knitsim, case, finished):
    out = knitsim.relax(case, "out", "--max-time", "0.001s", expect=75)
    unfinished = ["result.h5", "frames/mesh.h5", "light/000099.h5", "checkpoints/000000007.h5"]
    endings = [".part", ".part.data.12", ".part.metadata.0"]
    litter = [out / (name + ending) for name in unfinished for ending in endings]
    kept = [out / "result.h5.partly-checked", out / "frames/notes.part"]
    for path in litter + kept:
        path.write_text("something")
    knitsim.relax(case, out, "--resume", ranks=2)
    assert not any(path.exists() for path in litter)
    for path in kept:
        path.unlink()
    assert_same_run(out, finished)
