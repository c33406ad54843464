"""One build gives the same state on any number of ranks, and across a restart."""

import h5py
import numpy as np
import pytest
import yaml

from support import ROOT
from support.files import read_summary, write_case
from support.geometry import distant_contacts
from support.runs import METHODS, frames

OVER_TCP = {
    "OMPI_MCA_btl": "self,tcp",
    "OMPI_MCA_btl_tcp_if_include": "lo",
    "MPIR_CVAR_NOLOCAL": "1",
    "UCX_TLS": "self,tcp",
    "UCX_NET_DEVICES": "lo",
}

STRUCTURES = {
    "rib": (["kkpp"], {"chart": {"size": [10, 8]}, "support": "free"}),
    "tuck": (["kkkk", "ktkk", "kkkk", "kkkt"], {"chart": {"size": [9, 9]}, "support": "table"}),
    "miss": (["kkkp", "kmmp", "kkkp"], {"chart": {"size": [9, 9]}, "support": "hanging"}),
    "shaped": (
        ["..kk..kk..", ".kkk..kkk.", "kkkkkkkkkk", "kkkkpkkkkk", ".kkkkkkkk.", "...kkkk..."],
        {"yarn": {"diameter": "1.5 mm", "core_diameter": "0.9 mm", "friction": 0.3}},
    ),
    "tube": (["kkkp"], {"chart": {"size": [12, 6], "tube": True}, "support": "flat"}),
}


def hash_after(knitsim, case, output, iterations, **options):
    limit = f"solver.max_iterations={iterations}"
    folder = knitsim.relax(case, output, "--resume", "--set", limit, expect=3, **options)
    return read_summary(folder)["state_hash"]


def owners(folder):
    with h5py.File(frames(folder)[-1]) as frame:
        return frame["rank"][:]


@pytest.mark.parametrize("method", METHODS)
def test_any_number_of_ranks(knitsim, method):
    rows = ["a" * 12] * 2 + ["aaccccccccaa"] * 4 + ["a" * 12] * 2
    case = write_case(knitsim.folder, rows, solver={"method": method}, parallel={"block": 4})
    hashes = {n: hash_after(knitsim, case, f"on-{n}", 30, ranks=n) for n in (1, 2, 3, 4, 7)}
    hashes["tcp"] = hash_after(knitsim, case, "tcp", 30, ranks=3, env=OVER_TCP)
    assert len(set(hashes.values())) == 1, hashes
    assert 1 < len(np.unique(owners(knitsim.folder / "on-7"))) < 7
    assert hash_after(knitsim, case, "on-1", 31) != hashes[1]


@pytest.mark.parametrize("ranks", [(3,), pytest.param((2, 4, 7), marks=pytest.mark.long)], ids=str)
def test_a_swatch_that_curls_up_and_touches_itself_across_ranks(knitsim, ranks):
    case = write_case(
        knitsim.folder, ["k"], chart={"size": [12, 12]}, support="table", parallel={"block": 4}
    )
    iterations = 300
    expected = hash_after(knitsim, case, "alone", iterations)
    for count in ranks:
        hash_after(knitsim, case, f"on-{count}", iterations - 50, ranks=count)
        assert hash_after(knitsim, case, f"on-{count}", iterations, ranks=count) == expected
        folder = knitsim.folder / f"on-{count}"
        touching = owners(folder)[
            distant_contacts(folder, 0.2 * 20)
        ]  # the reach of unrelated loops
        assert np.any(touching[:, 0] != touching[:, 1])


@pytest.mark.parametrize("method", ["minimize", pytest.param("dynamic", marks=pytest.mark.long)])
@pytest.mark.parametrize("name", STRUCTURES)
def test_a_structure_across_a_restart_on_other_ranks(knitsim, name, method):
    rows, sections = STRUCTURES[name]
    solver = {"method": method}
    case = write_case(knitsim.folder, rows, solver=solver, parallel={"block": 2}, **sections)
    hash_after(knitsim, case, "broken", 17, ranks=3)
    assert hash_after(knitsim, case, "broken", 40, ranks=2) == hash_after(knitsim, case, "one", 40)


@pytest.mark.parametrize(
    "example",
    ["charts/lace", "charts/cable", "charts/fair-isle", "programs/tube", "programs/wedge"],
)
def test_what_a_machine_knits_on_any_ranks_and_across_a_restart(knitsim, example):
    case = yaml.safe_load((ROOT / f"inputs/{example}.yaml").read_text())
    section, key = ("chart", "image") if "chart" in case else ("program", "file")
    case[section][key] = str((ROOT / "inputs" / example).parent / case[section][key])
    path = knitsim.folder / "case.yaml"
    path.write_text(yaml.safe_dump(case | {"parallel": {"block": 4}}))
    hash_after(knitsim, path, "broken", 17, ranks=5)
    assert hash_after(knitsim, path, "broken", 40, ranks=2) == hash_after(knitsim, path, "one", 40)
