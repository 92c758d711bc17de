// The recursions for large matrices start at these sizes on the emulator's small card. On a real one only
// the batches take them, and tests/python/test_large_decompositions.py has the rest.

#include "support/decomposition_checks.hpp"

namespace rowcol::test {
namespace {

using Recursions = NeedsGpu;

TEST_F(Recursions, Cholesky) {
  EXPECT_TRUE(cholesky_is_right({4, 261, 261, DType::float32, Target::gpu}, false));
  EXPECT_TRUE(cholesky_is_right({hard_count, 135, 135, DType::complex64, Target::gpu}, true));
  EXPECT_TRUE(cholesky_is_right({1, 257, 257, DType::complex64, Target::gpu}, false));
  EXPECT_TRUE(cholesky_is_right({1, 290, 290, DType::complex64, Target::gpu}, true));
}

TEST_F(Recursions, CholeskyNamesItsFailure) {
  constexpr int64_t n = 260;
  const auto factor_with = [&](int64_t row, int64_t column, Number entry) {
    const Array a = make_array({n, n}, DType::float32, [&](int64_t i) {
      return i == row * n + column ? entry : Number(i / n == i % n);
    });
    cholesky(a, {.device = "gpu"});
  };
  EXPECT_TRUE(fails(ErrorKind::linalg, "positive definite", [&] { factor_with(3, 3, -1); }));
  EXPECT_TRUE(fails(ErrorKind::linalg, "positive definite", [&] { factor_with(n - 1, n - 1, 0); }));
  EXPECT_TRUE(fails(ErrorKind::linalg, "NaN", [&] { factor_with(200, 7, nan); }));
  EXPECT_NO_THROW(factor_with(7, 200, nan));
}

TEST_F(Recursions, EveryTriangularForm) {
  for (int form = 0; form < 6; ++form) {
    const Trial system{form == 0 ? 5 : 1, 257 + 5 * form, form == 1 ? 70 : 17,
                       form % 3 == 0 ? DType::float32 : DType::complex64, Target::gpu};
    EXPECT_TRUE(solve_triangular_is_right(
        system, {.lower = form % 2 == 0, .op = static_cast<Op>(form % 3), .unit_diagonal = form > 3}))
        << form;
  }
  EXPECT_TRUE(cho_solve_is_right({2, 257, 16, DType::complex64, Target::gpu}, true));
  EXPECT_TRUE(cho_solve_is_right({2, 259, 16, DType::float32, Target::gpu}, false));
}

TEST_F(Recursions, LuInversesAndSolutions) {
  for (const auto& [dtype, count, n] : {std::tuple{DType::float32, 1, 267},
                                        {DType::complex128, 1, 257},
                                        {DType::float32, 2, 165},
                                        {DType::complex128, 3, 131}}) {
    const Array a = random_array({count, n, n}, dtype);
    const Array b = random_array({count, n, 19}, dtype, 5);
    const LuFactors factors = lu(a, {.device = "gpu"});
    const Matrix last = matrices_of(a).back();
    const Numbers pivots = numbers_of(factors.pivots);
    EXPECT_LT(lu_ratio(last, matrices_of(factors.packed).back(), &pivots[(count - 1) * n], dtype),
              ratio_limit);
    EXPECT_LT(inverse_ratio(last, matrices_of(inv(a, {.device = "gpu"})).back(), dtype), ratio_limit);
    EXPECT_LT(solve_ratio(last, matrices_of(lu_solve(factors, b, {.device = "gpu"})).back(),
                          matrices_of(b).back(), dtype),
              ratio_limit);
  }
}

TEST_F(Recursions, ASingularMatrixSpoilsOnlyItself) {
  constexpr int64_t n = 150;
  const auto reversal = [](int64_t i) { return Number(i / n % n + i % n == n - 1); };
  const Array a = make_array({2, n, n}, DType::float32,
                             [&](int64_t i) { return i / n == 100 ? Number(0) : reversal(i); });
  Numbers expected(2 * n * n, nan);
  for (int64_t i = n * n; i < 2 * n * n; ++i) expected[i] = reversal(i);
  EXPECT_TRUE(holds(inv(a, {.check = false, .device = "gpu"}), expected));
}

}  // namespace
}  // namespace rowcol::test
