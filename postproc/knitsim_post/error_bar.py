"""How far a real fabric may be from its predicted size."""

from dataclasses import dataclass
from importlib import resources
from typing import Any

import yaml


@dataclass(frozen=True)
class ErrorBar:
    """`width` and `length` are shares of the predicted size, either way, that hold nine in ten.

    `note` says so in words, and why a yarn is not `calibrated`.
    """

    width: float
    length: float
    calibrated: bool
    note: str

    @classmethod
    def from_json(cls, fields: dict[str, Any]) -> "ErrorBar":
        """From the `error_bar` object of a summary, or of a command's --json."""
        width, length = float(fields["width"]), float(fields["length"])
        return cls(width, length, bool(fields["calibrated"]), str(fields["note"]))


def constants() -> dict[str, float]:
    return dict(
        yaml.safe_load(resources.files(__package__).joinpath("error_bar.yaml").read_bytes())
    )


def unrecorded() -> ErrorBar:
    """That of a run from before summaries had one."""
    share = constants()["uncalibrated"]
    note = (
        f"Expect the real fabric within {share:.1%} in width and length, nine times in ten; a hard "
        "yarn may be further off. The yarn counts as uncalibrated: this run is older than the "
        "record of calibrations."
    )
    return ErrorBar(share, share, False, note)
