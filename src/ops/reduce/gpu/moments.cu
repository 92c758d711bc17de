// The line and column kernels, compiled for variances, standard deviations and norms.

#include "ops/reduce/gpu/launch.cuh"
#include "ops/reduce/moments.hpp"

namespace rowcol {

const char* moments_on_gpu(gpu::Queue& queue, const ReduceProblem& problem) {
  const char* algorithm = nullptr;
  visit_moments(problem,
                [&](const auto& reducer) { algorithm = gpu::launch_reduction(queue, problem, reducer); });
  return algorithm;
}

}  // namespace rowcol
