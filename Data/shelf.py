"""A made-up shelf sea on a ROMS grid, for the manual, the tests and the benchmarks.

It is a closed basin with two islands and a slope. The transports come from a stream function that
is 0 on all coasts, so no water is lost or made, and the flow is known exactly.
"""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import netCDF4
import numpy as np

from Data.flows import Array

RADIUS = 6_371_000.0
EPOCH = "2001-01-01"
CRITICAL_DEPTH, THETA_S, THETA_B = 10.0, 3.0, 0.5


def between(values: Array, axis: int) -> Array:
    """The means of neighbours."""
    ahead = np.moveaxis(values, axis, 0)
    return np.moveaxis((ahead[1:] + ahead[:-1]) / 2, 0, axis)


@dataclass
class Shelf:
    """`speed` is about that of the fastest current, in m/s, and `tide` the surface's rise in m.

    If `layered`, each level carries the same share of the transport everywhere, so that no water
    crosses the levels and the stream function holds on each. If not `stretched`, the levels of a
    column are equally thick.
    """

    columns: int = 80
    rows: int = 60
    levels: int = 10
    degrees: float = 0.02
    speed: float = 0.4
    tide: float = 0.0
    meander: float = 0.3
    layered: bool = False
    stretched: bool = True

    @cached_property
    def lon(self) -> Array:
        return -70 + self.degrees * np.arange(self.columns, dtype=float)

    @cached_property
    def lat(self) -> Array:
        return 42 + self.degrees * np.arange(self.rows, dtype=float)

    def shares(self, i: Array, j: Array) -> tuple[Array, Array]:
        """How far across the basin some indices are, as (row, column) arrays."""
        return i[None] / (self.columns - 1), j[:, None] / (self.rows - 1)

    def offshore(self, x: Array, y: Array) -> Array:
        """About the distance from the nearest coast, in shares of the basin; negative on land."""
        west = x - 0.05 - 0.03 * np.sin(9 * y)
        rim = np.minimum(np.minimum(west, 0.98 - x), np.minimum(y - 0.025, 0.975 - y))
        islands = np.hypot(x - 0.35, y - 0.3) - 0.07, np.hypot(x - 0.6, y - 0.7) - 0.09
        return np.array(np.minimum(rim, np.minimum(*islands)))

    @cached_property
    def centres(self) -> tuple[Array, Array]:
        return self.shares(np.arange(self.columns, dtype=float), np.arange(self.rows, dtype=float))

    @cached_property
    def sea(self) -> Any:
        return self.offshore(*self.centres) > 0

    @cached_property
    def depth(self) -> Array:
        x, y = self.centres
        return np.array(110 + 80 * np.tanh(4 * (x - 0.55)) + 10 * np.sin(5 * y))

    def s(self, faces: bool) -> Array:
        return (np.arange(self.levels + faces) + (0 if faces else 0.5)) / self.levels - 1

    def surface(self, seconds: float) -> Array:
        x, _ = self.centres
        rise = self.tide * np.sin(2 * np.pi * seconds / 44_712 + x) + 0 * self.depth
        return np.where(self.sea, rise, 0.0)

    def stretching(self, s: Array) -> Array:
        """ROMS's Vstretching 4."""
        surface = (1 - np.cosh(THETA_S * s)) / (np.cosh(THETA_S) - 1)
        return np.array(np.expm1(THETA_B * surface) / -np.expm1(-THETA_B)) if self.stretched else s

    def height(self, s: Array, depth: Array, zeta: Array) -> Array:
        """By Vtransform 2."""
        share = (CRITICAL_DEPTH * s + depth * self.stretching(s)) / (CRITICAL_DEPTH + depth)
        return np.array(zeta + (zeta + depth) * share)

    def heights(self, seconds: float, faces: bool = False) -> Array:
        """As (level, row, column)."""
        return self.height(self.s(faces)[:, None, None], self.depth, self.surface(seconds))

    def stream(self, seconds: float) -> Array:
        """In m³/s, at the corners between the cells: two gyres whose boundary meanders."""
        x, y = self.shares(np.arange(self.columns - 1) + 0.5, np.arange(self.rows - 1) + 0.5)
        wave = self.meander * np.sin(7 * x - 2 * np.pi * seconds / 400_000)
        gyres = np.sin(2 * np.pi * y + wave) * np.tanh(np.maximum(self.offshore(x, y), 0) / 0.08)
        at_sea = between(between(self.sea * 1.0, 0), 1) == 1
        width = np.radians(self.degrees) * RADIUS * self.rows
        scale = 0.06 * self.speed * width * between(between(self.depth, 0), 1)
        return np.where(at_sea, scale * gyres, 0.0)

    def flow(self, seconds: float) -> dict[str, Array]:
        """u and v, which fall off with depth; and the omega and w that follow from them."""
        faces = self.heights(seconds, faces=True)
        thickness = np.diff(faces, axis=0)
        step = np.radians(self.degrees) * RADIUS
        widths = step * np.cos(np.radians(self.lat))[:, None]
        stream = np.pad(self.stream(seconds), 1)
        profile = 1 + 0.5 * self.s(faces=False)[:, None, None]
        east, north = -np.diff(stream, axis=0)[:, 1:-1], np.diff(stream, axis=1)[1:-1]
        across_x, across_y = between(thickness, 2), between(thickness, 1)
        weights = [profile * (1 if self.layered else across) for across in (across_x, across_y)]
        u = weights[0] / weights[0].sum(0) * east / (step * across_x)
        v = weights[1] / weights[1].sum(0) * north / (between(widths, 0) * across_y)
        out = np.diff(np.pad(u * across_x * step, ((0, 0), (0, 0), (1, 1))), axis=2)
        out += np.diff(np.pad(v * across_y * between(widths, 0), ((0, 0), (1, 1), (0, 0))), axis=1)
        omega = np.pad(-np.cumsum(out, axis=0), ((1, 0), (0, 0), (0, 0))) / (step * widths)
        middles = between(faces, 0)
        tilt = between(np.pad(u * np.diff(middles, axis=2), ((0, 0), (0, 0), (1, 1))), 2) / widths
        tilt += between(np.pad(v * np.diff(middles, axis=1), ((0, 0), (1, 1), (0, 0))), 1) / step
        ends = 1.5 * tilt[:1] - 0.5 * tilt[1:2], 1.5 * tilt[-1:] - 0.5 * tilt[-2:-1]
        rise = (self.heights(seconds + 1, faces=True) - self.heights(seconds - 1, faces=True)) / 2
        w = omega + np.concatenate([ends[0], between(tilt, 0), ends[1]]) + rise
        return {"u": u, "v": v, "omega": omega, "w": w * self.sea}

    def tracers(self, seconds: float) -> dict[str, Array]:
        """A temperature that is linear in depth, and mixing that is strongest halfway down."""
        s = self.s(faces=True)[:, None, None]
        return {
            "temp": (18 + 0.05 * self.heights(seconds)) * self.sea,
            "AKt": (1e-5 - 0.02 * s * (1 + s)) * self.sea,
        }

    def write_grid(self, data: netCDF4.Dataset) -> None:
        lon, lat = np.meshgrid(self.lon, self.lat)
        for point, axes in (("rho", ()), ("u", (1,)), ("v", (0,)), ("psi", (0, 1))):
            places = {"lon": lon, "lat": lat, "mask": self.sea * 1.0}
            for axis in axes:
                places = {name: between(values, axis) for name, values in places.items()}
            places["mask"] = np.floor(places["mask"])
            shape = (f"eta_{point}", f"xi_{point}")
            for name, size in zip(shape, places["lon"].shape, strict=True):
                data.createDimension(name, size)
            for name, values in places.items():
                data.createVariable(f"{name}_{point}", "f8", shape)[:] = values
            data[f"lon_{point}"].units, data[f"lat_{point}"].units = "degree_east", "degree_north"
        data.createVariable("h", "f8", ("eta_rho", "xi_rho"))[:] = self.depth
        data["h"].units = "meter"
        for name, curve, faces in (("s_rho", "Cs_r", False), ("s_w", "Cs_w", True)):
            data.createDimension(name, self.levels + faces)
            data.createVariable(name, "f8", name)[:] = self.s(faces)
            data.createVariable(curve, "f8", name)[:] = self.stretching(self.s(faces))
        scalars = {"hc": CRITICAL_DEPTH, "theta_s": THETA_S * self.stretched}
        scalars["theta_b"] = THETA_B * self.stretched
        for name, value in (scalars | {"Vtransform": 2, "Vstretching": 4}).items():
            data.createVariable(name, "f8")[...] = value

    def write(
        self, path: Path, seconds: Any, names: tuple[str, ...] = ("u", "v", "w", "temp", "AKt")
    ) -> Path:
        """A history file with the variables `names` and zeta, which are 0 on land."""
        kinds = {
            "zeta": ((), "rho", "meter"),
            "u": (("s_rho",), "u", "meter second-1"),
            "v": (("s_rho",), "v", "meter second-1"),
            "w": (("s_w",), "rho", "meter second-1"),
            "omega": (("s_w",), "rho", "meter second-1"),
            "temp": (("s_rho",), "rho", "Celsius"),
            "AKt": (("s_w",), "rho", "meter2 second-1"),
        }
        with netCDF4.Dataset(path, "w", format="NETCDF3_64BIT_OFFSET") as data:
            data.createDimension("ocean_time", None)
            data.createVariable("ocean_time", "f8", "ocean_time").units = f"seconds since {EPOCH}"
            self.write_grid(data)
            for name in ("zeta", *names):
                levels, point, units = kinds[name]
                shape = ("ocean_time", *levels, f"eta_{point}", f"xi_{point}")
                attributes = {"units": units, "coordinates": f"lon_{point} lat_{point}"}
                data.createVariable(name, "f4", shape).setncatts(attributes)
            for step, time in enumerate(seconds):
                data["ocean_time"][step] = time
                fields = {"zeta": self.surface(time)} | self.flow(time) | self.tracers(time)
                for name in ("zeta", *names):
                    data[name][step] = fields[name]
        return path


def write_wind(path: Path, seconds: Array) -> Path:
    """A wind from the south-west that veers, on a coarse grid of its own."""
    axes = {
        "time": (seconds / 3600, f"hours since {EPOCH}"),
        "latitude": (np.arange(48, 38, -0.5), "degrees_north"),
        "longitude": (np.arange(285, 302, 0.5), "degrees_east"),
    }
    with netCDF4.Dataset(path, "w") as data:
        for name, (values, units) in axes.items():
            data.createDimension(name, len(values))
            data.createVariable(name, "f8", name)[:] = values
            data[name].units = units
        angle = (0.6 + 0.8 * np.sin(2 * np.pi * seconds / 300_000))[:, None, None]
        for name, part in (("u10", np.cos(angle)), ("v10", np.sin(angle))):
            wind = data.createVariable(name, "f4", tuple(axes))
            wind[:] = np.broadcast_to(5 * part, wind.shape)
            wind.units = "m s**-1"
    return path
