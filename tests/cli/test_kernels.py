"""The contact kernels are chosen at run time, and the choice changes no bit."""

import pytest

from support.files import read_summary, write_case
from support.knitted import YARN, stripes, write_program_case
from support.program import PROGRAM, run

BRIEF = {"solver": {"max_iterations": 25}, "parallel": {"block": 16}}


def chart(folder):
    return write_case(folder, ["kkpt", "kpkk"], chart={"size": [20, 16]}, **BRIEF)


def two_yarns(folder):
    yarns = {"yarns": {"second": {**YARN, "firmness": 4}}, "carriers": {"2": "second"}}
    return write_program_case(folder, stripes(16, (1, 8), (2, 8)), **yarns, **BRIEF)


def run_with(knitsim, case, kernels, expect=3):
    return knitsim("run", case, "-o", kernels, env={"KNITSIM_KERNELS": kernels}, expect=expect)


def hash_of(knitsim, name):
    return read_summary(knitsim.folder / name)["state_hash"]


@pytest.mark.parametrize("write", [chart, two_yarns])
def test_every_choice_gives_the_same_state(knitsim, write):
    case = write(knitsim.folder)
    messages = {k: run_with(knitsim, case, k).stderr for k in ("8", "16", "auto", "report")}
    assert len({hash_of(knitsim, kernels) for kernels in messages}) == 1
    assert "as long as 8 lanes, and give the same forces" in messages["report"]
    assert "lanes" not in messages["auto"]


def test_the_ranks_of_one_run_may_choose_differently(knitsim):
    case = chart(knitsim.folder)
    run_with(knitsim, case, "8")
    first, second = (
        ["-n", "1", "env", f"KNITSIM_KERNELS={lanes}", PROGRAM, "run", case, "-o", "unlike"]
        for lanes in (8, 16)
    )
    run("mpirun", *first, ":", *second, cwd=knitsim.folder, expect=3)
    assert hash_of(knitsim, "unlike") == hash_of(knitsim, "8")


def test_an_unknown_choice_is_refused(knitsim):
    message = run_with(knitsim, chart(knitsim.folder), "32", expect=2).stderr
    assert 'KNITSIM_KERNELS is "32". Give auto, report, 8 or 16' in message
