"""Solid rotation of the sphere, and grids to store it on."""

import numpy as np

import files

RADIUS = 6_371_000
DAY = 86_400


def up(lon, lat):
    lon, lat = np.broadcast_arrays(np.radians(lon), np.radians(lat))
    return np.stack([np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), np.sin(lat)], axis=-1)


def angles(points):
    x, y, z = np.moveaxis(points, -1, 0)
    return np.degrees(np.arctan2(y, x)), np.degrees(np.arctan2(z, np.hypot(x, y)))


def east_north(lon, lat):
    return up(lon + 90, 0 * lat), up(lon, lat + 90)


def turned(points, axis, angle):
    """By Rodrigues' formula; `angle` may have one value per point."""
    angle = np.asarray(angle)[..., None]
    along = (points @ axis)[..., None] * axis
    return along + (points - along) * np.cos(angle) + np.cross(axis, points) * np.sin(angle)


def wind(points, axis, basis):
    """The components of one turn per day about `axis`, in m/s."""
    velocity = np.cross(axis, points) * RADIUS * 2 * np.pi / DAY
    return [(velocity * direction).sum(axis=-1) for direction in basis]


def error(line, axis):
    """How far a line strays from that rotation, in degrees."""
    points = up(*line.points[:, :2].T)
    exact = turned(points[0], axis, 2 * np.pi * line.IntegrationTime / DAY)
    return np.degrees(np.linalg.norm(points - exact, axis=-1).max())


def rotated_grid(lon, lat, tilt):
    """The points and axes of a grid whose pole is tilted by `tilt` degrees."""
    lon, lat = np.meshgrid(lon, lat)
    about = np.array([0.6, 0.8, 0])
    points, *basis = (
        turned(each, about, np.radians(tilt)) for each in (up(lon, lat), *east_north(lon, lat))
    )
    return points, basis


def write_columns(path, points, components, names=(None, None), days=(0, 1), **more):
    """A curvilinear file of a steady flow. `names` are the components' standard names."""
    lon, lat = angles(points)
    variables = {
        "time": ("time", np.array(days, "f8"), {"units": "days since 2000-01-01"}),
        "lon": ("j i", lon, files.LONGITUDE),
        "lat": ("j i", lat, files.LATITUDE),
    }
    for name, values, standard in zip("uv", components, names, strict=True):
        attributes = files.SPEED | {"coordinates": "lon lat"}
        attributes |= {"standard_name": standard} if standard else {}
        variables[name] = ("time j i", np.array([values] * len(days)), attributes)
    return files.write(path, variables | more)
