"""Sparse matrices, and their products with dense vectors."""

from __future__ import annotations

import operator
from typing import TYPE_CHECKING, Any, NoReturn

import numpy as np

from rowcol import _core
from rowcol._route import routed
from rowcol.models._sparse_handle import SparseHandle, handle_of

__all__ = ["SparseMatrix", "spmv"]

if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

    from rowcol._types import Array, Op, Stream

    Maker = Callable[..., _core.Sparse]
    Parts = tuple[Maker, Sequence[int], Array, Array, Array]

_HOST_ARRAY = np.empty(0)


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


def _parts_of(source: Any) -> Parts:
    if isinstance(source, SparseMatrix):
        return _core.from_csr, source.shape, *source.to_csr()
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


def _empty_like(values: Array) -> Array:
    """Return an array of the same kind and place that, where the kind allows, keeps nothing alive."""
    if isinstance(values, np.ndarray) or not hasattr(values, "__dlpack__"):
        return _HOST_ARRAY
    if hasattr(values, "new_empty"):
        return values.new_empty(0)
    return values[:0].copy() if hasattr(values, "copy") else values


def _sizes(shape: Sequence[int]) -> tuple[int, ...]:
    try:
        sizes = tuple(map(operator.index, shape))
    except TypeError:
        raise TypeError(f"SparseMatrix: the shape must be two integers, not {shape!r}") from None
    if len(sizes) != 2 or not all(0 <= size < 1 << 63 for size in sizes):
        raise ValueError(f"SparseMatrix: the shape is {sizes}; it must be rows and columns")
    return sizes


class SparseMatrix:
    """An immutable copy of a SciPy, CuPy or PyTorch sparse matrix, checked and prepared for products.

    The entries may come in any order, and duplicates add up. Integer values become float64.

    Args:
        source: A sparse matrix in any format of those frameworks, or another `SparseMatrix`.
        device: Where to keep the matrix. "auto" keeps it where its arrays are.
        stream: The CUDA stream to use, by default the framework's current one.

    Raises:
        TypeError: `source` is not a sparse matrix.
        ValueError: `source` does not have two axes, has an index out of range or requires gradients.

    Examples:
        >>> s = rowcol.SparseMatrix.from_coo((2, 3), [0, 1, 0], [2, 0, 2], [1.0, 5.0, 2.0])
        >>> s
        <SparseMatrix of 2x3 float64, 2 entries, on cpu>
        >>> s @ [1, 1, 1j]
        array([0.+3.j, 5.+0.j])
    """

    __slots__ = ("_handle", "_like", "_matrix")
    __array_ufunc__ = None  # NumPy's operators then leave it alone.

    _matrix: _core.Sparse
    _handle: SparseHandle  # What stands for it in a graph of PyTorch or JAX.
    _like: Array  # Of the kind and the place of those that made it.

    def __init__(self, source: Any, *, device: str | None = None, stream: Stream = None) -> None:
        if isinstance(source, SparseMatrix) and device in (None, "auto"):
            device = source.device
        self._build(_parts_of(source), device, stream)

    def _build(self, parts: Parts, device: str | None, stream: Stream) -> SparseMatrix:
        make, shape, first, second, values = parts
        self._matrix = make(_sizes(shape), first, second, values, device, stream)
        self._handle, self._like = handle_of(self._matrix), _empty_like(values)
        return self

    @classmethod
    def _wrap(cls, matrix: _core.Sparse, like: Array = _HOST_ARRAY) -> SparseMatrix:
        wrapped = cls.__new__(cls)
        wrapped._matrix, wrapped._handle, wrapped._like = matrix, handle_of(matrix), like
        return wrapped

    @classmethod
    def from_csr(
        cls,
        shape: Sequence[int],
        indptr: Array,
        indices: Array,
        values: Array,
        *,
        device: str | None = None,
        stream: Stream = None,
    ) -> SparseMatrix:
        """Make a matrix from arrays in compressed sparse row (CSR) format.

        Args:
            shape: The numbers of rows and columns.
            indptr: The row offsets. Row i has the entries from `indptr[i]` to before `indptr[i + 1]`.
            indices: The column of each entry.
            values: The value of each entry. Integers become float64.
            device: Where to keep the matrix. "auto" keeps it where its arrays are.
            stream: The CUDA stream to use, by default the framework's current one.

        Returns:
            The matrix, with its own copy of the entries.

        Raises:
            ValueError: The lengths of the arrays do not match, or an index is out of range.
            TypeError: The indices are not integers.

        Examples:
            >>> rowcol.SparseMatrix.from_csr((2, 2), [0, 1, 2], [1, 0], [3.0, 4.0]).nnz
            2
        """
        return cls.__new__(cls)._build((_core.from_csr, shape, indptr, indices, values), device, stream)

    @classmethod
    def from_coo(
        cls,
        shape: Sequence[int],
        rows: Array,
        cols: Array,
        values: Array,
        *,
        device: str | None = None,
        stream: Stream = None,
    ) -> SparseMatrix:
        """Make a matrix from a list of entries in coordinate (COO) format. Duplicates are added up.

        Args:
            shape: The numbers of rows and columns.
            rows: The row of each entry.
            cols: The column of each entry.
            values: The value of each entry. Integers become float64.
            device: Where to keep the matrix. "auto" keeps it where its arrays are.
            stream: The CUDA stream to use, by default the framework's current one.

        Returns:
            The matrix, with its own copy of the entries.

        Raises:
            ValueError: The lengths of the arrays do not match, or an index is out of range.
            TypeError: The indices are not integers.

        Examples:
            >>> s = rowcol.SparseMatrix.from_coo((2, 2), [0, 1], [1, 0], [3.0, 4.0])
            >>> s.shape
            (2, 2)
        """
        return cls.__new__(cls)._build((_core.from_coo, shape, rows, cols, values), device, stream)

    @property
    def shape(self) -> tuple[int, int]:
        """The numbers of rows and columns."""
        return self._matrix.shape

    @property
    def nnz(self) -> int:
        """The number of stored entries, zeros included, after duplicates are added up."""
        return self._matrix.nnz

    @property
    def dtype(self) -> np.dtype[Any]:
        """The type of the values."""
        return np.dtype(self._matrix.dtype)

    @property
    def device(self) -> str:
        """Where it is kept: "cpu" or "gpu:N"."""
        return self._matrix.device

    @property
    def nbytes(self) -> int:
        """The bytes that it holds, including the copies that products have prepared on any device."""
        return self._matrix.nbytes()

    def to_csr(
        self, *, out: tuple[Array, Array, Array] | None = None, stream: Stream = None
    ) -> tuple[Array, Array, Array]:
        """Export the matrix in compressed sparse row (CSR) format.

        Args:
            out: A tuple of existing arrays to receive the results.
            stream: The CUDA stream to use, by default the framework's current one.

        Returns:
            The tuple (indptr, indices, values), with sorted int64 indices. The arrays belong to the same
            framework as those that the matrix was made from.

        Raises:
            ValueError: `out` has the wrong shape.

        Examples:
            >>> s = rowcol.SparseMatrix.from_coo((2, 2), [0, 1], [1, 0], [3.0, 4.0])
            >>> s.to_csr()
            (array([0, 1, 2]), array([1, 0]), array([3., 4.]))
        """
        return _core.to_csr(self._matrix, self._like, out, stream)

    def to_dense(self, *, out: Array = None, stream: Stream = None) -> Array:
        """Export the matrix as a dense array.

        Args:
            out: An existing array to receive the result, of exactly its shape and type.
            stream: The CUDA stream to use, by default the framework's current one.

        Returns:
            An array of the same framework as those that the matrix was made from.

        Raises:
            ValueError: `out` has the wrong shape.

        Examples:
            >>> s = rowcol.SparseMatrix.from_coo((2, 2), [0, 1], [1, 0], [3.0, 4.0])
            >>> s.to_dense().tolist()
            [[0.0, 3.0], [4.0, 0.0]]
        """
        return _core.to_dense(self._matrix, self._like, out, stream)

    def with_values(self, values: Array, *, stream: Stream = None) -> SparseMatrix:
        """Make a matrix with the same sparsity pattern and new values, without analysing the pattern again.

        Args:
            values: One value for each entry, in the order that `to_csr` gives.
            stream: The CUDA stream to use, by default the framework's current one.

        Returns:
            The new matrix.

        Raises:
            ValueError: The number of values is not `nnz`.

        Examples:
            >>> s = rowcol.SparseMatrix.from_coo((2, 2), [0, 1], [1, 0], [3.0, 4.0])
            >>> s.with_values([5.0, 6.0]) @ [1, 1]
            array([5., 6.])
        """
        return self._wrap(_core.with_values(self._matrix, values, stream), self._like)

    def __array__(self, *arguments: object, **options: object) -> NoReturn:
        raise TypeError("a SparseMatrix is no dense array; use spmv, or pass its to_dense()")

    def __matmul__(self, x: Array) -> Array:
        """`s @ x` is short for `spmv(s, x)`."""
        return spmv(self, x)

    def __repr__(self) -> str:
        rows, columns = self.shape
        return f"<SparseMatrix of {rows}x{columns} {self.dtype}, {self.nnz} entries, on {self.device}>"

    def __copy__(self) -> SparseMatrix:
        return self

    def __deepcopy__(self, memo: object) -> SparseMatrix:
        return self

    def __reduce__(self) -> tuple[Callable[..., SparseMatrix], tuple[Any, ...]]:
        return type(self).from_csr, (self.shape, *self.to_csr())


def spmv(
    s: SparseMatrix,
    x: Array,
    *,
    alpha: complex = 1,
    beta: complex = 0,
    out: Array = None,
    op: Op = "none",
    device: str | None = None,
    stream: Stream = None,
) -> Array:
    """Multiply a sparse matrix by dense vectors: `alpha * op(s) @ x + beta * out`.

    The first use of a transpose, another device or a wider type makes and keeps one more copy of the matrix.

    Args:
        s: The sparse matrix.
        x: A vector, or a matrix whose columns are the vectors.
        alpha: The factor of the product.
        beta: The factor of what `out` holds. 0 ignores it; any other value requires `out`.
        out: An existing array to receive the result, of exactly its shape and type.
        op: What to apply to `s` first: "none", "transpose" or "adjoint" (the conjugate transpose).
        device: Where to compute: "auto", "cpu", "gpu" or "gpu:N".
        stream: The CUDA stream to use, by default the framework's current one.

    Returns:
        The product, in the same place as `x`.

    Raises:
        ValueError: The shapes do not match, or `beta` is not 0 and there is no `out`.
        TypeError: `s` is not a `SparseMatrix`, or `x` is not dense.

    Examples:
        >>> s = rowcol.SparseMatrix.from_csr((1, 2), [0, 2], [0, 1], [1j, 2])
        >>> rowcol.spmv(s, [10], op="adjoint")
        array([ 0.-10.j, 20. +0.j])
    """
    if not isinstance(s, SparseMatrix):
        raise TypeError(
            f"spmv: s must be a rowcol.SparseMatrix, not {type(s).__name__}; make one once, and reuse it"
        )
    if isinstance(x, SparseMatrix) or hasattr(x, "tocoo"):
        raise TypeError("spmv: x must be dense")
    serve = routed(_core.spmv, x)
    return serve(s._matrix if serve is _core.spmv else s._handle, x, alpha, beta, op, out, device, stream)
