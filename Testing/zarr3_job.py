"""Run by a Python with Zarr 3: writes a sweep of stores to a folder, or prints what one holds."""

import json
import sys
import warnings
from pathlib import Path

import numpy as np
import xarray
import zarr
from zarr import codecs
from zarr.codecs import numcodecs

warnings.simplefilter("ignore")
SHAPE = (5, 9, 11)
SETTINGS = {
    "plain": {"compressors": None},
    "zstd": {"compressors": codecs.ZstdCodec(checksum=True)},
    "gzip": {"compressors": [codecs.GzipCodec(), codecs.Crc32cCodec()]},
    "blosc": {"compressors": codecs.BloscCodec(cname="zstd", shuffle="bitshuffle")},
    "big": {"serializer": codecs.BytesCodec(endian="big")},
    "turned": {"filters": codecs.TransposeCodec(order=(2, 0, 1))},
    "keys": {"chunk_key_encoding": {"name": "v2", "separator": "."}},
    "dots": {"chunk_key_encoding": {"name": "default", "separator": "."}},
    "shards": {"shards": (4, 8, 12)},
    "first": {"shards": {"shape": (2, 12, 6), "index_location": "start"}},
    "turned_shards": {"shards": (4, 4, 6), "filters": codecs.TransposeCodec(order=(1, 2, 0))},
    "shuffle": {"compressors": [numcodecs.Shuffle(elementsize=2), numcodecs.Zlib()]},
    "lz4": {"compressors": [numcodecs.LZ4(), numcodecs.CRC32()]},
}
TYPES = ("f4", "i2", "f8", "u1", "f2", "i8", "bool", "u4")


def write(folder):
    random, expected = np.random.default_rng(1), {}
    root = zarr.create_group(folder / "sweep.zarr")
    for number, (name, settings) in enumerate(SETTINGS.items()):
        for kind in {TYPES[number % 8], TYPES[(number + 3) % 8], "f4"}:
            if name == "shuffle" and np.dtype(kind).itemsize == 1:
                continue
            array = root.create_array(
                f"{name}_{kind}",
                shape=SHAPE,
                dtype=kind,
                chunks=(2, 4, 3),
                fill_value=1,
                dimension_names=("z", "y", "x"),
                **settings,
            )
            # The rest is never written.
            array[:4, :8] = random.uniform(0, 200, (4, 8, 11)).round(1) * (kind != "bool")
            array[0, :4, :6] = 1
            expected[array.basename] = array[:]
    zarr.consolidate_metadata(root.store)
    np.savez(folder / "sweep.npz", **expected)
    days = np.arange("2001-01-01", "2001-01-07", dtype="M8[D]").astype("M8[ns]")
    values = np.arange(6 * 4 * 5.0).reshape(6, 4, 5) / 4
    values[:, 1, 2] = np.nan
    data = xarray.Dataset(
        dict.fromkeys(("packed", "plain", "marked"), (("time", "lat", "lon"), values)),
        {"time": days, "lat": [40.0, 30, 20, 10], "lon": np.arange(5.0)},
    )
    encoding = {
        "packed": {"dtype": "i2", "scale_factor": 0.25, "_FillValue": -1},
        "marked": {"_FillValue": -5.0, "chunks": (2, 2, 5), "shards": (4, 4, 5)},
    }
    data.to_zarr(folder / "xarray.zarr", encoding=encoding)


if sys.argv[1] == "write":
    write(Path(sys.argv[2]))
else:
    saved = xarray.open_zarr(sys.argv[2], chunks=None, consolidated=True)
    print(json.dumps({name: float(saved[name].astype("f8").mean()) for name in sys.argv[3:]}))
