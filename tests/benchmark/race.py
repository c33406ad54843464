"""The minimiser against time stepping and against LAMMPS, on one core.

LAMMPS has one reach for all its beads, so the yarn here is the hard one.
"""

import json
import math
from functools import cache
from pathlib import Path

import numpy as np

from support import BUILD
from support.program import run

from .bead_chain import read_bead_chain
from .bench import Bench, Row, at_least, at_most, first_settled
from .lammps import MINIMISERS, Descent, Material, Peer


def _side(bench: Bench) -> int:
    return 6 if bench.quick else 30


def set_up_peer(bench: Bench, side: int) -> Peer:
    case = bench.tight_centre(side, hard=True)
    start = bench.relax(case, start="uniform", max_iterations=1)
    constants = json.loads(run(BUILD / "tests/print_material", case).stdout)
    material = Material(**constants, gap=start.summary["model"]["gap_mm"])
    return Peer(bench.folder / f"lammps-{side}", read_bead_chain(start.folder), material)


def _time_to(descent: Descent, width: float) -> float:
    first = first_settled(descent.width, width)
    return math.inf if first is None else float(descent.seconds[first])


def _best_minimiser(bench: Bench) -> str:
    """The first to reach the width of the lowest energy that any finds, on a small swatch."""
    peer = set_up_peer(bench, 4 if bench.quick else 10)
    bench.say("  LAMMPS: trying each minimiser")
    descents = {name: peer.minimise(name, 1 if bench.quick else 12) for name in MINIMISERS}
    width = min(descents.values(), key=lambda descent: descent.energy[-1]).width[-1]
    times = {name: _time_to(descent, width) for name, descent in descents.items()}
    bench.raw["lammps_trial_seconds"] = {k: t if t < math.inf else None for k, t in times.items()}
    return min(times, key=lambda name: times[name])


@cache
def _relax_with_lammps(bench: Bench) -> tuple[Peer, str, Descent]:
    minimiser = _best_minimiser(bench)
    peer = set_up_peer(bench, _side(bench))
    bench.say(f"  LAMMPS: {minimiser}")
    return peer, minimiser, peer.minimise(minimiser, 3 if bench.quick else 300)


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


def time_to_width(bench: Bench) -> list[Row]:
    side = _side(bench)
    case = bench.tight_centre(side, hard=True)
    width, seconds = _minimise_until_near(bench, case)
    stepping, arrived = _step_until_near(bench, case, width)
    _, minimiser, descent = _relax_with_lammps(bench)
    peer = _time_to(descent, descent.width[-1])
    drift = np.ptp(descent.width[descent.seconds >= descent.seconds[-1] / 2]) / descent.width[-1]
    bench.raw["lammps"] = {name: values[::50].tolist() for name, values in vars(descent).items()}
    return [
        Row(f"Time to within 1% of the converged width at {side} x {side}", f"{seconds:.3g} s"),
        at_least(
            "Speed over `dynamic` from the uniform start",
            stepping / seconds,
            100,
            detail=f"{stepping:.3g} s" + ("" if arrived else ", and it had not yet arrived"),
        ),
        at_least(f"Speed over LAMMPS's `{minimiser}`", peer / seconds, 20, detail=f"{peer:.3g} s"),
        Row(
            "Converged width of knitsim and of LAMMPS",
            f"{width:.1f} and {descent.width[-1]:.1f} mm; the latter moved {100 * drift:.2g}% "
            f"in the second half of its {descent.seconds[-1]:.0f} s",
        ),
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
    peer, minimiser, _ = _relax_with_lammps(bench)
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
