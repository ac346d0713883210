"""Sets up a picture of blast.c's gas on one of its files, and exports that as a Catalyst script.

This is what one does in the GUI before File > Save Catalyst State, and gives the same script.
Usage: xvfb-run -a -s -noreset pvpython export.py blast_out/steps/blast_000000.nc pictures.py
"""

import sys

from paraview import catalyst, simple
from paraview.detail.catalyst_export import save_catalyst_state

blast = simple.SluiceReader(FileNames=[sys.argv[1]])
blast.UpdatePipeline()
gas = {"Input": blast, "ContourBy": ["POINTS", "density"], "Isosurfaces": [0.5]}
surface = simple.SluiceContour(**gas)
dimension = simple.SluiceFractalDimension(**gas)
lines = simple.SluiceStreamTracer(Input=blast, SeedType="Line", MaximumStreamlineLength=2)
lines.SeedType.Point1 = [0.5, 0.03, 0.2]
lines.SeedType.Point2 = [0.5, 0.3, 0.8]
lines.SeedType.Resolution = 14

view = simple.CreateView("RenderView", ViewSize=[800, 600])
simple.Show(blast, view, Representation="Outline")
simple.Show(surface, view, ColorArrayName=["POINTS", ""], DiffuseColor=[1, 0.55, 0.1])
simple.Show(lines, view, ColorArrayName=["POINTS", ""], DiffuseColor=[0.3, 0.9, 1], LineWidth=2)
view.CameraPosition = [1.8, -1.5, 3.1]
view.CameraFocalPoint = [0.5, 0.5, 0.45]
view.CameraViewUp = [0, 1, 0]

picture = simple.CreateExtractor("PNG", view)
picture.Writer.FileName = "blast_{timestep:06d}.png"
picture.Writer.ImageResolution = [800, 600]
simple.CreateExtractor("CSV", dimension).Writer.FileName = "dimension_{timestep:06d}.csv"

options = catalyst.Options()
options.ExtractsOutputDirectory = "blast_out/pictures"
save_catalyst_state(sys.argv[2], options)
