"""Matrix operations at full speed on GPU and CPU.

The operations take NumPy, PyTorch, CuPy and JAX arrays without copying them, and return arrays of the same
framework. Reductions, `transpose`, `matmul` and the calls on images and cubes also take Dask arrays.
Calls give gradients, and work under `torch.compile`, `jax.jit` and both frameworks' `vmap`.

These keywords have the same meaning in every operation:

- `out` is a writable array of exactly the result's shape and type, or a tuple of them for several results. It
  may overlap an input.
- `device` is "auto", "cpu", "gpu" or "gpu:N". The default is ROWCOL_DEVICE, or "auto" if that is not set.
  With "auto", GPU data stays on its GPU, and host data goes to the device that is expected to finish first.
- `stream` is a PyTorch or CuPy stream, or a CUDA stream handle. The default is the current stream of the
  input's framework.

Besides the errors that it lists, any operation can raise `ValueError` for an invalid option or an `out` of
the wrong shape, `TypeError` for an unsupported element type or an `out` of the wrong type, `MemoryError` when
memory runs out, and `RuntimeError` when the requested GPU or a library such as cuBLAS is missing or fails.

Examples:
    >>> import rowcol
    >>> rowcol.sum([[1, 2], [3, 4]], axis=0)
    array([4, 6])
"""

from rowcol import (
    _accelerate,
    _core,
    _decompositions,
    _detection,
    _file_info,
    _files,
    _fractions,
    _least_squares,
    _linalg,
    _matrix,
    _reduce,
    _runtime,
    _scene,
    _sparse,
    _spectral,
    _window,
)
from rowcol._accelerate import *
from rowcol._core import CallReport
from rowcol._decompositions import *
from rowcol._detection import *
from rowcol._file_info import *
from rowcol._files import *
from rowcol._fractions import *
from rowcol._least_squares import *
from rowcol._linalg import *
from rowcol._matrix import *
from rowcol._reduce import *
from rowcol._runtime import *
from rowcol._scene import *
from rowcol._sparse import *
from rowcol._spectral import *
from rowcol._window import *

__version__: str = _core.VERSION

# Each module lists its own public names.
__all__ = ["CallReport"]
__all__ += _accelerate.__all__
__all__ += _decompositions.__all__
__all__ += _detection.__all__
__all__ += _file_info.__all__
__all__ += _files.__all__
__all__ += _fractions.__all__
__all__ += _least_squares.__all__
__all__ += _linalg.__all__
__all__ += _matrix.__all__
__all__ += _reduce.__all__
__all__ += _runtime.__all__
__all__ += _scene.__all__
__all__ += _sparse.__all__
__all__ += _spectral.__all__
__all__ += _window.__all__
