"""Times Parcels' C-grid scheme on ROMS files, in a Python that has it.

A seed's z is its s-coordinate. With `omega`, particles cross the levels at that speed.
"""

import json
import sys
import time
from pathlib import Path

import numpy as np
import parcels
import xarray
from parcels import _sgrid as sgrid
from parcels._core.particle import get_default_particle


def drop_lost(particles: parcels.ParticleSet, fieldset: parcels.FieldSet) -> None:
    lost = particles.state >= parcels.StatusCode.Error
    particles[lost].state = parcels.StatusCode.Delete


def as_sgrid(data: xarray.Dataset) -> xarray.Dataset:
    """The cells between the psi points."""
    s = data.s_w.values
    fields = {
        "U": (("time", "layer", "row", "i"), data.u.values[:, :, 1:-1]),
        "V": (("time", "layer", "j", "column"), data.v.values[..., 1:-1]),
    }
    if "omega" in data:
        hc, h = float(data.hc), data.h.values[1:-1, 1:-1]
        slope = h * (hc + h * np.gradient(data.Cs_w.values, s)[:, None, None]) / (hc + h)
        crossing = data.omega.values[..., 1:-1, 1:-1] / slope.astype("f4")
        fields["W"] = (("time", "depth", "row", "column"), crossing)
    between = [
        sgrid.FaceNodePadding(face, node, sgrid.Padding.NONE)
        for face, node in (("column", "i"), ("row", "j"), ("layer", "depth"))
    ]
    topology = sgrid.SGrid2DMetadata(
        cf_role="grid_topology",
        topology_dimension=2,
        node_dimensions=("i", "j"),
        node_coordinates=("lon", "lat"),
        face_dimensions=tuple(between[:2]),
        vertical_dimensions=tuple(between[2:]),
    )
    lon, lat = data.lon_psi.values, data.lat_psi.values
    # It finds cells faster along plain axes.
    plain = np.ptp(lon, axis=0).max() == np.ptp(lat, axis=1).max() == 0
    places = {
        "time": ("time", data.ocean_time.values, {"axis": "T"}),
        "depth": s,
        "lon": ("i", lon[0]) if plain else (("j", "i"), lon),
        "lat": ("j", lat[:, 0]) if plain else (("j", "i"), lat),
    }
    return xarray.Dataset(fields | {"grid": ((), 0, topology.to_attrs())}, places)


exchange = Path(sys.argv[1])
spec = json.loads(exchange.read_text())
np.ones(2**30, np.uint8)
wall, cpu = time.perf_counter(), time.process_time()
files = xarray.open_mfdataset(
    spec["files"], data_vars="minimal", compat="override", coords="minimal"
)
grid = as_sgrid(files)
fields = parcels.FieldSet.from_sgrid_conventions(grid, mesh=parcels.SphericalMesh(6_371_000))
x, y, z = np.reshape(spec["seeds"], (-1, 3)).T
particles = parcels.ParticleSet(fields, get_default_particle(np.float64), x=x, y=y, z=z)
advect = parcels.kernels.AdvectionRK4_3D if "W" in grid else parcels.kernels.AdvectionRK4
particles.execute(
    [advect, drop_lost],
    dt=float(spec["step"]),
    runtime=float(spec["duration"]),
    verbose_progress=False,
)
result = {"cpu_seconds": time.process_time() - cpu, "seconds": time.perf_counter() - wall}
ends = np.full((len(x), 3), np.nan)
ends[particles.particle_id] = np.column_stack([particles.x, particles.y, particles.z])
exchange.write_text(json.dumps(result | {"ends": ends.tolist(), "version": parcels.__version__}))
