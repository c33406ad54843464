"""Measures of a relaxed fabric that use only the shape of its yarn."""

import numpy as np
from scipy.interpolate import CubicSpline
from scipy.spatial import cKDTree

from knitsim_post import Run

SAMPLES_A_SEGMENT = 4


def node_places(run):
    """The wale and the course of each node, from 0."""
    order = np.argsort(run.read("stitches/first_node"))
    counts = run.read("stitches/node_count")[order]
    return [np.repeat(run.read(f"stitches/{name}")[order], counts) for name in ("wale", "course")]


def centres(folder):
    """Of each stitch, by course and wale; NaN where there is none."""
    run = Run(folder)
    grid = np.full((run.summary["courses"], run.summary["wales"], 3), np.nan)
    grid[run.read("stitches/course"), run.read("stitches/wale")] = run.read("stitches/centre")
    return grid


def turn_towards_face(line, axis):
    """In degrees, how far a row of centres that runs along an axis bends towards +z."""
    steps = np.diff(line, axis=0)
    angles = np.unwrap(np.arctan2(steps[:, 2], steps[:, axis]))
    return np.degrees(angles[-1] - angles[0])


def warp(folder):
    """The range of the fabric's height above its best plane, over its shorter side.

    Means over two wales and two courses leave out the corrugation of 1x1 rib and garter.
    """
    grid = centres(folder)
    points = ((grid[1:, 1:] + grid[1:, :-1] + grid[:-1, 1:] + grid[:-1, :-1]) / 4).reshape(-1, 3)
    points -= points.mean(axis=0)
    extents = np.ptp(points @ np.linalg.svd(points, full_matrices=False)[2].T, axis=0)
    return extents[2] / extents[1]


def _courses(run):
    """For each course of a rectangle: points along its yarn, the steps there, and their nodes."""
    wale, course = node_places(run)
    position = run.read("nodes/position")
    for number in range(run.summary["courses"]):
        nodes = np.flatnonzero(course == number)
        nodes = nodes[np.argsort(wale[nodes] * (-1) ** number, kind="stable")]
        along = np.arange(0, len(nodes) - 1, 1 / SAMPLES_A_SEGMENT)
        curve = CubicSpline(np.arange(len(nodes)), position[nodes])
        yield curve(along), curve(along, 1) / SAMPLES_A_SEGMENT, nodes[along.astype(int)]


def distant_contacts(folder, distance):
    """Pairs of nodes whose yarn comes within a distance, though over four stitches apart."""
    run = Run(folder)
    points, _, nodes = map(np.concatenate, zip(*_courses(run), strict=True))
    pairs = nodes[cKDTree(points).query_pairs(distance, output_type="ndarray")]
    apart = [np.abs(np.diff(place[pairs], axis=1)[:, 0]) for place in node_places(run)]
    return pairs[np.maximum(*apart) > 4]


def _winding(points, steps, below, below_steps, reach):
    """Gauss's linking integrand, at each point, over the nearby yarn of the course below."""
    near = cKDTree(points).sparse_distance_matrix(cKDTree(below), reach, output_type="ndarray")
    i, j, distance = near["i"], near["j"], near["v"]
    twist = np.einsum("nk,nk->n", np.cross(steps[i], below_steps[j]), points[i] - below[j])
    return np.bincount(i, twist / distance**3 * (1 - distance / reach), len(points))


def yarn_in_loops(folder, diameter):
    """By course and wale, the arc length from an interlock to the same one of the next stitch.

    A course winds round the one below twice in each stitch, once each way. Each stretch of yarn
    that winds the first way is an interlock. Loops at the edges are NaN.
    """
    run = Run(folder)
    lengths = np.full((run.summary["courses"], run.summary["wales"]), np.nan)
    wale, _ = node_places(run)
    courses = list(_courses(run))
    for number in range(1, len(courses) - 1):
        points, steps, nodes = courses[number]
        winding = _winding(points, steps, *courses[number - 1][:2], 2 * diameter)
        weight = np.maximum(winding - 0.3 * np.percentile(winding, 95), 0)
        arc = np.concatenate([[0], np.cumsum(np.linalg.norm(np.diff(points, axis=0), axis=1))])
        stretch = np.cumsum((weight > 0) & (np.roll(weight, 1) == 0))
        interlocks = np.bincount(stretch, weight * arc)[1:] / np.bincount(stretch, weight)[1:]
        middles = np.searchsorted(arc, (interlocks[1:] + interlocks[:-1]) / 2)
        lengths[number, wale[nodes[middles]]] = np.diff(interlocks)
    return lengths


def curl(folder):
    """In degrees towards the face: the left and right halves, then the bottom and top.

    Each is the median over the middle half of the lines, since any one may lie in a wrinkle.
    """

    def halves(lines, axis):
        middle = lines[len(lines) // 4 : -(len(lines) // 4)]
        turns = [[turn_towards_face(h, axis) for h in np.array_split(line, 2)] for line in middle]
        return np.median(turns, axis=0)

    grid = centres(folder)
    sides, ends = halves(grid, 0), halves(grid[1:-1].swapaxes(0, 1), 1)
    print(f"degrees towards the face: sides {np.round(sides)}, ends {np.round(ends)}")
    return sides, ends
