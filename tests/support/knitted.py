"""Small knitout programs whose fabrics have known sizes, and cases for them."""

import yaml

YARN = {"diameter": "1.2 mm"}


def _pass(bed, needles, direction, carrier):
    order = needles if direction == "+" else reversed(needles)
    return [f"knit {direction} {bed}{needle} {carrier}" for needle in order]


def stripes(wales, *bands):
    """Jersey. Each band is a carrier and its even count of courses."""
    lines = []
    for carrier, courses in bands:
        lines.append(f"in {carrier}")
        for course in range(courses):
            lines += _pass("f", range(wales), "-+"[course % 2], carrier)
        lines.append(f"out {carrier}")
    return lines


def flat_tube(wales, courses):
    needles = range(wales)
    return ["in 1", *(_pass("f", needles, "-", 1) + _pass("b", needles, "+", 1)) * courses]


def write_program_case(folder, lines, *, name="case", carriers=None, **sections):
    """Writes NAME.k and NAME.yaml, and returns the latter. Stitches are 20 mm long."""
    (folder / f"{name}.k").write_text("\n".join([";!knitout-2", ";;Carriers: 1 2", *lines, ""]))
    program = {"file": f"{name}.k", "length": "20 mm", "carriers": carriers or {}}
    path = folder / f"{name}.yaml"
    case = {"program": program, "yarn": YARN, **sections}
    path.write_text(yaml.safe_dump(case, allow_unicode=True), encoding="utf-8")
    return path
