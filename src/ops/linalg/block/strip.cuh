#pragma once

// Blocked substitution. A strip of columns stays in shared memory, and the triangle streams past it in
// panels. A thread for each column solves a panel's diagonal block, and a thread for each row applies the
// rest.

#include "ops/linalg/block/panel.cuh"

namespace rowcol::linalg::block {

/// One triangular system, as seen after any transposition. An upper one is read backwards, which makes it
/// lower.
struct Triangle {
  bool is_upper;
  bool transposes;
  bool conjugates;
  bool has_unit_diagonal;
};

template <class T>
inline constexpr int strip_width = 256 / sizeof(T);

template <class T>
struct SubstitutionWork {
  int64_t b_offsets[strip_width<T>];
  int64_t x_offsets[strip_width<T>];
  int partials[largest_triangle_in_blocks / gpu::warp_size];
  uint8_t sources[largest_triangle_in_blocks];
  uint8_t swaps[largest_in_blocks];
};

/// Each row of the shared matrix starts with its part of two panels: one arrives while the other is used.
template <class T>
class Strip {
 public:
  static constexpr int width = panel_width<T>;
  static constexpr int margin = 2 * width;

  __device__ Strip(const Layout& layout, SubstitutionWork<T>& work, const T* factors, int n, int columns)
      : rows_(layout, work), factors_(factors), n_(n), columns_(columns) {}

  __device__ __forceinline__ T* operator[](int row) const { return rows_[row] + margin; }

  /// Returns whether this thread has seen a zero on the diagonal.
  __device__ __forceinline__ bool solve(const Triangle& triangle) const {
    const int row = gpu::thread_index();
    const auto x_row = [&](int i) { return (*this)[triangle.is_upper ? n_ - 1 - i : i]; };
    bool has_zero = false;
    start_fetch(triangle, 0);
    for (int k = 0; k < n_; k += width) {
      gpu::finish_copies_to_shared();
      start_fetch(triangle, k + width);
      const auto entry = [&](int i) -> T& { return x_row(i)[row]; };
      if (row < columns_) {
        has_zero |= triangle.has_unit_diagonal ? solve_diagonal_block<false>(triangle, k, entry)
                                               : solve_diagonal_block<true>(triangle, k, entry);
      }
      gpu::sync_block();
      if (row < k + width || row >= n_) continue;
      const PanelRow<T> multipliers = as_used(triangle, panel_row(k, row));
      auto* const own = reinterpret_cast<Vector<T>*>(x_row(row));
      transform<update_batch<T>>(
          0, vectors_for<T>(columns_), [&](int i) -> Vector<T>& { return own[i]; },
          [&](const Vector<T>& part, int i) {
            return minus_combination(part, i, multipliers, [&](int j) { return x_row(k + j); });
          });
    }
    return has_zero;
  }

 private:
  /// Of the panel that starts at column `k`.
  __device__ __forceinline__ PanelRow<T>& panel_row(int k, int row) const {
    return *reinterpret_cast<PanelRow<T>*>(rows_[row] + (k & width));
  }

  static __device__ __forceinline__ PanelRow<T> as_used(const Triangle& triangle, PanelRow<T> row) {
    ROWCOL_UNROLL
    for (T& element : row.values) element = conjugated(element, triangle.conjugates);
    return row;
  }

  /// Neighbouring threads take neighbouring columns, which fills whole sectors in either order of the
  /// factors.
  __device__ __forceinline__ void start_fetch(const Triangle& triangle, int k) const {
    const int sign = triangle.is_upper ? -1 : 1;
    const int down = triangle.transposes ? sign : sign * n_;
    const int across = triangle.transposes ? sign * n_ : sign;
    const int j = gpu::thread_index() % width;
    const int first = (triangle.is_upper ? n_ * n_ - 1 : 0) + (k + j) * across;
    ROWCOL_KEEP_LOOP
    for (int i = k + gpu::thread_index() / width; i < n_; i += rows_.threads() / width) {
      if (i >= k + j)
        gpu::start_copy_to_shared<sizeof(T)>(&panel_row(k, i).values[j], factors_ + (first + i * down));
    }
  }

  /// It has no branches, so that the work on the divisors overlaps.
  template <bool Divides, class Entry>
  __device__ __forceinline__ bool solve_diagonal_block(const Triangle& triangle, int k,
                                                       const Entry& entry) const {
    bool has_zero = false;
    T known[width];
    ROWCOL_UNROLL
    for (int j = 0; j < width; ++j) {
      const int i = min(k + j, n_ - 1);
      const PanelRow<T> row = as_used(triangle, panel_row(k, i));
      known[j] = entry(i);
      ROWCOL_UNROLL
      for (int c = 0; c < j; ++c) known[j] = minus_product<true>(known[j], row.values[c], known[c]);
      if constexpr (Divides) {
        has_zero |= k + j < n_ && is_zero(row.values[j]);
        known[j] = Divisor<T>(row.values[j]).into_any(known[j]);
      }
    }
    ROWCOL_UNROLL
    for (int j = 0; j < width; ++j) {
      if (k + j < n_) entry(k + j) = known[j];
    }
    return has_zero;
  }

  SharedMatrix<T, Storage::whole> rows_;
  const T* factors_;
  int n_;
  int columns_;
};

}  // namespace rowcol::linalg::block
