#pragma once

// Any reduction, brought to one form: outer x inner lines, each reduced along its length.

#include <optional>

#include "core/portable.hpp"
#include "rowcol/view.hpp"

namespace rowcol {

enum class Reduction : int { sum, mean, max, min, var, std, norm };

/// The axes of an array that are reduced.
struct ReducedAxes {
  uint32_t mask = ~0U;  ///< A bit for each axis, counted from the front.

  bool all() const { return mask == ~0U; }
  bool has(int axis) const { return (mask >> axis & 1) != 0; }
};

struct Axis {
  int64_t size = 1;
  int64_t stride = 0;  ///< In elements.
  /// What one position adds to the output's position, or along an axis that is reduced, to the element's
  /// index.
  int64_t step = 0;
};

struct Geometry {
  Axis outer;
  Axis inner;  ///< The kept axis with the smaller stride.
  Axis reduced;
  bool all = false;          ///< The lines' results are reduced to one.
  bool folds_outer = false;  ///< They are reduced along `outer`, at least.

  ROWCOL_HOST_DEVICE int64_t lines() const { return outer.size * inner.size; }
  ROWCOL_HOST_DEVICE int64_t outputs() const { return all ? 1 : folds_outer ? inner.size : lines(); }
  /// Of one output.
  ROWCOL_HOST_DEVICE int64_t terms() const {
    return reduced.size * (all ? lines() : folds_outer ? outer.size : 1);
  }
  /// Whether neighbouring lines are closer in memory than neighbours within a line.
  bool runs_across_lines() const;

  struct Line {
    int64_t offset;    ///< Of its first element.
    int64_t position;  ///< Of its output, plus with `folds_outer` the index of its first element.
  };
  ROWCOL_HOST_DEVICE Line line(int64_t outer_index, int64_t inner_index) const {
    return {outer_index * outer.stride + inner_index * inner.stride,
            outer_index * outer.step + inner_index * inner.step};
  }
  ROWCOL_HOST_DEVICE Line line(int64_t number) const {
    if (outer.size == 1) return line(0, number);
    return line(number / inner.size, number % inner.size);
  }
};

/// The part of a line that one partial result covers.
template <class T>
struct Share {
  const T* first;
  int64_t stride;
  int64_t first_index;
  int64_t index_step;
};

struct ReduceProblem {
  Reduction reduction;
  bool magnitude;
  DType dtype;
  const void* input;
  void* values;      ///< Row-major; null if not wanted.
  int64_t* indices;  ///< Likewise.
  Geometry geometry;
  /// If set, the GPU writes no results, but each output's `Partial` here, in the order of the lines.
  void* partials = nullptr;
  bool skip_nan = false;  ///< Never for integers.
  double ddof = 0;

  ROWCOL_HOST_DEVICE int64_t divisor(int64_t skipped = 0) const {
    return reduction == Reduction::mean ? geometry.terms() - skipped : 1;
  }
};

/// Nothing if the view's axes do not join into three. It must be aligned and not empty. `in_order` keeps
/// track of each term's row-major position among the reduced axes.
std::optional<Geometry> describe_reduction(const View& view, ReducedAxes axes, bool in_order);

void reduce_on_cpu(const ReduceProblem& problem);
void reduce_numbers_on_cpu(const ReduceProblem& problem);
void moments_on_cpu(const ReduceProblem& problem);
void sum_exactly_on_cpu(const ReduceProblem& problem);

}  // namespace rowcol
