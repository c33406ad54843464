"""How many measured sizes lie within the error bar that knitsim states, and its two constants.

It reads the saved figures of the items that it needs, and relaxes only the mill's repeats.
"""

import json
import math
from statistics import NormalDist

import yaml

from support import ROOT
from support.knitout import jersey, write_program
from validation import knitdb, knitdb_programs, mill
from validation.bench import Bench, markdown

NEEDS = ("densities", "knitdb", "knitdb-programs")
CONSTANTS = ROOT / "postproc/knitsim_post/error_bar.yaml"
SHARE, TARGET = 0.9, (88, 93)
MILL_REPEATS = {"jersey": "jersey", "pique": "lacoste", "rib": "rib-1x1"}
SMALL = "chart.size=[4, 4]"  # a bar is the same for any design
DEFAULT_YARN = ("yarn.calibration=null", "yarn.nesting=null", "machine.take_down=null")


def saved(bench: Bench, item: str) -> list[dict]:
    return json.loads((bench.work.parent / f"{item}.json").read_text())["swatches"]


def stated_bar(bench: Bench, case, *settings: str) -> dict:
    flags = [word for setting in settings for word in ("--set", setting)]
    return bench.json("check", case, *flags)["error_bar"]


def size_of(source: str, which: str, ratio: float, bar: dict) -> dict:
    """`ratio` is measured over predicted, since the bar is a share of the prediction."""
    return {"source": source, "which": which, "off": abs(ratio - 1), "bar": bar[which]}


def knitdb_sizes(bench: Bench) -> list[dict]:
    """Every other pattern by name sets the scatter. A pattern's chart and its program share one
    measurement, so they go together."""
    chart = mill.write_repeat(bench, "jersey")
    program = write_program(bench.work, jersey()).with_suffix(".k")
    sources = {
        "charts": ("knitdb", knitdb.CASE, f"chart.image={chart}", SMALL),
        "programs": ("knitdb-programs", knitdb_programs.CASE, f"program.file={program}"),
    }
    sizes = []
    for source, (item, case, *design) in sources.items():
        bar = stated_bar(bench, case, *design)
        record = yaml.safe_load(case.read_text())["yarn"]["calibration"]
        sizes += [
            size_of(source, which, swatch["measured"][which] / swatch["simulated"][which], bar)
            | {"name": swatch["name"], "standard_error": record[f"{which}_error"]}
            for swatch in saved(bench, item)
            for which in knitdb.SIZES
            if not swatch["fitted"]
        ]
    setting = sorted({size["name"] for size in sizes})[::2]
    return [size | {"sets": size["name"] in setting} for size in sizes]


def mill_sizes(bench: Bench, *settings: str) -> list[dict]:
    """The mill counts no courses, so a length is what its wales and weight imply."""
    bar = stated_bar(bench, mill.CASE, SMALL, *settings)
    sizes = []
    for structure, repeat in MILL_REPEATS.items():
        for wales, weight in mill.repeat_errors(bench, structure, repeat, *settings):
            sizes.append(size_of(structure, "width", 1 + wales / 100, bar))
            sizes.append(size_of(structure, "length", (100 + weight) / (100 + wales), bar))
    return sizes


def density_sizes(bench: Bench) -> list[dict]:
    bar = stated_bar(bench, ROOT / "inputs/three-densities.yaml")
    return [
        size_of("densities", "width", swatch["simulated"] / swatch["measured"], bar)
        for swatch in saved(bench, "densities")
    ]


def least_to_hold(needs: list[float]) -> float:
    """The least tenth of a percent that is enough for nine in ten."""
    return math.ceil(1000 * sorted(needs)[math.ceil(SHARE * len(needs)) - 1]) / 1000


def needed_scatter(size: dict) -> float:
    of_the_fit = NormalDist().inv_cdf((1 + SHARE) / 2) * size["standard_error"]
    return math.sqrt(max(0, size["off"] ** 2 - of_the_fit**2))


def covered(sizes: list[dict]) -> int:
    return sum(size["off"] <= size["bar"] for size in sizes)


def is_on_target(sizes: list[dict]) -> bool:
    return TARGET[0] <= 100 * covered(sizes) / len(sizes) <= TARGET[1]


def worse_of_each(sizes: list[dict]) -> list[dict]:
    """Of each swatch, the size that takes more of its bar."""
    ranked = sorted(sizes, key=lambda size: size["off"] / size["bar"])
    return list({(size["source"], size["name"]): size for size in ranked}.values())


def measure(bench: Bench) -> dict:
    result = {
        "knitdb": knitdb_sizes(bench),
        "mill": mill_sizes(bench),
        "default_mill": mill_sizes(bench, *DEFAULT_YARN),
        "densities": density_sizes(bench),
        "in_use": yaml.safe_load(CONSTANTS.read_text()),
    }
    scatter = least_to_hold([needed_scatter(size) for size in result["knitdb"] if size["sets"]])
    # With no swatch, the default yarn's error on jersey takes the place of a calibration's.
    plain = having(result["default_mill"], source="jersey") + result["densities"]
    uncalibrated = math.hypot(scatter, least_to_hold([size["off"] for size in plain]))
    result["derived"] = {"scatter": scatter, "uncalibrated": round(uncalibrated, 3)}
    sizes = result["knitdb"]
    return result | {"met": is_on_target(sizes) and is_on_target(worse_of_each(sizes))}


def having(sizes: list[dict], **values) -> list[dict]:
    return [size for size in sizes if values.items() <= size.items()]


def tally(sizes: list[dict]) -> str:
    return f"{covered(sizes)} of {len(sizes)} ({covered(sizes) / len(sizes):.0%})" if sizes else ""


def row(label: str, sizes: list[dict]) -> list[str]:
    by_size = [having(sizes, which=which) for which in knitdb.SIZES]
    bars = [{f"{size['bar']:.1%}" for size in some} for some in by_size if some]
    stated = " / ".join(min(bar) for bar in bars) if all(len(bar) == 1 for bar in bars) else ""
    return [label, stated, *map(tally, by_size), tally(sizes)]


def mill_rows(yarn: str, sizes: list[dict]) -> list[list[str]]:
    return [
        row(f"The mill's jersey, {yarn}", having(sizes, source="jersey")),
        row(f"Its piqué and rib, {yarn}", [size for size in sizes if size["source"] != "jersey"]),
    ]


def tables(result) -> str:
    sizes = result["knitdb"]
    lines = [
        *(
            f"- The bar covers {tally(some)} of KnitDB's predicted {what}, against a target of "
            f"{TARGET[0]} to {TARGET[1]}%: {'met' if is_on_target(some) else '**missed**'}."
            for what, some in (("sizes", sizes), ("swatches both ways", worse_of_each(sizes)))
        ),
        *(
            f"- These figures give `{name}` as {derived:.1%}; knitsim has "
            f"{result['in_use'][name]:.1%}."
            for name, derived in result["derived"].items()
        ),
        "- The other half would give `scatter` as "
        f"{least_to_hold([needed_scatter(size) for size in having(sizes, sets=False)]):.1%}.",
    ]
    rows = [
        row("KnitDB's charts", having(sizes, source="charts")),
        row("KnitDB's programs", having(sizes, source="programs")),
        row("Of those, the half that set `scatter`", having(sizes, sets=True)),
        row("**The other half**", having(sizes, sets=False)),
        *mill_rows("from one setting", result["mill"]),
        *mill_rows("uncalibrated", result["default_mill"]),
        row("Five densities, uncalibrated", result["densities"]),
    ]
    headings = ["Within the bar", "Bar, width / length", "Widths", "Lengths", "All"]
    return "\n".join(lines) + "\n\n" + markdown(headings, rows)
