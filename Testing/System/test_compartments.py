"""Whole jobs in time compartments: many rank counts, kills, frames and the cost model."""

import json
import os
import signal
import subprocess
import time
from xml.etree import ElementTree

import netCDF4
import numpy as np
import pytest
from matplotlib.image import imread

import files
import stock_files
from files import TCP

RUNS = [(4, {}, ["2"]), (5, TCP, ["stock"])]
MORE_RUNS = [(1, {}, ["2"]), (2, {}, ["7"]), (4, {}, ["7"]), (5, {}, ["7"]), (5, TCP, ["2", "7"])]


@pytest.mark.parametrize("runs", [RUNS, pytest.param(MORE_RUNS, marks=pytest.mark.full)])
def test_stock_filters_give_a_serial_runs_results(pvbatch, tmp_path, runs):
    files.wave_files(tmp_path / "in", 7, shape=(4, 6, 9))
    start = (
        f"from pathlib import Path\nimport compartment_job as job\nfolder = Path('{tmp_path}')\n"
    )
    for number, (ranks, network, labels) in enumerate(runs):
        (tmp_path / f"out{number}").mkdir()
        script = f"{start}print(job.save(folder, folder / 'out{number}', {labels}))"
        assert pvbatch(script, ranks, **network) == "saved"
    compared = pvbatch(f"{start}print(job.check(folder, list(folder.glob('out*'))))")
    assert int(compared) == sum(len(labels) for *_, labels in runs) * 3 * (9 + 6)


@pytest.mark.parametrize("name", ["out.pvd", "out.nc"])
def test_a_killed_job_resumes(pvbatch, tmp_path, name):
    files.wave_files(tmp_path / "in", 30)
    pause = "import time; time.sleep(0.15); output.ShallowCopy(inputs[0].VTKObject)"
    script = f"""
slow = simple.ProgrammableFilter(Input=read('{tmp_path}/in'), Script={pause!r})
print(json.dumps(sluice.save_series(slow, '{tmp_path / name}', 1, resume=True)))
"""
    job = tmp_path / "job.py"
    start = f"import sys; sys.path.append('{files.ROOT}/Testing')\nimport json, sluice\n"
    job.write_text(f"exec({start + 'from outputs import *' + script!r}, {{}})")
    journal = tmp_path / ("out_steps/journal" if name == "out.pvd" else "out.nc.journal.part")
    with subprocess.Popen(["pvbatch", job], stderr=subprocess.PIPE, text=True) as first:
        deadline = time.monotonic() + 60
        while time.monotonic() < deadline and first.poll() is None:
            if journal.exists() and np.count_nonzero(np.fromfile(journal, "u8")[3:]) >= 5:
                break
            time.sleep(0.01)
        first.send_signal(signal.SIGKILL)
        assert " left\n" in first.communicate(timeout=60)[1]
    assert not (tmp_path / "out.nc").exists()
    for entry in ElementTree.parse(tmp_path / name).iter("DataSet") if name == "out.pvd" else ():
        ElementTree.parse(tmp_path / entry.get("file"))
    report = json.loads(pvbatch(script, 3))
    assert report["steps_resumed"] >= 5
    assert 0 < report["steps"] == 30 - report["steps_resumed"]
    if name == "out.nc":
        with netCDF4.Dataset(tmp_path / name) as data:
            np.testing.assert_array_equal(data["T"][:], files.waves(30))
    else:
        assert len(list(ElementTree.parse(tmp_path / name).iter("DataSet"))) == 30


def test_a_python_error_on_one_rank_ends_all_with_that_error(run, tmp_path):
    files.wave_files(tmp_path / "in", 9)
    fail = "assert inputs[0].GetInformation().Get(output.DATA_TIME_STEP()) != 4, 'no fours'"
    (tmp_path / "job.py").write_text(f"""
import sluice
from paraview import simple
source = simple.ProgrammableFilter(Input=simple.SluiceReader(FileNames=['{tmp_path}/in']))
source.Script = {fail!r}
sluice.save_series(source, '{tmp_path}/out.pvd', 1)
""")
    said = run("mpirun", "-np", 3, "pvbatch", tmp_path / "job.py", status=1, **TCP).stderr
    assert "RuntimeError: A Python script upstream failed" in said
    assert "no fours" in said.rpartition("RuntimeError")[2]


def test_frames_are_those_of_a_serial_run(run, tmp_path):
    folder = files.wave_files(tmp_path / "in", 5)
    for ranks in (1, 4):
        example = [files.ROOT / "Examples/frames.py", folder, "T", 0.5, tmp_path / f"{ranks}"]
        run(*files.SCREEN, "mpirun", "-np", ranks, "pvbatch", "--symmetric", *example, "--size", 2)
        assert sorted(os.listdir(tmp_path / f"{ranks}")) == [f"{i:05}.png" for i in range(5)]
    serial, parallel = (
        np.array([imread(tmp_path / f"{ranks}/{i:05}.png") for i in range(5)]) for ranks in (1, 4)
    )
    assert np.abs(serial - parallel).mean() < 0.02 * np.abs(serial[1:] - serial[:-1]).mean()


SYMMETRIC = """
team = sluice.time_compartments(2)
source = read('{folder}/in')
total = simple.IntegrateVariables(Input=source)
for _ in range(2):
    for index, time in team.steps(source):
        total.UpdatePipeline(time)
        assert index != {failing}, 'no such luck'
        if team.rank == 0:
            cells = total.GetClientSideObject().GetOutputDataObject(0).GetCellData()
            with open('{folder}/log', 'a') as log:
                print(index, time, team.size, cells.GetArray('Volume').GetValue(0), file=log)
print('done')
"""


def test_a_symmetric_script_gets_each_step_once(pvbatch, tmp_path):
    files.wave_files(tmp_path / "in", 7)
    pvbatch(SYMMETRIC.format(folder=tmp_path, failing=-1), 5, ["--symmetric"], **TCP)
    index, when, size, volume = np.loadtxt(tmp_path / "log").T
    assert sorted(index) == sorted(when) == sorted(2 * list(range(7)))
    assert set(size) == {2, 3}
    np.testing.assert_allclose(volume, 100 * 80 * 35)


def test_a_symmetric_script_that_fails_in_one_compartment_ends(run, tmp_path):
    files.wave_files(tmp_path / "in", 7)
    start = f"import sys, sluice; sys.path.append('{files.ROOT}/Testing')\nfrom outputs import *"
    job = tmp_path / "job.py"
    job.write_text(start + SYMMETRIC.format(folder=tmp_path, failing=1))
    assert "no such luck" in run("mpirun", "-np", 4, "pvbatch", "--symmetric", job, status=1).stderr
    assert "needs `pvbatch --symmetric`" in run("mpirun", "-np", 2, "pvbatch", job, status=1).stderr


def test_a_symmetric_script_is_refused_a_reader_that_would_hang(run, tmp_path):
    (tmp_path / "job.py").write_text(f"""
import sluice
from paraview import simple
team = sluice.time_compartments(1)
next(team.steps(simple.XDMFReader(FileNames=[{stock_files.xdmf(tmp_path)!r}])))
""")
    done = run("mpirun", "-np", 2, "pvbatch", "--symmetric", tmp_path / "job.py", status=1)
    assert "Use Xdmf3 Reader" in done.stderr


def plan(run, folder, *options):
    return json.loads(run("sluice", "plan", folder, "--json", *options).stdout)


def test_a_profile_is_made_kept_and_used(run, pvbatch, tmp_path):
    folder, path = files.wave_files(tmp_path / "in", 8), tmp_path / "profile.json"
    assert not plan(run, folder, "--ranks", 2)["calibrated"]
    assert "MB/s" in run("sluice", "calibrate", folder, "-o", path).stdout
    assert len(os.listdir(folder)) == 8
    assert plan(run, folder, "--ranks", 2)["calibrated"]
    profile = json.loads(path.read_text())
    assert profile["version"] == 1 and len(profile["seek_curve"]) > 3

    # At 1 kB/s nothing counts but the bytes.
    path.write_text(json.dumps(profile | {"total_bytes_per_second": 1000}))
    seconds = pytest.approx(files.waves(8).nbytes / 1000, rel=0.01)
    sizes = plan(run, folder, "--ranks", 4, "--profile", path)["sizes"]
    assert [size["predicted_seconds"] for size in sizes] == [seconds] * 4
    script = f"print(sluice.save_series(read('{folder}'), '{tmp_path}/a.nc')['predicted_seconds'])"
    assert float(pvbatch(script, SLUICE_PROFILE=str(path))) == seconds


def test_statistics_of_steps_that_are_one_chunk_are_not_left_to_one_rank(run, ocean):
    shape = "--ranks", 4, "--ranks-per-node", 4, "--cores-per-node", 4
    sizes = plan(run, ocean, "--job", "statistics", *shape)["sizes"]
    assert sizes[3]["compute_seconds"] > 1.5 * sizes[0]["compute_seconds"]


def test_the_plan_follows_the_steps_and_the_budget(run, tmp_path):
    values = np.zeros((64, 8, 256, 256), "f4")
    many = files.series(tmp_path / "many.nc", values, range(64))
    few = files.series(tmp_path / "few.nc", values[:2], range(2))
    cluster = ["--ranks", 16, "--ranks-per-node", 1, "--job", "contour"]
    assert plan(run, many, *cluster)["best"] == 1
    assert plan(run, few, *cluster)["best"] > 1
    tight = plan(run, many, *cluster, "--memory-budget", 2)
    assert [size["fits"] for size in tight["sizes"][:4]] == [False, False, True, True]
    assert tight["best"] >= 3


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("{", "no storage profile"),
        ('{"format": "sluice profile", "version": 2}', "version 2"),
        ('{"format": "sluice profile", "version": 1, "open_seconds": "1"}', "open_seconds"),
    ],
)
def test_a_bad_profile_is_refused(run, tmp_path, text, reason):
    (tmp_path / "bad").write_text(text)
    data = files.ROOT / "Data/abc.nc"
    said = run("sluice", "plan", data, "--ranks", 2, "--profile", tmp_path / "bad", status=2).stderr
    assert reason in said and "bad: " in said
