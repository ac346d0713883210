"""Faults that take whole jobs: of packs and staging, kills, and caches that cannot be used."""

import json
import os
import shutil
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import h5py
import numpy as np
import pytest

from Data import flows
from faults import FOR_GOOD, ONCE, Faults
from files import ROOT

KILL = {"signal": signal.SIGKILL}


@pytest.fixture
def faults(tmp_path):
    return Faults(tmp_path / "plan")


@pytest.fixture
def attempt(build, faults):
    """Run a program that may fail, but neither crash nor hang."""

    def attempt(*command, ranks=1):
        preload = f"LD_PRELOAD={build}/lib/libTestFaults.so", f"SLUICE_TEST_FAULTS={faults.path}"
        launcher = ["mpirun", "--mca", "odls_base_sigkill_timeout", 0, "-np", ranks]
        command = [*launcher * (ranks > 1), "env", *preload, *command]
        done = subprocess.run(map(str, command), capture_output=True, text=True, timeout=300)
        assert done.returncode in (0, 1, 2, -signal.SIGKILL, 128 + signal.SIGKILL), done.stderr
        return done

    return attempt


def packed(path):
    with h5py.File(path) as data:
        assert data.attrs["pack_state"] == b"whole"
        return data["pack_values_0"][()].tobytes()


@pytest.mark.parametrize("ranks", [1, pytest.param(3, marks=pytest.mark.full)])
@pytest.mark.parametrize("side", ["in", "out"])
def test_a_pack_is_whole_or_absent(attempt, build, faults, tmp_path, side, ranks):
    source, output = tmp_path / "in/f.nc", tmp_path / "out/f.sluice"
    axis = np.linspace(0, 6, 20)
    model = flows.write_flow(tmp_path / "f.nc", flows.abc, axis, axis, axis)

    def reset():
        for path in (source, output):
            shutil.rmtree(path.parent, ignore_errors=True)
            path.parent.mkdir()
        shutil.copy(model, source)

    def pack():
        return attempt(build / "bin/sluice", "pack", source, "-o", output, ranks=ranks)

    reset()
    changes = [f"truncate -s 40000 {source}", f"rm {source}", f"shred --exact -n 1 {source}"]
    kinds = [ONCE, FOR_GOOD, KILL, *({"command": c} for c in changes if side == "in")]
    _, trials = faults.survey(tmp_path / side, pack, kinds, 3)
    right = packed(output)
    for request, fault in trials:
        reset()
        with faults.at(tmp_path / side, request, **fault):
            done = pack()
        if done.returncode != 0 and fault != KILL:
            assert f"{tmp_path / side}/f." in done.stderr, (request, fault)
            assert os.listdir(output.parent) == [], (request, fault)
            continue
        if fault == KILL and not output.exists():
            assert pack().returncode == 0
        assert packed(output) == right, (request, fault)


def test_staged_output_is_whole_or_its_loss_is_told(attempt, build, faults, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    folder = tmp_path / "blast_out"

    def simulate():
        return attempt(build / "bin/blast", ROOT / "Examples/InSitu/staged.toml", 8, 20, ranks=3)

    def outputs():
        found = (path for path in folder.rglob("*.*") if path.suffix in (".nc", ".csv"))
        return {path: path.read_bytes() for path in found}

    _, trials = faults.survey(folder, simulate, [KILL, FOR_GOOD, ONCE])
    right = outputs()
    for request, fault in trials:
        shutil.rmtree(folder)
        with faults.at(folder, request, **fault):
            done = simulate()
        left = outputs()
        for path, content in left.items():
            rows = set(content.splitlines(True)) <= set(right[path].splitlines(True))
            assert content == right[path] or (path.suffix == ".csv" and rows), (request, fault)
        if left != right:
            assert done.returncode != 0, (request, fault)
            assert fault == KILL or str(folder) in done.stderr, (request, fault)
        if fault == KILL:
            assert simulate().returncode == 0
            assert outputs() == right, request


TRACE = """
seeds = np.random.default_rng(0).uniform(0, 6, (200, 3))
found = []
for cache in CACHES:
    reader = read(PATH, Loading="On Demand", MemoryBudget=1, DiskCache="On", CacheDirectory=cache)
    tracer = trace(reader, seeds, Periodic=[1, 1, 1], Record="End Points", **by_time(0.02, 6))
    found.append([digest(lines(tracer)), sluice.report(tracer)["source_bytes"]])
print(json.dumps(found))
"""


@pytest.fixture
def job(tmp_path):
    """Write a script that traces 3 MB with each of some caches."""
    axis = np.linspace(0, 2 * np.pi, 65)
    path = flows.write_flow(tmp_path / "f.nc", flows.abc, axis, axis, axis)

    def job(*caches):
        start = f"import sys; sys.path.append({str(ROOT / 'Testing')!r})\n"
        start += f"import json, sluice\nfrom outputs import *\nPATH = {str(path)!r}\n"
        start += f"CACHES = {[str(tmp_path / cache) for cache in caches]}"
        (tmp_path / "job.py").write_text(f"exec({start + TRACE!r}, {{}})")
        return tmp_path / "job.py"

    return job


def test_a_cache_that_is_full_read_only_or_another_users_costs_only_time(run, job, tmp_path):
    if os.geteuid() != 0:
        pytest.skip("only root can make another user's folder")
    theirs = tmp_path / "theirs/sluice-0-v1"
    theirs.mkdir(parents=True)
    os.chown(theirs, 12345, 12345)
    setup = f"""
cd {tmp_path} && mkdir full read-only
mount -t tmpfs -o size=1500k none full
mount -t tmpfs none read-only && mkdir -m 700 read-only/sluice-0-v1 && mount -o remount,ro read-only
"""
    command = f"{setup}exec mpirun -np 2 pvbatch {job('good', 'full', 'read-only', 'theirs')}"
    done = run("unshare", "--mount", "bash", "-ec", command)
    assert len({digest for digest, _ in json.loads(done.stdout)}) == 1
    assert "ERR|" not in done.stderr
    for name in ("full", "read-only", "theirs"):
        assert f"{tmp_path / name}/sluice-0-v1" in done.stderr
    assert os.listdir(theirs) == []


def test_two_jobs_share_a_cache_that_a_killed_one_has_left(attempt, faults, job, tmp_path):
    script = job("shared", "own")
    with faults.at(tmp_path / "shared", 150, **KILL):
        assert attempt("pvbatch", script).returncode != 0
    assert list(Path(tmp_path / "shared").glob("*/*.draft"))
    with ThreadPoolExecutor() as pool:
        done = list(pool.map(lambda _: attempt("pvbatch", script), range(2)))
    assert [each.stderr for each in done] == ["", ""]
    digests, fetched = np.moveaxis([json.loads(each.stdout) for each in done], -1, 0)
    assert len(set(digests.flat)) == 1
    left, whole = fetched.astype(int).sum(axis=0)
    assert 0 < left <= whole == 65**3 * 12
