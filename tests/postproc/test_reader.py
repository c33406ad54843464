"""The API for notebooks, on a real run."""

import re

import h5py
import numpy as np
import pytest

import knitsim_post
from knitsim_post import InputError, Run
from support import ROOT
from support.post import HOSTILE_NAME


def test_zones_account_for_all_the_yarn(relaxed_panel):
    run = Run(relaxed_panel)
    tight, loose = run.zones
    assert (loose.name, loose.colour, loose.type) == (HOSTILE_NAME, "#d03020", "knit")
    assert (loose.stitches, loose.stitch_length_mm, tight.stitch_length_mm) == (72, 24, 19)
    assert loose.wales_per_10cm < tight.wales_per_10cm
    assert loose.yarn_length_mm + tight.yarn_length_mm == pytest.approx(
        run.summary["yarn_length_mm"], rel=1e-4
    )


def test_mass_follows_from_the_count(knitsim, relaxed_panel):
    run = Run(knitsim.relax(relaxed_panel / "case.yaml", "out", "--set", "yarn.count=500 tex"))
    metres = run.summary["yarn_length_mm"] / 1000
    assert sum(zone.mass_g for zone in run.zones) == pytest.approx(0.5 * metres, rel=1e-4)


def test_yarn_is_continuous_and_fills_the_outline(relaxed_panel):
    run = Run(relaxed_panel)
    (yarn,) = run.yarns()
    steps = np.linalg.norm(np.diff(yarn, axis=0), axis=1)
    assert len(yarn) == len(run.read("nodes/tension")) == len(run.yarns("tension")[0])
    assert steps.max() < 5
    assert steps.sum() == pytest.approx(run.summary["yarn_length_mm"], rel=0.05)
    for extreme in (np.min, np.max):
        assert extreme(run.outline, axis=0) == pytest.approx(extreme(yarn[:, :2], axis=0), abs=4)


def test_documented_notebook_runs(relaxed_panel, monkeypatch, capsys):
    monkeypatch.chdir(relaxed_panel.parent)
    monkeypatch.setenv("MPLBACKEND", "agg")
    (code,) = re.findall(
        r"```python\n(.*?)```", (ROOT / "docs/postprocessing.md").read_text(), re.S
    )
    exec(code, {})
    assert HOSTILE_NAME in capsys.readouterr().out


def test_unknown_dataset_lists_the_known(relaxed_panel):
    with pytest.raises(InputError, match=r"no dataset nodes/strain. It has .*nodes/tension"):
        Run(relaxed_panel).yarns("strain")


@pytest.mark.parametrize(
    ("name", "attribute"),
    [("summary.json", "status"), ("result.h5", "zones"), ("outline.svg", "outline")],
)
def test_truncated_file_is_named(panel, name, attribute):
    data = (panel / name).read_bytes()
    (panel / name).write_bytes(data[: len(data) // 2])
    with pytest.raises(InputError, match=f"{name} is damaged"):
        getattr(Run(panel), attribute)


def test_newer_format_is_refused(panel):
    with h5py.File(panel / "result.h5", "r+") as file:
        file.attrs["version"] = 99
    with pytest.raises(InputError, match="Upgrade knitsim-post"):
        Run(panel).read("nodes/position")


def test_version_is_the_solver_s(knitsim):
    assert knitsim("--version").stdout.split()[1] == knitsim_post.__version__
