"""Particles over the poles, and on curvilinear, rotated and projected grids."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import files
import sphere
from files import LATITUDE, LONGITUDE, METRES_PER_DEGREE, SPEED
from outputs import (
    INVALID,
    OUT_OF_DOMAIN,
    OUT_OF_TIME,
    RK4,
    by_time,
    digest,
    ends,
    follow,
    lines,
    read,
    trace,
)
from sphere import DAY

OVER_THE_POLES = np.array([0.0, 1, 0])
TILTED = np.array([0.6, 0, 0.8])
# Straight over both poles, near them, from one, and far from them.
SEEDS = [[0, 0, 0], [0.01, 0, 0], [-1.5, 0, 0], [7, 10, 0], [33, 90, 0], [120, -40, 0]]
ALONG_GRID = ("x_wind", "y_wind")
EAST_NORTH = ("eastward_wind", "northward_wind")


def whole(found):
    """Joins the parts that the seam has split."""
    joined = {}
    for line in found:
        first = joined.setdefault(line.seed, line)
        if first is not line:
            first.points = np.concatenate([first.points, line.points])
            first.IntegrationTime = np.concatenate([first.IntegrationTime, line.IntegrationTime])
    return list(joined.values())


def worst(found, axis, count):
    found = whole(found)
    assert [line.reason for line in found] == [OUT_OF_TIME] * count
    return max(sphere.error(line, axis) for line in found)


def rotation_on_axes(path, lat, axis=OVER_THE_POLES):
    def flow(t, x, y):
        return sphere.wind(sphere.up(x, y), axis, sphere.east_north(x, y))

    more = {"time": {"units": "days since 2000-01-01"}, "axis_attributes": (LONGITUDE, LATITUDE)}
    return files.unsteady(path, flow, [0, 1], np.arange(0, 360, 2.0), lat, units=SPEED, **more)


@pytest.mark.parametrize(
    "lat",
    [np.arange(-90, 91, 2.0), np.arange(-89, 90, 2.0), np.arange(-88, 89, 2.0) * 0.999 + 0.05],
    ids=["to the poles", "half a cell short", "a cell short"],
)
def test_solid_rotation_carries_particles_over_the_poles(tmp_path, lat):
    reader = read(rotation_on_axes(tmp_path / "f.nc", lat))
    for tracer in (
        follow(reader, SEEDS),
        follow(reader, SEEDS, TimeStep=600, IntegratorType=RK4),
        trace(reader, SEEDS, MaximumTime=DAY, MaximumSteps=10**5),
    ):
        # Linear interpolation over 2 degrees slows the flow by a ten-thousandth.
        assert worst(lines(tracer), OVER_THE_POLES, len(SEEDS)) < 0.08


def test_a_vortex_on_the_pole_turns_the_cap_as_fast_as_the_rest(tmp_path):
    axis = np.array([0.0, 0, 1])
    reader = read(rotation_on_axes(tmp_path / "f.nc", np.arange(-89, 90, 2.0), axis))
    assert worst(lines(follow(reader, [[0, 89.7, 0], [0, -89.2, 0]])), axis, 2) < 0.005


def test_a_grid_that_stops_well_short_of_the_pole_has_a_rim(tmp_path):
    (line,) = lines(
        follow(read(rotation_on_axes(tmp_path / "f.nc", np.arange(-80, 81, 2.0))), [1, 0, 0])
    )
    assert line.reason == OUT_OF_DOMAIN
    assert line.points[-1, 1] == pytest.approx(-80, abs=0.03)


@pytest.mark.parametrize(
    ("lon", "lat", "names"),
    [
        (np.arange(0, 360, 2.0), np.arange(-89, 90, 2.0), ALONG_GRID),
        (np.arange(0, 360, 2.0), np.arange(-89, 90, 2.0), EAST_NORTH),
        (np.arange(0, 364, 2.0), np.arange(-90, 91, 2.0), ALONG_GRID),
        (np.arange(360, -1, -2.0), np.arange(89, -90, -2.0), EAST_NORTH),
    ],
)
def test_the_same_rotation_on_a_rotated_curvilinear_grid(tmp_path, lon, lat, names):
    points, basis = sphere.rotated_grid(lon, lat, 50)
    basis = basis if names == ALONG_GRID else sphere.east_north(*sphere.angles(points))
    wind = sphere.wind(points, OVER_THE_POLES, basis)
    path = sphere.write_columns(tmp_path / "f.nc", points, wind, names)
    # One passes right over the grid's own pole.
    pole = sphere.turned(sphere.rotated_grid([0], [90], 50)[0][0, 0], OVER_THE_POLES, -0.3)
    seeds = [*SEEDS, [*sphere.angles(pole), 0]]
    found = lines(follow(read(path), seeds))
    assert digest(found) == digest(
        lines(follow(read(path, BlockSize=7), seeds, Fetching="On Demand"))
    )
    assert worst(found, OVER_THE_POLES, len(seeds)) < 0.12
    tracer = trace(read(path), seeds, MaximumTime=DAY, MaximumSteps=10**5)
    assert worst(lines(tracer), OVER_THE_POLES, len(seeds)) < 0.12


@pytest.mark.parametrize("staggered", [False, True])
@pytest.mark.parametrize("last_row", [-0.5, 0, 1], ids=["no halo", "on the fold", "halo"])
def test_particles_cross_the_fold_of_a_tripolar_grid(tmp_path, last_row, staggered):
    def places(i=0.0, j=0.0):
        """Elliptic coordinates on a stereographic map: their innermost row is a slit, the fold."""
        around, out = np.meshgrid(
            np.radians(np.arange(1, 360, 2.0) + 2 * i),
            0.03 * (np.arange(60, -1, -1) - last_row - j),
        )
        plane = 0.4 * np.cosh(out - 1j * around)
        return sphere.up(np.degrees(np.angle(plane)), 90 - 2 * np.degrees(np.arctan(np.abs(plane))))

    points, axis = places(), np.array([1.0, 0, 0])
    wind = sphere.wind(points, axis, sphere.east_north(*sphere.angles(points)))
    path = sphere.write_columns(tmp_path / "f.nc", points, wind, EAST_NORTH)
    if staggered:
        faces = {"T": ("j i", 0 * wind[0], {"coordinates": "lon lat"})}
        for name, (i, j) in (("u", (0.5, 0)), ("v", (0, 0.5))):
            across = places(1.01 * i, 1.01 * j) - places(0.99 * i, 0.99 * j)
            across /= np.linalg.norm(across, axis=-1, keepdims=True) + 1e-300
            lon, lat = sphere.angles(places(i, j))
            on = files.SPEED | {"coordinates": f"lon_{name} lat_{name}"}
            faces[name] = ("time j i", sphere.wind(places(i, j), axis, [across]) * 2, on)
            faces[f"lon_{name}"] = ("j i", lon, files.LONGITUDE)
            faces[f"lat_{name}"] = ("j i", lat, files.LATITUDE)
        sphere.write_columns(path, points, wind, **faces)
    found = lines(follow(read(path), [[90, 60, 0], [60, 60, 0], [135, 65, 0]], EndTime=0.17))
    assert worst(found, axis, 3) < (0.15 if staggered else 0.03)
    assert all(line.points[-1, 1] < 70 and line.points[-1, 0] < 0 for line in whole(found))


def regional(path, names, change=lambda u: u):
    points, basis = sphere.rotated_grid(np.arange(100, 140, 0.5), np.arange(-15, 15, 0.5), 40)
    wind = sphere.wind(points, TILTED, basis)
    sphere.write_columns(path, points, [change(wind[0]), wind[1]], names)
    return path, [*sphere.angles(points[30, 20]), 0]


def test_a_basis_that_the_file_does_not_tell_is_assumed_aloud(tmp_path, messages):
    path, seed = regional(tmp_path / "f.nc", (None, None))
    assert worst(lines(follow(read(path), seed, EndTime=0.02)), TILTED, 1) < 0.001
    assert "Taking them to lie along the grid's axes" in messages()
    assert (
        worst(lines(follow(read(path, VectorBasis="Grid"), seed, EndTime=0.02)), TILTED, 1) < 0.001
    )
    wrong = follow(read(path, VectorBasis="East North"), seed, EndTime=0.02)
    assert worst(lines(wrong), TILTED, 1) > 1


def test_the_rim_and_the_coast_of_a_curvilinear_grid(tmp_path, messages):
    path, seed = regional(tmp_path / "f.nc", ALONG_GRID)
    (line,) = lines(follow(read(path), [seed, [0, 0, 0]]))
    assert line.reason == OUT_OF_DOMAIN
    assert "1 outside the domain" in messages()
    path, seed = regional(
        tmp_path / "g.nc",
        ALONG_GRID,
        lambda u: np.where(np.arange(80) == 24, np.nan, np.where(np.arange(80) == 16, np.nan, u)),
    )
    (stopped,) = lines(follow(read(path), seed))
    (sliding,) = lines(follow(read(path), seed, InvalidValues="Zero"))
    assert stopped.reason == INVALID
    assert sliding.reason != INVALID
    assert sliding.Time[-1] > stopped.Time[-1] > 0


def test_vectors_vorticity_and_a_globe_on_a_curvilinear_grid(tmp_path):
    path, seed = regional(tmp_path / "f.nc", ALONG_GRID)
    (flat,) = lines(trace(read(path), seed, ComputeVorticity=1, **by_time(60, 1200)))
    lon, lat = flat.points[:, :2].T
    points = sphere.up(lon, lat)
    assert_allclose(
        flat.Vectors[:, :2].T, sphere.wind(points, TILTED, sphere.east_north(lon, lat)), atol=0.05
    )
    assert_allclose(flat.Vorticity[:, 2], 4 * np.pi / DAY * points @ TILTED, atol=1e-6)
    (round_,) = lines(trace(read(path, SphericalCoordinates=1), points[0], **by_time(60, 1200)))
    assert_allclose(round_.points, points, atol=1e-12)
    assert_allclose(
        round_.Vectors, np.cross(TILTED, points) * sphere.RADIUS * 2 * np.pi / DAY, atol=0.05
    )


# By fluxes, u does not vary along y within a cell, so a shear shows at first order.
@pytest.mark.parametrize(("method", "bound"), [("Linear", 0.001), ("Auto", 0.002)])
def test_staggered_components_and_vertical_motion_on_a_curvilinear_grid(tmp_path, method, bound):
    def place(di, dj):
        return sphere.rotated_grid(
            np.arange(100 + di / 4, 120, 0.5)[: 40 - di], np.arange(dj / 4, 10, 0.5)[: 20 - dj], 40
        )

    variables = {"depth": ("depth", [0.0, 100, 300], {"units": "m", "positive": "down"})}
    for tag, name, di, dj in (("rho", "w", 0, 0), ("u", "u", 1, 0), ("v", "v", 0, 1)):
        points, basis = place(di, dj)
        values = sphere.wind(points, TILTED, basis)[dj] if di + dj else 0 * points[..., 0] + 0.1
        dimensions = f"eta_{tag} xi_{tag}"
        attributes = SPEED | {"coordinates": f"lon_{tag} lat_{tag}"}
        variables[f"lon_{tag}"] = (dimensions, sphere.angles(points)[0], LONGITUDE)
        variables[f"lat_{tag}"] = (dimensions, sphere.angles(points)[1], LATITUDE)
        variables[name] = (f"depth {dimensions}", np.array([values] * 3), attributes)
    seed = [*sphere.angles(place(0, 0)[0][10, 20]), -250]
    reader = read(files.write(tmp_path / "f.nc", variables))
    found = lines(trace(reader, seed, Interpolation=method, **by_time(60, 600)))
    assert worst(found, TILTED, 1) < bound
    assert found[0].points[-1, 2] == pytest.approx(-190, rel=1e-6 if method == "Linear" else 1e-4)


def test_a_grid_that_moves_by_part_of_a_cell_is_refused(tmp_path, messages):
    for day in range(3):
        points, basis = sphere.rotated_grid(np.arange(20.0) + day // 2 / 2, np.arange(20.0), 40)
        sphere.write_columns(
            tmp_path / f"{day}.nc", points, [0 * basis[0][..., 0]] * 2, ALONG_GRID, [day]
        )
    seed = [*sphere.angles(points[5, 5]), 0]
    assert len(lines(follow(read(tmp_path), seed, EndTime=1))) == 1
    assert lines(follow(read(tmp_path), seed)) == []
    assert "2.nc: the grid moves" in messages()


def stereographic(path, names):
    """A northward metre per second, on a map in km that is true at the pole."""
    x, y = np.arange(1000, 5001, 50.0), np.arange(-2000, 2001, 50.0)
    plane = x[None] + 1j * y[:, None]
    lat = 90 - 2 * np.degrees(np.arctan(np.abs(plane) / 2 / 6371))
    along = -plane / np.abs(plane) if names == ALONG_GRID else 0 * plane + 1j
    variables = {
        "x": ("x", x, {"units": "km"}),
        "y": ("y", y, {"units": "km"}),
        "lon": ("y x", np.degrees(np.angle(plane)), LONGITUDE),
        "lat": ("y x", lat, LATITUDE),
    }
    for name, values, standard in zip("uv", (along.real, along.imag), names, strict=True):
        variables[name] = (
            "y x",
            values,
            SPEED | {"coordinates": "lon lat", "standard_name": standard},
        )
    return files.write(path, variables)


@pytest.mark.parametrize("names", [ALONG_GRID, EAST_NORTH])
def test_a_projected_grid_turns_vectors_and_allows_for_its_distortion(tmp_path, names):
    reader = read(stereographic(tmp_path / "f.nc", names))
    seed = np.array([4000, 1500, 0])
    radius = np.linalg.norm(seed)
    duration = 10 * METRES_PER_DEGREE
    flat = ends(trace(reader, seed, MaximumTime=duration, MapFactor=0))
    assert_allclose(flat, [seed * (1 - duration / 1000 / radius)], atol=0.1)
    true = 2 * 6371 * np.tan(np.arctan(radius / 2 / 6371) - np.radians(5))
    assert_allclose(
        ends(trace(reader, seed, MaximumTime=duration)),
        [seed * true / radius],
        atol=0.1,
    )
