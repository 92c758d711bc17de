#pragma once

// Gives each element a key, such that the wanted element has the largest. Masks chosen at run time make that
// min or magnitude, so that one kernel serves them all.
//
//   lowest                   no key is below it
//   key(element)
//   element(key, address)    undoes `key`, or reads the address if the key has lost the sign or phase

#include <cmath>
#include <limits>
#include <type_traits>

#include "core/arithmetic/numbers.hpp"
#include "core/portable.hpp"

namespace rowcol {

/// For unsigned words, which also stand for the signed types.
template <class T>
struct Ranking {
  using Key = T;
  static constexpr Key lowest = 0;
  T negatives;  ///< The sign bit, if negative values are to be negated.
  T flip;

  Ranking(bool smallest, bool magnitude, bool is_signed) {
    const T sign = is_signed ? T{1} << (8 * sizeof(T) - 1) : 0;
    negatives = magnitude ? sign : 0;
    flip = static_cast<T>((magnitude ? 0 : sign) ^ (smallest ? ~T{0} : 0));
  }
  ROWCOL_HOST_DEVICE Key key(T value) const {
    return static_cast<T>(((value & negatives) != 0 ? 0 - value : value) ^ flip);
  }
  ROWCOL_HOST_DEVICE T element(Key key, const T* address) const {
    return negatives != 0 ? *address : T(key ^ flip);
  }
};

template <class T>
requires std::is_floating_point_v<T>
struct Ranking<T> {
  using Key = T;
  using Bits = BitsOf<T>;
  static constexpr Key lowest = -std::numeric_limits<T>::infinity();
  static constexpr Bits sign = Bits{1} << (8 * sizeof(T) - 1);
  Bits drop;
  Bits flip;

  Ranking(bool smallest, bool magnitude, bool /*is_signed*/)
      : drop(magnitude ? sign : 0), flip(smallest ? sign : 0) {}
  /// The mask with `sign` tells the compiler that a float64's low word is untouched.
  ROWCOL_HOST_DEVICE Key key(T value) const {
    return bit_cast<T>((bit_cast<Bits>(value) & ~(drop & sign)) ^ (flip & sign));
  }
  ROWCOL_HOST_DEVICE T element(Key key, const T* address) const {
    return drop != 0 ? *address : bit_cast<T>(bit_cast<Bits>(key) ^ flip);
  }
};

/// The square of the magnitude; a float32's square is exact in float64.
ROWCOL_HOST_DEVICE double magnitude_key(Complex<float> value) {
  const double re = value.re;
  const double im = value.im;
  return re * re + im * im;
}

/// Half the magnitude, which cannot overflow, or for tiny numbers a negative key in the same order. It is
/// built from operations that round alike on every device.
ROWCOL_HOST_DEVICE double magnitude_key(Complex<double> value) {
  if (value.re != value.re || value.im != value.im) return value.re + value.im;
  const double large = max(std::fabs(value.re), std::fabs(value.im));
  const double small = min(std::fabs(value.re), std::fabs(value.im));
  const double scale = large > 0x1p500 ? 0x1p-600 : large < 0x1p-500 ? 0x1p600 : 1;
  const double scaled = std::sqrt(std::fma(large * scale, large * scale, (small * scale) * (small * scale)));
  if (scale > 1 && scaled < 0x1p-400) return scaled == 0 ? -0x1p1023 : -1 / scaled;
  return scaled * (large > 0x1p500 ? 0x1p599 : large < 0x1p-500 ? 0x1p-601 : 0.5);
}

template <class Real>
struct Ranking<Complex<Real>> {
  using Key = double;
  static constexpr Key lowest = -std::numeric_limits<double>::infinity();
  double direction;
  bool skips_nan = false;  ///< Then NaN alone has the lowest key.

  Ranking(bool smallest, bool /*magnitude*/, bool /*is_signed*/) : direction(smallest ? -1 : 1) {}
  ROWCOL_HOST_DEVICE Key key(Complex<Real> value) const {
    const double key = direction * magnitude_key(value);
    if (!skips_nan) return key;
    return key != key ? lowest : max(key, std::numeric_limits<double>::lowest());
  }
  ROWCOL_HOST_DEVICE Complex<Real> element(Key /*key*/, const Complex<Real>* address) const {
    return *address;
  }
};

}  // namespace rowcol
