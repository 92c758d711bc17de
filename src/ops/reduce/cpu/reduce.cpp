// The tiles' loops, compiled for sums, means, extremes and their positions.

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/reduce/cpu/reduce.cpp"
#include <hwy/foreach_target.h>
// foreach_target.h comes first.
#include <hwy/cache_control.h>
#include <hwy/highway.h>

#include <memory>

#include "ops/reduce/cpu/tasks-inl.hpp"
#include "ops/reduce/exact.hpp"

HWY_BEFORE_NAMESPACE();
namespace rowcol::HWY_NAMESPACE {
namespace {

void reduce_tiles(const ReduceProblem& problem) {
  visit_reducer(problem, [&](const auto& reducer) { reduce_with(problem, reducer); });
}

void sum_tiles_exactly(const ReduceProblem& problem, Doubtful doubtful) {
  visit_exact_sum(problem, doubtful, [&](const auto& reducer) { reduce_with(problem, reducer); });
}

}  // namespace
}  // namespace rowcol::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rowcol {

HWY_EXPORT(reduce_tiles);
HWY_EXPORT(sum_tiles_exactly);

void sum_exactly_on_cpu(const ReduceProblem& problem) {
  uint64_t count = 0;
  const auto positions = std::make_unique_for_overwrite<int64_t[]>(problem.geometry.outputs());
  HWY_DYNAMIC_DISPATCH(sum_tiles_exactly)(problem, {&count, positions.get()});
  settle_on_cpu(problem, {&count, positions.get()});
}

void reduce_on_cpu(const ReduceProblem& problem) { HWY_DYNAMIC_DISPATCH(reduce_tiles)(problem); }

}  // namespace rowcol
#endif
