"""Steps in when Python runs a module's code."""

import functools
import sys
from collections.abc import Callable, Sequence
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

Hook = Callable[[ModuleType, Callable[[], None]], None]


class _Finder:
    def __init__(self, name: str | None, hook: Hook) -> None:
        self._name, self._hook = name, hook

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if self._name not in (None, name):
            return None
        sys.meta_path.remove(self)
        found = (finder.find_spec(name, path, target) for finder in sys.meta_path)
        if spec := next(filter(None, found), None):
            self._loader: Any = spec.loader
            spec.loader = self  # type: ignore[assignment]
        return spec

    def create_module(self, spec: ModuleSpec) -> Any:
        return self._loader.create_module(spec)

    def exec_module(self, module: Any) -> None:
        module.__loader__ = module.__spec__.loader = self._loader
        self._hook(module, functools.partial(self._loader.exec_module, module))


def around_import(name: str | None, hook: Hook) -> None:
    """Once, `hook` gets a module and the function that runs its code. With no name, the next."""
    sys.meta_path.insert(0, _Finder(name, hook))


def forget_next_import() -> None:
    sys.meta_path[:] = [f for f in sys.meta_path if not (isinstance(f, _Finder) and not f._name)]
