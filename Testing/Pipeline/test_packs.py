"""Packs give what their sources give."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import h5py
import netCDF4
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from paraview import simple

import files
import sluice
import sphere
from Data import flows
from outputs import RANKS, date, digest, follow, grid, lines, pieces, read, times, trace

COMMAND = Path(os.environ.get("SLUICE_BUILD_DIR", files.ROOT / "build/release")) / "bin/sluice"
LAYOUTS = ["flow", "hilbert", "serial"]


def pack(output, *arguments):
    # Else it would take itself for one of this job's ranks.
    alone = {k: v for k, v in os.environ.items() if not k.startswith(("OMPI_", "PMI"))}
    command = [str(part) for part in (COMMAND, "pack", "-o", output, *arguments)]
    done = subprocess.run(command, env=alone, capture_output=True, text=True, timeout=60)
    assert done.returncode == 0, done.stderr
    return output


def assert_same_grids(source, packed, **properties):
    readers = read(*source, **properties), read(packed, **properties)
    assert times(readers[0]) == times(readers[1])
    for time in times(readers[0])[:: max(1, len(times(readers[0])) - 1)] or [None]:
        ours, theirs = (grid(reader, time) for reader in readers)
        assert date(readers[0], time) == date(readers[1], time)
        for name, values in ours.items():
            assert values.dtype == theirs[name].dtype
            assert_array_equal(values, theirs[name], name)


@pytest.fixture(scope="module")
def ocean(tmp_path_factory):
    """Three days on 23 x 14 x 6, with land; stored north to south and top down, `T` packed."""
    folder = tmp_path_factory.mktemp("ocean")
    salt = files.waves(3, (6, 14, 23), land=True)
    stored = np.where(np.isnan(salt), -999, salt).astype("f4")
    on = "time depth lat lon"
    speed = files.SPEED | {"_FillValue": -999}
    for day in range(3):
        now = stored[[day]]
        variables = {
            "time": (
                "time",
                [day + 0.5],
                {"units": "days since 1-1-1", "calendar": "noleap", "bounds": "span"},
            ),
            "span": ("time ends", [[day, day + 1.0]]),
            "depth": ("depth", np.arange(1.0, 7) ** 2, {"units": "m", "positive": "down"}),
            "lat": (
                "lat",
                np.linspace(40, -40, 14, dtype="f4"),
                files.LATITUDE | {"bounds": "edges"},
            ),
            "edges": ("lat ends", np.linspace([43, 37], [-37, -43], 14)),
            "lon": ("lon", np.arange(23) * 360 / 23, files.LONGITUDE),
            "u": (on, np.where(now == -999, now, 9 + now), speed),
            "v": (on, now, speed),
            "T": (
                on,
                now.astype("i2"),
                {"scale_factor": np.float32(0.5), "_FillValue": -999, "units": "K"},
            ),
            "volume": ("depth lat lon", np.arange(salt[0].size, dtype="f8").reshape(6, 14, 23)),
        }
        files.write(
            folder / f"{day}.nc", variables, unlimited=["time"], attributes={"title": "Sea"}
        )
    return folder


@pytest.mark.parametrize(("layout", "size"), [("flow", 4), ("hilbert", 11), ("serial", 16)])
def test_values_and_lines_are_those_of_the_source(ocean, tmp_path, messages, layout, size):
    packed = pack(tmp_path / "f.sluice", ocean, "--layout", layout, "--block-size", size)
    assert_same_grids([ocean], packed)
    assert_same_grids([ocean], packed, Bounds=[-100, 70, -25, 30, 0, -1], Stride=[1, 3, 2])
    seeds = np.random.default_rng(0).uniform([0, -40, -36], [360, 40, -1], (60, 3))
    settings = {"SampleArrays": ["T", "volume"], "InvalidValues": "Zero"}
    streams = {"IntegrationDirection": "BOTH", "MaximumTime": 3e6} | settings
    expected = digest(
        lines(trace(read(ocean), seeds, **streams)) + lines(follow(read(ocean), seeds, **settings))
    )
    for reader in ({}, {"BlockSize": 5, "DiskCache": "On"}):
        source = read(packed, Loading="On Demand", **reader)
        found = lines(trace(source, seeds, **streams)) + lines(follow(source, seeds, **settings))
        assert len(found) > 100
        assert digest(found) == expected


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("shape", [(19, 21, 18), (40, 35, 1)])
def test_sizes_that_the_block_does_not_divide_in_two_and_three_dimensions(tmp_path, layout, shape):
    axes = (np.linspace(0, 6, size) ** 1.1 for size in shape)
    source = flows.write_flow(tmp_path / "f.nc", flows.abc, *axes)
    packed = pack(tmp_path / "f.sluice", source, "--layout", layout, "--block-size", 8)
    assert_same_grids([source], packed)
    seeds = np.random.default_rng(0).uniform(0, 6, (30, 3))
    expected = lines(trace(read(source), seeds))
    assert digest(lines(trace(read(packed, Loading="On Demand"), seeds))) == digest(expected)


def test_a_pack_saved_as_netcdf_equals_its_source(ocean, tmp_path):
    sluice.save_series(read(pack(tmp_path / "f.sluice", ocean)), str(tmp_path / "back.nc"))
    with netCDF4.Dataset(tmp_path / "back.nc") as back, netCDF4.Dataset(ocean / "2.nc") as last:
        assert back.title == "Sea"
        for name, variable in last.variables.items():
            copy = back[{"span": "time_bnds", "edges": "lat_bnds"}.get(name, name)]
            values = copy[2] if copy.dimensions[0] == "time" else copy[:]
            assert_array_equal(
                np.ma.filled(values, 1e9).ravel(), np.ma.filled(variable[:], 1e9).ravel(), name
            )
            for key in set(variable.ncattrs()) - {"bounds", "scale_factor"}:
                assert copy.getncattr(key) == variable.getncattr(key)


def test_indices_count_as_they_do_in_the_source(ocean, tmp_path):
    packed = pack(tmp_path / "f.sluice", ocean)
    for cut in ("depth=1", "lat=2", "lon=3"):
        assert_same_grids([ocean], packed, Indices=[cut], PointArrays=["T", "v"])


def test_flipped_bits_in_the_metadata_give_an_error_or_the_right_values(tmp_path, messages):
    sound = (files.ROOT / "Data/abc-v1.sluice").read_bytes()
    expected = grid(read(files.ROOT / "Data/abc-v1.sluice"))["Vectors"]
    for at in np.random.default_rng(0).integers(0, 18_000, 40 // RANKS):
        path = tmp_path / f"{at}.sluice"
        path.write_bytes(sound[:at] + bytes([sound[at] ^ 16]) + sound[at + 1 :])
        reader = read(path)
        if pieces(reader):
            assert_array_equal(grid(reader)["Vectors"], expected)
        else:
            assert path.name in messages()


def test_every_filter_takes_a_pack(ocean, tmp_path):
    packed = pack(tmp_path / "f.sluice", ocean, "--block-size", 4)
    means = [grid(simple.SluiceTemporalStatistics(Input=read(path))) for path in (ocean, packed)]
    assert_allclose(means[0]["T_average"], means[1]["T_average"], rtol=1e-6)
    contour = {"ContourBy": ["POINTS", "v"], "Isosurfaces": [0.4]}
    cells = [
        sum(
            part.GetNumberOfCells()
            for part in pieces(simple.SluiceContour(Input=reader, **contour))
        )
        for reader in (read(ocean), read(packed, Loading="On Demand"))
    ]
    assert cells[0] == cells[1] > 0


def test_a_curvilinear_grid_keeps_its_columns_and_a_step_that_is_missing_stays_so(
    tmp_path, messages
):
    points, basis = sphere.rotated_grid(np.arange(0, 360, 10.0), np.arange(-85, 86, 10.0), 50)
    wind = sphere.wind(points, np.array([0.0, 1, 0]), basis)
    source = tmp_path / "source"
    source.mkdir()
    sphere.write_columns(source / "a.nc", points, wind, ("x_wind", "y_wind"), [0, 0.2])
    with netCDF4.Dataset(shutil.copy(source / "a.nc", source / "b.nc"), "a") as data:
        data["time"][:] = [0.1, 0.2]
        data.renameVariable("u", "salt")
        data.renameVariable("v", "heat")
        for name in ("salt", "heat"):
            data[name].delncattr("standard_name")
    packed = pack(tmp_path / "f.sluice", source, "--block-size", 5)
    assert_same_grids([source], packed)
    assert_same_grids([source], packed, Bounds=[20, 60, -20, 20, 0, -1])
    expected = lines(follow(read(source), [10, 10, 0]))
    assert expected[-1].Time[-1] == 0.2
    assert digest(lines(follow(read(packed), [10, 10, 0]))) == digest(expected)
    assert "interpolated across those" in messages()


CORPUS_SETS = [
    "arctic20_ocean/*.nc",
    "colpex_theta/*",
    "croco_benguela/*",
    "ncep_catarina/*",
    "nemo_sst/*",
    "openpmd_field/*",
    "regcm_precip/*",
    "wrf_katrina/*",
]


@pytest.mark.skipif(not files.CORPUS.exists(), reason="the corpus of real data is not here")
@pytest.mark.parametrize("pattern", CORPUS_SETS)
def test_real_data_comes_back_from_a_pack(tmp_path, messages, pattern):
    source = sorted(files.CORPUS.glob(pattern))
    assert_same_grids(source, pack(tmp_path / "f.sluice", *source, "--layout", "hilbert"))
    assert "ERROR" not in messages()


def test_the_stored_pack_of_version_1_opens():
    assert_same_grids([files.ROOT / "Data/abc.nc"], files.ROOT / "Data/abc-v1.sluice")


def test_a_pack_is_read_as_its_manual_says(ocean, tmp_path):
    with h5py.File(pack(tmp_path / "f.sluice", ocean, "--block-size", 4)) as data:
        points, cells = data.attrs["pack_points"], data.attrs["pack_block_cells"]
        counts = -(-np.maximum(points - 1, 1) // cells)
        point = np.array([22, 9, 3])
        place = np.minimum(point // cells, counts - 1)
        slot = data["pack_slots"][place[0] + counts[0] * (place[1] + counts[1] * place[2])]
        i, j, k = point - place * cells
        values = data["pack_values_" + data["v"].attrs["pack_array"].decode()]
        found = values[1, slot, k, j, i, data["v"].attrs["pack_components"][0]]
        assert data["depth"][3] == 9
    with netCDF4.Dataset(ocean / "1.nc") as source:
        assert found == source["v"][0, 5 - 3, 13 - 9, 22]


def damaged(path, name, at=None):
    with h5py.File(path) as data:
        offset = data[name].id.get_offset() + (
            data[name].id.get_storage_size() // 2 if at is None else at
        )
    with open(path, "r+b") as file:
        file.seek(offset)
        byte = file.read(1)[0]
        file.seek(offset)
        file.write(bytes([byte ^ 4]))


def changed(path, name, value):
    with h5py.File(path, "r+") as data:
        data.attrs[name] = value


@pytest.mark.parametrize(
    ("harm", "message"),
    [
        (lambda path: damaged(path, "pack_values_0"), "fails its checksum"),
        (lambda path: damaged(path, "pack_checksums_0"), "fails its checksum"),
        (lambda path: damaged(path, "pack_slots"), "its order and graph fail their checksum"),
        (lambda path: damaged(path, "pack_graph"), "its order and graph fail their checksum"),
        (lambda path: damaged(path, "x"), "x fails its checksum"),
        (lambda path: os.truncate(path, path.stat().st_size - 100), "truncated"),
        (
            lambda path: changed(path, "sluice_pack_version", 2),
            "has version 2, and this Sluice reads up to 1",
        ),
        (lambda path: changed(path, "pack_state", "draft"), "never finished"),
        (lambda path: changed(path, "pack_block_cells", [3, 0, 3]), "its grid is impossible"),
        (lambda path: changed(path, "pack_points", [16, 16, 99]), "pack_slots is missing"),
    ],
)
def test_a_damaged_or_newer_pack_is_refused_with_the_cause(tmp_path, messages, harm, message):
    path = Path(shutil.copy(files.ROOT / "Data/abc-v1.sluice", tmp_path / "f.sluice"))
    harm(path)
    assert pieces(read(path)) == []
    said = messages()
    assert "f.sluice" in said
    assert message in said


def test_runs_along_the_flow_are_read_ahead_in_the_direction_of_tracing(tmp_path):
    axes = np.linspace(0, 1, 9), np.linspace(0, 1, 9), np.linspace(0, 1, 81)
    source = flows.write_flow(tmp_path / "f.nc", lambda x, y, z: (0, 0, 1), *axes)
    packed = pack(tmp_path / "f.sluice", source, "--block-size", 4)
    for direction, blocks in (("FORWARD", 14), ("BACKWARD", 7)):
        reader = read(packed, Loading="On Demand")
        report = sluice.report(trace(reader, [0.1, 0.1, 0.32], IntegrationDirection=direction))
        assert (report["source_fetches"], report["prefetches_used"]) == (blocks, blocks - 1)
        # The order, the graph, the checksums, and one run.
        assert report["source_requests"] == 4


def test_guesses_stop_when_they_do_not_pay(tmp_path):
    # Lines that end where they start leave all guesses unused.
    axes = np.linspace(0, 1, 41), np.linspace(0, 1, 41), np.linspace(0, 1, 81)
    source = flows.write_flow(tmp_path / "f.nc", lambda x, y, z: (0, 0, 1), *axes)
    rates = ("rank", "node", "copy", "inflate")
    profile = {"format": "sluice profile", "version": 1, "open_seconds": 0, "seek_seconds": 0}
    profile |= {f"{name}_bytes_per_second": 1e8 for name in rates} | {"seek_curve": [[1, 3e-5]]}
    (tmp_path / "p.json").write_text(json.dumps(profile))
    packed = pack(
        tmp_path / "f.sluice", source, "--block-size", 4, "--profile", tmp_path / "p.json"
    )
    reader = read(packed, Loading="On Demand")
    seeds = [[0.05 + i / 10, 0.05 + j / 10, 0.01] for i in range(10) for j in range(10)]
    report = sluice.report(trace(reader, seeds, MaximumSteps=1))
    # Each rank has a credit of 48, and four runs may be under way when that is spent.
    assert report["prefetches"] < RANKS * (48 + 5 * 19) < 19 * len(seeds)
