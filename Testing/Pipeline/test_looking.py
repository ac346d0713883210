"""What the GUI's first look at data rests on: the reader's overview, seams, coasts and seeds."""

from pathlib import Path

import netCDF4
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from paraview import simple
from vtkmodules.util.numpy_support import vtk_to_numpy

import files
import sluice
from Data.shelf import Shelf
from files import LATITUDE, LONGITUDE, METRES_PER_DEGREE, SPEED
from outputs import ends, grid, pieces, read, trace

NCAR = Path("/usr/share/ncarg/data/cdf")
DAYS = {"units": "days since 2001-01-01"}


def points_of(proxy):
    return np.concatenate(
        [vtk_to_numpy(each.GetPoints().GetData()) for each in pieces(proxy) if each.GetPoints()]
    )


def globe(path, curvilinear=False):
    """An eastward flow on columns that start at 320 degrees, as POP's do."""
    lon, lat = np.meshgrid((322.5 + 5 * np.arange(72)) % 360, np.linspace(-60, 60, 25))
    if curvilinear:
        places = {"lon": ("j i", lon, LONGITUDE), "lat": ("j i", lat, LATITUDE)}
    else:
        lon = np.sort(lon)
        places = {"i": ("i", lon[0], LONGITUDE), "j": ("j", lat[:, 0], LATITUDE)}
    where = {"coordinates": "lon lat"} if curvilinear else {}
    values = {
        "T": ("j i", 2 + np.cos(np.radians(lon)), where),
        "u": ("j i", 10 + 0 * lon, SPEED | where | {"standard_name": "eastward_wind"}),
        "v": ("j i", 0 * lon, SPEED | where | {"standard_name": "northward_wind"}),
    }
    return files.write(path, places | values)


@pytest.mark.ranks
def test_the_reader_s_overview_has_the_true_ranges_and_filters_get_all_points(tmp_path):
    values = np.random.default_rng(0).normal(size=(2, 131, 130, 129)).astype("f4")
    values[:, 1, 1, 1], values[:, 1, 1, 2] = [50, 60], [-70, -80]
    axes = {
        name: (name, np.arange(float(n))) for name, n in zip("zyx", values.shape[1:], strict=True)
    }
    variables = axes | {"time": ("time", [0.0, 1], DAYS), "T": ("time z y x", values)}
    reader = read(files.write(tmp_path / "f.nc", variables), Loading="On Demand", ShowOverview=1)
    for step, expected in enumerate([(-70, 50), (-80, 60)]):
        reader.UpdatePipeline(step)
        shown = reader.GetDataInformation()
        assert shown.GetDataSetTypeAsString() in (
            "vtkImageData",
            "Image (Uniform Rectilinear Grid)",
        )
        assert 500_000 < shown.GetNumberOfPoints() < 2_000_000
        assert reader.PointData["T"].GetRange() == expected
    peak = simple.SluiceContour(Input=reader, ContourBy=["POINTS", "T"], Isosurfaces=[40])
    assert_allclose(points_of(peak), 1 + 0 * points_of(peak), atol=0.4)
    assert_array_equal(
        grid(simple.SluiceTemporalStatistics(Input=reader))["T_maximum"], values.max(0)
    )


@pytest.mark.ranks
def test_statistics_on_demand_have_an_overview_too(tmp_path):
    values = files.waves(3, (40, 60, 70))
    path = files.series(tmp_path / "f.nc", values, range(3))
    reader = read(path, Loading="On Demand", MemoryBudget=1, ShowOverview=1, DiskCache="Off")
    result = simple.SluiceTemporalStatistics(Input=reader, ComputeSum=1, Percentiles=[5, 50, 95])
    result.UpdatePipeline()
    assert result.FieldData.GetArray("vtkSluiceOutline")
    assert result.GetDataInformation().GetNumberOfCells() == 39 * 59 * 69
    assert result.PointData["T_maximum"].GetRange()[1] == np.float32(values.max())


def test_paraview_s_filters_refuse_the_reader_s_overview(tmp_path, messages):
    reader = read(globe(tmp_path / "f.nc"), Loading="On Demand", ShowOverview=1)
    assert not pieces(simple.Calculator(Input=reader, Function="T"))
    assert "Put a Sluice Overview" in messages()


@pytest.mark.ranks
def test_saving_a_series_does_not_read_each_step_for_an_overview(tmp_path):
    values = files.waves(8, (20, 30, 40))
    path = files.series(tmp_path / "f.nc", values, range(8))
    reader = read(path, Loading="On Demand", ShowOverview=1)
    reader.UpdatePipeline()
    surface = simple.SluiceContour(Input=reader, ContourBy=["POINTS", "T"], Isosurfaces=[0.0])
    report = sluice.save_series(surface, str(tmp_path / "a.pvd"))
    assert report["source_bytes"] < 1.5 * path.stat().st_size


@pytest.mark.parametrize(("z", "level"), [(-17, -20), (0, -2.5), (-9, -10), (-500, -20)])
def test_bounds_with_one_z_take_the_nearest_level(tmp_path, z, level):
    depths = np.array([2.5, 10, 20])
    variables = {
        "depth": ("depth", depths, {"units": "m", "positive": "down"}),
        "T": ("depth y x", np.zeros((3, 2, 2)) + depths[:, None, None]),
    }
    data = grid(read(files.write(tmp_path / "f.nc", variables), Bounds=[0, -1, 0, -1, z, z]))
    assert_array_equal(data["T"], np.full((1, 2, 2), -level))
    assert_array_equal(data["points"][..., 2], -data["T"])


@pytest.mark.ranks
@pytest.mark.parametrize(("curvilinear", "spherical"), [(True, 0), (True, 1), (False, 1)])
def test_a_closed_seam_has_no_gap_and_changes_no_result(tmp_path, curvilinear, spherical):
    path = globe(tmp_path / "f.nc", curvilinear)
    reader = read(path, SphericalCoordinates=spherical, CloseSeam=1)
    places = grid(reader)["points"][0]
    if spherical:
        assert places.shape[1] == 73
        assert_allclose(places[:, 0], places[:, -1], atol=1e-12)
    else:
        assert_allclose(places[0, :, 0], -37.5 + 5 * np.arange(72))
    sluice.save_series(simple.SluiceSpatialStatistics(Input=reader), str(tmp_path / "means.csv"))
    assert float(files.table(tmp_path / "means.csv")[0]["T_average"]) == pytest.approx(2, abs=1e-4)
    # Along the equator, over both seams.
    start = np.radians(300)
    seed = [np.cos(start), np.sin(start), 0] if spherical else [300, 0, 0]
    end = ends(trace(reader, [seed], MaximumTime=12 * METRES_PER_DEGREE))[-1]
    assert (np.degrees(np.arctan2(end[1], end[0])) if spherical else end[0]) == pytest.approx(
        60, abs=0.1
    )


@pytest.mark.ranks
def test_a_mask_s_coast_runs_between_land_and_sea_on_top_of_the_water(tmp_path):
    shelf = Shelf(40, 30, 8)
    coast = points_of(simple.SluiceCoastlines(Input=read(shelf.write(tmp_path / "f.nc", [0]))))
    j, i = (
        (coast[:, 1] - shelf.lat[0]) / shelf.degrees,
        (coast[:, 0] - shelf.lon[0]) / shelf.degrees,
    )
    sides = [
        shelf.sea[np.round(j + d).astype(int), np.round(i + d).astype(int)] for d in (-0.1, 0.1)
    ]
    assert (sides[0] != sides[1]).all()
    crossings = sum(np.diff(shelf.sea.astype(int), axis=axis).astype(bool).sum() for axis in (0, 1))
    assert len(np.unique(coast.round(9), axis=0)) == crossings
    assert_allclose(coast[:, 2], shelf.surface(0)[shelf.sea].max(), atol=1e-4)


@pytest.mark.parametrize("spherical", [0, 1])
def test_the_earth_s_coasts_lie_on_those_of_another_data_set(tmp_path, spherical):
    reader = read(globe(tmp_path / "f.nc", True), SphericalCoordinates=spherical, CloseSeam=1)
    x, y, z = points_of(simple.SluiceCoastlines(Input=reader)).T
    if spherical:
        x, y = np.degrees([np.arctan2(y, x), np.arcsin(z)])
    else:
        assert_allclose([x.min(), x.max(), y.min(), y.max()], [-37.5, 317.5, -60, 60], atol=1)
    with netCDF4.Dataset(NCAR / "landsea.nc") as data:
        land = data["LSMASK"][:] > 0
    around = [np.roll(land, (j, i), (0, 1)) for j in (-1, 0, 1) for i in (-1, 0, 1)]
    coastal = np.any(around, 0) & ~np.all(around, 0)
    assert len(x) > 20_000
    # That mask, of one degree, lacks the small islands. A shift by two degrees would fail this.
    rows, columns = (y + 90).astype(int), (x % 360).astype(int) % 360
    assert coastal[rows, columns].mean() > 0.8 > coastal[rows - 2, columns].mean()


def test_the_earth_s_coasts_are_placed_on_a_map_projection(tmp_path):
    axis = np.linspace(-4e5, 4e5, 41)
    mapping = {
        "grid_mapping_name": "azimuthal_equidistant",
        "longitude_of_projection_origin": -19.0,
        "latitude_of_projection_origin": 65.0,
    }
    variables = {
        name: (name, axis, {"units": "m", "standard_name": f"projection_{name}_coordinate"})
        for name in "xy"
    }
    variables |= {"crs": ("", 0, mapping), "T": ("y x", np.ones((41, 41)), {"grid_mapping": "crs"})}
    x, y, _ = points_of(
        simple.SluiceCoastlines(Input=read(files.write(tmp_path / "f.nc", variables)))
    ).T
    # Iceland is 500 km by 350.
    iceland = np.hypot(x, y) < 3.1e5
    assert_allclose([np.ptp(x[iceland]), np.ptp(y[iceland])], [5.1e5, 3.6e5], rtol=0.08)


@pytest.mark.parametrize(
    ("geographic", "words"), [(False, "no longitudes and latitudes"), (True, "gmt-gshhg-low")]
)
def test_coasts_that_cannot_be_drawn_are_refused(tmp_path, messages, geographic, words):
    path = globe(tmp_path / "f.nc") if geographic else files.ROOT / "Data/abc.nc"
    assert not pieces(simple.SluiceCoastlines(Input=read(path), GshhgFolder=str(tmp_path)))
    assert words in messages()


@pytest.mark.ranks
def test_the_path_tracer_takes_a_widget_s_seeds_until_it_has_a_source(tmp_path):
    paths = simple.SluicePathTracer(
        Input=read(globe(tmp_path / "f.nc")),
        StartTime=0,
        EndTime=METRES_PER_DEGREE,
        Record="End Points",
    )
    line = paths.SeedType
    line.Point1, line.Point2, line.Resolution = [10, 0, 0], [30, 0, 0], 2
    assert_allclose(ends(paths)[:, 0], [20, 30, 40], atol=1e-6)
    paths.SeedSource = simple.Line(Point1=[100, 0, 0], Point2=[110, 0, 0], Resolution=1)
    assert_allclose(ends(paths)[:, 0], [110, 120], atol=1e-6)
    paths.SeedSource = None
    assert_allclose(ends(paths)[:, 0], [20, 30, 40], atol=1e-6)
