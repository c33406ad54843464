"""What is left of a program off the machine, and the case that `init` drafts for it."""

import pytest
import yaml

from knitsim_post import draft_case
from support.knitout import HEADER, cast_on, course, courses, jersey, write_program
from support.program import PROGRAM

EIGHT = range(1, 9)


def drops(needles, bed="f"):
    return [f"drop {bed}{needle}" for needle in needles]


def waste_rows(waste, thread):
    """As Kniterate starts: tubular rows, the back bed dropped, and a draw thread on the front."""
    tube = [*course("-", EIGHT, waste), *course("+", EIGHT, waste, bed="b")] * 4
    return [f"in {waste}", *tube, *drops(EIGHT, "b"), f"in {thread}", *course("+", EIGHT, thread)]


def kept(knitsim, lines, **program):
    """The stitches that are left, and the warnings."""
    done = knitsim("check", write_program(knitsim.folder, lines, program=program), "--json")
    return yaml.safe_load(done.stdout)["stitches"], done.stderr


def drafted(knitsim, lines, header=HEADER):
    """The case that `init` prints, once `check` has passed it."""
    write_program(knitsim.folder, lines, header=header)
    text = knitsim("init", "program.k").stdout
    (knitsim.folder / "draft.yaml").write_text(text, encoding="utf-8")
    assert knitsim("check", "draft.yaml").stderr == ""
    return yaml.safe_load(text)


@pytest.mark.parametrize("ending", [[], ["out 1"], ["out 1", *drops(EIGHT)]])
def test_the_last_course_is_held_however_the_program_ends(knitsim, ending):
    assert kept(knitsim, [*jersey(8, 6), *ending]) == (8 * 7, "")


def test_an_anchoring_tuck_that_is_dropped_goes_without_a_word(knitsim):
    lines = ["in 1", "tuck - f11 1", "tuck - f10 1", *jersey(8, 2)[1:], *drops([10, 11])]
    assert kept(knitsim, [*lines, *courses(4, EIGHT)]) == (8 * 7, "")


def test_a_dropped_stitch_runs_and_is_reported_with_its_line(knitsim):
    lines = [*jersey(8, 4), "drop f4"]
    stitches, told = kept(knitsim, [*lines, *courses(2, [1, 2, 3, 5, 6, 7, 8])])
    assert stitches == 7 * 7
    assert f"program.k:{len(HEADER) + len(lines)}: a stitch is dropped" in told


@pytest.mark.parametrize(("dropped", "is_told"), [([4], True), ([2, 4, 6], False)])
def test_a_stitch_of_rib_is_a_ladder_and_its_whole_bed_is_not(knitsim, dropped, is_told):
    def rib(needles):
        up = [f"{'bf'[needle % 2]}{needle} 1" for needle in needles]
        return [f"knit - {word}" for word in up[::-1]] + [f"knit + {word}" for word in up]

    rest = [needle for needle in range(1, 8) if needle not in dropped]
    lines = ["in 1", *rib(range(1, 8)) * 2, *drops(dropped, "b"), *rib(rest)]
    stitches, told = kept(knitsim, lines)
    assert stitches == 6 * len(rest)
    assert ("is dropped" in told) == is_told


def test_waste_yarn_is_taken_from_both_ends(knitsim):
    lines = [*cast_on(EIGHT, 2), *courses(4, EIGHT, 2), "in 1", *courses(6, EIGHT)]
    lines += [*courses(2, EIGHT, 2), *drops(EIGHT)]
    assert kept(knitsim, lines, carriers={2: "waste"}) == (8 * 6, "")


@pytest.mark.parametrize(("waste", "marked"), [(2, {"2", "3"}), (1, {"3"})])
def test_init_marks_a_draw_thread_which_frees_the_waste_rows(knitsim, waste, marked):
    lines = [*waste_rows(waste, 3), "in 1", *courses(6, EIGHT)]
    carriers = drafted(knitsim, lines)["program"]["carriers"]
    assert {name for name, yarn in carriers.items() if yarn == "waste"} == marked
    assert knitsim.json("check", "draft.yaml")["stitches"] == 8 * 6


def test_a_finished_piece_before_the_waste_rows_is_kept(knitsim):
    first = [*jersey(8, 2), "out 1", *drops(EIGHT)]
    drafted(knitsim, [*first, *waste_rows(1, 3), *courses(6, EIGHT)])
    assert knitsim.json("check", "draft.yaml")["stitches"] == 8 * 3 + 8 * 6


def test_init_marks_a_yarn_that_is_only_tucked_into_the_cast_on(knitsim):
    lines = [*cast_on(EIGHT), *cast_on(EIGHT, 2), *courses(4, EIGHT)]
    assert drafted(knitsim, lines)["program"]["carriers"] == {"1": "yarn", "2": "waste"}


STRIPES = {
    "one course": [*jersey(8, 4), "in 2", *course("-", EIGHT, 2), *courses(4, EIGHT)],
    "a border": [*cast_on(EIGHT, 2), *courses(2, EIGHT, 2), "in 1", *courses(8, EIGHT)],
    "a cast-on": [*cast_on(EIGHT, 2), "in 1", *courses(8, EIGHT)],
    "an inlay": [*jersey(8, 4), "in 2", *course("-", [2, 4, 6], 2, "tuck"), *courses(4, EIGHT)],
}


@pytest.mark.parametrize("lines", STRIPES.values(), ids=STRIPES)
def test_a_second_colour_is_no_waste(knitsim, lines):
    assert drafted(knitsim, lines)["program"]["carriers"] == {"1": "yarn", "2": "yarn"}


@pytest.mark.parametrize(
    ("header", "length", "count"),
    [([], 7, "Nm 2/30"), ([";;Gauge: 15"], 7, "Nm 2/30"), ([";;Gauge: 7.5"], 14, "267 tex")],
)
def test_init_suits_the_yarn_to_the_gauge(knitsim, header, length, count):
    case = drafted(knitsim, jersey(), header)
    assert case["program"]["length"] == f"{length} mm"
    assert case["yarn"] == {"count": count, "preset": "acrylic"}


def test_init_takes_lengths_and_yarns_from_an_exported_program(knitsim):
    name = 'no: "écru" #1'
    header = [*HEADER, ";;X-Stitch-Length-5: 21 mm", ";;X-Stitch-Length-6: 1.8 cm"]
    header += [";;X-Carrier-Yarn-1: yarn", f";;X-Carrier-Yarn-2: {name}"]
    lines = ["x-stitch-number 5", *jersey(8, 4), "x-stitch-number 6", "in 2", *courses(2, EIGHT, 2)]
    case = drafted(knitsim, [*lines, "x-stitch-number 7", *courses(1, EIGHT)], header)
    assert case["program"]["lengths"] == {"5": "21 mm", "6": "18 mm"}
    assert case["program"]["length"] == "21 mm"
    assert case["program"]["carriers"] == {"1": "yarn", "2": name}
    assert case["yarns"] == {name: case["yarn"]} and case["yarn"]["count"] == "600 tex"


def test_init_knows_a_program_by_its_content_and_lists_its_stitch_numbers(knitsim, tmp_path):
    write_program(tmp_path, ["x-stitch-number 93", *jersey()], header=[";;Gauge: fine"])
    (tmp_path / "program.k").rename(tmp_path / "program.txt")
    done = knitsim("init", "program.txt")
    assert '"93": 7 mm' in done.stdout
    assert "program.txt:1: the header `Gauge` is passed over" in done.stderr
    with pytest.warns(UserWarning, match="Gauge"):
        assert draft_case(tmp_path / "program.txt", knitsim=PROGRAM) == done.stdout
