"""relax.sbatch across four nodes, some of which die."""

import os
import signal
import sys
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

from support import slurm
from support.files import read_summary
from support.jobs import lock_holder, log_of
from support.knitout import jersey, write_program
from support.runs import assert_same_run, checkpoints, quick_case, wait_until

long = pytest.mark.long


def write_design(folder, design, every=20):
    sections = {"checkpoint": {"every": every}}
    if design == "chart":
        return quick_case(folder, "minimize", **sections)
    sections |= {"solver": {"tolerance_scale": 30}, "parallel": {"block": 2}}
    return write_program(folder, jersey(4, 4), **sections)


def submit(cluster, case, flags="--nodes=3-4", **env):
    folder = case.parent
    return cluster.submit("relax.sbatch", case, "out", folder=folder, flags=flags.split(), env=env)


def assert_ends_as_on_one_rank(cluster, knitsim, job, case, *, restarts, ranks):
    end, out = cluster.wait_for_end(job), knitsim.folder / "out"
    assert (end["JobState"], end["Restarts"]) == ("COMPLETED", str(restarts)), log_of(out.parent)
    assert read_summary(out)["ranks"] == ranks
    alone = knitsim.relax(case, "alone")
    assert_same_run(out, alone)
    found, expected = ({p.relative_to(run) for p in run.rglob("*")} for run in (out, alone))
    assert found == expected
    return end


@contextmanager
def paused_when(out, condition):
    """Holds rank 0, and so the run, at a moment when the condition is true."""

    def catch():
        assert not (out / "result.h5").exists(), "the run has ended"
        if not condition():
            return None
        pid = lock_holder(out)
        os.kill(pid, signal.SIGSTOP)
        wait_until(lambda: "(stopped)" in Path(f"/proc/{pid}/status").read_text(), pause=0.001)
        return pid if condition() else os.kill(pid, signal.SIGCONT)

    pid = wait_until(catch, pause=0.0005)
    try:
        yield pid
    finally:
        with suppress(ProcessLookupError):
            os.kill(pid, signal.SIGCONT)


def partial_checkpoints(out):
    return list(out.glob("checkpoints/*.part"))


def mid_run(out):
    return paused_when(out, lambda: checkpoints(out) and not partial_checkpoints(out))


def mid_checkpoint(out):
    return paused_when(out, lambda: checkpoints(out) and partial_checkpoints(out))


def test_a_frame_takes_the_delay_and_its_time_on_the_wire(cluster, tmp_path):
    """Neither bound depends on how busy the machine is."""
    echo = """if True:
        import socket, time
        size = 200000
        if socket.gethostname() == "node1":
            peer = socket.create_server(("", 5000)).accept()[0]
            for count in 1, size:
                began = time.monotonic()
                peer.sendall(bytes(count))
                peer.recv(1)
                print(time.monotonic() - began)
        else:
            while (peer := socket.socket()).connect_ex(("node1", 5000)):
                time.sleep(0.1)
            for count in 1, size:
                peer.recv(count, socket.MSG_WAITALL)
                peer.sendall(b"!")
    """
    cluster.network.set_links(delay=0.02, rate=1e6)
    times = cluster.run(sys.executable, "-c", echo, folder=tmp_path, nodes=2).stdout
    short, large = map(float, times.split())
    assert short >= 0.04 and large >= 0.24


@pytest.mark.parametrize("design", [pytest.param("chart", marks=long), "program"])
def test_four_nodes_give_the_hash_of_one_rank(cluster, knitsim, design):
    """Each node has a TMPDIR of its own, so a program's table must be copied to all four."""
    case = write_design(knitsim.folder, design, every="never")
    nodes = [cluster.network.hosts[name] for name in slurm.NODES]
    before = [node.bytes_sent() for node in nodes]
    job = submit(cluster, case, "--nodes=4 --ntasks-per-node=1")
    assert_ends_as_on_one_rank(cluster, knitsim, job, case, restarts=0, ranks=4)
    sent = [node.bytes_sent() - count for node, count in zip(nodes, before, strict=True)]
    assert min(sent) > 500_000, "SLURM's own messages come to a tenth of that"


@pytest.mark.parametrize(
    ("design", "first", "second", "flags", "ranks"),
    [
        ("chart", "node3", "node1", "--nodes=3-4", 3),
        pytest.param("program", "node3", "node1", "--nodes=3-4", 3, marks=long),
        pytest.param("chart", "node1", "node3", "--nodes=3-4 --ntasks=4", 4, marks=long),
        pytest.param("program", "node1", "node3", "--nodes=3-4 --mincpus=2", 6, marks=long),
    ],
)
def test_a_node_dies_in_mid_run_and_another_in_mid_checkpoint(
    cluster, knitsim, design, first, second, flags, ranks
):
    """The script and rank 0 run on the job's first node. The first victim is mended meanwhile."""
    case, out = write_design(knitsim.folder, design), knitsim.folder / "out"
    job = submit(cluster, case, flags)
    for start, (moment, victim) in enumerate([(mid_run, first), (mid_checkpoint, second)]):
        wait_until(lambda: cluster.describe(job)["JobState"] == "RUNNING", pause=0.1)
        with moment(out):
            assert cluster.describe(job)["NumNodes"] == str(4 - start)
            if start == 1:
                cluster.boot()
            cluster.network.hosts[victim].kill()
            cluster.declare_down(victim)
            cluster.wait_for_requeue(job)
        assert len(partial_checkpoints(out)) == start
        cluster.start_now(job)
    end = assert_ends_as_on_one_rank(cluster, knitsim, job, case, restarts=2, ranks=ranks)
    assert second not in cluster("scontrol", "show", "hostnames", end["NodeList"]).split()
    assert log_of(knitsim.folder).count("Resuming from the checkpoint") == 2


def fail_before_slurm_knows(cluster, knitsim, **env):
    """With no checkpoint to its credit, only the dead node can earn the job a requeue."""
    case, out = write_design(knitsim.folder, "chart", every="never"), knitsim.folder / "out"
    job = submit(cluster, case, **env)
    with paused_when(out, (out / "history.csv").exists) as rank:
        cluster.network.hosts["node3"].kill()
        os.kill(rank, signal.SIGKILL)  # as an MPI does that aborts on losing a peer
    wait_until(lambda: cluster.describe(job)["JobState"] != "RUNNING", pause=0.5)
    assert "a node does not answer" in log_of(knitsim.folder)
    return job, case


@long
def test_mpirun_fails_before_slurm_knows_of_the_dead_node(cluster, knitsim):
    job, case = fail_before_slurm_knows(cluster, knitsim, KNITSIM_LAUNCHER="mpirun")
    cluster.declare_down("node3")
    assert_ends_as_on_one_rank(cluster, knitsim, job, case, restarts=1, ranks=3)


@long
def test_srun_fails_first_and_slurm_takes_its_usual_five_minutes(cluster, knitsim):
    job, case = fail_before_slurm_knows(cluster, knitsim)
    cluster.wait_for_end(job, timeout=900)
    assert_ends_as_on_one_rank(cluster, knitsim, job, case, restarts=1, ranks=3)


@long
@pytest.mark.parametrize("victim", ["node1", "node3"])
def test_a_power_cut_that_slurm_must_notice_by_itself(knitsim, victim):
    case, out = write_design(knitsim.folder, "program"), knitsim.folder / "out"
    with slurm.cluster(slurmd_timeout=30) as cluster:
        job = submit(cluster, case)
        with mid_checkpoint(out):
            cluster.network.hosts[victim].kill(silently=True)
        assert_ends_as_on_one_rank(cluster, knitsim, job, case, restarts=1, ranks=3)


@long
def test_a_job_of_a_fixed_shape_moves_to_a_spare_node(cluster, knitsim):
    case, out = write_design(knitsim.folder, "chart"), knitsim.folder / "out"
    job = submit(cluster, case, "--nodes=3 --ntasks-per-node=2")
    with mid_run(out):
        cluster.network.hosts["node3"].kill()
        cluster.declare_down("node3")
    assert_ends_as_on_one_rank(cluster, knitsim, job, case, restarts=1, ranks=6)


@long
def test_one_rank_crashes_and_the_job_goes_on(cluster, knitsim):
    case, out = write_design(knitsim.folder, "chart"), knitsim.folder / "out"
    job = submit(cluster, case, "--nodes=4", SLURM_WAIT="5")
    with mid_run(out) as rank:
        os.kill(rank, signal.SIGKILL)
    assert_ends_as_on_one_rank(cluster, knitsim, job, case, restarts=1, ranks=4)
