"""`knitsim-post report`, as a real browser shows it."""

import base64
import html
import json
import re

import pytest

from support import ROOT
from support.files import read_summary, write_case
from support.knitout import jersey, write_program
from support.needs import need_programs
from support.post import HOSTILE_NAME, post
from support.program import run

# Loads the report in a frame, and writes down what the browser made of it.
INSPECTOR = """<body><iframe src="moved.html" width="1100" height="900"></iframe><pre></pre><script>
onload = () => {
  const page = frames[0].document, all = selector => [...page.querySelectorAll(selector)];
  document.querySelector("pre").textContent = JSON.stringify({
    text: page.body.innerText,
    headings: all("h2").map(heading => heading.innerText),
    cells: all("td").map(cell => cell.innerText),
    bold: all("b").map(element => element.innerText),
    drawn: all("img").map(image => image.naturalWidth > 0 && image.clientWidth > 100),
    fetched: all("[src], [href]").filter(element => !element.src?.startsWith("data:")).length,
    overflows: page.documentElement.scrollWidth > page.documentElement.clientWidth,
  });
};
</script>"""


def browse(folder, scratch):
    need_programs("chromium")
    post("report", folder, "-o", scratch / "moved.html")
    (scratch / "inspector.html").write_text(INSPECTOR)
    dump = run(
        *("chromium", "--headless", "--no-sandbox", "--disable-gpu", "--disable-dev-shm-usage"),
        *("--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND"),
        *("--allow-file-access-from-files", f"--user-data-dir={scratch / 'profile'}"),
        *("--dump-dom", (scratch / "inspector.html").as_uri()),
    )
    return json.loads(html.unescape(re.search("<pre>(.*?)</pre>", dump.stdout, re.S)[1]))


def test_page_stands_alone_and_keeps_names_as_text(relaxed_panel, tmp_path):
    page, summary = browse(relaxed_panel, tmp_path), read_summary(relaxed_panel)
    assert page["headings"] == [
        *("Picture", "Outline", "Width by course", "Gauge by zone", "Yarn use"),
        *("Convergence", "Inputs"),
    ]
    assert page["drawn"] == [True] * 5
    assert (page["fetched"], page["overflows"]) == (0, False)
    assert page["cells"].count(HOSTILE_NAME) == 2
    assert page["bold"] == ["Total"]
    width, wales = summary["width_mm"], summary["zones"][0]["wales_per_10cm"]
    share = summary["error_bar"]["width"]
    assert f"{width:.1f} mm ± {share * width:.1f} mm" in page["text"]
    assert f"{wales:.1f} ({wales / (1 + share):.1f} to {wales / (1 - share):.1f})" in page["cells"]
    assert "The yarn is uncalibrated" in page["text"]


def test_unconverged_run_is_flagged(knitsim):
    case = write_case(knitsim.folder, solver={"max_iterations": 1})
    folder = knitsim.relax(case, expect=3)
    assert post("report", folder).stdout.strip() == str(folder / "report.html")
    assert "did not converge" in (folder / "report.html").read_text()


def test_drape_gets_the_sections_that_apply(knitsim):
    knitsim("drape", ROOT / "inputs/drape/catenary.yaml", "-o", "drape")
    post("report", knitsim.folder / "drape")
    headings = re.findall("<h2>(.*?)</h2>", (knitsim.folder / "drape/report.html").read_text())
    assert {"Picture", "Convergence", "Inputs"} <= set(headings)
    assert "Gauge by zone" not in headings
    assert "±" not in (knitsim.folder / "drape/report.html").read_text()  # its size was given


def test_each_size_has_the_bar_of_its_own_direction(knitsim):
    record = {"width_error": 0.02, "length_error": 0.08}
    yarn = {"count": "Nm 2/30", "calibration": record}
    case = write_program(knitsim.folder, jersey(), yarn=yarn)
    folder = knitsim.relax(case)
    post("report", folder)
    summary, page = read_summary(folder), (folder / "report.html").read_text()
    bar = summary["error_bar"]
    assert bar["width"] < bar["length"]
    sizes = re.findall(r'([\d.]+) mm <span class="bar">± ([\d.]+) mm', page)
    assert sizes == [
        (f"{summary[key]:.1f}", f"{summary[key] * bar[which]:.1f}")
        for key, which in (
            ("width_mm", "width"),
            ("body_width_mm", "width"),
            ("length_mm", "length"),
        )
    ]
    outline = base64.b64decode(re.search(r'base64,([^"]*)" alt="The outline"', page)[1]).decode()
    labels = re.findall(r"([\d.]+) ± ([\d.]+) mm", outline)
    shares = [float(error) / float(size) for size, error in labels]
    assert shares == pytest.approx([bar["width"], bar["length"]], abs=0.01)
    assert "The yarn is calibrated" in page
    assert 'class="warning"' not in page


def test_failures_have_their_exit_codes(panel, tmp_path):
    assert "no summary.json" in post("report", tmp_path, expect=2).stderr
    assert "would be lost" in post("report", panel, "-o", panel / "result.h5", expect=2).stderr
    assert "Choose another" in post("report", panel, "-o", panel / "case.yaml/x", expect=4).stderr
