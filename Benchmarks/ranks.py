"""What each rank of a job does, as the ranks grow: its messages, bytes and metadata calls."""

import math
import re
import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path

import netCDF4
import numpy as np

from Benchmarks.growth import write_eddies
from Benchmarks.harness import PROGRAMS, SOURCE, Figure, require_agreement, scratch
from Benchmarks.workloads import cached

SIZES = (4, 16, 64)
FILES = (1000, 6000)
# Each with the ending of its output, and a variable to compare.
JOBS = {
    "copy": ("copy --variables T", "nc", "T"),
    "statistics": ("stats --variables T", "nc", "T_maximum"),
    "isolines": ("contour --contour-by T --isosurfaces 0.5", "pvd", ""),
    "pathlines": ("trace --seeds {seeds} --record end-points", "nc", "x"),
    "FTLE": ("ftle --dimensions 128 128 1", "nc", "FTLE"),
}


def write_days(folder: Path) -> None:
    folder.mkdir(exist_ok=True)
    for day in range(64):
        write_eddies(folder / f"{day}.nc", range(day, day + 1), 512)


def count(out: Path, ranks: int, arguments: list[str], data: Path) -> dict[str, int]:
    """On as many hosts as each has ranks. Open MPI counts the messages within collectives too."""
    side = math.isqrt(ranks)
    slots = ",".join(f"host{number}:{side}" for number in range(side))
    settings = {
        "mpi_yield_when_idle": 1,
        "pml": "ob1,monitoring",
        # Its count of one-sided calls breaks shared windows.
        "osc": "sm",
        "pml_monitoring_enable": 1,
        "pml_monitoring_enable_output": 3,
        "pml_monitoring_filename": out / "sent",
    }
    traced = 'exec strace -f --seccomp-bpf -e trace=%file -o "$0.$OMPI_COMM_WORLD_RANK" "$@"'
    command = [SOURCE.parent / "Testing/hosts", out / "hosts", slots, "--bind-to", "none"]
    command += [part for name, value in settings.items() for part in ("--mca", name, str(value))]
    command += ["sh", "-c", traced, out / "calls", PROGRAMS / "sluice", *arguments]
    subprocess.run(list(map(str, command)), check=True, timeout=900)
    counts = []
    for rank in range(ranks):
        text = (out / f"sent.{rank}.prof").read_text()
        sent = np.array(re.findall(r"(?m)^E\t\d+\t\d+\t(\d+) bytes\t(\d+) msgs", text), int)
        calls = (out / f"calls.{rank}").read_text().splitlines()
        on_storage = [
            call
            for call in calls
            if "execve" not in call and (str(data) in call or str(out / "result") in call)
        ]
        counts.append([*sent.sum(0), len(on_storage)])
    most = dict(zip(("bytes sent", "messages", "metadata calls"), np.max(counts, 0), strict=True))
    # The first rank lists the files, and would hide the others.
    return most | {"metadata calls but the first rank's": np.max(counts[1:], 0)[2]}


def ranks() -> Iterator[Figure]:
    data = cached("days", write_days)
    allowed = math.log(SIZES[-1]) / math.log(SIZES[0])
    for job, (words, ending, variable) in JOBS.items():
        counts, results = {}, {}
        for size in SIZES:
            with scratch() as out:
                seeds, result = out / "seeds.csv", out / f"result.{ending}"
                places = np.random.default_rng(6).uniform(10, 500, (20_000, 2))
                np.savetxt(seeds, places, delimiter=",", header="x,y", comments="")
                command, *options = (word.format(seeds=seeds) for word in words.split())
                arguments = [command, str(data), *options, "--quiet", "-o", str(result)]
                counts[size] = count(out, size, arguments, data)
                if variable:
                    with netCDF4.Dataset(result) as saved:
                        results[size] = saved[variable][:].filled(0)
                else:
                    results[size] = len(list((out / "result_steps").iterdir()))
            require_agreement(job, results[size], results[SIZES[0]])
        for what in counts[SIZES[0]]:
            for size in SIZES:
                yield Figure(f"{job}: {what} on {size} ranks, most", float(counts[size][what]))
            yield Figure(
                f"{job}: {what} per rank, 64 ranks / 4",
                float(counts[SIZES[-1]][what] / counts[SIZES[0]][what]),
                at_most=None if what == "bytes sent" else allowed,
                shown=True,
                worst_of="Metadata calls per rank, 64 ranks / 4" * ("calls" in what),
            )


def write_histories(folder: Path) -> None:
    """Files of one step, with as many variables and attributes as a model's history has."""
    folder.mkdir(exist_ok=True)
    first = folder / "00000.nc"
    with netCDF4.Dataset(first, "w", format="NETCDF3_64BIT_OFFSET") as data:
        for name, size in {"time": 1, "y": 8, "x": 8}.items():
            data.createDimension(name, size)
            data.createVariable(name, "f8", [name])[:] = np.arange(size)
        data["time"].units = "days since 2000-01-01"
        for number in range(60):
            variable = data.createVariable(f"tracer{number}", "f4", ["time", "y", "x"])
            variable.setncatts(
                {"long_name": f"concentration of tracer {number}", "units": "mol m-3"}
                | {"cell_methods": "time: mean", "grid": "grid", "location": "face"}
            )
            variable[:] = number
    for day in range(1, FILES[-1]):
        with netCDF4.Dataset(shutil.copy(first, folder / f"{day:05}.nc"), "a") as data:
            data["time"][:] = data["tracer0"][:] = day


def headers() -> Iterator[Figure]:
    paths = sorted(cached("histories", write_histories).iterdir())
    peaks = []
    for files in FILES:
        with scratch() as out:
            command = ["time", "-f", "%M", "-o", out / "peak", PROGRAMS / "sluice", "stats"]
            command += [*paths[:files], "--variables", "tracer0", "-qo", out / "a.nc"]
            subprocess.run(list(map(str, command)), check=True, timeout=900)
            with netCDF4.Dataset(out / "a.nc") as saved:
                require_agreement("The last day", saved["tracer0_maximum"][:].min(), files - 1)
            peaks.append(int((out / "peak").read_text()))
    each = (peaks[1] - peaks[0]) / (FILES[1] - FILES[0])
    yield Figure("KiB of a rank's peak memory for each further file", each, shown=True)
