"""The stream tracer: its speed, its memory, and what the disk tier saves."""

import json
import os
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from Benchmarks import workloads
from Benchmarks.harness import (
    SOURCE,
    WORK,
    Figure,
    Result,
    median,
    require_agreement,
    run_job,
    slow,
)
from Data.flows import Array

STEPS, STEP_TIME = 1000, 0.004
# VTK has no steps of time, so it takes as many steps of the mean length.
STEP_LENGTH = 0.01
RK4 = {"IntegratorType": "Runge-Kutta 4", "IntegrationDirection": "FORWARD"}
BY_TIME = RK4 | {
    "IntegrationStepUnit": "Time",
    "InitialStepLength": STEP_TIME,
    "MaximumSteps": STEPS,
    "MaximumStreamlineLength": 1e9,
}
BY_LENGTH = RK4 | {
    "IntegrationStepUnit": "Length",
    "InitialStepLength": STEP_LENGTH,
    "MaximumStreamlineLength": STEPS * STEP_LENGTH,
    "ComputeVorticity": 0,
}
# Peers round positions to single precision, and the flow is chaotic.
PEER_TOLERANCE = 0.02
# Lines that leave the domain are not compared: each peer treats the last step in its own way.
MARGIN = 0.05
# After this long, a virtual machine has given free memory back to its host.
IDLE_SECONDS = 5
# Of the output: a place, a time, the vector, and an entry of the connectivity.
POINT_BYTES = 24 + 8 + 12 + 8


def trace(
    path: Path,
    seeds: Array,
    reader: Result,
    tracer: Result,
    ranks: int = 1,
    threads: int = 0,
    stock: bool = False,
    warm: bool = True,
    tetrahedra: bool = False,
) -> Result:
    spec = {"file": path, "seeds": seeds.ravel().tolist(), "reader": reader, "tracer": tracer}
    return run_job(
        "trace.py",
        spec
        | {"stock": stock, "tetrahedra": tetrahedra, "warm": warm and reader["Loading"] == "Full"},
        ranks,
        threads,
    )


def rate(result: Result) -> float:
    return float(result["steps"] / result["cpu_seconds"] / 1e6)


def viskores(prefix: str, raw: Path, uniform: bool) -> Result:
    build = WORK / "viskores"
    options = ["-DCMAKE_BUILD_TYPE=Release", f"-DCMAKE_PREFIX_PATH={prefix}"]
    for arguments in (
        ["-S", str(SOURCE / "Viskores"), "-B", str(build), *options],
        ["--build", str(build)],
    ):
        subprocess.run(["cmake", *arguments], check=True, capture_output=True)
    command = [str(part) for part in (build / "Trace", raw, int(uniform), STEPS, STEP_TIME)]
    result = median([json.loads(subprocess.check_output(command)) for _ in range(3)])
    return result | {"ends": np.fromfile(raw / "ends", "f4").reshape(-1, 3)}


def compare(name: str, mine: Result, peer: Result, target: float | None) -> Iterator[Figure]:
    ends = np.array([mine["ends"], peer["ends"]])
    inside = np.abs(ends[0] - workloads.EDGE / 2).max(axis=1) < workloads.EDGE / 2 - MARGIN
    require_agreement(name, ends[0, inside], ends[1, inside], PEER_TOLERANCE)
    yield Figure(f"{name}, M steps per CPU second", rate(peer))
    yield Figure(f"Sluice / {name}", rate(mine) / rate(peer), at_least=target, shown=True)


def beside_vtk(mine: Result, spec: Result, target: float | None) -> Iterator[Figure]:
    if python := os.environ.get("SLUICE_BENCH_VTK"):
        steps = {"step": STEP_LENGTH, "length": STEPS * STEP_LENGTH}
        yield from compare(
            "VTK", mine, run_job("trace_vtk.py", spec | steps, program=[python]), target
        )
    else:
        print("  VTK is left out: SLUICE_BENCH_VTK does not name a Python that has it.")


def resident(path: Path, uniform: bool) -> Iterator[Figure]:
    seeds, full = workloads.box_seeds(5), {"Loading": "Full"}
    # In turns, since a shared machine's speed drifts.
    turns = [[trace(path, seeds, full, BY_TIME, threads=n) for n in (1, 2)] for _ in range(7)]
    ours, two = (median([turn[i] for turn in turns], "seconds") for i in (0, 1))
    yield Figure("Sluice, M steps per CPU second", rate(ours), shown=True)
    time.sleep(IDLE_SECONDS)
    cold = trace(path, seeds, full, BY_TIME, threads=1, warm=False)
    time.sleep(IDLE_SECONDS)
    start = time.process_time()
    np.ones(cold["steps"] * POINT_BYTES, np.uint8)
    touching = time.process_time() - start
    yield Figure("Sluice on memory that was idle, M steps per CPU second", rate(cold), shown=True)
    yield Figure("The same / the warm rate", rate(cold) / rate(ours), shown=True)
    yield Figure(
        "Its extra time / that of touching the output's pages",
        (cold["cpu_seconds"] - ours["cpu_seconds"]) / touching,
        at_most=1.2 if uniform and rate(cold) < 0.8 * rate(ours) else None,
        shown=True,
    )
    by_length = median([trace(path, seeds, full, BY_LENGTH, threads=1) for _ in range(3)])
    yield Figure("Sluice with steps of length, M steps per CPU second", rate(by_length))
    require_agreement("2 threads", ours["ends"], two["ends"])
    yield Figure(
        "Speed on 2 threads / on 1",
        ours["seconds"] / two["seconds"],
        at_least=1.7 if uniform else None,
    )

    with tempfile.TemporaryDirectory(dir=WORK) as raw:
        workloads.export_raw(path, seeds, Path(raw))
        if prefix := os.environ.get("SLUICE_BENCH_VISKORES"):
            yield from compare(
                "Viskores", ours, viskores(prefix, Path(raw), uniform), 8 if uniform else 3
            )
        else:
            print("  Viskores is left out: SLUICE_BENCH_VISKORES does not name its prefix.")
        yield from beside_vtk(
            by_length, {"raw": raw, "uniform": uniform, "tetrahedra": False}, None
        )
    stock = trace(path, seeds, full, BY_LENGTH, stock=True)
    yield from compare("ParaView", by_length, stock, 30 if uniform else None)


def abc() -> Iterator[Figure]:
    return resident(workloads.abc_file(), uniform=True)


def stretched() -> Iterator[Figure]:
    return resident(workloads.stretched_file(), uniform=False)


def tets() -> Iterator[Figure]:
    path, seeds, full = workloads.abc_file(64), workloads.box_seeds(5), {"Loading": "Full"}
    ours = median(
        [trace(path, seeds, full, BY_LENGTH, threads=1, tetrahedra=True) for _ in range(3)]
    )
    yield Figure("Sluice, M steps per CPU second", rate(ours), shown=True)
    with tempfile.TemporaryDirectory(dir=WORK) as raw:
        workloads.export_raw(path, seeds, Path(raw))
        yield from beside_vtk(ours, {"raw": raw, "uniform": True, "tetrahedra": True}, 5)
    yield from compare(
        "ParaView", ours, trace(path, seeds, full, BY_LENGTH, stock=True, tetrahedra=True), 20
    )


def abc_large() -> Iterator[Figure]:
    path, seeds, budget = workloads.abc_file(512), workloads.box_seeds(workloads.EDGE), 128
    tracer = BY_TIME | {"Record": "End Points"}
    whole = trace(path, seeds, {"Loading": "Full", "MemoryBudget": 4096}, tracer)
    for ranks in (1, 2):
        with tempfile.TemporaryDirectory(dir=WORK) as cache:
            reader = {
                "Loading": "On Demand",
                "MemoryBudget": budget,
                "DiskCache": "On",
                "CacheDirectory": cache,
            }
            ours = trace(path, seeds, reader, tracer, ranks)
        require_agreement("Out of core", ours["ends"], whole["ends"])
        yield Figure(f"{ranks} rank(s): seconds", ours["total_seconds"], shown=ranks == 1)
        yield Figure(
            f"{ranks} rank(s): peak MiB over idle, on rank 0",
            ours["added_mib"],
            at_most=budget + 64,
            worst_of="Peak MiB over idle",
        )
        yield Figure(
            f"{ranks} rank(s): source bytes / file",
            ours["source_bytes"] / path.stat().st_size,
            at_most=1.1,
            worst_of="Source bytes / file",
        )


def torus() -> Iterator[Figure]:
    path, seeds = workloads.torus_file(), workloads.torus_seeds()
    tracer = BY_TIME | {
        "InitialStepLength": 0.01,
        "MaximumSteps": 10**6,
        "MaximumTime": 16 * np.pi,
        "Record": "End Points",
    }

    def run(mode: str, cache: str, ranks: int) -> Result:
        reader = {
            "Loading": "On Demand",
            "MemoryBudget": 24,
            "DiskCache": mode,
            "CacheDirectory": cache,
        }
        with slow(path.parent) as mount:
            result = trace(mount.path / path.name, seeds, reader, tracer, ranks)
        return result | {"share": mount.counts["bytes"] / path.stat().st_size}

    off = run("Off", "", 1)
    yield Figure("1 rank(s): Off, seconds", off["total_seconds"])
    for ranks in (1, 4):
        with tempfile.TemporaryDirectory(dir=WORK) as cache:
            first, second = run("Auto", cache, ranks), run("Auto", cache, ranks)
        for name, result in (("first run", first), ("second run", second)):
            require_agreement(name, result["ends"], off["ends"])
            yield Figure(f"{ranks} rank(s): {name}, seconds", result["total_seconds"])
        if ranks == 1:
            yield Figure(
                "Time with the disk tier off / that of the first run",
                off["total_seconds"] / first["total_seconds"],
                at_least=3,
            )
        yield Figure(
            f"{ranks} rank(s): first run, source bytes / file",
            first["share"],
            at_most=1.1,
            worst_of="First run, source bytes / file",
        )
        yield Figure(
            f"{ranks} rank(s): second run, source bytes / file",
            second["share"],
            at_most=0.01,
            worst_of="Second run, source bytes / file",
        )
