"""Reading knitsim's results, and comparing them with knitted samples. Lengths are in mm."""

from .common import InputError
from .error_bar import ErrorBar
from .photo import Tracing, find_contour, read_photo, trace_photo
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
    "Tracing",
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
    "read_photo",
    "trace_photo",
]
