#pragma once

// A reduction of an array that is not empty, whole or in tiles.

#include "ops/reduce/problem.hpp"
#include "ops/runtime/context.hpp"
#include "rowcol/accuracy.hpp"

namespace rowcol {

struct ReduceRequest {
  Reduction reduction;
  ReducedAxes axes;
  bool skip_nan = false;
  bool magnitude = false;
  Accuracy accuracy = Accuracy::standard;
  double ddof = 0;
  Out values = {};  ///< Each is absent if it is not wanted.
  Out indices = {};

  bool is_exact(DType dtype) const { return accuracy == Accuracy::high && !is_integer(dtype); }
  /// Without an input and its geometry.
  ReduceProblem problem(DType dtype) const {
    return {reduction,
            magnitude,
            dtype,
            nullptr,
            values ? values->data : nullptr,
            indices ? indices->as<int64_t>() : nullptr,
            {},
            nullptr,
            skip_nan && !is_integer(dtype),
            ddof};
  }
};

/// The same array with the kept axes first, and which of its axes are then reduced.
std::pair<View, ReducedAxes> kept_first(const View& a, ReducedAxes axes);

/// The results are row-major, on the context's device. See `ReduceProblem` for `partials`.
Geometry run_reduction(Context& context, const View& a, const ReduceRequest& request,
                       void* partials = nullptr);

/// The results are on the host, with any strides, and have only the kept axes.
void reduce_in_tiles(Context& context, const View& a, const ReduceRequest& request);

}  // namespace rowcol
