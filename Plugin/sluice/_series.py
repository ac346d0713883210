"""Writes all steps of a pipeline."""

import gc
import json
import os
from typing import Any

from sluice._proxies import fetch, new_proxy, source_of, upstream
from sluice._report import note_saved


def save_series(
    source: Any,
    path: str | os.PathLike[str],
    compartment_size: int = 0,
    resume: bool = False,
    compression_level: int = 0,
) -> dict[str, Any]:
    """Write every step of `source` through time compartments, and return the run's report.

    `path` ends in `.pvd` for any data, in `.nc` or `.h5` for a grid or for pathlines, in `.zarr`
    for a grid, or in `.csv` for a table. With `resume`, the steps that an earlier run with the same
    settings has finished are kept. A `compression_level` from 1 to 9 compresses a grid's file or
    store. Raises RuntimeError if a step fails.
    """
    from paraview import servermanager

    server = source_of(source, "sluice.save_series")
    writer = new_proxy("writers", "SluiceSeriesWriter")
    controller = servermanager.vtkSMParaViewPipelineController()
    controller.PreInitializeProxy(writer)
    writer.GetProperty("Input").SetInputConnection(0, server, getattr(source, "Port", 0))
    controller.PostInitializeProxy(writer)
    for name, value in (
        ("FileName", os.path.expanduser(path)),
        ("CompartmentSize", compartment_size),
        ("Resume", int(resume)),
        ("CompressionLevel", compression_level),
        ("Scripted", 1),
    ):
        writer.GetProperty(name).SetElement(0, value)
    writer.UpdateVTKObjects()
    # Such filters collect garbage, and a proxy freed then would wait for ranks that are busy.
    if any("Python" in (each.GetVTKClassName() or "") for each in upstream(server)):
        gc.collect()
    # UpdatePipeline would go on to find the range of every array upstream, which takes long.
    writer.GetSession().PrepareProgress()
    writer.InvokeCommand("Write")
    writer.GetSession().CleanupPendingProgress()
    figures, failure = fetch(writer, "Report"), fetch(writer, "Failure")
    # Freeing a proxy takes all ranks, so it must not wait in a traceback for the collector.
    del writer
    note_saved(server, figures)
    if failure:
        raise RuntimeError(failure)
    result: dict[str, Any] = json.loads(figures)
    return result
