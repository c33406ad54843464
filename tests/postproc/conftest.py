import shutil

import pytest

from support.files import write_case
from support.post import HOSTILE_NAME
from support.program import Knitsim


@pytest.fixture(scope="session")
def relaxed_panel(tmp_path_factory):
    """The folder of a small run, wider at the top, that no test may change."""
    knitsim = Knitsim(tmp_path_factory.mktemp("panel"))
    rows = ["aaaaaaaa"] * 9 + ["cccccccc"] * 9
    case = write_case(knitsim.folder, rows, zones={"a": {"name": HOSTILE_NAME}})
    return knitsim.relax(case, "panel")


@pytest.fixture
def panel(relaxed_panel, tmp_path):
    """A test's own copy of it."""
    return shutil.copytree(relaxed_panel, tmp_path / "panel")
