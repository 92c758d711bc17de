#pragma once

// Kernels in which a group of neighbouring threads, the lanes, works along one line.

#include "ops/reduce/gpu/kernel_parts.cuh"

namespace rowcol::gpu {

/// A lane's part of a gapless run: single elements up to the first aligned address, vectors, and the rest.
template <class Reducer, class T>
__device__ __forceinline__ void add_run(const Reducer& reducer, typename Reducer::Local& local, const T* run,
                                        int count, int lane, int lanes) {
  constexpr int length = vector_length<T>;
  using Vector = Pack<T, length>;
  const int head = min(count, -misalignment(run, vector_bytes) / static_cast<int>(sizeof(T)) & (length - 1));
  const int vectors = (count - head) / length;
  const auto add_singly = [&](int first, int end) {
    ROWCOL_KEEP_LOOP
    for (int i = first + lane; i < end; i += lanes) reducer.add(local, load_constant(run + i), i);
  };
  add_singly(0, head);
  for_items<sizeof(T) < 4 ? 2 : 4>(
      lane, lanes, vectors,
      [&](int i) { return load_constant(reinterpret_cast<const Vector*>(run + head) + i); },
      [&](const Vector& vector, int i) { add_vector(reducer, local, vector, head + i * length); });
  add_singly(head + vectors * length, count);
}

/// Reads the lines straight from global memory. Neighbouring blocks take neighbouring shares of a line.
template <class Reducer>
__device__ __forceinline__ void reduce_block_of_lines(const ReducePlan& plan,
                                                      const Destination<Reducer>& destination) {
  const Geometry& geometry = destination.geometry;
  const int lanes = 1 << plan.lanes_log2;
  const int lane = thread_index() & (lanes - 1);
  const uint32_t tile = block_index() / static_cast<uint32_t>(plan.shares);
  const int64_t share = block_index() - tile * static_cast<uint32_t>(plan.shares);
  const int64_t number = (int64_t{tile} * reduce_threads + thread_index()) >> plan.lanes_log2;
  const bool exists = number < geometry.lines();
  const Geometry::Line line = geometry.line(exists ? number : 0);
  const int64_t first = share * plan.share_length;
  const int count = exists ? static_cast<int>(min(plan.share_length, geometry.reduced.size - first)) : 0;
  const int64_t stride = geometry.reduced.stride;
  const auto* run = destination.input + line.offset + first * stride;

  auto local = Reducer::start();
  if (stride == 1) {
    add_run(destination.reducer, local, run, count, lane, lanes);
  } else {
    for_items<4>(
        lane, lanes, count, [&](int i) { return load_constant(run + i * stride); },
        [&](auto value, int i) { destination.reducer.add(local, value, i); });
  }
  merge_lanes<Reducer>(local, plan.lanes_log2);
  if (exists && lane == 0) destination.deliver(local, number, line, share, first);
}

template <class Reducer>
__global__ void __launch_bounds__(reduce_threads, blocks_for<Reducer>(blocks_with_one_accumulator, 1))
    reduce_lines(ReducePlan plan, Destination<Reducer> destination) {
  reduce_block_of_lines(plan, destination);
}

/// Copies a gapless run to shared memory at the same alignment, with the plan's padding.
template <class T>
__device__ __forceinline__ void stage_lines(char* shared, const char* run, int bytes,
                                            const ReducePlan& plan) {
  const int head = min(bytes, -misalignment(run, vector_bytes) & (vector_bytes - 1));
  const int vectors = (bytes - head) / vector_bytes;
  for (int i = thread_index(); i < vectors; i += reduce_threads) {
    const int byte = head + i * vector_bytes;
    start_copy_to_shared(shared + byte + plan.vectors_per_padding.quotient(i) * plan.padding, run + byte);
  }
  const int edge = thread_index() * static_cast<int>(sizeof(T));
  const int byte = edge < head ? edge : edge + vectors * vector_bytes;
  if (byte < bytes)
    *reinterpret_cast<T*>(shared + byte) = load_constant(reinterpret_cast<const T*>(run + byte));
  finish_copies_to_shared();
}

template <class Reducer>
__device__ __forceinline__ auto reduce_staged_line(const Reducer& reducer, const ReducePlan& plan,
                                                   const char* line, int length) {
  using T = typename Reducer::Element;
  const int lanes = 1 << plan.lanes_log2;
  const int lane = thread_index() & (lanes - 1);
  auto local = Reducer::start();
  if (plan.line_vectors > 0) {
    ROWCOL_KEEP_LOOP
    for (int i = lane; i < plan.line_vectors; i += lanes) {
      add_vector(reducer, local, load_whole<Pack<T, vector_length<T>>>(line + i * vector_bytes),
                 i * vector_length<T>);
    }
  } else {
    for_items<4>(
        lane, lanes, length, [&](int i) { return load_whole<T>(line + i * sizeof(T)); },
        [&](T value, int i) { reducer.add(local, value, i); });
  }
  merge_lanes<Reducer>(local, min(plan.lanes_log2, 5));
  return local;
}

/// Stages many short, gapless lines in shared memory with wide loads, whatever their length.
template <class Reducer>
__global__ void __launch_bounds__(reduce_threads,
                                  blocks_for<Reducer>(blocks_with_one_accumulator, staged_lines_at_once))
    reduce_short_lines(ReducePlan plan, Destination<Reducer> destination) {
  using T = typename Reducer::Element;
  const Geometry& geometry = destination.geometry;
  const int length = static_cast<int>(geometry.reduced.size);
  const int line_bytes = length * static_cast<int>(sizeof(T));
  const int64_t first = int64_t{block_index()} * plan.tile_lines;
  const int lines = static_cast<int>(min<int64_t>(plan.tile_lines, geometry.inner.size - first));
  const char* tile = reinterpret_cast<const char*>(destination.input) + first * line_bytes;
  char* shared = shared_memory() + misalignment(tile, vector_bytes);
  stage_lines<T>(shared, tile, lines * line_bytes, plan);

  // The shortest lines would spend more on loops and addresses than on their elements.
  constexpr int together = reduce_threads * staged_lines_at_once;
  if (lines % together == 0 && plan.padding == 0 && geometry.inner.step == 1 &&
      destination.partials == nullptr) {
    ROWCOL_KEEP_LOOP
    for (int line = thread_index(); line < lines; line += together) {
      reduce_side_by_side<staged_lines_at_once>(
          destination.reducer, length,
          [&](int i, int term) {
            return load_whole<T>(shared + (line + i * reduce_threads) * line_bytes + term * sizeof(T));
          },
          [&](const auto& local, int i) {
            const int64_t number = first + line + i * reduce_threads;
            destination.store(local, {number * length, number});
          });
    }
    return;
  }
  // Every thread takes every turn, since the merge needs whole warps.
  ROWCOL_KEEP_LOOP
  for (int turn = 0; turn < lines; turn += reduce_threads >> plan.lanes_log2) {
    const int line = turn + (thread_index() >> plan.lanes_log2);
    const int read = min(line, lines - 1);
    const char* start = shared + read * line_bytes + (read >> plan.lines_per_padding_log2) * plan.padding;
    const auto local = reduce_staged_line(destination.reducer, plan, start, length);
    if (line < lines && (thread_index() & ((1 << plan.lanes_log2) - 1)) == 0) {
      destination.deliver(local, first + line, geometry.line(0, first + line), 0, 0);
    }
  }
}

/// A block merges as many outputs as it has groups of lanes, from `first` on and below `end`. It writes to
/// `merged` if that is set, else the results.
template <class Reducer>
__device__ __forceinline__ void merge_outputs(const typename Reducer::Partial* partials,
                                              const MergePlan& plan, const Destination<Reducer>& destination,
                                              int64_t first, int64_t end,
                                              typename Reducer::Partial* merged = nullptr) {
  const int lanes = 1 << plan.lanes_log2;
  const int lane = thread_index() & (lanes - 1);
  const int64_t output = first + (thread_index() >> plan.lanes_log2);
  const int count = output < end ? static_cast<int>(ceil_div(plan.count - output, plan.outputs)) : 0;
  auto total = Reducer::start_partial();
  for_items<4>(
      lane, lanes, count, [&](int i) { return partials[output + i * plan.outputs]; },
      [&](const auto& partial, int /*i*/) { Reducer::merge(total, partial); });
  merge_lanes<Reducer>(total, plan.lanes_log2);
  if (lane != 0 || output >= end) return;
  if (merged != nullptr) {
    merged[output] = total;
  } else {
    destination.reducer.store(total,
                              destination.geometry.all ? 0 : destination.geometry.line(output).position);
  }
}

/// Writes to `destination.partials` if it is set, else the results.
template <class Reducer>
__global__ void __launch_bounds__(reduce_threads, blocks_for<Reducer>(blocks_with_many_accumulators, 5))
    merge_partials(const typename Reducer::Partial* partials, MergePlan plan,
                   Destination<Reducer> destination) {
  merge_outputs(partials, plan, destination, int64_t{block_index()} * (reduce_threads >> plan.lanes_log2),
                plan.outputs, destination.partials);
}

}  // namespace rowcol::gpu
