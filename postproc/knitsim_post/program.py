"""Calls of the `knitsim` program: for knitout, for sizing and for calibration."""

import csv
import json
import os
import subprocess
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .common import InputError
from .error_bar import ErrorBar

STOPPED = 75


class StoppedError(RuntimeError):
    """A signal or `max_seconds` stopped the job. The same call with `resume=True` goes on."""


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


def _ask(knitsim: str | os.PathLike[str], *arguments: str | Path, progress: bool = False) -> str:
    """With `progress`, only the lines that knitsim marks as its own are errors or warnings."""
    try:
        done = subprocess.run(
            [knitsim, *arguments], capture_output=True, encoding="utf-8", errors="replace"
        )
    except FileNotFoundError as error:
        raise InputError(f"{knitsim} is not installed. Give its path as `knitsim=`") from error
    lines = done.stderr.splitlines()
    marked = [line for line in lines if line.startswith("knitsim: ")]
    if done.returncode != 0:
        message = marked[-1] if progress and marked else done.stderr.strip()
        if done.returncode == STOPPED:
            raise StoppedError(message.removeprefix("knitsim: "))
        raise InputError(message.removeprefix("knitsim: error: "))
    for line in marked if progress else lines:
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


def check_case(
    case: str | os.PathLike[str],
    *overrides: str,
    ranks: int = 1,
    knitsim: str | os.PathLike[str] = "knitsim",
) -> dict[str, Any]:
    """What `knitsim check --json` reports: the stitches, memory, disk, time and ranks of a run."""
    options = ["--json", f"--ranks={ranks}", *(f"--set={o}" for o in overrides)]
    return dict(json.loads(_ask(knitsim, "check", Path(case).absolute(), *options)))


def find_error_bar(
    case: str | os.PathLike[str], *overrides: str, knitsim: str | os.PathLike[str] = "knitsim"
) -> ErrorBar:
    """The error bar of every size that is predicted from a case."""
    return ErrorBar.from_json(check_case(case, *overrides, knitsim=knitsim)["error_bar"])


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


def _job_options(
    folder: str | os.PathLike[str],
    overrides: Sequence[str],
    resume: bool,
    overwrite: bool,
    max_seconds: float | None,
    **values: object,
) -> list[str]:
    values |= {"output": Path(folder).absolute(), "max-time": _with_unit(max_seconds, "s")}
    flags = {"json": True, "resume": resume, "overwrite": overwrite}
    return [
        *(f"--{name}" for name, given in flags.items() if given),
        *(f"--{name}={value}" for name, value in values.items() if value is not None),
        *(f"--set={override}" for override in overrides),
    ]


def _with_unit(value: float | None, unit: str) -> str | None:
    return None if value is None else f"{value}{unit}"


def find_size(
    case: str | os.PathLike[str],
    folder: str | os.PathLike[str],
    *overrides: str,
    width: float | None = None,
    length: float | None = None,
    widths: str | os.PathLike[str] | None = None,
    sections: str | os.PathLike[str] | None = None,
    piece: str | None = None,
    size: str | None = None,
    fashioning: int | None = None,
    vary: str | None = None,
    resume: bool = False,
    overwrite: bool = False,
    max_seconds: float | None = None,
    knitsim: str | os.PathLike[str] = "knitsim",
) -> dict[str, Any]:
    """What `knitsim size --json` prints. The width and the length are in mm."""
    options = _job_options(
        folder,
        overrides,
        resume,
        overwrite,
        max_seconds,
        width=_with_unit(width, "mm"),
        length=_with_unit(length, "mm"),
        widths=None if widths is None else Path(widths),
        sections=None if sections is None else Path(sections),
        piece=piece,
        size=size,
        fashioning=fashioning,
        vary=vary,
    )
    return dict(json.loads(_ask(knitsim, "size", Path(case).absolute(), *options, progress=True)))


def calibrate(
    case: str | os.PathLike[str],
    swatches: str | os.PathLike[str],
    folder: str | os.PathLike[str],
    *overrides: str,
    fit: str | None = None,
    wales: str | None = None,
    courses: str | None = None,
    rounds: int | None = None,
    resume: bool = False,
    overwrite: bool = False,
    max_seconds: float | None = None,
    knitsim: str | os.PathLike[str] = "knitsim",
) -> dict[str, Any]:
    """What `knitsim calibrate --json` prints. `fit`, `wales` and `courses` are as its options."""
    values = {"fit": fit, "wales": wales, "courses": courses, "rounds": rounds}
    options = _job_options(folder, overrides, resume, overwrite, max_seconds, **values)
    inputs = Path(case).absolute(), Path(swatches).absolute()
    return dict(json.loads(_ask(knitsim, "calibrate", *inputs, *options, progress=True)))
