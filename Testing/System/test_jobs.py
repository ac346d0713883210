"""What shows only across jobs: other ranks, threads and processes."""

import json
import os
import sys

import numpy as np
import pytest

from Data import flows
from files import PRIVATE_NETWORK, ROOT, table

DIGESTS = """
import hashlib
seeds = np.random.default_rng(0).uniform(0, 6, (150, 3))
readers = [
    {"Loading": "Full"},
    *({"Loading": "On Demand", "BlockSize": size} for size in (5, 16, 64)),
    *({"Loading": "On Demand", "BlockSize": 24, "MemoryBudget": 1, "DiskCache": mode}
      for mode in ("Off", "On")),
]
tracers = [
    {"Periodic": [1, 1, 1], "IntegrationDirection": "BOTH", "MaximumTime": 3,
     "SampleArrays": ["u"], "ComputeVorticity": 1},
    by_time(0.02, 0) | {"MaximumStreamlineLength": 5, "RecordEvery": 3},
]
digests = set()
for reader in readers:
    digest, source = hashlib.sha256(), read(PATH, **reader)
    for tracer in tracers:
        found = lines(trace(source, seeds, **tracer))
        assert len(found) >= len(seeds)
        for line in found:
            for _, values in sorted(vars(line).items()):
                digest.update(np.asarray(values).tobytes())
    digests.add(digest.hexdigest())
print(json.dumps(list(digests)))
"""


@pytest.mark.parametrize(
    "jobs", ["11 32", pytest.param("11 12 31 32 41 42", marks=pytest.mark.full)]
)
def test_paths_are_bit_identical_over_ranks_threads_blocks_and_budgets(pvbatch, tmp_path, jobs):
    even = np.linspace(0, 2 * np.pi, 60, endpoint=False)
    path = flows.write_flow(tmp_path / "f.nc", flows.abc, even, even + 0.3 * np.sin(even), even)
    digests = set()
    for ranks, threads in jobs.split():
        script = f"PATH = {str(path)!r}" + DIGESTS
        digests.update(json.loads(pvbatch(script, ranks, SLUICE_THREADS=threads)))
    assert len(digests) == 1


@pytest.fixture
def one_core():
    """Ranks then get equal time. On two cores, one of four may have a core to itself."""
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    yield
    os.sched_setaffinity(0, cores)


@pytest.mark.alone
@pytest.mark.usefixtures("one_core")
def test_all_ranks_stay_busy_when_one_cluster_lives_ten_times_longer(pvbatch, tmp_path):
    # Four clusters side by side, so each rank starts with one; the first is in slow water.
    x, y = np.linspace(0, 4, 65), np.linspace(0, 1, 3)
    path = flows.write_flow(
        tmp_path / "f.nc", lambda x, y, z: (0, np.where(x < 1, 0.1, 1), 0), x, y, y
    )
    script = f"""
seeds = [[cluster + 0.2 + i / 2000, 0, 0.1] for cluster in range(4) for i in range(1000)]
tracer = trace(read({str(path)!r}), seeds, Record="End Points", **by_time(2e-4, 0))
print(json.dumps(sluice.report(tracer)))
"""
    report = json.loads(pvbatch(script, 4))
    assert report["ended_out_of_domain"] == 4000
    # With no stealing the shares would be 77% and three of 8%.
    shares = [rank["steps"] / report["steps"] for rank in report["ranks"]]
    assert min(shares) > 0.12
    assert max(shares) < 0.45


def test_the_event_log_has_all_ranks(pvbatch, tmp_path):
    log = tmp_path / "trace.json"
    script = f"print(len(lines(trace(read({str(ROOT / 'Data/abc.nc')!r}), [[1, 2, 3]] * 9))))"
    assert pvbatch(script, 3, SLUICE_TRACE=str(log)) == "9"
    events = [event for event in json.loads(log.read_text())["traceEvents"] if event["ph"] == "X"]
    assert {event["pid"] for event in events if event["name"] == "advect"} == {0, 1, 2}
    assert "read source" in {event["name"] for event in events}


def test_a_symmetric_script_sees_the_same_report_on_each_rank(pvbatch):
    script = f"""
tracer = simple.SluiceStreamTracer(Input=read({str(ROOT / "Data/torus.nc")!r}))
assign(tracer, MaximumSteps=10, IntegrationDirection="FORWARD")
assign(tracer.SeedType, Point1=[0.5, 0, 0], Point2=[0.7, 0, 0], Resolution=4)
tracer.UpdatePipeline()
assert sluice.report(tracer)["steps"] == 50
print("done")
"""
    assert pvbatch(script, 3, ["--symmetric"]).endswith("done")


def test_the_demo_draws_winds(run, tmp_path):
    from vtkmodules.util.numpy_support import vtk_to_numpy
    from vtkmodules.vtkIOImage import vtkPNGReader

    picture = tmp_path / "winds.png"
    screen = "-screen 0 1920x1080x24 -noreset"
    done = run(
        "xvfb-run",
        "-a",
        "-s",
        screen,
        "mpirun",
        "-np",
        2,
        "pvbatch",
        ROOT / "Examples/winds.py",
        picture,
    )
    assert "ERR|" not in done.stderr
    reader = vtkPNGReader()
    reader.SetFileName(str(picture))
    reader.Update()
    pixels = vtk_to_numpy(reader.GetOutput().GetPointData().GetScalars()).reshape(900, 1800, -1)
    # The jet streams are the only warm colours: at middle latitudes, and not over the equator.
    warm = (pixels[..., 0] > 200) & (pixels[..., 2] < 150)
    assert warm[550:700].mean() > 0.02
    assert warm[420:480].mean() < 0.001


FAILING = """
from pathlib import Path
from paraview.simple import *
folder = Path(__file__).parent
good = SluiceReader(FileNames=[{data!r}])
mistyped = SluiceContour(Input=good, ContourBy=["POINTS", "uu"], Isosurfaces=[0.5])
for name, source in (
    ("missing.csv", SluiceReader(FileNames=[str(folder / "no.nc")])),
    ("array.csv", SluiceReader(FileNames=[{data!r}], PointArrays=["uu"])),
    ("contour.pvd", Transform(Input=mistyped)),
):
    SaveData(str(folder / name), source)
mistyped.ContourBy = ["POINTS", "u"]
SaveData(str(folder / "mended.csv"), mistyped)
"""


@pytest.mark.parametrize("ranks", [1, 3])
def test_a_script_with_an_error_ends_with_status_1_and_keeps_older_files(run, tmp_path, ranks):
    older = [tmp_path / name for name in ("missing.csv", "array.csv", "contour.pvd")]
    for path in older:
        path.write_text("older")
    (tmp_path / "job.py").write_text(FAILING.format(data=str(ROOT / "Data/abc.nc")))
    launcher = ["mpirun", "-np", ranks, "pvbatch"] if ranks > 1 else ["pvpython"]
    assert "no.nc" in run(*launcher, tmp_path / "job.py", status=1).stderr
    assert [path.read_text() for path in older] == ["older"] * 3
    assert len(table(tmp_path / "mended.csv")) > 100


def test_a_script_that_takes_its_errors_ends_well(run, tmp_path):
    (tmp_path / "job.py").write_text("""
import sluice
from paraview import simple
reader = simple.SluiceReader()
assert sluice.take_errors() == []
reader.FileNames = ["no.nc"]
reader.UpdatePipeline()
(error,) = sluice.take_errors()
assert "no.nc" in error and sluice.take_errors() == []
""")
    run("mpirun", "-np", 3, "pvbatch", tmp_path / "job.py")


@pytest.mark.parametrize(("ending", "status"), [("", 1), ("assert sluice.take_errors()", 0)])
def test_an_error_on_a_server_fails_the_client_s_script(run, tmp_path, ending, status):
    (tmp_path / "job.py").write_text(f"""
import sluice
from paraview import simple
simple.Connect("localhost", 11111)
simple.SluiceReader(FileNames=["no.nc"]).UpdatePipeline()
{ending}
""")
    job = [
        sys.executable,
        ROOT / "Testing/server_job.py",
        "sh",
        "-c",
        f"pvpython {tmp_path}/job.py",
    ]
    said = run(*PRIVATE_NETWORK, *job, status=status).stderr
    assert ("the script ends with status 1" in said) == (status == 1)
