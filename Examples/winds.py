"""Streamlines of real winds at jet-stream level: pvbatch winds.py PICTURE.png

The data are NCAR Graphics' samples, which Debian has in libncarg-data.
"""

import sys

from paraview import simple

import sluice

SAMPLES = "/usr/share/ncarg/data/cdf"
LEVEL_HPA = 250

winds = simple.SluiceReader(FileNames=[f"{SAMPLES}/nc4uvt.nc"], Loading="On Demand")

# z points up, so a pressure is negated.
lattice = simple.Plane(
    Origin=[-180, -84, -LEVEL_HPA],
    Point1=[179, -84, -LEVEL_HPA],
    Point2=[-180, 84, -LEVEL_HPA],
    XResolution=400,
    YResolution=200,
)
seeds = simple.MaskPoints(
    Input=lattice,
    OnRatio=1,
    RandomSampling=1,
    MaximumNumberofPoints=2400,
    ProportionallyDistributeMaximumNumberOfPoints=1,
)
lines = simple.SluiceStreamTracerWithCustomSource(
    Input=winds, SeedSource=seeds, MaximumTime=24 * 3600, MaximumStreamlineLength=60
)

view = simple.CreateView("RenderView", ViewSize=[1800, 900], OrientationAxesVisibility=0)
view.UseColorPaletteForBackground = 0
view.Background = [0.02, 0.04, 0.09]

mask = simple.SluiceReader(FileNames=[f"{SAMPLES}/landsea.nc"], Loading="Full")
land = simple.Clip(Input=mask, ClipType="Scalar", Scalars=["POINTS", "LSMASK"], Value=0.5, Invert=0)
for shift in (-0.5, -359.5):  # The mask runs from 0.5 to 359.5 degrees, and the winds from -180.
    shown = simple.Show(simple.Transform(Input=land), view)
    shown.Input.Transform.Translate = [shift, 0, -LEVEL_HPA - 1]
    shown.ColorArrayName = ["POINTS", ""]
    shown.DiffuseColor = [0.17, 0.2, 0.26]

shown = simple.Show(lines, view, Ambient=1, Diffuse=0, LineWidth=1.6)
simple.ColorBy(shown, ("POINTS", "Vectors", "Magnitude"))
colours = simple.GetColorTransferFunction("Vectors")
colours.ColorSpace = "Lab"
colours.RGBPoints = [
    *(0, 0.08, 0.2, 0.42),
    *(15, 0.13, 0.52, 0.75),
    *(30, 0.55, 0.9, 0.8),
    *(45, 1, 0.85, 0.35),
    *(70, 1, 0.25, 0.15),
]
shown.SetScalarBarVisibility(view, True)
legend = simple.GetScalarBar(colours, view)
legend.Title, legend.ComponentTitle = f"Wind at {LEVEL_HPA} hPa, m/s", ""
legend.Orientation, legend.WindowLocation = "Horizontal", "Lower Center"
legend.AutoOrient, legend.AddRangeLabels, legend.ScalarBarLength = 0, 0, 0.25

simple.Render(view)
view.CameraParallelProjection, view.CameraParallelScale = 1, 89.5
view.CameraPosition, view.CameraFocalPoint = [0, 0, 0], [0, 0, -LEVEL_HPA]
simple.SaveScreenshot(sys.argv[1], view, ImageResolution=[1800, 900])

report = sluice.report(lines)
print(f"{report['steps']:,} steps in {report['seconds']:.2f} s. The picture is {sys.argv[1]}")
