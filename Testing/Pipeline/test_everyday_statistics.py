"""Percentiles, trends, covariances, anomalies and means through space, beside NumPy and CDO."""

import warnings

import numpy as np
import pytest
import xarray
from numpy.testing import assert_allclose, assert_array_equal
from paraview import servermanager, simple
from scipy.integrate import trapezoid

import files
import sluice
from Data import flows
from Data.shelf import RADIUS, Shelf
from files import CORPUS
from outputs import grid, pieces, read, times

pytestmark = pytest.mark.ranks
MONTHS = files.months(36)
WAYS = pytest.mark.parametrize("way", ["loaded", "on demand", "behind a filter"])


@pytest.fixture(scope="module")
def values():
    """With land, a trend, gaps, and a point that has one sample."""
    random = np.random.default_rng(1)
    noisy = 280 + files.waves(36, (3, 9, 11), land=True) + random.normal(size=(36, 3, 9, 11))
    noisy += np.arange(36)[:, None, None, None] / 12
    noisy[random.random(noisy.shape) < 0.1] = np.nan
    noisy[1:, 1, 5, 5] = np.nan
    return noisy.astype("f4")


@pytest.fixture(scope="module")
def monthly(tmp_path_factory, values):
    path = tmp_path_factory.mktemp("data") / "monthly.nc"
    chunks = {"form": "NETCDF4", "zlib": True, "chunksizes": (5, 2, 4, 11)}
    return files.series(path, values, MONTHS.mean(axis=1), MONTHS.tolist(), **chunks)


@pytest.fixture(autouse=True)
def quiet_numpy():
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", RuntimeWarning)
        yield


def source(path, way, **properties):
    reader = read(path, Loading="On Demand" if way == "on demand" else "Auto", **properties)
    if way != "behind a filter":
        return reader
    return simple.PassArrays(Input=reader, PointDataArrays=list(reader.PointArrays))


def as_stored(array):
    return array[::-1, ::-1]


def table(proxy):
    rows = servermanager.Fetch(proxy).GetRowData()
    columns = (rows.GetAbstractArray(i) for i in range(rows.GetNumberOfArrays()))
    return {
        each.GetName(): [each.GetValue(i) for i in range(each.GetNumberOfValues())]
        for each in columns
    }


@WAYS
def test_percentiles_trends_and_covariances_are_numpy_s(monthly, values, way):
    data = source(monthly, way, Formulas=["S = sin(T)"])
    more = {"Percentiles": [0, 50, 99.9], "ComputeTrend": 1, "Covariances": ["T, S"]}
    found = grid(simple.SluiceTemporalStatistics(Input=data, Weighting="Equal", **more))
    for percent in more["Percentiles"]:
        assert_allclose(
            as_stored(found[f"T_p{percent}"]),
            np.nanpercentile(values.astype("f8"), percent, axis=0),
            rtol=1e-7,
        )
    a, b = values.astype("f8"), np.sin(values.astype("f8"))
    years = 0 * a + MONTHS.mean(axis=1)[:, None, None, None] / 365.2425

    def covariance(x, y):
        return np.nanmean((x - np.nanmean(x, 0)) * (y - np.nanmean(y, 0)), 0)

    expected = {
        "T_trend": covariance(a, years) / covariance(years, years),
        "T_S_covariance": covariance(a, b),
        "T_S_correlation": covariance(a, b) / np.sqrt(covariance(a, a) * covariance(b, b)),
    }
    for name, wanted in expected.items():
        assert_allclose(as_stored(found[name]), wanted, atol=1e-6, err_msg=name)


@WAYS
def test_chosen_months_make_whole_years(monthly, values, way):
    summers = simple.SluiceTemporalStatistics(
        Input=source(monthly, way), Period="Year", Months=[6, 7, 8], Weighting="Equal"
    )
    assert len(times(summers)) == 3
    found = grid(summers, times(summers)[1])["T_average"]
    assert_allclose(as_stored(found), np.nanmean(values[17:20], axis=0), rtol=1e-6)


@WAYS
def test_anomalies_are_from_the_same_month_of_the_base_years(monthly, values, way, tmp_path):
    anomalies = simple.SluiceAnomaly(Input=source(monthly, way), Weighting="Equal")
    anomalies.BaseTimeRange = [0, MONTHS[23, 1]]
    years = values.reshape(3, 12, *values.shape[1:])
    expected = (years - np.nanmean(years[:2], axis=0)).reshape(values.shape)
    assert_allclose(
        as_stored(grid(anomalies, times(anomalies)[26])["T_anomaly"]), expected[26], atol=1e-4
    )
    if way != "behind a filter":
        saved = sluice.to_xarray(anomalies, tmp_path).T_anomaly
        assert_allclose(saved, expected, atol=1e-4)
        assert (saved.units, saved.long_name) == ("K", "T (anomaly)")


def test_settings_that_make_no_sense_are_refused(monthly, messages):
    for kind, settings, words in (
        (simple.SluiceTemporalStatistics, {"Percentiles": [101]}, "from 0 to 100"),
        (simple.SluiceTemporalStatistics, {"Covariances": ["T,U"]}, 'names "U"'),
        (simple.SluiceTemporalStatistics, {"Months": [13]}, "from 1 to 12"),
        (simple.SluiceAnomaly, {"BaseTimeRange": [0, 100]}, "no step in the period of 2000-04"),
        (simple.SluiceSpatialStatistics, {"Axes": [0, 0, 0]}, "each axis to average"),
    ):
        assert pieces(kind(Input=read(monthly), **settings)) == []
        assert words in messages()


@WAYS
def test_means_through_space_are_weighted_by_true_volumes(monthly, values, way):
    bands = -np.diff(np.sin(np.radians(np.linspace(45, -45, 10))))
    # The levels are at 1, 4 and 9 m, and the first reaches the surface.
    volumes = np.array([2.5, 4, 5])[:, None, None] * bands[:, None] * np.radians(10) * RADIUS**2
    weights = np.isfinite(values) * volumes
    data = source(monthly, way)
    found = table(simple.SluiceSpatialStatistics(Input=data))
    integral = np.nansum(weights * values, axis=(1, 2, 3))
    mean = integral / weights.sum(axis=(1, 2, 3))
    spread = (
        np.nansum(weights * (values - mean[:, None, None, None]) ** 2, axis=(1, 2, 3))
        * mean
        / integral
    )
    assert (found["Time"], found["Date"][0]) == (
        MONTHS.mean(axis=1).tolist(),
        "2000-01-16T12:00:00",
    )
    assert_allclose(
        [found["T_integral"], found["T_average"], found["T_stddev"]],
        [integral, mean, np.sqrt(spread)],
    )
    assert_array_equal(found["T_maximum"], np.nanmax(values, axis=(1, 2, 3)))
    zonal = grid(simple.SluiceSpatialStatistics(Input=data, Axes=[1, 0, 0]), found["Time"][4])
    assert_allclose(
        as_stored(zonal["T_average"])[..., 0], np.nanmean(values[4].astype("f8"), axis=-1)
    )


def test_parts_of_space_have_the_weights_that_they_have_in_the_whole(monthly, tmp_path):
    def whole(source):
        return table(simple.SluiceSpatialStatistics(Input=source))

    formula = {"Formulas": ["a = lat**2"], "PointArrays": ["a"], "TimeRange": [0, 40]}
    zonal = simple.SluiceSpatialStatistics(Input=read(monthly, **formula), Axes=[1, 0, 0])
    sluice.save_series(zonal, tmp_path / "zonal.nc")
    expected = whole(read(monthly, **formula))
    for source in (zonal, read(tmp_path / "zonal.nc")):
        assert_allclose(whole(source)["a_average_average"], expected["a_average"])
    # Of 11.5 m in all, the levels at 4 and 9 m have 9.
    lower = whole(read(monthly, Bounds=[0, -1, 0, -1, -10, -3], **formula))
    assert_allclose(np.divide(lower["a_integral"], expected["a_integral"]), 9 / 11.5)


@pytest.mark.parametrize("cut", [False, True])
def test_a_shelf_has_the_volume_of_its_water(tmp_path, cut):
    shelf = Shelf(30, 20, 4, tide=2)
    reader = read(shelf.write(tmp_path / "f.nc", [0, 10_000]), Formulas=["one = 1 + 0 * temp"])
    areas = (np.radians(shelf.degrees) * RADIUS) ** 2 * np.cos(np.radians(shelf.lat))[:, None]
    if cut:
        # A mesh of its own: between the points, and not around them.
        box = read(
            tmp_path / "f.nc",
            Formulas=["one = 1"],
            PointArrays=["one"],
            VerticalCoordinate="Levels",
            Bounds=[0, -1, 0, -1, -0.2, 0],
        )
        found = table(simple.SluiceSpatialStatistics(Input=simple.Tetrahedralize(Input=box)))
        assert_allclose(found["one_integral"], 29 * trapezoid(areas[:, 0]), rtol=1e-5)
        return
    water = [(areas * (shelf.depth + shelf.surface(time)))[shelf.sea].sum() for time in (0, 10_000)]
    assert_allclose(
        table(simple.SluiceSpatialStatistics(Input=reader))["one_integral"], water, rtol=1e-5
    )


def test_reynolds_stresses_of_a_channel_take_two_filters(tmp_path):
    x, y, z = np.arange(8.0), -np.cos(np.linspace(0, np.pi, 9)), np.arange(6.0)
    u, noise = np.random.default_rng(3).normal(size=(2, 20, 6, 9, 8))
    v = noise - y[:, None] * u
    path = files.unsteady(
        tmp_path / "f.nc", lambda *_: (u + 10, v), np.arange(20), x, y, z, units=files.SPEED
    )
    moments = simple.SluiceTemporalStatistics(Input=read(path), Covariances=["u,u", "u,v"])
    profiles = simple.SluiceSpatialStatistics(Input=moments, Axes=[1, 0, 1])
    stress = sluice.to_xarray(profiles, tmp_path).u_v_covariance_average
    assert_allclose(stress[0], ((u - u.mean(0)) * (v - v.mean(0))).mean(axis=(0, 1, 3)))
    assert_allclose(stress.y, y)
    assert (stress.units, stress.cell_methods) == ("m s-1 m s-1", "time: covariance x: z: mean")


def test_a_table_is_saved_as_csv_with_dates_and_its_text_stays_text(tmp_path):
    path = flows.write_flow(tmp_path / "flow.nc", flows.rotation, *[np.arange(4.0)] * 3)
    named = simple.Calculator(Input=read(path), Function="u", ResultArrayName='=1,"a"')
    sluice.save_series(simple.SluiceSpatialStatistics(Input=named), tmp_path / "a.csv")
    (row,) = files.table(tmp_path / "a.csv")
    assert float(row['\'=1,"a"_average']) == pytest.approx(-1.5)
    means = simple.SluiceSpatialStatistics(
        Input=read(files.series(tmp_path / "f.nc", [1, np.nan], [0, 1]))
    )
    sluice.save_series(means, tmp_path / "a.csv")
    rows = [(row["Date"], row["T_minimum"]) for row in files.table(tmp_path / "a.csv")]
    assert rows == [("2000-01-01T00:00:00", "1"), ("2000-01-02T00:00:00", "")]
    assert sorted(each.name for each in tmp_path.iterdir()) == ["a.csv", "f.nc", "flow.nc"]


@pytest.mark.skipif(not CORPUS.exists(), reason="The corpus of real data is not here.")
@pytest.mark.parametrize("loading", ["Full", "On Demand"])
@pytest.mark.parametrize(
    ("name", "variable", "bound"),
    [
        ("hadgem2_tasmax", "tasmax", 1e-5),
        ("a1b_north_america", "air_temperature", 1e-5),
        ("nemo_sst", "tos", 1e-3),
    ],
)
def test_real_data_gives_cdo_s_results(tmp_path, name, variable, bound, loading):
    paths = sorted((CORPUS / name).glob("*.nc"))
    files.cdo(
        "-b",
        "F64",
        "mergetime",
        *(word for path in paths for word in (f"-selname,{variable}", path)),
        tmp_path / "all.nc",
    )

    def theirs(*operators):
        files.cdo(*operators, tmp_path / "cdo.nc")
        return files.stored(tmp_path / "cdo.nc", variable)

    def ours(proxy, suffix):
        sluice.save_series(proxy, tmp_path / "ours.nc")
        return files.stored(tmp_path / "ours.nc", variable + suffix)

    reader, merged = read(*paths, PointArrays=[variable], Loading=loading), tmp_path / "all.nc"
    found = table(simple.SluiceSpatialStatistics(Input=reader))
    assert_allclose(found[f"{variable}_average"], theirs("fldmean", merged), rtol=bound)
    assert_allclose(found[f"{variable}_stddev"], theirs("fldstd", merged), rtol=10 * bound)
    anomalies = simple.SluiceAnomaly(Input=reader, Period="All", Weighting="Equal")
    assert_allclose(
        ours(anomalies, "_anomaly"), theirs("sub", merged, "-timmean", merged), atol=1e-4
    )
    more = simple.SluiceTemporalStatistics(Input=reader, Percentiles=[95])
    assert_allclose(
        ours(more, "_p95"), np.percentile(files.stored(merged, variable), 95, axis=0), rtol=1e-6
    )
    assert xarray.load_dataset(tmp_path / "ours.nc", decode_times=False)[f"{variable}_p95"].units
