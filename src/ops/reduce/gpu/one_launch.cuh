#pragma once

// At middle sizes a second launch takes the host longer than the whole reduction takes the GPU. So the block
// that ends last merges the partial results, in the order in which `merge_partials` would.

#include "gpu/arrivals.hpp"
#include "ops/reduce/gpu/column_kernels.cuh"
#include "ops/reduce/gpu/line_kernels.cuh"

namespace rowcol::gpu {

/// Whether the other blocks of the `expected` have all been here, and what they wrote can be read.
__device__ __forceinline__ bool arrives_last(uint64_t* counter, int64_t expected) {
  auto* const is_last = reinterpret_cast<bool*>(shared_memory());
  sync_block();
  if (thread_index() == 0) {
#ifdef __CUDA_ARCH__
    __threadfence();
#endif
    *is_last = static_cast<int64_t>(take_number(counter)) == expected - 1;
    if (*is_last) *counter = 0;
#ifdef __CUDA_ARCH__
    __threadfence();
#endif
  }
  sync_block();
  const bool result = *is_last;
  sync_block();
  return result;
}

/// For one output.
template <class Reducer>
__global__ void __launch_bounds__(reduce_threads, blocks_with_one_accumulator)
    reduce_lines_and_merge(ReducePlan plan, Destination<Reducer> destination, MergePlan merge,
                           uint64_t* counters) {
  reduce_block_of_lines(plan, destination);
  if (!arrives_last(counters, plan.grid.blocks)) return;
  merge_outputs(destination.partials, merge, destination, 0, 1);
}

/// For one matrix. Each tile of columns is merged on its own.
template <class Reducer>
__global__ void __launch_bounds__(reduce_threads, blocks_with_many_accumulators)
    reduce_columns_and_merge(ReducePlan plan, Destination<Reducer> destination, MergePlan merge,
                             uint64_t* counters) {
  reduce_block_of_vector_columns(plan, destination);
  if (!arrives_last(counters + block_index() % plan.tiles_across, plan.shares)) return;
  const ColumnTile tile(plan, destination.geometry);
  const int64_t end = tile.first_column + tile.columns;
  ROWCOL_KEEP_LOOP
  for (int64_t first = tile.first_column; first < end; first += reduce_threads >> merge.lanes_log2)
    merge_outputs(destination.partials, merge, destination, first, end);
}

/// False if the plan needs its two launches. Only real sums have these kernels, to save compile time.
template <class Reducer>
bool launch_once([[maybe_unused]] Queue& queue, [[maybe_unused]] const ReducePlan& plan,
                 [[maybe_unused]] const Destination<Reducer>& destination) {
  if constexpr (std::is_same_v<Reducer, FloatSum<float, false>> ||
                std::is_same_v<Reducer, FloatSum<double, false>>) {
    const Geometry& geometry = destination.geometry;
    const MergePlan merge = plan_merge(plan.shares * geometry.lines(), geometry.outputs(),
                                       sizeof(typename Reducer::Partial), queue.properties());
    uint64_t* const counters = suits_one_launch(plan, merge, geometry) ? arrival_counters(queue) : nullptr;
    if (counters == nullptr) return false;
    launch(queue,
           plan.kernel == ReduceKernel::lines ? reduce_lines_and_merge<Reducer>
                                              : reduce_columns_and_merge<Reducer>,
           plan.grid, plan, destination, merge, counters);
    return true;
  } else {
    return false;
  }
}

}  // namespace rowcol::gpu
