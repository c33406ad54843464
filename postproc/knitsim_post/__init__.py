"""Reading knitsim's results, and comparing them with knitted samples. Lengths are in mm."""

from .common import InputError
from .photo import find_contour
from .program import Loop, draft_case, export_knitout, read_loops
from .run import Run, Zone
from .shape import hu_moments, hu_score

__version__ = "0.1.0"
__all__ = [
    "InputError",
    "Loop",
    "Run",
    "Zone",
    "draft_case",
    "export_knitout",
    "find_contour",
    "hu_moments",
    "hu_score",
    "read_loops",
]
