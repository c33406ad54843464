"""What `check` foretells of disk space, time and ranks."""

import pytest

from knitsim_post import check_case
from support.files import folder_bytes, write_case
from support.program import PROGRAM
from support.runs import checkpoints


def check(case, *overrides, ranks=1):
    return check_case(case, *overrides, ranks=ranks, knitsim=PROGRAM)


@pytest.mark.parametrize("output", [{}, {"every": "never"}, {"every": 20}, {"detail": "light"}])
def test_the_disk_space_of_a_finished_run(knitsim, output):
    case = write_case(knitsim.folder, ["kc"], chart={"size": [30, 40]}, output=output)
    used = folder_bytes(knitsim.relax(case))
    assert check(case)["finished_disk_bytes"] == pytest.approx(used, rel=0.2)


@pytest.mark.parametrize("method", ["minimize", "dynamic"])
def test_the_disk_space_has_room_for_a_third_checkpoint(knitsim, method):
    solver = {"method": method, "max_iterations": 3}
    sections = {"chart": {"size": [60, 60]}, "solver": solver, "checkpoint": {"every": 1}}
    case = write_case(knitsim.folder, ["k"], **sections)
    out = knitsim.relax(case, expect=3)
    needed = folder_bytes(out) + checkpoints(out)[-1].stat().st_size
    assert check(case)["disk_bytes"] == pytest.approx(needed, rel=0.1)


def test_the_suggested_ranks_are_the_most_that_are_efficient(tmp_path):
    case = write_case(tmp_path, ["k"])
    assert check(case)["suggested_ranks"] == 1
    last = 1
    for side in 300, 1000, 3000:
        size = f"chart.size=[{side}, {side}]"
        alone = check(case, size)
        ranks = alone["suggested_ranks"]
        efficiency = [
            alone["seconds"] / n / check(case, size, ranks=n)["seconds"] for n in (ranks, 2 * ranks)
        ]
        assert ranks > last and efficiency[0] > 0.68 and efficiency[1] < 0.72
        last = ranks


def test_harder_cases_are_given_longer(tmp_path):
    case = write_case(tmp_path, ["k"], chart={"size": [100, 100]})
    usual = check(case)["seconds"]
    for harder in "support=table", "solver.tolerance_scale=0.1", "solver.method=dynamic":
        assert check(case, harder)["seconds"] > 2 * usual
    assert check(case, "solver.max_iterations=5")["seconds"] < usual / 2
