"""Opens a series in pvbatch, and reads each step if asked to."""

import json
import sys
import time
from pathlib import Path

import numpy as np
from paraview import simple
from vtkmodules.util.numpy_support import vtk_to_numpy

exchange = Path(sys.argv[1])
spec = json.loads(exchange.read_text())
start = time.perf_counter()
if spec.get("stock"):
    names = sorted(map(str, Path(spec["folder"]).iterdir()))
    reader = simple.NetCDFReader(FileName=names, SphericalCoordinates=0, ReplaceFillValueWithNan=1)
    reader.Dimensions = "(depth, lat, lon)"
else:
    reader = simple.SluiceReader(CacheDirectory=spec["cache"], FileNames=[spec["folder"]])
times = list(reader.TimestepValues)
samples = []
for step in times if spec["read"] else []:
    reader.UpdatePipeline(step)
    # A section of rank 0's piece, as a check: ParaView's own ranges take longer than the reading.
    piece = reader.GetClientSideObject().GetOutputDataObject(0)
    nx, ny, _ = (high - low + 1 for low, high in np.reshape(piece.GetExtent(), (3, 2)))
    values = vtk_to_numpy(piece.GetPointData().GetArray("SALT")).reshape(-1, ny, nx)
    samples.append(values[:, 10:200:10, 100].tolist())
result = {"seconds": time.perf_counter() - start, "times": times, "samples": samples}
exchange.write_text(json.dumps(result))
