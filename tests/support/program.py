"""Running knitsim, alone or on several ranks."""

import json
import os
import shlex
import subprocess
from dataclasses import dataclass
from pathlib import Path

from support import BUILD, ROOT

PROGRAM = BUILD / "knitsim"

# Even alone, MPICH keeps a queue in a shared file, which a test's limit on file size would refuse.
ALONE = {"MPIR_CVAR_CH4_SHM_POSIX_IQUEUE_NUM_CELLS": "2"}


def mpi_environment(**changes):
    """An environment in which Open MPI 4 or 5, or MPICH, runs as root on more ranks than cores."""
    settings = dict(line.split("=", 1) for line in (ROOT / "tests/mpi.env").read_text().split())
    return {**os.environ, **settings, **changes}


def start(command, *, ranks=1, cwd=None, env=None, **options):
    """Starts any program in a process group of its own, with its output captured as text."""
    launcher = ["mpirun", "-n", str(ranks)] if ranks > 1 else []
    streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen(
        [*launcher, *map(str, command)],
        cwd=cwd,
        env=mpi_environment(**({} if launcher else ALONE) | (env or {})),
        encoding="utf-8",
        errors="replace",
        start_new_session=True,
        **{**streams, **options},
    )


def finish(process, *, expect=0, timeout=300):
    """Waits for a process, and checks its exit code unless `expect` is None."""
    try:
        stdout, stderr = process.communicate(timeout=timeout)
    except BaseException:
        process.terminate()  # mpirun passes this on to its ranks; it cannot pass on a kill
        try:
            process.wait(timeout=5)
        finally:
            process.kill()
        raise
    assert expect in (None, process.returncode), (
        f"{shlex.join(process.args)} gave {process.returncode}, not {expect}\n{stdout}\n{stderr}"
    )
    return subprocess.CompletedProcess(process.args, process.returncode, stdout, stderr)


def run(*command, expect=0, timeout=300, **options):
    """Runs any program to its end."""
    return finish(start(command, **options), expect=expect, timeout=timeout)


@dataclass
class Knitsim:
    """`knitsim("run", case, "-o", "out", ranks=3, expect=75)`, in one working folder."""

    folder: Path

    def __call__(self, *arguments, **options):
        return run(PROGRAM, *arguments, **{"cwd": self.folder, **options})

    def start(self, *arguments, **options):
        return start([PROGRAM, *arguments], **{"cwd": self.folder, **options})

    def json(self, *arguments, **options):
        return json.loads(self(*arguments, "--json", **options).stdout)

    def relax(self, case, output="out", *arguments, **options):
        """Runs a case, and returns the run's folder."""
        self("run", case, "-o", output, *arguments, **options)
        return self.folder / output
