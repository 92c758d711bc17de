#include "ops/reduce/problem.hpp"

#include "core/loops.hpp"

namespace rowcol {

bool Geometry::runs_across_lines() const {
  return inner.size > 1 && (reduced.size == 1 || std::abs(inner.stride) < std::abs(reduced.stride));
}

std::optional<Geometry> describe_reduction(const View& view, ReducedAxes axes, bool in_order) {
  Dims steps = view.shape;
  int64_t index_step = in_order ? 1 : 0;
  int64_t output_step = 1;
  for (int level = view.rank() - 1; level >= 0; --level) {
    int64_t& step = axes.has(level) ? index_step : output_step;
    steps[level] = step;
    step *= view.shape[level];
  }

  const int64_t element = size_of(view.dtype);
  Loops<2> kept;
  Loops<2> reduced;
  for (int level = 0; level < view.rank(); ++level)
    (axes.has(level) ? reduced : kept).add(view.shape[level], {view.strides[level] / element, steps[level]});
  kept.simplify();
  reduced.simplify();
  const auto take = [](Loops<2>& loops, int level) {
    const auto loop = loops.take(level);
    return Axis{loop.size, loop.strides[0], loop.strides[1]};
  };

  Geometry geometry;
  geometry.all = axes.all() || (kept.count == 0 && reduced.count > 1);
  geometry.folds_outer = geometry.all || reduced.count > 1;
  // Lines along the smaller stride read whole sectors, but each costs a partial result.
  constexpr int64_t long_enough = 128;
  const bool takes_last =
      !geometry.all && reduced.count > 1 && reduced[reduced.count - 1].size >= long_enough;
  geometry.reduced = take(reduced, takes_last ? reduced.count - 1 : reduced.longest());
  if (geometry.reduced.size == 1) geometry.reduced.stride = 1;
  Loops<2>& inner = geometry.all ? reduced : kept;
  Loops<2>& outer = geometry.folds_outer ? reduced : kept;
  geometry.inner = take(inner, inner.count - 1);
  geometry.outer = take(outer, outer.count - 1);
  if (kept.count > 0 || reduced.count > 0) return std::nullopt;
  return geometry;
}

}  // namespace rowcol
