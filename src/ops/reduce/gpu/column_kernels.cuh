#pragma once

// Kernels in which neighbouring threads work on neighbouring lines: the columns of a row-major matrix.

#include "ops/reduce/gpu/kernel_parts.cuh"

namespace rowcol::gpu {

/// A block's window of tile_rows x tile_columns accumulators, numbered row by row, slides down its share of
/// the columns. Each accumulator belongs to one thread.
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
    rows = static_cast<int>(min(plan.share_length, geometry.reduced.size - first_row));
    columns = static_cast<int>(min<int64_t>(plan.tile_columns.value, geometry.inner.size - first_column));
  }
};

struct Accumulator {
  int row;
  int column;

  __device__ __forceinline__ Accumulator(const ReducePlan& plan, int number)
      : row(plan.tile_columns.quotient(number)), column(number - row * plan.tile_columns.value) {}

  /// How many positions of the window have an element in this accumulator.
  __device__ __forceinline__ int turns(const ReducePlan& plan, const ColumnTile& tile) const {
    if (row >= plan.tile_rows || column >= tile.columns) return 0;
    return (tile.rows - row + plan.tile_rows - 1) / plan.tile_rows;
  }
};

/// Folds the window's rows, which are in shared memory, in half until one is left, and delivers that.
template <class Reducer>
__device__ __forceinline__ void finish_columns(const ReducePlan& plan, const ColumnTile& tile,
                                               const Destination<Reducer>& destination) {
  auto* accumulators = reinterpret_cast<typename Reducer::Local*>(shared_memory());
  const int width = plan.tile_columns.value;
  sync_block();
  ROWCOL_KEEP_LOOP
  for (int rows = plan.tile_rows; rows > 1; rows -= rows / 2) {
    ROWCOL_KEEP_LOOP
    for (int accumulator = thread_index(); accumulator < rows / 2 * width; accumulator += reduce_threads) {
      Reducer::merge(accumulators[accumulator], accumulators[accumulator + (rows - rows / 2) * width]);
    }
    sync_block();
  }
  const Geometry& geometry = destination.geometry;
  ROWCOL_KEEP_LOOP
  for (int column = thread_index(); column < tile.columns; column += reduce_threads) {
    const int64_t inner = tile.first_column + column;
    destination.deliver(accumulators[column], tile.outer * geometry.inner.size + inner,
                        geometry.line(tile.outer, inner), tile.share, tile.first_row);
  }
}

/// A thread's accumulators are neighbours, and one load fills them. In gapless rows they may span several
/// rows.
template <class Reducer>
__device__ __forceinline__ void reduce_block_of_vector_columns(const ReducePlan& plan,
                                                               const Destination<Reducer>& destination) {
  using T = typename Reducer::Element;
  constexpr int length = vector_accumulators(sizeof(T));
  using Vector = Pack<T, length>;
  const ColumnTile tile(plan, destination.geometry);
  const int first_accumulator = thread_index() * length;
  const Accumulator first(plan, first_accumulator);
  const int64_t pitch = destination.geometry.reduced.stride;
  const T* start = destination.input + tile.offset + first.row * pitch + first.column;
  const int64_t jump = plan.tile_rows * pitch;
  const int whole_turns = Accumulator(plan, first_accumulator + length - 1).turns(plan, tile);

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
    const Accumulator accumulator(plan, first_accumulator + i);
    if (accumulator.row < plan.tile_rows && accumulator.column < tile.columns &&
        accumulator.row + whole_turns * plan.tile_rows < tile.rows) {
      destination.reducer.add(locals[i], load_constant(start + whole_turns * jump + i), whole_turns);
    }
    reinterpret_cast<typename Reducer::Local*>(shared_memory())[first_accumulator + i] =
        Reducer::renumbered(locals[i], accumulator.row, plan.tile_rows);
  }
  finish_columns(plan, tile, destination);
}

template <class Reducer>
__global__ void __launch_bounds__(reduce_threads,
                                  blocks_for<Reducer>(blocks_with_many_accumulators,
                                                      vector_accumulators(sizeof(typename Reducer::Element)),
                                                      32))
    reduce_vector_columns(ReducePlan plan, Destination<Reducer> destination) {
  reduce_block_of_vector_columns(plan, destination);
}

/// For any strides and alignment. A thread's accumulators are a block's width apart.
template <class Reducer>
__global__ void __launch_bounds__(reduce_threads,
                                  blocks_for<Reducer>(blocks_with_many_accumulators, scalar_accumulators))
    reduce_columns(ReducePlan plan, Destination<Reducer> destination) {
  using T = typename Reducer::Element;
  struct Values {
    T of_accumulator[scalar_accumulators];
  };
  const Geometry& geometry = destination.geometry;
  const ColumnTile tile(plan, geometry);
  const int64_t jump = plan.tile_rows * geometry.reduced.stride;
  const int whole_turns = tile.rows / plan.tile_rows;

  // Slots outside the window read its first element, and their results are never used.
  const T* starts[scalar_accumulators];
  typename Reducer::Local locals[scalar_accumulators];
  ROWCOL_UNROLL
  for (int i = 0; i < scalar_accumulators; ++i) {
    const Accumulator accumulator(plan, thread_index() + i * reduce_threads);
    starts[i] = destination.input + tile.offset;
    if (accumulator.row < plan.tile_rows && accumulator.column < tile.columns) {
      starts[i] += accumulator.row * geometry.reduced.stride + accumulator.column * geometry.inner.stride;
    }
    locals[i] = Reducer::start();
  }
  for_items<sizeof(T) <= 4 ? 4 : 2>(
      0, 1, whole_turns,
      [&](int turn) {
        Values values;
        ROWCOL_UNROLL
        for (int i = 0; i < scalar_accumulators; ++i)
          values.of_accumulator[i] = load_constant(starts[i] + turn * jump);
        return values;
      },
      [&](const Values& values, int turn) {
        ROWCOL_UNROLL
        for (int i = 0; i < scalar_accumulators; ++i)
          destination.reducer.add(locals[i], values.of_accumulator[i], turn);
      });
  ROWCOL_UNROLL
  for (int i = 0; i < scalar_accumulators; ++i) {
    const int number = thread_index() + i * reduce_threads;
    const int row = Accumulator(plan, number).row;
    if (row + whole_turns * plan.tile_rows < tile.rows) {
      destination.reducer.add(locals[i], load_constant(starts[i] + whole_turns * jump), whole_turns);
    }
    reinterpret_cast<typename Reducer::Local*>(shared_memory())[number] =
        Reducer::renumbered(locals[i], row, plan.tile_rows);
  }
  finish_columns(plan, tile, destination);
}

/// Reduces the lines `line_of(0)`, `line_of(1)` ... together, and passes each result to `deliver`.
template <class Reducer, class LineOf, class Deliver>
__device__ __forceinline__ void reduce_whole_lines(const Destination<Reducer>& destination, LineOf line_of,
                                                   Deliver deliver) {
  using T = typename Reducer::Element;
  constexpr int outputs = few_terms_outputs(sizeof(T));
  const Axis& along = destination.geometry.reduced;
  const T* starts[outputs];
  ROWCOL_UNROLL
  for (int i = 0; i < outputs; ++i) starts[i] = destination.input + line_of(i).offset;
  reduce_side_by_side<outputs>(
      destination.reducer, static_cast<int>(along.size),
      [&](int i, int term) { return load_constant(starts[i] + term * along.stride); }, deliver);
}

/// For lines so short that writing the results weighs as much as reading. A thread takes several whole lines,
/// a block's width apart.
template <class Reducer>
__global__ void __launch_bounds__(reduce_threads,
                                  blocks_for<Reducer>(blocks_with_many_accumulators,
                                                      few_terms_outputs(sizeof(typename Reducer::Element))))
    reduce_few_terms(ReducePlan /*plan*/, Destination<Reducer> destination) {
  constexpr int block_lines = reduce_threads * few_terms_outputs(sizeof(typename Reducer::Element));
  const Geometry& geometry = destination.geometry;
  const int64_t block_start = int64_t{block_index()} * block_lines;
  const int64_t first = block_start + thread_index();
  const int64_t lines = geometry.lines();

  // With gapless input and output, every address is the first one plus a constant.
  if (geometry.outer.size == 1 && geometry.inner.stride == 1 && geometry.inner.step == 1 &&
      destination.partials == nullptr && block_start + block_lines <= lines) {
    const auto line_of = [&](int i) {
      return Geometry::Line{first + i * reduce_threads, first + i * reduce_threads};
    };
    return reduce_whole_lines(destination, line_of,
                              [&](const auto& local, int i) { destination.store(local, line_of(i)); });
  }
  const auto line_of = [&](int i) { return geometry.line(min(first + i * reduce_threads, lines - 1)); };
  reduce_whole_lines(destination, line_of, [&](const auto& local, int i) {
    if (first + i * reduce_threads < lines)
      destination.deliver(local, first + i * reduce_threads, line_of(i), 0, 0);
  });
}

}  // namespace rowcol::gpu
