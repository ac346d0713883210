"""The real GUI, driven by recorded events, and what it leaves: files, a state and a trace."""

import json
import sys
from pathlib import Path

import h5py
import netCDF4
import numpy as np
import pytest
import xarray

import files
import gui
from gui import APPLY, PANEL, PROXY, SETTLE, add, check, enter, pick, save_data, tick

TRACING = """
from paraview import servermanager, smtrace
def save(*_):
    open("trace.py", "w").write(smtrace.get_current_trace_output())
smtrace.start_trace()
servermanager.vtkSMProxyManager.GetProxyManager().AddObserver("SaveStateEvent", save)
"""

# All settings of Sluice's proxies, after the state is loaded and after the trace is run.
REPLAY = """
def settings():
    found = {}
    for (name, _), proxy in simple.GetSources().items():
        if proxy.GetXMLName().startswith("Sluice"):
            names = [n for n in proxy.ListProperties() if n not in ("Input", "SeedSource")]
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
    """Fails on any message in the output window. It leaves state.pvsm and trace.py."""
    monkeypatch.chdir(tmp_path)

    def play(*events, remote=False):
        ending = gui.save_state(tmp_path / "state.pvsm") + gui.NO_MESSAGES
        Path("events.xml").write_text(f"<pqevents>{''.join(events)}{ending}</pqevents>")
        Path("tracing.py").write_text(TRACING)
        server = [sys.executable, files.ROOT / "Testing/server_job.py"] if remote else []
        command = ["paraview", "--dr", "--script=tracing.py", "--test-script=events.xml", "--exit"]
        home = {"HOME": str(tmp_path), "XDG_RUNTIME_DIR": str(tmp_path)}
        done = run(*files.PRIVATE_NETWORK, *files.SCREEN, *server, "timeout", 240, *command, **home)
        assert "WARN|" not in done.stderr
        assert "ERR|" not in done.stderr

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
        gui.ADVANCED,
        SETTLE,
        *(check(f"{PROXY}/{name}", "false", "visible") for name in ("Grid", "VerticalScale")),
        check(f"{PROXY}/Bounds/Value0", "-1"),
        tick("Bounds/Automatic0", False),
        enter("Bounds/Value0", "-0.5"),
        pick("TimeRange/Time0", "2000-01-02 (1)"),
        pick("VectorComponents/Component0", "u"),
        pick("VectorComponents/Component1", "v"),
        APPLY,
        add("SluiceFTLE"),
        SETTLE,
        check(f"{PROXY}/Dimensions/Value0", "7"),
        tick("Dimensions/Automatic1", False),
        enter("Dimensions/Value1", "5"),
        pick("EndTime/Time0", "2000-01-03 (2)"),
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
