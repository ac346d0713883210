"""Tracing inputs that are in memory already, in pieces on the ranks."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from paraview import simple

import files
import sluice
import sphere
from outputs import (
    INVALID,
    OUT_OF_TIME,
    RANKS,
    by_time,
    digest,
    ends,
    follow,
    grid,
    lines,
    read,
    trace,
)

SEEDS = np.random.default_rng(0).uniform(0.5, 5.5, (40, 3))


def passed_on(source):
    return simple.Calculator(Input=source, Function="1", ResultArrayName="one")


@pytest.mark.ranks
def test_streamlines_behind_a_calculator_are_those_of_the_reader(abc):
    settings = {
        "Periodic": [1, 1, 1],
        "MaximumTime": 4,
        "SampleArrays": ["v"],
        "ComputeVorticity": 1,
    }
    behind = trace(passed_on(read(abc)), SEEDS, **settings)
    assert digest(lines(behind)) == digest(lines(trace(read(abc), SEEDS, **settings)))
    assert (sluice.report(behind).get("bytes_from_ranks", 0) > 0) == (RANKS > 1)


def test_a_calculator_s_own_vector_is_traced(rotation):
    doubled = simple.Calculator(Input=read(rotation), Function="2*Vectors", ResultArrayName="fast")
    (line,) = lines(trace(doubled, [1, 0, 0], Vectors=["POINTS", "fast"], MaximumTime=np.pi / 4))
    assert_allclose([line.points[-1], line.fast[-1]], [[0, 1, 0], [-2, 0, 0]], atol=1e-5)


@pytest.mark.parametrize("updated", [False, True])
def test_the_default_vector_behind_a_calculator_is_its_result(rotation, updated):
    backward = simple.Calculator(Input=read(rotation), Function="-Vectors")
    if updated:
        backward.UpdatePipeline()
    quarter = {"MaximumTime": np.pi / 2}
    assert_allclose(ends(trace(backward, [1, 0, 0], **quarter)), [[0, -1, 0]], atol=1e-5)
    named = trace(backward, [1, 0, 0], Vectors=["POINTS", "Vectors"], **quarter)
    assert_allclose(ends(named), [[0, 1, 0]], atol=1e-5)


def winds(path, curvilinear):
    points, _ = sphere.rotated_grid(
        np.arange(0, 360, 6.0), np.arange(-87, 88, 6.0), 50 * curvilinear
    )
    lon, lat = sphere.angles(points)
    u, v = sphere.wind(points, np.array([0.6, 0, 0.8]), sphere.east_north(lon, lat))
    if curvilinear:
        return sphere.write_columns(
            path, points, [u, v], ("eastward_wind", "northward_wind"), [0, 0.1, 0.3]
        )
    more = {
        "time": {"units": "days since 2000-01-01"},
        "axis_attributes": (files.LONGITUDE, files.LATITUDE),
    }
    axes = np.arange(0, 360, 6.0), np.arange(-87, 88, 6.0)
    return files.unsteady(
        path, lambda t, x, y: (u * (1 + t), v), [0, 0.1, 0.3], *axes, units=files.SPEED, **more
    )


@pytest.mark.ranks
@pytest.mark.parametrize("curvilinear", [False, True])
def test_pathlines_and_ftle_behind_a_calculator_keep_the_reader_s_units(tmp_path, curvilinear):
    path = winds(tmp_path / "f.nc", curvilinear)
    seeds = SEEDS * [60, 15, 0]
    for settings, time in (
        ({"StartTime": 0.3, "EndTime": 0.05}, None),
        ({"Record": "Particles"}, 0.2),
    ):
        found = lines(follow(read(path), seeds, **settings), time)
        assert len(found) >= len(seeds)
        assert digest(lines(follow(passed_on(read(path)), seeds, **settings), time)) == digest(
            found
        )
    exponents = [
        grid(simple.SluiceFTLE(Input=source, Dimensions=[12, 7, 1]))["FTLE"]
        for source in (read(path), passed_on(read(path)))
    ]
    assert np.isfinite(exponents).all()
    assert_array_equal(*exponents)

    globe = read(path, SphericalCoordinates=1)
    seeds = sphere.up(*seeds[:, :2].T)
    assert_allclose(
        *(ends(follow(each, seeds, TimeStep=600)) for each in (passed_on(globe), globe)), atol=1e-12
    )


def test_a_subset_keeps_the_units_and_moved_points_lose_them_aloud(tmp_path, messages):
    reader = read(files.globe(tmp_path / "f.nc", lambda x, y: (1, 0)))
    subset = simple.ExtractSubset(Input=reader, VOI=[2, 20, 10, 30, 0, 0])
    assert_allclose(
        ends(trace(subset, [20, 60, 0], MaximumTime=files.METRES_PER_DEGREE)), [[22, 60, 0]]
    )
    moved = simple.Transform(Input=reader)
    moved.Transform.Translate = [1, 0, 0]
    assert_allclose(ends(trace(moved, [20, 60, 0], MaximumTime=3)), [[23, 60, 0]])
    assert "their units are lost" in messages()


def test_a_stock_reader_s_series_is_traced(tmp_path):
    axis = np.linspace(-2, 2, 9)
    path = files.unsteady(tmp_path / "f.nc", lambda t, x, y: (-t * y, t * x), range(4), axis, axis)
    sluice.save_series(read(path), str(tmp_path / "f.pvd"))
    stock = simple.PVDReader(FileName=str(tmp_path / "f.pvd"))
    assert digest(lines(follow(stock, SEEDS / 5))) == digest(lines(follow(read(path), SEEDS / 5)))


def ring(layers, drift=0):
    """A ring that lacks its last cell, with a rotation on it; it may move with time."""
    script = f"""
import numpy as np
from vtkmodules.numpy_interface import dataset_adapter
request = self.GetOutputInformation(0)
extent = request.Get(self.GetExecutive().UPDATE_EXTENT())
time = request.Get(self.GetExecutive().UPDATE_TIME_STEP())
k, j, i = np.mgrid[extent[4]:extent[5] + 1, extent[2]:extent[3] + 1, extent[0]:extent[1] + 1]
place = ((1 + 0.2 * i + 0.02 * k) * np.exp(2j * np.pi * j / 40)).ravel() + {drift} * time
grid = dataset_adapter.WrapDataObject(self.GetOutputDataObject(0))
grid.SetExtent(extent)
grid.Points = np.column_stack([place.real, place.imag, 0.3 * k.ravel()])
grid.PointData.append(np.column_stack([-place.imag, place.real, 0.1 + 0 * place.real]), "flow")
"""
    information = f"""
request = self.GetOutputInformation(0)
request.Set(self.GetExecutive().WHOLE_EXTENT(), 0, 5, 0, 39, 0, {layers - 1})
request.Set(self.GetExecutive().TIME_STEPS(), [0, 1, 2], 3)
request.Set(self.GetExecutive().TIME_RANGE(), [0, 2], 2)
request.Set(self.CAN_PRODUCE_SUB_EXTENT(), 1)
"""
    return simple.ProgrammableSource(
        OutputDataSetType="vtkStructuredGrid", Script=script, ScriptRequestInformation=information
    )


@pytest.mark.ranks
@pytest.mark.parametrize("layers", [1, 6])
def test_a_cartesian_curvilinear_grid_holds_a_linear_flow_exactly(layers):
    tracer = trace(
        ring(layers), [0, 1.5, 0], Periodic=[0, 1, 0], ComputeVorticity=1, **by_time(0.02, 7)
    )
    (line,) = lines(tracer)
    time = line.IntegrationTime
    assert line.reason == OUT_OF_TIME
    exact = [-1.5 * np.sin(time), 1.5 * np.cos(time), 0.1 * time * (layers > 1)]
    assert_allclose(line.points.T, exact, atol=1e-7)
    assert_allclose(line.Vorticity - [0, 0, 2], 0, atol=1e-9)
    assert_allclose(ends(follow(ring(layers), [0, 1.5, 0])), line.points[[100]], atol=1e-6)


def test_a_grid_that_moves_is_refused(messages):
    assert lines(follow(ring(1, drift=0.01), [0, 1.5, 0])) == []
    assert "the grid moves" in messages()


def test_lines_end_at_the_edge_of_a_clip_and_of_its_resampled_image(rotation):
    clip = simple.Clip(Input=read(rotation))
    clip.ClipType.Normal, clip.ClipType.Origin = [-1, -1, 0], [-0.5, -0.5, 0]
    assert_allclose(ends(trace(clip, [1, 0, 0])), [[-1, 0, 0]], atol=0.01)
    image = simple.ResampleToImage(Input=clip, SamplingDimensions=[41, 41, 5])
    (line,) = lines(trace(image, [1, 0, 0]))
    assert line.reason == INVALID
    assert_allclose(np.linalg.norm(line.points, axis=1), 1, atol=1e-4)
    assert 2.5 < line.IntegrationTime[-1] < np.pi


def test_inputs_without_the_vector_are_refused(rotation, messages):
    assert lines(trace(passed_on(read(rotation, PointArrays=["u"])), [1, 0, 0])) == []
    assert 'no array "Vectors"' in messages()
    assert lines(trace(passed_on(read(rotation, Loading="On Demand")), [1, 0, 0])) == []
    assert "loads on demand" in messages()
