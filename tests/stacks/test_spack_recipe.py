"""The recipe loads on the oldest Python that Spack runs on. Mocks stand in for Spack."""

import pytest

from support import ROOT
from support.needs import need_programs, skip_unless_ci
from support.program import run

LOAD = """
import runpy, sys
from unittest.mock import Mock

class CMakePackage:
    spec = Mock(target=["avx2", "fma"])
    define = "-D{}={}".format

sys.modules["spack.package"] = Mock()
sys.modules["spack_repo.builtin.build_systems.cmake"] = Mock(CMakePackage=CMakePackage)
print(*runpy.run_path(sys.argv[1])["Knitsim"]().cmake_args())
"""


@pytest.mark.long
def test_the_recipe_loads_on_python_3_6():
    need_programs("python3.6")
    if run("python3.6", "--version", expect=None).returncode != 0:
        skip_unless_ci("python3.6 is a version manager's shim, with no such version chosen")
    recipe = ROOT / "jobs/spack_repo/knitsim/packages/knitsim/package.py"
    assert "-DKNITSIM_SIMD=avx2" in run("python3.6", "-I", "-c", LOAD, recipe).stdout
