"""A table and a plot over many runs, against the keys in which their cases differ."""

import csv
import io
import re
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from matplotlib.axes import Axes

from . import figures
from .common import InputError, text_table
from .run import Run

Row = dict[str, Any]

_PLOTTED = {"width_mm": "Width (mm)", "length_mm": "Length (mm)", "yarn_length_mm": "Yarn (mm)"}
_RESULTS = (*_PLOTTED, "iterations", "max_strain", "max_overlap", "links_broken")
_GAUGES = ("wales_per_10cm", "courses_per_10cm")
_LAST = ("grams", "grams_per_m2", "relaxation")  # after the zones, however many those are
_QUANTITY = re.compile(r"([-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?) *([A-Za-z%].*)?")
_MOST_LINES = 10


def _is_run(folder: Path) -> bool:
    return (folder / "summary.json").is_file() or (folder / "case.yaml").is_file()


def _natural_order(path: Path) -> list[str]:
    return [part.zfill(20) if part.isdigit() else part for part in re.split(r"(\d+)", str(path))]


def _folders(paths: list[Path]) -> list[Path]:
    """The folders named, or the runs inside them. Files, which a shell pattern catches, are not."""
    found = set()
    for path in paths:
        if not path.exists():
            raise InputError(f"{path}: no such folder. Name the runs' folders, or their parent")
        if path.is_dir():
            inside = [] if _is_run(path) else [child for child in path.iterdir() if _is_run(child)]
            found.update(inside or [path])
    return sorted(found, key=_natural_order)


def _flatten(section: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    """A case's values by dotted key, with zones under their names."""
    for key, value in section.items():
        if isinstance(value, list) and not all(isinstance(item, str) for item in value):
            value = {str(index + 1): item for index, item in enumerate(value)}
        if isinstance(value, dict):
            members = dict(value)
            name = members.pop("name", key) if prefix == "stitches." else key
            yield from _flatten(members, f"{prefix}{name}.")
        else:
            yield prefix + key, f"[{', '.join(value)}]" if isinstance(value, list) else value


def _settings(run: Run) -> dict[str, str]:
    settings = dict(_flatten(run.case))
    if run.relaxation:
        settings["relaxation"] = run.relaxation
    for key, copy in (("chart.image", run.chart_file), ("program.file", run.program_file)):
        if copy:  # every run's has the same name
            settings[key] = f"crc-{zlib.crc32(copy.read_bytes()):08x}"
    return settings


def _results(run: Run) -> Row:
    summary = run.summary
    row = {"status": run.status, **{key: summary[key] for key in _RESULTS if key in summary}}
    row["seconds"] = summary.get("seconds", {}).get("total")
    for zone in summary.get("zones", []):
        row |= {f"zones.{zone['name']}.{gauge}": zone.get(gauge) for gauge in _GAUGES}
    row |= {key: summary[key] for key in _LAST if key in summary}
    return row | ({"relaxation": run.relaxation} if run.relaxation else {})


def _numbers(values: list[str]) -> tuple[list[float], str] | None:
    """Values such as `20 mm` as numbers, if they all have one unit."""
    matches = [match for value in values if (match := _QUANTITY.fullmatch(value))]
    units = {match[2] or "" for match in matches}
    if len(matches) < len(values) or len(units) != 1:
        return None
    return [float(match[1]) for match in matches], units.pop()


def _cell(value: Any) -> str:
    return "" if value is None else f"{value:.6g}" if isinstance(value, float) else str(value)


def _inert(cell: str) -> str:
    """A spreadsheet would take such text for a formula."""
    is_formula = cell.lstrip().startswith(("=", "+", "-", "@")) and not _QUANTITY.fullmatch(cell)
    return f"'{cell}" if is_formula else cell


@dataclass(frozen=True)
class Sweep:
    """A row for each run. `varied` are the keys that differ; `by` is the plot's x axis."""

    rows: list[Row]
    varied: list[str]
    by: str

    def _cells(self, columns: list[str]) -> list[list[str]]:
        return [columns, *([_cell(row.get(column)) for column in columns] for row in self.rows)]

    @property
    def _columns(self) -> list[str]:
        every = sorted((key for row in self.rows for key in row), key=_LAST.__contains__)
        return list(dict.fromkeys(["run", *self.varied, *every]))

    def describe(self) -> str:
        return text_table(self._cells([c for c in self._columns if not c.startswith("zones.")]))

    def csv(self) -> str:
        text = io.StringIO()
        csv.writer(text).writerows(map(_inert, row) for row in self._cells(self._columns))
        return text.getvalue()

    def _lines(self, rows: list[Row]) -> dict[str, list[int]]:
        """The rows of each curve, told apart by keys that do not follow from the ones before."""

        def combinations(*keys: str) -> int:
            return len({tuple(row.get(key) for key in (self.by, *keys)) for row in rows})

        others: list[str] = []
        for key in self.varied:
            if combinations(*others, key) > combinations(*others):
                others.append(key)
        lines = defaultdict(list)
        for index, row in enumerate(rows):
            lines[", ".join(f"{key} = {row.get(key, '–')}" for key in others)].append(index)
        return lines

    def _draw_one(self, axes: Axes, rows: list[Row], result: str) -> None:
        names = [row.get(self.by, "–") for row in rows]
        numbers = _numbers(names)
        categories = list(dict.fromkeys(names))
        x, unit = numbers or ([float(categories.index(name)) for name in names], "")
        for label, members in self._lines(rows).items():
            good = sorted(
                (x[i], rows[i][result]) for i in members if rows[i]["status"] == "converged"
            )
            style = "o-" if numbers else "o"
            axes.plot(
                [point[0] for point in good], [point[1] for point in good], style, label=label
            )
        if bad := [i for i, row in enumerate(rows) if row["status"] != "converged"]:
            y = [rows[i][result] for i in bad]
            axes.plot([x[i] for i in bad], y, "kx", label="not converged, or damaged")
        if not numbers:
            axes.set_xticks(range(len(categories)), categories, rotation=30, ha="right")
        axes.set_xlabel(f"{self.by} ({unit})" if unit else self.by)
        axes.set_ylabel(_PLOTTED.get(result, result))

    def draw(self, path: Path) -> None:
        plotted = [key for key in _PLOTTED if any(row.get(key) for row in self.rows)]
        with figures.panels(len(plotted) or 1, (4, 3.8)) as (figure, panels):
            for result, axes in zip(plotted or ["iterations"], panels, strict=True):
                self._draw_one(axes, [row for row in self.rows if row.get(result)], result)
            if states := sorted({row["relaxation"] for row in self.rows if "relaxation" in row}):
                figure.suptitle(f"Relaxation: {', '.join(states)}")
            handles, labels = panels[0].get_legend_handles_labels()
            if 0 < len(labels) <= _MOST_LINES:
                figure.legend(handles, labels, loc="upper center", bbox_to_anchor=(0.5, 0), ncols=2)
            figures.save(figure, path)


def gather(paths: list[Path], by: str | None, warn: Callable[[str], None]) -> Sweep:
    """A run that failed or is still going keeps its row, with the status `no result`."""
    results, cases = {}, {}
    for folder in _folders(paths):
        try:
            run = Run(folder)
            results[folder], cases[folder] = _results(run), _settings(run)
        except InputError as error:
            warn(str(error))
            results[folder] = {"status": "no result"}
    if not cases:
        raise InputError("none of these folders holds a finished run")
    keys = dict.fromkeys(key for case in cases.values() for key in case)
    counts = {key: len({case.get(key) for case in cases.values()}) for key in keys}
    varied = [key for key in keys if counts[key] > 1]
    if by not in (None, "run", *varied):
        raise InputError(f"--by {by}: the runs differ in {', '.join(varied) or 'no key'}")
    rows = [
        {
            "run": str(folder),
            **{k: v for k, v in cases.get(folder, {}).items() if k in varied},
            **row,
        }
        for folder, row in results.items()
    ]
    return Sweep(rows, varied, by or max(varied, key=counts.__getitem__, default="run"))
