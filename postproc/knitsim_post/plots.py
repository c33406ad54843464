"""Plots of one run."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import PathPatch
from matplotlib.path import Path
from matplotlib.ticker import FuncFormatter, MaxNLocator, NullFormatter

from .common import Floats
from .figures import BLUE, GREY, ORANGE
from .run import Run


def _dimension(axes: Axes, start: Floats, end: Floats, offset: Floats, share: float) -> None:
    """A draughtsman's dimension between two points, set off to one side, with its error bar."""
    for point in (start, end):
        axes.plot(*np.array([point, point + 1.3 * offset]).T, color=GREY, linewidth=0.6)
    arrow = {"arrowstyle": "<|-|>", "color": GREY, "shrinkA": 0, "shrinkB": 0, "linewidth": 0.8}
    axes.annotate("", tuple(start + offset), tuple(end + offset), arrowprops=arrow)
    x, y = (start + end) / 2 + 1.6 * offset
    size = np.linalg.norm(end - start)
    label = f"{size:.1f} ± {share * size:.1f} mm" if share else f"{size:.1f} mm"
    axes.text(x, y, label, ha="center", va="center", rotation=90 if offset[0] else 0)


def outline(axes: Axes, run: Run) -> None:
    rings = [Path(np.vstack([ring, ring[:1]]), closed=True) for ring in run.outlines]
    axes.add_patch(PathPatch(Path.make_compound_path(*rings), facecolor="#e3eef8", edgecolor=BLUE))
    corners = np.vstack(run.outlines)
    low, high = corners.min(axis=0), corners.max(axis=0)
    gap = 0.06 * float((high - low).max())
    bottom_right = np.array([high[0], low[1]])
    bar = run.error_bar
    _dimension(axes, low, bottom_right, np.array([0, -gap]), bar.width if bar else 0)
    _dimension(axes, bottom_right, high, np.array([gap, 0]), bar.length if bar else 0)
    axes.set(xlim=(low[0] - gap, high[0] + 2 * gap), ylim=(low[1] - 2 * gap, high[1] + gap / 4))
    axes.set_aspect("equal")
    axes.set_axis_off()


def widths(axes: Axes, run: Run) -> None:
    table = run.widths
    marker = "." if len(table["course"]) < 30 else ""
    for column, label, colour, line in (
        ("width_mm", "along the fabric", BLUE, "-"),
        ("projected_width_mm", "seen from above", ORANGE, "--"),
    ):
        axes.plot(table["course"], table[column], line, marker=marker, color=colour, label=label)
    if bar := run.error_bar:
        low, high = (table["width_mm"] * (1 + sign * bar.width) for sign in (-1, 1))
        label = f"error bar, ± {bar.width:.1%}"
        axes.fill_between(table["course"], low, high, color=BLUE, alpha=0.12, lw=0, label=label)
    axes.set(xlabel="Course, from the cast-on", ylabel="Width (mm)")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=3)


def history(axes: Axes, run: Run, columns: list[str], label: str, logarithmic: bool) -> None:
    counter, steps = next(iter(run.history.items()))
    for name in [name for name in columns if run.history[name].any()]:
        values = run.history[name]
        shown = np.where(values > 0, values, np.nan) if logarithmic else values
        marker = "." if len(steps) < 30 else ""
        axes.plot(steps, shown, marker=marker, label=name.split("_")[0])
    if logarithmic and any((run.history[name] > 0).any() for name in columns):
        axes.set_yscale("log")
        axes.yaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
        axes.yaxis.set_minor_formatter(NullFormatter())
    axes.set(xlabel=counter.capitalize(), ylabel=label)
    axes.xaxis.set_major_locator(MaxNLocator(5, integer=True))
    if len(columns) > 1 and axes.lines:
        axes.legend(fontsize="small", loc="lower center", bbox_to_anchor=(0.5, 1), ncols=3)
