#pragma once

// How the kernels read the float32 factors and write the result.

#include "core/numbers.hpp"
#include "gpu/kernel.cuh"
#include "ops/matmul/split/plan.hpp"

namespace rowcol::split {

inline constexpr int fetch_threads = 256;

/// One thread's part in reading `Depth` steps of depth of a panel, with neighbouring threads on neighbouring
/// addresses. Its elements are an even number of rows or of depth apart, so they share a sign and a stride.
template <int Depth>
class Fetch {
 public:
  static constexpr int count = panel_rows * Depth / fetch_threads;

  __device__ __forceinline__ Fetch(const Factor<float>& factor, int64_t matrix, int64_t panel,
                                   int64_t first_depth) {
    const int thread = gpu::thread_index();
    const bool along = factor.runs_along_depth();
    row_ = along ? thread / Depth : thread % panel_rows;
    depth_ = along ? thread % Depth : thread / panel_rows;
    row_step_ = along ? fetch_threads / Depth : 0;
    depth_step_ = along ? 0 : fetch_threads / panel_rows;
    const int64_t row = panel * panel_rows + row_;
    next_ = factor.data + matrix * factor.batch_stride + factor.offset(row, first_depth + depth_);
    stride_ = factor.offset(row_step_, depth_step_);
    sign_ = factor.sign(row_, depth_);
    rows_left_ = static_cast<int>(least<int64_t>(factor.rows - row, panel_rows));
  }

  /// Elements outside the matrix read as zero.
  __device__ __forceinline__ void load(float (&values)[count], int64_t depth_left) const {
    const int depth_room = static_cast<int>(least<int64_t>(depth_left, Depth)) - depth_;
    const int inside = rows_left_ <= 0 || depth_room <= 0 ? 0
                       : row_step_ == 0                   ? (depth_room + 1) / (fetch_threads / panel_rows)
                                                          : (rows_left_ - 1) / (fetch_threads / Depth) + 1;
    const float* address = next_;
    ROWCOL_UNROLL
    for (int i = 0; i < count; ++i, address += stride_)
      values[i] = i < inside ? gpu::load_constant(address) : 0;
  }

  /// Into a tile of rows that are `pitch` apart.
  template <class Real>
  __device__ __forceinline__ void store(const float (&values)[count], Real* tile, int pitch) const {
    ROWCOL_UNROLL
    for (int i = 0; i < count; ++i)
      tile[row_ * pitch + depth_ + i * (row_step_ * pitch + depth_step_)] = sign_ * values[i];
  }

  __device__ __forceinline__ void advance(const Factor<float>& factor) { next_ += factor.offset(0, Depth); }

 private:
  const float* next_;
  int64_t stride_;
  int row_;
  int depth_;
  int row_step_;
  int depth_step_;
  int rows_left_;
  float sign_;
};

/// Writes alpha * (first, second) + beta * old to an even column and the next, which for a complex product
/// are one element.
template <class Real>
__device__ __forceinline__ void write_pair(const RealProduct<float>& product, float* to, bool has_second,
                                           Real first, Real second) {
  const auto scaled = [&](Complex<float> factor, Real x, Real y) {
    // A real factor must not turn an infinity into NaN in the other part.
    if (factor.im == 0) return Complex<Real>{factor.re * x, factor.re * y};
    return Complex<Real>{factor.re * x - factor.im * y, factor.re * y + factor.im * x};
  };
  Complex<Real> result = scaled(product.alpha, first, second);
  if (product.adds_to_old()) {
    const Complex<Real> old = scaled(product.beta, to[0], has_second ? to[1] : 0);
    result = {result.re + old.re, result.im + old.im};
  }
  const Complex<float> pair{static_cast<float>(result.re), static_cast<float>(result.im)};
  if (has_second && misalignment(to, sizeof(pair)) == 0) return gpu::store_whole(to, pair);
  to[0] = pair.re;
  if (has_second) to[1] = pair.im;
}

}  // namespace rowcol::split
