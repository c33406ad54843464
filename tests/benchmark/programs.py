"""What a program costs beside a chart, and the reading of a very long one."""

import time

from support.files import write_case
from support.knitout import jersey, write_program

from .bench import Bench, Row, at_most

ITERATIONS = 150


def _cost(bench: Bench, side: int) -> list[Row]:
    yarn = {"diameter": "1.2 mm"}
    held = {"chart": {"size": [side, side]}, "machine": {"bind_off": "held"}}
    cases = [
        write_program(bench.folder, jersey(side, side - 1), program={"length": "20 mm"}, yarn=yarn),
        write_case(bench.folder, ["k"], name="drawn", **held),
    ]
    program, chart = (bench.relax(case, max_iterations=ITERATIONS).summary for case in cases)
    times = [run["seconds"]["solve"] / run["force_evaluations"] for run in (program, chart)]
    memory = program["peak_memory_bytes"] / chart["peak_memory_bytes"]
    jersey_size = f"jersey at {side} x {side}"
    return [
        at_most(f"Time an evaluation over a chart's, {jersey_size}", times[0] / times[1], 1.5),
        at_most(f"Peak memory over a chart's, {jersey_size}", memory, 1.5),
    ]


def _reading(bench: Bench, wales: int, courses: int) -> list[Row]:
    case = write_program(bench.folder, jersey(wales, courses - 1), name="long")
    start = time.perf_counter()
    bench.knitsim("check", case, timeout=None)
    seconds = time.perf_counter() - start
    loops = f"{wales * courses:,} loops"
    return [at_most(f"Reading and laying out {loops}", seconds, 60, " s")]


def measure(bench: Bench) -> list[Row]:
    side, long = (8, (20, 20)) if bench.quick else (200, (1000, 5000))
    return [*_cost(bench, side), *_reading(bench, *long)]
