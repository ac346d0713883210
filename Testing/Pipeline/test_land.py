"""Land is invalid, however the files tell of it."""

import netCDF4
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from paraview import simple

import files
import sluice
from files import LATITUDE, LONGITUDE, SPEED
from outputs import INVALID, STAGNATION, grid, lines, pieces, read, trace

RANDOM = np.random.default_rng(1)
# Wet levels per column, from the top.
LEVELS = np.where(RANDOM.random((7, 9)) < 0.25, 0, RANDOM.integers(1, 4, (7, 9)))
WET = np.arange(3)[:, None, None] < LEVELS
SEA = WET[0]
VALUES = RANDOM.uniform(1, 2, (2, 3, 7, 9)).astype("f4")
LAT, LON = np.meshgrid(np.arange(7.0), 10 + np.arange(9.0), indexing="ij")
DEPTH = ([5.0, 15, 30], {"units": "m", "positive": "down"})
DAYS = ("time", [0.0, 1], {"units": "days since 2000-01-01"})


def masked(values, wet):
    return np.where(wet, values, np.nan)


def roms(folder, land=0.0, **more):
    """Only mask_rho tells of land, in a file of its own."""
    wet_u, wet_v = SEA[:, 1:] & SEA[:, :-1], SEA[1:] & SEA[:-1]
    rho = "eta_rho xi_rho"
    files.write(
        folder / "grd.nc",
        {
            "lon_rho": (rho, LON, LONGITUDE),
            "lat_rho": (rho, LAT, LATITUDE),
            "mask_rho": (rho, SEA * 1.0),
            "h": (rho, 1 + LAT),
        },
    )
    variables = {
        "time": DAYS,
        "temp": (f"time s_rho {rho}", np.where(SEA, VALUES, land)),
        "u": ("time s_rho eta_rho xi_u", np.where(wet_u, VALUES[..., 1:], land), SPEED),
        "v": ("time s_rho eta_v xi_rho", np.where(wet_v, VALUES[..., 1:, :], land), SPEED),
    }
    files.write(folder / "his.nc", variables | more)
    return wet_u, wet_v


@pytest.mark.ranks
@pytest.mark.parametrize("land", [0.0, np.nan])
def test_one_mask_of_the_cells_serves_all_points_of_a_c_grid(tmp_path, land):
    wet_u, wet_v = roms(tmp_path, land)
    data = grid(read(tmp_path), 1)
    assert_array_equal(data["temp"], masked(VALUES[1], SEA))
    u = masked(VALUES[1, ..., 1:], wet_u)
    assert_array_equal(grid(read(tmp_path, PointArrays=["u"]), 1)["u"], u)
    v = grid(read(tmp_path, PointArrays=["v"]), 1)["v"]
    assert_array_equal(v, masked(VALUES[1, :, 1:], wet_v))
    # Nothing flows through the coast, and the cell beside it is valid.
    centred = (np.nan_to_num(u[..., 1:]) + np.nan_to_num(u[..., :-1])) / 2
    assert_allclose(data["Vectors"][..., 1:-1, 0], masked(centred, SEA[:, 1:-1]), rtol=1e-6)
    assert np.isfinite(grid(read(tmp_path, PointArrays=["h"]))["h"]).all()


def nemo(folder, **masks):
    for point, name, (dj, di) in (("T", "toce", (0, 0)), ("U", "uoce", (0, 0.5))):
        depth = f"depth{point.lower()}"
        variables = {
            "time": DAYS,
            depth: (depth, *DEPTH),
            "nav_lon": ("y x", LON + di, LONGITUDE),
            "nav_lat": ("y x", LAT + dj, LATITUDE),
            name: (f"time {depth} y x", VALUES),
            f"surface_{name}": ("time y x", VALUES[:, 0]),
        }
        files.write(folder / f"run_grid_{point}.nc", variables)
    files.write(folder / "mesh_mask.nc", {"nav_lon": ("y x", LON), "nav_lat": ("y x", LAT)} | masks)


@pytest.mark.ranks
@pytest.mark.parametrize(
    "masks", [{"tmask": ("t z y x", [WET.astype("i1")])}, {"bottom_level": ("t y x", [LEVELS])}]
)
def test_nemo_s_mask_or_its_count_of_levels_makes_the_sea_floor_invalid(tmp_path, masks):
    nemo(tmp_path, **masks)

    def values(name, **properties):
        return grid(read(tmp_path, PointArrays=[name], **properties), 0)[name][::-1]

    assert_array_equal(values("toce"), masked(VALUES[0], WET))
    assert_array_equal(values("surface_toce"), masked(VALUES[0, :1], SEA))
    open_faces = WET & np.pad(WET[..., 1:], [(0, 0), (0, 0), (0, 1)], constant_values=True)
    assert_array_equal(values("uoce"), masked(VALUES[0], open_faces))
    assert_array_equal(values("toce", Indices=["deptht=2"]), masked(VALUES[0], WET)[2:])
    part = values("toce", Stride=[2, 3, 1], Bounds=[0, -1, 0, -1, -20, 0])
    assert_array_equal(part, masked(VALUES[0], WET)[:2, ::3, ::2])


@pytest.mark.parametrize("name", ["tmask", "bottom_level"])
@pytest.mark.parametrize("levels", [np.s_[1:], 2])
def test_some_of_the_levels_get_their_own_part_of_the_mask(tmp_path, name, levels):
    mask = ("t z y x", [WET * 1.0]) if name == "tmask" else ("t y x", [LEVELS])
    files.write(tmp_path / "mesh.nc", {"nav_lev": ("z", DEPTH[0]), name: mask})
    along = "" if levels == 2 else "deptht"
    variables = {
        "deptht": (along, np.array(DEPTH[0])[levels], DEPTH[1]),
        "toce": (f"{along} y x", VALUES[0, levels], {"coordinates": "deptht"}),
    }
    files.write(tmp_path / "run_grid_T.nc", variables)
    found = grid(read(tmp_path, PointArrays=["toce"]))["toce"][::-1]
    assert_array_equal(found.squeeze(), masked(VALUES[0], WET)[levels])


def test_the_ice_of_a_shelf_is_no_sea(tmp_path):
    top = np.where(LON > 15, 2, 1)
    nemo(tmp_path, bottom_level=("t y x", [LEVELS]), top_level=("t y x", [top]))
    wet = WET & (np.arange(1, 4)[:, None, None] >= top)
    assert_array_equal(grid(read(tmp_path), 0)["toce"][::-1], masked(VALUES[0], wet))


def test_a_mask_of_another_region_or_of_unknown_levels_is_refused(tmp_path, messages):
    nemo(tmp_path, tmask=("t z y x", [WET * 1.0]), nav_lon=("y x", LON + 40))
    assert pieces(read(tmp_path)) == []
    assert "has other longitudes and latitudes" in messages()
    variables = {
        "z_t": ("z_t", DEPTH[0][1:], DEPTH[1]),
        "TEMP": ("z_t nlat nlon", VALUES[0, 1:]),
        "KMT": ("nlat nlon", LEVELS),
    }
    assert pieces(read(files.write(tmp_path / "pop.nc", variables))) == []
    assert "or its levels" in messages()


@pytest.mark.parametrize(
    ("dimensions", "name", "mask", "attributes"),
    [
        ("yh xh", "wet", SEA, {}),
        ("nlat nlon", "KMT", LEVELS, {}),
        ("YC XC", "hFacC", 0.2 * WET, {}),
        ("y x", "m", WET, {"standard_name": "sea_binary_mask"}),
        ("y x", "m", ~SEA, {"standard_name": "land_binary_mask"}),
        ("y x", "m", ~SEA, {"flag_values": [0, 1], "flag_meanings": "sea land"}),
    ],
)
def test_other_models_and_cf_tell_of_land_too(tmp_path, dimensions, name, mask, attributes):
    variables = {
        "z": ("z", *DEPTH),
        "T": (f"z {dimensions}", VALUES[0], {"standard_name": "sea_water_temperature"}),
        name: ("z " * (mask.ndim - 2) + dimensions, mask * 1.0, attributes),
    }
    found = grid(read(files.write(tmp_path / "f.nc", variables)))["T"][::-1]
    assert_array_equal(found, masked(VALUES[0], WET if mask.ndim == 3 or name == "KMT" else SEA))


def test_the_air_over_land_stays_valid(tmp_path):
    variables = {
        "tas": ("y x", VALUES[0, 0], {"standard_name": "air_temperature"}),
        "lsm": ("y x", ~SEA * 1.0, {"standard_name": "land_binary_mask"}),
    }
    assert np.isfinite(grid(read(files.write(tmp_path / "f.nc", variables)))["tas"]).all()


@pytest.mark.ranks
def test_cells_that_fall_dry_are_left_out_of_a_mean(tmp_path):
    wet = np.array([SEA, SEA & (LON > 13)])
    roms(tmp_path, wetdry_mask_rho=("time eta_rho xi_rho", wet * 1.0))
    mean = simple.SluiceTemporalStatistics(Input=read(tmp_path, PointArrays=["temp"]))
    expected = np.ma.masked_invalid(masked(VALUES, wet[:, None])).mean(axis=0).filled(np.nan)
    assert_allclose(grid(mean)["temp_average"], expected, rtol=1e-6)


def test_the_mask_can_be_named_or_turned_off(tmp_path, messages):
    roms(tmp_path, east=("eta_rho xi_rho", 7.0 * (LON > 13)), small=("a b", np.ones((3, 3))))
    zeros = np.where(SEA, VALUES[0], 0)
    reader = read(tmp_path, PointArrays=["temp"], LandMask="None")
    assert_array_equal(grid(reader)["temp"], zeros)
    reader.LandMask = "east"
    assert_array_equal(grid(reader)["temp"], masked(zeros, LON > 13))
    for name, words in (("west", "which is no gridded variable"), ("small", "do not fit")):
        reader.LandMask = name
        assert pieces(reader) == []
        assert words in messages()


@pytest.mark.ranks
@pytest.mark.parametrize("loading", ["Full", "On Demand"])
def test_particles_neither_start_on_land_nor_cross_it(tmp_path, messages, loading):
    lat, lon = np.meshgrid(np.arange(9.0), np.arange(30.0), indexing="ij")
    variables = {
        "lon_rho": ("eta_rho xi_rho", lon, LONGITUDE),
        "lat_rho": ("eta_rho xi_rho", lat, LATITUDE),
        "mask_rho": ("eta_rho xi_rho", (lon < 20) * 1.0),
        "u": ("eta_rho xi_u", np.ones((9, 29)), SPEED),
        "v": ("eta_v xi_rho", np.zeros((8, 30)), SPEED),
    }
    reader = read(files.write(tmp_path / "f.nc", variables), Loading=loading, BlockSize=4)
    (line,) = lines(trace(reader, [[2, 4, 0], [25, 4, 0]]))
    assert (line.reason, line.points[-1, 0]) == (STAGNATION, pytest.approx(19.5, abs=1e-4))
    (line,) = lines(trace(reader, [[2, 4, 0], [25, 4, 0]], Interpolation="Linear"))
    assert (line.reason, line.points[-1, 0]) == (INVALID, pytest.approx(19, abs=0.05))
    assert "gave no line" in messages()


def test_a_resumed_series_follows_a_mask_that_has_changed(tmp_path, messages):
    (folder := tmp_path / "in").mkdir()
    roms(folder)
    sluice.save_series(read(folder, PointArrays=["temp"]), tmp_path / "out.nc")
    with netCDF4.Dataset(folder / "grd.nc", "a") as data:
        data["mask_rho"][3] = 0
    sluice.save_series(read(folder, PointArrays=["temp"]), tmp_path / "out.nc", resume=True)
    assert np.isnan(files.stored(tmp_path / "out.nc", "temp")[..., 3, :]).all()
    assert "written again" in messages()


BYTES = np.arange(0, 252, 4).reshape(7, 9)
PACKED = {"scale_factor": np.float32(0.01), "add_offset": np.float32(273.15)}


@pytest.mark.parametrize(
    ("stored", "attributes", "expected", "words"),
    [
        (BYTES.astype("i1"), {"valid_range": np.int16([0, 255])}, BYTES, "to be unsigned"),
        (BYTES.astype("i1"), {"valid_range": np.int8([0, -1])}, BYTES, "to be unsigned"),
        (
            (20 * BYTES - 2000).astype("i2"),
            PACKED | {"valid_range": np.int16([150, 300])},
            masked(253.15 + 0.2 * BYTES, BYTES < 235),
            "of the unpacked values",
        ),
        (
            BYTES.astype("i2"),
            PACKED | {"valid_range": np.int16([20, 300])},
            masked(273.15 + 0.01 * BYTES, BYTES >= 20),
            "",
        ),
        (BYTES * 1.0, {"valid_range": [100.0, 0]}, masked(BYTES, BYTES <= 100), "other way round"),
    ],
)
def test_a_valid_range_gets_its_evident_meaning(
    tmp_path, messages, stored, attributes, expected, words
):
    path = files.write(tmp_path / "f.nc", {"a": ("y x", stored, attributes)})
    assert_allclose(grid(read(path))["a"][0], expected, rtol=1e-6)
    said = messages()
    assert words in said if words else not said
