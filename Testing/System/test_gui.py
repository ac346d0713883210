"""The real GUI, driven by recorded events."""

import json

import netCDF4
import numpy as np

import files

WINDOW = "pqClientMainWindow"
APPLY = (f"{WINDOW}/propertiesDock/propertiesPanel/Accept", "activate", "")

# After each change of the pipeline's data, notes what the active source did.
WATCHER = """
import json, sluice
from paraview import servermanager, simple
def note(*_):
    source = simple.GetActiveSource()
    if source and source.GetXMLName() == "SluiceStreamTracer":
        with open(RESULT, "w") as file:
            json.dump(sluice.report(source), file)
simple.GetActiveView().SMProxy.AddObserver("EndEvent", note)
"""


def choose(menu, action):
    bar = f"{WINDOW}/menubar"
    return [(bar, "activate", menu.partition("/")[0]), (f"{bar}/{menu}", "activate", action)]


def opening(path, filter_name):
    return [
        *choose("menu_File", "actionFileOpen"),
        (f"{WINDOW}/FileOpenDialog", "filesSelected", path),
        (f"{WINDOW}/pqSelectReaderDialog/listWidget", "keyEvent", "6,83,0,Sluice,0,1"),
        (f"{WINDOW}/pqSelectReaderDialog/okButton", "activate", ""),
        APPLY,
        *choose("menuFilters/Alphabetical", filter_name),
        APPLY,
    ]


def saving(path):
    return [
        *choose("menu_File", "actionFileSaveData"),
        (f"{WINDOW}/FileSaveDialog", "filesSelected", path),
        (f"{WINDOW}/WriterSettingsDialog/widget/OKButton", "activate", ""),
    ]


def play(run, folder, events, *options):
    tags = (f'<pqevent object="{o}" command="{c}" arguments="{a}"/>' for o, c, a in events)
    script = folder / "events.xml"
    script.write_text(f"<pqevents>{''.join(tags)}</pqevents>")
    command = ["paraview", "--dr", *options, f"--test-script={script}", "--exit"]
    run(*files.SCREEN, *command, HOME=str(folder))


def test_a_file_is_opened_and_traced_with_the_mouse(run, tmp_path):
    watcher, result = tmp_path / "watch.py", tmp_path / "result"
    watcher.write_text(f"RESULT = {str(result)!r}{WATCHER}")
    events = opening(files.ROOT / "Data/abc.nc", "SluiceStreamTracer")
    play(run, tmp_path, events, f"--script={watcher}")
    report = json.loads(result.read_text())
    assert report["steps"] > 1000
    assert report["seeds_outside"] == 0


def test_statistics_and_their_contour_go_through_save_data(run, tmp_path):
    path = files.series(tmp_path / "in.nc", files.waves(5), range(5))
    events = opening(path, "SluiceTemporalStatistics") + saving(tmp_path / "mean.nc")
    events += [*choose("menuFilters/Alphabetical", "SluiceContour"), APPLY]
    play(run, tmp_path, events + saving(tmp_path / "surface.spvd"))
    with netCDF4.Dataset(tmp_path / "mean.nc") as data:
        np.testing.assert_array_equal(data["T_maximum"][0], files.waves(5).max(axis=0))
    assert "surface_steps/000000.vtp" in (tmp_path / "surface.pvd").read_text()
    assert "<Polys>" in (tmp_path / "surface_steps/000000.vtp").read_text()


def test_the_ftle_of_a_pack_goes_through_save_data(run, tmp_path):
    axis = np.linspace(-1, 1, 9)
    path = files.unsteady(tmp_path / "f.nc", lambda t, x, y: (-x, -2 * y), [0, 1], axis, axis)
    run("sluice", "pack", path, "-o", tmp_path / "f.sluice")
    events = [
        event
        for event in opening(tmp_path / "f.sluice", "SluiceFTLE")
        if "SelectReader" not in event[0]
    ]
    play(run, tmp_path, events + saving(tmp_path / "ftle.nc"))
    with netCDF4.Dataset(tmp_path / "ftle.nc") as data:
        np.testing.assert_allclose(data["FTLE"][:], -1, rtol=1e-5)
