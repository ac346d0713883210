"""Times Sluice's path tracer from the opening of its files, in pvbatch."""

import json
import sys
import time
from pathlib import Path

import numpy as np
from paraview import servermanager, simple
from vtkmodules.util.numpy_support import vtk_to_numpy

import sluice
from Benchmarks.jobs.measures import peak_mib

exchange = Path(sys.argv[1])
spec = json.loads(exchange.read_text())
seeds = simple.PolyPointSource(Points=spec["seeds"])
seeds.UpdatePipeline()
if spec["warm"]:
    np.ones(2**30, np.uint8)
idle = peak_mib()
wall, cpu = time.perf_counter(), time.process_time()
reader = simple.SluiceReader(**spec["reader"], FileNames=spec["files"], PointArrays=["Vectors"])
tracer = simple.SluicePathTracer(Input=reader, SeedSource=seeds, **spec["tracer"])
tracer.UpdatePipeline()
result = {
    "cpu_seconds": time.process_time() - cpu,
    "seconds": time.perf_counter() - wall,
    "added_mib": peak_mib() - idle,
}

lines = servermanager.Fetch(tracer)
cells = lines.GetLines() if lines.GetNumberOfLines() else lines.GetVerts()
last = vtk_to_numpy(cells.GetConnectivityArray())[vtk_to_numpy(cells.GetOffsetsArray())[1:] - 1]
lasted = vtk_to_numpy(lines.GetCellData().GetArray("ReasonForTermination")) == 101
ends = np.full((len(spec["seeds"]) // 3, 3), np.nan)
# A line that is split at the seam ends with its last part.
ends[vtk_to_numpy(lines.GetCellData().GetArray("SeedIds"))[lasted]] = vtk_to_numpy(
    lines.GetPoints().GetData()
)[last[lasted]]
exchange.write_text(json.dumps(sluice.report(tracer) | result | {"ends": ends.tolist()}))
