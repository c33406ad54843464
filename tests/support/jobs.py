"""Looking into batch jobs, and standing in for the programs that they call."""

import re
from pathlib import Path


def log_of(folder):
    return (folder / "job.log").read_text()


def lock_holder(folder):
    """The process id of the rank that has a run's folder."""
    inode = (folder / ".knitsim-lock").stat().st_ino
    return int(re.search(rf"FLOCK .* (\d+) \S+:{inode} ", Path("/proc/locks").read_text())[1])


def write_mock(folder, name, script):
    path = folder / name
    path.write_text(f"#!/bin/sh\n{script}\n")
    path.chmod(0o755)
    return str(path)
