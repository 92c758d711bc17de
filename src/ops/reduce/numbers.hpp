#pragma once

// Sums, means and extremes of the elements that are not NaN; reducers.hpp describes the members. Exact sums
// and complex extremes skip NaN in their usual reducers.

#include "ops/reduce/reducers.hpp"

namespace rowcol {

template <class T>
struct SumOfNumbers {
  using Element = T;
  using Plain = FloatSum<T, false>;
  struct Local {
    typename Plain::Local total;
    int64_t count;
  };
  using Partial = Local;
  static constexpr bool needs_registers = true;

  T* values;
  bool mean;

  ROWCOL_HOST_DEVICE static Local start() { return {}; }
  ROWCOL_HOST_DEVICE static Partial start_partial() { return {}; }

  ROWCOL_HOST_DEVICE void add(Local& local, T value, int index) const {
    const bool is_nan = holds_nan(value);
    Plain{}.add(local.total, is_nan ? T{} : value, index);
    local.count += is_nan ? 0 : 1;
  }

  ROWCOL_HOST_DEVICE static void merge(Local& local, const Local& other) {
    Plain::merge(local.total, other.total);
    local.count += other.count;
  }

  ROWCOL_HOST_DEVICE static Local renumbered(const Local& local, int /*first*/, int /*step*/) {
    return local;
  }
  ROWCOL_HOST_DEVICE Partial widen(const Local& local, const Share<T>& /*share*/) const { return local; }

  ROWCOL_HOST_DEVICE void store(const Partial& partial, int64_t position) const {
    Plain{values, mean ? static_cast<double>(partial.count) : 1, {}}.store(partial.total, position);
  }
};

/// The bits of a real number, as an element that ranks below all others if it is NaN.
template <class Real>
struct NanLast {
  BitsOf<Real> bits;
};

/// No floating-point key is below minus infinity, so these are integers: 0 for NaN, and else the magnitude's
/// bits added to or taken from the middle of their range.
template <class Real>
struct Ranking<NanLast<Real>> {
  using Key = BitsOf<Real>;
  static constexpr Key lowest = 0;
  static constexpr Key sign = Ranking<Real>::sign;
  static constexpr Key infinity = sign - (Key{1} << fraction_bits<Real>);
  Ranking<Real> plain;

  ROWCOL_HOST_DEVICE Key key(NanLast<Real> value) const {
    const Key size = value.bits & ~sign;
    const bool is_negative = (((value.bits & ~plain.drop) ^ plain.flip) & sign) != 0;
    return size > infinity ? lowest : is_negative ? sign - size : sign + size;
  }
  ROWCOL_HOST_DEVICE NanLast<Real> element(Key /*key*/, const NanLast<Real>* address) const {
    return *address;
  }
};

/// Whether a problem without exact sums is one for `visit_numbers`.
inline bool takes_numbers_only(const ReduceProblem& problem) {
  return problem.skip_nan && (is_sum(problem.reduction) || !is_complex(problem.dtype));
}

template <class Function>
void visit_numbers(const ReduceProblem& problem, Function&& function) {
  visit(problem.dtype, [&]<class T>(Tag<T>) {
    if constexpr (!std::is_integral_v<T>) {
      if (is_sum(problem.reduction))
        function(SumOfNumbers<T>{static_cast<T*>(problem.values), problem.reduction == Reduction::mean});
    }
    if constexpr (std::is_floating_point_v<T>) {
      const Ranking<T> plain(problem.reduction == Reduction::min, problem.magnitude, true);
      if (!is_sum(problem.reduction))
        function(Extremum<NanLast<T>>{static_cast<NanLast<T>*>(problem.values), problem.indices, {plain}});
    }
  });
}

}  // namespace rowcol
