"""Endmembers of a Dask array.

In each round, every block searches its own pixels together with shared candidates, and adds those that
decided its search to them. Once no block adds any, a search among them finds what one in the cube would.
"""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rowcol import _core
from rowcol._dask.blocks import aligned_mask, as_blocks, lengthened, library_of, merged, on_host, parts_of
from rowcol._dask.call import Operations, PartialCall
from rowcol._types import Array

Search = tuple[int | None, str, int, list[int] | None, float | None]
Summary = NDArray[np.float64]


@dataclass(frozen=True)
class _Candidates:
    """Pixels in the cube's order, on the host."""

    positions: NDArray[np.int64]
    spectra: NDArray[Any]


def count_endmembers(call: PartialCall, cube: Array, mask: Array = None) -> int:
    if call["method"] == "misfit":
        raise _needs_whole_cube(call)
    if call["method"] != "hysime":
        call.check(cube)  # It fails as on one machine.
    search = None, "sga", 0, call["bands"], call["ignore_value"]
    with _rewording("endmembers:", "count_endmembers:"):
        summary = _summarize(call, search, _checked_blocks(call, search, cube, mask))
    return _core.count_summarized(summary, search)


def endmembers(call: PartialCall, cube: Array, mask: Array = None) -> tuple[Array, ...]:
    if call["method"] == "purified":
        raise _needs_whole_cube(call)
    search = call["count"], call["method"], call["seed"], call["bands"], call["ignore_value"]
    operands = _checked_blocks(call, search, cube, mask)
    summary = _summarize(call, search, operands)
    candidates = _first_candidates(call["first"], search, *operands)
    if call["count"] is None:
        with _rewording("count_endmembers:", "endmembers:"):
            search = max(1, _core.count_summarized(summary, search)), *search[1:]
    while True:
        contenders = _compute(partial(_find_contenders, call, search, summary, candidates), _united, operands)
        known, candidates = candidates, _united([candidates, contenders])
        if len(candidates.positions) == len(known.positions):
            break
    first = _index_of(call["first"], candidates.positions)
    with _rewording(f"first is {first},", f"first is {call['first']},"):
        indices, spectra, log_volumes = _core.endmembers_among(
            candidates.spectra, summary, search, first, None, "cpu"
        )
    return tuple(map(library_of(cube).asarray, (candidates.positions[indices], spectra, log_volumes)))


def _needs_whole_cube(call: PartialCall) -> ValueError:
    return ValueError(
        f"{call.name}: the method {call['method']!r} does not work in blocks; call .compute() on the cube or "
        "on a sample of its pixels, or give it as a mapped file"
    )


@contextmanager
def _rewording(old: str, new: str) -> Iterator[None]:
    """Make a call's errors speak of the caller's operation and positions."""
    try:
        yield
    except (TypeError, ValueError) as error:
        if not str(error).startswith(new):
            error.args = (str(error).replace(old, new, 1),)
        raise


def _checked_blocks(call: PartialCall, search: Search, cube: Array, mask: Array) -> list[Array]:
    """Return the cube, with all the bands in each block, and its mask if it has one."""
    image, first = cube.shape[:-1], call.arguments.get("first")
    if (
        cube.ndim not in (2, 3)
        or cube.size == 0
        or (mask is not None and mask.shape != image)
        or (first is not None and (call["method"] == "vca" or not 0 <= first < math.prod(image)))
    ):
        # Only a call that is bound to fail can be checked whole: the results of a search depend on the data.
        call.check(*([cube] if mask is None else [cube, mask]))
    no_mask = None if mask is None else np.empty(0, mask.dtype)
    _core.summarize_cube(np.empty((0, cube.shape[-1]), cube.dtype), search, no_mask, call.checking_device)
    cube = lengthened(as_blocks(cube), -1)
    return [cube] if mask is None else [cube, aligned_mask(as_blocks(mask), cube)]


def _compute(work: Callable[..., Any], merge: Callable[[list[Any]], Any], operands: list[Array]) -> Any:
    cube = operands[0]
    axes, meta = range(cube.ndim), library_of(cube).empty((), cube.dtype)
    return merged(parts_of(work, axes, *operands), axes, merge, meta).compute()


def _has_pixels(summary: Summary) -> bool:
    return bool(summary[0] > 0)


def _summarize(call: PartialCall, search: Search, operands: list[Array]) -> Summary:
    work = partial(_summarize_block, search, call["device"])
    summary: Summary = _compute(work, partial(_merge_summaries, search), operands)
    if not _has_pixels(summary):
        raise ValueError(
            "endmembers: no pixel is left: each is masked, or holds NaN, infinity or the ignore value in a "
            "used band"
        )
    return summary


def _summarize_block(search: Search, device: str | None, block: Array, mask: Array = None) -> Any:
    return on_host(_core.summarize_cube(block, search, None if mask is None else mask[..., 0], device))


def _merge_summaries(search: Search, summaries: list[Summary]) -> Summary:
    return _core.merge_summaries(np.stack(summaries), search)


def _first_candidates(first: int | None, search: Search, cube: Array, mask: Array = None) -> _Candidates:
    if first is None:
        return _Candidates(np.empty(0, np.int64), np.empty((0, cube.shape[-1]), cube.dtype))
    place = tuple(slice(index, index + 1) for index in map(int, np.unravel_index(first, cube.shape[:-1])))
    pixel = on_host(cube[place].compute())
    pixel_mask = None if mask is None else on_host(mask[place].compute())
    if not _has_pixels(_summarize_block(search, "cpu", pixel, pixel_mask)):
        raise ValueError(
            f"endmembers: first is {first}, a pixel that is masked, or holds NaN, infinity or the ignore "
            "value"
        )
    return _Candidates(np.array([first], np.int64), pixel.reshape(1, -1))


def _index_of(position: int | None, positions: NDArray[np.int64]) -> int | None:
    return None if position is None else int(np.searchsorted(positions, position))


def _united(parts: list[_Candidates]) -> _Candidates:
    positions, indices = np.unique(np.concatenate([part.positions for part in parts]), return_index=True)
    return _Candidates(positions, np.concatenate([part.spectra for part in parts])[indices])


def _find_contenders(
    call: PartialCall,
    search: Search,
    summary: Summary,
    candidates: _Candidates,
    block: Array,
    mask: Array = None,
    block_info: Any = None,
) -> _Candidates:
    library = library_of(block)
    spans = (np.arange(*span) for span in block_info[0]["array-location"][:-1])
    own = np.ravel_multi_index(np.ix_(*spans), block_info[0]["shape"][:-1])
    foreign = np.setdiff1d(candidates.positions, own.ravel(), assume_unique=True)
    positions = np.insert(own.ravel(), np.searchsorted(own.ravel(), foreign), foreign)
    own_indices = library.asarray(np.searchsorted(positions, own))

    joined = library.empty((len(positions), block.shape[-1]), block.dtype)
    joined[own_indices] = block
    shared_indices = library.asarray(np.searchsorted(positions, candidates.positions))
    joined[shared_indices] = library.asarray(candidates.spectra)
    joined_mask = None
    if mask is not None:
        joined_mask = library.ones(len(positions), mask.dtype)
        joined_mask[own_indices] = mask[..., 0]
    first = _index_of(call["first"], positions)
    indices = _core.find_contenders(joined, summary, search, first, joined_mask, call["device"])
    return _Candidates(positions[on_host(indices)], on_host(joined[indices]))


OPERATIONS: Operations = {"endmembers": endmembers, "count_endmembers": count_endmembers}
