"""`sluice run` when a job is killed, a disk is full, or a write fails."""

import contextlib
import os
import shlex
import signal
import subprocess
import sys
import time
from pathlib import Path

import h5py
import pytest

from files import stored

FAILED = 74
SERIAL = """
import os, sys, h5py, numpy as np
with h5py.File("out.h5", "w") as file:
    file["synced"] = np.arange(1e5)
    if "sync" in sys.argv:
        file.flush()
        os.kill(os.getpid(), 9)
    file["ball"] = np.ones(2_000_000)
print(os.getpid(), flush=True)
if "rotate" in sys.argv:
    try:
        os.remove("last.h5")
    except OSError:
        pass
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("settings.toml").write_text('mode = "staged"')
    Path("serial.py").write_text(SERIAL)


@pytest.fixture
def preload(build):
    return [str(build / "bin/sluice"), "run", "--config", os.path.abspath("settings.toml"), "--"]


def disturbed(name, how):
    """Only the writes to the draft of a file."""
    path = os.path.abspath(f"{name}.sluice-part")
    return [
        "strace",
        "-fqqo/dev/null",
        "--seccomp-bpf",
        "-P",
        path,
        f"-einject={how}",
        f"-e{how.split(':')[0]}",
    ]


def outputs():
    return sorted(path.name for path in Path().glob("out*"))


@pytest.mark.parametrize("name", ["out.h5", "out.nc"])
def test_a_kill_during_the_drain_leaves_the_older_file_and_a_rerun_tidies_up(
    run, build, preload, name
):
    writer = [str(build / "bin/FortranWriter"), "12"]
    launcher, program = (
        ([], [sys.executable, "serial.py"]) if "h5" in name else (["mpirun", "-np", "2"], writer)
    )
    Path(name).write_text("older")
    Path(name).chmod(0o640)
    slowed = disturbed(name, "pwrite64:delay_enter=60s")
    with subprocess.Popen(
        [*launcher, *slowed, *preload, *program], stdout=subprocess.PIPE, text=True
    ) as job:
        # Each program has then closed the file, with all of it still in the queue.
        deadline = time.monotonic() + 60
        if "h5" in name:
            job.stdout.readline()
        while not Path("out.h5.sluice-part").exists() and time.monotonic() < deadline:
            time.sleep(0.02)
        family = [job.pid]
        for pid in family:
            for children in Path(f"/proc/{pid}/task").glob("*/children"):
                family += map(int, children.read_text().split())
        for pid in reversed(family):
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
    assert Path(name).read_text() == "older"
    assert {f"{name}.sluice-part", f"{name}.sluice-lock"} <= set(outputs())
    run(*launcher, *preload, *program)
    assert not [each for each in outputs() if "sluice" in each]
    assert stored(name, "ball").max() > 0.8
    assert Path(name).stat().st_mode & 0o777 == 0o640


def test_what_was_synced_outlives_a_kill(run, preload):
    watched = ["strace", "-fqqy", "-efsync", "--seccomp-bpf"]
    done = run(*watched, *preload, sys.executable, "serial.py", "sync", status=-signal.SIGKILL)
    assert "out.h5.sluice-part>) = 0" in " ".join(done.stderr.split())
    assert not Path("out.h5").exists()
    with h5py.File("out.h5.sluice-part") as file:
        assert file["synced"][-1] == 99999


@pytest.mark.parametrize("call", ["pwrite64", "fsync"])
def test_an_io_error_on_one_rank_fails_the_job_and_keeps_the_older_file(run, build, preload, call):
    Path("out.nc").write_text("older")
    program = [*preload, build / "bin/FortranWriter", 100]
    failing = shlex.join(map(str, disturbed("out.nc", f"{call}:error=EIO")))
    # Open MPI 5's mpirun crashes when it is given two programs.
    rank = "${OMPI_COMM_WORLD_RANK:-$PMI_RANK}"
    script = f'if [ {rank} = 1 ]; then exec {failing} "$@"; else exec "$@"; fi'
    done = run("mpirun", "-np", 2, "sh", "-c", script, "-", *program, status=FAILED)
    assert "out.nc: a deferred write failed: Input/output error" in done.stderr
    assert Path("out.nc").read_text() == "older"
    assert outputs() == ["out.h5", "out.nc"]
    assert stored("out.h5", "ball")[:, 0].min() > 0


def test_a_full_disk_fails_the_job_and_a_full_spill_disk_only_slows_it(run, preload):
    Path("small").mkdir()
    small = ["unshare", "--map-root-user", "--mount", "sh", "-c"]
    mount = "mount -t tmpfs -o size=300k none small"
    script = f'{mount}; cd small; echo older | tee out.h5 > last.h5; "$@"; echo $? *; cat out.h5'
    done = run(*small, script, "sh", *preload, sys.executable, "../serial.py", "rotate")
    assert done.stdout.split()[1:] == [str(FAILED), "last.h5", "out.h5", "older"]
    assert "out.h5: a deferred write failed: No space left on device" in done.stderr

    staging = 'staging = {buffer_mib = 0.1, spill_mib = 99, spill_directory = "small"}'
    Path("settings.toml").write_text(f'mode = "staged"\n{staging}')
    done = run(*small, f'{mount}; "$@"', "sh", *preload, sys.executable, "serial.py")
    assert "Not deferred: 16.8 MB, since the write is larger than the queue" in done.stderr
    assert stored("out.h5", "ball").sum() == 2_000_000
