#pragma once

// Kernels in which a group of neighbouring threads, the lanes, works along one line.

#include "gpu/kernel.cuh"
#include "ops/reduce/plan.hpp"
#include "ops/reduce/reducers.hpp"

namespace rowcol::gpu {

/// Leaves the group's result in its first lane. A group is part of a warp, a warp or the block. The whole
/// block must call it, and with a group as large as the block only once.
template <class Reducer, class State>
__device__ __forceinline__ void merge_lanes(State& state, int lanes_log2) {
  const int lanes = 1 << lanes_log2;
  ROWCOL_KEEP_LOOP
  for (int mask = least(lanes, int{warp_size}) / 2; mask > 0; mask /= 2) {
    Reducer::merge(state, exchange_in_warp(state, mask));
  }
  if (lanes <= warp_size) return;
  constexpr int warps = reduce_threads / warp_size;
  auto* of_warp = reinterpret_cast<State*>(shared_memory());
  if (thread_index() % warp_size == 0) of_warp[thread_index() / warp_size] = state;
  sync_block();
  if (thread_index() >= warp_size) return;
  state = of_warp[thread_index() % warps];
  ROWCOL_KEEP_LOOP
  for (int mask = warps / 2; mask > 0; mask /= 2) Reducer::merge(state, exchange_in_warp(state, mask));
}

/// Adds items `lane`, `lane + lanes` ... below `count`, with `Batch` loads in flight before the first is
/// used.
template <int Batch, class Load, class Add>
__device__ __forceinline__ void for_items(int lane, int lanes, int count, Load load, Add add) {
  using Item = decltype(load(0));
  int item = lane;
  ROWCOL_KEEP_LOOP
  for (; item + (Batch - 1) * lanes < count; item += Batch * lanes) {
    Item loaded[Batch];
    ROWCOL_UNROLL
    for (int i = 0; i < Batch; ++i) loaded[i] = load(item + i * lanes);
    ROWCOL_UNROLL
    for (int i = 0; i < Batch; ++i) add(loaded[i], item + i * lanes);
  }
  if (item >= count) return;
  Item loaded[Batch - 1];
  ROWCOL_UNROLL
  for (int i = 0; i < Batch - 1; ++i) loaded[i] = load(item + i * lanes < count ? item + i * lanes : item);
  ROWCOL_UNROLL
  for (int i = 0; i < Batch - 1; ++i) {
    if (item + i * lanes < count) add(loaded[i], item + i * lanes);
  }
}

template <class Reducer, class Vector>
__device__ __forceinline__ void add_vector(const Reducer& reducer, typename Reducer::Local& local,
                                           const Vector& vector, int first_index) {
  ROWCOL_UNROLL
  for (int i = 0; i < vector_length<typename Reducer::Element>; ++i) {
    reducer.add(local, vector.values[i], first_index + i);
  }
}

/// A lane's part of a gapless run: single elements up to the first aligned address, vectors, and the rest.
template <class Reducer, class T>
__device__ __forceinline__ void add_run(const Reducer& reducer, typename Reducer::Local& local, const T* run,
                                        int count, int lane, int lanes) {
  constexpr int length = vector_length<T>;
  using Vector = Pack<T, length>;
  const int head =
      least(count, -misalignment(run, vector_bytes) / static_cast<int>(sizeof(T)) & (length - 1));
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
__global__ void __launch_bounds__(reduce_threads)
    reduce_lines(const typename Reducer::Element* input, ReducePlan plan, Destination<Reducer> destination) {
  const Geometry& geometry = destination.geometry;
  const int lanes = 1 << plan.lanes_log2;
  const int lane = thread_index() & (lanes - 1);
  const uint32_t tile = block_index() / static_cast<uint32_t>(plan.shares);
  const int64_t share = block_index() - tile * static_cast<uint32_t>(plan.shares);
  const int64_t number = (int64_t{tile} * reduce_threads + thread_index()) >> plan.lanes_log2;
  const bool exists = number < geometry.lines();
  const Geometry::Line line = geometry.line(exists ? number : 0);
  const int64_t first = share * plan.share_length;
  const int count = exists ? static_cast<int>(least(plan.share_length, geometry.reduced.size - first)) : 0;
  const int64_t stride = geometry.reduced.stride;
  const auto* run = input + line.offset + first * stride;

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

/// Stages many short, gapless lines in shared memory with wide loads, whatever their length. Lines of whole
/// vectors are padded to an odd number of them, which keeps neighbouring lines out of each other's banks.
template <class Reducer>
__global__ void __launch_bounds__(reduce_threads)
    reduce_short_lines(const typename Reducer::Element* input, ReducePlan plan,
                       Destination<Reducer> destination) {
  using T = typename Reducer::Element;
  using Vector = Pack<T, vector_length<T>>;
  const Geometry& geometry = destination.geometry;
  const int length = static_cast<int>(geometry.reduced.size);
  const int line_bytes = length * static_cast<int>(sizeof(T));
  const int64_t first_line = int64_t{block_index()} * plan.tile_lines;
  const int lines = static_cast<int>(least<int64_t>(plan.tile_lines, geometry.inner.size - first_line));
  const char* tile = reinterpret_cast<const char*>(input) + first_line * line_bytes;
  const int shift = misalignment(tile, vector_bytes);
  const int padding = plan.reads_vectors && plan.line_vectors.value % 2 == 0 ? vector_bytes : 0;
  char* shared = shared_memory() + shift;

  for (int byte = thread_index() * vector_bytes - shift; byte < lines * line_bytes;
       byte += reduce_threads * vector_bytes) {
    const int pads = plan.line_vectors.quotient((byte + shift) / vector_bytes) * padding;
    stage_vector<T>(shared + byte + pads, tile + byte, -byte, lines * line_bytes - byte);
  }
  finish_copies_to_shared();

  const int lanes = 1 << plan.lanes_log2;
  const int lane = thread_index() & (lanes - 1);
  // Every thread takes every turn, since the merge needs whole warps.
  ROWCOL_KEEP_LOOP
  for (int turn = 0; turn < lines; turn += reduce_threads >> plan.lanes_log2) {
    const int line = turn + (thread_index() >> plan.lanes_log2);
    const char* run = shared + least(line, lines - 1) * (line_bytes + padding);
    auto local = Reducer::start();
    if (plan.reads_vectors) {
      ROWCOL_KEEP_LOOP
      for (int i = lane; i < plan.line_vectors.value; i += lanes) {
        add_vector(destination.reducer, local, load_whole<Vector>(run + i * vector_bytes),
                   i * vector_length<T>);
      }
    } else {
      ROWCOL_KEEP_LOOP
      for (int i = lane; i < length; i += lanes)
        destination.reducer.add(local, load_whole<T>(run + i * sizeof(T)), i);
    }
    merge_lanes<Reducer>(local, least(plan.lanes_log2, 5));
    const int64_t number = first_line + line;
    if (lane == 0 && line < lines) destination.deliver(local, number, geometry.line(0, number), 0, 0);
  }
}

/// Writes to `destination.partials` if it is set, else the results.
template <class Reducer>
__global__ void __launch_bounds__(reduce_threads)
    merge_partials(const typename Reducer::Partial* partials, MergePlan plan,
                   Destination<Reducer> destination) {
  const int lanes = 1 << plan.lanes_log2;
  const int lane = thread_index() & (lanes - 1);
  const int64_t output = (int64_t{block_index()} * reduce_threads + thread_index()) >> plan.lanes_log2;
  const int count = output < plan.outputs ? static_cast<int>(ceil_div(plan.count - output, plan.outputs)) : 0;
  auto total = Reducer::start_partial();
  for_items<4>(
      lane, lanes, count, [&](int i) { return partials[output + i * plan.outputs]; },
      [&](const auto& partial, int /*i*/) { Reducer::merge(total, partial); });
  merge_lanes<Reducer>(total, plan.lanes_log2);
  if (lane != 0 || output >= plan.outputs) return;
  if (destination.partials != nullptr) {
    destination.partials[output] = total;
  } else {
    destination.reducer.store(total,
                              destination.geometry.all ? 0 : destination.geometry.line(output).position);
  }
}

}  // namespace rowcol::gpu
