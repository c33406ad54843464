"""Reading tape measurements, as people and spreadsheets save them."""

import codecs
import csv
import io
import os
import re
import unicodedata
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from .common import Floats, InputError

Rows = list[tuple[int, list[str]]]  # each with its line

_MILLIMETRES = {"mm": 1.0, "cm": 10.0, "m": 1000.0, "in": 25.4, "inch": 25.4, "inches": 25.4}
_HEADINGS = {
    "course": "course",
    "courses": "course",
    "row": "course",
    "rows": "course",
    "height": "height",
    "width": "width",
    "widths": "width",
}
_FILLERS = {"measured", "tape", "fabric", "no", "nr", "number"}
_NO_VALUE = {"", "-", "–", "—", "na", "n/a", "#n/a", "nan", "null", "none"}
_SUMMARIES = ("total", "sum", "mean", "average")
_QUANTITY = re.compile(r"(?P<number>[-+]?[\d.,]*\d[.,]?(?:e[-+]?\d+)?)(?P<unit>[a-z]*)")
_REMARK = re.compile(r"#(?![a-z/0]+[!?]$|n/a$)")  # but not a spreadsheet's #DIV/0!
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}((\.\d{3})+,|(,\d{3})+\.)\d*")


@dataclass(frozen=True)
class Tape:
    """Widths in mm, each at a course (from 1) or else at a height in mm."""

    by_course: bool
    places: Floats
    widths: Floats
    lines: list[int]
    unmeasured_lines: list[int]


@dataclass(frozen=True)
class _Column:
    index: int
    name: str
    unit: str | None


def _decode(data: bytes) -> str:
    if data.startswith(b"PK\x03\x04"):
        raise InputError("this is a spreadsheet, not text. Save it as CSV")
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return data.decode("utf-16", errors="replace")
    try:
        return data.decode("utf-8")
    except UnicodeDecodeError:
        return data.decode("cp1252", errors="replace")


def _plain(cell: str) -> str:
    """Without the marks that make a spreadsheet keep a cell as text."""
    return unicodedata.normalize("NFKC", cell).strip().lstrip("='").strip("\"' ")


def _rows(text: str, delimiter: str) -> Rows:
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=delimiter, skipinitialspace=True)
    try:
        return [(reader.line_num, [_plain(cell) for cell in row]) for row in reader]
    except csv.Error as error:
        raise InputError(f"line {reader.line_num}: {error}. Save the table as CSV") from error


def _columns(cells: list[str]) -> list[_Column]:
    """The headings that are known, such as `width_mm`, `Width (cm)` and `Course no.`."""
    found = []
    for index, cell in enumerate(cells):
        words = re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", cell).lower())
        units = [word for word in words if word in _MILLIMETRES]
        names = [word for word in words if word not in _MILLIMETRES and word not in _FILLERS]
        if len(names) == 1 and names[0] in _HEADINGS:
            found.append(_Column(index, _HEADINGS[names[0]], units[-1] if units else None))
    return found


def _choose(columns: list[_Column], line: int) -> tuple[_Column, _Column] | None:
    """The columns of the place and of the width, if this row names both."""
    named = {name: [c for c in columns if c.name == name] for name in _HEADINGS.values()}
    places, widths = named["course"] or named["height"], named["width"]
    if not places or not widths:
        return None
    for rivals in (places, widths):
        if len(rivals) > 1:
            raise InputError(f"line {line}: two columns hold the {rivals[0].name}. Keep one")
    return places[0], widths[0]


def _find_table(text: str) -> tuple[_Column, _Column, Rows]:
    for delimiter in ",;\t| ":
        rows = _rows(text, delimiter)
        for position, (line, heading) in enumerate(rows):
            if not "".join(heading).startswith("#") and (pair := _choose(_columns(heading), line)):
                return *pair, _body(rows[position + 1 :], heading)
    raise InputError(
        "no heading row names the columns. Start with `course,width_mm` or `height_cm,width_cm`"
    )


def _body(rows: Rows, heading: list[str]) -> Rows:
    """The rows of data, each as long as the heading."""
    body = []
    for line, row in rows:
        cells = row + [""] * (len(heading) - len(row))
        first = next((cell.lower() for cell in cells if cell), "#")
        if _REMARK.match(first) or first.startswith(_SUMMARIES) or cells == heading:
            continue
        if any(cells[len(heading) :]):
            raise InputError(
                f"line {line}: more cells than headings. With decimal commas, separate the "
                "columns by semicolons"
            )
        if len(row) == 1 and re.search(r"\d[;,\t| ]+\d", first):
            raise InputError(f"line {line}: `{row[0]}` is one cell. Separate it as the heading is")
        body.append((line, cells))
    return body


def _unit_in(cell: str) -> str | None:
    """The unit that a cell holds alone, as in a row of units under the heading."""
    unit = cell.lower().strip("()[] ")
    return unit if unit in _MILLIMETRES else None


def _decimal_mark(numbers: list[str]) -> str | None:
    """The mark that a column's numbers show to be decimal, if any does."""
    for number in numbers:
        marks = re.findall("[.,]", number)
        if marks and not re.fullmatch(r"[1-9][.,]\d{3}", number):
            return str(marks[-1])
    return None


def _number(text: str, decimal: str | None, could_be_thousands: bool) -> float:
    marks = re.findall("[.,]", text)
    if len(marks) == 1 and could_be_thousands and re.fullmatch(r"[1-9][.,]\d{3}", text):
        if decimal is None:
            raise ValueError(f"could be either; write {text[0]}{text[2:]} or {text}0")
        return float(text.replace(marks[0], "." if marks[0] == decimal else ""))
    if len(marks) > 1:
        if not _GROUPED.fullmatch(text):
            raise ValueError("is not a number")
        text = text.replace(marks[0], "")
    return float(text.replace(",", "."))


def _values(column: _Column, body: Rows) -> Floats:
    cells = [cells[column.index] for _, cells in body]
    matches = [_QUANTITY.fullmatch(_without_spacing(cell)) for cell in cells]
    decimal = _decimal_mark([match["number"] for match in matches if match])
    values = []
    for (line, _), cell, match in zip(body, cells, matches, strict=True):
        try:
            if match is None:
                raise ValueError("is not a number")
            values.append(_value(column, match["number"], match["unit"], decimal))
        except ValueError as error:
            raise InputError(f"line {line}: the {column.name} `{cell}` {error}") from error
    return np.array(values)


def _without_spacing(cell: str) -> str:
    return re.sub(r"[ '’](?=\d{3}(?!\d))| +(?=[a-z])", "", cell.lower().replace("−", "-"))


def _value(column: _Column, number: str, unit: str, decimal: str | None) -> float:
    if column.name == "course":
        course = _number(number, decimal, could_be_thousands=True)
        if unit or not course.is_integer():
            raise ValueError("is not a whole number")
        return course
    unit = unit or column.unit or ""
    if unit not in _MILLIMETRES:
        raise ValueError(f"needs a unit of mm, cm, m or in. Head its column `{column.name}_mm`")
    length = _number(number, decimal, could_be_thousands=unit == "mm") * _MILLIMETRES[unit]
    if not np.isfinite(length) or length < 0 or (length == 0 and column.name == "width"):
        raise ValueError("is not a positive length")
    return length


def _parse(text: str) -> Tape:
    place, width, body = _find_table(text)
    if body and _unit_in(body[0][1][width.index]):
        _, units = body.pop(0)
        place, width = (replace(c, unit=_unit_in(units[c.index]) or c.unit) for c in (place, width))
    measured = [row for row in body if row[1][width.index].lower() not in _NO_VALUE]
    if not measured:
        raise InputError("there are no measurements under the heading")
    lines = [line for line, _ in measured]
    skipped = sorted({line for line, _ in body} - set(lines))
    places, widths = _values(place, measured), _values(width, measured)
    return Tape(place.name == "course", places, widths, lines, skipped)


def read_tape(path: str | os.PathLike[str]) -> Tape:
    try:
        return _parse(_decode(Path(path).read_bytes()).replace("\ufeff", ""))
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
