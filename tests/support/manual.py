"""Running the manual's commands word for word."""

import os
import re
import sys
from pathlib import Path

from support import ROOT
from support.program import run


def commands_of(page, heading=None):
    """The shell blocks of a page of the manual, or of one section, as one script."""
    text = (ROOT / "docs" / page).read_text()
    if heading:
        text = text.split(f"\n## {heading}\n")[1].split("\n## ")[0]
    blocks = re.findall(r"```sh\n(.*?)```", text, re.S)
    assert blocks
    return "".join(blocks)


def follow(script, folder, prefix, **variables):
    path = os.pathsep.join(
        [str(prefix / "bin"), str(Path(sys.executable).parent), os.environ["PATH"]]
    )
    environment = {"PATH": path, "PYTHONPATH": "", **variables}
    return run("bash", "-euc", script, cwd=folder, env=environment, timeout=1800).stdout
