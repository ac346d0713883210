"""`sluice stats`, `trace`, `ftle`, `contour` and `copy`, beside the plugin and other tools."""

import json

import netCDF4
import numpy as np
import pytest
import xarray

import files
import mesh_files
from Data import flows

SEEDS = [[-60 + 2.5 * i, 20 + 1.5 * i, -2.0 - i] for i in range(12)]
SPAN = ("--start-time", "2002-01-01", "--end-time", "2002-03-01")
# Each command, and the filter that it stands for. The ocean's times are days since 2001.
JOBS = {
    "seasons.nc": (
        ("stats", "--period", "season", "--climatology", "--compute-count"),
        "simple.SluiceTemporalStatistics(Input=r, Period='Season', Climatology=1, ComputeCount=1)",
    ),
    "zonal.nc": (
        (
            "stats",
            "--variables",
            "SALT",
            "--anomaly",
            "season",
            "--percentiles",
            90,
            "--axes",
            1,
            0,
            0,
        ),
        "simple.SluiceSpatialStatistics(Input=simple.SluiceTemporalStatistics("
        "Input=simple.SluiceAnomaly(Input=read(folder, PointArrays=['SALT']), Period='Season'),"
        " Percentiles=[90]), Axes=[1, 0, 0])",
    ),
    "ftle.nc": (
        ("ftle", *SPAN, "--dimensions", 40, 30, 1, "--bounds", -70, -10, 15, 55, -2, -2),
        "simple.SluiceFTLE(Input=r, StartTime=365, EndTime=424, Dimensions=[40, 30, 1],"
        " Bounds=[-70, -10, 15, 55, -2, -2])",
    ),
    "copy.nc": (
        ("copy", "--variables", "SALT", "--bounds", -60, -20, 20, 40, "--stride", 2, 1, 1),
        "read(folder, PointArrays=['SALT'], Bounds=[-60, -20, 20, 40, 0, -1], Stride=[2, 1, 1])",
    ),
    "salt.pvd": (
        ("contour", "--contour-by", "SALT", "--isosurfaces", 35.5, 36, "--time-range", 340, 420),
        "simple.SluiceContour(Input=read(folder, TimeRange=[340, 420]), ContourBy='SALT',"
        " Isosurfaces=[35.5, 36])",
    ),
    "paths.pvd": (
        ("trace", "--seeds", "seeds.csv", *SPAN, "--time-step", 36000, "--sample-arrays", "TEMP"),
        "follow(r, seeds, StartTime=365, EndTime=424, TimeStep=36000, SampleArrays=['TEMP'])",
    ),
    "lines.pvd": (
        ("trace", "--seeds", "seeds.csv", "--steady", "--maximum-steps", 200),
        "simple.SluiceStreamTracerWithCustomSource(Input=read(folder, TimeRange=[0, 350]),"
        " SeedSource=seed_source(seeds), MaximumSteps=200)",
    ),
}
COMPARISON = """
def rows(path):
    source = simple.OpenDataFile(path)
    found = []
    for time in times(source) or [None]:
        parts = [
            arrays(p.GetPointData()) | {"": vtk_to_numpy(p.GetPoints().GetData())}
            for p in pieces(source, time)
        ]
        table = np.vstack([np.column_stack([p[k] for k in sorted(p)]) for p in parts])
        found.append((sorted(parts[0]), np.unique(np.nan_to_num(table), axis=0).tolist()))
        assert len(table) > 20
    return found
"""


@pytest.fixture(autouse=True)
def seeds(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows = "".join(f"{x},{y},{-z}\n" for x, y, z in SEEDS)
    (tmp_path / "seeds.csv").write_text("lon,lat,depth\n" + rows)


def on(ranks):
    return ("mpirun", "-np", ranks, "sluice") if ranks > 1 else ("sluice",)


def test_each_command_gives_the_results_of_the_plugin_on_one_and_three_ranks(run, pvbatch, ocean):
    for name, ((command, *options), _) in JOBS.items():
        for ranks in (1, 3):
            run(*on(ranks), command, ocean, *options, "-o", f"{ranks}{name}")
    script = f"folder, seeds = {str(ocean)!r}, {SEEDS}\nr = read(folder)\n" + COMPARISON
    for name, (_, proxy) in JOBS.items():
        script += f"simple.SetActiveSource(None)\nsluice.save_series({proxy}, 'plugin{name}')\n"
    meshes = [name for name in JOBS if name.endswith(".pvd")]
    script += f"same = [[rows(n + m) == rows('plugin' + m) for n in '13'] for m in {meshes}]\n"
    assert json.loads(pvbatch(script + "print(json.dumps(same))")) == [[True, True]] * 3
    for name in JOBS.keys() - meshes:
        plugin, one, three = (
            xarray.open_dataset(start + name, decode_times=False) for start in ("plugin", "1", "3")
        )
        for variable in plugin.variables:
            xarray.testing.assert_identical(one[variable], plugin[variable])
        # Compartments merge their sums in another order.
        xarray.testing.assert_allclose(three, plugin, rtol=1e-6, atol=1e-9)


@pytest.mark.parametrize("ranks", [1, 3])
def test_the_mean_of_steps_that_share_chunks_is_that_of_numpy(run, ranks):
    values = files.waves(14, land=True)
    files.series("a.nc", values, np.arange(14.0), form="NETCDF4", chunksizes=(4, 3, 5, 6))
    run(*on(ranks), "stats", "a.nc", "--no-compute-minimum", "-o", "mean.nc")
    with xarray.open_dataset("mean.nc") as saved:
        (name,) = (each for each in saved if each.endswith("_average"))
        assert not any(each.endswith("_minimum") for each in saved)
        expected = np.ma.masked_invalid(values).mean(axis=0).filled(np.nan)
        np.testing.assert_allclose(saved[name][0], expected, rtol=1e-5, atol=1e-6)


@pytest.mark.parametrize("ranks", [1, 3])
def test_trajectories_have_a_row_for_each_seed_and_release_also_across_a_seam(run, tmp_path, ranks):
    axis = np.linspace(0, 10, 11)
    files.unsteady("a.nc", lambda t, x, y: (2 + 0 * x, 0 * y), [0, 4, 8], axis, axis)
    (tmp_path / "seeds.csv").write_text("x,y\n" + "".join(f"1.25,{y}\n" for y in range(9, 1, -1)))
    options = ("--release-every", 1, "--time-step", 1, "--periodic", 1, 0, 0, "--periods", 10, 0, 0)
    run(*on(ranks), "trace", "a.nc", "--seeds", "seeds.csv", *options, "-o", "tracks.nc")
    with netCDF4.Dataset("tracks.nc") as saved:
        assert (saved.featureType, saved["x"].dimensions) == ("trajectory", ("trajectory", "obs"))
        time, x, y, seed = (saved[name][:] for name in ("time", "x", "y", "seed"))
        assert set(saved["status"][:]) == {101}
    assert seed.tolist() == np.repeat(range(8), 2).tolist()
    assert time[:2].tolist() == [list(range(9)), [4, 5, 6, 7, 8] + [None] * 4]
    assert np.ma.allclose(x, (1.25 + 2 * (time - time[:, :1])) % 10)
    assert np.ma.allclose(y, 9 - seed[:, None])


def test_a_streamline_that_ends_at_once_keeps_its_row(run, tmp_path):
    axis = np.linspace(0, 10, 11)
    files.unsteady("a.nc", lambda t, x, y: (2 + 0 * x, 0 * y), [0], axis, axis)
    (tmp_path / "seeds.csv").write_text("x,y\n" + "".join(f"0,{y}\n" for y in range(1, 8)))
    options = ("--steady", "--maximum-steps", 3, "--integrator-type", "runge-kutta-4")
    run(*on(3), "trace", "a.nc", "--seeds", "seeds.csv", *options, "-o", "tracks.nc")
    with netCDF4.Dataset("tracks.nc") as saved:
        assert saved["x"][:].count(axis=1).tolist() == [4, 1] * 7


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("stats", "--period", "week"), "is not one of all, year"),
        (("stats", "--variables", "SALTY"), "SALTY"),
        (("contour", "--contour-by", "SALT", "--isosurfaces", 35), "Write a .pvd"),
        (("ftle", "--start-time", "2002-02-30"), "is no date"),
        (("stats", "--period-steps", 3), "needs --period steps"),
        (("trace", "--seeds", "seeds.csv", "--end-time", "2012-01-01"), ": --end-time is"),
        (("trace", "--seeds", "seeds.csv", "--steady", "--start-time", 9999), "outside the data"),
        (("trace", "--seeds", "none.csv"), "none.csv: cannot open"),
        (("trace", "--seeds", "seeds.csv", "--maximum-steps", 5), "requires --steady"),
    ],
)
def test_bad_input_gets_one_message_and_leaves_the_older_output(
    run, ocean, tmp_path, arguments, message
):
    (tmp_path / "out.nc").write_text("older")
    command, *options = arguments
    said = run(*on(3), command, ocean, *options, "-q", "-o", "out.nc", status=2).stderr
    assert said.count("sluice: ") == 1
    assert message in said
    assert [each.read_text() for each in tmp_path.glob("out.nc*")] == ["older"]


def test_xarray_opens_tracks_of_uneven_lengths_and_a_range_includes_its_last_month(run, ocean):
    months = ("--time-range", "2002-01", "2002-03")
    run("sluice", "trace", ocean, "--seeds", "seeds.csv", *months, "-o", "a.nc")
    tracks = xarray.load_dataset("a.nc")
    assert len(set(tracks.lon.count("obs").values)) > 1
    assert (tracks.time.max().item().month, tracks.release_time[0].item().month) == (3, 1)


def test_resume_keeps_the_finished_steps_of_the_same_command_only(run, ocean, tmp_path):
    def contour(level):
        options = (
            "--variables=u",
            "--contour-by",
            "SALT",
            "--isosurfaces",
            level,
            "--time-range",
            340,
            420,
        )
        run("sluice", "contour", ocean, *options, "--resume", "-o", "a.pvd")
        return {each.name: each.stat().st_mtime_ns for each in tmp_path.glob("a_steps/*.vtp")}

    first = contour(35.5)
    assert len(first) == 3
    assert contour(35.5) == first
    assert not contour(36).items() & first.items()


@pytest.mark.parametrize("command", [("copy",), ("stats",), ("stats", "--percentiles", 50)])
def test_a_mesh_is_saved_with_its_heights(command, run, tmp_path):
    (path,) = mesh_files.fvcom(tmp_path)
    output = tmp_path / "saved.nc"
    run("mpirun", "-n", 3, "sluice", *command, "--variables", "temp", "-o", output, path)
    x, y = mesh_files.BASIN.mesh[0].T
    sigma = np.convolve(mesh_files.FVCOM_SIGMA, [0.5, 0.5], "valid")[:, None]
    heights = mesh_files.series(lambda time: mesh_files.BASIN.height(x, y, sigma, time))
    with netCDF4.Dataset(output) as data:
        found = np.sort(data["level_height"][:].reshape(-1, 4, len(x)).mean(axis=0), axis=0)
    assert found.data == pytest.approx(np.sort(heights.mean(axis=0), axis=0), abs=1e-5)


@pytest.mark.parametrize("ranks", [1, 3])
def test_more_trajectories_than_are_put_together_at_once_are_all_saved(run, build, tmp_path, ranks):
    """Every row is as long as the longest line, so one long line makes 120 MB of them."""
    x, y = np.linspace(0, 1000, 11), np.linspace(0, 1, 3)
    flows.write_flow(tmp_path / "f.nc", lambda x, y, z: (1 + 0 * x, 0, 0), x, y, y)
    seeds = np.column_stack([[0, *[998.5] * 2999], np.linspace(0.1, 0.9, 3000), [0.5] * 3000])
    np.savetxt(tmp_path / "s.csv", seeds, delimiter=",", header="x,y,z", comments="")
    steps = "--integration-step-unit length --initial-step-length 1 --integration-direction forward"
    command = [build / "bin/sluice", "trace", tmp_path / "f.nc", "--steady", *steps.split()]
    command += ["--integrator-type", "runge-kutta-2", "--seeds", tmp_path / "s.csv"]
    run("mpirun", "-np", ranks, *command, "-o", tmp_path / "out.nc")
    assert (tmp_path / "out.nc").stat().st_size > 3 * 32 * 2**20
    np.testing.assert_array_equal(files.stored(tmp_path / "out.nc", "y")[:, 0], seeds[:, 1])


@pytest.mark.parametrize("ranks", [1, 9])
def test_files_whose_headers_come_and_go_keep_their_own_values(copied, tmp_path, ranks):
    # A chunk is kept for its second step. On 9 ranks, the small pieces of a step share messages.
    values = np.random.default_rng(0).uniform(size=(48, 2, 20, 7)).astype("f4")
    (tmp_path / "in").mkdir()
    for number, steps in enumerate(values):
        variables = {
            "time": ("time", [2.0 * number, 2 * number + 1], {"units": "days since 2000-01-01"}),
            "y": ("y", np.arange(20.0)[::-1]),
            "T": ("time y x", steps, {"source": "long " * 40_000}),
        }
        files.write(
            tmp_path / f"in/{number}.nc", variables, "NETCDF4", chunksizes=(2, 10, 7), zlib=True
        )
    found = copied(tmp_path / "in", ranks=ranks, options=("--compartment-size", ranks))
    np.testing.assert_array_equal(found["T"], values.reshape(-1, 20, 7))
