"""A force evaluation and a whole iteration, as shares of what one core can do."""

import json

from support import BUILD
from support.program import run

from .bench import Bench, Row


def measure(bench: Bench) -> list[Row]:
    program = BUILD / "tests/benchmark_bounds"
    if not program.exists():
        return [Row("Shares of the core", f"not measured: build {program.name}", met=False)]
    side = 12 if bench.quick else 200
    timed = json.loads(run(program, bench.tight_centre(side), timeout=None).stdout)
    bench.raw["bounds"] = timed
    gflops, gigabytes = timed["peak_gflops"], timed["peak_gigabytes"]

    def shares(part: str) -> str:
        ns, flops, moved = (timed[part][key] for key in ("ns", "flops", "bytes"))
        return (
            f"{ns / 1000:.2f} µs a stitch: at least {flops / ns / gflops:.0%} of the arithmetic "
            f"and {moved / ns / gigabytes:.0%} of the bandwidth"
        )

    return [
        Row(
            "One core's peaks",
            f"{gflops:.0f} GFLOP/s in eight lanes, and {gigabytes:.0f} GB/s from memory",
        ),
        Row("The contact kernels chosen", timed["kernels"]),
        Row(f"A force evaluation at {side} x {side}, with lists that hold", shares("evaluation")),
        Row(f"A whole iteration, over the first {timed['iterations']}", shares("iteration")),
    ]
