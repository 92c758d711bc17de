// Cuts a reduction into tiles for the threads, and merges what they find in a fixed order. Highway compiles
// this file once for each instruction set.

#if defined(ROWCOL_CPU_TASKS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef ROWCOL_CPU_TASKS_INL
#undef ROWCOL_CPU_TASKS_INL
#else
#define ROWCOL_CPU_TASKS_INL
#endif

#include <vector>

#include "core/threads.hpp"
#include "ops/reduce/cpu/tile-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace rowcol::HWY_NAMESPACE {

/// The most lines in one tile, and the most terms in one share.
struct TileLimits {
  int64_t columns = widest_tile;
  int64_t terms = longest_local_run;
};

struct ReduceTiling {
  int64_t columns;
  int64_t across;
  int64_t share_length;
  int64_t shares;
};

inline ReduceTiling choose_tiling(const Geometry& geometry, int64_t element_bytes, TileLimits limits) {
  const int64_t length = geometry.reduced.size;
  const int64_t widest = geometry.runs_across_lines()
                             ? limits.columns
                             : min(limits.columns, ceil_div(task_bytes, length * element_bytes));
  ReduceTiling tiling{};
  tiling.columns = ceil_div(geometry.inner.size, ceil_div(geometry.inner.size, widest));
  if (geometry.runs_across_lines()) tiling.columns = min(geometry.inner.size, round_up(tiling.columns, 64));
  tiling.across = ceil_div(geometry.inner.size, tiling.columns);
  // Several tasks a core even out the load; each share costs a partial result for each column.
  const int64_t cores = min(machine_cores(), 64);
  const int64_t wanted = cores == 1 ? 1 : ceil_div(8 * cores, tiling.across * geometry.outer.size);
  const int64_t shortest = max<int64_t>(128, task_bytes / (tiling.columns * element_bytes));
  // A task cannot be interrupted, and may have to read its part of a file from the disk.
  constexpr int64_t most_bytes = int64_t{128} << 20;
  static_assert(most_bytes <= longest_local_run);
  const int64_t longest = min(limits.terms, most_bytes / (tiling.columns * element_bytes));
  tiling.share_length = round_up(min(longest, max(shortest, ceil_div(length, wanted))), 64);
  tiling.shares = ceil_div(length, tiling.share_length);
  return tiling;
}

template <class Reducer>
void merge_partials(const Destination<Reducer>& destination, int64_t count) {
  const Geometry& geometry = destination.geometry;
  const int64_t outputs = geometry.outputs();
  const int64_t grain = task_bytes / (count / outputs * int64_t{sizeof(typename Reducer::Partial)});
  parallel_ranges(outputs, grain, [&](int64_t first, int64_t last) {
    for (int64_t output = first; output < last; ++output) {
      auto total = Reducer::start_partial();
      for (int64_t i = output; i < count; i += outputs) Reducer::merge(total, destination.partials[i]);
      destination.reducer.store(total, geometry.all ? 0 : geometry.line(output).position);
    }
  });
}

template <class Reducer>
void reduce_with(const ReduceProblem& problem, const Reducer& reducer, TileLimits limits = {}) {
  const auto* input = static_cast<const typename Reducer::Element*>(problem.input);
  constexpr int64_t element_bytes = sizeof(*input);
  const Geometry& geometry = problem.geometry;
  const ReduceTiling tiling = choose_tiling(geometry, element_bytes, limits);
  const int64_t partial_count =
      needs_partials(geometry, tiling.shares) ? tiling.shares * geometry.lines() : 0;
  std::vector<typename Reducer::Partial> partials(static_cast<std::size_t>(partial_count));
  const Destination<Reducer> destination{reducer, geometry, input,
                                         partial_count > 0 ? partials.data() : nullptr};

  const int64_t tile_bytes = min(tiling.share_length, geometry.reduced.size) * tiling.columns * element_bytes;
  const int64_t tiles = geometry.outer.size * tiling.shares * tiling.across;
  parallel_ranges(tiles, task_bytes / tile_bytes, [&](int64_t first_tile, int64_t last_tile) HWY_ATTR {
    const Destination<Reducer> own = destination;  // A copy, which no store can alias.
    typename Reducer::Local results[widest_tile];
    for (int64_t tile = first_tile; tile < last_tile; ++tile) {
      const int64_t column = tile % tiling.across * tiling.columns;
      const int64_t share = tile / tiling.across % tiling.shares;
      const int64_t outer = tile / tiling.across / tiling.shares;
      const int64_t row = share * tiling.share_length;
      const int64_t columns = min(tiling.columns, geometry.inner.size - column);
      TileReducer<Reducer>(reducer).reduce(
          input + geometry.line(outer, column).offset + row * geometry.reduced.stride,
          {min(tiling.share_length, geometry.reduced.size - row), geometry.reduced.stride},
          {columns, geometry.inner.stride}, results);
      for (int64_t i = 0; i < columns; ++i) {
        own.deliver(results[i], outer * own.geometry.inner.size + column + i,
                    own.geometry.line(outer, column + i), share, row);
      }
    }
  });
  if (partial_count > 0) merge_partials(destination, partial_count);
}

}  // namespace rowcol::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
