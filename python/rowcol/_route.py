"""Sends a call to the extension, to the Dask front end, or to an operator of PyTorch or JAX."""

from collections.abc import Callable
from functools import cache, partial
from importlib import import_module
from typing import Any, TypeVar

# Calls use these two. A child forked while another thread imported them would wait for it for ever.
import numpy.ma  # noqa: F401
from numpy import ndarray

import rowcol._frameworks.dispatch  # noqa: F401
from rowcol._frameworks import is_imported

Result = TypeVar("Result")

# By the start of the module of an operand's class or a base of it, so that nothing is imported unasked.
_ROUTERS = {
    "dask.array.": "rowcol._dask",
    "torch.": "rowcol._frameworks.torch_route",
    "jax.": "rowcol.models._jax",
}


@cache
def _router_for(*kinds: type) -> Callable[..., Callable[..., Any]] | None:
    homes = [f"{base.__module__}." for kind in kinds for base in kind.__mro__]
    for start, module in _ROUTERS.items():
        if any(home.startswith(start) for home in homes):
            router: Callable[..., Callable[..., Any]] = import_module(module).route
            return router
    return None


def routed(
    native: Callable[..., Result], a: object, b: object = None, c: object = None
) -> Callable[..., Result]:
    """Return what serves these operands. It takes the arguments of `native`."""
    if type(a) is ndarray and (b is None or type(b) is ndarray) and c is None:
        return native
    if is_imported("torch._dynamo"):
        import torch

        if torch.compiler.is_dynamo_compiling():
            # torch.compile runs an import as it meets it, and traces the rest.
            from rowcol.models._torch_entry import serve

            return partial(serve, native.__name__)
    router = _router_for(type(a), type(b), type(c))  # type: ignore[arg-type]
    return native if router is None else router(native, a, b, c)
