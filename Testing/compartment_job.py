"""Stock filters through time compartments. `save` runs on any ranks, and `check` on one."""

import numpy as np
from paraview import simple
from vtkmodules.vtkFiltersCore import vtkAppendFilter
from vtkmodules.vtkFiltersVerdict import vtkCellSizeFilter

import sluice
from outputs import arrays, assign, ghost_cells, integrate, pieces, read, times

T = ["POINTS", "T"]


def sliced(source):
    cut = simple.Slice(Input=source)
    assign(cut.SliceType, Origin=[41, 1, -9.5], Normal=[1, 0.3, 0])
    return cut


FILTERS = {
    "contour": lambda s: simple.Contour(Input=s, ContourBy=T, Isosurfaces=[0.5], ComputeNormals=0),
    "slice": sliced,
    "clip": lambda s: simple.Clip(Input=s, ClipType="Scalar", Scalars=T, Value=0.5),
    "threshold": lambda s: simple.Threshold(Input=s, Scalars=T, LowerThreshold=0, UpperThreshold=9),
    "calculator": lambda s: simple.Calculator(Input=s, Function="T*T+coordsX"),
    "gradient": lambda s: simple.Gradient(Input=s, ScalarArray=T),
    # The maximum is over all ranks of the controller.
    "python": lambda s: simple.PythonCalculator(Input=s, Expression="T - max(T)"),
    "ghosts": lambda s: ghost_cells(Input=simple.AppendDatasets(Input=[s]), BuildIfRequired=0),
    "integrate": integrate,
}
MOVING = {"contour", "clip", "threshold"}


def cases(folder, labels=("7", "2", "stock")):
    """Seven steps, two (fewer than compartments), and seven through a stock reader."""
    names = sorted(map(str, (folder / "in").iterdir()))
    stock = simple.NetCDFReader(FileName=names, SphericalCoordinates=0)
    stock.Dimensions = "(depth, lat, lon)"
    stock.UpdatePipeline()
    sources = {"7": read(*names), "2": read(*names[:2]), "stock": stock}
    for label in labels:
        source = sources[label]
        source.UpdatePipeline()
        for name, make in FILTERS.items():
            yield f"{name}-{label}", name not in MOVING, make(source), times(source)


def save(folder, out, labels):
    for name, fixed, proxy, _ in cases(folder, labels):
        for size in (1, 2, 99):
            sluice.save_series(proxy, out / f"{name}-{size}.pvd", size)
            if fixed:
                result = simple.SluiceTemporalStatistics(Input=proxy, CompartmentSize=size)
                sluice.save_series(result, out / f"{name}-{size}-statistics.pvd")
    return "saved"


def summary(proxy, time):
    """The size of the cells, and the arrays at each distinct point, in the order of the points."""
    (data,) = pieces(proxy, time)
    joiner, sizer = vtkAppendFilter(), vtkCellSizeFilter()
    joiner.AddInputData(data)
    sizer.SetInputConnection(joiner.GetOutputPort())
    sizer.Update()
    mesh = sizer.GetOutput()
    sizes = arrays(mesh.GetCellData())
    places = np.array([mesh.GetPoint(i) for i in range(mesh.GetNumberOfPoints())])
    values = arrays(mesh.GetPointData()) | {"points": places}
    values.pop("vtkGhostType", None)
    return np.abs(sizes["Area"]).sum() + np.abs(sizes["Volume"]).sum(), values


def require_same(found, expected, what):
    assert np.isclose(found[0], expected[0], rtol=1e-4), what
    apart = np.linalg.norm(found[1]["points"][:, None] - expected[1]["points"], axis=-1)
    assert max(apart.min(axis=0).max(), apart.min(axis=1).max()) < 1e-3, what
    for name, values in expected[1].items():
        np.testing.assert_allclose(
            found[1][name], values[apart.argmin(axis=1)], rtol=1e-5, atol=1e-4, err_msg=what
        )


def check(folder, outs):
    """Against the stock pipeline on one rank, with nothing of ours after the reader."""
    compared = 0
    for name, fixed, proxy, steps in cases(folder):
        expected = {time: summary(proxy, time) for time in steps}
        size, first = next(iter(expected.values()))
        statistics = {"points": first["points"]}
        for array in set(first) - {"points"} if fixed else ():
            each = np.array([values[array] for _, values in expected.values()], "f8")
            statistics |= {f"{array}_average": each.mean(0), f"{array}_stddev": each.std(0)}
        for path in (path for out in outs for path in out.glob(f"{name}-*.pvd")):
            stored = simple.PVDReader(FileName=str(path))
            if path.stem.endswith("statistics"):
                require_same(summary(stored, None), (size, statistics), str(path))
            else:
                assert times(stored) == list(expected)
                for time, serial in expected.items():
                    require_same(summary(stored, time), serial, f"{path} at {time}")
            simple.Delete(stored)
            compared += 1
    return compared
