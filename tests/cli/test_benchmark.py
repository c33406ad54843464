"""The benchmark's own arithmetic and its peer's set-up. Nothing here is timed."""

import json
import sys

import numpy as np
import pytest
from scipy.spatial.distance import pdist, squareform

from benchmark.bead_chain import read_bead_chain
from benchmark.bench import Bench, first_settled
from benchmark.lammps import MINIMISERS, Descent, Record
from benchmark.race import fastest, peers_case, set_up_peer
from support import ROOT
from support.needs import need_programs
from support.program import run


def test_a_width_that_passes_through_the_goal_has_not_settled():
    assert first_settled(np.array([110, 100, 97, 99.5, 100.9]), 100) == 3
    assert first_settled(np.array([100, 100]), 100) == 0
    assert first_settled(np.array([100, np.nan]), 100) is None


def test_lammps_is_given_the_same_yarn_and_energies(tmp_path):
    need_programs("lmp")
    bench = Bench(tmp_path, quick=True)
    peer = set_up_peer(bench, 5)
    start = bench.relax(bench.tight_centre(5, hard=True), start="uniform", max_iterations=1)
    chain, yarn = read_bead_chain(start.folder), peer.material
    rest, beads = chain.rest_length, chain.position
    assert rest.sum() == pytest.approx(start.summary["yarn_length_mm"])
    assert rest == pytest.approx(chain.diameter / 2, rel=0.02)

    bonds = np.diff(beads, axis=0)
    length = np.linalg.norm(bonds, axis=1)
    cosine = np.sum(bonds[1:] * bonds[:-1], axis=1) / (length[1:] * length[:-1])
    apart = squareform(pdist(beads))
    ends = [0, len(beads) - 1]
    knots = apart[ends, [chain.anchor(end) for end in ends]]
    depth = np.maximum(1 - (apart[np.triu_indices(len(beads), 3)] / yarn.reach) ** 2, 0)
    beyond = np.maximum(np.abs(beads[:, 2]) - (yarn.gap - chain.diameter) / 2, 0)
    energy = (
        np.sum(yarn.stretching / 2 * rest * (length / rest - 1) ** 2)
        + np.sum(yarn.bending / rest[:-1] * (1 - cosine))
        + np.sum(yarn.contact * rest.mean() ** 2 * depth**3)
        + np.sum(yarn.support / 2 * rest.mean() * beyond**2)
        + np.sum(yarn.tie / 2 * (knots - 1.1 * chain.diameter) ** 2)
    )
    descent = peer.minimise("cg", 1)
    # LAMMPS leaves out the few contacts between the neighbours of a knot.
    assert descent.energy[0] == pytest.approx(energy, rel=0.02)
    assert descent.energy[-1] < descent.energy[0]


def test_on_the_same_physics_lammps_ends_at_the_same_width(tmp_path):
    need_programs("lmp")
    bench = Bench(tmp_path, quick=True)
    widths = bench.relax(peers_case(bench, 10)).columns("history.csv")["width_mm"]
    descent = set_up_peer(bench, 10).minimise("fire", 600, steps=8000)
    assert descent.width[0] == pytest.approx(widths[0], rel=0.005)
    assert descent.width[-1] == pytest.approx(widths[-1], rel=0.01)


@pytest.mark.parametrize("minimiser", MINIMISERS)
def test_a_minimiser_gives_up_only_when_it_has_lost(tmp_path, minimiser):
    need_programs("lmp")
    peer = set_up_peer(Bench(tmp_path, quick=True), 4)
    whole = peer.minimise(minimiser, 600, Record(seconds=600, width=1), steps=100)
    lost = peer.minimise(minimiser, 600, Record(seconds=0, width=1), steps=100)
    assert lost.width.size <= 3 < whole.width.size


def test_a_minimiser_that_stalls_at_another_width_does_not_win():
    def descent(widths, energy):
        return Descent(np.arange(4.0), np.array(widths), np.full(4, energy))

    descents = {
        "stalls": descent([110, 105, 105, 105], 2),
        "lowest": descent([110, 100, 97, 100], 1),
        "first": descent([110, 103, 100.5, 100.5], 1.1),
    }
    assert fastest(descents) == ("first", Record(seconds=2, width=100))


@pytest.mark.long
def test_every_part_runs_at_toy_sizes(tmp_path):
    need_programs("lmp")
    command = (sys.executable, ROOT / "tests/benchmark/run.py", "--quick", "--results", tmp_path)
    table = run(*command, timeout=1200).stdout
    saved = [json.loads(path.read_text()) for path in tmp_path.glob("*.json")]
    assert len(saved) == table.count("(toy sizes)") >= 7
    assert all(row["result"] in table for part in saved for row in part["rows"])
    assert run(*command, "--only").stdout == table
