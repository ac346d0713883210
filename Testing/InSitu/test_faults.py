"""Mistakes, failed writes and full buffers."""

import os
import time
from pathlib import Path

import netCDF4
import numpy as np
import pytest

import simulation as api
from simulation import CELLS, WORLD, Failure, Simulation

HISTOGRAM = {"type": "histogram", "field": "f", "output": "h.csv"}
START = '[[analysis]]\ntype = "histogram"\nfield = "f"\n'
WHOLE = START + 'output = "h.csv"\n'


def show(simulation, step, size=4):
    part = simulation.block((0, 0, 2 * simulation.comm.rank), (size, size, 2))
    simulation.field(part, "f", np.full((2, size, size), float(step)))


def failure_of(call, *arguments):
    try:
        call(*arguments)
    except Failure as failure:
        return failure.status, str(failure)
    return None


SETTINGS = {
    'mode = "fast"': ":1: mode is",
    "\ncolour = 1": ":2: colour is not a known key",
    "[staging]\nbuffer_mib = 0": ":2: buffer_mib",
    "[staging]\nranks = 1\nranks_per_node = 1": ":2: ranks and ranks_per_node",
    f'mode = "staged"\n[staging]\nranks = {WORLD.size}\n{WHOLE}': ":3: ranks is",
    '[analysis]\ntype = "write"': ":1: analysis must be a list",
    '[[analysis]]\ntyp = "write"': ":1: type is missing",
    START: ":1: output is missing",
    START + 'ouptut = "h.csv"': ":4: ouptut is not a known key",
    START + 'output = "h.png"': ":4: output is",
    START + 'output = "settings.toml/h.csv"': "output: cannot write in",
    WHOLE + "bins = 2.5": ":5: bins is 2.5",
    WHOLE + "every = 0": ":5: every is 0",
    WHOLE + "range = [1]": ":5: range is",
    WHOLE + "bins 3": ":5: this is not TOML: bins 3",
    WHOLE + WHOLE: ":8: output is that of the analysis at settings.toml:1",
    '[[analysis]]\ntype = "catalyst"\nscript = "none.py"': ":3: script is",
    '[[analysis]]\ntype = "statistics"\noutput = "s.nc"\nperiod = "Year"': ":4: period needs dates",
}


def test_a_mistake_in_the_settings_is_told_with_its_key_and_line(inline):
    for text, message in SETTINGS.items():
        status, said = failure_of(Simulation, inline.write(text))
        assert (status, said[:14]) == (api.BAD_SETTINGS, "settings.toml:")
        assert message in said
        assert api.LIBRARY.sluice_end_step() == api.BAD_CALL
    assert "none.toml: cannot open" in failure_of(Simulation, "none.toml")[1]


def test_a_mistake_on_one_rank_refuses_the_step_on_all_and_the_next_is_taken(job):
    values = np.zeros((2, 4, 4))
    points, cell = np.zeros((3, 3)), np.array([[0, 1, 3]])
    mistakes = {
        "There is no part 5": lambda s: s.field(5, "g", values),
        "is 4 long along x, and 3 cells": lambda s: s.field(0, "g", values, CELLS),
        "has it already": lambda s: s.field(0, "f", values),
        'do not all have the field "g"': lambda s: s.field(0, "g", values),
        'do not all have the field "f"': lambda s: s.block((9, 0, 0), (2, 2, 2)),
        "spacing along y is 0": lambda s: s.block((9, 0, 0), (2, 2, 2), (1, 0, 1)),
        "The origin is the whole grid's": lambda s: s.block((9, 0, 0), (2, 2, 2), origin=(9, 0, 0)),
        "need a refinement": lambda s: s.block((9, 0, 0), (2, 2, 2), level=1),
        "must ascend": lambda s: s.block((9, 0, 0), (2, 2, 2), coordinates=[np.ones(2)]),
        "all curvilinear blocks or all cells": lambda s: s.cells(points, cell, shape=5),
        "has the shape 99": lambda s: s.cells(points, cell, shape=99),
    }

    def solver(simulation):
        for step, (message, mistake) in enumerate(mistakes.items()):
            simulation.begin(step)
            show(simulation, step)
            if simulation.comm.rank == simulation.comm.size - 1:
                failure_of(mistake, simulation)
            status, said = failure_of(simulation.end)
            assert (status, message in said) == (api.BAD_CALL, True), said
        simulation.begin(20)
        simulation.cells(points, cell, shape=5)
        assert "names the point 3" in failure_of(simulation.end)[1]
        simulation.begin(simulation.comm.rank)
        assert "is at step 1, and another at 0" in failure_of(simulation.end)[1]
        assert "No step is open" in failure_of(simulation.end)[1]
        simulation.begin(99)
        show(simulation, 99)
        simulation.end()

    job.run([HISTOGRAM], solver)
    assert {row["step"] for row in job.table("h.csv")} == {"99"}


def test_a_failing_analysis_is_switched_off_and_the_others_go_on(job, capfd):
    def solver(simulation):
        for step in range(3):
            simulation.begin(step)
            show(simulation, step, 4 + step)
            simulation.end()

    failing = [
        HISTOGRAM | {"field": "g", "output": "g.csv"},
        {"type": "statistics", "output": "s.nc"},
        {"type": "ftle", "field": "f", "window": 2, "output": "f.nc"},
    ]
    job.run([*failing, HISTOGRAM], solver)
    records = job.summary()["analyses"]
    assert [record["runs"] for record in records] == [0, 1, 0, 3]
    assert 'histogram failed at step 0: The step has no field "g"' in records[0]["error"]
    assert "statistics failed at step 1: The mesh" in records[1]["error"]
    assert WORLD.allreduce(capfd.readouterr().err.count("It is switched off")) == 3
    assert sorted(os.listdir()) == ["h.csv", "s.nc.checkpoints", "settings.toml", "summary.json"]


def test_a_failed_write_is_returned_and_the_next_is_tried(job):
    # A folder cannot be replaced by a file.
    Path("out_000001.nc").mkdir(exist_ok=True)
    told = []

    def solver(simulation):
        def attempt(step):
            told.append(failure_of(simulation.begin, step))
            show(simulation, step)
            told.append(failure_of(simulation.end))

        for step in range(3):
            attempt(step)
        # A stager writes in order, so its receipt for the step before has left by then.
        while not Path("out_000002.nc").exists():
            time.sleep(0.01)
        attempt(3)
        (failure,) = filter(None, told)
        assert failure[0] == api.WRITE_FAILED
        assert "out_000001.nc: cannot make the file" in failure[1]

    status, said = failure_of(job.run, [{"type": "write", "output": "out.nc"}], solver)
    assert (status, "write failed at step 1" in said) == (api.WRITE_FAILED, True)
    WORLD.Barrier()
    assert sorted(path.name for path in Path().glob("out*")) == [f"out_{i:06}.nc" for i in range(4)]


@pytest.mark.parametrize("when_full", ["wait", "skip"])
def test_a_full_buffer_waits_or_skips_and_no_checkpoint_is_dropped(staged, when_full):
    # The stagers stop at this pipe, where they look for the rows of an earlier run.
    if WORLD.rank == 0:
        os.mkfifo("h.csv")

    def solver(simulation):
        for step in range(12):
            if step == (2 if when_full == "wait" else 6) and simulation.comm.rank == 0:
                Path("h.csv").write_text("")
            simulation.begin(step)
            show(simulation, step, 127)
            simulation.end()

    # Each rank's step takes a quarter of a MiB, so there is room for two.
    top = f'staging.buffer_mib = {0.6 * staged.simulating}\nstaging.when_full = "{when_full}"'
    staged.run([HISTOGRAM, {"type": "write", "output": "out.nc", "every": 6}], solver, top)
    summary, steps = staged.summary(), {int(row["step"]) for row in staged.table("h.csv")}
    assert len(steps) + summary["skipped_steps"] == 12 == summary["steps"]
    assert summary["analyses"][0]["skipped"] == summary["skipped_steps"]
    assert len(steps) == 12 if when_full == "wait" else steps & set(range(6)) == {0, 1}
    assert summary["buffer_bytes"] <= 0.6 * staged.simulating * 2**20
    for step in (0, 6):
        with netCDF4.Dataset(f"out_{step:06}.nc") as data:
            assert np.all(data["f"][:].filled(-1) == step)


def test_a_node_sends_each_stager_one_run_of_only_the_fields_that_are_due(staged, capfd):
    def solver(simulation):
        simulation.begin(0)
        show(simulation, 0, 127)
        simulation.field(0, "unused", np.zeros((2, 127, 127)))
        simulation.end()

    staged.run([HISTOGRAM], solver, "staging.buffer_mib = 0.01")
    summary, sends = staged.summary(), "messages" in staged.mode
    assert 1 <= summary["staged_bytes"] / (staged.simulating * 2 * 127**2 * 8) < 1.3
    assert summary["sent_bytes"] == summary["staged_bytes"] * sends
    assert summary["transfers"] == (WORLD.size - staged.simulating) * sends
    assert WORLD.allreduce(capfd.readouterr().err.count("larger than buffer_mib")) == 1


def test_more_stagers_than_work_and_no_paraview(inline):
    def solver(simulation):
        simulation.begin(0)
        show(simulation, 3)
        simulation.end()

    analyses = [HISTOGRAM, {"type": "write", "output": "out.nc"}]
    inline.run(analyses, solver, f'mode = "staged"\nstaging.ranks = {WORLD.size - 1}')
    assert sum(int(row["count"]) for row in inline.table("h.csv")) == 32
    assert "libvtk" not in Path("/proc/self/maps").read_text()
