"""Writes the table and the plot of docs/benchmarks.md from the results that are kept."""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from matplotlib.figure import Figure as Plot

from Benchmarks.harness import SOURCE, WORK, Figure

DOCS = SOURCE.parent / "docs"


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


def plot(rows: list[tuple[str, Figure]]) -> None:
    """The figure of each benchmark that stands worst against its target."""
    margins: dict[str, float] = {}
    for name, figure in rows:
        if figure.target():
            margins[name] = min(figure.margin(), margins.get(name, 8))
    picture = Plot((7, 0.9 + 0.24 * len(margins)), layout="constrained")
    axes = picture.subplots()
    colours = ["tab:blue" if margin >= 1 else "tab:red" for margin in margins.values()]
    axes.barh(list(margins), [margin - 1 for margin in margins.values()], left=1, color=colours)
    axes.axvline(1, color="black", linewidth=1)
    axes.set_xscale("log")
    axes.minorticks_off()
    axes.set_xticks([0.5, 1, 1.5, 2, 4, 8], ["0.5", "target", "1.5", "2", "4", "8 or more"])
    axes.set(xlim=(0.4, 8.5), xlabel="Times better than the target, for the worst figure of each")
    axes.invert_yaxis()
    picture.savefig(DOCS / "images/targets.png", dpi=110)


def write(names: Iterable[str]) -> None:
    rows = [(name, figure) for name in names for figure in rows_of(name)]
    page = DOCS / "benchmarks.md"
    start, _, end = re.split(r"(?s)(?<=<!-- table -->\n)(.*)(?=<!-- end -->)", page.read_text())
    plot(rows)
    page.write_text(f"{start}{table(rows)}\n{end}")
