"""Tracing on the triangles of a coastal model beside OceanTracker: its speed, and its ends."""

import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

import netCDF4
import numpy as np

from Benchmarks import workloads
from Benchmarks.drift import CORPUS, HOUR, single, sluice
from Benchmarks.harness import WORK, Figure, median, require_agreement
from Benchmarks.staggered import DURATION, STEP, peer
from Data.estuary import Estuary
from Data.flows import Array

ESTUARY = Estuary(373, 280, 20, spacing=400)


def write_estuary(folder: Path) -> None:
    folder.mkdir(exist_ok=True)
    for first in range(0, 48, 6):
        ESTUARY.write(folder / f"schout_{first:02}.nc", HOUR * (first + np.arange(6.0)))


def metres_apart(first: Array, second: Array) -> Array:
    return np.asarray(np.hypot(*(first - second)[:, :2].T))


def estuary() -> Iterator[Figure]:
    folder = workloads.cached("estuary", write_estuary)
    seeds = single(ESTUARY.seeds(100_000))
    ours = median([sluice(folder, seeds, {}, {"TimeStep": STEP}, threads=1) for _ in range(3)])
    ends = np.array(ours["ends"])
    moved = float(np.nanmedian(metres_apart(ends, seeds)))
    yield Figure("Sluice, CPU seconds", ours["cpu_seconds"], shown=True)
    yield Figure("Particles that last", np.isfinite(ends[:, 0]).mean(), at_least=1)
    yield Figure("Metres moved, median", moved)
    spec = {"folder": folder, "seeds": seeds.ravel().tolist(), "step": STEP, "duration": DURATION}
    if theirs := peer("OceanTracker", "oceantracker_paths.py", spec):
        apart = float(np.nanmedian(metres_apart(ends, np.array(theirs["ends"]))))
        require_agreement("OceanTracker", apart, 0, 0.02 * moved)
        yield Figure(f"OceanTracker {theirs['version']}, CPU seconds", theirs["cpu_seconds"])
        yield Figure("Metres from OceanTracker, median", apart, shown=True)
        yield Figure(
            "Sluice / OceanTracker", theirs["cpu_seconds"] / ours["cpu_seconds"], at_least=3
        )


def schism() -> Iterator[Figure]:
    """The ends of six hours in a real hindcast."""
    folder = CORPUS / "schism_3d"
    if not folder.exists():
        print("  It is left out: the corpus of real data is not here.")
        return
    with netCDF4.Dataset(next(folder.glob("*.nc"))) as data:
        faces = data["SCHISM_hgrid_face_nodes"][:, :3] - 1
        x, y, depth = (
            data[name][:][faces] for name in ("SCHISM_hgrid_node_x", "SCHISM_hgrid_node_y", "depth")
        )
        start = float(data["time"][0])
    deep = depth.min(axis=1) > 4
    seeds = single(np.column_stack([x.mean(1), y.mean(1), -0.4 * depth.min(1)])[deep])
    tracer = {"TimeStep": 60, "EndTime": start + 6 * HOUR}
    ends = np.array(sluice(folder, seeds, {}, tracer, warm=False)["ends"])
    # The file's lowest valid level is the second. OceanTracker believes an index that says 3.
    with tempfile.TemporaryDirectory(dir=WORK) as mended:
        path = shutil.copyfile(next(folder.glob("*.nc")), Path(mended, "schout.nc"))
        with netCDF4.Dataset(path, "a") as data:
            data["node_bottom_index"][:] = 2
        spec = {"folder": mended, "seeds": seeds.ravel().tolist(), "step": 60, "duration": 6 * HOUR}
        theirs = peer("OceanTracker", "oceantracker_paths.py", spec)
    if theirs:
        apart = metres_apart(ends, np.array(theirs["ends"])) / metres_apart(ends, seeds)
        yield Figure("Particles that stay within the mesh", int(np.isfinite(apart).sum()))
        yield Figure(
            "Share of the way from OceanTracker, median",
            np.nanmedian(apart),
            at_most=0.02,
            shown=True,
        )
        yield Figure("The same, 95th percentile", np.nanpercentile(apart, 95), shown=True)
