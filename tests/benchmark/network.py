"""The time that a rank's messages take, and a trial of that formula on four nodes."""

import math
from dataclasses import dataclass
from typing import Any

from support import slurm
from support.files import read_summary
from support.program import PROGRAM

from .bench import Bench, Row, at_most


@dataclass(frozen=True)
class Traffic:
    """Of the busiest rank."""

    exchanges: float
    messages: float
    bytes: float  # in the busier direction
    reductions: float
    reduced_bytes: float


def traffic_of(summary: dict[str, Any], prefix: str = "") -> Traffic:
    """While solving; or, with the prefix `other_`, in set-up and output."""

    def most(name: str) -> float:
        return float(summary["per_rank"][prefix + name]["max"])

    volume = max(most("bytes"), most("received_bytes"))
    return Traffic(
        most("exchanges"), most("messages"), volume, most("reductions"), most("reduced_bytes")
    )


@dataclass(frozen=True)
class Link:
    latency: float  # s, one way
    bandwidth: float  # bytes/s for each rank
    overhead: float = 0  # s that a message costs its sender

    def seconds(self, traffic: Traffic, ranks: int) -> float:
        """With none of it hidden behind work. The messages of an exchange travel side by side."""
        hops = traffic.exchanges + math.log2(ranks) * traffic.reductions
        volume = traffic.bytes + 2 * traffic.reduced_bytes
        return hops * self.latency + traffic.messages * self.overhead + volume / self.bandwidth


TRIALS = (Link(2e-3, math.inf), Link(5e-3, math.inf), Link(2e-3, 4e6))


def delayed_links(bench: Bench) -> list[Row]:
    """Only the time that the link adds is compared, so the work cannot flatter the formula."""
    side = 12 if bench.quick else 64
    case = bench.tight_centre(side)
    with slurm.cluster() as four:

        def relax(name: str, link: Link) -> dict[str, Any]:
            bench.say(f"  four nodes: {name}")
            four.network.set_links(link.latency, link.bandwidth)
            four.run(PROGRAM, "run", case, "-o", name, folder=bench.folder)
            bench.raw[name] = read_summary(bench.folder / name)
            return read_summary(bench.folder / name)

        plain = relax("no-delay", Link(0, math.inf))
        rows = []
        for number, link in enumerate(TRIALS[:1] if bench.quick else TRIALS):
            added = relax(f"delay-{number}", link)["seconds"]["total"] - plain["seconds"]["total"]
            expected = sum(link.seconds(traffic_of(plain, part), 4) for part in ("", "other_"))
            rate = f" and {link.bandwidth / 1e6:g} MB/s" if link.bandwidth < math.inf else ""
            rows.append(
                at_most(
                    f"Error in the time added by links of {link.latency * 1e3:g} ms{rate}, "
                    f"at {side} x {side}",
                    100 * abs(expected / added - 1),
                    25,
                    "%",
                    f"{expected:.1f} s for {added:.1f} s, on {plain['seconds']['total']:.1f} s",
                )
            )
    return rows
