"""Running drapes, and judging their sheets by geometry that shares nothing with the solver."""

from dataclasses import dataclass

import h5py
import numpy as np
import yaml
from scipy.interpolate import RegularGridInterpolator
from scipy.spatial import cKDTree

from support import ROOT

SCENES = ROOT / "inputs/drape"


@dataclass
class Sheet:
    points: np.ndarray
    triangles: np.ndarray
    grid: np.ndarray  # [row, column, xyz], NaN where there is no particle
    attributes: dict


def read_sheet(folder):
    with h5py.File(folder / "result.h5") as file:
        points, sites = file["particles/position"][:], file["particles/site"][:]
        grid = np.full((file.attrs["rows"], file.attrs["columns"], 3), np.nan)
        grid[sites[:, 1], sites[:, 0]] = points
        return Sheet(points, file["triangles"][:], grid, dict(file.attrs))


def drape(knitsim, case, *settings, output="out", flags=(), **options):
    """Drapes a scene's name, a case file or a `drape` section, and returns the folder."""
    if isinstance(case, dict):
        path = knitsim.folder / f"{output}.yaml"
        path.write_text(yaml.safe_dump({"drape": case}))
    else:
        path = SCENES / f"{case}.yaml" if isinstance(case, str) else case
    overrides = [word for setting in settings for word in ("--set", setting)]
    knitsim("drape", path, "-o", output, *overrides, *flags, **options)
    return knitsim.folder / output


def read_obj(path):
    rows = [line.split() for line in path.read_text().splitlines()]
    points = [row[1:4] for row in rows if row[:1] == ["v"]]
    faces = [[word.split("/")[0] for word in row[1:]] for row in rows if row[:1] == ["f"]]
    return np.array(points, dtype=float), np.array(faces, dtype=int) - 1


def _volume(a, b, c, d):
    return np.einsum("ij,ij->i", np.cross(b - a, c - a), d - a)


def count_crossings(points, triangles):
    """How often an edge passes through a triangle with which it shares no corner."""
    corners = points[triangles]
    centres = corners.mean(axis=1)
    radius = np.linalg.norm(corners - centres[:, None], axis=2).max()
    pairs = cKDTree(centres).query_pairs(2 * radius, output_type="ndarray")
    low, high = corners.min(axis=1), corners.max(axis=1)
    one, other = pairs.T
    pairs = pairs[((low[one] <= high[other]) & (low[other] <= high[one])).all(axis=1)]
    pairs = np.concatenate([pairs, pairs[:, ::-1]])
    count = 0
    for side in ([0, 1], [1, 2], [2, 0]):
        edge, face = triangles[pairs[:, 0]][:, side], triangles[pairs[:, 1]]
        apart = (edge[:, :, None] != face[:, None, :]).all(axis=(1, 2))
        p, q = points[edge[apart].T]
        a, b, c = points[face[apart].T]
        spans = _volume(a, b, c, p) * _volume(a, b, c, q) < -1e-18
        turns = np.array([_volume(p, q, a, b), _volume(p, q, b, c), _volume(p, q, c, a)])
        count += np.count_nonzero(spans & ((turns > 0).all(axis=0) | (turns < 0).all(axis=0)))
    return count


def greatest_strain(grid, width, length):
    """Of any structural, shear or bending spring of a flat rectangle of this size."""
    rows, columns, _ = grid.shape
    dx, dy = width / (columns - 1), length / (rows - 1)
    springs = [
        (grid[:, 1:] - grid[:, :-1], dx),
        (grid[1:] - grid[:-1], dy),
        (grid[1:, 1:] - grid[:-1, :-1], np.hypot(dx, dy)),
        (grid[1:, :-1] - grid[:-1, 1:], np.hypot(dx, dy)),
        (grid[:, 2:] - grid[:, :-2], 2 * dx),
        (grid[2:] - grid[:-2], 2 * dy),
    ]
    return max(np.linalg.norm(span, axis=2).max(initial=0) / rest for span, rest in springs) - 1


def count_inside(points, folder):
    """How many points the implicit functions of the drape's obstacles put inside them."""
    with h5py.File(folder / "result.h5") as file:
        obstacles = file["obstacles"][:]
    count = 0
    for row in obstacles:
        offset, radius = points - row[1:4], row[7]
        along = offset @ row[4:7]
        squared = (offset**2).sum(axis=1)
        plane, sphere = along, squared - radius**2
        cylinder = squared - along**2 - radius**2
        paraboloid = squared - along**2 + 2 * radius * along
        count += np.count_nonzero((plane, sphere, cylinder, paraboloid)[int(row[0])] < 0)
    return count


def stitch_drift(sheet_folder, yarn_folder):
    """How far each stitch's centre lies from where the sheet put it."""
    sheet = read_sheet(sheet_folder)
    with h5py.File(yarn_folder / "result.h5") as file:
        stitches = {name: file["stitches"][name][:] for name in ("wale", "course", "centre")}
    lines = [np.linspace(0, 1, count) for count in sheet.grid.shape[:2]]
    places = np.column_stack(
        [
            (stitches["course"] + 0.5) / sheet.attributes["courses"],
            (stitches["wale"] + 0.5) / sheet.attributes["wales"],
        ]
    )
    on_sheet = RegularGridInterpolator(lines, sheet.grid)(places)
    return np.linalg.norm(stitches["centre"] - on_sheet, axis=1)
