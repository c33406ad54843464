"""Rib, garter, tuck, miss and shaped fabrics behave as knitters know them to."""

import random

import numpy as np
import pytest

from support import ROOT
from support.files import read_summary, write_case
from support.geometry import centres, warp

REPEATS = {"jersey": ["k"], "rib": ["kp"], "garter": ["p", "k"], "seed": ["pk", "kp"]}
SIDES = [14, pytest.param(50, marks=pytest.mark.long)]


def relax_repeat(knitsim, name, side, **sections):
    chart = {"size": [side, side]}
    case = write_case(knitsim.folder, REPEATS[name], name=name, chart=chart, **sections)
    folder = knitsim.relax(case, name, timeout=3600)
    assert read_summary(folder)["links_broken"] == 0
    return folder


# With no weight at all, a large piece is so limp that its edges twist it.
@pytest.mark.parametrize(
    ("side", "support"), [(14, "free"), pytest.param(50, "table", marks=pytest.mark.long)]
)
@pytest.mark.parametrize(("name", "extent"), [("rib", "width"), ("garter", "length")])
def test_a_balanced_structure_contracts_and_lies_flat_unaided(knitsim, side, support, name, extent):
    jersey = read_summary(relax_repeat(knitsim, "jersey", side))
    folder = relax_repeat(knitsim, name, side, support=support)
    share = read_summary(folder)[f"{extent}_mm"] / jersey[f"{extent}_mm"]
    print(f"{name} has {share:.0%} of jersey's {extent}, and a warp of {warp(folder):.1%}")
    assert share < 0.9
    assert warp(folder) < 0.15


def test_jersey_does_not_lie_flat_unaided(knitsim):
    assert warp(relax_repeat(knitsim, "jersey", 8, support="free")) > 0.3


@pytest.mark.parametrize("side", SIDES)
def test_rib_and_seed_take_at_most_twice_the_evaluations_of_jersey(knitsim, side):
    counts = {
        name: read_summary(relax_repeat(knitsim, name, side))["force_evaluations"]
        for name in ("jersey", "rib", "seed")
    }
    print(counts)
    assert max(counts.values()) <= 2 * counts["jersey"]


@pytest.mark.parametrize("support", ["flat", "free"])
@pytest.mark.parametrize(
    "rows",
    [["kkkkkk"] * 5, [".kktpk.", "kkpkkmp", "ktkkppk", "kpmkktk", "kkkpkkp", ".kppkk."]],
    ids=["jersey", "mixed"],
)
def test_swapping_knit_and_purl_mirrors_the_fabric(knitsim, rows, support):
    swapped = [row.translate(str.maketrans("kp", "pk")) for row in rows]
    face, back = (
        centres(knitsim.relax(write_case(knitsim.folder, chart, support=support), name))
        for name, chart in (("face", rows), ("back", swapped))
    )
    assert np.nanmax(np.abs(face[..., 2] - np.nanmean(face[..., 2]))) > 0.1
    np.testing.assert_allclose(back * (1, 1, -1), face, atol=0.02)


def test_the_bind_off_stays_on_a_last_loop_over_a_tuck(knitsim):
    summary = read_summary(knitsim.relax(ROOT / "inputs/structures/tuck.yaml"))
    assert summary["links_broken"] == 0


def random_rows(seed):
    """Any mix of stitches that can be knitted; odd seeds have edges that wander."""
    draw = random.Random(seed)
    wales, rows, left, right = 10, ["." * 10], 1, 9
    for _ in range(9):
        if seed % 2:
            left = min(max(left + draw.randint(-1, 1), 0), 3)
            right = min(max(right + draw.randint(-1, 1), wales - 3), wales)
        may_hold = [below in "kp" for below in rows[-1]]
        letters = [draw.choice("kkkppptm" if held else "kp") for held in may_hold]
        rows.append("".join(letters[left:right]).rjust(right, ".").ljust(wales, "."))
    return rows[:0:-1]


@pytest.mark.parametrize(
    "seed", [*range(6), *(pytest.param(seed, marks=pytest.mark.long) for seed in range(6, 60))]
)
def test_a_random_chart_keeps_its_links(knitsim, seed):
    support = "free" if seed % 3 == 2 else "flat"
    folder = knitsim.relax(write_case(knitsim.folder, random_rows(seed), support=support))
    assert read_summary(folder)["links_broken"] == 0, random_rows(seed)


@pytest.mark.long
@pytest.mark.parametrize(
    "example", sorted(ROOT.glob("inputs/structures/*.yaml")), ids=lambda path: path.stem
)
def test_every_example_structure_converges_with_its_links(knitsim, example):
    summary = read_summary(knitsim.relax(example, timeout=3600))
    keys = ("force_evaluations", "max_overlap", "max_strain")
    print(example.stem, {key: round(summary[key], 4) for key in keys})
    assert summary["links_broken"] == 0
