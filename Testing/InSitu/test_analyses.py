"""Each analysis against NumPy or a formula, inline and staged."""

from pathlib import Path

import netCDF4
import numpy as np
import pytest

import shapes
from simulation import CELLS, POINTS, add_levels, add_tetrahedra, add_tile, tiles

RANDOM = np.random.default_rng(1).normal(size=(4, 9, 11, 13))


def steps_of(fields, place=POINTS, counts=(3, 2, 2), share=1, count=1, time=float, **block):
    """A solver. `fields(step)` gives the whole arrays, of which each rank shows some tiles."""

    def solver(simulation):
        for step in range(count):
            arrays = fields(step)
            first = next(iter(arrays.values()))
            shape = (first[0] if isinstance(first, list) else first).shape[: len(counts)]
            simulation.begin(step, time(step))
            for tile in simulation.mine(tiles(shape, counts, share if place == POINTS else 0)):
                add_tile(simulation, tile, place, arrays, **block)
            simulation.end()

    return solver


def stored(path, name):
    with netCDF4.Dataset(path) as data:
        return data[name][:]


def require_histogram(rows, values, bins, span=None):
    counts, edges = np.histogram(values[np.isfinite(values)].astype("f8"), bins, span)
    assert [int(row["count"]) for row in rows] == list(counts)
    np.testing.assert_allclose([float(row["lower"]) for row in rows], edges[:-1], atol=1e-14)
    assert float(rows[-1]["upper"]) == edges[-1]


@pytest.mark.parametrize(("place", "share"), [(POINTS, 1), (POINTS, 0), (CELLS, 0)])
def test_a_histogram_counts_each_value_once(job, place, share):
    a = RANDOM.copy()
    a[:, 4, 5, :3] = np.nan, np.inf, -np.inf
    whole = (RANDOM * 4).astype("i4")
    common = {"type": "histogram", "bins": 8}
    analyses = [
        common | {"field": "a", "output": "a.csv", "every": 2},
        common | {"field": "i", "output": "i.csv", "range": [-4, 4], "where": "inline"},
        common | {"field": "v", "output": "out/v.csv"},
        common | {"field": "v", "output": "y.csv", "component": 1},
    ]

    def fields(step):
        return {"a": a[step].astype("f4", order="F"), "i": whole[step], "v": [*RANDOM[:3]]}

    job.run(analyses, steps_of(fields, place, share=share, count=3))
    rows = job.table("a.csv")
    assert [(row["step"], row["time"]) for row in rows[::8]] == [("0", "0"), ("2", "2")]
    require_histogram(rows[8:], a[2].astype("f4"), 8)
    require_histogram(job.table("i.csv")[8:16], whole[1], 8, (-4, 4))
    require_histogram(job.table("out/v.csv")[:8], np.sqrt((RANDOM[:3] ** 2).sum(0)), 8)
    require_histogram(job.table("y.csv")[:8], RANDOM[1], 8)
    assert [each["runs"] for each in job.summary()["analyses"]] == [2, 3, 3, 3]
    assert not any(each["copied_bytes"] for each in job.summary()["analyses"])


def test_known_shapes_have_their_dimensions(job):
    for (values, dimension), share in zip(shapes.known().values(), (1, 0, 1, 0), strict=True):
        analysis = {"type": "fractal_dimension", "field": "f", "isosurfaces": 0, "output": "f.csv"}
        job.run([analysis], steps_of(lambda _, values=values: {"f": values}, share=share))
        (row,) = job.table("f.csv")
        counts = list(map(int, row["boxes"].split()))
        assert counts == shapes.box_counts(values, 0, len(counts))
        assert abs(float(row["dimension"]) - dimension) < 0.1
        assert float(row["r_squared"]) > 0.99


def test_a_circle_on_flat_cells_has_dimension_one_in_each_region(job):
    y, x = np.meshgrid(*[np.linspace(-1, 1, 161)] * 2, indexing="ij")
    values = np.where(x > 0.9, np.nan, np.hypot(x, y))
    analysis = {"type": "fractal_dimension", "contour_by": "f", "isosurfaces": [0.7, 9]}
    analysis |= {"regions": [2, 1, 1], "output": "f.csv"}
    job.run([analysis], steps_of(lambda _: {"f": values}, CELLS, (3, 3)))
    rows = job.table("f.csv")
    for row, half in zip(rows[:2], (values[:, :81], values[:, 80:]), strict=True):
        assert row["boxes"].split() == list(map(str, shapes.box_counts(half, 0.7, 5)))
        assert abs(float(row["dimension"]) - 1) < 0.1
    assert [(row["region_x"], row["dimension"]) for row in rows[2:]] == [("0", "nan"), ("1", "nan")]


@pytest.mark.parametrize("leaves_only", [False, True])
def test_refined_grids_count_only_what_is_not_covered(job, leaves_only):
    def radius(x, y, z):
        return np.sqrt((x - 0.5) ** 2 + (y - 0.5) ** 2 + (z - 0.5) ** 2)

    def solver(simulation):
        simulation.begin(0)
        leaves = add_levels(simulation, radius, leaves_only)
        simulation.end()
        return leaves

    analyses = [
        {"type": "histogram", "field": "f", "bins": 9, "output": "h.csv"},
        {"type": "fractal_dimension", "field": "f", "isosurfaces": [0.26, 0.33], "output": "f.csv"},
    ]
    leaves = job.run(analyses, solver)
    require_histogram(job.table("h.csv"), leaves, 9)
    inner, outer = job.table("f.csv")
    finest = radius(*np.meshgrid(*[(np.arange(64) + 0.5) / 64] * 3))
    assert inner["boxes"].split() == list(map(str, shapes.box_counts(finest, 0.26, 5)))
    assert (inner["level"], outer["level"]) == ("2", "1")
    assert all(abs(float(row["dimension"]) - 2) < 0.1 for row in (inner, outer))


def test_ghosts_of_unstructured_cells_are_not_counted(job):
    def solver(simulation):
        simulation.begin(0)
        add_tetrahedra(simulation)
        simulation.end()

    job.run([{"type": "histogram", "field": "f", "bins": 6, "output": "h.csv"}], solver)
    ranks = np.arange(job.simulating)
    require_histogram(job.table("h.csv"), np.repeat(ranks, ranks + 1), 6)


def test_statistics_are_those_of_numpy_over_each_period(job):
    a = RANDOM + 1e9
    a[1, 2, 3, 4] = np.nan
    vectors = np.stack([RANDOM, 2 * RANDOM], -1).astype("f4")
    analyses = [
        {"type": "statistics", "output": "all.nc", "compute_count": True, "compute_sum": True},
        {"type": "statistics", "field": "a", "output": "three.h5", "period_steps": 3},
        {"type": "statistics", "field": "a", "output": "m{step}.nc", "period": "Month"},
    ]
    solver = steps_of(lambda i: {"a": a[i], "v": vectors[i]}, count=4, time=lambda i: 15.0 * i)
    job.run(analyses, solver, 'time_units = "days since 2001-01-01"\ncalendar = "360_day"')
    for name, function in {"average": np.nanmean, "stddev": np.nanstd, "sum": np.nansum}.items():
        np.testing.assert_allclose(stored("all.nc", f"a_{name}")[0], function(a, 0), 1e-14, 1e-6)
    np.testing.assert_array_equal(stored("all.nc", "a_count")[0], np.isfinite(a).sum(0))
    np.testing.assert_array_equal(stored("all.nc", "v_maximum_y")[0], vectors[..., 1].max(0))
    assert stored("all.nc", "time_bnds").tolist() == [[0, 45]]
    parts = {"three_000000.h5": a[:3], "three_000003.h5": a[3:], "m000002.nc": a[2:]}
    for path, values in parts.items():
        np.testing.assert_array_equal(stored(path, "a_minimum")[0], np.nanmin(values, 0))


@pytest.mark.parametrize("direction", ["forward", "backward"])
def test_ftle_of_a_flow_that_grows_linearly_is_its_mean_rate(job, direction):
    x = np.sinh(np.linspace(-1.5, 1.5, 24))
    across, along = np.meshgrid(np.arange(15) * 0.25 - 1.75, x, indexing="ij")
    analysis = {"type": "ftle", "field": "v", "window": 3, "direction": direction, "output": "f.nc"}
    analysis |= {"dimensions": [7, 5, 1], "bounds": [-0.3, 0.3, -0.3, 0.3, 0, 0]}

    def fields(step):
        return {"v": [step / 4 * along, -step / 2 * across]}

    block = {"axes": [x, None], "origin": (0, -1.75, 0), "spacing": (0, 0.25), "share": 0}
    job.run([analysis], steps_of(fields, counts=(2, 2), count=6, time=lambda i: i / 4, **block))
    assert len(list(Path().glob("f_*.nc"))) == 2
    for first, rate in ((0, 0.25), (2, 0.75)):
        step, factor = (first, 1) if direction == "forward" else (first + 2, 2)
        found = stored(f"f_{step:06}.nc", "FTLE").filled(np.nan)
        np.testing.assert_allclose(found, np.full((1, 5, 7), factor * rate), rtol=1e-4)
        assert stored(f"f_{step:06}.nc", "time") == [step / 4]


@pytest.mark.parametrize("ending", ["nc", "h5"])
def test_written_files_have_every_bit_whatever_the_layout_in_memory(job, ending):
    cells = RANDOM[0, 1:, 1:, 1:].astype("f4")
    big = (RANDOM[1] * 2**60).astype("i8", order="F")
    z = np.arange(9.0) ** 2
    cuts = tiles(big.shape, (2, 2, 1), 1)[:-1]

    def solver(simulation):
        simulation.begin(7, 0.5)
        for tile in simulation.mine(cuts):
            fields = {"big": big, "v": np.moveaxis(RANDOM[:2], 0, -1).copy()}
            block = {"axes": [None, None, z], "origin": (10, 0, 0), "spacing": (0.5, 2, 0)}
            part = add_tile(simulation, tile, POINTS, fields, (-3, 4, 0), **block)
            own = cells[tuple(slice(cut.start, cut.stop - 1) for cut in tile)]
            haloed = np.pad(own, [(0, 0), (1, 1), (2, 2)], constant_values=1e6)
            simulation.field(
                part, "c & <d>", haloed, CELLS, units="K", ghosts=(2, 1, 0), strides=()
            )
        simulation.end()

    job.run(
        [{"type": "write", "output": f"é [1]/out.{ending}"}],
        solver,
        "axis_units = ['m', 'm', 'km']",
    )
    held = np.zeros(big.shape, bool)
    for tile in cuts:
        held[tile] = True
    (path,) = Path("é [1]").iterdir()
    assert path.name == f"out_000007.{ending}"
    with netCDF4.Dataset(path) as data:
        np.testing.assert_array_equal(data["big"][0].mask, ~held)
        np.testing.assert_array_equal(data["big"][0][held], big[held])
        np.testing.assert_array_equal(data["v_y"][0][held], RANDOM[1][held])
        np.testing.assert_array_equal(data["c & <d>"][0, :4].filled(), cells[:4])
        assert data["x"][:2].tolist() == [8.5, 9]
        assert data["z_cell"][:2].tolist() == [0.5, 2.5]
        assert (data["z"].units, data["c & <d>"].units, data["time"][0]) == ("km", "K", 0.5)


@pytest.mark.parametrize("weighting", ["Auto", "Equal"])
def test_trends_and_covariances_of_chosen_months_are_those_of_numpy(job, weighting):
    a, b = np.random.default_rng(2).normal(size=(2, 12, 5, 4, 6))
    common = {"type": "statistics", "weighting": weighting, "months": [2, 3, 4]}
    analyses = [
        common | {"output": "all.nc", "compute_trend": True, "covariances": ["a, b"]},
        common | {"output": "m{step}.nc", "period": "Month"},
    ]
    solver = steps_of(
        lambda i: {"a": a[i], "b": b[i].astype("f4")}, count=12, time=lambda i: 15.0 * i
    )
    job.run(analyses, solver, 'time_units = "days since 2001-01-01"\ncalendar = "360_day"')
    a, b = a[2:8], b[2:8]
    slopes = np.polyfit(np.arange(6) / 24, a.reshape(6, -1), 1)[0]
    np.testing.assert_allclose(stored("all.nc", "a_trend").ravel(), slopes, atol=1e-10)
    expected = (a * b).mean(0) - a.mean(0) * b.mean(0)
    np.testing.assert_allclose(stored("all.nc", "a_b_covariance")[0], expected, atol=1e-6)
    assert stored("all.nc", "time_bnds").tolist() == [[30, 105]]
    assert sorted(path.name for path in Path().glob("m*.nc")) == [
        f"m00000{i}.nc" for i in (2, 4, 6)
    ]


@pytest.mark.parametrize("place", [POINTS, CELLS])
def test_spatial_statistics_are_weighted_by_the_sizes_of_cells(job, place):
    edges = np.linspace(1, 2, 14) ** 2
    x = edges[:-1] if place == POINTS else edges
    widths = np.gradient(x) if place == POINTS else np.diff(x)
    vectors = np.stack([RANDOM, RANDOM**2], -1)
    block = {"axes": [x, None, None], "spacing": (0, 0.5, 3)}
    analysis = {"type": "spatial_statistics", "field": "v", "output": "v.csv"}
    job.run([analysis], steps_of(lambda i: {"v": vectors[i]}, place, count=2, **block))
    row, values = job.table("v.csv")[-1], vectors[1, ..., 1]
    assert (row["step"], row["component"], float(row["maximum"])) == ("1", "1", values.max())
    assert float(row["integral"]) == pytest.approx(1.5 * (values * widths).sum())
    assert float(row["average"]) == pytest.approx(values.mean(axis=(0, 1)) @ widths / widths.sum())


@pytest.mark.parametrize("mesh", ["amr", "tetrahedra"])
def test_ftle_of_a_saddle_on_any_mesh_is_its_rate(job, mesh):
    def saddle(x, y, z):
        return np.stack([x - 0.5, 0.5 - y, 0 * z], -1)

    def solver(simulation):
        for step in range(3):
            simulation.begin(step, step / 4)
            if mesh == "amr":
                add_levels(simulation, saddle)
            elif simulation.comm.rank < 2:
                # The unit cube is six tetrahedra, of which each of two ranks has three.
                points = np.array(list(np.ndindex(2, 2, 2)), float)
                ring = [1, 3, 2, 6, 4, 5, 1][3 * simulation.comm.rank :]
                cells = np.array([[0, 7, *ring[i : i + 2]] for i in range(3)], "i4")
                part = simulation.cells(points, cells, shape=10)
                simulation.field(part, "f", saddle(*points.T), vector=True)
            simulation.end()

    analysis = {"type": "ftle", "field": "f", "window": 3, "time_step": 0.01, "output": "f.nc"}
    job.run(
        [analysis | {"dimensions": [5, 9, 4], "bounds": [0.3, 0.7, 0.01, 0.99, 0.01, 0.9]}], solver
    )
    np.testing.assert_allclose(stored("f_000000.nc", "FTLE").filled(0), 1, atol=1e-7)
