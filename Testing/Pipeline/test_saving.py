"""sluice.save_series: what it writes, and how it fails and resumes."""

import os
import subprocess
from xml.etree import ElementTree

import h5py
import netCDF4
import numpy as np
import pytest
import xarray
from paraview import servermanager, simple
from paraview.modules.vtkPVVTKExtensionsIOCore import vtkPVDReader

import files
import sluice
from contents import leaves
from outputs import RANKS, arrays, assign, date, ghost_cells, grid, integrate, pieces, read, times


def listed(path):
    return {
        float(entry.get("timestep")): path.parent / entry.get("file")
        for entry in ElementTree.parse(path).iter("DataSet")
    }


def variable(path, name="T"):
    with netCDF4.Dataset(path) as data:
        return data[name][:].filled(np.nan)


def surface_of(source, level=0.5):
    return simple.SluiceContour(Input=source, ContourBy=["POINTS", "T"], Isosurfaces=[level])


def damage(path):
    """Keeps the header, so that only reading the step fails."""
    with h5py.File(path) as data:
        offset = data["T"].id.get_chunk_info(0).byte_offset
    with open(path, "r+b") as file:
        file.seek(offset)
        file.write(bytes(40))


def compressed_files(folder, steps):
    folder.mkdir()
    for day, values in enumerate(files.waves(steps)):
        files.series(folder / f"{day}.nc", values[None], [day], form="NETCDF4", zlib=True)
    return folder


@pytest.mark.ranks
@pytest.mark.parametrize("size", [1, 2, 99])
@pytest.mark.parametrize("ending", ["nc", "h5"])
def test_a_copy_keeps_the_sources_axes_calendar_units_and_fill(tmp_path, ending, size):
    values, bounds = files.waves(7, land=True), files.months(7, "noleap")
    path = files.series(tmp_path / "a.nc", values, bounds[:, 1], bounds.tolist(), "noleap")
    copy = tmp_path / f"b.{ending}"
    report = sluice.save_series(read(path), copy, size)
    assert (report["steps"], report["source_bytes"]) == (7, values.nbytes)
    assert sorted(os.listdir(tmp_path)) == ["a.nc", copy.name]
    assert h5py.is_hdf5(copy) == (ending == "h5")
    with netCDF4.Dataset(path) as source, netCDF4.Dataset(copy) as data:
        assert data["T"].dimensions == source["T"].dimensions
        for name in ("time", "depth", "lat", "lon", "T"):
            np.testing.assert_array_equal(data[name][:].data, source[name][:].data)
            kept = source[name].__dict__ | ({"bounds": "time_bnds"} if name == "time" else {})
            assert kept.items() <= data[name].__dict__.items()
        np.testing.assert_array_equal(data["time_bnds"][:], bounds)


@pytest.mark.parametrize("ending", ["nc", "h5"])
def test_cdo_xarray_and_paraview_open_a_climatology(tmp_path, ending):
    values = files.waves(24, land=True)
    path = files.series(tmp_path / "a.nc", values, files.months(24, first=11).mean(axis=1))
    seasons = simple.SluiceTemporalStatistics(
        Input=read(path), Period="Season", Climatology=1, ComputeCount=1, Weighting="Equal"
    )
    out = tmp_path / f"b.{ending}"
    sluice.save_series(seasons, out)
    expected = values.reshape(2, 4, 3, *values.shape[1:]).mean(axis=(0, 2), dtype="f8")
    with xarray.open_dataset(out, engine="netcdf4") as data:
        assert list(data.time.dt.season) == ["DJF", "MAM", "JJA", "SON"]
        np.testing.assert_allclose(data.T_average, expected, atol=1e-6)
        assert (data.T_average.units, data.T_count.max()) == ("K", 6)
    command = ["cdo", "-s", "outputf,%.6f", "-vertmax", "-fldmax", "-selname,T_average", out]
    done = subprocess.run(command, capture_output=True, text=True, check=True, timeout=60)
    assert "arning" not in done.stderr
    highest = np.nanmax(expected, axis=(1, 2, 3))
    np.testing.assert_allclose(np.array(done.stdout.split(), float), highest, atol=2e-6)
    stock = simple.NetCDFReader(FileName=[str(out)], ReplaceFillValueWithNan=1)
    assign(stock, Dimensions="(depth, lat, lon)", SphericalCoordinates=0)
    stock.UpdatePipeline(times(stock)[2])
    assert stock.PointData["T_average"].GetRange()[1] == pytest.approx(highest[2])
    again = simple.SluiceTemporalStatistics(Input=read(out), Period="Month", Climatology=1)
    assert len(times(again)) == 4


def test_a_value_that_equals_the_fill_value_stays_valid(tmp_path):
    path = files.series(tmp_path / "a.nc", np.array([-499.5, -499.5], "f8"), [0, 1])
    sums = simple.SluiceTemporalStatistics(Input=read(path), ComputeSum=1)
    sluice.save_series(sums, tmp_path / "b.nc")
    np.testing.assert_allclose(variable(tmp_path / "b.nc", "T_sum"), -999, rtol=1e-15)


@pytest.mark.ranks
def test_a_curvilinear_grid_and_its_vector_come_back_as_they_were(tmp_path):
    u = files.waves(3, (2, 7, 8))
    j, i = np.mgrid[:7, :8]
    named = {"coordinates": "TLON TLAT"} | files.SPEED
    path = files.write(
        tmp_path / "a.nc",
        {
            "time": ("time", range(3)),
            "depth": ("depth", [5.0, 30.0], {"positive": "down", "units": "m"}),
            "TLON": ("j i", i + 0.3 * j, files.LONGITUDE),
            "TLAT": ("j i", j + 0.1 * i**2, files.LATITUDE),
            "u": ("time depth j i", u, named),
            "v": ("time depth j i", 2 * u, named),
        },
    )
    for chosen in (["Vectors"], ["u", "v", "Vectors"]):
        sluice.save_series(read(path, PointArrays=chosen), tmp_path / "b.nc", 2)
        with netCDF4.Dataset(path) as source, netCDF4.Dataset(tmp_path / "b.nc") as data:
            assert set(data.variables) == set(source.variables)
            for name in source.variables:
                np.testing.assert_array_equal(data[name][:], source[name][:])
            assert data["u"].coordinates == "TLON TLAT"
    moved = simple.Transform(Input=read(path))
    moved.Transform.Translate = [0, 0, 1]
    sluice.save_series(moved, tmp_path / "c.nc", 2)
    np.testing.assert_array_equal(variable(tmp_path / "c.nc", "z")[:, 0, 0], [-29, -4])


def test_only_arrays_that_no_filter_changed_keep_their_attributes(tmp_path):
    axis = np.arange(4.0)
    path = files.unsteady(
        tmp_path / "a.nc", lambda t, x, y: (x, y), range(3), axis, axis, units=files.SPEED
    )

    def units(source):
        sluice.save_series(source, tmp_path / "b.nc")
        with netCDF4.Dataset(tmp_path / "b.nc") as data:
            found = data.variables.items()
            return {name: each.__dict__.get("units") for name, each in found if each.ndim == 3}

    knots = simple.Calculator(Input=read(path), Function="u*1.94", ResultArrayName="u")
    assert units(knots) == {"u": None, "v": "m s-1"}
    mean = simple.SluiceTemporalStatistics(Input=knots, ComputeMinimum=0, ComputeMaximum=0)
    mean.ComputeStandardDeviation = 0
    assert units(mean) == {"u_average": None, "v_average": "m s-1"}
    twice = simple.Calculator(Input=read(path), Function="2*Vectors", ResultArrayName="Vectors")
    assert units(twice) == {"u": "m s-1", "v": "m s-1"} | {f"Vectors_{a}": None for a in "xyz"}
    script = "output.PointData.append(2 * inputs[0].PointData['v'], 'v')"
    assert units(simple.ProgrammableFilter(Input=read(path), Script=script)) == {"v": None}


def test_statistics_and_a_pvd_say_where_the_input_was_cut(tmp_path):
    script = """
from vtkmodules.vtkCommonCore import vtkStringArray
output.ShallowCopy(inputs[0].VTKObject)
cuts = vtkStringArray()
cuts.SetName("Indices")
cuts.InsertNextValue("member=3")
output.VTKObject.GetFieldData().AddArray(cuts)
"""
    cut = simple.ProgrammableFilter(Input=read(files.wave_files(tmp_path / "in", 3)), Script=script)
    mean = simple.SluiceTemporalStatistics(Input=cut, CompartmentSize=1)
    sluice.save_series(mean, tmp_path / "a.pvd")
    for proxy in (mean, simple.PVDReader(FileName=str(tmp_path / "a.pvd"))):
        for piece in pieces(proxy):
            assert piece.GetFieldData().GetAbstractArray("Indices").GetValue(0) == "member=3"


def test_a_grid_with_no_time_and_cell_data(tmp_path):
    source = simple.PointDatatoCellData(Input=simple.Wavelet(), PassPointData=1)
    sluice.save_series(source, tmp_path / "a.nc")
    points = variable(tmp_path / "a.nc", "RTData")
    np.testing.assert_array_equal(points, grid(source)["RTData"])
    corner = variable(tmp_path / "a.nc", "RTData_cell")[-1, -1, -1]
    assert corner == pytest.approx(points[-2:, -2:, -2:].mean())
    np.testing.assert_array_equal(variable(tmp_path / "a.nc", "x_cell"), np.arange(-9.5, 10))


@pytest.mark.ranks
@pytest.mark.parametrize("size", [1, 2])
def test_names_stay_text_in_a_pvd(tmp_path, size):
    name = 'a&b "<é>"'
    source = read(files.wave_files(tmp_path / "in", 3))
    named = simple.Calculator(Input=source, Function="T", ResultArrayName=name)
    path = tmp_path / "sél [1] & <co>.pvd"
    sluice.save_series(named, path, size)
    assert list(listed(path)) == [0, 1, 2]
    stock = simple.PVDReader(FileName=str(path))
    np.testing.assert_array_equal(grid(stock, 2)[name], grid(source, 2)["T"])
    assert date(stock, 2) == "2000-01-03T00:00:00"


@pytest.mark.ranks
@pytest.mark.parametrize("size", [1, 2])
def test_blocks_tables_and_odd_cells_go_into_a_pvd(tmp_path, size):
    source = read(files.wave_files(tmp_path / "in", 2))
    odd = simple.UnstructuredCellTypes(CellType="Lagrange Hexahedron", CellOrder=2)
    for number, proxy in enumerate(
        [
            simple.GroupDatasets(Input=[surface_of(source), surface_of(source, 1)]),
            simple.Histogram(Input=source, SelectInputArray=["POINTS", "T"]),
            simple.Calculator(Input=odd, Function="coordsX", ResultArrayName="x<1"),
            surface_of(source, 99),
        ]
    ):
        sluice.save_series(proxy, tmp_path / f"{number}.pvd", size)
        stock = simple.PVDReader(FileName=str(tmp_path / f"{number}.pvd"))
        for each in (stock, proxy):
            each.UpdatePipeline(1)
        found, expected = stock.GetDataInformation(), proxy.GetDataInformation()
        assert found.GetNumberOfCells() == expected.GetNumberOfCells()
        assert found.GetNumberOfRows() == expected.GetNumberOfRows()
        assert found.GetBounds() == pytest.approx(expected.GetBounds())
        assert found.GetNumberOfCells() + found.GetNumberOfRows() > 0 or number == 3


@pytest.mark.ranks
def test_a_block_that_is_cut_over_the_ranks_is_one_file(tmp_path):
    source = read(files.wave_files(tmp_path / "in", 1, shape=(20, 9, 11)))
    expected = grid(source)["T"].ravel()
    parts = [source, surface_of(source), simple.Tetrahedralize(Input=source)]
    sluice.save_series(simple.GroupDatasets(Input=parts), tmp_path / "a.pvd", RANKS)
    found = sorted(path.suffix for path in tmp_path.glob("a_steps/0*"))
    assert found == [".vtm", ".vtp", ".vtr", ".vtu"]
    stock = simple.PVDReader(FileName=str(tmp_path / "a.pvd"))
    stock.UpdatePipeline()
    parts[1].UpdatePipeline()
    triangles = parts[1].GetDataInformation().GetNumberOfCells()
    # A voxel is cut into five tetrahedra.
    assert stock.GetDataInformation().GetNumberOfCells() == (1 + 5) * 19 * 8 * 10 + triangles
    alone = vtkPVDReader()
    alone.SetFileName(str(tmp_path / "a.pvd"))
    alone.Update()
    values = arrays(leaves(alone.GetOutputDataObject(0))[0].GetPointData())["T"]
    np.testing.assert_array_equal(values, expected)


@pytest.mark.ranks
@pytest.mark.parametrize("name", ["out.pvd", "out.nc", "out.h5"])
def test_a_failure_keeps_the_finished_steps_and_resume_does_the_rest(tmp_path, name):
    folder, path = compressed_files(tmp_path / "in", 12), tmp_path / name
    good = (folder / "11.nc").read_bytes()
    damage(folder / "11.nc")
    source = read(folder)
    with pytest.raises(RuntimeError, match=r"11\.nc: the chunk of T .* is damaged"):
        sluice.save_series(source, path, 2)
    finished = sluice.report(source)["steps"]
    assert 0 < finished < 12
    assert len(listed(path)) == finished if name == "out.pvd" else not path.exists()
    (folder / "11.nc").write_bytes(good)
    report = sluice.save_series(read(folder), path, 1, resume=True)
    assert (report["steps_resumed"], report["steps"]) == (finished, 12 - finished)
    back = simple.PVDReader(FileName=str(path)) if name == "out.pvd" else read(path)
    found = [grid(back, time)["T"][::-1, ::-1] for time in times(back)]
    np.testing.assert_array_equal(found, files.waves(12))
    assert sluice.save_series(read(folder), path, resume=True)["steps"] == 0
    assert not list(tmp_path.rglob("*.part"))


def test_resume_redoes_what_other_settings_or_older_files_made(tmp_path, messages):
    folder, path = files.wave_files(tmp_path / "in", 4), tmp_path / "out.pvd"
    sluice.save_series(surface_of(read(folder)), path)
    files.series(folder / "001.nc", files.waves(1), [1])
    files.series(folder / "004.nc", files.waves(1), [4])
    assert sluice.save_series(surface_of(read(folder)), path, resume=True)["steps"] == 2
    assert "1 of the steps" in messages()
    assert sluice.save_series(surface_of(read(folder), 0.5000001), path, resume=True)["steps"] == 5
    assert "5 of the steps were written with other settings" in messages()


def stretching(path, rate):
    axis = np.linspace(-4, 4, 9)
    time = {"units": "seconds since 2000-01-01"}
    new = path.with_suffix(".new")
    files.unsteady(new, lambda t, x, y: (rate * x, 0), range(4), axis, axis, time=time)
    new.rename(path)
    return path


def means(source):
    return simple.SluiceTemporalStatistics(Input=source, Period="Steps", PeriodSteps=2)


def exponents(source):
    return simple.SluiceFTLE(Input=source, Bounds=[-1, 1, -1, 1, 0, 0], Dimensions=[3, 3, 1])


def paths(source):
    seed = simple.PolyPointSource(Points=[1, 0, 0])
    passed = simple.PassArrays(Input=source, PointDataArrays=["Vectors"])
    return simple.SluicePathTracer(Input=passed, SeedSource=seed)


@pytest.mark.parametrize(
    ("reader", "analysis", "name", "most"),
    [
        (read, means, "u_average", 0.8),
        (read, exponents, "FTLE", 0.2),
        (read, paths, "Vectors", 0.2 * np.exp(0.6)),
        (lambda path: simple.NetCDFReader(FileName=[str(path)]), means, "u_average", 0.8),
    ],
)
def test_a_result_that_was_kept_from_an_older_file_is_not_saved(
    tmp_path, reader, analysis, name, most
):
    result = analysis(reader(stretching(tmp_path / "in.nc", 0.1)))
    result.UpdatePipeline(0)
    stretching(tmp_path / "in.nc", 0.2)
    sluice.save_series(result, tmp_path / "out.pvd")
    back = simple.PVDReader(FileName=str(tmp_path / "out.pvd"))
    back.UpdatePipeline(times(back)[0])
    assert back.PointData[name].GetRange()[1] == pytest.approx(most, rel=1e-4)


def test_resume_redoes_steps_whose_files_are_cut_short_or_gone(tmp_path):
    folder, path = files.wave_files(tmp_path / "in", 4), tmp_path / "out.pvd"
    sluice.save_series(read(folder), path, RANKS)
    whole = {file: file.read_bytes() for file in tmp_path.glob("out_steps/0*")}
    os.truncate(max(tmp_path.glob("out_steps/000001*")), 100)
    max(tmp_path.glob("out_steps/000003*")).unlink()
    assert sluice.save_series(read(folder), path, RANKS, resume=True)["steps"] == 2
    assert {file: file.read_bytes() for file in whole} == whole


def test_a_step_that_is_deleted_during_the_run_fails_it(tmp_path):
    script = f"""
import pathlib
for step in pathlib.Path({str(tmp_path)!r}).glob("out_steps/000000.*"):
    step.unlink(missing_ok=True)
output.ShallowCopy(inputs[0].VTKObject)
"""
    source = read(files.wave_files(tmp_path / "in", 3))
    with pytest.raises(RuntimeError, match="steps that were written are gone"):
        sluice.save_series(
            simple.ProgrammableFilter(Input=source, Script=script), tmp_path / "out.pvd", RANKS
        )


def test_resume_starts_anew_if_the_draft_is_cut_short(tmp_path):
    folder, path = compressed_files(tmp_path / "in", 12), tmp_path / "out.nc"
    good = (folder / "11.nc").read_bytes()
    damage(folder / "11.nc")
    with pytest.raises(RuntimeError, match="damaged"):
        sluice.save_series(read(folder), path)
    (folder / "11.nc").write_bytes(good)
    os.truncate(tmp_path / "out.nc.part", (tmp_path / "out.nc.part").stat().st_size // 2)
    assert sluice.save_series(read(folder), path, resume=True)["steps"] == 12
    np.testing.assert_array_equal(variable(path), files.waves(12))


@pytest.mark.parametrize("name", ["out.pvd", "out.nc"])
def test_a_run_that_cannot_start_leaves_the_old_output(tmp_path, name):
    folder = compressed_files(tmp_path / "in", 2)
    sluice.save_series(read(folder), tmp_path / name)
    damage(folder / "0.nc")
    before = {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}
    with pytest.raises(RuntimeError, match="damaged"):
        sluice.save_series(read(folder), tmp_path / name)
    assert before == {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}


def test_an_input_is_never_overwritten(tmp_path):
    folder = files.wave_files(tmp_path / "in", 2)
    (tmp_path / "link.nc").symlink_to(folder / "001.nc")
    stock = simple.NetCDFReader(FileName=[str(path) for path in sorted(folder.iterdir())])
    sluice.save_series(read(folder), tmp_path / "a.pvd", 1)
    for source, name in (
        (read(folder), "in/../in/001.nc"),
        (simple.SluiceTemporalStatistics(Input=read(folder)), "link.nc"),
        (stock, "in/001.nc"),
        (simple.PVDReader(FileName=str(tmp_path / "a.pvd")), "a.pvd"),
        (simple.OpenDataFile(str(tmp_path / "a_steps/000001.vtr")), "a.pvd"),
    ):
        with pytest.raises(RuntimeError, match="would overwrite the input"):
            sluice.save_series(source, tmp_path / name)


@pytest.mark.parametrize(
    ("make", "name", "reason"),
    [
        (read, "out.txt", "End the name in"),
        (read, "no/such/out.nc", "No such file or directory"),
        (read, "no/such/out.pvd", "No such file or directory"),
        (lambda folder: surface_of(read(folder)), "out.nc", "vtkPolyData"),
        (lambda folder: read(folder, SphericalCoordinates=1), "out.nc", "on a globe"),
        (
            lambda folder: simple.Calculator(Input=read(folder, Loading="On Demand")),
            "out.pvd",
            "needs whole steps",
        ),
        (lambda folder: read(folder, Stride=[0, 1, 1]), "out.pvd", "Stride is"),
    ],
)
def test_what_cannot_be_written_is_refused_and_leaves_nothing(tmp_path, make, name, reason):
    with pytest.raises(RuntimeError, match=reason):
        sluice.save_series(make(files.wave_files(tmp_path / "in", 2)), tmp_path / name)
    assert os.listdir(tmp_path) == ["in"]


def test_a_mesh_that_changes_does_not_go_into_one_file(tmp_path):
    source = read(files.wave_files(tmp_path / "in", 3))
    script = "output.ShallowCopy(inputs[0].VTKObject)\n"
    script += "output.SetOrigin(inputs[0].GetInformation().Get(output.DATA_TIME_STEP()), 0, 0)"
    flat = read(files.series(tmp_path / "flat.nc", [1.0, 2, 3], range(3)))
    for moving in (
        simple.ProgrammableFilter(Input=flat, Script=script),
        simple.WarpByScalar(Input=source, Scalars=["POINTS", "T"]),
    ):
        with pytest.raises(RuntimeError, match="the mesh changes at the time"):
            sluice.save_series(moving, tmp_path / "out.nc", 1)
    assert not (tmp_path / "out.nc").exists()


@pytest.mark.ranks
@pytest.mark.parametrize("trouble", ["none", "error", "abort"])
def test_the_pipeline_is_left_as_it_was(tmp_path, messages, trouble):
    source = read(files.wave_files(tmp_path / "in", 12))
    script = "output.ShallowCopy(inputs[0].VTKObject)\n"
    if trouble == "error":
        script += "if inputs[0].GetInformation().Get(output.DATA_TIME_STEP()) == 7:\n"
        script += "    self.GetInputConnection(3, 0)"
    checked = simple.ProgrammableFilter(Input=source, Script=script)
    ghosts = ghost_cells(Input=simple.AppendDatasets(Input=[checked]))
    total = integrate(ghosts)

    def held(proxy):
        return arrays(proxy.GetClientSideObject().GetOutputDataObject(0).GetPointData())["T"]

    total.UpdatePipeline(2)
    before, integral = held(source), held(total)
    result = simple.SluiceTemporalStatistics(Input=total, CompartmentSize=min(2, RANKS - 1))
    algorithm = result.GetClientSideObject()
    if trouble == "abort":
        algorithm.AddObserver("ProgressEvent", lambda *_: algorithm.SetAbortExecute(1))
    assert bool(pieces(result)) == (trouble == "none")
    said = messages()
    assert {"none": not said, "error": "input port 3" in said, "abort": "Stopped" in said}[trouble]
    np.testing.assert_array_equal(held(source), before)
    total.UpdatePipeline(3)
    assert held(total) != integral
    total.UpdatePipeline(2)
    assert held(total) == integral


@pytest.mark.ranks
def test_an_anomaly_takes_the_step_and_the_mean_from_one_reader(tmp_path):
    source = read(files.wave_files(tmp_path / "in", 6))
    mean = simple.SluiceTemporalStatistics(Input=source, CompartmentSize=1)
    expression = "inputs[0].PointData['T'] - inputs[1].PointData['T_average']"
    anomaly = simple.PythonCalculator(Input=[source, mean], Expression=expression)
    values = files.waves(6)
    expected = values - values.mean(axis=0)
    np.testing.assert_allclose(grid(anomaly, 4)["result"], expected[4, ::-1, ::-1], atol=1e-6)
    for size in (0, 2):
        sluice.save_series(anomaly, tmp_path / "out.nc", size)
        np.testing.assert_allclose(variable(tmp_path / "out.nc", "result"), expected, atol=1e-6)


def test_a_dead_proxy_is_not_freed_while_the_ranks_are_busy(tmp_path):
    source = read(files.wave_files(tmp_path / "in", 4))
    copy = simple.ProgrammableFilter(Input=source, Script="output.ShallowCopy(inputs[0].VTKObject)")
    copy.UpdatePipeline()
    cycle = [servermanager.sources.Sphere()]
    cycle[0].UpdatePipeline()
    cycle.append(cycle)
    del cycle
    assert sluice.save_series(copy, tmp_path / "out.nc")["steps"] == 4


def test_progress_tells_the_time_left(tmp_path):
    result = simple.SluiceTemporalStatistics(Input=read(files.wave_files(tmp_path / "in", 40)))
    algorithm, seen = result.GetClientSideObject(), []
    algorithm.AddObserver(
        "ProgressEvent",
        lambda *_: seen.append((algorithm.GetProgress(), algorithm.GetProgressText())),
    )
    result.UpdatePipeline()
    shares = [share for share, _ in seen]
    assert shares == sorted(shares)
    assert any(0 < share < 1 and text.endswith(" left") for share, text in seen)


def test_a_time_axis_that_has_no_dates_keeps_its_name_and_units(tmp_path):
    lead = ("frtime", [0.0, 6, 12], {"units": "hours", "axis": "T"})
    path = files.write(tmp_path / "a.nc", {"frtime": lead, "T": ("frtime y x", np.ones((3, 4, 5)))})
    sluice.save_series(read(path), tmp_path / "b.nc")
    with netCDF4.Dataset(tmp_path / "b.nc") as data:
        assert (data["T"].dimensions[0], data["frtime"].units) == ("frtime", "hours")


def test_what_is_lost_or_missing_is_said(tmp_path, messages):
    source = read(files.wave_files(tmp_path / "in", 3))
    sluice.save_series(source, tmp_path / "a.nc")
    shifted = simple.TemporalShiftScale(Input=source, PostShift=0.5)
    assert sluice.save_series(shifted, tmp_path / "a.nc", resume=True)["steps"] == 3
    said = messages()
    assert "no units or calendar" in said and "written with other settings" in said
    bare = simple.SluiceContour(Input=read(tmp_path / "in"), ContourBy=["POINTS", "T"])
    sluice.save_series(bare, tmp_path / "a.pvd")
    assert "Isosurfaces has no value" in messages()


def test_a_climatology_is_dated_within_its_bounds(tmp_path):
    path = files.series(tmp_path / "a.nc", np.arange(36.0), files.months(36).mean(axis=1))
    seasons = simple.SluiceTemporalStatistics(
        Input=read(path), Period="Season", Climatology=1, DropIncomplete=1
    )
    sluice.save_series(seasons, tmp_path / "b.nc")
    when, bounds = variable(tmp_path / "b.nc", "time"), variable(tmp_path / "b.nc", "time_bnds")
    assert np.all((bounds[:, 0] < when) & (when < bounds[:, 1])) and np.all(np.diff(when) > 0)


@pytest.mark.ranks
@pytest.mark.parametrize("kind", ["grid", "surface", "lines"])
def test_ranks_share_the_file_of_a_small_step_and_paraview_reads_it_whole(tmp_path, kind):
    reader = read(files.series(tmp_path / "a.nc", files.waves(2), [0, 1]))
    source = surface_of(reader) if kind == "surface" else reader
    if kind == "lines":
        axis = np.linspace(0, 10, 11)
        flow = files.unsteady(tmp_path / "f.nc", lambda t, x, y: (t, 0), [0.0, 1.0], axis, axis)
        rows = "".join(f"{1 + i / 4},5,site {i}\n" for i in range(20))
        (tmp_path / "s.csv").write_text(f"x,y,site\n{rows}")
        seeds = simple.SluiceSeedReader(FileName=str(tmp_path / "s.csv"))
        source = simple.SluicePathTracer(Input=read(flow), SeedSource=seeds)
    sluice.save_series(source, tmp_path / "b.pvd", RANKS)
    steps = listed(tmp_path / "b.pvd")
    # The journal; and per step the pieces, and a file that names them.
    assert len(os.listdir(tmp_path / "b_steps")) <= 1 + 2 * len(steps)
    saved = simple.OpenDataFile(str(tmp_path / "b.pvd"))
    if kind == "lines":
        saved = simple.MergeBlocks(Input=saved, MergePoints=0)
        found = {
            piece.GetCell(i).GetPoints().GetPoint(0)[0]: sites.GetValue(i)
            for piece in pieces(saved)
            for sites in [piece.GetCellData().GetAbstractArray("site")]
            for i in range(piece.GetNumberOfCells())
        }
        assert found == {1 + i / 4: f"site {i}" for i in range(20)}
    else:
        sums = [pieces(simple.IntegrateVariables(Input=each), 1)[0] for each in (saved, source)]
        found, expected = (arrays(each.GetPointData())["T"] for each in sums)
        np.testing.assert_allclose(found, expected, rtol=1e-6)
