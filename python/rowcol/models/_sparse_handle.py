"""Names a sparse matrix by a number, since a graph can hold only arrays and plain values."""

from __future__ import annotations

import os
import weakref
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from rowcol import _core

_MATRICES: dict[int, _core.Sparse] = {}


@dataclass(frozen=True, eq=False)
class SparseHandle:
    key: Any  # An array of one int64. The matrix lives as long as that, or a tensor that shares its memory.
    shape: tuple[int, int]
    dtype: str
    number: int = 0  # The key's value, for a tracer that cannot keep an array.

    def matrix(self) -> _core.Sparse:
        found = _MATRICES.get(self.key.item())
        if found is None:
            raise ValueError("spmv: the SparseMatrix is gone; a graph refers to it, and does not hold a copy")
        return found


def handle_of(matrix: _core.Sparse) -> SparseHandle:
    # At random, so that a graph from another process cannot name the wrong matrix.
    number = int.from_bytes(os.urandom(7), "little")
    key = np.array([number], np.int64)
    _MATRICES[number] = matrix
    weakref.finalize(key, _MATRICES.pop, number)
    return SparseHandle(key, matrix.shape, matrix.dtype, number)


@cache
def stand_in(dtype: str) -> SparseHandle:
    return handle_of(_core.from_csr((1, 1), [0, 1], [0], np.ones(1, dtype), "cpu", None))
