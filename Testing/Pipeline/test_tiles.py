"""What is too large to load is computed, cut, shown and saved tile by tile."""

import numpy as np
import pytest
import xarray
from numpy.testing import assert_allclose, assert_array_equal
from paraview import simple

import files
import sluice
from Data.shelf import Shelf
from outputs import RANKS, arrays, grid, pieces, read, times, vtk_to_numpy

pytestmark = pytest.mark.ranks
SHAPE = (40, 60, 130)
LAYOUTS = {
    "classic": {},
    "plain chunks": {"form": "NETCDF4", "chunksizes": (1, *SHAPE)},
    "deflated": {"form": "NETCDF4", "zlib": True, "complevel": 1, "chunksizes": (2, 20, 30, 65)},
}


@pytest.fixture(scope="module")
def values():
    return files.waves(6, SHAPE, land=True)


@pytest.fixture(scope="module", params=LAYOUTS)
def large(request, tmp_path_factory, values):
    """A step is larger than a budget of 1 MiB."""
    path = tmp_path_factory.mktemp("data") / "large.nc"
    variables = {
        "time": ("time", np.arange(6.0), {"units": "days since 2000-01-01"}),
        "T": ("time z y x", values, {"units": "K"}),
    }
    return files.write(path, variables, **LAYOUTS[request.param])


@pytest.fixture
def small(tmp_path):
    return {"MemoryBudget": 1, "Loading": "On Demand", "CacheDirectory": str(tmp_path)}


def surface(proxy, time=0):
    """Its distinct points, each with the first array's value."""
    rows = [
        np.column_stack(
            [vtk_to_numpy(piece.GetPoints().GetData()), *arrays(piece.GetPointData()).values()]
        )
        for piece in pieces(proxy, time)
    ]
    return np.unique(np.nan_to_num(np.concatenate(rows), nan=-1e9), axis=0)


def test_a_copy_statistics_and_anomalies_are_saved_and_read_the_source_once(
    large, small, values, tmp_path
):
    stored = values.nbytes if large.stat().st_size > values.nbytes else large.stat().st_size
    jobs = (
        (lambda data: data, "T", values, 1.1),
        (
            lambda data: simple.SluiceTemporalStatistics(Input=data, Percentiles=[30]),
            "T_p30",
            np.percentile(values, [30], axis=0),
            1.1,
        ),
        (
            lambda data: simple.SluiceAnomaly(Input=data, Period="All"),
            "T_anomaly",
            values - values.mean(axis=0),
            2.1,
        ),
    )
    for make, name, expected, passes in jobs:
        report = sluice.save_series(make(read(large, **small)), tmp_path / "out.nc")
        assert_allclose(xarray.load_dataset(tmp_path / "out.nc")[name], expected, atol=1e-5)
        assert report.get("source_bytes", 0) <= passes * stored


def test_filters_chain_on_demand_and_give_what_they_give_loaded(large, small):
    def chain(**reader):
        data = read(large, Formulas=["slope = abs(ddx(T)) + T"], PointArrays=["slope"], **reader)
        means = simple.SluiceTemporalStatistics(
            Input=simple.SluiceAnomaly(Input=data, Period="All"), Period="Steps", PeriodSteps=3
        )
        contour = simple.SluiceContour(
            Input=means,
            ContourBy=["POINTS", "slope_anomaly_maximum"],
            Isosurfaces=[1.2],
            ComputeNormals=0,
        )
        return means, surface(contour, times(means)[1])

    (means, found), (_, expected) = chain(**small), chain()
    assert means.GetDataInformation().GetNumberOfPoints() == 8 or RANKS > 4
    assert len(expected) > 1000
    assert_allclose(found, expected, atol=1e-6)


def test_a_contour_reads_a_step_once_whatever_its_chunks(large, small, values):
    contour = simple.SluiceContour(
        Input=read(large, **small), ContourBy=["POINTS", "T"], Isosurfaces=[7.5], ComputeNormals=0
    )
    contour.UpdatePipeline(2)
    deflated = large.stat().st_size < values.nbytes
    # A chunk has two steps, and each rank inflates those that its part meets.
    most = large.stat().st_size / 3 * min(RANKS, 3) if deflated else values[0].nbytes
    assert 0 < sluice.report(contour)["source_bytes"] <= (1.05 + 0.05 * RANKS) * most


@pytest.mark.parametrize(
    ("origin", "normal"),
    [
        ([0, 0, 0], [0, 0, -1]),
        ([0, 0, 39], [0, 0, 1]),
        ([0, 17.25, 0], [0, 1, 0]),
        ([60, 30, 20], [1, -2, 3]),
    ],
)
def test_a_slice_has_the_values_on_its_plane_and_reads_little(tmp_path, small, origin, normal):
    z, y, x = np.indices(SHAPE)
    path = files.write(tmp_path / "f.nc", {"a": ("z y x", x + 2.0 * y - z)})
    cuts = [simple.SluiceSlice(Input=read(path, **reader)) for reader in (small, {})]
    for cut in cuts:
        cut.SliceType.Origin, cut.SliceType.Normal = origin, normal
    found = surface(cuts[0])
    assert_array_equal(found, surface(cuts[1]))
    assert len(found) >= 40 * 130
    assert_allclose((found[:, :3] - origin) @ normal, 0, atol=1e-12)
    assert_allclose(found[:, 3], found[:, :3] @ [1, 2, -1], atol=1e-12)
    assert normal[0] or sluice.report(cuts[0])["source_bytes"] <= 0.06 * x.size * 8


def test_a_grid_with_true_heights_is_cut_thinned_and_saved_as_when_it_is_loaded(tmp_path, small):
    path = Shelf(90, 70, 12, tide=1).write(tmp_path / "f.nc", [0, 9000, 18_000], ("u", "v", "temp"))
    results = []
    for reader in (small, {}):
        means = simple.SluiceTemporalStatistics(Input=read(path, PointArrays=["temp"], **reader))
        cut = simple.SluiceSlice(Input=means)
        cut.SliceType.Origin, cut.SliceType.Normal = [0, 0, -40], [0, 0, 1]
        sluice.save_series(means, tmp_path / "means.pvd")
        saved = grid(simple.PVDReader(FileName=str(tmp_path / "means.pvd")))
        thinned = grid(simple.SluiceOverview(Input=means, MaximumPoints=90 * 70 * 12 // 4))
        assert_allclose(thinned["points"], saved["points"][:, ::2, ::2], atol=1e-9)
        level = np.concatenate(
            [arrays(piece.GetPointData())["temp_average"] for piece in pieces(cut)]
        )
        assert_allclose(level[np.isfinite(level)], 18 - 0.05 * 40, rtol=1e-6)
        results.append((saved, sluice.to_xarray(means, tmp_path)))
    for name in ("points", "temp_stddev"):
        assert_allclose(results[0][0][name], results[1][0][name], atol=1e-6)
    xarray.testing.assert_allclose(results[0][1], results[1][1], atol=1e-6)


def test_an_overview_is_thinned_and_knows_the_true_ranges(large, small, values):
    reader = read(large, **small)
    overview = simple.SluiceOverview(Input=reader, MaximumPoints=20_000)
    assert_array_equal(
        grid(simple.Calculator(Input=overview, Function="T"), 3)["T"], values[3, ::2, ::2, ::4]
    )
    expected = (np.nanmin(values[3]), np.nanmax(values[3]))
    assert pieces(overview, 3)[0].GetFieldData().GetArray("T_range").GetTuple(0) == expected
    overview.ComputeRanges = 0
    assert_array_equal(grid(overview, 3)["T"], values[3, ::2, ::2, ::4])


def test_paraview_s_filters_and_writers_refuse_an_outline(tmp_path, messages):
    reader = read(files.series(tmp_path / "f.nc", [1.0], [0]), Loading="On Demand")
    # VTK goes on listing a consumer that is deleted.
    for _ in range(3):
        simple.Delete(simple.Elevation(Input=reader))
    consumers = [simple.Calculator(Input=reader, Function="T"), simple.Slice(Input=reader)]
    for consumer in consumers:
        assert pieces(consumer) == []
        assert "would get only an outline" in messages()
    simple.SaveData(str(tmp_path / "points.csv"), reader)
    assert "would get only an outline" in messages()
    assert not (tmp_path / "points.csv").exists()
    reader.Loading = "Full"
    assert_array_equal(grid(consumers[0])["Result"], 1)


def test_a_saved_grid_can_be_compressed(tmp_path, values):
    path = files.series(tmp_path / "f.nc", values[:, :4].round(1), np.arange(6))
    for name, level in (("plain.nc", 0), ("packed.nc", 4)):
        sluice.save_series(read(path), tmp_path / name, compression_level=level)
    plain, packed = (xarray.load_dataset(tmp_path / name) for name in ("plain.nc", "packed.nc"))
    xarray.testing.assert_equal(plain, packed)
    assert (packed["T"].attrs, packed["T"].encoding["complevel"]) == (plain["T"].attrs, 4)
    assert (tmp_path / "packed.nc").stat().st_size < 0.7 * (tmp_path / "plain.nc").stat().st_size
    assert sluice.save_series(read(path), tmp_path / "packed.nc", 0, True, 4)["steps_resumed"] == 6
    assert sorted(each.name for each in tmp_path.iterdir()) == ["f.nc", "packed.nc", "plain.nc"]


def test_a_surface_that_outgrows_the_budget_is_saved_in_parts(large, small, tmp_path):
    def contour(**reader):
        data = read(large, TimeRange=[0, 1], **reader)
        return simple.SluiceContour(
            Input=data, ContourBy=["POINTS", "T"], Isosurfaces=[4, 7.5], ComputeNormals=0
        )

    on_demand = contour(**small)
    on_demand.UpdatePipeline(0)
    report = sluice.save_series(on_demand, tmp_path / "a.pvd")
    assert report["source_bytes"] + report["disk_bytes"] > 0
    assert len(list(tmp_path.glob("a_steps/000001_*.vtp"))) > 1
    saved = simple.PVDReader(FileName=str(tmp_path / "a.pvd"))
    for time in (1, 0):
        expected = surface(contour(), time)
        assert_array_equal(surface(saved, time), expected)
        assert_array_equal(surface(on_demand, time), expected)
