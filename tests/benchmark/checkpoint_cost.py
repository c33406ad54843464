"""What one verified checkpoint of 100,000 stitches costs.

    PYTHONPATH=tests python3 -m benchmark.checkpoint_cost [FOLDER]

It writes under FOLDER, so name one on the disk that runs will use.
"""

import os
import sys
import tempfile
import time
from pathlib import Path

from support.files import read_summary, write_case
from support.program import Knitsim
from support.runs import METHODS, checkpoints

DEFAULT_INTERVAL = 600


def plain_write_seconds(checkpoint):
    data = checkpoint.read_bytes()
    started = time.perf_counter()
    with checkpoint.with_suffix(".copy").open("wb") as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())
    return time.perf_counter() - started


def measure(folder, method, ranks):
    """A run that ends at its iteration limit writes exactly one checkpoint."""
    solver = {"method": method, "max_iterations": 1}
    case = write_case(folder, chart={"size": [250, 400]}, solver=solver)
    out = Knitsim(folder).relax(case, ranks=ranks, expect=3, timeout=1800)
    (checkpoint,) = checkpoints(out)
    per_rank = read_summary(out)["per_rank"]
    seconds = per_rank["checkpoint_seconds"]["max"]
    return (
        f"| `{method}` | {ranks} | {checkpoint.stat().st_size / 1e6:.0f} | {seconds:.2f} "
        f"| {seconds / DEFAULT_INTERVAL:.2%} | {seconds / plain_write_seconds(checkpoint):.1f} "
        f"| {per_rank['peak_memory_bytes']['max'] / 1e6:.0f} |"
    )


def main():
    print("| Solver | Ranks | MB | Seconds | Of 10 min | Over a plain write | Largest rank, MB |")
    print("|---" * 7 + "|")
    for method, ranks in [(METHODS[0], 1), (METHODS[0], 2), (METHODS[0], 4), (METHODS[1], 2)]:
        with tempfile.TemporaryDirectory(dir=sys.argv[1] if sys.argv[1:] else None) as folder:
            print(measure(Path(folder).resolve(), method, ranks), flush=True)


if __name__ == "__main__":
    main()
