#pragma once

// Reads the arguments that are no arrays.

#include <nanobind/nanobind.h>

#include "rowcol/rowcol.hpp"

namespace rowcol::python {

namespace nb = nanobind;

/// An argument's errors name the operation, as the library's own do.
[[noreturn]] void reject(ErrorKind kind, const char* name, const std::string& problem);

/// A str as UTF-8, with escapes for what is not printable in that.
std::string plain_text(nb::handle text);

template <class Parse>
auto parse_text(const char* name, const char* argument, nb::handle value, Parse parse) {
  if (!nb::isinstance<nb::str>(value))
    reject(ErrorKind::type, name, std::string(argument) + " must be a string");
  try {
    return parse(plain_text(value));
  } catch (const Error& error) {
    reject(error.kind(), name, error.what());
  }
}

int axis_of(const char* name, nb::handle axis);
AxisPair pair_of(const char* name, const std::string& argument, nb::handle value);
ImageAxes image_axes_of(const char* name, nb::handle value);
std::complex<double> scalar_of(const char* name, const char* argument, nb::handle value);

inline bool is_true(nb::handle value) { return static_cast<bool>(nb::bool_(value)); }

}  // namespace rowcol::python
