// Right-looking Cholesky factorisation in registers. The block's threads form a square, which tiles the
// triangle, and each keeps its one element of every tile. Only the current column passes through shared
// memory. An upper factor is the transpose of the transposed triangle's lower one.

#include "ops/linalg/block/root.cuh"
#include "ops/linalg/block/shared_matrix.cuh"

namespace rowcol::linalg::block {
namespace {

constexpr int most_tile_side = 16;
constexpr int usual_tiles = largest_in_blocks / most_tile_side;

template <class T, int Tiles>
struct CholeskyWork {
  /// A column's entries in one row of each tile. The last vector keeps the rows on different banks.
  struct alignas(gpu::vector_bytes) Entries {
    T values[Tiles + gpu::vector_length<T>];
  };

  Entries columns[2][most_tile_side];  ///< Two take turns, so that one barrier is enough for a step.
  RealOf<T> pivots[most_tile_side];
  RealOf<T> last_root;
};

/// A thread's elements. The matrix ends with the last tile, and zeros come before it.
template <class T, int Tiles>
class TiledTriangle {
 public:
  using Real = RealOf<T>;
  using Work = CholeskyWork<T, Tiles>;

  __device__ __forceinline__ TiledTriangle(const CholeskyProblem& problem, int side)
      : side_(side), padding_(Tiles * side - static_cast<int>(problem.n)) {
    // Neighbouring threads have neighbours in memory.
    const int slow = gpu::thread_index() / side;
    const int fast = gpu::thread_index() - slow * side;
    row_ = problem.is_upper ? fast : slow;
    column_ = problem.is_upper ? slow : fast;
    down_ = problem.is_upper ? 1 : static_cast<int>(problem.n);
    across_ = problem.is_upper ? static_cast<int>(problem.n) : 1;
  }

  __device__ __forceinline__ void load(const T* matrix) {
    ROWCOL_UNROLL
    for (int i = 0; i < Tiles; ++i) {
      const T* from = matrix + row_start(i);
      ROWCOL_UNROLL
      for (int j = 0; j <= i; ++j, from += side_ * across_) {
        const bool is_given = is_in_triangle(i, j) && j * side_ + column_ >= padding_;
        own_[i][j] = is_given ? gpu::load_once(from) : T{};
      }
    }
  }

  /// Returns whether all pivots are positive and finite.
  __device__ __forceinline__ bool factor(Work& work) {
    ROWCOL_UNROLL
    for (int tile = 0; tile < Tiles; ++tile) {
      if ((tile + 1) * side_ <= padding_) continue;
      // Each thread follows its column's pivot for itself, which saves a barrier for each step.
      if (row_ == column_) work.pivots[column_] = real_part(own_[tile][tile]);
      gpu::sync_block();
      Real pivot = work.pivots[column_];
      ROWCOL_KEEP_LOOP
      for (int k = max(padding_ - tile * side_, 0); k < side_; ++k) {
        auto& column = work.columns[k % 2];
        if (column_ == k) finish_column(tile, pivot, column[row_].values);
        gpu::sync_block();
        subtract_column(tile, column[row_], column[column_], pivot);
      }
    }
    // The root of any other pivot is NaN, which spreads to all later ones.
    if (gpu::thread_index() == side_ * side_ - 1) work.last_root = real_part(own_[Tiles - 1][Tiles - 1]);
    gpu::sync_block();
    return work.last_root > 0;
  }

  __device__ __forceinline__ void store(T* matrix, bool has_failed) const {
    const T blank = has_failed ? not_a_number<T>() : T{};
    ROWCOL_UNROLL
    for (int i = 0; i < Tiles; ++i) {
      T* to = matrix + row_start(i);
      ROWCOL_UNROLL
      for (int j = 0; j < Tiles; ++j, to += side_ * across_) {
        T value = blank;
        if (is_in_triangle(i, j) && !has_failed) value = own_[i][j];
        if (i * side_ + row_ >= padding_ && j * side_ + column_ >= padding_) gpu::store_whole(to, value);
      }
    }
  }

 private:
  __device__ __forceinline__ bool is_in_triangle(int i, int j) const {
    return i > j || (i == j && row_ >= column_);
  }
  __device__ __forceinline__ int row_start(int i) const {
    return (i * side_ + row_ - padding_) * down_ + (column_ - padding_) * across_;
  }

  /// The others see zeros from the diagonal up, so they leave the finished columns as they are.
  __device__ __forceinline__ void finish_column(int tile, Real pivot, T* shared) {
    const Root<Real> root(pivot);
    const T first = root.into(own_[tile][tile]);
    shared[tile] = row_ > column_ ? T(first) : T{};
    own_[tile][tile] = row_ > column_ ? T(first) : from_real<T>(root.value());
    ROWCOL_UNROLL
    for (int i = tile + 1; i < Tiles; ++i) shared[i] = own_[i][tile] = root.into(own_[i][tile]);
  }

  __device__ __forceinline__ void subtract_column(int tile, const typename Work::Entries& left,
                                                  const typename Work::Entries& right, Real& pivot) {
    const T beside = right.values[tile];
    pivot = real_part(minus_product<true>(from_real<T>(pivot), beside, conjugated(beside)));
    ROWCOL_UNROLL
    for (int j = tile; j < Tiles; ++j) {
      const T factor = conjugated(right.values[j]);
      ROWCOL_UNROLL
      for (int i = j; i < Tiles; ++i) own_[i][j] = minus_product<true>(own_[i][j], left.values[i], factor);
    }
  }

  int side_;
  int padding_;
  int row_;
  int column_;
  int down_;
  int across_;
  T own_[Tiles][Tiles];
};

/// What is not finite always reaches a pivot, so only a failure has to look for it.
template <class T>
__device__ __forceinline__ void report_failure(const CholeskyProblem& problem, const T* given, int threads) {
  const int n = static_cast<int>(problem.n);
  bool is_finite = true;
  move_elements<1>(
      threads, n, n,
      [&](int i, int j) {
        return (problem.is_upper ? i <= j : i >= j) ? gpu::load_once(given + (i * n + j)) : T{};
      },
      [&](int i, int j, T element) {
        if (largest_exponent(i == j ? from_real<T>(real_part(element)) : element) > top_exponent<RealOf<T>>)
          is_finite = false;
      });
  if (!is_finite || gpu::thread_index() == 0)
    problem.failures.report(gpu::block_index(),
                            is_finite ? Failure::not_positive_definite : Failure::not_finite);
}

template <class T, int Tiles>
[[maybe_unused]] constexpr int least_cholesky_blocks = Tiles > usual_tiles ? 1 : gpu::vector_length<T>;

template <class T, int Tiles>
__global__ void __launch_bounds__(most_tile_side* most_tile_side, least_cholesky_blocks<T, Tiles>)
    factor_cholesky(const __grid_constant__ CholeskyProblem problem, int side) {
  auto& work = shared_work<CholeskyWork<T, Tiles>>();
  const int64_t start = gpu::block_index() * problem.n * problem.n;
  const T* const given = static_cast<const T*>(problem.a) + start;
  TiledTriangle<T, Tiles> triangle(problem, side);
  triangle.load(given);
  const bool has_failed = !triangle.factor(work);
  triangle.store(static_cast<T*>(problem.factor) + start, has_failed);
  if (has_failed) report_failure(problem, given, side * side);
}

template <class T, int Tiles>
bool launch_cholesky(gpu::Queue& queue, const CholeskyProblem& problem) {
  if (problem.n > Tiles * most_tile_side) return false;
  const int side = 2 * problem.n > Tiles * most_tile_side ? most_tile_side : most_tile_side / 2;
  gpu::launch(queue, factor_cholesky<T, Tiles>, {problem.count, side * side, sizeof(CholeskyWork<T, Tiles>)},
              problem, side);
  return true;
}

}  // namespace

bool launch(gpu::Queue& queue, const CholeskyProblem& problem) {
  // Only the narrowest type leaves registers for more tiles.
  if (problem.dtype == DType::float32 && problem.n > largest_in_blocks)
    return launch_cholesky<float, 2 * usual_tiles>(queue, problem);
  return launch_for(problem.dtype,
                    [&]<class T>(Tag<T>) { return launch_cholesky<T, usual_tiles>(queue, problem); });
}

}  // namespace rowcol::linalg::block
