"""What the packages hold, and that the manual's commands run from them word for word."""

import platform
import re
import shutil
import sys
import tarfile
from pathlib import Path

import pytest

from support import BUILD, ROOT
from support.files import read_summary
from support.manual import commands_of, follow
from support.needs import need_programs
from support.program import run

TOP_LEVEL = {
    "CMakeLists.txt",
    "README.md",
    "docs",
    "include",
    "inputs",
    "jobs",
    "postproc",
    "src",
    "tests",
}


@pytest.fixture(scope="module")
def deb(tmp_path_factory):
    need_programs("dpkg-deb", "dpkg-shlibdeps", "file")
    folder = tmp_path_factory.mktemp("deb")
    run("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", folder)
    (package,) = folder.glob("knitsim_*.deb")
    return package


@pytest.fixture(scope="module")
def prefix(deb):
    """The package's files, unpacked where they touch nothing of the system."""
    run("dpkg-deb", "--extract", deb, deb.parent / "root")
    return deb.parent / "root/usr"


def follow_tutorial(folder, prefix):
    need_programs("pvbatch", "xvfb-run")
    follow(commands_of("tutorial.md"), folder, prefix)
    assert read_summary(folder / "knitting/panel")["status"] == "converged"
    sleeve = read_summary(folder / "knitting/sleeve")
    assert (sleeve["body_width_mm"], sleeve["length_mm"]) == pytest.approx((330, 590), abs=7)
    assert sleeve["error_bar"]["calibrated"]
    for name in (
        "sleeve/program.k",
        "sleeve/report.html",
        "sleeve.dxf",
        "panel/compare.png",
        "tension.png",
    ):
        assert (folder / "knitting" / name).stat().st_size > 1000


def follow_c_example(folder, prefix):
    printed = follow(commands_of("install.md", "The C library"), folder, prefix)
    summary = read_summary(folder / "by-cmake")
    assert summary["ranks"] == 2
    assert summary["state_hash"] == read_summary(folder / "by-pkg-config")["state_hash"]
    assert printed.count(f"{summary['width_mm']:.1f} x {summary['length_mm']:.1f} mm") == 2


def test_tutorial_runs_from_the_deb(prefix, tmp_path):
    follow_tutorial(tmp_path, prefix)


def test_c_example_links_to_the_deb(prefix, tmp_path):
    follow_c_example(tmp_path, prefix)


@pytest.mark.long
def test_tutorial_and_c_example_run_from_a_git_url(tmp_path):
    prefix = tmp_path / "prefix"
    script = commands_of("install.md", "From git")
    follow(script, tmp_path, prefix, URL=ROOT.as_uri(), PREFIX=str(prefix))
    shutil.rmtree(tmp_path / "knitsim")
    follow_tutorial(tmp_path, prefix)
    follow_c_example(tmp_path, prefix)


def test_pip_installs_a_typed_package_that_works(prefix, tmp_path, knitsim):
    source = shutil.copytree(prefix / "share/knitsim/postproc", tmp_path / "source")
    offline = ("--no-index", "--no-deps", "--no-build-isolation")
    run(sys.executable, "-m", "pip", "install", *offline, "--target", tmp_path / "site", source)
    assert (tmp_path / "site/knitsim_post/py.typed").is_file()
    folder = knitsim.relax(prefix / "share/knitsim/inputs/swatch.yaml")
    run(tmp_path / "site/bin/knitsim-post", "report", folder, env={"PYTHONPATH": tmp_path / "site"})
    assert "Gauge by zone" in (folder / "report.html").read_text()


def test_deb_depends_on_the_libraries_it_links(deb):
    depends = run("dpkg-deb", "--field", deb, "Depends").stdout
    for library in ("hdf5", "metis", "yaml", "png", "openmpi-bin"):
        assert library in depends


def test_library_exports_the_public_api_and_no_more(prefix):
    headers = "".join(path.read_text() for path in prefix.glob("include/knitsim/*.h"))
    declared = set(re.findall(r"^\w[\w *]*\b(ks_\w+)\(", headers, re.M))
    (library,) = prefix.glob("lib*/**/libknitsim.so")
    symbols = run("nm", "--dynamic", "--defined-only", "--format=just-symbols", library).stdout
    assert "ks_measure" in declared
    assert set(symbols.split()) == declared


def test_man_page_says_all_that_help_says(prefix, knitsim):
    need_programs("man")
    (page,) = prefix.glob("share/man/man1/knitsim.1*")
    shown = run("man", "--warnings", "--local-file", page, env={"LC_ALL": "C", "MANWIDTH": "200"})
    assert "warning" not in shown.stderr
    text = " ".join(shown.stdout.split())
    commands = re.findall(r"^  ([a-z]+) ", knitsim("--help").stdout, re.M)
    assert {"run", "check", "export"} <= set(commands)
    for command in commands:
        said = re.sub("Usage: |\nOptions:\n|`", "", knitsim(command, "--help").stdout)
        assert " ".join(said.split()) in text


def test_older_processor_gets_a_message_not_a_crash(prefix):
    if platform.machine() != "x86_64":
        pytest.skip("only x86-64 has kernels that a processor may lack")
    need_programs("qemu-x86_64")
    old = run("qemu-x86_64", "-cpu", "Nehalem", prefix / "bin/knitsim", "--version", expect=None)
    if "-mavx2" in (BUILD / "compile_commands.json").read_text():
        assert old.returncode == 2 and "KNITSIM_SIMD=portable" in old.stderr
    else:
        assert old.returncode == 0


def test_source_archive_configures_and_holds_no_litter(tmp_path):
    run("cpack", "--config", BUILD / "CPackSourceConfig.cmake", "-B", tmp_path)
    (archive,) = tmp_path.glob("knitsim-*.tar.gz")
    with tarfile.open(archive) as contents:
        paths = [Path(name).parts[1:] for name in contents.getnames()]
    assert {path[0] for path in paths if path and path[0][0] != "."} == {
        name for name in TOP_LEVEL if (ROOT / name).exists()
    }
    assert not any("__pycache__" in path or ".git" in path for path in paths)
    run("tar", "-xf", archive, cwd=tmp_path)
    run("cmake", "-S", str(archive).removesuffix(".tar.gz"), "-B", tmp_path / "build")
