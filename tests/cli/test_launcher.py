"""A launcher that does not match the MPI is refused, and no other way of starting is."""

import os
import shlex

import pytest

from support import ROOT
from support.files import read_summary
from support.jobs import log_of, write_mock
from support.program import PROGRAM, run
from support.runs import quick_case

long = pytest.mark.long


@pytest.fixture
def relax(tmp_path):
    """The words of a run, but for the name of its folder."""
    return [str(PROGRAM), "run", str(quick_case(tmp_path, "minimize")), "-o"]


@pytest.mark.parametrize("variable", ["SLURM_STEP_NUM_TASKS", "PMI_SIZE", "OMPI_COMM_WORLD_SIZE"])
def test_a_lone_rank_of_several_tasks_is_refused(relax, tmp_path, variable):
    message = run(*relax, tmp_path / "out", env={variable: "4"}, expect=2).stderr
    assert f"started 4 tasks ({variable}), but MPI sees 1" in message
    assert run(PROGRAM, "--mpi-library").stdout.strip() in message and "srun --mpi=" in message
    assert not (tmp_path / "out").exists()
    run(*relax, tmp_path / "out", env={variable: "4", "KNITSIM_INDEPENDENT": "1"})


def test_srun_with_the_wrong_plugin_is_refused(cluster, relax, tmp_path):
    right = "pmi2" if "MPICH" in run(PROGRAM, "--mpi-library").stdout else "pmix"
    for mpi in sorted({"none", "pmi2", "pmix"} - {right}):
        message = cluster.run(*relax, "out", folder=tmp_path, mpi=mpi, expect=2).stderr
        assert "started 4 tasks" in message and f"srun --mpi={right}" in message
        assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("mpi", ["pmix", *(pytest.param(m, marks=long) for m in ("none", "pmi2"))])
def test_independent_copies_under_srun(cluster, relax, tmp_path, mpi):
    copy = f"exec {shlex.join(relax)} out$SLURM_PROCID"
    options = {"folder": tmp_path, "nodes": 2, "mpi": mpi, "env": {"KNITSIM_INDEPENDENT": "1"}}
    cluster.run("sh", "-c", copy, **options)
    assert [read_summary(tmp_path / f"out{task}")["ranks"] for task in (0, 1)] == [1, 1]


def at_a_shell(flags, line):
    """Only the first task has the terminal. A person's other shells end for want of input."""
    return f"srun -N2 {flags} --pty sh -c '[ $SLURM_PROCID = 1 ] || {line}; exit'"


@pytest.mark.parametrize(
    ("line", "ranks"),
    [
        (at_a_shell("", "RUN"), 1),
        pytest.param(at_a_shell("--mpi=pmix", "RUN"), 1, marks=long),
        pytest.param(at_a_shell("--mpi=pmi2", "RUN"), 1, marks=long),
        pytest.param(at_a_shell("", "srun --overlap --mpi=pmix timeout 200 RUN"), 2, marks=long),
        pytest.param(at_a_shell("", 'sbatch --wait --wrap "RUN"'), 1, marks=long),
        pytest.param("srun -N1 --mpi=none RUN", 1, marks=long),
        pytest.param("sbatch -N2 --wait --wrap 'RUN'", 1, marks=long),
        pytest.param("salloc -N2 RUN", 1, marks=long),
        pytest.param("salloc -N3 --ntasks-per-node=2 mpirun -n 5 RUN", 5, marks=long),
    ],
)
def test_no_false_refusal(cluster, relax, tmp_path, line, ranks):
    typed = line.replace("RUN", shlex.join([*relax, "out"]))
    cluster("env", "-C", tmp_path, "script", "--return", "--command", typed, "/dev/null")
    assert read_summary(tmp_path / "out")["ranks"] == ranks


class MockJob:
    """relax.sbatch on its own, with programs that record how they were called."""

    def __init__(self, folder):
        self.folder = folder
        write_mock(folder, "knitsim", 'echo "$LIBRARY"')
        write_mock(folder, "squeue", "")
        for name in "srun", "mpirun", "scontrol", "lfs":
            self.mock(name)

    def mock(self, name, then=""):
        listing = '[ "$1" != --mpi=list ] || { echo "$PLUGINS"; exit; }'
        write_mock(self.folder, name, f'{listing}\necho {name} "$@" >>calls\n{then}')

    def __call__(self, expect=0, **env):
        job = {"SLURM_JOB_ID": "7", "SLURM_TASKS_PER_NODE": "2(x3),1", "PLUGINS": "pmi2 pmix"}
        job |= {"PATH": f"{self.folder}:{os.environ['PATH']}", "KNITSIM": "knitsim", **env}
        (self.folder / "calls").write_text("")
        script = ROOT / "jobs/relax.sbatch"
        done = run("bash", script, "case", "runs/out", cwd=self.folder, env=job, expect=expect)
        (self.folder / "job.log").write_text(done.stderr)
        return (self.folder / "calls").read_text().splitlines()


@pytest.fixture
def job(tmp_path):
    return MockJob(tmp_path)


@pytest.mark.parametrize(
    ("library", "plugins", "launcher"),
    [
        ("Open MPI v5.0.8", "pmi2 pmix", "srun --mpi=pmix --ntasks=7"),
        ("Open MPI v4.1.4", "pmi2", "mpirun -n 7"),
        ("MPICH Version: 4.3.1", "pmi2 pmix", "srun --mpi=pmi2 --ntasks=7"),
        ("MPICH Version: 4.2.0 with PMIx", "pmi2 pmix", "srun --mpi=pmix --ntasks=7"),
        ("MVAPICH2 Version : 2.3.7", "pmix", "mpirun -n 7"),
        ("MPI VERSION : CRAY MPICH version 8.1", "pmi2 cray_shasta", "srun --mpi=cray_shasta"),
        ("Intel(R) MPI Library 2021.9 for Linux* OS", "pmi2 pmix", "mpirun -n 7"),
    ],
)
def test_the_script_matches_the_launcher_to_the_mpi(job, library, plugins, launcher):
    (call,) = job(LIBRARY=library, PLUGINS=plugins)
    assert call.startswith(launcher)


def test_the_script_asks_for_a_barrier_that_waits(job):
    job.mock("srun", "echo $SLURM_PMIX_FENCE >>calls")
    assert (job()[1], job(SLURM_PMIX_FENCE="tree")[1]) == ("ring", "tree")


@pytest.mark.parametrize("code", [2, 3, 4])
def test_a_verdict_of_knitsim_is_never_requeued(job, code):
    job.mock("srun", f"mkdir -p runs/out/checkpoints; : >runs/out/checkpoints/1.h5; exit {code}")
    assert len(job(expect=code, SLURM_JOB_NUM_NODES="4")) == 1


def test_requeues_for_dead_nodes_are_limited_too(job):
    job.mock("srun", "exit 1")
    options = {"expect": 75, "SLURM_JOB_NUM_NODES": "4", "KNITSIM_REQUEUES": "5"}
    assert job(SLURM_RESTART_COUNT="4", **options)[-1] == "scontrol requeue 7"
    assert job(SLURM_RESTART_COUNT="5", **options)[-1].startswith("srun")


def test_the_folder_is_striped_before_its_first_file(job):
    job.mock("lfs", 'test -d runs/out && test -z "$(ls -A runs/out)"')
    striping, launch = job(KNITSIM_STRIPES="16", KNITSIM_STRIPE_SIZE="4M")
    assert striping == "lfs setstripe -c 16 -S 4M runs/out" and launch.startswith("srun")
    assert job(KNITSIM_STRIPES="-1")[0] == "lfs setstripe -c -1 -S 1M runs/out"
    assert len(job(KNITSIM_STRIPE_SIZE="4M")) == 1


def test_striping_that_cannot_be_had_starts_nothing(job):
    for name, value in ("KNITSIM_STRIPES", "many"), ("KNITSIM_STRIPE_SIZE", "4 MB"):
        assert job(expect=2, **{"KNITSIM_STRIPES": "4", name: value}) == []
        assert f"{name} is '{value}'" in log_of(job.folder)
    job.mock("lfs", "exit 25")
    assert len(job(expect=4, KNITSIM_STRIPES="4")) == 1
    assert "cannot stripe runs/out" in log_of(job.folder)
