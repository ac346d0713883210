"""Levels are put out at their true heights or pressures, and particles move among those."""

import netCDF4
import numpy as np
import pytest
import xarray
from numpy.testing import assert_allclose, assert_array_equal
from paraview import simple

import files
import sluice
from Data.shelf import Shelf
from files import LATITUDE, LONGITUDE, SPEED
from outputs import OUT_OF_TIME, follow, grid, lines, read, trace

RANDOM = np.random.default_rng(5)
METRES, PASCALS = {"units": "m"}, {"units": "Pa"}
DAYS = ("time", [0.0, 1], {"units": "days since 2000-01-01"})
PS = RANDOM.uniform(7e4, 1e5, (2, 5, 6))
ETA = RANDOM.uniform(-1, 1, (2, 5, 6))
DEPTH, GROUND = RANDOM.uniform(60, 900, (2, 5, 6))
S = np.array([-0.875, -0.625, -0.375, -0.125])
C = -(S**2)
SIGMA, A, B = -S, np.array([0.01, 0.05, 0.1, 0.1]), np.array([0.9, 0.6, 0.3, 0.0])
FIELDS = {
    "ps": ("time y x", PS, PASCALS),
    "eta": ("time y x", ETA, METRES),
    "depth": ("y x", DEPTH, METRES),
    "orog": ("y x", GROUND, METRES),
    "zsurf1": ("y x", GROUND, METRES),
    "zsurf2": ("y x", DEPTH / 9, METRES),
}


def by_level(values):
    return np.asarray(values)[:, None, None]


def song_haidvogel(s, a, b):
    return (1 - b) * np.sinh(a * s) / np.sinh(a) + b * (
        np.tanh(a * (s + 0.5)) / (2 * np.tanh(a / 2)) - 0.5
    )


s, c = by_level(S), by_level(C)
G1 = 20 * s + (DEPTH - 20) * c
BETWEEN = 35 + 5 * np.tanh(2 * 0.02 / 10 * (DEPTH - 300))
# The name less "_coordinate", the terms that are no fields, and z at the second step.
FORMULAS = {
    "atmosphere_ln_pressure": ({"p0": 1e5, "lev": -S}, -1e5 * np.exp(s) + 0 * DEPTH),
    "atmosphere_sigma": ({"sigma": SIGMA, "ps": None, "ptop": 5e3}, -5e3 + s * (PS[1] - 5e3)),
    "atmosphere_hybrid_sigma_pressure": (
        {"a": A, "b": B, "ps": None, "p0": 1e5},
        -by_level(A) * 1e5 - by_level(B) * PS[1],
    ),
    "atmosphere_hybrid_sigma_pressure ap": (
        {"ap": 1e5 * A, "b": B, "ps": None},
        -by_level(A) * 1e5 - by_level(B) * PS[1],
    ),
    "atmosphere_hybrid_height": (
        {"a": 9e3 * (1 + S), "b": B, "orog": None},
        9e3 * (1 + s) + by_level(B) * GROUND,
    ),
    "atmosphere_sleve": (
        {"a": 1 + S, "b1": B, "b2": B**2, "ztop": 2e4, "zsurf1": None, "zsurf2": None},
        2e4 * (1 + s) + by_level(B) * GROUND + by_level(B**2) * DEPTH / 9,
    ),
    "ocean_sigma": ({"sigma": S, "eta": None, "depth": None}, ETA[1] + s * (DEPTH + ETA[1])),
    "ocean_s": (
        {"s": S, "eta": None, "depth": None, "a": 5.0, "b": 0.4, "depth_c": 20.0},
        ETA[1] * (1 + s) + 20 * s + (DEPTH - 20) * song_haidvogel(s, 5, 0.4),
    ),
    "ocean_s g1": (
        {"s": S, "C": C, "eta": None, "depth": None, "depth_c": 20.0},
        G1 + ETA[1] * (1 + G1 / DEPTH),
    ),
    "ocean_s g2": (
        {"s": S, "C": C, "eta": None, "depth": None, "depth_c": 20.0},
        ETA[1] + (ETA[1] + DEPTH) * (20 * s + DEPTH * c) / (20 + DEPTH),
    ),
    "ocean_sigma_z": (
        {"sigma": [-0.25, -0.75, 0, 0], "eta": None, "depth": None, "depth_c": 50.0}
        | {"nsigma": 2, "zlev": [0, 0, -70.0, -120]},
        [ETA[1] - share * (50 + ETA[1]) for share in (0.25, 0.75)]
        + [0 * DEPTH - 70, 0 * DEPTH - 120],
    ),
    "ocean_double_sigma": (
        {"sigma": [0.25, 0.75, 1.25, 1.75], "depth": None, "z1": 40.0, "z2": 30.0}
        | {"a": 0.02, "href": 300.0, "k_c": 2},
        [-share * BETWEEN for share in (0.25, 0.75)]
        + [-BETWEEN - share * (DEPTH - BETWEEN) for share in (0.25, 0.75)],
    ),
}


def with_formula(path, name):
    terms, _ = FORMULAS[name]
    base, _, kind = name.partition(" ")
    attributes = {
        "standard_name": base + "_coordinate" + (f"_{kind}" if kind[:1] == "g" else ""),
        "formula_terms": " ".join(f"{key}: the_{key}" for key in terms),
    }
    variables = {"time": DAYS, "k": ("k", np.arange(4.0), attributes)}
    for key, value in terms.items():
        variables[f"the_{key}"] = FIELDS[key] if value is None else ("k" * np.ndim(value), value)
    variables["T"] = ("time k y x", np.broadcast_to(by_level(np.arange(4.0)), (2, 4, 5, 6)))
    return files.write(path, variables)


def heights_by_stored_level(data):
    return data["points"][np.argsort(data["T"][:, 0, 0]), ..., 2]


@pytest.mark.ranks
@pytest.mark.parametrize("name", FORMULAS)
def test_each_of_cf_s_formulas_gives_its_heights(tmp_path, name):
    data = grid(read(with_formula(tmp_path / "f.nc", name), PointArrays=["T"]), 1)
    assert_allclose(heights_by_stored_level(data), FORMULAS[name][1], rtol=1e-12)


def test_levels_stay_levels_when_asked_to_or_when_a_term_is_missing(tmp_path, messages):
    path = with_formula(tmp_path / "f.nc", "ocean_sigma")
    levels = grid(read(path, PointArrays=["T"], VerticalCoordinate="Levels"))["points"][..., 2]
    assert_array_equal(np.abs(levels).max(axis=(1, 2)) % 1, np.ptp(levels, axis=(1, 2)))
    with netCDF4.Dataset(path, "a") as data:
        data.renameVariable("the_depth", "other")
    assert_array_equal(grid(read(path, PointArrays=["T"]))["points"][..., 2], levels)
    assert "the files lack the_depth" in messages()


TIDAL = Shelf(24, 18, 5, tide=2)


@pytest.fixture(scope="module")
def tidal(tmp_path_factory):
    return TIDAL.write(tmp_path_factory.mktemp("data") / "his.nc", [0, 9000, 18_000])


@pytest.mark.ranks
def test_roms_needs_no_formula_terms_and_its_surface_moves(tidal):
    reader = read(tidal)
    for seconds in (0, 9000):
        assert_allclose(grid(reader, seconds)["points"][..., 2], TIDAL.heights(seconds), atol=1e-6)
    part = grid(read(tidal, Stride=[2, 3, 2], VerticalScale=0.01), 9000)["points"][..., 2]
    assert_allclose(part, TIDAL.heights(9000)[::2, ::3, ::2] / 100, atol=1e-8)


@pytest.mark.ranks
@pytest.mark.parametrize("loading", ["Full", "On Demand"])
def test_an_isosurface_is_at_its_depth_in_metres(tidal, loading):
    reader = read(tidal, Loading=loading, BlockSize=8)
    contour = simple.SluiceContour(Input=reader, ContourBy=["POINTS", "temp"], Isosurfaces=[16.5])
    contour.UpdatePipeline(9000)
    assert contour.GetDataInformation().GetBounds()[4:] == pytest.approx([-30, -30], abs=1e-3)


@pytest.mark.ranks
def test_statistics_are_by_level_and_drawn_at_the_mean_heights(tidal, tmp_path):
    statistics = simple.SluiceTemporalStatistics(Input=read(tidal, PointArrays=["temp"]))
    data = grid(statistics)
    heights = np.mean([TIDAL.heights(seconds) for seconds in (0, 9000, 18_000)], axis=0)
    assert_allclose(data["points"][..., 2], heights, atol=1e-5)
    mean = np.where(TIDAL.sea, 18 + 0.05 * heights, np.nan)
    assert_allclose(data["temp_average"], mean, atol=1e-5)
    assert not [name for name in data if "Height" in name]
    sluice.save_series(statistics, tmp_path / "mean.nc")
    assert_allclose(files.stored(tmp_path / "mean.nc", "temp_average"), mean, atol=1e-5)
    assert_array_equal(files.stored(tmp_path / "mean.nc", "s_rho"), TIDAL.s(faces=False))


def test_a_saved_series_has_its_true_heights_again(tidal, tmp_path):
    sluice.save_series(read(tidal, PointArrays=["temp"]), tmp_path / "copy.nc")
    copy = grid(read(tmp_path / "copy.nc", PointArrays=["temp"]), 9000)
    assert_allclose(copy["points"][..., 2], TIDAL.heights(9000), atol=1e-5)


def test_nemo_s_bottom_cells_are_partial(tmp_path):
    lat, lon = np.meshgrid(np.arange(5.0), np.arange(6.0), indexing="ij")
    thickness = by_level([10.0, 20, 40]) + 0 * lon
    thickness[2] = RANDOM.uniform(5, 40, lon.shape)
    places = {"nav_lon": ("y x", lon, LONGITUDE), "nav_lat": ("y x", lat, LATITUDE)}
    mesh = {"tmask": ("t z y x", [1 + 0 * thickness]), "e3t_0": ("t z y x", [thickness])}
    files.write(tmp_path / "mesh_mask.nc", places | mesh)
    variables = {
        "deptht": ("deptht", [5.0, 20, 50], {"units": "m", "positive": "down"}),
        "toce": ("deptht y x", thickness),
    }
    files.write(tmp_path / "run_grid_T.nc", places | variables)
    z = grid(read(tmp_path, PointArrays=["toce"]))["points"][::-1, ..., 2]
    assert_allclose(z, thickness / 2 - np.cumsum(thickness, axis=0))


@pytest.mark.ranks
def test_on_hybrid_levels_a_particle_keeps_its_pressure(tmp_path):
    lon, lat = np.arange(0, 40.0), np.arange(30, 40.0)
    ps = 1e5 - 3e4 * np.exp(-(((lon - 20) / 6) ** 2)) + 0 * lat[:, None]
    hybrid = {"standard_name": "atmosphere_hybrid_sigma_pressure_coordinate", "positive": "down"}
    wind = np.full((2, 4, 10, 40), 20.0)
    variables = {
        "time": DAYS,
        "lev": ("lev", A + B, hybrid | {"formula_terms": "ap: ap b: b ps: ps"}),
        "lat": ("lat", lat, LATITUDE),
        "lon": ("lon", lon, LONGITUDE),
        "ap": ("lev", 1e5 * A, PASCALS),
        "b": ("lev", B),
        "ps": ("time lat lon", [ps, ps + 900], PASCALS),
        "u": ("time lev lat lon", wind, SPEED),
        "v": ("time lev lat lon", 0 * wind, SPEED),
        "p": ("time lev lat lon", [by_level(1e5 * A) + by_level(B) * (ps + up) for up in (0, 900)]),
    }
    reader = read(files.write(tmp_path / "f.nc", variables))
    seed = [5, 35, -60_000]
    for tracer in follow(reader, seed), trace(reader, seed, MaximumTime=86_400):
        tracer.SampleArrays = ["p"]
        (line,) = lines(tracer)
        assert (line.reason, line.points[-1, 0] > 23) == (OUT_OF_TIME, True)
        assert_array_equal(line.points[:, 2], -60_000)
        assert_allclose(line.p, 60_000, rtol=1e-6)


def test_a_seed_that_is_too_deep_is_told_the_range(tidal, messages):
    assert lines(follow(read(tidal), [-69.7, 42.15, -5000])) == []
    said = messages()
    assert "gave no line" in said
    assert f"{TIDAL.heights(0, faces=True).min():.6g}" in said


def test_the_terms_may_be_in_a_file_that_has_nothing_else(tmp_path):
    shelf = Shelf(20, 15, 4)
    whole = xarray.load_dataset(shelf.write(tmp_path / "all.nc", [0]), decode_times=False)
    terms = ["Cs_r", "Cs_w", "hc", "theta_s", "theta_b", "Vtransform", "Vstretching"]
    whole[terms].to_netcdf(tmp_path / "terms.nc")
    whole.drop_vars(terms).to_netcdf(tmp_path / "his.nc")
    found = grid(read(tmp_path / "his.nc", tmp_path / "terms.nc"))
    assert_allclose(found["points"][..., 2], shelf.heights(0), rtol=1e-6)
