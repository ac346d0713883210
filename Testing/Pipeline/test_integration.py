"""Lines against formulas, and against ParaView's own tracer."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from paraview import simple

import files
import sluice
from Data import flows
from outputs import RANKS, RK2, RK4, RK45, by_time, ends, lines, read, seed_source, trace

SEEDS = np.random.default_rng(0).uniform(2.5, 3.8, (12, 3))


def abc_path(points, duration, steps=2000):
    """RK4 on the formula itself, with no grid."""
    h = duration / steps
    for _ in range(steps):
        slopes = [0]
        for reach in (0, 0.5, 0.5, 1):
            slopes.append(np.transpose(flows.abc(*(points + reach * h * slopes[-1]).T)))
        points = points + h / 6 * (slopes[1] + 2 * slopes[2] + 2 * slopes[3] + slopes[4])
    return points


@pytest.mark.parametrize(("integrator", "order"), [(RK2, 2), (RK4, 4), (RK45, 5)])
@pytest.mark.parametrize("unit", ["Time", "Length"])
def test_each_integrator_shows_its_order(rotation, integrator, order, unit):
    reader, errors = read(rotation), []
    for step in (0.05, 0.025):
        limit = {"MaximumTime" if unit == "Time" else "MaximumStreamlineLength": 3}
        tracer = trace(
            reader,
            [1, 0, 0],
            IntegratorType=integrator,
            IntegrationStepUnit=unit,
            InitialStepLength=step,
            MaximumError=0,
            **limit,
        )
        errors.append(np.linalg.norm(ends(tracer)[0] - [np.cos(3), np.sin(3), 0]))
    assert np.log2(errors[0] / errors[1]) == pytest.approx(order, abs=0.3)


def test_adaptive_steps_buy_accuracy_as_asked(rotation):
    reader, counts = read(rotation), []
    for error in (1e-5, 1e-10):
        limits = {"MaximumError": error, "MinimumStepLength": 1e-4, "MaximumStepLength": 2}
        (line,) = lines(trace(reader, [1, 0, 0], **by_time(2, 20, RK45), **limits))
        counts.append(len(line.points))
        assert np.linalg.norm(line.points[-1] - [np.cos(20), np.sin(20), 0]) < error * counts[-1]
    assert counts[1] / counts[0] == pytest.approx(10, rel=0.3)  # (1e5) ** (1 / 5)


@pytest.mark.parametrize("unit", ["Time", "Length", "Cell Length"])
def test_time_and_vector_belong_to_each_point_in_both_directions(rotation, unit):
    tracer = trace(
        read(rotation),
        [1.5, 0, 1],
        IntegrationDirection="BOTH",
        IntegrationStepUnit=unit,
        MaximumTime=2,
        MaximumError=1e-9,
    )
    for line, sign in zip(lines(tracer), (1, -1), strict=True):
        t = line.IntegrationTime
        assert (t[0], t[-1]) == (0, 2 * sign)
        assert_allclose(line.points.T, [1.5 * np.cos(t), 1.5 * np.sin(t), 1 + 0 * t], atol=1e-6)
        assert_allclose(line.Vectors.T, flows.rotation(*line.points.T), atol=1e-12)


@pytest.mark.parametrize("stretch", [0, 0.3])
def test_abc_paths_converge_to_the_formula_with_the_square_of_the_spacing(tmp_path, stretch):
    errors = []
    for count in (33, 65):
        axis = np.linspace(0, 2 * np.pi, count)
        axis += stretch * np.sin(axis)
        path = flows.write_flow(tmp_path / f"{count}.nc", flows.abc, axis, axis, axis)
        errors.append(
            np.abs(
                ends(trace(read(path), SEEDS, **by_time(0.01, 0.8))) - abc_path(SEEDS, 0.8)
            ).max()
        )
    assert errors[1] < 0.01
    assert errors[0] / errors[1] == pytest.approx(4, rel=0.2)


@pytest.mark.parametrize(("integrator", "tolerance"), [(RK2, 1e-4), (RK4, 1e-5), (RK45, 1e-3)])
@pytest.mark.parametrize("direction", ["FORWARD", "BACKWARD"])
@pytest.mark.parametrize(("unit", "step"), [("Length", 0.03), ("Cell Length", 0.2)])
@pytest.mark.skipif(RANKS > 1, reason="ParaView cuts lines between ranks")
def test_lines_agree_with_the_stock_tracer(abc, integrator, tolerance, direction, unit, step):
    shared = {
        "IntegratorType": integrator,
        "IntegrationDirection": direction,
        "IntegrationStepUnit": unit,
        "InitialStepLength": step,
        "MinimumStepLength": step / 100,
        "MaximumStepLength": step,
        "MaximumStreamlineLength": 2,
        "Vectors": ["POINTS", "Vectors"],
    }
    reader = read(abc)
    stock = simple.StreamTracerWithCustomSource(
        Input=reader, SeedSource=seed_source(SEEDS), **shared
    )
    for ours, theirs in zip(lines(trace(reader, SEEDS, **shared)), lines(stock), strict=True):
        if integrator == RK45:
            # Each adapts in its own way, so ParaView's points must lie on our line.
            start, along = ours.points[:-1], np.diff(ours.points, axis=0)
            offset = theirs.points[:-3, None] - start
            share = np.clip((offset * along).sum(-1) / (along**2).sum(-1), 0, 1)
            distance = np.linalg.norm(offset - share[..., None] * along, axis=-1)
            assert distance.min(axis=1).max() < tolerance
        else:
            assert ours.reason == theirs.reason
            assert_allclose(ours.points, theirs.points, atol=tolerance)
            assert_allclose(ours.Vectors, theirs.Vectors, atol=10 * tolerance)


@pytest.mark.parametrize("endpoint", [True, False])
def test_periodic_axes_wrap_whether_or_not_the_last_layer_repeats(tmp_path, endpoint):
    axis = np.linspace(0, 2 * np.pi, 64 + endpoint, endpoint=endpoint)
    path = flows.write_flow(tmp_path / "abc.nc", flows.abc, axis, axis, axis)
    seeds = SEEDS + 2.4
    tracer = trace(read(path), seeds, Periodic=[1, 1, 1], **by_time(0.01, 1.5))
    parts = lines(tracer)
    assert len(parts) > len(seeds)
    assert max(np.abs(np.diff(part.points, axis=0)).max(initial=0) for part in parts) < 0.05
    tracer.Record = "End Points"
    assert_allclose(ends(tracer), abc_path(seeds, 1.5) % (2 * np.pi), atol=0.03)


def test_vorticity_of_a_helix(tmp_path):
    axis = np.linspace(-2, 2, 9)
    path = flows.write_flow(
        tmp_path / "helix.nc", lambda x, y, z: (-y, x, 1 + 0 * z), axis, axis, axis
    )
    (line,) = lines(trace(read(path), [1, 0, -1], ComputeVorticity=1, **by_time(0.01, 2)))
    assert_allclose(line.Vorticity - [0, 0, 2], 0, atol=1e-12)
    assert_allclose(line.AngularVelocity, np.sqrt(2), rtol=1e-6)
    assert_allclose(line.Rotation, np.sqrt(2) * line.IntegrationTime, rtol=1e-6)


def test_sampled_arrays_are_interpolated_along_the_way(tmp_path):
    x = np.linspace(-2, 2, 9)
    extra = {"a": ("y x", 3 * x + x[:, None] * x), "b": ("y x", (x + 0 * x[:, None]).astype("f4"))}
    path = files.plane(tmp_path / "f.nc", lambda x, y: (-y, x), x, x, **extra)
    (line,) = lines(
        trace(
            read(path, PointArrays=["Vectors"]), [1, 0, 0], SampleArrays=["a", "b"], MaximumTime=6
        )
    )
    assert_allclose(line.a, line.points[:, 0] * (3 + line.points[:, 1]), atol=1e-12)
    assert_allclose(line.b, line.points[:, 0], atol=1e-12)


@pytest.mark.parametrize("steps", [20, 23])
def test_thinned_lines_and_end_points_are_points_of_the_whole_line(abc, steps):
    tracer = trace(read(abc), SEEDS[0], MaximumSteps=steps)
    (whole,) = lines(tracer)
    assert sluice.report(tracer)["steps"] == steps
    tracer.RecordEvery = 5
    assert_array_equal(lines(tracer)[0].points, whole.points[sorted({*range(0, steps, 5), steps})])
    tracer.Record = "End Points"
    assert_array_equal(lines(tracer)[0].points, whole.points[-1:])
