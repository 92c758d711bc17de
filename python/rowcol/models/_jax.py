"""Calls on JAX's tracers. Each becomes a callback that works on XLA's own buffers, and on its stream."""

from __future__ import annotations

from dataclasses import replace
from functools import lru_cache, partial
from typing import TYPE_CHECKING, Any

import jax
import jax.numpy as jnp
import numpy as np

from rowcol._frameworks.exchange import Exchange
from rowcol._frameworks.jax import enable_x64, narrows
from rowcol._outline import Outline
from rowcol.models._call import Arrays, Call, Toolkit
from rowcol.models._operators import OPERATORS, batch, gradients, kept, outlines
from rowcol.models._parameters import NATIVE_PARAMETERS, OPERANDS, PARAMETERS, call_native, plain

if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

    from rowcol._types import Array


def _varying_axes(array: Array) -> frozenset[str]:
    """Under shard_map, the axes of the mesh along which devices hold different values."""
    return frozenset(getattr(getattr(jax.typeof(array), "mat", None), "varying", ()))


def _varying(array: Array, axes: frozenset[str]) -> Array:
    missing = axes - _varying_axes(array)
    return jax.lax.pcast(array, tuple(missing), to="varying") if missing else array


class _Toolkit(Toolkit):
    module = jnp

    def apply(self, name: str, arguments: dict[str, Any]) -> Arrays:
        operands = Call(self, name, arguments).operands
        options = tuple((key, None if key in operands else value) for key, value in arguments.items())
        axes = frozenset[str]().union(*map(_varying_axes, operands.values()))
        with enable_x64(True):  # JAX would cut 64-bit operands and results to 32 bits.
            return tuple(
                _operator(name, options, tuple(operands))(*[_varying(x, axes) for x in operands.values()])
            )

    def loop(self, function: Callable[..., Arrays], arrays: Sequence[Array]) -> Arrays:
        return tuple(jax.lax.map(lambda members: function(*members), arrays))

    def arange(self, count: int) -> Array:
        return jnp.arange(count)

    def integers(self, values: Sequence[int]) -> Array:
        return jnp.asarray(values)

    def cast(self, array: Array, dtype: Any) -> Array:
        return array.astype(dtype)

    def is_complex(self, array: Array) -> bool:
        return bool(array.dtype.kind == "c")

    def take(self, array: Array, positions: Array, axis: int) -> Array:
        return jnp.take(array, positions, axis, mode="clip")

    def add_at(self, array: Array, positions: Array, axis: int, length: int) -> Array:
        zeros = jnp.zeros((*array.shape[:axis], length, *array.shape[axis + 1 :]), array.dtype)
        return zeros.at[(slice(None),) * axis + (positions,)].add(array)

    def pad(self, array: Array, axis: int, before: int, after: int) -> Array:
        return jnp.pad(array, [(before, after) if other == axis else (0, 0) for other in range(array.ndim)])

    def least(self, first: int, second: int) -> int:
        return min(first, second)

    def unknown_size(self, problem: str) -> int:
        raise TypeError(problem)


_TOOLKIT = _Toolkit()


def _fill(call: Call, context: Any, outs: Arrays) -> None:
    is_on_host = outs[0].__dlpack_device__()[0] == 1
    out = tuple(outs) if len(outs) > 1 else outs[0]
    call_native(call.name, call.arguments | {"out": out, "stream": None if is_on_host else context.stream})


@lru_cache(maxsize=256)  # JAX compiles each new function anew.
def _operator(name: str, options: tuple[tuple[str, Any], ...], keys: tuple[str, ...]) -> Any:
    """Return a function of the operands that `keys` names."""
    from jax.experimental.buffer_callback import buffer_callback

    def call_on(operands: Sequence[Any]) -> Call:
        return Call(_TOOLKIT, name, dict(options) | dict(zip(keys, operands, strict=True)))

    def callback(context: Any, outs: Arrays, *buffers: Any) -> None:
        _fill(call_on(buffers), context, outs)

    def compute(*operands: Array) -> Arrays:
        results = outlines(call_on([Outline(x.shape, x.dtype) for x in operands]))
        fill = buffer_callback(callback, [jax.ShapeDtypeStruct(x.shape, x.dtype) for x in results])
        return tuple(_varying(x, _varying_axes(operands[0])) for x in fill(*operands))

    def compute_batch(_size: int, flags: Sequence[bool], *operands: Array) -> tuple[Arrays, tuple[bool, ...]]:
        member = call_on([Outline(x.shape[flag:], x.dtype) for x, flag in zip(operands, flags, strict=True)])
        with enable_x64(True):
            batched = [key for key, flag in zip(keys, flags, strict=True) if flag]
            results = batch(call_on(operands), batched, member)
        return results, (True,) * len(results)

    def forward(*primals: Any) -> tuple[Arrays, Any]:
        call = call_on([primal.value for primal in primals])
        results, reads = call.again(), kept(call)
        wanted = frozenset(key for key, primal in zip(keys, primals, strict=True) if primal.perturbed)
        outlined = replace(
            call_on([Outline(x.shape, x.dtype) for x in call.operands.values()]), wanted=wanted
        )
        operands = {key: call[key] for key in keys if key in reads}
        return results, jax.tree_util.Partial(
            partial(pull_back, outlined), operands, results if "results" in reads else ()
        )

    def pull_back(call: Call, operands: dict[str, Array], results: Arrays, cotangents: Arrays) -> Arrays:
        # JAX's complex gradients are the conjugates of PyTorch's.
        with enable_x64(True):
            is_zero = [
                isinstance(x, jax.custom_derivatives.SymbolicZero) or x.dtype.kind not in "fc"
                for x in cotangents
            ]
            grads = tuple(None if zero else jnp.conj(x) for x, zero in zip(cotangents, is_zero, strict=True))
            found = gradients(call.changed(**operands), results, grads)
            return tuple(jnp.conj(found[key]) if key in found else None for key in keys)

    mapped = jax.custom_batching.custom_vmap(compute)
    mapped.def_vmap(compute_batch)
    operator = jax.custom_vjp(lambda *operands: mapped(*operands))
    operator.defvjp(forward, lambda pull, cotangents: pull(cotangents), symbolic_zeros=True)
    return jax.jit(operator)


def _serve(name: str, *values: Any) -> Any:
    given = dict(zip(NATIVE_PARAMETERS[name], values, strict=True))
    outs = given["out"] if isinstance(given["out"], tuple) else (given["out"],)
    if any(x is not None for x in (*outs, given["stream"])) or given.get("beta", 0) != 0:
        raise TypeError(f"{name}: out, beta and stream cannot be used under jit, vmap or grad")
    arguments = {}
    for key in PARAMETERS[name]:
        value = given[key]
        if key in OPERANDS and not (value is None or isinstance(value, jax.Array)):
            value = Exchange(name, value, None).describe(np.asanyarray(value), is_out=False)
        elif key not in OPERANDS and isinstance(value, jax.core.Tracer):
            raise TypeError(f"{name}: {key} must be a constant, not a traced value")
        arguments[key] = value if key in OPERANDS or key == "s" else plain(name, key, value)
    size = next(iter(Call(_TOOLKIT, name, arguments).operands.values())).size
    results = [
        result.astype("int32") if narrows(name, position, size) else result
        for position, result in enumerate(_TOOLKIT.apply(name, arguments))
    ]
    return tuple(results) if len(results) > 1 else results[0]


def route(native: Callable[..., Any], *operands: object) -> Callable[..., Any]:
    for operand in operands:
        if isinstance(operand, jax.core.Tracer) and native.__name__ in OPERATORS:
            return partial(_serve, native.__name__)
    return native
