"""The real GUI, driven by recorded events."""

import json

from files import ROOT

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


def test_a_file_is_opened_and_traced_with_the_mouse(run, tmp_path):
    events = [
        (f"{WINDOW}/menubar", "activate", "menu_File"),
        (f"{WINDOW}/menubar/menu_File", "activate", "actionFileOpen"),
        (f"{WINDOW}/FileOpenDialog", "filesSelected", ROOT / "Data/abc.nc"),
        (f"{WINDOW}/pqSelectReaderDialog/listWidget", "keyEvent", "6,83,0,Sluice,0,1"),
        (f"{WINDOW}/pqSelectReaderDialog/okButton", "activate", ""),
        APPLY,
        (f"{WINDOW}/menubar", "activate", "menuFilters"),
        (f"{WINDOW}/menubar/menuFilters/Alphabetical", "activate", "SluiceStreamTracer"),
        APPLY,
    ]
    tags = (f'<pqevent object="{o}" command="{c}" arguments="{a}"/>' for o, c, a in events)
    script, watcher, result = tmp_path / "events.xml", tmp_path / "watch.py", tmp_path / "result"
    script.write_text(f"<pqevents>{''.join(tags)}</pqevents>")
    watcher.write_text(f"RESULT = {str(result)!r}{WATCHER}")
    screen = ["xvfb-run", "-a", "-s", "-screen 0 1280x960x24 -noreset"]
    run(
        *screen,
        "paraview",
        "--dr",
        f"--script={watcher}",
        f"--test-script={script}",
        "--exit",
        HOME=str(tmp_path),
    )
    report = json.loads(result.read_text())
    assert report["steps"] > 1000
    assert report["seeds_outside"] == 0
