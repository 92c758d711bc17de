#pragma once

#include <array>

#include "ops/reduce/gpu/one_launch.cuh"

namespace rowcol::gpu {

template <class Reducer>
auto kernel_for(ReduceKernel kind) {
  constexpr std::array kernels{reduce_lines<Reducer>, reduce_short_lines<Reducer>, reduce_columns<Reducer>,
                               reduce_vector_columns<Reducer>, reduce_few_terms<Reducer>};
  return kernels[static_cast<std::size_t>(kind)];
}

/// The driver takes long to say, so a thread keeps the last answer for each kernel.
template <class Reducer>
int residents(ReduceKernel kind, Grid grid) {
  struct Answer {
    int gpu_index;
    int shared_bytes;
    int blocks;
  };
  thread_local std::array<Answer, static_cast<std::size_t>(ReduceKernel::few_terms) + 1> answers{};
  // For more, the answer would depend on whether a launch has raised the kernel's limit yet.
  grid.shared_bytes = min(grid.shared_bytes, int{max_default_shared_bytes});
  Answer& last = answers[static_cast<std::size_t>(kind)];
  const int gpu_index = current_index();
  if (last.blocks == 0 || last.gpu_index != gpu_index || last.shared_bytes != grid.shared_bytes)
    last = {gpu_index, grid.shared_bytes, resident_blocks(kernel_for<Reducer>(kind), grid)};
  return last.blocks;
}

template <class Reducer>
const char* launch_reduction(Queue& queue, const ReduceProblem& problem, const Reducer& reducer) {
  using Partial = typename Reducer::Partial;
  const auto* input = static_cast<const typename Reducer::Element*>(problem.input);
  const Geometry& geometry = problem.geometry;
  const ReducePlan plan = plan_reduction({geometry, sizeof(*input), sizeof(typename Reducer::Local),
                                          misalignment(input, vector_bytes), residents<Reducer>},
                                         queue.properties());
  const auto new_partials = [&](int64_t count) {
    return static_cast<Partial*>(queue.scratch(count * int64_t{sizeof(Partial)}));
  };

  int64_t count = plan.shares * geometry.lines();
  auto* const last = static_cast<Partial*>(problem.partials);
  Destination<Reducer> destination{reducer, geometry, input,
                                   needs_partials(geometry, plan.shares) ? new_partials(count) : last};
  if (last == nullptr && destination.partials != nullptr && launch_once(queue, plan, destination))
    return name_of(plan.kernel);
  launch(queue, kernel_for<Reducer>(plan.kernel), plan.grid, plan, destination);
  while (destination.partials != last) {
    const Partial* partials = destination.partials;
    const MergePlan merge = plan_merge(count, geometry.outputs(), sizeof(Partial), queue.properties());
    count = merge.outputs;
    destination.partials = merge.is_last ? last : new_partials(count);
    launch(queue, merge_partials<Reducer>, merge.grid, partials, merge, destination);
  }
  return name_of(plan.kernel);
}

}  // namespace rowcol::gpu
