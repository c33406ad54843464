"""`knitsim-post report`, as a real browser shows it."""

import html
import json
import re

from support import ROOT
from support.files import read_summary, write_case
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
    assert f"{summary['width_mm']:.1f} mm" in page["text"]
    assert f"{summary['zones'][0]['wales_per_10cm']:.1f}" in page["cells"]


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


def test_failures_have_their_exit_codes(panel, tmp_path):
    assert "no summary.json" in post("report", tmp_path, expect=2).stderr
    assert "would be lost" in post("report", panel, "-o", panel / "result.h5", expect=2).stderr
    assert "Choose another" in post("report", panel, "-o", panel / "case.yaml/x", expect=4).stderr
