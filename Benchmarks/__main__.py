"""Runs benchmarks and prints each figure beside its target.

Once all have been run, it writes their table and plot in docs/benchmarks.md.
"""

import argparse
import json
import sys
from dataclasses import asdict

from Benchmarks import (
    drift,
    estuary,
    formats,
    growth,
    insitu,
    packing,
    page,
    ranks,
    reading,
    series,
    staggered,
    tiles,
    tracing,
)
from Benchmarks.harness import WORK

BENCHMARKS = {
    "abc": tracing.abc,
    "stretched": tracing.stretched,
    "abc-large": tracing.abc_large,
    "tets": tracing.tets,
    "torus": tracing.torus,
    "drift": drift.drift,
    "currents": drift.currents,
    "shelf": staggered.shelf,
    "estuary": estuary.estuary,
    "schism": estuary.schism,
    "c-grids": staggered.c_grids,
    "layouts": packing.layouts,
    "packing": packing.packing,
    "ocean": reading.ocean,
    "many": reading.many,
    "opening": reading.opening,
    "statistics": series.statistics,
    "statistics-slow": series.slow_statistics,
    "zarr": formats.zarr,
    "zarr-http": formats.zarr_over_http,
    "grib": formats.grib,
    "everyday": tiles.everyday,
    "budget": tiles.budget,
    "isosurface": series.isosurface,
    "isosurface-slow": series.slow_isosurface,
    "model": series.model,
    "checkpoints": insitu.checkpoints,
    "preload": insitu.preload,
    "hand-over": insitu.hand_over,
    "growth": growth.growth,
    "particles": growth.particles,
    "ranks": ranks.ranks,
    "headers": ranks.headers,
    "predictions": growth.predictions,
}


def main() -> int:
    parser = argparse.ArgumentParser(prog="./run bench", description=__doc__)
    parser.add_argument("names", nargs="*", help=f"of {', '.join(BENCHMARKS)}; all, if left out")
    chosen = parser.parse_args().names
    if unknown := set(chosen) - set(BENCHMARKS):
        parser.error(f"there is no benchmark {min(unknown)}")
    WORK.mkdir(parents=True, exist_ok=True)
    missed = 0
    for name in chosen or BENCHMARKS:
        print(f"\n{name}", flush=True)
        figures = []
        for figure in BENCHMARKS[name]():
            print(f"  {figure}", flush=True)
            figures.append(asdict(figure))
            missed += not figure.holds()
        (WORK / f"{name}.json").write_text(json.dumps(figures, indent=1))
    if all((WORK / f"{name}.json").exists() for name in BENCHMARKS):
        page.write(BENCHMARKS)
    return 1 if missed else 0


sys.exit(main())
