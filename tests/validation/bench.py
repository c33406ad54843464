"""What every item of the validation works with."""

import json
import sys
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from support.program import Knitsim


@dataclass(frozen=True)
class Bench:
    data: Path  # the measurements
    work: Path  # for cases and runs
    ranks: int = 1
    jobs: int = 1  # runs at once, where an item has many
    tolerance_scale: float = 1

    def knitsim(self, *arguments, ranks=1, expect=0) -> str:
        """Runs a command in the working folder, and returns its output."""
        return Knitsim(self.work)(*arguments, ranks=ranks, expect=expect, timeout=None).stdout

    def json(self, *arguments, **options):
        return json.loads(self.knitsim(*arguments, "--json", **options))

    def relax(self, case: Path, name: str, *settings: str, whole=True) -> Path:
        """Runs a case with those KEY=VALUE settings, and returns the run's folder.

        Unless it must be `whole`, the caller reads the status from the summary.
        """
        print(f"  {name}", file=sys.stderr, flush=True)
        settings = (
            f"solver.tolerance_scale={self.tolerance_scale}",
            "output.every=never",
            *settings,
        )
        flags = [word for setting in settings for word in ("--set", setting)]
        expect = 0 if whole else None
        self.knitsim(
            "run", case, "-o", name, "--overwrite", *flags, ranks=self.ranks, expect=expect
        )
        return self.work / name

    def each(self, function: Callable, items: Iterable) -> list:
        with ThreadPoolExecutor(self.jobs) as pool:
            return list(pool.map(function, items))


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
