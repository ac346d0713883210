"""Writes the tests' inputs, and finds the real ones."""

from pathlib import Path

import netCDF4
import numpy as np

ROOT = Path(__file__).resolve().parents[1]
CORPUS = ROOT.parent / "shared/corpus"
NCARG = Path("/usr/share/ncarg/data/cdf")
METRES_PER_DEGREE = 6_371_000 * np.pi / 180
LONGITUDE, LATITUDE = {"units": "degrees_east"}, {"units": "degrees_north"}
SPEED = {"units": "m s-1"}


def write(path, variables, form="NETCDF3_64BIT_OFFSET", unlimited=(), attributes=None, **storage):
    """`variables` maps names to ("dim dim", stored values) or ("dim dim", values, attributes)."""
    with netCDF4.Dataset(path, "w", format=form) as data:
        data.setncatts(attributes or {})
        for name, (dimensions, values, *rest) in variables.items():
            values, own = np.asarray(values), dict(*rest)
            if values.dtype == np.int64 and form != "NETCDF4":
                values = values.astype("i4")
            for dimension, size in zip(dimensions.split(), values.shape, strict=True):
                if dimension not in data.dimensions:
                    data.createDimension(dimension, None if dimension in unlimited else size)
            variable = data.createVariable(
                name,
                str if values.dtype.kind == "U" else values.dtype,
                dimensions.split(),
                fill_value=own.pop("_FillValue", None),
                **(
                    storage
                    if values.ndim == len(storage.get("chunksizes", values.shape)) > 1
                    else {}
                ),
            )
            variable.setncatts(own)
            variable.set_auto_maskandscale(False)
            variable[:] = values.astype(object) if values.dtype.kind == "U" else values
    return path


def plane(path, flow, x, y, x_attributes=(), y_attributes=(), attributes=(), **more):
    """A 2-D field `u`, `v` in double precision."""
    u, v = (
        np.broadcast_to(each, (len(y), len(x))).astype("f8") for each in flow(x[None], y[:, None])
    )
    axes = {"x": ("x", x, x_attributes), "y": ("y", y, y_attributes)}
    return write(path, axes | {"u": ("y x", u, attributes), "v": ("y x", v, attributes)} | more)


def globe(path, flow, longitudes=None, **more):
    """A 2-D wind in m/s, by default all the way round."""
    x = np.arange(0, 360, 5.0) if longitudes is None else longitudes
    return plane(path, flow, x, np.arange(85, -86, -5.0), LONGITUDE, LATITUDE, SPEED, **more)
