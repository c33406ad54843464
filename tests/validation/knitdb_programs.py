"""KnitDB's machine programs: knit and purl, lace and cables.

DATA/knitdb holds programs.tar.xz, and programs.csv with the columns program, kind, width_mm and
height_mm.
"""

import csv
import tarfile
from pathlib import Path

from support import ROOT
from support.files import read_summary
from validation import knitdb
from validation.bench import Bench, markdown, verdict

CASE = ROOT / "inputs/yarns/acrylic-2-30-program.yaml"
REGION = ("--wales", "13:72", "--courses", "17:76")  # the cast-on is course 1
LIMITS = {"width": 5.0, "length": 4.0}

# The yarn is fitted to these. The first also gives the naive prediction.
FITTED = (
    *(chart.replace(".png", ".k") for chart in knitdb.FITTED),
    "24_1_087OpenZigZag.k",
    "19_2_076DoubleHoneyComb.k",
)


def read_swatches(bench: Bench) -> dict[str, dict]:
    """Also unpacks the programs into the working folder."""
    with tarfile.open(bench.data / "knitdb/programs.tar.xz") as archive:
        for member in archive:
            if (packed := archive.extractfile(member)) is not None:
                (bench.work / Path(member.name).name).write_bytes(packed.read())
    with (bench.data / "knitdb/programs.csv").open(newline="", encoding="utf-8-sig") as file:
        return {
            row["program"]: {
                "kind": row["kind"],
                "measured": {"width": float(row["width_mm"]), "length": float(row["height_mm"])},
            }
            for row in csv.DictReader(file)
        }


def simulate(bench: Bench, program: str, *settings: str) -> dict:
    name = program.removesuffix(".k")
    folder = bench.relax(CASE, name, f"program.file={program}", *settings, whole=False)
    size, summary = bench.json("measure", folder, *REGION, expect=None), read_summary(folder)
    return {
        "name": name,
        "fitted": program in FITTED,
        "simulated": {which: size[f"projected_{which}_mm"] for which in knitdb.SIZES},
        **{key: summary[key] for key in ("status", "force_evaluations")},
    }


def scores(result, kind=None) -> tuple[dict, dict]:
    """The mean errors of the predictions, and of the stockinette's size."""
    swatches = [s for s in knitdb.group(result, fitted=False) if kind in (None, s["kind"])]
    naive = [swatch | {"simulated": result["stockinette"]} for swatch in swatches]
    return knitdb.mean_errors(swatches), knitdb.mean_errors(naive)


def kinds(result) -> list[str]:
    return list(dict.fromkeys(swatch["kind"] for swatch in result["swatches"]))


def measure(bench: Bench) -> dict:
    swatches = read_swatches(bench)
    runs = bench.each(lambda program: simulate(bench, program), swatches)
    result = {
        "swatches": [known | run for known, run in zip(swatches.values(), runs, strict=True)],
        "stockinette": swatches[FITTED[0]]["measured"],
        "tolerance_scale": bench.tolerance_scale,
    }
    near = all(error <= LIMITS[which] for which, error in scores(result)[0].items())
    better = all(
        ours[which] < naive[which]
        for ours, naive in (scores(result, kind) for kind in kinds(result))
        for which in knitdb.SIZES
    )
    return result | {"met": near and better and all(run["status"] == "converged" for run in runs)}


def tables(result) -> str:
    predicted = knitdb.group(result, fitted=False)
    lines = [
        f"- The mean error in {which} over the {len(predicted)} predicted swatches is "
        f"{verdict(error, LIMITS[which])}."
        for which, error in scores(result)[0].items()
    ]
    evaluations = [swatch["force_evaluations"] for swatch in result["swatches"]]
    faulty = [
        f"{s['name']} ({s['status']})" for s in result["swatches"] if s["status"] != "converged"
    ]
    lines.append(
        f"- At `solver.tolerance_scale: {result['tolerance_scale']:g}` the runs took "
        f"{min(evaluations)} to {max(evaluations)} force evaluations, with a median of "
        f"{sorted(evaluations)[len(evaluations) // 2]}. All converged with no broken "
        f"link{', but for ' + ', '.join(faulty) if faulty else ''}."
    )
    rows = [
        [kind, str(sum(swatch["kind"] == kind for swatch in predicted))]
        + [f"{error:.1f}%" for errors in scores(result, kind) for error in errors.values()]
        for kind in kinds(result)
    ]
    headings = ["Predicted", "Swatches", "Width", "Length", "Stockinette's width", "And length"]
    fitted = knitdb.swatch_table("Fitted", knitdb.group(result, fitted=True))
    return "\n\n".join(["\n".join(lines), markdown(headings, rows), fitted])


def plot(result, figure):
    knitdb.plot(result, figure, LIMITS)
