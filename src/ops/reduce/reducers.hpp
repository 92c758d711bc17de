#pragma once

// A reducer holds a reduction's arithmetic, which the CPU and GPU code share:
//
//   Element                          the type that it reads
//   Local, start()                   the state over part of one line, with 32-bit indices
//   Partial, start_partial()         the state over any elements
//   add(local, value, index)         indices must rise from call to call
//   renumbered(local, first, step)   index i becomes first + i * step
//   widen(local, share)              makes a Partial
//   merge(state, other)              for two Locals or two Partials, in any order
//   store(partial, position)         writes the result
//   needs_registers                  if it is declared, a GPU runs fewer blocks at once rather than spill

#include "core/visit.hpp"
#include "ops/reduce/extremum.hpp"
#include "ops/reduce/sums.hpp"

namespace rowcol {

/// The most elements that one `Local` may take.
inline constexpr int64_t longest_local_run = int64_t{1} << 30;

template <class T>
using UnsignedIfInteger =
    typename std::conditional_t<std::is_integral_v<T>, std::make_unsigned<T>, Tag<T>>::type;

inline bool is_sum(Reduction reduction) {
  return reduction == Reduction::sum || reduction == Reduction::mean;
}

template <class Function>
void visit_sum(const ReduceProblem& problem, Function&& function) {
  const int64_t count = problem.geometry.terms();
  const bool mean = problem.reduction == Reduction::mean;
  visit(problem.dtype, [&]<class T>(Tag<T>) {
    if constexpr (std::is_integral_v<T>) {
      using Word = std::make_unsigned_t<T>;
      const Word sign_bit = std::is_signed_v<T> ? Word{1} << (8 * sizeof(T) - 1) : 0;
      function(IntegerSum<Word>{problem.values, sign_bit, count, mean});
    } else {
      function(
          FloatSum<T, false>{static_cast<T*>(problem.values), static_cast<double>(problem.divisor()), {}});
    }
  });
}

/// For the floating types; integer sums are always exact.
template <class Function>
void visit_exact_sum(const ReduceProblem& problem, Doubtful doubtful, Function&& function) {
  doubtful.includes_nan = problem.skip_nan;
  visit(problem.dtype, [&]<class T>(Tag<T>) {
    if constexpr (!std::is_integral_v<T>) {
      function(FloatSum<T, true>{static_cast<T*>(problem.values), static_cast<double>(problem.divisor()),
                                 doubtful});
    }
  });
}

template <class Function>
void visit_extremum(const ReduceProblem& problem, Function&& function) {
  visit(problem.dtype, [&]<class T>(Tag<T>) {
    using Element = UnsignedIfInteger<T>;
    Ranking<Element> ranking(problem.reduction == Reduction::min, problem.magnitude, std::is_signed_v<T>);
    if constexpr (is_complex_v<T>) ranking.skips_nan = problem.skip_nan;
    function(Extremum<Element>{static_cast<Element*>(problem.values), problem.indices, ranking});
  });
}

template <class Function>
void visit_reducer(const ReduceProblem& problem, Function&& function) {
  if (is_sum(problem.reduction)) return visit_sum(problem, function);
  visit_extremum(problem, function);
}

/// A problem with its types known. The result for one share of a line goes to the output, or if other shares
/// or lines are yet to join it, to `partials`, which is shares x lines.
template <class Reducer>
struct Destination {
  Reducer reducer;
  Geometry geometry;
  const typename Reducer::Element* input;
  typename Reducer::Partial* partials;

  /// For a `local` that covers its whole line, when there are no partials.
  ROWCOL_HOST_DEVICE void store(const typename Reducer::Local& local, Geometry::Line line) const {
    reducer.store(reducer.widen(local, {input + line.offset, geometry.reduced.stride, 0, 1}), line.position);
  }

  /// `first` is the position along the line at which the share starts.
  ROWCOL_HOST_DEVICE void deliver(const typename Reducer::Local& local, int64_t line_number,
                                  Geometry::Line line, int64_t share, int64_t first) const {
    if (partials == nullptr) return store(local, line);
    const Axis& along = geometry.reduced;
    partials[share * geometry.lines() + line_number] =
        reducer.widen(local, {input + line.offset + first * along.stride, along.stride,
                              (geometry.folds_outer ? line.position : 0) + first * along.step, along.step});
  }
};

inline bool needs_partials(const Geometry& geometry, int64_t shares) {
  return shares > 1 || geometry.lines() > geometry.outputs();
}

}  // namespace rowcol
