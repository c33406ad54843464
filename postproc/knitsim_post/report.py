"""One self-contained HTML page about a run. A section is left out if the folder lacks its file."""

import base64
import re
from collections.abc import Callable, Iterable
from html import escape
from importlib import resources
from typing import Any

from matplotlib.axes import Axes

from . import figures, plots
from .error_bar import ErrorBar
from .run import Run, Zone

_WARNINGS = {
    "not-converged": "This run did not converge, so its sizes are not the relaxed ones.",
    "stopped": "This run was stopped early. Continue it with --resume.",
}
_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
_HISTORY_PLOTS = (  # label, the columns it takes, logarithmic
    ("Residual", "residual", True),
    ("Energy (N mm)", "energy", False),
    ("Spread (mm)", "_mm$", False),
)


class Markup(str):
    """HTML, as opposed to text. Any other string is escaped on its way into the page."""


def _tag(name: str, /, *children: str, **attributes: str) -> Markup:
    opening = "".join(f' {key.rstrip("_")}="{escape(value)}"' for key, value in attributes.items())
    if name in ("img", "meta"):
        return Markup(f"<{name}{opening}>")
    inside = "".join(child if isinstance(child, Markup) else escape(child) for child in children)
    return Markup(f"<{name}{opening}>{inside}</{name}>")


def _section(title: str, *children: str, note: str = "") -> Markup:
    notes = [_tag("p", note, class_="note")] if note else []
    return _tag("section", _tag("h2", title), *children, *notes)


def _pair(*sections: Markup) -> Markup:
    return _tag("div", *sections, class_="pair")


def _table(heading: list[str], rows: Iterable[list[str]]) -> Markup:
    head = _tag("thead", _tag("tr", *(_tag("th", cell) for cell in heading))) if heading else ""
    body = (_tag("tr", *(_tag("td", cell) for cell in row)) for row in rows)
    return _tag("table", head, _tag("tbody", *body))


def _image(data: bytes, kind: str, description: str, **attributes: str) -> Markup:
    source = f"data:image/{kind};base64,{base64.b64encode(data).decode()}"
    return _tag("img", src=source, alt=description, **attributes)


def _plot(description: str, size: tuple[float, float], *painters: Callable[[Axes], None]) -> Markup:
    with figures.panels(len(painters), size) as (figure, panels):
        for paint, axes in zip(painters, panels, strict=True):
            paint(axes)
        return _image(figures.render(figure, "svg"), "svg+xml", description)


def _with_bar(value: str, bar: str) -> Markup:
    return Markup(f"{escape(value)} {_tag('span', bar, class_='bar')}")


def _size(millimetres: float, share: float) -> str:
    text = f"{millimetres:,.1f} mm"
    return _with_bar(text, f"± {share * millimetres:,.1f} mm") if share else text


def _headline(run: Run) -> Markup:
    summary: dict[str, Any] = {**run.summary, "grams": run.grams}
    state = " at rest" if "particles" in summary else ""
    width, length = (run.error_bar.width, run.error_bar.length) if run.error_bar else (0, 0)
    items = [
        (label, _size(summary[key], share))
        for label, key, share in (
            (f"Width{state}", "width_mm", width),
            ("Body width", "body_width_mm", width),
            (f"Length{state}", "length_mm", length),
        )
        if summary.get(key)
    ]
    items += [
        (label, f"{summary[key] * scale:,.{digits}f} {unit}")
        for label, key, scale, digits, unit in (
            ("Yarn", "yarn_length_mm", 1e-3, 2, "m"),
            ("Mass", "grams", 1, 2, "g"),
            ("Weight", "grams_per_m2", 1, 0, "g/m²"),
            ("Particles", "particles", 1, 0, ""),
        )
        if summary.get(key)
    ]
    if run.relaxation:
        items.append(("Relaxation", run.relaxation))
    if summary.get("stitches"):
        items.append(("Wales × courses", f"{summary['wales']} × {summary['courses']}"))
    items.append(("Status", run.status))
    cells = (_tag("div", _tag("dt", label), _tag("dd", value)) for label, value in items)
    return _tag("dl", *cells, class_="headline")


def _warnings(run: Run) -> list[Markup]:
    warnings = [_WARNINGS[run.status]] if run.status in _WARNINGS else []
    if run.summary.get("stalled"):
        warnings.append("The solver stalled, so more iterations will not help.")
    if broken := run.links_broken:
        places = ", ".join(f"wale {wale} of course {course}" for wale, course in run.broken_at)
        warnings.append(
            f"Broken links between loops: {broken}. This is not the charted fabric."
            + (f" It is damaged at {places}." if places else "")
        )
    return [_tag("p", warning, class_="warning") for warning in warnings]


def _error_bar(run: Run) -> list[Markup]:
    bar = run.error_bar
    return [_tag("p", bar.note, class_="note" if bar.calibrated else "warning")] if bar else []


def _shape(run: Run) -> list[Markup]:
    pair = []
    if run.has("preview.png"):
        picture = _image((run.folder / "preview.png").read_bytes(), "png", "The simulated fabric")
        pair.append(_section("Picture", picture))
    if run.has("outline.svg"):
        drawing = _plot("The outline", (5, 5.5), lambda axes: plots.outline(axes, run))
        pair.append(_section("Outline", drawing, note="The silhouette from above, overall."))
    if not run.has("widths.csv"):
        return [_pair(*pair)]
    widths = _plot("Width by course", (10, 3.2), lambda axes: plots.widths(axes, run))
    return [_pair(*pair), _section("Width by course", widths)]


def _zone_label(zone: Zone) -> Markup:
    return _tag("span", _tag("span", class_="swatch", style=f"background:{zone.colour}"), zone.name)


def _count(per_10cm: float | None, share: float) -> str:
    """A count goes inversely with size, so its bar is lopsided, and may have no upper end."""
    if not per_10cm:
        return "–"
    most = f"to {per_10cm / (1 - share):.1f}" if share < 1 else "or more"
    return _with_bar(f"{per_10cm:.1f}", f"({per_10cm / (1 + share):.1f} {most})")


def _gauge(zones: list[Zone], bar: ErrorBar) -> Markup:
    heading = ["Zone", "Type", "Stitch length (mm)", "Wales per 10 cm", "Courses per 10 cm"]
    rows = (
        [
            _zone_label(zone),
            zone.type,
            f"{zone.stitch_length_mm:.2f}" if zone.stitch_length_mm else "–",
            _count(zone.wales_per_10cm, bar.width),
            _count(zone.courses_per_10cm, bar.length),
        ]
        for zone in zones
    )
    return _section("Gauge by zone", _table(heading, rows))


def _yarn_use(zones: list[Zone]) -> Markup:
    def row(label: str, members: list[Zone]) -> list[str]:
        return [
            label,
            f"{sum(zone.stitches for zone in members):,}",
            f"{sum(zone.yarn_length_mm for zone in members) / 1000:,.2f}",
            f"{sum(zone.mass_g for zone in members):,.2f}",
        ]

    rows = [row(_zone_label(zone), [zone]) for zone in zones]
    yarns = {zone.yarn: [other for other in zones if other.yarn == zone.yarn] for zone in zones}
    if list(yarns) != ["yarn"]:
        rows += [row(_tag("b", f"Yarn: {name}"), members) for name, members in yarns.items()]
    rows.append(row(_tag("b", "Total"), zones))
    table = _table(["Zone", "Stitches", "Length (m)", "Mass (g)"], rows)
    return _section("Yarn use", table, note="At rest, with the turns at the edges and the tails.")


def _convergence(run: Run) -> Markup:
    def painter(label: str, columns: list[str], logarithmic: bool) -> Callable[[Axes], None]:
        return lambda axes: plots.history(axes, run, columns, label, logarithmic)

    painters = [
        painter(label, columns, logarithmic)
        for label, pattern, logarithmic in _HISTORY_PLOTS
        if run.has("history.csv") and (columns := [n for n in run.history if re.search(pattern, n)])
    ]
    curves = [_plot("Convergence", (10 / len(painters), 3), *painters)] if painters else []
    facts = list(_facts(run.summary))
    half = (len(facts) + 1) // 2
    return _section(
        "Convergence", *curves, _pair(_table([], facts[:half]), _table([], facts[half:]))
    )


def _facts(summary: dict[str, Any], prefix: str = "") -> Iterable[list[str]]:
    """The summary's single values, under the names that scripts know them by."""
    for key, value in summary.items():
        if key == "seconds":
            yield from _facts(value, f"{key}.")
        elif value is not None and not isinstance(value, list | dict):
            yield [prefix + key, f"{value:.5g}" if isinstance(value, float) else str(value)]


def _inputs(run: Run) -> Markup:
    parts = [_tag("pre", (run.folder / "case.yaml").read_text("utf-8", errors="replace"))]
    if run.chart_file:
        data = run.chart_file.read_bytes()
        parts.append(
            _image(data, "bmp" if data[:2] == b"BM" else "png", "The chart", class_="chart")
        )
    return _section("Inputs", _pair(*parts))


def page(run: Run) -> str:
    title = run.folder.resolve().name
    body = [_tag("h1", title), _headline(run), *_warnings(run), *_error_bar(run), *_shape(run)]
    if run.has("result.h5") and run.summary.get("zones") and run.error_bar:
        body += [_gauge(run.zones, run.error_bar), _yarn_use(run.zones)]
    body.append(_convergence(run))
    if run.has("case.yaml"):
        body.append(_inputs(run))
    style = resources.files(__package__).joinpath("report.css").read_text("utf-8")
    head = _tag(
        "head",
        _tag("meta", charset="utf-8"),
        _tag("meta", content=_POLICY, **{"http-equiv": "Content-Security-Policy"}),
        _tag("meta", content="width=device-width, initial-scale=1", name="viewport"),
        _tag("title", f"{title} – knitsim"),
        _tag("style", Markup(style)),
    )
    return f"<!DOCTYPE html>\n{_tag('html', head, _tag('body', *body), lang='en')}\n"
