#pragma once

#include "ops/spectral/gpu/plan.hpp"
#include "ops/spectral/unmix/active_set.hpp"

namespace rowcol::spectral {

/// Turns a frame's products with Q into its pixels' abundances.
struct Abundances {
  Basis basis;
  Frame frame;
  const double* planes;
  void* result;  ///< For the whole cube.
  bool is_double;
  bool is_scaled;  ///< If they are divided by their sum, unless that is zero.

  ROWCOL_HOST_DEVICE int64_t words() const {
    return basis.is_bounded ? solver_words(basis.count()) : basis.count();
  }

  template <bool IsCrowded = false, int Stride>
  ROWCOL_HOST_DEVICE void solve(int64_t index, Words<Stride> own) const {
    const int64_t count = basis.count();
    bool is_kept = frame.keeps(index);
    for (int64_t j = 0; j < count; ++j) is_kept &= is_finite(own[j] = planes[j * frame.count + index]);
    if (is_kept) basis.is_bounded ? ActiveSet<Stride, IsCrowded>(basis, own).solve() : basis.substitute(own);

    if (is_kept && is_scaled) {
      double sum = 0;
      for (int64_t j = 0; j < count; ++j) sum += own[j];
      for (int64_t j = 0; j < count && sum > 0; ++j) own[j] /= sum;
    }
    const int64_t first = first_result(index);
    for (int64_t j = 0; j < count; ++j)
      store_real(result, is_double, first + j, is_kept ? own[j] : not_a_number());
  }

  ROWCOL_HOST_DEVICE int64_t first_result(int64_t index) const {
    return frame.cube.position_of(frame.first + index) * basis.count();
  }
};

/// `room` holds the plan's global words. If it has both kernels, `is_left` has a byte for each pixel.
void solve_on_gpu(const gpu::Queue& queue, const Abundances& abundances, const SolverPlan& plan, double* room,
                  uint8_t* is_left);

}  // namespace rowcol::spectral
