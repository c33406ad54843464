"""An Ethernet switch over tap devices, which can delay frames where the kernel has no netem.

    switch.py PORTS

It makes the devices port0, port1... in its own network namespace, and says "ready". Port N serves
the address 02:00:00:00:00:N. Each line of input, `DELAY RATE`, sets the one-way delay in seconds
and each link's bytes a second, and is answered by "ready". It ends with its input.
"""

import fcntl
import heapq
import itertools
import math
import os
import select
import struct
import sys
import time
from contextlib import suppress

TUNSETIFF, IFF_TAP, IFF_NO_PI = 0x400454CA, 0x0002, 0x1000
LARGEST_FRAME = 1 << 16


def open_tap(name: str) -> int:
    tap = os.open("/dev/net/tun", os.O_RDWR)
    fcntl.ioctl(tap, TUNSETIFF, struct.pack("16sH22x", name.encode(), IFF_TAP | IFF_NO_PI))
    return tap


class Switch:
    def __init__(self, ports: int) -> None:
        self.taps = [open_tap(f"port{port}") for port in range(ports)]
        self.delay, self.rate = 0.0, math.inf
        self.sends_until, self.receives_until = [0.0] * ports, [0.0] * ports
        self.held: list[tuple[float, int, int, bytes]] = []
        self.serial = itertools.count()

    def accept(self, source: int) -> None:
        """A frame waits for the sender's link and for the receiver's, which work side by side."""
        frame = os.read(self.taps[source], LARGEST_FRAME)
        on_wire = len(frame) / self.rate
        begins = max(time.monotonic(), self.sends_until[source])
        self.sends_until[source] = begins + on_wire
        is_broadcast = frame[0] & 1
        for port in range(len(self.taps)):
            if port != source and (is_broadcast or port == frame[5]):
                due = max(begins + self.delay, self.receives_until[port]) + on_wire
                self.receives_until[port] = due
                heapq.heappush(self.held, (due, next(self.serial), port, frame))

    def deliver(self) -> float | None:
        """Returns the time until the next frame is due."""
        while self.held:
            if (wait := self.held[0][0] - time.monotonic()) > 0:
                return wait
            _, _, port, frame = heapq.heappop(self.held)
            with suppress(OSError):  # its link is down
                os.write(self.taps[port], frame)
        return None

    def serve(self) -> None:
        print("ready", flush=True)
        while True:
            readable, _, _ = select.select([0, *self.taps], [], [], self.deliver())
            for source in readable:
                if source != 0:
                    self.accept(self.taps.index(source))
                elif line := sys.stdin.readline():
                    self.delay, self.rate = map(float, line.split())
                    print("ready", flush=True)
                else:
                    return


if __name__ == "__main__":
    with suppress(PermissionError):  # or a frame would also wait for a free core
        os.sched_setscheduler(0, os.SCHED_FIFO, os.sched_param(1))
    Switch(int(sys.argv[1])).serve()
