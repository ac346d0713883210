"""Reading from a server on the loopback interface, which may misbehave."""

import collections
import json

import numpy as np
import pytest
import xarray
import zarr
from numpy.testing import assert_allclose, assert_array_equal

from grib_files import LAT, LON, message
from http_server import serve
from zarr_versions import ZARR_2

VALUES = np.array([LAT[::-1] + LON + step for step in range(6)], "f4")
VALUES[4:] = np.nan


@pytest.fixture
def server(tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    folder = tmp_path / "served"
    folder.mkdir()
    hours = np.datetime64("2020-01-01", "ns") + np.arange(6) * np.timedelta64(1, "h")
    places = {"time": hours, "lat": LAT[::-1, 0], "lon": LON[0]}
    data = xarray.Dataset({"t": (("time", "lat", "lon"), VALUES)}, places)
    data.to_zarr(folder / "a.zarr", encoding={"t": {"chunks": (2, 3, 12)}}, **ZARR_2)
    for key in ("2.0.0", "2.1.0"):
        (folder / "a.zarr/t" / key).unlink(missing_ok=True)
    data.to_netcdf(folder / "a.nc", format="NETCDF3_64BIT", unlimited_dims=["time"])
    fields = (message(each[::-1], shortName="t", step=i) for i, each in enumerate(VALUES))
    (folder / "a.f000").write_bytes(b"".join(each + bytes(9000) for each in fields))
    with serve(folder) as server:
        yield server


def require_right(found):
    values = found.t.squeeze()
    assert_allclose(values.sortby(values.dims[1]), VALUES, atol=1e-2)


def downloads(server):
    return [path for method, path, _ in server.requests if method == "GET" and "/.z" not in path]


@pytest.mark.parametrize("name", ["a.zarr", "a.nc", "a.f000"])
def test_a_second_run_fetches_nothing_again_unless_it_has_changed(name, server, copied):
    require_right(copied(f"{server.url}/{name}", ranks=3))
    server.requests.clear()
    require_right(copied(f"{server.url}/{name}", ranks=3))
    absent = {"/a.zarr/t/2.0.0", "/a.zarr/t/2.1.0", "/a.zarr/zarr.json"}
    assert set(downloads(server)) <= absent
    if name == "a.zarr":
        zarr.open(str(server.folder / name))["t"][0] = 7
    elif name == "a.nc":
        content, old = (server.folder / name).read_bytes(), VALUES[0].astype(">f4")
        (server.folder / name).write_bytes(content.replace(old.tobytes(), b"\x40\xe0\0\0" * 60))
    else:
        (server.folder / name).write_bytes(message(0 * LAT + 7, shortName="t"))
    assert (copied(f"{server.url}/{name}").t[0] == 7).all()


@pytest.mark.parametrize("name", ["a.zarr/", "a.nc", "a.f000"])
@pytest.mark.parametrize("fault", ["drop", "truncate", 503, "no ranges", "no validator"])
def test_a_fault_that_passes_or_does_no_harm_changes_nothing(fault, name, server, copied):
    seen = collections.Counter()

    def sometimes(method, path):
        seen[method, path] += 1
        return fault if str(fault).startswith("no") or seen[method, path] in (1, 4) else None

    server.fault = sometimes
    require_right(copied(f"{server.url}/{name}"))


def test_a_reply_that_stalls_is_asked_for_again(server, copied):
    faults = iter(["delay"])
    server.fault = lambda _, path: next(faults, None) if path.endswith("t/1.0.0") else None
    require_right(copied(f"{server.url}/a.zarr", SLUICE_HTTP_TIMEOUT="1"))


def test_shards_are_read_by_ranges_or_without(server, zarr3_stores, copied):
    server.folder = zarr3_stores
    expected = np.load(zarr3_stores / "sweep.npz")
    for fault in (None, "no ranges"):
        server.fault = lambda method, path, fault=fault: fault
        options = ("--disk-cache", "off", "--variables", "shards_f4", "first_f4")
        found = copied(f"{server.url}/sweep.zarr", options=options)
        for name in options[-2:]:
            assert_array_equal(found[name], expected[name])


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        (403, "denies access"),
        (400, "HTTP 400"),
        ("truncate", "in each of 6 attempts"),
        ("http://127.0.0.1:1/x", "only the server that is named is asked"),
    ],
)
def test_a_failed_request_is_an_error_on_all_ranks_and_no_fill_value(
    fault, words, server, run, tmp_path
):
    server.fault = lambda _, path: fault if path.endswith("t/1.1.0") else None
    url, output = f"{server.url}/a.zarr", tmp_path / "out.nc"
    said = run("mpirun", "-n", 3, "sluice", "stats", url, "-qo", output, status=2).stderr
    assert f"{url}/t/1.1.0: " in said
    assert words in said
    assert not output.exists()


def test_content_cannot_name_another_place(server, refused):
    path = server.folder / "a.zarr/.zmetadata"
    content = json.loads(path.read_text())
    content["metadata"]["../secret/.zarray"] = content["metadata"]["lat/.zarray"]
    path.write_text(json.dumps(content))
    assert "outside the store" in refused(f"{server.url}/a.zarr")
    (server.folder / "a.bov").write_text(f"DATA_FILE: {server.url}/secret\n")
    assert "cannot be read from a URL" in refused(f"{server.url}/a.bov")
    assert not any("secret" in path for _, path, _ in server.requests)


def test_a_password_comes_from_netrc_and_is_never_told(server, copied, refused, tmp_path):
    for url in (server.url.replace("//", "//me:hunter2@") + "/a.nc", f"{server.url}/a.nc?hunter2"):
        said = refused(url)
        assert "~/.netrc" in said
        assert "hunter2" not in said
    assert not server.requests
    (tmp_path / ".netrc").write_text("machine 127.0.0.1 login me password hunter2\n")
    require_right(copied(f"{server.url}/a.nc", HOME=str(tmp_path)))
    assert all(headers["Authorization"] for _, _, headers in server.requests)


def test_what_a_server_cannot_give_is_refused_by_its_cause(server, refused):
    xarray.open_zarr(server.folder / "a.zarr").to_netcdf(server.folder / "a.nc4")
    (server.folder / "a.zarr/.zmetadata").unlink()
    assert "no consolidated metadata" in refused(f"{server.url}/a.zarr")
    assert "NetCDF-4 or HDF5, which cannot be read from a URL" in refused(f"{server.url}/a.nc4")
    assert "no such file or Zarr store" in refused(f"{server.url}/b.nc")
