"""The peak memory of tracing many particles to their ends, in pvbatch."""

import json
import sys
from pathlib import Path

from paraview import simple

from Benchmarks.jobs.measures import peak_mib

exchange = Path(sys.argv[1])
spec = json.loads(exchange.read_text())
job, side = spec["job"], spec["side"]
plane = simple.Plane(Origin=[2, 2, 0], Point1=[13, 2, 0], Point2=[2, 13, 0])
plane.XResolution = plane.YResolution = side - 1
# Without the plane's normals and texture coordinates, which each particle would carry.
seeds = simple.PassArrays(Input=plane, PointDataArrays=[])
seeds.UpdatePipeline()
reader = simple.SluiceReader(MemoryBudget=spec["budget"], FileNames=[spec["file"]])
ends = {"Input": reader, "SeedSource": seeds, "Record": "End Points"}
if job == "streamlines":
    tracer = simple.SluiceStreamTracerWithCustomSource(
        **ends, MaximumSteps=5, IntegrationDirection="FORWARD"
    )
elif job == "pathlines":
    tracer = simple.SluicePathTracer(**ends)
else:
    tracer = simple.SluiceFTLE(Input=reader, Dimensions=[side, side, 1])
Path("/proc/self/clear_refs").write_text("5")
idle = peak_mib()
tracer.UpdatePipeline()
mib = peak_mib() - idle
result = tracer.GetClientSideObject().GetOutputDataObject(0)
sizes = {"points": result.GetNumberOfPoints(), "result_mib": result.GetActualMemorySize() / 1024}
exchange.write_text(json.dumps({"mib": mib} | sizes))
