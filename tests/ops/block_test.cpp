// Matrices of 33 to 128 rows, each of which has a block of threads on the GPU.

#include "core/portable.hpp"
#include "support/decomposition_checks.hpp"

namespace rowcol::test {
namespace {

class Blocks : public OnEachTarget {
 protected:
  using Entry = std::function<long double(int64_t)>;

  static Matrix tridiagonal(int64_t n, const Entry& diagonal, const Entry& coupling) {
    Matrix a{n, n};
    for (int64_t i = 0; i < n; ++i) {
      a(i, i) = diagonal(i);
      if (i > 0) a(i, i - 1) = a(i - 1, i) = coupling(i);
    }
    return a;
  }

  /// The reduction leaves these as they are, so they try the iteration alone.
  static void expect_hard_bands(int64_t n, DType dtype) {
    const long double epsilon = epsilon_of(dtype);
    const auto constant = [](long double value) { return [=](int64_t) { return value; }; };
    const auto scattered = [&](int64_t i) { return std::pow(epsilon, i * i % 7 / 3.0L); };
    const Array batch =
        batch_of({tridiagonal(n, constant(0), constant(1)),
                  // Wilkinson's, whose values come in close pairs, and small ones of them glued together.
                  tridiagonal(
                      n, [&](int64_t i) { return std::abs(i - n / 2); }, constant(1)),
                  tridiagonal(
                      n, [](int64_t i) { return std::abs(i % 11 - 5); },
                      [&](int64_t i) { return i % 11 == 0 ? std::sqrt(epsilon) : 1; }),
                  // The minors shrink as fast as the explicit sweep allows, and then faster.
                  tridiagonal(
                      n, [](int64_t i) { return i == 0; }, constant(epsilon / 3)),
                  tridiagonal(
                      n, [](int64_t i) { return i == 0; }, constant(std::pow(epsilon, 2))),
                  tridiagonal(n, scattered, [&](int64_t i) { return scattered(3 * i + 1); })},
                 dtype);
    const ValuesAndVectors found = eigh(placed(batch), {.device = device()});
    const auto a = matrices_of(batch);
    const auto vectors = matrices_of(found.vectors);
    const Numbers values = numbers_of(found.values);
    for (int64_t k = 0; k < std::ssize(a); ++k)
      EXPECT_LT(eigh_ratio(a[k], &values[k * n], vectors[k], dtype), ratio_limit)
          << n << " rows, matrix " << k;
  }

  static void expect_square(const Trial& trial) {
    EXPECT_TRUE(cholesky_is_right(trial, trial.rows % 2 == 0));
    EXPECT_TRUE(qr_is_right(trial));
    EXPECT_TRUE(svd_is_right(trial));
    EXPECT_TRUE(eigh_is_right(trial, trial.rows % 2 != 0));
  }
};

using BlocksLarge = Blocks;

TEST_P(Blocks, HardTridiagonalMatrices) {
  expect_hard_bands(65, DType::float32);
  expect_hard_bands(34, DType::float64);
}

TEST_P(Blocks, SomeRowsDoNotFitInSharedMemory) {
  expect_square({2, 118, 118, DType::complex128, GetParam()});
}

TEST_P(Blocks, OneMatrixJustBeyondABlocksShare) {
  const Trial trial{1, 113, 113, DType::complex128, GetParam()};
  EXPECT_TRUE(cholesky_is_right(trial));
  EXPECT_TRUE(qr_is_right(trial));
}

TEST_P(Blocks, CholeskyInEachSizeOfTile) {
  int turn = 0;
  for (const int64_t n : {33, 64, 65, 128, 129, 256}) {
    const DType dtype = n > 128 ? DType::float32 : floating_types[turn % 4];
    EXPECT_TRUE(cholesky_is_right({n > 129 ? 1 : hard_count, n, n, dtype, GetParam()}, turn++ % 2 == 1)) << n;
  }
}

TEST_P(Blocks, CholeskyFailsAtAnyPivot) {
  for (const int64_t place : {0, 17, 39}) {
    for (const long double pivot : {0.0L, -1.0L, infinity, nan}) {
      const Matrix a = tridiagonal(
          40, [=](int64_t i) { return i == place ? pivot : 1; }, [](int64_t) { return 0.0L; });
      EXPECT_TRUE(fails(ErrorKind::linalg, std::isfinite(pivot) ? "positive definite" : "NaN", [&] {
        cholesky(placed(batch_of({a}, floating_types[place % 4])), {.device = device()});
      })) << place;
    }
  }
}

TEST_P(Blocks, FewRightHandSidesOfSmallAndLargeTriangles) {
  EXPECT_TRUE(solve_triangular_is_right({5, 17, 1, DType::complex128, GetParam()}, {.lower = true}));
  EXPECT_TRUE(cho_solve_is_right({3, 32, 4, DType::float64, GetParam()}, true));
  EXPECT_TRUE(solve_triangular_is_right({1, 256, 9, DType::float32, GetParam()}, {}));
  EXPECT_TRUE(cho_solve_is_right({2, 131, 3, DType::complex64, GetParam()}, false));
}

TEST_P(Blocks, CholeskyIsExactWhereItCanBe) {
  const auto with_corner = [](long double root, long double last) {
    return tridiagonal(
        40, [=](int64_t i) { return i == 35   ? root * root
                                    : i == 36 ? last
                                              : 1; },
        [=](int64_t i) { return i == 36 ? root : 0; });
  };
  for (const DType dtype : floating_types) {
    // The square of the last is subnormal in single precision.
    for (const long double root : {41.0L, 49.0L, 0x3p-70L}) {
      const auto factors =
          matrices_of(cholesky(placed(batch_of({with_corner(root, 5), with_corner(root, 1)}, dtype)),
                               {.check = false, .device = device()}));
      EXPECT_EQ(factors[0](35, 35), Number(root));
      EXPECT_EQ(factors[0](36, 35), Number(1));
      EXPECT_EQ(factors[0](36, 36), Number(2));
      EXPECT_TRUE(std::isnan(factors[1](0, 0).real())) << root;
    }
  }
}

TEST_P(Blocks, EveryTriangularForm) {
  for (int form = 0; form < 12; ++form) {
    const Trial system{4, 33 + 3 * form, form % 5 == 0 ? 1 : 19, floating_types[(form + form / 4) % 4],
                       GetParam()};
    EXPECT_TRUE(solve_triangular_is_right(
        system, {.lower = form % 2 == 0, .op = static_cast<Op>(form % 3), .unit_diagonal = form >= 6}))
        << form;
  }
}

TEST_P(BlocksLarge, SizesAroundWholeWarps) {
  int64_t turn = 0;
  for (const int64_t n : {63, 65, 95, 96, 97, 127}) {
    expect_square({hard_count, n, n, floating_types[turn++ % 4], GetParam()});
    expect_hard_bands(n + 1, floating_types[turn % 4]);
  }
}

/// A race shows when many blocks share a multiprocessor.
TEST_P(BlocksLarge, CopiesOfAMatrixGiveTheSameBits) {
  constexpr int64_t count = 600;
  for (const DType dtype : floating_types) {
    const int64_t n = size_of(dtype) == 4 ? 99 : 66;
    const Array one = batch_of(hard_matrices(1, n, n, dtype, Symmetry::definite), dtype);
    const Array a =
        placed(View(one.data, dtype, {count, n, n}, {0, one.strides[1], one.strides[2]}, one.place));
    const SvdFactors singular = svd(a, {.device = device()});
    for (const Array& result : {cholesky(a, {.device = device()}), qr(a, {.device = device()}).q, singular.u,
                                singular.vh, eigh(a, {.device = device()}).vectors,
                                inv(a, {.device = device()}), solve(a, a, {.device = device()})}) {
      const Array on_host = copy(result, {.place = Place::host()});
      const int64_t bytes = n * n * size_of(dtype);
      EXPECT_EQ(std::memcmp(on_host.data, advance(on_host.data, bytes), (count - 1) * bytes), 0)
          << describe(a.shape, dtype, {});
    }
  }
}

INSTANTIATE_TEST_SUITE_P(, Blocks, testing::Values(Target::gpu), target_name);
INSTANTIATE_TEST_SUITE_P(, BlocksLarge, testing::Values(Target::gpu), target_name);

}  // namespace
}  // namespace rowcol::test
