"""A run's folder. Each file is read when it is first asked for."""

import csv
import json
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import h5py
import numpy as np
import yaml
from numpy.typing import NDArray

from .common import Floats, InputError
from .error_bar import ErrorBar, unrecorded
from .shape import area

_RESULT_VERSION = 1
_STITCH_TYPES = ("knit", "purl", "tuck", "miss", "none")
_TRANSPARENT = 0x1000000
_STITCHES_AT_ONCE = 1 << 20


@dataclass(frozen=True)
class Zone:
    """The stitches of one colour of a chart, or of one carrier, bed and stitch number of a program.

    A gauge is None where it cannot be measured.
    """

    name: str
    colour: str
    type: str
    stitch_length_mm: float
    stitches: int
    wales_per_10cm: float | None
    courses_per_10cm: float | None
    yarn_length_mm: float
    mass_g: float
    yarn: str = "yarn"


class Run:
    """The output of `knitsim run` or `knitsim drape`. `summary` holds summary.json."""

    def __init__(self, folder: str | os.PathLike[str]) -> None:
        self.folder = Path(folder)
        if not self.has("summary.json"):
            raise InputError(
                f"{self.folder}: no summary.json. Name the folder that a finished `knitsim run` "
                "was given with -o"
            )
        with self._reading("summary.json") as path:
            self.summary: dict[str, Any] = {**json.loads(path.read_bytes())}
            self.status = str(self.summary["status"])
            self.links_broken = int(self.summary.get("links_broken", 0))
            self.broken_at = [
                (int(place["wale"]), int(place["course"]))
                for place in self.summary.get("broken_at", [])
            ]
        if self.links_broken and self.status != "stopped":  # release 0.1 had no such status
            self.status = "damaged"

    def __repr__(self) -> str:
        return f"Run({str(self.folder)!r})"

    @property
    def relaxation(self) -> str | None:
        """The state that every size is in: `dry`, `wet` or `full`. Plain cloth has none."""
        state = self.summary.get("relaxation", "wet" if "wales" in self.summary else None)
        return None if state is None else str(state)

    @cached_property
    def error_bar(self) -> ErrorBar | None:
        """That of every size in the folder. Plain cloth has none, since its size is given."""
        if "error_bar" not in self.summary:
            return unrecorded() if self.relaxation else None
        with self._reading("summary.json"):
            return ErrorBar.from_json(self.summary["error_bar"])

    @property
    def body_width_mm(self) -> float | None:
        """The width clear of the flare at the cast-on and bind-off, if the summary gives it."""
        return float(self.summary.get("body_width_mm") or 0) or None

    @property
    def grams(self) -> float | None:
        """The mass of all the yarn. A drape has none."""
        if "grams" in self.summary:
            return float(self.summary["grams"])
        knitted = self.has("result.h5") and self.summary.get("zones")
        return sum(zone.mass_g for zone in self.zones) if knitted else None

    @property
    def grams_per_m2(self) -> float | None:
        """The fabric's mass per area, clear of its edges, if the summary gives it."""
        return float(self.summary.get("grams_per_m2") or 0) or None

    def has(self, name: str) -> bool:
        """Whether the folder holds a file. A drape or a stopped run lacks some."""
        return (self.folder / name).is_file()

    @contextmanager
    def _reading(self, name: str) -> Iterator[Path]:
        path = self.folder / name
        if not path.is_file():
            raise InputError(f"{path} is missing. `knitsim run` writes it when it finishes")
        try:
            yield path
        except (InputError, PermissionError):
            raise
        except (ValueError, TypeError, LookupError, OSError, csv.Error, yaml.YAMLError) as error:
            raise InputError(f"{path} is damaged ({error}). Run the case again") from error

    def _columns(self, name: str) -> dict[str, Floats]:
        with self._reading(name) as path, path.open(newline="", encoding="utf-8") as file:
            heading, *rows = csv.reader(file)
            numbers = np.array([[cell or "nan" for cell in row] for row in rows], dtype=float)
            return dict(zip(heading, numbers.reshape(len(rows), len(heading)).T, strict=True))

    @cached_property
    def widths(self) -> dict[str, Floats]:
        """The columns of widths.csv, by heading."""
        return self._columns("widths.csv")

    @cached_property
    def history(self) -> dict[str, Floats]:
        """The columns of history.csv, by heading."""
        return self._columns("history.csv")

    @cached_property
    def case(self) -> dict[str, Any]:
        """case.yaml with its defaults filled in. Every value is text, as written: `1.2 mm`."""
        with self._reading("case.yaml") as path:
            return {**yaml.load(path.read_bytes(), yaml.BaseLoader)}

    @property
    def chart_file(self) -> Path | None:
        """The folder's copy of the chart. A drape may have none."""
        return self._copy_of("chart", "image")

    @property
    def program_file(self) -> Path | None:
        """The folder's copy of the knitout program, if the case has one in place of a chart."""
        return self._copy_of("program", "file")

    def _copy_of(self, section: str, key: str) -> Path | None:
        name = self.case.get(section, {}).get(key, "")
        return self.folder / name if "/" not in name and self.has(name) else None

    @cached_property
    def outlines(self) -> list[Floats]:
        """The polygons of the silhouette from above, islands and holes alike, largest first."""
        with self._reading("outline.svg") as path:
            data = re.findall(r'<path id="outline"[^>]*?\sd="([^"]+)"', path.read_text("utf-8"))[0]
            corners = (re.findall(r"[-+]?[\d.]+(?:e[-+]?\d+)?", part) for part in data.split("M"))
            polygons = [np.array(c, dtype=float).reshape(-1, 2) * (1, -1) for c in corners if c]
            return sorted(polygons, key=area, reverse=True)

    @property
    def outline(self) -> Floats:
        """The fabric's outer edge from above: (n, 2), with x along the course and y up the wale."""
        return self.outlines[0]

    @contextmanager
    def _result(self) -> Iterator[h5py.File]:
        with self._reading("result.h5") as path, h5py.File(path, "r", locking=False) as file:
            if _attribute(file, "version") > _RESULT_VERSION:
                raise InputError(f"{path} is of a newer format. Upgrade knitsim-post")
            yield file

    def read(self, dataset: str, rows: slice = slice(None)) -> NDArray[Any]:
        """A dataset of result.h5, such as `nodes/tension` or `stitches/centre`, or some rows."""
        with self._result() as file:
            if not isinstance(file.get(dataset), h5py.Dataset):
                names: list[str] = []
                file.visit(names.append)
                known = ", ".join(name for name in names if isinstance(file[name], h5py.Dataset))
                raise InputError(f"{file.filename} has no dataset {dataset}. It has {known}")
            return np.asarray(file[dataset][rows])

    def yarns(self, field: str = "position") -> list[NDArray[Any]]:
        """A node field along each length of yarn, in knitting order."""
        values = self.read(f"nodes/{field}")
        first, count, following = (
            self.read(f"stitches/{name}") for name in ("first_node", "node_count", "next_node")
        )
        successors = np.where(following < 0, -1, np.searchsorted(first, following)).tolist()
        yarns = []
        for start in np.flatnonzero(self.read("stitches/starts_yarn")):
            chain = [start]
            while successors[chain[-1]] >= 0 and len(chain) < len(first):
                chain.append(successors[chain[-1]])
            ends = np.cumsum(count[chain])
            nodes = np.arange(ends[-1]) + np.repeat(
                first[chain] + count[chain] - ends, count[chain]
            )
            yarns.append(values[nodes])
        return yarns

    @cached_property
    def zones(self) -> list[Zone]:
        """The zones that hold yarn, in the case's order."""
        gauges: Iterator[dict[str, Any]] = iter(self.summary.get("zones", []))
        with self._result() as file:
            table = file["zones"]
            counts, lengths = _yarn_by_zone(file, len(table["type"]))
            zones = []
            for index in np.flatnonzero(lengths):
                name = _text(file.attrs[f"zone_name_{index}"])
                colour = int(table["colour"][index])
                yarn, tex = _yarn_of_zone(file, int(index))
                same = (g for g in gauges if g["stitches"] == counts[index] and g["name"] == name)
                gauge = next(same, {})
                zones.append(
                    Zone(
                        name=name,
                        colour="transparent" if colour == _TRANSPARENT else f"#{colour:06x}",
                        type=_STITCH_TYPES[table["type"][index]],
                        stitch_length_mm=float(table["length"][index]),
                        stitches=int(counts[index]),
                        wales_per_10cm=gauge.get("wales_per_10cm") or None,
                        courses_per_10cm=gauge.get("courses_per_10cm") or None,
                        yarn_length_mm=float(lengths[index]),
                        mass_g=float(lengths[index]) * tex / 1e6,
                        yarn=yarn,
                    )
                )
            return zones


def _attribute(file: h5py.File, name: str) -> float:
    return float(np.asarray(file.attrs[name]).item())


def _text(attribute: bytes | str) -> str:
    return attribute.decode(errors="replace") if isinstance(attribute, bytes) else attribute


def _yarn_of_zone(file: h5py.File, zone: int) -> tuple[str, float]:
    """Its name and its tex. An older result has one yarn."""
    if "yarns" not in file:
        return "yarn", _attribute(file, "linear_density_tex")
    number = int(file["zones/yarn"][zone])
    return _text(file.attrs[f"yarn_name_{number}"]), float(file["yarns/tex"][number])


def _yarn_by_zone(file: h5py.File, zone_count: int) -> tuple[Floats, Floats]:
    """Each zone's stitch count and yarn length, without holding a large fabric in memory."""
    stitches = file["stitches"]
    has_floats = "machine_knitted" in file.attrs and _attribute(file, "machine_knitted")
    is_miss = file["zones/type"][:] == _STITCH_TYPES.index("miss")  # a float that a chart draws
    counts, lengths = np.zeros(zone_count), np.zeros(zone_count)
    for start in range(0, len(stitches["zone"]), _STITCHES_AT_ONCE):
        rows = slice(start, start + _STITCHES_AT_ONCE)
        zones = stitches["zone"][rows]
        counted = zones[(stitches["loop"][rows] >= 0) | is_miss[zones]] if has_floats else zones
        counts += np.bincount(counted, minlength=zone_count)
        lengths += np.bincount(zones, stitches["yarn_length"][rows], minlength=zone_count)
    return counts, lengths
