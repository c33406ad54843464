"""Private Linux namespaces, in which a test has a disk or a network of its own."""

import os
import shutil
import subprocess
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from support.needs import need_programs, skip_unless_ci
from support.program import run

KINDS = ("--mount", "--net", "--uts", "--ipc")


@dataclass
class Namespace:
    pid: int

    @property
    def enter(self):
        """The words that put a command inside."""
        return ["nsenter", f"--target={self.pid}", *KINDS]

    def __call__(self, *command, **options):
        return run(*self.enter, *command, **options)


@contextmanager
def namespace():
    """Its network has only loopback, and its mounts and its host name end with it."""
    need_programs("unshare", "nsenter")
    holder = subprocess.Popen(
        ["unshare", *KINDS, "sh", "-c", "echo ready; read _"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
    )
    with holder:
        if holder.stdout.readline() != b"ready\n":
            skip_unless_ci("needs the right to make namespaces, which root has")
        yield Namespace(holder.pid)


@dataclass
class Disk:
    inside: Namespace
    mount_point: Path

    @property
    def path(self):
        """Where processes outside the namespace find it."""
        return Path(f"/proc/{self.inside.pid}/root{self.mount_point}")

    def fill(self, leaving):
        ballast = self.path / "ballast"
        ballast.unlink(missing_ok=True)
        with ballast.open("wb") as file:
            os.posix_fallocate(file.fileno(), 0, shutil.disk_usage(self.path).free - leaving)

    def free(self):
        (self.path / "ballast").unlink()

    def remount(self, mode):
        self.inside("mount", "-o", f"remount,{mode}", self.mount_point)


@contextmanager
def small_disk(mount_point, size="32m"):
    mount_point.mkdir()
    with namespace() as inside:
        inside("mount", "-t", "tmpfs", "-o", f"size={size}", "small", mount_point)
        yield Disk(inside, mount_point)
