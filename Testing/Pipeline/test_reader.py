"""What the reader puts out for one file."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import files
from files import LATITUDE, LONGITUDE
from outputs import RANKS, arrays, ends, grid, pieces, read, trace

VALUES = np.random.default_rng(0).normal(size=(2, 4, 5, 7)).astype("f4")
FORMS = ["NETCDF3_CLASSIC", "NETCDF3_64BIT_OFFSET", "NETCDF3_64BIT_DATA", "NETCDF4"]


def ocean(path, form="NETCDF4", **storage):
    variables = {
        "time": ("time", [10.0, 20], {"units": "days since 2000-01-01"}),
        "depth": ("depth", [5.0, 25, 190, 2624], {"units": "m", "positive": "down"}),
        "lat": ("lat", np.linspace(20, -20, 5), LATITUDE),
        "lon": ("lon", np.arange(7.0), LONGITUDE),
        "uo": ("time depth lat lon", VALUES),
        "vo": ("time depth lat lon", 2 * VALUES),
        "ssh": ("time lat lon", VALUES[:, 0]),
    }
    return files.write(path, variables, form, unlimited=["time"], **storage)


@pytest.mark.ranks
@pytest.mark.parametrize(
    ("form", "storage"),
    [*((form, {}) for form in FORMS), ("NETCDF4", {"zlib": True, "chunksizes": (2, 3, 2, 4)})],
)
def test_stretched_depths_lie_below_zero_and_axes_ascend(tmp_path, form, storage):
    reader = read(ocean(tmp_path / "f.nc", form, **storage))
    assert list(reader.TimestepValues) == [10, 20]
    data = grid(reader, 20)
    assert sorted(data) == ["Vectors", "points", "uo", "vo"]
    assert_array_equal(data["points"][:, 0, 0, 2], [-2624, -190, -25, -5])
    assert_array_equal(data["points"][0, :, 0, 1], [-20, -10, 0, 10, 20])
    expected = VALUES[1, ::-1, ::-1]
    assert_array_equal(data["uo"], expected)
    assert_array_equal(data["Vectors"], np.stack([expected, 2 * expected, 0 * expected], -1))


def test_the_selection_chooses_the_grid_and_its_type(tmp_path):
    reader = read(ocean(tmp_path / "f.nc"))
    assert pieces(reader)[0].IsA("vtkRectilinearGrid")
    reader.PointArrays = ["ssh"]
    assert pieces(reader)[0].IsA("vtkImageData")
    assert_array_equal(grid(reader)["ssh"], VALUES[:1, 0, ::-1])


@pytest.mark.ranks
def test_more_ranks_than_cells(tmp_path):
    path = files.write(tmp_path / "f.nc", {"a": ("y x", [[1.0, 2], [3, 4]])})
    assert_array_equal(grid(read(path))["a"], [[[1, 2], [3, 4]]])


@pytest.mark.parametrize(
    ("stored", "attributes", "expected"),
    [
        (
            np.int16([1, 2, -999, 4]),
            {"_FillValue": -999, "scale_factor": 0.5, "add_offset": 10.0},
            [10.5, 11, np.nan, 12],
        ),
        (
            np.float32([1, 1e20, 3, -5]),
            {"missing_value": np.float32([1e20, -5])},
            [1, np.nan, 3, np.nan],
        ),
        (np.float32([1, 1e20, 3, 4]), {"missing_value": 1e20}, [1, np.nan, 3, 4]),
        (np.float32([1, 9.96921e36, np.nan, 4]), {}, [1, np.nan, np.nan, 4]),
        (np.float64([-1, 0, 5, 6]), {"valid_range": [0.0, 5]}, [np.nan, 0, 5, np.nan]),
        (np.int32([-1, 0, 5, 2**24 + 1]), {"valid_min": np.int32(0)}, [np.nan, 0, 5, 2**24 + 1]),
        (
            np.int16([0, 10, 20, 30]),
            {"scale_factor": np.float32(0.1), "valid_range": np.float32([1, 2])},
            [np.nan, 1, 2, np.nan],
        ),
        (np.int8([1, -56, -1, 0]), {"_Unsigned": "true", "_FillValue": -1}, [1, 200, np.nan, 0]),
    ],
)
def test_values_are_unpacked_and_invalid_ones_are_nan(tmp_path, stored, attributes, expected):
    path = files.write(tmp_path / "f.nc", {"a": ("y x", stored.reshape(2, 2), attributes)})
    assert_allclose(grid(read(path))["a"].ravel(), expected, rtol=1e-7)


@pytest.mark.parametrize(
    "names",
    [
        "u v w",
        "U V W",
        "UVEL VVEL WVEL",
        "vx vy vz",
        "B_x B_y B_z",
        "water_u water_v water_w",
        "u10 v10 w10",
    ],
)
def test_the_vector_is_found_by_usual_names(tmp_path, names):
    variables = {
        name: ("z y x", np.full((2, 2, 2), i + 1.0)) for i, name in enumerate(["t", *names.split()])
    }
    assert_array_equal(
        grid(read(files.write(tmp_path / "f.nc", variables)))["Vectors"][0, 0, 0], [2, 3, 4]
    )


@pytest.mark.parametrize("names", ["dx dy", "mask_u mask_v", "MAPFAC_U MAPFAC_V", "x y"])
def test_pairs_that_describe_the_grid_are_no_vector(tmp_path, names):
    variables = {name: ("j i", np.ones((2, 2))) for name in names.split()}
    assert "Vectors" not in grid(read(files.write(tmp_path / "f.nc", variables)))


def test_the_vector_is_found_by_standard_names(tmp_path):
    ones = np.ones((2, 2))
    variables = {
        "a": ("y x", ones, {"standard_name": "northward_wind"}),
        "b": ("y x", 2 * ones, {"standard_name": "eastward_wind"}),
    }
    assert_array_equal(
        grid(read(files.write(tmp_path / "f.nc", variables)))["Vectors"][0, 0, 0], [2, 1, 0]
    )


@pytest.mark.ranks
def test_auto_goes_on_demand_when_a_step_exceeds_the_budgets(abc, messages):
    assert RANKS < 6
    reader = read(abc, MemoryBudget=1)
    (outline,) = pieces(reader)
    assert "Loading on demand" in messages()
    assert outline.GetNumberOfPoints() == 8
    assert sorted(reader.PointData.keys()) == ["Vectors", "u", "v", "w"]
    assert_allclose(outline.GetBounds(), [0, 2 * np.pi] * 3)
    assert_array_equal(ends(trace(reader, [3, 3, 3])), ends(trace(read(abc), [3, 3, 3])))


def test_full_loading_over_the_budget_is_refused(abc, messages):
    assert pieces(read(abc, MemoryBudget=1, Loading="Full")) == []
    assert "raise MemoryBudget" in messages()


@pytest.mark.ranks
@pytest.mark.parametrize(
    ("content", "words"),
    [
        (None, "No such file"),
        (b"", "It is empty"),
        (b"lat,lon\n1,2\n", "not a NetCDF"),
        (b"CDF\x01\0\0", "damaged"),
        (b"\x1f\x8b....", "unpack it"),
    ],
)
def test_a_bad_file_gets_an_error_that_names_it(tmp_path, messages, content, words):
    path = tmp_path / "bad.nc"
    if content is not None:
        path.write_bytes(content)
    assert pieces(trace(read(path), [0, 0, 0])) == []
    text = messages()
    assert str(path) in text
    assert words in text


@pytest.mark.parametrize(
    "choice", [{"PointArrays": ["salt"]}, {"VectorComponents": ["uo", "salt"]}]
)
def test_an_unknown_variable_gets_the_list_of_those_there_are(tmp_path, messages, choice):
    assert pieces(read(ocean(tmp_path / "f.nc"), **choice)) == []
    assert "uo, vo" in messages().split('no gridded variable "salt". Choose from:')[1]


@pytest.mark.skipif(RANKS > 1, reason="it asks for pieces on one rank")
@pytest.mark.parametrize("shape", [(6, 9, 11), (1, 9, 11)])
def test_ghost_levels_are_marked_as_vtk_marks_them(tmp_path, shape):
    reader = read(files.write(tmp_path / "a.nc", {"T": ("z y x", np.zeros(shape))}))
    algorithm = reader.GetClientSideObject()
    for piece in range(5):
        algorithm.UpdatePiece(piece, 5, 0)
        own = algorithm.GetOutputDataObject(0).GetExtent()
        algorithm.UpdatePiece(piece, 5, 2)
        found = algorithm.GetOutputDataObject(0)
        expected = found.NewInstance()
        expected.SetExtent(found.GetExtent())
        expected.GenerateGhostArray(list(own))
        for place in (0, 1):
            np.testing.assert_array_equal(
                *(arrays(data.GetAttributes(place))["vtkGhostType"] for data in (found, expected))
            )
