"""Puts the simulation's channels in the place of a Catalyst script's sources.

ParaView does that for a source with a channel's name. For an exported script, whose reader has the
name of a file, this looks at the script's calls of paraview.simple as they are made.
"""

import contextlib
import functools
import inspect
import sys
from collections.abc import Callable, Iterator
from types import ModuleType
from typing import Any

from sluice._imports import around_import

_USUAL = ("input", "grid")
_active: "Channels | None" = None


class WrongGuess(BaseException):
    """The first reader was not the simulation's, so the script must start again."""


class Channels:
    """`show` has the library make a channel's data anew."""

    def __init__(self, wanted: str, renders: bool, show: Callable[..., None]) -> None:
        self._wanted, self._renders, self._show = wanted, renders, show
        self._names: list[str] = []
        self._sources: list[str] = []
        self._used = self._has_usual = False
        self._guesses: list[str] = []
        _watch_calls()

    def offer(self, channels: list[str]) -> None:
        self._names = [name or self._wanted or _USUAL[0] for name in channels]
        self._may_guess = not self._wanted and ("" in channels or len(channels) == 1)

    @contextlib.contextmanager
    def active(self) -> Iterator[None]:
        global _active
        _active = self
        try:
            yield
        finally:
            _active = None

    def require_use(self) -> None:
        """With a wrong name, the script would go on showing the old files."""
        if (self._sources and not self._used) or (len(self._guesses) > 1 and not self._has_usual):
            raise ValueError(
                "set `channel` to the source that the simulation replaces, which is one of: "
                f"{', '.join(dict.fromkeys(self._sources))}. Or give it the name of a channel: "
                f"{', '.join(self._names)}."
            )

    def call(self, kind: str, function: Callable[..., Any], /, *inputs: Any, **keys: Any) -> Any:
        if kind in ("CreateView", "CreateRenderView") and not self._renders:
            raise RuntimeError(
                "A view needs an X server. Set DISPLAY, or start the job with xvfb-run"
            )
        name = keys.get("registrationName")
        if inputs or "Input" in keys or not name or kind.startswith(("Create", "Get")):
            return function(*inputs, **keys)
        stands_in = "Producer" in kind or any("FileName" in key for key in keys)
        channel = self._channel_for(name, stands_in)
        if not channel:
            return function(**keys)
        self._used = True
        source = function(**keys | {"registrationName": channel})
        if channel != name:
            sys.modules["paraview.simple"].RenameSource(name, source)
        if kind == "SluiceReader":
            self._imitate_reader(channel, source, keys)
        return source

    def _channel_for(self, name: str, stands_in: bool) -> str | None:
        self._sources.append(name)
        # The mesh with no name, or the only one.
        first = self._names[0]
        if self._may_guess and not self._has_usual and name in (first, *_USUAL):
            self._has_usual = True
            if self._guesses:
                self._show(first)
                raise WrongGuess
            return first
        if name in self._names or (self._may_guess and name in _USUAL):
            return name if name in self._names else first
        if self._may_guess and stands_in and not self._has_usual and name not in self._guesses[1:]:
            self._guesses += [] if name in self._guesses else [name]
            return first if name == self._guesses[0] else None
        return None

    def _imitate_reader(self, channel: str, source: Any, keys: dict[str, Any]) -> None:
        """Such a script expects the arrays that SluiceReader makes of the simulation's files."""
        from paraview.modules.vtkPVPythonCatalyst import vtkCPPythonScriptV2Helper

        chosen = {"Grid": keys.get("Grid", ""), "PointArrays": keys.get("PointArrays", [])}

        def show() -> None:
            arrays = chosen["PointArrays"]
            self._show(channel, chosen["Grid"], *([arrays] if isinstance(arrays, str) else arrays))
            step = vtkCPPythonScriptV2Helper.GetActiveInstance().GetDataDescription()
            given, producer = step.GetInputDescriptionByName(channel), source.GetClientSideObject()
            producer.SetOutput(given.GetGrid())
            producer.SetWholeExtent(given.GetWholeExtent())
            source.SMProxy.MarkModified(source.SMProxy)

        kind: Any = type(source)

        def set_property(proxy: Any, name: str, value: Any) -> None:
            if name in chosen:
                chosen[name] = value
                show()
            else:
                kind.__setattr__(proxy, name, value)

        show()
        object.__setattr__(
            source, "__class__", type(kind.__name__, (kind,), {"__setattr__": set_property})
        )


def _watched(kind: str, function: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(function)
    def call(*inputs: Any, **keys: Any) -> Any:
        if _active:
            return _active.call(kind, function, *inputs, **keys)
        return function(*inputs, **keys)

    return call


def _wrap_functions(simple: ModuleType, run: Callable[[], None] = lambda: None) -> None:
    run()
    # From ParaView 6 on it is a package, whose modules call each other.
    modules = [m for name, m in sys.modules.items() if name.startswith(simple.__name__)]
    for module in modules:
        for name, function in list(vars(module).items()):
            if name[0].isupper() and inspect.isfunction(function):
                setattr(module, name, _watched(name, function))


@functools.cache
def _watch_calls() -> None:
    # A script first says which version of ParaView it is for, so it must do the import itself.
    if simple := sys.modules.get("paraview.simple"):
        _wrap_functions(simple)
    else:
        around_import("paraview.simple", _wrap_functions)
