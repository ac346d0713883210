"""In situ: how long a checkpoint holds a simulation up, and whether its arrays are copied."""

import json
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from operator import itemgetter
from pathlib import Path

import netCDF4
import numpy as np

from Benchmarks.harness import (
    PROGRAMS,
    WORK,
    Figure,
    Result,
    launcher,
    median,
    require_agreement,
    slow,
)

RANKS = 2
LAYERS = 128
LAYER_BYTES = 4 * 256 * 256 * 8
CHECKPOINTS = 3
# A direct write takes up to 2.4 s.
COMPUTE_SECONDS = 3.5


def simulate(ranks: int, *arguments: object, before: Sequence[object] = ()) -> Result:
    command = [*launcher(ranks), *before, PROGRAMS / "Checkpoints", *arguments]
    done = subprocess.run(list(map(str, command)), check=True, stdout=subprocess.PIPE, timeout=900)
    result: Result = json.loads(done.stdout)
    return result


def write(way: str, settings: str = "", stagers: int = 0, cut: str = "slabs") -> Result:
    """Checkpoints on slow storage, each of which is then checked."""
    with tempfile.TemporaryDirectory(dir=WORK) as folder:
        stored, config = Path(folder, "stored"), Path(folder, "settings.toml")
        stored.mkdir()
        with slow(stored) as mount:
            analysis = (
                f'[[analysis]]\ntype = "write"\noutput = {json.dumps(f"{mount.path}/out.nc")}'
            )
            config.write_text(f"{settings}\n{analysis * (way == 'sluice')}")
            target = config if way == "sluice" else mount.path
            preload = [PROGRAMS / "sluice", "run", "--config", config, "--"]
            before = preload if settings and way != "sluice" else []
            result = simulate(
                RANKS + stagers,
                way,
                target,
                LAYERS,
                CHECKPOINTS,
                COMPUTE_SECONDS,
                cut,
                before=before,
            )
        paths = sorted(stored.iterdir())
        require_agreement("checkpoints", len(paths), CHECKPOINTS)
        for step, path in enumerate(paths):
            with netCDF4.Dataset(path) as data:
                for number, name in enumerate(("density", "energy", "pressure", "tracer")):
                    data[name].set_auto_mask(False)
                    values = data[name][:].ravel()
                    require_agreement(name, values, np.arange(LAYERS * 256**2) + step + number / 8)
    return result | {"seconds": np.mean(result["blocked"])}


def checkpoints() -> Iterator[Figure]:
    direct = {way: write(way) for way in ("pnetcdf", "hdf5", "sluice")}
    for way, result in direct.items():
        yield Figure(f"{way}, directly: seconds blocked per checkpoint", result["seconds"])
    best = min(direct.values(), key=itemgetter("seconds"))
    for name, staging in (("on its node", ""), ("by messages", 'staging.transport = "messages"')):
        result = write("sluice", f'mode = "staged"\n{staging}', 1)
        yield Figure(f"Stager {name}: seconds blocked", result["seconds"])
        yield Figure(f"Stager {name}: the same for the first", result["blocked"][0])
        yield Figure(
            f"Stager {name}: times less blocked",
            best["seconds"] / result["seconds"],
            at_least=10,
        )
        yield Figure(
            f"Stager {name}: speed of the computing", result["sweeps"] / best["sweeps"], shown=True
        )


def preload() -> Iterator[Figure]:
    """In columns, Open MPI alone writes row by row for minutes, so slabs are the peer of both."""
    for way, library in (("pnetcdf", "PnetCDF"), ("hdf5", "HDF5")):
        direct = write(way)
        yield Figure(f"{way}, directly: seconds blocked per checkpoint", direct["seconds"])
        for cut in ("slabs", "columns"):
            ours = median([write(way, 'mode = "staged"', cut=cut) for _ in range(3)], "seconds")
            name = f"{library} in {cut}"
            yield Figure(f"{name}: seconds blocked", ours["seconds"])
            yield Figure(f"{name}: the same for the first", ours["blocked"][0])
            yield Figure(f"{name}: times less blocked", direct["seconds"] / ours["seconds"], 10)
            yield Figure(
                f"{name}: speed of the computing", ours["sweeps"] / direct["sweeps"], shown=True
            )


def hand_over() -> Iterator[Figure]:
    """Memory that does not grow with the fields is no copy of them."""
    analyses = {
        "none": "",
        "histogram": 'field = "density"\noutput = "{}/h.csv"',
        "fractal_dimension": 'field = "density"\nisosurfaces = 1e6\noutput = "{}/f.csv"',
        "write": 'output = "{}/w.nc"',
        "catalyst": 'script = "{}/script.py"\nghost_levels = 0',
    }
    script = """
from paraview import catalyst, simple
options, source = catalyst.Options(), simple.TrivialProducer(registrationName="input")
def catalyst_execute(info):
    source.UpdatePipeline()
    assert source.PointData["tracer"].GetRange()[0] == info.timestep + 3 / 8
"""
    for kind, keys in analyses.items():
        with tempfile.TemporaryDirectory(dir=WORK) as folder:
            config, summary = Path(folder, "settings.toml"), Path(folder, "summary.json")
            Path(folder, "script.py").write_text(script)
            table = f'[[analysis]]\ntype = "{kind}"\n{keys.format(folder)}' if keys else ""
            config.write_text(f"summary = {json.dumps(str(summary))}\n{table}")
            small, large = (simulate(1, "sluice", config, n, 2, 0, "slabs") for n in (64, 256))
            records = json.loads(summary.read_text())["analyses"]
        require_agreement("runs", sum(record["runs"] for record in records), 2 * bool(keys))
        copies = (large["peak_bytes"] - small["peak_bytes"]) / (192 * LAYER_BYTES) - 1
        yield Figure(
            f"{kind}: copies of the fields in peak memory",
            copies,
            at_most=0.05,
            worst_of="Copies of the fields in peak memory",
        )
        yield Figure(f"{kind}: seconds per step of 537 MB", large["blocked"][-1])
