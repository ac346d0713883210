"""Traces single seeds, each from a reader that has just opened its file, in pvbatch."""

import json
import sys
import time
from pathlib import Path

from paraview import simple

import sluice

exchange = Path(sys.argv[1])
spec = json.loads(exchange.read_text())
seed = simple.PolyPointSource()
reader = simple.SluiceReader(Loading="On Demand", DiskCache="Off", FileNames=[spec["file"]])
tracer = simple.SluiceStreamTracerWithCustomSource(Input=reader, SeedSource=seed, **spec["tracer"])
totals = dict.fromkeys(("seconds", "source_requests", "source_bytes"), 0.0)
ends = []
for point in spec["seeds"]:
    seed.Points = point
    start = time.perf_counter()
    reader.SMProxy.InvokeCommand("Reload")
    tracer.UpdatePipeline()
    seconds = time.perf_counter() - start
    report = sluice.report(tracer) | {"seconds": seconds}
    totals = {name: total + report[name] for name, total in totals.items()}
    ends.append(tracer.GetClientSideObject().GetOutput().GetPoint(0))
exchange.write_text(json.dumps(totals | {"ends": ends}))
