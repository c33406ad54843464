"""Counts from many ranks on one machine, and what they imply for a whole run on a cluster."""

import json
import re
import resource
from dataclasses import astuple, dataclass, replace
from pathlib import Path
from typing import Any

import h5py

from support import BUILD
from support.files import folder_bytes, read_summary
from support.program import PROGRAM, run
from support.runs import checkpoints, frames

from .bench import NOT_CONVERGED, Bench, Row, at_least
from .network import Link, Traffic, traffic_of

# The cluster that is assumed.
SIDE, RANKS, RANKS_A_NODE, WRITERS = 10_000, 4096, 64, 512
NODE_BANDWIDTH = 12.5e9  # bytes/s: 100 Gbit/s
LINK = Link(latency=2e-6, bandwidth=NODE_BANDWIDTH / RANKS_A_NODE, overhead=2e-6)
WITHIN_A_NODE = 2e9  # bytes/s a rank
MESSAGE_GROWTH = 8  # the home of a coarse hat hears from up to 60 ranks there, and 8 here
BLOCK_TABLES = 8  # that are summed over all ranks, with 8 bytes a block

# Its file system.
FILE_SYSTEM = 100e9  # bytes/s, written or read
WRITER = 1e9  # bytes/s that one writer hashes and hands to the kernel
STRIPE = 2**20  # bytes
OPENS = 50_000  # a second, in all
READ_LATENCY = 0.5e-3  # s a call

Summary = dict[str, Any]


@dataclass(frozen=True)
class Files:
    """What the whole run asks of the file system. Bytes are for each stitch."""

    early: float  # the meshes and all but the last frame, which drain during the solve
    closing: float  # the last frame, the checkpoint and the result
    read: float  # from the disk: the parts of the result that are measured and drawn
    reads: float  # calls of the busiest rank
    opens: float
    datasets: int  # of each of which rank 0 takes a stripe's worth, at its two ends

    def seconds(self, rate: float, solving: float) -> float:
        early, closing, read = (SIDE**2 * size for size in (self.early, self.closing, self.read))
        # A byte is sent to its writer, written, and read back from the cache while it drains.
        handing_over = 1 / (RANKS * LINK.bandwidth) + 2 / (WRITERS * WRITER)
        return (
            early * handing_over
            + max(early / rate - solving, 0)
            + closing * max(handing_over, 1 / rate)
            + self.datasets * 2 * STRIPE / WRITER
            + read / rate
            + self.reads * READ_LATENCY
            + self.opens / OPENS
        )


def _relax(bench: Bench, side: int, ranks: int, iterations: int = 20_000) -> Path:
    """With the output that the projected fabric has by default."""
    name = f"whole-{side}-ranks={ranks}"
    bench.say(f"  knitsim: {name}")
    keys = [f"--set=solver.max_iterations={iterations}", "--set=output.detail=light"]
    out = bench.knitsim.relax(
        bench.tight_centre(side), name, *keys, ranks=ranks, expect=None, timeout=None
    )
    bench.raw[name] = read_summary(out)
    return out


def _cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def _set_up(bench: Bench, side: int, ranks: int) -> Summary:
    size = f"chart.size=[{side}, {side}]"
    program = BUILD / "tests/time_setup"
    facts = json.loads(run(program, bench.tight_centre(50), ranks, RANKS_A_NODE, size).stdout)
    bench.raw[f"set-up-{side}"] = facts
    return dict(facts)


def _count_large_datasets(path: Path, stitches: int) -> int:
    sizes: list[int] = []
    with h5py.File(path) as file:
        file.visititems(lambda _, item: sizes.append(getattr(item, "size", 0)))
    return sum(size >= stitches for size in sizes)


def _trace_files(bench: Bench, alone: Path) -> Files:
    """Reads are counted on a strip so long that, as there, the preview draws only specks."""
    wales, courses, ranks = (8, 30, 3) if bench.quick else (100, 8000, 32)
    out, logs = bench.folder / "traced", bench.folder / "calls"
    logs.mkdir()
    strace = ["strace", "-ff", "-y", "-s0", "--seccomp-bpf", "--trace=openat,pread64"]
    keys = [f"chart.size=[{wales}, {courses}]", "solver.max_iterations=3", "output.every=1"]
    keys += ["output.detail=light"]
    command = [PROGRAM, "run", bench.tight_centre(50), "-o", out, *(f"--set={k}" for k in keys)]
    options = {"ranks": ranks, "env": {"KNITSIM_WRITERS": "2"}, "timeout": None}
    run(*strace, "-o", logs / "rank", *command, expect=NOT_CONVERGED, **options)
    texts = [text for log in logs.iterdir() if str(out) in (text := log.read_text())]
    reads = [re.findall(r"pread64\(\d+<.*/result\.h5>.* = (\d+)", text) for text in texts]
    # Rank 0 opens most, then the other writer, and then the rest.
    opens = sorted(len(re.findall(rf'openat\(.*"{re.escape(str(out))}', text)) for text in texts)

    stitches = read_summary(alone)["stitches"]
    last = [
        checkpoints(alone)[-1],
        alone / "result.h5",
        frames(alone)[-1],
        frames(alone, "light")[-1],
    ]
    closing = sum(path.stat().st_size for path in last) / stitches
    return Files(
        early=folder_bytes(alone, "**/*.h5") / stitches - closing,
        closing=closing,
        read=sum(int(size) for calls in reads for size in calls) / (wales * courses),
        reads=max(map(len, reads)),
        opens=WRITERS * opens[-2] + (RANKS - WRITERS) * opens[0],
        datasets=sum(_count_large_datasets(path, stitches) for path in alone.rglob("*.h5")),
    )


def _each_evaluation(summary: Summary) -> Traffic:
    return Traffic(*(n / summary["force_evaluations"] for n in astuple(traffic_of(summary))))


def _solving_seconds(fewer: Summary, more: Summary, here: Summary, there: Summary) -> list[float]:
    """Of one evaluation's messages: with the halos inside a node kept there, and with none so.

    Halos grow as the borders, and reduced bytes with the ranks as they did between the two runs.
    """
    few, many = _each_evaluation(fewer), _each_evaluation(more)
    slope = max(many.reduced_bytes - few.reduced_bytes, 0) / (more["ranks"] - fewer["ranks"])
    rest = replace(
        many,
        bytes=0,
        messages=MESSAGE_GROWTH * many.messages,
        reduced_bytes=many.reduced_bytes + slope * (RANKS - more["ranks"]),
    )
    of_rank, of_node = (
        many.bytes * there[border] / here["rank_border"]
        for border in ("rank_border", "node_border")
    )
    halos = of_node / NODE_BANDWIDTH + of_rank / WITHIN_A_NODE, of_rank / LINK.bandwidth
    return [LINK.seconds(rest, RANKS) + halo for halo in halos]


def _other_seconds(smaller: Summary, larger: Summary, blocks: int) -> float:
    """Of the messages of set-up and output, but for the stripes. Sums by line grow as the side."""
    small, large = traffic_of(smaller, "other_"), traffic_of(larger, "other_")
    slope = max(large.reduced_bytes - small.reduced_bytes, 0) / (larger["wales"] - smaller["wales"])
    reduced = large.reduced_bytes + slope * (SIDE - larger["wales"]) + BLOCK_TABLES * 8 * blocks
    messages = MESSAGE_GROWTH * large.messages
    return LINK.seconds(replace(large, bytes=0, messages=messages, reduced_bytes=reduced), RANKS)


def _counts(summary: Summary) -> Row:
    busiest, points = _each_evaluation(summary), summary["per_rank"]["points"]
    return Row(
        f"Busiest of {summary['ranks']} ranks at {summary['wales']} x {summary['courses']}, "
        "a force evaluation",
        f"{busiest.exchanges:.1f} exchanges with {busiest.messages:.0f} messages of "
        f"{busiest.bytes / 1e3:,.0f} kB in all, {busiest.reductions:.1f} reductions of "
        f"{busiest.reduced_bytes / 1e3:.1f} kB, {points['max'] / points['mean']:.2f} times the "
        "mean load",
    )


def many_ranks(bench: Bench) -> list[Row]:
    tiny, small, large, fewer, more = (8, 12, 16, 2, 4) if bench.quick else (50, 200, 400, 16, 64)
    before = _cpu_seconds()
    alone = _relax(bench, large, 1)
    # Processor time, so that waiting for this machine's disk does not count as work.
    work = (_cpu_seconds() - before) / large**2 * SIDE**2 / RANKS
    shared = read_summary(_relax(bench, small, more))
    same = shared["state_hash"] == bench.relax(bench.tight_centre(small)).summary["state_hash"]
    # The first iterations rebuild their lists most often, so they overstate the traffic.
    counted = [read_summary(_relax(bench, large, n, iterations=100)) for n in (fewer, more)]
    here, there = _set_up(bench, large, more), _set_up(bench, SIDE, RANKS)

    uneven = work * (there["most_stitches"] * RANKS / SIDE**2 - 1)
    # All the output of a swatch, whose preview has as many pixels, stands for rank 0's own share.
    serial = there["start_seconds"] + there["partition_seconds"]
    serial += read_summary(_relax(bench, tiny, 1))["seconds"]["output"]
    talk, remote_talk = (
        read_summary(alone)["force_evaluations"] * seconds
        + _other_seconds(shared, counted[-1], there["blocks"])
        for seconds in _solving_seconds(*counted, here, there)
    )
    files = _trace_files(bench, alone)

    def efficiency(rate: float = FILE_SYSTEM, messages: float = talk) -> float:
        return 100 * work / (work + uneven + serial + messages + files.seconds(rate, work))

    return [
        Row(
            f"`state_hash` on {more} ranks and on one, at {small} x {small}",
            "the same" if same else "different",
            "the same",
            same,
        ),
        *map(_counts, counted),
        Row(
            "Bytes a stitch that a whole run writes, and reads from the disk",
            f"{files.early + files.closing:,.0f} ({files.closing:,.0f} at the end); "
            f"{files.read:,.0f}",
        ),
        at_least(
            f"PROJECTION: efficiency of {SIDE**2:,} stitches on {RANKS:,} ranks, from the case to "
            f"the last file, at {FILE_SYSTEM / 1e9:g} GB/s",
            efficiency(),
            70,
            "%",
            f"{work:.1f} s of work, {uneven:.1f} s of imbalance, {serial:.1f} s serial, "
            f"{talk:.1f} s of messages, {files.seconds(FILE_SYSTEM, work):.1f} s of files",
        ),
        Row(
            "... at 20, 50, 200 and 500 GB/s",
            ", ".join(f"{efficiency(rate * 1e9):.0f}%" for rate in (20, 50, 200, 500)),
        ),
        Row("... if every halo crossed the network", f"{efficiency(messages=remote_talk):.0f}%"),
    ]
