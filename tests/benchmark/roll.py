"""Five million stitches, stopped and resumed once, and opened in ParaView."""

import json
import time

from support import ROOT
from support.files import folder_bytes, read_summary
from support.program import run
from support.runs import checkpoints

from .bench import Bench, Row

STOPPED = 75


def measure(bench: Bench) -> list[Row]:
    out = bench.folder / "roll"
    size = ["--set", "chart.size=[12, 40]"] if bench.quick else []
    case = [ROOT / "inputs/roll-section.yaml", *size]
    estimate = bench.knitsim.json("check", *case, "--ranks", 2)

    stop = ["--max-time", "0.001s" if bench.quick else "5min"]
    bench.knitsim("run", *case, "-o", out, *stop, ranks=2, expect=STOPPED, timeout=None)
    first, running = read_summary(out), checkpoints(out)[-1].stat().st_size
    written = folder_bytes(out)
    kept = {path: path.stat().st_mtime_ns for path in out.rglob("*")}
    bench.knitsim("run", *case, "-o", out, "--resume", ranks=2, timeout=None)
    last = read_summary(out)
    fresh = [path for path in out.rglob("*") if kept.get(path) != path.stat().st_mtime_ns]
    written += sum(path.stat().st_size for path in fresh if path.is_file())
    bench.raw |= {"check": estimate, "stopped": first, "resumed": last}

    def both(part: str) -> float:
        return float(first["seconds"][part] + last["seconds"][part]) / 60

    peak = max(first["peak_memory_bytes"], last["peak_memory_bytes"])
    rows = [
        Row(
            f"{last['stitches']:,} stitches on two ranks, stopped at iteration "
            f"{first['iterations']} and resumed",
            f"{last['force_evaluations']} force evaluations, {last['links_broken']} links broken, "
            f"{last['width_mm']:.1f} x {last['length_mm']:,.1f} mm",
            "converges",
            last["status"] == "converged",
        ),
        Row(
            "Time of both starts, and peak memory",
            f"{both('total'):.1f} min, of which set-up {both('setup'):.1f} and output "
            f"{both('output'):.1f}; {peak / 1e9:.1f} GB",
        ),
        Row(
            "Bytes written",
            f"{written / 1e9:.1f} GB, of which {folder_bytes(out) / 1e9:.1f} stay; the stop's "
            f"checkpoint is {running / 1e9:.1f}, and the last "
            f"{checkpoints(out)[-1].stat().st_size / 1e9:.1f}",
        ),
    ]
    for index, frames in ("light.xdmf", "light"), ("series.xdmf", "frames"):
        started = time.perf_counter()
        script = ROOT / "tests/benchmark/play_series.py"
        seen = json.loads(run("pvbatch", script, out / index, timeout=None).stdout)
        rows.append(
            Row(
                f"ParaView reads every frame of `{index}`",
                f"{seen['frames']} frames of {seen['points']:,} points and "
                f"{folder_bytes(out, f'{frames}/*') / 1e9:.1f} GB in all, in "
                f"{time.perf_counter() - started:.0f} s and {seen['peak_bytes'] / 1e9:.1f} GB",
            )
        )
    return rows
