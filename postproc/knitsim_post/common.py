"""What every module shares."""

import os
from pathlib import Path
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]


class InputError(ValueError):
    """A file or an option that cannot be used. The message names the place and the remedy."""


def write_whole(path: Path, data: bytes) -> None:
    """Replaces a file only once its new content is complete."""
    if path.exists() and not path.is_file():  # such as /dev/stdout
        path.write_bytes(data)
        return
    target = path.resolve()
    partial = target.with_name(f".knitsim-post-{os.getpid()}")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            partial.write_bytes(data)
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise OSError(
            error.errno, f"{error.strerror}. Choose another with -o", str(path)
        ) from error


def text_table(rows: list[list[str]]) -> str:
    """Aligned columns for a terminal, in which control characters are shown and not obeyed."""
    shown = [[cell if cell.isprintable() else repr(cell)[1:-1] for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*shown, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in shown)
