"""render_series.py draws a sheet and a field, by this ParaView's names and by those of 6.1."""

import json

import numpy as np
import pytest
from PIL import Image

from support import ROOT
from support.needs import need_programs
from support.program import run
from support.runs import quick_case
from support.sheets import drape

pytestmark = pytest.mark.long

SCRIPT = ROOT / "postproc/render_series.py"

# Its Viridis is all red, to show which of the two presets was taken.
AS_6_1 = f"""
import runpy
from paraview import simple

if hasattr(simple, "GenerateSurfaceNormals"):
    simple.SurfaceNormals = getattr(simple, "SurfaceNormals", simple.GenerateSurfaceNormals)
    del simple.GenerateSurfaceNormals
simple.ImportPresets("presets.json")
runpy.run_path({str(SCRIPT)!r}, run_name="__main__")
"""


def colours(script, folder, *options):
    """The shares of the picture that are reddish, and that have Viridis's blues and greens."""
    need_programs("pvbatch", "xvfb-run")
    paraview = ["xvfb-run", "-a", "-s", "-noreset", "pvbatch", "--disable-registry"]
    run(*paraview, script, folder, "-o", "a.png", "--size", 320, 240, *options, cwd=folder.parent)
    pixels = np.asarray(Image.open(folder.parent / "a.png").convert("RGB"), dtype=float)
    red, green, blue = np.moveaxis(pixels, 2, 0)
    return (red > 1.5 * green + 20).mean(), (np.minimum(green, blue) > red + 20).mean()


@pytest.fixture
def renamed(tmp_path):
    red = {"Name": "Viridis", "ColorSpace": "RGB", "RGBPoints": [0, 1, 0, 0, 1, 1, 0, 0]}
    (tmp_path / "presets.json").write_text(json.dumps([red]))
    (tmp_path / "as_6_1.py").write_text(AS_6_1)
    return tmp_path / "as_6_1.py"


def test_a_sheet(knitsim, renamed):
    folder = drape(knitsim, "flag", "drape.sheet.particles=[18, 20]", "drape.duration=0.05 s")
    reddish, _ = colours(SCRIPT, folder)
    assert reddish > 0.03
    assert colours(renamed, folder)[0] == reddish


def test_a_field(knitsim, renamed):
    folder = knitsim.relax(quick_case(knitsim.folder, "minimize"))
    assert colours(SCRIPT, folder, "--field", "curvature")[1] > 0.03
    reddish, bluish = colours(renamed, folder, "--field", "curvature")
    assert reddish > 0.03 and bluish == 0
