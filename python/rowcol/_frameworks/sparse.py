"""Other libraries' sparse matrices taken apart, and the arrays that a sparse matrix gives back to them."""

from __future__ import annotations

import importlib
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING, Any

import numpy as np

from rowcol import _core

if TYPE_CHECKING:
    from collections.abc import Callable, Iterator, Sequence

    from rowcol._types import Array

    Maker = Callable[..., _core.Sparse]
    Parts = tuple[Maker, Sequence[int], Array, Array, Array]

HOST_ARRAY = np.empty(0)


def is_sparse_source(source: object) -> bool:
    """Tell whether it is a SciPy, CuPy or PyTorch sparse matrix."""
    return hasattr(source, "tocoo") or str(getattr(source, "layout", "")).startswith("torch.sparse")


def _parts_of_tensor(tensor: Any) -> Parts:
    layout = str(tensor.layout).removeprefix("torch.")
    if layout == "strided":
        raise TypeError("SparseMatrix: the tensor is dense; use matmul, or pass tensor.to_sparse_csr()")
    if tensor.requires_grad:
        raise ValueError(
            "SparseMatrix: the tensor requires gradients, which its entries cannot get; pass tensor.detach()"
        )
    if tensor.dense_dim() > 0:
        raise ValueError("SparseMatrix: the tensor has dense axes")
    if layout == "sparse_csr":
        return _core.from_csr, tensor.shape, tensor.crow_indices(), tensor.col_indices(), tensor.values()
    tensor = tensor if layout == "sparse_coo" else tensor.to_sparse_coo()
    rows, cols = tensor._indices()  # The public one refuses duplicates.
    return _core.from_coo, tensor.shape, rows, cols, tensor._values()


def parts_of(source: Any) -> Parts:
    is_tensor = hasattr(source, "crow_indices")
    if not is_tensor and not hasattr(source, "tocoo"):
        raise TypeError(
            f"SparseMatrix: the source must be a SciPy, CuPy or PyTorch sparse matrix, "
            f"not {type(source).__name__}"
        )
    if len(source.shape) != 2:
        raise ValueError(
            f"SparseMatrix: the source must have two axes, and its shape is {tuple(source.shape)}"
        )
    if is_tensor:
        return _parts_of_tensor(source)
    if source.format == "csr":
        used = slice(int(source.indptr[-1]))  # The arrays may have spare room.
        return _core.from_csr, source.shape, source.indptr, source.indices[used], source.data[used]
    entries = source.tocoo()
    return _core.from_coo, source.shape, entries.row, entries.col, entries.data


def empty_like(values: Array) -> Array:
    """Return an array of the same kind and place that, where the kind allows, keeps nothing alive."""
    if isinstance(values, np.ndarray) or not hasattr(values, "__dlpack__"):
        return HOST_ARRAY
    if hasattr(values, "new_empty"):
        return values.new_empty(0)
    return values[:0].copy() if hasattr(values, "copy") else values


@contextmanager
def library_of(array: Array) -> Iterator[Any]:
    """Lend the module with NumPy's functions for this kind of array."""
    own = getattr(array, "__array_namespace__", None)
    library = importlib.import_module(type(array).__module__.partition(".")[0]) if own is None else own()
    with ExitStack() as settings:
        if library.__name__ == "jax.numpy":  # It would cut indices and values to 32 bits.
            settings.enter_context(importlib.import_module("rowcol._frameworks.jax").enable_x64(True))
            # Empty results would else go to the default device.
            settings.enter_context(importlib.import_module("jax").default_device(array.device))
        yield library


def to_numpy(array: Array) -> Any:
    return np.asarray(
        array.cpu() if hasattr(array, "cpu") else array.get() if hasattr(array, "get") else array
    )
