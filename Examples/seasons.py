"""Seasonal means, and an isosurface of every step: pvbatch seasons.py FOLDER

It writes seasons.nc and salt.pvd. make_ocean.py makes a folder to try it on.
"""

import sys

from paraview.simple import SluiceContour, SluiceReader, SluiceTemporalStatistics

import sluice

ocean = SluiceReader(FileNames=[sys.argv[1]], PointArrays=["SALT"])
seasons = SluiceTemporalStatistics(Input=ocean, Period="Season", Climatology=1)
sluice.save_series(seasons, "seasons.nc")

surface = SluiceContour(Input=ocean, ContourBy=["POINTS", "SALT"], Isosurfaces=[35.5])
report = sluice.save_series(surface, "salt.pvd")
print(f"{report['steps']} isosurfaces in {report['seconds']:.1f} s")
