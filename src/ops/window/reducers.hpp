#pragma once

// How cells are combined. No reducer subtracts, so a result depends on its own window alone.
//
// Element types are chosen at run time, around a group of loads or stores, so each kernel is compiled once
// for each reducer. A reducer has:
//   Value              what it computes in
//   reads, writes<T>   the element types that it takes and gives
//   neutral<T>()       an element that changes no result
//   lift, lower<T>     from an element to a Value and back
//   identity, combine

#include <cmath>
#include <type_traits>

#include "core/visit.hpp"
#include "ops/window/pass.hpp"

namespace rowcol::window {

struct alignas(16) Int128 {
  __int128_t value;
};

template <class V>
struct Summing {
  using Value = V;
  template <class T>
  ROWCOL_HOST_DEVICE static T neutral() {
    return {};
  }
  ROWCOL_HOST_DEVICE static Value identity() { return 0; }
  ROWCOL_HOST_DEVICE static Value combine(Value a, Value b) { return a + b; }
  template <class T>
  ROWCOL_HOST_DEVICE static Value lift(T element) {
    if constexpr (std::is_same_v<T, Int128>) {
      return element.value;
    } else {
      return static_cast<Value>(element);  // NOLINT(bugprone-signed-char-misuse): int8 is a number here.
    }
  }
};

/// Floats, and integers whose sums stay under `exact_limit`.
struct RealSum : Summing<double> {
  /// Below it, `Scale` errs by less than the half that it adds to an integer sum.
  static constexpr double exact_limit = 0x1p49;
  template <class T>
  static constexpr bool reads = std::is_floating_point_v<T> || sizeof(T) <= 4;
  template <class T>
  static constexpr bool writes = std::is_arithmetic_v<T>;

  template <class T>
  ROWCOL_HOST_DEVICE static T lower(double value) {
    // By way of a wider type, so that a signed `T` can stand for the unsigned one.
    using Wider =
        std::conditional_t<!std::is_integral_v<T>, T, std::conditional_t<sizeof(T) <= 2, int32_t, int64_t>>;
    return static_cast<T>(static_cast<Wider>(value));
  }

  /// What an integer sum's magnitude gains, so that cutting the quotient rounds it as asked.
  ROWCOL_HOST_DEVICE static double bias(const Pass& pass, int64_t count) {
    if (!is_integer(pass.target.dtype)) return 0;
    return 0.5 + static_cast<double>(pass.finish.rounding == Rounding::nearest ? count >> 1 : 0);
  }

  ROWCOL_HOST_DEVICE static double divided(const Pass& pass, double sum, int64_t count) {
    return (sum + std::copysign(bias(pass, count), sum)) / static_cast<double>(count);
  }

  /// `divided` for many sums of one count, by multiplication.
  struct Scale {
    double count = 1;
    double reciprocal = 1;
    double addend = 0;

    Scale() = default;
    ROWCOL_HOST_DEVICE Scale(const Pass& pass, int64_t cells)
        : count(static_cast<double>(cells)), reciprocal(1 / count), addend(bias(pass, cells) * reciprocal) {}

    ROWCOL_HOST_DEVICE static double quotient(double sum, double divisor, [[maybe_unused]] double inverse) {
#ifdef __CUDA_ARCH__
      // Markstein's correction gives the division's own result. It turns infinity into NaN.
      const double rough = sum * inverse;
      const double corrected = std::fma(std::fma(-rough, divisor, sum), inverse, rough);
      return corrected == corrected ? corrected : rough;
#else
      return sum / divisor;
#endif
    }

    template <class T>
    ROWCOL_HOST_DEVICE T apply(double sum) const {
      if constexpr (std::is_same_v<T, double>) {
        return quotient(sum, count, reciprocal);
      } else if constexpr (std::is_floating_point_v<T>) {
        return static_cast<T>(sum * reciprocal);
      } else {
        return lower<T>(sum * reciprocal + (std::is_signed_v<T> ? std::copysign(addend, sum) : addend));
      }
    }
  };
};

/// Out of line, since 128-bit division is long. A floating result is returned as its float64 bits.
ROWCOL_HOST_DEVICE_CALL __int128_t wide_quotient(__int128_t sum, int64_t count, bool as_float,
                                                 bool to_nearest) {
  if (as_float) return bit_cast<int64_t>(static_cast<double>(sum) / static_cast<double>(count));
  const int64_t half = to_nearest ? count / 2 : 0;
  sum += sum < 0 ? -half : half;
  const auto narrow = static_cast<int64_t>(sum);
  return narrow == sum ? narrow / count : sum / count;
}

/// The integers that `RealSum` cannot hold.
struct WideSum : Summing<__int128_t> {
  template <class T>
  static constexpr bool reads = !std::is_floating_point_v<T>;
  template <class T>
  static constexpr bool writes = true;

  template <class T>
  ROWCOL_HOST_DEVICE static T lower(Value value) {
    if constexpr (std::is_floating_point_v<T>) {
      return static_cast<T>(bit_cast<double>(static_cast<int64_t>(value)));
    } else if constexpr (std::is_integral_v<T>) {
      return static_cast<T>(value);
    } else {
      return {value};
    }
  }

  ROWCOL_HOST_DEVICE static Value divided(const Pass& pass, Value sum, int64_t count) {
    const bool as_float = pass.target.dtype == DType::float32 || pass.target.dtype == DType::float64;
    return wide_quotient(sum, count, as_float, pass.finish.rounding == Rounding::nearest);
  }
};

/// Integers modulo 2^64, for summed-area tables.
struct WrappingSum : Summing<uint64_t> {
  template <class T>
  static constexpr bool reads = std::is_integral_v<T>;
};

/// The largest of unsigned keys that are ordered as the elements are, or in reverse. NaN is the highest key.
template <class Key>
struct Extremum {
  using Value = Key;
  static constexpr Key top_bit = Key{1} << (8 * sizeof(Key) - 1);
  template <class T>
  static constexpr bool reads = sizeof(Key) == 4 ? sizeof(T) <= 4 : sizeof(T) == 8;
  template <class T>
  static constexpr bool writes = reads<T>;

  Key reversal;  ///< All ones for the minimum.

  ROWCOL_HOST_DEVICE static Key identity() { return 0; }
  ROWCOL_HOST_DEVICE static Key combine(Key a, Key b) { return max(a, b); }

  template <class T>
  ROWCOL_HOST_DEVICE T neutral() const {
    using Limits = std::numeric_limits<T>;
    if constexpr (Limits::has_infinity) return reversal == 0 ? -Limits::infinity() : Limits::infinity();
    return reversal == 0 ? Limits::lowest() : Limits::max();
  }

  template <class T>
  ROWCOL_HOST_DEVICE Key lift(T element) const {
    if constexpr (std::is_floating_point_v<T>) {
      const auto bits = bit_cast<std::make_signed_t<Key>>(element);
      const Key sign = static_cast<Key>(bits >> (8 * sizeof(Key) - 1));
      return element != element ? ~Key{0} : static_cast<Key>(bits) ^ (sign | top_bit) ^ reversal;
    } else {
      // NOLINTNEXTLINE(bugprone-signed-char-misuse): int8 is a number here.
      return static_cast<Key>(element) ^ (std::is_signed_v<T> ? top_bit : 0) ^ reversal;
    }
  }

  template <class T>
  ROWCOL_HOST_DEVICE T lower(Key key) const {
    key ^= reversal;
    if constexpr (std::is_floating_point_v<T>) {
      return bit_cast<T>(key >= top_bit ? key ^ top_bit : ~key);
    } else {
      return static_cast<T>(key ^ (std::is_signed_v<T> ? top_bit : 0));
    }
  }
};

template <class Reducer>
inline constexpr bool is_sum = std::is_same_v<Reducer, RealSum> || std::is_same_v<Reducer, WideSum>;

/// Calls `function(Tag<T>{})` with an image's element type, which must be one that `Reducer` reads or writes.
template <class Reducer, bool Writing, class Function>
ROWCOL_HOST_DEVICE void visit_element(DType dtype, const Function& function) {
  visit(
      dtype, [&]<class Named>(Tag<Named>) __attribute__((always_inline)) {
        using T = std::conditional_t<std::is_same_v<Named, Complex<double>>, Int128, Named>;
        if constexpr (!is_complex_v<T>) {
          if constexpr (Writing) {
            if constexpr (Reducer::template writes<T>) return function(Tag<T>{});
          } else if constexpr (Reducer::template reads<T>) {
            return function(Tag<T>{});
          }
        }
        // Otherwise a kernel keeps registers for the values that such a call would leave unchanged.
        __builtin_unreachable();
      });
}

template <class Reducer, class Function>
ROWCOL_HOST_DEVICE void visit_source(const Image& image, const Function& function) {
  visit_element<Reducer, false>(image.dtype, function);
}

template <class Reducer, class Function>
ROWCOL_HOST_DEVICE void visit_target(const Image& image, const Function& function) {
  visit_element<Reducer, true>(image.dtype, function);
}

template <class Function>
void visit_reducer(const Pass& pass, const Function& function) {
  if (pass.combine == Combine::real_sum) return function(RealSum{});
  if (pass.combine == Combine::wide_sum) return function(WideSum{});
  const uint64_t reversal = pass.combine == Combine::min ? ~uint64_t{0} : 0;
  if (pass.source.element_bytes == 8) return function(Extremum<uint64_t>{reversal});
  function(Extremum<uint32_t>{static_cast<uint32_t>(reversal)});
}

/// Whether `scaled` can stand in for `finished`.
template <class Reducer>
ROWCOL_HOST_DEVICE bool can_scale(const Pass& pass) {
  return !is_sum<Reducer> || (std::is_same_v<Reducer, RealSum> && pass.is_plain());
}

/// The quick way from a window's value to an output element.
template <class T, class Reducer, class Value>
ROWCOL_HOST_DEVICE T scaled(const Reducer& reducer, const RealSum::Scale& scale, Value value) {
  if constexpr (std::is_same_v<Reducer, RealSum>) {
    return scale.apply<T>(value);
  } else {
    return reducer.template lower<T>(value);
  }
}

/// The general way to finish one output's value, before it is lowered.
template <class Reducer, class Value>
ROWCOL_HOST_DEVICE Value finished(const Pass& pass, Value value, int64_t row, int64_t column,
                                  int64_t channel) {
  if constexpr (is_sum<Reducer>) {
    if (const Surplus& surplus = pass.finish.surplus; surplus.copies > 0) {
      const Image& ends = surplus.ends;
      const Value both =
          surplus.is_vertical
              ? ends.cell<Value>(0, column, channel) + ends.cell<Value>(ends.rows - 1, column, channel)
              : ends.cell<Value>(row, 0, channel) + ends.cell<Value>(row, ends.columns - 1, channel);
      value += static_cast<Value>(surplus.copies) * both;
    }
    value = Reducer::divided(pass, value, pass.count_at(row, column));
  }
  return value;
}

}  // namespace rowcol::window
