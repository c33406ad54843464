"""The minimiser against time stepping and against LAMMPS, on one core.

LAMMPS has one reach for all its beads, so the yarn here is the hard one.
"""

import json
import math
from functools import cache
from pathlib import Path

import h5py
import numpy as np
import yaml
from scipy.spatial import KDTree

from support import BUILD
from support.program import run

from .bead_chain import BeadChain, Integers, read_bead_chain
from .bench import Bench, Row, Run, at_least, at_most, first_settled
from .lammps import MINIMISERS, Descent, Material, Peer, Record

LAMMPS_SECONDS = 90  # for each minimiser; a row says how far the width still drifts


def _side(bench: Bench) -> int:
    return 6 if bench.quick else 30


def _uniform_start(bench: Bench, side: int) -> Run:
    return bench.relax(bench.tight_centre(side, hard=True), start="uniform", max_iterations=1)


def _first_beads(start: Path, chain: BeadChain) -> Integers:
    """history.csv's width is the spread of each stitch's first point. That of all the yarn is
    greater, since the selvedges hold more than their share of it."""
    with h5py.File(min((start / "frames").glob("[0-9]*.h5"))) as frame:
        nodes = frame["position"][:]
    with h5py.File(start / "result.h5") as result:
        first = result["stitches/first_node"][:]
    return np.asarray(KDTree(chain.position).query(nodes[first])[1], dtype=np.int64)


def set_up_peer(bench: Bench, side: int) -> Peer:
    start = _uniform_start(bench, side)
    case = bench.tight_centre(side, hard=True)
    constants = json.loads(run(BUILD / "tests/print_material", case).stdout)
    material = Material(**constants, gap=start.summary["model"]["gap_mm"])
    chain = read_bead_chain(start.folder)
    return Peer(bench.folder / f"lammps-{side}", chain, material, _first_beads(start.folder, chain))


def peers_case(bench: Bench, side: int) -> Path:
    """The start and the physics that LAMMPS has. Plates at a given gap press the bind-off too."""
    own = bench.tight_centre(side, hard=True)
    case = yaml.safe_load(own.read_text())
    case["yarn"]["set"] = 0
    gap = _uniform_start(bench, side).summary["model"]["gap_mm"]
    case |= {"model": {"grip": 0, "gap": f"{gap} mm"}, "solver": {"start": "uniform"}}
    path = own.with_stem(f"{own.stem}-as-lammps")
    path.write_text(yaml.safe_dump(case))
    return path


def _time_to(descent: Descent, width: float) -> float:
    first = first_settled(descent.width, width)
    return math.inf if first is None else float(descent.seconds[first])


def fastest(descents: dict[str, Descent]) -> tuple[str, Record]:
    """The first to settle at the width of the lowest energy that any has found."""
    width = float(min(descents.values(), key=lambda descent: descent.energy[-1]).width[-1])
    name = min(descents, key=lambda name: _time_to(descents[name], width))
    return name, Record(_time_to(descents[name], width), width)


@cache
def _relax_with_lammps(bench: Bench) -> tuple[Peer, dict[str, Descent]]:
    """Every minimiser runs at the real size, for as long as it could still be the fastest."""
    peer = set_up_peer(bench, _side(bench))
    descents: dict[str, Descent] = {}
    for name in MINIMISERS:
        bench.say(f"  LAMMPS: {name}")
        record = fastest(descents)[1] if descents else None
        descents[name] = peer.minimise(name, 1 if bench.quick else LAMMPS_SECONDS, record)
    return peer, descents


def _minimise_until_near(bench: Bench, case: Path) -> tuple[float, float]:
    """The converged width, and the time of a run that stops when it first stays within 1%."""
    history = bench.relax(case).columns("history.csv")
    width = float(history["width_mm"][-1])
    iteration = int(history["iteration"][first_settled(history["width_mm"], width)])
    return width, bench.relax(case, max_iterations=max(iteration, 1)).seconds


def _step_until_near(bench: Bench, case: Path, width: float) -> tuple[float, bool]:
    """Steps on in stages until the width has stayed within 1% for a fifth of the run.

    Returns the time at which it got there and True, or the time spent in vain and False.
    """
    steps, seconds = 1000, 0.0
    while True:
        solver = {"method": "dynamic", "max_iterations": steps}
        stage = bench.run(case, f"{case.stem}-dynamic", 1, solver)
        seconds += stage.summary["seconds"]["solve"]
        history = stage.columns("history.csv")
        first = first_settled(history["width_mm"], width)
        share = 1 if first is None else history["iteration"][first] / history["iteration"][-1]
        if share < 0.8 or stage.converged or seconds > (3 if bench.quick else 600):
            bench.raw["dynamic"] = stage.summary
            return float(share * seconds), first is not None
        steps += steps // 2


def _lammps_rows(bench: Bench, own_seconds: float) -> list[Row]:
    width, same_seconds = _minimise_until_near(bench, peers_case(bench, _side(bench)))
    _, descents = _relax_with_lammps(bench)
    winner, record = fastest(descents)
    best = descents[winner]
    drift = np.ptp(best.width[best.seconds >= best.seconds[-1] / 2]) / record.width
    bench.raw["lammps"] = {
        name: {key: values[:: 1 + values.size // 200].tolist() for key, values in vars(one).items()}
        for name, one in descents.items()
    }
    times = {name: _time_to(descent, record.width) for name, descent in descents.items()}
    return [
        at_least(
            f"Speed over LAMMPS's `{winner}`, each from its own start",
            record.seconds / own_seconds,
            200,
            detail=f"{own_seconds:.3g} and {record.seconds:.3g} s",
        ),
        at_least(
            "... both from the uniform start, on the same physics",
            record.seconds / same_seconds,
            10,
            detail=f"{same_seconds:.3g} and {record.seconds:.3g} s",
        ),
        at_most(
            "... and the difference between their converged widths",
            100 * abs(record.width / width - 1),
            2,
            "%",
            f"{width:.1f} and {record.width:.1f} mm; the latter moved {100 * drift:.2g}% "
            f"in the second half of its {best.seconds[-1]:.0f} s",
        ),
        Row(
            "LAMMPS's minimisers",
            ", ".join(
                f"`{name}` {seconds:.3g} s"
                if seconds < math.inf
                else f"`{name}` not there after {descents[name].seconds[-1]:.3g} s"
                for name, seconds in times.items()
            ),
        ),
    ]


def time_to_width(bench: Bench) -> list[Row]:
    side = _side(bench)
    case = bench.tight_centre(side, hard=True)
    width, seconds = _minimise_until_near(bench, case)
    stepping, arrived = _step_until_near(bench, case, width)
    return [
        Row(f"Time to within 1% of the converged width at {side} x {side}", f"{seconds:.3g} s"),
        at_least(
            "Speed over `dynamic` from the uniform start",
            stepping / seconds,
            100,
            detail=f"{stepping:.3g} s" + ("" if arrived else ", and it had not yet arrived"),
        ),
        *_lammps_rows(bench, seconds),
    ]


def _kernel_rows(bench: Bench, case: Path, lammps_step: float) -> list[Row]:
    """benchmark_forces gives its times in ns, and its operations, for each stitch."""
    program = BUILD / "tests/benchmark_forces"
    if not program.exists():
        return [Row("The force kernels", f"not measured: build {program.name}", met=False)]
    timed = bench.raw["kernels"] = json.loads(run(program, case, timeout=None).stdout)
    evaluation = timed["evaluation_ns"] / 1000
    gflops = timed["flops"] / timed["kernel_ns"]
    return [
        at_most(
            "One force evaluation, in LAMMPS steps",
            evaluation / lammps_step,
            1,
            detail=f"{evaluation:.2f} µs a stitch; the aim is 0.5",
        ),
        at_least(
            "Speed of a force evaluation over the scalar reference, on the same segment pairs",
            timed["reference_ns"] / timed["evaluation_ns"],
            10,
            detail=f"{timed['reference_ns'] / timed['kernel_ns']:.1f} for the kernels alone",
        ),
        Row(
            "One force evaluation that also remakes every list",
            f"{timed['relisting_evaluation_ns'] / 1000:.2f} µs a stitch",
        ),
        Row(
            "The kernels' share of the core's peak",
            f"{gflops / timed['peak_gflops']:.0%} of {timed['peak_gflops']:.0f} GFLOP/s",
        ),
    ]


def evaluation_cost(bench: Bench) -> list[Row]:
    side = _side(bench)
    peer, descents = _relax_with_lammps(bench)
    minimiser, _ = fastest(descents)
    step = 1e6 * min(peer.step_seconds(minimiser, 300) for _ in range(3)) / side**2
    summary = bench.relax(bench.tight_centre(side, hard=True)).summary
    whole = 1e6 * summary["seconds"]["solve"] / summary["force_evaluations"] / side**2
    return [
        Row(f"One LAMMPS step at {side} x {side}", f"{step:.2f} µs a stitch"),
        *_kernel_rows(bench, bench.tight_centre(side, hard=True), step),
        Row(
            "The whole solve, for each force evaluation",
            f"{whole:.2f} µs a stitch, or {whole / step:.2f} LAMMPS steps",
        ),
    ]
