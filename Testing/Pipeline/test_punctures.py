"""Poincaré sections."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import files
from Data import flows
from outputs import OUT_OF_TIME, RK4, by_time, follow, lines, read, trace

LONG = {"Record": "Punctures", "MaximumSteps": 10**6}


def points_of(found, seed=0):
    return np.array([line.points[0] for line in found if line.seed == seed]).reshape(-1, 3)


@pytest.mark.ranks
def test_a_tokamak_s_punctures_give_its_safety_factor(tmp_path):
    across = np.linspace(-1, 1, 129)
    path = flows.write_flow(
        tmp_path / "f.nc", flows.torus, across, across, np.linspace(-0.3, 0.3, 61)
    )
    radii = [0.05, 0.12, 0.2]
    seeds = [[flows.TORUS_RADIUS + radius, 0, 0] for radius in radii]
    found = lines(trace(read(path), seeds, MaximumTime=20.5 * 2 * np.pi, **LONG))
    for seed, radius in enumerate(radii):
        x, y, z = points_of(found, seed).T
        assert len(x) == 20
        assert np.abs(y).max() < 1e-12
        assert_allclose(np.hypot(x - flows.TORUS_RADIUS, z), radius, rtol=2e-3)
        poloidal = np.diff(np.angle(x - flows.TORUS_RADIUS + 1j * z), prepend=0) % (2 * np.pi)
        assert 2 * np.pi / poloidal.mean() == pytest.approx(1.1 + 20 * radius**2, rel=3e-3)


def test_a_puncture_is_as_accurate_as_the_integrator(rotation):
    # Steps of 0.1 radians: a straight line between two would miss the circle by 1e-3.
    settings = by_time(0.1, 7) | {"Record": "Punctures", "PunctureOrigin": [0, 0.5, 0]}
    found = lines(trace(read(rotation), [1, 0, 0], **settings))
    assert_allclose(points_of(found), [[0.75**0.5, 0.5, 0]] * 2, atol=1e-6)
    assert_allclose(
        [line.IntegrationTime[0] for line in found], np.pi / 6 + np.array([0, 2 * np.pi]), atol=1e-5
    )
    assert found[0].reason == OUT_OF_TIME


@pytest.mark.parametrize(
    ("way", "direction", "xs"),
    [
        ("Along Normal", "FORWARD", [1, 1]),
        ("Along Normal", "BACKWARD", [1, 1]),
        ("Against Normal", "FORWARD", [-1, -1]),
        ("Both", "FORWARD", [-1, 1, -1, 1]),
    ],
)
def test_the_vector_s_direction_picks_the_side(rotation, way, direction, xs):
    settings = {"PunctureDirection": way, "IntegrationDirection": direction, "MaximumTime": 13}
    found = lines(trace(read(rotation), [[1, 0, 0], [0, 0, 1]], **settings, **LONG))
    assert_allclose([line.points[0, 0] for line in found], xs, atol=1e-5)


def test_a_section_repeats_along_a_periodic_axis(tmp_path, messages):
    axis = np.linspace(0, 1, 5)
    reader = read(files.plane(tmp_path / "f.nc", lambda x, y: (0.01, 1), axis, axis))
    settings = LONG | {"Periodic": [0, 1, 0], "Periods": [0, 1, 0], "MaximumTime": 3}
    found = lines(trace(reader, [0, 0.3, 0], **settings))
    assert_allclose(points_of(found), [[x, 0, 0] for x in (0.007, 0.017, 0.027)], atol=1e-12)
    assert lines(trace(reader, [0, 0.3, 0], PunctureNormal=[1, 1, 0], **settings)) == []
    assert "y is periodic" in messages()
    assert lines(trace(reader, [0, 0.3, 0], PunctureNormal=[0, 0, 0], **settings)) == []
    assert "the normal not zero" in messages()


@pytest.mark.parametrize("steps", [{}, {"TimeStep": 0.01, "IntegratorType": RK4}])
def test_pathlines_puncture_too(tmp_path, steps):
    axis = np.linspace(-2, 2, 9)
    path = files.unsteady(tmp_path / "f.nc", lambda t, x, y: (-t * y, t * x), range(7), axis, axis)
    found = lines(follow(read(path), [1, 0, 0], Record="Punctures", **steps))
    assert_allclose([line.Time[0] for line in found], np.sqrt([4 * np.pi, 8 * np.pi]), atol=1e-5)
    assert_allclose(points_of(found), [[1, 0, 0]] * 2, atol=1e-5)
