"""A simulation whose mesh is of another kind at each step, with scripts that look at it or fail."""

import json
from pathlib import Path

import numpy as np

from simulation import CELLS, POINTS, WORLD, add_levels, add_tetrahedra, add_tile, simulate, tiles

START = """
import json, sys
from paraview import catalyst, servermanager
from paraview.simple import *
options = catalyst.Options()
source = XMLImageDataReader(registrationName="old.vti", FileName=["old.vti"])
"""
LOOK = """
from vtkmodules.util.numpy_support import vtk_to_numpy
def catalyst_execute(info):
    source.UpdatePipeline(info.time)
    data = source.GetClientSideObject().GetOutputDataObject(0)
    seen = {"kind": data.GetClassName()}
    if info.timestep == 0:
        seen["address"] = vtk_to_numpy(data.GetPointData().GetArray("f")).ctypes.data
        counted = SluiceFractalDimension(Input=source, ContourBy=["POINTS", "f"], Isosurfaces=[0.3])
    elif info.timestep == 1:
        smooth = CellDatatoPointData(Input=source)
        counted = SluiceFractalDimension(Input=smooth, ContourBy=["POINTS", "f"], Isosurfaces=[0.3])
    elif info.timestep < 4:
        counted = SluiceFractalDimension(Input=source, ContourBy=["CELLS", "f"], Isosurfaces=[0.26])
    else:
        counted = IntegrateVariables(Input=source)
    counted.UpdatePipeline(info.time)
    if servermanager.vtkProcessModule.GetProcessModule().GetPartitionId() == 0:
        result = counted.GetClientSideObject().GetOutputDataObject(0)
        name = "Volume" if info.timestep == 4 else "Boxes_1"
        arrays = result.GetCellData() if info.timestep == 4 else result.GetRowData()
        with open(f"seen{info.timestep}.json", "w") as file:
            json.dump(seen | {"result": arrays.GetArray(name).GetTuple1(0)}, file)
"""
AS_READ = """
def catalyst_execute(info):
    if info.timestep == 1:
        source.UpdatePipeline(info.time)
        arrays = source.GetClientSideObject().GetOutputDataObject(0).GetPointData()
        expected = arrays.GetArray("f").GetTuple1(0)
        assert arrays.GetArray("v_y").GetTuple1(0) == -expected
        assert arrays.GetArray("Vectors").GetTuple(0) == (expected, -expected, 0)
"""
SCRIPTS = {
    "raises": START + "def catalyst_execute(info):\n    1 / (info.timestep - 1)",
    "exits": START + "sys.exit(3)",
    "renders": START + "CreateView('RenderView')",
    "unfinished": "def (",
    "ambiguous": START + "CSVReader(registrationName='b', FileName=['b.csv'])",
    "as_read": START.replace("XMLImageDataReader", "SluiceReader") + AS_READ,
    "looks": START + LOOK,
}


def radius(x, y, z):
    return np.sqrt((x - 0.5) ** 2 + (y - 0.5) ** 2 + (z - 0.5) ** 2)


BALL = radius(*np.meshgrid(*[np.linspace(0, 1, 21)] * 3))


def solver(simulation):
    slabs = (simulation.comm.size, 1, 1)
    (points,), (cells,) = (simulation.mine(tiles(BALL.shape, slabs, share)) for share in (1, 0))
    steps = [
        lambda: add_tile(simulation, points, POINTS, {"f": BALL}),
        lambda: add_tile(simulation, cells, CELLS, {"f": BALL, "v": [BALL, -BALL]}),
        lambda: add_levels(simulation, radius),
        lambda: add_levels(simulation, radius, leaves_only=True),
        lambda: add_tetrahedra(simulation),
    ]
    for step, add in enumerate(steps):
        simulation.begin(step)
        add()
        simulation.end()
    return BALL.ctypes.data


if __name__ == "__main__":
    if WORLD.rank == 0:
        text = 'summary = "summary.json"\n[[analysis]]\ntype = "write"\noutput = "all.pvd"\n'
        for name, script in SCRIPTS.items():
            Path(f"{name}.py").write_text(script)
            text += f'[[analysis]]\ntype = "catalyst"\nscript = "{name}.py"\n'
        Path("settings.toml").write_text(text)
    address = simulate("settings.toml", solver)
    if WORLD.rank == 0:
        print(json.dumps(address))
