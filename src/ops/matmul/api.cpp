#include "core/options.hpp"
#include "ops/call.hpp"
#include "ops/matmul/gemm.hpp"
#include "ops/matmul/shapes.hpp"

namespace rowcol {
namespace {

struct Factor {
  View view;
  bool conjugate;
};

DType product_type(const View& a, const View& b, const MatmulOptions& options) {
  if (is_integer(a.dtype) && is_integer(b.dtype)) {
    fail(ErrorKind::type, "both operands are integers ({} and {}); convert one to float32 or float64",
         name_of(a.dtype), name_of(b.dtype));
  }
  const DType dtype = promote(a.dtype, b.dtype);
  if (!is_complex(dtype) && (options.alpha.imag() != 0 || options.beta.imag() != 0)) {
    fail(ErrorKind::type, "alpha or beta is complex, but the product is {}; convert an operand",
         name_of(dtype));
  }
  return dtype;
}

/// Copies the factor only if BLAS cannot read it as it is.
GemmOperand prepare(Call& call, Factor& factor, DType dtype) {
  const bool conjugate = factor.conjugate && is_complex(factor.view.dtype);
  if (factor.view.dtype == dtype) {
    if (const auto operand = as_operand(factor.view, conjugate)) return *operand;
  }
  factor.view = call.packed(factor.view, dtype, conjugate);
  return {factor.view.data, Op::none, factor.view.shape[factor.view.rank() - 1]};
}

View swapped(const View& view) { return view.swap_axes(view.rank() - 2, view.rank() - 1); }

Gemm prepare_gemm(Call& call, const ProductShape& shape, const View& a, const View& b, MutableView c,
                  const MatmulOptions& options) {
  const int rows = c.rank() - 2;
  // BLAS libraries differ on products without terms, so those get one term, which is zero.
  const bool vanishes = shape.inner_size() == 0 || options.alpha == 0.0;
  Factor x{vanishes ? call.zeros({c.shape[rows], 1}, c.dtype) : shape.left(call.readable(a)),
           options.op_a == Op::adjoint};
  Factor y{vanishes ? call.zeros({1, c.shape[rows + 1]}, c.dtype) : shape.right(call.readable(b)),
           options.op_b == Op::adjoint};
  if (const auto layout = as_operand(c, false); layout && layout->op != Op::none) {
    c = c.swap_axes(rows, rows + 1);
    std::swap(x, y);
    x.view = swapped(x.view);
    y.view = swapped(y.view);
  }
  const GemmOperand x_operand = prepare(call, x, c.dtype);
  const GemmOperand y_operand = prepare(call, y, c.dtype);
  return describe_gemm(shape.broadcast(x.view), x_operand, shape.broadcast(y.view), y_operand, c,
                       vanishes ? 1 : options.alpha, options.beta);
}

Arithmetic arithmetic_of(const View& a, const View& b, const ProductShape& shape, DType dtype) {
  double results = 1;
  for (const int64_t extent : shape.result()) results *= static_cast<double>(extent);
  Arithmetic work;
  work.flops = (is_complex(dtype) ? 8 : 2) * results * static_cast<double>(shape.inner_size());
  work.double_precision = dtype == DType::float64 || dtype == DType::complex128;
  work.bytes = (static_cast<double>(a.size() + b.size()) + results) * static_cast<double>(size_of(dtype));
  if constexpr (gpu::is_built) work.gpu_path_exists = has_gpu_blas;
  return work;
}

}  // namespace

Op parse_op(std::string_view name) { return parse_choice<Op>("op", name, {"none", "transpose", "adjoint"}); }

Array matmul(const View& a, const View& b, const MatmulOptions& options) {
  return naming_errors("matmul", [&] {
    const MatmulOptions chosen = with_defaults(options);
    Call call("matmul", {{&a, "a"}, {&b, "b"}}, chosen);
    check_choice("op_a", chosen.op_a, Op::adjoint);
    check_choice("op_b", chosen.op_b, Op::adjoint);
    const ProductShape shape(a, chosen.op_a, b, chosen.op_b);
    const DType dtype = product_type(a, b, chosen);
    const bool adds_to_out = chosen.beta != 0.0;
    if (adds_to_out && !chosen.out) fail(ErrorKind::value, "beta is not 0, so it needs out to add to");

    call.choose_device(arithmetic_of(a, b, shape, dtype));
    const auto blas_can_write = [&](const MutableView& out) {
      return as_operand(shape.matrices(out), false).has_value();
    };
    const MutableView c =
        call.result({shape.result(), dtype, chosen.out, "out", blas_can_write, adds_to_out});
    if (c.size() > 0) {
      const Gemm gemm = prepare_gemm(call, shape, a, b, shape.matrices(c), chosen);
      call.run([&] {
        if constexpr (gpu::is_built) {
          if (call.gpu() != nullptr) return gemm_on_gpu(*call.gpu(), gemm);
        }
        return gemm_on_cpu(gemm);
      });
    }
    call.finish();
    return call.take_result();
  });
}

}  // namespace rowcol
