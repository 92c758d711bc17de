#include "ops/linalg/block/launch.hpp"
#include "ops/runtime/scratch.hpp"

namespace rowcol::linalg {
namespace {

bool suits_blocks(const Context& context, int64_t side) {
  return context.gpu() != nullptr && side > largest_small && side <= largest_in_blocks;
}

bool is_heavy(DType dtype, int64_t rows, int64_t columns) {
  return dtype == DType::complex128 && min(rows, columns) > 112;
}

/// The vendors spread one matrix over the card.
bool is_too_much_for_one_block(DType dtype, int64_t count, int64_t rows, int64_t columns) {
  return count == 1 && is_heavy(dtype, rows, columns);
}

template <class AnyProblem>
const char* name_if_launched(Context& context, [[maybe_unused]] const AnyProblem& problem, bool is_suited,
                             const char* algorithm) {
  bool is_launched = context.gpu() != nullptr && is_suited;
  if constexpr (gpu::is_built) is_launched = is_launched && block::launch(*context.gpu(), problem);
  return is_launched ? algorithm : nullptr;
}

}  // namespace

int block::strip_columns(int64_t matrices, int64_t columns, int element_bytes, int widest,
                         const gpu::DeviceProperties& properties) {
  // Narrower strips spread a few matrices over more of the card.
  int width = widest;
  while (width * element_bytes > gpu::vector_bytes &&
         matrices * ceil_div(columns, width / 2) <= int64_t{2} * properties.multiprocessors)
    width /= 2;
  return width;
}

const char* try_in_blocks(Context& context, const Problem& problem) {
  if (!suits_blocks(context, max(problem.rows, problem.n))) return nullptr;
  if (problem.given_pivots == nullptr &&
      is_too_much_for_one_block(problem.dtype, problem.a.count, problem.rows, problem.n))
    return nullptr;
  const char* const elimination = "elimination in shared memory";
  if constexpr (gpu::is_built) {
    gpu::Queue& queue = *context.gpu();
    if (problem.job != Job::solve) return block::launch_elimination(queue, problem) ? elimination : nullptr;
    if (problem.given_pivots != nullptr) {
      block::launch_substitution(queue, problem);
      return "substitution in shared memory";
    }
    const gpu::ScratchScope scope(&queue);
    Problem factoring = problem;
    factoring.job = Job::factor;
    factoring.values = queue.scratch(problem.a.count * problem.n * problem.n * size_of(problem.dtype));
    factoring.pivots =
        static_cast<int64_t*>(queue.scratch(problem.a.count * problem.n * size_of(DType::int64)));
    if (!block::launch_elimination(queue, factoring)) return nullptr;
    Problem factored = problem;
    factored.a.data = factoring.values;
    factored.given_pivots = factoring.pivots;
    block::launch_substitution(queue, factored);
  }
  return elimination;
}

const char* try_in_blocks(Context& context, const CholeskyProblem& problem) {
  return name_if_launched(context, problem, problem.n <= largest_triangle_in_blocks,
                          "Cholesky in a block's registers");
}

const char* try_in_blocks(Context& context, const TriangularSolveProblem& problem) {
  if (context.gpu() == nullptr) return nullptr;
  // The recursion's products win once many right-hand sides fill the card, and cuBLAS on one wide vector.
  const int64_t row_bytes = problem.results * problem.width * size_of(problem.dtype);
  const bool is_light =
      problem.width <= 16 || row_bytes <= int64_t{128} * context.gpu()->properties().multiprocessors;
  const bool is_wide_vector = problem.results * problem.width == 1 && problem.dtype != DType::float32;
  const int64_t largest = is_light && !is_wide_vector ? largest_triangle_in_blocks : largest_in_blocks;
  return name_if_launched(context, problem, problem.n <= largest, "substitution in shared memory");
}

const char* try_in_blocks(Context& context, const QrProblem& problem) {
  if (is_too_much_for_one_block(problem.dtype, problem.count, problem.rows, problem.columns)) return nullptr;
  return name_if_launched(context, problem, suits_blocks(context, max(problem.rows, problem.columns)),
                          "Householder QR in shared memory");
}

const char* try_in_blocks(Context& context, const SvdProblem& problem) {
  return name_if_launched(context, problem, suits_blocks(context, max(problem.rows, problem.columns)),
                          "bidiagonal QR in shared memory");
}

const char* try_in_blocks(Context& context, const EighProblem& problem) {
  // cuSOLVER finds these vectors faster, but it waits.
  if (problem.vectors != nullptr && is_heavy(problem.dtype, problem.n, problem.n) &&
      context.gpu() != nullptr && !context.gpu()->is_capturing())
    return nullptr;
  return name_if_launched(context, problem, suits_blocks(context, problem.n),
                          "tridiagonal QR in shared memory");
}

}  // namespace rowcol::linalg
