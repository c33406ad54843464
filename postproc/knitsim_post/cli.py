"""The knitsim-post command."""

import argparse
import json
import math
import sys
from collections.abc import Sequence
from pathlib import Path

from . import __version__, compare, report, sweep
from .common import InputError, write_whole
from .outputs import check_output
from .run import Run

_BAD_INPUT, _IO_FAILURE = 2, 4


def _tell(message: str) -> None:
    print(f"knitsim-post: {message}", file=sys.stderr)


def _report(options: argparse.Namespace) -> None:
    run = Run(options.folder)
    output = options.output or run.folder / "report.html"
    check_output(output, named=bool(options.output), runs=[run.folder])
    write_whole(output, report.page(run).encode(errors="replace"))
    print(output)


def _compare(options: argparse.Namespace) -> None:
    if not (options.photo or options.widths):
        raise InputError("nothing to compare with. Give --photo IMAGE, --widths CSV or both")
    if options.mm_per_pixel and not options.photo:
        raise InputError("--mm-per-pixel is the scale of a photograph. Give --photo too")
    if options.at and not options.photo:
        raise InputError("--at is a place in a photograph. Give --photo too")
    run = Run(options.folder)
    output = options.output or run.folder / "compare.png"
    inputs = options.photo, options.widths
    check_output(output, named=bool(options.output), runs=[run.folder], inputs=inputs)
    if run.status != "converged":
        _tell(f"warning: {run.folder} is {run.status}, so its shape is not the relaxed one")
    matches: dict[str, compare.PhotoMatch | compare.WidthMatch] = {}
    if options.photo:
        matches["photo"] = compare.match_photo(run, options.photo, options.mm_per_pixel, options.at)
        for doubt in matches["photo"].results["warnings"]:
            _tell(f"warning: {options.photo}: {doubt}")
    if options.widths:
        matches["widths"] = match = compare.match_widths(run, options.widths, options.projected)
        if skipped := ", ".join(map(str, match.tape.unmeasured_lines)):
            _tell(f"warning: {options.widths}: skipped lines without a width: {skipped}")
    if options.json:
        print(json.dumps({name: match.results for name, match in matches.items()}, indent=2))
    else:
        print("\n\n".join(match.describe() for match in matches.values()))
        print(f"Simulated with relaxation: {run.relaxation}")
    compare.draw(list(matches.values()), output)
    _tell(f"wrote {output}")


def _sweep(options: argparse.Namespace) -> None:
    runs = sweep.gather(options.folders, options.by, lambda message: _tell(f"warning: {message}"))
    output: Path = options.output or Path("sweep.png")
    output = output / "sweep" if output.is_dir() else output
    table = output.with_suffix(".csv")
    plot = output.with_suffix(".png") if output.suffix in ("", ".csv") else output
    folders = [Path(row["run"]) for row in runs.rows]
    for path in table, plot:
        check_output(path, named=path == options.output, runs=folders)
    print(json.dumps(runs.rows, indent=2) if options.json else runs.describe())
    runs.draw(plot)
    write_whole(table, runs.csv().encode(errors="replace"))
    _tell(f"wrote {table} and {plot}")


def _scale(text: str) -> float:
    millimetres, _, pixels = text.partition("/")
    try:
        scale = float(millimetres) / float(pixels or 1)
    except (ValueError, ZeroDivisionError):
        scale = math.nan
    if not 1e-6 < scale < 1e6:
        raise argparse.ArgumentTypeError(f"`{text}` is not a scale such as 0.25 or 100/412")
    return scale


def _point(text: str) -> tuple[float, float]:
    try:
        x, y = map(float, text.split(","))
    except ValueError:
        raise argparse.ArgumentTypeError(f"`{text}` is not a pixel such as 1200,850") from None
    return x, y


def _add_report(parser: argparse.ArgumentParser) -> None:
    parser.set_defaults(act=_report)
    add = parser.add_argument
    add("folder", metavar="DIR", type=Path, help="the folder of a run or a drape")
    add("-o", "--output", metavar="FILE", type=Path, help="default: DIR/report.html")


def _add_compare(parser: argparse.ArgumentParser) -> None:
    parser.set_defaults(act=_compare)
    add = parser.add_argument
    add("folder", metavar="DIR", type=Path, help="the folder of a run")
    add("--photo", metavar="IMAGE", type=Path, help="the whole face, on a plain background")
    add(
        "--mm-per-pixel",
        metavar="SCALE",
        type=_scale,
        help="the photograph's scale, for distances and overlap: 0.25, or 100/412 if 100 mm of a "
        "ruler span 412 pixels",
    )
    add(
        "--at",
        metavar="X,Y",
        type=_point,
        help="a pixel of the piece that is meant, counted from the photograph's top left corner",
    )
    add(
        "--widths",
        metavar="CSV",
        type=Path,
        help="tape measurements, headed course,width_mm or height_mm,width_mm (or cm, m, in)",
    )
    add("--projected", action="store_true", help="the widths were taken from above, curl and all")
    add("-o", "--output", metavar="FILE", type=Path, help="the overlay; default: DIR/compare.png")
    add("--json", action="store_true", help="print the results as JSON")


def _add_sweep(parser: argparse.ArgumentParser) -> None:
    parser.set_defaults(act=_sweep)
    add = parser.add_argument
    add("folders", metavar="DIR", type=Path, nargs="+", help="runs, or a folder of runs")
    add("--by", metavar="KEY", help="the plot's x axis; default: the key with the most values")
    add(
        "-o",
        "--output",
        metavar="FILE",
        type=Path,
        help="the plot, with the table beside it as .csv; default: sweep.png",
    )
    add("--json", action="store_true", help="print the table as JSON")


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="knitsim-post",
        description="Reports on knitsim's runs, and compares them with knitted samples.",
        epilog="Exit codes: 0 done, 2 bad input, 4 I/O failure.",
    )
    parser.add_argument("--version", action="version", version=f"knitsim-post {__version__}")
    commands = parser.add_subparsers(metavar="COMMAND", required=True)
    for name, purpose, add_options in (
        ("report", "write one self-contained HTML page about a run", _add_report),
        ("compare", "compare a run with a photograph or with tape measurements", _add_compare),
        ("sweep", "tabulate and plot many runs against the keys that differ", _add_sweep),
    ):
        add_options(
            commands.add_parser(name, help=purpose, description=purpose, allow_abbrev=False)
        )
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    options = _parser().parse_args(arguments)
    try:
        options.act(options)
    except InputError as error:
        _tell(str(error))
        return _BAD_INPUT
    except BrokenPipeError:
        sys.stdout = None  # or Python would report it again at exit
        return _IO_FAILURE
    except OSError as error:
        _tell(f"{error.filename}: {error.strerror}" if error.filename else str(error))
        return (
            _BAD_INPUT if isinstance(error, FileNotFoundError | IsADirectoryError) else _IO_FAILURE
        )
    return 0
