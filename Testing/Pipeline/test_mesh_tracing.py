"""Particles on the meshes of coastal and global models."""

import netCDF4
import numpy as np
import pytest
from matplotlib.tri import Triangulation
from numpy.testing import assert_allclose
from paraview import simple

import files
import mesh_files
import sluice
from Data.estuary import Estuary
from mesh_files import BASIN, SPIN, scalar
from outputs import (
    OUT_OF_DOMAIN,
    OUT_OF_TIME,
    by_time,
    digest,
    ends,
    follow,
    grid,
    lines,
    read,
    trace,
)

DAY = 86400
BAY = Estuary(40, 30, 6, shuffled=True)


@pytest.fixture(scope="module")
def bay(tmp_path_factory):
    return BAY.write(tmp_path_factory.mktemp("data") / "bay.nc", np.arange(0, DAY + 1, 3600.0))


def are_at_sea(estuary, points):
    nodes, faces = estuary.mesh
    return Triangulation(*nodes.T, faces).get_trifinder()(points[:, 0], points[:, 1]) >= 0


def sigma_of(estuary, points, time):
    x, y, z = points.T
    return (z - estuary.surface(x, time)) / (estuary.depth(x, y) + estuary.surface(x, time))


@pytest.mark.ranks
@pytest.mark.parametrize(
    "make",
    [
        mesh_files.flat,
        lambda folder: mesh_files.flat(folder, "nFaces"),
        mesh_files.sigma_on_faces,
        mesh_files.fvcom,
        mesh_files.schism,
        mesh_files.adcirc,
    ],
)
def test_a_linear_flow_is_traced_exactly_and_keeps_its_level(make, tmp_path):
    reader = read(*make(tmp_path))
    layered = make in (mesh_files.sigma_on_faces, mesh_files.fvcom, mesh_files.schism)
    radii = np.linspace(50, 490, 9)
    seeds = np.column_stack([600 + radii, 500 + 0 * radii, -10 * layered + 0 * radii])
    found = lines(follow(reader, seeds, TimeStep=10, SampleArrays=["temp"]))
    assert [line.reason for line in found] == [OUT_OF_TIME] * 9
    for line, radius in zip(found, radii, strict=True):
        time = line.IntegrationTime
        circle = [600, 500] + radius * np.column_stack([np.cos(SPIN * time), np.sin(SPIN * time)])
        assert_allclose(line.points[:, :2], circle, atol=1e-6)
        hourly = time % 3600 == 0
        assert_allclose(line.temp[hourly], scalar(*line.points[hourly].T, time[hourly]), atol=1e-6)
        if layered:
            assert np.ptp(sigma_of(BASIN, line.points[hourly], time[hourly])) < 1e-6
    (line,) = lines(trace(reader, seeds[3], ComputeVorticity=1, **by_time(10, 600)))
    assert_allclose(line.Vorticity, [[0, 0, 2 * SPIN]] * len(line.points), atol=1e-12)


@pytest.mark.parametrize("make", [mesh_files.mpas, mesh_files.icon, mesh_files.fesom])
def test_particles_cross_the_poles_and_the_date_line(make, tmp_path):
    points = mesh_files.globe_points(60)
    points = np.vstack([points, [[0, 0.2, 0.96**0.5], [0, -0.2, 0.96**0.5], [0, 0, -1]]])
    z = 2000 if make is mesh_files.icon else -25
    seeds = np.column_stack([*np.degrees(mesh_files.radians(points)), np.full(len(points), z)])
    found = lines(follow(read(*make(tmp_path)), seeds, Record="End Points"))
    assert {line.reason for line in found} == {OUT_OF_TIME}
    lon, lat, heights = np.array([line.points[-1] for line in found]).T
    lon, lat = np.radians([lon, lat])
    cos, sin = np.cos(0.2 * np.pi), np.sin(0.2 * np.pi)
    turned = points @ np.array([[1, 0, 0], [0, cos, sin], [0, -sin, cos]])
    assert_allclose(
        np.column_stack([np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), np.sin(lat)]),
        turned,
        atol=2e-3,
    )
    assert_allclose(heights, z + 720 * (make is mesh_files.icon), rtol=1e-6)


def test_in_a_closed_bay_all_particles_last_and_follow_the_water(bay):
    seeds = BAY.seeds(500)
    paths = follow(read(bay), seeds)
    found = lines(paths)
    assert [line.reason for line in found] == [OUT_OF_TIME] * 500
    assert are_at_sea(BAY, np.concatenate([line.points for line in found])).all()
    last = ends(paths)
    assert (
        np.median(np.abs(BAY.stream(*last.T[:2]) - BAY.stream(*seeds.T[:2])))
        < 0.01 * BAY.stream(*seeds.T[:2]).max()
    )
    assert np.median(np.abs(sigma_of(BAY, last, DAY) - sigma_of(BAY, seeds, 0))) < 0.01
    assert sluice.report(paths)["open_edges"] == 0


@pytest.mark.ranks
def test_paths_are_the_same_bits_for_any_ranks_blocks_and_budget(bay):
    seeds = BAY.seeds(60)
    drift = {
        "HorizontalDiffusivity": 2,
        "VerticalDiffusivity": 1e-3,
        "EndTime": 6 * 3600,
        "SampleArrays": ["elev"],
    }
    usual = lines(follow(read(bay), seeds, **drift))
    small = read(bay, BlockSize=4, MemoryBudget=1, Loading="On Demand")
    for fetching in ("Collective", "On Demand"):
        assert digest(lines(follow(small, seeds, Fetching=fetching, **drift))) == digest(usual)
    # A particle that is alone is traced by one rank, in the first lane.
    assert digest(lines(follow(read(bay), seeds[:1], **drift))) == digest(usual[:1])


def test_a_cloud_stays_well_mixed_up_to_the_coasts_the_floor_and_the_surface(tmp_path):
    still = Estuary(16, 12, 4, speed=0)
    path = still.write(tmp_path / "still.nc", np.array([0, 44712.0]), vertical=False)
    seeds = still.seeds(6000)
    seeds = seeds[np.random.default_rng(1).uniform(0, 35, 6000) < still.depth(*seeds.T[:2])]
    last = ends(
        follow(
            read(path),
            seeds,
            HorizontalDiffusivity=10,
            VerticalDiffusivity=1e-2,
            Record="End Points",
        )
    )
    assert len(last) == len(seeds)
    assert are_at_sea(still, last).all()
    assert np.median(np.hypot(*(last - seeds).T[:2])) > 300
    for measure in (
        lambda p: p[:, 0],
        lambda p: p[:, 1],
        lambda p: still.radius(*p.T[:2]),
        lambda p: sigma_of(still, p, 0),
    ):
        edges = np.quantile(measure(seeds), [0.1, 0.5, 0.9])
        assert_allclose((measure(last)[:, None] < edges).mean(axis=0), [0.1, 0.5, 0.9], atol=0.035)


def test_settling_ends_on_the_floor(bay):
    found = lines(follow(read(bay), BAY.seeds(20), SettlingVelocity=0.002))
    assert {line.reason for line in found} == {102}
    last = np.array([line.points[-1] for line in found])
    assert_allclose(last[:, 2], -BAY.depth(*last.T[:2]), atol=0.2)


def test_wind_on_the_same_mesh_drives_particles_along_the_coast_and_not_over_it(tmp_path):
    (path,) = mesh_files.fvcom(tmp_path, wind=(10, 2))
    with netCDF4.Dataset(path, "a") as data:
        data["u"][:] = data["v"][:] = 0
    wind = read(path, VectorComponents=["uwind_speed", "vwind_speed"])
    paths = follow(read(path), [[900, 100, 0], [300, 900, 0]], AddedFlow=wind, AddedFlowFactor=0.03)
    assert_allclose(ends(paths)[:, :2], [[1200, 100 + 0.06 * 7200], [1200, 1000]], atol=1e-2)


@pytest.mark.parametrize(
    ("rim", "reason"), [("Auto", OUT_OF_DOMAIN), ("Open", OUT_OF_DOMAIN), ("Closed", OUT_OF_TIME)]
)
def test_particles_leave_where_the_flow_does(rim, reason, tmp_path):
    (path,) = mesh_files.adcirc(tmp_path)
    with netCDF4.Dataset(path, "a") as data:
        data["u-vel"][:], data["v-vel"][:] = 0.5, 0
    paths = follow(
        read(path), [[100, y, 0] for y in range(5, 1000, 90)], MeshRim=rim, HorizontalDiffusivity=1
    )
    found = lines(paths)
    assert {line.reason for line in found} == {reason}
    assert sluice.report(paths)["open_edges"] == {"Auto": 20, "Open": 44, "Closed": 0}[rim]
    assert (min(line.points[-1, 0] for line in found) > 1100) == (rim != "Open")


def test_a_particle_waits_on_a_flat_and_others_go_round_it(tmp_path, messages):
    nodes, faces = BASIN.mesh
    wet = np.ones((3, 240), "i4")
    wet[1] = nodes[faces, 0].max(axis=1) > 620
    (path,) = mesh_files.fvcom(tmp_path, wet)
    waiting, held = lines(follow(read(path), [[600, 800, 0], [600, 200, 0]], TimeStep=20))
    ebb = (waiting.IntegrationTime > 1820) & (waiting.IntegrationTime < 5400)
    assert np.ptp(waiting.points[ebb, :2], axis=0).max() == 0
    assert np.hypot(*(waiting.points[-1, :2] - waiting.points[ebb][0, :2])) > 300
    assert held.points[ebb, 0].min() > 570
    assert [waiting.reason, held.reason] == [OUT_OF_TIME] * 2
    assert lines(follow(read(path), [300, 500, 0], StartTime=3600)) == []
    assert "1 on invalid values" in messages()


def test_when_a_flat_falls_dry_does_not_depend_on_the_time_step_or_on_a_copy(tmp_path):
    wet = np.ones((3, 240), "i4")
    wet[1] = 0
    (path,) = mesh_files.fvcom(tmp_path, wet)
    sluice.save_series(read(path), tmp_path / "copy.nc")
    for source, step in ((path, 0), (path, 700), (tmp_path / "copy.nc", 700)):
        (line,) = lines(follow(read(source), [600, 600, 0], TimeStep=step))
        # Half of the time is half a turn.
        assert line.reason == OUT_OF_TIME
        assert_allclose(line.points[-1, :2], [600, 400], atol=3)


def test_seeds_on_the_surface_diffuse_alike_whichever_others_are_traced_with_them(tmp_path):
    paths = mesh_files.schism(tmp_path)
    seeds = [[300 + 7 * i, 400, 0] for i in range(80)]
    drift = {"HorizontalDiffusivity": 1, "VerticalDiffusivity": 1e-3, "StartTime": 3600}
    usual = lines(follow(read(*paths), seeds, **drift))
    small = read(*paths, BlockSize=3, MemoryBudget=1, Loading="On Demand")
    assert digest(lines(follow(small, seeds, Fetching="On Demand", **drift))) == digest(usual)


def test_faces_that_are_folded_or_empty_trap_no_particle(tmp_path):
    (path,) = mesh_files.adcirc(tmp_path)
    with netCDF4.Dataset(path, "a") as data:
        data["element"][:20, 2] = data["element"][:20, 1]
        data["x"][:10] = data["x"][:10] + 250
    seeds = np.random.default_rng(2).uniform([400, 300, 0], [800, 700, 0], (200, 3))
    tracer = simple.SluiceStreamTracer(Input=read(path), MaximumSteps=300)
    tracer.SeedType.Point1, tracer.SeedType.Point2 = seeds[:2].tolist()
    found = lines(tracer)
    assert found
    assert all(np.isfinite(line.points).all() for line in found)


def test_ftle_of_a_rotation_is_zero_and_saves(tmp_path):
    ftle = simple.SluiceFTLE(
        Input=read(*mesh_files.flat(tmp_path)), Bounds=[400, 800, 300, 700, 0, -1], TimeStep=10
    )
    assert_allclose(grid(ftle)["FTLE"], 0, atol=1e-10)
    sluice.save_series(ftle, tmp_path / "ftle.nc")
    assert files.stored(tmp_path / "ftle.nc", "FTLE").size == grid(ftle)["FTLE"].size


@pytest.mark.skipif(not files.CORPUS.exists(), reason="the corpus of real data is not here")
@pytest.mark.parametrize(
    ("name", "seed"),
    [
        ("fvcom_sfbay", [-122.495, 37.872, -1]),
        ("schism_3d", [1596000, 5490000, -5]),
        ("adcirc_bg", [-43.14, -22.93, 0]),
        ("icon_grid_uv", [10, 50, -90000]),
    ],
)
def test_a_real_set_is_traced_with_no_setting(name, seed):
    reader = read(*(files.CORPUS / name).glob("*.nc"))
    for line in (lines(follow(reader, seed))[0], lines(trace(reader, seed, MaximumSteps=50))[0]):
        assert np.isfinite(line.Vectors).all()
        assert np.ptp(line.points[:, 0]) > 0
