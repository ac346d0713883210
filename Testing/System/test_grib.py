"""GRIB files that ecCodes writes, with fields that are formulas."""

import json
import subprocess

import numpy as np
import pytest
import xarray
from numpy.testing import assert_allclose, assert_array_equal

from grib_files import GLOBE, LAT, LON, joined, message


def slope(lon, lat):
    return np.cos(np.radians(lon)) + lat / 50


@pytest.fixture
def grib(tmp_path):
    def grib(*messages):
        (tmp_path / "a.grib").write_bytes(b"".join(messages))
        return tmp_path / "a.grib"

    return grib


@pytest.mark.parametrize("edition", [1, 2])
def test_fields_in_any_order_are_sorted_by_valid_time_member_and_level(edition, grib, copied):
    slots = [(s, n, p) for s in (0, 6, 30) for n in (0, 1, 2) for p in (1000, 500, 10)]
    np.random.default_rng(1).shuffle(slots)
    slots.remove((6, 2, 500))
    member = {"productDefinitionTemplateNumber": 1} if edition == 2 else {}
    sample = f"regular_ll_pl_grib{edition}"
    messages = [
        message(LAT + s + 100 * n + p, sample, **member, shortName="t", step=s, number=n, level=p)
        for s, n, p in slots
    ]
    path = grib(b"HHTX99 KWBC\r\r\n", *(each + b"\0" * 9 for each in messages))
    found = copied(path, ranks=3, options=("--indices", "number=2")).t
    hours = (found.time - np.datetime64("2020-01-01")) / np.timedelta64(1, "h")
    assert hours.values.tolist() == [0, 6, 30]
    expected = (hours + found.isobaricInhPa + found.latitude + 200 + 0 * found.longitude).copy()
    expected.loc[found.time[1], 500] = np.nan
    assert_allclose(found, expected, atol=1e-2)
    assert found.units == "K"


@pytest.mark.parametrize(
    "packing", ["grid_simple", "grid_jpeg", "grid_ccsds", "grid_second_order", "grid_ieee"]
)
def test_packings_keep_a_bitmap_and_a_true_9999(packing, grib, copied):
    values = np.where(LON == 60, np.nan, 9999 + LAT)
    found = copied(grib(message(values, shortName="t", packingType=packing))).t
    assert_allclose(found.squeeze().sortby("latitude", ascending=False), values, atol=1e-2)


@pytest.mark.parametrize("gaps", [1, 7, 59])
def test_a_bitmap_of_edition_1_holds_whatever_pads_the_values(gaps, grib, copied):
    values = np.where(np.arange(60).reshape(5, 12) < gaps, np.nan, LAT + LON)
    path = grib(message(values, "regular_ll_pl_grib1", shortName="t", bitsPerValue=11))
    assert_allclose(copied(path).t.squeeze().sortby("latitude", ascending=False), values, atol=0.3)


def test_a_second_field_in_a_message_shares_its_bitmap(grib, copied):
    gaps = np.where(LON == 90, np.nan, 0)
    path = grib(joined(message(LON + gaps, shortName="u"), message(LAT + gaps, shortName="v")))
    found = copied(path, options=("--variables", "u", "v")).sortby("latitude", ascending=False)
    assert_allclose([found.u.squeeze(), found.v.squeeze()], [LON + gaps, LAT + gaps], atol=1e-2)


WESTWARD = {"iScansNegatively": 1, "longitudeOfFirstGridPointInDegrees": 40}
NORTHWARD = {"jScansPositively": 1, "latitudeOfFirstGridPointInDegrees": -60}
LAMBERT = {"gridDefinitionTemplateNumber": 30, "Ni": 7, "Nj": 6, "jScansPositively": 1}
LAMBERT |= dict.fromkeys(["Latin1InDegrees", "Latin2InDegrees", "LaDInDegrees"], 40)
LAMBERT |= {"LoVInDegrees": 260, "DxInMetres": 4e5, "DyInMetres": 4e5}
LAMBERT |= {"latitudeOfFirstGridPointInDegrees": 25, "longitudeOfFirstGridPointInDegrees": 235}


@pytest.mark.parametrize(
    ("sample", "grid", "tolerance"),
    [
        ("regular_ll_pl_grib2", GLOBE | WESTWARD | {"longitudeOfLastGridPointInDegrees": 70}, 1e-3),
        ("regular_ll_pl_grib1", GLOBE | NORTHWARD | {"latitudeOfLastGridPointInDegrees": 60}, 1e-3),
        ("regular_gg_pl_grib1", {}, 1e-3),
        ("reduced_gg_pl_32_grib2", {}, 2e-2),
        ("rotated_ll_pl_grib2", GLOBE | {"latitudeOfSouthernPoleInDegrees": -35}, 1e-3),
        ("regular_ll_pl_grib2", LAMBERT, 1e-3),
    ],
)
def test_values_stand_where_eccodes_places_them(sample, grid, tolerance, grib, copied):
    found = copied(grib(message(slope, sample, grid, shortName="t"))).t.squeeze()
    assert found.count() == found.size
    assert abs(found - slope(found.longitude, found.latitude)).max() < tolerance


@pytest.mark.parametrize("key", ["jPointsAreConsecutive", "alternativeRowScanning"])
def test_points_may_run_by_columns_or_to_and_fro(key, grib, copied):
    stored = slope(LON, LAT).T if key[0] == "j" else slope(LON, LAT)
    if key[0] == "a":
        stored[1::2] = stored[1::2, ::-1]
    found = copied(grib(message(stored, shortName="t", **{key: 1}))).t.squeeze()
    assert abs(found - slope(found.longitude, found.latitude)).max() < 1e-3


def test_a_reduced_grid_is_filled_as_cdo_does(grib, copied, tmp_path):
    path = grib(message(lambda lon, lat: lon % 7, "reduced_gg_pl_32_grib1", {}, shortName="t"))
    regular = tmp_path / "regular.nc"
    subprocess.run(["cdo", "-s", "-f", "nc", "setgridtype,regular", path, regular], check=True)
    theirs = next(iter(xarray.load_dataset(regular).data_vars.values())).squeeze()
    assert_allclose(copied(path).t.squeeze().sortby("latitude"), theirs.sortby("lat"), atol=1e-3)


@pytest.mark.parametrize("along_grid", [0, 1])
def test_winds_along_a_grid_are_not_taken_as_east_and_north(along_grid, grib, run, tmp_path):
    keys = {"grid": LAMBERT, "uvRelativeToGrid": along_grid, "level": 500}
    winds = [message(np.full(42, 9.0 * (name == "u")), shortName=name, **keys) for name in "uv"]
    (tmp_path / "seeds.csv").write_text("lon,lat,pressure\n238,35,500\n")
    seeds, output = ("--seeds", tmp_path / "seeds.csv"), tmp_path / "tracks.nc"
    run("sluice", "trace", grib(*winds), *seeds, "--end-time", "2020-01-01T00:10", "-qo", output)
    line = xarray.load_dataset(output).squeeze()
    east, north = (float(each[-1] - each[0]) for each in (line.lon, line.lat))
    # The map's meridians converge by this much.
    expected = along_grid * 22 * np.sin(np.radians(40))
    heading = np.degrees(np.arctan2(north, east * np.cos(np.radians(35))))
    assert heading == pytest.approx(expected, abs=0.3)


def test_no_field_is_lost_to_another_of_its_name(grib, run, copied):
    path = grib(
        message(LAT, shortName="t", level=500),
        message(LAT + 1, shortName="t", level=500),
        message(LAT, shortName="t", typeOfLevel="tropopause", scaledValueOfFirstFixedSurface=0),
        message(LAT, shortName="t", typeOfLevel="heightAboveGround", level=80),
        message(LAT, shortName="2t"),
        message(LAT + 5, shortName="q", level=500, dataTime=600),
        message(LAT, shortName="q", level=500, step=6),
    )
    facts = json.loads(run("sluice", "info", "--json", path).stdout)
    names = {"t", "t_2", "t_tropopause", "t_heightAboveGround_80", "t2m", "q"}
    assert {each["name"] for each in facts["variables"]} == names
    assert "the latest is read" in str(facts)
    assert_array_equal(copied(path, options=("--variables", "q")).q.mean().round(1), 5)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda old: old[:-20], "the file is cut short"),
        (lambda old: old[:-1] + b"0", "does not end where it says"),
        (lambda old: old[:16] + b"\x7f" + old[17:], "impossible size"),
        (lambda old: old[:30], "cut short"),
    ],
)
def test_a_damaged_file_is_refused_by_name_and_place(change, words, grib, refused):
    good = message(LAT, shortName="t")
    path = grib(good, change(message(LAT, shortName="u")))
    said = refused(path)
    assert f"{path}: the GRIB message at byte {len(good)}" in said
    assert words in said


def forecast():
    """By name, step, member and level, as a centre may split it into files."""
    fields = {}
    for step, number in np.ndindex(3, 3):
        keys = {"productDefinitionTemplateNumber": 1, "number": number}
        for level in (1000, 850, 500, 300):
            values = LAT + step + 10 * number + level
            fields["t", step, number, level] = message(
                values, **keys, shortName="t", step=6 * step, level=level
            )
        keys |= {"typeOfLevel": "surface", "scaledValueOfFirstFixedSurface": 0, "step": 6 * step}
        fields["ground", step, number, 0] = message(LAT - number, **keys, shortName="t")
        fields["rate", step, number, 0] = message(LAT + 1, **keys, shortName="prate")
        if step > 0:
            keys |= {"productDefinitionTemplateNumber": 11, "stepType": "avg"}
            keys["stepRange"] = f"{6 * step - 6}-{keys.pop('step')}"
            fields["mean", step, number, 0] = message(LAT + 50, **keys, shortName="prate")
    return fields


@pytest.mark.parametrize(
    "file_of",
    [
        lambda name, step, number, level: f"f{step}",
        lambda name, step, number, level: f"mem{number}",
        lambda name, step, number, level: "cf" if number == 0 else "pf",
        lambda name, step, number, level: f"{name}_{level in (850, 300)}",
        lambda name, step, number, level: f"mem{number}_{name}_{step}_{level}",
    ],
)
def test_how_fields_are_split_into_files_makes_no_difference(file_of, grib, run, copied, tmp_path):
    fields = forecast()
    (tmp_path / "split").mkdir()
    for key, content in fields.items():
        with (tmp_path / f"split/{file_of(*key)}.grib").open("ab") as file:
            file.write(content)
    listed = [
        json.loads(run("sluice", "info", "--json", path).stdout)["variables"]
        for path in (grib(*fields.values()), tmp_path / "split")
    ]
    whole, split = ({each["name"]: each["time"]["steps"] for each in own} for own in listed)
    assert whole == split
    assert sorted(split.values()) == [2, 3, 3, 3]
    options = ("--indices", "number=mean", "--variables", "t")
    found = copied(tmp_path / "split", ranks=3, options=options).t
    steps = xarray.DataArray([0, 1, 2], dims="time")
    assert abs(found - (found.latitude + steps + 10 + found.isobaricInhPa)).max() < 1e-2
    assert found.count() == 3 * 4 * LAT.size
    options = ("--indices", "number=0", "--variables", "t_surface", "prate")
    found = copied(tmp_path / "split", options=options)
    assert_allclose([found.t_surface.mean(), found.prate.mean()], [0, 1], atol=1e-2)


def test_the_latest_forecast_counts_whatever_its_file_is_named(copied, tmp_path):
    (tmp_path / "b.grib").write_bytes(message(LAT + 9, shortName="t", step=12))
    (tmp_path / "a.grib").write_bytes(message(LAT + 1, shortName="t", dataTime=1200))
    assert copied(tmp_path / "*.grib").t.mean() == pytest.approx(1, abs=1e-2)


def test_totals_count_for_the_day_in_which_they_fell(grib, run, tmp_path):
    keys = {"productDefinitionTemplateNumber": 8, "typeOfLevel": "surface", "stepType": "accum"}
    totals = [
        message(LAT + end, **keys, shortName="tp", stepRange=f"{end - 6}-{end}")
        for end in range(6, 49, 6)
    ]
    readings = [message(LAT, shortName="sp", step=end) for end in range(6, 49, 6)]
    job = ("sluice", "stats", grib(*totals, *readings), "--period", "day", "--compute-sum")
    run(*job, "--variables", "tp", "-qo", tmp_path / "days.nc")
    sums = xarray.load_dataset(tmp_path / "days.nc").tp_sum
    assert_allclose(sums.mean(["latitude", "longitude"]), [60, 156], atol=1e-2)
    assert "Select tp only" in run(*job, "-qo", tmp_path / "both.nc", status=2).stderr
