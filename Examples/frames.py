"""Renders a frame of an isosurface for each step of a series, several steps at a time.

xvfb-run -a -s -noreset mpirun -np 4 pvbatch --symmetric Examples/frames.py ocean SALT 35.5 frames
"""

import argparse
from pathlib import Path

from paraview import simple

import sluice

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("files", help="a file, a folder or a glob pattern")
parser.add_argument("array")
parser.add_argument("value", type=float)
parser.add_argument("folder", type=Path, help="where the frames go")
parser.add_argument("--size", type=int, default=1, help="ranks that draw one frame together")
parser.add_argument("--vertical-scale", type=float, default=1)
options = parser.parse_args()

team = sluice.time_compartments(options.size)

source = simple.SluiceReader(FileNames=[options.files], PointArrays=[options.array])
source.VerticalScale = options.vertical_scale
surface = simple.SluiceContour(
    Input=source, ContourBy=["POINTS", options.array], Isosurfaces=[options.value]
)
view = simple.CreateRenderView(ViewSize=[800, 500])
# All compartments must choose the same camera, so it comes from the grid and not from a surface.
simple.Show(simple.Outline(Input=source), view)
view.CameraPosition, view.CameraViewUp = [0.4, -1, 0.9], [0, 0, 1]
simple.Render(view)
view.ResetCamera()
view.GetActiveCamera().Dolly(1.3)
simple.Show(surface, view).ColorArrayName = ["POINTS", ""]

options.folder.mkdir(exist_ok=True)
for index, time in team.steps(source):
    view.ViewTime = time
    simple.SaveScreenshot(str(options.folder / f"{index:05}.png"), view, ImageResolution=[800, 500])
