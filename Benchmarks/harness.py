"""Starts jobs, mounts slow storage, and holds figures."""

import json
import math
import os
import subprocess
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

SOURCE = Path(__file__).resolve().parent
PROGRAMS = SOURCE.parent / "build/release/bin"
WORK = Path(os.environ.get("SLUICE_BENCH_DIR", SOURCE.parent / "build/bench")).resolve()
Result = dict[str, Any]


@dataclass
class Figure:
    """A measurement, with its target if it has one."""

    name: str
    value: float
    at_least: float | None = None
    at_most: float | None = None
    # Whether the page has it though it has no target.
    shown: bool = False
    # Of the figures that share this title, the page has only the worst.
    worst_of: str = ""

    def margin(self) -> float:
        """How many times better it is than its target."""
        if self.at_least is not None:
            return self.value / self.at_least
        if self.at_most is None or self.value <= 0:
            return math.inf
        return self.at_most / self.value

    def holds(self) -> bool:
        return self.margin() >= 1

    def target(self) -> str:
        if self.at_least is not None:
            return f"\N{GREATER-THAN OR EQUAL TO} {self.at_least:.3g}"
        return "" if self.at_most is None else f"\N{LESS-THAN OR EQUAL TO} {self.at_most:.3g}"

    def __str__(self) -> str:
        verdict = "" if not self.target() else "ok" if self.holds() else "MISSED"
        return f"{self.name:<58}{self.value:>10.4g}  {self.target():<9}{verdict}".rstrip()


def require_agreement(what: str, ours: Any, theirs: Any, tolerance: float = 0) -> None:
    """A ratio means nothing unless both sides got the same answer."""
    if np.shape(ours) != np.shape(theirs) or np.size(ours) == 0:
        raise SystemExit(f"{what}: the answers have shapes {np.shape(ours)}, {np.shape(theirs)}")
    difference = np.max(np.abs(np.subtract(ours, theirs)))
    if not difference <= tolerance:
        raise SystemExit(f"{what}: the answers differ by {difference}")


def median(results: list[Result], key: str = "cpu_seconds") -> Result:
    """The middle run by `key`: one short run says more of the machine's other guests."""
    return sorted(results, key=lambda result: float(result[key]))[len(results) // 2]


def launcher(ranks: int) -> list[str]:
    flags = ["--oversubscribe", "--bind-to", "none", "--mca", "mpi_yield_when_idle", "1"]
    return ["mpirun", *flags, "-np", str(ranks)]


def run_job(
    job: str, spec: Result, ranks: int = 1, threads: int = 0, program: Sequence[str] = ()
) -> Result:
    """Run a script of jobs/, by default in pvbatch, and return what it measured."""
    with tempfile.TemporaryDirectory(dir=WORK) as folder:
        exchange = Path(folder, "job.json")
        exchange.write_text(json.dumps(spec, default=str))
        command = [*(program or [*launcher(ranks), "pvbatch"]), str(SOURCE / "jobs" / job)]
        environment = os.environ | {"SLUICE_THREADS": str(threads or "")}
        environment["PYTHONPATH"] = f"{os.environ.get('PYTHONPATH', '')}:{SOURCE.parent}"
        subprocess.run([*command, str(exchange)], env=environment, check=True, timeout=1800)
        result: Result = json.loads(exchange.read_text())
    return result


@contextmanager
def scratch() -> Iterator[Path]:
    """A folder for outputs, which is also the jobs' disk tier, so each starts with no index."""
    with tempfile.TemporaryDirectory(dir=WORK) as folder:
        before = dict(os.environ)
        os.environ["SLUICE_CACHE_DIR"] = folder
        try:
            yield Path(folder)
        finally:
            os.environ.clear()
            os.environ.update(before)


@dataclass
class Mount:
    """Where a folder is seen as slow storage; the counts are there once it is unmounted."""

    path: Path
    counts: dict[str, int] = field(default_factory=dict)


@contextmanager
def slow(folder: Path, one_disk: bool = False) -> Iterator[Mount]:
    mount = Mount(WORK / "slow")
    mount.path.mkdir(exist_ok=True)
    command: list[Path | str] = [
        PROGRAMS / "SlowMount",
        folder,
        mount.path,
        *["one-disk"] * one_disk,
    ]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as server:
        while not mount.path.is_mount():
            if server.poll() is not None:
                raise SystemExit("Cannot mount the slow storage. It needs access to /dev/fuse.")
            time.sleep(0.02)
        try:
            yield mount
        finally:
            subprocess.run(["fusermount3", "-uz", mount.path], check=True)
        mount.counts = json.loads(server.communicate()[0])
