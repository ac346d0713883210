"""The statistics of the ocean as Zarr, from disk and from a server, and as GRIB."""

import http.server
import subprocess
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np

from Benchmarks import workloads
from Benchmarks.harness import SOURCE, Figure, require_agreement, run_job, scratch
from Benchmarks.series import stored, whole_process

PEER = [str(SOURCE.parent / "build/zarr3/bin/python"), "-I"]
LATENCY, BYTES_PER_SECOND = 0.03, 200e6


def zarr_store() -> Path:
    def write(path: Path) -> None:
        spec = {"folder": workloads.ocean_folder(False), "store": path}
        run_job("zarr_peer.py", spec, program=PEER)

    return workloads.cached("ocean.zarr", write)


def warm(store: Path) -> int:
    """Gives its bytes."""
    return sum(len(path.read_bytes()) for path in store.rglob("*") if path.is_file())


def statistics(source: Path | str, out: Path) -> float:
    spec = {"job": "statistics", "folder": source, "output": out / "a.nc", "warm": True}
    return float(run_job("series.py", spec)["elapsed"])


def zarr() -> Iterator[Figure]:
    store, theirs, ours = zarr_store(), [], []
    for _ in range(5):
        with scratch() as out:
            warm(store)
            spec = {"store": store, "output": out / "mean.npy"}
            theirs.append(run_job("zarr_peer.py", spec, program=PEER)["elapsed"])
            ours.append(statistics(store, out))
            mean = stored(out / "a.nc", "SALT_average")
            require_agreement("Zarr", mean, np.load(out / "mean.npy"), 1e-4)
    yield Figure("xarray's mean, seconds", median(theirs), shown=True)
    yield Figure("Four statistics / xarray's mean", median(ours) / median(theirs), at_most=1 / 3)


@contextmanager
def slow_server(folder: Path) -> Iterator[tuple[str, list[int]]]:
    """Gives its address, and the sizes of what it has sent. All replies share one line."""
    sent: list[int] = []
    lock, free = threading.Lock(), [0.0]

    class Handler(http.server.BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def log_message(self, *arguments: Any) -> None:
            pass

        def do_GET(self) -> None:
            path = folder / self.path.lstrip("/")
            size = path.stat().st_size if path.is_file() else 0
            body = size if self.command == "GET" else 0
            with lock:
                sent.append(body)
                done = time.perf_counter() + LATENCY
                if body:
                    done = free[0] = max(free[0], done) + body / BYTES_PER_SECOND
            time.sleep(max(0, done - time.perf_counter()))
            self.send_response(200 if size else 404)
            self.send_header("Content-Length", str(size))
            self.send_header("ETag", '"1"')
            self.end_headers()
            if body:
                with path.open("rb") as content:
                    self.connection.sendfile(content)

        do_HEAD = do_GET

    http.server.ThreadingHTTPServer.request_queue_size = 256
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}", sent
        server.shutdown()


def zarr_over_http() -> Iterator[Figure]:
    store, ratios = zarr_store(), []
    for _ in range(5):
        with scratch() as out, slow_server(store.parent) as (address, sent):
            size = warm(store)
            statistics(store, out)
            expected = stored(out / "a.nc", "SALT_average")
            ratios.append(statistics(f"{address}/{store.name}", out) / (size / BYTES_PER_SECOND))
            require_agreement("HTTP", stored(out / "a.nc", "SALT_average"), expected, 1e-5)
            sent.clear()
            again = statistics(f"{address}/{store.name}", out)
    yield Figure("Seconds that the bandwidth allows", size / BYTES_PER_SECOND, shown=True)
    yield Figure("Four statistics / those", median(ratios), at_most=1.3)
    yield Figure("Second run, seconds", again, shown=True)
    yield Figure("Second run, bytes fetched / store", sum(sent) / size, at_most=0.001)


def grib_folder() -> Path:
    def write(folder: Path) -> None:
        folder.mkdir(exist_ok=True)
        for month, path in enumerate(sorted(workloads.ocean_folder(False).iterdir())):
            date = f"-settaxis,{np.datetime64('2001-01-15') + 30 * month},00:00:00"
            edits = [
                "setparam,3.4.10",
                "-setname,s",
                "-setltype,160",
                date,
                "-setcalendar,standard",
            ]
            command = ["cdo", "-s", "-f", "grb2", "-b", "P16", *edits, str(path)]
            subprocess.run([*command, folder / f"{path.stem}.grib2"], check=True)

    return workloads.cached("ocean-grib", write)


def grib() -> Iterator[Figure]:
    folder, theirs, ours = grib_folder(), [], []
    for _ in range(5):
        with scratch() as out:
            inputs: list[str | Path] = ["-cat", "[", *sorted(folder.iterdir()), "]", out / "cdo.nc"]
            options = ["-s", "-f", "nc", "-b", "F32", "timmean"]
            theirs.append(
                min(
                    whole_process(["cdo", "-P", threads, *options, *inputs], folder)
                    for threads in "12"
                )
            )
            ours.append(statistics(folder, out))
            found, expected = stored(out / "a.nc", "s_average"), stored(out / "cdo.nc", "s")
            require_agreement("GRIB", found, expected, 1e-4)
    yield Figure("CDO's mean, seconds", median(theirs), shown=True)
    yield Figure("Four statistics / CDO's mean", median(ours) / median(theirs), at_most=0.5)
