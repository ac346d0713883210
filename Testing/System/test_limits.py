"""Past a limit the refusal takes little time and memory; sizes past 2^31 work."""

import json
import struct

import h5py
import netCDF4
import numpy as np
import pytest

from files import ROOT


def capped(mib, *command):
    return "prlimit", f"--data={mib << 20}", "--cpu=30", *command


def classic(dimensions, variables):
    """The start of a NetCDF-3 header. `variables` follows the tag of their list."""
    listed = struct.pack(">ii", 10, dimensions) + struct.pack(">i4si", 1, b"d", 1) * min(
        dimensions, 9
    )
    return b"CDF\1" + bytes(4) + listed + bytes(8) + struct.pack(">i", 11) + variables


def unwritten(path, **sizes):
    with netCDF4.Dataset(path, "w") as data:
        for name, size in sizes.items():
            data.createDimension(name, size)
        data.createVariable("a", "f4", tuple(sizes), chunksizes=[1] * len(sizes))


def long_coordinates(path):
    with h5py.File(path, "w") as data:
        for group in range(50):
            data.create_dataset(f"{group}/x", 2**26, "f8", chunks=True)


def sparse(path, start):
    with open(path, "wb") as file:
        file.write(start)
        file.truncate(2**36)


@pytest.mark.parametrize(
    ("name", "write", "reason"),
    [
        ("f.nc", lambda p: sparse(p, classic(2**30, b"")), "1073741824 dimensions, and 32768"),
        ("f.nc", lambda p: sparse(p, classic(1, b"\1\0\0\0")), "16777216 variables, and 32768"),
        (
            "f.nc",
            lambda p: sparse(p, classic(1, struct.pack(">ii4si", 1, 1, b"a", 2**30))),
            "for one variable, and 32 is",
        ),
        ("f.nc", lambda p: sparse(p, classic(1, struct.pack(">ii", 1, 2**30))), "impossible size"),
        ("f.nc", lambda p: unwritten(p, y=2, x=2**40), "67108864 is the most"),
        ("f.nc", lambda p: unwritten(p, time=2**40, y=2, x=2), "16777216 is the most"),
        ("f.h5", long_coordinates, "134217728 is the most"),
        ("f.bov", lambda p: sparse(p, b"DATA_FILE: a"), "too large for a .bov header"),
    ],
)
def test_a_file_past_a_limit_is_refused(run, build, tmp_path, name, write, reason):
    write(tmp_path / name)
    command = build / "bin/sluice", "pack", tmp_path / name, "-o", tmp_path / "f.sluice"
    said = run(*capped(300, *command), status=2).stderr
    assert reason in said and name in said


def test_settings_past_their_limit_are_refused(run, build, tmp_path):
    sparse(tmp_path / "f.toml", b"mode = 'inline'")
    command = build / "bin/sluice", "run", "--config", tmp_path / "f.toml", "--", "true"
    assert "over 1 MiB" in run(*capped(300, *command), status=2).stderr


TOO_MANY = """
import sys
sys.path.append({testing!r})
from outputs import *
series = read({data!r})
jobs = [
    simple.SluiceFTLE(Input=series, Dimensions=[2**31 - 1, 2, 1], EndTime=1),
    simple.SluiceFTLE(Input=series, Dimensions=[9000] * 3, EndTime=1),
    trace(series, [[0.7, 0, 0]] * 64, **by_time(0.01, 1e5)),
    trace(series, [0.7, 0, 0], **by_time(0.01, 1)),
]
print([len(pieces(job)) for job in jobs])
"""


def test_too_many_particles_or_points_are_refused_and_the_session_goes_on(run, tmp_path):
    script = TOO_MANY.format(testing=str(ROOT / "Testing"), data=str(ROOT / "Data/torus.nc"))
    (tmp_path / "job.py").write_text(f"exec({script!r}, {{}})")
    done = run(*capped(2500, "pvbatch", tmp_path / "job.py"), SLUICE_THREADS="1", status=1)
    assert done.stdout.strip() == "[0, 0, 0, 1]"
    for reason in ("up to 67108864", "729000000000 exponents", "lines take over 1250 MiB"):
        assert reason in done.stderr


def job_script(folder, script):
    start = f"import sys; sys.path.append({str(ROOT / 'Testing')!r})\nfrom outputs import *\n"
    start += f"torus = {str(ROOT / 'Data/torus.nc')!r}\n"
    (folder / "job.py").write_text(f"exec({start + script!r}, {{}})")
    return folder / "job.py"


SEEDS = """
import resource
seeds = simple.PointSource(NumberOfPoints=9_000_000, Center=[0.7, 0, 0], Radius=0.1)
seeds.UpdatePipeline()
peak = lambda: resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
before, ends = peak(), {"Input": read(torus), "SeedSource": seeds, "Record": "End Points"}
for way in ("FORWARD", "BOTH"):
    tracer = simple.SluiceStreamTracerWithCustomSource(IntegrationDirection=way, **ends)
    assert not pieces(tracer)
assert not pieces(simple.SluiceFTLE(Input=read(torus), Dimensions=[3000, 300, 300], EndTime=1))
print(peak() - before)
"""


def test_particles_that_would_fill_the_memory_are_refused_before_they_take_it(run, tmp_path):
    done = run(*capped(1430, "pvbatch", job_script(tmp_path, SEEDS)), status=1)
    # The first is told again as the script ends.
    assert done.stderr.count("000000 particles need about") == 2 + 1
    assert "270000000 exponents need about" in done.stderr
    assert float(done.stdout) < 300


def test_more_threads_than_the_memory_has_stacks_for_give_the_same_line(run, tmp_path):
    line = "print(digest(lines(trace(read(torus), [0.7, 0, 0], **by_time(0.01, 1)))))"
    script = job_script(tmp_path, line)
    many = run(*capped(953, "pvbatch", script), SLUICE_THREADS="128")
    assert many.stdout == run("pvbatch", script, SLUICE_THREADS="1").stdout
    assert not many.stderr


NO_THREADS = """
import threads
from mpi4py import MPI
if MPI.COMM_WORLD.rank == 1:
    threads.refuse()
reader = read(torus)
reader.UpdatePipeline()
tracer = trace(read(torus), [0.7, 0, 0], **by_time(0.01, 1))
points = [each.GetDataInformation().GetNumberOfPoints() for each in (reader, tracer)]
assert points[0] > 0 and points[1] == 0
MPI.COMM_WORLD.Barrier()
MPI.Finalize()
"""


@pytest.mark.full
def test_a_rank_with_no_threads_still_reads_and_a_trace_fails_on_all(run, tmp_path):
    script = job_script(tmp_path, NO_THREADS)
    done = run("mpirun", "-np", 3, "pvbatch", "--symmetric", script, status=1)
    assert done.stderr.count("Cannot start a thread") >= 3


OWN_MESSAGES = """
from mpi4py import MPI
world = MPI.COMM_WORLD
if world.rank == 1:
    read(torus)
    world.send("from the user", 0)
world.Barrier()
if world.rank == 0:
    print(world.recv(source=MPI.ANY_SOURCE), world.Iprobe())
"""


def test_a_reader_on_some_ranks_sends_nothing_on_the_users_communicator(run, tmp_path):
    done = run("mpirun", "-np", 3, "pvbatch", "--symmetric", job_script(tmp_path, OWN_MESSAGES))
    assert done.stdout == "from the user False\n"


def brick(folder, shape, components, corner):
    """All zero, and taking no room, but for its last 4 x 4 x 4 points."""
    values = np.memmap(folder / "v.raw", "u1", "w+", shape=(*shape[::-1], components))
    values[-4:, -4:, -4:] = corner
    values.flush()
    lines = {"DATA_FILE": "v.raw", "DATA_FORMAT": "BYTE", "VARIABLE": "velocity"}
    lines |= {"CENTERING": "NODAL", "DATA_COMPONENTS": components}
    lines |= {"DATA_SIZE": "{} {} {}".format(*shape)}
    lines |= {"BRICK_SIZE": "{} {} {}".format(*np.subtract(shape, 1))}
    (folder / "f.bov").write_text("".join(f"{key}: {value}\n" for key, value in lines.items()))
    return str(folder / "f.bov")


def test_the_far_corner_of_eight_billion_points_is_read_and_traced(pvbatch, tmp_path):
    path = brick(tmp_path, (2000, 2000, 2100), 3, [1, 2, 3])
    script = f"""
corner = grid(read({path!r}, Bounds=[1995, 1999, 1998, 1999, 2098, 2099]))["Vectors"]
tracer = trace(read({path!r}, Loading="On Demand"), [1996, 1996, 2096], **by_time(0.1, 0.5))
print(json.dumps([corner[-1, -1].tolist(), ends(tracer)[0].tolist()]))
"""
    row, end = json.loads(pvbatch(script, 2))
    assert row == [[0, 0, 0]] + [[1, 2, 3]] * 4
    assert end == pytest.approx([1996.5, 1997, 2097.5])


@pytest.mark.full
def test_an_array_of_over_two_billion_values_is_loaded_contoured_and_saved(pvbatch, tmp_path):
    path = brick(tmp_path, (1291,) * 3, 1, 8)
    script = f"""
reader = read({path!r}, Loading="Full", MemoryBudget=9000)
surface = simple.SluiceContour(Input=reader, ContourBy=["POINTS", "velocity"], Isosurfaces=[4])
print(json.dumps(pieces(surface)[0].GetBounds()))
"""
    assert json.loads(pvbatch(script)) == [1286.5, 1290] * 3
    script = f"""
reader = read({brick(tmp_path, (830,) * 3, 1, 8)!r})
for name in ("out.nc", "out.pvd"):
    sluice.save_series(reader, {str(tmp_path)!r} + "/" + name)
(back,) = pieces(simple.PVDReader(FileName={str(tmp_path / "out.pvd")!r}))
values = vtk_to_numpy(back.GetPointData().GetArray("velocity"))
print(values.size, values[-1], values.sum())
"""
    assert pvbatch(script) == f"{830**3} 8.0 512.0"
    with netCDF4.Dataset(tmp_path / "out.nc") as data:
        assert data["velocity"][..., -1, -1, -5:].ravel().tolist() == [0, 8, 8, 8, 8]
