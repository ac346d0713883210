"""`sluice run`: programs that know nothing of Sluice write the same files, and are analysed."""

import json
import os
import shutil
import sys
from pathlib import Path

import h5py
import numpy as np
import pytest

import files
import shapes
from files import TCP, stored, table

STAGED = 'mode = "staged"\nsummary = "summary.json"\n'


def analyses(*fields, isovalue=0.0):
    return "".join(
        f'[[analysis]]\ntype = "histogram"\nfield = "{name}"\nbins = 7\noutput = "{name}.csv"\n'
        f'[[analysis]]\ntype = "fractal_dimension"\nfield = "{name}"\nisosurfaces = {isovalue}\n'
        f'output = "{name}_boxes.csv"\n'
        for name in fields
    )


def require_analyses(name, steps, isovalue=0.0):
    """The rows are those that NumPy gives for the arrays in `steps`."""
    counts = [int(row["count"]) for row in table(f"{name}.csv")]
    assert counts == [n for each in steps for n in np.histogram(each[np.isfinite(each)], 7)[0]]
    for step, (row, values) in enumerate(zip(table(f"{name}_boxes.csv"), steps, strict=True)):
        boxes = list(map(int, row["boxes"].split()))
        assert (int(row["step"]), boxes) == (step, shapes.box_counts(values, isovalue, len(boxes)))


def summary():
    return json.loads(Path("summary.json").read_text())


@pytest.fixture
def both(run, tmp_path, monkeypatch):
    """Runs a program plainly and then under Sluice, each in a new folder; stays in the second."""

    def both(settings, *command, ranks=0, **environment):
        launcher = ["mpirun", "-np", ranks] if ranks else []
        (tmp_path / "settings.toml").write_text(settings)
        preload = ["sluice", "run", "--config", tmp_path / "settings.toml", "--"]
        results = []
        for name, before in (("plain", []), ("ours", preload)):
            shutil.rmtree(tmp_path / name, ignore_errors=True)
            (tmp_path / name).mkdir()
            monkeypatch.chdir(tmp_path / name)
            results.append(run(*launcher, *before, *command, **environment))
        assert results[0].stdout == results[1].stdout
        names = os.listdir("../plain")
        assert names
        ours = ".csv", ".csv.lock", ".json", "_of"
        assert set(names) == {name for name in os.listdir() if not name.endswith(ours)}
        for name in names:
            if name.endswith(".h5"):
                assert not run("h5diff", name, f"../plain/{name}").stdout
            else:
                assert Path(name).read_bytes() == Path("../plain", name).read_bytes(), name
        return results[1]

    return both


SMALL = "staging.buffer_mib = 0.03\nstaging.spill_mib = 1\n"
RUNS = {
    "1": (1, 0, STAGED, {}),
    "2": (2, 80, STAGED, {}),
    "3 with little room": (3, 20, STAGED + SMALL, TCP),
    "4 over TCP": pytest.param(4, 40, STAGED, TCP, marks=pytest.mark.full),
    "3 inline": (3, 60, 'summary = "summary.json"\n', {}),
}


@pytest.mark.parametrize(("ranks", "first", "top", "network"), RUNS.values(), ids=RUNS)
def test_random_calls_give_the_same_files_and_their_analyses(
    both, build, ranks, first, top, network
):
    seeds = range(first, first + int(os.environ.get("SLUICE_TEST_SEEDS", 12)))
    # Records that wait for the close need room.
    names = () if SMALL in top else ("series", "packed")
    settings = f"{top}run.at_close = true\n{analyses(*names)}"
    both(settings, build / "bin/RandomCalls", seeds.start, seeds.stop, ranks=ranks, **network)
    for name in names:
        paths = [f"{seed}.{ending}" for seed in seeds for ending in ("nc", "h5")]
        require_analyses(name, [record for path in paths for record in stored(path, name)])
    assert summary().get("deferred_files", 0) == 2 * len(seeds) * ("staged" in top)
    assert (summary().get("spilled_bytes", 0) > 0) == (SMALL in top)
    assert summary().get("direct_bytes", {}).keys() <= {"the write is larger than the queue"}


@pytest.mark.parametrize("ranks", [1, 3])
def test_a_driver_of_pnetcdf_s_own_is_left_alone(both, build, ranks):
    """Before 1.15 it has none, and ignores the hint."""
    settings = STAGED + analyses("ball", isovalue=0.4)
    both(settings, build / "bin/FortranWriter", 20, ranks=ranks, PNETCDF_HINTS="nc_driver=gio")
    require_analyses("ball", [*stored("out.nc", "ball"), stored("out.h5", "ball")], 0.4)


@pytest.mark.parametrize("mode", ["inline", "staged"])
def test_a_fortran_program_is_followed_with_its_times(both, build, mode):
    settings = f'mode = "{mode}"\n' + analyses("ball", isovalue=0.4)
    done = both(settings, build / "bin/FortranWriter", 20, ranks=3)
    require_analyses("ball", [*stored("out.nc", "ball"), stored("out.h5", "ball")], 0.4)
    assert [row["time"] for row in table("ball_boxes.csv")] == ["0.25", "0.5", "0.75", "3"]
    assert ("to 2 files." in done.stderr) == (mode == "staged")
    assert "Waited" not in done.stderr


@pytest.mark.parametrize("ranks", [1, 3])
def test_ncmpigen(both, run, tmp_path, ranks):
    values = shapes.known()["sphere"][0][::3, ::3, ::3].astype("f4")
    source = files.write(tmp_path / "in.nc", {"f": ("z y x", values)})
    (tmp_path / "in.cdl").write_text(run("ncmpidump", source).stdout)
    both(STAGED + analyses("f"), "ncmpigen", "-o", "out.nc", tmp_path / "in.cdl", ranks=ranks)
    require_analyses("f", [stored("out.nc", "f")])
    assert summary()["deferred_bytes"] >= values.nbytes


@pytest.mark.parametrize("how", [("-l", "CONTI"), ("-f", "GZIP=1")])
def test_h5repack(both, tmp_path, how):
    values = shapes.known()["noise"][0]
    with h5py.File(tmp_path / "in.h5", "w") as file:
        file.create_dataset("group/f", data=values, chunks=(10, 10, 10))
    both(STAGED + analyses("f"), "h5repack", *how, tmp_path / "in.h5", "out.h5")
    require_analyses("f", [values])
    assert summary()["deferred_bytes"] >= 0.9 * values.nbytes


H5PY = """
import os, subprocess, h5py, numpy as np
random = np.random.default_rng(0)
with h5py.File("a.h5", "w") as file:
    grown = file.create_dataset("f", (0, 9, 8, 7), "f4", maxshape=(None, 9, 8, 7))
    grown.attrs["missing_value"] = -9
    for step in range(3):
        grown.resize(step + 1, 0)
        grown[step, ::2] = random.normal(size=(5, 8, 7))
        grown[step, [1, 3, 5, 7]] = np.where(random.random((4, 8, 7)) < 0.1, -9, 1)
    print(grown[1].sum(), file.filename)
    file.flush()
    print(os.path.getsize("a.h5"))
    file["more"] = np.arange(99999)
print([name for name in os.listdir() if "h5" in name], os.path.getsize("a.h5"))
with h5py.File("a.h5", "r+") as file:
    file["f"].resize(4, 0)
    file["f"][3] = random.normal(size=(9, 8, 7)).astype(">f8")
for name, then in {
    "b.h5": lambda: os.rename("b.h5", "c.h5"),
    "d.h5": lambda: print(subprocess.run(["wc", "-c", "d.h5"], capture_output=True).stdout),
    "e.h5": lambda: os.remove("e.h5"),
    "g.h5": lambda: print(h5py.File("g.h5", "w").close(), len(h5py.File("g.h5"))),
}.items():
    with h5py.File(name, "w") as file:
        file["g"] = np.arange(1e6)
    then()
for name, mode in (("a.h5", "w-"), ("no/a.h5", "w")):
    try:
        h5py.File(name, mode)
    except OSError as error:
        print(type(error))
os.symlink("target.h5", "link.h5")
for name, driver in (("link.h5", None), ("stdio.h5", "stdio"), ("core.h5", "core")):
    with h5py.File(name, "w", driver=driver) as file:
        file["g"] = 1
gone = h5py.File("gone.h5", "w")
os.remove("gone.h5")
gone.close()
h5py.File("open.h5", "w")["g"] = np.arange(1e6)
"""


def test_an_h5py_script_that_looks_at_its_files_sees_no_difference(both):
    done = both(STAGED + analyses("f"), sys.executable, "-c", H5PY)
    require_analyses("f", stored("a.h5", "f"))
    assert Path("link.h5").is_symlink()
    for reason in ("is a link", "its driver is not", "was there before"):
        assert reason in done.stderr


BATON = """
import h5py, numpy as np
from mpi4py import MPI
world = MPI.COMM_WORLD
for turn in range(world.size):
    if turn == world.rank:
        with h5py.File("all.h5", "a" if turn else "w") as file:
            file[f"part{turn}"] = np.full(3_000_000, turn)
    world.Barrier()
with h5py.File(f"{world.rank}.h5", "w") as file:
    file["f"] = np.full((2, 2), world.rank)
"""


def test_ranks_may_pass_a_file_on_and_write_their_own(both):
    both(STAGED + analyses("f"), sys.executable, "-c", BATON, ranks=3)
    for rank, name in enumerate(["f.csv", "f_rank1.csv", "f_rank2.csv"]):
        assert float(table(name)[0]["lower"]) == rank - 0.5
    assert summary()["analyses"][0]["runs"] == 3


FLASH = """
import h5py, numpy as np
corners = [(i / 4, j / 4, k / 4, 1 / 4) for k, j, i in np.ndindex(4, 4, 4)]
corners += [((2 + i) / 8, (2 + j) / 8, (2 + k) / 8, 1 / 8) for k, j, i in np.ndindex(4, 4, 4)]
with h5py.File("plot.h5", "w") as file:
    data = file.create_dataset("dens", (COUNT, 8, 8, 8), "f8")
    for block, (*first, size) in enumerate(corners[:COUNT]):
        axes = [start + (np.arange(8) + 0.5) * size / 8 - 0.5 for start in first[::-1]]
        data[block] = np.sqrt(sum(axis**2 for axis in np.meshgrid(*axes, indexing="ij")))
    bounds = [[(start, start + size) for start in first] for *first, size in corners]
    file["bounding box"] = np.array(bounds, "f4")
"""


def test_blocks_are_placed_by_their_counts_or_their_bounds(both):
    def ball(cells):
        axis = (np.arange(cells) + 0.5) / cells - 0.5
        return np.sqrt(sum(each**2 for each in np.meshgrid(axis, axis, axis)))

    wanted = analyses("dens", isovalue=0.2)
    both("run.block_counts = [4, 4, 4]\n" + wanted, sys.executable, "-c", "COUNT = 64" + FLASH)
    require_analyses("dens", [ball(32)], 0.2)
    both(
        'run.block_bounds = "bounding box"\n' + wanted, sys.executable, "-c", "COUNT = 128" + FLASH
    )
    (row,) = table("dens_boxes.csv")
    assert row["boxes"].split() == list(map(str, shapes.box_counts(ball(64), 0.2, 5)))
    assert sum(int(row["count"]) for row in table("dens.csv")) == 2 * 32**3 - 16**3


FLOW = """
import h5py, numpy as np
y, x = np.mgrid[-8:9, -8:9] / 4
with h5py.File("flow.h5", "w") as file:
    for step in range(3):
        file[f"step{step}/u"], file[f"step{step}/v"] = x / 2, -y.astype("f4")
        file[f"step{step}/clock"] = step / 4
"""


def test_vectors_and_times_are_found_in_groups_and_a_missing_field_is_told(both):
    settings = """mode = "staged"
run = {vectors.flow = ["u", "v"], time = "clock", origin = [-2, -2, 0], spacing = [0.25, 0.25, 1]}
analysis = [
  {type = "ftle", field = "flow", window = 3, bounds = [-1, 1, -1, 1, 0, 0], output = "x_of/f.nc"},
  {type = "statistics", fields = ["u", "v"], output = "x_of/s.h5"},
  {type = "histogram", field = "w", output = "w.csv"},
]"""
    done = both(settings, sys.executable, "-c", FLOW)
    np.testing.assert_allclose(stored("x_of/f_000000.nc", "FTLE"), 0.5, rtol=1e-5)
    assert stored("x_of/s.h5", "time_bnds").tolist() == [0, 0.5]
    assert stored("x_of/s.h5", "v_average")[0, 0] == 2
    assert "settings.toml:6: histogram never ran" in done.stderr


def test_mistakes_end_the_command_before_the_program_starts(run, tmp_path):
    config = tmp_path / "settings.toml"
    mistakes = {
        "mod = 1": ":1: mod is not a known key",
        '[[analysis]]\ntype = "write"\noutput = "a.nc"': ":1: fields is missing",
        "[run]\nvectors.v = ['a']": ":2: v must list two or three",
        "": "no such program: cannot run the program",
    }
    for text, message in mistakes.items():
        config.write_text(text)
        done = run("sluice", "run", "--config", config, "--", "no such program", status=2)
        assert message in done.stderr
    script = 'echo "$1"; exit 7'
    done = run(
        "sluice", "run", "--config", config, "--", "sh", "-c", script, "sh", "--json", status=7
    )
    assert (done.stdout, done.stderr) == ("--json\n", "")


FAMILY = """
import glob, multiprocessing, os, h5py, numpy as np
def write(number):
    with h5py.File(f"{number}.h5", "w") as file:
        file["f"] = np.full((1000, 1000), number)
with multiprocessing.get_context("fork").Pool(3) as pool:
    pool.map(write, range(3), 1)
for number in range(3):
    with h5py.File(f"c{number}.h5", "w") as file:
        for old in sorted(glob.glob("c*"))[:-2]:
            os.remove(old)
"""


def test_workers_that_are_terminated_keep_their_files_and_lists_show_no_draft(both):
    both(STAGED + analyses("f"), sys.executable, "-c", FAMILY)
    assert sorted(map(str, Path().glob("c*"))) == ["c1.h5", "c2.h5"]
    rows = [
        row for path in Path().glob("f*.csv") if "boxes" not in path.name for row in table(path)
    ]
    assert sorted(float(row["lower"]) for row in rows[::7]) == [-0.5, 0.5, 1.5]


def test_a_program_that_writes_nothing_that_is_followed_is_told_so(both):
    done = both(STAGED + analyses("f"), "sh", "-c", "echo 1 > a.txt")
    assert "histogram never ran" in done.stderr
