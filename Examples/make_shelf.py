"""Writes a made-up shelf sea to try a drift study on: python3 Examples/make_shelf.py FOLDER

Ten daily ROMS files with a step every three hours, a wind on another grid, and a release table.
"""

import argparse
import sys
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from Data.shelf import Shelf, write_wind

HOUR, DAY = 3600, 86_400
SITES = {
    "Harbour": (-69.8, 42.6, 2),
    "South Island": (-69.45, 42.48, 10),
    "Slope": (-68.9, 42.4, 40),
}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("folder", type=Path)
folder = parser.parse_args().folder
folder.mkdir(parents=True, exist_ok=True)
for day in range(10):
    Shelf(tide=0.5).write(folder / f"his_{day + 1:02}.nc", day * DAY + 3 * HOUR * np.arange(8))
write_wind(folder / "wind.nc", HOUR * np.arange(241.0))
rows = [
    f"{site},{lon},{lat},{depth},2001-01-{hour // 24 + 1:02}T{hour % 24:02}:00"
    for site, (lon, lat, depth) in SITES.items()
    for hour in range(6, 54)
]
(folder / "release.csv").write_text("\n".join(["site,lon,lat,depth,date", *rows, ""]))
