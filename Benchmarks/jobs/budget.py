"""Saves one job's result in pvbatch, and measures the memory that it takes."""

import json
import sys
import time
from pathlib import Path

from paraview import simple

import sluice
from Benchmarks.jobs.measures import peak_mib

exchange = Path(sys.argv[1])
spec = json.loads(exchange.read_text())
simple.Sphere().UpdatePipeline()
idle, start = peak_mib(), time.perf_counter()
source = simple.SluiceReader(FileNames=[spec["folder"]], **spec["reader"])
for name, properties in spec["filters"]:
    plane = properties.pop("Plane", None)
    source = getattr(simple, name)(Input=source, **properties)
    if plane:
        source.SliceType.Origin, source.SliceType.Normal = plane
report = sluice.save_series(source, spec["output"])
measured = {"elapsed": time.perf_counter() - start, "added_mib": peak_mib() - idle}
exchange.write_text(json.dumps(report | measured))
