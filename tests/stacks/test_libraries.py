"""What CMake makes of a site's libraries. Small ones, compiled here, stand in for them."""

import re
from pathlib import Path

import pytest

from support.building import cached, compile_object, configure, link_command
from support.program import run

pytestmark = pytest.mark.long

# As HDF5 2 installs it: it says HDF5_PROVIDES_PARALLEL, where FindHDF5 reads HDF5_ENABLE_PARALLEL.
HDF5_PACKAGE = """
set(HDF5_PROVIDES_PARALLEL {parallel})
set(HDF5_INCLUDE_DIR {prefix}/include)
add_library(hdf5-shared SHARED IMPORTED)
set_target_properties(hdf5-shared PROPERTIES IMPORTED_CONFIGURATIONS RELEASE
                      IMPORTED_LOCATION_RELEASE {prefix}/lib/libhdf5.so
                      INTERFACE_COMPILE_DEFINITIONS _GNU_SOURCE)
"""


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


def library(prefix, name, code, *needed):
    source, path = write(prefix / f"lib/{name}.c", code), prefix / "lib" / name
    links = [word for other in needed for word in (other, f"-Wl,-rpath,{other.parent}")]
    options = ["-shared", "-fPIC", f"-Wl,-soname,{name},--no-as-needed"]
    run("cc", *options, source, *links, "-o", path)
    return path


def hdf5(prefix, *mpi):
    write(prefix / "include/hdf5.h", "int H5open(void);")
    package = HDF5_PACKAGE.format(prefix=prefix, parallel=bool(mpi))
    write(prefix / "lib/cmake/hdf5/hdf5-config.cmake", package)
    return library(prefix, "libhdf5.so", "int H5open(void) { return 0; }", *mpi)


def our_mpi():
    return Path(cached("MPI_mpi_LIBRARY")).resolve()


def metis(prefix, *, header_bits=32, library_bits=32, body=""):
    header = (Path(cached("METIS_INCLUDE_DIR")) / "metis.h").read_text()
    width = f"#define IDXTYPEWIDTH {header_bits}"
    write(prefix / "include/metis.h", re.sub("^#define IDXTYPEWIDTH .*", width, header, flags=re.M))
    size = 40 * library_bits // 8  # of METIS_NOPTIONS indices
    code = f"""#include <string.h>
        int METIS_SetDefaultOptions(void *to) {{ memset(to, -1, {size}); return 1; }}
        int METIS_PartGraphRecursive(void) {{ {body} return 1; }}"""
    return library(prefix, "libmetis.so", code)


def linked_hdf5(build):
    return re.findall(r"\S*libhdf5\S*", link_command(build))


@pytest.mark.parametrize("parallel", [True, False])
def test_the_hdf5_that_is_named_is_taken_even_in_a_used_build_folder(tmp_path, parallel):
    named = hdf5(tmp_path / "hdf5", *[our_mpi()] * parallel)
    configure(tmp_path / "build")
    configure(tmp_path / "build", HDF5_ROOT=tmp_path / "hdf5")
    assert linked_hdf5(tmp_path / "build") == [str(named)]
    assert "_GNU_SOURCE" not in (tmp_path / "build/compile_commands.json").read_text()


def test_a_root_without_hdf5_is_refused(tmp_path):
    said = configure(tmp_path / "build", env={"HDF5_ROOT": tmp_path / "typo"}, expect=1)
    assert f"no HDF5 under HDF5_ROOT, {tmp_path / 'typo'}" in said


def test_a_root_that_another_setting_contradicts_is_refused(tmp_path):
    hdf5(tmp_path / "one")
    other = hdf5(tmp_path / "two")
    settings = {"HDF5_ROOT": tmp_path / "one", "HDF5_DIR": other.parent / "cmake/hdf5"}
    assert f"the search gave {other}" in configure(tmp_path / "build", expect=1, **settings)


@pytest.mark.parametrize("name", ["libmpi.so.40", "libmpi.so.12", "libmpich.so.12"])
def test_an_hdf5_of_another_mpi_is_refused(tmp_path, name):
    other = library(tmp_path / "mpi", name, "int MPI_Finalize(void) { return 0; }")
    hdf5(tmp_path / "hdf5", other)
    said = configure(tmp_path / "build", HDF5_ROOT=tmp_path / "hdf5", expect=1)
    assert f"Its MPI: {other}" in said and f"MPI found: {our_mpi()}" in said


def test_iconv_is_linked_where_its_header_is_not_that_of_libc(tmp_path):
    metis(tmp_path)
    write(tmp_path / "include/iconv.h", "#define iconv_open libiconv_open\nint iconv_open(void);")
    assert "no libiconv" in configure(tmp_path / "build", CMAKE_PREFIX_PATH=tmp_path, expect=1)
    iconv = library(tmp_path, "libiconv.so", "int libiconv_open(void) { return 0; }")
    configure(tmp_path / "build")
    assert str(iconv) in link_command(tmp_path / "build")


def test_gklib_is_linked_where_metis_needs_it(tmp_path):
    metis(tmp_path, body="void gk_malloc_init(void); gk_malloc_init();")
    assert "no libGKlib" in configure(tmp_path / "build", CMAKE_PREFIX_PATH=tmp_path, expect=1)
    gklib = library(tmp_path, "libGKlib.so", "void gk_malloc_init(void) {}")
    configure(tmp_path / "build")
    assert str(gklib) in link_command(tmp_path / "build")


def test_the_calls_to_metis_compile_with_64_bit_indices(tmp_path):
    metis(tmp_path, header_bits=64, library_bits=64)
    configure(tmp_path / "wide", CMAKE_PREFIX_PATH=tmp_path)
    configure(tmp_path / "narrow")
    for source in "parallel/partition", "parallel/block_graph":
        wide, narrow = (compile_object(tmp_path / name, source) for name in ("wide", "narrow"))
        assert wide != narrow


@pytest.mark.parametrize(("header", "built"), [(32, 64), (64, 32)])
def test_a_metis_whose_header_has_the_wrong_width_is_refused(tmp_path, header, built):
    metis(tmp_path, header_bits=header, library_bits=built)
    assert "IDXTYPEWIDTH" in configure(tmp_path / "build", CMAKE_PREFIX_PATH=tmp_path, expect=1)
