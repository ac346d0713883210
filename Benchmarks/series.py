"""Statistics and isosurfaces of a whole series, and the cost model."""

import subprocess
import time
from collections.abc import Iterator
from operator import itemgetter
from pathlib import Path
from statistics import median
from typing import Any

import netCDF4
import numpy as np

from Benchmarks import workloads
from Benchmarks.harness import (
    PROGRAMS,
    Figure,
    Result,
    require_agreement,
    run_job,
    scratch,
    slow,
)
from Benchmarks.reading import parallel_dd

FORMATS = (("NetCDF-3", False), ("NetCDF-4", True))


def warm(folder: Path) -> None:
    for path in folder.iterdir():
        path.read_bytes()


def whole_process(command: list[str | Path], folder: Path) -> float:
    warm(folder)
    np.ones(1 << 27)
    start = time.perf_counter()
    subprocess.run(command, check=True)
    return time.perf_counter() - start


def cdo(operator: str, folder: Path, output: Path, threads: int = 2) -> float:
    options = ["-s", "-P", str(threads), operator, "-select,name=SALT"]
    return whole_process(["cdo", *options, *sorted(folder.iterdir()), output], folder)


def stats_command(folder: Path, output: Path) -> float:
    return whole_process(["sluice", "stats", folder, "--variables=SALT", "-qo", output], folder)


def stored(path: Path, name: str) -> Any:
    with netCDF4.Dataset(path) as data:
        return data[name][0].filled(-1)


def statistics() -> Iterator[Figure]:
    for (name, compressed), most in zip(FORMATS, (1, 1 / 3), strict=True):
        folder, theirs, ours, commands = workloads.ocean_folder(compressed), [], [], []
        for _ in range(5):
            with scratch() as out:
                theirs.append(min(cdo("timmean", folder, out / "cdo.nc", n) for n in (1, 2)))
                warm(folder)
                spec = {"job": "statistics", "folder": folder, "output": out / "a.nc", "warm": True}
                ours.append(run_job("series.py", spec))
                found, expected = (
                    stored(out / "a.nc", "SALT_average"),
                    stored(out / "cdo.nc", "SALT"),
                )
                require_agreement(name, found, expected, 1e-5)
                commands.append(stats_command(folder, out / "b.nc"))
                require_agreement(name, stored(out / "b.nc", "SALT_average"), expected, 1e-5)
        seconds = median(theirs)
        yield Figure(f"{name}: CDO's mean, seconds", seconds)
        for what, key, limit in (("", "elapsed", most), (", written", "written", None)):
            ratio = median(run[key] for run in ours) / seconds
            yield Figure(
                f"{name}: four statistics{what} / CDO's mean", ratio, at_most=limit, shown=True
            )
        ratio = median(commands) / seconds
        yield Figure(
            f"{name}: sluice stats, whole process / CDO's mean", ratio, at_most=1, shown=True
        )


def slow_statistics() -> Iterator[Figure]:
    for name, compressed in FORMATS:
        folder, ratios = workloads.ocean_folder(compressed), []
        for _ in range(3):
            warm(folder)
            dd = parallel_dd(folder)
            with scratch() as out, slow(folder) as mount:
                spec = {"job": "statistics", "folder": mount.path, "output": out / "a.nc"}
                ratios.append(run_job("series.py", spec | {"warm": True})["elapsed"] / dd)
                steps = (stored(path, "SALT") for path in folder.iterdir())
                found = stored(out / "a.nc", "SALT_maximum")
                require_agreement(name, found, np.maximum.reduce(list(steps)))
        yield Figure(f"{name}: dd, seconds", dd)
        yield Figure(f"{name}: four statistics / dd", median(ratios), at_most=1.3)


def surfaces(folder: Path, ranks: int, stock: bool = False, size: int = 0) -> Result:
    with scratch() as out:
        spec = {"job": "contour", "folder": folder, "output": out / "a.pvd"}
        result = run_job("series.py", spec | {"stock": stock, "size": size}, ranks)
        return result | {"points": np.load(out / "a.npy")}


def require_true_surface(ours: Any, theirs: Any) -> None:
    """Each of our points is one of ParaView's, seen from above: it misplaces the levels."""
    found, known = (np.sort(points[:, :2].astype("f8") @ [1, 1e-3]) for points in (ours, theirs))
    nearest = np.clip(np.searchsorted(known, found - 1e-4), 0, len(known) - 1)
    require_agreement("isosurface", found, known[nearest], 2e-4)


def isosurface() -> Iterator[Figure]:
    folder, best = workloads.ocean_folder(False), {}
    for who, stock in (("ParaView", True), ("Sluice", False)):
        runs = []
        for ranks in (1, 2):
            warm(folder)
            runs.append(surfaces(folder, ranks, stock))
            yield Figure(f"{who} on {ranks} ranks, seconds", runs[-1]["elapsed"])
        best[who] = min(runs, key=itemgetter("elapsed"))
    ours, theirs = best["Sluice"], best["ParaView"]
    require_true_surface(ours["points"], theirs["points"])
    yield Figure(
        "ParaView's points / ours", len(theirs["points"]) / len(ours["points"]), shown=True
    )
    yield Figure("ParaView's best / ours", theirs["elapsed"] / ours["elapsed"], at_least=4)


def slow_isosurface() -> Iterator[Figure]:
    folder, requests = workloads.ocean_folder(False), {}
    for ranks in (4, 16):
        runs = []
        for stock in (True, False):
            warm(folder)
            with slow(folder) as mount:
                runs.append(surfaces(mount.path, ranks, stock))
        theirs, ours = runs
        require_true_surface(ours["points"], theirs["points"])
        requests[ranks] = mount.counts["requests"] / len(list(folder.iterdir()))
        yield Figure(f"{ranks} ranks: Sluice, seconds", ours["elapsed"])
        yield Figure(
            f"{ranks} ranks: ParaView / ours", theirs["elapsed"] / ours["elapsed"], at_least=6
        )
        yield Figure(f"{ranks} ranks: requests per file", requests[ranks])
    yield Figure("Requests on 16 ranks / on 4", requests[16] / requests[4], at_most=1)


def score(name: str, folder: Path, job: Result, ranks: int) -> Iterator[Figure]:
    """The predictions for each size of compartment that divides the ranks, after calibrating."""
    with scratch() as out, slow(folder) as mount:
        command = [str(PROGRAMS / "sluice"), "calibrate", str(mount.path)]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        ending = {"contour": "pvd", "copy": "nc"}.get(job["job"])
        spec = job | {"folder": mount.path} | ({"output": out / f"a.{ending}"} if ending else {})
        runs = {}
        for size in (size for size in range(ranks + 1) if ranks % max(size, 1) == 0):
            warm(folder)
            runs[size] = run_job("series.py", spec | {"size": size}, ranks)
    chosen = runs.pop(0)
    for size, run in runs.items():
        yield Figure(f"{name}, size {size}: seconds", run["seconds"])
        yield Figure(f"{name}, size {size}: predicted", run["predicted_seconds"])
        error = abs(run["predicted_seconds"] / run["seconds"] - 1)
        yield Figure(
            f"{name}, size {size}: error",
            error,
            at_most=0.3,
            worst_of="Error of the predicted time",
        )
    size = chosen["compartment_size"]
    yield Figure(
        f"{name}: its choice, {size} / the best",
        runs.get(size, chosen)["seconds"] / min(run["seconds"] for run in runs.values()),
        at_most=1.1,
        worst_of="Time of the chosen size / of the best",
    )


def model() -> Iterator[Figure]:
    """Its constants were fitted to jobs on `ocean` with 4 ranks, not to these."""
    jobs: list[dict[str, Any]] = [
        {"job": "statistics"},
        {"job": "contour", "contour": ("u", 0.1)},
        {"job": "copy"},
    ]
    for job in jobs:
        yield from score(job["job"], workloads.drift_folder(), job, 3)
    yield from score("NetCDF-4, copy", workloads.ocean_folder(True), {"job": "copy"}, 2)
