"""The operators' parameters: their types in PyTorch's schemas, and the plain values that graphs can hold."""

import operator
from typing import Any

from rowcol import _core

_NAMES = {
    "Tensor": "a abundances b cube factor packed pivots rectangles spectra table x",
    "Tensor?": "mask target",
    "Scalar": "alpha",
    "bool": "check conjugate full_matrices keepdims lower magnitude skip_nan unit_diagonal upper",
    "float": "ddof",
    "float?": "ignore_value max_angle rcond",
    "int": "seed",
    "int?": "count first",
    "int[]?": "axes axis bands radius size stride",
    "str": "accuracy algorithm border constraint method mode op op_a op_b rounding",
    "str?": "device dtype",
}
TYPES = {name: kind for kind, names in _NAMES.items() for name in names.split()}
OPERANDS = frozenset(name for name, kind in TYPES.items() if kind.startswith("Tensor"))

# An operator makes new results, on the framework's stream.
_FIXED = {"beta": 0, "out": None, "stream": None}
NATIVE_PARAMETERS = dict(_core.PARAMETERS)
PARAMETERS = {
    name: tuple(parameter for parameter in parameters if parameter not in _FIXED)
    for name, parameters in NATIVE_PARAMETERS.items()
}
_PAIRS = ("radius", "size", "stride")


def _integer(name: str, parameter: str, value: Any) -> int:
    if not isinstance(value, int) and not hasattr(value, "__index__"):
        raise TypeError(f"{name}: {parameter} must be made of integers, not {value!r}")
    return operator.index(value)


def plain(name: str, parameter: str, value: Any) -> Any:
    """Return an option as its type in the schema has it. The extension checks its value."""
    kind = TYPES[parameter]
    if kind == "bool":
        return bool(value)
    if value is None and kind.endswith("?"):
        return None
    if kind == "int[]?":
        is_sequence = isinstance(value, (tuple, list, range)) or getattr(value, "ndim", 0) == 1
        items = value if is_sequence else [value, value] if parameter in _PAIRS else [value]
        return tuple([_integer(name, parameter, item) for item in items])
    if value is None or kind.startswith("str") != isinstance(value, str):
        raise TypeError(f"{name}: {parameter} cannot be {value!r}")
    if kind == "Scalar" and not isinstance(value, (int, float)):
        number = complex(value)
        return number if number.imag else number.real
    if parameter == "seed" and value >= 1 << 63:  # A schema's integers are signed.
        return value - (1 << 64)
    return float(value) if kind.startswith("float") else value


def call_native(name: str, arguments: dict[str, Any]) -> tuple[Any, ...]:
    """Call the extension with an operator's arguments, and `out` and `stream` if they are among them."""
    given: dict[str, Any] = _FIXED | arguments
    if isinstance(given.get("axis"), tuple | list):
        given["axis"] = given["axis"][0] if len(given["axis"]) == 1 else tuple(given["axis"])
    if "seed" in given:
        given["seed"] %= 1 << 64
    if "s" in given:
        given["s"] = given["s"].matrix()
    results = getattr(_core, name)(*[given[parameter] for parameter in NATIVE_PARAMETERS[name]])
    return results if isinstance(results, tuple) else (results,)
