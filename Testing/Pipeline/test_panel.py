"""What the GUI's panel, menus and dialogs learn from the server."""

import json

import numpy as np
import pytest
from paraview import servermanager, simple

import files
import sluice
from outputs import RANKS, by_time, read, trace
from sluice._proxies import fetch, new_proxy

TRACERS = {"StreamTracer", "StreamTracerWithCustomSource", "PathTracer", "FTLE"}
LEVEL_SETS = {"Contour", "FractalDimension"}


def findings(source, *commands):
    monitor = new_proxy("sluice_internal", "Monitor")
    monitor.GetProperty("Source").SetProxy(0, source.SMProxy)
    monitor.UpdateVTKObjects()
    for command in (*commands, "Collect"):
        monitor.InvokeCommand(command)
    return json.loads(fetch(monitor, "Findings"))


def numbers(text):
    runs = [[int(end) for end in run.split("\N{EN DASH}")] for run in text.split(", ")]
    return [number for run in runs for number in range(run[0], run[-1] + 1)]


def enabled(source):
    source.UpdatePipeline()
    names = set()
    for name in TRACERS | LEVEL_SETS | {"TemporalStatistics", "Anomaly", "AnnotateDate"}:
        prototype = servermanager.ProxyManager().GetPrototypeProxy("filters", f"Sluice{name}")
        taken = prototype.GetProperty("Input")
        taken.RemoveAllUncheckedProxies()
        taken.AddUncheckedInputConnection(source.SMProxy, 0)
        names |= {name} if taken.IsInDomains() else set()
        taken.RemoveAllUncheckedProxies()
    return names


@pytest.fixture
def dated(tmp_path):
    axis, noleap = np.arange(6.0), {"units": "days since 2000-02-28", "calendar": "noleap"}
    return files.unsteady(
        tmp_path / "f.nc", lambda t, x, y: (x + t, y), np.arange(7) + 0.25, axis, axis, time=noleap
    )


def test_each_step_is_shown_under_the_one_compartment_that_took_it(dated, tmp_path):
    surface = simple.SluiceContour(Input=read(dated), ContourBy=["POINTS", "u"], Isosurfaces=[6.5])
    report = sluice.save_series(surface, tmp_path / "out.pvd", compartment_size=1)
    found = findings(surface)
    run = found["run"]
    assert (run["saved"], found["upstream"]) == (True, False)
    assert run["figures"]["predicted_seconds"] == report["predicted_seconds"]
    taken = {int(each["ranks"]): numbers(each["steps"]) for each in run["compartments"]}
    assert sorted(step for steps in taken.values() for step in steps) == [*range(7)]
    assert len(run["timeline"]) == RANKS
    for rank, steps in taken.items():
        row = run["timeline"][rank]
        assert len(steps) == report["ranks"][rank]["steps"]
        assert sorted(int(turn["steps"]) for turn in row["turns"]) == steps
        assert max(row["compute"]) > 0
        assert len(row["read"]) == np.ceil(row["seconds"] / row["slot_seconds"])


def test_reading_a_step_many_times_gets_advice_which_ends_it(abc, tmp_path):
    seeds = np.random.default_rng(0).uniform(0, 2 * np.pi, (100, 3))
    small = {"Loading": "On Demand", "MemoryBudget": 1, "CacheDirectory": str(tmp_path)}
    reader = read(abc, DiskCache="Off", **small)
    tracer = trace(reader, seeds, Periodic=[1, 1, 1], **by_time(0.02, 6))
    assert "set Disk Cache to On" in findings(tracer)["run"]["advice"]
    reader.DiskCache = "On"
    tracer.UpdatePipeline()
    found = findings(simple.Tube(Input=tracer))
    assert found["upstream"]
    assert "times over" not in found["run"]["advice"]
    assert found["run"]["figures"]["disk_bytes"] > 0
    assert max(max(row["read"]) for row in found["run"]["timeline"]) > 0
    held = sum(path.stat().st_size for path in tmp_path.glob("sluice-*/*.entry"))
    assert found["cache"]["bytes"] >= held > 65**3 * 12
    assert findings(tracer, "ClearCache")["cache"]["bytes"] == 0
    assert not list(tmp_path.glob("sluice-*/*.entry"))


def test_filters_are_enabled_only_on_what_they_take(dated, abc):
    on_any_reader = TRACERS | LEVEL_SETS | {"AnnotateDate", "TemporalStatistics", "Anomaly"}
    assert enabled(read(dated)) == on_any_reader
    assert enabled(read(dated, Loading="On Demand")) == on_any_reader
    assert enabled(read(abc, PointArrays=["u"])) == LEVEL_SETS
    # Its normals are a vector.
    assert enabled(simple.Sphere()) == TRACERS
    assert enabled(simple.Line()) & LEVEL_SETS == set()


def test_the_date_is_that_of_the_files_calendar(dated):
    text = simple.SluiceAnnotateDate(Input=read(dated), Prefix="<b>%d ")
    for time_of_day, expected in enumerate(["<b>%d 2000-03-01", "<b>%d 2000-03-01T06:00:00"]):
        text.TimeOfDay = time_of_day
        text.UpdatePipeline(1.25)
        assert text.GetClientSideObject().GetOutput().GetValue(0, 0).ToString() == expected


@pytest.mark.skipif(RANKS > 1, reason="only the first rank is asked")
def test_open_offers_the_reader_for_its_data_and_nothing_else(dated, tmp_path):
    def offered(path):
        factory = servermanager.vtkSMProxyManager.GetProxyManager().GetReaderFactory()
        factory.UpdateAvailableReaders()
        readers = factory.GetReaders(str(path), servermanager.ActiveConnection.Session)
        return readers.GetIndex("SluiceReader") >= 0

    (tmp_path / "notes").mkdir()
    for name in ("bare", "mesh.exo"):
        (tmp_path / name).write_bytes(dated.read_bytes())
    (tmp_path / "notes/README").write_text("No data.")
    assert all(offered(path) for path in (dated, tmp_path, tmp_path / "bare"))
    assert not any(offered(tmp_path / name) for name in ("mesh.exo", "notes", "notes/README"))
