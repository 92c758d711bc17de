#include "ops/matmul/tiny/plan.hpp"

#include <bit>

namespace rowcol {
namespace {

// Twice as large a block is no faster on an H200, and half is slower.
constexpr int tiny_threads = 128;
constexpr int most_staged_bytes = 24 << 10;

/// The side that reads shared memory least.
int tiny_tile_side(const Gemm& gemm) {
  const auto reads = [&](int side) { return ceil_div(gemm.m, side) * ceil_div(gemm.n, side) * side; };
  if (gemm.n == 1 && gemm.m >= 8) return 1;  // A square tile would repeat the one column.
  int best = largest_tiny_tile;
  for (int side = best - 1; side > 0; --side) {
    if (reads(side) < reads(best)) best = side;
  }
  return best;
}

/// `which` counts c, a and b.
TinyStack tiny_stack(const Gemm& gemm, std::size_t which, const GemmOperand& operand, int64_t rows,
                     int64_t columns) {
  if (operand.op != Op::none) std::swap(rows, columns);
  const auto element = static_cast<int>(size_of(gemm.dtype));
  const int row_bytes = static_cast<int>(columns) * element;
  const int bytes = static_cast<int>(rows) * row_bytes;
  TinyStack stack{static_cast<const char*>(operand.data), operand.leading * element};
  stack.columns = SmallDivisor(columns);
  stack.area = SmallDivisor(rows * columns);
  stack.stride = gemm.batch.count == 0 ? 0 : gemm.batch[gemm.batch.count - 1].strides[which];
  stack.is_one_run =
      (rows == 1 || operand.leading == columns) && misalignment(operand.data, gpu::vector_bytes) == 0;
  bool is_shared = which != 0;
  int64_t gapless_stride = bytes;
  for (int level = gemm.batch.count - 1; level >= 0; gapless_stride *= gemm.batch[level--].size) {
    stack.is_one_run = stack.is_one_run && gemm.batch[level].strides[which] == gapless_stride;
    is_shared = is_shared && gemm.batch[level].strides[which] == 0;
  }

  // An odd number of the units that move lies between two matrices, and between two long rows.
  const int unit = stack.is_one_run ? gpu::vector_bytes : element;
  stack.row_gap = row_bytes % 64 == 0 ? gpu::vector_bytes : 0;
  stack.row_pitch = row_bytes + stack.row_gap;
  const int padded_bytes = static_cast<int>(rows) * stack.row_pitch;
  stack.matrix_gap = padded_bytes % (2 * unit) == 0 ? unit : 0;
  stack.pitch = is_shared ? 0 : padded_bytes + stack.matrix_gap;
  return stack;
}

int staged_bytes(const TinyStack& stack, int products) {
  const int one = stack.area.value / stack.columns.value * stack.row_pitch;
  return static_cast<int>(round_up(max(one, products * stack.pitch), gpu::vector_bytes));
}

}  // namespace

TinyPlan plan_tiny_gemm(const Gemm& gemm) {
  const auto element = static_cast<int>(size_of(gemm.dtype));
  TinyPlan plan{{tiny_stack(gemm, 0, {gemm.c, Op::none, gemm.c_leading}, gemm.m, gemm.n),
                 tiny_stack(gemm, 1, gemm.a, gemm.m, gemm.k), tiny_stack(gemm, 2, gemm.b, gemm.k, gemm.n)}};
  auto& [c, a, b] = plan.stacks;
  const auto steps = [&](const TinyStack& stack, Op op, bool rows_are_lines) {
    return TinySteps{rows_are_lines ? stack.row_pitch : element, rows_are_lines ? element : stack.row_pitch,
                     op == Op::adjoint};
  };
  plan.a_steps = steps(a, gemm.a.op, gemm.a.op == Op::none);
  plan.b_steps = steps(b, gemm.b.op, gemm.b.op != Op::none);
  plan.m = static_cast<int>(gemm.m);
  plan.n = static_cast<int>(gemm.n);
  plan.k = static_cast<int>(gemm.k);
  plan.alpha = {gemm.alpha.real(), gemm.alpha.imag()};
  plan.beta = {gemm.beta.real(), gemm.beta.imag()};
  plan.batch = gemm.batch;
  plan.count = gemm.batch.turns();
  plan.lists_offsets = gemm.batch.count > 1;

  const auto row_bytes = static_cast<unsigned>(plan.k * element);
  if (plan.n == 1 && !is_complex(gemm.dtype) && gemm.a.op == Op::none && std::has_single_bit(row_bytes) &&
      row_bytes >= gpu::vector_bytes && a.is_one_run && c.is_one_run && b.is_one_run) {
    plan.row_lanes = static_cast<int>(row_bytes / gpu::vector_bytes);
    plan.products = tiny_threads * unstaged_vectors / (plan.m * plan.row_lanes);
    plan.grid = {ceil_div(plan.count, plan.products), tiny_threads, 0};
    return plan;
  }

  plan.tile_side = tiny_tile_side(gemm);
  plan.down = static_cast<int>(ceil_div(gemm.m, plan.tile_side));
  plan.across = SmallDivisor(ceil_div(gemm.n, plan.tile_side));
  plan.tiles = SmallDivisor(int64_t{plan.down} * plan.across.value);
  // In multiples of this, each block's part of a run starts at a vector's boundary.
  const int step = gpu::vector_bytes / element;
  const int most = min(tiny_threads / plan.tiles.value, most_staged_bytes / max(a.pitch + b.pitch, c.pitch));
  plan.products = max(step, most / step * step);

  const int64_t list_bytes = plan.lists_offsets ? plan.products * sizeof(gemm.batch[0].strides) : 0;
  c.start = a.start = static_cast<int>(round_up(list_bytes, gpu::vector_bytes));
  b.start = a.start + staged_bytes(a, plan.products);
  plan.grid = {ceil_div(plan.count, plan.products),
               static_cast<int>(round_up(int64_t{plan.products} * plan.tiles.value, gpu::warp_size)),
               max(c.start + staged_bytes(c, plan.products), b.start + staged_bytes(b, plan.products))};
  return plan;
}

}  // namespace rowcol
