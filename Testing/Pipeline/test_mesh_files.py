"""Reading, averaging and saving the meshes of coastal and global models."""

import json

import netCDF4
import numpy as np
import pytest
from numpy.testing import assert_allclose
from paraview import simple
from vtkmodules.util.numpy_support import vtk_to_numpy

import files
import mesh_files
import sluice
from mesh_files import BASIN, FVCOM_SIGMA, RADIUS, TIMES, scalar
from outputs import RANKS, arrays, date, integrate, pieces, read, times

PLANNED = files.CORPUS / "planned.json"
REAL = [
    each
    for each in (json.loads(PLANNED.read_text()) if PLANNED.exists() else [])
    if each["format"] in ("mesh", "xdmf", "vtk")
]
HIDDEN = 32


def on_points(proxy, name, time=None):
    """Each point's place and value; where pieces meet, several times."""
    parts = pieces(proxy, time)
    return (
        np.concatenate([vtk_to_numpy(part.GetPoints().GetData()) for part in parts]),
        np.concatenate([arrays(part.GetPointData())[name] for part in parts]),
    )


def on_cells(proxy, name, time=None):
    """Of those that are no ghosts."""
    found = [arrays(part.GetCellData()) for part in pieces(proxy, time)]
    return np.concatenate(
        [each[name][each.get("vtkGhostType", np.zeros(len(each[name]))) % 2 == 0] for each in found]
    )


def row(proxy):
    proxy.UpdatePipeline()
    return arrays(proxy.GetClientSideObject().GetOutputDataObject(0).GetRowData())


def widest_cell(proxy):
    """In x, of those that are drawn."""
    widths = []
    for part in pieces(proxy):
        x = vtk_to_numpy(part.GetPoints().GetData())[
            vtk_to_numpy(part.GetCells().GetConnectivityArray()), 0
        ]
        starts = vtk_to_numpy(part.GetCells().GetOffsetsArray())[:-1]
        shown = arrays(part.GetCellData()).get("vtkGhostType", 0 * starts) & HIDDEN == 0
        widths += [*(np.maximum.reduceat(x, starts) - np.minimum.reduceat(x, starts))[shown]]
    return max(widths)


@pytest.mark.parametrize("entry", REAL, ids=[entry["name"] for entry in REAL])
def test_a_real_set_gives_its_values_steps_and_dates(entry):
    name = entry["variable"]
    reader = read(*(files.CORPUS / each for each in entry["files"]), PointArrays=[name])
    steps = times(reader)
    assert len(steps) == entry["steps"]
    if "first_time" in entry:
        assert [steps[0], steps[-1]] == [entry["first_time"], entry["last_time"]]
    if entry.get("first_date"):
        assert [date(reader, steps[0]), date(reader, steps[-1])] == [
            entry["first_date"],
            entry["last_date"],
        ]
    first, last = (
        np.ma.masked_invalid(
            on_cells(reader, name, time)
            if entry["location"] == "face"
            else on_points(reader, name, time)[1]
        ).astype("f8")
        for time in (steps[0], steps[-1])
    )
    found = {"min_first": first.min(), "max_first": first.max()}
    if RANKS == 1 or entry["location"] == "face":
        found |= {
            "valid_count_first": first.count(),
            "mean_first": first.mean(),
            "mean_last": last.mean(),
        }
    assert found == pytest.approx({key: entry["expected"][key] for key in found}, rel=1e-6)
    assert entry["name"] in ("schism_3d", "xdmf_swe") or widest_cell(reader) < 100


@pytest.mark.ranks
@pytest.mark.parametrize(
    "make", [mesh_files.flat, mesh_files.fvcom, mesh_files.schism, mesh_files.adcirc]
)
def test_values_of_nodes_stand_at_their_true_places(make, tmp_path):
    reader = read(*make(tmp_path))
    points, values = on_points(reader, "temp", 3600)
    assert_allclose(values, scalar(*points.T, 3600), atol=1e-12)
    assert (points[:, 2].min() < -25) == (make in (mesh_files.fvcom, mesh_files.schism))
    assert "Vectors" in [*reader.PointData.keys(), *reader.CellData.keys()]


@pytest.mark.parametrize("make", [mesh_files.fvcom, mesh_files.sigma_on_faces])
def test_layers_of_cells_fill_the_water(make, tmp_path):
    reader = read(*make(tmp_path), PointArrays=["Vectors"])
    volumes = on_cells(simple.CellSize(Input=reader), "Volume", 3600)
    assert len(volumes) == 4 * 240
    assert volumes.min() > 0
    water = 1200 * 1000 * (BASIN.depth(600, 500) + BASIN.surface(600, 3600))
    assert volumes.sum() == pytest.approx(water, rel=1e-9 if make is mesh_files.fvcom else 1e-3)
    if make is mesh_files.fvcom:
        x, y, z = np.concatenate(
            [vtk_to_numpy(part.GetPoints().GetData()) for part in pieces(reader, 3600)]
        ).T
        sigma = (z - BASIN.surface(x, 3600)) / (BASIN.depth(x, y) + BASIN.surface(x, 3600))
        assert set(sigma.round(9)) == set(FVCOM_SIGMA)


@pytest.mark.parametrize("make", [mesh_files.mpas, mesh_files.icon, mesh_files.fesom])
def test_a_global_mesh_has_no_cell_across_the_map_and_closes_on_a_globe(make, tmp_path):
    paths = make(tmp_path)
    assert widest_cell(read(*paths)) < 180
    for part in pieces(read(*paths)):
        used = np.unique(vtk_to_numpy(part.GetCells().GetConnectivityArray()))
        assert len(used) == part.GetNumberOfPoints()
    cut = {
        mesh_files.mpas: "nVertLevels=0",
        mesh_files.icon: "height=0",
        mesh_files.fesom: "nz1=0",
    }[make]
    ball = read(*paths, SphericalCoordinates=1, Indices=[cut], PointArrays=["Vectors"])
    assert on_cells(integrate(ball), "Area") == pytest.approx(4 * np.pi, rel=3e-3)
    middles, vectors = on_points(simple.CellCenters(Input=ball), "Vectors")
    speed = mesh_files.GLOBE_SPIN * RADIUS
    assert_allclose(vectors, speed * np.cross([1, 0, 0], middles), atol=0.03 * speed)


@pytest.mark.ranks
@pytest.mark.parametrize("loading", ["Full", "On Demand"])
@pytest.mark.parametrize("make", [mesh_files.mpas, mesh_files.fesom])
def test_means_weigh_true_areas_and_leave_out_what_is_under_the_floor(make, loading, tmp_path):
    reader = read(*make(tmp_path), PointArrays=["temp"], Loading=loading)
    profile = simple.SluiceSpatialStatistics(Input=reader, Axes=[1, 1, 0])
    sluice.save_series(profile, tmp_path / "profile.nc")
    means = files.stored(tmp_path / "profile.nc", "temp_average")
    assert_allclose(means, [1 / 3 + np.arange(4)] * 3, atol=0.02)
    if make is mesh_files.mpas:
        total = 4 * np.pi * RADIUS**2 * np.dot([10, 20, 30, 20], 1 / 3 + np.arange(4))
        assert_allclose(
            row(simple.SluiceSpatialStatistics(Input=reader))["temp_integral"], total, rtol=2e-3
        )


def test_means_of_nodes_and_of_faces_weigh_the_moving_layers(tmp_path):
    formulas = ["one = 1 + 0 * temp", "unit = 1 + 0 * u", "east = x + 0 * u"]
    reader = read(
        *mesh_files.fvcom(tmp_path), Formulas=formulas, PointArrays=["one", "unit", "east"]
    )
    found = row(simple.SluiceSpatialStatistics(Input=reader))
    water = 1200 * 1000 * (BASIN.depth(600, 500) + BASIN.surface(600, TIMES))
    assert_allclose([found["one_integral"], found["unit_integral"]], [water, water])
    assert found["east_average"][0] == pytest.approx(600 + 20 * 1200 / 12 / 22.5, rel=1e-3)


@pytest.mark.ranks
@pytest.mark.parametrize(("loading", "compression"), [("Full", 0), ("On Demand", 4)])
def test_statistics_are_of_the_stored_values_and_save_as_ugrid(loading, compression, tmp_path):
    wet = np.ones((3, 240), "i4")
    wet[1, :50] = wet[:, 7] = 0
    (path,) = mesh_files.fvcom(tmp_path, wet)
    reader = read(path, Loading=loading, PointArrays=["temp", "u", "v"])
    statistics = simple.SluiceTemporalStatistics(Input=reader, Percentiles=[50])
    sluice.save_series(statistics, tmp_path / "mean.nc", compression_level=compression)
    with netCDF4.Dataset(path) as source, netCDF4.Dataset(tmp_path / "mean.nc") as saved:
        assert_allclose(saved["temp_average"][0], source["temp"][:].mean(axis=0))
        assert_allclose(saved["temp_p50"][0], source["temp"][1])
        assert saved["u_maximum"].location == "face"
        assert_allclose(
            saved["u_maximum"][0].filled(np.nan), np.where(wet[0], source["u"][0], np.nan)
        )
        assert (
            np.sort(saved[saved["mesh"].face_node_connectivity][:]) == np.sort(BASIN.mesh[1])
        ).all()
    for result in [read(tmp_path / "mean.nc")] + [statistics] * (loading == "Full"):
        points, values = on_points(result, "temp_average")
        assert_allclose(values, scalar(*points.T, 3600), atol=1e-12)


@pytest.mark.parametrize("ending", ["nc", "pvd"])
@pytest.mark.parametrize("make", [mesh_files.flat, mesh_files.schism])
def test_a_copy_and_anomalies_read_back(make, ending, tmp_path):
    reader = read(*make(tmp_path), Loading="On Demand" if ending == "pvd" else "Full")
    for name, source in {
        "temp": reader,
        "temp_anomaly": simple.SluiceAnomaly(Input=reader, Period="All"),
    }.items():
        path = tmp_path / f"{name}.{ending}"
        sluice.save_series(source, path)
        back = (
            read(path)
            if ending == "nc"
            else simple.MergeBlocks(Input=simple.PVDReader(FileName=str(path)))
        )
        points, values = on_points(back, name, 7200)
        mean = 0 if name == "temp" else 3600
        if name == "temp" or make is mesh_files.flat:
            assert_allclose(
                values, scalar(*points.T, 7200) - (mean > 0) * scalar(*points.T, mean), atol=1e-6
            )
        else:
            assert 0.5 < values.min() < values.max() < 2


def test_dry_cells_are_hidden_and_invalid(tmp_path):
    wet = np.ones((3, 240), "i4")
    wet[1, :50] = 0
    (path,) = mesh_files.fvcom(tmp_path, wet)
    reader = read(path, Indices=["siglay=0"], PointArrays=["u"])
    assert not on_cells(reader, "vtkGhostType", 0).any()
    assert (on_cells(reader, "vtkGhostType", 3600) == HIDDEN * (1 - wet[1])).all()
    assert (np.isfinite(on_cells(reader, "u", 3600)) == wet[1]).all()
    assert np.isfinite(on_cells(read(path, LandMask="None", PointArrays=["u"]), "u", 3600)).all()


def test_filters_that_need_neighbours_get_ghost_cells(tmp_path):
    (path,) = mesh_files.flat(tmp_path, "nFaces")
    points, values = on_points(
        simple.RemoveGhostInformation(Input=simple.CellDatatoPointData(Input=read(path))), "temp"
    )
    with netCDF4.Dataset(path) as data:
        corners, stored = data["corners"][:].filled(-1), data["temp"][0]
    nodes = (points[:, 1] * 13 + points[:, 0]).astype(int) // 100
    assert_allclose(values, [stored[(corners == node).any(axis=1)].mean() for node in nodes])


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (("corners", (5, 1), 9999), "the face 5 of corners, counted from 0, names the node 9999"),
        (("corners", (5, 1), -1), "the face 5 of corners"),
        (("x", 0, np.nan), "the face 0 of the mesh, counted from 0, has a corner at nan"),
        (("y", slice(None), 1), "all its nodes have the same y"),
    ],
)
def test_a_broken_mesh_is_refused_by_its_file_and_face(change, words, tmp_path, messages):
    (path,) = mesh_files.flat(tmp_path)
    with netCDF4.Dataset(path, "a") as data:
        data[change[0]][change[1]] = change[2]
    assert pieces(read(path)) == []
    said = messages()
    assert f"{path}: " in said
    assert words in said


def test_files_that_do_not_fit_their_mesh_are_refused(tmp_path, messages):
    grid, other = mesh_files.icon(tmp_path, uuid="b")
    _, ocean = mesh_files.mpas(tmp_path)
    (tmp_path / "later").mkdir()
    (mirrored,) = mesh_files.flat(tmp_path / "later")
    with netCDF4.Dataset(mirrored, "a") as data:
        data["x"][:], data["time"][:] = 1200 - data["x"][:], TIMES + 10_800
    for paths, words in (
        ([*mesh_files.flat(tmp_path), mirrored], "on another mesh"),
        ([other], "no file has that mesh"),
        ([grid, other], "uuidOfHGrid is b"),
        ([*mesh_files.flat(tmp_path), ocean], "no variable fits"),
        ([*mesh_files.flat(tmp_path), *mesh_files.adcirc(tmp_path)], "on another mesh"),
    ):
        assert pieces(read(*paths, PointArrays=["temp"])) == []
        assert words in messages()


def test_what_needs_a_grid_is_refused(tmp_path, messages):
    (path,) = mesh_files.fvcom(tmp_path)
    lazy = read(path, Loading="On Demand")
    for make, words in (
        (lambda: read(path, Bounds=[0, 5, 0, 5, 0, -1]), "use Clip"),
        (lambda: read(path, Formulas=["heat = u * temp"]), "one is on the mesh's nodes"),
        (lambda: read(path, Formulas=["spin = vorticity"]), "derivatives need a grid"),
        (lambda: simple.SluiceSlice(Input=lazy), "needs a grid"),
        (lambda: simple.SluiceOverview(Input=lazy), "needs a grid"),
        (
            lambda: simple.SluiceContour(Input=lazy, ContourBy=["POINTS", "temp"], Isosurfaces=[1]),
            "needs a grid",
        ),
        (lambda: simple.SluiceSpatialStatistics(Input=lazy, Axes=[1, 0, 0]), "no rows or columns"),
    ):
        make().UpdatePipeline()
        assert words in messages()
    with pytest.raises(RuntimeError, match=r"Write a \.pvd"):
        sluice.save_series(simple.Shrink(Input=read(path)), tmp_path / "shrunk.nc")
