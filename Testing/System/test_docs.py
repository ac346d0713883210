"""The manual's scripts and commands, as they are written there."""

import os
import re
import shlex
import sys
from pathlib import Path

import numpy as np
import pytest
import xarray
from matplotlib.image import imread

import files
from files import ROOT, SCREEN


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", (ROOT / page).read_text(), re.S | re.M)


@pytest.fixture(autouse=True)
def checkout(tmp_path, ocean, monkeypatch):
    """What the pages expect to find."""
    monkeypatch.chdir(tmp_path)
    for folder in (ROOT / "Data", ROOT / "Examples", ocean):
        Path(folder.name).symlink_to(folder)


def test_the_scripts_run_and_give_something(run):
    pages = [
        "README.md",
        *(f"docs/{p}.md" for p in ("reading", "tracing", "pathlines", "series", "fractal")),
        *(f"docs/{p}.md" for p in ("statistics", "formulas", "large", "meshes", "mesh-files")),
        "docs/formats.md",
    ]
    scripts = [script for page in pages for script in blocks(page, "python")]
    run(sys.executable, "-m", "Data.estuary", "estuary.nc")
    Path("all.py").write_text(f"""
from paraview import simple
for script in {scripts!r}:
    exec("from paraview.simple import *\\n" + script, {{}})
    sources = sorted(simple.GetSources().values(), key=lambda proxy: proxy.GetGlobalID())
    for source in sources:
        source.UpdatePipeline()
        made = source.GetDataInformation()
        assert made.GetNumberOfPoints() + made.GetNumberOfRows() > 0, script
    for source in reversed(sources):
        simple.Delete(source)
""")
    done = run("pvbatch", "all.py")
    assert len(scripts) > len(pages)
    assert "ERR|" not in done.stderr
    assert "WARN|" not in done.stderr


def test_the_batch_job_of_the_tutorial_and_of_the_slurm_script(run, build):
    (job,) = blocks("docs/guides/cluster.md", "bash")
    assert job == (ROOT / "Examples/seasons.sbatch").read_text()
    # Outside Slurm, its directives are comments.
    run("bash", "Examples/seasons.sbatch", build, "ocean", SLURM_NTASKS="3", TMPDIR=str(Path.cwd()))
    assert xarray.load_dataset("seasons.nc", decode_times=False).SALT_average.shape[0] == 4
    assert len(list(Path("salt_steps").glob("*.*vtp"))) == 36


def test_the_analyses_of_the_command_line(run, build):
    (commands,) = blocks("docs/commands.md", "sh")
    done = run("bash", "-ec", commands, PATH=f"{build / 'bin'}:{os.environ['PATH']}")
    assert "warning" not in done.stderr
    assert xarray.load_dataset("tracks.nc").lon.count("obs").min() > 100
    assert xarray.load_dataset("ftle.nc").FTLE.count() > 1000


def test_each_line_beside_cdo_gives_cdo_s_values(run):
    lines = re.findall(
        r"^\| `(.*in\.nc.*)` \| `?(.*?)`? ?\| `(\w+)` \|",
        (ROOT / "docs/statistics.md").read_text(),
        re.M,
    )
    assert len(lines) > 15
    files.cdo(
        "-b",
        "F64",
        "-setname,X",
        "-setmissval,-999",
        "-select,name=TEMP",
        *sorted(Path("ocean").glob("*.nc")),
        "in.nc",
    )
    for operators, options, name in lines:
        # CDO 2.6.5 cannot write the result of yseasmean but through another operator.
        files.cdo(*operators.replace("yseasmean", "copy -yseasmean").split(), "theirs.nc")
        equal = [] if "--axes" in options else ["--weighting", "equal"]
        run("sluice", "stats", "in.nc", *shlex.split(options), *equal, "-o", "ours.nc")
        theirs, ours = (
            xarray.load_dataset(path, decode_times=False) for path in ("theirs.nc", "ours.nc")
        )
        if "timpctl" in operators or "timcor" in operators:
            varies = (ours.X_minimum < ours.X_maximum).values
            ours[name], theirs["X"] = ours[name].where(varies), theirs.X.where(varies)
        tolerance = 1e-2 if "trend" in name else 1e-4
        np.testing.assert_allclose(
            ours[name].squeeze(), theirs.X.squeeze(), tolerance, tolerance, err_msg=operators
        )


def test_the_drift_study_gives_a_map_and_the_same_tracks_as_its_command(run, build):
    (script,), (command,) = (blocks("docs/guides/drift.md", each) for each in ("python", "sh"))
    run(sys.executable, "Examples/make_shelf.py", "shelf")
    Path("study.py").write_text(script)
    assert "WARN|" not in run("mpirun", "-np", 3, "pvbatch", "study.py").stderr
    tracks = xarray.load_dataset("tracks.nc")
    assert dict(tracks.lon.sizes) == {"trajectory": 144, "obs": 7 * 24 + 1}
    assert (set(tracks.status.values), tracks.temp.notnull().all()) == ({103}, True)
    assert imread("drift.png").std() > 0.1
    run("bash", "-ec", command, PATH=f"{build / 'bin'}:{os.environ['PATH']}")
    xarray.testing.assert_equal(xarray.load_dataset("tracks.nc"), tracks)


def run_guide(run, name, ranks=1, launcher=()):
    (script,) = blocks(f"docs/guides/{name}.md", "python")
    Path("guide.py").write_text(script)
    assert "WARN|" not in run(*launcher, "mpirun", "-np", ranks, "pvbatch", "guide.py").stderr


def test_the_climate_guide_gives_the_same_files_as_its_commands(run, build):
    run_guide(run, "climate")
    assert imread("climate.png").std() > 0.1
    seasons, index = xarray.load_dataset("seasons.nc"), Path("index.csv").read_text()
    (commands,) = blocks("docs/guides/climate.md", "sh")
    run("bash", "-ec", commands, PATH=f"{build / 'bin'}:{os.environ['PATH']}")
    xarray.testing.assert_allclose(xarray.load_dataset("seasons.nc").TEMP_p95, seasons.TEMP_p95)
    assert Path("index.csv").read_text() == index


def test_the_guide_to_turbulence_gives_a_picture_and_numpy_s_stresses(run):
    run(sys.executable, "Examples/make_channel.py", "channel")
    run_guide(run, "cfd", 3, SCREEN)
    assert (np.ptp(imread("channel.png")[..., :3], axis=2) > 0.25).mean() > 0.02
    flow = xarray.concat(map(xarray.load_dataset, sorted(Path("channel").iterdir())), "time")
    stress = ((flow.u - flow.u.mean("time")) * (flow.v - flow.v.mean("time"))).mean(
        ["time", "z", "x"]
    )
    saved = xarray.load_dataset("stresses.nc").u_v_covariance_average.squeeze()
    np.testing.assert_allclose(saved, stress, atol=1e-6)


def test_the_guide_to_a_poincare_section_gives_a_picture(run):
    run_guide(run, "poincare")
    assert (np.ptp(imread("poincare.png")[..., :3], axis=2) > 0.25).mean() > 0.02


@pytest.mark.full
def test_the_script_for_frames(run):
    (script,) = blocks("docs/compartments.md", "python")
    Path("frames.py").write_text(script)
    run(*SCREEN, "mpirun", "-np", 4, "pvbatch", "--symmetric", "frames.py")
    assert len(list(Path().glob("*.png"))) == 36


@pytest.mark.full
@pytest.mark.parametrize("page", ["packs", "compartments"])
def test_the_commands_run(run, build, page):
    (commands,) = blocks(f"docs/{page}.md", "sh")
    run("bash", "-ec", commands, PATH=f"{build / 'bin'}:{os.environ['PATH']}")
    assert Path("ocean.sluice" if page == "packs" else "profile.json").exists()


def test_every_link_leads_somewhere():
    for page in [ROOT / "README.md", *(ROOT / "docs").rglob("*.md")]:
        for path, anchor in re.findall(
            r'(?:\]\(|src=")([^)#:"]*)#?([^):"]*)[)"]', page.read_text()
        ):
            target = page.parent / path if path else page
            assert target.exists(), (page, path)
            if anchor:
                headings = re.findall(r"^#+ (.*)", target.read_text().lower(), re.M)
                assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings]
