"""Reductions of Dask arrays."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from operator import itemgetter
from typing import Any

import numpy as np

from rowcol import _core
from rowcol._dask.blocks import add_parts, lengthened, library_of, merged, meta_of, parts_of, unchanged
from rowcol._dask.call import Operations, PartialCall
from rowcol._outline import Outline
from rowcol._types import Array

# An exact partial sum takes up to 142 words, so it should stand for many more terms than that.
_FEWEST_EXACT_TERMS = 1024

Pair = tuple[Array, Array]


def _reduced_axes(call: PartialCall, a: Array) -> list[int]:
    axis = call["axis"]
    if axis is None:
        return list(range(a.ndim))
    return sorted(range(a.ndim)[each] for each in (axis if isinstance(axis, tuple) else [axis]))


def _as_lines(block: Array, axes: list[int]) -> Array:
    """Join these axes into one, which comes last."""
    kept = [axis for axis in range(block.ndim) if axis not in axes]
    return block.transpose(*kept, *axes).reshape(*(block.shape[axis] for axis in kept), -1)


def _type_name(term_type: np.dtype[Any]) -> str:
    return "uint8" if term_type.kind == "b" else term_type.name


def _with_keepdims(serve: Callable[..., Any], call: PartialCall, result: Outline, a: Array) -> Any:
    if not call["keepdims"]:
        return serve(call, result, a)
    axes = _reduced_axes(call, a)
    shape = tuple(length for axis, length in enumerate(a.shape) if axis not in axes)
    found = serve(
        replace(call, arguments=call.arguments | {"keepdims": False}), Outline(shape, result.dtype), a
    )
    spread = tuple(None if axis in axes else slice(None) for axis in range(a.ndim))
    return tuple(each[spread] for each in found) if isinstance(found, tuple) else found[spread]


def add_up(call: PartialCall, result: Outline, a: Array) -> Array:
    """Serve `sum` and `mean`."""
    axes, meta = _reduced_axes(call, a), meta_of(a, result)
    terms = math.prod(a.shape[axis] for axis in axes)
    is_floating = a.dtype.kind in "fc"
    needs_words = call["accuracy"] == "high" if is_floating else call.name == "mean"
    if needs_words and call["axis"] is not None and axes:
        *others, longest = sorted(axes, key=lambda axis: a.shape[axis])
        length = math.ceil(_FEWEST_EXACT_TERMS / math.prod(a.chunksize[axis] for axis in others))
        a = lengthened(a, longest, min(a.shape[longest], length))
    add = partial(add_parts, call["device"])
    if all(a.numblocks[axis] == 1 for axis in axes) or not (is_floating or needs_words):
        return merged(parts_of(call.run, axes, a), axes, add, meta)
    if needs_words:
        start, finish = partial(_exact_sum, call), partial(_round_exact_sum, a.dtype)
    else:
        start, finish = partial(_wide_sum, call), partial(_round_wide_sum, result.dtype)
    if call.name == "mean" and call["skip_nan"] and is_floating:
        parts = parts_of(partial(_count_and_sum, call, start), axes, a)
        return merged(parts, axes, partial(_add_pairs, add), meta, partial(_finish_pair, finish))
    divisor = terms if call.name == "mean" else 1
    return merged(parts_of(start, axes, a), axes, add, meta, partial(finish, divisor))


def _exact_sum(call: PartialCall, block: Array) -> Array:
    if call["skip_nan"] and block.dtype.kind in "fc":
        block = library_of(block).where(library_of(block).isnan(block), 0, block)
    if isinstance(call["axis"], tuple):
        return _core.exact_words(_as_lines(block, _reduced_axes(call, block)), -1)
    return _core.exact_words(block, call["axis"])


def _round_exact_sum(term_type: np.dtype[Any], divisor: int | Array, words: Array) -> Array:
    if isinstance(divisor, int):
        return _core.round_words(words, _type_name(term_type), divisor)
    library = library_of(words)
    means = library.empty(words.shape[:-1], term_type.name)
    for count in library.unique(divisor).tolist():
        means[divisor == count] = _round_exact_sum(term_type, count, words[divisor == count])
    return means[()]


def _wide_sum(call: PartialCall, block: Array) -> Array:
    wide = block.astype(np.promote_types(block.dtype, np.float64), copy=False)
    return _core.sum(wide, call["axis"], "standard", False, call["skip_nan"], None, call["device"], None)


def _round_wide_sum(result_type: np.dtype[Any], divisor: int | Array, total: Array) -> Array:
    # A complex division would spread an infinity in one part to the other.
    parts = total.reshape(-1).view(np.float64).reshape(total.size, -1)
    with np.errstate(over="ignore", invalid="ignore"):
        quotients = parts / library_of(total).asarray(divisor, np.float64).reshape(-1, 1)
        return quotients.view(total.dtype).astype(result_type).reshape(total.shape)[()]


def _count_and_sum(call: PartialCall, start: Callable[[Array], Array], block: Array) -> Pair:
    numbers = ~library_of(block).isnan(block)
    return _core.sum(numbers, call["axis"], "standard", False, False, None, call["device"], None), start(
        block
    )


def _add_pairs(add: Callable[[list[Array]], Array], pairs: list[Pair]) -> Pair:
    counts, totals = zip(*pairs, strict=True)
    return add(list(counts)), add(list(totals))


def _finish_pair(finish: Callable[[Array, Array], Array], pair: Pair) -> Array:
    return finish(*pair)


def moments(call: PartialCall, result: Outline, a: Array) -> Array:
    """Serve `var`, `std` and `norm`."""
    axes, meta = _reduced_axes(call, a), meta_of(a, result)
    merge = partial(_merge_states, call, a.dtype)
    if all(a.numblocks[axis] == 1 for axis in axes):
        return merged(parts_of(call.run, axes, a), axes, merge, meta)
    return merged(
        parts_of(partial(_states_of, call), axes, a), axes, merge, meta, partial(_finish_states, merge)
    )


def _states_of(call: PartialCall, block: Array) -> Array:
    axes = _reduced_axes(call, block)
    return _core.moment_states(call.name, block, axes, bool(call["skip_nan"]), call["device"])


def _merge_states(
    call: PartialCall, term_type: np.dtype[Any], parts: list[Array], is_last: bool = False
) -> Array:
    states, ddof = library_of(parts[0]).stack(parts), float(call.arguments.get("ddof", 0))
    skip_nan = bool(call["skip_nan"]) and term_type.kind in "fc"
    return _core.merge_states(call.name, states, _type_name(term_type), ddof, skip_nan, is_last)


def _finish_states(merge: Callable[..., Array], states: Array) -> Array:
    return merge([states], is_last=True)


def choose(call: PartialCall, result: Outline, a: Array) -> Array | Pair:
    """Serve `max`, `min` and their forms with positions."""
    axes = _reduced_axes(call, a)
    pairing = PartialCall(
        "max_with_index" if "max" in call.name else "min_with_index", call.arguments, ("a",)
    )
    parts = parts_of(partial(_choose_in_block, pairing), axes, a)
    finish = partial(_reject_all_nan, call) if call.name.startswith("arg") and call["skip_nan"] else unchanged
    choices = merged(parts, axes, partial(_choose_among, pairing), meta_of(a, result), finish)
    values = choices.map_blocks(itemgetter(0), meta=meta_of(a, result))
    indices = choices.map_blocks(itemgetter(1), meta=meta_of(a, Outline(result.shape, np.dtype(np.int64))))
    if call.name.endswith("_with_index"):
        return values, indices
    return indices if call.name.startswith("arg") else values


def _choose_in_block(call: PartialCall, block: Array, block_info: Any = None) -> Pair:
    axes = _reduced_axes(call, block)
    is_tuple = isinstance(call["axis"], tuple)
    values, indices = call.run(_as_lines(block, axes), axis=-1) if is_tuple else call.run(block)
    if not axes:
        return values, indices
    corner = [start for start, _ in block_info[0]["array-location"]]
    if is_tuple:
        places = library_of(block).unravel_index(indices, tuple(block.shape[axis] for axis in axes))
        indices = 0
        for axis, along in zip(axes, places, strict=True):
            indices = indices * block_info[0]["shape"][axis] + corner[axis] + along
        return values, indices
    if call["axis"] is not None:
        return values, indices + corner[call["axis"]]
    place = np.add(corner, np.unravel_index(int(indices), block.shape))
    position = np.ravel_multi_index(tuple(place), block_info[0]["shape"])
    return values, library_of(block).asarray(position, np.int64)[()]


def _choose_among(call: PartialCall, choices: list[Pair]) -> Pair:
    if call["axis"] is None:
        # Blocks side by side interleave in row-major order, and the first of equals must win.
        choices = sorted(choices, key=lambda choice: int(choice[1]))
    library = library_of(choices[0][0])
    values, indices = map(library.stack, zip(*choices, strict=True))
    if isinstance(call["axis"], tuple):
        order = library.argsort(indices, 0)
        values, indices = (library.take_along_axis(each, order, 0) for each in (values, indices))
    best, winners = call.run(values, axis=0)
    return best, library.take_along_axis(indices, winners[None], 0)[0]


def _reject_all_nan(call: PartialCall, choice: Pair) -> Pair:
    """Raise what one machine would, if a NaN was chosen."""
    call.run(choice[0][None], axis=0)
    return choice


_SERVERS: Operations = {
    **dict.fromkeys(("var", "std", "norm"), moments),
    **dict.fromkeys(("sum", "mean"), add_up),
    **dict.fromkeys(("max", "min", "argmax", "argmin", "max_with_index", "min_with_index"), choose),
}
OPERATIONS: Operations = {name: partial(_with_keepdims, serve) for name, serve in _SERVERS.items()}
