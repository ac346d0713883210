"""Where lines start, why they stop, and what bad settings get."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from paraview import simple

import files
import outputs
import sluice
from outputs import RANKS, assign, by_time, ends, lines, read, trace

X = np.linspace(0, 10, 11)


@pytest.fixture
def coast(tmp_path):
    """Flow along x at speed 1, with land from x = 8 on."""
    flow = lambda x, y: (np.where(x < 8, 1, -999), np.where(x < 8, 0, -999))  # noqa: E731
    return files.plane(tmp_path / "coast.nc", flow, X, X, attributes={"_FillValue": -999.0})


@pytest.mark.parametrize(
    ("settings", "reason", "end"),
    [
        ({"MaximumSteps": 7}, outputs.OUT_OF_STEPS, 2.75),
        ({"MaximumStreamlineLength": 1.1}, outputs.OUT_OF_LENGTH, 2.1),
        ({"MaximumTime": 2.6}, outputs.OUT_OF_TIME, 3.6),
        ({"IntegrationDirection": "BACKWARD"}, outputs.OUT_OF_DOMAIN, 0),
        ({}, outputs.INVALID, 6.75),
        ({"TerminalSpeed": 2}, outputs.STAGNATION, 1),
        ({"InvalidValues": "Zero", "TerminalSpeed": 1e-9}, outputs.STAGNATION, 8),
    ],
)
def test_each_rule_ends_a_line_with_its_reason(coast, settings, reason, end):
    (line,) = lines(trace(read(coast), [1, 5, 0], **(by_time(0.25, 0) | settings)))
    assert line.reason == reason
    assert_allclose(line.points[-1], [end, 5, 0], atol=1e-8)


@pytest.mark.parametrize(("direction", "edge"), [("FORWARD", 7), ("BACKWARD", 0)])
def test_an_adaptive_line_closes_in_on_a_coast_or_a_boundary(coast, direction, edge):
    end = ends(
        trace(read(coast), [1.1, 5, 0], IntegrationDirection=direction, MinimumStepLength=1e-4)
    )
    assert_allclose(end, [[edge, 5, 0]], atol=2e-4)


@pytest.mark.ranks
def test_seeds_outside_or_on_invalid_values_are_counted(coast, messages):
    tracer = trace(
        read(coast), [[-1, 5, 0], [2, 2, 0], [9, 5, 0], [5, np.nan, 0]], IntegrationDirection="BOTH"
    )
    assert [line.seed for line in lines(tracer)] == [1, 1]
    report = sluice.report(tracer)
    assert (report["seeds_outside"], report["seeds_invalid"], len(report["ranks"])) == (2, 1, RANKS)
    assert "3 of 4 seeds gave no line" in messages()


@pytest.mark.ranks
def test_no_seeds_give_no_lines(coast):
    assert lines(trace(read(coast), [])) == []


@pytest.mark.ranks
@pytest.mark.parametrize("loading", ["Full", "On Demand"])
def test_a_seed_on_a_face_edge_or_corner_between_blocks_gives_one_line(rotation, loading):
    seeds = [[1, 0.1, 0.1], [1, 1, 0.1], [1, 1, 1], [0, -1, 2], [-1, 0, -2]]
    found = lines(
        trace(read(rotation, BlockSize=4, Loading=loading), seeds, **by_time(0.01, 2 * np.pi))
    )
    assert [line.seed for line in found] == [0, 1, 2, 3, 4]
    assert_allclose([line.points[-1] for line in found], seeds, atol=1e-8)


@pytest.mark.ranks
def test_seeds_that_pieces_share_count_once(rotation):
    lattice = simple.Wavelet(WholeExtent=[-1, 1, -1, 1, -1, 1])
    tracer = simple.SluiceStreamTracerWithCustomSource(
        Input=read(rotation), SeedSource=lattice, IntegrationDirection="FORWARD"
    )
    starts = [tuple(line.points[0]) for line in lines(tracer)]
    assert len(starts) == len(set(starts)) == 27


@pytest.mark.ranks
@pytest.mark.parametrize("loading", ["Full", "On Demand"])
def test_the_seed_widgets_work(rotation, loading):
    tracer = simple.SluiceStreamTracer(Input=read(rotation, Loading=loading), SeedType="Line")
    assign(tracer.SeedType, Point1=[0.5, 0, 0], Point2=[1.5, 0, 0], Resolution=4)
    assert_allclose(
        np.linalg.norm(ends(tracer), axis=1), np.repeat([0.5, 0.75, 1, 1.25, 1.5], 2), rtol=1e-4
    )
    assert_allclose(lines(tracer)[0].IntegrationTime[-1], 4 / 0.5, rtol=1e-4)  # The longest side.
    tracer.SeedType = "Point Cloud"
    assign(tracer.SeedType, Center=[1, 0, 0], Radius=0.1, NumberOfPoints=7)
    assert len(lines(tracer)) == 14


@pytest.mark.ranks
@pytest.mark.parametrize(
    ("reader", "tracer", "words"),
    [
        ({}, {"Vectors": ["POINTS", "wind"]}, 'no vector "wind"'),
        ({}, {"SampleArrays": ["salt"]}, 'no variable "salt"'),
        ({}, {"InitialStepLength": 0}, "InitialStepLength is 0"),
        ({}, {"MaximumTime": -1}, "MaximumTime is -1"),
        ({}, {"RecordEvery": 0}, "RecordEvery is 0"),
        ({}, {"Periodic": [1, 0, 0], "Periods": [1, 0, 0]}, "The period along x is 1"),
        ({"MemoryBudget": 1, "BlockSize": 64, "Loading": "On Demand"}, {}, "Raise MemoryBudget"),
    ],
)
def test_bad_settings_get_an_error_and_no_lines(abc, messages, reader, tracer, words):
    assert lines(trace(read(abc, **reader), [3, 3, 3], **tracer)) == []
    assert words in messages()


def test_a_file_with_no_vector_says_how_to_make_one(tmp_path, messages):
    path = files.write(tmp_path / "f.nc", {name: ("y x", np.ones((3, 3))) for name in ("p", "q")})
    reader = read(path)
    tracer = trace(reader, [0, 0, 0], MaximumTime=1)
    assert (
        "found no vector. Set the reader's VectorComponents to two or three of: p, q" in messages()
    )
    reader.VectorComponents = ["p", "q"]
    assert_allclose(ends(tracer), [[1, 1, 0]])


def test_a_filter_in_between_is_not_silently_passed_over(rotation):
    doubled = simple.Calculator(
        Input=read(rotation), Function="2*Vectors", ResultArrayName="Vectors"
    )
    assert_allclose(ends(trace(doubled, [1, 0, 0], MaximumTime=np.pi / 4)), [[0, 1, 0]], atol=1e-5)


@pytest.mark.ranks
def test_progress_shows_and_one_rank_can_abort_an_endless_trace(rotation, messages):
    tracer = trace(
        read(rotation), [[0, 0, 0]] + [[1, 0, 0]] * 9, Record="End Points", **by_time(0.01, 1)
    )
    algorithm, shares = tracer.GetClientSideObject(), []

    def watch(*_):
        shares.append(algorithm.GetProgress())
        if 0 < shares[-1] < 1:
            algorithm.SetAbortExecute(1)

    observer = algorithm.AddObserver("ProgressEvent", watch)
    assign(tracer, MaximumTime=0, MaximumSteps=2**31 - 1)
    assert lines(tracer) == []
    assert 0.1 in shares
    assert "Stopped on request" in messages()
    algorithm.RemoveObserver(observer)
    tracer.MaximumTime = 1
    assert len(lines(tracer)) == 10
