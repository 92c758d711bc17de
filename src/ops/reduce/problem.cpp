#include "ops/reduce/problem.hpp"

#include "core/loops.hpp"

namespace rowcol {

bool Geometry::runs_across_lines() const {
  return inner.size > 1 && (reduced.size == 1 || std::abs(inner.stride) < std::abs(reduced.stride));
}

std::optional<Geometry> describe_reduction(const View& view, std::optional<int> axis, bool in_order) {
  Dims steps = view.shape;
  int64_t step = axis || in_order ? 1 : 0;
  for (int level = view.rank() - 1; level >= 0; --level) {
    steps[level] = level == axis ? 1 : step;
    if (level != axis) step *= view.shape[level];
  }

  const int64_t element = size_of(view.dtype);
  Loops<2> loops;
  for (int level = 0; level < view.rank(); ++level) {
    if (level != axis) loops.add(view.shape[level], {view.strides[level] / element, steps[level]});
  }
  loops.simplify();
  const auto take = [&](int level) {
    const auto loop = loops.take(level);
    return Axis{loop.size, loop.strides[0], loop.strides[1]};
  };

  Geometry geometry;
  geometry.all = !axis;
  geometry.reduced = axis ? Axis{view.shape[*axis], view.strides[*axis] / element, 1} : take(loops.longest());
  if (geometry.reduced.size == 1) geometry.reduced.stride = 1;
  geometry.inner = take(loops.count - 1);
  geometry.outer = take(loops.count - 1);
  if (loops.count > 0) return std::nullopt;
  return geometry;
}

}  // namespace rowcol
