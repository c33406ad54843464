"""A run against the knitted sample: its photograph, its tape measurements, or both."""

import math
import textwrap
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from . import figures, photo, raster, shape
from .common import Floats, InputError, text_table
from .run import Run
from .tape import Tape, read_tape

_Y_UP = np.array([1.0, -1.0])
_SHOWN_PIXELS = 1600
_LEAST_LIKENESS = 0.75  # the overlap at equal areas
_SKEW_TURN = 2.5  # a skew turns the best fit by up to so many times the relative misfit it leaves
_SLIGHT_TURN = math.radians(2)


def _label(results: dict[str, Any]) -> str:
    return f"simulation (relaxation: {results['relaxation']})"


@dataclass(frozen=True)
class PhotoMatch:
    """Both outlines in the picture's pixels, and how well they agree."""

    picture: raster.Image
    found: Floats
    simulated: Floats
    results: dict[str, Any]

    def draw(self, axes: Axes) -> None:
        height, width = self.picture.shape[:2]
        shown = raster.scaled(self.picture, min(_SHOWN_PIXELS, max(height, width)))
        axes.imshow(shown, extent=(-0.5, width - 0.5, height - 0.5, -0.5))
        for polygon, label, colour, line in (
            (self.found, "photograph", "#00c8ff", "-"),
            (self.simulated, _label(self.results), "#ff2d95", "--"),
        ):
            axes.fill(*polygon.T, fill=False, edgecolor=colour, ls=line, lw=1.3, label=label)
        note = "" if "overlap" in self.results else " (no scale: drawn at equal area)"
        axes.set_title(f"Hu score {self.results['hu_score']:.4f}{note}")
        axes.set_axis_off()
        legend = axes.legend(loc="upper center", bbox_to_anchor=(0.5, 0), ncols=2)
        doubts = [textwrap.fill(f"Warning: {doubt}", 80) for doubt in self.results["warnings"]]
        axes.annotate(
            "\n".join(doubts), (0.5, 0), xycoords=legend, ha="center", va="top", color="#b00020"
        )

    def describe(self) -> str:
        found = self.results
        rows = [["Hu score", f"{found['hu_score']:.4f} (0 for equal shapes, of any size)"]]
        rows += [["Turned by", f"{round(found['rotation_degrees'])} degrees anticlockwise"]]
        if "overlap" in found:
            size = "{:.1f} x {:.1f} mm".format(*found["photo_size_mm"])
            rows += [
                ["Mean distance", f"{found['mean_distance_mm']:.2f} mm"],
                ["Greatest distance", f"{found['max_distance_mm']:.2f} mm"],
                ["Overlap", f"{found['overlap']:.1%} (intersection over union)"],
                ["Photographed size", size + " (the part in view)" * found["cropped"]],
                ["Simulated size", "{:.1f} x {:.1f} mm".format(*found["simulated_size_mm"])],
            ]
        else:
            rows += [["Distances", "need a scale: give --mm-per-pixel"]]
        return text_table(rows)


def match_photo(
    run: Run, path: Path, mm_per_pixel: float | None, at: photo.Point | None = None
) -> PhotoMatch:
    simulated, picture = run.outline, photo.read_photo(path)
    try:
        tracing = photo.trace_photo(picture, at=at, like=simulated)
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    found, doubts = tracing.contour, list(tracing.warnings)
    # Turning is settled at equal areas, where a difference in size cannot mislead it.
    equal_area = math.sqrt(shape.area(simulated) / shape.area(found))
    resized = found * _Y_UP * equal_area
    angle = shape.best_turn(resized, simulated)
    fit = shape.align(resized, simulated, angle)
    unlike = shape.overlap(fit(resized), simulated) < _LEAST_LIKENESS
    # A slight turn may come of the difference in shape alone, and then the picture is trusted.
    misfit = shape.separation(fit(resized), simulated)[1] / math.sqrt(shape.area(simulated))
    as_it_lies = (
        tracing.cropped or unlike or abs(fit.angle) < min(_SKEW_TURN * misfit, _SLIGHT_TURN)
    )
    upright = resized if as_it_lies else fit(resized)
    if unlike and not tracing.cropped:
        doubts.append(
            "the traced shape is far from the simulated one, so its size is taken along the "
            "picture's sides. Check that it is the fabric"
        )
    to_mm = _Y_UP * (mm_per_pixel or equal_area)
    placement = shape.align(found * to_mm, simulated, angle)
    placed = placement(found * to_mm)
    results: dict[str, Any] = {
        "hu_score": shape.hu_score(placed, simulated),
        "photo_hu_moments": shape.hu_moments(placed).tolist(),
        "simulated_hu_moments": shape.hu_moments(simulated).tolist(),
        "rotation_degrees": -math.degrees(placement.angle),
    }
    if mm_per_pixel is not None:
        results["mean_distance_mm"], results["max_distance_mm"] = shape.separation(
            placed, simulated
        )
        results["overlap"] = shape.overlap(placed, simulated)
        results["photo_size_mm"] = (np.ptp(upright, axis=0) * mm_per_pixel / equal_area).tolist()
        results["simulated_size_mm"] = np.ptp(simulated, axis=0).tolist()
    results["photo_area_pixels"] = shape.area(found)
    results |= {"cropped": tracing.cropped, "warnings": doubts, "relaxation": run.relaxation}
    return PhotoMatch(picture, found, placement.undo(simulated) / to_mm, results)


@dataclass(frozen=True)
class WidthMatch:
    """The simulated width of every course, against the tape's."""

    tape: Tape
    places: Floats
    widths: Floats
    relaxation: str | None = None

    @property
    def results(self) -> dict[str, Any]:
        tape = self.tape
        simulated = np.interp(tape.places, self.places, self.widths)
        errors = simulated - tape.widths
        columns = {
            "course" if tape.by_course else "height_mm": tape.places.astype(
                int if tape.by_course else float
            ),
            "measured_mm": tape.widths,
            "simulated_mm": simulated,
            "error_mm": errors,
            "error_percent": 100 * errors / tape.widths,
        }
        return {
            "rows": [
                {name: round(values[row].item(), 6) for name, values in columns.items()}
                for row in range(len(errors))
            ],
            "mean_error_mm": float(np.abs(errors).mean()),
            "max_error_mm": float(np.abs(errors).max()),
            "mean_error_percent": float(np.abs(columns["error_percent"]).mean()),
            "relaxation": self.relaxation,
        }

    def draw(self, axes: Axes) -> None:
        axes.plot(self.places, self.widths, color=figures.BLUE, label=_label(self.results))
        axes.plot(self.tape.places, self.tape.widths, "o", color=figures.ORANGE, label="tape")
        axes.set(xlabel="Course" if self.tape.by_course else "Height (mm)", ylabel="Width (mm)")
        axes.set_title(f"Mean error {self.results['mean_error_mm']:.1f} mm")
        axes.legend()

    def describe(self) -> str:
        found = self.results
        rows = [
            [f"{value:.1f}" if isinstance(value, float) else str(value) for value in row.values()]
            for row in found["rows"]
        ]
        return (
            f"{text_table([list(found['rows'][0]), *rows])}\n"
            f"Mean error {found['mean_error_mm']:.1f} mm ({found['mean_error_percent']:.1f}%), "
            f"greatest {found['max_error_mm']:.1f} mm"
        )


def match_widths(run: Run, path: Path, projected: bool) -> WidthMatch:
    table, tape = run.widths, read_tape(path)
    knitted = table["width_mm"] > 0
    places = table["course" if tape.by_course else "height_mm"][knitted]
    # Course 0 is the cast-on edge, and a sample may be a little longer than its simulation.
    last = table["course"][-1] if tape.by_course else 1.15 * (places[0] + places[-1])
    for line, place in zip(tape.lines, tape.places, strict=True):
        if not 0 <= place <= last:
            extent = (
                f"{last:.0f} courses" if tape.by_course else f"{run.summary['length_mm']:.0f} mm"
            )
            raise InputError(
                f"{path}: line {line}: {place:g} lies outside the fabric's {extent}. "
                "Measure from the cast-on"
            )
    widths = table["projected_width_mm" if projected else "width_mm"][knitted]
    return WidthMatch(tape, places, widths, run.relaxation)


def draw(matches: list[PhotoMatch | WidthMatch], path: Path) -> None:
    with figures.panels(len(matches), (7, 6)) as (figure, panels):
        for match, axes in zip(matches, panels, strict=True):
            match.draw(axes)
        figures.save(figure, path)
