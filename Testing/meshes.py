"""Meshes of each kind of cell over the cube from -1 to 1, shared out among the ranks."""

import itertools

import numpy as np
from paraview import simple
from vtkmodules import vtkCommonDataModel as model
from vtkmodules.util.numpy_support import numpy_to_vtk, numpy_to_vtkIdTypeArray, vtk_to_numpy
from vtkmodules.vtkCommonCore import vtkPoints
from vtkmodules.vtkParallelCore import vtkMultiProcessController

from stock_files import foam_file, foam_list

SLOPES = np.array([[0.05, -1, 0.1], [0.9, -0.1, 0.2], [-0.1, 0.15, -0.2]])
FACES = [[0, 3, 2, 1], [4, 5, 6, 7], [0, 1, 5, 4], [1, 2, 6, 5], [2, 3, 7, 6], [3, 0, 4, 7]]
# A cell's type, and how each cube is cut. The eighth is its centre.
SOLIDS = {
    "tetrahedra": (10, [[0, 6, a, b] for a, b in itertools.pairwise([1, 2, 3, 7, 4, 5, 1])]),
    "hexahedra": (12, [list(range(8))]),
    "wedges": (13, [[0, 2, 1, 4, 6, 5], [0, 3, 2, 4, 7, 6]]),
    "pyramids": (14, [[*face[::-1], 8] for face in FACES]),
    "polyhedra": (42, [list(range(8))]),
}
FLAT = {
    "triangles": (5, [[0, 1, 2], [0, 2, 3]]),
    "quads": (9, [[0, 1, 2, 3]]),
    "polygons": (7, [[0, 1, 2, 3, 8], [0, 8, 3]]),
}
COMPOSITE = ("blocks", "amr")


def cells_of(kind, edge, mine=lambda count: np.arange(count)):
    """Inner points are moved, so that no face is plane."""
    flat = kind in FLAT
    cell_type, cuts = (SOLIDS | FLAT)[kind]
    axis = np.linspace(-1, 1, edge + 1)
    points = np.stack(np.meshgrid([0.0] if flat else axis, axis, axis, indexing="ij")[::-1], -1)
    moves = np.random.default_rng(0).uniform(-0.3 / edge, 0.3 / edge, points.shape) * [
        1,
        1,
        not flat,
    ]
    points = points + moves * (np.abs(points) < 0.99) * (np.abs(points).sum(-1, keepdims=True) > 0)
    numbers = np.arange(points[..., 0].size).reshape(points.shape[:-1])
    layers = [numbers] * 2 if flat else [numbers[:-1], numbers[1:]]
    square = (np.s_[:, :-1, :-1], np.s_[:, :-1, 1:], np.s_[:, 1:, 1:], np.s_[:, 1:, :-1])
    cubes = np.column_stack([layer[corner].ravel() for layer in layers for corner in square])
    points = points.reshape(-1, 3)
    # A polygon's extra point lies near one side, so that the polygon is concave.
    centres = points[cubes[:, [0, 0, 0, 3, 3, 3, 1, 2] if flat else slice(8)]].mean(axis=1)
    cubes = np.column_stack([cubes, len(points) + np.arange(len(cubes))])[mine(len(cubes))]
    mesh = model.vtkUnstructuredGrid()
    mesh.SetPoints(vtkPoints())
    mesh.GetPoints().SetData(numpy_to_vtk(np.vstack([points, centres]), deep=True))
    if kind in ("polyhedra", "polygons"):
        for cube, cut in itertools.product(cubes, cuts):
            faces = [6, *(n for face in FACES for n in (4, *cube[face]))]
            ids = model.vtkGenericCell().GetPointIds().NewInstance()
            for number in faces if kind == "polyhedra" else cube[cut]:
                ids.InsertNextId(int(number))
            mesh.InsertNextCell(cell_type, ids)
        return mesh
    corners = cubes[:, cuts].reshape(-1, len(cuts[0]))
    cells = model.vtkCellArray()
    cells.SetData(corners.shape[1], numpy_to_vtkIdTypeArray(corners.ravel(), deep=True))
    mesh.SetCells(cell_type, cells)
    return mesh


def image(low, high, spacing):
    block = model.vtkUniformGrid()
    block.SetOrigin(low)
    block.SetSpacing([spacing] * 3)
    block.SetDimensions([round((b - a) / spacing) + 1 for a, b in zip(low, high, strict=True)])
    return block


def fill(block, place, flow):
    """With the vector `v` and the scalar `c` in that place, and that scalar as `s` on points."""
    points = np.array([block.GetPoint(i) for i in range(block.GetNumberOfPoints())]).reshape(-1, 3)
    places = points
    if place == "CELLS":
        cells = (block.GetCell(i).GetPointIds() for i in range(block.GetNumberOfCells()))
        places = np.array(
            [points[[ids.GetId(i) for i in range(ids.GetNumberOfIds())]].mean(0) for ids in cells]
        ).reshape(-1, 3)
    for name, values, arrays in (
        ("v", flow(places), block.GetCellData() if place == "CELLS" else block.GetPointData()),
        ("s", points @ [1, 2, 3.0], block.GetPointData()),
        (
            "c",
            places @ [1, 2, 3.0],
            block.GetCellData() if place == "CELLS" else block.GetPointData(),
        ),
    ):
        array = numpy_to_vtk(np.ascontiguousarray(values, float), deep=True)
        array.SetName(name)
        arrays.AddArray(array)
    return block


def linear(points, time=0):
    return points @ SLOPES.T


def growing(points, time):
    return (1 + time) * points @ SLOPES.T


def build(output, time, kind, place, spread, flow, edge):
    ranks = vtkMultiProcessController.GetGlobalController()
    rank, size = ranks.GetLocalProcessId(), ranks.GetNumberOfProcesses() if spread else 1

    def filled(block):
        return fill(block, place, lambda points: globals()[flow](points, time))

    if kind not in COMPOSITE:
        output.ShallowCopy(
            filled(
                cells_of(
                    kind, edge, lambda count: np.flatnonzero(np.arange(count) // 7 % size == rank)
                )
            )
        )
        return
    # The finer levels of AMR move with time, and nothing blanks what they cover.
    blocks = (
        [
            image((-1, -1, -1), (0, 1, 1), 0.25),
            image((0, -1, -1), (1, 0, 1), 0.2),
            image((0, 0, -1), (1, 1, 1), 0.1),
        ]
        if kind == "blocks"
        else [
            image((-1, -1, -1), (1, 1, 1), 0.25),
            image((-0.25 * time, -0.5, -0.5), (0.75, 0.5, 0.5), 0.125),
            image((0.125, -0.25, -0.25), (0.5, 0.25, 0.25), 0.0625),
        ]
    )
    output.SetNumberOfBlocks(len(blocks))
    for number, block in enumerate(blocks):
        if number % size == rank:
            output.SetBlock(number, filled(block))


def mesh_source(kind, place="POINTS", spread=True, flow="linear", edge=8, times=()):
    """Unless it is `spread`, the first rank has all of it."""
    information = f"""
keys, out = self.GetExecutive(), self.GetOutputInformation(0)
out.Set(self.CAN_HANDLE_PIECE_REQUEST(), 1)
if {list(times)}:
    out.Set(keys.TIME_STEPS(), {list(times)}, {len(times)})
    out.Set(keys.TIME_RANGE(), {[*times[:1], *times[-1:]]}, 2)
"""
    script = f"""
import sys
sys.path.append({__file__.rpartition("/")[0]!r})
import meshes
key = self.GetExecutive().UPDATE_TIME_STEP()
time = self.GetOutputInformation(0).Get(key) if {list(times)} else 0
meshes.build(self.GetOutputDataObject(0), time, *{(kind, place, spread, flow, edge)!r})
"""
    data_type = "vtkMultiblockDataSet" if kind in COMPOSITE else "vtkUnstructuredGrid"
    return simple.ProgrammableSource(
        OutputDataSetType=data_type, Script=script, ScriptRequestInformation=information
    )


def swirl(points):
    x, y, z = points.T
    return np.column_stack([-np.sin(1.5 * y), np.sin(1.5 * x), 0.1 * np.cos(z)])


def foam_part(folder, points, cubes):
    """Hexahedra as OpenFOAM has them, with a swirl `U` on the cells."""
    used, cubes = np.unique(cubes, return_inverse=True)
    points, cubes, sides = points[used], cubes.reshape(-1, 8), {}
    for (cell, cube), face in itertools.product(enumerate(cubes), FACES):
        sides.setdefault(frozenset(cube[face]), [cube[face]]).append(cell)
    faces = sorted(sides.values(), key=lambda side: (-len(side), *side[1:]))
    inner = [side[2] for side in faces if len(side) == 3]
    walls = f"walls {{ type wall; nFaces {len(faces) - len(inner)}; startFace {len(inner)}; }}"

    def listed(rows, count=""):
        return [f"{count}({' '.join(map(str, row))})" for row in rows]

    for name, kind, items in (
        ("points", "vectorField", listed(points)),
        ("faces", "faceList", listed((side[0] for side in faces), 4)),
        ("owner", "labelList", [side[1] for side in faces]),
        ("neighbour", "labelList", inner),
        ("boundary", "polyBoundaryMesh", [walls]),
    ):
        foam_file(folder / "constant/polyMesh" / name, kind, foam_list(items))
    values = foam_list(listed(swirl(points[cubes].mean(axis=1))))
    body = f"dimensions [0 1 -1 0 0 0 0];\ninternalField nonuniform List<vector> {values};"
    foam_file(
        folder / "1/U", "volVectorField", body + "boundaryField { walls { type zeroGradient; } }"
    )


def openfoam(folder):
    """Whole, and decomposed into three parts."""
    mesh = cells_of("hexahedra", 12)
    points = vtk_to_numpy(mesh.GetPoints().GetData())
    cubes = vtk_to_numpy(mesh.GetCells().GetConnectivityArray()).reshape(-1, 8)
    foam_part(folder, points, cubes)
    for number, part in enumerate(np.array_split(cubes, 3)):
        foam_part(folder / f"processor{number}", points, part)
    control = "startTime 0; endTime 1; deltaT 1; writeControl timeStep; writeInterval 1;"
    foam_file(folder / "system/controlDict", "dictionary", control)
    (folder / "case.foam").touch()
    return str(folder / "case.foam")
