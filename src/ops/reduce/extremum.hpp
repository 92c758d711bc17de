#pragma once

// Largest and smallest elements; reducers.hpp describes the members.
//
// Each element has a key, and the first with the largest key wins, NaN being above all. Masks chosen at run
// time turn that into min and magnitude, so that one kernel serves them all.

#include <cmath>
#include <type_traits>

#include "ops/reduce/problem.hpp"

namespace rowcol {

template <class T>
using BitsOf = std::conditional_t<sizeof(T) == 4, uint32_t, uint64_t>;

/// For unsigned words, which also stand for the signed types.
template <class T>
struct Ranking {
  using Key = T;
  T negatives;  ///< The sign bit, if negative values are to be negated.
  T flip;

  Ranking(bool smallest, bool magnitude, bool is_signed) {
    const T sign = is_signed ? T{1} << (8 * sizeof(T) - 1) : 0;
    negatives = magnitude ? sign : 0;
    flip = static_cast<T>((magnitude ? 0 : sign) ^ (smallest ? ~T{0} : 0));
  }
  ROWCOL_SHARED Key key(T value) const {
    return static_cast<T>(((value & negatives) != 0 ? 0 - value : value) ^ flip);
  }
};

template <class T>
requires std::is_floating_point_v<T>
struct Ranking<T> {
  using Key = T;
  static constexpr BitsOf<T> sign = BitsOf<T>{1} << (8 * sizeof(T) - 1);
  bool magnitude;
  bool smallest;

  Ranking(bool wants_smallest, bool wants_magnitude, bool /*is_signed*/)
      : magnitude(wants_magnitude), smallest(wants_smallest) {}
  ROWCOL_SHARED BitsOf<T> keep() const { return magnitude ? ~sign : ~BitsOf<T>{0}; }
  ROWCOL_SHARED BitsOf<T> flip() const { return smallest ? sign : 0; }
  ROWCOL_SHARED Key key(T value) const { return bits_as<T>((bits_as<BitsOf<T>>(value) & keep()) ^ flip()); }
};

/// The square of the magnitude; a float32's square is exact in float64.
ROWCOL_SHARED double magnitude_key(Complex<float> value) {
  const double re = value.re;
  const double im = value.im;
  return re * re + im * im;
}

/// Half the magnitude, which cannot overflow, or for tiny numbers a negative key in the same order. It is
/// built from operations that round alike on every device.
ROWCOL_SHARED double magnitude_key(Complex<double> value) {
  if (value.re != value.re || value.im != value.im) return value.re + value.im;
  const double large = greatest(std::fabs(value.re), std::fabs(value.im));
  const double small = least(std::fabs(value.re), std::fabs(value.im));
  const double scale = large > 0x1p500 ? 0x1p-600 : large < 0x1p-500 ? 0x1p600 : 1;
  const double scaled = std::sqrt(std::fma(large * scale, large * scale, (small * scale) * (small * scale)));
  if (scale > 1 && scaled < 0x1p-400) return scaled == 0 ? -0x1p1023 : -1 / scaled;
  return scaled * (large > 0x1p500 ? 0x1p599 : large < 0x1p-500 ? 0x1p-601 : 0.5);
}

template <class Real>
struct Ranking<Complex<Real>> {
  using Key = double;
  double direction;

  Ranking(bool smallest, bool /*magnitude*/, bool /*is_signed*/) : direction(smallest ? -1 : 1) {}
  ROWCOL_SHARED Key key(Complex<Real> value) const { return direction * magnitude_key(value); }
};

template <class Key>
ROWCOL_SHARED bool beats(Key key, Key best) {
  // Without branches, which random data would mispredict.
  return static_cast<bool>(static_cast<int>(!(key <= best)) & static_cast<int>(best == best));
}

template <class T>
struct Extremum {
  using Element = T;
  using Key = typename Ranking<T>::Key;

  template <class Index>
  struct Best {
    T value;
    Key key;
    Index index;  ///< Negative until there is an element.
  };
  using Local = Best<int>;
  using Partial = Best<int64_t>;

  T* values;
  int64_t* indices;
  Ranking<T> ranking;

  ROWCOL_SHARED static Local start() { return {{}, {}, -1}; }
  ROWCOL_SHARED static Partial start_partial() { return {{}, {}, -1}; }

  ROWCOL_SHARED void add(Local& best, T value, int index) const {
    const Key key = ranking.key(value);
    if (beats(key, best.key) | (best.index < 0)) best = {value, key, index};
  }

  template <class Index>
  ROWCOL_SHARED static void merge(Best<Index>& best, const Best<Index>& other) {
    const bool wins = other.index < best.index ? !beats(best.key, other.key) : beats(other.key, best.key);
    if ((other.index >= 0) & (wins | (best.index < 0))) best = other;
  }

  ROWCOL_SHARED static Local renumbered(const Local& best, int first, int step) {
    return {best.value, best.key, best.index < 0 ? -1 : first + best.index * step};
  }

  ROWCOL_SHARED static Partial widen(const Local& best, int64_t first, int64_t step) {
    return {best.value, best.key, best.index < 0 ? -1 : first + best.index * step};
  }

  ROWCOL_SHARED void store(const Partial& best, int64_t position) const {
    if (values != nullptr) values[position] = best.value;
    if (indices != nullptr) indices[position] = best.index;
  }
};

}  // namespace rowcol
