"""Several yarns in one fabric: their keys, their physics and what is reported of each."""

import re

import h5py
import numpy as np
import pytest
from PIL import Image

from knitsim_post import Run
from support.files import read_summary, read_widths, write_case
from support.knitted import YARN, stripes, write_program_case

BANDS = stripes(8, (1, 8), (2, 8))  # the second yarn is the upper band
QUICK = {"solver": {"tolerance_scale": 3}}


def knit(knitsim, name, second, *flags, ranks=1, expect=0, **sections):
    sections = {"yarns": {"second": second}, "carriers": {"2": "second"}, **QUICK, **sections}
    case = write_program_case(knitsim.folder, BANDS, name=name, **sections)
    return knitsim.relax(case, name, *flags, ranks=ranks, expect=expect)


def band_length(knitsim, folder, courses):
    return knitsim.json("measure", folder, "--courses", courses)["length_mm"]


@pytest.mark.parametrize(
    ("yarns", "words"),
    [
        ({"yarn": YARN}, ["yarns.yarn", "Choose another"]),
        ({"waste": YARN}, ["yarns.waste", "Choose another"]),
        ({"red": {"colour": "#ff0000"}}, ["yarns.red needs a `diameter`"]),
        ({"red": {**YARN, "colour": "red"}}, ["yarns.red.colour", "#rrggbb"]),
        ({"red": {**YARN, "fill": 0}}, ["yarns.red.fill", "cannot be knitted with `yarn`"]),
        ({"red": {**YARN, "ends": 2}}, ["yarns.red.ends", "yarns.red.count"]),
    ],
)
def test_a_bad_yarn_is_refused_at_its_line(knitsim, yarns, words):
    message = knitsim("check", write_case(knitsim.folder, yarns=yarns), expect=2).stderr
    assert re.search(r"case\.yaml:\d+", message)
    assert all(word in message for word in words), message


def test_like_yarns_give_what_one_gives(knitsim):
    one = read_summary(knit(knitsim, "one", YARN, carriers={}))
    two = read_summary(knit(knitsim, "two", {**YARN, "colour": "#ff0000"}))
    assert two["state_hash"] == one["state_hash"]
    assert [yarn["name"] for yarn in one["yarns"]] == ["yarn"]
    assert [yarn["name"] for yarn in two["yarns"]] == ["yarn", "second"]
    nearly = read_summary(knit(knitsim, "nearly", {"diameter": "1.2001 mm"}))
    for key in ("width_mm", "length_mm", "grams", "grams_per_m2"):
        assert two[key] == pytest.approx(one[key], rel=1e-12)
        assert nearly[key] == pytest.approx(one[key], rel=2e-3)


def test_each_yarn_has_its_own_grams(knitsim):
    light = {**YARN, "count": "200 tex"}
    folder = knit(
        knitsim, "out", {**YARN, "count": "500 tex", "bending": "0.015 N mm^2"}, yarn=light
    )
    summary = read_summary(folder)
    first, second = summary["yarns"]
    assert first["grams"] == pytest.approx(200e-6 * first["length_mm"])
    assert second["grams"] == pytest.approx(500e-6 * second["length_mm"])
    assert summary["grams"] == pytest.approx(first["grams"] + second["grams"])
    assert summary["yarn_length_mm"] == pytest.approx(first["length_mm"] + second["length_mm"])
    alike = read_summary(knit(knitsim, "alike", light, yarn=light))
    assert summary["grams_per_m2"] == pytest.approx(1.75 * alike["grams_per_m2"], rel=0.03)
    masses = {zone.yarn: zone.mass_g for zone in Run(folder).zones}
    assert masses == pytest.approx({"yarn": first["grams"], "second": second["grams"]})


def test_a_thicker_yarn_takes_more_room(knitsim):
    thin, thick = ({"diameter": f"{size} mm", "fill": 0} for size in (1.0, 1.4))
    plain = knit(knitsim, "plain", thin, yarn=thin)
    mixed = knit(knitsim, "mixed", thick, yarn=thin)
    bulky = knit(knitsim, "bulky", thick, yarn=thick)

    def depths(folder):
        """Of the middle of each band."""
        with h5py.File(folder / "result.h5") as file:
            stitches, z = file["stitches"], file["nodes/position"][:, 2]
            inner = (abs(stitches["wale"][:] - 3.5) < 2) & (stitches["loop"][:] >= 0)
            spans = np.array([np.ptp(part) for part in np.split(z, stitches["first_node"][1:])])
            return [spans[inner & (abs(stitches["course"][:] - c) < 2)].mean() for c in (4, 12)]

    assert depths(bulky)[1] > 1.2 * depths(plain)[1]
    assert depths(mixed) == pytest.approx([depths(plain)[0], depths(bulky)[1]], rel=0.06)
    assert read_summary(mixed)["max_overlap"] < 0.25


def test_a_stiffer_yarn_gives_less_to_a_pull(knitsim):
    pins = {"edges": ["bottom", "top"], "length": "85 mm"}
    alike = knit(knitsim, "alike", YARN, pins=pins)
    stiff = knit(knitsim, "stiff", {**YARN, "bending": "1 N mm^2"}, pins=pins)
    assert band_length(knitsim, stiff, "10:15") < 0.95 * band_length(knitsim, alike, "10:15")
    assert band_length(knitsim, stiff, "2:7") > 1.03 * band_length(knitsim, alike, "2:7")


def test_a_heavier_yarn_draws_out_the_band_that_it_hangs_from(knitsim):
    limp = {**YARN, "bending": "0.045 N mm^2"}
    alike = knit(knitsim, "alike", limp, support="hanging", yarn=limp)
    loaded = knit(knitsim, "loaded", limp, support="hanging", yarn={**limp, "count": "3000 tex"})
    assert band_length(knitsim, loaded, "10:15") > 1.05 * band_length(knitsim, alike, "10:15")


def test_two_yarns_give_the_same_bits_on_any_ranks_and_across_a_restart(knitsim):
    second = {"diameter": "1.6 mm", "colour": "#ff0000"}
    blocks = {"parallel": {"block": 4}}
    alone = knit(knitsim, "alone", second, **blocks)
    stop = ("--set", "solver.max_iterations=9")
    split = knit(knitsim, "split", second, *stop, ranks=2, expect=3, **blocks)
    resume = ("run", split / "case.yaml", "-o", split, "--resume", "--set")
    refusal = knitsim(*resume, "yarns.second.bending=1 N mm^2", expect=2).stderr
    assert "yarns.second.bending was" in refusal
    knitsim(*resume, "yarns.second.colour=00ff00", "--set", "solver.max_iterations=20000", ranks=3)
    for key in ("state_hash", "yarns", "grams_per_m2", "width_mm"):
        assert read_summary(split)[key] == read_summary(alone)[key]
    assert np.array_equal(read_widths(split)["width_mm"], read_widths(alone)["width_mm"])


def test_a_yarn_is_drawn_in_its_own_colour_and_thickness(knitsim):
    folder = knit(knitsim, "out", {"diameter": "1.8 mm", "colour": "#00ff00"})
    pixels = np.asarray(Image.open(folder / "preview.png").convert("RGB"), dtype=int)
    green = (pixels[..., 1] > 60) & (pixels[..., 1] > 3 * pixels[..., 0])
    assert green.mean() > 0.1 and np.nonzero(green)[0].mean() < 0.4 * len(pixels)
    for courses, diameter in (("3:3", 1.2), ("12:12", 1.8)):
        knitsim("export", folder, "-o", "yarn.obj", "--courses", courses, "--sides", "4")
        lines = (knitsim.folder / "yarn.obj").read_text().splitlines()
        ring = np.array([line.split()[1:4] for line in lines if line[:2] == "v "][:4], dtype=float)
        assert np.linalg.norm(ring[0] - ring[2]) == pytest.approx(diameter, abs=1e-3)
