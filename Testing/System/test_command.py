"""The `sluice` command, and an installed tree."""

import json
import stat

import pytest

from Data.generate import generate
from files import ROOT


def test_an_installation_works_after_a_move_to_an_awkward_folder(run, build, tmp_path):
    run("cmake", "--install", build, "--prefix", tmp_path / "first")
    prefix = (tmp_path / "first").rename(tmp_path / "it's $moved é")
    script = "from paraview.simple import *; import sluice; print(sluice.__file__, SluiceReader)"
    job = 'pvpython -c "$1"' if (prefix / "lib/sluice/plugins").exists() else "type -P sluice"
    shell = f'eval "$("$0/bin/sluice" env)" && {job}'
    done = run("bash", "-c", shell, prefix, script, PV_PLUGIN_PATH="", PYTHONPATH="")
    assert done.stdout.startswith(str(prefix))
    libraries = run(
        "ldd", *prefix.glob("lib/*.so"), *prefix.glob("lib/sluice/plugins/*/*.so"), LD_PRELOAD=""
    ).stdout
    assert not any(text in libraries for text in (str(build), "not found", "libQt"))


def test_cache_shows_and_clears_only_its_own_private_folder(run, pvbatch, tmp_path):
    def status():
        return json.loads(run("sluice", "cache", "--json").stdout)

    assert status()["entries"] == 0
    pvbatch(f"print(len(pieces(read({str(ROOT / 'Data/abc.nc')!r}, DiskCache='On'))))")
    bystander = tmp_path / "cache/notes.entry"
    bystander.write_text("mine")
    assert status()["entries"] >= 3
    assert status()["bytes"] >= 16**3 * 12
    assert stat.S_IMODE(next((tmp_path / "cache").glob("sluice-*")).stat().st_mode) == 0o700
    assert "removed" in run("sluice", "cache", "clear").stdout
    assert status()["bytes"] == 0
    assert bystander.exists()


@pytest.mark.parametrize("arguments", [[], ["nonsense"], ["cache", "wipe"], ["env", "--what"]])
def test_bad_arguments_exit_2_with_one_line(run, arguments):
    assert len(run("sluice", *arguments, status=2).stderr.splitlines()) == 1


def test_the_samples_are_what_the_generator_writes(tmp_path):
    import netCDF4
    from numpy.testing import assert_allclose

    generate(tmp_path)
    for name in ("abc.nc", "torus.nc"):
        with netCDF4.Dataset(tmp_path / name) as new, netCDF4.Dataset(ROOT / "Data" / name) as kept:
            assert_allclose(new["w"][:], kept["w"][:], atol=1e-6)
