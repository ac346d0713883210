"""A simulation that is run again in the same folder continues or replaces its results."""

import os
import shutil
from pathlib import Path
from xml.etree import ElementTree

import netCDF4
import numpy as np
import pytest

import simulation as api
from files import stored, write
from simulation import POINTS, WORLD, Failure, Simulation, add_tetrahedra, add_tile, tiles

PLACES = np.arange(6.0 * 7 * 8).reshape(6, 7, 8)
HISTOGRAM = {"type": "histogram", "field": "f", "bins": 1, "output": "h.csv"}
MEAN = {"type": "statistics", "output": "s.nc", "compute_count": True}
DAYS = 'time_units = "days since 2001-01-01"'


def steps(numbers, value=float, time=float, counts=(3, 2, 1)):
    """A solver whose `f` is PLACES plus `value(step)`."""

    def solver(simulation):
        for step in numbers:
            simulation.begin(step, time(step))
            fields = {"f": PLACES + value(step)}
            for tile in simulation.mine(tiles(PLACES.shape, counts, 1)):
                add_tile(simulation, tile, POINTS, fields)
            simulation.end()

    return solver


def once(action):
    WORLD.Barrier()
    if WORLD.rank == 0:
        action()
    WORLD.Barrier()


def names(pattern):
    return sorted(str(path) for path in Path().glob(pattern))


def listed(path):
    return [float(each.get("timestep")) for each in ElementTree.parse(path).iter("DataSet")]


def require_statistics(path, values, weights=None):
    mean = np.average(values, weights=weights)
    spread = np.sqrt(np.average((np.array(values) - mean) ** 2, weights=weights))
    np.testing.assert_allclose(stored(path, "f_average"), PLACES + mean, rtol=1e-12)
    np.testing.assert_allclose(stored(path, "f_stddev"), spread, rtol=1e-10)
    np.testing.assert_array_equal(stored(path, "f_maximum"), PLACES + max(values))
    np.testing.assert_array_equal(stored(path, "f_count"), len(values))


def test_statistics_go_on_from_an_earlier_step_on_other_ranks_and_blocks(inline, job):
    analyses = [MEAN, MEAN | {"period": "Month", "output": "m.h5"}]
    inline.run(analyses, steps(range(50)), DAYS)
    job.run(analyses, steps(range(40, 60), counts=(1, 2, 3)), DAYS)
    require_statistics("s.nc", range(60))
    assert stored("s.nc", "f_average")[0, 0, 0] == pytest.approx(29.5)
    assert names("m_*") == ["m_000000.h5", "m_000031.h5", "m_000059.h5"]
    require_statistics("m_000031.h5", range(31, 59))
    assert stored("m_000031.h5", "time_bnds").tolist() == [31, 58]


@pytest.mark.parametrize("weighting", ["Auto", "Equal"])
@pytest.mark.parametrize("first", [0, 3, 4, 6])
def test_a_shorter_run_with_other_values_replaces_the_later_statistics(inline, weighting, first):
    whole = MEAN | {"weighting": weighting}
    analyses = [whole, whole | {"period_steps": 4, "output": "p{step}.nc"}]
    inline.run(analyses, steps(range(10)))
    inline.run(analyses, steps(range(first, 7), lambda step: 100 + step))
    values = [step + 100 * (step >= first) for step in range(7)]
    require_statistics("s.nc", values)
    assert names("p0*") == ["p000000.nc", "p000004.nc"]
    require_statistics("p000000.nc", values[:4])
    require_statistics("p000004.nc", values[4:])


def test_with_only_a_later_checkpoint_its_steps_must_be_repeated(inline):
    analyses = [MEAN | {"checkpoint_every": 100}]
    inline.run(analyses, steps(range(6)))
    for solver, reason in [
        (steps(range(3, 8), lambda step: -step), "differs at step 3"),
        (steps(range(3, 5)), "lacks step 5"),
    ]:
        with pytest.raises(Failure, match=f"s.nc: the statistics cannot go on.*{reason}"):
            inline.run(analyses, solver)
        require_statistics("s.nc", range(6))
    inline.run(analyses, steps(range(3, 8), counts=(1, 3, 2)))
    require_statistics("s.nc", range(8))


def test_statistics_that_cannot_go_on_are_refused_and_stay(inline):
    def require_refusal(reason, analysis=MEAN, solver=None):
        with pytest.raises(Failure, match=reason) as failure:
            inline.run([analysis], solver or steps([3]))
        assert failure.value.status == api.WRITE_FAILED
        require_statistics("s.nc", range(3))

    def on_cells(simulation):
        simulation.begin(3)
        add_tetrahedra(simulation)
        simulation.end()

    inline.run([MEAN], steps(range(3)))
    require_refusal("other statistics", MEAN | {"compute_sum": True})
    require_refusal("another mesh", solver=on_cells)
    checkpoint = Path("s.nc.checkpoints/000002")
    once(lambda: checkpoint.write_bytes(checkpoint.read_bytes()[:-1] + b"x"))
    require_refusal("000002: the checkpoint is damaged")
    once(lambda: shutil.rmtree("s.nc.checkpoints"))
    require_refusal("left no checkpoint")
    inline.run([MEAN | {"checkpoint_every": 0}], steps([3, 4]))
    require_statistics("s.nc", [3, 4])


def test_statistics_of_unstructured_cells_go_on(job):
    def cells(numbers):
        def solver(simulation):
            for step in numbers:
                simulation.begin(step)
                add_tetrahedra(simulation, step)
                simulation.end()

        return solver

    for name, runs in {"a": [range(4), range(2, 7)], "b": [range(7)]}.items():
        for numbers in runs:
            job.run([MEAN | {"output": f"{name}.pvd"}], cells(numbers))
    assert listed("a.pvd") == [3]
    assert len(names("a_steps/*.vtu")) == 1
    for path in names("a_steps/*"):
        assert Path(path).read_bytes() == Path("b" + path[1:]).read_bytes()


def test_uneven_steps_count_by_their_duration_and_a_gap_adds_none(inline):
    times = np.concatenate([np.arange(100) / 10, np.arange(10, 21)])
    sparse = MEAN | {"checkpoint_every": 50}
    analyses = [sparse, sparse | {"output": "equal.nc", "weighting": "Equal"}]
    for numbers in (range(102), range(102, len(times))):
        inline.run(analyses, steps(numbers, times.item, times.item))
    assert stored("s.nc", "f_average")[0, 0, 0] == pytest.approx(10)
    trapezoids = np.convolve(np.diff(times), [0.5, 0.5])
    require_statistics("s.nc", times, trapezoids)
    require_statistics("equal.nc", times)
    numbers = [0, 1, 2, 3, 50, 51, 52]
    inline.run([MEAN], steps(numbers))
    require_statistics("s.nc", numbers)


@pytest.mark.parametrize("direction", ["forward", "backward"])
def test_ftle_finishes_the_window_that_a_restart_falls_in(job, direction):
    y, x = np.mgrid[-7:8, -7:8] / 4
    analysis = {"type": "ftle", "field": "v", "window": 3, "direction": direction, "output": "f.nc"}
    analysis |= {"dimensions": [5, 5, 1], "bounds": [-0.3, 0.3, -0.3, 0.3, 0, 0]}

    def flow(numbers, rates):
        def solver(simulation):
            for step, rate in zip(numbers, rates, strict=True):
                simulation.begin(step, step / 4)
                block = {"origin": (-1.75, -1.75, 0), "spacing": (0.25, 0.25)}
                for tile in simulation.mine(tiles(x.shape, (2, 2), 1)):
                    add_tile(simulation, tile, POINTS, {"v": [rate * x, -rate * y]}, **block)
                simulation.end()

        return solver

    job.run([analysis], flow(range(7), [0.5] * 7))
    job.run([analysis], flow([3, 4], [1, 1.5]))
    first, second = (0, 2) if direction == "forward" else (2, 4)
    assert names("f_*") == [f"f_{first:06}.nc", f"f_{second:06}.nc"]
    np.testing.assert_allclose(stored(f"f_{first:06}.nc", "FTLE"), 0.5, rtol=1e-4)
    np.testing.assert_allclose(stored(f"f_{second:06}.nc", "FTLE"), 1, rtol=1e-4)


SERIES = [HISTOGRAM, *({"type": "write", "output": o} for o in ("a.nc", "b_{step}.h5", "c&.pvd"))]


def require_series(job, times):
    """`times` are by step."""
    rows = [(int(row["step"]), float(row["time"])) for row in job.table("h.csv")]
    assert rows == list(times.items())
    for name in ("a_{:06}.nc", "b_{:06}.h5"):
        assert names(f"{name[0]}_0*") == [name.format(step) for step in times]
        assert [stored(name.format(step), "time") for step in times] == list(times.values())
    assert listed("c&.pvd") == list(times.values())
    assert {int(name[:6]) for name in os.listdir("c&_steps")} == set(times)


def test_a_shorter_run_leaves_no_later_step_and_spares_other_files(job):
    once(lambda: write("a_200101.nc", {"time": ("time", [1.0])}))
    job.run(SERIES, steps(range(5)))
    job.run(SERIES, steps([2], time=lambda _: 2.5))
    require_series(job, {0: 0, 1: 1, 2: 2.5})
    # Now nothing is due.
    job.run([each | {"every": 2} for each in SERIES], steps([1]))
    require_series(job, {0: 0})
    assert Path("a_200101.nc").exists()


def test_a_run_that_counts_its_steps_anew_is_continued_by_its_times(inline):
    inline.run([*SERIES, MEAN], steps(range(3)))
    for start in (3, 4):
        inline.run([*SERIES, MEAN], steps(range(2), start.__add__, start.__add__))
    require_series(inline, {step: step for step in range(6)})
    require_statistics("s.nc", range(6))


def test_a_simulation_may_go_back_within_a_run(job):
    values = iter([0, 1, 50, 50, 50, 2, 3])
    job.run([*SERIES, MEAN], steps([0, 1, 2, 3, 4, 2, 3], lambda _: next(values)))
    require_series(job, {step: step for step in range(4)})
    require_statistics("s.nc", range(4))


def test_an_older_series_stays_while_the_new_run_has_written_nothing(inline):
    analyses = [{"type": "write", "output": "a.nc"}]
    inline.run(analyses, steps([1, 2]))
    once(Path("a_000000.nc").mkdir)
    with pytest.raises(Failure, match="cannot make the file"):
        inline.run(analyses, steps([0]))
    with netCDF4.Dataset("a_000002.nc") as data:
        assert data.step == 2


@pytest.mark.parametrize(
    ("analysis", "text"),
    [(HISTOGRAM, "name,age\nAda,36\n"), (SERIES[3], '<DataSet file="mine.vtu"/>\n')],
)
def test_a_file_that_is_something_else_is_refused_and_stays(job, analysis, text):
    path = Path(analysis["output"])
    once(lambda: path.write_text(text))
    with pytest.raises(Failure, match=f"{path}: the file is there") as failure:
        Simulation(job.write([analysis]))
    assert (failure.value.status, path.read_text()) == (api.BAD_SETTINGS, text)


@pytest.mark.parametrize("analysis", [HISTOGRAM, SERIES[1], MEAN])
def test_a_second_job_on_one_output_is_refused(inline, analysis):
    settings, second = inline.write([analysis]), WORLD.rank % 2
    half = WORLD.Split(second)
    if not second:
        simulation = Simulation(settings, half)
        steps([0])(simulation)
    WORLD.Barrier()
    if second:
        with pytest.raises(Failure, match=f"{analysis['output']}: another job is writing this"):
            Simulation(settings, half)
    WORLD.Barrier()
    if not second:
        steps([1])(simulation)
        simulation.finalize()
    WORLD.Barrier()
    assert inline.summary()["analyses"][0]["runs"] == 2
    assert not names(".*")
