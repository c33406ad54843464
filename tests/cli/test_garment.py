"""`knitsim size` with a table: pieces that a knitter would knit, and graded sets of them."""

import csv
import shutil
import signal

import numpy as np
import pytest
import yaml

from knitsim_post import find_size
from support import ROOT
from support.files import read_summary, read_widths, write_case
from support.program import PROGRAM, finish
from support.runs import wait_until
from support.schedules import follow_schedule, read_stitches, read_zones

QUICK = {"solver": {"tolerance_scale": 10}}
WOOL = {
    "yarn": {"count": "Nm 2/30", "preset": "wool"},
    "zones": {"k": {"length": "5.8 mm"}, "p": {"length": "5.8 mm"}},
}
CUFFED = ["k" * 8] * 42 + ["kkpp" * 2] * 10
SLEEVE = [(0, 30), (12, 30), (16, 42), (66, 62), (70, 62), (71, 53), (88, 18)]
FULL_SLEEVE = [(0, 170), (60, 170), (75, 230), (440, 360), (465, 360), (466, 330), (600, 90)]
HEADINGS = "section,structure,height_mm,width_mm,top_width_mm,neck_mm,top_neck_mm\n"
SET = (
    "Piece;Size;Section;Structure;Height (cm);Width (cm);Top width (cm)\n"
    "cuff;S/M;rib;1 \u00d7 1 Rib;1,5;;\n;;arm;Jersey;3;4;5\n"
    ";=L;rib;rib 1x1;1,5;;\n;;arm;stockinette;3,5;5;6\n"
    "tab;S/M;;garter stitch;2;3;\n"
)


def write_widths(folder, levels):
    text = "height_mm,width_mm\n" + "".join(f"{h},{w}\n" for h, w in levels)
    (folder / "widths.csv").write_text(text)
    return "--widths", "widths.csv"


def write_sections(folder, rows):
    (folder / "sections.csv").write_text(HEADINGS + rows)
    return "--sections", "sections.csv"


def schedule_of(folder):
    return (folder / "schedule.txt").read_text()


def assert_is_a_sleeve(folder, levels):
    """`levels` are a cuff, its flare, an arm, an underarm, a step and a cap."""
    stitches, widths = read_stitches(folder), read_widths(folder)
    counts, heights = stitches.sum(axis=1), widths["height_mm"]
    assert (stitches == stitches[:, ::-1]).all()
    in_rib = (read_zones(folder, "type") == "purl").any(axis=1)
    assert set(counts[in_rib]) == {counts[0]}
    assert counts[0] % 4 == 0
    assert follow_schedule(schedule_of(folder)) == counts.tolist()

    table_heights, table_widths = np.transpose(levels)
    arm = counts[(heights > table_heights[2] + 4) & (heights < table_heights[3])]
    assert set(np.diff(arm)) == {0, 2}
    assert np.ptp(np.diff(np.flatnonzero(np.diff(arm)))) <= 1
    assert (np.diff(counts[heights > table_heights[3]]) <= 0).all()

    repeat = 4 * 5.8 / 4.1
    cuff = widths["width_mm"][heights < table_heights[1]]
    assert abs(cuff.mean() - table_widths[0]) <= repeat
    errors = widths["width_mm"] - np.interp(heights, table_heights, table_widths)
    clear = (heights > table_heights[2] + 0.1 * table_widths[2]) & (
        np.abs(heights - table_heights[4]) > 2
    )
    assert np.abs(errors[clear][:-4]).max() <= repeat
    assert abs(read_summary(folder)["length_mm"] - table_heights[-1]) <= 5.8 / 5.3


def run_program(knitsim, folder):
    draft = yaml.safe_load(knitsim("init", folder / "program.k").stdout)
    given = yaml.safe_load((folder / "case.yaml").read_text())
    (knitsim.folder / "alone.yaml").write_text(yaml.safe_dump(draft | {"yarn": given["yarn"]}))
    return read_summary(knitsim.relax("alone.yaml", "alone", timeout=3000))


@pytest.fixture(scope="module")
def sleeve(module_knitsim):
    case = write_case(module_knitsim.folder, CUFFED, **WOOL)
    flags = write_widths(module_knitsim.folder, SLEEVE)
    found = module_knitsim.json("size", case, "-o", "sleeve", *flags, ranks=2)
    return module_knitsim.folder / "sleeve", found


def test_a_sleeve_has_one_count_in_its_cuff_and_even_paired_shaping(sleeve):
    folder, found = sleeve
    assert_is_a_sleeve(folder, SLEEVE)
    counts = read_stitches(folder).sum(axis=1)
    assert (np.diff(counts[: counts.argmax()]) >= 0).all()
    assert found["runs"] <= 3


def test_its_edges_are_fashioned_by_transfers(sleeve):
    moves, counts = read_zones(sleeve[0], "move"), read_stitches(sleeve[0]).sum(axis=1)
    assert (moves == -moves[:, ::-1]).all()
    for course, change in enumerate(np.diff(counts)):
        moved = moves[course][moves[course] != 0].tolist()
        assert moved == ([-change // 2] * 3 + [change // 2] * 3 if 0 < abs(change) <= 4 else [])


def test_its_program_is_the_export_and_has_its_size(knitsim, sleeve):
    folder, found = sleeve
    knitsim("export", folder, "-o", "exported.k")
    assert (knitsim.folder / "exported.k").read_text() == (folder / "program.k").read_text()
    alone = run_program(knitsim, folder)
    for size in ("body_width_mm", "length_mm", "yarn_length_mm"):
        assert alone[size] == pytest.approx(found[size], rel=0.01)


def test_its_schedule_gives_yarn_use_and_error_bars(sleeve):
    folder, found = sleeve
    run, bar, text = read_summary(folder), found["error_bar"], schedule_of(folder)
    assert f"{run['yarn_length_mm'] / 1000:.1f} m, {run['grams']:.1f} g" in text
    assert f"{run['length_mm']:.1f} +/- {run['length_mm'] * bar['length']:.1f} mm long" in text
    assert not bar["calibrated"]
    assert "uncalibrated" in text


def test_it_can_be_draped(knitsim, sleeve):
    drape = ("drape.method=catenary", "drape.pins=[{at: top}]")
    knitsim("drape", sleeve[0] / "case.yaml", "-o", "hung", *(f"--set={key}" for key in drape))
    length = read_summary(knitsim.folder / "hung")["length_mm"]
    assert length == pytest.approx(sleeve[1]["length_mm"], rel=0.05)


def test_a_welt_that_the_table_ignores_is_on_the_bodys_needles_with_a_warning(knitsim):
    case = write_case(knitsim.folder, CUFFED, **QUICK)
    flags = write_widths(knitsim.folder, [(0, 160), (150, 160)])
    assert "the welt is on the body's needles" in knitsim("size", case, "-o", "out", *flags).stderr
    assert read_stitches(knitsim.folder / "out").all()


def test_a_cuff_too_narrow_for_the_arms_needles_gets_a_join(knitsim):
    flags = write_sections(knitsim.folder, "cuff,2x2 rib,20,35\narm,jersey,80,130\n")
    text = knitsim("size", write_case(knitsim.folder, **QUICK), "-o", "out", *flags).stdout
    assert "from cuff to arm" in text
    assert follow_schedule(text) == read_stitches(knitsim.folder / "out").sum(axis=1).tolist()
    widths = read_widths(knitsim.folder / "out")["width_mm"]
    assert abs(widths[:5].mean() - 35) <= 4 * 20 / 4.1
    assert abs(widths[-8] - 130) <= 2 * 20 / 4.1


def test_a_neck_divides_the_piece(knitsim):
    rows = "body,jersey,30,150\nneck,jersey,35,,,20,60\n"
    flags = write_sections(knitsim.folder, rows)
    text = knitsim("size", write_case(knitsim.folder, **QUICK), "-o", "out", *flags).stdout
    assert "knit the two sides apart" in text
    stitches = read_stitches(knitsim.folder / "out")
    assert (stitches == stitches[:, ::-1]).all()
    assert stitches[:, 0].all()
    assert abs((~stitches[-1]).sum() * 20 / 4.1 - 60) <= 2 * 20 / 4.1


def test_a_tube_is_shaped_at_its_seam(knitsim):
    case = write_case(knitsim.folder, chart={"tube": True}, **QUICK)
    flags = write_sections(knitsim.folder, "cuff,1x1 rib,15\narm,jersey,60,100,130\n")
    text = knitsim("size", case, "-o", "out", *flags).stdout
    assert "at each side of the seam" in text
    assert follow_schedule(text) == read_stitches(knitsim.folder / "out").sum(axis=1).tolist()
    widths = read_widths(knitsim.folder / "out")
    girth = np.interp(45, widths["height_mm"], widths["width_mm"])
    assert abs(girth - 115) <= 2 * 20 / 4.1


def test_lace_stops_short_of_a_shaped_edge(knitsim):
    case = write_case(knitsim.folder, ["kkkk", "krkk"], **QUICK)
    flags = write_widths(knitsim.folder, [(0, 110), (50, 80)])
    knitsim("size", case, "-o", "out", *flags, "--fashioning", "0")
    moves, stitches = (
        read_zones(knitsim.folder / "out", "move"),
        read_stitches(knitsim.folder / "out"),
    )
    assert set(moves.flat) == {0, 1}
    assert not any(row[live][[0, -1]].any() for row, live in zip(moves, stitches, strict=True))


@pytest.fixture(scope="module")
def graded(module_knitsim):
    (module_knitsim.folder / "set.csv").write_bytes(SET.encode("cp1252"))
    case = write_case(module_knitsim.folder, name="plain", **QUICK)
    words = ("size", case, "--sections", module_knitsim.folder / "set.csv")
    return words, module_knitsim.folder / "set", module_knitsim.json(*words, "-o", "set")


def test_several_sizes_give_a_graded_set(graded):
    _, folder, found = graded
    pieces = found["pieces"]
    names = [(piece["piece"], piece["size"], piece["folder"]) for piece in pieces]
    assert names == [
        ("cuff", "S/M", "cuff-S_M"),
        ("cuff", "=L", "cuff-_L"),
        ("tab", "S/M", "tab-S_M"),
    ]
    with (folder / "sizes.csv").open(newline="") as file:
        rows = list(csv.DictReader(file))
    assert rows[1]["size"] == "'=L"
    for piece, row, length in zip(pieces, rows, (45, 50, 20), strict=True):
        run = read_summary(folder / piece["folder"])
        assert run["length_mm"] == piece["length_mm"] == pytest.approx(length, abs=5)
        assert float(row["grams"]) == pytest.approx(run["grams"], abs=0.05)
        assert (folder / piece["folder"] / "program.k").exists()


def test_a_set_resumes_on_any_ranks_and_leaves_finished_pieces_alone(knitsim, graded):
    words, whole, found = graded
    again = (*words, "-o", "out", "--resume")
    first = knitsim.folder / "out/cuff-S_M"
    process = knitsim.start(*again, "--set", "checkpoint.every=1")
    wait_until(lambda: (first / "schedule.txt").exists(), pause=0.001)
    process.send_signal(signal.SIGTERM)
    assert "--resume" in finish(process, expect=75).stderr
    written = (first / "result.h5").stat().st_mtime_ns
    assert knitsim.json(*again, ranks=3) == found
    assert (first / "result.h5").stat().st_mtime_ns == written
    shutil.rmtree(first)
    assert knitsim.json(*again) == found
    for piece in found["pieces"]:
        ours, theirs = knitsim.folder / "out" / piece["folder"], whole / piece["folder"]
        assert read_summary(ours)["state_hash"] == read_summary(theirs)["state_hash"]
        assert schedule_of(ours) == schedule_of(theirs)
    assert "--overwrite" in knitsim(*words, "-o", "out", expect=2).stderr


def test_one_piece_of_a_set_is_designed_as_in_the_set(knitsim, graded):
    (_, case, _, table), whole, _ = graded
    out = knitsim.folder / "out"
    found = find_size(case, out, sections=table, piece="Cuff", size="=l", knitsim=PROGRAM)
    assert "pieces" not in found
    assert schedule_of(out) == schedule_of(whole / "cuff-_L")


@pytest.mark.parametrize(
    ("rows", "flags", "message"),
    [
        ("a,brioche,20,50\n", (), "sections.csv:2: no structure is called `brioche`"),
        ("a,jersey,20\n", (), "no section of this piece has a width"),
        ("a,2x2 rib,20\nb,jersey,20,,50\n", (), "sections.csv:3: this section has a top width"),
        ("a,jersey,0,50\n", (), "must be above 0"),
        ("a,jersey,20,50\nb,jersey,20,,,50\n", (), "neck is as wide as the piece"),
        ("a,jersey,20,50,,10\n", (), "cannot open at the cast-on"),
        ("a,jersey,20,50\nb,,20,,,9\n", ("--set", "chart.tube=true"), "a tube has no opening"),
        ("a,jersey,500000,400000\n", (), "Check the table's units"),
        ("a,jersey,20,50\n", ("--width", "5cm"), "--sections sets every size"),
        ("a,jersey,20,50\n", ("--vary", "lengths"), "counts or both"),
        ("a,jersey,20,50\n", ("--size", "XL"), "no such piece or size"),
        ("a,jersey,20,50\n", ("--fashioning", "40"), "--fashioning"),
    ],
)
def test_refusals_name_the_cause(knitsim, rows, flags, message):
    words = ("size", write_case(knitsim.folder), *write_sections(knitsim.folder, rows), *flags)
    assert message in knitsim(*words, "-o", "out", expect=2).stderr
    assert not (knitsim.folder / "out").exists()


def test_a_column_that_is_not_read_is_named(knitsim):
    (knitsim.folder / "typed.csv").write_text("height_mm,width_mm,top_widht_mm\n20,30,40\n")
    done = knitsim(
        "size", write_case(knitsim.folder, **QUICK), "-o", "out", "--sections", "typed.csv"
    )
    assert "typed.csv:1: the column `top_widht_mm` is not used" in done.stderr


@pytest.mark.long
def test_a_full_size_sleeve_of_12_gauge_wool_takes_three_runs_at_most(knitsim):
    case = write_case(knitsim.folder, CUFFED, **WOOL)
    flags = write_widths(knitsim.folder, FULL_SLEEVE)
    found = knitsim.json("size", case, "-o", "out", *flags, ranks=2, timeout=3000)
    assert found["runs"] <= 3
    assert_is_a_sleeve(knitsim.folder / "out", FULL_SLEEVE)
    alone = run_program(knitsim, knitsim.folder / "out")
    for size in ("body_width_mm", "length_mm"):
        assert alone[size] == pytest.approx(found[size], rel=0.01)


@pytest.mark.long
def test_the_sweater_is_met_in_every_piece_and_size(knitsim):
    given = ROOT / "inputs/sweater"
    flags = ("--sections", given / "measurements.csv", "-o", "out")
    pieces = knitsim.json("size", given / "sweater.yaml", *flags, ranks=2, timeout=6000)["pieces"]
    widths = {(piece["piece"], piece["size"]): piece["body_width_mm"] for piece in pieces}
    for size, chest, arm in (("S", 480, 330), ("M", 520, 360), ("L", 560, 390)):
        found = [widths[piece, size] for piece in ("front", "back", "sleeve")]
        assert found == pytest.approx([chest, chest, arm], abs=4 * 12.5 / 4.1)
