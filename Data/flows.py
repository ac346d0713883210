"""Flows with known formulas, for the samples, tests and benchmarks."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import netCDF4
import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Components = tuple[Array, Array, Array]
Flow = Callable[[Array, Array, Array], Components]
TORUS_RADIUS = 0.6


def abc(x: Array, y: Array, z: Array) -> Components:
    """The Arnold-Beltrami-Childress flow, of period 2 pi. It equals its own curl."""
    a, b, c = np.sqrt(3), np.sqrt(2), 1
    return (
        a * np.sin(z) + c * np.cos(y),
        b * np.sin(x) + a * np.cos(z),
        c * np.sin(y) + b * np.cos(x),
    )


def rotation(x: Array, y: Array, z: Array) -> Components:
    """One radian per unit of time about the z axis."""
    return -y, x, 0 * z


def torus(x: Array, y: Array, z: Array) -> Components:
    """A tokamak-like field: lines circle the z axis in 2 pi, and wind about a ring."""
    radius = np.maximum(np.hypot(x, y), 1e-9)
    out = radius - TORUS_RADIUS
    twist = 1 / (1.1 + 20 * (out**2 + z**2))
    return -y - twist * z * x / radius, x - twist * z * y / radius, twist * out


def jet(x: Array, y: Array, z: Array, meander: float = 1) -> Components:
    """In the unit cube: it runs along x, fastest in its core, and meanders in y and z."""
    sway, heave = meander * 0.1 * np.sin(3 * np.pi * x), meander * 0.04 * np.sin(2 * np.pi * x + 1)
    speed = 0.2 + np.exp(-((y - 0.5 - sway) ** 2 + (z - 0.5 - heave) ** 2) / 0.04)
    return (
        speed,
        speed * meander * 0.3 * np.pi * np.cos(3 * np.pi * x),
        speed * meander * 0.08 * np.pi * np.cos(2 * np.pi * x + 1),
    )


def double_gyre(x: Array, y: Array, time: float) -> tuple[Array, Array]:
    """On [0, 2] by [0, 1], with the period 10, as Shadden, Lekien and Marsden have it."""
    sway = 0.25 * np.sin(2 * np.pi * time / 10)
    f = sway * x**2 + (1 - 2 * sway) * x
    return (
        -0.1 * np.pi * np.sin(np.pi * f) * np.cos(np.pi * y),
        0.1 * np.pi * np.cos(np.pi * f) * np.sin(np.pi * y) * (2 * sway * x + 1 - 2 * sway),
    )


def write_flow(
    path: Path,
    flow: Flow,
    x: Array,
    y: Array,
    z: Array,
    dtype: str = "f4",
    form: Any = "NETCDF3_64BIT_OFFSET",
    **storage: Any,
) -> Path:
    """Write `u`, `v` and `w` on a grid, a layer at a time."""
    with netCDF4.Dataset(path, "w", format=form) as data:
        data.set_fill_off()
        for name, points in zip("xyz", (x, y, z), strict=True):
            data.createDimension(name, len(points))
            data.createVariable(name, "f8", (name,))[:] = points
        fields = [data.createVariable(name, dtype, tuple("zyx"), **storage) for name in "uvw"]
        for k, level in enumerate(z):
            for variable, values in zip(fields, flow(x[None], y[:, None], level), strict=True):
                variable[k] = np.broadcast_to(values, (len(y), len(x)))
    return path
