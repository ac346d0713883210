"""Stores that zarr-python and xarray write, and ours as they read them."""

import json
import shutil

import numcodecs
import numpy as np
import pytest
import xarray
import zarr
from numpy.testing import assert_array_equal

import mesh_files
from zarr_versions import ZARR_2

SETTINGS = {
    "plain": {"compressor": None},
    "blosc": {"compressor": numcodecs.Blosc()},
    "bits": {"compressor": numcodecs.Blosc("zstd", shuffle=2), "order": "F"},
    "zlib": {"compressor": numcodecs.Zlib(), "dimension_separator": "/"},
    "gzip": {"compressor": numcodecs.GZip(), "order": "F"},
    "zstd": {"compressor": numcodecs.Zstd()},
    "lz4": {"compressor": numcodecs.LZ4()},
    "bz2": {"compressor": numcodecs.BZ2()},
    "lzma": {"compressor": numcodecs.LZMA()},
    "crc": {"filters": [numcodecs.CRC32()], "compressor": numcodecs.Adler32()},
}
TYPES = ("<f4", ">f8", "<i2", ">u2", "|i1", "<f2", ">i4", "<u8", "|b1")
FILTERS = {
    "delta": ("<i4", [numcodecs.Delta("<i4", "<i2")]),
    "real_delta": ("<f8", [numcodecs.Delta("<f8")]),
    "scaled": ("<f8", [numcodecs.FixedScaleOffset(100, 10, "<f8", "<i2")]),
    "shuffled": ("<f4", [numcodecs.BitRound(9), numcodecs.Shuffle(4)]),
    "narrow": ("<f8", [numcodecs.Quantize(1, "<f8", "<f4")]),
}


def make_sweep(path):
    random, arrays = np.random.default_rng(2), {}
    zarr.open_group(str(path), mode="w", **ZARR_2)
    cases = [
        (f"{name}_{i}", TYPES[(number + 4 * i) % 9], settings)
        for number, (name, settings) in enumerate(SETTINGS.items())
        for i in range(3)
    ]
    cases += [(name, kind, {"filters": filters}) for name, (kind, filters) in FILTERS.items()]
    for name, kind, settings in cases:
        chunks = random.integers(1, 13, 3).tolist()
        layout = {"shape": (5, 9, 11), "dtype": kind, "chunks": chunks, "fill_value": 0}
        array = arrays[name] = zarr.open_array(
            str(path / name), mode="w", **layout, **settings, **ZARR_2
        )
        array[:3, 2:] = random.uniform(0, 120, (3, 7, 11)).astype(kind)
    return {name: array[:] for name, array in arrays.items()}


def make_series(path, **settings):
    values = np.random.default_rng(3).random((6, 8, 10), "f4")
    values[:, 1, 2] = np.nan
    days = np.arange("2001-01-01", "2001-01-07", dtype="M8[D]").astype("M8[ns]")
    places = {"time": days, "lat": np.linspace(50, -20, 8), "lon": np.arange(10.0)}
    data = xarray.Dataset({"tas": (("time", "lat", "lon"), values, {"units": "K"})}, places)
    data.to_zarr(path, encoding={"tas": {"chunks": (4, 3, 6), **settings}}, **ZARR_2)
    return data


@pytest.mark.parametrize(("name", "ranks"), [("a.zarr", 1), ("a.zarr", 3), ("a.zip", 3)])
def test_a_sweep_of_version_2_reads_exactly(name, ranks, copied, tmp_path):
    expected = make_sweep(tmp_path / "a.zarr")
    shutil.make_archive(tmp_path / "a", "zip", tmp_path / "a.zarr")
    found = copied(tmp_path / name, ranks=ranks)
    for key, values in expected.items():
        assert_array_equal(found[key], values, key)


@pytest.mark.parametrize("zipped", [False, True])
def test_a_sweep_of_version_3_reads_exactly(zipped, zarr3_stores, copied, tmp_path):
    path = zarr3_stores / "sweep.zarr"
    path = shutil.make_archive(tmp_path / "a", "zip", path.parent, path.name) if zipped else path
    found = copied(path, ranks=3 if zipped else 1)
    for key, values in np.load(zarr3_stores / "sweep.npz").items():
        assert_array_equal(found[key], values, key)


def test_xarray_s_fill_values_and_dates_hold_in_both_versions(zarr3_stores, copied, tmp_path):
    found = copied(zarr3_stores / "xarray.zarr/zarr.json").sortby("lat", ascending=False)
    values = np.arange(6 * 4 * 5.0).reshape(6, 4, 5) / 4
    values[:, 1, 2] = np.nan
    for name in ("packed", "plain", "marked"):
        assert_array_equal(found[name], values)
    data = make_series(tmp_path / "a.zarr", _FillValue=-3)
    assert_array_equal(found.time, data.time)
    xarray.testing.assert_equal(copied(tmp_path / "*.zarr").sortby("lat"), data.sortby("lat"))


def test_a_chunk_that_is_rewritten_is_neither_resumed_nor_taken_from_the_disk_tier(
    copied, tmp_path
):
    path, options = tmp_path / "a.zarr", ("--resume", "--disk-cache", "on")
    make_series(path)
    copied(path, options=options)
    zarr.open(str(path))["tas"][5] = 7
    assert (copied(path, options=options).tas[5] == 7).all()


@pytest.mark.parametrize(
    ("key", "change", "words"),
    [
        ("tas/1.2.1", lambda old: old[:-3], "the chunk tas/1.2.1 is damaged"),
        ("tas/1.2.1", lambda old: b"", "the chunk tas/1.2.1 is damaged"),
        ("tas/.zarray", lambda old: old[:40], "metadata of tas/.zarray are damaged"),
        ("tas/.zarray", lambda old: old.replace(b"blosc", b"pcodec"), "has the codec pcodec"),
        ("tas/.zarray", lambda old: old.replace(b" 3,", b" 3000000000,"), "one chunk of tas has"),
        ("tas/.zarray", lambda old: old.replace(b" 8,", b" 9,"), "tas has 9 values along lat"),
    ],
)
def test_a_damaged_store_is_refused_by_name(key, change, words, refused, tmp_path):
    path = tmp_path / "a.zarr"
    make_series(path)
    (path / key).write_bytes(change((path / key).read_bytes()))
    said = refused(path)
    assert f"{path}: " in said
    assert words in said


@pytest.mark.parametrize(("level", "size"), [(0, 1), (3, 3)])
def test_xarray_and_sluice_read_the_store_that_compartments_write(
    level, size, ocean, zarr3, run, copied, tmp_path
):
    store = tmp_path / "out" / "ocean.zarr"
    store.parent.mkdir()
    make_series(store)
    options = ("--compression-level", level, "--compartment-size", size)
    run("mpirun", "-n", 3, "sluice", "copy", ocean, "-qo", store, *options)
    assert list(store.parent.iterdir()) == [store]
    expected = copied(ocean)
    found = xarray.open_zarr(store, chunks=None, consolidated=True)
    xarray.testing.assert_equal(found, expected)
    assert found.SALT.attrs == expected.SALT.attrs
    xarray.testing.assert_equal(copied(store).SALT, expected.SALT)
    mean = json.loads(run(*zarr3, "read", store, "SALT").stdout)["SALT"]
    assert mean == pytest.approx(expected.SALT.astype("f8").mean())


def test_a_mean_on_a_mesh_saves_as_zarr_and_no_other_folder_is_replaced(run, copied, tmp_path):
    (path,) = mesh_files.fvcom(tmp_path)
    for name in ("mean.nc", "mean.zarr"):
        run("sluice", "stats", path, "--variables", "temp", "-qo", tmp_path / name)
    xarray.testing.assert_equal(copied(tmp_path / "mean.zarr"), copied(tmp_path / "mean.nc"))
    (tmp_path / "notes.zarr").mkdir()
    (tmp_path / "notes.zarr/thesis.txt").touch()
    for source, output, words in (
        (path, "notes.zarr", "is no Zarr store"),
        (tmp_path / "mean.zarr", "mean.zarr", "would overwrite the input"),
    ):
        assert words in run("sluice", "copy", source, "-o", tmp_path / output, status=2).stderr


def test_a_part_of_a_store_is_not_read_without_its_coordinates(refused, copied, tmp_path):
    places = {"scenario": np.array(["low", "high"], object), "lat": [0.0, 60], "lon": [0.0, 9, 18]}
    values = xarray.DataArray(np.arange(12.0).reshape(2, 2, 3), places)
    values.to_dataset(name="T").to_zarr(tmp_path / "a.zarr", **ZARR_2)
    assert f"is a part of {tmp_path / 'a.zarr'}" in refused(tmp_path / "a.zarr/T")
    assert_array_equal(copied(tmp_path / "a.zarr")["T"].squeeze(), values[0])
