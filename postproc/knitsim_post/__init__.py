"""Reading knitsim's results, and comparing them with knitted samples. Lengths are in mm."""

from .common import InputError
from .error_bar import ErrorBar
from .photo import find_contour
from .program import (
    Loop,
    StoppedError,
    calibrate,
    check_case,
    draft_case,
    export_knitout,
    find_error_bar,
    find_size,
    read_loops,
)
from .run import Run, Zone
from .shape import hu_moments, hu_score

__version__ = "0.1.0"
__all__ = [
    "ErrorBar",
    "InputError",
    "Loop",
    "Run",
    "StoppedError",
    "Zone",
    "calibrate",
    "check_case",
    "draft_case",
    "export_knitout",
    "find_contour",
    "find_error_bar",
    "find_size",
    "hu_moments",
    "hu_score",
    "read_loops",
]
