"""Fails if a source includes a layer that is not below its own, or VTK where that is kept out."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

# Each may also use what those use. docs/architecture.md says what they are for.
USES: dict[str, list[str]] = {
    "Core/Include": [],
    "Core/Base": ["Core/Include"],
    "Core/Parallel": ["Core/Base"],
    "Core/Model": ["Core/Parallel"],
    "Core/Storage": ["Core/Base"],
    "Core/Formats": ["Core/Model", "Core/Storage"],
    "Core/Catalog": ["Core/Formats"],
    "Core/BlockIO": ["Core/Catalog"],
    "Core/Cache": ["Core/BlockIO"],
    "Core/Planning": ["Core/Cache"],
    "Core/Advection": ["Core/Model"],
    "Core/Analysis": ["Core/Model"],
    "Core/Output": ["Core/Analysis", "Core/Cache"],
    "Core/Layout": ["Core/Advection", "Core/Output", "Core/Planning"],
    "Core/Jobs": ["Core/Advection", "Core/Output", "Core/Planning"],
    "Bridge/Versions": [],
    "Bridge": ["Core/Jobs", "Bridge/Versions"],
    "Readers": ["Bridge"],
    "Executive": ["Readers"],
    "Filters": ["Executive"],
    "Writers": ["Executive"],
    "Plugin/Support": ["Executive"],
    "Plugin/Gui": ["Core/Base"],
    "InSitu": ["Core/Jobs"],
    "InSitu/Catalyst": ["InSitu", "Bridge/Versions"],
    "Preload": ["InSitu"],
    "Cli": ["Core/Layout", "InSitu"],
}
WITH_VTK = ("Bridge", "Readers", "Executive", "Filters", "Writers", "Plugin/", "InSitu/Catalyst")
# How libsluice calls the module that it loads. It names nothing of VTK's.
BRIDGES = {"InSitu/Catalyst/Module.h": "InSitu"}


def layer_of(path: str) -> str | None:
    within = sorted(layer for layer in USES if path.startswith(f"{layer}/"))
    return BRIDGES.get(path, within[-1] if within else None)


def reach(layer: str) -> set[str]:
    return {layer}.union(*map(reach, USES[layer]))


def faults(root: Path) -> Iterator[str]:
    for top in sorted({layer.split("/")[0] for layer in USES}):
        for source in sorted((root / top).rglob("*")):
            if source.suffix not in (".h", ".cxx"):
                continue
            path = str(source.relative_to(root))
            if not (own := layer_of(path)):
                yield f"{path} is in no layer. Add its folder to Scripts/check_layers.py."
                continue
            for name in re.findall(r'^\s*#\s*include\s*["<](.+)[">]', source.read_text(), re.M):
                other = layer_of(name)
                if name.startswith("..") or (other and other not in reach(own)):
                    yield f"{path} includes {name}, which {own} may not use."
                elif re.match(r"(.*/)?(vtk|pq)", name) and not own.startswith(WITH_VTK):
                    yield f"{path} includes {name}, and {own} is kept free of VTK."


sys.exit("\n".join(faults(Path.cwd())) or None)
