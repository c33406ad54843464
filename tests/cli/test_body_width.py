"""The width clear of the ends, and the sizes that a run prints."""

import pytest

from knitsim_post import Run
from support.files import read_summary, read_widths, write_case
from support.post import post

QUICK = {"solver": {"tolerance_scale": 3}}


def test_a_ribs_body_is_its_middle_wherever_it_is_given(knitsim):
    rows = ["kkpp" * 4 + "kk"] * 30
    case = write_case(knitsim.folder, rows, yarn={"diameter": "1.2 mm", "fill": 0})
    done = knitsim("run", case, "-o", "out")
    out = knitsim.folder / "out"
    summary = read_summary(out)
    body = summary["body_width_mm"]
    assert body == pytest.approx(read_widths(out)["width_mm"][10:16].mean(), rel=0.03)
    assert body < 0.9 * summary["width_mm"]
    assert knitsim.json("measure", out, ranks=3)["body_width_mm"] == body == Run(out).body_width_mm
    assert f"Its body is {body:.1f} mm wide" in done.stdout
    post("report", out)
    assert f"<dt>Body width</dt><dd>{body:.1f} mm" in (out / "report.html").read_text("utf-8")


@pytest.mark.parametrize(
    "rows",
    [
        ["k" * 10] * 12,
        ["kkkk"] * 3,
        ["...kkkk..."] * 4 + ["k" * 10] * 4 + ["...kkkk..."] * 4,
        ["a" * 8] * 8 + ["c" * 8] * 8,
    ],
    ids=["rectangle", "strip", "shaped", "loose-band"],
)
def test_without_a_flare_it_is_nearly_the_greatest(knitsim, rows):
    summary = read_summary(knitsim.relax(write_case(knitsim.folder, rows, **QUICK)))
    assert 0.94 * summary["width_mm"] < summary["body_width_mm"] <= summary["width_mm"]


def test_the_closing_line_repeats_the_last_progress_line(knitsim):
    done = knitsim("run", write_case(knitsim.folder, **QUICK), "-o", "out")
    heading, *lines = done.stderr.split("\n\n")[0].splitlines()
    assert heading.endswith("x spread, mm  y spread, mm")
    x, y = lines[-1].split()[-2:]
    assert f"its spread {x} x {y} mm" in done.stdout


def test_a_free_tube_has_the_girth_of_its_gauge_though_its_end_rolls(knitsim):
    yarn = {"count": "Nm 2", "preset": "wool", "diameter": "1.25 mm"}
    plain = {"yarn": yarn, "zones": {"k": {"length": "22 mm"}}}
    gauge = knitsim.json("gauge", write_case(knitsim.folder, name="plain", **plain))
    case = write_case(knitsim.folder, ["k" * 72] * 48, chart={"tube": True}, **plain, **QUICK)
    summary = read_summary(knitsim.relax(case))
    girth = 72 * 100 / gauge["wales_per_10cm"]
    assert summary["body_width_mm"] == pytest.approx(girth, rel=0.03)
    counted = summary["zones"][0]["wales_per_10cm"]
    assert counted == pytest.approx(gauge["wales_per_10cm"], rel=0.03)
