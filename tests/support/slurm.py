"""A real SLURM cluster of one node, on the loopback of a private network."""

import os
import subprocess
import tempfile
import time
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from support import ROOT
from support.namespace import Namespace, namespace
from support.needs import need_programs
from support.program import PROGRAM, start
from support.runs import wait_until

CONFIGURATION = """\
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
SlurmctldPort=16817
SlurmdPort=16818
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=root
AuthType=auth/munge
AuthInfo=socket={home}/munge.sock,cred_expire=10
StateSaveLocation={home}/state
SlurmdSpoolDir={home}/spool
SlurmctldPidFile={home}/slurmctld.pid
SlurmdPidFile={home}/slurmd.pid
SlurmctldLogFile={home}/slurmctld.log
SlurmdLogFile={home}/slurmd.log
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
ReturnToService=2
MailProg=/bin/true
NodeName=localhost NodeAddr=127.0.0.1 CPUs=16 RealMemory=8000
PartitionName=all Nodes=ALL Default=YES State=UP
"""

# The daemons descend from the first process of a PID namespace, so none can outlive it.
DAEMONS = """\
munged --force --key-file="$0/munge.key" --socket="$0/munge.sock" --pid-file="$0/munge.pid" \
    --log-file="$0/munge.log" --seed-file="$0/munge.seed" && slurmctld -c && slurmd -N localhost
read _
"""


@dataclass
class Cluster:
    inside: Namespace
    environment: dict

    def __call__(self, *command, env=None, **options):
        return self.inside(*command, env={**self.environment, **(env or {})}, **options).stdout

    def submit(self, script, *arguments, folder, flags=(), env=None):
        """Returns the job's id. Its output goes to job.log in the folder."""
        place = [f"--chdir={folder}", "--output=job.log"]
        command = ["sbatch", "--parsable", *place, *flags, ROOT / "jobs" / script, *arguments]
        return self(*command, env=env).strip()

    def describe(self, job):
        words = self("scontrol", "show", "job", job).split()
        return dict(word.split("=", 1) for word in words if "=" in word)

    def start_now(self, job):
        """Skips the pause that SLURM makes after a requeue."""
        time.sleep(2)  # a start in the very second of the requeue fails
        self("scontrol", "update", f"JobId={job}", "StartTime=now", expect=None)

    def wait_for_end(self, job):
        def ended():
            facts = self.describe(job)
            if facts["JobState"] == "PENDING" and facts["Reason"] == "BeginTime":
                self.start_now(job)
            return facts["JobState"] in ("COMPLETED", "FAILED", "CANCELLED", "TIMEOUT") and facts

        return wait_until(ended, pause=0.5)


@contextmanager
def cluster():
    need_programs("slurmctld", "slurmd", "sbatch", "munged", "ip")
    with ExitStack() as stack:
        inside = stack.enter_context(namespace())
        home = Path(stack.enter_context(tempfile.TemporaryDirectory()))  # sockets need short paths
        (home / "slurm.conf").write_text(CONFIGURATION.format(home=home))
        (home / "munge.key").write_bytes(os.urandom(128))
        (home / "munge.key").chmod(0o600)
        inside("ip", "link", "set", "lo", "up")
        inside("ip", "address", "add", "127.0.0.2/8", "dev", "lo")  # or no name resolves
        slurm = Cluster(inside, {"SLURM_CONF": str(home / "slurm.conf"), "KNITSIM": str(PROGRAM)})
        enter = ["nsenter", f"--target={inside.pid}", "--net"]
        isolate = ["unshare", "--pid", "--mount-proc", "--kill-child"]
        command = [*enter, *isolate, "sh", "-c", DAEMONS, home]
        stack.enter_context(start(command, env=slurm.environment, stdin=subprocess.PIPE))
        wait_until(lambda: slurm("sinfo", "--noheader", "--format=%t", expect=None) == "idle\n")
        yield slurm
