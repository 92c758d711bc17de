#pragma once

// Views of Python's arrays, and rowcol's arrays for Python.

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

#include "rowcol/array.hpp"

namespace rowcol::python {

namespace nb = nanobind;

/// Nothing unless it is a plain ndarray of a native type that rowcol has, and writable if that is asked for.
std::optional<MutableView> view_of_numpy(nb::handle object, bool writable);

/// A NumPy array, or a `Description` from rowcol._frameworks.exchange.
MutableView view_of_described(nb::handle described);
/// Its view is then of uint8.
bool holds_bool(nb::handle described);

/// A `DType`'s number; negative for bool, and 0 for a type that rowcol lacks.
int code_of(nb::dlpack::dtype type);

nb::tuple tuple_of(const Dims& dims);
Dims dims_of(nb::handle sequence);

nb::object new_numpy_array(const Dims& shape, DType dtype);
void* data_of_numpy(nb::handle array);
nb::object new_numpy_scalar(void* value, DType dtype);

/// Both share the array's memory: as an ndarray, and as an object with `__dlpack__`.
nb::object as_numpy(const Array& array);
nb::object as_dlpack(const Array& array);

void bind_arrays(nb::module_& module);

}  // namespace rowcol::python
