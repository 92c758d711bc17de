"""The list of operators, and how either framework applies their rules."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from rowcol._outline import Outline
from rowcol.models import _batching as batching
from rowcol.models import _shapes as shapes
from rowcol.models._gradients import cubes, decompositions, products, reductions, systems, windows
from rowcol.models._gradients.rule import Gradient, fitted
from rowcol.models._parameters import call_native
from rowcol.models._sparse_handle import stand_in

if TYPE_CHECKING:
    from collections.abc import Callable

    from rowcol.models._call import Arrays, Call


@dataclass(frozen=True)
class Operator:
    shapes: shapes.Rule
    batching: batching.Rule
    gradient: Gradient | None = None
    results: int = 1
    # The results' types, for an operation that has no dry run.
    types: Callable[[Call], tuple[Any, ...]] | None = None


_PAIR = shapes.each(shapes.reduced, shapes.reduced)


def _endmember_types(call: Call) -> tuple[Any, ...]:
    dtype = call["cube"].dtype
    return "i8", "f8" if call["method"] == "purified" and dtype != "f4" else dtype, "f8"


OPERATORS = {
    "sum": Operator(shapes.reduced, batching.reduction, reductions.total),
    "mean": Operator(shapes.reduced, batching.reduction, reductions.mean),
    "var": Operator(shapes.reduced, batching.reduction, reductions.var),
    "std": Operator(shapes.reduced, batching.reduction, reductions.std),
    "norm": Operator(shapes.reduced, batching.reduction, reductions.norm),
    "max": Operator(shapes.reduced, batching.reduction, reductions.extreme),
    "min": Operator(shapes.reduced, batching.reduction, reductions.extreme),
    "argmax": Operator(shapes.reduced, batching.reduction),
    "argmin": Operator(shapes.reduced, batching.reduction),
    "max_with_index": Operator(_PAIR, batching.reduction, reductions.chosen, 2),
    "min_with_index": Operator(_PAIR, batching.reduction, reductions.chosen, 2),
    "transpose": Operator(shapes.swapped, batching.matrices, products.transpose),
    "matmul": Operator(shapes.product, batching.product, products.matmul),
    "spmv": Operator(shapes.sparse_product, batching.columns("x"), products.spmv),
    "summed_area": Operator(shapes.table, batching.images, windows.summed_area),
    "rectangle_sums": Operator(shapes.rectangles, batching.images, windows.rectangle_sums),
    "box_filter": Operator(shapes.same, batching.images, windows.box_filter),
    "pool": Operator(shapes.pooled, batching.images, windows.pool),
    "lu": Operator(shapes.each(shapes.same, shapes.diagonals), batching.matrices, decompositions.lu, 2),
    "lu_solve": Operator(shapes.solution, batching.system, systems.lu_solve),
    "det": Operator(shapes.numbers, batching.matrices, systems.det),
    "slogdet": Operator(shapes.each(shapes.numbers, shapes.numbers), batching.matrices, systems.slogdet, 2),
    "inv": Operator(shapes.same, batching.matrices, systems.inv),
    "solve": Operator(shapes.solution, batching.system, systems.solve),
    "eigvals": Operator(shapes.diagonals, batching.matrices, decompositions.eigvals),
    "eigh": Operator(shapes.each(shapes.diagonals, shapes.same), batching.matrices, decompositions.eigh, 2),
    "eigvalsh": Operator(shapes.diagonals, batching.matrices, decompositions.eigvalsh),
    "cholesky": Operator(shapes.same, batching.matrices, decompositions.cholesky),
    "cho_solve": Operator(shapes.solution, batching.system, systems.cho_solve),
    "solve_triangular": Operator(shapes.solution, batching.system, systems.solve_triangular),
    "qr": Operator(shapes.qr, batching.matrices, decompositions.qr, 2),
    "svd": Operator(shapes.svd, batching.matrices, decompositions.svd, 3),
    "svdvals": Operator(shapes.diagonals, batching.matrices, decompositions.svdvals),
    "lstsq": Operator(shapes.fit, batching.system, systems.lstsq, 4),
    "pinv": Operator(shapes.swapped, batching.matrices, systems.pinv),
    "cond": Operator(shapes.numbers, batching.matrices, decompositions.cond),
    "endmembers": Operator(shapes.endmembers, batching.loop, cubes.endmembers, 3, _endmember_types),
    "unmix": Operator(shapes.abundances, batching.pixels, cubes.unmix),
    "residual": Operator(shapes.misfits, batching.loop, cubes.residual),
    "spectral_angle": Operator(shapes.angles, batching.pixels, cubes.spectral_angle),
    "classify": Operator(shapes.pixel_map, batching.pixels),
    "pca": Operator(shapes.components, batching.loop, None, 4),
    "mnf": Operator(shapes.components, batching.loop, None, 4),
    "detect": Operator(shapes.pixel_map, batching.loop),
}


def _sparse_type(call: Call) -> Any:
    """A graph may be traced without its matrix, so the dry run has one of 1x1."""
    x, columns = call["x"], call["s"].shape[1 if call["op"] == "none" else 0]
    small = {"s": stand_in(call["s"].dtype), "x": Outline((1, *x.shape[1:]), x.dtype)}
    (result,) = call_native(call.name, call.arguments | small)
    if x.shape[:1] != (columns,):
        raise ValueError(f"spmv: x has the shape {x.shape}, but the matrix needs {columns} rows")
    return result.dtype


def outlines(call: Call) -> tuple[Outline, ...]:
    """Check a call whose operands are outlines, and describe its results."""
    operator = OPERATORS[call.name]
    if "s" in call.arguments:
        return (Outline(operator.shapes(call)[0], _sparse_type(call)),)
    if operator.types is None:
        return call_native(call.name, call.arguments)
    types = (np.dtype("u1" if dtype == "?" else dtype) for dtype in operator.types(call))
    return tuple(map(Outline, operator.shapes(call), types))


def batch(call: Call, batched: list[str], member: Call) -> Arrays:
    """Serve a call whose `batched` operands have a new first axis. `member` is the checked call on one."""
    operator, size = OPERATORS[call.name], call[batched[0]].shape[0]
    results = operator.batching(call, batched, member)
    if operator.batching is batching.loop:
        return results
    return tuple(x.reshape((size, *shape)) for x, shape in zip(results, operator.shapes(member), strict=True))


def kept(call: Call) -> tuple[str, ...]:
    """What the gradient reads: the names of operands, and perhaps "results"."""
    gradient = OPERATORS[call.name].gradient
    return () if gradient is None else gradient.reads(call)


def gradients(call: Call, results: Arrays, grads: Arrays) -> dict[str, Any]:
    """Return those of the wanted operands, as PyTorch defines them. None stands for zeros, in and out."""
    gradient = OPERATORS[call.name].gradient
    if all(grad is None for grad in grads):
        return {}
    if gradient is None:
        raise NotImplementedError(f"{call.name}: rowcol has no rule for its gradient")
    found = gradient.rule(call, results, *grads)
    return {key: fitted(call.xp, found[key], call[key]) for key in call.wanted if found.get(key) is not None}
