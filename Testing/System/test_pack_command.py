"""`sluice pack`: its ranks, its output, and what it refuses."""

import json
import os
import shutil
import signal
import subprocess
import time

import h5py
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import files
from Data import flows
from Data.shelf import Shelf
from files import ROOT

ABC = ROOT / "Data/abc.nc"


def contents(path):
    with h5py.File(path) as data:
        return {
            name: data[name][()]
            for name in data
            if name.startswith("pack_") and data[name].id.get_storage_size()
        }


def test_a_pack_is_the_same_for_any_ranks_threads_and_budget(run, tmp_path):
    axis = np.linspace(0, 6, 45)
    source = flows.write_flow(tmp_path / "f.nc", flows.abc, axis, axis, axis)
    options = [source, "--block-size", 8, "--json"]
    first = run("sluice", "pack", *options, "-o", tmp_path / "1.sluice", SLUICE_THREADS="1")
    costs = json.loads(first.stdout)["predicted_seek_seconds"]
    assert 0 < costs["flow"] < min(costs["hilbert"], costs["serial"])
    assert "Writing: 100%" in first.stderr
    expected = contents(tmp_path / "1.sluice")
    for ranks, more in ((3, ["--memory-budget", 1]), (5, [])):
        done = run(
            "mpirun", "-np", ranks, "sluice", "pack", *options, *more, "-o", tmp_path / "n.sluice"
        )
        assert json.loads(done.stdout)["predicted_seek_seconds"] == costs
        for name, values in contents(tmp_path / "n.sluice").items():
            assert_array_equal(values, expected[name], name)
    run("mpirun", "-np", 3, "sluice", "pack", ABC, "-o", tmp_path / "one block.sluice")
    assert "Sluice pack" in run("sluice", "info", tmp_path / "one block.sluice").stdout


def test_the_graph_has_the_shares_of_the_flux(run, tmp_path):
    axis = np.linspace(0, 1, 49)
    source = flows.write_flow(tmp_path / "f.nc", lambda x, y, z: (6, -3, 1), axis, axis, axis)
    run("sluice", "pack", source, "-o", tmp_path / "f.sluice")
    middle = contents(tmp_path / "f.sluice")["pack_graph"][13] / 255
    assert_allclose(middle, [[0, 0.6, 0.3, 0, 0, 0.1], [0.6, 0, 0, 0.3, 0.1, 0]], atol=0.06)


def test_tracing_a_pack_of_a_staggered_grid_says_that_it_is_linear(run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Shelf(40, 30, 8).write(tmp_path / "f.nc", [0, 3600])
    (tmp_path / "seeds.csv").write_text("lon,lat,depth\n-69.36,42.2,30\n")
    run("sluice", "pack", "f.nc", "-o", "f.sluice", "--layout", "serial")
    command = ("sluice", "trace", "f.sluice", "--seeds", "seeds.csv", "-o", "a.nc")
    assert "since a pack has only its means at the cell centres" in run(*command).stderr
    assert "staggered" not in run(*command, "--interpolation", "linear").stderr


def test_a_source_with_no_vector_has_no_flow_order(run, tmp_path):
    source = files.series(tmp_path / "f.nc", files.waves(2), [0, 1])
    done = run("mpirun", "-np", 2, "sluice", "pack", source, "-o", tmp_path / "f.sluice", status=2)
    assert done.stderr.count("only with --layout hilbert or --layout serial") == 1
    assert os.listdir(tmp_path) == ["f.nc"]
    run("sluice", "pack", source, "-o", tmp_path / "f.sluice", "--layout", "hilbert")


@pytest.mark.parametrize(
    ("output", "message"),
    [
        ("f.nc", "one of the files to pack"),
        ("other.nc", "exists and is no pack"),
        ("no/f.sluice", "cannot make the file: No such file"),
    ],
)
def test_no_other_file_is_written_over(run, tmp_path, output, message):
    for name in ("f.nc", "other.nc"):
        shutil.copy(ABC, tmp_path / name)
    assert (
        message
        in run("sluice", "pack", tmp_path / "f.nc", "-o", tmp_path / output, status=2).stderr
    )
    assert [path.read_bytes() for path in tmp_path.glob("*.nc")] == [ABC.read_bytes()] * 2


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGTERM, "full disk"])
def test_an_interrupted_pack_leaves_the_older_one_and_nothing_that_looks_whole(
    run, build, tmp_path, how
):
    source = files.series(tmp_path / "f.nc", files.waves(1, (30, 60, 60)).repeat(40, 0), range(40))
    output = tmp_path / "f.sluice"
    run("sluice", "pack", ABC, "-o", output)
    older = output.read_bytes()
    command = [
        build / "bin/sluice",
        "pack",
        source,
        "-o",
        output,
        "--layout",
        "serial",
        "--block-size",
        "1",
    ]
    if how == "full disk":
        assert (
            "f.sluice"
            in run("bash", "-c", 'ulimit -f 999; exec "$@"', "-", *command, status=2).stderr
        )
    else:
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
            assert any("Writing" in line for line in process.stderr)
            time.sleep(0.05)
            process.send_signal(how)
        assert process.returncode == -how
    assert output.read_bytes() == older
    drafts = list(tmp_path.glob("*.part"))
    assert len(drafts) == (how == signal.SIGKILL)
    for draft in drafts:
        assert "never finished" in run("sluice", "info", draft, status=2).stderr
