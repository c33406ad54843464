"""Helpers shared by the end-to-end tests, the benchmark and the validation."""

import os
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("KNITSIM_BUILD", ROOT / "build")).resolve()
