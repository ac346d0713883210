"""SluiceTemporalStatistics, against formulas, NumPy and CDO."""

import netCDF4
import numpy as np
import pytest
from paraview import simple

import files
import sluice
from outputs import RANKS, arrays, date, grid, pieces, read, times

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


def statistics(source, **properties):
    return simple.SluiceTemporalStatistics(Input=source, **properties)


def unweighted(source, **properties):
    return statistics(source, Weighting="Equal", **properties)


def values_of(proxy, name="T_average"):
    """At one point, for each period."""
    return [grid(proxy, time)[name].flat[0] for time in times(proxy)]


def monthly(path, count=24, first=0, **options):
    bounds = files.months(count, first=first)
    return read(files.series(path, np.arange(count, dtype="f4"), bounds.mean(axis=1), **options))


def through_filter(source):
    """The same data, but not straight from the reader."""
    return simple.PassArrays(Input=source, PointDataArrays=["T"])


@pytest.mark.ranks
@pytest.mark.parametrize("size", [0, 1, 2, 99])
@pytest.mark.parametrize("way", [lambda source: source, through_filter], ids=["blocks", "steps"])
def test_all_statistics_equal_numpys_for_any_compartments(tmp_path, way, size):
    values = files.waves(29, land=True)
    values[::3, 2, 4, 5] = np.nan
    source = way(read(files.series(tmp_path / "a.nc", values, range(29))))
    result = statistics(source, ComputeSum=1, ComputeCount=1, CompartmentSize=size)
    found, values = grid(result), values[:, ::-1, ::-1].astype("f8")
    count = np.isfinite(values).sum(axis=0)
    for name, expected in {
        "average": np.nanmean(values, axis=0),
        "minimum": np.nanmin(values, axis=0),
        "maximum": np.nanmax(values, axis=0),
        "stddev": np.nanstd(values, axis=0),
        "sum": np.where(count, np.nansum(values, axis=0), np.nan),
        "count": count,
    }.items():
        np.testing.assert_allclose(found[f"T_{name}"], expected, rtol=1e-7, atol=1e-12)
    report = sluice.report(result)
    assert (report["steps"], report["source_bytes"]) == (29, pytest.approx(values.size * 4, 0.01))
    assert report["compartment_size"] == min(size, RANKS) or size == 0
    assert report["predicted_seconds"] > 0
    assert times(result) == [14]


def test_shorts_do_not_overflow(tmp_path):
    path = files.write(
        tmp_path / "a.nc",
        {"time": ("time", [0, 1]), "T": ("time y x", np.full((2, 3, 4), 20000, "i2"))},
    )
    assert values_of(statistics(read(path))) == [20000]


def test_a_fill_value_is_no_sample(tmp_path):
    result = statistics(read(files.series(tmp_path / "a.nc", [1, np.nan], [0, 1])), ComputeCount=1)
    assert (values_of(result), values_of(result, "T_count")) == ([1], [1])


@pytest.mark.parametrize("way", [lambda source: source, through_filter], ids=["blocks", "steps"])
def test_a_large_mean_does_not_spoil_the_deviation(tmp_path, way):
    source = way(read(files.series(tmp_path / "a.nc", 1e9 + np.arange(1, 16), range(15))))
    result = statistics(source, CompartmentSize=1)
    assert values_of(result, "T_stddev") == [pytest.approx(np.sqrt(224 / 12), rel=1e-7)]


def test_winter_takes_the_december_before(tmp_path, messages):
    seasons = unweighted(monthly(tmp_path / "a.nc"), Period="Season")
    assert values_of(seasons) == [0.5, 3, 6, 9, 12, 15, 18, 21, 23]
    assert "incomplete: DJF of 2000, DJF of 2002." in messages()
    seasons.DropIncomplete = 1
    assert values_of(seasons) == [3, 6, 9, 12, 15, 18, 21]
    seasons.Climatology = 1
    assert (times(seasons), values_of(seasons)) == ([0, 1, 2, 3], [12, 9, 12, 15])
    assert [date(seasons, time) for time in range(4)] == ["DJF", "MAM", "JJA", "SON"]


def test_a_mean_stamped_at_the_end_of_its_bounds_keeps_its_month(tmp_path):
    bounds = files.months(24)
    source = read(files.series(tmp_path / "a.nc", np.arange(24.0), bounds[:, 1], bounds.tolist()))
    assert values_of(unweighted(source, Period="Year")) == [5.5, 17.5]
    assert date(statistics(source, Period="Month"), 31).startswith("2000-01")
    pooled = statistics(source, Period="Month", Climatology=1)
    assert (values_of(pooled)[0], date(pooled, 0)) == (6, "01")


def test_days_are_pooled_by_their_names(tmp_path):
    days = [58, 59, 60, 366 + 58, 366 + 59]
    source = read(files.series(tmp_path / "a.nc", [1.0, 2, 3, 5, 7], days))
    pooled = statistics(source, Period="Day", Climatology=1)
    assert values_of(pooled) == [3, 2, 5]
    assert [date(pooled, time) for time in range(3)] == ["02-28", "02-29", "03-01"]


def test_midnight_that_rounding_left_short_starts_its_day(tmp_path):
    hours = np.cumsum(np.full(72, 1 / 24)) - 1 / 24 - 1e-9
    source = read(files.series(tmp_path / "a.nc", np.arange(72.0), hours))
    assert values_of(statistics(source, Period="Day")) == [11.5, 35.5, 59.5]


def test_a_gap_makes_a_period_incomplete(tmp_path):
    days = np.delete(np.arange(60), 10)
    source = read(files.series(tmp_path / "a.nc", days.astype("f8"), days))
    assert values_of(statistics(source, Period="Month", DropIncomplete=1)) == [45]


def test_runs_of_steps_need_no_calendar(tmp_path, messages):
    values = np.arange(7.0)[:, None, None] + np.zeros((3, 4))
    source = read(
        files.write(tmp_path / "a.nc", {"time": ("time", range(7)), "T": ("time y x", values)})
    )
    runs = statistics(source, Period="Steps", PeriodSteps=3)
    assert (times(runs), values_of(runs)) == ([1, 4, 6], [1, 4, 6])
    assert "the last run, with 1 of 3 steps" in messages()
    runs.Period = "Year"
    assert not pieces(runs)
    assert "have no calendar" in messages()


@pytest.mark.parametrize("way", [lambda source: source, through_filter], ids=["blocks", "steps"])
def test_duration_weights_uneven_steps(tmp_path, way):
    values, weights = np.array([1, 5, np.nan, 2, 9]), np.array([1, 2, 3.5, 2.5, 1])
    source = way(read(files.series(tmp_path / "a.nc", values, [0, 1, 4, 8, 9])))
    result = statistics(source, Weighting="Duration", ComputeSum=1, CompartmentSize=1)
    values, weights = np.delete(values, 2), np.delete(weights, 2)
    mean = np.average(values, weights=weights)
    spread = np.sqrt(np.average((values - mean) ** 2, weights=weights))
    found = [values_of(result, f"T_{name}")[0] for name in ("average", "stddev", "sum")]
    assert found == pytest.approx([mean, spread, 17])


FINE, COARSE = np.arange(100) / 10, np.arange(10.0, 21)


@pytest.mark.parametrize(
    "days",
    [
        np.r_[FINE, COARSE],
        np.r_[FINE, COARSE[:-1], 20 + FINE],
        2.0 ** np.arange(7),
        np.cumsum(np.random.default_rng(3).uniform(0.2, 2, 30)),
    ],
    ids=["slower", "slower for a while", "doubling", "random"],
)
def test_the_mean_of_a_ramp_is_its_middle_however_it_is_sampled(tmp_path, days):
    source = read(files.series(tmp_path / "a.nc", days, days))
    assert values_of(statistics(source)) == [pytest.approx((days[0] + days[-1]) / 2)]
    assert values_of(unweighted(source)) == [pytest.approx(days.mean())]


@pytest.mark.parametrize(
    "days",
    [
        np.r_[:10, 100:110],
        np.r_[0, 2:6, 8, 11:20, 23],
        (1000 + FINE).astype("f4"),
        (np.arange(24) + 0.5) * 365 / 12,
    ],
    ids=["one gap", "many gaps", "rounded", "twelve a year"],
)
def test_even_steps_count_equally_and_a_gap_adds_no_weight(tmp_path, days):
    values = np.random.default_rng(4).normal(size=len(days))
    source = read(files.series(tmp_path / "a.nc", values, days))
    assert values_of(statistics(source)) == [pytest.approx(values.mean(), rel=1e-12)]


def test_months_count_by_their_days(tmp_path):
    days = np.diff(files.months(24)).ravel()
    source = monthly(tmp_path / "a.nc")
    assert values_of(statistics(source)) == [pytest.approx(np.average(range(24), weights=days))]
    february = values_of(statistics(source, Period="Month", Climatology=1))[1]
    assert february == pytest.approx((1 * 29 + 13 * 28) / 57)


CDO = {
    "timmean": {},
    "timstd": {},
    "yearmean": {"Period": "Year"},
    "seasmean": {"Period": "Season"},
    "yseasmean": {"Period": "Season", "Climatology": 1},
    "ymonmean": {"Period": "Month", "Climatology": 1},
    "yearmonmean": {"Period": "Year", "Weighting": "Auto"},
}


@pytest.mark.parametrize("calendar", ["standard", "noleap", "360_day"])
@pytest.mark.parametrize("operator", CDO)
def test_statistics_equal_cdos(tmp_path, messages, operator, calendar):
    values = np.random.default_rng(1).normal(280, 5, (40, 3, 5, 6)).astype("f4")
    values[:, 0, 0, 0] = np.nan
    values[::7, 1, 2, 3] = np.nan
    days = files.months(40, calendar).mean(axis=1)
    path = files.series(tmp_path / "a.nc", values, days, calendar=calendar)
    # CDO 2.6.5 cannot write the result of yseasmean but through another operator.
    files.cdo("-copy", f"-{operator}", path, tmp_path / "cdo.nc")
    properties = {"Weighting": "Equal"} | CDO[operator]
    sluice.save_series(statistics(read(path), **properties), tmp_path / "ours.nc")
    assert "ERROR" not in messages()
    with netCDF4.Dataset(tmp_path / "cdo.nc") as cdo, netCDF4.Dataset(tmp_path / "ours.nc") as ours:
        found = ours["T_stddev" if operator == "timstd" else "T_average"][:]
        np.testing.assert_allclose(found.filled(np.nan), cdo["T"][:].filled(np.nan), rtol=3e-7)


def test_means_of_means_weighted_by_duration_are_the_mean_of_all(tmp_path):
    values = np.random.default_rng(2).normal(size=366)
    source = read(files.series(tmp_path / "a.nc", values, range(366)))
    by_month = statistics(source, Period="Month")
    for size in (0, 1):
        years = statistics(by_month, Period="Year", Weighting="Duration", CompartmentSize=size)
        assert values_of(years, "T_average_average") == [pytest.approx(values.mean())]


@pytest.mark.ranks
@pytest.mark.parametrize("size", [1, 2])
def test_cell_data_and_vectors_on_a_curvilinear_grid(tmp_path, size):
    u = files.waves(5, (1, 7, 8))[:, 0]
    j, i = np.mgrid[:7, :8]
    named = {"coordinates": "lon lat"}
    path = files.write(
        tmp_path / "a.nc",
        {
            "time": ("time", range(5)),
            "lon": ("j i", i + 0.3 * j, files.LONGITUDE),
            "lat": ("j i", j + 0.1 * i**2, files.LATITUDE),
            "u": ("time j i", u, named),
            "v": ("time j i", 2 * u, named),
        },
    )
    direct = grid(statistics(read(path), CompartmentSize=size))
    np.testing.assert_allclose(direct["Vectors_maximum"][0], u.max(axis=0)[..., None] * [1, 2, 0])
    np.testing.assert_allclose(direct["v_minimum"][0], 2 * u.min(axis=0))
    cells = simple.PointDatatoCellData(Input=read(path, PointArrays=["u"]))
    result = statistics(cells, CompartmentSize=size)
    np.testing.assert_array_equal(grid(result)["points"], direct["points"])
    mean = u.mean(axis=0)
    centres = (mean[1:, 1:] + mean[1:, :-1] + mean[:-1, 1:] + mean[:-1, :-1]) / 4
    for piece in pieces(result):
        i0, i1, j0, j1 = piece.GetExtent()[:4]
        found = arrays(piece.GetCellData())["u_average"]
        np.testing.assert_allclose(found, centres[j0:j1, i0:i1].ravel(), atol=1e-6)


@pytest.mark.ranks
def test_blocks_of_unstructured_cells_keep_their_tree(tmp_path):
    source = read(files.wave_files(tmp_path / "in", 5))
    blocks = simple.GroupDatasets(Input=[simple.Tetrahedralize(Input=source), source])
    result = statistics(blocks, CompartmentSize=2)
    result.UpdatePipeline()
    # ParaView asks blocks for a ghost level, which saving takes off again.
    sluice.save_series(result, tmp_path / "a.pvd")
    saved = simple.PVDReader(FileName=str(tmp_path / "a.pvd"))
    saved.UpdatePipeline()
    assert saved.GetDataInformation().GetNumberOfCells() == 6 * 5 * 8 * 10
    highest = files.waves(5).max(axis=0)
    assert result.PointData["T_maximum"].GetRange() == (highest.min(), highest.max())


def test_a_result_serves_all_its_times_and_gains_ghosts_without_another_pass(tmp_path):
    source = read(files.wave_files(tmp_path / "in", 4))
    result = statistics(source)
    mean = grid(result, 0)
    first = sluice.report(result)
    slopes = simple.Gradient(Input=result, ScalarArray=["POINTS", "T_average"])
    slopes.UpdatePipeline(3)
    sluice.save_series(slopes, tmp_path / "slopes.nc")
    assert sluice.report(result) == first
    expected = np.gradient(mean["T_average"], 10, axis=2)
    np.testing.assert_allclose(
        grid(read(tmp_path / "slopes.nc"))["Gradient_x"], expected, atol=1e-6
    )


@pytest.mark.ranks
@pytest.mark.parametrize("size", [1, 99])
def test_a_mesh_that_changes_is_refused(tmp_path, messages, size):
    source = read(files.wave_files(tmp_path / "in", 4))
    surface = simple.SluiceContour(Input=source, ContourBy=["POINTS", "T"], Isosurfaces=[0.5])
    assert not pieces(statistics(surface, CompartmentSize=size))
    assert "The mesh changes between the times" in messages()


def test_a_moving_nest_is_taken_by_index_with_a_warning(tmp_path, messages):
    j, i = np.mgrid[:4, :5]
    for day in range(4):
        files.write(
            tmp_path / f"{day}.nc",
            {
                "time": ("time", [day]),
                "lon": ("j i", i + 0.3 * j + (day == 3), files.LONGITUDE),
                "lat": ("j i", j + 0.1 * i**2, files.LATITUDE),
                "T": ("time j i", np.ones((1, 4, 5)), {"coordinates": "lon lat"}),
            },
        )
    for disk in ("Off", "On"):
        nest = read(tmp_path / "*.nc", DiskCache=disk)
        result = grid(statistics(nest, CompartmentSize=1))
        np.testing.assert_array_equal(result["points"], grid(nest, 0)["points"])
        assert "by index and not by place" in messages()
    assert not pieces(statistics(through_filter(nest)))
    assert "The mesh changes between the times" in messages()


@pytest.mark.parametrize(
    ("reader", "properties", "reason"),
    [
        ({"Stride": [0, 1, 1]}, {}, "Stride is"),
        ({}, {"Climatology": 1}, "pools seasons, months or days"),
        ({}, {"Period": "Year", "DropIncomplete": 1}, "covers no period whole"),
        ({}, {"Period": "Steps", "PeriodSteps": 0}, "PeriodSteps is 0"),
        ({}, {"CompartmentSize": -1}, "size is -1"),
    ],
)
def test_what_cannot_be_done_is_refused(tmp_path, messages, reader, properties, reason):
    assert not pieces(
        statistics(read(files.wave_files(tmp_path / "in", 3), **reader), **properties)
    )
    assert reason in messages()


def test_each_chunk_is_inflated_once_though_it_spans_steps(tmp_path):
    values = files.waves(60, (1, 9, 11))[:, 0]
    path = files.series(
        tmp_path / "a.nc", values, range(60), form="NETCDF4", zlib=True, chunksizes=(10, 9, 11)
    )
    result = statistics(read(path), CompartmentSize=1)
    np.testing.assert_allclose(grid(result)["T_maximum"][0], values.max(axis=0)[::-1])
    assert sluice.report(result)["chunks_inflated"] == 6


@pytest.mark.ranks
def test_blocks_follow_the_chunks_under_a_small_budget(tmp_path):
    values = files.waves(14, (8, 200, 300), land=True)
    path = files.series(
        tmp_path / "a.nc", values, range(14), form="NETCDF4", zlib=True, chunksizes=(1, 5, 120, 300)
    )
    result = statistics(read(path, MemoryBudget=4), CompartmentSize=2)
    np.testing.assert_allclose(grid(result)["T_minimum"], values.min(axis=0)[::-1, ::-1])
    assert sluice.report(result)["chunks_inflated"] == 14 * 4
