"""Cylindrical grids are drawn in Cartesian space, and interpolated in R, phi and Z."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import files
from outputs import OUT_OF_DOMAIN, grid, lines, read, texts, trace

MAJOR, OUT_OF_PUNCTURES = 3.0, 104
R, Z = np.linspace(2, 4, 65), np.linspace(-1, 1, 65)
SECTION = {"Record": "Punctures", "PunctureNormal": [0, 1, 0], "PunctureDirection": "Along Normal"}


def safety(minor):
    return 1.2 + 2 * minor**2


def tokamak(path, phi=None, order="Z phi R", units="rad"):
    """Circular flux surfaces, with `safety` as their q."""
    z, _, r = np.meshgrid(Z, [0] if phi is None else phi, R, indexing="ij")
    minor = np.hypot(r - MAJOR, z)
    twist = MAJOR / (r * safety(minor) * np.sqrt(MAJOR**2 - minor**2))
    field = {"R": -z * twist, "phi": MAJOR / r, "Z": (r - MAJOR) * twist}
    variables = {"R": ("R", R, {"units": "m"}), "Z": ("Z", Z, {"units": "m"})}
    if phi is not None:
        variables["phi"] = ("phi", phi, {"units": units})
    for name, values in field.items():
        turned = values.transpose([["Z", "phi", "R"].index(axis) for axis in order.split()])
        stored = ("Z R", values[:, 0]) if phi is None else (order, turned)
        variables[f"B_{name}"] = (*stored, {"units": "T"})
    return files.write(path, variables)


GRIDS = {
    "axisymmetric": {},
    "whole turn": {"phi": np.arange(8) * np.pi / 4},
    "closed turn": {"phi": np.linspace(-np.pi, np.pi, 5), "order": "R Z phi"},
    "sector": {"phi": np.arange(0, 72, 18.0), "order": "phi Z R", "units": "degrees"},
}


@pytest.mark.ranks
@pytest.mark.parametrize("kind", GRIDS)
def test_a_tokamak_s_safety_factor_is_right_to_a_thousandth(tmp_path, kind):
    reader = read(tokamak(tmp_path / "f.nc", **GRIDS[kind]))
    assert texts(reader, "VectorComponents") == ["B_R", "B_phi", "B_Z"]
    minors = np.array([0.3, 0.55, 0.8])
    seeds = [[MAJOR + minor, 1e-9, 0] for minor in minors]
    found = lines(trace(reader, seeds, MaximumPunctures=300, **SECTION))
    assert [each.reason for each in found] == [OUT_OF_PUNCTURES] * 900
    sections = np.reshape([each.points for each in found], (3, 300, 3))
    for points, minor in zip(sections, minors, strict=True):
        out, up = points[:, 0] - MAJOR, points[:, 2]
        assert_allclose(np.hypot(out, up), minor, rtol=2e-3)
        # In this angle a field line is straight.
        half = np.arctan2(up, out) / 2
        ratio = np.sqrt((MAJOR - minor) / (MAJOR + minor))
        straight = 2 * np.arctan2(ratio * np.sin(half), np.cos(half))
        turns = -np.diff(straight) % (2 * np.pi) / (2 * np.pi)
        assert 1 / (1 - turns.mean()) == pytest.approx(safety(minor), rel=1e-3)


@pytest.mark.ranks
def test_a_whole_turn_is_drawn_closed_with_its_vector_in_cartesian_space(tmp_path):
    data = grid(read(tokamak(tmp_path / "f.nc", **GRIDS["whole turn"])))
    points, vectors = data["points"], data["Vectors"]
    assert_allclose(points[:, 0], points[:, -1], atol=1e-12)
    assert_allclose(np.hypot(points[..., 0], points[..., 1]), R + 0 * points[..., 0])
    assert_allclose(np.cross(points, vectors)[..., 2], MAJOR)


def test_part_of_a_turn_that_cannot_repeat_ends_a_line(tmp_path):
    reader = read(tokamak(tmp_path / "f.nc", np.linspace(0, 1, 4)))
    (line,) = lines(trace(reader, [3.2, 0.1, 0]))
    assert line.reason == OUT_OF_DOMAIN
    assert np.arctan2(*line.points[-1, 1::-1]) == pytest.approx(1, abs=0.02)


def test_cartesian_keeps_the_axes_as_they_are_stored(tmp_path):
    path = tokamak(tmp_path / "f.nc", **GRIDS["whole turn"])
    points = grid(read(path, CoordinateSystem="Cartesian"))["points"]
    assert_allclose(points[0, :, 0, 1], GRIDS["whole turn"]["phi"], atol=1e-5)
