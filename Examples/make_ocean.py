"""Writes a made-up ocean to try Sluice on: python3 make_ocean.py FOLDER

Three years of monthly files, each with salinity, temperature and currents on six levels.
"""

import argparse
from pathlib import Path

import netCDF4
import numpy as np
from numpy.typing import NDArray

Values = NDArray[np.float64]

LON, LAT = np.linspace(-80, 0, 161), np.linspace(10, 60, 101)
DEPTH = np.array([0.0, 2, 5, 10, 18, 30])
DAYS_IN_MONTH = [31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31]
UNITS = {"SALT": "1e-3", "TEMP": "degC", "u": "m s-1", "v": "m s-1"}


def ocean(day: float) -> dict[str, Values]:
    """Two gyres whose boundary meanders with the seasons, between two coasts."""
    z, y, x = np.meshgrid(DEPTH / 30, (LAT - 10) / 50, (LON + 80) / 80, indexing="ij")
    year = 2 * np.pi * day / 365
    west, east = 0.04 + 0.22 * y**2 + 0.02 * np.sin(14 * y), 0.92 + 0.04 * np.cos(8 * y)
    across = (x - west) / (east - west)
    north = y + 0.07 * np.sin(np.pi * y) * np.sin(4 * np.pi * x + year)
    stream = np.sin(np.pi * np.clip(across, 0, 1) ** 0.6) * np.sin(2 * np.pi * north) * (1 - z / 2)
    fields = {
        "SALT": 35.2 + 1.2 * stream + 0.6 * z + 0.3 * np.cos(year) * y,
        "TEMP": 27 - 20 * north - 5 * z - 5 * y * (1 - z) * np.cos(year - 0.6),
        "u": -0.08
        * np.gradient(stream, y[0, :, 0], axis=1)
        * 80
        / 50
        * np.cos(np.radians(LAT))[:, None],
        "v": 0.08 * np.gradient(stream, x[0, 0], axis=2),
    }
    return {name: np.where((across < 0) | (across > 1), np.nan, v) for name, v in fields.items()}


def write(path: Path, begin: int, end: int) -> None:
    day = (begin + end) / 2
    with netCDF4.Dataset(path, "w") as file:
        for name, values, attributes in (
            ("time", np.array([day]), {"units": "days since 2001-01-01", "calendar": "noleap"}),
            ("depth", DEPTH, {"units": "m", "positive": "down"}),
            ("lat", LAT, {"units": "degrees_north"}),
            ("lon", LON, {"units": "degrees_east"}),
        ):
            file.createDimension(name, len(values))
            axis = file.createVariable(name, "f8", name)
            axis[:] = values
            axis.setncatts(attributes)
        file.createDimension("ends", 2)
        file.createVariable("time_bounds", "f8", ("time", "ends"))[0] = begin, end
        file["time"].bounds = "time_bounds"
        for name, field in ocean(day).items():
            shape = ("time", "depth", "lat", "lon")
            variable = file.createVariable(
                name, "f4", shape, zlib=True, complevel=1, fill_value=1e20
            )
            variable.units = UNITS[name]
            variable[0] = np.nan_to_num(field, nan=1e20)


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("folder", type=Path)
folder = parser.parse_args().folder
folder.mkdir(parents=True, exist_ok=True)
# From a December, so that the first winter is whole.
edges = np.cumsum([0, *DAYS_IN_MONTH * 4])
for month in range(11, 47):
    write(
        folder / f"ocean_{2001 + month // 12}{month % 12 + 1:02}.nc", edges[month], edges[month + 1]
    )
