"""What a run reports of a fabric of several tiles each way is the same on any number of ranks."""

import pytest

from support import ROOT
from support.files import read_summary

FILES = ("widths.csv", "outline.svg", "preview.png")
OF_THE_MACHINE = ("ranks", "seconds", "peak_memory_bytes", "per_rank")


@pytest.mark.long
@pytest.mark.parametrize(
    ("case", "size"),
    [
        ("structures/rib-2x2.yaml", [200, 180]),
        ("structures/tube.yaml", [200, 180]),
        ("sweater-front.yaml", None),
        ("charts/fair-isle.yaml", [200, 180]),
    ],
)
def test_any_number_of_ranks_reports_the_same(knitsim, case, size):
    flags = ["--set", "solver.max_iterations=1", "--set", "output.every=never"]
    flags += ["--set", f"chart.size={size}"] if size else []
    reports = []
    for ranks in (1, 3, 11):
        folder = knitsim.relax(ROOT / "inputs" / case, f"on{ranks}", *flags, ranks=ranks, expect=3)
        summary = {k: v for k, v in read_summary(folder).items() if k not in OF_THE_MACHINE}
        reports.append([summary, *((folder / name).read_bytes() for name in FILES)])
    assert reports[0] == reports[1] == reports[2]
