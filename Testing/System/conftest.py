import os
import subprocess
import sys
from pathlib import Path

import pytest
import xarray

from files import ROOT

BUILD = Path(os.environ.get("SLUICE_BUILD_DIR", ROOT / "build/release"))
HAS_PLUGIN = (BUILD / "lib/sluice/plugins").exists()
IN_PARAVIEW = "compartments docs faults gui hosts jobs limits pathlines reading sweep"
collect_ignore = [] if HAS_PLUGIN else [f"test_{name}.py" for name in IN_PARAVIEW.split()]


def pytest_runtest_setup(item):
    if not HAS_PLUGIN and item.get_closest_marker("catalyst"):
        pytest.skip("built without the plugin")


@pytest.fixture(autouse=True)
def private_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("SLUICE_CACHE_DIR", str(tmp_path / "cache"))


@pytest.fixture
def run():
    """Run a program to its end, which must be `status`."""

    def run(*command, status=0, **environment):
        command = [str(BUILD / "bin/sluice" if part == "sluice" else part) for part in command]
        if not HAS_PLUGIN and {"pvbatch", "pvpython"} & set(command):
            pytest.skip("built without the plugin")
        done = subprocess.run(
            command, env=os.environ | environment, capture_output=True, text=True, timeout=300
        )
        print(done.stdout[-3000:], done.stderr, file=sys.stderr)
        assert done.returncode == status
        return done

    return run


@pytest.fixture
def copied(run, tmp_path):
    """What `sluice copy` reads of some files."""

    def copied(*names, ranks=1, options=(), **environment):
        launcher = ("mpirun", "-n", ranks) if ranks > 1 else ()
        output = tmp_path / "copied.nc"
        run(*launcher, "sluice", "copy", *names, "-qo", output, *options, **environment)
        return xarray.load_dataset(output)

    return copied


@pytest.fixture
def refused(run, tmp_path):
    """The error of `sluice copy`."""

    def refused(*names, **environment):
        output = tmp_path / "refused.nc"
        said = run("sluice", "copy", *names, "-qo", output, status=2, **environment).stderr
        assert not output.exists()
        return said

    return refused


@pytest.fixture(scope="session")
def zarr3():
    """The command for zarr3_job.py."""
    python = ROOT / "build/zarr3/bin/python"
    if not python.exists():
        pytest.skip("`./run test` installs Zarr 3")
    return python, "-I", ROOT / "Testing/zarr3_job.py"


@pytest.fixture(scope="session")
def zarr3_stores(zarr3, tmp_path_factory):
    folder = tmp_path_factory.mktemp("zarr3")
    subprocess.run([*zarr3, "write", folder], check=True)
    return folder


@pytest.fixture
def pvbatch(run, tmp_path):
    """Run a script that has the names of `outputs`, and give what it printed last."""

    def pvbatch(script, ranks=1, flags=(), **environment):
        path = tmp_path / "script.py"
        start = f"import sys; sys.path.append({str(ROOT / 'Testing')!r})\n"
        start += "import json, sluice\nfrom outputs import *\n"
        # A programmable source overwrites names in __main__.
        path.write_text(f"exec({start + script!r}, {{}})")
        done = run("mpirun", "-np", ranks, "pvbatch", *flags, path, **environment)
        assert "ERR|" not in done.stderr
        return done.stdout.strip().splitlines()[-1]

    return pvbatch


@pytest.fixture(scope="session")
def ocean(tmp_path_factory):
    """The tutorial's folder."""
    folder = tmp_path_factory.mktemp("data") / "ocean"
    subprocess.run([sys.executable, ROOT / "Examples/make_ocean.py", folder], check=True)
    return folder


@pytest.fixture
def build():
    return BUILD
