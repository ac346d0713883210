"""On staggered grids particles move with the model's fluxes: coasts hold, and volume is kept."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import files
from Data.shelf import Shelf
from files import LATITUDE, LONGITUDE, METRES_PER_DEGREE, SPEED
from outputs import OUT_OF_DOMAIN, OUT_OF_TIME, digest, ends, follow, lines, read, trace

DAY = 86_400
BASIN = Shelf(40, 30, 4, meander=0, layered=True)
METRES = {"units": "m"}
SECONDS = {"units": "seconds since 2000-01-01"}


@pytest.fixture(scope="module")
def basin(tmp_path_factory):
    """With u and v alone, and in the same flow after 30 days."""
    path = tmp_path_factory.mktemp("data") / "his.nc"
    return BASIN.write(path, [0, 30 * DAY], ("u", "v", "temp"))


def indices(shelf, points):
    return ((points[:, :2] - [shelf.lon[0], shelf.lat[0]]) / shelf.degrees).T


def seeds_in(shelf, count, shares=(0, 1)):
    """All over the wet cells, between shares of the column from the floor up."""
    random = np.random.default_rng(7)
    cells = random.choice(np.argwhere(shelf.sea), count)
    j, i = (cells + random.uniform(-0.499, 0.499, (count, 2))).T
    z = (random.uniform(*shares, count) - 1) * 0.85 * shelf.depth[tuple(cells.T)]
    return np.column_stack([shelf.lon[0] + shelf.degrees * i, shelf.lat[0] + shelf.degrees * j, z])


def is_at_sea(shelf, points):
    i, j = np.rint(indices(shelf, points)).astype(int)
    return shelf.sea[j, i].all()


def bilinear(values, i, j):
    left, low = np.floor(i).astype(int), np.floor(j).astype(int)
    x, y = i - left, j - low
    rows = [values[low + up, left] * (1 - x) + values[low + up, left + 1] * x for up in (0, 1)]
    return rows[0] * (1 - y) + rows[1] * y


@pytest.mark.ranks
@pytest.mark.parametrize(("more", "bound"), [((), 1e-4), (("omega",), 1e-4), (("w",), 1e-4)])
def test_in_a_closed_basin_all_last_30_days_at_sea_and_keep_their_streamline(tmp_path, more, bound):
    seeds = seeds_in(BASIN, 150)
    found = lines(
        follow(read(BASIN.write(tmp_path / "his.nc", [0, 30 * DAY], ("u", "v", *more))), seeds)
    )
    assert [line.reason for line in found] == [OUT_OF_TIME] * len(seeds)
    assert np.median([len(line.points) for line in found]) > 100
    stream = np.pad(BASIN.stream(0), 1)
    for line in found:
        assert is_at_sea(BASIN, line.points)
        along = bilinear(stream, *indices(BASIN, line.points) + 0.5)
        assert np.ptp(along) < bound * np.ptp(stream)


@pytest.mark.ranks
def test_streamlines_in_a_closed_basin_never_strand(basin):
    found = lines(trace(read(basin), seeds_in(BASIN, 60), MaximumTime=30 * DAY, MaximumSteps=10**6))
    assert [line.reason for line in found] == [OUT_OF_TIME] * 60
    assert all(is_at_sea(BASIN, line.points) for line in found)


def test_every_wet_cell_takes_a_seed_at_the_surface_and_on_the_floor(basin):
    j, i = np.nonzero(BASIN.sea)
    seeds = [np.column_stack([BASIN.lon[i], BASIN.lat[j], z]) for z in (0 * i, -BASIN.depth[j, i])]
    tracer = follow(read(basin), seeds, EndTime=DAY, Record="End Points")
    assert [line.reason for line in lines(tracer)] == [OUT_OF_TIME] * 2 * len(i)


def test_samples_take_valid_neighbours_only_and_may_be_flat(basin):
    tracer = follow(read(basin), seeds_in(BASIN, 80, (0.3, 0.8)), EndTime=3 * DAY)
    tracer.SampleArrays = ["temp", "h"]
    for line in lines(tracer):
        assert_allclose(line.temp, 18 + 0.05 * line.points[:, 2], atol=0.25)
        assert_allclose(line.h, bilinear(BASIN.depth, *indices(BASIN, line.points)), rtol=1e-5)


@pytest.mark.ranks
def test_the_same_bits_come_from_any_blocks_budget_and_fetching(tmp_path):
    tidal = Shelf(40, 30, 8, tide=4)
    basin = tidal.write(tmp_path / "f.nc", 9000 * np.arange(4), ("u", "v", "w"))

    def run(tracer=(), **reader):
        drift = {"HorizontalDiffusivity": 5, "VerticalDiffusivity": 1e-3, "ReleaseEvery": 1}
        seeds = seeds_in(tidal, 300, (0, 0.7))
        return digest(lines(follow(read(basin, **reader), seeds, **drift, **dict(tracer))))

    first = run()
    assert first == run(Loading="On Demand", BlockSize=5, MemoryBudget=1)
    assert first == run({"Fetching": "On Demand"}, Loading="On Demand", BlockSize=9)
    assert first != run({"RandomSeed": 1})


def test_paths_that_cross_levels_do_not_depend_on_the_step(tmp_path):
    tidal = Shelf(40, 30, 12, tide=2)
    reader = read(tidal.write(tmp_path / "f.nc", 10_800 * np.arange(9), ("u", "v", "w")))
    seeds = seeds_in(tidal, 100, (0.1, 0.9))
    usual, fine = (ends(follow(reader, seeds, TimeStep=step)) for step in (0, 20))
    assert np.median(np.hypot(*(usual - seeds)[:, :2].T)) > 3 * tidal.degrees
    assert np.percentile(np.hypot(*(usual - fine)[:, :2].T), 95) < 5e-4 * tidal.degrees


def test_a_particle_that_rises_meets_the_surface_on_time(tmp_path):
    reader = read(Shelf(40, 30, 4, speed=0).write(tmp_path / "f.nc", [0, DAY], ("u", "v", "w")))
    (line,) = lines(follow(reader, [-69.36, 42.2, -0.5], SettlingVelocity=-1e-3))
    assert (line.reason, line.IntegrationTime[-1]) == (102, pytest.approx(500, abs=1))


def slope(path, u, **vertical):
    """A channel on sigma levels whose floor falls from 50 m to 250 m."""
    x = 1000.0 * np.arange(41)
    sigma = {"standard_name": "ocean_sigma_coordinate", "positive": "up"}
    variables = {
        "x_rho": ("eta_rho xi_rho", np.tile(x, (4, 1)), METRES),
        "y_rho": ("eta_rho xi_rho", np.tile(x[:4, None], (1, 41)), METRES),
        "h": ("eta_rho xi_rho", np.tile(50 + x / 200, (4, 1)), METRES),
        "u": ("s_rho eta_rho xi_u", np.zeros((10, 4, 40)) + u(50 + (x[1:] - 500) / 200), SPEED),
        "v": ("s_rho eta_v xi_rho", np.zeros((10, 3, 41)), SPEED),
    }
    for name, levels in (("s_rho", np.arange(-0.95, 0, 0.1)), ("s_w", np.linspace(-1, 0, 11))):
        variables[name] = (name, levels, sigma | {"formula_terms": f"sigma: {name} depth: h"})
    for name, value in vertical.items():
        variables[name] = ("s_w eta_rho xi_rho", np.zeros((11, 4, 41)) + value, SPEED)
    return files.write(path, variables)


@pytest.mark.parametrize("method", ["Auto", "Linear"])
def test_over_a_slope_with_no_upward_speed_a_particle_keeps_its_depth(tmp_path, method):
    reader = read(slope(tmp_path / "f.nc", lambda _: 0.5, w=0))
    (line,) = lines(trace(reader, [2000, 1500, -30], MaximumTime=7e4, Interpolation=method))
    assert line.points[-1, 0] == pytest.approx(37_000, rel=1e-3)
    assert_array_equal(line.points[:, 2], -30)


@pytest.mark.parametrize("vertical", [{}, {"omega": 0}])
def test_by_omega_or_continuity_a_particle_follows_the_levels(tmp_path, vertical):
    reader = read(slope(tmp_path / "f.nc", lambda depth: 50 / depth, **vertical))
    (line,) = lines(trace(reader, [2000, 1500, -30], MaximumTime=7e4))
    x, z = line.points[:, 0], line.points[:, 2]
    assert_allclose(z, -(50 + x / 200) / 2, rtol=1e-6)
    # It has swept the volume that flows in that time.
    assert 50 * (x[-1] - 2000) + (x[-1] ** 2 - 2000**2) / 400 == pytest.approx(50 * 7e4, rel=1e-3)


def test_omega_crosses_the_levels_at_its_speed(tmp_path):
    reader = read(slope(tmp_path / "f.nc", lambda _: 0, omega=1e-3))
    assert_allclose(ends(trace(reader, [10_000, 1500, -80], MaximumTime=5e4))[0, 2], -30)


def c_grid(path, x, y, u, v, **more):
    """NEMO's layout, with u east and v north of a cell's centre."""
    half = (x[1] - x[0]) / 2, (y[1] - y[0]) / 2
    variables = {
        "x": ("x", x, LONGITUDE),
        "xu": ("xu", x + half[0], LONGITUDE),
        "y": ("y", y, LATITUDE),
        "yv": ("yv", y + half[1], LATITUDE),
        "T": ("y x", 0 * u),
        "u": ("y xu", u, SPEED),
        "v": ("yv x", v, SPEED),
    }
    return files.write(path, variables | more)


@pytest.mark.ranks
def test_fluxes_carry_a_particle_round_the_globe(tmp_path):
    x, y = np.arange(0, 360, 10.0), np.arange(-40, 41, 10.0)
    u = np.full((9, 36), 10.0)
    reader = read(c_grid(tmp_path / "f.nc", x, y, u, 0 * u), Loading="On Demand", BlockSize=8)
    lap = 360 * METRES_PER_DEGREE * np.cos(np.radians(20)) / 10
    found = lines(trace(reader, [100, 20, 0], MaximumTime=2.25 * lap))
    assert found[-1].reason == OUT_OF_TIME
    assert_allclose(found[-1].points[-1], [190, 20, 0], atol=1.2)


def test_the_vorticity_along_a_line_is_that_of_the_shear(tmp_path):
    x, y = 0.01 * np.arange(20), 0.01 * np.arange(-4, 5)
    u = 1 + 10 * y[:, None] + 0 * x
    reader = read(c_grid(tmp_path / "f.nc", x, y, u, 0 * u))
    (line,) = lines(trace(reader, [0.03, 0.004, 0], MaximumTime=1e4, ComputeVorticity=1))
    assert_allclose(line.Vorticity, [[0, 0, -10 / METRES_PER_DEGREE]] * len(line.points), atol=1e-9)


def test_a_particle_leaves_by_an_open_boundary(tmp_path):
    u = np.ones((9, 20))
    (line,) = lines(
        trace(read(c_grid(tmp_path / "f.nc", *map(np.arange, (20.0, 9.0)), u, 0 * u)), [3, 4, 0])
    )
    assert (line.reason, line.points[-1, 0]) == (OUT_OF_DOMAIN, pytest.approx(19.5))


@pytest.mark.ranks
def test_the_coast_of_a_b_grid_holds(tmp_path):
    """POP's velocities lie on the north-east corners of its cells, and are 0 where one is land."""
    lon, lat = np.meshgrid(BASIN.lon, BASIN.lat)
    stream = np.pad(BASIN.stream(0), ((0, 1), (0, 1))) / 1e5
    wet = np.pad(BASIN.sea[1:, 1:] & BASIN.sea[1:, :-1] & BASIN.sea[:-1, 1:], ((0, 1), (0, 1)))
    north, east = np.gradient(stream) * (wet & BASIN.sea)
    on_corners = {"units": "centimeter/s", "coordinates": "ULONG ULAT", "grid_loc": "3221"}
    variables = {
        "TLONG": ("nlat nlon", lon, LONGITUDE),
        "TLAT": ("nlat nlon", lat, LATITUDE),
        "ULONG": ("nlat nlon", lon + 0.01, LONGITUDE),
        "ULAT": ("nlat nlon", lat + 0.01, LATITUDE),
        "KMT": ("nlat nlon", BASIN.sea * 1),
        "TEMP": ("nlat nlon", lat, {"coordinates": "TLONG TLAT"}),
        "UVEL": ("nlat nlon", -100 * north, on_corners),
        "VVEL": ("nlat nlon", 100 * east, on_corners),
    }
    reader = read(files.write(tmp_path / "pop.nc", variables), VectorBasis="Grid")
    seeds = seeds_in(BASIN, 100) * [1, 1, 0]
    found = lines(trace(reader, seeds, MaximumTime=30 * DAY, MaximumSteps=10**6))
    assert len(found) == len(seeds)
    assert np.mean([line.reason == OUT_OF_TIME for line in found]) > 0.9
    assert np.median([np.ptp(line.points[:, 0]) for line in found]) > 0.1
    assert all(is_at_sea(BASIN, line.points) for line in found)


def test_on_unstaggered_data_a_seed_at_sea_beside_the_coast_starts(tmp_path, messages):
    x = np.arange(10.0)
    path = files.plane(
        tmp_path / "f.nc", lambda x, y: np.where(x < 3, np.nan, [[[1]], [[0]]]), x, x
    )
    (line,) = lines(trace(read(path), [[2.6, 4, 0], [2.4, 4, 0]], MaximumTime=3))
    assert_allclose(line.points[-1], [5.6, 4, 0])
    assert "gave no line" in messages()


def test_seeds_beside_coasts_of_a_curvilinear_grid_go_alike_in_blocks_of_any_size(
    tmp_path, messages
):
    random = np.random.default_rng(0)
    lat, lon = np.meshgrid(0.1 * np.arange(30), 0.1 * np.arange(40), indexing="ij")
    flow = np.where(random.random(lon.shape) < 0.1, np.nan, 1 + random.random((2, *lon.shape)))
    variables = {"lon": ("j i", lon + 0.2 * lat, LONGITUDE), "lat": ("j i", lat, LATITUDE)}
    for name, values in zip("uv", flow, strict=True):
        variables[name] = ("j i", values, SPEED | {"coordinates": "lon lat"})
    path = files.write(tmp_path / "f.nc", variables)
    seeds = random.uniform([1, 0.5, 0], [3.5, 2.5, 0], (300, 3))
    small, large = (
        lines(trace(read(path, VectorBasis="Grid", Loading="On Demand", BlockSize=size), seeds))
        for size in (4, 128)
    )
    assert len(small) > 200
    assert digest(small) == digest(large)
    assert "gave no line" in messages()


@pytest.mark.ranks
@pytest.mark.parametrize("staggered", [False, True])
def test_a_nest_that_moves_with_the_flow_keeps_its_particles(tmp_path, staggered):
    hours = np.arange(12)
    lat, lon = np.meshgrid(0.1 * np.arange(-4, 4), 0.1 * np.arange(10), indexing="ij")
    speed = 0.2 * METRES_PER_DEGREE / 3600
    on = SPEED | {"coordinates": "XLONG XLAT"}
    variables = {
        "Time": ("Time", 3600.0 * hours, SECONDS),
        "XLONG": ("Time south_north west_east", [lon + 0.2 * hour for hour in hours], LONGITUDE),
        "XLAT": ("Time south_north west_east", [lat for _ in hours], LATITUDE),
        "T": ("Time south_north west_east", [lon + 0.2 * hour for hour in hours], on),
    }
    stag = "_stag" * staggered
    variables["U"] = (
        f"Time south_north west_east{stag}",
        np.full((12, 8, 10 + staggered), speed),
        on,
    )
    variables["V"] = (f"Time south_north{stag} west_east", np.zeros((12, 8 + staggered, 10)), on)
    reader = read(files.write(tmp_path / "f.nc", variables), VectorBasis="Grid")
    (line,) = lines(follow(reader, [0.43, 0, 0], SampleArrays=["T"]))
    assert line.reason == OUT_OF_TIME
    assert_allclose(line.points[-1], [0.43 + 2.2, 0, 0], atol=1e-4)
    assert_allclose(line.T, line.points[:, 0], atol=1e-5)
