"""Case files: the spellings that must work, and the message for each that must not."""

import re
import resource

import pytest
import yaml

from support import ROOT
from support.files import read_summary, write_case, write_chart
from support.images import write_grey_png

CASE = """\
chart:
  image: chart.png
yarn:
  diameter: 1.2 mm
stitches:
  "#8b5a2b": {name: écru, length: 20 mm}
  "#2060c0": {name: blue, length: 19 mm}
"""


@pytest.fixture
def case(tmp_path):
    write_chart(tmp_path / "chart.png", ["kkcc", "kkkk", "kkkk"])
    path = tmp_path / "case.yaml"
    path.write_text(CASE, encoding="utf-8")
    return path


def test_other_spellings_give_the_same_case(knitsim, case):
    expected = knitsim.json("check", case)
    assert [zone["name"] for zone in expected["zones"]] == ["écru", "blue"]
    for spelling in [
        CASE.replace("\n", "\r\n").encode(),
        CASE.encode("utf-8-sig"),
        CASE.encode("utf-16"),
        f"---\n{CASE}...\n".encode(),
        CASE.replace("20 mm", "2cm").replace("8b5a2b", "8B5A2B").encode(),
        CASE.replace("diameter: 1.2 mm", "{count: 75 tex, ends: 8}").encode(),
        CASE.replace("{name: é", "&a {name: é").replace("{name: b", "{<<: *a, name: b").encode(),
    ]:
        case.write_bytes(spelling)
        assert knitsim.json("check", case) == expected


@pytest.mark.parametrize(
    ("right", "wrong", "line", "words"),
    [
        ("1.2 mm", "1.2", 4, "needs a unit"),
        ("1.2 mm", "1,2 mm", 4, "decimal point"),
        ("19 mm", "19,5 mm", 7, "decimal point"),
        ("1.2 mm", "-1.2 mm", 4, "out of range"),
        ("1.2 mm", "600 tex", 4, "wrong kind of unit"),
        (" 1.2 mm", "", 4, "has no value"),
        ("diameter", "diamter", 4, "Did you mean `yarn.diameter`"),
        ("  diameter", "diameter", 4, "indented under `yarn:`"),
        ("  diameter", "\tdiameter", 4, "not tabs"),
        ("diameter: ", "diameter:\u00a0", 4, "no-break space"),
        ("chart:", "```yaml\nchart:", 1, "Markdown"),
        ("diameter: 1.2 mm", "friction: 0.2", 3, "needs a `diameter`"),
        ("1.2 mm", "1.2 mm\n  ends: 2", 5, "yarn.count"),
        ("1.2 mm", "1.2 mm\n  core_diameter: 2 mm", 5, "more than the yarn's diameter"),
        (
            "1.2 mm",
            "1.2 mm\n  diameter: 1 mm",
            5,
            "duplicate key `diameter`, first given on line 4",
        ),
        ('"#2060c0"', "#2060c0", 7, "YAML comment"),
        ('"#2060c0"', "blue", 7, "not a colour"),
        ("2060c0", "8B5A2B", 7, "duplicate colour"),
        ("length: 19 mm", "type: knit", 7, "needs the length"),
        ("19 mm", "19 mm, type: pearl", 7, "Did you mean `purl`"),
        ("chart.png", "absent.png", 2, "No such file"),
        ("chart.png", "chart.png\n  size: 40", 3, "list of 2"),
        ("chart.png", "chart.png\n  size: [0, 4]", 3, "out of range"),
        ("chart.png", "chart.png\n  size: [100000, 100000]", 3, "past the limit"),
        ("yarn:", "pins: {width: 1 m}\nyarn:", 3, "both left and right"),
        ("yarn:", "---\nyarn:", 4, "second document"),
    ],
)
def test_a_fault_is_named_with_its_line(knitsim, case, right, wrong, line, words):
    case.write_text(CASE.replace(right, wrong), encoding="utf-8")
    message = knitsim("check", case, expect=2).stderr
    assert f"case.yaml:{line}: " in message
    assert words in message


def test_a_file_that_is_no_case_is_told_for_what_it_is(knitsim, case):
    assert "knitsim init" in knitsim("check", "chart.png", expect=2).stderr
    for content, words in [(CASE.encode("latin-1"), ":6: this is not UTF-8"), (b"", "no `chart`")]:
        case.write_bytes(content)
        assert words in knitsim("check", case, expect=2).stderr


def test_input_past_the_limits_is_refused(knitsim, case):
    bomb = "a0: &a0 [x, x]\n" + "".join(
        f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 10)}]\n" for n in range(1, 12)
    )
    for content, words in [
        (bomb, "more than 50000 values"),
        ("chart: " + "[" * 200_000, "nested more than 16"),
        ("chart: &loop [*loop]", "no complete anchor"),
        (CASE + "#" * 2**20, "larger than 1 MiB"),
    ]:
        case.write_text(content, encoding="utf-8")
        assert words in knitsim("check", case, expect=2, timeout=20).stderr


def test_an_override_finds_a_zone_by_name_or_colour(knitsim, case):
    before = knitsim.json("check", case)["yarn_length_mm"]
    by_name = knitsim.json("check", case, "--set", "stitches.écru.length=25mm")
    assert by_name == knitsim.json("check", case, '--set=stitches."#8B5A2B".length=2.5 cm')
    assert by_name["yarn_length_mm"] > before + 10 * 5 - 1e-9


@pytest.mark.parametrize(
    ("override", "words"),
    [
        ("solver.methd=dynamic", "Did you mean `solver.method`"),
        ("solver.method", "KEY=VALUE"),
        ("yarn.diameter=2", "needs a unit"),
        ("yarn.diameter.x=2", "a single value"),
        ("yarn.count=2/28", "needs its system"),
        ("stitches.green.length=2cm", "nor the name of just one zone"),
        ("output.every=often", "no interval"),
    ],
)
def test_a_bad_override_is_quoted(knitsim, case, override, words):
    message = knitsim("check", case, "--set", override, expect=2).stderr
    assert f"--set {override}: " in message
    assert words in message


def test_an_image_from_an_override_is_found_from_the_working_directory(knitsim, case, tmp_path):
    (tmp_path / "yarns").mkdir()
    moved = case.rename(tmp_path / "yarns/case.yaml")
    moved.write_text(CASE.replace("chart:\n  image: chart.png\n", ""), encoding="utf-8")
    assert "--set chart.image=" in knitsim("check", moved, expect=2).stderr
    assert knitsim.json("check", moved, "--set", "chart.image=chart.png")["stitches"] == 12


def test_the_case_in_a_run_folder_stands_alone_and_repeats_the_run(knitsim, case, tmp_path):
    settings = ["--set", "solver.max_iterations=3", "--set", "yarn={count: Nm 2/28, ends: 7}"]
    first = knitsim.relax(case, "first", *settings, expect=3)
    (tmp_path / "chart.png").unlink()
    second = knitsim.relax(first / "case.yaml", "second", expect=3)
    assert read_summary(first)["state_hash"] == read_summary(second)["state_hash"]
    assert (first / "case.yaml").read_bytes() == (second / "case.yaml").read_bytes()

    reference = (ROOT / "docs/case.md").read_text(encoding="utf-8")
    filled = yaml.safe_load((first / "case.yaml").read_text(encoding="utf-8"))
    for section, keys in filled.items():
        if isinstance(keys, dict) and section != "stitches":
            assert [key for key in keys if f"`{section}.{key}`" not in reference] == []


def test_a_tiled_roll_passes_check_and_is_refused_a_run_with_the_estimate(knitsim, tmp_path):
    case = write_case(tmp_path, ["kp"], chart={"size": [2500, 200_000]})
    report = knitsim.json("check", case)
    assert report["stitches"] == 500_000_000

    def limit():
        resource.setrlimit(resource.RLIMIT_AS, (4 * 10**9,) * 2)

    message = knitsim("run", case, "-o", "out", expect=2, preexec_fn=limit).stderr
    estimate, unit = re.search(r"not enough memory: the estimate is (\S+) (.)B", message).groups()
    in_bytes = float(estimate) * {"G": 1e9, "T": 1e12}[unit]
    assert in_bytes == pytest.approx(report["memory_bytes"], rel=0.01)
    assert not (tmp_path / "out").exists()


@pytest.mark.long
def test_a_roll_drawn_stitch_by_stitch_passes_check(knitsim, case, tmp_path):
    rows = (bytes([255 * (n % 7 == 0)]) * 1249 + b"\0" * 1251 for n in range(200_000))
    write_grey_png(tmp_path / "chart.png", 2500, 200_000, rows)
    case.write_text(CASE.replace("8b5a2b", "000000").replace("2060c0", "ffffff"), encoding="utf-8")
    zones = knitsim.json("check", case, "--ranks", "4096")["zones"]
    assert [zone["stitches"] for zone in zones] == [500_000_000 - 1249 * 28572, 1249 * 28572]


@pytest.mark.parametrize(
    "example",
    [
        *sorted(ROOT.glob("inputs/*.yaml")),
        *sorted(ROOT.glob("inputs/structures/*.yaml")),
        *sorted(ROOT.glob("inputs/charts/*.yaml")),
    ],
    ids=lambda path: path.stem,
)
def test_every_example_passes_check_without_a_warning(knitsim, example):
    assert knitsim("check", example).stderr == ""
