"""Writes the samples of this folder: /usr/bin/python3 -m Data.generate [FOLDER]."""

import sys
from pathlib import Path

import numpy as np

from Data.flows import abc, torus, write_flow


def generate(folder: Path) -> None:
    period = np.linspace(0, 2 * np.pi, 16, endpoint=False)
    write_flow(folder / "abc.nc", abc, period, period, period)
    wide, high = np.linspace(-1, 1, 24), np.sinh(np.linspace(-0.4, 0.4, 10) * 3) / 3
    write_flow(folder / "torus.nc", torus, wide, wide, high, form="NETCDF4", zlib=True)


if __name__ == "__main__":
    generate(Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parent)
