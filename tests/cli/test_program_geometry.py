"""A relaxed program shows the order of stacks, crossings and layers that its machine made."""

from itertools import pairwise

import h5py
import numpy as np
import pytest

from support.files import read_columns, read_summary, write_case
from support.knitout import course, courses, interlock, jersey, list_loops, write_program

NEEDLES = range(1, 11)
QUICK = {"solver": {"tolerance_scale": 5}}


def relax(knitsim, lines, name="out", **sections):
    case = write_program(knitsim.folder, lines, name=name, **QUICK, **sections)
    return knitsim.relax(case, name, "--overwrite")


def read_yarn(folder):
    """The nodes of each loop, by its number."""
    with h5py.File(folder / "result.h5") as file:
        nodes, stitches = file["nodes/position"][:], file["stitches"]
        columns = (stitches[name][:] for name in ("loop", "first_node", "node_count"))
        return {
            loop: nodes[first : first + count] for loop, first, count in zip(*columns, strict=True)
        }


def depths_over_each_other(a, b):
    """How far `a` is in front of `b` wherever their yarns cross, as seen from the front."""
    along, other = np.diff(a, axis=0)[:, None], np.diff(b, axis=0)[None]
    apart = b[None, :-1] - a[:-1, None]

    def cross(u, v):
        return u[..., 0] * v[..., 1] - u[..., 1] * v[..., 0]

    on_a, on_b = (
        cross(apart, other) / cross(along, other),
        cross(apart, along) / cross(along, other),
    )
    depths = on_a * along[..., 2] - on_b * other[..., 2] - apart[..., 2]
    return depths[(on_a >= 0) & (on_a < 1) & (on_b >= 0) & (on_b < 1)]


def move(*pairs):
    """Takes the loops to the back bed, and returns each to its new needle in the order given."""
    lines = [f"xfer f{needle} b{needle}" for needle, _ in pairs]
    for needle, to in pairs:
        lines += [f"rack {to - needle}", f"xfer b{needle} f{to}"]
    return [*lines, "rack 0"]


def relax_moves(knitsim, *pairs):
    """Returns the yarn of the loops that were on each needle when they were moved."""
    below = jersey(len(NEEDLES), 6)
    folder = relax(knitsim, [*below, *move(*pairs), *courses(6, NEEDLES)])
    yarn, loops = read_yarn(folder), list_loops(knitsim, "out.yaml")
    return {int(loop["needle"]): yarn[int(loop["loop"])] for loop in loops[: len(below) - 1]}


@pytest.mark.parametrize("first", [4, 6], ids=["right", "left"])
def test_the_loops_that_return_first_cross_in_front(knitsim, first):
    pairs = {4: [(4, 6), (5, 7)], 6: [(6, 4), (7, 5)]}
    yarn = relax_moves(knitsim, *pairs.pop(first), *(others := pairs.popitem()[1]))
    depths = [
        depths_over_each_other(yarn[over], yarn[under])
        for over in (first, first + 1)
        for under, _ in others
        if abs(over - under) == 2  # the others' sinkers meet
    ]
    assert all(len(found) >= 2 and np.all(found > 0) for found in depths)


@pytest.mark.parametrize("order", [(4, 5, 6), (6, 4, 5), (5, 6, 4)], ids=str)
def test_a_stack_keeps_the_order_in_which_it_was_made(knitsim, order):
    yarn = relax_moves(knitsim, *((needle, 5) for needle in order))
    depths = [depths_over_each_other(yarn[over], yarn[under]) for over, under in pairwise(order)]
    assert all(len(found) >= 2 and np.all(found > 0) for found in depths)


def two_sheets(needles, swap_from=None):
    """Carrier 1 knits on the front and 2 on the back; from that needle on, the other way round."""

    def sheet(carrier, direction, op, chosen):
        swapped = [swap_from is not None and needle >= swap_from for needle in chosen]
        beds = {n: "fb"[(carrier == 2) != flip] for n, flip in zip(chosen, swapped, strict=True)}
        ordered = sorted(chosen, reverse=direction == "-")
        return [f"{op} {direction} {beds[needle]}{needle} {carrier}" for needle in ordered]

    lines = ["in 1", "in 2"]
    passes = [("-", "tuck", slice(None, None, -2)), ("+", "tuck", slice(-2, None, -2))]
    for direction, op, part in passes + [("-+"[n % 2], "knit", slice(None)) for n in range(10)]:
        lines += sheet(1, direction, op, needles[0][part]) + sheet(
            2, direction, op, needles[1][part]
        )
    return lines


def sheet_centres(knitsim, lines):
    """The mean place of each carrier's loops on each needle."""
    yarn, found = read_yarn(relax(knitsim, lines)), {}
    for loop in list_loops(knitsim, "out.yaml"):
        if int(loop["loop"]) in yarn:
            key = (loop["carriers"], int(loop["needle"]))
            found.setdefault(key, []).append(yarn[int(loop["loop"])].mean(axis=0))
    return {key: np.mean(centres, axis=0) for key, centres in found.items()}


def test_stacked_sheets_are_two_surfaces(knitsim):
    at = sheet_centres(knitsim, two_sheets([NEEDLES, NEEDLES]))
    assert all(at["1", needle][2] - at["2", needle][2] > 0.5 for needle in NEEDLES)
    one = read_summary(relax(knitsim, jersey(len(NEEDLES), 10), "one"))
    for key in ("body_width_mm", "grams_per_m2"):
        assert read_summary(knitsim.folder / "out")[key] == pytest.approx(one[key], rel=0.1)


def test_linked_sheets_pass_through_each_other(knitsim):
    at = sheet_centres(knitsim, two_sheets([NEEDLES, NEEDLES], swap_from=6))
    in_front = [at["1", needle][2] > at["2", needle][2] for needle in NEEDLES]
    assert in_front == [needle < 6 for needle in NEEDLES]


def test_sheets_that_are_apart_lie_side_by_side(knitsim):
    at = sheet_centres(knitsim, two_sheets([NEEDLES, range(15, 25)]))
    assert at["2", 15][0] - at["1", 10][0] > 3
    assert abs(at["2", 20][2] - at["1", 5][2]) < 0.3


def fan(wedges):
    """Short rows that are longest at the right, so that the fabric turns to the left."""
    needles = range(1, 17)
    wedge = [line for first in (4, 7, 10, 13) for line in courses(2, needles[first:])]
    return [*jersey(len(needles), 4), *wedges * [*wedge, *courses(2, needles)]]


def test_short_rows_start_turned_as_they_will_lie(knitsim):
    history = read_columns(relax(knitsim, fan(5)) / "history.csv")
    for spread in ("width_mm", "length_mm"):
        assert history[spread][0] == pytest.approx(history[spread][-1], rel=0.08)


def test_a_rib_is_one_fabric_on_all_needles_or_on_alternate_ones(knitsim):
    def rib(places):
        passes = [[f"knit {'-+'[n % 2]} {place} 1" for place in places] for n in range(16)]
        return [line for n, lines in enumerate(passes) for line in lines[:: 1 if n % 2 else -1]]

    every = ["in 1", "rack 0.25", *rib([f"{bed}{n}" for n in range(10) for bed in "fb"])]
    alternate = ["in 1", *rib([f"{'fb'[n % 2]}{n}" for n in range(20)])]
    sizes = [read_summary(relax(knitsim, lines)) for lines in (every, alternate)]
    for key in ("body_width_mm", "length_mm", "grams_per_m2"):
        assert sizes[0][key] == pytest.approx(sizes[1][key], rel=0.05), key


def test_interlock_is_one_surface_that_weighs_both_its_faces(knitsim):
    folder = relax(knitsim, interlock(16, 16))
    with h5py.File(folder / "result.h5") as file:
        assert set(file["stitches/surface"]) == {0}
    summary = read_summary(folder)
    area = summary["body_width_mm"] * summary["length_mm"] / 1e6
    assert summary["grams_per_m2"] == pytest.approx(summary["grams"] / area, rel=0.1)


def test_a_tag_is_taken_out_and_the_bind_off_is_fastened(knitsim):
    lines = jersey(6, 6)
    for needle in range(6, 1, -1):
        lines += [f"knit - f{needle} 1", *move((needle, needle - 1))]
    lines += ["knit - f1 1"]
    tag = [*course("+", [1, 2]), *courses(6, [1, 2]), "out 1", "drop f1", "drop f2"]
    plain, tagged = (read_summary(relax(knitsim, program)) for program in (lines, lines + tag))
    assert tagged["stitches"] == plain["stitches"] == 6 * 8
    assert tagged["length_mm"] == pytest.approx(plain["length_mm"], rel=0.001)


def test_a_carrier_that_stands_aside_for_transfers_leaves_no_float(knitsim):
    before = [*jersey(10, 4), *course("-", range(5, 11))]
    after = [*move((5, 6), (6, 5)), *course("-", range(1, 5)), *course("+", NEEDLES)]
    plain, aside = (
        read_summary(relax(knitsim, [*before, *step, *after])) for step in ([], ["miss + f14 1"])
    )
    assert aside["yarn_length_mm"] == pytest.approx(plain["yarn_length_mm"], rel=1e-6)


def test_a_transfer_stretches_only_loops_that_move_against_their_course(knitsim):
    def gain(*pairs, needles=NEEDLES):
        lines = [*jersey(10, 4), *move(*pairs), *courses(4, needles)]
        yarn = [
            read_summary(relax(knitsim, lines, machine={"transfer_stretch": share}))[
                "yarn_length_mm"
            ]
            for share in (0, 0.1)
        ]
        return yarn[1] - yarn[0]

    assert gain((4, 6), (6, 4)) == pytest.approx(2 * 0.1 * 7)
    assert gain(*((needle, needle + 1) for needle in NEEDLES), needles=range(2, 12)) == 0


@pytest.mark.parametrize(
    ("rows", "sections", "bounds"),
    [
        (["kk", "kr"], {}, (0.7, 1.05)),
        (
            ["kkkk", "kkkk", "kkkk", "rrll"],
            {"zones": {"r": {"move": 2}, "l": {"move": -2}}},
            (1.1, 2),
        ),
        (["k", "k", "y", "y"], {"yarns": {"second": {"diameter": "1.2 mm"}}}, (0.985, 1.015)),
    ],
    ids=["mesh", "cables", "stripes"],
)
def test_gauge_takes_a_repeat_that_needs_a_machine(knitsim, rows, sections, bounds):
    plain = knitsim.json("gauge", write_case(knitsim.folder, ["k"], name="plain"))
    found = knitsim.json("gauge", write_case(knitsim.folder, rows, **QUICK, **sections))
    assert bounds[0] < found["wales_per_10cm"] / plain["wales_per_10cm"] < bounds[1]
    density = [gauge["wales_per_10cm"] * gauge["courses_per_10cm"] for gauge in (found, plain)]
    weights = found["grams_per_m2"] / plain["grams_per_m2"]
    assert weights == pytest.approx(density[0] / density[1], rel=0.01)
