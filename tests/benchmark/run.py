#!/usr/bin/env python3
"""Measures knitsim's speed, memory and scaling, and prints the table of docs/performance.md.

Each part saves its rows and raw figures as RESULTS/PART.json, so the benchmark can be run a part
at a time: the table shows every part saved so far. It needs two idle cores. The exit code is 1 if
a part just run missed a target, unless the sizes were --quick.
"""

import argparse
import json
import sys
import tempfile
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from benchmark import (
    bounds,
    drape,
    evaluations,
    network,
    programs,
    projection,
    race,
    release,
    roll,
    size,
)
from benchmark.bench import Bench, Row
from support import BUILD

PARTS: dict[str, tuple[str, Callable[[Bench], list[Row]]]] = {
    "growth": ("Growth with size", size.growth),
    "flat": ("Force evaluations, flat", evaluations.flat),
    "shapes": ("Force evaluations, out of the plates", evaluations.out_of_plates),
    "release": ("Against release 0.1", release.side_by_side),
    "race": ("Time to a width", race.time_to_width),
    "kernels": ("One force evaluation", race.evaluation_cost),
    "bounds": ("What bounds it", bounds.measure),
    "ranks": ("Two ranks", size.speed_up),
    "programs": ("Machine programs", programs.measure),
    "memory": ("Memory", size.memory),
    "industrial": ("Industrial sizes", size.industrial),
    "cluster": ("Many ranks", projection.many_ranks),
    "network": ("The formula for messages, on four nodes", network.delayed_links),
    "roll": ("A section of roll", roll.measure),
    "drape": ("The particle sheet", drape.measure),
}


def processor() -> str:
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    names = [line.partition(":")[2].strip() for line in lines if line.startswith("model name")]
    return f"{len(names)} cores of {names[0]}" if names else "an unnamed processor"


def measure(part: str, bench: Bench, results: Path) -> bool:
    """Runs and saves a part, and returns whether it met its targets."""
    title, function = PARTS[part]
    bench.say(title)
    bench.raw = {}
    rows = function(bench)
    saved = {
        "format": 1,
        "quick": bench.quick,
        "processor": processor(),
        "rows": [asdict(row) for row in rows],
        "raw": bench.raw,
    }
    (results / f"{part}.json").write_text(json.dumps(saved, indent=1) + "\n")
    return all(row.met is not False for row in rows)


def table(results: Path) -> str:
    lines = ["| Measure | Result | Target | Met |", "|---|---|---|---|"]
    processors = set()
    for part, (title, _) in PARTS.items():
        if not (results / f"{part}.json").exists():
            continue
        saved = json.loads((results / f"{part}.json").read_text())
        processors.add(saved["processor"])
        lines.append(f"| **{title}**{' (toy sizes)' if saved['quick'] else ''} | | | |")
        for row in (Row(**fields) for fields in saved["rows"]):
            verdict = {True: "yes", False: "**no**", None: ""}[row.met]
            lines.append(f"| {row.measure} | {row.result} | {row.target} | {verdict} |")
    return "\n".join([*lines, "", f"Measured on {' and '.join(sorted(processors)) or 'nothing'}."])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--only",
        nargs="*",
        choices=PARTS,
        default=list(PARTS),
        metavar="PART",
        help=f"any of {', '.join(PARTS)}; name none to print the saved table",
    )
    parser.add_argument("--quick", action="store_true", help="toy sizes, to try the benchmark out")
    parser.add_argument(
        "--results", type=Path, help="default: benchmark[-quick] in the build folder"
    )
    parser.add_argument("--release", type=Path, help="an earlier release's program, to race")
    options = parser.parse_args()
    results = options.results or BUILD / ("benchmark-quick" if options.quick else "benchmark")
    results.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix="runs-", dir=results) as scratch:
        bench = Bench(Path(scratch).resolve(), options.quick, options.release)
        met = [measure(part, bench, results) for part in options.only]
    print(table(results))
    return 0 if all(met) or options.quick else 1


if __name__ == "__main__":
    sys.exit(main())
