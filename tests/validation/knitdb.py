"""KnitDB's swatches (Hofmann et al., KnitPick, UIST 2019), each relaxed from its whole chart.

DATA/knitdb holds the charts, and measured.csv with the columns chart, width_mm and height_mm.
"""

import csv

from support import ROOT
from support.files import read_summary
from validation.bench import Bench, error_percent, markdown, mean_size, verdict

CASE = ROOT / "inputs/yarns/acrylic-2-30.yaml"
REGION = ("--wales", "13:72", "--courses", "16:75")
LIMITS = {"width": 6.0, "length": 4.2}
SIZES = ("width", "length")

# The yarn is fitted to these. The first also gives the naive prediction: counts over gauge.
FITTED = (
    "2_1_004Stockinette.png",
    "1_1_001Garter.png",
    "2_3_006Seed.png",
    "3_1_007Moss.png",
    "4_3_012Ribk2p2.png",
    "9_1_028BrocadeNet.png",
)


def read_measured(bench: Bench) -> dict[str, dict[str, float]]:
    with (bench.data / "knitdb/measured.csv").open(newline="", encoding="utf-8-sig") as file:
        return {
            row["chart"]: {"width": float(row["width_mm"]), "length": float(row["height_mm"])}
            for row in csv.DictReader(file)
        }


def simulate(bench: Bench, chart: str, measured: dict[str, float]) -> dict:
    name = chart.removesuffix(".png")
    folder = bench.relax(CASE, name, f"chart.image={bench.data / 'knitdb' / chart}")
    size, summary = bench.json("measure", folder, *REGION), read_summary(folder)
    return {
        "name": name,
        "fitted": chart in FITTED,
        "measured": measured,
        "simulated": {which: size[f"projected_{which}_mm"] for which in SIZES},
        **{key: summary[key] for key in ("links_broken", "force_evaluations", "max_strain")},
    }


def error_of(swatch, which):
    return error_percent(swatch["simulated"][which], swatch["measured"][which])


def group(result, fitted):
    return [swatch for swatch in result["swatches"] if swatch["fitted"] == fitted]


def mean_errors(swatches):
    return {which: mean_size(error_of(swatch, which) for swatch in swatches) for which in SIZES}


def measure(bench: Bench) -> dict:
    measured = read_measured(bench)
    result = {"swatches": [simulate(bench, chart, size) for chart, size in measured.items()]}
    result["stockinette"] = measured.get(FITTED[0])
    result["links_broken"] = sum(swatch["links_broken"] for swatch in result["swatches"])
    errors = mean_errors(group(result, fitted=False))
    near = all(errors[which] <= LIMITS[which] for which in SIZES)
    return result | {"met": near and result["links_broken"] == 0}


def swatch_table(title, swatches):
    def row(swatch):
        cells = [swatch["name"]]
        for which in SIZES:
            cells += [f"{swatch['measured'][which]:g}", f"{swatch['simulated'][which]:.1f}"]
            cells += [f"{error_of(swatch, which):+.1f}%"]
        return cells

    width, length = (f"**{error:.1f}%**" for error in mean_errors(swatches).values())
    headings = [title, "Width, mm", "Simulated", "Error", "Length, mm", "Simulated", "Error"]
    return markdown(
        headings, [*map(row, swatches), ["**Mean size**", "", "", width, "", "", length]]
    )


def tables(result) -> str:
    predicted, fitted = group(result, fitted=False), group(result, fitted=True)
    lines = [
        f"- The mean error in {which} over the {len(predicted)} predicted swatches is "
        f"{verdict(error, LIMITS[which])}."
        for which, error in mean_errors(predicted).items()
    ]
    if result["stockinette"]:
        naive = mean_errors([swatch | {"simulated": result["stockinette"]} for swatch in predicted])
        lines.append(
            f"- Giving them all the stockinette's size is off by {naive['width']:.1f}% in width "
            f"and {naive['length']:.1f}% in length."
        )
    evaluations = [swatch["force_evaluations"] for swatch in result["swatches"]]
    lines.append(
        f"- All runs converged, in {min(evaluations)} to {max(evaluations)} force evaluations, "
        f"with {result['links_broken']} broken links."
    )
    parts = ["\n".join(lines), swatch_table("Predicted", predicted)]
    return "\n\n".join(parts + ([swatch_table("Fitted", fitted)] if fitted else []))


def plot(result, figure, limits=LIMITS):
    figure.set_size_inches(8, 4.3)
    for axes, which in zip(figure.subplots(1, 2), SIZES, strict=True):
        sizes = [
            s[source][which] for s in result["swatches"] for source in ("measured", "simulated")
        ]
        ends = [min(sizes) - 4, max(sizes) + 4]
        low, high = ([end * (1 + sign * limits[which] / 100) for end in ends] for sign in (-1, 1))
        axes.fill_between(ends, low, high, color="0.9", label=f"within {limits[which]}%")
        axes.plot(ends, ends, color="0.5", linewidth=0.8)
        for fitted, marker, label in ((False, "o", "predicted"), (True, "s", "fitted")):
            swatches = group(result, fitted)
            measured, simulated = (
                [s[key][which] for s in swatches] for key in ("measured", "simulated")
            )
            axes.plot(measured, simulated, marker, markersize=5, label=label)
        axes.set(xlabel=f"Measured {which}, mm", ylabel=f"Simulated {which}, mm")
        axes.set(xlim=ends, ylim=ends, aspect="equal")
    figure.legend(*axes.get_legend_handles_labels(), loc="outside upper center", ncols=3)
