"""Hosts in namespaces of their own, on a switch that leads nowhere else."""

import math
import os
import signal
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from support.namespace import Namespace, namespace
from support.needs import need_programs, skip_unless_ci
from support.program import start

MTU = 65000  # large frames spare the switch, which shares the cores with the ranks


@dataclass
class Host:
    name: str
    inside: Namespace
    local: Path
    """The same path on every host, but a disk of its own."""
    system: subprocess.Popen[str] | None = None

    def boot(self, script: str, env: dict[str, str]) -> None:
        """All that the script starts is in one PID namespace, and ends with this process."""
        disks = f"mount -t tmpfs local {self.local} && mount -t tmpfs shm /dev/shm"
        self.inside("sh", "-c", f"{disks} && ip link set eth0 up")
        isolate = ["unshare", "--pid", "--mount-proc", "--kill-child"]
        command = [*self.inside.enter, *isolate, "bash", "-c", f"{script}; read"]
        self.system = start(command, env=env, stdin=subprocess.PIPE)

    def kill(self, *, silently: bool = False) -> None:
        """SIGKILL for all on it. Its peers see their connections close, unless the link goes
        first, as in a power cut."""
        if self.system is None:
            return
        if silently:
            self.inside("ip", "link", "set", "eth0", "down")
        pid = self.system.pid
        for first in Path(f"/proc/{pid}/task/{pid}/children").read_text().split():
            os.kill(int(first), signal.SIGKILL)
        self.system.communicate()
        self.system = None

    def bytes_sent(self) -> int:
        counters = Path(f"/proc/{self.inside.pid}/net/dev").read_text().split("eth0:")[1]
        return int(counters.split()[8])


@dataclass
class Network:
    hosts: dict[str, Host]
    switch: subprocess.Popen[str]

    def set_links(self, delay: float = 0, rate: float = math.inf) -> None:
        """The one-way delay in seconds, and the bytes a second of each link in each direction."""
        print(delay, rate, file=self.switch.stdin, flush=True)
        assert self.switch.stdout.readline() == "ready\n"


@contextmanager
def network(names: Sequence[str], home: Path) -> Iterator[Network]:
    """The hosts share all files but /dev/shm and `home`/local."""
    need_programs("ip")
    addresses = [f"192.0.2.{port + 1}" for port in range(len(names))]
    known = zip(["127.0.0.1", *addresses], ["localhost", *names], strict=True)
    (home / "hosts").write_text("".join(f"{address} {name}\n" for address, name in known))
    (home / "local").mkdir()
    with ExitStack() as stack:
        closet = stack.enter_context(namespace())
        spaces = [stack.enter_context(namespace()) for _ in names]
        program = [sys.executable, Path(__file__).with_name("switch.py"), len(names)]
        switch = start([*closet.enter, *program], stdin=subprocess.PIPE, stderr=None)
        stack.enter_context(switch)
        if switch.stdout.readline() != "ready\n":
            skip_unless_ci("needs tap devices")
        hosts = {}
        for port, (name, inside) in enumerate(zip(names, spaces, strict=True)):
            closet("ip", "link", "set", f"port{port}", "netns", inside.pid)
            steps = [
                f"echo {name} > /proc/sys/kernel/hostname",
                f"mount --bind {home}/hosts /etc/hosts",
                f"ip link set port{port} name eth0 address 02:00:00:00:00:{port:02x} mtu {MTU}",
                f"ip address add {addresses[port]}/24 dev eth0",
                "ip link set lo up",
            ]
            inside("sh", "-c", " && ".join(steps))
            hosts[name] = Host(name, inside, home / "local")
            stack.callback(hosts[name].kill)
        yield Network(hosts, switch)
