#!/usr/bin/env python3
"""Compares knitsim with measured fabric, and prints the tables of docs/validation.md.

Each item saves its figures as OUT/ITEM.json, so they can be run one at a time: the tables and plots
show every item saved so far. The exit code is 1 if an item just run missed its target.
"""

import argparse
import json
import re
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "postproc"))

from matplotlib.figure import Figure

from support import BUILD, ROOT
from validation import (
    densities,
    error_bar,
    knitdb,
    knitdb_fit,
    knitdb_programs,
    knitdb_programs_fit,
    mill,
    munden,
    photos,
    programs,
    tensile,
)
from validation.bench import Bench

# Each has measure(bench) and tables(result), and perhaps plot(result, figure), and the earlier
# items that it NEEDS.
ITEMS = {
    "munden": munden,
    "mill": mill,
    "densities": densities,
    "knitdb-fit": knitdb_fit,
    "knitdb": knitdb,
    "knitdb-programs-fit": knitdb_programs_fit,
    "knitdb-programs": knitdb_programs,
    "error-bar": error_bar,
    "programs": programs,
    "tensile": tensile,
    "photos": photos,
}
DATA_FILES = {
    "mill": "mill/finished.csv",
    "knitdb-fit": "knitdb/measured.csv",
    "knitdb": "knitdb/measured.csv",
    "knitdb-programs-fit": "knitdb/programs.csv",
    "knitdb-programs": "knitdb/programs.csv",
    "error-bar": "mill/finished.csv",
    "programs": "knitout/programs.csv",
    "tensile": "tensile/stress_strain_derived.csv",
    "photos": "photos/swatch-with-ends.jpg",
}
DOCS = ROOT / "docs"


def measure(name: str, options) -> bool:
    """Runs and saves an item, and returns whether it met its target."""
    print(name, file=sys.stderr, flush=True)
    work = options.out / name
    work.mkdir(parents=True, exist_ok=True)
    bench = Bench(
        options.data.resolve(), work.resolve(), options.ranks, options.jobs, options.tolerance_scale
    )
    result = ITEMS[name].measure(bench)
    (options.out / f"{name}.json").write_text(json.dumps(result, indent=1) + "\n")
    return result.get("met", True)


def draw(name: str, result, folder: Path) -> None:
    if hasattr(ITEMS[name], "plot"):
        figure = Figure(layout="constrained")
        ITEMS[name].plot(result, figure)
        folder.mkdir(exist_ok=True)
        figure.savefig(folder / f"validation-{name}.png", dpi=100)


def with_tables(page: str, name: str, tables: str) -> str:
    """Replaces what lies between the page's two marks for an item."""
    marks = re.compile(f"(<!-- {name} -->\n).*?(<!-- end -->)", re.DOTALL)
    page, count = marks.subn(lambda found: f"{found[1]}\n{tables}\n\n{found[2]}", page)
    if count != 1:
        sys.exit(f"docs/validation.md needs one `<!-- {name} -->`, then `<!-- end -->`")
    return page


def report(name: str, options) -> None:
    result = json.loads((options.out / f"{name}.json").read_text())
    tables = ITEMS[name].tables(result)
    print(f"## {name}\n\n{tables}\n")
    draw(name, result, options.out)
    if options.update_docs:
        page = DOCS / "validation.md"
        page.write_text(
            with_tables(page.read_text(encoding="utf-8"), name, tables), encoding="utf-8"
        )
        draw(name, result, DOCS / "images")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds the measurements")
    parser.add_argument(
        "--only",
        nargs="*",
        choices=ITEMS,
        default=list(ITEMS),
        metavar="ITEM",
        help=f"any of {', '.join(ITEMS)}; name none to report what is saved",
    )
    parser.add_argument("--out", type=Path, default=BUILD / "validation", help="for the results")
    parser.add_argument("--ranks", type=int, default=1, help="for each run")
    parser.add_argument("--jobs", type=int, default=1, help="programs to run at once")
    parser.add_argument("--tolerance-scale", type=float, default=1, help="more is quicker")
    parser.add_argument("--update-docs", action="store_true", help="rewrite the tables and plots")
    options = parser.parse_args()
    for needed in (options.data / DATA_FILES[name] for name in options.only if name in DATA_FILES):
        if not needed.is_file():
            parser.error(f"{needed} is missing. docs/validation.md says where the data comes from")
    chosen = [name for name in ITEMS if name in options.only]
    for name in chosen:
        for needed in getattr(ITEMS[name], "NEEDS", ()):
            if needed not in chosen and not (options.out / f"{needed}.json").exists():
                parser.error(f"{name} needs the figures of {needed}. Add that to --only")
    met = [measure(name, options) for name in chosen]
    for name in ITEMS:
        if (options.out / f"{name}.json").exists():
            report(name, options)
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
