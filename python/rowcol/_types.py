"""Names for the annotations."""

from typing import Any, Literal, TypeAlias

# The frameworks share no base class, and a result's kind follows the input's.
Array: TypeAlias = Any
Stream: TypeAlias = Any
Accuracy: TypeAlias = Literal["standard", "high"]
Algorithm: TypeAlias = Literal["auto", "vendor"]
Op: TypeAlias = Literal["none", "transpose", "adjoint"]

# Address, type code, shape, strides, bytes in a unit of stride, GPU index or -1, and the memory's keeper.
Description: TypeAlias = tuple[int, int, tuple[int, ...], tuple[int, ...], int, int, object]
