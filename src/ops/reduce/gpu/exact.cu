// Exact sums in long (Kulisch) accumulators, for the outputs that the checked total leaves in doubt.
//
// The host never learns how many sums are in doubt, so these kernels have a fixed grid and share out the
// list.

#include "ops/reduce/exact.hpp"
#include "ops/reduce/gpu/launch.cuh"

namespace rowcol {
namespace {

using namespace gpu;

constexpr int threads = 128;
constexpr int64_t terms_for_a_warp = 256;  // A single thread takes a shorter sum.

/// Leaves the warp's sum in every lane.
template <class T>
__device__ __forceinline__ void merge_warp(ExactSum<T>& sum) {
  for (auto& part : sum.part) {
    part.carry();
    ROWCOL_KEEP_LOOP
    for (int mask = warp_size / 2; mask > 0; mask /= 2) {
      ROWCOL_KEEP_LOOP
      for (int64_t& limb : part.limbs) limb += exchange_in_warp(limb, mask);
      part.nonfinite += exchange_in_warp(part.nonfinite, mask);
    }
    part.load = warp_size;
  }
  sum.skipped = fold_lanes<warp_size>(sum.skipped, [](int64_t a, int64_t b) { return a + b; });
}

template <class T>
__global__ void __launch_bounds__(threads)
    add_doubtful(ReduceProblem problem, Doubtful doubtful, int64_t warps, ExactSum<T>* partials) {
  const auto count = static_cast<int64_t>(*doubtful.count);
  if (count == 0) return;
  const int64_t terms = problem.geometry.terms();
  const int lanes = terms < terms_for_a_warp ? 1 : warp_size;
  const int lane = thread_index() % lanes;
  const int64_t shares = exact_shares(count, terms, warps);
  const int64_t length = ceil_div(terms, shares);
  for (int64_t item = (int64_t{block_index()} * threads + thread_index()) / lanes; item < count * shares;
       item += warps * warp_size / lanes) {
    const int64_t position = doubtful.positions[item / shares];
    ExactSum<T> sum{};
    sum.add_terms(problem, position, item % shares * length + lane, min(terms, (item % shares + 1) * length),
                  lanes);
    if (lanes > 1) merge_warp(sum);
    if (lane == 0 && shares == 1) sum.store(problem, position);
    if (lane == 0 && shares > 1) partials[item] = sum;
  }
}

/// A warp merges the shares of one sum.
template <class T>
__global__ void __launch_bounds__(threads)
    merge_doubtful(ReduceProblem problem, Doubtful doubtful, int64_t warps, const ExactSum<T>* partials) {
  const auto count = static_cast<int64_t>(*doubtful.count);
  const int64_t number = (int64_t{block_index()} * threads + thread_index()) / warp_size;
  if (number >= count) return;
  const int64_t shares = exact_shares(count, problem.geometry.terms(), warps);
  if (shares == 1) return;
  ExactSum<T> sum{};
  for (int64_t share = thread_index() % warp_size; share < shares; share += warp_size)
    sum.add(partials[number * shares + share]);
  merge_warp(sum);
  if (thread_index() % warp_size == 0) sum.store(problem, doubtful.positions[number]);
}

}  // namespace

void sum_exactly_on_gpu(Queue& queue, const ReduceProblem& problem) {
  const Geometry& geometry = problem.geometry;
  auto* list = static_cast<int64_t*>(queue.scratch((geometry.outputs() + 1) * int64_t{sizeof(int64_t)}));
  const Doubtful doubtful{reinterpret_cast<uint64_t*>(list), list + 1};
  queue.fill(list, 0, sizeof(int64_t));
  const int64_t blocks = min(ceil_div(geometry.outputs() * geometry.terms(), 4096),
                             int64_t{4} * queue.properties().multiprocessors);
  const int64_t warps = blocks * threads / warp_size;
  visit_exact_sum(problem, doubtful, [&]<class T>(const FloatSum<T, true>& reducer) {
    launch_reduction(queue, problem, reducer);
    if (problem.partials != nullptr) return;
    const bool may_share = exact_shares(1, geometry.terms(), warps) > 1;
    auto* partials =
        may_share ? static_cast<ExactSum<T>*>(queue.scratch(warps * int64_t{sizeof(ExactSum<T>)})) : nullptr;
    launch(queue, add_doubtful<T>, {blocks, threads, 0}, problem, doubtful, warps, partials);
    if (may_share) launch(queue, merge_doubtful<T>, {blocks, threads, 0}, problem, doubtful, warps, partials);
  });
}

}  // namespace rowcol
