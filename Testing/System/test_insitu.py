"""The example simulations, Fortran, and Catalyst, as whole jobs."""

import json
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest
from matplotlib.image import imread

import shapes
from files import PRIVATE_NETWORK, ROOT, SCREEN, TCP, stored, table

EXAMPLES = ROOT / "Examples/InSitu"
AFTERWARDS = """
steps = read("blast_out/steps")
gas = simple.SluiceFractalDimension(Input=steps, ContourBy=["POINTS", "density"])
gas.Isosurfaces = [0.1, 0.5]
dimensions = []
for time in times(steps):
    gas.UpdatePipeline(time)
    dimensions += arrays(gas.GetClientSideObject().GetOutput().GetRowData())["Dimension"].tolist()
ftle = simple.SluiceFTLE(Input=steps, StartTime=times(steps)[2], EndTime=times(steps)[4])
assign(ftle, Dimensions=[24, 24, 8], Bounds=[0.2, 0.8, 0.2, 0.8, 0.3, 0.7])
sluice.save_series(ftle, "ftle.nc")
sluice.save_series(simple.SluiceTemporalStatistics(Input=steps), "statistics.nc")
print(json.dumps(dimensions))
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_inline_staged_and_later_runs_give_the_same_numbers(run, pvbatch, build):
    two = (EXAMPLES / "staged.toml").read_text().replace("ranks_per_node = 1", "ranks = 2")
    Path("two.toml").write_text(two)
    Path("sent.toml").write_text(two.replace("when_full", 'transport = "messages"\nwhen_full'))
    jobs = [(3, EXAMPLES / "inline.toml", {}), (4, EXAMPLES / "staged.toml", {})]
    outputs = []
    for ranks, settings, network in [*jobs, (6, "two.toml", {}), (6, "sent.toml", TCP)]:
        shutil.rmtree("blast_out", ignore_errors=True)
        assert not run(
            "mpirun", "-np", ranks, build / "bin/blast", settings, 22, 40, **network
        ).stderr
        paths = [path for path in Path("blast_out").rglob("*") if path.suffix in (".nc", ".csv")]
        outputs.append({path: path.read_bytes() for path in paths})
    assert len(outputs[0]) == 10
    assert all(output == outputs[0] for output in outputs)

    dimensions = json.loads(pvbatch(AFTERWARDS, 2))
    assert dimensions == [float(row["dimension"]) for row in table("blast_out/dimension.csv")]
    first, last = (stored(f"blast_out/steps/blast_{step:06}.nc", "density") for step in (0, 40))
    counts = [int(row["count"]) for row in table("blast_out/histogram.csv")[-32:]]
    assert counts == list(np.histogram(last, 32)[0])
    assert last.sum() == pytest.approx(first.sum(), rel=1e-12)
    assert np.abs(last - first).mean() > 0.01
    for name in ("density_average", "density_stddev", "density_maximum"):
        found, later = stored("blast_out/statistics.nc", name), stored("statistics.nc", name)
        np.testing.assert_allclose(found, later, rtol=1e-12, atol=1e-15)
    found = stored("blast_out/ftle_000020.nc", "FTLE")
    np.testing.assert_allclose(found, stored("ftle.nc", "FTLE"), rtol=1e-9)
    assert np.isfinite(found).all()


def test_an_exported_script_draws_the_same_inline_and_staged(run, build):
    blast, settings = build / "bin/blast", (EXAMPLES / "pictures.toml").read_text()
    run("mpirun", "-np", 1, blast, EXAMPLES / "inline.toml", 24, 20)
    run(
        *SCREEN,
        "pvpython",
        EXAMPLES / "export.py",
        "blast_out/steps/blast_000000.nc",
        "pictures.py",
    )
    expected = [row["boxes"].split()[0] for row in table("blast_out/dimension.csv")[1::4]]
    shutil.rmtree("blast_out")
    pictures = []
    for mode in ("inline", "staged"):
        Path("pictures.toml").write_text(settings.replace('mode = "staged"', f'mode = "{mode}"'))
        # It must find the plugin by itself.
        job = [*SCREEN, "mpirun", "-np", 2, blast, "pictures.toml", 24, 20]
        assert not run(*job, PV_PLUGIN_PATH="", PYTHONPATH="").stderr
        pictures.append([imread(f"blast_out/pictures/blast_{step:06}.png") for step in (0, 20)])
        found = [
            table(f"blast_out/pictures/dimension_{step:06}.csv")[0]["Boxes_1"] for step in (0, 20)
        ]
        assert found == expected
        shutil.rmtree("blast_out")
    (before, after), (_, staged) = pictures
    red, _, blue = np.moveaxis(after[..., :3], -1, 0)
    assert np.sum(red > blue + 0.3) > 3000
    assert np.sum(blue > red + 0.5) > 3000
    assert np.mean(np.abs(after - staged) > 0.05) < 0.001
    assert np.mean(np.abs(after - before) > 0.05) > 0.01


@pytest.mark.catalyst
def test_scripts_get_each_kind_of_mesh_and_may_fail_without_harm(run, pvbatch):
    job = ROOT / "Testing/catalyst_job.py"
    address = json.loads(run("mpirun", "-np", 2, sys.executable, job, DISPLAY="").stdout)
    _, *failed, as_read, looked = json.loads(Path("summary.json").read_text())["analyses"]
    reasons = [
        "raises.py:8: ZeroDivision",
        "SystemExit: 3",
        "X server",
        "py:1: Syntax",
        "`channel`",
    ]
    for record, reason in zip(failed, reasons, strict=True):
        assert reason in record["error"]
    assert [(each["runs"], each["error"]) for each in (as_read, looked)] == [(5, None)] * 2

    def ball(centres):
        return np.sqrt(sum((axis - 0.5) ** 2 for axis in np.meshgrid(centres, centres, centres)))

    smooth = np.pad(ball(np.linspace(0, 1, 21)), 1, "edge")
    for axis in range(3):
        smooth = (np.delete(smooth, 0, axis) + np.delete(smooth, -1, axis)) / 2
    (finest,) = shapes.box_counts(ball((np.arange(64) + 0.5) / 64), 0.26, 1)
    seen = [json.loads(Path(f"seen{step}.json").read_text()) for step in range(5)]
    assert seen[0]["address"] == address
    assert [(each["kind"][3:], each["result"]) for each in seen] == [
        ("ImageData", shapes.box_counts(ball(np.linspace(0, 1, 21)), 0.3, 1)[0]),
        ("ImageData", shapes.box_counts(smooth, 0.3, 1)[0]),
        ("OverlappingAMR", finest),
        ("MultiBlockDataSet", finest),
        ("UnstructuredGrid", pytest.approx(3 / 6)),
    ]

    script = """
found = []
for name in ("000002.vthb", "000003.vtm"):
    source = simple.OpenDataFile("all_steps/" + name)
    if "vthb" in name:
        source.DefaultNumberOfLevels = 0
    counted = simple.SluiceFractalDimension(Input=source, ContourBy=["CELLS", "f"])
    counted.Isosurfaces = [0.26]
    counted.UpdatePipeline()
    found.append(arrays(counted.GetClientSideObject().GetOutput().GetRowData())["Boxes_1"][0])
(whole,) = pieces(simple.IntegrateVariables(Input=simple.OpenDataFile("all_steps/000004.pvtu")))
(grid,) = pieces(simple.IntegrateVariables(Input=simple.OpenDataFile("all_steps/000001.pvti")))
assert arrays(grid.GetCellData())["Volume"][0] == 21**3
series = simple.OpenDataFile("all.pvd")
print(json.dumps([*found, arrays(whole.GetCellData())["f"][0], times(series)]))
"""
    assert json.loads(pvbatch(script, 2)) == [finest, finest, pytest.approx(2 / 6), [*range(5)]]


@pytest.mark.parametrize(("mode", "ranks"), [("inline", 3), ("staged", 3)])
@pytest.mark.catalyst
def test_channels_reach_scripts_and_analyses_and_results_come_back(mode, ranks, run, pvbatch):
    job = ROOT / "Testing/channels_job.py"
    said = json.loads(run("mpirun", "-np", ranks, sys.executable, job, mode).stdout)
    assert said == [4, 12] if mode == "inline" else "runs inline" in said
    *sound, unsure = json.loads(Path("summary.json").read_text())["analyses"]
    assert [each["error"] for each in sound] == [None] * 4
    assert 'one of: "fluid", "probes"' in unsure["error"]
    seen = json.loads(Path("seen.json").read_text())
    tetrahedra = 6 if mode == "inline" else 3
    assert (seen["step"], seen["kind"]) == (1, "vtkPartitionedDataSet")
    assert seen["line"] == pytest.approx([-1.5, 1.5, -1.5, 1.5, 0.5, 0.5], abs=0.01)
    assert seen["radii"] == pytest.approx([1.7] * max(1, len(seen["radii"])))
    assert seen["mean"] == pytest.approx(14 / 9, rel=1e-3)
    assert seen["probes"] == pytest.approx(tetrahedra / 6)
    assert int(table("f.csv")[-1]["count"]) == tetrahedra
    script = """
for name, array in (("fluid.pvd", "r"), ("mean.pvd", "r_average")):
    grid = servermanager.Fetch(simple.MergeBlocks(Input=simple.PVDReader(FileName=name)))
    radii = [np.hypot(*grid.GetPoint(i)[:2]) for i in range(grid.GetNumberOfPoints())]
    np.testing.assert_allclose(arrays(grid.GetPointData())[array], radii)
    print(grid.GetNumberOfCells(), end=" ")
"""
    start = "import numpy as np\nfrom paraview import servermanager"
    assert pvbatch(start + script, 1).split() == ["720", "720"]


@pytest.mark.catalyst
def test_a_source_with_the_usual_name_outranks_an_earlier_reader(run):
    done = run(
        "mpirun", "-np", 1, sys.executable, ROOT / "Testing/channels_job.py", "inline", "one"
    )
    assert json.loads(done.stdout) == [[3, 0], [0, 8]]


@pytest.mark.catalyst
def test_a_script_that_fails_on_one_rank_is_switched_off_and_the_job_goes_on(run):
    run("mpirun", "-np", 3, sys.executable, ROOT / "Testing/failing_scripts_job.py")
    summary = json.loads(Path("summary.json").read_text())
    *failed, sound = summary["analyses"]
    assert (summary["steps"], sound["runs"], sound["error"]) == (3, 3, None)
    for record, rank in zip(failed, (2, 0, 1, 1, 2, 0), strict=True):
        assert f"py:10: ValueError: only on rank {rank}" in record["error"]


@pytest.mark.full
@pytest.mark.catalyst
def test_ranks_that_wait_for_a_failed_one_in_a_receive_are_aborted(run):
    job = ROOT / "Testing/failing_scripts_job.py"
    said = run("mpirun", "-np", 2, sys.executable, job, "stuck", status=1).stderr
    assert "ValueError: only on rank 0" in said
    assert "fails_receive.py: the script failed on rank 0" in said


@pytest.mark.catalyst
def test_catalyst_live_shows_a_running_simulation(run, build):
    job = ROOT / "Testing/live_job.py"
    done = run(*PRIVATE_NETWORK, sys.executable, job, build / "bin/blast")
    cells, densest = done.stdout.split()[-2:]
    assert int(cells) >= 12**3
    assert 0.2 < float(densest) < 1.1


def test_fortran_hands_over_sections_and_cells(run, build):
    Path("settings.toml").write_text(
        'summary = "summary.json"\n[[analysis]]\ntype = "write"\noutput = "out.nc"\n'
        '[[analysis]]\ntype = "histogram"\nfield = "f"\nbins = 1\noutput = "h.csv"'
    )
    done = run("mpirun", "-np", 1, build / "bin/FortranSections")
    assert "is 7 long along x, and 3 cells with 0 ghost layers" in done.stdout
    state = np.arange(1.0, 281).reshape(2, 5, 7, 4)[:, 1:4, 2:5]
    state[0, 0, 0, 0] = np.nan
    for name, component in {"f": 0, "v_x": 1, "v_z": 3, "w_x": 3, "w_y": 1}.items():
        np.testing.assert_array_equal(stored("out_000000.nc", name), state[..., component])
    assert stored("out_000000.nc", "z").tolist() == [0.5, 2]
    assert [row["count"] for row in table("h.csv")] == ["17", "1", "4"]
    assert Path("out_steps/000002.pvtu").exists()
    assert 'NumberOfComponents="3"' in Path("out_steps/000003_0.vts").read_text()
    assert json.loads(Path("summary.json").read_text())["steps"] == 3


def test_the_guide_builds_the_examples_and_heat_spreads_as_it_should(run, build):
    run("cmake", "--install", build, "--prefix", "build/install")
    Path("Examples").symlink_to(EXAMPLES.parent)
    commands = (ROOT / "docs/guides/insitu.md").read_text().split("```")[1].removeprefix("sh")
    run("bash", "-ec", commands, CMAKE_GENERATOR="Ninja")
    assert Path("build/examples/blast_out/statistics.nc").exists()
    assert "vtk" not in run("ldd", "build/examples/blast").stdout
    for ranks, mode in ((3, "inline"), (4, "staged")):
        run("mpirun", "-np", ranks, "build/examples/heat", EXAMPLES / f"heat_{mode}.toml")
        time, heat = (stored("heat_out/heat_000100.h5", name) for name in ("time", "temperature"))
        assert heat[32, 32] == pytest.approx(0.01 / (0.01 + 4 * time), rel=0.005)
        shutil.rmtree("heat_out")


@pytest.mark.parametrize("mesh", ["amr", "triangles"])
def test_the_gyre_s_ftle_is_that_of_its_formula_on_any_ranks(run, build, mesh):
    found = []
    for ranks in (1, 3):
        shutil.rmtree("gyre_out", ignore_errors=True)
        run("mpirun", "-np", ranks, build / "bin/gyre", EXAMPLES / "gyre.toml", mesh)
        found.append(stored("gyre_out/ftle_000000.nc", "FTLE").squeeze())
    np.testing.assert_array_equal(*found)

    def flow(z, time):
        a = 0.25 * np.sin(0.2 * np.pi * time)
        f, y = np.pi * (a * z.real**2 + (1 - 2 * a) * z.real), np.pi * z.imag
        return (
            0.1
            * np.pi
            * (1j * np.cos(f) * np.sin(y) * (2 * a * z.real + 1 - 2 * a) - np.sin(f) * np.cos(y))
        )

    x, y = np.linspace(0.02, 1.98, 160), np.linspace(0.02, 0.98, 80)
    z = x + 1j * y[:, None]
    for time in np.arange(0, 10, 0.02):
        z += 0.02 * flow(z + 0.01 * flow(z, time), time + 0.01)
    jacobians = np.array([np.gradient(part, y, x) for part in (z.real, z.imag)])
    expected = np.log(np.linalg.norm(jacobians, 2, axis=(0, 1))) / 10
    assert np.isfinite(found[0]).mean() > 0.95
    assert np.nanmedian(np.abs(found[0] - expected)) < 0.01 * expected.max()
