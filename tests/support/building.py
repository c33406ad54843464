"""Configuring knitsim again, and reading what a build folder was told."""

import re

from support import BUILD, ROOT
from support.program import run


def cached(name, build=BUILD):
    return re.search(rf"^{name}:\w+=(.*)$", (build / "CMakeCache.txt").read_text(), re.M)[1]


def configure(build, *, expect=0, env=None, **variables):
    """Like the build under test, but for `variables`. Returns CMake's complaints, unwrapped."""
    same = {name: cached(name) for name in ("CMAKE_C_COMPILER", "CMAKE_BUILD_TYPE", "KNITSIM_SIMD")}
    variables = same | {"KNITSIM_TESTS": "OFF", "KNITSIM_WERROR": "ON"} | variables
    options = [f"-D{name}={value}" for name, value in variables.items()]
    command = ["cmake", "-S", ROOT, "-B", build, "-G", "Unix Makefiles", *options]
    return " ".join(run(*command, expect=expect, env=env).stderr.split())


def link_command(build):
    return (build / "src/cli/CMakeFiles/knitsim.dir/link.txt").read_text()


def compile_object(build, source):
    """Compiles one file of src/ as the build would, and returns the object's bytes."""
    run("make", "-C", build, f"src/{source}.o")
    return (build / f"CMakeFiles/knitsim_library.dir/src/{source}.c.o").read_bytes()
