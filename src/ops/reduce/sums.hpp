#pragma once

// Sums and means; reducers.hpp describes the members.

#include <cmath>
#include <type_traits>

#include "core/arithmetic/atomics.hpp"
#include "ops/reduce/long_accumulator.hpp"
#include "ops/reduce/problem.hpp"
#include "ops/reduce/totals.hpp"

namespace rowcol {

template <class T>
ROWCOL_HOST_DEVICE bool holds_nan(T value) {
  if constexpr (is_complex_v<T>) {
    return value.re != value.re || value.im != value.im;
  } else {
    return value != value;
  }
}

/// Where exact sums list the outputs whose rounding they could not prove; exact.hpp settles those.
struct Doubtful {
  uint64_t* count = nullptr;
  int64_t* positions = nullptr;
  bool includes_nan = false;  ///< A sum that is NaN is listed too, to be done again without such terms.

  ROWCOL_HOST_DEVICE void add(int64_t position) const { positions[take_number(count)] = position; }
};

template <class T, bool Exact>
struct FloatSum {
  using Element = T;
  using Real = RealOf<T>;
  static constexpr int parts = is_complex_v<T> ? 2 : 1;
  struct Local {
    TotalFor<Real, Exact> part[parts];
  };
  using Partial = Local;

  T* values;
  double divisor;  ///< 1 for a sum.
  Doubtful doubtful;

  ROWCOL_HOST_DEVICE static Local start() { return {}; }
  ROWCOL_HOST_DEVICE static Partial start_partial() { return {}; }

  ROWCOL_HOST_DEVICE void add(Local& local, T value, int /*index*/) const {
    if constexpr (is_complex_v<T>) {
      local.part[0].add(value.re);
      local.part[1].add(value.im);
    } else {
      local.part[0].add(value);
    }
  }

  ROWCOL_HOST_DEVICE static void merge(Local& local, const Local& other) {
    for (int i = 0; i < parts; ++i) local.part[i].add(other.part[i]);
  }

  ROWCOL_HOST_DEVICE static Local renumbered(const Local& local, int /*first*/, int /*step*/) {
    return local;
  }
  ROWCOL_HOST_DEVICE Partial widen(const Local& local, const Share<Element>& /*share*/) const {
    return local;
  }

  ROWCOL_HOST_DEVICE void store(const Partial& partial, int64_t position) const {
    Real result[parts] = {};
    bool is_sure = true;
    for (int i = 0; i < parts; ++i) is_sure = round_total(partial.part[i], divisor, result[i]) && is_sure;
    values[position] = bit_cast<T>(result);
    if constexpr (Exact) is_sure = is_sure && !(doubtful.includes_nan && holds_nan(bit_cast<T>(result)));
    if (!is_sure) doubtful.add(position);
  }
};

/// Out of line, since it is rarely needed and would cost every kernel registers.
ROWCOL_HOST_DEVICE_CALL double large_quotient(__uint128_t dividend, int64_t divisor) {
  return rounded_quotient<double>(dividend, false, 0, static_cast<uint64_t>(divisor));
}

/// Exact. A signed integer is summed as the unsigned one that flipping its sign bit gives, so that one
/// kernel serves both.
template <class Word>
struct IntegerSum {
  using Element = Word;
  using Local = std::conditional_t<sizeof(Word) <= 2, uint64_t, __uint128_t>;
  using Partial = Local;

  void* values;
  Word sign_bit;  ///< 0 for an unsigned type.
  int64_t count;  ///< Of the terms of one result.
  bool mean;

  ROWCOL_HOST_DEVICE static Local start() { return 0; }
  ROWCOL_HOST_DEVICE static Partial start_partial() { return 0; }
  ROWCOL_HOST_DEVICE void add(Local& local, Word value, int /*index*/) const {
    local += Word(value ^ sign_bit);
  }
  ROWCOL_HOST_DEVICE static void merge(Local& local, const Local& other) { local += other; }
  ROWCOL_HOST_DEVICE static Local renumbered(const Local& local, int /*first*/, int /*step*/) {
    return local;
  }
  ROWCOL_HOST_DEVICE Partial widen(const Local& local, const Share<Element>& /*share*/) const {
    return local;
  }

  ROWCOL_HOST_DEVICE void store(const Partial& partial, int64_t position) const {
    const Partial bias = Partial{sign_bit} * static_cast<uint64_t>(count);
    if (!mean) {
      static_cast<uint64_t*>(values)[position] = static_cast<uint64_t>(partial - bias);
      return;
    }
    const __uint128_t size = partial < bias ? bias - partial : partial - bias;
    const double average = size >> 53 == 0
                               ? static_cast<double>(static_cast<uint64_t>(size)) / static_cast<double>(count)
                               : large_quotient(size, count);
    static_cast<double*>(values)[position] = partial < bias ? -average : average;
  }
};

}  // namespace rowcol
