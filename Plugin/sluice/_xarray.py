"""Results as xarray data sets."""

import os
import tempfile
from typing import Any

from sluice._proxies import source_of
from sluice._series import save_series


def to_xarray(source: Any, folder: str | os.PathLike[str] | None = None) -> Any:
    """Return all steps of a grid, or a path tracer's lines, as an `xarray.Dataset` in memory.

    It has what `save_series` writes to NetCDF, with dates and units, and passes through a temporary
    file in `folder`, which all ranks must see. That is by default the system's temporary folder on
    one rank, and the current one on several. Raises RuntimeError if a step fails.
    """
    import xarray

    session = source_of(source, "sluice.to_xarray").GetSession()
    if folder is None and session.GetNumberOfProcesses(session.DATA_SERVER) > 1:
        folder = os.curdir
    with tempfile.TemporaryDirectory(prefix=".sluice-", dir=folder) as scratch:
        path = os.path.abspath(os.path.join(scratch, "result.nc"))
        save_series(source, path)
        return xarray.load_dataset(path)
