#pragma once

#include "ops/reduce/column_kernels.cuh"

namespace rowcol::gpu {

template <class Reducer>
const char* launch_reduction(Queue& queue, const ReduceProblem& problem, const Reducer& reducer,
                             const ReduceTuning& tuning) {
  using Partial = typename Reducer::Partial;
  const auto* input = static_cast<const typename Reducer::Element*>(problem.input);
  const Geometry& geometry = problem.geometry;
  const ReducePlan plan = plan_reduction(
      {geometry, sizeof(*input), sizeof(typename Reducer::Local), misalignment(input, vector_bytes)},
      queue.facts(), tuning);
  const auto new_partials = [&](int64_t count) {
    return static_cast<Partial*>(queue.scratch(count * int64_t{sizeof(Partial)}));
  };

  int64_t count = plan.shares * geometry.lines();
  Destination<Reducer> destination{reducer, geometry,
                                   needs_partials(geometry, plan.shares) ? new_partials(count) : nullptr};
  // clang-format off
  switch (plan.kernel) {
    case ReduceKernel::lines: launch(queue, reduce_lines<Reducer>, plan.grid, input, plan, destination); break;
    case ReduceKernel::short_lines: launch(queue, reduce_short_lines<Reducer>, plan.grid, input, plan, destination); break;
    case ReduceKernel::columns: launch(queue, reduce_columns<Reducer>, plan.grid, input, plan, destination); break;
    case ReduceKernel::vector_columns: launch(queue, reduce_vector_columns<Reducer>, plan.grid, input, plan, destination); break;
    case ReduceKernel::few_terms: launch(queue, reduce_few_terms<Reducer>, plan.grid, input, destination); break;
  }
  // clang-format on

  while (destination.partials != nullptr) {
    const Partial* partials = destination.partials;
    const MergePlan merge =
        plan_merge(count, geometry.all ? 1 : geometry.lines(), sizeof(Partial), queue.facts());
    count = merge.outputs;
    destination.partials = merge.is_last ? nullptr : new_partials(count);
    launch(queue, merge_partials<Reducer>, merge.grid, partials, merge, destination);
  }
  return name_of(plan.kernel);
}

}  // namespace rowcol::gpu
