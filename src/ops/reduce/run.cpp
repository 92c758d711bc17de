#include "ops/reduce/run.hpp"

#include <tuple>

#include "ops/reduce/gpu/plan.hpp"
#include "ops/reduce/moments.hpp"
#include "ops/reduce/numbers.hpp"

namespace rowcol {
namespace {

const char* run(gpu::Queue* queue, const ReduceProblem& problem, bool exact) {
  if (queue == nullptr) {
    if (!exact) {
      (is_moment(problem.reduction)  ? moments_on_cpu
       : takes_numbers_only(problem) ? reduce_numbers_on_cpu
                                     : reduce_on_cpu)(problem);
      return problem.geometry.runs_across_lines() ? "columns" : "lines";
    }
    sum_exactly_on_cpu(problem);
  } else if constexpr (gpu::is_built) {
    if (!exact) {
      if (is_moment(problem.reduction)) return moments_on_gpu(*queue, problem);
      if (takes_numbers_only(problem)) return reduce_numbers_on_gpu(*queue, problem);
      return is_sum(problem.reduction) ? sum_on_gpu(*queue, problem) : extremum_on_gpu(*queue, problem);
    }
    sum_exactly_on_gpu(*queue, problem);
  }
  return "exact";
}

}  // namespace

std::pair<View, ReducedAxes> kept_first(const View& a, ReducedAxes axes) {
  if (axes.all()) return {a, axes};
  View moved = a;
  ReducedAxes last{0};
  int next = 0;
  for (const bool is_reduced : {false, true}) {
    for (int axis = 0; axis < a.rank(); ++axis) {
      if (axes.has(axis) != is_reduced) continue;
      if (is_reduced) last.mask |= 1U << next;
      moved.shape[next] = a.shape[axis];
      moved.strides[next++] = a.strides[axis];
    }
  }
  return {moved, last};
}

Geometry run_reduction(Context& context, const View& a, const ReduceRequest& request, void* partials) {
  const bool in_order = request.reduction == Reduction::max || request.reduction == Reduction::min;
  View input = context.readable(a);
  std::optional<Geometry> geometry = describe_reduction(input, request.axes, in_order);
  if (!geometry) {
    // A row-major copy does, unless kept and reduced axes alternate too often.
    ReducedAxes axes = request.axes;
    const View dense(input.data, input.dtype, input.shape,
                     row_major_strides(input.shape, size_of(input.dtype)), input.place);
    if (!describe_reduction(dense, axes, in_order)) std::tie(input, axes) = kept_first(input, axes);
    input = context.packed(input, input.dtype);
    geometry = describe_reduction(input, axes, in_order);
  }
  ReduceProblem problem = request.problem(a.dtype);
  problem.input = input.data;
  problem.geometry = geometry.value_or(Geometry{});
  problem.partials = partials;
  context.timed([&] { return run(context.gpu(), problem, request.is_exact(a.dtype)); });
  return problem.geometry;
}

}  // namespace rowcol
