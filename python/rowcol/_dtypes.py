"""Element types as callers give them."""

import numpy as np


def name_of_type(name: str, dtype: object) -> str:
    """Return what the library calls the type. `name` is the operation's, for an error."""
    if type(dtype).__module__ == "torch":
        return str(dtype).removeprefix("torch.")
    try:
        described = np.dtype(dtype)  # type: ignore[call-overload]
    except TypeError as error:
        raise TypeError(f"{name}: {error}") from error
    return str(described.name if described.isnative else described.str)
