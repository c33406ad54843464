"""Repeats the fit of inputs/yarns/acrylic-2-30-program.yaml, from the values for charts.

`knitsim calibrate` searches on endless repeats, which have no transfers. So this fit is made on the
whole swatches: one Jacobian, and two Gauss-Newton steps with it.
"""

import numpy as np
from scipy.optimize import least_squares

from validation import knitdb, knitdb_programs
from validation.bench import Bench, error_percent, markdown

# Each key's start, its step for the Jacobian, and its unit.
PARAMETERS = {
    "program.length": (6.528, 0.3, " mm"),
    "yarn.nesting": (-0.1193, -0.2, ""),
    "machine.bed_gap": (1.664, 0.5, " mm"),
    "machine.take_down": (0.5445, 0.25, ""),
    "machine.transfer_stretch": (0.1, 0.06, ""),
}
STEPS = 2
TOLERANCE = "solver.tolerance_scale=4"

# In percent: errors beyond the scatter of repeated swatches count by their size, not its square.
SCATTER = 2.5
# The error, in percent, that a move of one step must cure. It keeps the fit where it is linear.
RESTRAINT = 2


def values_at(moves) -> dict[str, str]:
    return {
        key: f"{start + move * step:.4g}{unit}"
        for move, (key, (start, step, unit)) in zip(moves, PARAMETERS.items(), strict=True)
    }


def errors_at(bench: Bench, swatches: dict, moves):
    settings = [f"{key}={value}" for key, value in values_at(moves).items()]
    runs = bench.each(
        lambda program: knitdb_programs.simulate(bench, program, TOLERANCE, *settings),
        knitdb_programs.FITTED,
    )
    return np.array(
        [
            error_percent(run["simulated"][which], swatches[program]["measured"][which])
            for program, run in zip(knitdb_programs.FITTED, runs, strict=True)
            for which in knitdb.SIZES
        ]
    )


def step_from(moves, errors, jacobian):
    def residuals(trial):
        return np.concatenate([errors + jacobian @ (trial - moves), RESTRAINT * trial])

    return least_squares(residuals, moves, loss="soft_l1", f_scale=SCATTER).x


def measure(bench: Bench) -> dict:
    swatches = knitdb_programs.read_swatches(bench)
    moves = np.zeros(len(PARAMETERS))
    errors = errors_at(bench, swatches, moves)
    columns = [errors_at(bench, swatches, unit) - errors for unit in np.eye(len(PARAMETERS))]
    for step in range(STEPS):
        errors = errors if step == 0 else errors_at(bench, swatches, moves)
        moves = step_from(moves, errors, np.column_stack(columns))
    return {"start": values_at(0 * moves), "fitted": values_at(moves)}


def tables(result) -> str:
    rows = [[f"`{key}`", start, result["fitted"][key]] for key, start in result["start"].items()]
    return markdown(["Parameter", "Start", "Fitted"], rows)
