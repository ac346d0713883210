"""Takes the statistics of a series in pvbatch, or writes an isosurface of each step."""

import json
import sys
import time
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
from paraview import simple
from vtkmodules.util.numpy_support import vtk_to_numpy
from vtkmodules.vtkIOXML import vtkXMLGenericDataObjectReader

import sluice

exchange = Path(sys.argv[1])
spec = json.loads(exchange.read_text())
output, size = spec.get("output"), spec.get("size", 0)
if spec.get("warm"):
    # A virtual machine may take seconds to get back the pages that it gave to its host.
    np.ones(1 << 27)
start = time.perf_counter()
result = {}
if spec.get("stock"):
    names = sorted(map(str, Path(spec["folder"]).iterdir()))
    reader = simple.NetCDFReader(FileName=names, SphericalCoordinates=0)
    reader.Dimensions = "(depth, lat, lon)"
    surface = simple.Contour(Input=reader, ContourBy=["POINTS", "SALT"], Isosurfaces=[35.5])
    simple.SaveData(output, surface, WriteTimeSteps=1, DataMode="Binary", CompressorType="None")
elif spec["job"] == "contour":
    reader = simple.SluiceReader(FileNames=[spec["folder"]])
    array, value = spec.get("contour", ("SALT", 35.5))
    surface = simple.SluiceContour(Input=reader, ContourBy=["POINTS", array], Isosurfaces=[value])
    result = sluice.save_series(surface, output, size)
elif spec["job"] == "copy":
    result = sluice.save_series(simple.SluiceReader(FileNames=[spec["folder"]]), output, size)
else:
    reader = simple.SluiceReader(FileNames=[spec["folder"]])
    statistics = simple.SluiceTemporalStatistics(Input=reader, CompartmentSize=size)
    statistics.UpdatePipeline()
    result = sluice.report(statistics)
result["elapsed"] = time.perf_counter() - start
if spec["job"] == "statistics":
    if output:
        sluice.save_series(statistics, output)
        result["written"] = time.perf_counter() - start
elif spec["job"] == "contour":
    first = vtkXMLGenericDataObjectReader()
    listed = next(ElementTree.parse(output).iter("DataSet"))
    first.SetFileName(str(Path(output).parent / listed.attrib["file"]))
    first.Update()
    points = vtk_to_numpy(first.GetOutput().GetPoints().GetData())
    np.save(Path(output).with_suffix(".npy"), points)
exchange.write_text(json.dumps(result))
