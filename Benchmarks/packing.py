"""Packs: what each order saves on a spinning disk, and what it takes to make one."""

import json
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from Benchmarks import workloads
from Benchmarks.harness import (
    PROGRAMS,
    SOURCE,
    WORK,
    Figure,
    Result,
    require_agreement,
    run_job,
    slow,
)
from Data.flows import Array

SEEDS = 300
BUDGET_MIB = 128
LAYOUTS = ("flow", "hilbert", "serial")


def pack(source: Path, output: Path, *options: str) -> Result:
    """Gives what the command tells, and its peak memory."""
    command = [str(part) for part in (PROGRAMS / "sluice", "pack", source, "-o", output, *options)]
    timed = ["/usr/bin/time", "-f", "%M", *command, "--json", "--quiet"]
    done = subprocess.run(timed, check=True, capture_output=True, text=True)
    result: Result = json.loads(done.stdout)
    return result | {"peak_mib": int(done.stderr.split()[-1]) / 1024}


def compare(
    source: Path, seeds: Array, length: float, most: float | None, of_serial: float | None = None
) -> Iterator[Figure]:
    name = source.stem
    tracer = {"IntegrationDirection": "FORWARD", "Record": "End Points", "MaximumSteps": 10**6}
    spec = {"seeds": seeds.tolist(), "tracer": tracer | {"MaximumStreamlineLength": length}}
    expected = run_job("cold.py", spec | {"file": source})["ends"]
    runs = {}
    with tempfile.TemporaryDirectory(dir=WORK) as folder:
        for layout in LAYOUTS:
            pack(source, Path(folder, "f.sluice"), "--layout", layout)
            with slow(Path(folder), one_disk=True) as mount:
                run = run_job("cold.py", spec | {"file": mount.path / "f.sluice"})
            require_agreement(layout, run["ends"], expected)
            runs[layout] = run | mount.counts
            yield Figure(f"{name}, {layout}: disk ms per seed", runs[layout]["busy_ms"] / SEEDS)
            yield Figure(f"{name}, {layout}: all ms per seed", 1e3 * run["seconds"] / SEEDS)
            yield Figure(f"{name}, {layout}: seeks per seed", runs[layout]["seeks"] / SEEDS)
            yield Figure(f"{name}, {layout}: MiB per seed", runs[layout]["bytes"] / SEEDS / 2**20)
    flow, hilbert = runs["flow"], runs["hilbert"]
    yield Figure(
        f"{name}: flow / Hilbert, disk",
        flow["busy_ms"] / hilbert["busy_ms"],
        at_most=most,
        shown=True,
    )
    serial = flow["busy_ms"] / runs["serial"]["busy_ms"]
    yield Figure(f"{name}: flow / serial, disk", serial, at_most=of_serial, shown=True)
    yield Figure(f"{name}: flow / Hilbert, all", flow["seconds"] / hilbert["seconds"])


def layouts() -> Iterator[Figure]:
    random = np.random.default_rng(5)
    inlet = random.uniform([0, 0.15, 0.15], [0.1, 0.85, 0.85], (SEEDS, 3))
    yield from compare(workloads.jet_file(), inlet, 10, 0.7, 0.9)
    yield from compare(workloads.gentle_jet_file(), inlet, 10, None)
    anywhere = random.uniform(0.1, 0.9, (SEEDS, 3)) * workloads.EDGE
    yield from compare(workloads.abc_file(), anywhere, workloads.EDGE, 1.05)
    yield from compare(workloads.torus_file(), workloads.torus_seeds()[:SEEDS], 4, None)


def packing() -> Iterator[Figure]:
    source = workloads.abc_file(512)
    with tempfile.TemporaryDirectory(dir=WORK) as folder:
        idle = pack(SOURCE.parent / "Data/abc.nc", Path(folder, "f.sluice"))["peak_mib"]
        run = pack(source, Path(folder, "f.sluice"), "--memory-budget", str(BUDGET_MIB))
    yield Figure("Seconds", run["seconds"], at_most=60)
    yield Figure("Peak MiB over a tiny job", run["peak_mib"] - idle, at_most=BUDGET_MIB)
    yield Figure("Pack / source", run["bytes"] / source.stat().st_size)
