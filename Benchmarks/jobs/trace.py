"""Times one of ParaView's or Sluice's stream tracers, in pvbatch."""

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
idle = peak_mib()

opened = time.perf_counter()
reader = simple.SluiceReader(**spec["reader"], FileNames=[spec["file"]], PointArrays=["Vectors"])
if spec["tetrahedra"]:
    reader = simple.Tetrahedralize(Input=reader)
reader.UpdatePipeline()
make = (
    simple.StreamTracerWithCustomSource
    if spec.get("stock")
    else simple.SluiceStreamTracerWithCustomSource
)
tracer = make(Input=reader, SeedSource=seeds, Vectors=["POINTS", "Vectors"], **spec["tracer"])
if spec["warm"]:
    # A virtual machine may give idle memory back to its host, and then take seconds per GB to
    # get it again. That is no tracer's doing.
    np.ones(2**30, np.uint8)
wall, cpu = time.perf_counter(), time.process_time()
tracer.UpdatePipeline()
result = {
    "cpu_seconds": time.process_time() - cpu,
    "seconds": time.perf_counter() - wall,
    "total_seconds": time.perf_counter() - opened,
    "added_mib": peak_mib() - idle,
}

alone = servermanager.vtkProcessModule.GetProcessModule().GetNumberOfLocalPartitions() == 1
lines = tracer.GetClientSideObject().GetOutput() if alone else servermanager.Fetch(tracer)
cells = lines.GetLines() if lines.GetNumberOfLines() else lines.GetVerts()
last = vtk_to_numpy(cells.GetConnectivityArray())[vtk_to_numpy(cells.GetOffsetsArray())[1:] - 1]
order = np.argsort(vtk_to_numpy(lines.GetCellData().GetArray("SeedIds")))
result["ends"] = vtk_to_numpy(lines.GetPoints().GetData())[last[order]].tolist()
result["steps"] = lines.GetNumberOfPoints() - lines.GetNumberOfCells()
exchange.write_text(json.dumps(result if spec.get("stock") else sluice.report(tracer) | result))
