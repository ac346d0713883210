"""Writes a made-up channel flow to try Sluice on: python3 make_channel.py FOLDER

Twelve files, each with one step of the velocity between two walls. It looks turbulent, but it is a
sum of random waves, and no solution of the Navier-Stokes equations.
"""

import argparse
from pathlib import Path

import netCDF4
import numpy as np
from numpy.typing import NDArray

AXES = {
    "z": np.linspace(0, np.pi, 48, endpoint=False),
    "y": np.sin(np.linspace(-1.3, 1.3, 49)) / np.sin(1.3),
    "x": np.linspace(0, 2 * np.pi, 96, endpoint=False),
}


def velocity(time: float) -> list[NDArray[np.float64]]:
    """A mean profile, and the curl of waves that drift with it and vanish at the walls."""
    z, y, x = np.meshgrid(*AXES.values(), indexing="ij", sparse=True)
    random = np.random.default_rng(1)
    potential = np.zeros((3, z.size, y.size, x.size))
    for _ in range(40):
        kx, ky, kz = random.integers(1, 5), random.uniform(-7, 7), 2 * random.integers(-3, 4)
        wave = np.sin(kx * (x - 0.8 * time) + ky * y + kz * z + random.uniform(0, 2 * np.pi))
        potential += random.normal(size=(3, 1, 1, 1)) * wave / (kx**2 + ky**2 + kz**2)
    a, b, c = (np.gradient(0.35 * (1 - y**2) ** 2 * each, *AXES.values()) for each in potential)
    return [1 - y**6 + c[1] - b[0], a[0] - c[2], b[2] - a[1]]


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("folder", type=Path)
folder = parser.parse_args().folder
folder.mkdir(parents=True, exist_ok=True)
for step in range(12):
    with netCDF4.Dataset(folder / f"flow_{step:02}.nc", "w") as file:
        for name, points in ({"time": np.array([0.65 * step])} | AXES).items():
            file.createDimension(name, len(points))
            file.createVariable(name, "f8", name)[:] = points
        for name, values in zip("uvw", velocity(0.65 * step), strict=True):
            file.createVariable(name, "f4", ("time", *AXES))[0] = values
