"""One table of measurements, in the forms that people and spreadsheets give it."""

import pytest

from knitsim_post.common import InputError
from knitsim_post.tape import read_tape

PLAIN = "course,width_mm\n10,245.5\n20,1250\n"
SAME = {
    "plain": PLAIN.encode(),
    "BOM and CRLF": PLAIN.replace("\n", "\r\n").encode("utf-8-sig"),
    "UTF-16 and tabs": PLAIN.replace(",", "\t").encode("utf-16"),
    "semicolons and decimal commas": b"sep=;\ncourse;width_mm\n10;245,5\n20;1.250\n",
    "quoted decimal commas": b'course,width_mm\n10,"245,5"\n20,"1 250,0"\n',
    "thousands": b'course,width_mm\n10,245.5\n20,"1,250.0"\n',
    "title in Latin-1": "Écru, width by course\n\n".encode("cp1252") + PLAIN.encode(),
    "centimetres": b"Width (cm); Note; Row\n24,55; curled; 10\n125; ; 20\n",
    "units in a row": b"course,width\n-,[cm]\n10,24.55\n20,125\n",
    "units in the cells": b"course,width\n10,24.55 cm\n20,1.25m\n",
    "gaps, remarks and a total": b",course,width_mm\n,10,245.5\n,,\n# x\n,15,\n,20,1250\n,Mean,7\n",
}
REFUSED = {
    "10,245\n20,250\n": "no heading row",
    "course,width_mm\n": "no measurements",
    "course,width\n10,245\n": "line 2: the width `245` needs a unit",
    "course,width_mm\n10,245,5\n": "line 2: more cells than headings",
    "course,width_mm\n10,245\n20;250\n": "line 3: `20;250` is one cell",
    "course,width_mm\n10,245\n20,wide\n": "line 3: the width `wide` is not a number",
    "course,width_mm\n10,2.4.5\n": "is not a number",
    "course;width_mm\n10;1,250\n": "write 1250 or 1,2500",
    "course,width_mm\n10.5,245\n": "not a whole number",
    "course,width_mm\n10,-245\n": "not a positive length",
    "course,width_mm,width_cm\n10,245,24\n": "two columns hold the width",
    "height_mm,width_mm\n#DIV/0!,245\n": "the height `#DIV/0!` is not a number",
    "PK\x03\x04": "Save it as CSV",
}


@pytest.mark.parametrize("form", SAME)
def test_every_form_gives_the_same_widths(tmp_path, form):
    (tmp_path / "tape.csv").write_bytes(SAME[form])
    tape = read_tape(tmp_path / "tape.csv")
    assert tape.by_course
    assert tape.places.tolist() == [10, 20]
    assert tape.widths == pytest.approx([245.5, 1250])


@pytest.mark.parametrize("text", REFUSED)
def test_doubtful_table_is_refused_with_its_cause(tmp_path, text):
    (tmp_path / "tape.csv").write_text(text)
    with pytest.raises(InputError, match=f"tape.csv: .*{REFUSED[text]}"):
        read_tape(tmp_path / "tape.csv")


def test_rows_without_a_width_are_counted(tmp_path):
    (tmp_path / "tape.csv").write_text(PLAIN + "30,n/a\n\n40,\n")
    assert read_tape(tmp_path / "tape.csv").unmeasured_lines == [4, 6]
