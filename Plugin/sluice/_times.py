"""Dates as time values."""

from typing import Any

from sluice._proxies import fetch, new_proxy, source_of


def time_of(source: Any, date: Any) -> float:
    """Return the time value that `source` has for a date, on the calendar of its files.

    `date` is ISO text such as "2001-02-01" or "2001-02-01T06:00", or anything that prints as that,
    as a `datetime` does. Raises ValueError if it is no date, or the source's times are none.
    """
    server = source_of(source, "sluice.time_of")
    server.UpdatePipelineInformation()
    survey = new_proxy("sluice_internal", "Survey")
    survey.GetProperty("Date").SetElement(0, str(date) or " ")
    survey.UpdateVTKObjects()
    survey.GetProperty("Source").SetInputConnection(0, server, getattr(source, "Port", 0))
    survey.UpdateVTKObjects()
    value, problem = fetch(survey, "TimeOfDate"), fetch(survey, "Problem")
    # Freeing a proxy takes all ranks, so it must not wait in a traceback for the collector.
    del survey
    if problem:
        raise ValueError(problem)
    return float(value)
