"""`knitsim-post compare`, on a real run and synthetic photographs of it."""

import json

import numpy as np
import pytest
from PIL import Image

from knitsim_post import Run
from support.files import read_widths
from support.photographs import DARK, LIGHT, box, drawing, in_pixels, photograph
from support.post import post


def photograph_run(folder, path, *, degrees=25, growth=1.0):
    """Returns the scale of the photograph, in which the piece is `growth` times as large."""
    outline = Run(folder).outline
    scale = np.ptp(outline, axis=0).max() / 500
    picture = photograph(in_pixels(growth * outline, degrees, scale), LIGHT, DARK)
    Image.fromarray(picture).save(path)
    return scale


def test_photograph_of_the_simulation_matches_it(panel, tmp_path):
    scale = photograph_run(panel, tmp_path / "échantillon.jpg", degrees=155)
    options = ["--photo", tmp_path / "échantillon.jpg", "--mm-per-pixel", f"{100 * scale}/100"]
    found = json.loads(post("compare", panel, *options, "--json").stdout)["photo"]
    assert found["hu_score"] < 0.01
    assert found["rotation_degrees"] == pytest.approx(155, abs=0.5)
    assert found["overlap"] > 0.99
    assert found["mean_distance_mm"] < found["max_distance_mm"] < 0.01 * found["photo_size_mm"][1]
    assert Image.open(panel / "compare.png").width > 500


def test_wrong_size_shows_in_the_overlap_but_not_in_the_score(panel, tmp_path):
    scale = photograph_run(panel, tmp_path / "large.png", growth=1.1)
    options = ["compare", panel, "--photo", tmp_path / "large.png"]
    found = json.loads(post(*options, "--mm-per-pixel", scale, "--json").stdout)["photo"]
    assert found["hu_score"] < 0.01
    assert found["overlap"] == pytest.approx(1 / 1.1**2, abs=0.01)
    assert found["photo_size_mm"] == pytest.approx(1.1 * np.array(found["simulated_size_mm"]), 0.01)
    assert "need a scale" in post(*options).stdout


def compare_picture(panel, picture, *options, **saving):
    """The photograph's results, and what was said about them."""
    path = panel.parent / "swatch.jpg"
    Image.fromarray(picture).save(path, quality=95, **saving)
    done = post("compare", panel, "--photo", path, "--json", *options)
    return json.loads(done.stdout)["photo"], done.stderr


def test_yarn_ends_add_nothing_to_the_size(panel):
    outline = Run(panel).outline
    scale = np.ptp(outline, axis=0).max() / 500
    piece = in_pixels(outline, 0, scale)
    (left, top), (right, bottom) = piece.min(axis=0), piece.max(axis=0)
    ends = [
        [(right - 50, top + 60), (right, top - 80), (right + 150, top - 110)],
        [(500, bottom - 60), (480, bottom + 60), (left - 120, bottom + 100)],
    ]
    found, said = compare_picture(
        panel, drawing(piece, strands=ends, width=20), "--mm-per-pixel", scale
    )
    assert found["photo_size_mm"] == pytest.approx(np.ptp(outline, axis=0), rel=0.01)
    assert not found["warnings"]
    assert "warning" not in said


def test_size_of_an_upright_piece_does_not_follow_a_difference_in_shape(panel):
    piece = in_pixels(Run(panel).outline, 0, np.ptp(Run(panel).outline, axis=0).max() / 500)
    piece[:, 0] += 0.03 * (piece[:, 1] - 400)
    found, _ = compare_picture(panel, drawing(piece), "--mm-per-pixel", 1)
    assert found["photo_size_mm"] == pytest.approx(np.ptp(piece, axis=0), abs=2)


def test_cropped_swatch_is_measured_and_flagged_everywhere(panel):
    picture = drawing(box(-50, 100, 600, 700), strands=[[(590, 110), (800, 30)]])
    found, said = compare_picture(panel, picture, "-o", panel / "overlay.svg")
    assert found["photo_area_pixels"] == pytest.approx(600 * 600, rel=0.01)
    assert found["cropped"]
    for text in (found["warnings"][0], said, (panel / "overlay.svg").read_text()):
        assert "the frame cuts the piece (left)" in text


def test_at_counts_pixels_of_the_photograph_as_it_is_shown(panel):
    shown = drawing(box(50, 100, 300, 400), box(500, 150, 850, 650)).repeat(4, 0).repeat(4, 1)
    exif = Image.Exif()
    exif[0x0112] = 6  # to be turned clockwise
    found, _ = compare_picture(panel, np.rot90(shown), "--at", "700,1000", exif=exif)
    assert found["photo_area_pixels"] == pytest.approx(1004 * 1204, rel=0.01)


def test_shape_far_from_the_simulated_one_is_flagged(panel):
    found, _ = compare_picture(panel, drawing(box(50, 350, 950, 450)), "--mm-per-pixel", 0.01)
    assert "far from the simulated" in found["warnings"][0]
    assert found["photo_size_mm"] == pytest.approx([9, 1], rel=0.02)


def test_bad_point_is_named(panel):
    options = ["compare", panel, "--at", "9000,5"]
    assert (
        "outside the picture" in post(*options, "--photo", panel / "preview.png", expect=2).stderr
    )
    assert "Give --photo" in post(*options, "--widths", "tape.csv", expect=2).stderr


def test_bad_photographs_are_named(panel, tmp_path):
    Image.fromarray(photograph(None, DARK, LIGHT)).save(tmp_path / "table.png")
    (tmp_path / "empty.jpg").touch()
    for name, cause in [
        ("table.png", "found no fabric"),
        ("empty.jpg", "not a picture"),
        ("absent.jpg", "No such file"),
    ]:
        assert (
            f"{name}: {cause}"
            in post("compare", panel, "--photo", tmp_path / name, expect=2).stderr
        )
    assert not (panel / "compare.png").exists()


def test_overlay_never_replaces_the_photograph(panel):
    photograph_run(panel, panel / "compare.png")
    before = (panel / "compare.png").read_bytes()
    assert "-o" in post("compare", panel, "--photo", panel / "compare.png", expect=2).stderr
    assert (panel / "compare.png").read_bytes() == before


@pytest.mark.parametrize("place", ["course", "height_mm"])
def test_tape_errors_are_simulated_less_measured(panel, tmp_path, place):
    table = read_widths(panel)
    rows = [f"{table[place][i]};{table['width_mm'][i] + off}" for i, off in ((4, 1), (14, -3))]
    text = "\n".join(["Sample 1", f"{place};width_mm", *rows]).replace(".", ",")
    (tmp_path / "tape.csv").write_text(text, encoding="utf-8-sig")
    found = json.loads(post("compare", panel, "--widths", tmp_path / "tape.csv", "--json").stdout)
    assert [row["error_mm"] for row in found["widths"]["rows"]] == pytest.approx([-1, 3])
    assert found["widths"]["mean_error_mm"] == pytest.approx(2)
    assert found["widths"]["max_error_mm"] == pytest.approx(3)


def test_course_beyond_the_fabric_is_refused(panel, tmp_path):
    (tmp_path / "tape.csv").write_text("course,width_mm\n10,50\n20,50\n")
    message = post("compare", panel, "--widths", tmp_path / "tape.csv", expect=2).stderr
    assert "line 3: 20 lies outside the fabric's 18 courses" in message


def test_picture_of_open_loops_counts_as_fabric(panel):
    found = json.loads(post("compare", panel, "--photo", panel / "preview.png", "--json").stdout)
    assert found["photo"]["hu_score"] < 0.1
