"""Tracing by fluxes beside Parcels and OceanTracker: its speed, and its ends on real C-grids."""

import os
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import netCDF4
import numpy as np
import xarray

from Benchmarks import workloads
from Benchmarks.drift import CORPUS, DAY, HOUR, single, sluice
from Benchmarks.harness import WORK, Figure, Result, median, require_agreement, run_job
from Data.flows import Array
from Data.shelf import Shelf, between

# OceanTracker takes the levels to be evenly spaced.
SHELF = Shelf(400, 300, 30, degrees=0.01, tide=0.5, stretched=False)
STEP, DURATION = 900, 47 * HOUR
# On the real grids.
STEPS = 800


def peer(name: str, job: str, spec: Result) -> Result | None:
    variable = f"SLUICE_BENCH_{name.upper()}"
    if not (python := os.environ.get(variable)):
        print(f"  {name} is left out: {variable} does not name a Python that has it.")
        return None
    return run_job(job, spec, program=[python])


def write_shelf(folder: Path) -> None:
    folder.mkdir(exist_ok=True)
    for first in range(0, 48, 6):
        hours = first + np.arange(6)
        SHELF.write(folder / f"his_{first:02}.nc", HOUR * hours, ("u", "v", "w", "omega"))


def shelf() -> Iterator[Figure]:
    folder = workloads.cached("shelf", write_shelf)
    random = np.random.default_rng(5)
    cells = random.choice(np.argwhere(SHELF.sea), 100_000)
    j, i = (cells + random.uniform(-0.49, 0.49, cells.shape)).T
    s = random.uniform(-0.95, -0.05, len(cells))
    z = SHELF.height(s, SHELF.depth[tuple(cells.T)], SHELF.surface(0)[tuple(cells.T)])
    lon, lat = SHELF.lon[0] + SHELF.degrees * i, SHELF.lat[0] + SHELF.degrees * j
    seeds = single(np.column_stack([lon, lat, z]))
    ours = median([sluice(folder, seeds, {}, {"TimeStep": STEP}, threads=1) for _ in range(3)])
    ends = np.array(ours["ends"])
    yield Figure("Sluice, CPU seconds", ours["cpu_seconds"], shown=True)
    yield Figure("Particles that last", np.isfinite(ends[:, 0]).mean(), at_least=1)
    yield Figure("Cells moved, median", cells_apart(ends, seeds))

    span = {"step": STEP, "duration": DURATION}
    on_levels = np.column_stack([seeds[:, :2], s])
    runs: tuple[tuple[str, str, Result, Array, int], ...] = (
        ("Parcels", "cgrid_parcels.py", {"files": sorted(folder.iterdir())}, on_levels, 20),
        ("OceanTracker", "oceantracker_paths.py", {"folder": folder}, seeds, 3),
    )
    for name, job, source, starts, target in runs:
        if theirs := peer(name, job, span | source | {"seeds": starts.ravel().tolist()}):
            apart = cells_apart(ends, np.array(theirs["ends"]))
            # The schemes differ, so the ends agree only to a share of the way.
            require_agreement(name, apart, 0, 0.02 * cells_apart(ends, seeds))
            yield Figure(f"{name} {theirs['version']}, CPU seconds", theirs["cpu_seconds"])
            yield Figure(f"Cells from {name}, median", apart, shown=True)
            ratio = theirs["cpu_seconds"] / ours["cpu_seconds"]
            yield Figure(f"Sluice / {name}", ratio, at_least=target)


def cells_apart(first: Array, second: Array) -> float:
    return float(np.nanmedian(np.hypot(*(first - second)[:, :2].T)) / SHELF.degrees)


def compare(
    name: str, path: Path, components: list[str], level: float, seconds: Array, *grid: Any
) -> Iterator[Figure]:
    """`grid` has the corners' longitudes and latitudes, and u and v of a level, in ROMS's order."""
    lon, lat, u, v = (np.nan_to_num(xarray.DataArray(each).values.astype("f8")) for each in grid)
    random = np.random.default_rng(4)
    wet = np.argwhere((u[-1, 1:-1, 1:] != 0) | (u[-1, 1:-1, :-1] != 0))
    (j, i), (y, x) = random.choice(wet, 2000).T, random.uniform(0.02, 0.98, (2, 2000))
    places = [
        (each[j, i] * (1 - x) + each[j, i + 1] * x) * (1 - y)
        + (each[j + 1, i] * (1 - x) + each[j + 1, i + 1] * x) * y
        for each in (lon, lat)
    ]
    seeds = single(np.column_stack([*places, 0 * x + level]))
    duration = float(seconds[-1] - seconds[0])
    # Parcels knows no thickness of a level, so neither program is told it.
    reader = {"VerticalCoordinate": "Levels", "VectorComponents": components}
    step = duration / STEPS
    tracer = {"TimeStep": step} | ({"StartTime": 0, "EndTime": duration} if len(u) == 1 else {})
    ours = np.array(sluice(path, seeds, reader, tracer, warm=False)["ends"])
    times = np.datetime64("2000-01-01", "ns") + (seconds - seconds[0]).astype("m8[s]")
    fields = {
        "u": (
            ("ocean_time", "s_rho", "eta_rho", "xi_u"),
            np.resize(u, (len(times), 1, *u.shape[1:])),
        ),
        "v": (
            ("ocean_time", "s_rho", "eta_v", "xi_rho"),
            np.resize(v, (len(times), 1, *v.shape[1:])),
        ),
        "lon_psi": (("eta_v", "xi_u"), lon),
        "lat_psi": (("eta_v", "xi_u"), lat),
    }
    with tempfile.TemporaryDirectory(dir=WORK) as folder:
        file = Path(folder, "level.nc")
        xarray.Dataset(fields, {"ocean_time": times, "s_w": [-1.0, 0]}).to_netcdf(file)
        starts = (seeds * [1, 1, 0] - [0, 0, 0.5]).ravel().tolist()
        spec = {"files": [file], "seeds": starts, "step": step, "duration": duration}
        theirs = peer("Parcels", "cgrid_parcels.py", spec)
    if theirs:
        cell = np.hypot(np.diff(lon, axis=0), np.diff(lat, axis=0)).mean()
        apart = np.hypot(*(ours - theirs["ends"])[:, :2].T) / cell
        moved = np.hypot(*(ours - seeds)[:, :2].T) / cell
        yield Figure(f"{name}: particles that last in both", np.isfinite(apart).mean())
        yield Figure(f"{name}: cells moved, median", float(np.nanmedian(moved)))
        yield Figure(f"{name}: cells from Parcels, median", float(np.nanmedian(apart)), shown=True)
        most = float(np.nanpercentile(apart, 99))
        yield Figure(f"{name}: cells from Parcels, 99th percentile", most, at_most=0.05)


def c_grids() -> Iterator[Figure]:
    if not CORPUS.exists():
        print("  Left out: the corpus of real data is not here.")
        return
    for name, path, clock in (
        ("Benguela", CORPUS / "croco_benguela/croco_his.nc", "time"),
        ("Doppio", CORPUS / "roms_doppio/ROMS3D_00.nc", "ocean_time"),
    ):
        with netCDF4.Dataset(path) as data:
            corners = (between(between(data[f"{each}_rho"][:], 0), 1) for each in ("lon", "lat"))
            seconds: Array = data[clock][:].data * (HOUR if "hours" in data[clock].units else 1)
            grid = *corners, data["u"][:, -1], data["v"][:, -1]
            yield from compare(name, path, ["u", "v"], float(data["s_rho"][-1]), seconds, *grid)
    folder = CORPUS / "nemo_gyre"

    def stored(pattern: str, name: str) -> Any:
        with netCDF4.Dataset(next(folder.glob(pattern))) as data:
            return data[name][:]

    # ROMS has no face after the last centre. Parcels gets a row and a column of land more, since it
    # takes the last cells' far faces from their near ones.
    yield from compare(
        "Gyre",
        folder,
        ["uoce", "voce"],
        -float(stored("*_U.nc", "depthu")[0]),
        np.linspace(0, 60 * DAY, 2),
        *(stored("mesh*", each)[0] for each in ("glamf", "gphif")),
        np.pad(stored("*_U.nc", "uoce")[:, 0], ((0, 0), (0, 1), (0, 0))),
        np.pad(stored("*_V.nc", "voce")[:, 0], ((0, 0), (0, 0), (0, 1))),
    )
