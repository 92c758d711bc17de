// The line and column kernels, compiled for sums, means and extremes that skip NaN.

#include "ops/reduce/gpu/launch.cuh"
#include "ops/reduce/numbers.hpp"

namespace rowcol {

const char* reduce_numbers_on_gpu(gpu::Queue& queue, const ReduceProblem& problem) {
  const char* algorithm = nullptr;
  visit_numbers(problem,
                [&](const auto& reducer) { algorithm = gpu::launch_reduction(queue, problem, reducer); });
  return algorithm;
}

}  // namespace rowcol
