"""Fixtures that every end-to-end test can use."""

import pytest

from support import slurm
from support.program import Knitsim


@pytest.fixture
def knitsim(tmp_path):
    """The program, run in the test's own folder."""
    return Knitsim(tmp_path)


@pytest.fixture(scope="module")
def module_knitsim(tmp_path_factory):
    """The program, run in a folder that a module's tests share."""
    return Knitsim(tmp_path_factory.mktemp("module"))


@pytest.fixture(scope="module")
def module_cluster():
    with slurm.cluster() as running:
        yield running


@pytest.fixture
def cluster(module_cluster):
    """Four idle nodes under SLURM."""
    module_cluster.clear()
    return module_cluster
