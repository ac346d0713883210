"""Where the points of a grid are: maps, poles, seams, tiles and explicit coordinates."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from paraview import simple

import files
import sluice
import sphere
from files import LATITUDE, LONGITUDE, METRES_PER_DEGREE, SPEED
from outputs import by_time, coordinates, ends, grid, lines, pieces, read, trace

RADIUS = 6_371_000
EAST_NORTH = ("eastward_wind", "northward_wind")


def mapped(path, x, y, mapping, units="m", wind=(1.0, 0.0), names=EAST_NORTH, named="crs"):
    """An even wind, on a grid with no longitudes and latitudes."""
    variables = {"x": ("x", x, {"units": units}), "y": ("y", y, {"units": units})}
    variables["crs"] = ("", 0, mapping)
    for name, speed, standard in zip("uv", wind, names, strict=True):
        attributes = SPEED | {"standard_name": standard, "grid_mapping": named}
        variables[name] = ("y x", np.full((len(y), len(x)), speed), attributes)
    return files.write(path, variables)


def polar(lon, lat):
    r = RADIUS * (1 + np.sin(np.pi / 3)) * np.tan(np.pi / 4 - lat / 2)
    return r * np.sin(lon), -r * np.cos(lon)


def lambert(lon, lat, cone=np.sin(np.pi / 4)):  # noqa: B008
    def radius(at):
        return RADIUS * (np.tan(3 * np.pi / 8) / np.tan(np.pi / 4 + at / 2)) ** cone

    return radius(lat) * np.sin(cone * lon), RADIUS - radius(lat) * np.cos(cone * lon)


def equal_area(lon, lat):
    r = 2 * RADIUS * np.sin(np.pi / 4 - lat / 2)
    return r * np.sin(lon), -r * np.cos(lon)


def transverse(lon, lat):
    x, y = np.arctanh(np.cos(lat) * np.sin(lon)), np.arctan2(np.tan(lat), np.cos(lon))
    return 0.9996 * RADIUS * x + 5e5, 0.9996 * RADIUS * y


MERCATOR_WKT = (
    'PROJCS["m",GEOGCS["g",DATUM["d",SPHEROID["s",6371000,0]],PRIMEM["Greenwich",0],'
    'UNIT["degree",0.0174532925199433]],PROJECTION["Mercator_1SP"],'
    'PARAMETER["central_meridian",10],PARAMETER["scale_factor",1],UNIT["metre",1]]'
)
# The formulas of Snyder (1987), from radians east of 10 degrees east.
MAPS = {
    "polar_stereographic": (
        polar,
        {
            "straight_vertical_longitude_from_pole": 10.0,
            "latitude_of_projection_origin": 90.0,
            "standard_parallel": 60.0,
        },
    ),
    "lambert_conformal_conic": (
        lambert,
        {
            "longitude_of_central_meridian": 10.0,
            "latitude_of_projection_origin": 45.0,
            "standard_parallel": 45.0,
        },
    ),
    "lambert_azimuthal_equal_area": (
        equal_area,
        {"longitude_of_projection_origin": 10.0, "latitude_of_projection_origin": 90.0},
    ),
    "transverse_mercator": (
        transverse,
        {
            "longitude_of_central_meridian": 10.0,
            "scale_factor_at_central_meridian": 0.9996,
            "false_easting": 500.0,
        },
    ),
    "sinusoidal": (
        lambda lon, lat: (RADIUS * lon * np.cos(lat), RADIUS * lat),
        {"longitude_of_projection_origin": 10.0},
    ),
    "": (
        lambda lon, lat: (RADIUS * lon, RADIUS * np.arctanh(np.sin(lat))),
        {"crs_wkt": MERCATOR_WKT},
    ),
}


@pytest.mark.parametrize("name", MAPS)
def test_an_east_wind_on_a_map_follows_its_parallel_at_its_true_speed(tmp_path, name):
    project, attributes = MAPS[name]
    start, end = (np.divide(project(*np.radians([lon, 55])), 1000) for lon in (20, 24))
    x, y = (start[a] + np.arange(-600, 601, 20.0) for a in (0, 1))
    mapping = attributes | {"grid_mapping_name": name}
    reader = read(mapped(tmp_path / "f.nc", x, y, mapping, "km", named="crs: x y"))
    duration = 4 * METRES_PER_DEGREE * np.cos(np.radians(55))
    (line,) = lines(trace(reader, [*start, 0], MaximumTime=duration, ComputeVorticity=1))
    assert_allclose(line.points[-1, :2], end, atol=0.02)
    if name not in ("sinusoidal", "lambert_azimuthal_equal_area"):
        assert_allclose(np.linalg.norm(line.Vectors, axis=1), 1, rtol=1e-4)
        assert_allclose(line.Vorticity[:, 2], np.tan(np.radians(55)) / RADIUS, rtol=0.02)
    reader.SphericalCoordinates = 1
    assert_allclose(sphere.angles(grid(reader)["points"][0, 30, 30]), [30, 55], atol=1e-7)


def test_distances_on_a_map_are_those_of_its_ellipsoid(tmp_path):
    mapping = MAPS["transverse_mercator"][1] | {
        "grid_mapping_name": "transverse_mercator",
        "false_easting": 5e5,
        "semi_major_axis": 6378137.0,
        "inverse_flattening": 298.257223563,
    }
    x, y = 5e5 + np.arange(-50, 51, 10.0), 1e6 + np.arange(0, 2001, 10.0)
    reader = read(mapped(tmp_path / "f.nc", x, y, mapping, wind=(0.0, 1.0)))
    end = ends(trace(reader, [5e5, 1e6, 0], MaximumTime=1000))
    assert_allclose(end, [[5e5, 1e6 + 999.6, 0]], rtol=0, atol=1e-3)


def test_a_map_that_is_not_understood_reads_and_is_not_traced(tmp_path, messages):
    axis = np.arange(5.0)
    mapping = {"grid_mapping_name": "home_made"}
    reader = read(mapped(tmp_path / "f.nc", axis, axis, mapping, names=("x_wind", "y_wind")))
    assert lines(trace(reader, [1, 1, 0])) == []
    assert 'the grid mapping crs is "home_made"' in messages()
    assert_allclose(ends(trace(reader, [1, 1, 0], MaximumTime=2, MapFactor=0)), [[3, 1, 0]])


@pytest.mark.ranks
def test_a_rotated_pole_is_told_by_its_grid_mapping(tmp_path):
    mapping = {
        "grid_mapping_name": "rotated_latitude_longitude",
        "grid_north_pole_latitude": 40.0,
        "grid_north_pole_longitude": -170.0,
    }
    axis = np.arange(-20, 20.1, 0.5)
    reader = read(mapped(tmp_path / "f.nc", axis, axis, mapping, "degrees"))
    # The rotated axes: its origin is at 10 degrees east, 50 north.
    frame = [sphere.up(10, 50), sphere.up(100, 0), sphere.up(-170, 40)]
    duration = 20 * METRES_PER_DEGREE * np.cos(np.radians(50))
    end = ends(trace(reader, [0, 0, 0], MaximumTime=duration))[0, :2]
    assert_allclose(end, sphere.angles(np.dot(frame, sphere.up(30, 50))), atol=1e-3)
    reader.SphericalCoordinates = 1
    expected = sphere.up(axis, axis[:, None]) @ np.array(frame)
    assert_allclose(grid(reader)["points"][0], expected, atol=1e-9)


def test_another_planet_has_its_own_radius(tmp_path):
    variables = {
        "x": ("x", np.arange(0, 360, 10.0), {"units": "degreeE"}),
        "y": ("y", np.arange(-80, 81, 10.0), {"units": "degreeN"}),
        "crs": ("", 0, {"grid_mapping_name": "latitude_longitude", "earth_radius": 3389500.0}),
        "u": ("y x", np.ones((17, 36)), SPEED | {"grid_mapping": "crs"}),
        "v": ("y x", np.zeros((17, 36)), SPEED | {"grid_mapping": "crs"}),
    }
    reader = read(files.write(tmp_path / "f.nc", variables))
    end = ends(trace(reader, [0, 60, 0], MaximumTime=3389500 * np.pi / 4))
    assert_allclose(end, [[90, 60, 0]], atol=1e-6)


LAT, LON = np.meshgrid(np.arange(60.0, 86, 5), np.arange(20.0, 70, 5), indexing="ij")


@pytest.mark.parametrize("bend", [0, 1])
@pytest.mark.parametrize("apart", [False, True])
def test_true_places_outrank_nominal_axes_that_differ_from_them(tmp_path, bend, apart):
    lon = LON + bend * np.maximum(0, LAT - 65)
    axes = {"xh": ("xh", LON[0], LONGITUDE), "yh": ("yh", LAT[:, 0], LATITUDE)}
    places = {"geolon": ("yh xh", lon, LONGITUDE), "geolat": ("yh xh", LAT, LATITUDE)}
    tos = {"tos": ("yh xh", lon, {} if apart else {"coordinates": "geolon geolat"})}
    files.write(tmp_path / "ocean.nc", axes | tos | ({} if apart else places))
    files.write(tmp_path / "static.nc", axes | places)
    reader = read(tmp_path)
    assert_allclose(grid(reader)["points"][0, ..., 0], lon)
    assert pieces(reader)[0].IsA("vtkStructuredGrid" if bend else "vtkImageData")


def columns(path, lon, lat):
    places = {"lon": ("j i", lon, LONGITUDE), "lat": ("j i", lat, LATITUDE)}
    return files.write(path, places | {"a": ("j i", LON)})


@pytest.mark.ranks
@pytest.mark.parametrize(("west", "seam"), [(170, 180), (-20, 0)])
def test_a_region_across_the_seam_of_its_longitudes_is_one_piece(tmp_path, west, seam):
    lon = west + LON - 20 + (LAT - 60) / 10
    reader = read(columns(tmp_path / "f.nc", (lon + seam) % 360 - seam, LAT))
    assert_allclose(grid(reader)["points"][0, ..., 0], lon)
    assert not any(part.HasAnyBlankCells() for part in pieces(reader))


@pytest.mark.ranks
@pytest.mark.parametrize("block", [np.s_[2:5, 3:7], np.s_[0, 9]])
@pytest.mark.parametrize("mark", [-1, 0])
def test_columns_with_placeholders_for_places_are_hidden(tmp_path, mark, block):
    lon, lat = LON.copy(), LAT.copy()
    lon[block] = lat[block] = mark
    bad = lon == mark
    hidden = bad[1:, 1:] | bad[1:, :-1] | bad[:-1, 1:] | bad[:-1, :-1]
    for part in pieces(read(columns(tmp_path / "f.nc", lon, lat))):
        i, last_i, j, last_j = part.GetExtent()[:4]
        visible = [bool(part.IsCellVisible(cell)) for cell in range(part.GetNumberOfCells())]
        assert visible == (~hidden[j:last_j, i:last_i]).ravel().tolist()
        assert coordinates(part)[..., 0].min() >= 20


def test_a_true_column_at_0_degrees_stays(tmp_path):
    parts = pieces(read(columns(tmp_path / "f.nc", LON - 40, LAT - 70)))
    assert not any(part.HasAnyBlankCells() for part in parts)


@pytest.mark.ranks
@pytest.mark.parametrize(
    "properties", [{}, {"Stride": [5, 1, 1], "Bounds": [100, 260, 0, -1, 0, -1]}]
)
def test_a_globe_that_starts_elsewhere_in_each_file_is_one_series(tmp_path, properties):
    for day, lon in enumerate((np.arange(-180, 180, 10.0), np.arange(350, -1, -10.0))):
        variables = {
            "time": ("time", [day], {"units": "days since 2000-01-01"}),
            "lon": ("lon", lon, LONGITUDE),
            "lat": ("lat", [0.0, 10], LATITUDE),
            "a": ("time lat lon", np.broadcast_to(lon % 360 + day, (1, 2, 36))),
        }
        files.write(tmp_path / f"{day}.nc", variables)
    reader = read(tmp_path, **properties)
    for day in (0, 1):
        data = grid(reader, day)
        assert_array_equal(data["a"], data["points"][..., 0] % 360 + day)


@pytest.mark.ranks
@pytest.mark.parametrize("model", ["UCLA", "CROCO"])
def test_roms_tiles_are_joined_by_their_partition(tmp_path, model):
    u = np.random.default_rng(0).normal(size=(6, 9))
    for rank, (row, column) in enumerate(np.ndindex(2, 3)):
        (j, end_j), (i, end_i) = [(0, 4), (4, 6)][row], [(0, 4), (4, 7), (7, 10)][column]
        variables = {
            "temp": ("eta_rho xi_rho", (LON + LAT / 100)[j:end_j, i:end_i]),
            "u": ("eta_rho xi_u", u[j:end_j, max(0, i - 1) : end_i - 1]),
        }
        partition = [rank, 6, i + 1, j + 1] if model == "UCLA" else [column, row, 3, 2]
        attributes = {"partition": np.int32(partition)}
        files.write(tmp_path / f"his.{rank}.nc", variables, attributes=attributes)
    assert_array_equal(grid(read(tmp_path))["temp"][0], LON + LAT / 100)
    assert_array_equal(grid(read(tmp_path, PointArrays=["u"]))["u"][0], u)


def annulus(path):
    z, angle, r = np.meshgrid(
        np.arange(4.0), np.linspace(0, np.pi, 13), np.linspace(1, 2, 5), indexing="ij"
    )
    x, y = r * np.cos(angle), r * np.sin(angle)
    named = {"coordinates": "x y z"}
    variables = {name: ("k j i", each) for name, each in zip("xyz", (x, y, z), strict=True)}
    flow = {"u": ("k j i", -y, named), "v": ("k j i", x, named), "w": ("k j i", 0 * x + 1, named)}
    return files.write(path, variables | flow), np.stack([x, y, z], -1)


@pytest.mark.ranks
@pytest.mark.parametrize("loading", ["Full", "On Demand"])
def test_coordinate_arrays_make_a_structured_grid(tmp_path, loading):
    path, points = annulus(tmp_path / "f.nc")
    reader = read(path, Loading=loading)
    end = ends(trace(reader, [1.5 * np.cos(0.3), 1.5 * np.sin(0.3), 0.5], **by_time(0.01, 2)))
    assert_allclose(end, [[1.5 * np.cos(2.3), 1.5 * np.sin(2.3), 2.5]], atol=1e-6)
    assert_allclose(reader.GetDataInformation().GetBounds(), [-2, 2, 0, 2, 0, 3], atol=1e-9)
    if loading == "Full":
        assert_array_equal(grid(reader)["points"], points)


@pytest.mark.parametrize("name", ["f.h5", "f.nc"])
def test_a_structured_grid_that_was_saved_reads_back(tmp_path, name):
    path, points = annulus(tmp_path / "in.nc")
    moved = simple.Calculator(Input=read(path), CoordinateResults=1, Function="2 * coords")
    sluice.save_series(moved, tmp_path / name)
    assert_allclose(grid(read(tmp_path / name))["points"], 2 * points, atol=1e-6)


def test_a_cartesian_roms_grid_is_in_metres_and_keeps_particles_on_their_level(tmp_path, messages):
    variables = {
        "s_rho": ("s_rho", [-0.75, -0.25]),
        "x_rho": ("eta_rho xi_rho", 100 * LON, {"units": "meter"}),
        "y_rho": ("eta_rho xi_rho", 100 * LAT, {"units": "meter"}),
        "w": ("s_rho eta_rho xi_rho", np.ones((2, 6, 10)), SPEED | {"coordinates": "x_rho y_rho"}),
        "u": ("s_rho eta_rho xi_u", np.ones((2, 6, 9)), SPEED),
        "v": ("s_rho eta_v xi_rho", np.zeros((2, 5, 10)), SPEED),
    }
    reader = read(files.write(tmp_path / "f.nc", variables))
    assert_allclose(ends(trace(reader, [3000, 7000, -0.5], MaximumTime=900)), [[3900, 7000, -0.5]])
    assert "Particles keep their level" in messages()


def test_lines_on_levels_that_follow_the_terrain_are_warned_of(tmp_path, messages):
    hybrid = {"units": "hPa", "formula_terms": "ap: ap b: b ps: ps"}
    variables = {"lev": ("lev", [500.0, 800], hybrid)}
    variables |= {name: ("lev y x", np.ones((2, 5, 5)), SPEED) for name in "uv"}
    assert len(lines(trace(read(files.write(tmp_path / "f.nc", variables)), [1, 1, -600]))) == 1
    assert "The levels of lev follow the terrain" in messages()
