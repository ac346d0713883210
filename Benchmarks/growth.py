"""Time and memory at one size and at ten times that; and predictions for the papers' sizes."""

import json
import subprocess
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import h5py
import netCDF4
import numpy as np

from Benchmarks.harness import PROGRAMS, Figure, Result, require_agreement, run_job, scratch
from Benchmarks.workloads import cached

# Below this, memory is that of starting threads and loading code.
LEAST_MIB = 16


def write_eddies(path: Path, days: range, size: int, west: int = 0, copies: int = 0) -> None:
    """`u`, `v` and `T` on a square of `size` km, in NetCDF-3."""
    x, y = west + np.arange(size), np.arange(size)
    east, north = np.pi * x / (size - 1), np.pi * y[:, None] / (size - 1)
    fields = {"u": np.sin(east) * np.cos(north), "v": -np.cos(east) * np.sin(north)}
    fields |= {
        name: np.sin(east) * np.sin(north) for name in ["T", *map("T{}".format, range(copies))]
    }
    axes: dict[str, tuple[Any, str]] = {
        "time": (days, "days since 2000-01-01"),
        "y": (y, "km"),
        "x": (x, "km"),
    }
    with netCDF4.Dataset(path, "w", format="NETCDF3_64BIT_OFFSET") as data:
        data.set_fill_off()
        for name, (points, units) in axes.items():
            data.createDimension(name, len(points))
            data.createVariable(name, "f8", (name,)).units = units
        for name in fields:
            data.createVariable(name, "f4", tuple(axes)).units = "km/day"
        for name, (points, _) in axes.items():
            data[name][:] = points
        for name, values in fields.items():
            data[name][:] = np.broadcast_to(values, data[name].shape)


def by_files(folder: Path, scale: int) -> None:
    for day in range(500 * scale):
        write_eddies(folder / f"{day}.nc", range(day, day + 1), 16)


def by_tiles(folder: Path, scale: int) -> None:
    for tile in range(300 * scale):
        write_eddies(folder / f"{tile}.nc", range(4), 16, west=16 * tile)


def by_groups(folder: Path, scale: int) -> None:
    with h5py.File(folder / "f.h5", "w") as data:
        for step in range(300 * scale):
            data[f"step_{step}/x"] = data[f"step_{step}/y"] = np.arange(16.0)
            data[f"step_{step}/T"] = np.eye(16)


SERIES = ["statistics", "months", "isolines", "copy", "pathlines", "streamlines"]
WAYS: dict[str, tuple[Callable[[Path, int], None], list[str]]] = {
    "files": (by_files, SERIES),
    "steps": (lambda to, scale: write_eddies(to / "f.nc", range(500 * scale), 16), SERIES),
    "points": (
        lambda to, scale: write_eddies(to / "f.nc", range(8), round(1000 * scale**0.5)),
        SERIES,
    ),
    "tiles": (by_tiles, ["statistics", "copy"]),
    "groups": (by_groups, ["statistics"]),
    "variables": (
        lambda to, scale: write_eddies(to / "f.nc", range(4), 16, copies=300 * scale),
        ["statistics", "copy"],
    ),
}


def data_for(way: str, scale: int) -> Path:
    def write(folder: Path) -> None:
        folder.mkdir(exist_ok=True)
        WAYS[way][0](folder, scale)

    return cached(f"{way}{scale}", write)


def measure(job: str, folder: Path, seeds: int) -> Result:
    with scratch() as out:
        return run_job("growth.py", {"job": job, "folder": folder, "seeds": seeds, "out": out})


def growth() -> Iterator[Figure]:
    cases = [(way, job) for way, (_, jobs) in WAYS.items() for job in jobs]
    for way, job in [*cases, *(("seeds", job) for job in ("streamlines", "pathlines", "ftle"))]:
        small, large = (
            measure(job, data_for("points", 1), 30_000 * scale)
            if way == "seeds"
            else measure(job, data_for(way, scale), 100)
            for scale in (1, 10)
        )
        yield Figure(f"{way}, {job}: seconds at 10x", large["seconds"])
        yield Figure(f"{way}, {job}: MiB at 10x", large["mib"])
        # Caches and sorting make a little more than tenfold of work that is linear.
        time_ratio = large["seconds"] / small["seconds"]
        row = "Time at 10x the variables / at 1x" if way == "variables" else "Time at 10x / at 1x"
        yield Figure(f"{way}, {job}: time", time_ratio, at_most=15, worst_of=row)
        ratio = large["mib"] / max(LEAST_MIB, small["mib"])
        yield Figure(f"{way}, {job}: memory", ratio, at_most=11, worst_of="Memory at 10x / at 1x")


def particles() -> Iterator[Figure]:
    with scratch() as out:
        write_eddies(out / "f.nc", range(3), 16)

        def run(job: str, side: int, budget: int = 0) -> Result:
            spec = {"job": job, "side": side, "budget": budget, "file": out / "f.nc"}
            result = run_job("particles.py", spec)
            require_agreement(job, result["points"], side**2)
            return result

        for job in ("streamlines", "pathlines", "FTLE"):
            few, many, tight = run(job, 500), run(job, 1500), run(job, 1500, 64)
            each = (many["mib"] - few["mib"]) * 2**20 / (1500**2 - 500**2)
            yield Figure(f"{job}: bytes per particle, with the result", each, at_most=200)
            yield Figure(f"{job}: MiB of the result", tight["result_mib"])
            yield Figure(
                f"{job}: budget of 64, peak MiB over idle and the result",
                tight["mib"] - tight["result_mib"],
                at_most=128,
            )


# Assumed, not measured: a parallel file system, and nodes with 16 cores and 64 GiB.
CLUSTER = {
    "format": "sluice profile",
    "version": 1,
    "open_seconds": 5e-3,
    "seek_seconds": 2e-3,
    "rank_bytes_per_second": 5e8,
    "node_bytes_per_second": 2e9,
    "total_bytes_per_second": 5e10,
    "copy_bytes_per_second": 5e9,
    "inflate_bytes_per_second": 7e8,
}


def write_hollow_ocean(folder: Path) -> None:
    """256 files of 3600 x 2400 x 42 floats, whose values take no room."""
    folder.mkdir(exist_ok=True)
    for step in range(256):
        with netCDF4.Dataset(folder / f"{step}.nc", "w", format="NETCDF3_64BIT_OFFSET") as data:
            data.set_fill_off()
            for name, size in {"z": 42, "y": 2400, "x": 3600}.items():
                data.createDimension(name, size)
            data.createVariable("SALT", "f4", ("z", "y", "x"))


def predictions() -> Iterator[Figure]:
    folder = cached("hollow", write_hollow_ocean)
    with scratch() as out:
        (out / "profile").write_text(json.dumps(CLUSTER))
        for ranks in (2048, 16_384):
            for job in ("statistics", "contour"):
                command = [PROGRAMS / "sluice", "plan", folder, "--json", "--job", job]
                command += ["--ranks", str(ranks), "--profile", out / "profile"]
                command += ["--ranks-per-node=16", "--cores-per-node=16", "--memory-budget=1024"]
                start = time.perf_counter()
                plan = json.loads(subprocess.check_output(list(map(str, command))))
                yield Figure(f"{ranks} ranks, {job}: seconds to plan", time.perf_counter() - start)
                seconds = {
                    each["compartment_size"]: each["predicted_seconds"] for each in plan["sizes"]
                }
                for size in sorted({plan["best"], ranks}):
                    name = f"{ranks} ranks, {job}, compartments of {size}"
                    yield Figure(name, seconds[size], shown=True)
