// Constrained least squares: one block finds the QR factors of the spectra, and then a thread or a warp
// solves each pixel by the active-set method.

#include "ops/spectral/gpu/warp_set.cuh"
#include "ops/spectral/unmix/abundances.hpp"

namespace rowcol::spectral {
namespace {

constexpr int basis_threads = 256;

struct WholeBlock {
  template <class Work>
  __device__ void operator()(int64_t count, const Work& work) const {
    for (int64_t index = gpu::thread_index(); index < count; index += basis_threads) work(index);
    gpu::sync_block();
  }
};

__global__ void __launch_bounds__(basis_threads) prepare_basis(const __grid_constant__ Basis basis) {
  basis.prepare(WholeBlock{});
}

/// A block is one warp, and a thread solves one pixel after another: all, or those in `is_left`.
template <bool UsesShared>
__global__ void solve_pixels(const __grid_constant__ Abundances abundances, int64_t blocks, double* room,
                             const uint8_t* is_left) {
  const int64_t first = int64_t{gpu::block_index()} * gpu::warp_size;
  double* const words =
      UsesShared ? reinterpret_cast<double*>(gpu::shared_memory()) : room + first * abundances.words();
  for (int64_t index = first + gpu::thread_index(); index < abundances.frame.count;
       index += blocks * gpu::warp_size) {
    if (is_left == nullptr || is_left[index] != 0)
      abundances.solve<!UsesShared>(index, Words<gpu::warp_size>{words + gpu::thread_index()});
  }
}

/// False if the pixel is left out.
__device__ __forceinline__ bool read_products(const Abundances& abundances, int64_t index, double* products) {
  bool is_kept = abundances.frame.keeps(index);
  gpu::sync_warp();
  ROWCOL_KEEP_LOOP
  for (int j = gpu::lane_index(); j < static_cast<int>(abundances.basis.count()); j += gpu::warp_size)
    is_kept &=
        is_finite(products[j] = gpu::load_once(abundances.planes + j * abundances.frame.count + index));
  gpu::sync_warp();
  return gpu::lanes_where(!is_kept) == 0;
}

/// False if the pixel needs more lanes than there are.
__device__ __forceinline__ bool solve_in_warp(const Abundances& abundances, int64_t index, char* room,
                                              bool is_second_try) {
  const int count = static_cast<int>(abundances.basis.count());
  WarpSet set(abundances.basis, room);
  const bool is_kept = read_products(abundances, index, set.products());
  if (is_kept && !set.solve(is_second_try)) return false;

  double sum = 0;
  if (is_kept && (abundances.is_scaled || abundances.basis.is_affine)) {
    ROWCOL_KEEP_LOOP
    for (int j = gpu::lane_index(); j < count; j += gpu::warp_size) sum += set.abundances()[j];
    sum = sum_of_lanes(sum);
  }
  const int64_t first = abundances.first_result(index);
  ROWCOL_KEEP_LOOP
  for (int j = gpu::lane_index(); j < count; j += gpu::warp_size) {
    double abundance = is_kept ? set.abundances()[j] : not_a_number();
    if (abundance > 0 && sum > 0) abundance /= sum;
    store_real(abundances.result, abundances.is_double, first + j, abundance);
  }
  return true;
}

__global__ void __launch_bounds__(solver_warps* gpu::warp_size, 16)
    solve_pixels_in_warps(const __grid_constant__ Abundances abundances, uint8_t* is_left) {
  const int warp = gpu::thread_index() / gpu::warp_size;
  char* const room =
      gpu::shared_memory() + warp * warp_solver_bytes(static_cast<int>(abundances.basis.count()));
  const int64_t first = (int64_t{gpu::block_index()} * solver_warps + warp) * pixels_of_warp;
  bool is_second_try = false;
  ROWCOL_KEEP_LOOP
  for (int64_t index = first; index < min(first + pixels_of_warp, abundances.frame.count);) {
    const bool is_solved = solve_in_warp(abundances, index, room, is_second_try);
    is_second_try = !is_solved && !is_second_try && abundances.basis.has_dual();
    if (is_second_try) continue;
    if (is_left != nullptr && gpu::lane_index() == 0) is_left[index] = is_solved ? 0 : 1;
    ++index;
  }
}

}  // namespace

void prepare_on_gpu(const gpu::Queue& queue, const Basis& basis) {
  gpu::launch(queue, prepare_basis, {1, basis_threads}, basis);
}

void solve_on_gpu(const gpu::Queue& queue, const Abundances& abundances, const SolverPlan& plan, double* room,
                  uint8_t* is_left) {
  if (plan.by_warps.blocks > 0) gpu::launch(queue, solve_pixels_in_warps, plan.by_warps, abundances, is_left);
  if (const gpu::Grid grid = plan.by_threads; grid.blocks > 0) {
    gpu::launch(queue, grid.shared_bytes > 0 ? solve_pixels<true> : solve_pixels<false>, grid, abundances,
                grid.blocks, room, is_left);
  }
}

}  // namespace rowcol::spectral
