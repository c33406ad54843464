"""Writing knitout programs and their cases, and reading their loops."""

import csv
import io

import yaml

HEADER = (";!knitout-2", ";;Carriers: 1 2 3 4 5 6")


def course(direction, needles, carrier=1, op="knit", bed="f"):
    ordered = sorted(needles, reverse=direction == "-")
    return [f"{op} {direction} {bed}{needle} {carrier}" for needle in ordered]


def courses(count, needles, carrier=1):
    """To and fro, from the right."""
    return [line for n in range(count) for line in course("-+"[n % 2], needles, carrier)]


def cast_on(needles, carrier=1):
    """Alternate tucks, which leave the carrier on the right."""
    return [
        f"in {carrier}",
        *course("-", needles[::-2], carrier, "tuck"),
        *course("+", needles[-2::-2], carrier, "tuck"),
    ]


def jersey(wales=6, count=6):
    needles = range(1, wales + 1)
    return [*cast_on(needles), *courses(count, needles)]


def interlock(wales, count):
    """Two 1x1 ribs on opposite needles make each course."""
    lines = ["in 1"]
    for n in range(2 * count):
        needles = sorted(range(wales), reverse=n % 2 == 0)
        lines += [f"knit {'-+'[n % 2]} {'fb'[(needle + n) % 2]}{needle} 1" for needle in needles]
    return lines


def write_program(folder, lines, *, name="program", header=HEADER, program=None, **sections):
    """Writes NAME.k and NAME.yaml, and returns the latter. None in `program` removes a key."""
    (folder / f"{name}.k").write_text("\n".join([*header, *lines]) + "\n", encoding="utf-8")
    case = {
        "program": {"file": f"{name}.k", "length": "7 mm", **(program or {})},
        "yarn": {"count": "Nm 2/30", "preset": "acrylic"},
        **sections,
    }
    case["program"] = {key: value for key, value in case["program"].items() if value is not None}
    path = folder / f"{name}.yaml"
    path.write_text(yaml.safe_dump(case, allow_unicode=True), encoding="utf-8")
    return path


def list_loops(knitsim, case):
    """The rows of `knitsim loops`, with `parents` as a list of numbers."""
    rows = csv.DictReader(io.StringIO(knitsim("loops", case).stdout))
    return [{**row, "parents": [int(n) for n in row["parents"].split()]} for row in rows]
