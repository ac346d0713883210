"""Runs a Catalyst script for the in situ library, and keeps the script from ending the process.

ParaView imports the script and calls its functions. This steps in through Python's import hooks.
"""

import ctypes
import functools
import os
import traceback
from collections.abc import Callable
from types import ModuleType
from typing import Any

from sluice._channels import Channels, WrongGuess
from sluice._imports import around_import, forget_next_import
from sluice._parameters import Info, Node

_CALLBACKS = ("RequestDataDescription", "catalyst_initialize", "catalyst_finalize")


def can_render() -> bool:
    """VTK ends the process if it needs an X server and finds none."""
    from vtkmodules import vtkRenderingOpenGL2

    window = os.environ.get("VTK_DEFAULT_OPENGL_WINDOW", "vtkXOpenGLRenderWindow")
    has_choice = hasattr(vtkRenderingOpenGL2, "vtkOSOpenGLRenderWindow")
    if not hasattr(vtkRenderingOpenGL2, "vtkXOpenGLRenderWindow") or (
        has_choice and window != "vtkXOpenGLRenderWindow"
    ):
        return True
    x11 = ctypes.CDLL("libX11.so.6")
    x11.XOpenDisplay.restype = ctypes.c_void_p
    # It stays open: a server resets when its last client leaves, and refuses others meanwhile.
    return bool(x11.XOpenDisplay(None))


class Script:
    """`together` calls its argument on all ranks, and raises on all if that did on any."""

    def __init__(
        self,
        path: bytes,
        channel: str,
        renders: bool,
        together: Callable[[Callable[[], Any]], Any],
        show: Callable[..., None],
    ) -> None:
        self._path = os.fsdecode(path)
        self._together = together
        self._channels = Channels(channel, renders, show)
        self._module: ModuleType | None = None
        self._failure = ""
        self._running = False

    def begin_step(
        self, step: int, time: float, channels: list[str], parameters: dict[str, list[float]]
    ) -> None:
        self._channels.offer(channels)
        given = {name: v[0] if len(v) == 1 else v for name, v in parameters.items()}
        state = {"timestep": step, "cycle": step, "time": time}
        self._step, self._time = step, time
        self._parameters = given | {f"catalyst/state/{name}": v for name, v in state.items()}

    def expect_import(self) -> None:
        self._failure = ": a module of Python has that name. Rename the script."
        around_import(None, self._import)

    def results(self) -> dict[str, list[float]]:
        give: Any = getattr(self._module, "catalyst_results", None)

        def collect() -> dict[str, list[float]]:
            give(Info(self._step, self._time, node := Node({})))
            return node.numbers()

        try:
            return dict(self._guarded(collect)) if give else {}
        except RuntimeError:
            # The rank that failed tells why.
            return {}

    def take_failure(self) -> str:
        """What went wrong since the last call, to follow the script's name; or nothing."""
        forget_next_import()
        failure, self._failure = self._failure, ""
        return failure

    def _import(self, module: ModuleType, run: Callable[[], None]) -> None:
        def run_with_channels() -> None:
            try:
                run()
            except WrongGuess:
                run()
            if not hasattr(module, "catalyst_execute"):
                self._channels.require_use()

        def execute(info: Any) -> None:
            own(Info(self._step, self._time, Node(dict(self._parameters)), info))
            self._channels.require_use()

        self._module, self._failure = module, ""
        self._guarded(run_with_channels)
        own: Any = getattr(module, "catalyst_execute", None)
        functions = {name: getattr(module, name, None) for name in _CALLBACKS}
        # With only results to give, a script must still be run at each step.
        if own or hasattr(module, "catalyst_results"):
            own = own or (lambda _: None)
            functions["catalyst_execute"] = execute
        for name, function in functions.items():
            if function:
                setattr(module, name, functools.partial(self._guarded, function))

    def _guarded(self, function: Callable[..., Any], *arguments: Any) -> Any:
        if self._running:
            return function(*arguments)
        self._running = True
        try:
            with self._channels.active():
                return self._together(functools.partial(self._noted, function, *arguments))
        except BaseException:
            # Python would obey a SystemExit while it prints it.
            raise RuntimeError("The Catalyst script failed.") from None
        finally:
            self._running = False

    def _noted(self, function: Callable[..., Any], *arguments: Any) -> Any:
        try:
            return function(*arguments)
        except GeneratorExit:
            # The library stops the script so when it has failed on another rank.
            raise
        except BaseException as error:
            frames = traceback.extract_tb(error.__traceback__)
            lines = [frame.lineno for frame in frames if frame.filename == self._path]
            text = str(error)
            if isinstance(error, SyntaxError) and error.filename == self._path:
                lines, text = [error.lineno], error.msg
            line = f":{lines[-1]}" if lines else ""
            self._failure = f"{line}: {type(error).__name__}: {text.rstrip('.')}."
            # At once, since the other ranks may never come to report it.
            traceback.print_exc()
            raise
