"""The estimate of a drape's memory, by which one that cannot fit is refused before it starts."""

import re
import resource

import pytest

from support import ROOT
from support.files import read_summary

SCENES = ROOT / "inputs/drape"


@pytest.mark.parametrize("scene", ["sphere", "catenary", "jersey"])
def test_a_sheet_that_cannot_fit_is_refused_with_the_estimate_of_check(knitsim, scene):
    def limit():
        resource.setrlimit(resource.RLIMIT_AS, (10**9,) * 2)

    case = (SCENES / f"{scene}.yaml", "--set", "drape.sheet.particles=[2048, 2048]")
    message = knitsim("drape", *case, "-o", "out", expect=2, preexec_fn=limit).stderr
    estimate = re.search(r"not enough memory: the estimate is (\S+) GB", message)[1]
    report = knitsim.json("check", *case)["drape"]
    assert report["particles"] == 2048**2
    assert float(estimate) * 1e9 == pytest.approx(report["memory_bytes"], rel=0.01)
    assert f"{estimate} GB" in knitsim("check", *case).stdout
    assert "drape.sheet.particles" in message
    assert not (knitsim.folder / "out").exists()


def test_the_estimate_is_near_the_peak(knitsim):
    case = (SCENES / "sphere.yaml", "--set", "drape.sheet.particles=[250, 250]")
    knitsim("drape", *case, "-o", "out", "--set", "solver.max_iterations=1", expect=3)
    peak = read_summary(knitsim.folder / "out")["peak_memory_bytes"]
    assert knitsim.json("check", *case)["memory_bytes"] == pytest.approx(peak, rel=0.25)
