"""The reader derives variables: by formulas, by derivatives in true lengths, and from ensembles."""

import numpy as np
import pytest
import xarray
from numpy.testing import assert_allclose, assert_array_equal
from paraview import simple

import files
import sluice
import sphere
from Data import flows
from Data.shelf import Shelf
from files import LATITUDE, LONGITUDE, METRES_PER_DEGREE, SPEED
from outputs import by_time, ends, grid, pieces, read, texts, trace

SPIN = 2 * np.pi / sphere.DAY


def derived(path, *formulas, **properties):
    return grid(read(path, Formulas=list(formulas), **properties))


@pytest.mark.ranks
def test_formulas_give_what_numpy_gives_and_invalid_stays_invalid(tmp_path):
    values = files.waves(2, land=True)
    path = files.series(tmp_path / "f.nc", values, [0, 3])
    formulas = {
        "a": ("-T**2 + hypot(T, 3, 4) / 2e0", lambda t, *_: -(t**2) + np.sqrt(t**2 + 25) / 2),
        "hot": ("(T > 0.5) & (lat >= 0)", lambda t, x, y, z: (t > 0.5) * (y >= 0) + 0 * t),
        "b": (
            "where(hot == 1 or not(hot), log(T), 0)",
            lambda t, *_: np.log(np.where(t > 0, t, np.nan)),
        ),
        "d": ("T / (lat > 0) >= 1", lambda t, x, y, z: np.where(y > 0, (t >= 1) + 0 * t, np.nan)),
        "e": (
            "minimum(where(T > 1, T, nan), 5)",
            lambda t, *_: np.minimum(np.where(t > 1, t, np.nan), 5),
        ),
        "c": (
            '"T" * cos(radians(lat)) + lon - z + time',
            lambda t, x, y, z: t * np.cos(np.radians(y)) + x - z + 3,
        ),
    }
    reader = read(path, Formulas=[f"{name} = {text}" for name, (text, _) in formulas.items()])
    found = grid(reader, 3)
    for name, (_, expected) in formulas.items():
        wanted = expected(found["T"].astype("f8"), *np.moveaxis(found["points"], -1, 0))
        assert_allclose(found[name], wanted, rtol=1e-6, atol=1e-6, err_msg=name)
        assert found[name].dtype == "f4"


@pytest.mark.parametrize(
    ("formula", "words", "place"),
    [
        ("a = T + TT", 'no variable "TT"', 8),
        ("a = sqr(T)", 'no function "sqr"', 4),
        ("a = (T + 1", "not closed", 10),
        ("a = T * * 2", "cannot stand here", 8),
        ("a = T = 2", "write ==", 6),
        ("a = 1 < T + (T > 0) < 2", "do not chain", 20),
        ("a = 1,5 * T", "with a point", 5),
        ("T = T + 1", "another name", 0),
        ("T + 1", "an equals sign", 0),
        ("a = 2 * vorticity", "found no vector", 8),
        ("a = ddx(T + 1)", "names of variables", 8),
    ],
)
def test_a_mistake_is_pointed_at(tmp_path, messages, formula, words, place):
    assert pieces(read(files.series(tmp_path / "f.nc", [1.0], [0]), Formulas=[formula])) == []
    text = messages()
    assert words in text
    assert f"\n  {formula}\n  {' ' * place}^" in text


def test_a_formula_is_listed_selected_and_saved_like_a_stored_variable(tmp_path):
    reader = read(files.series(tmp_path / "f.nc", [280.0, 290], [0, 1]))
    reader.Formulas = ["celsius [degC] = T - 273.15", "twice = 2 * celsius"]
    assert {"T", "celsius", "twice"} <= set(grid(reader))
    reader.PointArrays = ["twice"]
    assert set(grid(reader)) == {"twice", "points"}
    reader.PointArrays = ["celsius"]
    mean = sluice.to_xarray(simple.SluiceTemporalStatistics(Input=reader), tmp_path).celsius_average
    assert (mean.units, mean.long_name, mean.cell_methods) == ("degC", "T - 273.15", "time: mean")
    assert_allclose(mean, 11.85)


@pytest.mark.ranks
@pytest.mark.parametrize("loading", ["Full", "On Demand"])
def test_particles_follow_a_vector_of_formulas(rotation, loading):
    reader = read(
        rotation,
        Formulas=["a = 2 * u", "b = 2 * v"],
        VectorComponents=["a", "b"],
        Loading=loading,
        BlockSize=5,
    )
    assert_allclose(
        ends(trace(reader, [1, 0, 0], **by_time(0.01, np.pi / 4))), [[0, 1, 0]], atol=1e-7
    )


@pytest.mark.ranks
def test_derivatives_on_a_stretched_grid_are_numpy_s(tmp_path):
    axes = np.linspace(0, 3, 19), np.linspace(1, 2, 14) ** 2, np.linspace(0, 1, 11) ** 1.5
    path = flows.write_flow(tmp_path / "f.nc", flows.abc, *axes, "f8")
    found = derived(
        path, "q = q_criterion", "curl = vorticity", "d = divergence(u, v)", "s = ddy(u)"
    )
    g = np.array([np.gradient(found[name], *axes[::-1])[::-1] for name in "uvw"])
    curl = np.stack([g[2, 1] - g[1, 2], g[0, 2] - g[2, 0], g[1, 0] - g[0, 1]], axis=-1)
    assert_allclose(found["q"], -np.einsum("ij...,ji...", g, g) / 2, atol=1e-12)
    assert_allclose(found["curl"], curl, atol=1e-12)
    assert_allclose([found["d"], found["s"]], [g[0, 0] + g[1, 1], g[0, 1]], atol=1e-12)


@pytest.mark.ranks
@pytest.mark.parametrize("kind", ["regular", "east and north", "along the grid"])
def test_a_solid_rotation_of_the_sphere_has_twice_its_spin_and_no_divergence(tmp_path, kind):
    axis = np.array([0.6, 0, 0.8])
    lon, lat = np.arange(0, 360, 2.0), np.arange(-80, 81, 2.0)
    points, basis = sphere.rotated_grid(lon, lat, 0 if kind == "regular" else 35)
    wind = sphere.wind(
        points, axis, sphere.east_north(*sphere.angles(points)) if "east" in kind else basis
    )
    if kind == "regular":
        path = files.plane(tmp_path / "f.nc", lambda *_: wind, lon, lat, LONGITUDE, LATITUDE, SPEED)
    else:
        names = ("eastward_wind", "northward_wind") if "east" in kind else ("x_wind", "y_wind")
        path = sphere.write_columns(tmp_path / "f.nc", points, wind, names)
    found = derived(path, "zeta = vorticity", "d = divergence")
    # The regular grid closes round the globe.
    inner = np.s_[0, 1:-1] if kind == "regular" else np.s_[0, 2:-2, 2:-2]
    assert_allclose(found["zeta"][inner], 2 * SPIN * (points @ axis)[None][inner], atol=2e-3 * SPIN)
    assert_allclose(found["d"][inner], 0, atol=2e-3 * SPIN)


def test_on_levels_that_slope_derivatives_are_at_one_depth(tmp_path):
    shelf = Shelf(30, 20, 6)
    path = shelf.write(tmp_path / "f.nc", [0])
    found = derived(path, "up = ddz(temp)", "east = ddx(temp)", "slope = ddy(h)")
    assert_array_equal(np.isfinite(found["up"]), np.broadcast_to(shelf.sea, (6, 20, 30)))
    assert_allclose(found["up"][:, shelf.sea], 0.05, rtol=1e-4)
    assert np.nanmax(np.abs(found["east"])) < 1e-8
    slope = np.gradient(shelf.depth, shelf.degrees * METRES_PER_DEGREE, axis=0)
    assert_allclose(found["slope"][0, 5:15, 20], slope[5:15, 20], rtol=1e-3)


def test_a_rigid_rotation_in_a_cylinder_has_twice_its_spin(tmp_path):
    r, phi, z = np.linspace(1, 2, 6), np.arange(0, 360, 30.0), np.arange(3.0)
    variables = {
        "R": ("R", r, {"units": "m"}),
        "phi": ("phi", phi, {"units": "degrees"}),
        "Z": ("Z", z, {"units": "m"}),
    }
    for name, values in (("v_R", 0), ("v_phi", 3 * r), ("v_Z", r**2)):
        variables[name] = ("Z phi R", np.zeros((3, 12, 6)) + values, SPEED)
    path = files.write(tmp_path / "f.nc", variables)
    found = derived(
        path,
        "up = vorticity_z",
        "round = vorticity_y",
        "d = divergence",
        VectorComponents=["v_R", "v_phi", "v_Z"],
    )
    assert_allclose([found["up"] - 6, found["d"]], 0, atol=1e-12)
    assert_allclose(found["round"][..., 1:-1] + 2 * r[1:-1], 0, atol=1e-12)


@pytest.mark.ranks
@pytest.mark.parametrize("layout", ["one file", "a file each"])
def test_the_members_of_an_ensemble_are_pooled_after_their_formulas(tmp_path, layout):
    values = np.random.default_rng(2).normal(size=(2, 5, 4, 6))
    values[:, 1, 0] = np.nan
    if layout == "one file":
        number = ("number", np.arange(5), {"standard_name": "realization"})
        files.write(tmp_path / "f.nc", {"number": number, "T": ("time number y x", values)})
    else:
        for member in range(5):
            files.series(tmp_path / f"mem{member}.nc", values[:, member, ::-1], [0, 1])
    above = np.where(np.isnan(values), np.nan, values > 0)
    for word, pool in (("mean", np.nanmean), ("stddev", np.nanstd)):
        reader = read(tmp_path, Indices=[f"member={word}"], Formulas=["above = T > 0"])
        found = grid(reader, 1)
        assert_allclose([found["T"][0], found["above"][0]], pool([values[1], above[1]], axis=1))
        assert texts(reader, "Indices")[0].endswith(f"={word}")
    sluice.save_series(reader, tmp_path / "spread.h5")
    assert (
        xarray.load_dataset(tmp_path / "spread.h5")["T"].cell_methods
        == "realization: standard_deviation"
    )
