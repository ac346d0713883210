"""The real GUI, driven by recorded events, and what it leaves: files, a state and a trace."""

import json
import sys
from pathlib import Path
from types import SimpleNamespace
from xml.etree import ElementTree

import h5py
import netCDF4
import numpy as np
import pytest
import xarray

import files
import gui
from gui import APPLY, PANEL, PROXY, SETTLE, add, check, enter, pick, save_data, tick

LOOK = object()

# All settings of Sluice's proxies, after the state is loaded and after the trace is run.
REPLAY = """
def settings():
    found = {}
    for (name, _), proxy in simple.GetSources().items():
        if proxy.GetXMLName().startswith("Sluice"):
            inputs = ("Input", "SeedSource", "AddedFlow")
            names = [n for n in proxy.ListProperties() if n not in inputs]
            values = {n: proxy.GetPropertyValue(n) for n in names}
            if seeds := values.pop("SeedType", None):
                values["Seeds"] = seeds.Resolution
            found[name] = {
                n: str(value) for n, value in values.items()
                if n == "Seeds" or proxy.GetProperty(n).SMProperty.IsA("vtkSMVectorProperty")
                and not proxy.GetProperty(n).SMProperty.GetInformationOnly()
            }
    return found
simple.LoadState("state.pvsm")
stated = settings()
simple.ResetSession()
exec(open("trace.py").read(), {})
print(json.dumps([stated, settings()]))
"""


@pytest.fixture
def play(run, tmp_path, monkeypatch):
    """Fails on any message in the output window. It leaves state.pvsm and trace.py, and gives what
    was seen at each LOOK and at the end."""
    monkeypatch.chdir(tmp_path)

    def play(*events, remote=False, options=(), beside="", warns=""):
        looks = [i for i, event in enumerate(events) if event is LOOK]
        events = [
            SETTLE + gui.save_state(tmp_path / f"{i}.pvsm") if i in looks else event
            for i, event in enumerate(events)
        ]
        ending = gui.save_state(tmp_path / "state.pvsm") + ("" if warns else gui.NO_MESSAGES)
        Path("events.xml").write_text(f"<pqevents>{''.join(events)}{ending}</pqevents>")
        probe = f"--script={files.ROOT / 'Testing/gui_probe.py'}"
        server = [sys.executable, files.ROOT / "Testing/server_job.py"] if remote else []
        command = ["paraview", "--dr", *options, probe, "--test-script=events.xml", "--exit"]
        command = ["sh", "-c", f'({beside or ":"}) >beside.log 2>&1 & exec "$@"', "sh", *command]
        home = {"HOME": str(tmp_path), "XDG_RUNTIME_DIR": str(tmp_path)}
        # Else ParaView asks before it renders a volume.
        home["DASHBOARD_TEST_FROM_CTEST"] = "1"
        done = run(*files.PRIVATE_NETWORK, *files.SCREEN, *server, "timeout", 240, *command, **home)
        assert warns in done.stderr if warns else "WARN|" not in done.stderr
        assert "ERR|" not in done.stderr
        return [
            SimpleNamespace(
                **json.loads(Path(f"seen{i}.json").read_text()), view=np.load(f"view{i}.npy")
            )
            for i in range(len(looks) + 1)
        ]

    return play


@pytest.fixture
def replay(run):
    def replay():
        start = "import json\nfrom paraview import simple\n"
        Path("replay.py").write_text(f"exec({start + REPLAY!r}, {{}})")
        done = run(*files.SCREEN, "pvpython", "replay.py")
        # ParaView itself says this of any state that shows a rectilinear grid.
        errors = [line for line in done.stderr.splitlines() if "ERR|" in line]
        assert all("vtkImageSliceRepresentation" in line for line in errors)
        stated, traced = json.loads(done.stdout.splitlines()[-1])
        assert stated == traced
        return stated

    return replay


def seasonal_salt(ocean):
    salt = xarray.concat(
        [xarray.load_dataset(path).SALT for path in sorted(ocean.iterdir())], "time"
    )
    days = salt.time.dt.days_in_month
    sums = (salt.astype("f8") * days).groupby("time.season").sum(skipna=False)
    means = sums / days.groupby("time.season").sum()
    return means.sel(season=["DJF", "MAM", "JJA", "SON"]).values


@pytest.mark.skipif(not files.CORPUS.exists(), reason="the corpus of real data is not here")
def test_real_zarr_grib_xdmf_and_vtk_sets_open(play, tmp_path):
    planned = json.loads((files.CORPUS / "planned.json").read_text())
    sets = [each for each in planned if each["format"] in ("zarr", "grib", "xdmf", "vtk")]
    events = []
    for each in sets:
        shared = each["format"] in ("xdmf", "vtk")
        events += [gui.open_(files.CORPUS / each["files"][0], among_readers=shared), APPLY]
    play(*events)
    state = (tmp_path / "state.pvsm").read_text()
    assert state.count('SluiceReader" id=') == len(sets)
    assert all(f'value="{each["variable"]}"' in state for each in sets)


@pytest.mark.parametrize("remote", [False, True], ids=["built in", "3 ranks"])
def test_a_folder_becomes_streamlines_and_seasons(play, replay, ocean, tmp_path, remote):
    with h5py.File(ocean / "ocean_200112.nc") as first:
        currents = sum(first[name].id.get_storage_size() for name in "uv")
    to = "\N{EN DASH}"
    ranks = f"Ranks 0{to}2" if remote else "Rank 0"
    play(
        gui.open_(ocean),
        pick("Loading/ComboBox", "On Demand"),
        tick("ShowOverview/CheckBox", False),
        APPLY,
        add("SluiceStreamTracer"),
        enter(f"{gui.SEEDS}/Resolution/LineEdit0", 40),
        APPLY,
        SETTLE,
        check(f"{PANEL}/Title", "The last run of SluiceStreamTracer1"),
        check(f"{PANEL}/Run/source_bytes", f"{currents / 1024:.1f} KiB"),
        check(f"{PANEL}/Run/Timeline", "true", "visible"),
        check(f"{PANEL}/Clear", "true", "enabled"),
        gui.event(f"{PANEL}/Clear", "activate"),
        check(f"{PANEL}/CacheSize", "Empty"),
        gui.select("/0/0"),
        pick("Loading/ComboBox", "Auto"),
        APPLY,
        # What the panels ask the server meanwhile is no step to undo.
        SETTLE,
        gui.choose("menu_Edit", "actionEditUndo"),
        SETTLE,
        check(f"{PROXY}/Loading/ComboBox", "On Demand", "currentText"),
        gui.choose("menu_Edit", "actionEditRedo"),
        check(f"{PROXY}/Loading/ComboBox", "Auto", "currentText"),
        add("SluiceTemporalStatistics"),
        pick("Period/ComboBox", "Season"),
        tick("Climatology/CheckBox"),
        APPLY,
        save_data(tmp_path / "seasons.nc"),
        SETTLE,
        check(f"{PANEL}/Title", "The saving of SluiceTemporalStatistics1"),
        check(f"{PANEL}/Run/Compartments", f"{ranks} took steps 0{to}3"),
        add("SluiceAnnotateDate"),
        APPLY,
        remote=remote,
    )
    expected = seasonal_salt(ocean)
    np.testing.assert_allclose(xarray.load_dataset("seasons.nc").SALT_average, expected, rtol=1e-6)
    if not remote:
        Path("seasons.nc").unlink()
        assert replay()["SluiceStreamTracer1"]["Seeds"] == "40"
        np.testing.assert_allclose(
            xarray.load_dataset("seasons.nc").SALT_average, expected, rtol=1e-6
        )


def test_widgets_offer_what_the_data_has_and_set_what_is_picked(play, replay, tmp_path):
    axis, days = np.linspace(-1, 1, 9), {"units": "days since 2000-01-01"}
    units = {"units": {"units": "m/day"}, "axis_attributes": [{"units": "m"}] * 3}
    group = [tmp_path / f"f_{day}.nc" for day in range(4)]
    for day, path in enumerate(group):
        files.unsteady(path, lambda t, x, y: (-x, -2 * y), [day], axis, axis, time=days, **units)
    play(
        gui.open_(tmp_path / "f_..nc", among_readers=True),
        SETTLE,
        *(
            check(f"{PROXY}/{name}", "true", "visible")
            for name in ("Bounds", "Stride", "VectorComponents")
        ),
        gui.ADVANCED,
        *(check(f"{PROXY}/{name}", "false", "visible") for name in ("Grid", "VerticalScale")),
        check(f"{PROXY}/Bounds/Value0", "-1"),
        tick("Bounds/Automatic0", False),
        enter("Bounds/Value0", "-0.5"),
        pick("TimeSelection/Time0", "2000-01-02"),
        pick("VectorComponents/Component0", "u"),
        pick("VectorComponents/Component1", "v"),
        APPLY,
        add("SluiceFTLE"),
        SETTLE,
        check(f"{PROXY}/Dimensions/Value0", "7"),
        tick("Dimensions/Automatic1", False),
        enter("Dimensions/Value1", "5"),
        pick("EndTime/Time0", "2000-01-03"),
        APPLY,
        save_data(tmp_path / "ftle.nc"),
        add("SluiceContour"),
        APPLY,
        save_data(tmp_path / "lines.spvd"),
    )
    with netCDF4.Dataset("ftle.nc") as data:
        assert data["FTLE"].shape[-2:] == (5, 7)
        np.testing.assert_allclose(data["FTLE"][:], -1 / 86400, rtol=1e-5)
    assert "lines_steps/000000.vtp" in Path("lines.pvd").read_text()
    reader = next(each for each in replay().values() if "FileNames" in each)
    assert all(path.name in reader["FileNames"] for path in group)
    assert reader["VectorComponents"] == "['u', 'v']"
    assert reader["TimeRange"] == "[1.0, 1e+30]"
    assert reader["Bounds"] == "[-0.5, 1.0, 0.0, -1.0, 0.0, -1.0]"


def test_a_field_on_demand_is_shown_cut_and_averaged(play, replay, ocean):
    anomalies = [gui.select("/0/0"), add("SluiceAnomaly"), pick("Period/ComboBox", "All"), APPLY]
    play(
        gui.open_(ocean),
        pick("Loading/ComboBox", "On Demand"),
        APPLY,
        add("SluiceSlice"),
        APPLY,
        gui.select("/0/0"),
        add("SluiceOverview"),
        enter("MaximumPoints/LineEdit0", 5000),
        APPLY,
        *anomalies,
        add("SluiceSpatialStatistics"),
        APPLY,
    )
    settings = replay()
    assert settings["SluiceOverview1"]["MaximumPoints"] == "5000"
    assert settings["SluiceAnomaly1"]["Period"] == "'All'"
    assert {"SluiceSlice1", "SluiceSpatialStatistics1"} < set(settings)


def colourful(view):
    """The share of the view that is neither background nor grey."""
    return (np.ptp(view.astype(int), axis=2) > 60).mean()


@pytest.mark.parametrize("remote", [False, True], ids=["built in", "3 ranks"])
def test_a_field_over_the_budget_is_seen_at_once_however_it_is_shown(play, tmp_path, remote):
    z, y, x = np.meshgrid(*[np.linspace(0, 1, 130)] * 3, indexing="ij")
    values = np.array([x + y + z, 3 * x], "f4")
    values[0, 65, 65, 65] = 4
    axes = {name: (name, x[0, 0]) for name in "xyz"}
    time = {"time": ("time", [0.0, 1], {"units": "days since 2000-01-01"})}
    path = files.write(tmp_path / "f.nc", axes | time | {"T": ("time z y x", values)})
    says = (
        "On demand: this is an overview. Sluice's filters work on the full data; ParaView's do not."
    )
    offers = '<html><head/><body><p><span style=" font-weight:600;">Value Range:</span>'
    offers += "  [0, 4]</p></body></html>"
    first, volume, loaded, sliced, later, shown_again = play(
        gui.open_(path, among_readers=True),
        tick("MemoryBudget/Automatic0", False),
        enter("MemoryBudget/Value0", 2),
        APPLY,
        LOOK,
        check(f"{PROXY}/Status/Text", says),
        add("SluiceContour"),
        check(f"{PROXY}/ContourValues/ScalarValueList/ScalarRangeLabel", offers),
        gui.event(f"{gui.PROPERTIES}/Delete", "activate"),
        gui.show_as("Volume"),
        LOOK,
        enter("MemoryBudget/Value0", 200),
        APPLY,
        LOOK,
        check(f"{PROXY}/Status/Text", "false", "visible"),
        gui.show_as("Slice"),
        pick("Loading/ComboBox", "On Demand"),
        APPLY,
        LOOK,
        gui.NEXT_FRAME,
        LOOK,
        # The slice hides the reader, which then reads no step until it is shown again.
        add("SluiceSlice"),
        APPLY,
        gui.PREVIOUS_FRAME,
        gui.toggle_visibility("/0/0/0"),
        gui.select("/0/0"),
        gui.toggle_visibility("/0/0"),
        remote=remote,
    )
    assert first.shown["f.nc"] | {"cells": 0} == {
        "as": "Surface",
        "by": "T",
        "range": [0, 4],
        "cells": 0,
    }
    assert first.shown["f.nc"]["cells"] < 2e6 < loaded.shown["f.nc"]["cells"]
    assert [each.shown["f.nc"]["as"] for each in (volume, loaded, sliced)] == [
        "Volume",
        "Volume",
        "Slice",
    ]
    assert min(colourful(each.view) for each in (first, volume, loaded, sliced, later)) > 0.02
    assert (later.view != sliced.view).mean() > 0.1
    middle = tuple(np.array(sliced.view.shape[:2]) // 2 - 20)
    np.testing.assert_allclose(shown_again.view[middle], sliced.view[middle], atol=8)


def test_the_path_tracer_has_widgets_and_dates_and_says_how_lines_ended(play, replay, ocean):
    # The default seeds lie on the diagonal.
    lon, lat = (xarray.DataArray(np.linspace(*ends, 51)) for ends in ((-80, 0), (10, 60)))
    wet = int(
        xarray.load_dataset(ocean / "ocean_200112.nc")
        .u[0, 0]
        .sel(lon=lon, lat=lat, method="nearest")
        .count()
    )
    lines, section, averaged = play(
        gui.open_(ocean),
        APPLY,
        add("SluiceCoastlines"),
        APPLY,
        gui.select("/0/0"),
        add("SluicePathTracer"),
        SETTLE,
        check(f"{PROXY}/Periodic", "true", "visible"),
        gui.event(f"{PROXY}/EndTime/Time0/1QLineEdit0", "set_string", "2002-02-01 06:00"),
        enter("MaximumAge/DoubleLineEdit0", 86400),
        APPLY,
        LOOK,
        check(f"{PANEL}/Run/Endings", f"{wet} lines reached Maximum Age"),
        check(f"{PANEL}/Run/Seeds", f"Seeds with no line: 0 outside, {51 - wet} on invalid values"),
        gui.select("/0/0"),
        gui.select("/0/0/1"),
        SETTLE,
        check(f"{PROXY}/EndTime/Time0", "2002-02-01 06:00:00", "currentText"),
        pick("Record/ComboBox", "Punctures"),
        LOOK,
        gui.select("/0/0"),
        add("SluiceTemporalStatistics"),
        *(tick(f"Months/{month}") for month in ("Jun", "Jul")),
        APPLY,
    )
    assert lines.shown["SluicePathTracer1"]["by"] == "Vectors"
    assert lines.shown["SluiceCoastlines1"]["cells"] > 200
    assert lines.widgets == ["LineSourceWidgetRepresentation"]
    assert "ImplicitPlaneWidgetRepresentation" in section.widgets
    assert set(averaged.times) > set(lines.times)
    assert len(lines.times) == 36
    assert lines.span == [lines.times[0], lines.times[-1]]
    settings = replay()
    assert settings["SluicePathTracer1"]["EndTime"] == "396.25"
    assert settings["SluicePathTracer1"]["Seeds"] == "50"
    assert settings["SluicePathTracer1"]["PunctureOrigin"] == "[-40.0, 35.0, -15.0]"
    assert settings["SluiceTemporalStatistics1"]["Months"] == "[6, 7]"


def test_a_global_curvilinear_grid_has_no_stripe(play):
    (seen,) = play(gui.open_("/usr/share/ncarg/data/cdf/pop.nc", among_readers=True), APPLY, SETTLE)
    drawn = (seen.view != seen.view[0, 0]).any(axis=2)
    row = drawn[len(drawn) // 2 - 10]
    first, last = np.flatnonzero(row)[[0, -1]]
    assert last - first > 200
    assert row[first:last].all()


def test_the_abort_button_stops_a_trace_that_would_take_hours(play):
    # The player waits for Apply, so a real mouse clicks along the status bar. It keeps still while
    # the player uses the menus.
    clicks = """while xdotool getmouselocation && ! grep -q Stopped gui.log; do
        sleep 0.5; [ -e seen0.json ] || continue
        eval "$(xdotool search --onlyvisible --name '^ParaView [0-9]' getwindowgeometry --shell)"
        for x in $(seq 10 15 $((${WIDTH:-0} * 2 / 3))); do
          xdotool mousemove $((X + x)) $((Y + HEIGHT - 14)) click --delay 1 1
        done
      done"""
    _, seen = play(
        gui.open_(files.ROOT / "Data/torus.nc", among_readers=True),
        APPLY,
        add("SluiceStreamTracer"),
        pick("Record/ComboBox", "Punctures"),
        enter("MaximumPunctures/LineEdit0", 10**9),
        LOOK,
        APPLY,
        gui.event(gui.WINDOW, "pause", 3000),
        options=["--log=gui.log,WARNING"],
        beside=clicks,
        warns="Stopped on request",
    )
    assert seen.shown["SluiceStreamTracer1"]["cells"] == 0


def test_a_state_in_the_released_form_keeps_its_time_range_and_seeds(
    pvbatch, play, ocean, tmp_path
):
    state = tmp_path / "first.pvsm"
    pvbatch(f"""
reader = read({str(ocean)!r}, TimeRange=[400, 500])
seeds = simple.Line(Point1=[-50, 20, -2], Point2=[-50, 50, -2], Resolution=4)
paths = simple.SluicePathTracer(Input=reader, SeedSource=seeds, registrationName="paths")
simple.SaveState({str(state)!r})
print("saved")
""")
    # The release had another name for the one, and lacked the others.
    tree = ElementTree.fromstring(state.read_text().replace("TimeSelection", "TimeRange"))
    for proxy in tree.iter("Proxy"):
        for each in list(proxy):
            if each.get("name") in ("SeedType", "ShowOverview", "CloseSeam"):
                proxy.remove(each)
    state.write_bytes(ElementTree.tostring(tree))
    (seen,) = play(
        gui.select("/0/0"),
        SETTLE,
        check(f"{PROXY}/TimeSelection/Time0", "2002-02-05", "currentText"),
        gui.select("/0/2"),
        gui.toggle_visibility("/0/2"),
        SETTLE,
        check(f"{PROXY}/SeedType", "false", "visible"),
    )
    assert seen.shown["paths"]["cells"] == 5
