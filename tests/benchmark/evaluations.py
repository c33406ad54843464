"""How many force evaluations a fabric takes, flat and out of the plates."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median

from support import ROOT
from support.files import folder_bytes, write_case

from .bench import Bench, Row, Run, at_most

SUPPORTS = {"`table`": "table", "`hanging`": "hanging", "A free tube": "free"}
MOST_FLAT, MOST_OUT_OF_PLATES = 1000, 800

# The examples that lie flat. The two garments are in the part on industrial sizes.
FOLDERS = ("structures", "charts", "programs")
SAMPLES = ("swatch", "tight-centre", "three-densities")


def _jersey(bench: Bench, side: int, support: str) -> Path:
    chart = {"size": [side] * 2, "tube": support == "free"}
    return write_case(bench.folder, ["k"], name=f"{support}-{side}", chart=chart, support=support)


def _relax_all(bench: Bench, cases: list[Path], limit: int) -> list[Run]:
    def relax(number: int) -> Run:
        return bench.run(
            cases[number], f"{number}-{cases[number].stem}", 1, {"max_iterations": limit}
        )

    with ThreadPoolExecutor(2) as threads:
        return list(threads.map(relax, range(len(cases))))


def _count(run: Run) -> str:
    return f"{'' if run.converged else 'over '}{run.summary['force_evaluations']:,}"


def _within(runs: list[Run], limit: int) -> bool:
    return all(run.converged and run.summary["force_evaluations"] <= limit for run in runs)


def _forecasts(bench: Bench, cases: list[Path], runs: list[Run]) -> list[Row]:
    ratios: dict[str, list[float]] = {"time": [], "disk space": []}
    for case, run in zip(cases, runs, strict=True):
        report = bench.knitsim.json("check", case, "--set", "output.every=never")
        ratios["time"].append(report["seconds"] / run.summary["seconds"]["total"])
        ratios["disk space"].append(report["finished_disk_bytes"] / folder_bytes(run.folder))
    return [
        Row(
            f"The {name} that `check` estimates for them, over the true",
            f"median {median(found):.2f}, from {min(found):.2f} to {max(found):.2f}",
        )
        for name, found in ratios.items()
    ]


def flat(bench: Bench) -> list[Row]:
    side = 8 if bench.quick else 120
    jersey = bench.relax(_jersey(bench, side, "flat")).summary["force_evaluations"]
    cases = [ROOT / "inputs" / f"{name}.yaml" for name in SAMPLES]
    for folder in FOLDERS:
        found = sorted((ROOT / "inputs" / folder).glob("*.yaml"))
        cases += [case for case in found if "support: hanging" not in case.read_text()]
    cases = cases[:1] if bench.quick else cases
    runs = _relax_all(bench, cases, 5 * MOST_FLAT)
    ranked = sorted(zip(cases, runs, strict=True), key=lambda c: c[1].summary["force_evaluations"])
    bench.raw["examples"] = {str(case.relative_to(ROOT)): _count(run) for case, run in ranked}
    worst = ", ".join(f"{_count(run)} (`{case.stem}`)" for case, run in ranked[:-4:-1])
    return [
        at_most(f"Jersey at {side} x {side}", jersey, 100),
        Row(
            f"The {len(cases)} flat examples in `inputs/`",
            f"median {_count(ranked[len(ranked) // 2][1])}; at most {worst}",
            f"≤ {MOST_FLAT}",
            _within(runs, MOST_FLAT),
        ),
        *_forecasts(bench, cases, runs),
    ]


def out_of_plates(bench: Bench) -> list[Row]:
    """The largest size runs on two ranks, and gives up at the target."""
    *sides, largest = (6, 8) if bench.quick else (24, 56, 100, 200)
    cases = [_jersey(bench, side, support) for side in sides for support in SUPPORTS.values()]
    smaller = _relax_all(bench, cases, 2 * MOST_OUT_OF_PLATES)
    rows = []
    for number, (name, support) in enumerate(SUPPORTS.items()):
        last = bench.relax(_jersey(bench, largest, support), 2, max_iterations=MOST_OUT_OF_PLATES)
        runs = [*smaller[number :: len(SUPPORTS)], last]
        rows.append(
            Row(
                f"{name}, jersey {', '.join(map(str, sides))} and {largest} stitches square",
                "; ".join(map(_count, runs)),
                f"≤ {MOST_OUT_OF_PLATES}",
                _within(runs, MOST_OUT_OF_PLATES),
            )
        )
    return rows
