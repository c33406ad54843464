"""Reading knitout: the graph that `loops` lists, the forms that files take, and the errors."""

import random
import warnings

import pytest

from knitsim_post import InputError, Loop, read_loops
from support.knitout import HEADER, jersey, list_loops, write_program
from support.needs import skip_unless_ci
from support.program import PROGRAM

OTHER = {"f": "b", "b": "f"}


def random_program(seed):
    """Courses of every operation, between transfers at several rackings."""
    pick = random.Random(seed)
    lines = ["in 1", "in 2", "in 3"]
    for number in range(14):
        direction = "-+"[number % 2]
        carriers = pick.choice(["1", "1", "2", "3", "1 2"])
        lines.append("rack 0")
        for needle in sorted(range(4, 11), reverse=direction == "-"):
            bed = pick.choice("ffb")
            op = pick.choice(["knit"] * 6 + ["tuck", "miss", "split"])
            target = f" {OTHER[bed]}{needle}" if op == "split" else ""
            lines.append(f"{op} {direction} {bed}{needle}{target} {carriers}")
        for _ in range(3):
            rack, bed, needle = pick.randint(-2, 2), pick.choice("fb"), pick.randint(5, 9)
            facing = needle - rack if bed == "f" else needle + rack
            lines.append(f"rack {rack}")
            if pick.random() < 0.3:
                slider = f"{OTHER[bed]}s{facing}"
                back = needle + pick.choice([-1, 1])
                lines.append(f"xfer {bed}{needle} {slider}")
                lines.append(f"rack {back - facing if bed == 'f' else facing - back}")
                lines.append(f"xfer {slider} {bed}{back}")
            else:
                lines.append(f"xfer {bed}{needle} {OTHER[bed]}{facing}")
        lines.append(f"drop {pick.choice('fb')}{pick.randint(4, 10)}")
    return lines


def interpret(path):
    try:
        from knitout_interpreter.run_knitout import run_knitout
    except ImportError:
        skip_unless_ci("needs knitout-interpreter")
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return sorted(run_knitout(str(path), relax_violations=True)[2])


@pytest.mark.parametrize("seed", range(8))
def test_an_independent_reader_finds_the_same_parents_and_faces(knitsim, tmp_path, seed):
    case = write_program(tmp_path, random_program(seed))
    ours = list_loops(knitsim, case)
    theirs = interpret(case.with_suffix(".k"))
    # It makes a loop for each plated yarn, where we make one for the stitch.
    ours_of = [number for number, row in enumerate(ours) for _ in row["carriers"].split()]
    assert len(theirs) == len(ours_of)
    assert sum(len(row["parents"]) > 1 for row in ours) >= 5
    for loop, number in zip(theirs, ours_of, strict=True):
        row = ours[number]
        assert str(loop.source_needle) == row["bed"] + row["needle"]
        assert {ours_of[parent] for parent in loop.parent_loop_ids} == set(row["parents"])
        if row["parents"]:
            assert str(loop.pull_direction) == {"f": "Knit", "b": "Purl"}[row["bed"]]


# Loops 0, 1 and 2 start on f1, f2 and f3.
STACKS = {
    "a tuck lies behind a front loop": ("tuck - f1 1|knit + f1 1", [0, 3]),
    "and before a back loop": ("xfer f1 b1|tuck - b1 1|knit + b1 1", [3, 0]),
    "a moved loop lands behind": ("xfer f2 b2|rack -1|xfer b2 f1|knit - f1 1", [0, 1]),
    "on the back bed it lands before": ("xfer f1 b1|rack 1|xfer f2 b1|knit - b1 1", [1, 0]),
    "the first to return is in front": (
        "xfer f1 b1|xfer f2 b2|rack -1|xfer b2 f1|rack 0|xfer b1 f1|knit - f1 1",
        [1, 0],
    ),
    "a stack crosses in its order": ("tuck - f1 1|xfer f1 b1|knit + b1 1", [0, 3]),
    "and by a slider": ("tuck - f1 1|xfer f1 bs1|rack 1|xfer bs1 f2|knit + f2 1", [1, 0, 3]),
    "a centred double decrease": (
        "xfer f1 b1|xfer f3 b3|rack 1|xfer b1 f2|rack -1|xfer b3 f2|knit - f2 1",
        [1, 0, 2],
    ),
    "a split passes its parents on": ("tuck - b1 1|split + f1 b1 1|knit - b1 1", [0, 3]),
    "a dropped loop is no parent": ("drop f1|knit - f1 1", []),
}


@pytest.mark.parametrize(("operations", "parents"), STACKS.values(), ids=STACKS)
def test_parents_are_listed_from_the_front(knitsim, tmp_path, operations, parents):
    lines = ["in 1", "tuck + f1 1", "tuck + f2 1", "tuck + f3 1", *operations.split("|")]
    assert list_loops(knitsim, write_program(tmp_path, lines))[-1]["parents"] == parents


PLAIN = """;!knitout-2
;;Carriers: 1 2
inhook 1 2
x-stitch-number 5
tuck + f1 1 2
tuck + f2 1 2
releasehook 1 2
xfer f2 b2
rack 1
xfer b2 f3
amiss f1
knit - f3 1
knit - f2 1
drop f1
knit - f1 1
outhook 1 2
"""

FORMS = {
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "byte-order mark": lambda text: "\ufeff" + text,
    "no last line break": str.rstrip,
    "no version": lambda text: text.replace(";!knitout-2", ""),
    "no carriers": lambda text: text.replace(";;Carriers: 1 2", ";;Position: Keep"),
    "carriers between commas": lambda text: text.replace(": 1 2", ": 1, 2; 3"),
    "tabs and margins": lambda text: text.replace(" ", " \t").replace("\n", " \n  "),
    "comments": lambda text: text.replace("f1 1\n", "f1 1;knit + f9 1 ;!source: é.js:3\n"),
    "a long comment": lambda text: text.replace("rack 1", "rack 1 ;" + "x" * 9000),
    "signs and points": lambda text: text.replace("rack 1", "rack +1.0").replace("f3", "f+3"),
    "other spellings": lambda text: (
        text.replace("xfer", "split +").replace("drop", "knit +").replace("amiss", "tuck +")
    ),
    "no hook": lambda text: text.replace("releasehook 1 2", "pause").replace("hook", ""),
    "stitch": lambda text: text.replace("x-stitch-number 5", "stitch 20 -7.5"),
}


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_every_form_of_a_file_gives_the_same_loops(knitsim, tmp_path, form):
    (tmp_path / "form.knitout").write_bytes(form(PLAIN).encode())
    done = knitsim("loops", "form.knitout")
    assert done.stderr == ""
    assert done.stdout.splitlines() == [
        "loop,line,op,bed,needle,carriers,parents",
        "0,5,tuck,f,1,1 2,",
        "1,6,tuck,f,2,1 2,",
        "2,12,knit,f,3,1,1",
        "3,13,knit,f,2,1,",
        "4,15,knit,f,1,1,",
    ]


def test_needles_go_negative_and_carriers_have_any_name(knitsim, tmp_path):
    lines = ["in L3", 'in é"', "rack -0.75", "tuck - b-2 L3", 'knit + b-2 é" L3']
    rows = list_loops(knitsim, write_program(tmp_path, lines, header=()))
    assert [(row["needle"], row["carriers"]) for row in rows] == [("-2", "L3"), ("-2", 'é" L3')]


def test_a_carriers_name_may_hold_a_comma(knitsim, tmp_path):
    case = write_program(tmp_path, ["in A,B", "tuck + f1 A,B"], header=[";;Carriers: A,B C;D"])
    assert [row["carriers"] for row in list_loops(knitsim, case)] == ["A,B"]


def test_all_the_carriers_can_come_in_at_once(knitsim, tmp_path):
    names = " ".join(map(str, range(1, 17)))
    lines = [f"in {names}", "tuck + f1 16", f"out {names}"]
    assert len(list_loops(knitsim, write_program(tmp_path, lines, header=()))) == 1


def test_an_unknown_extension_and_a_later_version_are_each_warned_of_once(knitsim, tmp_path):
    lines = ["x-speed-number 100", "x-new 1", "x-new 2", *jersey()]
    told = knitsim("loops", write_program(tmp_path, lines, header=[";!knitout-10"])).stderr
    newer, extension = told.splitlines()
    assert "newer than knitout 2" in newer
    assert extension.startswith("knitsim: warning: ") and "program.k:3: " in extension


ERRORS = {
    "xfer f1 b2": "Put `rack -1` before",
    "rack 0.25|xfer f1 b1": "Put `rack 0` before",
    "xfer f1 f2": "Move it there, rack, and move it back",
    "split + f1 b3 1": "Put `rack -2` before",
    "knit + f1 2": "Put `inhook 2` or `in 2`",
    "out 1|knit + f1 1": "Put `inhook 1` or `in 1`",
    "in 9": "header. Add it there",
    "knit + f1 1 1": "Name it once",
    "knit + fs1 1": "Use a needle",
    "xfer f1 bs1|knit + b1 1": "Transfer that first",
    "knit f1 1": "as in `knit + f12 1`",
    "knit + g1 1": "as in f12",
    "knit + f1.5 1": "as in f12",
    "knit + f10000 1": "Keep within",
    "knit +\u00a0f1 1": "Type a plain one",
    "rack left": "as in `rack -1`",
    "knti + f1 1": "Did you mean `knit`?",
    "|".join(["tuck + f1 1"] * 10): "Knit it before it takes more",
}


@pytest.mark.parametrize(("operations", "remedy"), ERRORS.items())
def test_an_error_names_its_line_its_source_and_the_remedy(knitsim, tmp_path, operations, remedy):
    lines = [*jersey(), *(operations + " ;!source: sock.js:12").split("|")]
    case = write_program(tmp_path, lines)
    for command in ("loops", "check"):
        done = knitsim(command, case, expect=2)
        assert f"program.k:{len(HEADER) + len(lines)} (source: sock.js:12): " in done.stderr
        assert remedy in done.stderr and done.stdout == ""


def test_a_loop_that_is_split_twice_is_listed_but_not_laid_out(knitsim, tmp_path):
    first = [*jersey(), "split - f6 b6 1", "xfer f6 bs6", "rack 1", "xfer bs6 f7", "rack 0"]
    case = write_program(tmp_path, [*first, "split - b6 f6 1", "knit - f6 1"])
    assert knitsim("loops", case).stdout.count("split") == 2
    told = knitsim("check", case, expect=2).stderr
    assert f"program.k:{len(HEADER) + len(first) + 1}: " in told and "Knit that loop first" in told


@pytest.mark.parametrize(
    ("content", "told"),
    [(b"", "makes no loop"), (PLAIN.encode("utf-16"), "as UTF-8"), (b"\x89PNG\r\n", "an image")],
)
def test_what_is_no_program_is_refused(knitsim, tmp_path, content, told):
    (tmp_path / "wrong.k").write_bytes(content)
    assert told in knitsim("loops", "wrong.k", expect=2).stderr


def test_python_reads_the_same_loops(tmp_path):
    case = write_program(tmp_path, ["x-new", "in 1 2", "tuck + b3 1", "knit - b3 1 2"])
    with pytest.warns(UserWarning, match="x-new"):
        loops = read_loops(case, knitsim=PROGRAM)
    assert loops[1:] == [Loop(1, 6, "knit", "b", 3, ("1", "2"), (0,))]
    with pytest.raises(InputError, match=r"absent\.k"):
        read_loops(case, "program.file=absent.k", knitsim=PROGRAM)
