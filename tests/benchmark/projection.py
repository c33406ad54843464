"""Counts from many ranks on one machine, and what they imply for a cluster."""

import math
import time
from dataclasses import dataclass

from .bench import Bench, Row, Run, at_least

# The cluster that is assumed.
RANKS = 4096
SIDE = 10_000
LATENCY = 2e-6  # s a message
BANDWIDTH = 0.2e9  # bytes/s a rank: 100 Gbit/s shared by the 64 ranks of a node
MESSAGE_GROWTH = 8  # the home of a coarse hat hears from up to 60 ranks there, and 8 here


@dataclass(frozen=True)
class Traffic:
    """Of the busiest rank, for each force evaluation."""

    ranks: int
    stitches: float  # of the mean rank
    messages: float
    bytes: float
    reductions: float
    reduced_bytes: float


def traffic_of(run: Run) -> Traffic:
    summary = run.summary
    counts = (
        summary["per_rank"][name]["max"] / summary["force_evaluations"]
        for name in ("messages", "bytes", "reductions", "reduced_bytes")
    )
    return Traffic(summary["ranks"], summary["stitches"] / summary["ranks"], *counts)


def communication_seconds(fewer: Traffic, more: Traffic) -> float:
    """Of one evaluation on the cluster, with none of it hidden behind work.

    Halos grow as a part's edge, and reduced bytes with the ranks as they did between the two runs.
    """
    halo = more.bytes * math.sqrt(SIDE**2 / RANKS / more.stitches)
    slope = max(more.reduced_bytes - fewer.reduced_bytes, 0) / (more.ranks - fewer.ranks)
    reduced = more.reduced_bytes + slope * (RANKS - more.ranks)
    hops = MESSAGE_GROWTH * more.messages + 2 * math.log2(RANKS) * more.reductions
    return hops * LATENCY + (halo + 2 * reduced) / BANDWIDTH


def _counts(run: Run) -> Row:
    summary, busiest = run.summary, traffic_of(run)
    points = summary["per_rank"]["points"]
    return Row(
        f"Busiest of {busiest.ranks} ranks at {summary['wales']} x {summary['courses']}, "
        "a force evaluation",
        f"{busiest.messages:.0f} messages of {busiest.bytes / 1e3:,.0f} kB in all, "
        f"{busiest.reductions:.1f} reductions of {busiest.reduced_bytes / 1e3:.1f} kB, "
        f"{points['max'] / points['mean']:.2f} times the mean load",
    )


def _partition_cluster(bench: Bench) -> tuple[float, float]:
    """The imbalance of the real partition, and the time of `check`, which makes it serially."""
    started = time.perf_counter()
    size = f"chart.size=[{SIDE}, {SIDE}]"
    report = bench.knitsim.json("check", bench.tight_centre(50), "--ranks", RANKS, "--set", size)
    bench.raw["check"] = report
    seconds = time.perf_counter() - started
    return report["partition"]["most_stitches"] * RANKS / report["stitches"], seconds


def many_ranks(bench: Bench) -> list[Row]:
    small, large, fewer, more = (12, 16, 2, 4) if bench.quick else (200, 400, 16, 64)
    alone = bench.relax(bench.tight_centre(small))
    shared = bench.relax(bench.tight_centre(small), more)
    same = shared.summary["state_hash"] == alone.summary["state_hash"]
    # The first iterations rebuild their lists most often, so they overstate the traffic.
    counted = [bench.relax(bench.tight_centre(large), n, max_iterations=100) for n in (fewer, more)]

    evaluations = alone.summary["force_evaluations"]
    work = alone.summary["seconds"]["solve"] / small**2 * SIDE**2 / RANKS
    talk = evaluations * communication_seconds(*map(traffic_of, counted))
    imbalance, serial = _partition_cluster(bench)
    # Every rank repeats the coarse start, so the whole set-up of a larger share counts as serial.
    serial += alone.summary["seconds"]["setup"]
    seconds = work * imbalance + talk + serial
    return [
        Row(
            f"`state_hash` on {more} ranks and on one, at {small} x {small}",
            "the same" if same else "different",
            "the same",
            same,
        ),
        *map(_counts, [shared, *counted]),
        at_least(
            f"PROJECTION: efficiency of {SIDE**2:,} stitches on {RANKS:,} ranks",
            100 * work / seconds,
            80,
            "%",
            f"{work:.1f} s of work, {work * (imbalance - 1):.1f} s of imbalance, "
            f"{talk:.1f} s of messages, {serial:.1f} s of serial set-up",
        ),
    ]
