"""Jersey's gauge against Munden's constants, as Spencer's Knitting Technology quotes them."""

from support.files import write_case
from validation.bench import Bench, error_percent, markdown, verdict

WET_RELAXED = {"kw": 4.1, "kc": 5.3}
LIMIT = 8
DIAMETER = 1.2
JUDGED = (16, 17, 18)  # stitch lengths, in diameters
SHOWN = (14, 15, 16, 16.5, 17, 17.5, 18, 19, 20, 21, 22)


def measure(bench: Bench) -> dict:
    points = []
    for diameters in SHOWN:
        length = diameters * DIAMETER
        case = write_case(bench.work, ["k"], zones={"k": {"length": f"{length:g} mm"}})
        gauge = bench.json("gauge", case)
        kw, kc = (gauge[f"{name}_per_10cm"] * length / 100 for name in ("wales", "courses"))
        points.append({"diameters": diameters, "kw": kw, "kc": kc})
    judged = [point for point in points if min(JUDGED) <= point["diameters"] <= max(JUDGED)]
    worst = max(abs(error_percent(p[k], value)) for p in judged for k, value in WET_RELAXED.items())
    return {"points": points, "worst": worst, "met": worst <= LIMIT}


def tables(result) -> str:
    def row(point):
        cells = [f"{point['diameters']:g}"]
        for name, measured in WET_RELAXED.items():
            cells += [f"{point[name]:.2f}", f"{error_percent(point[name], measured):+.1f}%"]
        return cells

    rows = [row(point) for point in result["points"] if point["diameters"] % 1 == 0]
    table = markdown(["Stitch length, diameters", "kw", "Error", "kc", "Error"], rows)
    worst = verdict(result["worst"], LIMIT)
    return f"{table}\n\nThe greatest error from 16 to 18 diameters is {worst}."


def plot(result, figure):
    figure.set_size_inches(8, 3.2)
    lengths = [point["diameters"] for point in result["points"]]
    for axes, (name, measured) in zip(figure.subplots(1, 2), WET_RELAXED.items(), strict=True):
        low, high = (measured * (1 + sign * LIMIT / 100) for sign in (-1, 1))
        axes.fill_between(JUDGED, low, high, color="0.88", label=f"within {LIMIT}%")
        axes.axhline(measured, color="0.3", linestyle="--", label="Munden, wet relaxed")
        axes.plot(lengths, [point[name] for point in result["points"]], "o-", label="knitsim")
        axes.set(xlabel="Stitch length, diameters", ylabel=name)
    figure.legend(*axes.get_legend_handles_labels(), loc="outside upper center", ncols=3)
