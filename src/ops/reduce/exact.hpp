#pragma once

// The sums whose rounding the first pass could not prove, done again with long accumulators.

#include "ops/reduce/reducers.hpp"

namespace rowcol {

template <class T>
struct ExactSum {
  static constexpr int parts = is_complex_v<T> ? 2 : 1;
  LongAccumulator<RealOf<T>> part[parts];
  int64_t skipped;  ///< The terms that were left out for being NaN.

  /// Adds every `step`th of an output's terms, from `first` to before `last`.
  ROWCOL_HOST_DEVICE void add_terms(const ReduceProblem& problem, int64_t position, int64_t first,
                                    int64_t last, int step) {
    const Geometry& geometry = problem.geometry;
    const auto index_along = [&](const Axis& axis) {
      return axis.size == 1 ? 0 : position / axis.step % axis.size;
    };
    const int64_t length = geometry.reduced.size;
    while (first < last) {
      const int64_t number = first / length;
      const Geometry::Line line =
          geometry.all ? geometry.line(number)
                       : geometry.line(geometry.folds_outer ? number : index_along(geometry.outer),
                                       index_along(geometry.inner));
      for (const int64_t end = min(last, (number + 1) * length); first < end; first += step) {
        const T* term = static_cast<const T*>(problem.input) + line.offset +
                        (first - number * length) * geometry.reduced.stride;
        if (problem.skip_nan && holds_nan(*term)) {
          ++skipped;
          continue;
        }
        for (int i = 0; i < parts; ++i) part[i].add(reinterpret_cast<const RealOf<T>*>(term)[i]);
      }
    }
  }

  ROWCOL_HOST_DEVICE void add(const ExactSum& other) {
    for (int i = 0; i < parts; ++i) part[i].add(other.part[i]);
    skipped += other.skipped;
  }

  ROWCOL_HOST_DEVICE void store(const ReduceProblem& problem, int64_t position) {
    const auto divisor = static_cast<uint64_t>(problem.divisor(skipped));
    for (int i = 0; i < parts; ++i) {
      static_cast<RealOf<T>*>(problem.values)[position * parts + i] =
          divisor == 0 ? not_a_number<RealOf<T>>() : part[i].take_rounded(divisor);
    }
  }
};

/// Into how many shares to cut each of `count` sums, so that `workers` all have something to do.
ROWCOL_HOST_DEVICE int64_t exact_shares(int64_t count, int64_t terms, int64_t workers) {
  return max<int64_t>(1, min(workers / count, terms / 4096));
}

void settle_on_cpu(const ReduceProblem& problem, Doubtful doubtful);

}  // namespace rowcol
