"""Particles move by the units of the file: over the sphere, and up or down."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import files
from files import LATITUDE, LONGITUDE, METRES_PER_DEGREE, SPEED
from outputs import OUT_OF_DOMAIN, by_time, ends, lines, read, trace


@pytest.mark.ranks
@pytest.mark.parametrize(
    "longitudes", [np.arange(0, 360, 5.0), np.arange(0, 361, 5.0), np.arange(355, -1, -5.0)]
)
def test_eastward_wind_covers_twice_the_degrees_at_60_north_and_crosses_the_seam(
    tmp_path, longitudes
):
    path = files.globe(tmp_path / "f.nc", lambda x, y: (1, 0), longitudes)
    seeds = [[345, 0, 0], [345, 60, 0], [-20, 60, 0]]
    tracer = trace(read(path), seeds, MaximumTime=12 * METRES_PER_DEGREE)
    found = lines(tracer)
    assert [line.seed for line in found] == [0, 1, 1, 2, 2]
    assert_allclose(
        [found[i].points[-1] for i in (0, 2, 4)], [[357, 0, 0], [9, 60, 0], [4, 60, 0]], atol=1e-7
    )


def test_a_regional_grid_does_not_wrap(tmp_path):
    path = files.globe(tmp_path / "f.nc", lambda x, y: (1, 0), np.arange(0, 300, 5.0))
    (line,) = lines(trace(read(path), [280, 0, 0]))
    assert line.reason == OUT_OF_DOMAIN
    assert 292 < line.points[-1, 0] <= 295


def test_a_tilted_solid_rotation_brings_particles_home(tmp_path):
    def flow(x, y):
        lon, lat = np.radians(x), np.radians(y)
        return 0.8 * np.cos(lat) + 0.6 * np.sin(lat) * np.cos(lon), -0.6 * np.sin(lon)

    path = files.plane(
        tmp_path / "f.nc", flow, np.arange(360.0), np.arange(-89.0, 90), LONGITUDE, LATITUDE, SPEED
    )
    seeds = [[100, 10, 0], [200, -30, 0]]
    tracer = trace(
        read(path),
        seeds,
        Record="End Points",
        MaximumTime=360 * METRES_PER_DEGREE,
        MaximumSteps=10**5,
    )
    assert_allclose(ends(tracer), seeds, atol=0.05)


def column(path, levels, level_attributes, w, w_attributes):
    ones = np.ones((len(levels), 2, 2))
    axes = {
        "lev": ("lev", levels, level_attributes),
        "lat": ("lat", [0.0, 9], LATITUDE),
        "lon": ("lon", [0.0, 9], LONGITUDE),
    }
    flow = {"u": (ones, SPEED), "v": (0 * ones, SPEED), "w": (w * ones, w_attributes)}
    return files.write(path, axes | {name: ("lev lat lon", *rest) for name, rest in flow.items()})


DEPTH = ([5.0, 190, 5000], {"units": "m", "positive": "down"})


@pytest.mark.parametrize(
    ("levels", "w", "scale", "start", "end"),
    [
        (DEPTH, (0.01, SPEED), 1, -300, -200),
        (DEPTH, (1, {"units": "cm/s", "positive": "down"}), 1, -300, -400),
        (DEPTH, (0.01, SPEED), 0.01, -3, -2),
        (([0.0, 1, 5], {"units": "km", "positive": "up"}), (0.1, SPEED), 1, 0.5, 1.5),
        (([1000.0, 850, 200], {"units": "hPa"}), (1, {"units": "Pa s-1"}), 1, -500, -600),
    ],
)
def test_vertical_motion_follows_the_units(tmp_path, levels, w, scale, start, end):
    reader = read(column(tmp_path / "f.nc", *levels, *w), VerticalScale=scale)
    assert_allclose(
        ends(trace(reader, [1, 0, start], MaximumTime=1e4)),
        [[1 + 1e4 / METRES_PER_DEGREE, 0, end]],
        atol=1e-8,
    )


def test_particles_keep_their_level_where_the_units_do_not_fit(tmp_path, messages):
    reader = read(column(tmp_path / "f.nc", [1000.0, 200], {"units": "hPa"}, 1, SPEED))
    assert ends(trace(reader, [1, 0, -500], **by_time(100, 1e4)))[0, 2] == -500
    assert "Particles keep their level" in messages()


@pytest.mark.parametrize(
    ("units", "moved"), [({"units": "m"}, 50), ({}, 50), ({"units": "km"}, 0.05)]
)
def test_axes_marked_x_and_y_are_cartesian(tmp_path, units, moved):
    x, y = np.arange(0, 360, 5.0), np.arange(-85, 86, 5.0)
    path = files.plane(
        tmp_path / "f.nc",
        lambda x, y: (1, 0),
        x,
        y,
        {"axis": "X"} | units,
        {"axis": "Y"} | units,
        SPEED,
    )
    reader = read(path)
    assert_allclose(ends(trace(reader, [10, 60, 0], MaximumTime=50)), [[10 + moved, 60, 0]])
    assert reader.GetDataInformation().GetBounds() == (0, 355, -85, 85, 0, 0)
