import os
import subprocess
import sys
from pathlib import Path

import pytest

from files import ROOT

BUILD = Path(os.environ.get("SLUICE_BUILD_DIR", ROOT / "build/release"))


@pytest.fixture(autouse=True)
def private_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("SLUICE_CACHE_DIR", str(tmp_path / "cache"))


@pytest.fixture
def run():
    """Run a program to its end, which must be `status`."""

    def run(*command, status=0, **environment):
        command = [str(BUILD / "bin/sluice" if part == "sluice" else part) for part in command]
        done = subprocess.run(
            command, env=os.environ | environment, capture_output=True, text=True, timeout=300
        )
        print(done.stdout[-3000:], done.stderr, file=sys.stderr)
        assert done.returncode == status
        return done

    return run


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
