"""Writes the benchmarks' inputs, once."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import netCDF4
import numpy as np

from Benchmarks.harness import WORK
from Data.flows import TORUS_RADIUS, Array, Components, Flow, abc, jet, torus, write_flow

EDGE = 8 * np.pi


def cached(name: str, write: Callable[[Path], object]) -> Path:
    """The file or folder `name`, which `write` makes if it is not there."""
    path = WORK / "data" / name
    if not path.exists():
        draft = path.with_name(name + ".part")
        draft.parent.mkdir(parents=True, exist_ok=True)
        write(draft)
        draft.rename(path)
    return path


def cube(name: str, flow: Flow, axis: Array) -> Path:
    return cached(name, lambda path: write_flow(path, flow, axis, axis, axis))


def abc_file(points: int = 256) -> Path:
    return cube(f"abc{points}.nc", abc, np.linspace(0, EDGE, points))


def stretched_file() -> Path:
    """Cells range from 0.6 to 1.4 times the uniform size."""
    even = np.linspace(0, EDGE, 256)
    return cube("stretched.nc", abc, even + 1.6 * np.sin(even / 4))


def torus_file() -> Path:
    return cube("torus.nc", torus, np.linspace(-1, 1, 256))


def jet_file() -> Path:
    return cube("jet.nc", jet, np.linspace(0, 1, 256))


def gentle_jet_file() -> Path:
    return cube("gentle-jet.nc", lambda x, y, z: jet(x, y, z, 0.25), np.linspace(0, 1, 256))


def box_seeds(edge: float) -> Array:
    """10,000 in a central box, rounded to the single precision that peers hold them in."""
    seeds = EDGE / 2 + np.random.default_rng(1).uniform(-edge / 2, edge / 2, (10_000, 3))
    return seeds.astype(np.float32).astype(np.float64)


def torus_seeds() -> Array:
    """2,000 on one poloidal section."""
    random = np.random.default_rng(2)
    radius, angle = 0.3 * np.sqrt(random.random(2000)), random.uniform(0, 2 * np.pi, 2000)
    return np.column_stack(
        [TORUS_RADIUS + radius * np.cos(angle), 0 * angle, radius * np.sin(angle)]
    )


def write_step(
    path: Path, day: float, values: Any, form: Any = "NETCDF3_64BIT_OFFSET", **storage: Any
) -> None:
    """One CF file with one step of `SALT`."""
    axes: dict[str, tuple[Any, str]] = {
        "time": ([day], "days since 0001-01-01"),
        "depth": (5 * np.arange(1, values.shape[0] + 1) ** 2, "m"),
        "lat": (np.linspace(-80, 80, values.shape[1]), "degrees_north"),
        "lon": (np.linspace(0, 360, values.shape[2], endpoint=False), "degrees_east"),
    }
    with netCDF4.Dataset(path, "w", format=form) as data:
        for name, (points, units) in axes.items():
            data.createDimension(name, None if name == "time" else len(points))
            data.createVariable(name, "f8", (name,)).units = units
            data[name][:] = points
        data["time"].calendar = "noleap"
        data.createVariable("SALT", "f4", tuple(axes), fill_value=1e20, **storage)[0] = values


def salinity(month: int) -> Any:
    """720 x 480 x 20, of which 29% is land."""
    z, y = np.linspace(0, 1, 20)[:, None, None], np.linspace(-1, 1, 480)[:, None]
    x = np.linspace(0, 2 * np.pi, 720)
    relief = np.sin(3 * x) * np.cos(4 * y) + 0.5 * np.sin(7 * x + 5 * y) + z
    eddies = 0.002 * np.random.default_rng(month).normal(size=relief.shape)
    values = 35 + np.cos(3 * y) * (1 - z) + 0.3 * np.sin(5 * x + month * np.pi / 6) + eddies
    return np.where(relief > np.quantile(relief, 0.71), 1e20, values).astype("f4")


def series(name: str, count: int, values: Callable[[int], Any], **storage: Any) -> Path:
    def write(folder: Path) -> None:
        folder.mkdir(exist_ok=True)
        for i in range(count):
            write_step(folder / f"{i:04}.nc", (i + 0.5) * 365 / 12, values(i), **storage)

    return cached(name, write)


def ocean_folder(compressed: bool) -> Path:
    if not compressed:
        return series("ocean3", 36, salinity)
    return series(
        "ocean4", 36, salinity, form="NETCDF4", zlib=True, complevel=1, chunksizes=(1, 5, 240, 360)
    )


def one_chunk_steps() -> Path:
    return series("one-chunk", 2, salinity, form="NETCDF4", chunksizes=(1, 20, 480, 720))


def large_steps() -> Path:
    """The ABC flow on 512 x 512 x 512 points, and a second later the same at twice the speed."""

    def twice(x: Array, y: Array, z: Array) -> Components:
        u, v, w = abc(x, y, z)
        return 2 * u, 2 * v, 2 * w

    def write(folder: Path) -> None:
        folder.mkdir(exist_ok=True)
        axis = np.linspace(0, EDGE, 512)
        for step, flow in enumerate((abc, twice)):
            write_flow(folder / f"{step}.nc", flow, axis, axis, axis)

    return cached("large-steps", write)


def small_files(count: int, form: str = "NETCDF3_64BIT_OFFSET") -> Path:
    """One step of 32 x 32 x 32 in each."""
    return series(
        f"small{count}{form}",
        count,
        lambda i: np.random.default_rng(i).random((32, 32, 32), np.float32),
        form=form,
    )


def drift_folder() -> Path:
    """31 days of eddies that travel west, on 720 x 321 x 10; one file per variable and day."""
    axes: dict[str, tuple[Any, str]] = {
        "depth": (np.linspace(0, 1, 10) ** 1.5 * 1000, "m"),
        "lat": (np.linspace(-80, 80, 321), "degrees_north"),
        "lon": (np.arange(720) / 2, "degrees_east"),
    }
    z, y, x = np.meshgrid(*(points for points, _ in axes.values()), indexing="ij", sparse=True)

    def write(folder: Path) -> None:
        folder.mkdir(exist_ok=True)
        for day in range(31):
            east, north = np.radians(24 * (x + 0.1 * day)), np.radians(24 * y)
            speed = 0.5 * np.exp(-z / 1000) * np.cos(np.radians(y))
            for name, values in {
                "u": speed * (0.4 + np.sin(east) * np.cos(north)),
                "v": -speed * np.cos(east) * np.sin(north),
                "w": 5e-5 * np.sin(np.pi * z / 1000) * np.sin(east + north),
            }.items():
                path = folder / f"{name}_{day:02}.nc"
                with netCDF4.Dataset(path, "w", format="NETCDF3_64BIT_OFFSET") as data:
                    every = {"time": ([day], "days since 2000-01-01")} | axes
                    for axis, (points, units) in every.items():
                        data.createDimension(axis, None if axis == "time" else len(points))
                        data.createVariable(axis, "f8", (axis,)).units = units
                        data[axis][:] = points
                    data.createVariable(name, "f4", tuple(every)).units = "m s-1"
                    data[name][0] = values

    return cached("drift", write)


def export_raw(source: Path, seeds: Array, folder: Path) -> None:
    """For peers that read no NetCDF."""
    with netCDF4.Dataset(source) as data:
        data.set_auto_mask(False)
        data["x"][:].astype(np.float32).tofile(folder / "axis")
        np.stack([data[name][:] for name in "uvw"], axis=-1).tofile(folder / "vectors")
    seeds.astype(np.float32).tofile(folder / "seeds")
