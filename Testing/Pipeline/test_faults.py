"""Whatever befalls the storage in mid-run: the right answer, or an error and no output at all."""

import os
import shutil

import netCDF4
import numpy as np
import pytest
from paraview import simple

import files
import sluice
from faults import FOR_GOOD, ONCE, Faults
from outputs import assign, by_time, digest, follow, grid, lines, pieces, read, times, trace

pytestmark = pytest.mark.faults
AXIS = np.linspace(-2, 2, 40)
SEEDS = np.random.default_rng(0).uniform(-1.3, 1.3, (30, 3))
CHUNKED = {"form": "NETCDF4", "zlib": True, "chunksizes": (1, 20, 40)}


def part(path, first, speed=1, **storage):
    """Three steps of a rotation that speeds up."""
    steps = first + np.arange(3)
    files.unsteady(
        path, lambda t, x, y: (-y * speed * t / 9, x * t / 9), steps, AXIS, AXIS, **storage
    )


def values(proxy, time=None):
    if not pieces(proxy, time):
        return None
    return b"".join(array.tobytes() for _, array in sorted(grid(proxy, time).items()))


def paths(tracer):
    return digest(found) if (found := lines(tracer)) else None


def calculated(source):
    return simple.Calculator(Input=source, Function="u+v")


def extremes(source):
    """Means would differ in their last bits with the order of the steps."""
    total = simple.SluiceTemporalStatistics(Input=source, CompartmentSize=1, ComputeCount=1)
    assign(total, ComputeAverage=0, ComputeStandardDeviation=0, ComputeSum=1)
    if not pieces(total):
        return None
    return b"".join((array.round(9) + 0.0).tobytes() for _, array in sorted(grid(total).items()))


JOBS = {
    "reader": lambda open_: values(open_(), 4),
    "streamlines": lambda open_: paths(
        trace(open_(Loading="On Demand", TimeRange=[4, 9], BlockSize=8), SEEDS, **by_time(0.2, 6))
    ),
    "pathlines": lambda open_: paths(follow(open_(), SEEDS, TimeUnit="s")),
    "pathlines behind a filter": lambda open_: paths(
        follow(calculated(open_()), SEEDS, TimeUnit="s")
    ),
    "statistics": lambda open_: extremes(open_()),
    "statistics behind a filter": lambda open_: extremes(calculated(open_())),
}
CHANGES = {
    "truncated": "truncate -s 15000 {data}/b.nc",
    "replaced": "mv {data}/.new {data}/b.nc",
    "rewritten": "dd status=none conv=notrunc bs=1M if={data}/.new of={data}/b.nc",
    "deleted": "rm {data}/b.nc",
}


@pytest.fixture(scope="module")
def faults():
    return Faults(os.environ["SLUICE_TEST_FAULTS"])


class Site:
    """Three files, of which the second may change, and a job that reads them."""

    def __init__(self, folder, name, messages):
        self.model, self.data, self.cache = folder / "model", folder / "data", folder / "cache"
        self.job, self.messages = JOBS[name], messages
        self.model.mkdir()
        part(self.model / "a.nc", 0, **CHUNKED)
        part(self.model / "b.nc", 3)
        part(self.model / ".new", 3, speed=0.5)
        part(self.model / "c.nc", 6, **CHUNKED)
        self.reset()

    def reset(self):
        for folder in (self.data, self.cache):
            shutil.rmtree(folder, ignore_errors=True)
        shutil.copytree(self.model, self.data)

    def run(self, **more):
        properties = {"CacheDirectory": str(self.cache)} | more
        result = self.job(lambda **own: read(self.data, **properties, **own))
        for source in sorted(simple.GetSources().values(), key=lambda each: -each.GetGlobalID()):
            simple.Delete(source)
        self.said = self.messages()
        return result


@pytest.fixture(params=JOBS)
def site(request, tmp_path, messages):
    return Site(tmp_path, request.param, messages)


def test_a_source_that_fails_or_changes_gives_the_old_answer_the_new_or_an_error(faults, site):
    kinds = [ONCE, FOR_GOOD, *({"command": c.format(data=site.data)} for c in CHANGES.values())]
    right, trials = faults.survey(site.data, site.run, kinds)
    assert right
    for request, fault in trials:
        site.reset()
        with faults.at(site.data, request, **fault):
            result = site.run()
        if result is None:
            assert "ERROR" in site.said and str(site.data) in site.said, (request, fault)
        elif result != right:
            assert "command" in fault and result == site.run(), (request, fault)


@pytest.mark.parametrize("site", ["streamlines"], indirect=True)
def test_a_cache_that_fails_is_damaged_or_is_cleared_costs_only_time(faults, site):
    def twice():
        return site.run(DiskCache="On"), site.run(DiskCache="On")

    commands = [
        f"rm -rf {site.cache}",
        f"SLUICE_CACHE_DIR={site.cache} timeout 1 $SLUICE_BUILD_DIR/bin/sluice cache clear",
        f"shred --exact --iterations 1 {site.cache}/*/*",
    ]
    kinds = [ONCE, FOR_GOOD, *({"command": f"{each} >/dev/null 2>&1"} for each in commands)]
    (right, _), trials = faults.survey(site.cache, twice, kinds)
    for request, fault in trials:
        site.reset()
        with faults.at(site.cache, request, **fault):
            assert twice() == (right, right), (request, fault)
        assert "ERROR" not in site.said


@pytest.mark.parametrize(
    "site", ["statistics behind a filter", "pathlines behind a filter"], indirect=True
)
def test_a_run_never_mixes_two_versions_of_a_file(site):
    script = f"""
import os
if inputs[0].GetInformation().Get(output.DATA_TIME_STEP()) == 4:
    os.system({CHANGES["replaced"].format(data=site.data) + " 2>/dev/null"!r})
output.ShallowCopy(inputs[0].VTKObject)
"""
    job = site.job
    site.job = lambda open_: job(lambda: simple.ProgrammableFilter(Input=open_(), Script=script))
    # On several ranks, the others may have read the whole file by then.
    if (result := site.run()) is None:
        assert "b.nc: the file changed while it was being read" in site.said
    else:
        site.reset()
        site.job = job
        assert result == site.run()


def test_a_step_whose_file_is_gone_is_not_taken_for_the_one_before(tmp_path, messages):
    reader = read(folder := files.wave_files(tmp_path / "in", 3))
    assert pieces(reader, 0)
    (folder / "001.nc").unlink()
    for time in (1, 2, 1):
        assert not pieces(reader, time)
        assert "Reload" in messages()
    simple.ReloadFiles(reader)
    assert times(reader) == [0, 2]
    assert pieces(reader, 2)


def saved(path):
    """The steps that look finished, by their times."""
    if not path.exists():
        return {}
    if path.suffix == ".pvd":
        series = simple.PVDReader(FileName=str(path))
        found = {time: grid(series, time)["T"][:, ::-1][::-1] for time in times(series) or [0]}
        simple.Delete(series)
        return found
    with netCDF4.Dataset(path) as data:
        return dict(zip(data["time"][:], data["T"][:], strict=True))


@pytest.mark.parametrize("name", ["out.nc", "out.h5", "out.pvd"])
def test_a_failed_write_leaves_only_whole_steps_and_is_resumed(faults, tmp_path, name):
    reader, path = read(files.wave_files(tmp_path / "in", 3)), tmp_path / "out" / name

    def save(resume=False):
        path.parent.mkdir(exist_ok=True)
        sluice.save_series(reader, path, 1, resume)

    for request, fault in faults.survey(path.parent, save, [ONCE, FOR_GOOD], 2)[1]:
        shutil.rmtree(path.parent)
        try:
            with faults.at(path.parent, request, **fault):
                save()
        except RuntimeError as error:
            assert str(path.parent) in str(error), (request, fault)
            for time, step in saved(path).items():
                np.testing.assert_array_equal(step, files.waves(3)[int(time)])
            save(resume=True)
        np.testing.assert_array_equal(list(saved(path).values()), files.waves(3), str(request))
