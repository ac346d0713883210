"""Catalyst Live takes data from a running blast."""

import subprocess
import sys
from pathlib import Path

SCRIPT = """
from paraview import catalyst, simple
options = catalyst.Options()
options.EnableCatalystLive = 1
source = simple.TrivialProducer(registrationName="input")
"""
VIEWER = """
import sys
from paraview import live, servermanager, simple
link = live.ConnectToCatalyst()
seen, shown = [], []
def note(*_):
    if not shown:
        shown.append(live.ExtractCatalystData(link, "input"))
        return
    shown[0].UpdatePipeline()
    if cells := shown[0].GetDataInformation().GetNumberOfCells():
        seen.append((cells, shown[0].CellData["density"].GetRange()[1]))
link.AddObserver("UpdateEvent", note)
# ParaView 5.13's own stream does not flush.
sys.stdout = sys.__stdout__
print("listening", flush=True)
while len(set(seen)) < 3:
    live.ProcessServerNotifications()
print(*seen[0], flush=True)
"""

Path("live.py").write_text(SCRIPT)
Path("viewer.py").write_text(VIEWER)
Path("live.toml").write_text('mode = "staged"\n[[analysis]]\ntype = "catalyst"\nscript = "live.py"')
with subprocess.Popen(
    ["timeout", "60", "pvpython", "viewer.py"], stdout=subprocess.PIPE, text=True
) as viewer:
    while (line := viewer.stdout.readline()) not in ("listening\n", ""):
        pass
    subprocess.run(
        ["mpirun", "-np", "3", sys.argv[1], "live.toml", "12", "60"], check=True, timeout=60
    )
    print(viewer.stdout.read())
