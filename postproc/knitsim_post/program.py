"""Knitout programs, as the `knitsim` program reads them."""

import csv
import os
import subprocess
import warnings
from dataclasses import dataclass
from pathlib import Path

from .common import InputError


@dataclass(frozen=True)
class Loop:
    """A row of `knitsim loops`. `parents` run from the front of the machine to the back."""

    loop: int
    line: int
    op: str
    bed: str
    needle: int
    carriers: tuple[str, ...]
    parents: tuple[int, ...]


def _ask(knitsim: str | os.PathLike[str], *arguments: str | Path) -> str:
    try:
        done = subprocess.run(
            [knitsim, *arguments], capture_output=True, encoding="utf-8", errors="replace"
        )
    except FileNotFoundError as error:
        raise InputError(f"{knitsim} is not installed. Give its path as `knitsim=`") from error
    if done.returncode != 0:
        raise InputError(done.stderr.strip().removeprefix("knitsim: error: "))
    for line in done.stderr.splitlines():
        warnings.warn(line.removeprefix("knitsim: warning: "), stacklevel=3)
    return done.stdout


def read_loops(
    case: str | os.PathLike[str], *overrides: str, knitsim: str | os.PathLike[str] = "knitsim"
) -> list[Loop]:
    """Every loop that a case's program makes. `overrides` are KEY=VALUE texts, as for --set."""
    text = _ask(knitsim, "loops", Path(case).absolute(), *(f"--set={o}" for o in overrides))
    _, *rows = csv.reader(text.split("\n")[:-1])
    return [
        Loop(
            int(loop),
            int(line),
            op,
            bed,
            int(needle),
            tuple(carriers.split(" ")),
            tuple(map(int, parents.split())),
        )
        for loop, line, op, bed, needle, carriers, parents in rows
    ]


def draft_case(
    design: str | os.PathLike[str], *, knitsim: str | os.PathLike[str] = "knitsim"
) -> str:
    """The case that `knitsim init` prints for a program or a chart."""
    return _ask(knitsim, "init", Path(design).absolute())


def export_knitout(
    folder: str | os.PathLike[str],
    path: str | os.PathLike[str],
    *,
    knitsim: str | os.PathLike[str] = "knitsim",
) -> Path:
    """Writes the program that knits a run's chart to `path`, which ends in .k or .knitout."""
    if Path(path).suffix.lower() not in (".k", ".knitout"):
        raise InputError(f"{path} is not named as knitout. End its name in .k or .knitout")
    _ask(knitsim, "export", Path(folder).absolute(), "-o", Path(path).absolute())
    return Path(path)
