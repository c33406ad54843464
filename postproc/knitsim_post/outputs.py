"""What a command may write: docs/commands.md has the rule, and src/store/ownership.c its twin."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from .common import InputError

_RUN_FILES = (
    *("case.yaml", "chart.png", "chart.bmp", "program.k", "summary.json", "history.csv"),
    *("series.xdmf", "light.xdmf", "result.h5", "widths.csv", "outline.svg", "preview.png"),
    *("trials.journal", "schedule.txt"),
)
_RUN_SUBFOLDERS = ("frames", "light", "checkpoints")
_CASE_HEADING = b"# The case as knitsim "

# What lies near the start of each kind of file that is written under a default name.
_MARKS = {".html": " – knitsim</title>".encode(), ".png": b"Matplotlib", ".csv": b"run,"}
_MARK_REACH = 4096


def _start(path: Path) -> bytes:
    if not path.is_file():
        return b""
    with path.open("rb") as file:
        return file.read(_MARK_REACH)


def _holds_run(folder: Path) -> bool:
    return _CASE_HEADING in _start(folder / "case.yaml") or any(folder.glob("checkpoints/*.h5"))


def _files_of(run: Path) -> Iterator[Path]:
    yield from (run / name for name in _RUN_FILES)
    for name in _RUN_SUBFOLDERS:
        yield from (run / name).glob("*.h5")


def _is_same(one: Path, other: Path) -> bool:
    exist = one.exists() and other.exists()
    return one.samefile(other) if exist else one.resolve() == other.resolve()


def check_output(
    output: Path, *, named: bool, runs: Iterable[Path], inputs: Iterable[Path | None] = ()
) -> None:
    """Refuses to replace an input, or a file of `runs` or of a run that the output lies in.

    An output that the user has not `named` may replace only an earlier one of its kind.
    """
    for source in inputs:
        if source is not None and _is_same(output, source):
            raise InputError(
                f"{output} is an input, and would be lost. Choose another name with -o"
            )
    for run in (*runs, *filter(_holds_run, output.resolve().parents[:2])):
        for file in _files_of(run):
            if _is_same(output, file):
                raise InputError(
                    f"{file.relative_to(run)} of the run in {run} would be lost by writing "
                    f"{output}. Choose another name with -o"
                )
    if not named and (start := _start(output)) and not _is_marked(start, output.suffix):
        raise InputError(
            f"{output} would be replaced, but knitsim-post did not write it. Move it, or choose "
            "another name with -o"
        )


def _is_marked(start: bytes, suffix: str) -> bool:
    return start.startswith(_MARKS[suffix]) if suffix == ".csv" else _MARKS[suffix] in start
