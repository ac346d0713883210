"""SluiceContour, against formulas and VTK's own contour."""

from collections import Counter

import numpy as np
import pytest
from paraview import simple
from vtkmodules.util.numpy_support import vtk_to_numpy

import files
import sluice
from outputs import arrays, pieces, read

EVEN = np.linspace(-1, 1, 70)
STRETCHED = np.sinh(np.linspace(-1, 1, 23)) / np.sinh(1)


def contour(source, *levels, array="r", **properties):
    return simple.SluiceContour(
        Input=source, ContourBy=["POINTS", array], Isosurfaces=list(levels), **properties
    )


def cells(proxy):
    """`points` and each array as (cell, corner, ...), from all ranks."""
    found = {}
    for piece in pieces(proxy):
        lists = piece.GetPolys() if piece.GetNumberOfPolys() else piece.GetLines()
        corners = vtk_to_numpy(lists.GetConnectivityArray()).reshape(lists.GetNumberOfCells(), -1)
        assert len(np.unique(corners)) == piece.GetNumberOfPoints()
        values = arrays(piece.GetPointData()) | {
            "points": vtk_to_numpy(piece.GetPoints().GetData())
        }
        for name, array in values.items():
            found.setdefault(name, []).append(array[corners])
    return {name: np.concatenate(parts) for name, parts in found.items()}


def in_order(surface):
    rows = np.concatenate(
        [surface[name].reshape(len(surface[name]), -1) for name in sorted(surface)], 1
    )
    return rows[np.lexsort(rows.T)]


def area(triangles):
    sides = np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])
    return np.linalg.norm(sides, axis=1).sum() / 2


def is_closed(triangles):
    """Each edge, to the bit, is in one triangle each way."""
    edges = Counter((t[i].tobytes(), t[(i + 1) % 3].tobytes()) for t in triangles for i in range(3))
    return all(edges[b, a] == count == 1 for (a, b), count in edges.items())


def ball(path, x, y, z, invalid=lambda x, y, z: False):
    zz, yy, xx = np.meshgrid(z, y, x, indexing="ij")
    radius = np.where(invalid(xx, yy, zz), 1e20, np.sqrt(xx**2 + yy**2 + zz**2))
    variables = {name: (name, axis) for name, axis in zip("xyz", (x, y, z), strict=True)}
    fields = {"r": ("z y x", radius, {"_FillValue": 1e20}), "h": ("z y x", xx + 2 * zz)}
    return files.write(path, variables | fields)


def sheared_ball(path):
    j, i = np.meshgrid(STRETCHED, EVEN, indexing="ij")
    x, y = 1.3 * i + 0.3 * j, j + 0.1 * i**2
    radius = np.sqrt(x**2 + y**2 + STRETCHED[:, None, None] ** 2)
    named = {"coordinates": "lon lat"}
    return files.write(
        path,
        {
            "z": ("z", STRETCHED),
            "lon": ("j i", x, files.LONGITUDE),
            "lat": ("j i", y, files.LATITUDE),
            "r": ("z j i", radius, named),
            "h": ("z j i", x + 2 * STRETCHED[:, None, None], named),
        },
    )


BALLS = {
    "image": lambda path: ball(path, EVEN, EVEN[::3], EVEN[::3]),
    "rectilinear": lambda path: ball(path, EVEN, STRETCHED, STRETCHED),
    "structured": sheared_ball,
}


@pytest.mark.ranks
@pytest.mark.parametrize("kind", BALLS)
def test_a_sphere_is_closed_and_round_however_it_is_cut(tmp_path, kind):
    path = BALLS[kind](tmp_path / "a.nc")
    surface = cells(contour(read(path), 0.7))
    points = surface["points"]
    assert is_closed(points)
    assert area(points) == pytest.approx(4 * np.pi * 0.7**2, rel=0.01)
    np.testing.assert_allclose(np.linalg.norm(points, axis=-1), 0.7, atol=2e-3)
    np.testing.assert_allclose(surface["Normals"], -points / 0.7, atol=0.02)
    np.testing.assert_allclose(surface["h"], points[..., 0] + 2 * points[..., 2], atol=1e-12)
    assert np.all(surface["r"] == 0.7)
    sides = np.cross(points[:, 1] - points[:, 0], points[:, 2] - points[:, 0])
    assert np.all(np.sum(sides * surface["Normals"][:, 0], axis=1) > 0)
    streamed = contour(read(path, Loading="On Demand", MemoryBudget=1), 0.7)
    np.testing.assert_array_equal(in_order(cells(streamed)), in_order(surface))


def test_a_grid_larger_than_the_budget_is_streamed(tmp_path, messages):
    axis = np.linspace(-1, 1, 90)
    path = ball(tmp_path / "a.nc", axis, axis, axis)
    streamed = contour(read(path, MemoryBudget=1, PointArrays=["r"]), 0.5, 0.8)
    surface = cells(streamed)
    assert "Loading on demand" in messages()
    assert sluice.report(streamed)["source_fetches"] > 10
    whole = cells(contour(read(path, PointArrays=["r"]), 0.5, 0.8))
    np.testing.assert_array_equal(in_order(surface), in_order(whole))


def test_noise_gives_the_triangles_of_vtks_contour(tmp_path):
    values = np.random.default_rng(3).random((7, 9, 130)).astype("f4")
    source = read(files.write(tmp_path / "a.nc", {"r": ("z y x", values)}))
    ours = cells(contour(source, 0.3, 0.6))["points"]
    stock = simple.Contour(Input=source, ContourBy=["POINTS", "r"], Isosurfaces=[0.3, 0.6])
    theirs = cells(stock)["points"]

    def vertices(triangles):
        return np.sort(triangles.reshape(-1, 3).astype("f8") @ [1, np.e, np.pi])

    distinct = np.unique(vertices(theirs))
    nearest = np.clip(np.searchsorted(distinct, vertices(ours) - 3e-5), 0, len(distinct) - 1)
    np.testing.assert_allclose(distinct[nearest], vertices(ours), atol=6e-5)
    assert len(ours) == pytest.approx(len(theirs), rel=0.05)


@pytest.mark.ranks
def test_nothing_comes_from_a_cell_with_an_invalid_corner(tmp_path):
    axis = np.linspace(-1, 1, 21)
    source = read(ball(tmp_path / "a.nc", axis, axis, axis, lambda x, y, z: x > 0.05))
    assert not pieces(contour(source, 1e10))
    half = cells(contour(source, 0.75))
    assert half["points"][..., 0].max() == pytest.approx(0, abs=1e-12)
    assert area(half["points"]) == pytest.approx(2 * np.pi * 0.75**2, rel=0.01)
    np.testing.assert_allclose(half["Normals"], -half["points"] / 0.75, atol=0.08)


def test_hidden_cells_at_a_seam_give_nothing(tmp_path):
    j, i = np.mgrid[:5, :36]
    path = files.write(
        tmp_path / "a.nc",
        {
            "lon": ("j i", (150 + 10 * i + j + 180) % 360 - 180.0, files.LONGITUDE),
            "lat": ("j i", 1.0 * j + 0.01 * i, files.LATITUDE),
            "r": ("j i", 1.0 * j, {"coordinates": "lon lat"}),
        },
    )
    lines = cells(contour(read(path), 1.5))["points"]
    assert len(lines) == 34
    assert np.ptp(lines[..., 0], axis=1).max() < 11


@pytest.mark.ranks
@pytest.mark.parametrize("flat", [0, 1, 2])
def test_a_flat_grid_gives_lines(tmp_path, flat):
    axes = [EVEN, EVEN, STRETCHED]
    axes[flat] = np.zeros(1)
    path = ball(tmp_path / "a.nc", *axes)
    for loading in ("Full", "On Demand"):
        lines = cells(contour(read(path, Loading=loading), 0.7, ComputeScalars=0))
        assert set(lines) == {"points", "h"}
        length = np.linalg.norm(lines["points"][:, 1] - lines["points"][:, 0], axis=1).sum()
        assert length == pytest.approx(2 * np.pi * 0.7, rel=0.005)
        assert np.all(lines["points"][..., flat] == 0)


def test_a_turned_image_and_its_cell_data():
    source = simple.PointDatatoCellData(Input=simple.Wavelet(), PassPointData=1)
    straight = contour(source, 150, array="RTData")
    script = (
        "output.ShallowCopy(inputs[0].VTKObject); output.SetDirectionMatrix(0,-1,0,1,0,0,0,0,1)"
    )
    turned = contour(simple.ProgrammableFilter(Input=source, Script=script), 150, array="RTData")
    for name in ("points", "Normals"):
        expected = cells(straight)[name][..., [1, 0, 2]] * [-1, 1, 1]
        np.testing.assert_allclose(cells(turned)[name], expected, atol=1e-6)
    of_cells = np.concatenate([arrays(each.GetCellData())["RTData"] for each in pieces(straight)])
    assert len(of_cells) == len(cells(straight)["points"])
    assert abs(np.median(of_cells) - 150) < 5


def test_what_cannot_be_contoured_is_refused(tmp_path, messages):
    source = read(BALLS["image"](tmp_path / "a.nc"))
    assert not pieces(contour(source, 1, array="salt"))
    assert 'no scalar point array "salt". Set ContourBy to one of: h, r' in messages()
    assert not pieces(contour(simple.Tetrahedralize(Input=source), 1))
    assert "Use ParaView's own filter" in messages()
