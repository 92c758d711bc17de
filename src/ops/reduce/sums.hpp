#pragma once

// Sums and means; reducers.hpp describes the members.

#include <cmath>
#include <type_traits>

#include "ops/reduce/problem.hpp"

namespace rowcol {

/// A float64 sum and what its roundings lost.
struct Compensated {
  double sum;
  double lost;
};

ROWCOL_SHARED void accumulate(double& total, double term) { total += term; }

/// Knuth's two-sum.
ROWCOL_SHARED void accumulate(Compensated& total, double term) {
  const double sum = total.sum + term;
  const double term_part = sum - total.sum;
  total.lost += (total.sum - (sum - term_part)) + (term - term_part);
  total.sum = sum;
}

ROWCOL_SHARED void accumulate(Compensated& total, const Compensated& other) {
  accumulate(total, other.sum);
  total.lost += other.lost;
}

ROWCOL_SHARED double rounded(double total) { return total; }

/// An infinite sum makes `lost` NaN, and must stay infinite.
ROWCOL_SHARED double rounded(const Compensated& total) {
  return total.lost - total.lost == 0 ? total.sum + total.lost : total.sum;
}

template <class T>
struct FloatSum {
  using Element = T;
  using Real = RealOf<T>;
  using Total = std::conditional_t<sizeof(Real) == 4, double, Compensated>;
  static constexpr int parts = is_complex_v<T> ? 2 : 1;
  struct Local {
    Total part[parts];
  };
  using Partial = Local;

  T* values;
  double divisor;  ///< 0 for a sum.

  ROWCOL_SHARED static Local start() { return {}; }
  ROWCOL_SHARED static Partial start_partial() { return {}; }

  ROWCOL_SHARED void add(Local& local, T value, int /*index*/) const {
    if constexpr (is_complex_v<T>) {
      accumulate(local.part[0], static_cast<double>(value.re));
      accumulate(local.part[1], static_cast<double>(value.im));
    } else {
      accumulate(local.part[0], static_cast<double>(value));
    }
  }

  ROWCOL_SHARED static void merge(Local& local, const Local& other) {
    for (int i = 0; i < parts; ++i) accumulate(local.part[i], other.part[i]);
  }

  ROWCOL_SHARED static Local renumbered(const Local& local, int /*first*/, int /*step*/) { return local; }
  ROWCOL_SHARED Partial widen(const Local& local, const Share<Element>& /*share*/) const { return local; }

  ROWCOL_SHARED void store(const Partial& partial, int64_t position) const {
    double result[parts];
    for (int i = 0; i < parts; ++i) result[i] = rounded(partial.part[i]);
    if (divisor != 0) {
      for (double& part : result) part /= divisor;
    }
    if constexpr (is_complex_v<T>) {
      values[position] = {static_cast<Real>(result[0]), static_cast<Real>(result[1])};
    } else {
      values[position] = static_cast<Real>(result[0]);
    }
  }
};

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

  ROWCOL_SHARED static Local start() { return 0; }
  ROWCOL_SHARED static Partial start_partial() { return 0; }
  ROWCOL_SHARED void add(Local& local, Word value, int /*index*/) const { local += Word(value ^ sign_bit); }
  ROWCOL_SHARED static void merge(Local& local, const Local& other) { local += other; }
  ROWCOL_SHARED static Local renumbered(const Local& local, int /*first*/, int /*step*/) { return local; }
  ROWCOL_SHARED Partial widen(const Local& local, const Share<Element>& /*share*/) const { return local; }

  ROWCOL_SHARED void store(const Partial& partial, int64_t position) const {
    const Partial bias = Partial{sign_bit} * static_cast<uint64_t>(count);
    if (!mean) {
      static_cast<uint64_t*>(values)[position] = static_cast<uint64_t>(partial - bias);
      return;
    }
    const __uint128_t size = partial < bias ? bias - partial : partial - bias;
    const double total = static_cast<double>(static_cast<uint64_t>(size >> 64)) * 0x1p64 +
                         static_cast<double>(static_cast<uint64_t>(size));
    static_cast<double*>(values)[position] = (partial < bias ? -total : total) / static_cast<double>(count);
  }
};

}  // namespace rowcol
