"""A simulation with two channels, one of them curvilinear, that a script steers."""

import json
import sys
from pathlib import Path

import numpy as np

from simulation import WORLD, Failure, add_tetrahedra, simulate, tiles

SCRIPT = """
import json
import numpy as np
from paraview import catalyst, servermanager
from paraview.simple import *
options = catalyst.Options()
fluid, probes = (TrivialProducer(registrationName=name) for name in ("fluid", "probes"))
lines = SluiceStreamTracer(Input=fluid, Vectors=["POINTS", "v"], SeedType="Point Cloud")
lines.SeedType.Center, lines.SeedType.Radius, lines.SeedType.NumberOfPoints = [1.5, 0.01, 0.5], 0, 1
lines.IntegrationDirection, lines.MaximumStreamlineLength = "FORWARD", 99
surface = SluiceContour(Input=fluid, ContourBy=["POINTS", "r"], Isosurfaces=[1.7])
volume = SluiceSpatialStatistics(Input=fluid)
others = IntegrateVariables(Input=probes)
seen = {}

def catalyst_execute(info):
    for proxy in (lines, surface, volume, others):
        proxy.UpdatePipeline(info.time)
    line, shell, table, total = map(servermanager.Fetch, (lines, surface, volume, others))
    given = info.catalyst_params
    seen["twice"] = [2 * each for each in given["inflow"]["speed"]]
    if servermanager.vtkProcessModule.GetProcessModule().GetPartitionId() == 0:
        seen["step"] = given["catalyst/state/timestep"]
        seen["kind"] = fluid.GetClientSideObject().GetOutputDataObject(0).GetClassName()
        seen["line"] = line.GetBounds()
        seen["radii"] = [np.hypot(*shell.GetPoint(i)[:2]) for i in range(shell.GetNumberOfPoints())]
        seen["mean"] = table.GetRowData().GetArray("r_average").GetTuple1(0)
        seen["probes"] = total.GetCellData().GetArray("Volume").GetTuple1(0)
        with open("seen.json", "w") as file:
            json.dump(seen, file)

def catalyst_results(info):
    info.catalyst_params["inflow/speed"] = seen["twice"]
"""
# Its first reader is not the simulation's, which has the usual name.
LATE = """
from paraview import catalyst
from paraview.simple import *
options = catalyst.Options()
table = CSVReader(registrationName="table.csv", FileName=["table.csv"])
source = XMLImageDataReader(registrationName="in" + "put", FileName=["old.vti"])
def catalyst_results(info):
    for name, proxy in (("table", table), ("input", source)):
        proxy.UpdatePipeline(info.time)
        facts = proxy.GetDataInformation()
        info.catalyst_params[name] = facts.GetNumberOfRows(), facts.GetNumberOfPoints()
"""
ANALYSES = [
    'type = "catalyst"\nscript = "steer.py"',
    'type = "write"\nchannel = "fluid"\noutput = "fluid.pvd"',
    'type = "statistics"\nchannel = "fluid"\nfield = "r"\noutput = "mean.pvd"',
    'type = "histogram"\nchannel = "probes"\nfield = "f"\nbins = 1\noutput = "f.csv"',
    'type = "histogram"\nfield = "f"\noutput = "which.csv"',
    'type = "catalyst"\nscript = "late.py"\nwhere = "inline"',
]
# Three quarters of a ring, which turns as a solid body.
Z, ANGLE, R = np.meshgrid(
    [0.0, 1], np.linspace(0, 1.5 * np.pi, 91), np.linspace(1, 2, 9), indexing="ij"
)
X, Y = R * np.cos(ANGLE), R * np.sin(ANGLE)


def solver(simulation):
    speed = [1.0, 3.0]
    for step in range(2):
        simulation.begin(step)
        if "one" in sys.argv:
            simulation.block((0, 0, simulation.comm.rank), (2, 2, 2))
            simulation.end()
            return [simulation.result(name, 2) for name in ("table", "input")]
        simulation.parameter("inflow/speed", *speed)
        simulation.channel("probes")
        add_tetrahedra(simulation)
        simulation.channel("fluid")
        for tile in simulation.mine(tiles(R.shape, (1, 2, 1), share=1)):
            part = simulation.curvilinear(
                [c.start for c in tile[::-1]], [X[tile], Y[tile], Z[tile]]
            )
            simulation.field(part, "r", R[tile])
            simulation.field(part, "v", [-Y[tile], X[tile].copy(), 0 * Z[tile]])
        simulation.end()
        try:
            speed = simulation.result("inflow/speed", 2)
        except Failure as failure:
            said = str(failure)
        else:
            said = speed
    return said


if __name__ == "__main__":
    if WORLD.rank == 0:
        Path("steer.py").write_text(SCRIPT)
        Path("late.py").write_text(LATE)
        Path("table.csv").write_text("a\n1\n2\n3\n")
        chosen = ANALYSES[-1:] if "one" in sys.argv else ANALYSES[:-1]
        text = f'mode = "{sys.argv[1]}"\nsummary = "summary.json"\n'
        Path("settings.toml").write_text(text + "".join(f"[[analysis]]\n{a}\n" for a in chosen))
    result = simulate("settings.toml", solver)
    if WORLD.rank == 0:
        print(json.dumps(result))
