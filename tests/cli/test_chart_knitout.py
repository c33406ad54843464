"""Charts that need a machine, and the programs that charts are exported as."""

import csv
from itertools import pairwise

import numpy as np
import pytest
import yaml
from PIL import Image

from support import ROOT
from support.files import read_summary, write_case

YARNS = {"second": {"diameter": "1.2 mm"}}
STRANDED = {"yarns": YARNS, "chart": {"colourwork": "stranded"}}
INTARSIA = {"yarns": YARNS, "chart": {"colourwork": "intarsia"}}
HELD = {"machine": {"bind_off": "held"}}


def loops_of(knitsim, case):
    loops = list(csv.DictReader(knitsim("loops", case).stdout.splitlines()))
    for loop in loops:
        loop["needle"] = int(loop["needle"])
        loop["parents"] = [loops[int(parent)] for parent in loop["parents"].split()]
    return loops


def needles_under(loops):
    """For each needle in turn, those on which its loop's parents were made, from the face."""
    ordered = sorted(loops, key=lambda loop: loop["needle"])
    return [[parent["needle"] for parent in loop["parents"]] for loop in ordered]


def export(knitsim, case, name="out.k"):
    folder = knitsim.relax(case, "brief", "--set", "solver.max_iterations=1", expect=3)
    knitsim("export", folder, "-o", name)
    return knitsim.folder / name


@pytest.mark.parametrize(
    ("row", "zones", "parents"),
    [
        ("krkkk", {}, [[1], [], [3, 2], [4], [5]]),
        ("krkkk", {"r": {"over": True}}, [[1], [], [2, 3], [4], [5]]),
        ("krpkk", {"r": {"over": True}}, [[1], [], [2, 3], [4], [5]]),
        ("krklk", {}, [[1], [], [3, 2, 4], [], [5]]),
        ("krklk", {"l": {"over": True}}, [[1], [], [4, 3, 2], [], [5]]),
        ("rrllk", {"r": {"move": 2}, "l": {"move": -2}}, [[3], [4], [1], [2], [5]]),
    ],
)
def test_a_move_stacks_or_crosses_its_loop(knitsim, tmp_path, row, zones, parents):
    case = write_case(tmp_path, ["kkkkk", "kkkkk", row, "kkkkk"], zones=zones, **HELD)
    assert needles_under(loops_of(knitsim, case)[10:15]) == parents


def test_fashioning_binds_nothing_off(knitsim, tmp_path):
    case = write_case(tmp_path, [".kkkkk.", "rrkkkll", "kkkkkkk"], **HELD)
    assert needles_under(loops_of(knitsim, case)[14:]) == [[1], [3, 2], [4], [5, 6], [7]]


@pytest.mark.parametrize(("over", "first"), [("r", "xfer b2 f3"), ("l", "xfer b3 f2")])
def test_the_loop_that_is_over_returns_to_the_face_first(knitsim, tmp_path, over, first):
    case = write_case(tmp_path, ["kkkk", "krlk", "kkkk"], zones={over: {"over": True}}, **HELD)
    lines = export(knitsim, case).read_text().splitlines()
    assert next(line for line in lines if line.startswith("xfer b")) == first


@pytest.mark.parametrize(("rows", "cuts"), [("kkyykkyykk", 2), ("kykyk", 5), ("kkyyyyyykk", 3)])
def test_a_stripe_is_carried_up_the_side_that_it_is_needed_from(knitsim, tmp_path, rows, cuts):
    case = write_case(tmp_path, [letter * 4 for letter in rows], yarns=YARNS)
    program = export(knitsim, case).read_text()
    assert program.count("inhook") == program.count("releasehook") == cuts
    assert program.count("outhook") == cuts


def test_a_miss_takes_the_yarn_of_its_course(knitsim, tmp_path):
    case = write_case(tmp_path, ["kkkk", "kkkk", "ymyy", "ymyy", "kkkk", "kkkk"], yarns=YARNS)
    assert [loop["carriers"] for loop in loops_of(knitsim, case)] == list(
        "1" * 8 + "2" * 6 + "1" * 8
    )


def test_stranded_yarns_are_caught_at_the_selvedges(knitsim, tmp_path):
    loops = loops_of(knitsim, write_case(tmp_path, ["kkykykk"] * 5, **STRANDED))
    second = next(loop["carriers"] for loop in loops if loop["needle"] == 3)
    made = [(loop["op"], loop["needle"]) for loop in loops if loop["carriers"] == second]
    there, back = [("knit", 3), ("knit", 5)], [("knit", 5), ("knit", 3)]
    assert made == [*there, ("tuck", 7), *back, ("tuck", 1)] * 2 + there
    assert len({loop["carriers"] for loop in loops}) == 2


def test_intarsia_has_a_carrier_for_each_area_and_joins_them(knitsim, tmp_path):
    loops = loops_of(knitsim, write_case(tmp_path, ["kkyykk"] * 5, **INTARSIA))
    knits = {(loop["carriers"], loop["needle"]) for loop in loops if loop["op"] == "knit"}
    assert knits == {("1", 1), ("1", 2), ("2", 3), ("2", 4), ("3", 5), ("3", 6)}
    tucks = [(loop["carriers"], loop["needle"]) for loop in loops if loop["op"] == "tuck"]
    assert tucks == [("2", 5), ("1", 3), ("2", 2), ("3", 4)]


def test_a_crown_is_decreased_and_closed_up(knitsim, tmp_path):
    rows = ["kk.." * 4, "kkk." * 4, "kkkk" * 4, "kkkk" * 4]
    loops = loops_of(knitsim, write_case(tmp_path, rows, chart={"tube": True}, **HELD))
    assert [len(loop["parents"]) for loop in loops[32:]] == [1, 1, 2] * 4 + [1, 2] * 4
    assert "".join(loop["bed"] for loop in loops[44:]) == "ffffbbbb"
    steps = [b["needle"] - a["needle"] for a, b in pairwise(loops[44:])]
    assert steps == [2, 2, 2, 1, -2, -2, -2]


def test_the_carrier_rounds_a_fold_before_a_purl_there_is_turned(knitsim, tmp_path):
    case = write_case(tmp_path, ["kkkpkk"] * 3, chart={"tube": True}, **HELD)
    lines = export(knitsim, case).read_text().splitlines()
    turns = [i for i, line in enumerate(lines) if line == "xfer b14 f14"]
    assert [lines[i - 1] for i in turns] == ["miss + b14 1"] * 2


@pytest.mark.parametrize(
    "rows",
    [
        pytest.param(["." + "k" * 19, "k" * 20] + ["kppk" * 5] * 4, id="purls-on-both-sides"),
        pytest.param(["kk.." * 3, *["kkk." * 3] * 2, "k" * 12] + ["kkpp" * 3] * 6, id="crown"),
        pytest.param(["." + "k" * 14, "k" * 15] + ["p" * 15, "k" * 15] * 2, id="odd-garter"),
        pytest.param([("kkk." * 4)[:15], "k" * 15] + [("ppkk" * 4)[:15]] * 6, id="odd-rib"),
        pytest.param(["p" * 15 + "."] * 5, id="purl-bind-off"),
        pytest.param([("pk" * 8)[i % 2 :][:15] + "." for i in range(5)], id="seed-bind-off"),
    ],
)
def test_a_tube_with_purls_at_its_folds_stays_whole(knitsim, tmp_path, rows):
    """A tangled start shows within a few iterations."""
    case = write_case(tmp_path, rows, chart={"tube": True})
    summary = read_summary(knitsim.relax(case, "out", "--set=solver.max_iterations=30", expect=3))
    assert (summary["status"], summary["links_broken"]) == ("not-converged", 0)


@pytest.mark.parametrize(
    ("rows", "sections", "words"),
    [
        (["kkk", "kkr", "kkk"], {}, ["wale 3, course 2", "off the edge", "widen"]),
        (["kk.", "krk", "kkk"], {}, ["wale 2, course 2", "wale 3, which has no stitch"]),
        (["kkk", "kyk", "kkk"], {"yarns": YARNS}, ["course 2", "`second`", "chart.colourwork"]),
        (["kkk", "yyy"], {}, ["no yarn `second`", "under `yarns`"]),
        (["kk.", "kkk"], {"zones": {".": {"move": 1}}}, ["move", "no loop to move"]),
        (["kkk", "rkk"], {"zones": {"r": {"move": 9}}}, ["move", "8"]),
        (["k..k", "kkkk"], {"chart": {"tube": True}}, ["course 2", "four stitches"]),
        (["kkkkkk", "rrrrrr", "kkkkkk"], {"chart": {"tube": True}}, ["course 2", "half the tube"]),
        (
            ["kkyy"] * 3,
            {"yarns": YARNS, "chart": {"tube": True, "colourwork": "intarsia"}},
            ["wale 3, course 1", "`stranded`"],
        ),
        (["kkk", *["rtl"] * 4, "kkk"], {}, ["wale 2, course 5", "more than 10 loops"]),
        (["ky" * 33] * 3, INTARSIA, ["wale 65, course 1", "64 carriers"]),
        (["kkk", "rkk"], {"chart": {"size": [10000, 4]}}, ["10000 wales", "Narrow"]),
    ],
)
def test_what_cannot_be_knitted_is_refused(knitsim, tmp_path, rows, sections, words):
    message = knitsim("check", write_case(tmp_path, rows, **sections), expect=2).stderr
    assert all(word in message for word in words), message


def test_the_stored_case_reads_back_and_guards_its_moves(knitsim, tmp_path):
    rows = ["kkkk", "kyyk", "krlk", "kkkk"]
    case = write_case(tmp_path, rows, zones={"r": {"over": True}}, **STRANDED)
    program = export(knitsim, case, "out.knitout")
    stored = tmp_path / "brief/case.yaml"
    assert knitsim("loops", program).stdout == knitsim("loops", case).stdout
    assert knitsim("loops", stored).stdout == knitsim("loops", case).stdout
    zones = {zone["name"]: zone for zone in yaml.safe_load(stored.read_text())["stitches"].values()}
    assert zones["r"]["over"] and zones["y"]["yarn"] == "second"
    assert set(zones["k"]) == {"name", "length", "type"}
    changed = ("--resume", "--set", "stitches.r.over=false")
    assert "over was true" in knitsim("run", case, "-o", "brief", *changed, expect=2).stderr


def test_a_cell_may_be_wider_than_it_is_high(knitsim, tmp_path):
    case = write_case(tmp_path, ["kkkc", "kkcc", "kkkk"], chart={"cell": [5, 3]})
    pixels = np.array(Image.open(tmp_path / "case.png"))
    Image.fromarray(pixels.repeat(3, axis=0).repeat(5, axis=1)).save(tmp_path / "case.png")
    zones = knitsim.json("check", case)["zones"]
    assert {zone["name"]: zone["stitches"] for zone in zones} == {"c": 3, "k": 9}
    export(knitsim, case)
    assert "cell: [5, 3]" in (tmp_path / "brief/case.yaml").read_text()
    refused = knitsim("check", case, "--set", "chart.cell=[3, 5]", expect=2).stderr
    assert "`chart.cell: [3, 5]` does not divide" in refused


def test_the_headers_give_lengths_and_yarns_as_text(knitsim, tmp_path):
    name = "red; 2\ndrop f1"
    sections = {"zones": {"y": {"yarn": name}}, "yarns": {name: YARNS["second"]}}
    case = write_case(tmp_path, ["yyyy", "yyyy", "aaaa", "kkkk"], **sections, **HELD)
    lines = export(knitsim, case).read_text().splitlines()
    assert {";;X-Stitch-Length-1: 20 mm", ";;X-Stitch-Length-2: 24 mm"} < set(lines)
    assert ";;X-Carrier-Yarn-2: red; 2 drop f1" in lines
    assert not any(line.startswith("drop") for line in lines)


def test_a_program_is_exported_as_it_was_given(knitsim, tmp_path):
    program = export(knitsim, write_case(tmp_path))
    program.write_text(program.read_text() + "; the user's own remark\n")
    (tmp_path / "program.yaml").write_text(knitsim("init", program).stdout)
    knitsim.relax("program.yaml", "again", "--set", "solver.max_iterations=1", expect=3)
    knitsim("export", "again", "-o", "again.k", ranks=2)
    assert (tmp_path / "again.k").read_bytes() == program.read_bytes()
    assert "no use" in knitsim("export", "again", "-o", "a.k", "--wales", "1:2", expect=2).stderr


def shaped(margins):
    return ["." * margin + "k" * (20 - 2 * margin) + "." * margin for margin in margins]


@pytest.mark.parametrize(
    ("rows", "sections"),
    [
        pytest.param(["k" * 14] * 14, HELD, id="jersey"),
        pytest.param(["kkpp" * 4] * 14, {}, id="rib"),
        pytest.param(["kp" * 7, "pk" * 7] * 7, {}, id="seed"),
        pytest.param(["kkkkaaaakkcccc"] * 7 + ["b" * 14] * 7, {}, id="lengths"),
        pytest.param(["kkkkk......kkkkk"] * 6 + ["k" * 16] * 8, {}, id="neck"),
        pytest.param(shaped([0] * 6 + [1, 1, 2, 2, 3, 3, 4, 4]), {}, id="increases"),
        pytest.param(["." * 5 + "k" * 16 + "." * 5] * 7 + ["k" * 26] * 7, {}, id="steps"),
        pytest.param(["k" * 12] + ["k" * 12, "kkrkkkkklkkk"] * 6, {}, id="lace"),
        pytest.param(["kkyk" * 3, "kyky" * 3] * 6 + ["k" * 12], STRANDED, id="stranded"),
        pytest.param(["k" * 12, "kkrkkkkklkkk"] * 6, {}, id="eyelets-in-bind-off"),
        pytest.param(["kkyk" * 3, "kyky" * 3] * 6, STRANDED, id="stranded-cast-on"),
    ],
)
def test_a_chart_and_its_program_relax_to_one_size(knitsim, tmp_path, rows, sections):
    case = write_case(tmp_path, rows, **sections)
    chart = read_summary(knitsim.relax(case, "chart"))
    knitsim("export", "chart", "-o", "chart.k")
    draft = yaml.safe_load(knitsim("init", "chart.k").stdout)
    given = yaml.safe_load(case.read_text())
    draft |= {key: given[key] for key in ("yarn", "yarns") if key in given}
    (tmp_path / "program.yaml").write_text(yaml.safe_dump(draft))
    program = read_summary(knitsim.relax("program.yaml", "program"))
    for size in ("width_mm", "length_mm", "yarn_length_mm"):
        assert program[size] == pytest.approx(chart[size], rel=0.01), size


@pytest.mark.parametrize(
    "example", sorted(ROOT.glob("inputs/charts/*.yaml")), ids=lambda path: path.stem
)
def test_each_example_relaxes_undamaged(knitsim, example):
    summary = read_summary(knitsim.relax(example))
    assert (summary["status"], summary["links_broken"]) == ("converged", 0)
