"""Curvilinear and staggered grids, the globe, ghost levels, and reading less."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from paraview import simple

import files
import sluice
from files import LATITUDE, LONGITUDE, METRES_PER_DEGREE, SPEED
from outputs import arrays, assign, coordinates, ends, grid, lines, pieces, read, times, trace

DATA = np.random.default_rng(0).normal(size=(4, 12, 90, 360)).astype("f4")


@pytest.fixture(scope="module")
def world(tmp_path_factory):
    variables = {
        "time": ("time", [0.0, 1, 2, 3], {"units": "days since 2000-01-01"}),
        "depth": ("depth", 10.0 * np.arange(12), {"units": "m"}),
        "lat": ("lat", np.arange(89.0, -90, -2), LATITUDE),
        "lon": ("lon", np.arange(360.0), LONGITUDE),
        "a": ("time depth lat lon", DATA),
        "b": ("time depth lat lon", -DATA),
        "ssh": ("time lat lon", DATA[:, 0]),
    }
    return files.write(tmp_path_factory.mktemp("data") / "world.nc", variables)


@pytest.mark.ranks
@pytest.mark.parametrize(
    ("properties", "box", "share"),
    [
        ({}, np.s_[:], 1),
        ({"Bounds": [0, -1, 0.5, 30, -45, -20]}, np.s_[7:10, 45:60], 0.05),
        ({"Bounds": [10, 19, -5, 5, 0, -1]}, np.s_[:, 42:48, 10:20], 0.07),
        ({"Stride": [2, 3, 4]}, np.s_[::4, ::3, ::2], 0.09),
        ({"Bounds": [0, -1, 0, -1, -1, 0], "VerticalScale": 0.1}, np.s_[10:], 0.17),
    ],
)
def test_reading_less_cuts_the_bytes(world, properties, box, share):
    reader = read(world, PointArrays=["a"], **properties)
    assert_array_equal(grid(reader, 3)["a"], DATA[3, ::-1, ::-1][box])
    assert 0 < sluice.report(reader)["source_bytes"] <= share * DATA[0].nbytes


@pytest.mark.ranks
@pytest.mark.parametrize(
    ("west", "east", "stride"),
    [(-30, 20, 1), (-30, 20, 7), (350, 370, 1), (-20, -10, 1), (-180, 179, 1)],
)
def test_bounds_may_cross_the_seam_of_a_global_grid(world, west, east, stride):
    data = grid(
        read(world, PointArrays=["ssh"], Bounds=[west, east, 0, -1, 0, -1], Stride=[stride, 1, 1])
    )
    longitudes = np.arange(west, east + 1, stride)
    assert_array_equal(data["points"][0, 0, :, 0], longitudes)
    assert_array_equal(data["ssh"][0], DATA[0, 0, ::-1][:, longitudes % 360])


def test_a_time_range_lists_fewer_steps_and_reads_no_other(world):
    reader = read(world, PointArrays=["ssh"], TimeRange=[0.5, 2])
    assert times(reader) == [1, 2]
    assert_array_equal(grid(reader, 3)["ssh"][0], DATA[2, 0, ::-1])


def test_a_grid_can_be_named(world):
    reader = read(world)
    assert list(reader.GetProperty("GridInfo")) == ["Auto", "(depth, lat, lon)", "(lat, lon)"]
    reader.Grid = "(lat, lon)"
    assert sorted(grid(reader)) == ["points", "ssh"]
    assert sorted(grid(read(world, Grid="lat,lon"))) == ["points", "ssh"]


@pytest.mark.parametrize(
    ("properties", "words"),
    [
        ({"Bounds": [0, -1, 0, -1, 5, 50]}, "Along z the grid runs from -110 to 0"),
        ({"Bounds": [9, 3, 0, -1, 0, -1]}, "Put the lesser first"),
        ({"TimeRange": [7, 9]}, "The times run from 0 to 3"),
        ({"Stride": [0, 1, 1]}, "Stride is 0, 1, 1"),
        ({"Grid": "(x, y)"}, "Choose from: Auto, (depth, lat, lon)"),
        ({"Indices": ["member=1"]}, '"member", which is no dimension'),
        ({"Indices": ["depth=12"]}, "runs from 0 to 11"),
        ({"Indices": ["depth"]}, 'as in "member=3"'),
    ],
)
def test_a_choice_that_fits_nothing_says_what_would(world, messages, properties, words):
    assert pieces(read(world, **properties)) == []
    assert words in messages()


@pytest.mark.parametrize(
    "order", ["member time lat lon", "lon member lat time", "time lat lon member"]
)
def test_extra_dimensions_are_cut_in_any_order(tmp_path, order):
    values = DATA[:3, :2, :4, :5]
    stored = values.transpose(
        [["member", "time", "lat", "lon"].index(name) for name in order.split()]
    )
    reader = read(files.write(tmp_path / "f.nc", {"a": (order, stored)}))
    assert_array_equal(grid(reader, 1)["a"][0], values[0, 1])
    reader.Indices = ["member=2"]
    assert_array_equal(grid(reader, 1)["a"][0], values[2, 1])


def bent(j, i):
    return 150 + 2.0 * i + 0.3 * j, 10 + 1.5 * j - 0.2 * i


def curvilinear(path, shape=(8, 10), shift=(0, 0), time=None, **fields):
    lon, lat = bent(*(np.indices(shape) + np.reshape(shift, (2, 1, 1))))
    variables = {
        "nav_lon": ("y x", (lon + 180) % 360 - 180, LONGITUDE),
        "nav_lat": ("y x", lat, LATITUDE),
    }
    variables |= {name: ("y x", field(lon, lat), SPEED) for name, field in fields.items()}
    return files.write(path, variables | ({} if time is None else {"time": ("", time)}))


@pytest.mark.ranks
@pytest.mark.parametrize("loading", ["Full", "On Demand"])
def test_2d_longitudes_and_latitudes_place_the_points_at_each_step(tmp_path, loading):
    for step in range(2):
        curvilinear(tmp_path / f"{step}.nc", shift=(step, 0), time=float(step), a=np.add)
    reader = read(tmp_path, Loading=loading)
    for step in range(2):
        reader.UpdatePipeline(step)
        assert_allclose(
            reader.GetDataInformation().GetBounds()[2:4], np.add([8.2, 20.5], 1.5 * step)
        )
        if loading == "Full":
            data = grid(reader, step)
            assert sorted(data) == ["a", "points"]
            assert_allclose(data["points"].sum(axis=-1), data["a"])


def test_coordinates_may_be_in_a_file_of_their_own_and_bounds_go_by_them(tmp_path):
    curvilinear(tmp_path / "grid.nc")
    lon, lat = bent(*np.indices((8, 10)))
    files.write(tmp_path / "data.nc", {"a": ("time y x", [lon, lon])})
    data = grid(read(tmp_path, Bounds=[155, 160, 12, 16, 0, -1]), 1)
    rows, columns = np.nonzero((lon >= 155) & (lon <= 160) & (lat >= 12) & (lat <= 16))
    assert_array_equal(
        data["a"][0], lon[rows.min() : rows.max() + 1, columns.min() : columns.max() + 1]
    )
    assert_allclose(data["points"][..., 0], data["a"])


@pytest.mark.ranks
def test_cells_across_the_seam_of_the_map_are_hidden(tmp_path):
    parts = pieces(read(curvilinear(tmp_path / "f.nc", (8, 180), a=np.add)))
    widths = {True: [], False: []}
    for part in parts:
        x = coordinates(part)[0, ..., 0]
        spans = np.ptp([x[1:, 1:], x[1:, :-1], x[:-1, 1:], x[:-1, :-1]], axis=0).ravel()
        for cell, span in enumerate(spans):
            widths[bool(part.IsCellVisible(cell))].append(span)
    assert max(widths[True]) < 3
    assert min(widths[False]) > 180


@pytest.mark.ranks
@pytest.mark.parametrize("stride", [1, 2])
@pytest.mark.parametrize("loading", ["Full", "On Demand"])
def test_staggered_components_are_averaged_to_the_centres(tmp_path, stride, loading):
    faces, centres = np.arange(10.0), np.arange(9) + 0.5
    axes = {
        name: (name, faces if name[1] == "f" else centres)
        for name in ("xf", "xc", "yf", "yc", "zf", "zc")
    }
    u, v, w = (
        np.zeros((9, 9, 10)) + faces,
        np.zeros((9, 10, 9)) - faces[:, None],
        np.zeros((10, 9, 9)) + 0.1 * faces[:, None, None],
    )
    path = files.write(
        tmp_path / "f.nc", axes | {"u": ("zc yc xf", u), "v": ("zc yf xc", v), "w": ("zf yc xc", w)}
    )
    reader = read(path, Stride=[stride] * 3, Loading=loading, BlockSize=3)
    assert_allclose(
        ends(trace(reader, [1, 8, 2], MaximumTime=1)), [[1, 8, 2] * np.exp([1, -1, 0.1])], rtol=1e-5
    )
    if loading == "Full":
        data = grid(reader)
        assert_allclose(data["Vectors"], data["points"] * [1, -1, 0.1])


@pytest.mark.ranks
def test_wrf_and_roms_staggering_is_told_by_the_sizes(tmp_path):
    u, v = DATA[0, 0, :6, :8], DATA[0, 1, :7, :7]
    wrf = {
        "U": ("south_north west_east_stag", u),
        "V": ("south_north_stag west_east", v),
        "T": ("south_north west_east", u[:, 1:]),
    }
    vectors = grid(read(files.write(tmp_path / "wrf.nc", wrf), PointArrays=["Vectors"]))["Vectors"][
        0
    ]
    assert_allclose(vectors[..., 0], (u[:, 1:] + u[:, :-1]) / 2)
    assert_allclose(vectors[..., 1], (v[1:] + v[:-1]) / 2)

    u, v = u[:, :6], v[:5]
    roms = {"u": ("eta_rho xi_u", u), "v": ("eta_v xi_rho", v)}
    vectors = grid(read(files.write(tmp_path / "roms.nc", roms)))["Vectors"][0]
    rim = np.pad(u, [(0, 0), (1, 1)], "edge")
    assert_allclose(vectors[..., 0], (rim[:, 1:] + rim[:, :-1]) / 2)
    assert_allclose(vectors[1:-1, :, 1], (v[1:] + v[:-1]) / 2)


@pytest.mark.ranks
def test_nemo_staggering_is_told_by_the_coordinates(tmp_path):
    curvilinear(tmp_path / "run_grid_T.nc", tos=np.add)
    curvilinear(tmp_path / "run_grid_U.nc", shift=(0, 0.5), uo=lambda lon, lat: lon)
    curvilinear(tmp_path / "run_grid_V.nc", shift=(0.5, 0), vo=lambda lon, lat: lat)
    data = grid(read(tmp_path))
    assert sorted(data) == ["Vectors", "points", "tos"]
    assert_allclose(data["Vectors"][0, 1:, 1:], data["points"][0, 1:, 1:])
    own = grid(read(tmp_path, PointArrays=["uo"]))
    assert_allclose(own["uo"], own["points"][..., 0])


def on_globe(lon, lat):
    lon, lat = np.broadcast_arrays(np.radians(lon), np.radians(lat))
    return np.stack([np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), np.sin(lat)], -1)


@pytest.mark.ranks
def test_on_a_globe_points_and_vectors_are_cartesian(tmp_path, world):
    data = grid(
        read(
            files.globe(tmp_path / "f.nc", lambda x, y: (np.cos(np.radians(y)), 0)),
            SphericalCoordinates=1,
        )
    )
    assert_allclose(
        data["points"][0],
        on_globe(np.arange(0, 360, 5), np.arange(-85, 86, 5)[:, None]),
        atol=1e-12,
    )
    assert_allclose(data["Vectors"], np.cross([0, 0, 1], data["points"]), atol=1e-12)
    points = grid(
        read(world, PointArrays=["a"], Stride=[9, 9, 1], SphericalCoordinates=1, VerticalScale=6371)
    )["points"]
    assert_allclose(np.linalg.norm(points[:, 0, 0], axis=-1), 1 - np.arange(110, -1, -10) / 1000)


@pytest.mark.ranks
def test_the_basis_says_where_a_curvilinear_vector_points_on_a_globe(tmp_path):
    path = curvilinear(
        tmp_path / "f.nc", u=lambda lon, lat: 1 + 0 * lon, v=lambda lon, lat: 0 * lon
    )
    reader = read(path, SphericalCoordinates=1)
    data = grid(reader)
    along = np.gradient(data["points"], axis=2)
    assert_allclose(
        data["Vectors"], along / np.linalg.norm(along, axis=-1, keepdims=True), atol=0.02
    )
    reader.VectorBasis = "East North"
    assert_allclose(grid(reader)["Vectors"][..., 2], 0, atol=1e-12)


@pytest.mark.ranks
def test_tracers_take_seeds_and_lengths_on_the_globe(tmp_path):
    reader = read(files.globe(tmp_path / "f.nc", lambda x, y: (1, 0)), SphericalCoordinates=1)
    (line,) = lines(trace(reader, on_globe(350, 60), MaximumTime=15 * METRES_PER_DEGREE))
    assert_allclose(line.points[-1], on_globe(20, 60), atol=1e-9)
    assert_allclose(line.Vectors[-1], on_globe(110, 0), atol=1e-9)
    tracer = trace(
        reader,
        on_globe(0, 60),
        IntegrationStepUnit="Length",
        InitialStepLength=0.01,
        MaximumStreamlineLength=np.pi / 4,
    )
    assert_allclose(ends(tracer), [on_globe(90, 60)], atol=1e-9)


def test_a_widgets_seeds_off_the_globes_levels_start_nearest_its_surface(world, messages):
    reader = read(world, VectorComponents=["a", "b"], SphericalCoordinates=1, VerticalScale=6371)
    tracer = simple.SluiceStreamTracer(Input=reader, IntegrationDirection="FORWARD", MaximumSteps=1)
    up = on_globe(20, 30)
    assign(tracer.SeedType, Point1=0.7 * up, Point2=1.2 * up, Resolution=2)
    assert_allclose([line.points[0] for line in lines(tracer)], [up, 0.95 * up, up], atol=1e-6)
    assert "gave no line" not in messages()


@pytest.mark.ranks
@pytest.mark.parametrize("kind", ["uniform", "curvilinear"])
def test_ghost_levels_make_a_gradient_the_same_on_any_ranks(tmp_path, kind):
    if kind == "uniform":
        values = DATA[0, :, :9, :11].astype("f8")
        path = files.write(tmp_path / "f.nc", {"a": ("z y x", values)})
        expected = np.stack(np.gradient(values)[::-1], -1)
    else:
        path, expected = (
            curvilinear(tmp_path / "f.nc", a=np.add),
            np.broadcast_to([1, 1, 0], (1, 8, 10, 3)),
        )
    gradient = simple.Gradient(
        Input=read(path), ScalarArray=["POINTS", "a"], BoundaryMethod="Non-Smoothed"
    )
    cells = 0
    for part in pieces(gradient):
        extent, found = part.GetExtent(), arrays(part.GetPointData())
        own = found.get("vtkGhostType", np.zeros(part.GetNumberOfPoints())) == 0
        box = expected[
            extent[4] : extent[5] + 1, extent[2] : extent[3] + 1, extent[0] : extent[1] + 1
        ]
        assert_allclose(found["Gradient"][own], box.reshape(-1, 3)[own], atol=1e-9)
        cells += part.GetNumberOfCells() - np.count_nonzero(
            arrays(part.GetCellData()).get("vtkGhostType", 0)
        )
    assert cells == np.prod(np.maximum(1, np.subtract(expected.shape[:3], 1)))


def test_regions_of_one_shape_are_not_taken_for_one(tmp_path, messages):
    curvilinear(tmp_path / "a.nc", a=np.add)
    curvilinear(tmp_path / "same.nc", b=np.add)
    assert sorted(grid(read(tmp_path))) == ["a", "b", "points"]
    curvilinear(tmp_path / "there.nc", shift=(0, 3), c=np.add)
    assert pieces(read(tmp_path)) == []
    assert "there.nc: c is on another grid" in messages()


@pytest.mark.ranks
def test_bounds_cross_the_seam_of_a_closed_curvilinear_grid(tmp_path):
    lat, lon = np.meshgrid(
        np.arange(-40.0, 41, 10), (320 + np.arange(0, 360, 10.0)) % 360, indexing="ij"
    )
    variables = {
        "TLONG": ("j i", lon, LONGITUDE),
        "TLAT": ("j i", lat, LATITUDE),
        "a": ("j i", lon),
    }
    data = grid(read(files.write(tmp_path / "f.nc", variables), Bounds=[-80, 10, 0, 20, 0, -1]))
    assert_array_equal(data["points"][0, :, :, 0], [np.arange(-80, 11, 10)] * 3)
    assert_array_equal(data["a"], data["points"][..., 0] % 360)


@pytest.mark.ranks
def test_curvilinear_tiles_are_joined_by_their_positions(tmp_path):
    lon, lat = bent(*np.indices((8, 10)))
    for j, i in ((0, 0), (0, 5), (4, 0), (4, 5)):
        box = np.s_[j : j + 4, i : i + 5]
        variables = {
            "nav_lon": ("y x", lon[box], LONGITUDE),
            "nav_lat": ("y x", lat[box], LATITUDE),
            "a": ("z y x", [lon[box], lat[box]]),
        }
        files.write(
            tmp_path / f"restart_{i}{j}.nc",
            variables,
            attributes={"DOMAIN_position_first": np.int32([i + 1, j + 1])},
        )
    data = grid(read(tmp_path))
    assert_array_equal(data["a"], [lon, lat])
    assert_array_equal(data["points"][1, ..., :2], np.stack([lon, lat], -1))


def test_a_cut_also_chooses_the_coordinates(tmp_path):
    lon, lat = bent(*np.indices((8, 10)))
    variables = {
        "XLONG": ("Time y x", [lon, lon + 1]),
        "XLAT": ("Time y x", [lat, lat]),
        "a": ("Time y x", [lon, lon + 1]),
    }
    data = grid(read(files.write(tmp_path / "f.nc", variables), Indices=["Time=1"]))
    assert_array_equal([data["points"][0, ..., 0], data["a"][0]], [lon + 1] * 2)
