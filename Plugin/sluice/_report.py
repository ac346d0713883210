"""What a reader's or a filter's last run did."""

import json
from typing import Any


def report(proxy: Any) -> dict[str, Any]:
    """Return the figures of the proxy's last run, over all ranks; `ranks` has each rank's.

    Under `pvbatch --symmetric` all ranks must call it.
    """
    server = getattr(proxy, "SMProxy", None)
    figures = server.GetProperty("Report") if server is not None else None
    if server is None or figures is None:
        raise TypeError(
            f"sluice.report takes a Sluice reader or filter, not {type(proxy).__name__}"
        )
    if server.GetProperty("CollectReport") is not None:
        server.InvokeCommand("CollectReport")
    server.UpdatePropertyInformation(figures)
    result: dict[str, Any] = json.loads(figures.GetElement(0))
    return result
