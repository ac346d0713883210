"""Real public data sets, against values that other libraries computed."""

import json

import netCDF4
import numpy as np
import pytest
from paraview import simple
from scipy.integrate import trapezoid

import files
import sluice
from outputs import (
    OUT_OF_DOMAIN,
    OUT_OF_TIME,
    RANKS,
    date,
    ends,
    follow,
    grid,
    lines,
    pieces,
    read,
    times,
    trace,
)

MANIFEST = files.CORPUS / "manifest.json"
SETS = (
    {each["name"]: each for each in json.loads(MANIFEST.read_text())} if MANIFEST.exists() else {}
)
PLANNED = ("nemo_gyre", "roms_doppio", "wrf_allvars")
for each in json.loads(MANIFEST.with_name("planned.json").read_text()) if SETS else ():
    if each["name"] in PLANNED or each["format"] in ("zarr", "grib"):
        SETS[each["name"]] = each
for each in SETS.values():
    each["expected"] = each.get("expected_masked", each.get("expected"))
pytestmark = pytest.mark.skipif(not SETS, reason="the corpus of real data is not here")


def paths_of(entry):
    return [(files.NCARG if "package" in entry else files.CORPUS) / name for name in entry["files"]]


def with_headers(entry, folder):
    layout = entry["read"]
    for path in paths_of(entry):
        keys = {
            "DATA_FILE": path,
            "DATA_SIZE": " ".join(map(str, layout["shape"][::-1])),
            "DATA_FORMAT": "FLOAT",
            "VARIABLE": entry["variable"],
            "BYTE_OFFSET": layout["header_bytes"],
            "DATA_COMPONENTS": layout["components"],
        }
        (folder / f"{path.stem}.bov").write_text("".join(f"{k}: {v}\n" for k, v in keys.items()))
    return [folder]


@pytest.mark.parametrize("name", [name for name in SETS if SETS[name]["scope"] == "supported"])
def test_a_set_gives_its_values_steps_and_dates(name, tmp_path, messages):
    entry = SETS[name]
    array = entry["variable"].lstrip("/")
    paths = with_headers(entry, tmp_path) if entry["format"] == "raw" else paths_of(entry)
    reader = read(*paths[::-1], PointArrays=[array])
    steps = times(reader) or [None]
    assert len(steps) == entry["steps"]
    if entry.get("first_date"):
        assert (date(reader, steps[0]), date(reader, steps[-1])) == (
            entry["first_date"],
            entry["last_date"],
        )
    # To gather thousands of steps takes minutes. The next test has their mean on all ranks.
    ends_only = RANKS > 1 and len(steps) > 200
    steps = [steps[0], steps[-1]] if ends_only else steps
    values = np.array([grid(reader, time)[array] for time in steps], "f8")
    values = np.ma.masked_invalid(values[..., 0] if values.ndim == 5 else values)
    assert sorted(size for size in values.shape[1:] if size > 1) == sorted(entry["grid_shape"])
    found = {
        "valid_count_first": values[0].count(),
        "min_first": values[0].min(),
        "max_first": values[0].max(),
        "mean_first": values[0].mean(),
        "mean_last": values[-1].mean() if values[-1].count() else None,
        "mean_of_time_mean": values.mean(axis=0).mean(),
    }
    if ends_only or "mean_of_time_mean" not in entry["expected"]:
        del found["mean_of_time_mean"]
    assert found == pytest.approx({key: entry["expected"][key] for key in found}, rel=1e-6)
    said = messages()
    expected = {"roms_doppio": "no true heights"}.get(name)
    expected = "time values repeat" if "unusable-time-values" in entry["traits"] else expected
    assert (expected in said) if expected else not said


@pytest.mark.parametrize(
    "name",
    [
        name
        for name, each in SETS.items()
        if each["scope"] == "supported"
        and each["steps"] > 1
        and name not in PLANNED
        and "mean_of_time_mean" in each["expected"]
    ],
)
def test_a_sets_saved_time_mean_is_the_known_one(name, tmp_path, messages):
    entry = SETS[name]
    paths = with_headers(entry, tmp_path) if entry["format"] == "raw" else paths_of(entry)
    reader = read(*paths, PointArrays=[entry["variable"].lstrip("/")])
    statistics = simple.SluiceTemporalStatistics(Input=reader, Weighting="Equal")
    sluice.save_series(statistics, tmp_path / "mean.nc")
    assert ("the grid moves" in messages()) == ("moving-grid" in entry["traits"])
    with netCDF4.Dataset(tmp_path / "mean.nc") as data:
        mean = next(each for key, each in data.variables.items() if "_average" in key)[:]
    expected = entry["expected"]["mean_of_time_mean"]
    assert mean.astype("f8").mean() == pytest.approx(expected, rel=1e-6)


@pytest.mark.parametrize("name", [name for name in SETS if "vector" in SETS[name]])
def test_a_set_opens_with_its_vector(name, tmp_path, messages):
    entry = SETS[name]
    raw = entry["format"] == "raw"
    reader = read(*(with_headers(entry, tmp_path) if raw else paths_of(entry)))
    assert np.isfinite(grid(reader)["Vectors"]).any()
    assert ("the files lack" in messages()) == (name == "roms_doppio")
    names = (
        reader.GetClientSideObject()
        .GetOutputDataObject(0)
        .GetFieldData()
        .GetAbstractArray("VectorComponents")
    )
    expected = (
        [f"u[{i}]" for i in range(3)] if raw else [each.lstrip("/") for each in entry["vector"]]
    )
    assert [names.GetValue(i) for i in range(3)] == [*expected, ""][:3]


def test_stations_are_refused(messages):
    (path,) = paths_of(SETS["stations_sao"])
    assert pieces(read(path)) == []
    assert f"{path}: it holds station or point data" in messages()


@pytest.mark.parametrize(
    ("name", "seed", "metres"),
    [
        (
            "ncep_south_america",
            [-60, -55, -850],
            [files.METRES_PER_DEGREE * np.cos(np.radians(55)), files.METRES_PER_DEGREE],
        ),
        # The map is true at 60 degrees north, and this is at 67.7.
        ("arctic20_ocean", [-1700, -1590, -10], [1032, 1032]),
    ],
)
def test_a_particle_moves_at_the_speed_of_the_real_flow(name, seed, metres):
    (line,) = lines(trace(read(*paths_of(SETS[name])), seed, MaximumTime=60))
    moved = (line.points[-1] - line.points[0])[:2] * metres
    assert moved == pytest.approx(60 * line.Vectors[0, :2], rel=0.01)


def bilinear(values, i, j):
    left, low = np.floor(i).astype(int), np.floor(j).astype(int)
    rows = [
        values[low + up, left] * (left + 1 - i) + values[low + up, left + 1] * (i - left)
        for up in (0, 1)
    ]
    return rows[0] * (low + 1 - j) + rows[1] * (j - low)


def test_paths_through_the_1996_storm_are_those_of_an_integration_in_numpy(messages):
    with (
        netCDF4.Dataset(files.NCARG / "Ustorm.cdf") as us,
        netCDF4.Dataset(files.NCARG / "Vstorm.cdf") as vs,
    ):
        u, v, lon, lat = (
            np.array(each[:], "f8") for each in (us["u"], vs["v"], us["lon"], us["lat"])
        )

    def slope(place, hours):
        step, share = int(hours // 6), hours % 6 / 6
        at = np.interp(place[0], lon, range(len(lon))), np.interp(place[1], lat, range(len(lat)))
        east, north = (
            bilinear(each[step] * (1 - share) + each[step + 1] * share, *at) for each in (u, v)
        )
        return (
            np.array([east / np.cos(np.radians(place[1])), north]) * 3600 / files.METRES_PER_DEGREE
        )

    seeds = np.array([[-100.0, 40, 0], [-85, 35, 0], [-110, 45, 0]])
    place = seeds[:, :2].T.copy()
    for hours in np.arange(48, 72, 0.05):
        place += 0.05 * slope(place + 0.025 * slope(place, hours), hours + 0.025)
    reader = read(files.NCARG / "Ustorm.cdf", files.NCARG / "Vstorm.cdf")
    found = ends(follow(reader, seeds, TimeUnit="hours", StartTime=48, EndTime=72))
    assert np.abs(found[:, :2] - place.T).max() < 1e-3 < 1 < np.abs(found - seeds).max()
    assert "Taking it to be in m/s" in messages()
    # All of v is invalid at hour 102.
    assert len(lines(follow(reader, seeds, TimeUnit="hours", StartTime=90))) == 3
    assert "No particle lasts" in messages()


def test_the_circumpolar_current_crosses_the_seams_of_pop_s_grid(messages):
    # The grid's own seam is at 320 degrees east, and the map's at 360.
    seeds = [[318, -52, 0], [358, -52, 0]]
    first, before, after = lines(trace(read(files.NCARG / "pop.nc"), seeds, MaximumTime=9e6))
    assert first.points[-1, 0] > 322
    assert (before.points[-1, 0] > 359, after.points[0, 0] < 1) == (True, True)
    assert first.reason == after.reason == OUT_OF_TIME
    assert "Taking them to point east and north" in messages()


def test_katrina_s_winds_turn_anticlockwise_also_as_its_nest_moves():
    reader = read(*paths_of(SETS["wrf_katrina"]))
    seed = [-89, 24.5, 1000]
    for tracer in (
        trace(reader, seed, MaximumTime=3000),
        follow(reader, seed, TimeStep=60, MaximumAge=3000),
    ):
        (line,) = lines(tracer)
        heading = np.unwrap(np.arctan2(line.Vectors[:, 1], line.Vectors[:, 0]))
        assert (
            line.IntegrationTime[-1] - line.IntegrationTime[0],
            heading[-1] - heading[0] > 0.2,
        ) == (pytest.approx(3000), True)


@pytest.mark.parametrize(("name", "array"), [("hadgem2_tasmax", "tasmax"), ("nemo_gyre", "toce")])
def test_a_set_opens_on_its_results_and_not_on_its_bookkeeping(name, array):
    assert array in grid(read(*paths_of(SETS[name])))


def test_a_seed_on_nemo_s_land_gives_no_line_and_one_at_sea_follows_the_model(messages):
    paths = paths_of(SETS["nemo_gyre"])
    reader = read(paths[0].parent)
    data = grid(reader)
    wet = files.stored(paths[-1], "tmask")[::-1] == 1
    assert np.array_equal(np.isfinite(data["Vectors"]).all(axis=-1), wet)
    u = files.stored(paths[1], "uoce")[::-1]
    centred = (u[..., 1:] + u[..., :-1]) / 2
    assert data["Vectors"][..., 1:, 0][wet[..., 1:]] == pytest.approx(centred[wet[..., 1:]])
    land, sea = (
        data["points"][0, 10, 10],
        (data["points"][1, 10, 10] + data["points"][2, 10, 10]) / 2,
    )
    (line,) = lines(trace(reader, [land, sea], MaximumTime=86400))
    assert (line.seed, line.reason) == (1, OUT_OF_TIME)
    assert "gave no line" in messages()


def test_cdo_weighs_a_saved_mean_by_the_true_areas_of_nemo_s_cells(tmp_path):
    paths = paths_of(SETS["nemo_sst"])
    sluice.save_series(simple.SluiceTemporalStatistics(Input=read(*paths)), tmp_path / "mean.nc")
    mean = files.cdo("outputf,%.4f", "-fldmean", "-selname,tos_average", tmp_path / "mean.nc")
    assert float(mean) == pytest.approx(18.50, abs=0.005)


@pytest.mark.parametrize(
    ("name", "least", "mean", "most", "one"),
    [
        # By cf_xarray 0.11, and by salem 0.3.
        ("croco_benguela", -4964.8848, -2361.6297, -66.49437, ((1, 20, 10), -4122.9419)),
        ("wrf_allvars", 4511.5566, 10998.3446, 20463.9297, ((1, 3, 7), 5187.4258)),
    ],
)
def test_true_heights_are_those_of_another_tool(name, least, mean, most, one):
    reader = read(*paths_of(SETS[name]))
    z = grid(reader, times(reader)[-1])["points"][..., 2]
    found = [z.min(), z.mean(), z.max(), z[one[0]]]
    assert found == pytest.approx([least, mean, most, one[1]], rel=1e-6)


@pytest.mark.parametrize("name", ["croco_benguela", "roms_doppio", "nemo_gyre"])
def test_every_coastal_cell_takes_a_seed_and_none_strands(name, messages):
    reader = read(*paths_of(SETS[name]))
    data = grid(reader, times(reader)[-1])
    wet = np.isfinite(data["Vectors"][..., 0])
    around = np.pad(wet, ((0, 0), (1, 1), (1, 1)), mode="edge")
    clear = around[:, :-2, 1:-1] & around[:, 2:, 1:-1] & around[:, 1:-1, :-2] & around[:, 1:-1, 2:]
    seeds = data["points"][wet & ~clear]
    span = {"EndTime": times(reader)[0] + 30 * 86_400} if name == "nemo_gyre" else {}
    found = lines(follow(reader, seeds, Record="End Points", **span))
    assert len(found) == len(seeds) > 100
    assert np.mean([line.reason == OUT_OF_TIME for line in found]) > 0.7
    # The others leave by an open boundary, or by the top of CROCO's 3 levels of 32.
    leaving = {"roms_doppio": OUT_OF_DOMAIN, "croco_benguela": 102}.get(name)
    assert {line.reason for line in found} <= {OUT_OF_TIME, leaving}
    assert "gave no line" not in messages()


@pytest.mark.parametrize(
    ("name", "seed"),
    [
        ("grib1_ecmwf_pl", [10, 50, -500]),
        ("grib2_nam", [260, 40, -500]),
        ("grib_ifs_ml", [10, 55, -50_000]),
    ],
)
def test_back_trajectories_run_on_weather_with_no_setting_but_the_span(name, seed, messages):
    reader = read(*paths_of(SETS[name]))
    start = times(reader)[-1]
    (line,) = lines(follow(reader, seed, StartTime=start, EndTime=start - 6))
    assert line.reason == OUT_OF_TIME
    east, north = np.diff(line.points[:, :2], axis=0).T * files.METRES_PER_DEGREE
    way = np.hypot(east * np.cos(np.radians(line.points[1:, 1])), north).sum()
    speeds = np.hypot(*line.Vectors[:, :2].T)
    assert way == pytest.approx(abs(trapezoid(speeds, line.IntegrationTime)), rel=0.02)
    assert east[0] * line.Vectors[0, 0] < 0
    assert ("to be steady" in messages()) == (SETS[name]["steps"] == 1)
