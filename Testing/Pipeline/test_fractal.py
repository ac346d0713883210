"""SluiceFractalDimension."""

import numpy as np
import pytest
from paraview import simple
from vtkmodules.vtkFiltersAMR import vtkAMRGaussianPulseSource
from vtkmodules.vtkIOXML import vtkXMLUniformGridAMRWriter

import files
import shapes
import sluice
from outputs import arrays, assign, read

pytestmark = pytest.mark.ranks


def table(source, name="f", **properties):
    result = simple.SluiceFractalDimension(Input=source, ContourBy=["POINTS", name], **properties)
    result.UpdatePipeline()
    columns = arrays(result.GetClientSideObject().GetOutput().GetRowData())
    counts = np.transpose([values for key, values in columns.items() if key.startswith("Boxes_")])
    return result, columns, counts


@pytest.mark.parametrize("shape", shapes.known())
def test_known_shapes_have_their_dimensions(tmp_path, shape):
    values, dimension = shapes.known()[shape]
    path = files.write(tmp_path / "f.nc", {"f": ("z y x", values)})
    _, columns, (counts,) = table(read(path), Isosurfaces=[0])
    assert list(counts) == shapes.box_counts(values, 0, len(counts))
    assert abs(columns["Dimension"][0] - dimension) < 0.1
    assert columns["RSquared"][0] > 0.99


def test_regions_leave_out_invalid_cells_and_are_counted_on_demand(tmp_path):
    values = shapes.known()["noise"][0][:, :, :65]
    values[10:30, 5:] = np.nan
    source = read(files.write(tmp_path / "f.nc", {"f": ("z y x", values)}))
    assign(source, Loading="On Demand", MemoryBudget=1)
    result, columns, counts = table(source, Isosurfaces=[0, 2], Regions=[2, 1, 1])
    assert list(columns["Isovalue"]) == [0, 0, 2, 2]
    assert list(columns["Region"][:, 0]) == [0, 1, 0, 1]
    halves = values[..., :33], values[..., 32:]
    assert counts.tolist() == [shapes.box_counts(h, v, 4) for v in (0, 2) for h in halves]
    assert sluice.report(result)["source_bytes"] >= values.nbytes


def test_what_has_no_boxes_is_refused(messages):
    wavelet = simple.Wavelet()
    refusals = {
        "Resample To Image": (simple.Tetrahedralize(Input=wavelet), "RTData", [1, 1, 1]),
        'no point array "g"': (wavelet, "g", [1, 1, 1]),
        "no more than cells": (wavelet, "RTData", [1, 21, 1]),
    }
    for message, (source, name, regions) in refusals.items():
        assert not table(source, name, Isosurfaces=[150], Regions=regions)[1]
        assert message in messages()


def test_amr_of_which_the_reader_loads_one_level_is_refused(tmp_path, messages):
    pulse, writer = vtkAMRGaussianPulseSource(), vtkXMLUniformGridAMRWriter()
    pulse.Update()
    writer.SetInputData(pulse.GetOutput())
    writer.SetFileName(str(tmp_path / "a.vthb"))
    writer.SetDataModeToBinary()
    writer.Write()
    source = simple.XMLUniformGridAMRReader(FileName=[str(tmp_path / "a.vthb")])
    source.DefaultNumberOfLevels = 1
    result = simple.SluiceFractalDimension(Input=source, Isosurfaces=[5e-5])
    result.ContourBy = ["CELLS", "Gaussian-Pulse"]
    result.UpdatePipeline()
    assert "loads only 1 of 2 levels" in messages()
    source.DefaultNumberOfLevels = 0
    result.UpdatePipeline()
    assert result.GetDataInformation().GetNumberOfRows() == 1
