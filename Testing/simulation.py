"""Drives the C library from NumPy, as a simulation would."""

import ctypes
import os
from ctypes import c_char_p, c_double, c_int, c_int64, c_void_p
from pathlib import Path

import numpy as np
from mpi4py import MPI

BUILD = Path(os.environ.get("SLUICE_BUILD_DIR", Path(__file__).parents[1] / "build/release"))
LIBRARY = ctypes.CDLL(str(BUILD / "lib/libsluice.so"))
LIBRARY.sluice_last_error.restype = c_char_p
OK, BAD_CALL, BAD_SETTINGS, WRITE_FAILED = range(4)
POINTS, CELLS = 1, 2
TYPES = {"float32": 1, "float64": 2, "int32": 3, "int64": 4}
WORLD = MPI.COMM_WORLD


def members(**types):
    return list(types.items())


class Block(ctypes.Structure):
    _fields_ = members(
        dimensions=c_int,
        first=c_int64 * 3,
        points=c_int64 * 3,
        origin=c_double * 3,
        spacing=c_double * 3,
        coordinates=c_void_p * 3,
        level=c_int,
        refinement=c_int,
    )


class Cells(ctypes.Structure):
    _fields_ = members(
        point_count=c_int64,
        points=c_void_p,
        point_type=c_int,
        cell_count=c_int64,
        connectivity=c_void_p,
        index_type=c_int,
        base=c_int,
        shape=c_int,
        shapes=c_void_p,
        offsets=c_void_p,
        ghost_points=c_void_p,
        ghost_cells=c_void_p,
    )


class Field(ctypes.Structure):
    _fields_ = members(
        name=c_char_p,
        values=c_void_p * 3,
        type=c_int,
        place=c_int,
        components=c_int,
        ghosts=c_int * 3,
        strides=c_int64 * 3,
        shape=c_int64 * 3,
        units=c_char_p,
    )


class Failure(Exception):
    def __init__(self, status):
        super().__init__(LIBRARY.sluice_last_error().decode())
        self.status = status


def check(status):
    if status != OK:
        raise Failure(status)


class Simulation:
    """Arrays are indexed z, y, x, and their components come last; all else is x first."""

    def __init__(self, settings, job=WORLD):
        self.comm, self.kept = MPI.Intracomm(), []
        handle = c_void_p if MPI._sizeof(MPI.Comm) == 8 else c_int
        mine = c_void_p(MPI._addressof(self.comm))
        check(LIBRARY.sluice_initialize(os.fsencode(settings), handle(MPI._handleof(job)), mine))

    def address(self, value):
        """Also keeps the array until the next step."""
        if isinstance(value, np.ndarray):
            self.kept.append(value)
            return value.ctypes.data
        return value

    def begin(self, step, time=None):
        self.kept.clear()
        check(LIBRARY.sluice_begin_step(c_int64(step), c_double(step if time is None else time)))

    def add(self, function, description):
        part = c_int()
        check(function(ctypes.byref(description), ctypes.byref(part)))
        return part.value

    def block(self, first, points, spacing=(1, 1, 1), coordinates=(), **more):
        block = Block(len(points), tuple(first), tuple(points), spacing=tuple(spacing), **more)
        block.coordinates = tuple(map(self.address, coordinates))
        return self.add(LIBRARY.sluice_add_block, block)

    def curvilinear(self, first, places):
        """`places` has an array for each coordinate."""
        block = Block(places[0].ndim, tuple(first), places[0].shape[::-1])
        field, part = self.describe("", places), c_int()
        check(LIBRARY.sluice_add_curvilinear_block(*map(ctypes.byref, (block, field, part))))
        return part.value

    def channel(self, name):
        check(LIBRARY.sluice_set_channel(name.encode()))

    def parameter(self, name, *values):
        numbers = (c_double * len(values))(*values)
        check(LIBRARY.sluice_add_parameter(name.encode(), numbers, len(values)))

    def result(self, name, count=1):
        numbers = (c_double * count)()
        check(LIBRARY.sluice_get_result(name.encode(), numbers, count))
        return list(numbers)

    def cells(self, points, connectivity, **more):
        types = {"point_type": points, "index_type": connectivity}
        given = {name: TYPES[array.dtype.name] for name, array in types.items()}
        given |= {"point_count": len(points), "cell_count": len(connectivity)}
        given |= {"points": points, "connectivity": connectivity} | more
        cells = Cells(**{name: self.address(value) for name, value in given.items()})
        return self.add(LIBRARY.sluice_add_cells, cells)

    def field(self, part, *description, **more):
        check(LIBRARY.sluice_add_field(part, ctypes.byref(self.describe(*description, **more))))

    def describe(self, name, values, place=POINTS, vector=False, units="", **more):
        """`values` is an array, or a list with one for each component."""
        arrays = values if isinstance(values, list) else [values]
        first = arrays[0][..., 0] if vector else arrays[0]
        field = Field(
            name.encode(), tuple(map(self.address, arrays)), TYPES[first.dtype.name], place
        )
        field.components, field.units = arrays[0].shape[-1] if vector else 0, units.encode()
        given = {"strides": first.strides[::-1], "shape": first.shape[::-1]} | more
        for member, value in given.items():
            setattr(field, member, value)
        return field

    def end(self):
        check(LIBRARY.sluice_end_step())

    def finalize(self):
        check(LIBRARY.sluice_finalize())

    def mine(self, items):
        """This rank's share, dealt like cards."""
        return list(items)[self.comm.rank :: self.comm.size]


def simulate(settings, solver, job=WORLD):
    """Runs `solver(simulation)` on the ranks that simulate, and gives the first one's result."""
    simulation, result = Simulation(settings, job), None
    try:
        if simulation.comm != MPI.COMM_NULL:
            result = solver(simulation)
            simulation.comm.Free()
    finally:
        simulation.finalize()
    return job.bcast(result)


def tiles(shape, counts, share=0):
    """Slices that cut an array of `shape`; neighbours have `share` layers in common."""
    cuts = [
        np.linspace(0, n - share, k + 1).astype(int) for n, k in zip(shape, counts, strict=True)
    ]
    return [
        tuple(slice(c[i], c[i + 1] + share) for c, i in zip(cuts, place, strict=True))
        for place in np.ndindex(*counts)
    ]


def add_tile(simulation, tile, place, fields, offset=(0, 0, 0), axes=(), **block):
    """One block of the arrays in `fields`, with no copy. They may be lists, or vectors."""
    ends = [(int(cut.start), int(cut.stop) + (place == CELLS)) for cut in tile[::-1]]
    part = simulation.block(
        [first + shift for (first, _), shift in zip(ends, offset, strict=False)],
        [last - first for first, last in ends],
        coordinates=[a if a is None else a[slice(*e)] for a, e in zip(axes, ends, strict=False)],
        **block,
    )
    for name, values in fields.items():
        if isinstance(values, list):
            simulation.field(part, name, [each[tile] for each in values], place)
        else:
            simulation.field(part, name, values[tile], place, vector=values.ndim > len(tile))
    return part


def add_levels(simulation, function, leaves_only=False):
    """A function of x, y and z on cells: 16³ on the unit cube, with a middle that is refined twice.

    Covered cells have a wrong value, which nothing may use. Gives the values of those that are not.
    """
    leaves = []
    for level, (first, size) in enumerate([(0, 16), (4, 24), (12, 40)]):
        h = 1 / 16 / 2**level
        centres = (first + 0.5 + np.arange(size)) * h
        values = function(*np.meshgrid(centres, centres, centres, indexing="ij")[::-1])
        covered = np.zeros(values.shape[:3], bool)
        covered[(slice(2, -2),) * 3] = level < 2
        leaves.append(values[~covered])
        values[covered] = 1e6
        cuts = tiles(values.shape[:3], (2, 1, 3))
        if leaves_only and level < 2:
            parts = slice(0, 2), slice(2, size - 2), slice(size - 2, size)
            cuts = [tuple(parts[i] for i in at) for at in np.ndindex(3, 3, 3) if at != (1, 1, 1)]
        block = {"level": level, "refinement": 2, "spacing": (h, h, h)}
        for tile in simulation.mine(cuts):
            add_tile(simulation, tile, CELLS, {"f": values}, (first,) * 3, **block)
    return np.concatenate(leaves)


def add_tetrahedra(simulation, step=0):
    """Each rank has one tetrahedron more than its number, and then a ghost."""
    rank, count = simulation.comm.rank, simulation.comm.rank + 2
    corner = np.array([[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1]], "f4")
    points = np.concatenate([corner + np.array([i, rank, 0], "f4") for i in range(count)])
    ghosts = (np.arange(count) == count - 1).astype("u1") * 7
    cells = np.arange(1, 4 * count + 1, dtype="i4").reshape(-1, 4)
    part = simulation.cells(
        points, cells, base=1, shape=10, ghost_cells=ghosts, ghost_points=np.repeat(ghosts, 4)
    )
    simulation.field(part, "f", np.where(ghosts, 1e6, rank + step), CELLS)
    simulation.field(part, "p", points, vector=True)
