"""Times the stream tracer of the VTK that this Python has, on one thread."""

import json
import sys
import time
from pathlib import Path

import numpy as np
import vtk
from vtk.util.numpy_support import numpy_to_vtk, vtk_to_numpy

exchange = Path(sys.argv[1])
spec = json.loads(exchange.read_text())
axis, vectors, seeds = (
    np.fromfile(Path(spec["raw"], name), "f4") for name in ("axis", "vectors", "seeds")
)
if spec["uniform"]:
    grid = vtk.vtkImageData(spacing=[float(axis[-1]) / (len(axis) - 1)] * 3)
else:
    grid = vtk.vtkRectilinearGrid(**{f"{name}_coordinates": numpy_to_vtk(axis) for name in "xyz"})
grid.SetDimensions([len(axis)] * 3)
field = numpy_to_vtk(vectors.reshape(-1, 3))
field.SetName("v")
grid.GetPointData().SetVectors(field)
if spec["tetrahedra"]:
    grid = (grid >> vtk.vtkDataSetTriangleFilter())()
source = vtk.vtkPolyData()
source.SetPoints(vtk.vtkPoints(data=numpy_to_vtk(seeds.reshape(-1, 3))))

vtk.vtkSMPTools.SetBackend("Sequential")
tracer = vtk.vtkStreamTracer(input_data=grid, source_data=source, compute_vorticity=False)
tracer.SetIntegratorTypeToRungeKutta4()
tracer.SetIntegrationStepUnit(tracer.LENGTH_UNIT)
tracer.SetInitialIntegrationStep(spec["step"])
tracer.SetMaximumPropagation(spec["length"])
np.ones(2**30, np.uint8)  # As in trace.py.
start = time.process_time()
tracer.Update()
seconds = time.process_time() - start

lines = tracer.GetOutput()
ends = vtk_to_numpy(lines.GetPoints().GetData())[
    vtk_to_numpy(lines.GetLines().GetOffsetsArray())[1:] - 1
]
steps = lines.GetNumberOfPoints() - lines.GetNumberOfCells()
exchange.write_text(json.dumps({"cpu_seconds": seconds, "steps": steps, "ends": ends.tolist()}))
