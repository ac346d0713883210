"""Writes the tables and the plot of docs/benchmarks.md from the results that are kept."""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from matplotlib.figure import Figure as Plot

from Benchmarks.harness import SOURCE, WORK, Figure

DOCS = SOURCE.parent / "docs"
# The job and its peer, and the benchmark and the figure that compare them. Where that is a share of
# the peer's time, its inverse is shown.
HEADLINES = [
    ("Streamlines on a grid", "ParaView", "abc", "Sluice / ParaView"),
    ("Streamlines on a grid", "Viskores", "abc", "Sluice / Viskores"),
    ("Streamlines on tetrahedra", "ParaView", "tets", "Sluice / ParaView"),
    ("Pathlines on the globe", "Parcels", "drift", "Sluice / Parcels"),
    ("Drift on a ROMS grid", "Parcels", "shelf", "Sluice / Parcels"),
    ("Drift on a coastal mesh", "OceanTracker", "estuary", "Sluice / OceanTracker"),
    ("Isosurfaces of a series", "ParaView", "isosurface", "ParaView's best / ours"),
    (
        "Four statistics through time",
        "CDO's mean",
        "statistics",
        "NetCDF-4: four statistics / CDO's mean",
    ),
    ("Exact percentiles", "CDO", "everyday", "95th percentile: CDO / Sluice"),
    ("Time lost to a checkpoint", "PnetCDF", "preload", "PnetCDF in slabs: times less blocked"),
]


def rows_of(name: str) -> Iterator[Figure]:
    figures = [Figure(**each) for each in json.loads((WORK / f"{name}.json").read_text())]
    for figure in figures:
        peers = [other for other in figures if other.worst_of == figure.worst_of]
        if figure.worst_of and figure is min(peers, key=Figure.margin):
            yield replace(figure, name=f"{figure.worst_of}, worst of {len(peers)}")
        elif not figure.worst_of and (figure.shown or figure.target()):
            yield figure


def table(rows: list[tuple[str, Figure]]) -> str:
    lines = ["| Benchmark | Figure | Measured | Target |", "|---|---|--:|--:|"]
    for i, (name, figure) in enumerate(rows):
        first = f"`{name}`" if i == 0 or rows[i - 1][0] != name else ""
        value = f"{figure.value:.3g}" if figure.holds() else f"**{figure.value:.3g}, missed**"
        lines.append(f"| {first} | {figure.name} | {value} | {figure.target()} |")
    return "\n".join(lines)


def headlines(rows: list[tuple[str, Figure]]) -> list[tuple[str, str, str, float]]:
    """With how many times faster Sluice is. Those whose peer was left out are too."""
    figures = {(name, figure.name): figure for name, figure in rows}
    return [
        (job, peer, name, 1 / figure.value if figure.at_most else figure.value)
        for job, peer, name, title in HEADLINES
        if (figure := figures.get((name, title)))
    ]


def plot(lines: list[tuple[str, str, str, float]]) -> None:
    picture = Plot((7.5, 0.8 + 0.3 * len(lines)), layout="constrained")
    axes = picture.subplots()
    ratios = [ratio for *_, ratio in lines]
    names = [f"{job}, beside {peer}" for job, peer, *_ in lines]
    bars = axes.barh(names, [ratio - 1 for ratio in ratios], left=1)
    axes.bar_label(
        bars, [f"{ratio:.2g}" if ratio < 100 else f"{ratio:.0f}" for ratio in ratios], padding=3
    )
    axes.set_xscale("log")
    axes.minorticks_off()
    ticks = [1, 2, 5, 10, 20, 50, 100]
    axes.set_xticks(ticks, list(map(str, ticks)))
    axes.set(xlim=(1, 1.5 * max(ratios)), xlabel="Times faster than the peer")
    axes.spines[["top", "right"]].set_visible(False)
    axes.invert_yaxis()
    picture.savefig(DOCS / "images/headlines.png", dpi=110)


def write(names: Iterable[str]) -> None:
    rows = [(name, figure) for name in names for figure in rows_of(name)]
    lines = headlines(rows)
    plot(lines)
    predicted = [figure for name, figure in rows if name == "predictions"]
    parts = {
        "headlines": "| Job | Peer | Times faster | Benchmark |\n|---|---|--:|---|"
        + "".join(
            f"\n| {job} | {peer} | {ratio:.3g} | `{name}` |" for job, peer, name, ratio in lines
        ),
        "table": table([row for row in rows if row[0] != "predictions"]),
        "predictions": "| Job | Predicted seconds |\n|---|--:|"
        + "".join(f"\n| {figure.name} | {figure.value:.3g} |" for figure in predicted),
    }
    page = DOCS / "benchmarks.md"
    marked = re.compile(r"(?s)(<!-- (\w+) -->\n).*?(<!-- end -->)")
    text = marked.sub(lambda found: f"{found[1]}{parts[found[2]]}\n{found[3]}", page.read_text())
    page.write_text(text)
