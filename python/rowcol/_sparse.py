"""Sparse matrices, and their products with dense vectors."""

from __future__ import annotations

import importlib
import operator
from typing import TYPE_CHECKING, Any, NoReturn

import numpy as np

from rowcol import _core
from rowcol._frameworks.sparse import HOST_ARRAY, empty_like, is_sparse_source, library_of, parts_of, to_numpy
from rowcol._route import routed
from rowcol.models._sparse_handle import SparseHandle, handle_of

__all__ = ["SparseMatrix", "spmv"]

if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

    from rowcol._frameworks.sparse import Parts
    from rowcol._types import Array, Op, Stream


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

    The entries may come in any order, and duplicates add up. Integer values become float64. It serves as the
    operator of SciPy's and CuPy's iterative solvers.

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

    __slots__ = ("_handle", "_like", "_made", "_op", "_stored")
    __array_ufunc__ = None  # NumPy's operators then leave it alone.

    # It is `_op` of `_stored`. Products need no more, so a transpose's own entries are made only on demand.
    _stored: _core.Sparse
    _handle: SparseHandle  # What stands for `_stored` in a graph of PyTorch or JAX.
    _op: Op
    _made: SparseMatrix | None
    _like: Array  # Of the kind and the place of those that made it.

    def __init__(self, source: Any, *, device: str | None = None, stream: Stream = None) -> None:
        if isinstance(source, SparseMatrix) and device in (None, "auto"):
            device = source.device
        if isinstance(source, SparseMatrix):
            self._build((_core.from_csr, source.shape, *source.to_csr()), device, stream)
        else:
            self._build(parts_of(source), device, stream)

    def _build(self, parts: Parts, device: str | None, stream: Stream) -> SparseMatrix:
        make, shape, first, second, values = parts
        matrix = make(_sizes(shape), first, second, values, device, stream)
        return self._hold(matrix, handle_of(matrix), empty_like(values))

    def _hold(self, matrix: _core.Sparse, handle: SparseHandle, like: Array, op: Op = "none") -> SparseMatrix:
        self._stored, self._handle, self._like, self._op, self._made = matrix, handle, like, op, None
        return self

    @classmethod
    def _wrap(cls, matrix: _core.Sparse, like: Array = HOST_ARRAY) -> SparseMatrix:
        return cls.__new__(cls)._hold(matrix, handle_of(matrix), like)

    @property
    def _matrix(self) -> _core.Sparse:
        return self._with_own_entries()._stored

    def _with_own_entries(self) -> SparseMatrix:
        if self._op == "none":
            return self
        if self._made is None:
            rows, cols, values = self._stored_entries()
            self._made = self.from_coo(self.shape, cols, rows, values, device=self.device)
        return self._made

    def _stored_entries(self) -> tuple[Array, Array, Array]:
        """Return the rows, columns and values before any transposition, but after any conjugation."""
        indptr, cols, values = _core.to_csr(self._stored, self._like, None, None)
        with library_of(cols) as library:
            rows = library.searchsorted(indptr[1:], library.cumsum(library.ones_like(cols), 0))
            return rows, cols, library.conj(values) if self._op == "adjoint" else values

    def _factor(self, op: Op) -> tuple[SparseMatrix, Op]:
        """Return a matrix, and the op of its stored entries that is `op` of this one."""
        if self._op == "none":
            return self, op
        if op == "none":
            return self, self._op
        undoes = op == self._op or (op in ("transpose", "adjoint") and not self._is_complex())
        return (self, "none") if undoes else (self._with_own_entries(), op)

    def _is_complex(self) -> bool:
        return self._handle.dtype.startswith("complex")

    def _turned(self, op: Op) -> SparseMatrix:
        source, op = self._factor(op if self._is_complex() else "transpose")
        return object.__new__(type(self))._hold(source._stored, source._handle, self._like, op)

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
        rows, columns = self._handle.shape
        return (rows, columns) if self._op == "none" else (columns, rows)

    @property
    def ndim(self) -> int:
        """The number of axes, which is 2."""
        return 2

    @property
    def nnz(self) -> int:
        """The number of stored entries, zeros included, after duplicates are added up."""
        return self._stored.nnz

    @property
    def dtype(self) -> np.dtype[Any]:
        """The type of the values."""
        return np.dtype(self._stored.dtype)

    @property
    def device(self) -> str:
        """Where it is kept: "cpu" or "gpu:N"."""
        return self._stored.device

    @property
    def nbytes(self) -> int:
        """The bytes that it holds, including the copies that products have prepared on any device."""
        return self._stored.nbytes() + (0 if self._made is None else self._made.nbytes)

    @property
    def T(self) -> SparseMatrix:
        """The transpose. It shares this matrix's entries, and the copies that products have prepared."""
        return self._turned("transpose")

    @property
    def H(self) -> SparseMatrix:
        """The conjugate transpose, which shares them likewise."""
        return self._turned("adjoint")

    def matvec(self, x: Array) -> Array:
        """Multiply a vector by the matrix, under the name that solvers call. `matmat` is the same.

        Args:
            x: A vector, or a matrix whose columns are the vectors.

        Returns:
            `self @ x`, in the same place as `x`.

        Raises:
            ValueError: The shapes do not match.

        Examples:
            >>> s = rowcol.SparseMatrix.from_coo((2, 2), [0, 1], [1, 0], [3.0, 4.0])
            >>> s.matvec([1, 2])
            array([6., 4.])
        """
        return spmv(self, x)

    def rmatvec(self, x: Array) -> Array:
        """Multiply by the conjugate transpose, under the name that solvers call. `rmatmat` is the same.

        Args:
            x: A vector, or a matrix whose columns are the vectors.

        Returns:
            `self.H @ x`, in the same place as `x`.

        Raises:
            ValueError: The shapes do not match.

        Examples:
            >>> s = rowcol.SparseMatrix.from_coo((2, 2), [0, 1], [1, 0], [3.0, 4.0])
            >>> s.rmatvec([1, 2])
            array([8., 3.])
        """
        return spmv(self, x, op="adjoint")

    matmat = matvec
    rmatmat = rmatvec

    def diagonal(self, k: int = 0) -> Array:
        """Export a diagonal as a dense vector.

        Args:
            k: How far the diagonal lies above the main one, or if negative below it.

        Returns:
            The entries `(i, i + k)`, in an array of the framework that the matrix was made from.

        Raises:
            TypeError: `k` is not an integer.

        Examples:
            >>> s = rowcol.SparseMatrix.from_coo((2, 2), [0, 1], [1, 1], [3.0, 4.0])
            >>> s.diagonal()
            array([0., 4.])
        """
        height, width = self._stored.shape
        k = max(-height, min(width, operator.index(k) * (1 if self._op == "none" else -1)))
        rows, cols, values = self._stored_entries()
        length = min(height + min(k, 0), width - max(k, 0))
        with library_of(cols) as library:
            kept = cols - rows == k
            places = (rows if k >= 0 else cols)[kept]
            column = self.from_coo((length, 1), places, library.zeros_like(places), values[kept])
            return column.to_dense().reshape(length)

    def to_scipy(self) -> Any:
        """Export the matrix to SciPy.

        Returns:
            A `scipy.sparse.csr_array` with its own copy of the entries, in host memory.

        Raises:
            ImportError: SciPy is not installed.

        Examples:
            >>> s = rowcol.SparseMatrix.from_coo((2, 2), [0, 1], [1, 0], [3.0, 4.0])
            >>> s.to_scipy().toarray().tolist()
            [[0.0, 3.0], [4.0, 0.0]]
        """
        sparse = importlib.import_module("scipy.sparse")
        indptr, indices, values = (np.require(to_numpy(part), requirements="W") for part in self.to_csr())
        return sparse.csr_array((values, indices, indptr), self.shape)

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

    def __rmatmul__(self, x: Array) -> Array:
        """`x @ s` takes a vector, or a matrix whose rows are the vectors."""
        if is_sparse_source(x):
            raise TypeError("spmv: x must be dense")
        x = x if hasattr(x, "ndim") else np.asarray(x)
        if x.ndim not in (1, 2) or x.shape[-1] != self.shape[0]:
            raise ValueError(
                f"x @ s: x must be a vector of {self.shape[0]} values or rows of them, not {tuple(x.shape)}"
            )
        return spmv(self, x, op="transpose") if x.ndim == 1 else spmv(self, x.T, op="transpose").T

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
    s, op = s._factor(op)
    serve = routed(_core.spmv, x)
    return serve(s._stored if serve is _core.spmv else s._handle, x, alpha, beta, op, out, device, stream)
