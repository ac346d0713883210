"""All ranks of one job run these tests together, each as a rank of a simulation or a stager."""

import csv
import json
import os
from pathlib import Path

import pytest

from simulation import WORLD, simulate

# With 4 ranks that is 3 + 1, and with 6 it is 4 + 2.
STAGERS = 1 if WORLD.size < 6 else 2
MODES = {
    "inline": "",
    "in place": f'mode = "staged"\nstaging.ranks_per_node = {STAGERS}\n',
    "by messages": f'mode = "staged"\nstaging.ranks = {STAGERS}\nstaging.transport = "messages"\n',
}


def pytest_exception_interact(report):
    """The other ranks may be waiting for this one."""
    os.write(2, f"\nOn rank {WORLD.rank}, {report.nodeid}:\n{report.longreprtext}\n".encode())
    WORLD.Abort(1)


class Job:
    def __init__(self, mode):
        self.mode = mode
        self.staged = "staged" in mode
        self.simulating = WORLD.size - STAGERS * self.staged

    def write(self, analyses, top=""):
        """`analyses` are dicts, or the whole text."""
        text = analyses
        if not isinstance(analyses, str):
            text = f'summary = "summary.json"\n{self.mode}{top}\n'
            for analysis in analyses:
                lines = (f"{key} = {json.dumps(value)}\n" for key, value in analysis.items())
                text += "[[analysis]]\n" + "".join(lines)
        WORLD.Barrier()
        if WORLD.rank == 0:
            Path("settings.toml").write_text(text)
        return "settings.toml"

    def run(self, analyses, solver, top=""):
        return simulate(self.write(analyses, top), solver)

    @staticmethod
    def summary():
        return json.loads(Path("summary.json").read_text())

    @staticmethod
    def table(path):
        with open(path) as file:
            return list(csv.DictReader(file))


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(WORLD.bcast(tmp_path))
    yield
    WORLD.Barrier()


@pytest.fixture(params=MODES)
def job(request):
    return Job(MODES[request.param])


@pytest.fixture(params=list(MODES)[1:])
def staged(request):
    return Job(MODES[request.param])


@pytest.fixture
def inline():
    return Job("")
