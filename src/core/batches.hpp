#pragma once

// NumPy's rules for batches of matrices.

#include <optional>

#include "rowcol/view.hpp"

namespace rowcol {

/// With the last two axes swapped.
inline View transposed(const View& view) { return view.swap_axes(view.rank() - 2, view.rank() - 1); }

/// The size that `own` has on one of `batch`'s axes.
inline std::int64_t size_on(const Dims& own, const Dims& batch, int axis) {
  axis -= batch.size() - own.size();
  return axis < 0 ? 1 : own[axis];
}

/// What both broadcast to, if anything.
inline std::optional<Dims> joint_batch(const Dims& a, const Dims& b) {
  Dims batch = a.size() > b.size() ? a : b;
  for (int axis = 0; axis < batch.size(); ++axis) {
    const std::int64_t of_a = size_on(a, batch, axis);
    const std::int64_t of_b = size_on(b, batch, axis);
    if (of_a != of_b && of_a != 1 && of_b != 1) return std::nullopt;
    batch[axis] = of_a == 1 ? of_b : of_a;
  }
  return batch;
}

/// `view`, whose batch is `own`, with all the axes of `batch`.
inline View broadcast(const View& view, const Dims& own, const Dims& batch) {
  View result(view.data, view.dtype, batch, {}, view.place);
  for (int axis = 0; axis < batch.size(); ++axis)
    result.strides.push_back(size_on(own, batch, axis) == 1 ? 0
                                                            : view.strides[axis - batch.size() + own.size()]);
  for (int axis = own.size(); axis < view.rank(); ++axis) {
    result.shape.push_back(view.shape[axis]);
    result.strides.push_back(view.strides[axis]);
  }
  return result;
}

}  // namespace rowcol
