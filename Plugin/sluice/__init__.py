"""Python helpers for Sluice's ParaView proxies."""

from sluice._compartments import Team, time_compartments
from sluice._errors import take_errors
from sluice._report import report
from sluice._series import save_series
from sluice._times import time_of
from sluice._xarray import to_xarray

__all__ = [
    "Team",
    "report",
    "save_series",
    "take_errors",
    "time_compartments",
    "time_of",
    "to_xarray",
]
