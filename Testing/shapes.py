"""Fields whose level set at 0 has a known dimension, and box counts by NumPy."""

import numpy as np


def menger(levels):
    digits = (np.arange(3**levels) // 3 ** np.arange(levels)[:, None] % 3 == 1).astype("i1")
    holes = digits[:, :, None, None] + digits[:, None, :, None] + digits[:, None, None, :] >= 2
    return np.where(holes.any(axis=0), -1, 1).astype("f4")


def known():
    z, y, x = np.meshgrid(*(np.linspace(-1, 1, n) for n in (50, 45, 66)), indexing="ij")
    return {
        "plane": (x + 0.5 * y + 0.3 * z - 0.1, 2),
        "sphere": (x * x + y * y + z * z - 0.5, 2),
        "noise": (np.random.default_rng(0).normal(size=x.shape), 3),
        "sponge": (menger(4), np.log(20) / np.log(3)),
    }


def box_counts(values, isovalue, sizes):
    sides = np.where(np.isnan(values), 4, np.where(values < isovalue, 1, 2))
    for axis in range(values.ndim):
        sides = np.delete(sides, 0, axis) | np.delete(sides, -1, axis)
    counts = []
    for size in 2 ** np.arange(sizes):
        crossed = sides == 3
        for axis, cells in enumerate(sides.shape):
            boxes = np.arange(cells) * -(-cells // size) // cells
            crossed = np.logical_or.reduceat(crossed, np.unique(boxes, return_index=True)[1], axis)
        counts.append(int(crossed.sum()))
    return counts
