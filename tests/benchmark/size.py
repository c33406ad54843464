"""How the work, the time and the memory grow with the fabric, and fall with the ranks."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np

from support import ROOT
from support.files import write_case

from .bench import Bench, Row, Run, at_least, at_most


def _sides(bench: Bench) -> tuple[int, int, int, int]:
    return (6, 8, 12, 16) if bench.quick else (50, 100, 200, 400)


def _microseconds_a_stitch(run: Run) -> float:
    return 1e6 * run.seconds / int(run.summary["stitches"])


def _effort(run: Run) -> str:
    ending = "" if run.converged else ", NOT converged"
    return f"{run.summary['force_evaluations']:,} force evaluations, {run.seconds:,.1f} s{ending}"


def growth(bench: Bench) -> list[Row]:
    sides = _sides(bench)
    runs = [bench.relax(bench.tight_centre(side)) for side in sides]
    first, last = (run.summary["force_evaluations"] for run in (runs[0], runs[-1]))
    span = f"{sides[-1]} x {sides[-1]} over {sides[0]} x {sides[0]}"
    costs = [_microseconds_a_stitch(run) for run in runs]

    strict = bench.relax(bench.tight_centre(sides[2]), ranks=2, tolerance_scale=0.01)
    usual, exact = (run.columns("widths.csv")["width_mm"] for run in (runs[2], strict))
    return [
        *(
            Row(f"{side} x {side}, one rank", _effort(run), "converges", run.converged)
            for side, run in zip(sides, runs, strict=True)
        ),
        at_most(f"Force evaluations, {span}", last / first, 1.5),
        at_most(f"Force evaluations at {sides[-1]} x {sides[-1]}", last, 1000),
        at_most(
            f"Time a stitch, {span}",
            costs[-1] / costs[0],
            2,
            detail=f"{costs[-1]:,.0f} and {costs[0]:,.0f} µs",
        ),
        at_most(
            f"Most that `tolerance_scale: 0.01` moves a width at {sides[2]} x {sides[2]}",
            100 * float(np.max(np.abs(usual / exact - 1))),
            1,
            "%",
            _effort(strict),
        ),
    ]


def speed_up(bench: Bench) -> list[Row]:
    """Best of three turns: a busy host slows either core, and two ranks wait for the slower."""
    side = _sides(bench)[2]
    case = bench.tight_centre(side)

    def seconds(name: str, ranks: int = 1) -> float:
        return bench.run(case, f"{case.stem}-{name}", ranks, {}).seconds

    turns = bench.raw["turns"] = []
    for turn in range(3):
        with ThreadPoolExecutor() as threads:
            side_by_side = max(threads.map(seconds, (f"left-{turn}", f"right-{turn}")))
        turns.append((seconds(f"one-{turn}"), seconds(f"two-{turn}", 2), side_by_side))
    one, two, side_by_side = np.min(turns, axis=0)
    detail = f"{one:,.1f} and {two:,.1f} s"
    return [
        Row(f"Speed of two ranks over one at {side} x {side}", f"{one / two:.2f} ({detail})"),
        at_least("... against that of two separate runs at once", 50 * side_by_side / two, 95, "%"),
    ]


def memory(bench: Bench) -> list[Row]:
    side = _sides(bench)[-1]
    case = bench.tight_centre(side)
    used = bench.relax(case).summary["peak_memory_bytes"]
    predicted = bench.knitsim.json("check", case)["memory_bytes"]
    # A peak covers set-up and output, and a few iterations touch all that the solver holds.
    teams = (1, 2, 4) if bench.quick else (1, 2, 4, 8)
    peaks = [
        bench.relax(case, ranks, max_iterations=30).summary["per_rank"]["peak_memory_bytes"]["max"]
        for ranks in teams
    ]
    structures = []
    for name, rows in (("jersey", ["k"]), ("seed", ["kp", "pk"])):
        plain = write_case(bench.folder, rows, name=name, chart={"size": [side] * 2})
        peak = bench.relax(plain, 2, max_iterations=30).summary["peak_memory_bytes"]
        title = f"Peak memory a stitch at {side} x {side} on two ranks, {name}"
        structures.append(at_most(title, peak / side**2 / 1000, 3, " kB"))
    return [
        *structures,
        at_most(
            "Error of the estimate by `check`",
            100 * abs(predicted / used - 1),
            20,
            "%",
            f"{predicted / 1e6:,.0f} MB for {used / 1e6:,.0f} MB",
        ),
        Row(
            f"Greatest peak of a rank, on {', '.join(map(str, teams))} ranks",
            ", ".join(f"{peak / 1e6:,.0f}" for peak in peaks) + " MB",
            "falls",
            bool(np.all(np.diff(peaks) < 0)),
        ),
    ]


def industrial(bench: Bench) -> list[Row]:
    cases = [
        ("Sweater front", ROOT / "inputs/sweater-front.yaml", 5),
        ("T-shirt front", ROOT / "inputs/t-shirt-front.yaml", 30),
    ]
    if bench.quick:
        cases = [("20 x 20", bench.tight_centre(20), 5)]
    rows = []
    for name, case, minutes in cases:
        run = bench.relax(case, ranks=2)
        summary = run.summary
        result = (
            f"{summary['seconds']['total'] / 60:.1f} min with output, "
            f"{summary['peak_memory_bytes'] / 1e9:.2f} GB, {summary['stitches']:,} stitches, "
            f"{summary['force_evaluations']:,} force evaluations, "
            f"{summary['links_broken']} links broken"
        )
        sound = run.converged and summary["links_broken"] == 0
        rows.append(Row(f"{name}, two ranks", result, f"converges; aim {minutes} min", sound))
    return rows
