"""What shows of pathlines only across jobs: other ranks, threads and budgets."""

import json

import numpy as np
import pytest

import files
import sphere

DIGESTS = """
seeds = np.random.default_rng(0).uniform([0, -89, 0], [360, 89, 0], (200, 3))
ways = [
    ({}, "Collective"),
    ({"BlockSize": 9, "Loading": "On Demand"}, "On Demand"),
    ({"BlockSize": 16, "MemoryBudget": 2, "DiskCache": "On"}, "Collective"),
    ({"BlockSize": 100, "MemoryBudget": 1}, "Auto"),
]
digests = set()
for path in PATHS:
    for reader, fetching in ways:
        source = read(path, **reader)
        found = lines(follow(source, seeds, ReleaseEvery=9, SampleArrays=["u"], Fetching=fetching))
        assert len(found) >= 2 * len(seeds)
        ftle = simple.SluiceFTLE(Input=source, Dimensions=[9, 8, 1], TimeStep=900)
        ftle.Fetching = fetching
        digests.add(digest(found) + grid(ftle)["FTLE"].tobytes().hex())
print(json.dumps(list(digests)))
"""


@pytest.mark.parametrize("jobs", ["12 31", pytest.param("12 31 52", marks=pytest.mark.full)])
def test_pathlines_are_bit_identical_over_ranks_threads_budgets_and_loading(
    pvbatch, tmp_path, jobs
):
    lon, lat, days = np.arange(0, 360, 2.0), np.arange(-89, 90, 2.0), np.arange(17) / 40
    points, basis = sphere.rotated_grid(lon, lat, 50)
    wind = sphere.wind(points, np.array([0.6, 0, 0.8]), basis)
    curved = sphere.write_columns(tmp_path / "c.nc", points, wind, ("x_wind", "y_wind"), days)
    straight = files.unsteady(
        tmp_path / "s.nc",
        lambda t, x, y: (wind[0] * np.cos(9 * t), wind[1]),
        days,
        lon,
        lat,
        time={"units": "days since 2000-01-01"},
        units=files.SPEED,
        axis_attributes=(files.LONGITUDE, files.LATITUDE),
    )
    script = f"PATHS = {[str(curved), str(straight)]}" + DIGESTS
    digests = set()
    for ranks, threads in jobs.split():
        digests.update(json.loads(pvbatch(script, ranks, SLUICE_THREADS=threads)))
    assert len(digests) == 2


def test_a_hundred_steps_are_traced_in_a_budget_of_three(pvbatch, tmp_path):
    axis = np.linspace(-2, 2, 256)
    path = files.unsteady(
        tmp_path / "f.nc", lambda t, x, y: (-y, x), np.arange(100) / 9, axis, axis
    )
    script = f"""
def peak():
    return int(open("/proc/self/status").read().split("VmHWM:")[1].split()[0]) / 1024
seeds = np.random.default_rng(0).uniform(-1.4, 1.4, (500, 3))
reader = read({str(path)!r}, MemoryBudget=3)
follow(reader, seeds, EndTime=1, Record="End Points").UpdatePipeline()
before = peak()
tracer = follow(reader, seeds, Record="End Points")
turned = (seeds[:, 0] + 1j * seeds[:, 1]) * np.exp(11j)
assert np.allclose(ends(tracer)[:, 0], turned.real, atol=1e-6)
print(json.dumps(sluice.report(tracer) | {{"grown": peak() - before}}))
"""
    report = json.loads(pvbatch(script))
    assert report["peak_block_bytes"] <= 3 * 2**20
    # Of the 100 MiB in the file.
    assert report["grown"] < 15


@pytest.mark.alone
def test_particles_are_dealt_anew_when_some_ranks_have_lost_theirs(pvbatch, tmp_path):
    # Four clusters side by side, so each rank starts with one; only the first stays inside.
    x, y = np.linspace(0, 4, 65), np.linspace(0, 1, 3)
    path = files.unsteady(
        tmp_path / "f.nc", lambda t, x, y: (0, np.where(x < 1, 0.01, 1)), range(33), x, y
    )
    script = f"""
seeds = [[cluster + 0.2 + i / 500, 0, 0] for cluster in range(4) for i in range(250)]
tracer = follow(read({str(path)!r}), seeds, TimeStep=0.25)
assert [len(line.points) for line in lines(tracer)[:250]] == [129] * 250
print(json.dumps(sluice.report(tracer)))
"""
    report = json.loads(pvbatch(script, 4))
    assert min(rank["steps"] / report["steps"] for rank in report["ranks"]) > 0.2


BATCHES = """
seeds = np.random.default_rng(0).uniform(1, 9, (130_000, 3)) * [1, 1, 0]
found = []
for budget in (0, 1):
    tracer = follow(read(PATH, MemoryBudget=budget), seeds, Record="End Points", TimeStep=0.5)
    (piece,) = pieces(tracer)
    order = np.argsort(arrays(piece.GetCellData())["SeedIds"])
    ends = vtk_to_numpy(piece.GetPoints().GetData())[order]
    found.append((ends, sluice.report(tracer)["batches"]))
np.testing.assert_array_equal(found[0][0], found[1][0])
np.testing.assert_allclose(found[1][0], seeds + [0.5, -0.25, 0], atol=1e-6)
print([batches for _, batches in found])
"""


def test_particles_that_exceed_the_budget_go_in_batches_to_the_same_ends(pvbatch, tmp_path):
    axis = np.linspace(0, 10, 11)
    path = files.unsteady(tmp_path / "f.nc", lambda t, x, y: (t, -0.25), [0.0, 1.0], axis, axis)
    assert pvbatch(f"PATH = {str(path)!r}{BATCHES}") == "[1, 3]"
