#include "ops/matmul/gemm.hpp"

namespace rowcol {
namespace {

/// The leading dimension, if the elements are neighbours along `along` and the rows do not overlap.
std::optional<int64_t> leading_dimension(const View& view, int across, int along) {
  const int64_t element = size_of(view.dtype);
  const int64_t length = view.shape[along];
  if (length > 1 && view.strides[along] != element) return std::nullopt;
  if (view.shape[across] == 1) return length;
  if (view.strides[across] < length * element) return std::nullopt;
  return view.strides[across] / element;
}

/// A stack of matrices times one matrix is one taller product, which BLAS does far better.
void fold_batch_into_rows(Gemm& gemm) {
  if (gemm.batch.count == 0 || gemm.a.op != Op::none) return;
  const auto [size, strides] = gemm.batch[gemm.batch.count - 1];
  const int64_t element = size_of(gemm.dtype);
  const int64_t a_leading = gemm.m == 1 ? strides[1] / element : gemm.a.leading;
  const int64_t c_leading = gemm.m == 1 ? strides[0] / element : gemm.c_leading;
  if (a_leading < gemm.k || c_leading < gemm.n) return;
  if (strides != std::array<int64_t, 3>{gemm.m * c_leading * element, gemm.m * a_leading * element, 0})
    return;
  gemm.m *= size;
  gemm.a.leading = a_leading;
  gemm.c_leading = c_leading;
  gemm.batch.take(gemm.batch.count - 1);
}

}  // namespace

std::optional<GemmOperand> as_operand(const View& view, bool conjugate) {
  const int rows = view.rank() - 2;
  for (int axis = 0; axis < rows; ++axis) {
    if (view.shape[axis] > 1 && view.strides[axis] < 0) return std::nullopt;
  }
  // BLAS conjugates only what it transposes.
  if (const auto leading = leading_dimension(view, rows, rows + 1); leading && !conjugate) {
    return GemmOperand{view.data, Op::none, *leading};
  }
  if (const auto leading = leading_dimension(view, rows + 1, rows)) {
    return GemmOperand{view.data, conjugate ? Op::adjoint : Op::transpose, *leading};
  }
  return std::nullopt;
}

Gemm describe_gemm(const View& a, const GemmOperand& a_operand, const View& b, const GemmOperand& b_operand,
                   const MutableView& c, std::complex<double> alpha, std::complex<double> beta) {
  const int rows = c.rank() - 2;
  Gemm gemm{c.dtype,
            c.shape[rows],
            c.shape[rows + 1],
            a.shape[rows + 1],
            alpha,
            beta,
            a_operand,
            b_operand,
            c.data,
            leading_dimension(c, rows, rows + 1).value_or(0),
            {}};
  for (int axis = 0; axis < rows; ++axis) {
    gemm.batch.add(c.shape[axis], {c.strides[axis], a.strides[axis], b.strides[axis]});
  }
  gemm.batch.simplify();
  fold_batch_into_rows(gemm);
  return gemm;
}

}  // namespace rowcol
