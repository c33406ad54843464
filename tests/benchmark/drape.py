"""The particle sheet: how a step's cost grows with size, and what it is beside LAMMPS's.

All times are of the processor. The scene is a cloth that falls into folds on a floor; a wider
cloth makes the same folds, so each particle has as many contacts at either size.
"""

import re
from pathlib import Path

import numpy as np
import yaml

from support import BUILD
from support.program import run

from .bench import Bench, Row, at_most
from .lammps import data_section

SPACING = 12  # mm
TIME_STEP = 4e-4  # s
BARE = ("drape.self_collision=false", "drape.stretch_limit=0", "drape.obstacles=[]")
TRIES = 3


def write_scene(bench: Bench, columns: int, rows: int) -> Path:
    size = [f"{(count - 1) * SPACING} mm" for count in (columns, rows)]
    sheet = {"size": size, "particles": [columns, rows], "stiffness": "0.02 N/mm"}
    scene = {
        "sheet": {**sheet, "damping": "15 /s"},
        "tilt": "87 deg",  # a vertical start has a ripple, which would differ with the width
        "centre": [0, 0, f"{rows * SPACING / 2} mm"],
        "obstacles": [{"shape": "plane"}],
    }
    path = bench.folder / f"sheet-{columns}.yaml"
    path.write_text(yaml.safe_dump({"drape": scene, "solver": {"time_step": f"{TIME_STEP} s"}}))
    return path


def step_cost(scene: Path, warm_up: int, steps: int, *settings: str) -> float:
    """In ns a particle."""
    command = (BUILD / "tests/time_sheet", scene, warm_up, steps, *settings)
    return float(run(*command, timeout=None).stdout)


def write_network(path: Path, columns: int, rows: int) -> None:
    """The sheet's structural, shear and bending springs, between particles that weigh 1."""
    ids = np.arange(1, rows * columns + 1).reshape(rows, columns)
    kinds = [
        [(ids[:, :-1], ids[:, 1:]), (ids[:-1], ids[1:])],
        [(ids[:-1, :-1], ids[1:, 1:]), (ids[:-1, 1:], ids[1:, :-1])],
        [(ids[:, :-2], ids[:, 2:]), (ids[:-2], ids[2:])],
    ]
    bonds = np.hstack(
        [
            [np.full(first.size, kind), first.ravel(), second.ravel()]
            for kind, pairs in enumerate(kinds, 1)
            for first, second in pairs
        ]
    )
    row, column = np.divmod(ids.ravel() - 1, columns)
    ones = np.ones_like(row)
    path.write_text(
        f"sheet\n\n{ids.size} atoms\n{bonds.shape[1]} bonds\n1 atom types\n3 bond types\n"
        + "".join(f"-100 {columns + rows + 100} {axis}lo {axis}hi\n" for axis in "xyz")
        + data_section("Masses", ones[:1])
        + data_section("Bond Coeffs", np.array([1, 0.05, 0.1]), np.sqrt([1, 2, 4]))
        + data_section("Atoms", ones, ones, column, 0.05 * np.sin(row), row)
        + data_section("Bonds", *bonds)
    )


def lammps_cost(bench: Bench, steps: int, particles: int) -> float:
    """Bonds, weight, drag and velocity Verlet; no pair forces, lists or output in the loop."""
    (bench.folder / "sheet.in").write_text(f"""units lj
atom_style bond
boundary f f f
atom_modify sort 0 0
bond_style harmonic
special_bonds lj 1 1 1
read_data sheet.data
neighbor 0 nsq
neigh_modify once yes
fix move all nve
fix weight all gravity 1e-4 vector 0 0 -1
fix drag all viscous 0.01
timestep 0.1
run {steps}
""")
    options = {"cwd": bench.folder, "env": {"OMP_NUM_THREADS": "1"}, "timeout": None}
    log = run("lmp", "-log", "none", "-in", "sheet.in", **options).stdout
    wall = float(re.findall(r"Loop time of (\S+)", log)[-1])
    share = float(re.findall(r"([\d.]+)% CPU use", log)[-1]) / 100
    return 1e9 * wall * share / steps / particles


def measure(bench: Bench) -> list[Row]:
    columns, rows, warm_up, steps = (4, 24, 1000, 200) if bench.quick else (32, 48, 2000, 800)
    small, large = (write_scene(bench, count, rows) for count in (columns, 16 * columns))
    particles = 16 * columns * rows
    write_network(bench.folder / "sheet.data", 16 * columns, rows)
    tries = [
        (step_cost(large, 0, steps, *BARE), lammps_cost(bench, steps, particles))
        for _ in range(TRIES)
    ]
    bare, peer = np.min(tries, axis=0).tolist()
    few, many = (step_cost(scene, warm_up, steps) for scene in (small, large))
    bench.raw |= {"bare_ns": bare, "lammps_ns": peer, "small_ns": few, "large_ns": many}
    return [
        at_most(
            f"A step in folds, {particles:,} particles against {particles // 16:,}",
            16 * many / few,
            20,
            "x",
            f"{many:.0f} and {few:.0f} ns a particle",
        ),
        at_most(
            "Springs, hinges and integration, against a LAMMPS step on the springs",
            bare / peer,
            1,
            "x",
            f"{bare:.0f} and {peer:.0f} ns a particle",
        ),
        Row("The full step in folds, against that LAMMPS step", f"{many / peer:.1f}x"),
    ]
