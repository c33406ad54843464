"""Charts as users make them, and the faults that other knitting tools have had with them."""

import numpy as np
import pytest
import yaml
from PIL import Image

from support.files import read_summary, write_case, write_chart
from support.images import write_bmp, write_grey_png

LETTER_F = ["ccc", "ckk", "cck", "ckk", "ckk"]
C, K = "2060c0", "8b5a2b"


def grid(knitsim, image):
    return [row.split(" ") for row in knitsim("chart", image, "--grid").stdout.splitlines()]


def spelt(rows):
    return [[{"c": C, "k": K}[letter] for letter in row] for row in rows]


def save(folder, pixels, dtype=np.uint8):
    Image.fromarray(np.array(pixels, dtype=dtype)).save(folder / "chart.png")
    return "chart.png"


def save_indexed(path, indices, palette, **options):
    image = Image.fromarray(np.array(indices, dtype=np.uint8))
    image.putpalette(bytes.fromhex("".join(palette)))
    image.save(path, **options)
    return path


def stitches_by_zone(knitsim, case, *settings):
    flags = [word for setting in settings for word in ("--set", setting)]
    zones = knitsim.json("check", case, *flags)["zones"]
    return {zone["name"]: zone["stitches"] for zone in zones}


@pytest.mark.parametrize("name", ["f.png", "f.bmp"])
def test_a_letter_f_reads_as_an_f_with_the_cast_on_at_the_bottom(knitsim, tmp_path, name):
    case = write_case(tmp_path, LETTER_F)
    image = f"chart.image={write_chart(tmp_path / name, LETTER_F)}"
    assert grid(knitsim, name) == spelt(LETTER_F)
    # A size smaller than the image keeps the first wales and courses.
    assert stitches_by_zone(knitsim, case, image, "chart.size=[3, 2]") == {"c": 2, "k": 4}
    assert stitches_by_zone(knitsim, case, image, "chart.size=[2, 5]") == {"c": 7, "k": 3}
    mirrored = stitches_by_zone(knitsim, case, image, "chart.size=[2, 5]", "chart.mirror=true")
    assert mirrored == {"c": 3, "k": 7}


def test_the_order_of_a_palette_does_not_change_the_fabric(knitsim, tmp_path):
    case = write_case(tmp_path, LETTER_F, solver={"max_iterations": 2})
    is_k = np.array([[letter == "k" for letter in row] for row in LETTER_F])
    hashes = set()
    for name, indices, palette in [("a", is_k, [C, K]), ("b", ~is_k, [K, C])]:
        image = save_indexed(tmp_path / f"{name}.png", indices, palette)
        assert grid(knitsim, image) == spelt(LETTER_F)
        folder = knitsim.relax(case, name, "--set", f"chart.image={image}", expect=3)
        hashes.add(read_summary(folder)["state_hash"])
    assert len(hashes) == 1


def test_each_hue_keeps_its_own_colour(knitsim, tmp_path):
    colours = ["ff0000", "0000ff", "ffff00", "008200"]  # the last is as bright as the first
    image = save(tmp_path, [[list(bytes.fromhex(colour)) for colour in colours]])
    assert grid(knitsim, image) == [colours]
    assert "4 colours" in knitsim("chart", image).stdout


def test_an_undeclared_colour_is_named_with_its_count_and_first_pixel(knitsim, tmp_path):
    case = write_case(tmp_path, ["kc"])
    write_chart(tmp_path / "case.png", ["kkkk", "ckbk", "bkkb"])
    message = knitsim("check", case, expect=2).stderr
    assert "#ffd700: 3 pixels, first at pixel x=2, y=1" in message
    assert "wale 3, course 2" in message


@pytest.mark.parametrize("wales", [60, 200])
@pytest.mark.parametrize("name", ["row.png", "row.bmp"])
def test_a_single_row_is_read_as_wales(knitsim, tmp_path, wales, name):
    write_chart(tmp_path / name, ["kc" * (wales // 2)])
    assert knitsim("chart", name).stdout.startswith(f"{wales} x 1 (wales x courses)")


def test_a_file_that_is_no_chart_is_told_for_what_it_is(knitsim, tmp_path):
    (tmp_path / "text.png").write_text("knit one, purl one\n")
    (tmp_path / "empty.png").touch()
    Image.new("RGB", (8, 8)).save(tmp_path / "photo.png", format="JPEG")
    for name in ("cut.bmp", "cut.png"):
        path = write_chart(tmp_path / name, LETTER_F)
        path.write_bytes(path.read_bytes()[:-5])
    for name, words in [
        ("text.png", "a text file"),
        ("empty.png", "an empty file"),
        ("photo.png", "a JPEG"),
        ("cut.bmp", "BMP is truncated"),
        ("cut.png", "PNG is truncated"),
        ("absent.png", "No such file"),
        (".", "directory"),
    ]:
        result = knitsim("chart", name, "--grid", expect=2)
        assert f"{name}: " in result.stderr
        assert words in result.stderr
        assert result.stdout == ""


@pytest.mark.parametrize("name", ["CHART.BMP", "bitmap.png"])
def test_an_image_is_read_by_its_content(knitsim, tmp_path, name):
    Image.fromarray(np.array([[True, False, False]])).save(tmp_path / name, format="BMP")
    assert grid(knitsim, name) == [["ffffff", "000000", "000000"]]


def enlarged(rows, times):
    return ["".join(letter * times for letter in row) for row in rows for _ in range(times)]


def test_an_enlarged_chart_gets_a_warning_that_names_the_cell(knitsim, tmp_path):
    case = write_case(tmp_path, enlarged(["kckk", "ckkk", "kkcc", "kkkk"], 10))
    assert "chart.cell: 10" in knitsim("chart", "case.png").stderr
    assert knitsim("check", case, ranks=2).stderr.count("chart.cell: 10") == 1
    assert knitsim("check", case, "--set", "chart.cell=1").stderr == ""
    assert stitches_by_zone(knitsim, case, "chart.cell=10") == {"c": 4, "k": 12}
    assert "pixels differ" in knitsim("check", case, "--set", "chart.cell=20").stderr
    assert "does not divide" in knitsim("check", case, "--set", "chart.cell=3", expect=2).stderr


@pytest.mark.parametrize(
    "rows", [["k" * 20] * 20, ["k" * 50] * 30 + ["c" * 50] * 30, enlarged(["kc", "ck"], 2)]
)
def test_plain_fabric_bands_and_small_blocks_get_no_warning(knitsim, tmp_path, rows):
    assert knitsim("chart", write_chart(tmp_path / "chart.png", rows)).stderr == ""


def test_blank_rows_at_the_top_are_kept(knitsim, tmp_path):
    case = write_case(tmp_path, ["...", "...", "kkk", "kkk", "kkk"])
    assert grid(knitsim, "case.png")[:2] == [["ffffff"] * 3] * 2
    report = knitsim.json("check", case)
    assert (report["courses"], report["stitches"]) == (5, 9)


def test_a_nearly_opaque_pixel_is_no_new_colour(knitsim, tmp_path):
    image = save(tmp_path, [[[9, 8, 7, alpha] for alpha in (255, 254, 254, 0)]])
    assert grid(knitsim, image) == [["090807"] * 3 + ["transparent"]]


def test_a_transparent_palette_entry_is_not_black(knitsim, tmp_path):
    image = save_indexed(tmp_path / "chart.png", [[0, 1]], ["000000"] * 2, transparency=0)
    assert grid(knitsim, image) == [["transparent", "000000"]]


def test_sixteen_bit_greys_stay_apart(knitsim, tmp_path):
    image = save(tmp_path, [[0, 20000, 40000]], np.uint16)
    assert grid(knitsim, image) == [["000000", "4e4e4e", "9c9c9c"]]


@pytest.mark.parametrize(
    ("bits", "pixels", "options"),
    [
        (4, "10000000 01100000", {}),
        (8, "0101 0000 0003 00010100 0001", {"coding": 1}),
        (4, "0110 0000 0002 0100 0211 0001", {"coding": 2}),
        (
            16,
            "00f8 1f00 1f00 0000 1f00 00f8 00f8 0000",
            {"coding": 3, "table": (0xF800, 0x7E0, 31)},
        ),
    ],
)
def test_bitmap_codings(knitsim, tmp_path, bits, pixels, options):
    options = {"table": (0x0000FF, 0xFF0000), **options}
    rows = [["0000ff", "ff0000", "ff0000"], ["ff0000", "0000ff", "0000ff"]]
    for height, expected in [(2, rows), (-2, rows[::-1])]:
        image = write_bmp(tmp_path / "a.bmp", (3, height), bits, bytes.fromhex(pixels), **options)
        assert grid(knitsim, image) == expected


def test_a_bitmap_with_an_alpha_mask_can_be_transparent(knitsim, tmp_path):
    options = {"coding": 3, "table": (0xFF0000, 0xFF00, 0xFF, 0xFF000000), "header_size": 124}
    image = write_bmp(tmp_path / "a.bmp", (2, 1), 32, bytes.fromhex("010203ff 01020300"), **options)
    assert grid(knitsim, image) == [["030201", "transparent"]]


def test_an_image_past_the_limits_is_refused_from_its_header(knitsim, tmp_path):
    for image in (
        write_grey_png(tmp_path / "wide.png", 1_000_001, 1, []),
        write_bmp(tmp_path / "vast.bmp", (50_000, 50_000), 24, b""),
    ):
        assert "outside the limits" in knitsim("chart", image, expect=2).stderr


def test_a_photograph_has_too_many_colours_for_a_case(knitsim, tmp_path):
    image = save(tmp_path, [[[n % 256, n // 256, 0] for n in range(300)]])
    assert "300 colours" in knitsim("chart", image).stdout
    assert "300 colours, and a chart may have 256" in knitsim("init", image, expect=2).stderr


def test_init_prints_a_case_that_works_wherever_it_is_saved(knitsim, tmp_path):
    (tmp_path / "my charts").mkdir()
    image = write_chart(tmp_path / "my charts/écru #1: f.png", LETTER_F).relative_to(tmp_path)
    (tmp_path / "my charts/piped.yaml").write_text(knitsim("init", image).stdout, encoding="utf-8")
    with (tmp_path / "my charts/beside.yaml").open("w") as output:
        knitsim("init", image, stdout=output)
    beside = yaml.safe_load((tmp_path / "my charts/beside.yaml").read_text(encoding="utf-8"))
    assert beside["chart"]["image"] == image.name
    assert stitches_by_zone(knitsim, "my charts/piped.yaml") == {"zone-1": 8, "zone-2": 7}
    assert read_summary(knitsim.relax("my charts/beside.yaml"))["status"] == "converged"
