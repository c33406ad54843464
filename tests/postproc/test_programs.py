"""Reports and sweeps of runs that knit programs."""

import csv

from support.knitted import YARN, stripes, write_program_case
from support.post import HOSTILE_NAME, post


def test_a_report_and_a_sweep_take_programs_of_several_yarns(knitsim):
    sections = {
        "yarns": {HOSTILE_NAME: {**YARN, "count": "900 tex"}},
        "carriers": {"2": HOSTILE_NAME},
        "solver": {"tolerance_scale": 30},
    }
    runs = [
        knitsim.relax(write_program_case(knitsim.folder, lines, **sections), name)
        for name, lines in (("a", stripes(6, (1, 4), (2, 4))), ("b", stripes(7, (1, 4), (2, 4))))
    ]
    post("report", runs[0])
    page = (runs[0] / "report.html").read_text("utf-8")
    assert "Yarn: &lt;b&gt;=1+1&amp;" in page and HOSTILE_NAME not in page

    post("sweep", *runs, "-o", knitsim.folder / "sweep.png")
    with (knitsim.folder / "sweep.csv").open(encoding="utf-8-sig") as file:
        assert len({row["program.file"] for row in csv.DictReader(file)}) == 2
