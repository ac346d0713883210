"""Python helpers for Sluice's ParaView proxies."""

from sluice._compartments import Team, time_compartments
from sluice._report import report
from sluice._series import save_series

__all__ = ["Team", "report", "save_series", "time_compartments"]
