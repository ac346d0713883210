"""What a drift study adds to pathlines: releases, diffusion, settling, wind, and its output."""

import datetime

import numpy as np
import pytest
import xarray
from numpy.testing import assert_allclose, assert_array_equal
from paraview import simple

import files
import sluice
from Data.shelf import Shelf
from files import LATITUDE, LONGITUDE, METRES_PER_DEGREE, SPEED
from outputs import OUT_OF_DOMAIN, OUT_OF_TIME, arrays, ends, follow, lines, pieces, read

HOUR, DAY = 3600, 86_400
AT_TOP_OR_BOTTOM, OUT_OF_AGE = 102, 103
DAYS = {"units": "days since 2001-01-01"}
METRES = {"units": "m"}
EAST = 0.1 * DAY / METRES_PER_DEGREE


def sea(path, east=0.0, **more):
    """Ten days of an even current on the equator, 100 m deep."""
    shape = (2, 21, 5, 5)
    variables = {
        "time": ("time", [0.0, 10], DAYS),
        "depth": ("depth", np.linspace(0, 100, 21), METRES | {"positive": "down"}),
        "lat": ("lat", np.linspace(-1, 1, 5), LATITUDE),
        "lon": ("lon", np.linspace(9, 11, 5), LONGITUDE),
    }
    for name, values in ({"u": east, "v": 0, "w": 0} | more).items():
        units = SPEED if name in "uvw" else {"units": "m2 s-1"}
        variables[name] = ("time depth lat lon", np.zeros(shape) + values, units)
    return files.write(path, variables)


def cloud(reader, seeds, **properties):
    return ends(follow(reader, seeds, Record="End Points", **properties))


@pytest.mark.ranks
@pytest.mark.parametrize("staggered", [False, True])
def test_a_cloud_spreads_as_2kt(tmp_path, staggered):
    still = Shelf(40, 30, 8, speed=0)
    path = still.write(tmp_path / "f.nc", [0, DAY]) if staggered else sea(tmp_path / "f.nc")
    seed = np.array([-69.36, 42.2, -60] if staggered else [10, 0, -50])
    mixing = {"HorizontalDiffusivity": 10, "VerticalDiffusivity": 1e-4}
    found = cloud(read(path), [seed] * 4000, EndTime=DAY if staggered else 1, **mixing)
    scale = [METRES_PER_DEGREE * np.cos(np.radians(seed[1])), METRES_PER_DEGREE, 1]
    moved = (found - seed) * scale
    expected = 2 * np.array([10, 10, 1e-4]) * DAY
    # Three standard errors.
    assert_allclose(moved.var(axis=0), expected, rtol=3 * np.sqrt(2 / 4000))
    assert np.all(np.abs(moved.mean(axis=0)) < 3 * np.sqrt(expected / 4000))
    assert np.abs(np.corrcoef(moved.T) - np.eye(3)).max() < 3 / np.sqrt(4000)


@pytest.mark.ranks
@pytest.mark.parametrize("staggered", [False, True])
def test_a_well_mixed_column_stays_so_under_a_diffusivity_that_varies(tmp_path, staggered):
    still = Shelf(40, 30, 8, speed=0)
    if staggered:
        path, place = still.write(tmp_path / "f.nc", [0, DAY]), [still.lon[8], still.lat[15]]
    else:
        share = np.linspace(0, 1, 21)[:, None, None]
        path, place = sea(tmp_path / "f.nc", AKt=1e-4 + 0.05 * np.sin(np.pi * share) ** 2), [10, 0]
    depth = still.depth[15, 8] if staggered else 100
    seeds = [[*place, -depth * share] for share in (np.arange(4000) + 0.5) / 4000]
    end = DAY if staggered else 1
    found = cloud(read(path), seeds, EndTime=end, VerticalDiffusivityArray="AKt")
    counts, _ = np.histogram(found[:, 2], 10, (-depth, 0))
    assert counts.sum() == 4000
    assert np.abs(counts - 400).max() < 3.5 * np.sqrt(400)
    assert abs(np.corrcoef(found[:, 2], np.array(seeds)[:, 2])[0, 1]) < 0.5


def test_diffusion_reflects_at_coasts(tmp_path):
    still = Shelf(24, 18, 3, speed=0)
    j, i = np.nonzero(still.sea)
    seeds = np.tile(np.column_stack([still.lon[i], still.lat[j], 0 * i - 5]), (8, 1))
    reader = read(still.write(tmp_path / "f.nc", [0, 5 * DAY]))
    found = cloud(reader, seeds, HorizontalDiffusivity=100)
    i, j = np.rint((found[:, :2] - [still.lon[0], still.lat[0]]) / still.degrees).astype(int).T
    assert (len(found), still.sea[j, i].all()) == (len(seeds), True)
    inner = still.offshore(*still.centres) > 0.06
    assert inner[j, i].mean() == pytest.approx(inner[still.sea].mean(), abs=0.035)


def test_a_particle_settles_until_it_meets_the_bottom(tmp_path):
    reader = read(sea(tmp_path / "f.nc"))
    assert_allclose(cloud(reader, [10, 0, -10], SettlingVelocity=1e-4)[0, 2], -10 - 86.4)
    (line,) = lines(follow(reader, [10, 0, -10], SettlingVelocity=1e-3))
    assert (line.reason, line.points[-1, 2]) == (AT_TOP_OR_BOTTOM, pytest.approx(-100, abs=4))


@pytest.mark.ranks
def test_on_levels_of_one_depth_the_floor_is_where_values_end(tmp_path, messages):
    reader = read(sea(tmp_path / "f.nc", np.where(np.arange(21) > 10, np.nan, 0.01)[:, None, None]))
    tracer = follow(reader, [10, 0, -5], SettlingVelocity=1e-3)
    (line,) = lines(tracer)
    assert (line.reason, line.points[-1, 2]) == (AT_TOP_OR_BOTTOM, pytest.approx(-50, abs=0.1))
    tracer.InvalidValues = "Zero"
    assert lines(tracer) == []
    assert "through the floor" in messages()


def test_a_wind_with_a_grid_and_times_of_its_own_is_added(tmp_path):
    hours = np.arange(-6, 247, 6.0)
    wind = files.unsteady(
        tmp_path / "wind.nc",
        lambda t, x, y: (0 * t, t / 240),
        hours,
        np.arange(0, 10.6, 1.5),
        np.arange(5, -6.0, -1),
        time={"units": "hours since 2001-01-01"},
        units={"units": "km h-1"},
        axis_attributes=(LONGITUDE, LATITUDE),
    )
    added = {"AddedFlow": read(wind), "AddedFlowFactor": 0.03}
    inside, leaving = lines(
        follow(read(sea(tmp_path / "f.nc", 0.1)), [[9.2, 0, -1], [10, 0, -1]], **added)
    )
    assert_allclose(inside.points[-1], [9.2 + 10 * EAST, 3600 / METRES_PER_DEGREE, -1], atol=1e-6)
    assert (inside.reason, leaving.reason) == (OUT_OF_TIME, OUT_OF_DOMAIN)


def released(tmp_path, text, **properties):
    (tmp_path / "release.csv").write_text(text)
    seeds = simple.SluiceSeedReader(FileName=str(tmp_path / "release.csv"))
    reader = read(sea(tmp_path / "f.nc", 0.1))
    return simple.SluicePathTracer(Input=reader, SeedSource=seeds, **properties)


TABLE = """site,Lon,Lat,Depth,Date,mass
"A <&>, b",9.1,0,5,2001-01-03,1.5
B,9.2,0,20,2001-01-08T12:00,2
"""


@pytest.mark.ranks
def test_each_seed_starts_at_its_date_and_lives_to_its_age(tmp_path):
    tracer = released(tmp_path, TABLE, MaximumAge=4 * DAY, RecordInterval=DAY / 2)
    first, second = lines(tracer)
    assert (first.release, first.reason, second.release) == (2, OUT_OF_AGE, 7.5)
    assert_allclose(first.points, [[9.1 + EAST * half / 2, 0, -5] for half in range(9)])
    assert_allclose(second.points[-1], [9.2 + 2.5 * EAST, 0, -20])
    masses = [arrays(piece.GetCellData())["mass"] for piece in pieces(tracer)]
    assert sorted(np.concatenate(masses)) == [1.5, 2]


def test_seeds_outside_the_series_are_counted_and_told_its_dates(tmp_path, messages):
    tracer = released(tmp_path, TABLE + "C,9.2,0,20,2003-01-01,2\n")
    assert len(lines(tracer)) == 2
    assert sluice.report(tracer)["seeds_untimely"] == 1
    assert "2001-01-11" in messages()


def test_a_bad_row_is_an_error_that_names_its_line(tmp_path, messages):
    assert lines(released(tmp_path, TABLE + "C,9.2,north,20,2001-01-02,2\n")) == []
    assert "line 4" in messages()


@pytest.mark.ranks
def test_xarray_gets_trajectories_with_dates_and_units(tmp_path):
    tracer = released(tmp_path, TABLE, RecordInterval=DAY)
    sluice.save_series(tracer, tmp_path / "tracks.nc")
    tracks = xarray.load_dataset(tmp_path / "tracks.nc")
    assert dict(tracks.lon.sizes) == {"trajectory": 2, "obs": 9}
    assert (tracks.featureType, tracks.lon.units) == ("trajectory", "degrees_east")
    assert_array_equal(tracks.time[0], np.arange("2001-01-03", "2001-01-12", dtype="M8[D]"))
    assert_allclose(tracks.lon[1, :5], 9.2 + EAST * np.array([0, 1, 2, 2.5, np.nan]))
    assert tracks.site.values.astype(str).tolist() == ["A <&>, b", "B"]
    assert_array_equal(tracks.status, OUT_OF_TIME)
    assert sluice.to_xarray(tracer, tmp_path).equals(tracks)


@pytest.mark.ranks
def test_tracks_that_are_written_as_they_are_traced_are_the_same(tmp_path):
    path = Shelf(40, 30, 4).write(tmp_path / "f.nc", HOUR * 6 * np.arange(17), ("u", "v"))
    seeds = [[-69.4 + 1e-4 * i, 42.2, -10] for i in range(600)]
    saved = []
    for budget in (0, 1):
        reader = read(path, MemoryBudget=budget, Loading="On Demand")
        tracer = follow(reader, seeds, TimeStep=HOUR, HorizontalDiffusivity=1)
        saved.append(sluice.to_xarray(tracer, tmp_path))
    # An eighth of the budget is held at a time.
    assert saved[0].lon.size * 3 * 8 > 2**20
    xarray.testing.assert_equal(*saved)
    assert len(lines(tracer)[0].points) == saved[0].sizes["obs"] == 97


@pytest.mark.ranks
def test_xarray_gets_all_steps_of_a_grid(tmp_path):
    values = files.waves(3)
    data = sluice.to_xarray(read(files.series(tmp_path / "f.nc", values, [0, 1, 2])), tmp_path)
    assert_array_equal(data["T"], values)
    assert (data["T"].units, data.time[2]) == ("K", np.datetime64("2000-01-03"))


def test_a_date_has_the_time_value_of_the_files_calendar(tmp_path):
    reader = read(files.series(tmp_path / "f.nc", [1.0, 2], [0, 90], calendar="360_day"))
    assert sluice.time_of(reader, "2000-02-30") == 59
    assert sluice.time_of(reader, datetime.datetime(2000, 3, 1, 6)) == 60.25
    with pytest.raises(ValueError, match="2000-01-31"):
        sluice.time_of(reader, "2000-01-31")


@pytest.mark.ranks
def test_seeds_in_degrees_start_on_a_projected_grid_and_lines_have_degrees(tmp_path):
    x, y = np.arange(1000, 3001, 20.0), np.arange(-1000, 1001, 20.0)
    plane = x[None] + 1j * y[:, None]
    on = SPEED | {"coordinates": "lon lat"}
    variables = {
        "time": ("time", [0.0, 2], DAYS),
        "x": ("x", x, {"units": "km"}),
        "y": ("y", y, {"units": "km"}),
        "lon": ("y x", np.degrees(np.angle(plane)), LONGITUDE),
        "lat": ("y x", 90 - 2 * np.degrees(np.arctan(np.abs(plane) / 2 / 6371)), LATITUDE),
    }
    for name, way, speed in (("u", "eastward", 0), ("v", "northward", 1.0)):
        standard = {"standard_name": f"{way}_sea_water_velocity"}
        variables[name] = ("time y x", np.full((2, *plane.shape), speed, "f8"), on | standard)
    reader = read(files.write(tmp_path / "f.nc", variables))
    (line,) = lines(follow(reader, [10, 70, 0], SeedCoordinates="Longitude Latitude"))
    start = 2 * 6371 * np.tan(np.radians(10)) * np.exp(1j * np.radians(10))
    assert_allclose(line.points[0, :2], [start.real, start.imag], atol=0.05)
    assert_allclose(line.lon, 10, atol=1e-3)
    assert line.lat[-1] == pytest.approx(70 + 2 * DAY / METRES_PER_DEGREE, abs=1e-3)
