"""The path tracer beside Parcels: its speed, its memory, and its ends on real currents."""

import os
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import netCDF4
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
from Benchmarks.tracing import rate
from Data.flows import Array

HOUR, DAY = 3600, 86_400
HOURLY = {"IntegratorType": "Runge-Kutta 4", "TimeStep": HOUR, "Record": "End Points"}
CORPUS = SOURCE.parents[1] / "shared/corpus"


def sluice(
    path: Path,
    seeds: Array,
    reader: Result,
    tracer: Result,
    ranks: int = 1,
    warm: bool = True,
    threads: int = 0,
) -> Result:
    spec = {"files": [path], "seeds": seeds.ravel().tolist(), "reader": reader, "warm": warm}
    with tempfile.TemporaryDirectory(dir=WORK) as cache:
        spec["reader"] = reader | {"CacheDirectory": cache}
        return run_job("drift.py", spec | {"tracer": HOURLY | tracer}, ranks, threads)


def parcels(files: list[Path], seeds: Array, days: float, spherical: bool) -> Result | None:
    if not (python := os.environ.get("SLUICE_BENCH_PARCELS")):
        print("  Parcels is left out: SLUICE_BENCH_PARCELS does not name a Python that has it.")
        return None
    spec = {"files": files, "seeds": seeds.ravel().tolist(), "spherical": spherical}
    return run_job(
        "drift_parcels.py", spec | {"step": HOUR, "duration": days * DAY}, program=[python]
    )


def single(seeds: Array) -> Array:
    """ParaView's sources hold points in single precision."""
    return seeds.astype(np.float32).astype(np.float64)


def drift() -> Iterator[Figure]:
    folder = workloads.drift_folder()
    size = sum(path.stat().st_size for path in folder.iterdir())
    random = np.random.default_rng(3)
    seeds = single(random.uniform([0, -70, -800], [360, 70, -100], (10_000, 3)))
    ours = median([sluice(folder, seeds, {}, {}) for _ in range(3)])
    yield Figure("Sluice, M steps per CPU second", rate(ours), shown=True)
    yield Figure("Sluice, seconds", ours["seconds"])
    yield Figure("Source bytes / files", ours["source_bytes"] / size)
    lines = sluice(folder, seeds, {}, {"Record": "Lines"})
    require_agreement("Lines", lines["ends"], ours["ends"])
    yield Figure("Sluice keeping every point, M steps per CPU second", rate(lines), shown=True)
    tight = sluice(folder, seeds, {"MemoryBudget": 80}, {}, warm=False)
    require_agreement("A budget of three steps", tight["ends"], ours["ends"])
    yield Figure("Budget of three steps, M steps per CPU second", rate(tight))
    yield Figure("Budget of three steps, peak MiB over idle", tight["added_mib"], at_most=80 + 64)
    for fetching in ("Collective", "On Demand"):
        with slow(folder) as mount:
            far = sluice(mount.path, seeds, {}, {"Fetching": fetching}, ranks=4)
        require_agreement(fetching, far["ends"], ours["ends"])
        yield Figure(f"Slow, 4 ranks, {fetching}: seconds", far["seconds"], shown=True)
        yield Figure(f"Slow, 4 ranks, {fetching}: source bytes / files", far["source_bytes"] / size)

    if peer := parcels(sorted(folder.iterdir()), seeds, 30, spherical=True):
        # It does not wrap, so only particles that stay clear of the seam are compared.
        clear = np.abs(seeds[:, 0] - 180) < 155
        ends = np.array([ours["ends"], peer["ends"]])
        require_agreement("Parcels", ends[0, clear], ends[1, clear], 1e-6)
        # Those that it loses there count in full, in its favour.
        peer["steps"] = ours["steps"]
        yield Figure(f"Parcels {peer['version']}, M steps per CPU second", rate(peer))
        yield Figure("Sluice / Parcels", rate(ours) / rate(peer), at_least=80)


def write_level(path: Path, seconds: Any, x: Any, y: Any, u: Any, v: Any) -> None:
    """One level in m/s, with land at rest, as Parcels takes it."""
    with netCDF4.Dataset(path, "w") as data:
        for name, size in zip(("time", "lat", "lon"), u.shape, strict=True):
            data.createDimension(name, size)
        data.createVariable("time", "f8", ("time",)).units = "seconds since 2000-01-01"
        data["time"][:] = seconds
        data.createVariable("lon", "f8", ("lon",))[:] = x
        data.createVariable("lat", "f8", ("lat",))[:] = y
        for name, values in (("u", u), ("v", v)):
            data.createVariable(name, "f8", ("time", "lat", "lon"))[:] = values.filled(0)


def compare(
    name: str, path: Path, level: float, spherical: bool, seconds: Any, *field: Any
) -> Iterator[Figure]:
    """`field` is x, y, u and v at that level, read with netCDF4. Flat axes are in km."""
    x, y, u, _ = field
    scale = 1 if spherical else 1000
    wet = np.argwhere(u[-1].filled(0)[1:-1, 1:-1] != 0) + 1
    random = np.random.default_rng(4)
    j, i = (random.choice(wet, 2000) + random.uniform(-0.5, 0.5, (2000, 2))).T
    columns = [np.interp(at, np.arange(len(axis)), axis) for at, axis in ((i, x), (j, y))]
    seeds = single(np.column_stack([*columns, 0 * i + level]))
    # Parcels takes a map as flat.
    tracer = {"InvalidValues": "Zero", "Interpolation": "Linear", "MapFactor": 0}
    ours = np.array(
        sluice(path, seeds, {"VerticalCoordinate": "Levels"}, tracer, warm=False)["ends"]
    )
    with tempfile.TemporaryDirectory(dir=WORK) as folder:
        level_file = Path(folder, "level.nc")
        write_level(level_file, seconds - seconds[0], scale * x, scale * y, *field[2:])
        days = (seconds[-1] - seconds[0]) / DAY
        peer = parcels([level_file], seeds * [scale, scale, 0], days, spherical)
    if peer:
        cell = [np.diff(x).mean(), np.diff(y).mean()]
        apart = np.hypot(*((ours[:, :2] - np.array(peer["ends"])[:, :2] / scale) / cell).T)
        both = np.isfinite(apart)
        moved = np.hypot(*((ours - seeds)[both, :2] / cell).T)
        yield Figure(f"{name}: particles that last in both", both.mean(), at_least=0.8)
        yield Figure(f"{name}: cells moved, median", float(np.median(moved)))
        yield Figure(f"{name}: cells from Parcels, median", float(np.median(apart[both])))
        yield Figure(f"{name}: cells from Parcels, most", apart[both].max(), at_most=0.05)


def currents() -> Iterator[Figure]:
    arctic = CORPUS / "arctic20_ocean/Arctic20_1to5Feb_2016.nc"
    croco = CORPUS / "croco_benguela/croco_his.nc"
    if not arctic.exists():
        print("  Left out: the corpus of real data is not here.")
        return
    with netCDF4.Dataset(arctic) as data:
        axes = [np.array(data[name][:], "f8") for name in ("time", "X", "Y")]
        level = -float(data["depth"][2])
        yield from compare("Arctic", arctic, level, False, *axes, data["u"][:, 2], data["v"][:, 2])
    with netCDF4.Dataset(croco) as data:
        # Its columns lie on meridians and parallels, so Parcels can take it as rectilinear.
        axes = [
            np.array(each, "f8")
            for each in (data["time"][:], data["lon_rho"][0], data["lat_rho"][:, 0])
        ]
        u = data["u"][:, -1].take(range(-1, len(axes[1])), axis=2, mode="clip")
        v = data["v"][:, -1].take(range(-1, len(axes[2])), axis=1, mode="clip")
        centred = (u[..., 1:] + u[..., :-1]) / 2, (v[:, 1:] + v[:, :-1]) / 2
        yield from compare("Benguela", croco, float(data["s_rho"][-1]), True, *axes, *centred)
