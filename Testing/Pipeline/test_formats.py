"""HDF5 that follows no convention, raw bricks, and NetCDF-4's oddities."""

import ctypes
import subprocess

import h5py
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import files
from outputs import grid, pieces, read, times

CUBE = np.random.default_rng(0).normal(size=(5, 6, 7))


def hdf5(path, datasets, attributes=(), **storage):
    with h5py.File(
        path, "w", libver=storage.pop("libver", None), userblock_size=storage.pop("block", 0)
    ) as file:
        for name, values in datasets.items():
            file.create_dataset(name, data=values, **(storage if np.ndim(values) > 1 else {}))
        for name, own in dict(attributes).items():
            file[name].attrs.update(own)
    return path


def test_numbers_of_every_type_load_and_strings_are_passed_over(tmp_path):
    numbers = {
        name: ("y x", np.array([[1, 2], [3, top]], name))
        for name, top in (
            ("i8", 2**40),
            ("u8", 2**41),
            ("u1", 200),
            ("u2", 60000),
            ("u4", 2**32 - 2),
            ("f4", 4),
        )
    }
    path = files.write(
        tmp_path / "f.nc", numbers | {"label": ("y x", [["a", "b"], ["c", "d"]])}, "NETCDF4"
    )
    data = grid(read(path))
    assert sorted(data) == sorted([*numbers, "points"])
    for name, (_, values) in numbers.items():
        assert_array_equal(data[name][0], values)


@pytest.mark.ranks
@pytest.mark.parametrize(
    "storage",
    [
        {},
        {"dtype": ">f8", "block": 512},
        {"compression": "gzip", "shuffle": True, "chunks": (2, 4, 3)},
        {"compression": "gzip", "chunks": (2, 4, 3), "libver": "latest"},
        {"compression": "gzip", "chunks": (2, 4, 3), "block": 512},
        {"fletcher32": True, "chunks": (2, 4, 3), "dtype": ">f8"},
        {"scaleoffset": 2, "chunks": (5, 3, 7)},
        {"dtype": "f2"},
        {"compression": "lzf", "shuffle": True, "chunks": (5, 6, 4)},
    ],
)
def test_any_layout_and_filter_gives_what_h5py_reads(tmp_path, storage):
    path = hdf5(tmp_path / "f.h5", {"fields/rho": CUBE}, **storage)
    with h5py.File(path) as file:
        assert_array_equal(
            grid(read(path, PointArrays=["fields/rho"]))["fields/rho"], file["fields/rho"][:]
        )


@pytest.mark.parametrize("number", [32015, 399])
def test_zstandard_reads_and_an_unknown_filter_is_named(tmp_path, messages, number):
    packed, size = ctypes.create_string_buffer(4096), ctypes.c_size_t
    length = ctypes.CDLL("libzstd.so.1").ZSTD_compress(
        packed, size(4096), CUBE.tobytes(), size(CUBE.nbytes), 1
    )
    np.save(tmp_path / "chunk.npy", np.frombuffer(packed.raw[:length], "u1"))
    # This process may share its HDF5 with Sluice, whose filters only decode.
    script = f"""import h5py, numpy
with h5py.File("f.h5", "w") as file:
    options = dict(chunks={CUBE.shape}, compression={number}, allow_unknown_filter=True)
    dataset = file.create_dataset("a", {CUBE.shape}, "f8", **options)
    dataset.id.write_direct_chunk((0, 0, 0), numpy.load("chunk.npy").tobytes())
"""
    subprocess.run(["/usr/bin/python3", "-c", script], cwd=tmp_path, env={}, check=True)
    if number == 32015:
        assert_array_equal(grid(read(tmp_path / "f.h5"))["a"], CUBE)
    else:
        assert pieces(read(tmp_path / "f.h5")) == []
        assert "Install that filter" in messages()


def test_virtual_datasets_and_chunks_that_were_never_written(tmp_path):
    hdf5(tmp_path / "part.h5", {"a": CUBE})
    with h5py.File(tmp_path / "f.h5", "w") as file:
        layout = h5py.VirtualLayout(CUBE.shape, "f8")
        layout[:] = h5py.VirtualSource(str(tmp_path / "part.h5"), "a", CUBE.shape)
        file.create_virtual_dataset("whole", layout)
        file.create_dataset("sparse", CUBE.shape, "f8", chunks=(1, 6, 7), fillvalue=np.nan)[2] = 1
    data = grid(read(tmp_path / "f.h5"))
    assert_array_equal(data["whole"], CUBE)
    assert_array_equal(data["sparse"][:, 0, 0], [np.nan, np.nan, 1, np.nan, np.nan])


@pytest.mark.parametrize("transposed", [False, True])
def test_datasets_named_x_y_z_are_the_axes_in_either_order(tmp_path, transposed):
    axes = {"grid/x": np.arange(7) ** 2, "grid/y": 10.0 + np.arange(6), "grid/z": -np.arange(5.0)}
    data = grid(read(hdf5(tmp_path / "f.h5", axes | {"T": CUBE.T if transposed else CUBE})))
    assert_array_equal(data["T"], CUBE[::-1])
    assert_array_equal(data["points"][0, -1, -1], [36, 15, -4])


def test_origin_and_spacing_attributes_place_the_grid(tmp_path):
    path = hdf5(
        tmp_path / "f.h5", {"T": CUBE}, {"/": {"origin": [1.0, 2, 3], "spacing": [0.5, 1, 2]}}
    )
    assert_array_equal(grid(read(path))["points"][-1, -1, -1], [4, 7, 11])


def test_openpmd_iterations_are_steps_on_their_own_axes(tmp_path):
    for step in (100, 20):
        mesh = {
            "axisLabels": np.array(list("xyz"), "S1"),
            "gridSpacing": [1.0, 2, 3],
            "gridGlobalOffset": [0.0, 0, 1],
        }
        attributes = {
            f"data/{step}": {"time": step / 10},
            f"data/{step}/rho": mesh | {"unitSI": 2.0},
        }
        hdf5(tmp_path / f"{step}.h5", {f"data/{step}/rho": CUBE * step}, attributes)
    reader = read(tmp_path)
    assert times(reader) == [2, 10]
    data = grid(reader, 10)
    assert_array_equal(data["data/rho"], CUBE.T * 200)
    assert_array_equal(data["points"][-1, -1, -1], [4, 10, 19])


@pytest.mark.parametrize("axis", [0, -1])
def test_a_dimension_of_three_holds_a_vector(tmp_path, axis):
    data = grid(
        read(
            hdf5(
                tmp_path / "f.h5",
                {"velocity": np.stack([CUBE, 2 * CUBE, 3 * CUBE], axis), "p": CUBE},
            )
        )
    )
    assert sorted(data) == ["Vectors", "p", "points", "velocity"]
    assert_array_equal(data["Vectors"], CUBE[..., None] * [1, 2, 3])
    assert_array_equal(data["velocity"], data["Vectors"])


def test_a_fourth_dimension_or_numbered_groups_are_time(tmp_path):
    stacked = read(hdf5(tmp_path / "a.h5", {"p": [CUBE, -CUBE], "time": [0.5, 1.5]}))
    groups = read(hdf5(tmp_path / "b.h5", {"step_9/p": CUBE, "step_10/p": -CUBE}))
    assert (times(stacked), times(groups)) == ([0.5, 1.5], [9, 10])
    assert_array_equal(grid(stacked, 1.5)["p"], -CUBE)
    assert_array_equal(grid(groups, 10)["p"], -CUBE)


def test_a_header_that_promises_too_much_allocates_nothing(tmp_path, messages):
    with h5py.File(tmp_path / "f.h5", "w") as file:
        file.create_dataset("a", (10**5,) * 3, "f4", chunks=(1, 100, 100))
    assert pieces(read(tmp_path / "f.h5", Loading="Full")) == []
    assert "MemoryBudget" in messages()


def test_a_damaged_chunk_is_named(tmp_path, messages):
    path = hdf5(tmp_path / "f.h5", {"a": CUBE}, compression="gzip", chunks=(1, 6, 7))
    with h5py.File(path) as file:
        offset = file["a"].id.get_chunk_info(3).byte_offset
    with path.open("r+b") as file:
        file.seek(offset + 20)
        file.write(b"damage")
    assert pieces(read(path)) == []
    assert f"{path}: the chunk of a at (3, 0, 0) is damaged" in messages()


HEADER = """# A comment
TIME: 1.5
DATA_FILE: brick é.raw
DATA_SIZE: 7 6 5
DATA_FORMAT: DOUBLE
VARIABLE: rho
DATA_ENDIAN: BIG
CENTERING: zonal
BRICK_ORIGIN: 0. 0. 10.
BRICK_SIZE: 7. 12. 5.
BYTE_OFFSET: 4
"""


def brick(folder, header=HEADER, encoding="utf-8"):
    (folder / "brick é.raw").write_bytes(b"head" + CUBE.astype(">f8").tobytes())
    (folder / "f.bov").write_bytes(header.encode(encoding))
    return folder / "f.bov"


@pytest.mark.parametrize(
    ("header", "encoding"),
    [
        (HEADER, "utf-8"),
        (HEADER.replace("\n", "\r\n"), "utf-8-sig"),
        (HEADER.lower().strip(), "utf-8"),
        (HEADER.replace(": ", " :\t"), "utf-16"),
    ],
    ids=["clean", "CRLF and BOM", "lower case", "UTF-16"],
)
def test_a_bov_reads_however_it_was_saved(tmp_path, header, encoding):
    reader = read(brick(tmp_path, header, encoding))
    data = grid(reader)
    assert_array_equal(data["rho"], CUBE)
    assert_array_equal(data["points"][0, 0, 0], [0.5, 1, 10.5])
    assert times(reader) == [1.5]


def test_nodal_values_reach_the_corners_and_no_integer_is_a_fill_value(tmp_path):
    path = brick(tmp_path, HEADER.replace("zonal", "nodal").replace("DOUBLE", "SHORT"))
    (tmp_path / "brick é.raw").write_bytes(b"head" + np.full(CUBE.shape, -32767, ">i2").tobytes())
    data = grid(read(path))
    assert_allclose(data["points"][-1, -1, -1], [7, 12, 15], rtol=1e-5)
    assert_array_equal(data["rho"], -32767)


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("7 6 5", "7 6 6", "The file is cut short"),
        ("7 6 5", "60000000 60000000 60000000", "The file is cut short"),
        ("7 6 5", "7 6", 'DATA_SIZE is "7 6"'),
        ("7 6 5", "7 -6 5", "DATA_SIZE"),
        ("DOUBLE", "QUAD", "one of BYTE"),
        ("1.5", "1,5", 'TIME is "1,5"'),
        ("DATA_FORMAT: DOUBLE\n", "", "has no DATA_FORMAT"),
        ("brick é", "other", "other.raw, is not there"),
    ],
)
def test_a_bad_bov_is_refused_with_the_key(tmp_path, messages, old, new, words):
    path = brick(tmp_path, HEADER.replace(old, new))
    assert pieces(read(path)) == []
    said = messages()
    assert str(path) in said
    assert words in said


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [("DOUBLE", "FLOAT", "Check DATA_SIZE"), ("CENTERING", "CENTRING", '"centring"')],
)
def test_a_doubtful_bov_is_warned_of(tmp_path, messages, old, new, words):
    assert pieces(read(brick(tmp_path, HEADER.replace(old, new))))
    assert words in messages()
