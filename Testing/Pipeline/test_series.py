"""Files that split time, variables and space."""

import os

import cftime
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from paraview import simple

import files
import sluice
from files import LATITUDE, LONGITUDE
from outputs import RANKS, date, grid, pieces, read, times

EPOCH = "days since 2000-01-01"


def steps(
    path, values, stamps=None, units=EPOCH, name="a", shape=(3, 4), form="NETCDF3_CLASSIC", **time
):
    """Each step is one value everywhere."""
    variables = {name: ("time y x", np.multiply.outer(values, np.ones(shape)))}
    if stamps is not None:
        variables["time"] = ("time", np.asarray(stamps, "f8"), {"units": units} | time)
    return files.write(path, variables, form, unlimited=["time"])


def flat(path, value, name="a", **attributes):
    return files.write(path, {name: ("y x", np.full((3, 4), value, "f4"))}, attributes=attributes)


def values(reader, name="a"):
    return [grid(reader, time)[name][0, 0, 0] for time in times(reader)]


def dates(reader):
    return [date(reader, time) for time in times(reader)]


@pytest.mark.ranks
def test_files_with_different_epochs_make_one_series_in_date_order(tmp_path):
    steps(tmp_path / "a.nc", [3, 4], [0, 24], "hours since 2000-02-01 00:00:00")
    steps(tmp_path / "b.nc", [1, 2], [0, 1])
    reader = read(tmp_path / "*.nc")
    assert times(reader) == [0, 1, 31, 32]
    assert values(reader) == [1, 2, 3, 4]
    assert dates(reader)[2] == "2000-02-01T00:00:00"


@pytest.mark.parametrize(
    "calendar",
    [
        "standard",
        "gregorian",
        "proleptic_gregorian",
        "julian",
        "noleap",
        "365_day",
        "all_leap",
        "366_day",
        "360_day",
    ],
)
@pytest.mark.parametrize(
    "units",
    [
        "days since 1582-10-04 12:00:00",
        "hours since 1-1-1 00:00:0.0",
        "seconds since 1970-01-01T00:00:00Z",
        "minutes since 2000-02-28 23:30:00 -06:00",
    ],
)
@pytest.mark.filterwarnings("ignore::cftime.CFWarning")
@pytest.mark.skipif(RANKS > 1, reason="no rank matters")
def test_dates_agree_with_cftime(tmp_path, calendar, units):
    random = np.random.default_rng(len(calendar))
    stamps = np.unique(
        [0, 0.5, 1, 30, *np.round(random.uniform(-1, 1, 30) * 10 ** random.uniform(2, 6.2, 30), 1)]
    )
    reader = read(steps(tmp_path / "f.nc", stamps, stamps, units, calendar=calendar))
    assert dates(reader) == [each.isoformat() for each in cftime.num2date(stamps, units, calendar)]


@pytest.mark.parametrize(
    ("units", "stamps", "expected"),
    [
        ("months since 1960-1-1", [1.5, 13], ["1960-02-15T12:00:00", "1961-02-01T00:00:00"]),
        ("months since 2001-01-31", [1, 2], ["2001-02-28T00:00:00", "2001-03-31T00:00:00"]),
        ("years since 2000", [0, 4.25], ["2000-01-01T00:00:00", "2004-04-01T00:00:00"]),
        (
            "day as %Y%m%d.%f",
            [19900131.25, 19900201],
            ["1990-01-31T06:00:00", "1990-02-01T00:00:00"],
        ),
        ("Hours Since 1-JAN-1990 +5:30", [0, 6], ["1989-12-31T18:30:00", "1990-01-01T00:30:00"]),
        ("days since 0000-01-01 00:00:00", [0, 31], ["0000-01-01T00:00:00", "0000-02-01T00:00:00"]),
    ],
)
def test_units_that_cftime_lacks(tmp_path, units, stamps, expected):
    assert dates(read(steps(tmp_path / "f.nc", [0, 1], stamps, units))) == expected


@pytest.mark.parametrize("form", ["NETCDF3_CLASSIC", "NETCDF4"])
def test_wrf_times_are_dates(tmp_path, form):
    texts = np.array([list("2005-08-28_12:00:00"), list("2005-08-29_00:30:00")], "S1")
    path = files.write(
        tmp_path / "wrfout_d01",
        {"Times": ("Time n", texts), "a": ("Time south_north west_east", np.ones((2, 3, 4)))},
        form,
    )
    assert (
        dates(read(tmp_path)) == dates(read(path)) == ["2005-08-28T12:00:00", "2005-08-29T00:30:00"]
    )


def test_a_scalar_time_dates_its_file(tmp_path):
    for name, stamp in (("a", 7.0), ("b", 2.0)):
        files.write(
            tmp_path / f"{name}.nc",
            {"a": ("y x", np.full((2, 2), stamp)), "time": ("", stamp, {"units": EPOCH})},
        )
    reader = read(tmp_path)
    assert (values(reader), dates(reader)[0]) == ([2, 7], "2000-01-03T00:00:00")


def test_each_file_is_unpacked_with_its_own_scale_and_units(tmp_path, messages):
    packings = [
        {"scale_factor": 0.5, "add_offset": 10.0, "units": "K"},
        {"scale_factor": 2.0, "add_offset": -1.0, "units": "K"},
        {"units": "degC"},
    ]
    for i, packing in enumerate(packings):
        files.write(tmp_path / f"{i}.nc", {"a": ("y x", np.full((2, 2), 100, "i2"), packing)})
    assert_allclose(values(read(tmp_path)), [60, 199, 373.15])
    assert '2.nc: a has units "degC"' in messages()


@pytest.mark.parametrize(
    "names",
    [
        "x_20010131 x_20010201 x_20011231",
        "2001-01-31 2001-02-01 2001-12-31",
        "v2.2001013100 v2.2001020100 v2.2001123100",
    ],
)
def test_files_with_no_time_are_dated_by_their_names(tmp_path, names):
    paths = [flat(tmp_path / f"{name}.nc", i) for i, name in enumerate(names.split())]
    reader = read(*paths[::-1])
    assert values(reader) == [0, 1, 2]
    assert dates(reader) == ["2001-01-31T00:00:00", "2001-02-01T00:00:00", "2001-12-31T00:00:00"]


def test_numbered_files_come_in_the_order_of_their_numbers(tmp_path):
    reader = read(*(flat(tmp_path / f"step_{i}.nc", i) for i in (10, 2, 1)))
    assert (times(reader), values(reader), date(reader)) == ([0, 1, 2], [1, 2, 10], None)


def test_plain_time_values_order_the_steps_unless_each_file_starts_anew(tmp_path, messages):
    paths = [
        steps(tmp_path / "a.nc", [4, 3], [0.4, 0.3], "s"),
        steps(tmp_path / "b.nc", [1], [0.1], "s"),
        steps(tmp_path / "c.nc", [5, 6], [0.3, 0.4], "s"),
    ]
    reader = read(*paths[:2])
    assert (times(reader), values(reader)) == ([0.1, 0.3, 0.4], [1, 3, 4])
    assert values(read(paths[0], paths[2])) == [4, 3, 5, 6]
    assert "c.nc: its times start where" in messages()


def test_a_date_in_two_files_comes_from_the_one_that_starts_later(tmp_path, messages):
    steps(tmp_path / "z_first.nc", [1, 2, 3], [0, 1, 2])
    steps(tmp_path / "a_restart.nc", [30, 40], [48, 72], "hours since 2000-01-01")
    assert values(read(tmp_path)) == [1, 2, 30, 40]
    assert "z_first.nc: 1 duplicate step(s), from 2000-01-03T00:00:00 on, are also in" in messages()
    steps(tmp_path / "b_again.nc", [300, 400], [2, 3])
    assert values(read(tmp_path)) == [1, 2, 300, 400]
    assert "b_again.nc" in messages()


def test_variables_in_files_of_their_own_are_matched_by_date(tmp_path, messages):
    steps(tmp_path / "u.nc", [1, 2, 3], [0, 1, 2], name="u")
    steps(tmp_path / "v.nc", [5, 7], [0, 48], "hours since 2000-01-01", name="v")
    flat(tmp_path / "mask.nc", 9, "mask")
    reader = read(tmp_path)
    assert_array_equal(values(reader, "Vectors"), [[1, 5, 0], [2, np.nan, 0], [3, 7, 0]])
    assert values(reader, "mask") == [9, 9, 9]
    assert "no file has v at 1 of the steps, first at 2000-01-02" in messages()


WHOLE = np.random.default_rng(0).normal(size=(2, 9, 12))


def tiles(folder, timed=True, halo=0):
    latitudes, longitudes = np.linspace(40, -40, 9), np.arange(12) * 0.1
    for step in range(2):
        for j, rows in enumerate((slice(0, 4 + halo), slice(4, 9))):
            for i, columns in enumerate((slice(0, 5), slice(5 - halo, 8), slice(8, 12))):
                variables = {
                    "lat": ("lat", latitudes[rows], LATITUDE),
                    "lon": ("lon", longitudes[columns].astype("f4"), LONGITUDE),
                    "a": ("lat lon", WHOLE[step, rows, columns]),
                }
                stamp = {"time": ("", float(step), {"units": EPOCH})} if timed else {}
                files.write(folder / f"out{step}.nc.{3 * j + i:04}", variables | stamp)


@pytest.mark.ranks
@pytest.mark.parametrize(("timed", "halo"), [(True, 0), (False, 0), (True, 2)])
def test_tiles_make_one_grid(tmp_path, timed, halo):
    tiles(tmp_path, timed, halo)
    reader = read(tmp_path)
    assert_array_equal([grid(reader, time)["a"][0] for time in times(reader)], WHOLE[:, ::-1])
    reader.Stride = [3, 2, 1]
    assert_array_equal(grid(reader, 1)["a"][0], WHOLE[1, ::-2, ::3])
    reader.Bounds = [0.05, 2, 0, -1, 0, -1]
    greatest = grid(simple.SluiceTemporalStatistics(Input=reader))["a_maximum"]
    assert_array_equal(greatest[0], WHOLE.max(0)[::-2, 1::3])


def test_a_missing_tile_is_invalid_and_warned_of(tmp_path, messages):
    tiles(tmp_path)
    (tmp_path / "out1.nc.0000").unlink()
    assert np.isnan(grid(read(tmp_path), 1)["a"]).sum() == 4 * 5
    assert "cover only part of the grid" in messages()


@pytest.mark.ranks
@pytest.mark.parametrize(
    "longitudes", [[0, 1, 2], [0.5, 1.5, 2.5, 3.5], [4, 5, 6, 7], [0, 2, 4, 6]]
)
def test_a_file_on_another_grid_is_named(tmp_path, messages, longitudes):
    for day, x in enumerate(([0, 1, 2, 3], longitudes, [0, 1, 2, 3])):
        variables = {
            "time": ("time", [day], {"units": EPOCH}),
            "x": ("x", x),
            "a": ("time y x", np.ones((1, 2, len(x)))),
        }
        files.write(tmp_path / f"{day}.nc", variables)
    assert pieces(read(tmp_path)) == []
    assert "1.nc: a is on another grid" in messages()


@pytest.mark.parametrize(
    ("other", "words"),
    [
        ({"stamps": None}, "b.nc: it has no dates for a"),
        ({"stamps": [5, 6], "calendar": "360_day"}, "b.nc: its calendar is 360_day"),
        ({"stamps": None, "name": "b"}, "so the order is ambiguous"),
    ],
)
def test_an_ambiguous_series_is_refused(tmp_path, messages, other, words):
    assert (
        pieces(
            read(
                steps(tmp_path / "a.nc", [1, 2], [0, 1]), steps(tmp_path / "b.nc", [3, 4], **other)
            )
        )
        == []
    )
    assert words in messages()


@pytest.mark.ranks
@pytest.mark.parametrize(
    ("form", "words"),
    [("NETCDF3_CLASSIC", "the first missing one is step 3"), ("NETCDF4", "cut short")],
)
def test_a_file_cut_short_is_named(tmp_path, messages, form, words):
    steps(tmp_path / "a.nc", [1], [0], shape=(50, 50))
    path = steps(tmp_path / "b.nc", range(5), range(1, 6), shape=(50, 50), form=form)
    os.truncate(path, path.stat().st_size - 30_000)
    assert pieces(read(tmp_path)) == []
    said = messages()
    assert f"{path}: " in said
    assert words in said


def test_a_step_whose_time_was_never_written_is_left_out(tmp_path, messages):
    assert values(read(steps(tmp_path / "f.nc", [1, 2, 0], [0, 1, 9.969209968386869e36]))) == [1, 2]
    assert "left out 1 step(s)" in messages()


@pytest.mark.ranks
def test_awkward_paths_folders_and_reloading(tmp_path):
    folder = tmp_path / "run [2] & café"
    folder.mkdir()
    first = steps(folder / "a [1].nc", [1], [0])
    steps(folder / "a 1.nc", [2], [1])
    (folder / "notes.txt").write_text("not data")
    (folder / "._a.nc").write_text("a hidden file")
    assert values(read(first)) == [1]
    assert values(read(folder, first)) == [1, 2]
    reader = read(folder / "*.nc")
    assert values(reader) == [1, 2]
    steps(folder / "later.nc", [3], [2])
    simple.ReloadFiles(reader)
    assert values(reader) == [1, 2, 3]


def test_a_pattern_that_matches_nothing_says_so(tmp_path, messages):
    assert pieces(read(tmp_path / "*.nc")) == []
    assert "no file has this name, or matches it" in messages()


def test_a_file_that_is_rewritten_mid_series_is_read_anew(tmp_path):
    for i in range(3):
        steps(tmp_path / f"{i}.nc", [i], [i])
    reader = read(tmp_path)
    assert grid(reader, 0)["a"].max() == 0
    steps(tmp_path / "1.nc", [7], [1])
    assert grid(reader, 1)["a"].max() == 7


@pytest.mark.ranks
@pytest.mark.parametrize("storage", [{}, {"zlib": True, "chunksizes": (1, 7, 90, 100)}])
def test_all_ranks_together_read_each_byte_once_and_ahead(tmp_path, storage):
    data = np.random.default_rng(0).normal(size=(4, 21, 180, 200)).astype("f4")
    reader = read(files.write(tmp_path / "f.nc", {"a": ("time z y x", data)}, "NETCDF4", **storage))
    for step in range(4):
        assert_array_equal(grid(reader, step)["a"], data[step])
        report = sluice.report(reader)
        assert (
            report["chunks_inflated"] == 12 if storage else report["source_bytes"] == data[0].nbytes
        )
        assert report.get("read_ahead_bytes", 0) == (report["source_bytes"] if step else 0)


@pytest.mark.parametrize(("budget", "most"), [(0, 1), (1, 8)])
def test_chunks_along_time_are_inflated_once_or_as_seldom_as_the_budget_allows(
    tmp_path, budget, most
):
    data = np.random.default_rng(0).integers(0, 99, (150, 46, 76)).astype("f4")
    path = files.write(
        tmp_path / "f.nc", {"a": ("time y x", data)}, "NETCDF4", zlib=True, chunksizes=(150, 8, 8)
    )
    reader, inflated = read(path, MemoryBudget=budget), 0
    for step in range(150):
        reader.UpdatePipeline(step)
        inflated += sluice.report(reader).get("chunks_inflated", 0)
        if step % 21 == 2:
            assert_array_equal(grid(reader, step)["a"][0], data[step])
    assert 60 <= inflated <= 60 * most


@pytest.mark.parametrize(
    ("starts", "indices", "expected"),
    [
        ([0, 24], ["step=2"], ["01T06", "02T06"]),
        ([0, 24], ["time=1"], ["02T00", "02T03", "02T06"]),
        ([24], [], ["02T00", "02T03", "02T06"]),
    ],
)
def test_a_forecast_is_dated_by_its_start_plus_its_lead(tmp_path, starts, indices, expected):
    variables = {
        "time": (
            "time",
            starts,
            {"units": "hours since 2000-01-01", "standard_name": "forecast_reference_time"},
        ),
        "step": ("step", [0, 3, 6], {"units": "hours", "standard_name": "forecast_period"}),
        "a": ("time step lat lon", np.ones((len(starts), 3, 2, 2))),
    }
    reader = read(files.write(tmp_path / "f.nc", variables), Indices=indices)
    assert dates(reader) == [f"2000-01-{each}:00:00" for each in expected]


def test_packed_dates_and_coverage_attributes_are_dates(tmp_path):
    packed = files.write(
        tmp_path / "f.nc",
        {"date": ("date", [20200101, 20200201]), "a": ("date y x", np.ones((2, 2, 2)))},
    )
    covered = [
        flat(tmp_path / f"{name}.nc", 0, time_coverage_start=f"2020-{name}-01T00:00:00.000Z")
        for name in ("01", "02")
    ]
    assert (
        dates(read(packed))
        == dates(read(*covered))
        == ["2020-01-01T00:00:00", "2020-02-01T00:00:00"]
    )


def test_a_fault_in_an_array_that_is_not_selected_goes_unsaid(tmp_path):
    good = steps(tmp_path / "a.nc", [1, 2], [0, 1])
    assert values(read(good, steps(tmp_path / "b.nc", [3, 4, 5], name="b"), PointArrays=["a"])) == [
        1,
        2,
    ]


def test_other_files_bring_their_own_arrays(tmp_path):
    reader = read(flat(tmp_path / "u.nc", 1, "u"), flat(tmp_path / "v.nc", 1, "v"))
    assert sorted(grid(reader)) == ["Vectors", "points", "u", "v"]
    reader.FileNames = [str(flat(tmp_path / "U.nc", 1, "U")), str(flat(tmp_path / "V.nc", 1, "V"))]
    assert sorted(grid(reader)) == ["U", "V", "Vectors", "points"]
