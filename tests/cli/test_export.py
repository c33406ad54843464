"""`knitsim export`, checked by readers that are not ours."""

import json
import re
import resource
import struct
from collections import Counter
from xml.etree import ElementTree

import ezdxf
import h5py
import numpy as np
import pytest
from matplotlib.path import Path as Polygon
from PIL import Image
from scipy.spatial import KDTree

from support.files import read_summary, write_case
from support.needs import need_programs
from support.program import run

ODD_NAME = '<b>=1+1&"é"'
RED, BLUE = (0xD0, 0x30, 0x20), (0x20, 0x60, 0xC0)
RADIUS = 0.6


@pytest.fixture(scope="module")
def panel(module_knitsim):
    """Red above blue, in several blocks."""
    case = write_case(
        module_knitsim.folder,
        ["a" * 6] * 3 + ["c" * 6] * 3,
        zones={"a": {"name": ODD_NAME}},
        parallel={"block": 4},
    )
    return module_knitsim.relax(case)


@pytest.fixture(scope="module")
def yarn(panel):
    """The nodes in the yarn's order, found as docs/measuring.md describes."""
    with h5py.File(panel / "result.h5") as result:
        stitches = {name: column[:] for name, column in result["stitches"].items()}
        position = result["nodes/position"][:]
    row_of = {node: row for row, node in enumerate(stitches["first_node"])}
    (node,) = stitches["first_node"][stitches["starts_yarn"] == 1]
    pieces = []
    while node >= 0:
        pieces.append(position[node : node + stitches["node_count"][row_of[node]]])
        node = stitches["next_node"][row_of[node]]
    return np.concatenate(pieces)


@pytest.fixture
def export(knitsim, panel):
    def export_as(name, *options, **settings):
        knitsim("export", panel, "-o", name, *options, **settings)
        return knitsim.folder / name

    return export_as


def read_bcc(path):
    data = path.read_bytes()
    *signature, curve_count, point_count = struct.unpack_from("<3sB2sBBQQ", data)
    assert signature == [b"BCC", 0x44, b"C0", 3, 1]
    curves, offset = [], 64
    for _ in range(curve_count):
        (count,) = struct.unpack_from("<i", data, offset)
        curves.append(np.frombuffer(data, "<f4", 3 * count, offset + 4).reshape(count, 3))
        offset += 4 + 12 * count
    assert (offset, sum(map(len, curves))) == (len(data), point_count)
    return curves


def read_ply(path):
    header, body = path.read_bytes().split(b"end_header\n", 1)
    count, face_count = map(int, re.findall(rb"element \w+ (\d+)", header))
    vertices = np.frombuffer(body, [("at", "<3f4"), ("normal", "<3f4"), ("colour", "3u1")], count)
    faces = np.frombuffer(body, [("size", "u1"), ("corners", "<3i4")], offset=vertices.nbytes)
    assert faces["size"].tolist() == [3] * face_count
    return vertices, faces["corners"]


def test_the_centre_line_is_one_curve_through_the_nodes(export, panel, yarn):
    (curve,) = read_bcc(export("yarn.bcc"))
    assert curve == pytest.approx(yarn, abs=1e-4)
    length = np.linalg.norm(np.diff(curve, axis=0), axis=1).sum()
    assert length == pytest.approx(read_summary(panel)["yarn_length_mm"], rel=0.06)


def test_a_region_has_a_curve_for_each_course(export):
    assert len(read_bcc(export("part.bcc", "--wales", "2:5", "--courses", "2:4"))) == 3


@pytest.mark.parametrize("options", [[], ["--frames", "frenet"], ["--wales", "3:5"]], ids=str)
def test_tubes_are_watertight(export, options):
    _, triangles = read_ply(export("yarn.ply", *options))
    edges = Counter((t[i - 1], t[i]) for t in triangles.tolist() for i in range(3))
    assert all(count == 1 and edges[b, a] == 1 for (a, b), count in edges.items())


def test_tubes_hold_the_volume_of_the_yarn_in_its_colours(export, panel):
    vertices, triangles = read_ply(export("yarn.ply", "--sides", 32, "--rings", 4))
    volume = np.linalg.det(vertices["at"][triangles].astype(float)).sum() / 6
    length = read_summary(panel)["yarn_length_mm"]
    assert volume == pytest.approx(np.pi * RADIUS**2 * length, rel=0.04)
    heights = {c: vertices["at"][(vertices["colour"] == c).all(1), 1] for c in (RED, BLUE)}
    assert len(heights[RED]) + len(heights[BLUE]) == len(vertices)
    assert heights[RED].mean() > heights[BLUE].mean()


def test_tubes_never_double_back(export):
    vertices, _ = read_ply(export("yarn.ply", "--sides", 4, "--rings", 8))
    steps = np.diff(np.delete(vertices["at"], [4, -1], axis=0).reshape(-1, 4, 3).mean(1), axis=0)
    assert ((steps[1:] * steps[:-1]).sum(axis=1) > 0).all()


def test_only_frenet_frames_twist(export, yarn):
    def greatest_twist(*options):
        vertices, _ = read_ply(export("yarn.ply", "--sides", 4, "--rings", 8, *options))
        rings = np.delete(vertices, [4, -1]).reshape(-1, 4)  # less the two caps' centres
        assert KDTree(rings["at"].mean(axis=1)).query(yarn)[0].max() < 1e-4
        normal, binormal = rings["normal"][:, 0], rings["normal"][:, 1]
        twist = (normal[1:] * binormal[:-1] - normal[:-1] * binormal[1:]).sum(axis=1) / 2
        return np.abs(twist).max()

    assert greatest_twist() < 0.02
    assert greatest_twist("--frames", "frenet") > 0.3


def test_an_obj_names_its_materials(export):
    path = export("my #1 swatch.OBJ")
    text = path.read_text()
    materials = path.with_name(re.search(r"^mtllib (\S+)$", text, re.M)[1]).read_text()
    defined = dict(re.findall(r"newmtl (\S+)\nKd (.*)", materials))
    assert set(re.findall(r"usemtl (\S+)", text)) == set(defined)
    colours = {tuple(round(255 * float(x)) for x in kd.split()) for kd in defined.values()}
    assert colours == {RED, BLUE}


PARAVIEW_SCRIPT = """
import json, sys
from paraview.simple import OpenDataFile
for path in sys.argv[1:]:
    reader = OpenDataFile(path)
    reader.UpdatePipeline()
    data = reader.GetDataInformation()
    print(json.dumps([data.GetNumberOfCells(), data.GetBounds()]))
"""


def test_paraview_opens_the_tubes_at_their_size(export, yarn, tmp_path):
    need_programs("pvpython")
    script = tmp_path / "read.py"
    script.write_text(PARAVIEW_SCRIPT)
    ply, obj = export("yarn.ply"), export("yarn.obj")
    answers = [json.loads(line) for line in run("pvpython", script, ply, obj).stdout.splitlines()]
    expected = np.stack([yarn.min(axis=0) - RADIUS, yarn.max(axis=0) + RADIUS], axis=1).ravel()
    assert [cells for cells, _ in answers] == [len(read_ply(ply)[1])] * 2
    for _, bounds in answers:
        assert bounds == pytest.approx(expected, abs=RADIUS)


def test_outlines_are_at_full_size(knitsim, export, panel, yarn):
    size = knitsim.json("measure", panel)
    expected = [size["projected_width_mm"], size["projected_length_mm"]]
    drawing = ezdxf.readfile(export("outline.dxf"))
    (polyline,) = drawing.modelspace()
    points = np.array(list(polyline.points()))[:, :2]
    assert not drawing.audit().has_errors
    assert polyline.is_closed
    assert drawing.units == ezdxf.units.MM
    assert np.ptp(points, axis=0) == pytest.approx(expected, abs=0.1)
    assert Polygon(points).contains_points(yarn[:, :2]).mean() > 0.7  # edge loops reach over it
    assert (expected < np.ptp(yarn, axis=0)[:2] + 8 * RADIUS).all()

    path = export("outline.svg", ranks=2)
    assert path.read_bytes() == (panel / "outline.svg").read_bytes()
    svg = ElementTree.parse(path).getroot()
    page = [float(svg.get(side).removesuffix("mm")) for side in ("width", "height")]
    assert page == pytest.approx(expected, abs=1e-3)
    assert [float(x) for x in svg.get("viewBox").split()[2:]] == page
    corners = re.findall(r"(\S+),(\S+)", svg.find("{*}path").get("d"))
    assert np.array(corners, dtype=float) * [1, -1] == pytest.approx(points)


def test_the_preview_shows_the_chart(export, panel):
    assert export("face.png", ranks=2).read_bytes() == (panel / "preview.png").read_bytes()
    red, _, blue = np.moveaxis(np.asarray(Image.open(panel / "preview.png"), dtype=int), 2, 0)
    red_rows, blue_rows = np.nonzero(red > 2 * blue)[0], np.nonzero(blue > 2 * red)[0]
    assert min(len(red_rows), len(blue_rows)) > 0.1 * red.size
    assert red_rows.mean() < len(red) / 2 < blue_rows.mean()


def test_a_flat_fabric_is_thin_from_the_side(export):
    width, height = Image.open(export("side.png", "--view", "side", "--pixels", 200)).size
    assert height == 200
    assert width < 100


def test_a_zone_name_stays_text(panel):
    with h5py.File(panel / "result.h5") as result:
        names = [result.attrs[f"zone_name_{zone}"].decode() for zone in range(2)]
    assert names == [zone["name"] for zone in read_summary(panel)["zones"]]
    assert ODD_NAME in names


@pytest.mark.parametrize(
    ("arguments", "code", "hint"),
    [
        (["yarn.stl"], 2, ".obj or .ply"),
        (["yarn.ply", "--sides", "2"], 2, "from 3 to 64"),
        (["yarn.ply", "--frames", "bishop"], 2, "frenet"),
        (["yarn.ply", "--wales", "1:7"], 2, "has 6 wales"),
        (["yarn.bcc", "--view", "back"], 2, "no use for view"),
        (["yarn.svg", "--courses", "1:2"], 2, "no use for wales or courses"),
        (["missing/yarn.obj"], 4, "missing/yarn.obj"),
    ],
)
def test_a_refused_export_leaves_nothing(knitsim, panel, arguments, code, hint):
    assert hint in knitsim("export", panel, "-o", *arguments, expect=code).stderr
    assert list(knitsim.folder.iterdir()) == []


@pytest.mark.parametrize("name", ["yarn.obj", "yarn.ply", "yarn.bcc", "yarn.png"])
def test_a_failed_write_spares_the_earlier_file(knitsim, export, name):
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))

    earlier = knitsim.folder / name
    earlier.write_text("earlier")
    export(name, expect=4, preexec_fn=limit_file_size)
    assert list(knitsim.folder.iterdir()) == [earlier]
    assert earlier.read_text() == "earlier"
