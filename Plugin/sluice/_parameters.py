"""What a Catalyst script's functions are given."""

from collections.abc import Iterable
from typing import Any


class Node:
    """Values by paths such as "inflow/speed", as a node of Conduit has them."""

    def __init__(self, values: dict[str, Any], path: str = "") -> None:
        self._values, self._path = values, path

    def has_path(self, path: str) -> bool:
        return any(f"{name}/".startswith(f"{self._path}{path}/") for name in self._values)

    __contains__ = has_path

    def __getitem__(self, path: str) -> Any:
        if self._path + path in self._values:
            return self._values[self._path + path]
        # As in Conduit, so that node["a"]["b"] = 1 works.
        return Node(self._values, f"{self._path}{path}/")

    def __setitem__(self, path: str, value: Any) -> None:
        self._values[self._path + path] = value

    def __bool__(self) -> bool:
        return not self._path or self._path[:-1] in Node(self._values)

    def __repr__(self) -> str:
        own = {name: v for name, v in self._values.items() if name.startswith(self._path)}
        return repr(own) if self else f"<no value at {self._path[:-1]}>"

    def numbers(self) -> dict[str, list[float]]:
        return {
            name: [float(each) for each in (v if isinstance(v, Iterable) else [v])]
            for name, v in self._values.items()
        }


class Info:
    """ParaView's own `info`, with the parameters of Catalyst 2."""

    def __init__(self, step: int, time: float, parameters: Node, own: Any = None) -> None:
        self.timestep = self.cycle = step
        self.time, self.catalyst_params, self._own = time, parameters, own

    def __getattr__(self, name: str) -> Any:
        return getattr(self._own, name)
