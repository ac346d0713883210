"""Invalid values stay invalid behind the readers and filters that would make them numbers."""

import numpy as np
import pytest
from paraview import simple

import files
import sluice
from outputs import INVALID, arrays, follow, grid, lines, pieces, read, trace

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")
VALUES = files.waves(3, land=True)


@pytest.fixture
def sea(tmp_path):
    return read(files.series(tmp_path / "a.nc", VALUES, range(3)))


def mean_of(source, name):
    return grid(simple.SluiceTemporalStatistics(Input=source))[f"{name}_average"]


@pytest.mark.parametrize(
    ("function", "expected"),
    [
        ("T+273.15", VALUES + 273.15),
        ('max(0, "T")', np.maximum(0, VALUES)),
        ("if(T>0.5, 1, 2)", np.where(VALUES > 0.5, 1, 2) + 0 * VALUES),
        ("if(coordsX<999, T, 1)", VALUES),
        ("if(coordsX<999, 1, T)", np.ones_like(VALUES)),
        ("if(T==T, T, 5)", np.nan_to_num(VALUES, nan=5)),
        ("7", np.full_like(VALUES, 7)),
    ],
)
def test_a_calculator_s_result_is_invalid_where_what_it_uses_is(sea, tmp_path, function, expected):
    result = simple.Calculator(Input=sea, Function=function)
    result.UpdatePipeline()
    np.testing.assert_allclose(mean_of(result, "Result")[::-1, ::-1], expected.mean(0), atol=1e-4)
    sluice.save_series(result, tmp_path / "b.nc")
    np.testing.assert_allclose(files.stored(tmp_path / "b.nc", "Result"), expected, atol=1e-4)


def test_a_calculator_s_result_is_invalid_where_any_component_of_its_vector_is(tmp_path):
    axis = np.arange(10.0)
    path = files.unsteady(
        tmp_path / "f.nc", lambda t, x, y: (3, np.where(x > 6, np.nan, 4)), [0, 9], axis, axis
    )
    speed = simple.Calculator(Input=read(path), Function="mag(Vectors)")
    np.testing.assert_array_equal(mean_of(speed, "Result").squeeze()[0], [5] * 7 + [np.nan] * 3)


def test_the_calculator_itself_is_left_as_it_was(sea):
    result = simple.Calculator(Input=sea, Function="T+273.15")
    twice = simple.Calculator(Input=result, Function="2*Result", ResultArrayName="twice")
    np.testing.assert_array_equal(
        np.isnan(mean_of(twice, "twice"))[::-1, ::-1], np.isnan(VALUES[0])
    )
    assert grid(result, 1)["Result"].min() == 0


def test_an_integer_result_is_refused(sea, messages):
    result = simple.Calculator(Input=sea, Function="T", ResultArrayType="Int")
    assert not pieces(simple.SluiceTemporalStatistics(Input=result))
    assert "ResultArrayType" in messages()


@pytest.mark.ranks
def test_a_calculator_makes_no_false_coast(sea):
    def measures(source, name, level):
        by = {"Input": source, "ContourBy": ["POINTS", name], "Isosurfaces": [level]}
        surface, boxes = simple.SluiceContour(**by), simple.SluiceFractalDimension(**by)
        surface.UpdatePipeline(1)
        boxes.UpdatePipeline(1)
        table = boxes.GetClientSideObject().GetOutputDataObject(0)
        return surface.GetDataInformation().GetNumberOfCells(), arrays(table.GetRowData())[
            "Boxes_1"
        ]

    kelvin = simple.Calculator(Input=sea, Function="T+256")
    kelvin.UpdatePipeline(1)
    assert measures(kelvin, "Result", 256.5) == measures(sea, "T", 0.5)
    assert min(arrays(piece.GetPointData())["Result"].min() for piece in pieces(kelvin, 1)) == 0


@pytest.mark.ranks
def test_lines_behind_a_calculator_end_at_the_coast(tmp_path):
    axis = np.arange(10.0)
    path = files.unsteady(
        tmp_path / "f.nc", lambda t, x, y: (np.where(x > 6, np.nan, 1), 0), [0, 9], axis, axis
    )
    fast = simple.Calculator(Input=read(path), Function="2*Vectors")
    for tracer in (trace(fast, [1, 4, 0]), follow(fast, [1, 4, 0])):
        (line,) = lines(tracer)
        assert (line.reason, line.points[-1, 0]) == (INVALID, pytest.approx(6, abs=0.05))


@pytest.mark.parametrize(
    ("kind", "attributes", "mark"),
    [
        ("f4", {"_FillValue": 1e20}, 1e20),
        ("f8", {"missing_value": -999.0}, -999),
        ("i2", {"_FillValue": -99}, -99),
        ("i2", {"_FillValue": -99, "scale_factor": 0.1, "add_offset": 7.0}, -99),
        ("f4", {"valid_max": 50.0}, 51),
    ],
)
def test_fill_values_that_paraview_s_netcdf_reader_leaves_are_skipped(
    tmp_path, kind, attributes, mark
):
    values = np.array([2, 4, 9], kind)[:, None, None] * np.ones((3, 4), kind)
    values[2, :, :2] = values[:, 0, 0] = mark
    time = ("time", [0.0, 1, 2], {"units": "days since 2000-01-01"})
    path = files.write(tmp_path / "a.nc", {"time": time, "T": ("time y x", values, attributes)})
    stock = simple.NetCDFReader(FileName=[str(path)], Dimensions="(y, x)")
    expected = np.nanmean(files.stored(path, "T"), axis=0)
    assert np.isnan(expected).sum() == 1
    np.testing.assert_allclose(mean_of(stock, "T")[0], expected, rtol=1e-6)


def test_points_that_a_probe_finds_outside_are_no_zeros(tmp_path):
    source = read(files.series(tmp_path / "a.nc", [1.0, 2, 6], range(3)))
    wider = simple.ResampleToImage(Input=source, UseInputBounds=0, SamplingDimensions=[4, 2, 1])
    wider.SamplingBounds = [5, 95, -10, 10, 0, 0]
    np.testing.assert_allclose(mean_of(wider, "T")[0], [[3, 3, np.nan, np.nan]] * 2)


@pytest.mark.skipif(not files.CORPUS.exists(), reason="the corpus is absent")
def test_a_real_sea_surface_in_kelvin_has_no_land_in_its_mean():
    paths = sorted((files.CORPUS / "nemo_sst").glob("*.nc"))
    kelvin = simple.Calculator(Input=read(*paths), Function="tos+273.15")
    expected = np.nanmean([files.stored(path, "tos") for path in paths]) + 273.15
    assert np.nanmean(mean_of(kelvin, "Result")) == pytest.approx(expected, abs=0.01)
    assert expected == pytest.approx(287.3, abs=0.05)
