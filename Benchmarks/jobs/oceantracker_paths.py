"""Times OceanTracker, in a Python that has it. A first, short run compiles it."""

import contextlib
import io
import json
import sys
import tempfile
import time
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
from oceantracker.main import OceanTracker
from oceantracker.shared_info import shared_info

exchange = Path(sys.argv[1])
spec = json.loads(exchange.read_text())
seeds = np.reshape(spec["seeds"], (-1, 3))


def run(points: Any, duration: float) -> None:
    with tempfile.TemporaryDirectory(dir=exchange.parent) as folder:
        tracker = OceanTracker()
        tracker.settings(
            run_output_dir=folder,
            time_step=spec["step"],
            max_run_duration=duration,
            use_dispersion=False,
            use_resuspension=False,
            write_tracks=False,
            write_dry_cell_flag=False,
            processors=1,
            particle_buffer_initial_size=len(points),
        )
        tracker.add_class("reader", input_dir=spec["folder"], file_mask="*.nc")
        tracker.add_class("release_groups", name="all", points=points, release_interval=0)
        tracker.run()


with contextlib.redirect_stdout(io.StringIO()):
    run(seeds[:100], 2 * spec["step"])
    np.ones(2**30, np.uint8)
    wall, cpu = time.perf_counter(), time.process_time()
    run(seeds, spec["duration"])
result = {"cpu_seconds": time.process_time() - cpu, "seconds": time.perf_counter() - wall}
# It leaves out the seeds that it takes to be on land.
properties = shared_info.class_roles.particle_properties
count = shared_info.run_info.particles_in_buffer
rows = {tuple(seed[:2]): row for row, seed in enumerate(seeds)}
ends = np.full(seeds.shape, np.nan)
ends[[rows[tuple(start[:2])] for start in properties["x0"].data[:count]]] = properties["x"].data[
    :count
]
exchange.write_text(
    json.dumps(result | {"ends": ends.tolist(), "version": version("oceantracker")})
)
