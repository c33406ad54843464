"""The common look of the plots, and how they are saved."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import matplotlib.style
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from .common import InputError, write_whole

BLUE, ORANGE, GREY = "#1f6fb2", "#d9590b", "#59636e"

_FORMATS = ("png", "svg", "pdf", "jpg", "jpeg")
_STYLE = {
    "axes.grid": True,
    "axes.spines.right": False,
    "axes.spines.top": False,
    "font.size": 10,
    "grid.color": "#e4e7eb",
    "legend.frameon": False,
    "savefig.bbox": "tight",
    "savefig.dpi": 150,
    "svg.fonttype": "none",
    "svg.hashsalt": "knitsim",
    "text.parse_math": False,  # a zone may be called $x$
}


@contextmanager
def panels(count: int, size: tuple[float, float]) -> Iterator[tuple[Figure, list[Axes]]]:
    """A row of plots, each of a size in inches. Save the figure inside the `with`."""
    with matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure = Figure(figsize=(count * size[0], size[1]), layout="constrained")
        yield figure, [figure.add_subplot(1, count, index + 1) for index in range(count)]


def render(figure: Figure, kind: str) -> bytes:
    data = io.BytesIO()
    figure.savefig(data, format=kind, metadata={"Date": None} if kind == "svg" else None)
    return data.getvalue()


def save(figure: Figure, path: Path) -> None:
    kind = path.suffix[1:].lower()
    if kind not in _FORMATS:
        raise InputError(f"{path}: end the picture's name in one of .{', .'.join(_FORMATS)}")
    write_whole(path, render(figure, kind))
