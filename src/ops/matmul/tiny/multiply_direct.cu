// One small product by the definition: a thread sums one result in float64. Such a call is all launch, and
// this kernel's takes less of the host's time than cuBLAS's.

#include "core/visit.hpp"
#include "gpu/device/for_each.cuh"
#include "ops/matmul/tiny/scaling.hpp"
#include "ops/matmul/tiny/tiny.hpp"

namespace rowcol {
namespace {

/// An operand's rows if it is the left one, and else its columns.
template <class T>
struct DirectLines {
  DirectLines(const GemmOperand& operand, bool is_left)
      : data(static_cast<const T*>(operand.data)),
        across((operand.op == Op::none) == is_left ? operand.leading : 1),
        along((operand.op == Op::none) == is_left ? 1 : operand.leading),
        sign(operand.op == Op::adjoint ? -1 : 1) {}

  __device__ auto operator()(int line, int term) const {
    const T value = data[line * across + term * along];
    if constexpr (is_complex_v<T>) {
      return Complex<double>{value.re, sign * value.im};
    } else {
      return double{value};
    }
  }

  const T* data;
  int64_t across;
  int64_t along;
  RealOf<T> sign;
};

template <class T>
struct DirectProduct {
  __device__ void operator()(int64_t index) const {
    const int row = static_cast<int>(index) / n;
    const int column = static_cast<int>(index) % n;
    Complex<double> sum{0, 0};
    for (int term = 0; term < k; ++term) {
      const auto product = times(a(row, term), b(column, term));
      if constexpr (is_complex_v<T>) {
        sum = {sum.re + product.re, sum.im + product.im};
      } else {
        sum.re += product;
      }
    }
    T rounded;
    if constexpr (is_complex_v<T>) {
      rounded = {static_cast<RealOf<T>>(sum.re), static_cast<RealOf<T>>(sum.im)};
    } else {
      rounded = static_cast<T>(sum.re);
    }
    T& result = c[row * c_leading + column];
    result = scaling.reads_old() ? scaling(rounded, result) : scaling(rounded);
  }

  DirectLines<T> a;
  DirectLines<T> b;
  T* c;
  int64_t c_leading;
  int n;
  int k;
  Scaling<T> scaling;
};

template <class T>
void launch_direct(const gpu::Queue& queue, const Gemm& gemm) {
  const Scaling<T> scaling({gemm.alpha.real(), gemm.alpha.imag()}, {gemm.beta.real(), gemm.beta.imag()});
  const DirectProduct<T> product{{gemm.a, true}, {gemm.b, false},          static_cast<T*>(gemm.c),
                                 gemm.c_leading, static_cast<int>(gemm.n), static_cast<int>(gemm.k),
                                 scaling};
  gpu::launch_for_each(queue, gemm.m * gemm.n, product);
}

}  // namespace

void small_gemm_on_gpu(const gpu::Queue& queue, const Gemm& gemm) {
  visit_floating(gemm.dtype, [&]<class T>(Tag<T>) { launch_direct<T>(queue, gemm); });
}

}  // namespace rowcol
