"""Writes the benchmarks' inputs, once."""

from collections.abc import Callable
from pathlib import Path

import netCDF4
import numpy as np

from Benchmarks.harness import WORK
from Data.flows import TORUS_RADIUS, Array, Flow, abc, torus, write_flow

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


def export_raw(source: Path, seeds: Array, folder: Path) -> None:
    """For peers that read no NetCDF."""
    with netCDF4.Dataset(source) as data:
        data.set_auto_mask(False)
        data["x"][:].astype(np.float32).tofile(folder / "axis")
        np.stack([data[name][:] for name in "uvw"], axis=-1).tofile(folder / "vectors")
    seeds.astype(np.float32).tofile(folder / "seeds")
