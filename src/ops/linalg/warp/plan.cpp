#include "ops/linalg/warp/plan.hpp"

#include "ops/linalg/warp/warp.hpp"
#include "ops/runtime/context.hpp"

namespace rowcol::linalg {
namespace warp {
namespace {

constexpr int piece_bytes = gpu::warp_size * gpu::vector_bytes;
constexpr int most_pieces = 8;

/// Warps work alone, and share a block only because a multiprocessor holds few blocks.
int warps_for(int64_t bytes) { return bytes <= (4 << 10) ? 4 : bytes <= (8 << 10) ? 2 : 1; }

/// For lines of `length` elements, and lists of `entries` entries of `entry_bytes` in all.
Tiling plan_tiling(DType dtype, int64_t count, int64_t lines, int64_t length, int64_t entries,
                   int64_t entry_bytes) {
  const int64_t line_bytes = max<int64_t>(length, lines_at_once) * size_of(dtype);
  const auto pieces = static_cast<int>(power_of_two_above(ceil_div(line_bytes, piece_bytes)));
  const auto lanes = static_cast<int>(power_of_two_above(ceil_div(line_bytes, pieces * gpu::vector_bytes)));
  const int matrices = gpu::warp_size / lanes;
  const auto list_entries = static_cast<int>(entries | 1);  // So that the groups use different banks.
  const auto bytes = static_cast<int>(lines * vectors_in_line(pieces) * gpu::vector_bytes +
                                      round_up(matrices * list_entries * entry_bytes, gpu::vector_bytes));
  return {count, pieces, lanes, matrices, static_cast<int>(lines), list_entries, bytes, warps_for(bytes)};
}

/// With the lists of a `Spectrum` of `n` values: the band, and room for its copy or `sets` sets of factors.
Tiling plan_spectrum(DType dtype, int64_t count, int64_t lines, int64_t length, int64_t n, int sets) {
  const int64_t pair_bytes = (is_complex(dtype) ? 1 : 2) * size_of(dtype);
  return plan_tiling(dtype, count, lines, length, padded(n) + 1,
                     pair_bytes + max<int64_t>(pair_bytes, sets * size_of(dtype)));
}

bool takes(const Context& context, int64_t side) { return context.gpu() != nullptr && side <= largest_small; }

bool is_tiny(const Context& context, int64_t rows, int64_t columns) {
  return context.gpu() != nullptr && rows == columns && rows >= 2 && rows <= 4;
}

bool fits(const Context& context, const Tiling& tiling) {
  return tiling.grid().shared_bytes <= context.gpu()->properties().shared_bytes();
}

Substitution plan_substitution(const TriangularSolveProblem& problem) {
  constexpr int64_t triangles_bytes = 17 << 10;
  const int64_t element = size_of(problem.dtype);
  const int64_t area = problem.n * problem.n;
  const int64_t strips = ceil_div(problem.width, gpu::warp_size);
  const int64_t columns = ceil_div(problem.width, strips);
  const int64_t results = min(gpu::warp_size / columns, triangles_bytes / ((area | 1) * element));
  const int64_t elements = (area | 1) + problem.n * columns;
  const int64_t bytes = round_up(results * (elements * element + int64_t{sizeof(void*)}), gpu::vector_bytes);
  return {static_cast<int>(results), SmallDivisor(area), SmallDivisor(columns), strips,
          static_cast<int>(bytes),   warps_for(bytes)};
}

}  // namespace
}  // namespace warp

const char* try_in_warps(Context& context, const CholeskyProblem& problem) {
  if (!warp::takes(context, problem.n)) return nullptr;
  if constexpr (gpu::is_built) warp::launch_cholesky(*context.gpu(), problem);
  return "Cholesky in registers";
}

const char* try_in_warps(Context& context, const TriangularSolveProblem& problem) {
  if (!warp::takes(context, problem.n)) return nullptr;
  // A lane takes a right-hand side, so few of them beside a large triangle leave most lanes idle.
  if (problem.width <= gpu::warp_size / 2 && problem.n * problem.n * size_of(problem.dtype) > 4096)
    return nullptr;
  [[maybe_unused]] const warp::Substitution plan = warp::plan_substitution(problem);
  if constexpr (gpu::is_built) warp::launch_substitution(*context.gpu(), problem, plan);
  return "substitution in warps";
}

const char* try_in_warps(Context& context, const QrProblem& problem) {
  if (warp::is_tiny(context, problem.rows, problem.columns)) {
    if constexpr (gpu::is_built) warp::launch_tiny(*context.gpu(), problem);
    return "Householder reflections in registers";
  }
  const int64_t element = size_of(problem.dtype);
  if (!warp::takes(context, problem.columns) ||
      problem.rows * element > warp::most_pieces * warp::piece_bytes)
    return nullptr;
  const int64_t lines = warp::padded(max(problem.columns, problem.q == nullptr ? 0 : problem.inner));
  const warp::Tiling tiling =
      warp::plan_tiling(problem.dtype, problem.count, lines, problem.rows, problem.columns, element);
  if (!warp::fits(context, tiling)) return nullptr;
  if constexpr (gpu::is_built) warp::launch_qr(*context.gpu(), problem, tiling);
  return "Householder reflections in warps";
}

const char* try_in_warps(Context& context, const SvdProblem& problem) {
  if (warp::is_tiny(context, problem.rows, problem.columns)) {
    if constexpr (gpu::is_built) warp::launch_tiny(*context.gpu(), problem);
    return "one-sided Jacobi in registers";
  }
  const int64_t lesser = min(problem.rows, problem.columns);
  const int64_t greater = max(problem.rows, problem.columns);
  if (!warp::takes(context, lesser) || greater * size_of(problem.dtype) > warp::piece_bytes) return nullptr;
  const int64_t lines =
      warp::padded(lesser) + (problem.u == nullptr ? 1 : warp::padded(problem.is_full ? greater : lesser));
  const warp::Tiling tiling = warp::plan_spectrum(problem.dtype, problem.count, lines, greater, lesser, 2);
  if (!warp::fits(context, tiling)) return nullptr;
  if constexpr (gpu::is_built) warp::launch_svd(*context.gpu(), problem, tiling);
  return "bidiagonal QR in warps";
}

const char* try_in_warps(Context& context, const EighProblem& problem) {
  if (warp::is_tiny(context, problem.n, problem.n)) {
    if constexpr (gpu::is_built) warp::launch_tiny(*context.gpu(), problem);
    return "Jacobi in registers";
  }
  if (!warp::takes(context, problem.n)) return nullptr;
  [[maybe_unused]] const warp::Tiling tiling =
      warp::plan_spectrum(problem.dtype, problem.count, warp::padded(problem.n) + 1, problem.n, problem.n, 1);
  if constexpr (gpu::is_built) warp::launch_eigh(*context.gpu(), problem, tiling);
  return "tridiagonal QR in warps";
}

}  // namespace rowcol::linalg
