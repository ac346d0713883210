"""A closed basin of triangles with an island, a slope and a tide, in the files of SCHISM."""

import sys
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import netCDF4
import numpy as np

from Data.flows import Array

TIDE = 2 * np.pi / 44_712


@dataclass
class Estuary:
    """`nx` by `ny` cells of `spacing` metres, each of two triangles."""

    nx: int
    ny: int
    layers: int
    spacing: float = 100
    speed: float = 0.3
    island: bool = True
    # Numbers the nodes and the faces at random.
    shuffled: bool = False

    @property
    def size(self) -> Array:
        return self.spacing * np.array([self.nx, self.ny], float)

    @cached_property
    def mesh(self) -> tuple[Array, Any]:
        """The nodes' x and y, and each face's three."""
        random = np.random.default_rng(3)
        i, j = np.meshgrid(np.arange(self.nx + 1), np.arange(self.ny + 1))
        nodes = self.spacing * np.stack([i, j], -1).astype(float)
        nodes[1:-1, 1:-1] += random.uniform(-0.2, 0.2, nodes[1:-1, 1:-1].shape) * self.spacing
        nodes = nodes.reshape(-1, 2)
        a = (i + j * (self.nx + 1))[:-1, :-1].ravel()
        b, c, d = a + 1, a + self.nx + 2, a + self.nx + 1
        rising = (a % 3 > 0)[:, None]
        halves = (
            np.where(rising, np.c_[a, b, c], np.c_[a, b, d]),
            np.where(rising, np.c_[a, c, d], np.c_[b, c, d]),
        )
        faces = np.stack(halves, 1).reshape(-1, 3)
        faces = faces[~self.is_land(*nodes[faces].T).all(axis=0)]
        used = np.unique(faces)
        if self.shuffled:
            used, faces = random.permutation(used), random.permutation(faces)
        numbers = np.zeros(len(nodes), int)
        numbers[used] = np.arange(len(used))
        return nodes[used], numbers[faces]

    def radius(self, x: Array, y: Array) -> Array:
        """From the island's middle, in units of its size."""
        return np.asarray(np.hypot(x / self.size[0] - 0.5, y / self.size[1] - 0.5) / 0.12)

    def is_land(self, x: Array, y: Array) -> Any:
        return self.island & (self.radius(x, y) < 1)

    def depth(self, x: Array, y: Array) -> Array:
        return np.asarray(10 + 20 * x / self.size[0] + 5 * y / self.size[1])

    def surface(self, x: Array, time: float) -> Array:
        return np.asarray(np.sin(TIDE * time) * (0.5 + 0.5 * x / self.size[0]))

    def height(self, x: Array, y: Array, sigma: Array, time: float) -> Array:
        return np.asarray(self.surface(x, time) * (1 + sigma) + sigma * self.depth(x, y))

    def stream(self, x: Array, y: Array) -> Array:
        """It is constant along each coast."""
        dome = np.sin(np.pi * x / self.size[0]) * np.sin(np.pi * y / self.size[1])
        flat = np.exp(-(np.maximum(self.radius(x, y) - 1, 0) ** 2)) * self.island
        return np.asarray(self.speed * self.size.min() / np.pi * (dome + flat * (0.93 - dome)))

    def velocity(self, x: Array, y: Array, sigma: Array, time: float) -> tuple[Array, Array, Array]:
        """Along the stream function, and such that water keeps its sigma."""
        strength = (0.3 + np.cos(TIDE * time)) * (1 + 0.5 * sigma)
        u = strength * (self.stream(x, y - 0.5) - self.stream(x, y + 0.5))
        v = strength * (self.stream(x + 0.5, y) - self.stream(x - 0.5, y))
        ahead, behind = (self.height(x + s * u, y + s * v, sigma, time + s) for s in (0.5, -0.5))
        return u, v, ahead - behind

    def write(self, path: Path, times: Array, vertical: bool = True) -> Path:
        nodes, faces = self.mesh
        x, y = nodes[:, :1], nodes[:, 1:]
        sigma = np.linspace(-1, 0, self.layers + 1)
        node, face, level = (f"nSCHISM_{n}" for n in ("hgrid_node", "hgrid_face", "vgrid_layers"))
        corner = "nMaxSCHISM_hgrid_face_nodes"
        with netCDF4.Dataset(path, "w") as data:
            sizes = {node: len(x), face: len(faces), level: len(sigma), corner: 4, "two": 2}
            for name, size in (sizes | {"time": None}).items():
                data.createDimension(name, size)

            def add(name: str, kind: str, *dimensions: str, **attributes: Any) -> Any:
                variable = data.createVariable(name, kind, dimensions)
                variable.setncatts(attributes)
                return variable

            add("time", "f8", "time", units="seconds since 2020-01-01 00:00:00")[:] = times
            add("SCHISM_hgrid_node_x", "f8", node, units="m")[:] = x[:, 0]
            add("SCHISM_hgrid_node_y", "f8", node, units="m")[:] = y[:, 0]
            add("SCHISM_hgrid_face_nodes", "i4", face, corner)[:] = np.pad(
                faces + 1, [(0, 0), (0, 1)]
            )
            add("depth", "f4", node)[:] = self.depth(x, y)[:, 0]
            add("node_bottom_index", "i4", node)[:] = 1
            add("wetdry_elem", "f4", "time", face)[:] = np.zeros((len(times), len(faces)))
            add("elev", "f4", "time", node)
            add("zcor", "f4", "time", node, level)
            add("hvel", "f4", "time", node, level, "two")
            if vertical:
                add("vertical_velocity", "f4", "time", node, level)
            for step, time in enumerate(times):
                u, v, w = self.velocity(x, y, sigma, time)
                data["elev"][step] = self.surface(x, time)[:, 0]
                data["zcor"][step] = self.height(x, y, sigma, time)
                data["hvel"][step] = np.stack([u, v], -1)
                if vertical:
                    data["vertical_velocity"][step] = w
        return path

    def seeds(self, count: int, seed: int = 0) -> Array:
        """Evenly through the area and through sigma, at the time 0."""
        random = np.random.default_rng(seed)
        nodes, faces = self.mesh
        corners = nodes[random.choice(faces, count)]
        x, y = np.einsum("nc,nca->an", random.dirichlet([1, 1, 1], count), corners)
        return np.column_stack([x, y, self.height(x, y, random.uniform(-0.98, -0.02, count), 0)])


if __name__ == "__main__":
    Estuary(40, 30, 6).write(Path(sys.argv[1]), 3600 * np.arange(25.0))
