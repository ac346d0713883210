"""Compares data whatever its order and its pieces."""

import re
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
from paraview.modules.vtkPVVTKExtensionsIOCore import vtkPVDReader
from vtkmodules.util.numpy_support import vtk_to_numpy
from vtkmodules.vtkCommonDataModel import vtkDataObject

NAMES = Path(__file__).parents[1] / "Bridge/Versions/ClassNames.h"
RENAMED = dict(re.findall(r'"(vtk\w+)", "(vtk\w+)"', NAMES.read_text()))


def leaves(data):
    if not data or not data.IsA("vtkCompositeDataSet"):
        return [data] if data else []
    found, walk = [], data.NewIterator()
    walk.InitTraversal()
    while not walk.IsDoneWithTraversal():
        found += leaves(walk.GetCurrentDataObject())
        walk.GoToNextItem()
    return found


def classes_before(algorithm):
    """Of an algorithm, of the reader that it wraps, and of all upstream."""
    found = {RENAMED.get(algorithm.GetClassName(), algorithm.GetClassName())}
    if hasattr(algorithm, "GetReader") and algorithm.GetReader():
        found.add(algorithm.GetReader().GetClassName())
    for port in range(algorithm.GetNumberOfInputPorts()):
        for i in range(algorithm.GetNumberOfInputConnections(port)):
            found |= classes_before(algorithm.GetInputAlgorithm(port, i))
    return found


def places_of(leaf, place):
    count = leaf.GetNumberOfElements(place)
    if place == vtkDataObject.ROW or not leaf.IsA("vtkDataSet"):
        return np.zeros((count, 3))
    if place == vtkDataObject.POINT:
        return np.array([leaf.GetPoint(i) for i in range(count)])
    centres = np.zeros((count, 3))
    for i in range(count):
        bounds = [0.0] * 6
        leaf.GetCellBounds(i, bounds)
        centres[i] = np.reshape(bounds, (3, 2)).mean(axis=1)
    return centres


def contents(parts):
    """By attribute type and name: a row of place and value for each element that is no ghost."""
    rows = {}
    for leaf in (leaf for part in parts for leaf in leaves(part)):
        for place in (vtkDataObject.POINT, vtkDataObject.CELL, vtkDataObject.ROW):
            arrays = leaf.GetAttributes(place)
            if arrays is None or not leaf.GetNumberOfElements(place):
                continue
            places, flags = places_of(leaf, place), arrays.GetArray("vtkGhostType")
            own = vtk_to_numpy(flags).astype(int) & 1 == 0 if flags else np.ones(len(places), bool)
            rows.setdefault((place, ""), []).append(places[own])
            for array in filter(None, map(arrays.GetArray, range(arrays.GetNumberOfArrays()))):
                name = array.GetName()
                if name and not name.startswith("vtk") and not array.IsA("vtkBitArray"):
                    values = vtk_to_numpy(array).reshape(array.GetNumberOfTuples(), -1)
                    if len(values) == len(places):
                        rows.setdefault((place, name), []).append(np.c_[places, values][own])
    return {key: np.concatenate(each) for key, each in rows.items()}


def saved_steps(path):
    """The `contents` of a .pvd at each of its times, as this process alone reads them."""
    reader, steps = vtkPVDReader(), {}
    reader.SetFileName(str(path))
    for entry in ElementTree.parse(path).iter("DataSet"):
        time = float(entry.get("timestep"))
        reader.UpdateTimeStep(time)
        steps[time] = contents([reader.GetOutputDataObject(0)])
    return steps


def are_same_rows(found, expected):
    """As sets, since pieces repeat the points on their borders."""
    if found.shape[1] != expected.shape[1] or not len(found) or not len(expected):
        return found.shape == expected.shape
    found, expected = (
        np.nan_to_num(rows, nan=-7, posinf=9, neginf=-9) for rows in (found, expected)
    )
    scale = np.maximum(1, np.abs(expected).max(axis=0))
    found, expected = (np.unique((rows / scale).round(6), axis=0) for rows in (found, expected))
    if found.shape == expected.shape and np.allclose(found, expected, rtol=0, atol=1e-4):
        return True
    return all(
        np.abs(others - row).max(axis=1).min() < 1e-4
        for rows, others in ((found, expected), (expected, found))
        for row in rows
    )


def difference(found, expected):
    """Of two results of `saved_steps`: where they first differ, or None."""
    if list(found) != list(expected):
        return f"the times {list(found)} for {list(expected)}"
    for time, arrays in expected.items():
        if set(found[time]) != set(arrays):
            return f"the arrays {set(found[time]) ^ set(arrays)} at {time}"
        for key, rows in arrays.items():
            counts = key[0] == vtkDataObject.POINT or len(found[time][key]) == len(rows)
            if not counts or not are_same_rows(found[time][key], rows):
                return f"{key} at {time}"
    return None
