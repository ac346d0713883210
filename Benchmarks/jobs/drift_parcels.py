"""Times Parcels, in a Python that has it. Depths count down, and `w` points up."""

import json
import sys
import time
from pathlib import Path

import numpy as np
import parcels
import xarray
from parcels._core.particle import get_default_particle


def drop_lost(particles: parcels.ParticleSet, fieldset: parcels.FieldSet) -> None:
    lost = particles.state >= parcels.StatusCode.Error
    particles[lost].state = parcels.StatusCode.Delete


exchange = Path(sys.argv[1])
spec = json.loads(exchange.read_text())
np.ones(2**30, np.uint8)
wall, cpu = time.perf_counter(), time.process_time()
data = xarray.open_mfdataset(
    spec["files"], data_vars="minimal", compat="override", coords="minimal"
)
# All in memory is its fastest way.
data = data.load()
grid = parcels.convert.copernicusmarine_to_sgrid(
    fields={name.upper(): data[name] for name in "uvw" if name in data}
)
mesh = parcels.SphericalMesh(6_371_000) if spec["spherical"] else "flat"
fields = parcels.FieldSet.from_sgrid_conventions(grid, mesh=mesh)
x, y, z = np.reshape(spec["seeds"], (-1, 3)).T
particles = parcels.ParticleSet(fields, get_default_particle(np.float64), x=x, y=y, z=-z)
advect = parcels.kernels.AdvectionRK4_3D if "w" in data else parcels.kernels.AdvectionRK4
particles.execute(
    [advect, drop_lost],
    dt=float(spec["step"]),
    runtime=float(spec["duration"]),
    verbose_progress=False,
)
result = {"cpu_seconds": time.process_time() - cpu, "seconds": time.perf_counter() - wall}
ends = np.full((len(x), 3), np.nan)
ends[particles.particle_id] = np.column_stack([particles.x, particles.y, -particles.z])
exchange.write_text(json.dumps(result | {"ends": ends.tolist(), "version": parcels.__version__}))
