"""What a reader's or a filter's last run did."""

import json
from typing import Any

from sluice._proxies import fetch

# By a proxy's number: its own report when its series was saved, and the report of that.
_saved: dict[int, tuple[str | None, str]] = {}


def _own_report(server: Any) -> str | None:
    if server.GetProperty("Report") is None:
        return None
    server.InvokeCommand("CollectReport")
    return str(fetch(server, "Report"))


def note_saved(server: Any, figures: str) -> None:
    """Saving a proxy's series counts as its last run, until it runs again."""
    _saved[server.GetGlobalID()] = _own_report(server), figures


def report(proxy: Any) -> dict[str, Any]:
    """Return the figures of the proxy's last run, over all ranks; `ranks` has each rank's.

    Under `pvbatch --symmetric` all ranks must call it.
    """
    server = getattr(proxy, "SMProxy", None)
    figures = None
    if server is not None:
        figures = _own_report(server)
        then, series = _saved.get(server.GetGlobalID(), (figures, figures))
        figures = series if then == figures else figures
    if figures is None:
        raise TypeError(
            f"sluice.report takes a Sluice reader or filter, not {type(proxy).__name__}"
        )
    result: dict[str, Any] = json.loads(figures)
    return result
