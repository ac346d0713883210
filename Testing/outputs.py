"""Builds pipelines, and brings their outputs from all ranks into NumPy."""

import hashlib
from types import SimpleNamespace

import numpy as np
from paraview import servermanager, simple
from vtkmodules.util.numpy_support import vtk_to_numpy

RK2, RK4, RK45 = "Runge-Kutta 2", "Runge-Kutta 4", "Runge-Kutta 4-5"
OUT_OF_DOMAIN, OUT_OF_LENGTH, OUT_OF_STEPS, STAGNATION, INVALID, OUT_OF_TIME = 1, 4, 5, 6, 100, 101
RANKS = servermanager.ActiveConnection.GetNumberOfDataPartitions()


LAST_GATHERED = []


def read(*paths, **properties):
    return simple.SluiceReader(FileNames=[str(path) for path in paths], **properties)


def assign(proxy, **properties):
    for name, value in properties.items():
        setattr(proxy, name, value)


def seed_source(points):
    """In double precision, all on rank 0."""
    script = f"""
from vtkmodules.vtkCommonCore import vtkPoints
from vtkmodules.vtkParallelCore import vtkMultiProcessController
points = vtkPoints()
points.SetDataTypeToDouble()
if vtkMultiProcessController.GetGlobalController().GetLocalProcessId() == 0:
    for point in {np.reshape(points, (-1, 3)).tolist()}:
        points.InsertNextPoint([float(x) for x in point])
self.GetPolyDataOutput().SetPoints(points)
""".replace("nan", "'nan'")
    information = "self.GetOutputInformation(0).Set(self.CAN_HANDLE_PIECE_REQUEST(), 1)"
    return simple.ProgrammableSource(Script=script, ScriptRequestInformation=information)


def trace(source, seeds, **properties):
    """Forward, and with no limit of length, unless told otherwise."""
    defaults = {"IntegrationDirection": "FORWARD", "MaximumStreamlineLength": 1e30}
    tracer = simple.SluiceStreamTracerWithCustomSource(Input=source, SeedSource=seed_source(seeds))
    assign(tracer, **(defaults | properties))
    tracer.UpdatePipeline()
    return tracer


def follow(source, seeds, **properties):
    """A path tracer, not yet run."""
    return simple.SluicePathTracer(Input=source, SeedSource=seed_source(seeds), **properties)


def ghost_cells(**properties):
    """ParaView 5.13 has renamed it."""
    return (getattr(simple, "GhostCells", None) or simple.GhostCellsGenerator)(**properties)


def integrate(source):
    """At a fixed point: in ParaView 5.13 the centre that it finds is NaN now and then."""
    total = simple.IntegrateVariables(Input=source)
    return simple.Calculator(Input=total, CoordinateResults=1, Function="iHat")


def by_time(step, duration, integrator=RK4):
    steps = {"IntegrationStepUnit": "Time", "InitialStepLength": step, "MaximumSteps": 10**7}
    return steps | {"IntegratorType": integrator, "MaximumTime": duration}


def gatherer(proxy):
    """A proxy takes a tenth of a second to make, and some series have thousands of steps."""
    if not LAST_GATHERED or LAST_GATHERED[0] is not proxy:
        helper = "vtkMultiBlockDataGroupFilter"
        LAST_GATHERED[:] = (
            proxy,
            servermanager.filters.ReductionFilter(Input=proxy, PostGatherHelperName=helper),
        )
    return LAST_GATHERED[1]


def pieces(proxy, time=None):
    """Each rank's output that has points."""
    proxy.UpdatePipeline(time)
    if RANKS == 1:
        parts = [proxy.GetClientSideObject().GetOutputDataObject(0)]
    else:
        gather = gatherer(proxy)
        gather.UpdatePipeline(time)
        group = gather.GetClientSideObject().GetOutputDataObject(0)
        parts = [group.GetBlock(i) for i in range(group.GetNumberOfBlocks())]
    return [part for part in parts if part and part.GetNumberOfPoints()]


def arrays(data):
    found = (data.GetArray(i) for i in range(data.GetNumberOfArrays()))
    return {array.GetName(): vtk_to_numpy(array).copy() for array in found if array}


def lines(tracer, time=None):
    """Each cell with its `points` and arrays; by seed, and forward before backward."""
    found = []
    for piece in pieces(tracer, time):
        cells = piece.GetLines() if piece.GetNumberOfLines() else piece.GetVerts()
        offsets = vtk_to_numpy(cells.GetOffsetsArray())
        per_point = arrays(piece.GetPointData()) | {
            "points": vtk_to_numpy(piece.GetPoints().GetData())
        }
        per_cell = arrays(piece.GetCellData())
        assert np.all(np.diff(per_cell["SeedIds"]) >= 0) or "Sluice" not in tracer.GetXMLName()
        for i, ids in enumerate(
            np.split(vtk_to_numpy(cells.GetConnectivityArray()), offsets[1:-1])
        ):
            values = {name: array[np.unique(ids)] for name, array in per_point.items()}
            seed, reason = per_cell["SeedIds"][i], per_cell["ReasonForTermination"][i]
            values["release"] = per_cell["ReleaseTime"][i] if "ReleaseTime" in per_cell else 0
            found.append(SimpleNamespace(seed=seed, reason=reason, **values))

    def place(line):
        times = line.IntegrationTime
        return line.seed, line.release, times[-1] < 0, abs(times[0]), abs(times[-1]), line.reason

    return sorted(found, key=place)


def ends(tracer, time=None):
    return np.array([line.points[-1] for line in lines(tracer, time)])


def digest(found):
    """Of all that `lines` gave."""
    parts = (np.asarray(values) for line in found for _, values in sorted(vars(line).items()))
    return hashlib.sha256(b"".join(part.tobytes() for part in parts)).hexdigest()


def coordinates(piece):
    """The points of a structured piece, as (z, y, x, 3)."""
    shape = (np.diff(np.reshape(piece.GetExtent(), (3, 2))).ravel() + 1)[::-1]
    if piece.IsA("vtkStructuredGrid"):
        return vtk_to_numpy(piece.GetPoints().GetData()).reshape(*shape, 3)
    strides = (1, shape[2], shape[2] * shape[1])
    axes = [[piece.GetPoint(i * strides[a])[a] for i in range(shape[2 - a])] for a in range(3)]
    return np.stack(np.meshgrid(*axes[::-1], indexing="ij")[::-1], axis=-1)


def date(reader, time=None):
    reader.UpdatePipeline(time)
    dates = (
        reader.GetClientSideObject().GetOutputDataObject(0).GetFieldData().GetAbstractArray("Date")
    )
    return dates.GetValue(0) if dates else None


def times(reader):
    reader.UpdatePipelineInformation()
    return np.ravel(
        reader.TimestepValues[:]
        if hasattr(reader.TimestepValues, "SMProperty")
        else reader.TimestepValues
    ).tolist()


def grid(reader, time=None):
    """`points` and each array as (z, y, x[, 3]), put together from the pieces."""
    parts = pieces(reader, time)
    extents = np.array([part.GetExtent() for part in parts])
    low, high = extents[:, 0::2].min(axis=0), extents[:, 1::2].max(axis=0)
    covered = np.zeros((high - low + 1)[::-1], bool)
    whole = {}
    for part, extent in zip(parts, extents, strict=True):
        box = tuple(
            slice(extent[2 * a] - low[a], extent[2 * a + 1] - low[a] + 1) for a in (2, 1, 0)
        )
        values = arrays(part.GetPointData()) | {"points": coordinates(part).reshape(-1, 3)}
        for name, array in values.items():
            place = whole.setdefault(name, np.zeros(covered.shape + array.shape[1:], array.dtype))[
                box
            ]
            array = array.reshape(place.shape)
            # ParaView sends an image's origin and spacing to rank 0 with six digits.
            slack = (
                1e-5 * np.abs(array).max() if name == "points" and part.IsA("vtkImageData") else 0
            )
            np.testing.assert_allclose(place[covered[box]], array[covered[box]], rtol=0, atol=slack)
            place[...] = array
        covered[box] = True
    assert covered.all()
    return whole


def texts(source, name):
    """A field array of strings; empty if there is none."""
    source.UpdatePipeline()
    found = source.GetClientSideObject().GetOutputDataObject(0).GetFieldData()
    array = found.GetAbstractArray(name)
    return [array.GetValue(i) for i in range(array.GetNumberOfValues())] if array else []
