"""What every item of the validation works with."""

import json
import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from support.program import Knitsim


@dataclass(frozen=True)
class Bench:
    data: Path  # the measurements
    work: Path  # for cases and runs
    ranks: int = 1

    def knitsim(self, *arguments, ranks=1) -> str:
        """Runs a command in the working folder, and returns its output. It must succeed."""
        return Knitsim(self.work)(*arguments, ranks=ranks, timeout=None).stdout

    def json(self, *arguments, ranks=1):
        return json.loads(self.knitsim(*arguments, "--json", ranks=ranks))

    def relax(self, case: Path, name: str, *settings: str) -> Path:
        """Runs a case with those KEY=VALUE settings, and returns the run's folder."""
        print(f"  {name}", file=sys.stderr, flush=True)
        flags = [
            word for setting in (*settings, "output.every=never") for word in ("--set", setting)
        ]
        self.knitsim("run", case, "-o", name, "--overwrite", *flags, ranks=self.ranks)
        return self.work / name


def error_percent(simulated: float, measured: float) -> float:
    return 100 * (simulated / measured - 1)


def mean_size(errors: Iterable[float]) -> float:
    sizes = [abs(error) for error in errors]
    return sum(sizes) / len(sizes)


def verdict(error: float, limit: float) -> str:
    return (
        f"{error:.1f}%, against a target of {limit:g}%: {'met' if error <= limit else '**missed**'}"
    )


def markdown(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [headings, ["---"] + ["--:"] * (len(headings) - 1), *rows]
    return "\n".join("| " + " | ".join(cells) + " |" for cells in lines)
