"""Small files in the layouts of the models that have meshes. Their fields are formulas."""

import netCDF4
import numpy as np
from scipy.spatial import ConvexHull, SphericalVoronoi

from Data.estuary import Estuary

RADIUS = 6_371_000
TIMES = np.array([0, 3600, 7200.0])
SECONDS = {"units": "seconds since 2020-01-01"}
BASIN = Estuary(12, 10, 4, island=False, shuffled=True)
# Of the rotation in the basin, and of that of the globe.
SPIN, GLOBE_SPIN = 2 * np.pi / 7200, 2 * np.pi / 72_000
DEPTHS = np.array([0, 10, 30, 60, 100.0])


def write(path, variables, **attributes):
    """Each variable is its dimensions, its values and maybe its attributes."""
    with netCDF4.Dataset(path, "w") as data:
        data.setncatts(attributes)
        for name, (dimensions, given, *rest) in variables.items():
            values, own = np.asarray(given), dict(*rest)
            for dimension, size in zip(dimensions.split(), values.shape, strict=True):
                if dimension not in data.dimensions:
                    data.createDimension(dimension, None if dimension.lower() == "time" else size)
            fill = own.pop("_FillValue", None)
            variable = data.createVariable(name, values.dtype, dimensions.split(), fill_value=fill)
            variable[...] = values
            variable.setncatts(own)
    return path


def swirl(x, y):
    return -SPIN * (y - 500), SPIN * (x - 600)


def scalar(x, y, z, time):
    return x / 100 + y / 50 + z + time / 3600


def series(make):
    return np.array([make(time) for time in TIMES])


def steady(values, levels=None):
    values = values if levels is None else np.tile(values, (levels, 1))
    return series(lambda _: values)


def ugrid(path, nodes, faces, variables, **connectivity):
    topology = {
        "cf_role": "mesh_topology",
        "topology_dimension": 2,
        "node_coordinates": "x y",
        "face_node_connectivity": "corners",
    }
    mesh = {
        "Mesh2": ("", 0, topology),
        "x": ("nNodes", nodes[:, 0], {"units": "m"}),
        "y": ("nNodes", nodes[:, 1], {"units": "m"}),
        "corners": ("nFaces nCorners", faces, connectivity),
        "time": ("time", TIMES, SECONDS),
    }
    return write(path, mesh | variables)


def flat(folder, location="nNodes"):
    """Quads and triangles."""
    nodes = np.stack(np.meshgrid(np.arange(13), np.arange(11)), -1).reshape(-1, 2) * 100.0
    faces = []
    for a in (j * 13 + i for j in range(10) for i in range(12)):
        halves = [[a, a + 1, a + 14, -1], [a, a + 13, a + 14, -1]]
        faces += halves if a % 3 else [[a, a + 1, a + 14, a + 13]]
    x, y = (nodes if location == "nNodes" else middles(nodes, faces)).T
    u, v = swirl(x, y)
    fields = {"u": steady(u), "v": steady(v), "temp": series(lambda t: scalar(x, y, 0, t))}
    variables = {name: (f"time {location}", values) for name, values in fields.items()}
    return [ugrid(folder / "flat.nc", nodes, faces, variables, _FillValue=-1)]


def middles(nodes, faces):
    return np.array([nodes[[n for n in face if n >= 0]].mean(axis=0) for face in faces])


def sigma_on_faces(folder):
    """As D-Flow has it: CF's formula, with its terms on the faces and the levels last."""
    nodes, faces = BASIN.mesh
    x, y = middles(nodes, faces).T
    terms = {"standard_name": "ocean_sigma_coordinate", "positive": "up"}
    sigma = np.array([-0.875, -0.625, -0.375, -0.125])
    u, v = (steady(each, 4).transpose(0, 2, 1) for each in swirl(x, y))
    heights = series(lambda t: BASIN.height(x[:, None], y[:, None], sigma, t))
    variables = {
        "layer_sigma": (
            "nLayers",
            sigma,
            terms | {"formula_terms": "sigma: layer_sigma eta: s1 depth: bed"},
        ),
        "s1": ("time nFaces", series(lambda t: BASIN.surface(x, t))),
        "bed": ("nFaces", BASIN.depth(x, y)),
        "ucx": ("time nFaces nLayers", u),
        "ucy": ("time nFaces nLayers", v),
        "temp": (
            "time nFaces nLayers",
            scalar(x[:, None], y[:, None], heights, TIMES[:, None, None]),
        ),
    }
    return [ugrid(folder / "map.nc", nodes, faces + 1, variables, start_index=1)]


FVCOM_SIGMA = np.array([0, -0.1, -0.3, -0.6, -1])


def fvcom(folder, wet=None, wind=(0, 0)):
    nodes, faces = BASIN.mesh
    x, y = nodes.T
    siglev = np.tile(FVCOM_SIGMA[:, None], len(x))
    siglay = (siglev[1:] + siglev[:-1]) / 2
    u, v = swirl(*middles(nodes, faces).T)
    speed = {"units": "meters s-1"}
    variables = {
        "x": ("node", x, {"units": "meters"}),
        "y": ("node", y, {"units": "meters"}),
        "lon": ("node", 0 * x),
        "lat": ("node", 0 * x),
        "nv": ("three nele", faces.T[::-1] + 1),
        "nbe": ("three nele", faces.T),
        "siglay": ("siglay node", siglay),
        "siglev": ("siglev node", siglev),
        "h": ("node", BASIN.depth(x, y)),
        "time": ("time", TIMES, SECONDS),
        "zeta": ("time node", series(lambda t: BASIN.surface(x, t))),
        "temp": (
            "time siglay node",
            series(lambda t: scalar(x, y, BASIN.height(x, y, siglay, t), t)),
        ),
        "u": ("time siglay nele", steady(u, 4), speed),
        "v": ("time siglay nele", steady(v, 4), speed),
        "uwind_speed": ("time nele", steady(0 * u + wind[0]), speed),
        "vwind_speed": ("time nele", steady(0 * u + wind[1]), speed),
        "wet_cells": ("time nele", steady(np.ones(len(u), "i4")) if wet is None else wet),
    }
    return [write(folder / "fvcom.nc", variables, source="FVCOM_4.3", CoordinateSystem="Cartesian")]


def schism(folder):
    """Since version 5.10, with a file for each variable."""
    nodes, faces = BASIN.mesh
    x, y = nodes[:, :1], nodes[:, 1:]
    time = {"time": ("time", TIMES, SECONDS)}
    mesh = {
        "SCHISM_hgrid_node_x": ("nSCHISM_hgrid_node", x[:, 0], {"units": "m"}),
        "SCHISM_hgrid_node_y": ("nSCHISM_hgrid_node", y[:, 0], {"units": "m"}),
        "SCHISM_hgrid_face_nodes": (
            "nSCHISM_hgrid_face four",
            np.pad(faces + 1, [(0, 0), (0, 1)], constant_values=-1),
        ),
        "dryFlagNode": ("time nSCHISM_hgrid_node", steady(0 * x[:, 0])),
    }
    heights = series(lambda t: BASIN.height(x, y, np.linspace(-1, 0, 5), t))
    u, v = swirl(x, y)
    fields = {
        "zCoordinates": heights,
        "horizontalVelX": u + 0 * heights,
        "horizontalVelY": v + 0 * heights,
        "temp": scalar(x, y, heights, TIMES[:, None, None]),
    }
    layered = "time nSCHISM_hgrid_node nSCHISM_vgrid_layers"
    return [write(folder / "out2d_1.nc", time | mesh)] + [
        write(folder / f"{name}_1.nc", time | {name: (layered, values)})
        for name, values in fields.items()
    ]


def adcirc(folder):
    nodes, faces = BASIN.mesh
    u, v = swirl(*nodes.T)
    variables = {
        "x": ("node", nodes[:, 0], {"units": "m"}),
        "y": ("node", nodes[:, 1], {"units": "m"}),
        "element": ("nele nvertex", faces + 1),
        "time": ("time", TIMES, SECONDS),
        "u-vel": ("time node", steady(u)),
        "v-vel": ("time node", steady(v)),
        "temp": ("time node", series(lambda t: scalar(*nodes.T, 0, t)), {"dry_Value": -99999.0}),
    }
    return [write(folder / "fort.64.nc", variables)]


def globe_points(count=3000):
    """A Fibonacci lattice."""
    z, angle = np.linspace(-1, 1, 2 * count + 1)[1::2], np.arange(count) * np.pi * (3 - np.sqrt(5))
    return np.column_stack(
        [np.sqrt(1 - z * z) * np.cos(angle), np.sqrt(1 - z * z) * np.sin(angle), z]
    )


def radians(points):
    return np.arctan2(points[..., 1], points[..., 0]), np.arctan2(
        points[..., 2], np.hypot(points[..., 0], points[..., 1])
    )


def over_the_poles(points):
    """The globe turns about its x axis."""
    lon, lat = radians(points)
    return -GLOBE_SPIN * RADIUS * np.sin(lat) * np.cos(lon), GLOBE_SPIN * RADIUS * np.sin(lon)


def mpas(folder):
    """The ocean, with its mesh in a file of its own. The south has a level less."""
    cells = globe_points()
    voronoi = SphericalVoronoi(cells)
    voronoi.sort_vertices_of_regions()
    counts = np.array([len(each) for each in voronoi.regions], "i4")
    levels = np.where(cells[:, 2] < 0, 3, 4).astype("i4")
    lon, lat = radians(voronoi.vertices)
    mesh = {
        "lonVertex": ("nVertices", lon % (2 * np.pi)),
        "latVertex": ("nVertices", lat),
        "verticesOnCell": (
            "nCells maxEdges",
            [[*each, *[7] * (9 - len(each))] for each in voronoi.regions] + np.int32(1),
        ),
        "nEdgesOnCell": ("nCells", counts),
        "lonCell": ("nCells", radians(cells)[0]),
        "latCell": ("nCells", radians(cells)[1]),
        "maxLevelCell": ("nCells", levels),
        "bottomDepth": ("nCells", DEPTHS[levels]),
    }
    wet = np.arange(4) < levels[:, None]
    u, v = over_the_poles(cells)
    fields = {
        "layerThickness": np.diff(DEPTHS),
        "velocityZonal": u[:, None],
        "velocityMeridional": v[:, None],
        "temp": cells[:, 2:] ** 2 + np.arange(4),
    }
    dates = np.array([list(f"2020-01-01_0{hour}:00:00".ljust(64)) for hour in range(3)], "S1")
    data = {"xtime": ("Time StrLen", dates)} | {
        name: ("Time nCells nVertLevels", steady(np.where(wet, values, -9.99e33)))
        for name, values in fields.items()
    }
    attributes = {"on_a_sphere": "YES", "core_name": "ocean"}
    return [
        write(folder / "init.nc", mesh, **attributes),
        write(folder / "output.nc", data, **attributes),
    ]


def icon(folder, uuid="a"):
    nodes = globe_points()
    faces = ConvexHull(nodes).simplices
    cells = nodes[faces].mean(axis=1)
    lon, lat = radians(nodes)
    mesh = {
        "vlon": ("vertex", lon, {"units": "radian", "standard_name": "longitude"}),
        "vlat": ("vertex", lat, {"units": "radian", "standard_name": "latitude"}),
        "vertex_of_cell": ("nv cell", faces.T + 1),
    }
    u, v = over_the_poles(cells)
    counted = {"long_name": "generalized_height", "standard_name": "height", "axis": "Z"}
    speed = {"units": "m s-1"}
    data = {
        "time": ("time", TIMES, SECONDS),
        "height": ("height", [1.0, 2, 3], counted),
        "height_2": ("height_2", [1.0, 2, 3, 4], counted),
        "z_ifc": (
            "height_2 ncells",
            np.tile([[9000.0], [4000], [1000], [0]], len(u)),
            {"units": "m"},
        ),
        "u": ("time height ncells", steady(u, 3), speed),
        "v": ("time height ncells", steady(v, 3), speed),
        "w": ("time height_2 ncells", steady(0 * u + 0.1, 4), speed),
        "temp": ("time height ncells", steady(cells[:, 2] ** 2 + np.arange(3)[:, None])),
    }
    return [
        write(folder / "grid.nc", mesh, uuidOfHGrid="a"),
        write(folder / "atm.nc", data, uuidOfHGrid=uuid),
    ]


def fesom(folder):
    """It writes 0 under the floor."""
    nodes = globe_points()
    faces = ConvexHull(nodes).simplices
    cells = nodes[faces].mean(axis=1)
    interfaces = np.where(cells[:, 2] < 0, 4, 5).astype("i4")
    at_nodes = np.zeros(len(nodes), "i4")
    np.maximum.at(at_nodes, faces, interfaces[:, None])
    lon, lat = np.degrees(radians(nodes))
    mesh = {
        "lon": ("nod2", lon, {"units": "degrees_east"}),
        "lat": ("nod2", lat, {"units": "degrees_north"}),
        "face_nodes": ("n3 elem", faces.T + 1),
        "nlevels": ("elem", interfaces),
        "nlevels_nod2D": ("nod2", at_nodes),
    }
    u, v = over_the_poles(cells)
    paths = [write(folder / "fesom.mesh.diag.nc", mesh)]
    layers = (DEPTHS[1:] + DEPTHS[:-1]) / 2
    fields = {
        "u": ("elem", u[:, None]),
        "v": ("elem", v[:, None]),
        "temp": ("nod2", nodes[:, 2:] ** 2 + np.arange(4)),
    }
    for name, (place, values) in fields.items():
        wet = np.arange(4) < (interfaces if place == "elem" else at_nodes)[:, None] - 1
        variables = {
            "time": ("time", TIMES, SECONDS),
            "nz1": ("nz1", layers),
            name: (
                f"time {place} nz1",
                steady(values * wet),
                {"units": "C" if name == "temp" else "m/s"},
            ),
        }
        paths.append(write(folder / f"{name}.fesom.2020.nc", variables))
    return paths
