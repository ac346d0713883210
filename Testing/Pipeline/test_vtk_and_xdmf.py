"""VTK's XML files as VTK and Sluice write them, and XDMF as ParaView reads it."""

import h5py
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from paraview import simple
from vtkmodules import vtkIOXML
from vtkmodules.util.numpy_support import numpy_to_vtk, vtk_to_numpy
from vtkmodules.vtkCommonCore import vtkPoints
from vtkmodules.vtkCommonDataModel import vtkImageData, vtkRectilinearGrid, vtkStructuredGrid
from vtkmodules.vtkFiltersCore import vtkAppendFilter, vtkCellCenters
from vtkmodules.vtkFiltersGeneral import vtkDataSetTriangleFilter, vtkRectilinearGridToPointSet

import sluice
from outputs import RANKS, arrays, coordinates, ends, follow, grid, pieces, read, times

SHAPE = (7, 6, 5)
ENCODINGS = {
    "ascii": {"DataMode": 0},
    "inline": {"DataMode": 1, "CompressorType": 0},
    "inline zlib": {"DataMode": 1, "HeaderType": 64, "BlockSize": 256},
    "raw": {"EncodeAppendedData": 0, "CompressorType": 0, "ByteOrder": 0},
    "raw lz4": {"EncodeAppendedData": 0, "CompressorType": 2, "BlockSize": 512},
    "base64": {"CompressorType": 0, "HeaderType": 64},
    "base64 lzma": {"CompressorType": 3, "ByteOrder": 0},
    "pieces": {"NumberOfPieces": 2, "EncodeAppendedData": 0, "CompressorType": 0},
}
WRITERS = {
    "vti": vtkIOXML.vtkXMLImageDataWriter,
    "vtr": vtkIOXML.vtkXMLRectilinearGridWriter,
    "vts": vtkIOXML.vtkXMLStructuredGridWriter,
    "vtu": vtkIOXML.vtkXMLUnstructuredGridWriter,
}


def linear(points):
    return points @ [1.0, 10, 100]


def spin(points):
    return np.stack([3 - points[..., 1], points[..., 0] - 3, 0 * points[..., 0]], -1)


def run(kind, data):
    stage = kind()
    stage.SetInputData(data)
    stage.Update()
    return stage.GetOutput()


def make(ending):
    if ending == "vtr":
        data = vtkRectilinearGrid()
        data.SetDimensions(SHAPE)
        for axis, size in zip("XYZ", SHAPE, strict=True):
            getattr(data, f"Set{axis}Coordinates")(numpy_to_vtk(np.arange(size) ** 1.25, 1))
    else:
        data = vtkImageData()
        data.SetExtent(2, 8, 0, 5, -1, 3)
        data.SetOrigin(-2, 0.5, 1)
    if ending == "vts":
        places, data = coordinates(data).reshape(-1, 3), vtkStructuredGrid()
        data.SetExtent(2, 8, 0, 5, -1, 3)
        data.SetPoints(vtkPoints())
        data.GetPoints().SetData(numpy_to_vtk(places + 0.25 * places[:, [1, 2, 0]], 1))
    points = coordinates(data).reshape(-1, 3)
    middles = vtk_to_numpy(run(vtkCellCenters, data).GetPoints().GetData())
    for name, values in (("p", linear(points)), ("flow", spin(points)), ("c", linear(middles))):
        array = numpy_to_vtk(values, 1)
        array.SetName(name)
        (data.GetCellData() if name == "c" else data.GetPointData()).AddArray(array)
    return run(vtkAppendFilter, data) if ending == "vtu" else data


def write(data, path, **settings):
    writer = WRITERS[path.suffix[1:]]()
    for name, value in ({"InputData": data, "FileName": str(path)} | settings).items():
        getattr(writer, f"Set{name}")(value)
    writer.Write()
    return path


def require_linear(reader, name, time=None, factor=1):
    """On points or on cells, of any kind of output."""
    for part in pieces(reader, time):
        on_cells = part.GetCellData().HasArray(name)
        source = run(vtkCellCenters, part) if on_cells else part
        places = np.array([source.GetPoint(i) for i in range(source.GetNumberOfPoints())])
        assert_allclose(arrays(source.GetPointData())[name], factor * linear(places), atol=1e-3)
    assert pieces(reader, time)


@pytest.mark.parametrize("ending", WRITERS)
def test_every_encoding_gives_values_at_their_places(ending, tmp_path):
    for number, settings in enumerate(ENCODINGS.values()):
        path = write(make(ending), tmp_path / f"{number}.{ending}", **settings)
        for name in ("p", "c"):
            require_linear(read(path, PointArrays=[name]), name)


@pytest.mark.ranks
@pytest.mark.parametrize("ending", WRITERS)
@pytest.mark.parametrize("loading", ["Full", "On Demand"])
def test_a_collection_is_traced_through_its_times(ending, loading, tmp_path):
    data = run(vtkDataSetTriangleFilter, make("vti")) if ending == "vtu" else make(ending)
    write(data, tmp_path / f"a.{ending}")
    steps = "".join(f'<DataSet timestep="{time}" file="a.{ending}"/>' for time in (0, 1, 4))
    (tmp_path / "a.pvd").write_text(
        f'<VTKFile type="Collection"><Collection>{steps}</Collection></VTKFile>'
    )
    reader = read(tmp_path, Loading=loading)
    assert times(reader) == [0, 1, 4]
    found = ends(follow(reader, [4, 3, 2], EndTime=np.pi, TimeStep=0.02, TimeUnit="s"))
    assert_allclose(found, [[2, 3, 2]], atol=1e-6)


@pytest.mark.ranks
@pytest.mark.parametrize("ending", WRITERS)
def test_what_sluice_saves_in_pieces_reads_back(ending, tmp_path):
    source = read(write(make(ending), tmp_path / f"a.{ending}"))
    sluice.save_series(source, tmp_path / "b.pvd")
    back = read(tmp_path / "b.pvd")
    require_linear(back, "p")
    for part in pieces(back):
        places = np.array([part.GetPoint(i) for i in range(part.GetNumberOfPoints())])
        assert_allclose(arrays(part.GetPointData())["Vectors"], spin(places), atol=1e-6)
    if ending != "vtu":
        assert_array_equal(grid(back)["points"], grid(source)["points"])


@pytest.mark.parametrize("tetrahedra", [False, True])
def test_a_mean_through_space_weighs_volumes_and_leaves_out_ghosts(tetrahedra, tmp_path):
    data = run(vtkDataSetTriangleFilter if tetrahedra else vtkAppendFilter, make("vtr"))
    write(data, tmp_path / "own.vtu")
    data.AllocateCellGhostArray().Fill(1)
    write(data, tmp_path / "ghosts.vtu")
    listed = '<Piece Source="own.vtu"/><Piece Source="ghosts.vtu"/>'
    kind = "PUnstructuredGrid"
    (tmp_path / "a.pvtu").write_text(f'<VTKFile type="{kind}"><{kind}>{listed}</{kind}></VTKFile>')
    mean = simple.SluiceSpatialStatistics(Input=read(tmp_path / "a.pvtu", PointArrays=["c"]))
    mean.UpdatePipeline()
    row = arrays(mean.GetClientSideObject().GetOutputDataObject(0).GetRowData())
    size = (np.array(SHAPE) - 1) ** 1.25
    assert_allclose(row["c_integral"], size.prod() * linear(size / 2), rtol=1e-6)


@pytest.mark.ranks
@pytest.mark.parametrize("ending", ["vtr", "vts"])
@pytest.mark.parametrize("name", ["p", "c"])
def test_a_stretched_grid_ends_at_its_outer_points(ending, name, tmp_path):
    data = make("vtr")
    data = run(vtkRectilinearGridToPointSet, data) if ending == "vts" else data
    (data.GetPointData() if name == "c" else data.GetCellData()).Initialize()
    path = write(data, tmp_path / f"a.{ending}", DataMode=1)
    size = (np.array(SHAPE) - 1) ** 1.25
    for source in (read(path, PointArrays=[name]), simple.OpenDataFile(str(path))):
        mean = simple.SluiceSpatialStatistics(Input=source)
        mean.UpdatePipeline()
        row = arrays(mean.GetClientSideObject().GetOutputDataObject(0).GetRowData())
        assert_allclose(row[f"{name}_integral"], size.prod() * linear(size / 2), rtol=1e-6)


def test_points_that_are_blanked_are_invalid(tmp_path):
    data = make("vts")
    data.BlankPoint(9)
    values = grid(read(write(data, tmp_path / "a.vts"), PointArrays=["p"]))["p"]
    assert np.flatnonzero(np.isnan(values)).tolist() == [9]


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_a_cut_file_is_refused_by_name(encoding, tmp_path, messages):
    path = write(make("vtu"), tmp_path / "a.vtu", **ENCODINGS[encoding])
    path.write_bytes(path.read_bytes()[:-300])
    assert pieces(read(path)) == []
    assert f"{path}: " in messages()


def test_a_mesh_that_moves_by_one_point_is_refused(tmp_path, messages):
    data = make("vtu")
    write(data, tmp_path / "0.vtu")
    data.GetPoints().SetPoint(3, 1, 0.4, 0)
    write(data, tmp_path / "1.vtu")
    assert pieces(read(tmp_path)) == []
    assert "For a mesh that moves or changes" in messages()


def test_paraview_still_opens_its_own_files_with_its_own_readers(tmp_path):
    for ending in WRITERS:
        # With Debian 12's updated expat, ParaView 5.11 fails on some files with appended data.
        path = write(make(ending), tmp_path / f"a.{ending}", **ENCODINGS["inline"])
        assert simple.OpenDataFile(str(path)).GetXMLName().startswith("XML")
    sluice.save_series(read(path), tmp_path / "a.pvd")
    assert simple.OpenDataFile(str(tmp_path / "a.pvd")).GetXMLName() == "PVDReader"
    maker = Xdmf(tmp_path, "hdf5")
    assert "Sluice" not in simple.OpenDataFile(str(maker.save(maker.grid("S")))).GetXMLName()


class Xdmf:
    """Keeps arrays in the way of `form`, and gives their DataItems."""

    def __init__(self, folder, form):
        self.folder, self.form, self.count = folder, form, 0

    def item(self, values):
        values, self.count = np.asarray(values), self.count + 1
        kind = "Int" if values.dtype.kind == "i" else "Float"
        start = f'<DataItem Dimensions="{" ".join(map(str, values.shape))}" NumberType="{kind}"'
        start += ' Precision="8"'
        if self.form == "xml" or values.size <= 9:
            return f'{start} Format="XML">{" ".join(map(str, values.ravel()))}</DataItem>'
        if self.form == "raw":
            stored = values.astype(values.dtype.newbyteorder(">"))
            (self.folder / f"{self.count}.bin").write_bytes(b"1234" + stored.tobytes())
            return f'{start} Format="Binary" Endian="Big" Seek="4">{self.count}.bin</DataItem>'
        packing = {"compression": "gzip"} if "gzip" in self.form else {}
        slab = self.form.startswith("slab")
        with h5py.File(self.folder / "a.h5", "a") as data:
            stored = np.stack([values * 0, values], -1) if slab else values
            data.create_dataset(f"g/{self.count}", data=stored, **packing)
        whole = f'<DataItem Dimensions="{" ".join(map(str, stored.shape))}" NumberType="{kind}"'
        whole += f' Precision="8" Format="HDF">&Heavy;:/g/{self.count}</DataItem>'
        if not slab:
            return whole
        numbers = [*[0] * values.ndim, 1, *[1] * stored.ndim, *values.shape, 1]
        chosen = f'<DataItem Dimensions="3 {stored.ndim}">{" ".join(map(str, numbers))}</DataItem>'
        return f'{start} ItemType="HyperSlab">{chosen}{whole}</DataItem>'

    def grid(self, kind, factor=1, shift=0):
        data = make({"CoRect": "vti", "Rect": "vtr", "S": "vts"}.get(kind, "vti"))
        points = coordinates(data) + np.array([shift, 0, 0])
        if kind == "CoRect":
            geometry = "ORIGIN_DXDYDZ", [points[0, 0, 0, ::-1], [1.0, 1, 1]]
        elif kind == "Rect":
            geometry = "VXVYVZ", [points[0, 0, :, 0], points[0, :, 0, 1], points[:, 0, 0, 2]]
        else:
            geometry = ("X_Y_Z", np.moveaxis(points, -1, 0)) if kind == "S" else ("XYZ", [points])
        topology = f'<Topology TopologyType="3D{kind}Mesh" Dimensions="5 6 7"/>'
        if kind in ("Hexahedron", "Mixed"):
            corners = vtk_to_numpy(run(vtkAppendFilter, make("vts")).GetCells().GetData())
            corners = corners.reshape(-1, 9) + np.eye(9, dtype=int)[0]
            listed = self.item(corners if kind == "Mixed" else corners[:, 1:])
            topology = f'<Topology TopologyType="{kind}" NumberOfElements="120">{listed}</Topology>'
        middles = sum(points[k:, j:, i:][:4, :5, :6] for i, j, k in np.ndindex(2, 2, 2)) / 8
        parts = "".join(self.item(each) for each in np.moveaxis(spin(points), -1, 0))
        return f"""<Grid>{topology}
            <Geometry GeometryType="{geometry[0]}">{"".join(map(self.item, geometry[1]))}</Geometry>
            <Attribute Name="p" Center="Node">{self.item(factor * linear(points))}</Attribute>
            <Attribute Name="c" Center="Cell">{self.item(factor * linear(middles))}</Attribute>
            <Attribute Name="flow" Center="Node" AttributeType="Vector">
            <DataItem ItemType="Function" Function="JOIN($0, $1, $2)" Dimensions="5 6 7 3">{parts}
            </DataItem></Attribute></Grid>"""

    def save(self, content):
        start = '<?xml version="1.0"?><!DOCTYPE Xdmf SYSTEM "Xdmf.dtd" [<!ENTITY Heavy "a.h5">]>'
        start += '<Xdmf Version="2.0" xmlns:xi="http://www.w3.org/2001/XInclude">'
        (self.folder / "a.xmf").write_text(f"{start}<Domain>{content}</Domain></Xdmf>")
        return self.folder / "a.xmf"


def through_time(grids):
    time = '<Time TimeType="HyperSlab"><DataItem Dimensions="3">2 0.5 2</DataItem></Time>'
    return f'<Grid GridType="Collection" CollectionType="Temporal">{time}{"".join(grids)}</Grid>'


@pytest.mark.parametrize("kind", ["CoRect", "Rect", "S", "Hexahedron", "Mixed"])
@pytest.mark.parametrize("form", ["xml", "raw", "hdf5", "gzip", "slab", "slab gzip"])
def test_xdmf_gives_values_at_their_places_and_times(form, kind, tmp_path):
    maker = Xdmf(tmp_path, form)
    path = maker.save(through_time(maker.grid(kind, factor) for factor in (1, 2)))
    for name in ("p", "c"):
        reader = read(path, PointArrays=[name])
        assert times(reader) == [2, 2.5]
        require_linear(reader, name, 2.5, 2)
    (part, *_) = pieces(read(path, PointArrays=["Vectors"]))
    places = np.array([part.GetPoint(i) for i in range(part.GetNumberOfPoints())])
    assert_allclose(arrays(part.GetPointData())["Vectors"], spin(places), atol=1e-6)
    # On more ranks, ParaView's own reader hangs.
    if form == "hdf5" and RANKS == 1:
        require_linear(simple.MergeBlocks(Input=simple.XDMFReader(FileNames=[str(path)])), "p", 2)


@pytest.mark.parametrize(("kind", "count"), [("CoRect", 390), ("Hexahedron", 420)])
def test_the_blocks_of_a_spatial_collection_are_joined(kind, count, tmp_path):
    maker = Xdmf(tmp_path, "hdf5")
    blocks = "".join(maker.grid(kind, shift=shift) for shift in (6, 0))
    path = maker.save(f'<Grid GridType="Collection" CollectionType="Spatial">{blocks}</Grid>')
    for name in ("c", "p"):
        require_linear(reader := read(path, PointArrays=[name]), name)
    assert sum(part.GetNumberOfPoints() for part in pieces(reader)) >= count


def test_steps_may_share_a_mesh_by_reference_or_by_include(tmp_path):
    maker = Xdmf(tmp_path, "hdf5")
    first, second = (maker.grid("Hexahedron", factor) for factor in (1, 2))
    shared = '<Topology Reference="/Xdmf/Domain/Grid/Grid[1]/Topology"/>'
    shared += '<xi:include xpointer="xpointer(//Grid/Grid[1]/Geometry)"/>'
    second = f"<Grid>{shared}{second[second.index('<Attribute') :]}"
    require_linear(read(maker.save(through_time([first, second])), PointArrays=["p"]), "p", 2.5, 2)


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("</Domain>", "", "the XML is damaged"),
        (">4.bin", ">http://127.0.0.1/4.bin", "which is not there"),
        ('Seek="4"', 'Seek="40"', "cut short"),
        ('Dimensions="5 6 7"/>', 'Dimensions="5 6 70000"/>', "its Geometry has 210 points"),
        ("<Topology", '<Topology Reference="/Xdmf/Domain/Grid/Topology"', "references do not end"),
    ],
)
def test_bad_xdmf_is_refused_by_name(old, new, words, tmp_path, messages):
    maker = Xdmf(tmp_path, "raw")
    path = maker.save(maker.grid("S"))
    path.write_text(path.read_text().replace(old, new))
    assert pieces(read(path)) == []
    said = messages()
    assert f"{path}: " in said
    assert words in said
