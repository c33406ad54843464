"""The installed library serves C++, with the MPI that it was built with."""

import re
from pathlib import Path

import pytest

from support import BUILD
from support.files import read_summary
from support.manual import commands_of, follow
from support.needs import need_programs
from support.program import PROGRAM, run


def mpi_of(program):
    paths = re.findall(r"\tlibmpi\S* => (.*) \(", run("ldd", program).stdout)
    return {Path(path).resolve() for path in paths}


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("prefix")
    run("cmake", "--install", BUILD, "--prefix", folder)
    return folder


def test_the_example_as_cxx_gives_the_bits_of_the_program_started_alone(prefix, knitsim):
    need_programs("c++")
    follow(commands_of("install.md", "From C++"), knitsim.folder, prefix)
    alone = read_summary(knitsim.relax(prefix / "share/knitsim/inputs/swatch.yaml"))
    for folder, program, ranks in ("by-cmake", "example/relax", 2), ("by-pkg-config", "relax", 1):
        summary = read_summary(knitsim.folder / folder)
        assert (summary["ranks"], summary["state_hash"]) == (ranks, alone["state_hash"])
        assert mpi_of(knitsim.folder / program) == mpi_of(PROGRAM) != set()
    (commands,) = knitsim.folder.glob("example/CMakeFiles/relax.dir/flags.make")
    assert "compile CXX with" in commands.read_text()


def test_the_library_brings_all_that_it_needs(prefix):
    """So its users name no iconv, GKlib or HDF5."""
    (library,) = prefix.glob("lib*/**/libknitsim.so")
    loaded = run("ldd", "-r", library)
    assert "libhdf5" in loaded.stdout
    assert not re.search("not found|undefined symbol", loaded.stdout + loaded.stderr)
