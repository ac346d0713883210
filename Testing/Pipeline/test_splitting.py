"""Which of ParaView's readers and filters run in time compartments, and what the others get."""

import re

import numpy as np
import pytest
from paraview import simple
from test_panel import findings

import files
import sluice
import stock_files
from contents import classes_before, difference, saved_steps
from outputs import RANKS, assign, follow, grid, integrate, lines, read, trace

T = ["POINTS", "T"]
POINTS, CELLS = 0, 1
parallel = pytest.mark.skipif(RANKS == 1, reason="one rank is one compartment")


@pytest.fixture
def waves(tmp_path):
    return read(files.wave_files(tmp_path / "in", 3, shape=(4, 5, 7)))


def xml_readers(folder, *extensions):
    return [simple.OpenDataFile(stock_files.xml_series(folder, each)) for each in extensions]


def readers(source, folder):
    sluice.save_series(source, folder / "saved.pvd")
    names = sorted(map(str, (folder / "in").iterdir()))
    netcdf = simple.NetCDFReader(FileName=names, SphericalCoordinates=0)
    netcdf.Dimensions = "(depth, lat, lon)"
    return [netcdf, simple.PVDReader(FileName=str(folder / "saved.pvd"))]


def grid_filters(source, _):
    vector = simple.MergeVectorComponents(Input=source, XArray="T", YArray="T", ZArray="T")
    vector.OutputVectorName = "V"
    moved = simple.Transform(Input=simple.WarpByVector(Input=vector, Vectors=["POINTS", "V"]))
    moved.Transform.Rotate = [0, 0, 30]
    cells = simple.PointDatatoCellData(Input=source)
    squares = simple.Calculator(Input=source, Function="T*T+coordsX")
    return [
        simple.WarpByScalar(Input=moved, Scalars=T),
        simple.ExtractComponent(Input=vector, InputArray=["POINTS", "V"]),
        simple.CellDatatoPointData(Input=cells),
        simple.CellCenters(Input=cells),
        simple.AppendAttributes(
            Input=[source, simple.PassArrays(squares, PointDataArrays=["Result"])]
        ),
        simple.Gradient(Input=source, ScalarArray=T),
        simple.ExtractSubset(Input=source, VOI=[1, 5, 0, 3, 1, 3]),
        simple.ResampleToImage(Input=source, SamplingDimensions=[5, 4, 3]),
    ]


def mesh_filters(source, _):
    cut = simple.Slice(Input=source)
    assign(cut.SliceType, Origin=[41, 1, -9.5], Normal=[1, 0.3, 0])
    cut.Triangulatetheslice = 0
    return [
        cut,
        simple.Contour(Input=source, ContourBy=T, Isosurfaces=[0.5], ComputeNormals=0),
        simple.Clip(Input=source, ClipType="Box"),
        simple.Threshold(Input=source, Scalars=T, LowerThreshold=0, UpperThreshold=9),
        simple.Tetrahedralize(Input=source),
        integrate(simple.AppendDatasets(Input=[source])),
    ]


def block_filters(source, _):
    blocks = simple.GroupDatasets(Input=[source, simple.Line()])
    first = simple.ExtractBlock(Input=blocks, Selectors=["/Root/*[1]"])
    return [simple.MergeBlocks(Input=first)]


def time_filters(source, _):
    later = simple.TemporalShiftScale(Input=source, PostShift=5)
    return [simple.ExtractTimeSteps(Input=later, TimeStepIndices=[0, 2])]


def our_filters(source, _):
    flow = simple.Calculator(Input=source, Function="iHat+T*jHat")
    seeds = simple.PolyPointSource(Points=[5, 0, -5, 25, 10, -3])
    cut = simple.SluiceSlice(Input=source)
    assign(cut.SliceType, Origin=[41, 1, -9.5], Normal=[1, 0.3, 0])
    return [
        simple.SluiceContour(Input=source, ContourBy=T, Isosurfaces=[0.5]),
        simple.SluiceFractalDimension(Input=source, ContourBy=T, Isosurfaces=[0.5]),
        simple.SluiceOverview(
            Input=simple.SluiceAnomaly(Input=source, Period="All"), MaximumPoints=50
        ),
        simple.SluiceSpatialStatistics(Input=flow, Axes=[0, 0, 1]),
        cut,
        simple.SluiceStreamTracerWithCustomSource(Input=flow, SeedSource=seeds, MaximumSteps=9),
    ]


CASES = {
    "readers": readers,
    "XML readers": lambda _, folder: xml_readers(folder, *stock_files.XML_KINDS),
    "partitioned XML readers": lambda _, folder: xml_readers(
        folder, "pvti", "pvtr", "pvts", "pvtu", "pvtp"
    ),
    "grid filters": grid_filters,
    "mesh filters": mesh_filters,
    "block filters": block_filters,
    "time filters": time_filters,
    "our filters": our_filters,
    "statistics": lambda source, _: [simple.SluiceTemporalStatistics(Input=source, Period="Day")],
}


@parallel
def test_each_algorithm_that_may_be_split_gives_the_result_of_one_compartment(
    waves, tmp_path, messages
):
    shown = set()
    for name, make in CASES.items():
        for number, proxy in enumerate(make(waves, tmp_path)):
            what = f"{name} {number}: {proxy.GetXMLName()}"
            report = sluice.save_series(proxy, tmp_path / "all.pvd", RANKS)
            assert report["one_compartment_because"] is None, what
            expected = saved_steps(tmp_path / "all.pvd")
            assert len(expected) > 1 and all(expected.values()), what
            # A compartment of one rank is a serial run.
            assert sluice.save_series(proxy, tmp_path / "1.pvd", 1)["compartment_size"] == 1, what
            assert difference(saved_steps(tmp_path / "1.pvd"), expected) is None, what
            shown |= classes_before(proxy.GetClientSideObject())
    table = (files.ROOT / "Executive/KnownAlgorithms.cxx").read_text()
    listed = set(re.findall(r'"(vtk\w+)",\s*\{Splits', table))
    assert len(listed) > 30
    assert listed == shown
    assert "ERROR" not in messages()


@parallel
def test_a_filter_that_depends_on_the_pieces_gets_whole_steps(waves, tmp_path):
    report = sluice.save_series(simple.ExtractSurface(Input=waves), tmp_path / "a.pvd")
    assert (report["compartment_size"], report["one_compartment_because"]) == (1, None)
    faces = [len(step[CELLS, ""]) for step in saved_steps(tmp_path / "a.pvd").values()]
    assert faces == [2 * (3 * 4 + 4 * 6 + 3 * 6)] * 3


@parallel
def test_such_a_filter_is_warned_of_if_a_step_is_too_large_to_be_whole(tmp_path, messages):
    path = files.series(tmp_path / "a.nc", files.waves(2, (8, 200, 300)), range(2))
    surface = simple.ExtractSurface(Input=read(path, MemoryBudget=1))
    assert sluice.save_series(surface, tmp_path / "a.pvd")["compartment_size"] == RANKS
    assert "Extract Surface (vtkGeometryFilter) runs on pieces" in messages()


def average(source, path):
    result = simple.SluiceTemporalStatistics(Input=source)
    sluice.save_series(result, path)
    (step,) = saved_steps(path).values()
    return step, sluice.report(result)


@pytest.mark.parametrize("size", [0, 1])
def test_plot_over_line_gets_one_compartment(tmp_path, size):
    source = read(files.series(tmp_path / "a.nc", [1.0, 2, 6], range(3)))
    line = simple.PlotOverLine(Input=source, Point1=[1, -30, 0], Point2=[49, 30, 0], Resolution=8)
    report = sluice.save_series(line, tmp_path / "l.pvd", size)
    found = [step[POINTS, "T"][:, 3] for step in saved_steps(tmp_path / "l.pvd").values()]
    np.testing.assert_allclose(found, np.outer([1, 2, 6], np.ones(9)))
    assert report["compartment_size"] == RANKS
    if RANKS > 1:
        assert report["one_compartment_because"].endswith("(vtkPVProbeLineFilter)")
        assert report["one_compartment_because"] in findings(line)["run"]["advice"]
    np.testing.assert_allclose(average(line, tmp_path / "m.pvd")[0][POINTS, "T_average"][:, 3], 3)


def test_a_decomposed_openfoam_case_keeps_all_its_cells(tmp_path):
    case = simple.OpenFOAMReader(FileName=stock_files.openfoam(tmp_path / "case"))
    case.CaseType = "Decomposed Case"
    case.UpdatePipeline()
    sluice.save_series(case, tmp_path / "a.pvd")
    steps = saved_steps(tmp_path / "a.pvd")
    assert list(steps) == [1, 2, 3]
    for time, step in steps.items():
        assert sorted(step[CELLS, "T"][:, 3]) == [100 * time + cell for cell in range(12)]
    mean, _ = average(case, tmp_path / "m.pvd")
    assert sorted(mean[CELLS, "T_average"][:, 3]) == [200 + cell for cell in range(12)]


def values_on_grid(rows):
    found = np.full(stock_files.SHAPE, np.nan)
    found[tuple(rows[:, 2::-1].astype(int).T)] = rows[:, 3]
    return found


def test_xdmf_on_hdf5_is_read_in_one_compartment(tmp_path):
    source = simple.XDMFReader(FileNames=[stock_files.xdmf(tmp_path)])
    sluice.save_series(source, tmp_path / "a.pvd")
    found = [values_on_grid(step[POINTS, "T"]) for step in saved_steps(tmp_path / "a.pvd").values()]
    np.testing.assert_array_equal(found, stock_files.VALUES)
    mean, report = average(source, tmp_path / "m.pvd")
    expected = stock_files.VALUES.mean(axis=0)
    np.testing.assert_allclose(values_on_grid(mean[POINTS, "T_average"]), expected, atol=1e-6)
    assert RANKS == 1 or "vtkXdmfReader" in report["one_compartment_because"]


@parallel
def test_a_script_gets_one_compartment_unless_a_size_is_given(waves, tmp_path):
    script = """
from vtkmodules.vtkParallelCore import vtkMultiProcessController
output.ShallowCopy(inputs[0].VTKObject)
ranks = vtkMultiProcessController.GetGlobalController().GetNumberOfProcesses()
output.PointData.append(0 * inputs[0].PointData["T"] + ranks, "ranks")
"""
    counted = simple.ProgrammableFilter(Input=waves, Script=script)
    for size, expected in ((0, RANKS), (1, 1)):
        result = simple.SluiceTemporalStatistics(Input=counted, CompartmentSize=size)
        report = sluice.save_series(result, tmp_path / "a.nc")
        assert np.all(files.stored(tmp_path / "a.nc", "ranks_average") == expected)
        cause = "Programmable Filter (vtkPythonProgrammableFilter)" if size == 0 else None
        assert report["one_compartment_because"] == cause


@pytest.mark.ranks
def test_values_that_come_from_cells_are_right_where_pieces_meet(tmp_path):
    axis = np.linspace(-2, 2, 21)
    path = files.unsteady(tmp_path / "f.nc", lambda t, x, y: (-y, x), range(7), axis, axis)

    def smoothed(source):
        return simple.CellDatatoPointData(Input=simple.PointDatatoCellData(Input=source))

    # Means of a linear flow are that flow, but at the domain's edge.
    source = smoothed(smoothed(read(path)))
    for tracer in (trace(source, [1, 0, 0], MaximumTime=6), follow(source, [1, 0, 0])):
        (line,) = lines(tracer)
        np.testing.assert_allclose(line.points[-1], [np.cos(6), np.sin(6), 0], atol=1e-4)
    inner = np.broadcast_to(axis[2:-2], (17, 17))
    mean = grid(simple.SluiceTemporalStatistics(Input=source, CompartmentSize=RANKS))
    np.testing.assert_allclose(mean["v_average"][0, 2:-2, 2:-2], inner, atol=1e-12)
    sluice.save_series(source, tmp_path / "a.nc", RANKS)
    np.testing.assert_allclose(
        files.stored(tmp_path / "a.nc", "v")[3, 2:-2, 2:-2], inner, atol=1e-12
    )
    contour = simple.SluiceContour(Input=source, ContourBy=["POINTS", "v"], Isosurfaces=[0.05])
    contour.UpdatePipeline()
    np.testing.assert_allclose(contour.GetDataInformation().GetBounds()[:2], 0.05)
