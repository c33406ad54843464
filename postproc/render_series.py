"""Renders a run with ParaView: yarn as tubes, a light series as beads, a sheet as a surface.

    pvbatch postproc/render_series.py DIR -o fabric.png
    pvbatch postproc/render_series.py DIR -o relaxing.avi --field tension
    pvbatch postproc/render_series.py DIR/light.xdmf -o panel.png

Without a display, put `xvfb-run -a -s -noreset` first.
"""

import argparse
import sys
import xml.etree.ElementTree as ElementTree
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from paraview import servermanager, simple

FILMS = (".avi", ".ogv")
PICTURES = (".png", ".jpg")
UNITS = {"tension": "N", "curvature": "1/mm", "contact_force": "N"}
BEAD_RADIUS = 2.5  # in yarn diameters, at which the stitches of a jersey just merge

# Where the camera stands, and which way is up.
VIEWS = {
    "face": ((0, 0, 1), (0, 1, 0)),
    "back": ((0, 0, -1), (0, 1, 0)),
    "side": ((1, 0, 0), (0, 1, 0)),
    "end": ((0, -1, 0), (0, 0, 1)),
    "oblique": ((0.5, -1, 0.7), (0, 0, 1)),
}


@dataclass
class Series:
    """What series.xdmf says. A sheet has no diameter and no colours."""

    path: Path
    frames: int
    fields: list[str]
    diameter: float | None
    colours: list[str]
    zone_diameters: list[float]
    light: bool


def read_series(folder: Path) -> Series:
    path = (folder / "series.xdmf" if folder.is_dir() else folder).resolve()
    try:
        root = ElementTree.parse(path).getroot()
    except (OSError, ElementTree.ParseError) as error:
        raise ValueError(f"cannot read {path}: {error}. Name the folder of a run") from error
    notes = {note.get("Name"): note.get("Value", "") for note in root.iter("Information")}
    return Series(
        path=path,
        frames=len(list(root.iter("Time"))),
        fields=sorted({field.get("Name", "") for field in root.iter("Attribute")}),
        diameter=float(notes["yarn_diameter_mm"]) if "yarn_diameter_mm" in notes else None,
        colours=notes.get("zone_colours", "").split(),
        zone_diameters=[float(text) for text in notes.get("zone_diameters_mm", "").split()],
        light=root.find(".//Topology[@TopologyType='Polyvertex']") is not None,
    )


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("folder", type=Path, metavar="DIR", help="a run's folder, finished or not, or its index")
    add("-o", "--output", type=Path, required=True, help=f"one of {', '.join(PICTURES + FILMS)}")
    add("--field", help="to colour by; default: the chart's colours, or plain for a sheet")
    add("--range", type=float, nargs=2, metavar=("LOW", "HIGH"), help="default: the last shown")
    add("--frame", default="last", help="a number from 0, last, or all for numbered pictures")
    add("--view", choices=VIEWS, help="default: face for yarn, oblique for a sheet")
    add("--size", type=int, nargs=2, default=[1280, 960], metavar=("WIDTH", "HEIGHT"))
    add("--sides", type=int, default=10, help="of a tube; default 10")
    add("--rate", type=int, default=8, help="frames a second in a film; default 8")
    return parser


def check_request(options: argparse.Namespace, series: Series) -> None:
    if options.output.suffix not in PICTURES + FILMS:
        raise ValueError(f"the output must end in one of {', '.join(PICTURES + FILMS)}")
    if not options.output.parent.is_dir():
        raise ValueError(f"there is no folder {options.output.parent}")
    target = options.output.resolve()
    if target.name in ("chart.png", "preview.png") and target.with_name("series.xdmf").exists():
        raise ValueError(f"{options.output} is a run's own file. Choose another name with -o")
    if options.field not in (None, *series.fields):
        raise ValueError(f"no field {options.field}; there are {', '.join(series.fields)}")
    if options.frame not in ("last", "all", *map(str, range(series.frames))):
        raise ValueError(f"no frame {options.frame}; they run from 0 to {series.frames - 1}")
    if min(*options.size, options.rate) < 1 or options.sides < 3:
        raise ValueError("the size and rate must be positive, and a tube needs three sides")


def make_surface(reader: Any, series: Series, sides: int) -> Any:
    surface = simple.ExtractSurface(Input=reader)
    if series.diameter is None:
        # ParaView 5.11 has only the second name, and 6.1 only the first.
        normals = getattr(simple, "SurfaceNormals", None) or simple.GenerateSurfaceNormals
        return normals(Input=surface, Splitting=0)
    if set(series.zone_diameters) <= {series.diameter}:
        return simple.Tube(Input=surface, Radius=series.diameter / 2, NumberofSides=sides)
    radius = "+".join(f"(zone=={n})*{size / 2}" for n, size in enumerate(series.zone_diameters))
    sized = simple.Calculator(Input=surface, ResultArrayName="radius", Function=radius)
    tube = simple.Tube(Input=sized, NumberofSides=sides, VaryRadius="By Absolute Scalar")
    tube.Scalars = ["POINTS", "radius"]
    return tube


def show(reader: Any, series: Series, sides: int, view: Any) -> Any:
    if not (series.light and series.diameter):
        return simple.Show(make_surface(reader, series, sides), view)
    display = simple.Show(reader, view, Representation="Point Gaussian")
    display.GaussianRadius = BEAD_RADIUS * series.diameter
    return display


def colour_by_zone(display: Any, colours: list[str]) -> None:
    simple.ColorBy(display, ("POINTS", "zone"))
    table = simple.GetColorTransferFunction("zone")
    table.InterpretValuesAsCategories = 1
    table.Annotations = [str(zone) for zone in range(len(colours)) for _ in ("value", "label")]
    table.IndexedColors = [part / 255 for colour in colours for part in bytes.fromhex(colour)]
    display.InterpolateScalarsBeforeMapping = 0


def colour_by_field(display: Any, view: Any, field: str, limits: list[float] | None) -> None:
    simple.ColorBy(display, ("POINTS", field))
    table = simple.GetColorTransferFunction(field)
    presets = servermanager.vtkSMTransferFunctionPresets.GetInstance()
    table.ApplyPreset("Viridis" if presets.HasPreset("Viridis") else "Viridis (matplotlib)", True)
    table.AutomaticRescaleRangeMode = "Never"
    if limits:
        table.RescaleTransferFunction(*limits)
    else:
        display.RescaleTransferFunctionToDataRange(False, True)
    display.SetScalarBarVisibility(view, True)
    bar = simple.GetScalarBar(table, view)
    bar.Title = f"{field}, {UNITS[field]}" if field in UNITS else field
    bar.ComponentTitle = ""
    bar.TitleColor = bar.LabelColor = [0, 0, 0]


def bounds_over(source: Any, times: list[float]) -> list[float]:
    boxes = []
    for time in times:
        source.UpdatePipeline(time)
        boxes.append(source.GetDataInformation().GetBounds())
    return [(max if axis % 2 else min)(box[axis] for box in boxes) for axis in range(6)]


def make_view(size: list[int]) -> Any:
    view = simple.CreateView("RenderView")
    view.ViewSize = size
    view.OrientationAxesVisibility = 0
    view.UseColorPaletteForBackground = 0
    view.Background = [0.93, 0.94, 0.96]
    return view


def aim_camera(view: Any, name: str, bounds: list[float]) -> None:
    simple.Render(view)  # the first render resets the camera
    view.CameraParallelProjection = 1
    view.CameraFocalPoint = [0, 0, 0]
    view.CameraPosition, view.CameraViewUp = VIEWS[name]
    view.SMProxy.ResetCamera(bounds)
    view.CameraParallelScale *= 0.9 * max(1, view.ViewSize[1] / view.ViewSize[0])


def render(options: argparse.Namespace, series: Series) -> None:
    reader = simple.XDMFReader(FileNames=[str(series.path)])
    values = reader.TimestepValues
    times = list(values) if series.frames > 1 else [0.0]
    animated = options.output.suffix in FILMS or options.frame == "all"
    if not animated:
        times = [times[-1 if options.frame == "last" else int(options.frame)]]
    bounds = bounds_over(reader, times)

    view = make_view(options.size)
    scene = simple.GetAnimationScene()
    scene.UpdateAnimationUsingDataTimeSteps()
    scene.AnimationTime = view.ViewTime = times[-1]
    display = show(reader, series, options.sides, view)
    if options.field in (None, "zone") and series.colours:
        colour_by_zone(display, series.colours)
    elif options.field:
        colour_by_field(display, view, options.field, options.range)
    else:
        display.ColorArrayName = ["POINTS", ""]
        display.DiffuseColor = [0.75, 0.35, 0.3]
    aim_camera(view, options.view or ("face" if series.diameter else "oblique"), bounds)

    output = str(options.output.resolve())
    if animated:
        simple.SaveAnimation(output, view, ImageResolution=options.size, FrameRate=options.rate)
    else:
        simple.SaveScreenshot(output, view, ImageResolution=options.size)


def main() -> None:
    options = make_parser().parse_args()
    try:
        series = read_series(options.folder)
        check_request(options, series)
    except ValueError as error:
        print(f"render_series: error: {error}", file=sys.stderr)
        sys.exit(2)
    render(options, series)  # and no sys.exit, which pvbatch turns into an X error after a render


if __name__ == "__main__":
    main()
