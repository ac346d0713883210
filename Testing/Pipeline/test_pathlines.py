"""Pathlines against formulas, and what the path tracer refuses."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from paraview import simple

import files
import sluice
from files import LATITUDE, LONGITUDE, METRES_PER_DEGREE, SPEED
from outputs import (
    INVALID,
    OUT_OF_DOMAIN,
    OUT_OF_TIME,
    RK2,
    RK4,
    date,
    digest,
    ends,
    follow,
    lines,
    read,
    times,
)

AXIS = np.linspace(-2, 2, 21)
SEEDS = np.array([[1, 0, 0], [0.3, -1.2, 0], [-0.05, 0.02, 0]])
DAYS = {"units": "days since 2000-01-01"}


@pytest.fixture(scope="module")
def spin_up(tmp_path_factory):
    """A rotation at t radians per unit of time: linear in space and time, and at rest at first."""
    path = tmp_path_factory.mktemp("data") / "spin_up.nc"
    return files.unsteady(path, lambda t, x, y: (-t * y, t * x), [0, 0.5, 1.5, 2, 3], AXIS, AXIS)


def spun(seed, start, time):
    turn = (seed[0] + 1j * seed[1]) * np.exp(0.5j * (np.asarray(time) ** 2 - start**2))
    return np.stack([turn.real, turn.imag, 0 * turn.real], axis=-1)


@pytest.mark.ranks
@pytest.mark.parametrize(("start", "end"), [(0, 3), (3, 0), (0.7, 2.2), (1.9, 0.5)])
def test_a_rotation_that_speeds_up_is_followed_forward_and_backward(spin_up, start, end):
    found = lines(follow(read(spin_up), SEEDS, StartTime=start, EndTime=end, SampleArrays=["u"]))
    assert [line.reason for line in found] == [OUT_OF_TIME] * 3
    for seed, line in zip(SEEDS, found, strict=True):
        assert (line.Time[0], line.Time[-1]) == (start, end)
        assert_allclose(line.IntegrationTime, line.Time - start, atol=1e-14)
        assert_allclose(line.points, spun(seed, start, line.Time), atol=2e-6)
        assert_allclose(line.u, -line.Time * line.points[:, 1], atol=1e-13)
        assert_allclose(line.Vectors[:, 1], line.Time * line.points[:, 0], atol=1e-13)


@pytest.mark.parametrize(("integrator", "order"), [(RK2, 2), (RK4, 4)])
def test_the_error_falls_with_the_order_of_the_method(spin_up, integrator, order):
    def error(step):
        tracer = follow(read(spin_up), SEEDS[0], TimeStep=step, IntegratorType=integrator)
        return np.linalg.norm(ends(tracer) - spun(SEEDS[0], 0, 3))

    assert np.log2(error(0.05) / error(0.025)) == pytest.approx(order, abs=0.1)


@pytest.mark.parametrize("integrator", ["Runge-Kutta 4-5", RK4])
def test_two_radians_per_data_step_keep_the_radius(tmp_path, integrator):
    path = files.unsteady(tmp_path / "f.nc", lambda t, x, y: (-2 * y, 2 * x), range(6), AXIS, AXIS)
    (line,) = lines(follow(read(path), [1, 0, 0], IntegratorType=integrator))
    assert_allclose(np.hypot(*line.points[:, :2].T), 1, atol=1e-5)
    assert_allclose(line.points[-1], [np.cos(10), np.sin(10), 0], atol=1e-5)


@pytest.mark.parametrize(("every", "kept"), [(1, [0, 0.7, 1.4, 2.1, 2.8, 3]), (3, [0, 2.1, 3])])
def test_points_lie_a_time_step_apart_whatever_the_steps_of_the_data(spin_up, every, kept):
    (line,) = lines(follow(read(spin_up), SEEDS[2], TimeStep=0.7, RecordEvery=every))
    assert_allclose(line.Time, kept)
    assert_allclose(line.points, spun(SEEDS[2], 0, line.Time), atol=1e-3)


@pytest.mark.ranks
def test_seeds_are_released_again_at_steps_of_the_data(spin_up):
    tracer = follow(read(spin_up), SEEDS[:2], StartTime=0.2, ReleaseEvery=2, TimeStep=0.01)
    found = lines(tracer)
    assert [(line.seed, line.release) for line in found] == [(0, 0.2), (0, 1.5), (1, 0.2), (1, 1.5)]
    for line in found:
        assert line.IntegrationTime[0] == 0
        assert_allclose(line.points, spun(SEEDS[line.seed], line.release, line.Time), atol=1e-9)


@pytest.mark.ranks
def test_particles_go_on_from_the_last_frame_and_do_not_depend_on_it(spin_up):
    settings = {"Record": "Particles", "ReleaseEvery": 3, "TimeStep": 0.01}
    playing = follow(read(spin_up), SEEDS, **settings)
    assert times(playing) == [0, 0.5, 1.5, 2, 3]
    for time in (0, 0.5, 0.777, 1.5, 2, 3, 0.5):
        found = lines(playing, time)
        releases = [0, 2] if time >= 2 else [0]
        exact = [spun(seed, release, time) for seed in SEEDS for release in releases]
        assert_allclose([line.points[0] for line in found], exact, atol=1e-9)
        assert digest(found) == digest(lines(follow(read(spin_up), SEEDS, **settings), time))
        if time == 2:
            assert sluice.report(playing)["steps"] == 3 * 50
    playing.StartTime = 1.5
    assert lines(playing, 0.5) == []
    assert_allclose(ends(playing, 2), spun(SEEDS.T, 1.5, 2), atol=1e-9)


def test_lines_are_not_traced_again_for_each_frame(spin_up):
    tracer = follow(read(spin_up), SEEDS)
    tracer.UpdatePipeline(0)
    made = tracer.GetClientSideObject().GetOutputDataObject(0).GetMTime()
    tracer.UpdatePipeline(2)
    assert tracer.GetClientSideObject().GetOutputDataObject(0).GetMTime() == made


def eastward(path, time, steps=(0, 5, 10)):
    x, y = np.arange(0, 360, 5.0), np.arange(-85, 86, 5.0)
    more = {"time": time, "units": SPEED, "axis_attributes": (LONGITUDE, LATITUDE)}
    return files.unsteady(path, lambda t, x, y: (1, 0), steps, x, y, **more)


def test_a_metre_per_second_covers_twice_the_degrees_at_60_north_and_crosses_the_seam(tmp_path):
    reader = read(eastward(tmp_path / "f.nc", DAYS))
    found = lines(follow(reader, [[350, 0, 0], [350, 60, 0]], TimeStep=3600))
    moved = 864_000 / METRES_PER_DEGREE
    assert [line.seed for line in found] == [0, 1, 1]
    assert_allclose(found[0].points[-1], [350 + moved, 0, 0])
    assert_allclose(found[2].points[-1], [2 * moved - 10, 60, 0])
    assert (found[0].IntegrationTime[1], found[0].Time[-1]) == (3600, 10)
    assert date(follow(reader, [0, 0, 0], Record="Particles"), 5) == "2000-01-06T00:00:00"


@pytest.mark.parametrize(
    ("time", "unit", "seconds", "warning"),
    [
        ({"units": "hours"}, "", 7200, ""),
        ({"units": "months since 2001-01-01"}, "", 59 * 86400, ""),
        ({"units": "months since 2001-01-01", "calendar": "360_day"}, "", 60 * 86400, ""),
        ({}, "", 2, "Taking them to be seconds"),
        ({}, "6 hours", 43200, ""),
    ],
)
def test_durations_follow_the_unit_of_the_times(tmp_path, messages, time, unit, seconds, warning):
    reader = read(eastward(tmp_path / "f.nc", time, (0, 1, 2)))
    assert_allclose(
        ends(follow(reader, [0, 0, 0], TimeUnit=unit)), [[seconds / METRES_PER_DEGREE, 0, 0]]
    )
    said = messages()
    assert warning in said if warning else not said


def test_particles_that_leave_beach_or_stall_are_counted(tmp_path, messages):
    def flow(t, x, y):
        return np.where((y > 1) & (x > 0.5), np.nan, np.where(y < -1, 0, 1)), 0

    path = files.unsteady(tmp_path / "f.nc", flow, range(4), AXIS, AXIS)
    seeds = [[0, 0, 0], [0, 1.5, 0], [0, -1.5, 0], [-1.5, 0, 0], [9, 0, 0], [1, 1.5, 0]]
    tracer = follow(read(path), seeds, Record="End Points")
    found = lines(tracer)
    assert [line.reason for line in found] == [OUT_OF_DOMAIN, INVALID, OUT_OF_TIME, OUT_OF_TIME]
    assert_allclose([line.points[0, 0] for line in found], [2, 0.4, 0, 1.5], atol=0.003)
    assert "2 of 6 seeds gave no line: 1 outside the domain, 1 on invalid" in messages()
    report = sluice.report(tracer)
    counts = ["ended_out_of_domain", "ended_invalid", "ended_out_of_time", "stalled"]
    assert [report[name] for name in counts] == [1, 1, 2, 1]


def test_a_line_reaches_the_last_step_before_an_invalid_one(tmp_path):
    path = files.unsteady(
        tmp_path / "f.nc", lambda t, x, y: (np.where(t == 2, np.nan, 1), 0), range(4), AXIS, AXIS
    )
    (line,) = lines(follow(read(path), [-1, 0, 0], TimeStep=0.25))
    assert (line.reason, line.Time[-1]) == (INVALID, 1)


def test_a_flow_with_no_time_is_steady(rotation, messages):
    reader = read(rotation)
    assert_allclose(ends(follow(reader, [1, 0, 0], EndTime=-np.pi / 2)), [[0, -1, 0]], atol=1e-6)
    assert lines(follow(reader, [1, 0, 0])) == []
    assert "set EndTime" in messages()


@pytest.mark.ranks
@pytest.mark.parametrize("storage", [{}, {"zlib": True, "chunksizes": (7, 30, 50)}])
def test_both_ways_of_loading_give_the_same_paths_and_read_each_byte_once(tmp_path, storage):
    def flow(t, x, y):
        return np.sin(y + t), np.cos(x - t)

    axis = np.linspace(0, 2 * np.pi, 60, endpoint=False)
    form = {"form": "NETCDF4"} if storage else {}
    path = files.unsteady(tmp_path / "f.nc", flow, np.arange(20) / 4, axis, axis, **form, **storage)
    seeds = np.random.default_rng(0).uniform(0, 6, (300, 3))
    digests = set()
    for fetching in ("On Demand", "Collective"):
        reader = read(path, BlockSize=16, DiskCache="Off")
        tracer = follow(reader, seeds, Periodic=[1, 1, 0], Periods=[2 * np.pi] * 3, RecordEvery=9)
        tracer.Fetching = fetching
        digests.add(digest(lines(tracer)))
    assert len(digests) == 1
    assert sluice.report(tracer)["source_bytes"] < 2 * path.stat().st_size


def test_a_changed_file_is_read_anew(tmp_path):
    for step in range(3):
        files.unsteady(tmp_path / f"{step}.nc", lambda t, x, y: (0.5, 0), [step], AXIS, AXIS)
    tracer = follow(read(tmp_path), [0, 0, 0])
    assert_allclose(ends(tracer), [[1, 0, 0]])
    files.unsteady(tmp_path / "2.nc", lambda t, x, y: (1.5, 0), [2], AXIS, AXIS)
    tracer.TimeStep = 0.5
    assert_allclose(ends(tracer), [[1.5, 0, 0]])


def test_seeds_are_those_of_the_start_time(spin_up):
    reader = read(spin_up)
    seeds = simple.SluiceContour(Input=reader, ContourBy=["POINTS", "u"], Isosurfaces=[1.05])
    tracer = simple.SluicePathTracer(Input=reader, SeedSource=seeds, StartTime=1.5, EndTime=1.51)
    starts = np.array([line.points[0] for line in lines(tracer, 3) if abs(line.points[0, 0]) < 1.9])
    assert_allclose(starts[:, 1], -0.7, atol=1e-6)
    assert_array_equal(np.round(sorted(starts[:, 0]), 5), np.round(AXIS[1:-1], 5))


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        (
            {"EndTime": 3.1},
            "spin_up.nc: EndTime is 3.1, outside the data. Its times run from 0 to 3",
        ),
        ({"StartTime": -1}, "StartTime is -1, outside the data"),
        ({"StartTime": 2, "EndTime": 2}, "both 2"),
        ({"TimeStep": -1}, "TimeStep is -1"),
        ({"TimeUnit": "metres"}, 'TimeUnit is "metres"'),
        ({"SampleArrays": ["T"]}, 'no variable "T"'),
    ],
)
def test_bad_settings_are_named(spin_up, messages, settings, message):
    assert lines(follow(read(spin_up), SEEDS, **settings)) == []
    assert message in messages()


def test_one_step_is_traced_only_as_a_steady_flow(spin_up, messages):
    reader = read(spin_up, TimeRange=[1, 1.6])
    assert lines(follow(reader, SEEDS)) == []
    assert "takes two or more" in messages()
    assert_allclose(ends(follow(reader, [1, 0, 0], EndTime=1.5 + np.pi)), [[0, -1, 0]], atol=1e-5)
    assert "Taking its flow to be steady" in messages()


def test_times_that_a_filter_has_shifted_keep_their_unit_with_a_warning(tmp_path, messages):
    shifted = simple.TemporalShiftScale(Input=read(eastward(tmp_path / "f.nc", DAYS)), PostShift=9)
    assert_allclose(ends(follow(shifted, [0, 0, 0])), [[864_000 / METRES_PER_DEGREE, 0, 0]])
    assert "Taking them to be in days still" in messages()
