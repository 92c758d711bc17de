#pragma once

// The element types that follow from others.

#include "rowcol/dtype.hpp"

namespace rowcol {

/// The type of a complex type's parts; any other type itself.
inline DType real_type(DType dtype) {
  return dtype == DType::complex64 ? DType::float32 : dtype == DType::complex128 ? DType::float64 : dtype;
}

inline bool is_double(DType dtype) { return real_type(dtype) == DType::float64; }

/// Integers become float64.
inline DType floating_type(DType dtype) { return is_integer(dtype) ? DType::float64 : dtype; }

/// Integers widen to 64 bits.
inline DType sum_type(DType dtype) {
  return !is_integer(dtype) ? dtype : is_signed_integer(dtype) ? DType::int64 : DType::uint64;
}

}  // namespace rowcol
