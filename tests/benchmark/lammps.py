"""The peer: LAMMPS relaxes the bead chain with knitsim's stretch, bend, contact, plates and ties.

It has no terms for grip or set, and its plates press the bind-off too. Units are mm and N, and
beads weigh 1.
"""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from support.program import run

from .bead_chain import BeadChain, Floats, Integers

MINIMISERS = ("fire", "cg", "hftn", "quickmin", "sd")  # the likeliest winner first
TABLE_POINTS = 1000
SKIN = 0.3  # diameters
LONGEST_MOVE = 0.1  # diameters an iteration, so that no strand jumps another
# FIRE's default longest step, ten times the first, is unstable here and makes it far slower.
FIRE_TUNING = "tmax 1.4 alpha0 0.02"
KNOT = 1.1  # diameters from an end to the strand that it is tied to


@dataclass(frozen=True)
class Material:
    """As print_material gives it, with the gap between the plates."""

    stretching: float
    bending: float
    reach: float
    contact: float
    support: float
    tie: float
    gap: float


@dataclass(frozen=True)
class Descent:
    """A minimisation's course. The width is the one in knitsim's history.csv."""

    seconds: Floats
    width: Floats
    energy: Floats


@dataclass(frozen=True)
class Record:
    """The time in which the best minimiser so far settled within 1% of the converged width."""

    seconds: float
    width: float


def data_section(title: str, *columns: np.ndarray) -> str:
    rows = zip(range(1, len(columns[0]) + 1), *(column.tolist() for column in columns), strict=True)
    return f"\n{title}\n\n" + "".join(" ".join(map(str, row)) + "\n" for row in rows)


def _data(chain: BeadChain, material: Material) -> str:
    count = len(chain.position)
    ids = np.arange(1, count + 1)
    lengths, kind = np.unique(chain.rest_length.round(6), return_inverse=True)
    ends = np.array([0, count - 1])
    anchors = np.array([chain.anchor(end) for end in ends])
    low = chain.position.min(axis=0) - 10 * chain.diameter
    high = chain.position.max(axis=0) + 10 * chain.diameter
    ones = np.ones_like(ids)
    return "".join(
        [
            f"bead chain\n\n{count} atoms\n{count + 1} bonds\n{count - 2} angles\n",
            f"1 atom types\n{lengths.size + 1} bond types\n{lengths.size} angle types\n",
            *(f"{low[i]} {high[i]} {axis}lo {axis}hi\n" for i, axis in enumerate("xyz")),
            data_section("Masses", ones[:1]),
            data_section(
                "Bond Coeffs",
                np.r_[material.stretching / lengths, material.tie] / 2,
                np.r_[lengths, KNOT * chain.diameter],
            ),
            data_section("Angle Coeffs", material.bending / lengths),
            data_section("Atoms", ones, ones, *chain.position.T),
            data_section(
                "Bonds",
                np.r_[kind, lengths.size, lengths.size] + 1,
                np.r_[ids[:-1], ids[ends]],
                np.r_[ids[1:], ids[anchors]],
            ),
            data_section("Angles", kind[:-1] + 1, ids[:-2], ids[1:-1], ids[2:]),
        ]
    )


def _contact_table(material: Material, spacing: float) -> str:
    reach = material.reach
    distance = np.sqrt(np.linspace((reach / 100) ** 2, reach**2, TABLE_POINTS))
    depth = 1 - (distance / reach) ** 2
    scale = material.contact * spacing**2
    heading = f"CONTACT\nN {TABLE_POINTS} RSQ {reach / 100} {reach}"
    return data_section(
        heading, distance, scale * depth**3, 6 * scale * depth**2 * distance / reach**2
    )


class Peer:
    """One swatch, set up in a folder of its own. Its width is the spread of the marked beads."""

    def __init__(self, folder: Path, chain: BeadChain, material: Material, marks: Integers) -> None:
        self.marks = marks
        self.folder, self.diameter, self.material = folder, chain.diameter, material
        self.spacing = float(chain.rest_length.mean())
        folder.mkdir(exist_ok=True)
        (folder / "start.data").write_text(_data(chain, material))
        (folder / "contact.table").write_text(_contact_table(material, self.spacing))

    def _run(self, name: str, data: str, commands: str) -> str:
        material, diameter = self.material, self.diameter
        # The walls stand back by their range, which then starts where the plates do.
        back = 5 * diameter
        wall = (material.gap - diameter) / 2 + back
        law = f"{material.support * self.spacing / 2} 1 {back}"
        stretch, bend = material.stretching / self.spacing, material.bending / self.spacing**3
        (self.folder / f"{name}.in").write_text(f"""units lj
atom_style angle
boundary s s f
bond_style harmonic
angle_style cosine
special_bonds lj 0 0 1
pair_style table linear {TABLE_POINTS}
read_data {data}
pair_coeff 1 1 contact.table CONTACT
neighbor {SKIN * diameter} bin
neigh_modify every 1 delay 0 check yes
comm_modify cutoff {3 * diameter}
fix plates all wall/harmonic zlo {-wall} {law} zhi {wall} {law} units box
fix_modify plates energy yes
timestep {1 / np.sqrt(max(4 * stretch, 16 * bend))}
group marked id {" ".join(map(str, self.marks + 1))}
compute spread marked gyration
variable width equal sqrt(12*c_spread[1])+{diameter}
thermo_style custom step cpu v_width pe
thermo_modify norm no format float %.9g
{commands}
""")
        program = ("lmp", "-log", "none", "-in", f"{name}.in")
        return str(
            run(*program, cwd=self.folder, env={"OMP_NUM_THREADS": "1"}, timeout=None).stdout
        )

    def minimise(
        self, minimiser: str, seconds: float, to_beat: Record | None = None, steps: int = 10**8
    ) -> Descent:
        """From the start, until the forces vanish, it can go no lower, or the time is up.

        It gives up when it can no longer beat the record.
        """
        every = 1 if minimiser == "hftn" else 20  # each of its steps is a whole linear solve
        give_up = ""
        if to_beat is not None:
            lost = f"(cpu>{to_beat.seconds})*(abs(v_width/{to_beat.width}-1)>0.01)"
            give_up = f"""variable lost equal {lost}
fix give_up all halt {every} v_lost > 0 error continue"""
        log = self._run(
            minimiser,
            "start.data",
            f"""min_style {minimiser}
min_modify dmax {LONGEST_MOVE * self.diameter} {FIRE_TUNING}
thermo {every}
{give_up}
timer timeout {max(1, round(seconds))} every {every}
minimize 0 1e-7 {steps} 1000000000
timer timeout off
write_data {minimiser}.data""",
        )
        rows = re.findall(r"^ *\d+ +([-+.e\d]+) +([-+.e\d]+) +([-+.e\d]+) *$", log, re.MULTILINE)
        return Descent(*np.array(rows, dtype=float).T)

    def step_seconds(self, minimiser: str, steps: int) -> float:
        """One plain time step, with no energies or list building, where that minimiser ended."""
        log = self._run(
            "step", f"{minimiser}.data", f"velocity all set 0 0 0\nfix move all nve\nrun {steps}"
        )
        return float(re.findall(r"Loop time of (\S+)", log)[-1]) / steps
