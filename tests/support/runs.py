"""Watching, breaking and comparing runs."""

import os
import signal
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import h5py

from support.files import read_summary, write_case

METHODS = ("minimize", "dynamic")

# Flags under which a run never converges.
ENDLESS = ("--set", "solver.tolerance_scale=1e-12", "--set", "solver.max_iterations=1000000000")


def quick_case(folder, method, **sections):
    """A swatch of two zones and several blocks, which converges within a second or so."""
    solver = {"method": method, "tolerance_scale": 30 if method == "minimize" else 3000}
    sections = {"solver": solver, "parallel": {"block": 2}, **sections}
    return write_case(folder, ["aaaa", "aaaa", "cccc", "cccc"], name=method, **sections)


def flimsy_case(folder, **sections):
    """Strands that hardly resist each other slide apart, however they were routed."""
    yarn = {"diameter": "1.2 mm", "fill": 0}
    model = {"contact_stiffness": "1e-7 N/mm"}
    sections = {"solver": {"max_iterations": 600}, "parallel": {"block": 2}, **sections}
    return write_case(folder, ["k" * 6] * 6, yarn=yarn, model=model, **sections)


def wait_until(condition, *, timeout=300, pause=0.01):
    """Returns the first true value of `condition()`."""
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        assert time.monotonic() < deadline, "what the test waited for did not happen"
        time.sleep(pause)
    return value


def checkpoints(folder):
    """Oldest first."""
    return sorted(folder.glob("checkpoints/*.h5"))


def frames(folder, kind="frames"):
    return sorted(folder.glob(f"{kind}/[0-9]*.h5"))


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def read_frame(path):
    with h5py.File(path) as frame:
        return frame.attrs["iteration"], frame["position"][:].tobytes()


def names_in(folder):
    """All but whole checkpoints, which depend on where a run was stopped."""
    saved = {*checkpoints(folder), *folder.glob("checkpoints/*.damaged")}
    return {path.relative_to(folder) for path in set(folder.rglob("*")) - saved}


def assert_same_run(folder, unbroken):
    """Nothing but the clock and the ranks may tell the two apart."""
    summary, expected = read_summary(folder), read_summary(unbroken)
    for key in ("ranks", "seconds", "peak_memory_bytes", "per_rank"):
        del summary[key], expected[key]
    assert summary == expected
    for name in ("history.csv", "series.xdmf", "widths.csv"):
        assert (folder / name).read_bytes() == (unbroken / name).read_bytes(), name
    for kind in "frames", "light":
        seen, wanted = (list(map(read_frame, frames(each, kind))) for each in (folder, unbroken))
        assert seen == wanted, kind
    assert names_in(folder) == names_in(unbroken)


def ranks_of(process):
    """The ids of the processes that a launcher started, or its own if there are none."""
    return leaves_under(process.pid)


def leaves_under(pid):
    """MPICH puts a proxy between its launcher and the ranks."""
    lists = Path(f"/proc/{pid}/task").glob("*/children")
    children = [int(child) for path in lists for child in path.read_text().split()]
    return [leaf for child in children for leaf in leaves_under(child)] or [pid]


def kill(process, *, launcher=True):
    """SIGKILL for a whole job, or for just one of its ranks, as when a node dies."""
    with suppress(FileNotFoundError, ProcessLookupError):
        ranks = ranks_of(process)
        for pid in ranks if launcher else ranks[-1:]:
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
    if launcher:
        process.kill()
    process.communicate(timeout=120)


@contextmanager
def endless(knitsim, folder, *flags, ranks=1):
    """A run that is under way, and is killed afterwards if nothing has stopped it."""
    case = quick_case(knitsim.folder, "dynamic")
    process = knitsim.start("run", case, "-o", folder, *ENDLESS, *flags, ranks=ranks)
    try:
        wait_until(lambda: process.poll() is not None or (folder / "series.xdmf").exists())
        assert process.poll() is None, process.communicate()[1]
        yield process
    finally:
        if process.poll() is None:
            kill(process)
