"""Saving over an older output, and resuming one: nothing is lost, and nothing is stale."""

import os
import shutil

import h5py
import numpy as np
import pytest
from paraview import simple
from test_saving import compressed_files, damage, listed

import files
import sluice
import stock_files
from contents import saved_steps
from outputs import follow, lines, pieces, read


def days(folder, values, first=0):
    """A file for each day, in which T is the same everywhere."""
    folder.mkdir(exist_ok=True)
    for day, value in enumerate(values, first):
        files.series(folder / f"{day:03}.nc", [float(value)], [day])
    return folder


def saved(path, name="T"):
    """The greatest value of each step."""
    if path.suffix != ".pvd":
        return list(files.stored(path, name).max(axis=(-2, -1)))
    return [step[0, name][:, 3].max() for step in saved_steps(path).values()]


def snapshot(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.ranks
@pytest.mark.parametrize("resume", [False, True])
def test_an_older_series_stays_whole_until_the_new_one_is(tmp_path, messages, resume):
    path = tmp_path / "out.pvd"
    sluice.save_series(read(days(tmp_path / "old", range(20))), path)
    folder = compressed_files(tmp_path / "in", 8)
    for day in range(8, 20):
        files.series(folder / f"{day}.nc", files.waves(1), [day])
    good = (folder / "3.nc").read_bytes()
    damage(folder / "3.nc")
    with pytest.raises(RuntimeError, match="damaged"):
        sluice.save_series(read(folder), path, 99, resume)
    assert saved(path) == list(range(20))
    (folder / "3.nc").write_bytes(good)
    assert sluice.save_series(read(folder), path, 1, resume=True)["steps_resumed"] == 3
    assert "17 of the steps" in messages()
    assert saved(path)[:8] == list(files.waves(8).max(axis=(1, 2, 3)))
    left = {file.name[:6] for file in tmp_path.glob("out_steps/0*")}
    assert left == {file.name[:6] for file in listed(path).values()}


def test_a_resume_with_fewer_files_keeps_the_finished_steps(tmp_path):
    folder, path = days(tmp_path / "in", range(6)), tmp_path / "out.pvd"
    sluice.save_series(read(folder), path)
    before = snapshot(tmp_path)
    assert sluice.save_series(read(folder / "00[34].nc"), path, resume=True)["steps"] == 0
    assert snapshot(tmp_path) == before
    days(folder, [6], 6), days(folder, [-1], -1)
    assert sluice.save_series(read(folder / "?0[16].nc"), path, resume=True)["steps"] == 2
    assert saved(path) == list(range(-1, 7))


@pytest.mark.parametrize("name", ["out.nc", "out.h5", "out.pvd"])
def test_a_resume_that_cannot_keep_the_finished_steps_is_refused(tmp_path, name):
    folder, path = days(tmp_path / "in", range(6)), tmp_path / name
    sluice.save_series(read(folder), path)
    before = snapshot(tmp_path)
    fewer = read(folder / "00[01].nc")
    for source in [simple.Calculator(Input=fewer, Function="T")] + [fewer] * (name != "out.pvd"):
        with pytest.raises(
            RuntimeError, match="4 finished steps at times that the input now lacks"
        ):
            sluice.save_series(source, path, resume=True)
    assert snapshot(tmp_path) == before


@pytest.mark.parametrize("name", ["out.nc", "out.pvd"])
def test_a_period_that_has_grown_replaces_its_older_self(tmp_path, messages, name):
    for first in (0, 3):
        source = read(days(tmp_path / "in", range(first, first + 3), first))
        mean = simple.SluiceTemporalStatistics(Input=source)
        sluice.save_series(mean, tmp_path / name, resume=True)
    assert "ERROR" not in messages()
    found = files.stored(tmp_path / name, "T_average") if name == "out.nc" else None
    assert np.all((saved(tmp_path / name, "T_average") if found is None else found) == np.r_[2.5])


@pytest.mark.parametrize("mean_of", [simple.SluiceTemporalStatistics, simple.TemporalStatistics])
def test_a_step_is_made_anew_if_any_step_that_it_depends_on_is(tmp_path, messages, mean_of):
    for first in (0, 3):
        source = read(days(tmp_path / "in", range(first, first + 3), first))
        both = simple.AppendAttributes(Input=[source, mean_of(Input=source)])
        anomaly = simple.Calculator(Input=both, Function="T-T_average")
        sluice.save_series(anomaly, tmp_path / "out.pvd", resume=True)
    # ParaView 6 gives the result a step at the mean's own time too.
    steps = saved_steps(tmp_path / "out.pvd")
    assert steps.keys() - {2.5} == set(range(6))
    assert [steps[day][0, "Result"][:, 3].max() for day in range(6)] == list(np.arange(6) - 2.5)
    assert "3 of the steps" in messages()


def test_a_series_whose_journal_does_not_tell_its_settings_is_not_lost(tmp_path, messages):
    """Earlier versions wrote such, and their marks cannot tell that a source is unchanged."""
    folder, path = days(tmp_path / "in", range(3)), tmp_path / "out.pvd"
    sluice.save_series(read(folder), path)
    marks = np.array([0, 11, 13, 15], "u8")
    (tmp_path / "out_steps/journal").write_bytes(b"sluice journal 1" + marks.tobytes())
    with pytest.raises(RuntimeError, match="2 finished steps"):
        sluice.save_series(read(folder / "000.nc"), path, resume=True)
    assert saved(path) == [0, 1, 2]
    assert sluice.save_series(read(days(folder, [3], 3)), path, resume=True)["steps"] == 4
    assert "3 of the steps" in messages()
    assert saved(path) == [0, 1, 2, 3]


def rewrite(path, change):
    """With the same size and modification time, as `cp -p` or `rsync -t` may leave them."""
    before = path.stat()
    change()
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert path.stat().st_size == before.st_size


@pytest.mark.parametrize("name", ["out.nc", "out.pvd"])
def test_a_source_that_keeps_its_size_and_date_is_still_seen_to_change(tmp_path, messages, name):
    folder = days(tmp_path / "in", range(3))
    sluice.save_series(read(folder), tmp_path / name)
    rewrite(folder / "001.nc", lambda: days(folder, [7], 1))
    sluice.save_series(read(folder), tmp_path / name, resume=True)
    assert saved(tmp_path / name) == [0, 7, 2]
    assert "files that have changed" in messages()


def test_a_change_to_a_file_that_an_index_names_is_seen(tmp_path, messages):
    index, path = stock_files.xdmf(tmp_path), tmp_path / "out.pvd"
    sluice.save_series(simple.Xdmf3ReaderS(FileName=[index]), path)
    assert (
        sluice.save_series(simple.Xdmf3ReaderS(FileName=[index]), path, resume=True)["steps"] == 0
    )
    shutil.copy(tmp_path / "heavy.h5", tmp_path / "new.h5")
    with h5py.File(tmp_path / "new.h5", "r+") as data:
        data["T1"][:] = 7
    os.replace(tmp_path / "new.h5", tmp_path / "heavy.h5")
    sluice.save_series(simple.Xdmf3ReaderS(FileName=[index]), path, resume=True)
    assert saved(path)[1] == 7
    assert "files that have changed" in messages()


def test_a_change_within_a_case_s_folder_is_seen(tmp_path, messages):
    case, path = stock_files.openfoam(tmp_path), tmp_path / "out.pvd"
    sluice.save_series(simple.OpenFOAMReader(FileName=case), path)
    assert sluice.save_series(simple.OpenFOAMReader(FileName=case), path, resume=True)["steps"] == 0
    shutil.copy(tmp_path / "3/T", tmp_path / "1/T")
    sluice.save_series(simple.OpenFOAMReader(FileName=case), path, resume=True)
    assert [step[1, "T"][:, 3].max() for step in saved_steps(path).values()] == [311, 211, 311]
    assert "files that have changed" in messages()


def test_a_series_is_not_saved_over_the_files_that_a_copy_of_its_index_names(tmp_path):
    path = tmp_path / "d.pvd"
    sluice.save_series(read(days(tmp_path / "in", range(3))), path)
    shutil.copy(path, tmp_path / "old.pvd")
    before = snapshot(tmp_path)
    with pytest.raises(RuntimeError, match="would overwrite the input"):
        sluice.save_series(simple.PVDReader(FileName=str(tmp_path / "old.pvd")), path)
    assert snapshot(tmp_path) == before


@pytest.mark.parametrize("analysis", ["paths", "exponents"])
def test_tracing_through_files_that_are_gone_is_an_error(tmp_path, messages, analysis):
    axis = np.arange(9.0)
    for day in range(6):
        files.unsteady(tmp_path / f"{day}.nc", lambda t, x, y: (1, 0), [day], axis, axis)
    source = read(tmp_path)
    tracer = follow(source, [0, 4, 0]) if analysis == "paths" else simple.SluiceFTLE(Input=source)
    assert pieces(tracer)
    for day in (4, 5):
        (tmp_path / f"{day}.nc").unlink()
    tracer.MaximumError = 1e-5
    assert not pieces(tracer)
    assert "some steps are gone" in messages()
    simple.ReloadFiles(source)
    assert analysis != "paths" or lines(tracer)[0].points[-1, 0] == pytest.approx(3)


def test_an_on_demand_reader_is_refused_as_any_input(tmp_path):
    folder = files.wave_files(tmp_path / "in", 2)
    outline = read(folder, Loading="On Demand")
    for both in (
        simple.GroupDatasets(Input=[read(folder), outline]),
        simple.ResampleWithDataset(SourceDataArrays=outline, DestinationMesh=read(folder)),
    ):
        with pytest.raises(RuntimeError, match="needs whole steps"):
            sluice.save_series(both, tmp_path / "out.pvd")


def test_a_shorter_series_leaves_nothing_of_the_one_before(tmp_path):
    folder, path = files.wave_files(tmp_path / "in", 4), tmp_path / "out.pvd"
    sluice.save_series(read(folder), path)
    (tmp_path / "out_steps/notes.txt").write_text("mine")
    sluice.save_series(read(folder, TimeRange=[2, 3]), path, 1)
    assert list(listed(path)) == [2, 3]
    left = set(os.listdir(tmp_path / "out_steps"))
    assert left == {file.name for file in listed(path).values()} | {"journal", "notes.txt"}
