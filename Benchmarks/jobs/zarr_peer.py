"""Run by a Python with Zarr 3 and Dask: writes the ocean as a store, or takes its mean."""

import json
import sys
import time
from pathlib import Path
from typing import Any

import numpy as np
import xarray

exchange = Path(sys.argv[1])
spec = json.loads(exchange.read_text())
if "folder" in spec:
    paths = sorted(Path(spec["folder"]).iterdir())
    ocean: Any = xarray.open_mfdataset(paths, chunks={"depth": 5, "lat": 240, "lon": 360})
    ocean.SALT.encoding = {}
    ocean.to_zarr(spec["store"], zarr_format=3, consolidated=True)
else:
    np.ones(1 << 27)
    start = time.perf_counter()
    mean = xarray.open_dataset(spec["store"], engine="zarr", chunks={}).SALT.mean("time").values
    exchange.write_text(json.dumps({"elapsed": time.perf_counter() - start}))
    np.save(spec["output"], np.nan_to_num(mean, nan=-1))
