"""Real machine programs, each run as `knitsim init` leaves it. DATA/knitout holds them."""

from pathlib import Path

from support.files import read_summary
from validation.bench import Bench, markdown


def simulate(bench: Bench, program: Path) -> dict:
    case = bench.work / f"{program.stem}.yaml"
    case.write_text(bench.knitsim("init", program), encoding="utf-8")
    summary = read_summary(bench.relax(case, program.stem, whole=False))
    keys = ("stitches", "width_mm", "length_mm", "force_evaluations", "status", "links_broken")
    return {"name": program.stem, **{key: summary[key] for key in keys}}


def measure(bench: Bench) -> dict:
    programs = sorted((bench.data / "knitout").glob("*.k"), key=lambda path: -path.stat().st_size)
    runs = bench.each(lambda program: simulate(bench, program), programs)
    return {"runs": runs, "met": all(run["status"] == "converged" for run in runs)}


def tables(result) -> str:
    headings = [
        "Program",
        "Loops",
        "Width, mm",
        "Length, mm",
        "Evaluations",
        "Status",
        "Broken links",
    ]
    forms = ["{name}", "{stitches:,}", "{width_mm:.1f}", "{length_mm:.1f}", "{force_evaluations:,}"]
    forms += ["{status}", "{links_broken}"]
    return markdown(headings, [[form.format(**run) for form in forms] for run in result["runs"]])
