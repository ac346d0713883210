"""The reader and the block I/O library, on slow storage."""

import json
import subprocess
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import netCDF4
import numpy as np

from Benchmarks import workloads
from Benchmarks.harness import (
    PROGRAMS,
    WORK,
    Figure,
    Result,
    launcher,
    median,
    require_agreement,
    run_job,
    slow,
)

RANKS = 4


def read(folder: Path, cache: str, steps: bool, stock: bool = False) -> Result:
    with slow(folder) as mount:
        result = run_job(
            "read.py", {"folder": mount.path, "cache": cache, "read": steps, "stock": stock}, RANKS
        )
    return result | mount.counts


def read_anew(folder: Path, stock: bool) -> Result:
    with tempfile.TemporaryDirectory(dir=WORK) as cache:
        return read(folder, cache, steps=True, stock=stock)


def parallel_dd(folder: Path) -> float:
    def copy(path: Path) -> None:
        subprocess.run(["dd", f"if={path}", "of=/dev/null", "bs=4M", "status=none"], check=True)

    with slow(folder) as mount, ThreadPoolExecutor(RANKS) as pool:
        start = time.perf_counter()
        list(pool.map(copy, sorted(mount.path.iterdir())))
        return time.perf_counter() - start


def section_of(path: Path) -> Any:
    """The one that jobs/read.py samples, with 0 for land."""
    with netCDF4.Dataset(path) as data:
        return data["SALT"][0, :, 10:200:10, 100].filled(0)


def ocean() -> Iterator[Figure]:
    for name, compressed in (("NetCDF-3", False), ("NetCDF-4", True)):
        folder = workloads.ocean_folder(compressed)
        paths = sorted(folder.iterdir())
        size, expected = (
            sum(path.stat().st_size for path in paths),
            np.array([section_of(path) for path in paths]),
        )
        dd = parallel_dd(folder)
        yield Figure(f"{name}: MB", size / 1e6)
        yield Figure(f"{name}: dd, seconds", dd)
        for who, stock in (("Sluice", False), ("ParaView", True)):
            result = median([read_anew(folder, stock) for _ in range(1 if stock else 3)], "seconds")
            # Sluice's z points up.
            require_agreement(
                who, np.nan_to_num(result["samples"]), expected if stock else expected[:, ::-1]
            )
            for what, value, most in (
                ("bytes / files", result["bytes"] / size, 1.05),
                ("seeks per file", result["seeks"] / len(paths), 30),
                ("time / dd", result["seconds"] / dd, 1.15 if compressed else 1.3),
            ):
                yield Figure(
                    f"{name}: {who}, {what}", value, at_most=None if stock else most, shown=True
                )


def many() -> Iterator[Figure]:
    folder, results = workloads.small_files(512), {}
    for way in ("once", "each", "alone"):
        with slow(folder) as mount:
            command = [
                *launcher(8),
                str(PROGRAMS / "ManyBlocks"),
                way,
                *sorted(map(str, mount.path.iterdir())),
            ]
            results[way] = json.loads(subprocess.check_output(command, timeout=1800))
        require_agreement(way, results[way]["checksum"], results["once"]["checksum"])
    once = results["once"]["seconds"]
    yield Figure("One collective call, seconds", once)
    yield Figure("One call per file / one call", results["each"]["seconds"] / once, at_least=3)
    yield Figure("Independent reads / one call", results["alone"]["seconds"] / once, at_least=10)


def opening() -> Iterator[Figure]:
    count = 1000
    for name, form in (("NetCDF-3", "NETCDF3_64BIT_OFFSET"), ("NetCDF-4", "NETCDF4")):
        folder = workloads.small_files(count, form)
        with tempfile.TemporaryDirectory(dir=WORK) as cache:
            for run, most in (("first", 4), ("indexed", 0)):
                result = read(folder, cache, steps=False)
                require_agreement(run, result["times"], (np.arange(count) + 0.5) * 365 / 12)
                yield Figure(f"{name}: {run}, seconds", result["seconds"], shown=True)
                yield Figure(
                    f"{name}: {run}, opens per file",
                    result["opens"] / count,
                    at_most=most,
                    worst_of=f"Opens per file, {run}",
                )
