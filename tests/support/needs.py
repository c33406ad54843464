"""Tests that need something optional skip without it, except in .ci/run, where they fail."""

import os
import shutil

import pytest


def skip_unless_ci(reason):
    if os.environ.get("KNITSIM_CI"):
        pytest.fail(f"{reason}, and KNITSIM_CI forbids skipping")
    pytest.skip(reason)


def need_programs(*names):
    missing = [name for name in names if shutil.which(name) is None]
    if missing:
        skip_unless_ci(f"needs {', '.join(missing)}")
