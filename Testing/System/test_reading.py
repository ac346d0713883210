"""The reader in jobs where ranks go their own ways, `sluice info`, and the block I/O library."""

import json

import netCDF4
import numpy as np
import pytest

import files
from files import ROOT

EPOCH = {"units": "days since 2000-01-01", "calendar": "noleap"}


def day(path, stamps, nx=4):
    values = np.multiply.outer(stamps, np.ones((2, 3, nx), "f4"))
    variables = {"time": ("time", stamps, EPOCH), "a": ("time z y x", values, {"units": "K"})}
    return files.write(path, variables, "NETCDF4", zlib=True, chunksizes=(1, 1, 3, 2))


SOME_RANKS = """
from vtkmodules.vtkParallelCore import vtkMultiProcessController
controller = vtkMultiProcessController.GetGlobalController()
rank = controller.GetLocalProcessId()

def value(algorithm, time):
    algorithm.UpdateTimeStep(time, rank, RANKS, 0)
    return set(arrays(algorithm.GetOutputDataObject(0).GetPointData())["a"])

algorithm = read(FOLDER).GetClientSideObject()
for time, running in enumerate([(0, 1, 2), (1,), (0, 2), (0, 1, 2), (1, 2)]):
    if rank in running:
        assert value(algorithm, time) == {time}
assert value(algorithm, 5 + rank) == {5 + rank}
if rank == 2:
    assert value(read(FOLDER + "/7.nc").GetClientSideObject(), 7) == {7}
# Patience is short by now, so it may take them a few tries to meet again.
inflated = []
for _ in range(10):
    controller.Barrier()
    together = read(FOLDER)
    together.UpdatePipeline(3)
    inflated.append(sluice.report(together)["chunks_inflated"])
assert inflated[-1] == 4
print("done")
"""


def test_the_reader_is_right_when_only_some_ranks_run_it(pvbatch, tmp_path):
    (tmp_path / "data").mkdir()
    for i in range(8):
        day(tmp_path / f"data/{i}.nc", [float(i)])
    script = f"FOLDER = {str(tmp_path / 'data')!r}" + SOME_RANKS
    assert pvbatch(script, 3, ["--symmetric"]).endswith("done")


def test_sixty_thousand_steps_chunked_along_time_inflate_each_chunk_once(pvbatch, tmp_path):
    with netCDF4.Dataset(tmp_path / "f.nc", "w") as data:
        for name, size in (("time", 60_000), ("lat", 46), ("lon", 76)):
            data.createDimension(name, size)
        variable = data.createVariable(
            "a", "i1", ("time", "lat", "lon"), zlib=True, complevel=1, chunksizes=(60_000, 12, 19)
        )
        variable[:] = np.broadcast_to(
            (np.arange(60_000) % 101).astype("i1")[:, None, None], variable.shape
        )
    script = f"""
reader, inflated = read({str(tmp_path / "f.nc")!r}), 0
assert len(times(reader)) == 60_000
for step in [*range(0, 60_000, 997), 59_999, 5]:
    assert (grid(reader, step)["a"] == step % 101).all()
    inflated += sluice.report(reader).get("chunks_inflated", 0)
print(inflated)
"""
    assert pvbatch(script, 3) == "16"


@pytest.fixture
def series(tmp_path):
    (tmp_path / "data").mkdir()
    for name, stamps in {"a": [0.0, 1, 2], "twice": [2.0, 3], "late": [9.0, 10]}.items():
        day(tmp_path / f"data/{name}.nc", stamps)
    day(tmp_path / "data/wide.nc", [11.0], nx=6)
    return tmp_path / "data"


def test_info_names_each_file_with_a_gap_a_duplicate_or_another_grid(run, series):
    facts = json.loads(run("sluice", "info", "--json", series).stdout)
    (variable,) = facts["variables"]
    assert (variable["name"], variable["chunks"], variable["compressed"]) == (
        "a",
        [1, 1, 3, 2],
        True,
    )
    assert facts["grids"][0]["shape"] == [4, 3, 2]
    assert (facts["time"]["calendar"], facts["time"]["last_date"]) == (
        "noleap",
        "2000-01-12T00:00:00",
    )
    text = run("sluice", "info", series / "*.nc").stdout
    for words in ("wide.nc: a is on another grid", "a.nc: 1 duplicate", "late.nc: a gap"):
        assert words in text
        assert sum(words in problem for problem in facts["problems"]) == 1


def test_info_refuses_bad_input_with_one_line(run, tmp_path):
    places = {name: ("station", [1.0, 2]) for name in ("lat", "lon")}
    path = files.write(tmp_path / "f.nc", places | {"a": ("time z station", np.ones((2, 2, 2)))})
    assert run("sluice", "info", path, status=2).stderr.count("station or point data") == 1


def test_the_index_spares_opens_and_is_never_stale(run, series, tmp_path):
    def opens():
        run("strace", "-f", "-e", "trace=openat", "-o", tmp_path / "log", "sluice", "info", series)
        return (tmp_path / "log").read_text().count('.nc"')

    assert (opens(), opens()) == (4, 0)
    day(series / "wide.nc", [11.0])
    assert "another grid" not in run("sluice", "info", series).stdout
    for entry in (tmp_path / "cache").glob("*/*.entry"):
        entry.write_bytes(entry.read_bytes()[:-9])
    assert (opens(), opens()) == (4, 0)


def test_the_example_builds_against_an_installation_and_runs(run, build, tmp_path):
    run("cmake", "--install", build, "--prefix", tmp_path / "prefix")
    run(
        "cmake",
        "-GNinja",
        "-S",
        ROOT / "Examples/BlockIO",
        "-B",
        tmp_path / "build",
        f"-DCMAKE_PREFIX_PATH={tmp_path / 'prefix'}",
    )
    run("cmake", "--build", tmp_path / "build")
    run("mpirun", "-np", 3, tmp_path / "build/speed", ROOT / "Data/torus.nc", tmp_path / "speed.nc")
    with (
        netCDF4.Dataset(ROOT / "Data/torus.nc") as given,
        netCDF4.Dataset(tmp_path / "speed.nc") as made,
    ):
        np.testing.assert_allclose(
            made["speed"][:], np.linalg.norm([given[name][:] for name in "uvw"], axis=0), rtol=1e-6
        )
