#pragma once

// Kernels in which neighbouring threads work on neighbouring lines: the columns of a row-major matrix.

#include "ops/reduce/line_kernels.cuh"

namespace rowcol::gpu {

/// A block's window of tile_rows x tile_columns slots, numbered row by row, slides down its share of the
/// columns. Each slot has one accumulator in one thread.
struct ColumnTile {
  int64_t outer;
  int64_t share;
  int64_t first_row;
  int64_t first_column;
  int64_t offset;  ///< Of the first element.
  int rows;
  int columns;

  __device__ __forceinline__ ColumnTile(const ReducePlan& plan, const Geometry& geometry) {
    const uint32_t rest = block_index() / plan.tiles_across;
    outer = rest / static_cast<uint32_t>(plan.shares);
    share = rest % static_cast<uint32_t>(plan.shares);
    first_row = share * plan.share_length;
    first_column = int64_t{block_index() - rest * plan.tiles_across} * plan.tile_columns.value;
    offset = geometry.line(outer, first_column).offset + first_row * geometry.reduced.stride;
    rows = static_cast<int>(least(plan.share_length, geometry.reduced.size - first_row));
    columns = static_cast<int>(least<int64_t>(plan.tile_columns.value, geometry.inner.size - first_column));
  }
};

struct Slot {
  int row;
  int column;

  __device__ __forceinline__ Slot(const ReducePlan& plan, int number)
      : row(plan.tile_columns.quotient(number)), column(number - row * plan.tile_columns.value) {}

  /// How many positions of the window have an element in this slot.
  __device__ __forceinline__ int turns(const ReducePlan& plan, const ColumnTile& tile) const {
    if (row >= plan.tile_rows || column >= tile.columns) return 0;
    return (tile.rows - row + plan.tile_rows - 1) / plan.tile_rows;
  }
};

/// Folds the window's rows, which are in shared memory, in half until one is left, and delivers that.
template <class Reducer>
__device__ __forceinline__ void finish_columns(const ReducePlan& plan, const ColumnTile& tile,
                                               const Destination<Reducer>& destination) {
  auto* slots = reinterpret_cast<typename Reducer::Local*>(shared_memory());
  const int width = plan.tile_columns.value;
  sync_block();
  ROWCOL_KEEP_LOOP
  for (int rows = plan.tile_rows; rows > 1; rows -= rows / 2) {
    ROWCOL_KEEP_LOOP
    for (int slot = thread_index(); slot < rows / 2 * width; slot += reduce_threads) {
      Reducer::merge(slots[slot], slots[slot + (rows - rows / 2) * width]);
    }
    sync_block();
  }
  const Geometry& geometry = destination.geometry;
  ROWCOL_KEEP_LOOP
  for (int column = thread_index(); column < tile.columns; column += reduce_threads) {
    const int64_t inner = tile.first_column + column;
    destination.deliver(slots[column], tile.outer * geometry.inner.size + inner,
                        geometry.line(tile.outer, inner), tile.share, tile.first_row);
  }
}

/// A thread's slots are neighbours, and one load fills them. In gapless rows they may span several rows.
template <class Reducer>
__global__ void __launch_bounds__(reduce_threads)
    reduce_vector_columns(const typename Reducer::Element* input, ReducePlan plan,
                          Destination<Reducer> destination) {
  using T = typename Reducer::Element;
  constexpr int length = vector_slots(sizeof(T));
  using Vector = Pack<T, length>;
  const ColumnTile tile(plan, destination.geometry);
  const int first_slot = thread_index() * length;
  const Slot first(plan, first_slot);
  const int64_t pitch = destination.geometry.reduced.stride;
  const T* start = input + tile.offset + first.row * pitch + first.column;
  const int64_t jump = plan.tile_rows * pitch;
  const int whole_turns = Slot(plan, first_slot + length - 1).turns(plan, tile);

  // Indices count turns until the end.
  typename Reducer::Local locals[length];
  ROWCOL_UNROLL
  for (auto& local : locals) local = Reducer::start();
  for_items<4>(
      0, 1, whole_turns,
      [&](int turn) { return load_constant(reinterpret_cast<const Vector*>(start + turn * jump)); },
      [&](const Vector& vector, int turn) {
        ROWCOL_UNROLL
        for (int i = 0; i < length; ++i) destination.reducer.add(locals[i], vector.values[i], turn);
      });
  ROWCOL_UNROLL
  for (int i = 0; i < length; ++i) {
    const Slot slot(plan, first_slot + i);
    if (slot.row < plan.tile_rows && slot.column < tile.columns &&
        slot.row + whole_turns * plan.tile_rows < tile.rows) {
      destination.reducer.add(locals[i], load_constant(start + whole_turns * jump + i), whole_turns);
    }
    reinterpret_cast<typename Reducer::Local*>(shared_memory())[first_slot + i] =
        Reducer::renumbered(locals[i], slot.row, plan.tile_rows);
  }
  finish_columns(plan, tile, destination);
}

/// For any strides and alignment. A thread's slots are a block's width apart.
template <class Reducer>
__global__ void __launch_bounds__(reduce_threads)
    reduce_columns(const typename Reducer::Element* input, ReducePlan plan,
                   Destination<Reducer> destination) {
  using T = typename Reducer::Element;
  struct Values {
    T of_slot[scalar_slots];
  };
  const Geometry& geometry = destination.geometry;
  const ColumnTile tile(plan, geometry);
  const int64_t jump = plan.tile_rows * geometry.reduced.stride;
  const int whole_turns = tile.rows / plan.tile_rows;

  // Slots outside the window read its first element, and their results are never used.
  const T* starts[scalar_slots];
  typename Reducer::Local locals[scalar_slots];
  ROWCOL_UNROLL
  for (int i = 0; i < scalar_slots; ++i) {
    const Slot slot(plan, thread_index() + i * reduce_threads);
    starts[i] = input + tile.offset;
    if (slot.row < plan.tile_rows && slot.column < tile.columns) {
      starts[i] += slot.row * geometry.reduced.stride + slot.column * geometry.inner.stride;
    }
    locals[i] = Reducer::start();
  }
  for_items<sizeof(T) <= 4 ? 4 : 2>(
      0, 1, whole_turns,
      [&](int turn) {
        Values values;
        ROWCOL_UNROLL
        for (int i = 0; i < scalar_slots; ++i) values.of_slot[i] = load_constant(starts[i] + turn * jump);
        return values;
      },
      [&](const Values& values, int turn) {
        ROWCOL_UNROLL
        for (int i = 0; i < scalar_slots; ++i) destination.reducer.add(locals[i], values.of_slot[i], turn);
      });
  ROWCOL_UNROLL
  for (int i = 0; i < scalar_slots; ++i) {
    const int number = thread_index() + i * reduce_threads;
    const int row = Slot(plan, number).row;
    if (row + whole_turns * plan.tile_rows < tile.rows) {
      destination.reducer.add(locals[i], load_constant(starts[i] + whole_turns * jump), whole_turns);
    }
    reinterpret_cast<typename Reducer::Local*>(shared_memory())[number] =
        Reducer::renumbered(locals[i], row, plan.tile_rows);
  }
  finish_columns(plan, tile, destination);
}

/// For lines so short that writing the results weighs as much as reading. A thread takes several whole lines,
/// a block's width apart.
template <class Reducer>
__global__ void __launch_bounds__(reduce_threads)
    reduce_few_terms(const typename Reducer::Element* input, Destination<Reducer> destination) {
  using T = typename Reducer::Element;
  constexpr int outputs = few_terms_outputs(sizeof(T));
  const Geometry& geometry = destination.geometry;
  const int64_t first = int64_t{block_index()} * (reduce_threads * outputs) + thread_index();
  const int64_t lines = geometry.lines();

  const T* next[outputs];
  typename Reducer::Local locals[outputs];
  ROWCOL_UNROLL
  for (int i = 0; i < outputs; ++i) {
    next[i] = input + geometry.line(least(first + i * reduce_threads, lines - 1)).offset;
    locals[i] = Reducer::start();
  }
  ROWCOL_KEEP_LOOP
  for (int term = 0; term < static_cast<int>(geometry.reduced.size); ++term) {
    T values[outputs];
    ROWCOL_UNROLL
    for (int i = 0; i < outputs; ++i) {
      values[i] = load_constant(next[i]);
      next[i] += geometry.reduced.stride;
    }
    ROWCOL_UNROLL
    for (int i = 0; i < outputs; ++i) destination.reducer.add(locals[i], values[i], term);
  }
  ROWCOL_UNROLL
  for (int i = 0; i < outputs; ++i) {
    const int64_t number = first + i * reduce_threads;
    if (number < lines) destination.deliver(locals[i], number, geometry.line(number), 0, 0);
  }
}

}  // namespace rowcol::gpu
