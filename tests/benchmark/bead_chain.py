"""A knitsim swatch as a chain of beads one radius apart."""

from dataclasses import dataclass
from pathlib import Path

import h5py
import numpy as np
from numpy.typing import NDArray
from scipy.interpolate import CubicSpline

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]


@dataclass(frozen=True)
class BeadChain:
    """Lengths are in mm. Bond i joins beads i and i + 1."""

    diameter: float
    position: Floats
    rest_length: Floats  # of each bond

    def anchor(self, end: int) -> int:
        """The nearest bead to an end that is on another strand."""
        distance = np.linalg.norm(self.position - self.position[end], axis=1)
        distance[np.abs(np.arange(distance.size) - end) < 8] = np.inf
        return int(np.argmin(distance))


def _along_the_yarn(first_node: Integers, next_node: Integers, start: int) -> Integers:
    order = [start]
    while next_node[order[-1]] >= 0:
        order.append(int(np.searchsorted(first_node, next_node[order[-1]])))
    if len(order) != first_node.size:
        raise ValueError("the bead chain needs a fabric of one yarn")
    return np.array(order)


def read_bead_chain(run: Path) -> BeadChain:
    """From a run's undeformed frame. Each stitch keeps its own length of yarn."""
    with h5py.File(min((run / "frames").glob("[0-9]*.h5"))) as frame:
        nodes = frame["position"][:].astype(float)
    with h5py.File(run / "result.h5") as result:
        diameter = float(result.attrs["diameter_mm"])
        stitches = {name: column[:] for name, column in result["stitches"].items()}
    start = int(np.argmax(stitches["starts_yarn"]))
    order = _along_the_yarn(stitches["first_node"], stitches["next_node"], start)
    first, count, length = (
        stitches[name][order] for name in ("first_node", "node_count", "yarn_length")
    )

    # The spline's outermost nodes, one at the start and one at the end, lie beyond the yarn.
    line = nodes[np.concatenate([np.arange(a, a + n) for a, n in zip(first, count, strict=True)])]
    line = line[1:-1]
    along = np.r_[0, np.cumsum(np.linalg.norm(np.diff(line, axis=0), axis=1))]
    borders = along[np.r_[0, np.cumsum(count)[:-1] - 1, -1]]
    beads = np.round(length / (diameter / 2)).astype(np.int64)
    places = np.interp(np.arange(beads.sum() + 1), np.r_[0, np.cumsum(beads)], borders)
    return BeadChain(
        diameter=diameter,
        position=CubicSpline(along, line)(places),
        rest_length=np.repeat(length / beads, beads),
    )
