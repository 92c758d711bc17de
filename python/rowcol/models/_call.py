"""A call as the rules for shapes, batches and gradients see it, in either framework."""

from __future__ import annotations

import inspect
from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Any

import rowcol
from rowcol.models._parameters import OPERANDS, PARAMETERS, plain

if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

    from rowcol._types import Array

Arrays = tuple[Any, ...]
Shape = tuple[Any, ...]  # A size is an int, or a symbol while PyTorch traces.


class Toolkit(ABC):
    """What the rules need of a framework. Any other name is one that `torch` and `jax.numpy` share."""

    module: Any

    def __getattr__(self, name: str) -> Any:
        return getattr(self.module, name)

    @abstractmethod
    def apply(self, name: str, arguments: dict[str, Any]) -> Arrays:
        """Run an operator, in a way that every transform can follow."""

    @abstractmethod
    def loop(self, function: Callable[..., Arrays], arrays: Sequence[Array]) -> Arrays:
        """Stack the function's results for each position on the arrays' first axis."""

    @abstractmethod
    def arange(self, count: int) -> Array: ...

    @abstractmethod
    def integers(self, values: Sequence[int]) -> Array: ...

    @abstractmethod
    def cast(self, array: Array, dtype: Any) -> Array: ...

    @abstractmethod
    def is_complex(self, array: Array) -> bool: ...

    @abstractmethod
    def take(self, array: Array, positions: Array, axis: int) -> Array: ...

    @abstractmethod
    def add_at(self, array: Array, positions: Array, axis: int, length: int) -> Array:
        """The adjoint of `take` from an axis of this length."""

    @abstractmethod
    def pad(self, array: Array, axis: int, before: int, after: int) -> Array:
        """Add zeros along one axis."""

    @abstractmethod
    def least(self, first: int, second: int) -> int:
        """The lesser size, without fixing the value of a symbol."""

    @abstractmethod
    def unknown_size(self, problem: str) -> int:
        """A size that depends on the data."""


@cache
def _defaults(name: str) -> dict[str, Any]:
    public = inspect.signature(getattr(rowcol, name)).parameters
    defaults = {key: public[key].default for key in PARAMETERS[name] if key in public}
    return {
        key: plain(name, key, value)
        for key, value in defaults.items()
        if value is not inspect.Parameter.empty
    }


@dataclass(frozen=True)
class Call:
    xp: Toolkit
    name: str
    arguments: dict[str, Any]  # In the order of `PARAMETERS`.
    wanted: frozenset[str] = frozenset()  # The operands that need a gradient.

    def __getitem__(self, parameter: str) -> Any:
        return self.arguments[parameter]

    def get(self, parameter: str) -> Any:
        """None for an option that this operation lacks."""
        return self.arguments.get(parameter)

    @property
    def operands(self) -> dict[str, Array]:
        return {key: value for key, value in self.arguments.items() if key in OPERANDS and value is not None}

    def changed(self, **changes: object) -> Call:
        return Call(self.xp, self.name, self.arguments | changes, self.wanted)

    def again(self, **changes: object) -> Arrays:
        return self.xp.apply(self.name, self.arguments | changes)

    def run(self, name: str, *leading: object, **options: object) -> Any:
        """Make another call on the same device. It checks nothing, so that it need not wait for the GPU."""
        given = _defaults(name) | dict(zip(PARAMETERS[name], leading, strict=False))
        given |= {"check": False, "device": self["device"]} | options
        results = self.xp.apply(name, {parameter: given[parameter] for parameter in PARAMETERS[name]})
        return results if len(results) > 1 else results[0]
