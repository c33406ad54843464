"""A real SLURM cluster: a head and four nodes, with MPI over TCP between them.

with slurm.cluster() as four:
    four.network.set_links(delay=0.002, rate=100e6)
    four.run(PROGRAM, "run", case, "-o", "out", folder=folder)
"""

import os
import subprocess
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from support import ROOT
from support.needs import need_programs
from support.network import Network, network
from support.program import PROGRAM
from support.runs import wait_until

NODES = ("node1", "node2", "node3", "node4")
ENDS = ("COMPLETED", "FAILED", "CANCELLED", "TIMEOUT", "NODE_FAIL")

CONFIGURATION = """\
ClusterName=test
SlurmctldHost=head
SlurmUser=root
AuthType=auth/munge
AuthInfo=socket={home}/local/munge.sock,cred_expire=10
StateSaveLocation={home}/state
SlurmdSpoolDir={home}/local/spool
TmpFS={home}/local
SlurmctldPidFile={home}/local/slurmctld.pid
SlurmdPidFile={home}/local/slurmd.pid
SlurmctldLogFile={home}/head.log
SlurmdLogFile={home}/%n.log
SlurmdTimeout={slurmd_timeout}
KillWait=2
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
ReturnToService=2
MailProg=/bin/true
NodeName=node[1-4] CPUs=4 RealMemory=8000
PartitionName=all Nodes=ALL Default=YES State=UP
"""

MUNGED = """\
munged --force --key-file={home}/munge.key --socket={home}/local/munge.sock \
--pid-file={home}/local/munge.pid --log-file={home}/local/munge.log \
--seed-file={home}/local/munge.seed"""

OVER_TCP = {
    "OMPI_MCA_btl": "self,vader,tcp",
    "OMPI_MCA_btl_tcp_if_include": "eth0",
    "OMPI_MCA_oob_tcp_if_include": "eth0",
    "OMPI_MCA_mpi_yield_when_idle": "1",
}

Word = str | int | Path


@dataclass
class Cluster:
    network: Network
    home: Path

    @property
    def environment(self) -> dict[str, str]:
        paths = {"SLURM_CONF": self.home / "slurm.conf", "TMPDIR": self.home / "local"}
        return {"KNITSIM": str(PROGRAM), **OVER_TCP, **{k: str(v) for k, v in paths.items()}}

    def on_head(
        self, *command: Word, env: dict[str, str] | None = None, **options: Any
    ) -> subprocess.CompletedProcess[str]:
        """Takes the `expect` and `timeout` of `program.run`."""
        head = self.network.hosts["head"]
        return head.inside(*command, env={**self.environment, **(env or {})}, **options)

    def __call__(self, *command: Word, **options: Any) -> str:
        return self.on_head(*command, **options).stdout

    def run(
        self, *command: Word, folder: Path, nodes: int = 4, mpi: str = "pmix", **options: Any
    ) -> subprocess.CompletedProcess[str]:
        """Runs a command with one rank on each node, and waits for it."""
        shape = [f"--nodes={nodes}", "--ntasks-per-node=1", f"--chdir={folder.resolve()}"]
        srun = ["env", "SLURM_PMIX_FENCE=ring", "srun"]  # relax.sbatch says why
        return self.on_head(*srun, f"--mpi={mpi}", *shape, *command, **options)

    def submit(
        self,
        script: str | Path,
        *arguments: Word,
        folder: Path,
        flags: Sequence[str] = (),
        env: dict[str, str] | None = None,
    ) -> str:
        """Returns the job's id. Its output goes to job.log in the folder."""
        place = [f"--chdir={folder}", "--output=job.log"]
        command = ["sbatch", "--parsable", *place, *flags, ROOT / "jobs" / script, *arguments]
        return self(*command, env=env).strip()

    def describe(self, job: str) -> dict[str, str]:
        words = self("scontrol", "show", "job", job).split()
        return dict(word.split("=", 1) for word in words if "=" in word)

    def start_now(self, job: str) -> None:
        """Skips the pause that SLURM makes after a requeue."""
        time.sleep(2)  # a start in the very second of the requeue fails
        self("scontrol", "update", f"JobId={job}", "StartTime=now", expect=None)

    def wait_for_requeue(self, job: str, timeout: float = 300) -> None:
        def waits():
            state = self.describe(job)["JobState"]
            assert state not in ENDS, f"the job is {state}"
            return state == "PENDING"

        wait_until(waits, pause=0.2, timeout=timeout)

    def wait_for_end(self, job: str, timeout: float = 300) -> dict[str, str]:
        def ended():
            facts = self.describe(job)
            if facts["JobState"] == "PENDING" and facts["Reason"] == "BeginTime":
                self.start_now(job)
            return facts["JobState"] in ENDS and facts

        try:
            return wait_until(ended, pause=0.5, timeout=timeout)
        except AssertionError as fault:
            log = (self.home / "head.log").read_text()[-6000:]
            raise AssertionError(f"{self.describe(job)}\n{self.states()}\n{log}") from fault

    def declare_down(self, node: str) -> None:
        """What SLURM does by itself after `slurmd_timeout`.

        So soon, a last reply may still return the node to service. Draining outlasts that.
        """
        for state in "DRAIN", "DOWN":
            self("scontrol", "update", f"NodeName={node}", f"State={state}", "Reason=No answer")

    def states(self) -> list[str]:
        return self("sinfo", "--noheader", "--Node", "--format=%t", expect=None).split()

    def boot(self) -> None:
        """Starts the hosts that are not running."""
        for name, host in self.network.hosts.items():
            if host.system is None:
                daemon = "slurmd -b" if name in NODES else "slurmctld -c"
                host.boot(f"{MUNGED.format(home=self.home)} && {daemon}", self.environment)
                wait_until(self.states, pause=0.1)
                if name in NODES:
                    self("scontrol", "update", f"NodeName={name}", "State=UNDRAIN", expect=None)

    def clear(self) -> None:
        """Makes every node idle, whatever a test has done."""
        self.boot()
        self.network.set_links()
        self("scancel", "--partition=all")
        wait_until(lambda: self.states() == ["idle"] * len(NODES), pause=0.1)


@contextmanager
def cluster(slurmd_timeout: int = 300) -> Iterator[Cluster]:
    """SLURM gives a node up after `slurmd_timeout` seconds of silence. 300 is its own default."""
    need_programs("slurmctld", "slurmd", "sbatch", "munged")
    with tempfile.TemporaryDirectory() as name:  # sockets need short paths
        home = Path(name)
        settings = CONFIGURATION.format(home=home, slurmd_timeout=slurmd_timeout)
        (home / "slurm.conf").write_text(settings)
        (home / "munge.key").write_bytes(os.urandom(128))
        (home / "munge.key").chmod(0o600)
        with network(["head", *NODES], home) as hosts:
            running = Cluster(hosts, home)
            running.clear()
            yield running
