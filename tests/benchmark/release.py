"""This build against an earlier release, each with its default yarn, on whole runs."""

from pathlib import Path

from support.files import read_summary, write_case
from support.program import PROGRAM, run

from .bench import Bench, Row, at_least

TURNS = 2
BASKET = ["kkkkpppp"] * 4 + ["ppppkkkk"] * 4


def _seconds(bench: Bench, program: Path, case: Path) -> float:
    folder = bench.folder / "side-by-side"
    run(program, "run", case, "-o", folder, "--overwrite", timeout=None)
    return float(read_summary(folder)["seconds"]["total"])


def side_by_side(bench: Bench) -> list[Row]:
    if bench.release is None:
        return [Row("Speed over the release's", "not measured: give `--release PROGRAM`")]
    side, large = (6, 8) if bench.quick else (120, 400)
    basket = write_case(bench.folder, BASKET, name="basket", chart={"size": [side] * 2})
    cases = [
        (f"tight-centre at {side} x {side}", bench.tight_centre(side), TURNS),
        (f"tight-centre at {large} x {large}", bench.tight_centre(large), 1),
        (f"basket weave at {side} x {side}", basket, TURNS),
    ]
    rows = []
    for name, case, turns in cases:
        bench.say(f"  {name}")
        times = [[_seconds(bench, p, case) for p in (PROGRAM, bench.release)] for _ in range(turns)]
        now, before = (min(column) for column in zip(*times, strict=True))
        detail = f"{now:,.1f} and {before:,.1f} s"
        rows.append(at_least(f"Speed over the release's, {name}", before / now, 3, detail=detail))
    return rows
