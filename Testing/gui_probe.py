"""Runs inside the GUI. Each saving of the state also saves the trace, and what is to be seen.

It starts from first.pvsm, if that is there.
"""

import itertools
import json
from pathlib import Path

import numpy as np
from paraview import servermanager, simple, smtrace
from PIL import ImageGrab
from vtkmodules.util.numpy_support import vtk_to_numpy

numbers = itertools.count()


def describe(display):
    name = display.ColorArrayName[1]
    colours = display.LookupTable.RGBPoints if name else None
    return {
        "as": display.Representation.GetData(),
        "by": name,
        "range": [colours[0], colours[-4]] if name else None,
        "cells": display.Input.GetDataInformation().GetNumberOfCells(),
    }


def probe(*_):
    Path("trace.py").write_text(smtrace.get_current_trace_output())
    number, (view,) = next(numbers), simple.GetRenderViews()
    ImageGrab.grab(xdisplay="").save(f"window{number}.png")
    image = view.SMProxy.CaptureWindow(1)
    pixels = vtk_to_numpy(image.GetPointData().GetScalars())
    np.save(f"view{number}.npy", pixels.reshape(image.GetDimensions()[1], -1, 3))
    names = {proxy: name for (name, _), proxy in simple.GetSources().items()}
    displays = [each for each in view.Representations if getattr(each, "Input", None) in names]
    hidden = view.SMProxy.GetProperty("HiddenRepresentations")
    widgets = map(hidden.GetProxy, range(hidden.GetNumberOfProxies()))
    seen = {
        "shown": {
            names[each.Input]: describe(each)
            for each in displays
            if each.Visibility and hasattr(each, "ColorArrayName")
        },
        "widgets": [
            each.GetXMLName() for each in widgets if each.GetProperty("Visibility").GetElement(0)
        ],
        "span": [simple.GetAnimationScene().StartTime, simple.GetAnimationScene().EndTime],
        "times": list(np.atleast_1d(simple.GetTimeKeeper().TimestepValues[:])),
    }
    Path(f"seen{number}.json").write_text(json.dumps(seen))


if Path("first.pvsm").exists():
    simple.LoadState("first.pvsm")
    simple.GetActiveViewOrCreate("RenderView")
smtrace.start_trace()
servermanager.vtkSMProxyManager.GetProxyManager().AddObserver("SaveStateEvent", probe)
