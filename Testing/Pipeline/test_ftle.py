"""The finite-time Lyapunov exponent, against formulas and an integration in NumPy."""

import netCDF4
import numpy as np
import pytest
from numpy.testing import assert_allclose
from paraview import simple

import files
import sluice
import sphere
from Data import flows
from files import LATITUDE, LONGITUDE, METRES_PER_DEGREE, SPEED
from outputs import RK4, grid, pieces, read

AXIS = np.linspace(-4, 4, 9)


def ftle(source, **properties):
    found = grid(simple.SluiceFTLE(Input=source, **properties))
    return found["FTLE"], found["points"]


@pytest.fixture(scope="module")
def saddle(tmp_path_factory):
    """It stretches x at the rate 0.6 t, and squeezes y at 0.2 t and z at 0.4 t."""

    def flow(t, x, y, z):
        return 0.6 * t * x, -0.2 * t * y, -0.4 * t * z

    return files.unsteady(
        tmp_path_factory.mktemp("data") / "f.nc", flow, range(3), AXIS, AXIS, AXIS
    )


@pytest.mark.ranks
@pytest.mark.parametrize(
    ("start", "end", "dimensions", "rate"),
    [(0, 2, [5, 4, 3], 0.6), (2, 0, [5, 4, 3], 0.4), (2, 1, [2, 2, 1], 0.3)],
)
def test_a_saddle_gives_its_rate_forward_and_backward(saddle, start, end, dimensions, rate):
    settings = {"StartTime": start, "EndTime": end, "Dimensions": dimensions}
    values, points = ftle(read(saddle), Bounds=[-1, 1, 0, 1, -1, 0.5], **settings)
    assert values.shape == tuple(dimensions[::-1])
    assert_allclose(points[[0, -1], [0, -1], [0, -1], :2], [[-1, 0], [1, 1]], atol=1e-5)
    assert_allclose(values, rate, rtol=1e-5)


def test_the_lattice_is_the_input_s_and_invalid_where_particles_leave(saddle):
    values, points = ftle(read(saddle, Loading="On Demand"))
    assert_allclose(points[0, 0, :, 0], AXIS)
    assert_allclose(
        values, np.where(np.abs(points[..., 0]) * np.exp(1.2) <= 4, 0.6, np.nan), rtol=1e-5
    )


def test_shear_counts_in_true_lengths_whatever_the_vertical_scale(tmp_path):
    km, metres = {"units": "km"}, {"units": "m", "positive": "up"}
    more = {"units": SPEED, "time": {"units": "s"}, "axis_attributes": (km, km, metres)}
    path = files.unsteady(
        tmp_path / "f.nc", lambda t, x, y, z: (z, 0, 0), [0, 3], AXIS, AXIS, AXIS, **more
    )
    values, _ = ftle(read(path, VerticalScale=5), Bounds=[-1, 1, -1, 1, 0, -1], Dimensions=[3] * 3)
    assert_allclose(values, np.arcsinh(1.5) / 3)


def on_sphere(path, flow):
    more = {"time": {"units": "days since 2000-01-01"}, "axis_attributes": (LONGITUDE, LATITUDE)}
    lon, lat = np.arange(0, 360, 2.0), np.arange(-90, 91, 2.0)
    return files.unsteady(path, flow, [0, 1], lon, lat, units=SPEED, **more)


@pytest.mark.parametrize("globe", [0, 1])
def test_a_solid_rotation_over_the_poles_stretches_nothing(tmp_path, globe):
    def flow(t, x, y):
        return sphere.wind(sphere.up(x, y), np.array([0.0, 1, 0]), sphere.east_north(x, y))

    reader = read(on_sphere(tmp_path / "f.nc", flow), SphericalCoordinates=globe)
    values, points = ftle(reader, EndTime=0.3, Dimensions=[30, 19, 1])
    # Taken in degrees, lengths would change by factors of ten.
    assert np.abs(values * 0.3 * sphere.DAY).max() < 0.01
    assert_allclose(points[0, 9, 0], [1, 0, 0] if globe else [0, 0, 0], atol=1e-4)


def test_an_even_eastward_wind_shears_by_the_tangent_of_the_latitude(tmp_path):
    reader = read(on_sphere(tmp_path / "f.nc", lambda t, x, y: (10, 0)))
    values, points = ftle(reader, Bounds=[355, 357, 50, 60, 0, 0], Dimensions=[21, 101, 1])
    shear = np.radians(10 * sphere.DAY / METRES_PER_DEGREE) * np.tan(np.radians(points[..., 1]))
    assert_allclose(
        values[0, 1:-1, 1:-1], np.arcsinh(shear / 2)[0, 1:-1, 1:-1] / sphere.DAY, rtol=1e-3
    )


@pytest.mark.ranks
def test_the_double_gyre_has_the_ridges_of_an_exact_integration(tmp_path):
    x, y = np.linspace(0, 2, 101), np.linspace(0, 1, 51)
    path = files.unsteady(
        tmp_path / "f.nc", lambda t, x, y: flows.double_gyre(x, y, t), np.arange(101) / 10, x, y
    )
    source = simple.SluiceFTLE(Input=read(path), TimeStep=0.1, IntegratorType=RK4)
    values = grid(source)["FTLE"][0]

    def slope(place, time):
        return np.array(flows.double_gyre(*place, time))

    place = np.array(np.meshgrid(x, y))
    for time in np.arange(100) / 10:
        a = slope(place, time)
        b = slope(place + 0.05 * a, time + 0.05)
        c = slope(place + 0.05 * b, time + 0.05)
        place += (a + 2 * b + 2 * c + slope(place + 0.1 * c, time + 0.1)) / 60
    gradient = np.moveaxis([np.gradient(each, y, x) for each in place], (0, 1), (2, 3))
    exact = np.log(np.linalg.norm(gradient, 2, axis=(2, 3))) / 10
    assert np.quantile(np.abs(values - exact), 0.99) < 0.01
    assert np.mean((values > 0.3)[exact > 0.32]) > 0.99

    # A filter that asks for ghost levels must not have it all traced again.
    seconds = sluice.report(source)["seconds"]
    assert pieces(simple.Contour(Input=source, ContourBy=["POINTS", "FTLE"], Isosurfaces=[0.3]))
    assert sluice.report(source)["seconds"] == seconds


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"EndTime": 5}, "outside the data"),
        ({"Dimensions": [1, 1, 1]}, "two or more points"),
        ({"Dimensions": [-3, 2, 2]}, "Dimensions is -3"),
        ({"Bounds": [1, 0, 0, 1, 0, 1]}, "Put the lesser first"),
    ],
)
def test_bad_settings_are_named(saddle, messages, settings, message):
    assert pieces(simple.SluiceFTLE(Input=read(saddle), **settings)) == []
    assert message in messages()


def test_a_lattice_outside_the_data_is_invalid_with_a_warning(saddle, messages):
    assert np.isnan(ftle(read(saddle), Bounds=[10, 11] * 3)[0]).all()
    assert "invalid everywhere" in messages()


def test_a_lattice_may_not_pass_a_pole(tmp_path, messages):
    reader = read(on_sphere(tmp_path / "f.nc", lambda t, x, y: (10, 0)))
    assert pieces(simple.SluiceFTLE(Input=reader, Bounds=[0, 9, 86, 92, 0, 0])) == []
    assert "within 90 of the equator" in messages()


@pytest.mark.parametrize("curvilinear", [False, True])
def test_a_saved_lattice_keeps_its_longitudes_and_latitudes(tmp_path, curvilinear):
    path = on_sphere(tmp_path / "f.nc", lambda t, x, y: (10, 0))
    if curvilinear:
        points, _ = sphere.rotated_grid(np.arange(0, 360, 6.0), np.arange(-87, 88, 6.0), 50)
        sphere.write_columns(path, points, [points[..., 0]] * 2, ("x_wind", "y_wind"))
    source = simple.SluiceFTLE(Input=read(path), Bounds=[11, 14, 5, 6, 0, 0], Dimensions=[4, 3, 1])
    sluice.save_series(source, str(tmp_path / "out.nc"))
    with netCDF4.Dataset(tmp_path / "out.nc") as data:
        axes = [data[name] for name in data["FTLE"].dimensions]
        assert [(axis.units, axis[0]) for axis in axes] == [
            ("degrees_north", 5),
            ("degrees_east", 11),
        ]
        assert_allclose(data["FTLE"][:], grid(source)["FTLE"][0])
