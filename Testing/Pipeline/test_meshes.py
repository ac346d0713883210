"""Tracing through unstructured cells, blocks and AMR."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from paraview import simple
from vtkmodules.vtkFiltersParallelFlowPaths import vtkPStreamTracer
from vtkmodules.vtkParallelCore import vtkDummyController

import meshes
from files import CORPUS
from meshes import SLOPES, mesh_source
from outputs import (
    by_time,
    digest,
    ends,
    follow,
    grid,
    lines,
    pieces,
    trace,
    vtk_to_numpy,
)

pytestmark = pytest.mark.ranks
SEEDS = np.random.default_rng(4).uniform(-0.5, 0.5, (12, 3))
# These lie on faces, edges and corners of cells.
SEEDS[:3] = [[0, 0, 0], [0.25, 0, 0.1], [0.5, 0.25, -0.25]]


def exact(seeds, time, slopes=SLOPES):
    rates, axes = np.linalg.eig(slopes)
    return seeds @ (axes * np.exp(time * rates) @ np.linalg.inv(axes)).real.T


@pytest.mark.parametrize("place", ["POINTS", "CELLS"])
@pytest.mark.parametrize("kind", [*meshes.SOLIDS, *meshes.FLAT, *meshes.COMPOSITE])
def test_a_linear_field_is_traced_exactly_and_the_same_however_it_is_shared_out(kind, place):
    seeds, slopes = SEEDS.copy(), SLOPES.copy()
    if kind in meshes.FLAT:
        seeds[:, 2] = slopes[2] = slopes[:, 2] = 0
    settings = {"Vectors": [place, "v"], "SampleArrays": ["s"], "ComputeVorticity": 1}
    shared, alone = (
        trace(mesh_source(kind, place, spread=spread), seeds, **settings, **by_time(0.01, 1.5))
        for spread in (True, False)
    )
    assert_allclose(ends(shared), exact(seeds, 1.5, slopes), atol=1e-8)
    found = lines(shared)
    assert digest(found) == digest(lines(alone))
    curl = [slopes[2, 1] - slopes[1, 2], slopes[0, 2] - slopes[2, 0], slopes[1, 0] - slopes[0, 1]]
    assert_allclose(found[5].Vorticity - curl, 0, atol=1e-8)
    assert_allclose(found[5].s, found[5].points @ [1, 2, 3], atol=1e-12)


@pytest.mark.parametrize(("kind", "place"), [("tetrahedra", "POINTS"), ("amr", "CELLS")])
def test_pathlines_and_ftle_go_through_time_also_where_the_mesh_changes(kind, place):
    source = mesh_source(kind, place, flow="growing", times=(0, 0.4, 1), edge=4)
    # The flow grows as 1 + t.
    assert_allclose(ends(follow(source, SEEDS, TimeStep=0.01)), exact(SEEDS, 1.5), atol=1e-8)
    lattice = {"Dimensions": [4, 3, 3], "Bounds": [-0.4, 0.4] * 3, "TimeStep": 0.01}
    stretch = np.linalg.norm(exact(np.eye(3), 1.5), 2)
    assert_allclose(
        grid(simple.SluiceFTLE(Input=source, **lattice))["FTLE"], np.log(stretch), atol=1e-7
    )


def test_a_mesh_of_many_bins_gives_the_same_adaptive_lines_and_punctures_on_any_ranks():
    seeds = np.random.default_rng(5).uniform(-1, 1, (200, 3))
    shared, alone = (mesh_source("tetrahedra", spread=spread, edge=26) for spread in (True, False))
    found = lines(trace(shared, seeds, MaximumTime=9))
    assert digest(found) == digest(lines(trace(alone, seeds, MaximumTime=9)))
    outer = np.array([np.abs(line.points[-1]).max() for line in found if line.reason == 1])
    assert len(outer) > 20
    assert_allclose(outer, 0.999, atol=1e-3 + 1e-9)
    section = lines(trace(shared, [0.5, 0.1, 0], Record="Punctures", MaximumPunctures=2))
    assert_allclose(
        [each.points[0] for each in section],
        [exact([0.5, 0.1, 0], each.IntegrationTime[0]) for each in section],
        atol=1e-5,
    )
    assert_allclose([each.points[0, 1] for each in section], [0, 0], atol=1e-10)


def test_a_line_stays_on_a_curved_surface():
    ball = simple.Sphere(Radius=1, ThetaResolution=60, PhiResolution=40)
    spin = simple.Calculator(Input=ball, Function="cross(0.6 * iHat + 0.8 * kHat, coords)")
    (line,) = lines(trace(spin, [0, 1, 0], MaximumTime=4 * np.pi))
    assert line.reason == 101
    assert_allclose(np.linalg.norm(line.points, axis=1), 0.998, atol=2.1e-3)
    assert_allclose(line.points[-1], [0, 1, 0], atol=0.03)


def test_cells_of_higher_order_a_period_and_diffusion():
    box = simple.UnstructuredCellTypes(CellType="Quadratic Hex", BlocksDimensions=[4, 2, 2])
    flow = simple.Calculator(Input=box, Function="(1 + coordsY) * iHat")
    (line,) = lines(
        trace(flow, [0.5, 1.25, 1], Periodic=[1, 0, 0], Record="End Points", **by_time(0.1, 4))
    )[-1:]
    assert_allclose(line.points[-1], [1.5, 1.25, 1], atol=1e-6)
    still = simple.Calculator(Input=mesh_source("triangles", times=(0, 3)), Function="0 * iHat")
    cloud = follow(still, np.full((400, 3), 0.9), HorizontalDiffusivity=1, Record="End Points")
    spread = np.array([line.points[-1] for line in lines(cloud) if line.IntegrationTime[-1] == 3])
    assert len(spread) == 400
    assert_allclose([spread[:, :2].mean(), spread[:, :2].var()], [0, 1 / 3], atol=0.06)


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        ("ids[:] = 0", ""),
        ("ids[:2] = ids[1::-1].copy()", ""),
        ("ids[2] = 99_999", "names the point 99999"),
    ],
)
def test_a_broken_cell_is_named_or_traced_round(messages, damage, words):
    script = f"""
from vtkmodules.util.numpy_support import vtk_to_numpy
self.GetOutput().DeepCopy(self.GetInput())
ids = vtk_to_numpy(self.GetOutput().GetCells().GetConnectivityArray())[4:8]
self.GetOutput().GetCells().Modified()
if len(ids):
    {damage}
"""
    broken = simple.ProgrammableFilter(Input=mesh_source("tetrahedra", spread=False), Script=script)
    tracer = trace(broken, SEEDS, **by_time(0.01, 1))
    if words:
        assert pieces(tracer) == []
        assert "The cell 1 " + words in messages()
    else:
        assert_allclose(ends(tracer), exact(SEEDS, 1), atol=1e-8)


def stock_ends(source, vectors, seeds, length):
    """ParaView's own tracer, on the first rank alone."""
    whole, found = pieces(simple.MergeBlocks(Input=source))[0], []
    for seed in seeds:
        tracer = vtkPStreamTracer()
        tracer.SetController(vtkDummyController())
        tracer.SetInputData(whole)
        tracer.SetInputArrayToProcess(0, 0, 0, 0, vectors)
        tracer.SetStartPosition(seed)
        tracer.SetIntegratorTypeToRungeKutta4()
        tracer.SetIntegrationStepUnit(1)
        tracer.SetInitialIntegrationStep(length / 1000)
        tracer.SetMaximumPropagation(length)
        tracer.SetTerminalSpeed(0)
        tracer.Update()
        found.append(vtk_to_numpy(tracer.GetOutput().GetPoints().GetData())[-1].copy())
    return found


def unit(vectors):
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def by_length(length):
    steps = {"IntegrationStepUnit": "Length", "InitialStepLength": length / 1000}
    return steps | {"IntegratorType": "Runge-Kutta 4", "MaximumStreamlineLength": length}


def test_an_openfoam_case_gives_paraview_s_lines(tmp_path):
    case = meshes.openfoam(tmp_path)
    whole, parts = (
        simple.OpenFOAMReader(
            FileName=case, CaseType=f"{kind} Case", Createcelltopointfiltereddata=1
        )
        for kind in ("Reconstructed", "Decomposed")
    )
    seeds = SEEDS[3:]
    expected = stock_ends(whole, "U", seeds, 1)
    assert_allclose(
        ends(trace(whole, seeds, Vectors=["POINTS", "U"], **by_length(1))), expected, atol=2e-4
    )
    # From the cells, lines are nearer the true ones than from the reader's smoothed points.
    found = [trace(each, seeds, Vectors=["CELLS", "U"], **by_length(1)) for each in (whole, parts)]
    assert_allclose(ends(found[0]), ends(found[1]), atol=1e-9)
    for _ in range(1000):
        middle = seeds + 5e-4 * unit(meshes.swirl(seeds))
        seeds = seeds + 1e-3 * unit(meshes.swirl(middle))
    assert np.abs(ends(found[0]) - seeds).max() < np.abs(expected - seeds).max() / 2


@pytest.mark.skipif(not CORPUS.exists(), reason="The corpus of real data is not here.")
def test_a_real_fracture_gives_paraview_s_lines():
    path = next((CORPUS / "pvd_ogs_fracture").glob("*/*_0_96.vtu"))
    source = simple.XMLUnstructuredGridReader(FileName=[str(path)])
    source.UpdatePipeline()
    low, high = np.reshape(source.GetDataInformation().GetBounds(), (3, 2)).T
    seeds = low + (high - low) * np.random.default_rng(6).uniform(0.3, 0.7, (10, 3))
    length = 0.2 * (high - low)[:2].min()
    whole = simple.Calculator(
        Input=source, Function="darcy_velocity_X * iHat + darcy_velocity_Y * jHat"
    )
    found = ends(
        trace(
            source,
            seeds,
            Vectors=["POINTS", "darcy_velocity"],
            TerminalSpeed=0,
            **by_length(length),
        )
    )
    assert np.linalg.norm(found - seeds, axis=1).min() > length / 2
    assert_allclose(
        found,
        stock_ends(simple.AggregateDataset(Input=whole), "Result", seeds, length),
        atol=1e-3 * length,
    )


@pytest.mark.parametrize("place", ["POINTS", "CELLS"])
def test_a_contour_of_blocks_is_the_whole_plane(place):
    cut = simple.SluiceContour(
        Input=mesh_source("blocks", place), ContourBy=[place, "c"], Isosurfaces=[0.01]
    )
    parts = [
        (
            vtk_to_numpy(each.GetPoints().GetData()),
            vtk_to_numpy(each.GetPolys().GetConnectivityArray()),
        )
        for each in pieces(cut)
    ]
    a, b, c = np.concatenate(
        [points[corners].reshape(-1, 3, 3) for points, corners in parts]
    ).swapaxes(0, 1)
    assert_allclose(a @ [1, 2, 3], 0.01, atol=1e-12)
    # Seen from above it is the square, less a corner that is too small to count.
    assert np.abs(np.cross(b - a, c - a)[:, 2]).sum() / 2 == pytest.approx(4, abs=1e-4)


@pytest.mark.parametrize(("thickness", "end"), [(0.03, 8), (0.12, 4), (0.3, 4)])
def test_a_thin_plate_stops_lines_and_a_seam_does_not(thickness, end):
    box = simple.UnstructuredCellTypes(CellType="Hex", BlocksDimensions=[4, 2, 2])
    beyond = simple.Transform(Input=box)
    beyond.Transform.Translate = [4 + thickness, 0, 0]
    flow = simple.Calculator(Input=simple.GroupDatasets(Input=[box, beyond]), Function="iHat")
    seeds = np.column_stack([np.linspace(0.1, 1, 20), np.full((20, 2), 0.7)])
    assert_allclose(ends(trace(flow, seeds))[:, 0], end, atol=0.04)


def test_seeds_above_the_ridges_of_a_surface_start():
    ball = simple.Sphere(Radius=1, ThetaResolution=16, PhiResolution=16)
    spin = simple.Calculator(Input=ball, Function="cross(kHat, coords)")
    angles = np.linspace(0.3, 2.8, 12)
    seeds = np.column_stack([np.sin(angles), 0 * angles, np.cos(angles)])
    assert [line.reason for line in lines(trace(spin, seeds, MaximumTime=1))] == [101] * 12
    skin = simple.ExtractSurface(Input=simple.Wavelet(WholeExtent=[-8, 8, -8, 8, -3, 3]))
    along = simple.Calculator(Input=skin, Function="jHat")
    assert_allclose(ends(trace(along, [8, -7, 0.5], MaximumTime=14)), [[8, 7, 0.5]], atol=1e-9)


def test_the_default_vector_is_the_input_s_and_not_the_active_source_s():
    flow = simple.Calculator(Input=simple.Wavelet(), Function="iHat", ResultArrayName="flow")
    flow.UpdatePipeline()
    simple.Sphere().UpdatePipeline()
    assert list(simple.SluiceStreamTracer(Input=flow).Vectors) == ["POINTS", "flow"]
