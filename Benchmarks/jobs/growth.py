"""Times one whole job on a folder, opening included, in pvbatch."""

import json
import sys
import time
from pathlib import Path

import numpy as np
from paraview import simple

import sluice
from Benchmarks.jobs.measures import peak_mib

exchange = Path(sys.argv[1])
spec = json.loads(exchange.read_text())
job, side = spec["job"], round(spec["seeds"] ** 0.5)
seeds = simple.Plane(Origin=[2, 2, 0], Point1=[13, 2, 0], Point2=[2, 13, 0])
seeds.XResolution = seeds.YResolution = side - 1
seeds.UpdatePipeline()
idle = peak_mib()
# A virtual machine may take seconds to get back the pages that it gave to its host.
np.ones(1 << 27)
Path("/proc/self/clear_refs").write_text("5")

start = time.perf_counter()
reader = simple.SluiceReader(FileNames=[spec["folder"]])
if job in ("statistics", "months"):
    period = {"Period": "Month", "DropIncomplete": 0} if job == "months" else {}
    result = simple.SluiceTemporalStatistics(Input=reader, **period)
elif job == "isolines":
    result = simple.SluiceContour(Input=reader, ContourBy=["POINTS", "T"], Isosurfaces=[0.5])
elif job == "streamlines":
    result = simple.SluiceStreamTracerWithCustomSource(
        Input=reader, SeedSource=seeds, MaximumSteps=5
    )
elif job == "pathlines":
    result = simple.SluicePathTracer(Input=reader, SeedSource=seeds)
elif job == "ftle":
    result = simple.SluiceFTLE(Input=reader, Dimensions=[side, side, 1])
else:
    result = reader
ending = "pvd" if job in ("isolines", "streamlines", "pathlines") else "nc"
sluice.save_series(result, Path(spec["out"], f"out.{ending}"))
exchange.write_text(json.dumps({"seconds": time.perf_counter() - start, "mib": peak_mib() - idle}))
