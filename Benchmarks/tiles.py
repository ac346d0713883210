"""Jobs that go through a grid tile by tile: everyday statistics, and steps larger than memory."""

from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import median
from typing import Any

import netCDF4
import numpy as np

from Benchmarks import workloads
from Benchmarks.harness import Figure, Result, require_agreement, run_job, scratch
from Benchmarks.series import stored, whole_process
from Data.flows import abc

BUDGET = 64


def everyday() -> Iterator[Figure]:
    folder = workloads.ocean_folder(True)
    series = ["[", "-select,name=SALT", *sorted(folder.iterdir()), "]"]
    salinity = np.array([stored(path, "SALT") for path in sorted(folder.iterdir())])

    def last_step(path: Path, name: str) -> Any:
        with netCDF4.Dataset(path) as data:
            return data[name][-1].filled(-1)

    others = [f"--no-compute-{name}" for name in ("average", "minimum", "maximum")]
    jobs = (
        (
            "95th percentile",
            ["timpctl,95", *series, "-timmin", *series, "-timmax", *series],
            ["--percentiles", "95", *others, "--no-compute-standard-deviation"],
            "SALT_p95",
            8,
        ),
        (
            "Monthly anomalies",
            ["ymonsub", *series, "-ymonmean", *series],
            ["--anomaly", "month"],
            "SALT_anomaly",
            3,
        ),
    )
    for title, operators, options, name, least in jobs:
        theirs, ours = [], []
        for _ in range(3):
            with scratch() as out:
                command: list[Any] = ["cdo", "-s", "-P", "2", *operators, out / "cdo.nc"]
                theirs.append(whole_process(command, folder))
                command = ["sluice", "stats", folder, *options, "-qo", out / "a.nc"]
                ours.append(whole_process(command, folder))
                found, expected = last_step(out / "a.nc", name), last_step(out / "cdo.nc", "SALT")
        # CDO takes a percentile from a histogram.
        exact = name == "SALT_p95"
        require_agreement(title, found, expected, 0.05 if exact else 1e-5)
        if exact:
            require_agreement(title, found, np.percentile(salinity, 95, axis=0), 1e-5)
        yield Figure(f"{title}: CDO, seconds", median(theirs))
        yield Figure(f"{title}: Sluice, seconds", median(ours))
        yield Figure(f"{title}: CDO / Sluice", median(theirs) / median(ours), at_least=least)


def save(folder: Path, output: Path, filters: list[Any], **reader: Any) -> Result:
    spec = {"folder": folder, "output": output, "filters": filters, "reader": reader}
    return run_job("budget.py", spec)


def level(path: Path, name: str) -> Any:
    """The last step's values at the sixth level."""
    with netCDF4.Dataset(path) as data:
        return data[name][..., 5, :, :].reshape(-1, *data[name].shape[-2:])[-1].filled(np.nan)


def triangles_in(path: Path) -> int:
    heads = (
        each.read_bytes()[:2000] for each in path.with_name(f"{path.stem}_steps").glob("*.vtp")
    )
    return sum(int(head.split(b'NumberOfPolys="')[1].split(b'"')[0]) for head in heads)


def budget() -> Iterator[Figure]:
    folder = workloads.large_steps()
    size = sum(path.stat().st_size for path in folder.iterdir())
    axis = np.linspace(0, workloads.EDGE, 512)
    u = np.broadcast_to(abc(axis[None], axis[:, None], axis[5])[0], (512, 512))
    middle = [workloads.EDGE / 2] * 3
    peaks = {"ContourBy": ["POINTS", "u"], "Isosurfaces": [5.46]}
    cores = {"ContourBy": ["POINTS", "q"], "Isosurfaces": [11.5]}
    lattice = {"Dimensions": [96] * 3, "TimeStep": 0.01, "EndTime": 0.1, "Periodic": [1, 1, 1]}

    def holds(name: str, factor: float) -> Callable[[Path], None]:
        return lambda path: require_agreement(name, level(path, name), factor * u, 1e-5)

    def is_as_loaded(filters: list[Any], reader: Result) -> Callable[[Path], None]:
        def check(path: Path) -> None:
            whole = path.with_stem("whole")
            save(folder, whole, filters, **reader, Loading="Full", MemoryBudget=8192)
            if path.suffix == ".nc":
                require_agreement("FTLE", level(path, "FTLE"), level(whole, "FTLE"))
            else:
                require_agreement(filters[0][0], [triangles_in(path)], [triangles_in(whole) or -1])

        return check

    components: Result = {"PointArrays": ["u", "v", "w"]}
    vector: Result = {"PointArrays": ["Vectors"]}
    criterion: Result = {"Formulas": ["q = q_criterion"], "PointArrays": ["q"]}
    statistics = ("SluiceTemporalStatistics", {"Percentiles": [75]})
    anomalies = ("SluiceAnomaly", {"Period": "All"})
    jobs: list[tuple[str, Result, list[Any], str, Any]] = [
        ("Copy", components, [], "a.nc", holds("u", 2)),
        ("Statistics", components, [statistics], "a.nc", holds("u_average", 1.5)),
        ("Anomalies", components, [anomalies], "a.nc", holds("u_anomaly", 0.5)),
        ("Contour", components, [("SluiceContour", peaks)], "a.pvd", None),
        ("Q-criterion", criterion, [("SluiceContour", cores)], "a.pvd", None),
        ("Slice", components, [("SluiceSlice", {"Plane": [middle, [0, 1, 9]]})], "a.pvd", None),
        ("FTLE", vector, [("SluiceFTLE", lattice)], "a.nc", None),
    ]
    for title, reader, filters, name, check in jobs:
        with scratch() as out:
            run = save(folder, out / name, filters, **reader, MemoryBudget=BUDGET)
            (check or is_as_loaded(filters, reader))(out / name)
        yield Figure(f"{title}: seconds", run["elapsed"])
        yield Figure(f"{title}: peak MiB over idle", run["added_mib"], at_most=2 * BUDGET)
        most = {"Anomalies": 2.0, "Q-criterion": None, "FTLE": None}.get(title, 1.1)
        yield Figure(
            f"{title}: source bytes / files", run["source_bytes"] / size, at_most=most, shown=True
        )

    folder = workloads.one_chunk_steps()
    size = sum(path.stat().st_size for path in folder.iterdir())
    surface = [("SluiceContour", {"ContourBy": ["POINTS", "SALT"], "Isosurfaces": [35.5]})]
    with scratch() as out:
        run = save(folder, out / "a.pvd", surface, MemoryBudget=size // 2 // 4 >> 20)
        is_as_loaded(surface, {})(out / "a.pvd")
    yield Figure(
        "Contour of one chunk per step: source bytes / files",
        run["source_bytes"] / size,
        at_most=1.1,
    )
