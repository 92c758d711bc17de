#include "rowcol/dtype.hpp"

#include <algorithm>
#include <array>

#include "core/error.hpp"
#include "core/layout.hpp"

namespace rowcol {
namespace {

constexpr std::array names{"int8",   "int16",  "int32",   "int64",   "uint8",     "uint16",
                           "uint32", "uint64", "float32", "float64", "complex64", "complex128"};

bool needs_double_precision(DType type) {
  if (is_integer(type)) return size_of(type) > 2;
  return type == DType::float64 || type == DType::complex128;
}

DType promote_integers(DType a, DType b) {
  if (is_signed_integer(a) == is_signed_integer(b)) return std::max(a, b);
  const DType with_sign = std::min(a, b);
  const DType without_sign = std::max(a, b);
  if (without_sign == DType::uint64) return DType::float64;
  const int wider = static_cast<int>(without_sign) - static_cast<int>(DType::uint8) + 1;
  return std::max(with_sign, static_cast<DType>(static_cast<int>(DType::int8) + wider));
}

}  // namespace

void check_dtype(DType type) {
  if (type < DType::int8 || type > DType::complex128) {
    fail(ErrorKind::type, "unknown element type {}", static_cast<int>(type));
  }
}

const char* name_of(DType type) {
  check_dtype(type);
  return names[static_cast<std::size_t>(type) - 1];
}

DType parse_dtype(std::string_view name) {
  const auto* found = std::find(names.begin(), names.end(), name);
  if (found == names.end()) {
    fail(ErrorKind::type,
         "unsupported element type \"{}\"; use int8 to int64, uint8 to uint64, float32, float64, "
         "complex64 or complex128",
         name);
  }
  return static_cast<DType>(found - names.begin() + 1);
}

DType promote(DType a, DType b) {
  if (is_integer(a) && is_integer(b)) return promote_integers(a, b);
  const bool wide = needs_double_precision(a) || needs_double_precision(b);
  if (is_complex(a) || is_complex(b)) return wide ? DType::complex128 : DType::complex64;
  return wide ? DType::float64 : DType::float32;
}

}  // namespace rowcol
