"""Saves each of ParaView's readers and filters, and statistics of it, for test_sweep.py.

pvbatch sweep_job.py FOLDER: on one rank it writes the inputs and the results to expect, and on more
it compares. Each case is logged before it starts, and a job goes on after the last that is logged.
"""

import json
import sys
from pathlib import Path

from paraview import servermanager, simple
from vtkmodules.vtkCommonCore import vtkLogger, vtkOutputWindow, vtkStringOutputWindow

sys.path.append(str(Path(__file__).parent))

import files
import sluice
import stock_files
from contents import classes_before, contents, difference, saved_steps
from outputs import RANKS, assign, read

T = ["POINTS", "T"]
# ParaView's own writers make these: the extension, the kind of data, and the readers.
WRITTEN = [
    ("vtk", "vtu", ["LegacyVTKReader"]),
    ("csv", "vti", ["CSVReader"]),
    ("stl", "vtp", ["STLReader"]),
    ("ply", "vtp", ["PLYReader"]),
    ("obj", "vtp", ["WavefrontOBJReader"]),
    ("mhd", "vti", ["MetaFileSeriesReader"]),
    ("tiff", "vti", ["TIFFSeriesReader", "TIFFReader"]),
    ("ex2", "vtu", ["ExodusIIReader", "IOSSReader"]),
    ("cgns", "vts", ["CGNSSeriesReader"]),
]
PARTITIONED = ["pvti", "pvtr", "pvts", "pvtu", "pvtp"]
# What a filter needs to give anything.
SETTINGS = {
    "Calculator": {"Function": "T*T"},
    "PythonCalculator": {"Expression": "T - max(T)"},
    "ProgrammableFilter": {"Script": "output.ShallowCopy(inputs[0].VTKObject)"},
    "Contour": {"ContourBy": T, "Isosurfaces": [0.5]},
    "ExtractTimeSteps": {"TimeStepIndices": [0, 2]},
    "ExtractBlock": {"Selectors": ["/Root"]},
    "ExtractSubset": {"VOI": [1, 5, 0, 3, 1, 3]},
    "ResampleToImage": {"SamplingDimensions": [5, 4, 3]},
    "AdaptiveResampleToImage": {"SamplingDimensions": [5, 4, 3]},
    "ThresholdTable": {"Column": ["ROWS", "T"], "MinValue": -9, "MaxValue": 9},
    "ExtractCellsByType": {"CellTypes": ["Voxel"]},
    "PlotOverLine": {"Resolution": 20},
    "Glyph": {"GlyphMode": "All Points"},
    "GaussianResampling": {"ResamplingGrid": [6, 6, 6]},
}


def write_inputs(folder):
    files.wave_files(folder / "nc", 3, shape=stock_files.SHAPE)
    for extension in (*stock_files.XML_KINDS, *PARTITIONED):
        stock_files.xml_series(folder, extension)
    stock_files.xdmf(folder)
    stock_files.ensight(folder)
    stock_files.vtkhdf_series(folder)
    stock_files.tecplot_series(folder)
    stock_files.openfoam(folder / "foam")
    sluice.save_series(read(folder / "nc"), folder / "saved.pvd")
    for extension, kind, _ in WRITTEN:
        (folder / extension).mkdir()
        source = simple.OpenDataFile(named(folder, f"{kind}_?.{kind}"))
        for step in range(1 if extension == "ex2" else 3):
            source.UpdatePipeline(step)
            writer = simple.CreateWriter(str(folder / extension / f"a{step}.{extension}"), source)
            writer.UpdatePipeline(step)


def named(folder, pattern):
    return sorted(map(str, folder.glob(pattern)))


def opened(reader, names):
    # Some readers end a parallel job if they are made with no file.
    key = {"EnSightReader": "CaseFileName"}.get(reader)
    key = key or (
        "FileNames" if hasattr(getattr(servermanager.sources, reader), "FileNames") else "FileName"
    )
    single = reader in ("EnSightReader", "WavefrontOBJReader", "TIFFReader")
    return getattr(simple, reader)(**{key: names[0] if single else names})


def reader_cases(folder):
    foam = str(folder / "foam/case.foam")
    cases = {
        "PVDReader": lambda: simple.PVDReader(FileName=str(folder / "saved.pvd")),
        "NetCDFReader": lambda: simple.NetCDFReader(
            FileName=named(folder, "nc/*"), Dimensions="(depth, lat, lon)"
        ),
        "OpenFOAMReader": lambda: simple.OpenFOAMReader(FileName=foam),
        "OpenFOAMReader, decomposed": lambda: simple.OpenFOAMReader(
            FileName=foam, CaseType="Decomposed Case"
        ),
    }
    for kind in (*stock_files.XML_KINDS, *PARTITIONED):
        cases[f".{kind}"] = lambda k=kind: simple.OpenDataFile(named(folder, f"{k}_?.{k}"))
    patterns = dict.fromkeys(("XDMFReader", "Xdmf3ReaderS", "Xdmf3ReaderT"), "series.xmf")
    patterns |= {"VTKHDFReader": "*.hdf", "TecplotReader": "*.tec", "EnSightReader": "a.case"}
    patterns |= {each: f"{kind}/*.{kind}" for kind, _, readers in WRITTEN for each in readers}
    for reader, pattern in patterns.items():
        cases[reader] = lambda r=reader, p=pattern: opened(r, named(folder, p))
    return cases


def filter_inputs(folder):
    """Each with the scalar T, and most with a vector and a cell array."""

    def grid(source):
        both = simple.PointDatatoCellData(Input=source, PassPointData=1)
        return simple.Calculator(Input=both, Function="iHat+T*jHat", ResultArrayName="V")

    def xml(kind):
        return simple.OpenDataFile(named(folder, f"{kind}_?.{kind}"))

    return {
        "grid": lambda: grid(read(folder / "nc")),
        "image": lambda: grid(xml("vti")),
        "curved": lambda: grid(xml("vts")),
        "mesh": lambda: simple.AppendDatasets(Input=[grid(read(folder / "nc"))]),
        "surface": lambda: simple.Triangulate(Input=simple.ExtractSurface(Input=grid(xml("vti")))),
        "blocks": lambda: xml("vtm"),
        "table": lambda: simple.CSVReader(FileName=named(folder, "csv/*")),
    }


def takes(name, source):
    prototype = servermanager.ProxyManager().GetPrototypeProxy("filters", name)
    ports = [
        each for each in servermanager.PropertyIterator(prototype) if each.IsA("vtkSMInputProperty")
    ]
    required = [
        port
        for port in ports
        if not (port.GetHints() and port.GetHints().FindNestedElementByName("Optional"))
    ]
    taken = prototype.GetProperty("Input")
    if not taken or sum(not port.FindDomain("vtkSMProxyListDomain") for port in required) != 1:
        return False
    taken.RemoveAllUncheckedProxies()
    taken.AddUncheckedInputConnection(source.SMProxy, 0)
    fits = taken.IsInDomains()
    taken.RemoveAllUncheckedProxies()
    return bool(fits)


def pair_filters_with_inputs(folder):
    """Each filter that has one input, with the first of ours that ParaView offers it for."""
    sources = {kind: make() for kind, make in filter_inputs(folder).items()}
    for source in sources.values():
        source.UpdatePipeline()
    pairs = {}
    definitions = servermanager.ProxyManager().GetProxyDefinitionManager()
    walk = definitions.NewSingleGroupIterator("filters")
    walk.InitTraversal()
    while not walk.IsDoneWithTraversal():
        name = walk.GetProxyName()
        label = servermanager._make_name_valid(
            walk.GetProxyDefinition().GetAttribute("label") or name
        )
        stock = hasattr(simple, label) and not name.startswith("Sluice")
        if stock and (kind := next((kind for kind in sources if takes(name, sources[kind])), None)):
            pairs[label] = kind
        walk.GoToNextItem()
    return pairs


def filtered(label, make_input):
    source = make_input()
    source.UpdatePipeline()
    proxy = getattr(simple, label)(Input=source)
    assign(proxy, **SETTINGS.get(label, {}))
    lattice = proxy.GetPropertyValue("Source") if "Source" in proxy.ListProperties() else None
    if lattice and "Resolution" in lattice.ListProperties():
        lattice.Resolution = [4] * lattice.GetProperty(
            "Resolution"
        ).SMProperty.GetNumberOfElements()
    return proxy


def cases_of_two_inputs(make):
    def points():
        return simple.PolyPointSource(Points=[1.5, 1, 1, 4, 2.5, 2])

    return {
        "ResampleWithDataset": lambda: simple.ResampleWithDataset(
            SourceDataArrays=make["image"](), DestinationMesh=points()
        ),
        "StreamTracerWithCustomSource": lambda: simple.StreamTracerWithCustomSource(
            Input=make["image"](), SeedSource=points(), Vectors=["POINTS", "V"]
        ),
        "GlyphWithCustomSource": lambda: simple.GlyphWithCustomSource(
            Input=make["image"](), GlyphSource=simple.Line(), GlyphMode="All Points"
        ),
    }


def as_paraview_gives(proxy, times):
    """On these ranks, with nothing of ours behind it."""
    gather = servermanager.filters.ReductionFilter(
        Input=proxy, PostGatherHelperName="vtkMultiBlockDataGroupFilter"
    )
    steps = {}
    for time in times:
        gather.UpdatePipeline(time)
        steps[time] = contents([gather.GetClientSideObject().GetOutputDataObject(0)])
    return steps


def attempt(source, path):
    try:
        sluice.save_series(source, path)
    except RuntimeError as error:
        return f"refused: {error}"
    return "saved"


def judge(make, out):
    """What became of the series and of its statistics, and the classes that made them."""
    proxy = make()
    verdicts = []
    for part in ("series", "statistics"):
        source = proxy if part == "series" else simple.SluiceTemporalStatistics(Input=proxy)
        path, serial = (out / f"{part}{ranks}.pvd" for ranks in (RANKS, 1))
        verdict = attempt(source, path)
        if verdict == "saved" and RANKS > 1 and serial.exists():
            found = saved_steps(path)
            verdict = difference(found, saved_steps(serial)) or "same"
            if verdict != "same" and part == "series":
                stock = as_paraview_gives(make(), list(found))
                verdict = verdict if difference(found, stock) else "as ParaView"
        verdicts.append(verdict)
    last = source.GetClientSideObject()
    return [*verdicts, sorted(classes_before(last))]


def main(folder):
    sys.stderr = sys.__stderr__
    vtkLogger.SetStderrVerbosity(vtkLogger.VERBOSITY_OFF)
    vtkOutputWindow.SetInstance(vtkStringOutputWindow())
    inputs, pairs, log = folder / "in", folder / "filters.json", folder / f"{RANKS}.log"
    if not pairs.exists():
        inputs.mkdir()
        write_inputs(inputs)
        pairs.write_text(json.dumps(pair_filters_with_inputs(inputs)))
    cases = reader_cases(inputs)
    for label, kind in json.loads(pairs.read_text()).items():
        cases[label] = lambda label=label, kind=kind: filtered(label, filter_inputs(inputs)[kind])
    cases |= cases_of_two_inputs(filter_inputs(inputs))
    log.touch()
    begun = {json.loads(line)[0] for line in log.read_text().splitlines()}
    for name in (name for name in cases if name not in begun):
        for source in sorted(simple.GetSources().values(), key=lambda each: -each.GetGlobalID()):
            simple.Delete(source)
        (folder / name).mkdir(exist_ok=True)
        with log.open("a", buffering=1) as lines:
            print(json.dumps([name, None]), file=lines)
            print(json.dumps([name, judge(cases[name], folder / name)]), file=lines)
    sluice.take_errors()
    log.rename(folder / f"{RANKS}.done")
