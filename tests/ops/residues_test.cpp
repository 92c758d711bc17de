// float64 products by residues, forced onto shapes that the emulator can afford. tests/python has large ones.

#include <cstdlib>
#include <cstring>

#include "support/memory_limit.hpp"
#include "support/reference.hpp"
#include "support/targets.hpp"

namespace rowcol::test {
namespace {

constexpr long double unit_roundoff = 0x1p-53L;
const std::vector double_types{DType::float64, DType::complex128};

/// The parameter is the value of ROWCOL_RESIDUES.
class GpuResidues : public NeedsGpu, public testing::WithParamInterface<const char*> {
 protected:
  void SetUp() override {
    NeedsGpu::SetUp();
    if (!gpu_available()) return;
    const std::string description = devices().at(1).description;
    if (description.ends_with("7.5")) GTEST_SKIP() << "it needs compute capability 8.0";
    if (description.starts_with("emulator") && GetParam() == std::string("always"))
      GTEST_SKIP() << "the emulator has no wgmma";
    setenv("ROWCOL_RESIDUES", GetParam(), 1);
  }
  void TearDown() override { unsetenv("ROWCOL_RESIDUES"); }

  static Array on_gpu(const View& values) { return copy(values, {.place = Place::gpu()}); }

  /// Normal numbers, each times `factor(row, column)`.
  static Array scaled(int64_t rows, int64_t columns, DType dtype,
                      const std::function<Number(int64_t, int64_t)>& factor) {
    const Numbers normal = numbers_of(random_array({rows, columns}, dtype, rows + 3 * columns));
    return make_array({rows, columns}, dtype,
                      [&](int64_t i) { return normal[i] * factor(i / columns, i % columns); });
  }

  struct Result {
    Array values;
    std::string algorithm;
  };

  static Result product(const View& a, const View& b, const MatmulOptions& options = {}) {
    const Array left = on_gpu(a);
    const Array right = on_gpu(b);
    const Profile profile;
    const Array values = matmul(left, right, options);
    const std::string algorithm = profile.calls().at(0).algorithm;
    return {copy(values, {.place = Place::host()}), algorithm};
  }

  /// Checks the error against `units` of 2^-53 |A||B|, and returns the algorithm.
  static std::string check(const View& a, const View& b, long double units = 8) {
    const Result result = product(a, b);
    Sums expected = reference_product(a, false, b, false);
    for (long double& magnitude : expected.magnitudes) magnitude *= units * unit_roundoff;
    EXPECT_TRUE(holds(result.values, expected.values, expected.magnitudes)) << result.algorithm;
    return result.algorithm;
  }
};

TEST_P(GpuResidues, EachKernel) {
  for (const DType dtype : double_types) {
    const Array a = scaled(37, 530, dtype, [](int64_t i, int64_t j) { return i == 5 && j > 0 ? 0 : 1; });
    const Array b = scaled(530, 261, dtype, [](int64_t i, int64_t) { return i % 3 == 0 ? 1 : 0.01; });
    EXPECT_EQ(check(a, b), "int8 residues, in part float64");
  }
}

TEST_P(GpuResidues, EveryOpWithAlphaAndBeta) {
  for (const DType dtype : double_types) {
    for (int variant = 0; variant < 9; variant += is_complex(dtype) ? 1 : 2) {
      const auto op_a = static_cast<Op>(variant / 3);
      const auto op_b = static_cast<Op>(variant % 3);
      const int64_t m = 33 + variant;
      const int64_t k = 120 + 3 * variant;
      const int64_t n = 70 - variant;
      // A row and a column of one non-zero each are repaired.
      const Array a = scaled(m, k, dtype, [](int64_t i, int64_t j) { return i == 2 && j != 7 ? 0 : 1; });
      const Array b = scaled(k, n, dtype, [](int64_t i, int64_t j) { return j == 9 && i != 7 ? 0 : 1; });
      const auto stored = [&](const View& view, Op op) {
        return Placed(op == Op::none ? view : view.swap_axes(0, 1), Layout::odd_pitch, Place::gpu());
      };
      const Array old = random_array({m, n}, dtype, 5);
      const std::complex<double> alpha{0.5, is_complex(dtype) ? -0.25 : 0};
      const std::complex<double> beta{variant % 4 == 0 ? 0 : 1.5,
                                      is_complex(dtype) && variant % 4 == 1 ? 1.0 : 0};
      const Placed out =
          beta == 0.0 ? Placed({m, n}, dtype, Layout::odd_pitch, Place::gpu())
                      : Placed(old, variant == 2 ? Layout::column_major : Layout::shifted, Place::gpu());
      MatmulOptions options{.alpha = alpha, .beta = beta, .op_a = op_a, .op_b = op_b};
      options.out = out.view();
      options.accuracy = variant % 5 == 3 || variant == 6 ? Accuracy::high : Accuracy::standard;
      const Placed left = stored(a, op_a);
      const Placed right = stored(b, op_b);
      const Profile profile;
      matmul(left.view(), right.view(), options);
      EXPECT_TRUE(profile.calls().at(0).algorithm.starts_with("int8 residues, in part")) << variant;

      Sums expected = reference_product(a, op_a == Op::adjoint, b, op_b == Op::adjoint);
      const Numbers before = numbers_of(old);
      for (std::size_t i = 0; i < before.size(); ++i) {
        expected.values[i] = Number(alpha) * expected.values[i] + Number(beta) * before[i];
        expected.magnitudes[i] = 8 * unit_roundoff * (expected.magnitudes[i] + std::abs(before[i]));
      }
      EXPECT_TRUE(holds(out.view(), expected.values, expected.magnitudes)) << variant;
      EXPECT_TRUE(out.surroundings_are_intact()) << variant;
    }
  }
}

TEST_P(GpuResidues, PlainFloat64TakesEveryLayoutAndSeveralTiles) {
  // Lines of one non-zero are repaired; with more than half of them, everything is.
  for (const DType dtype : double_types) {
    for (int variant = 0; variant < 4; ++variant) {
      const bool repairs = variant % 3 == 0;
      const Array a = scaled(repairs ? 290 : 200, 71, dtype,
                             [=](int64_t i, int64_t j) { return i % 2 == 1 && i > 9 && j != 7 ? 0 : 1; });
      const Array b = scaled(71, 139, dtype, [=](int64_t i, int64_t j) {
        return (j % 3 == 0) == repairs && i != j % 71 ? 0 : 1;
      });
      const auto placed = [](const View& view, bool by_columns) {
        return Placed(view, by_columns ? Layout::column_major : Layout::odd_pitch, Place::gpu());
      };
      const Placed left = placed(a, variant / 2 == 1);
      const Placed right = placed(b, variant % 2 == 1);
      const Profile profile;
      const Array result = matmul(left.view(), right.view());
      EXPECT_TRUE(profile.calls().at(0).algorithm.starts_with(repairs ? "int8 residues" : "float64"))
          << variant;
      Sums expected = reference_product(a, false, b, false);
      for (long double& magnitude : expected.magnitudes) magnitude *= 16 * unit_roundoff;
      EXPECT_TRUE(holds(result, expected.values, expected.magnitudes)) << variant;
    }
  }
}

TEST_P(GpuResidues, PlainFloat64TakesAlignedOperandsInVectors) {
  const Array a = scaled(134, 70, DType::float64, [](int64_t, int64_t term) { return std::exp2(term); });
  const Array b = scaled(70, 130, DType::float64, [](int64_t term, int64_t) { return std::exp2(-term); });
  Sums expected = reference_product(a, false, b, false);
  for (long double& magnitude : expected.magnitudes) magnitude *= 16 * unit_roundoff;
  for (int variant = 0; variant < 4; ++variant) {
    const Placed left(a, variant / 2 == 1 ? Layout::column_major : Layout{}, Place::gpu());
    const Placed right(b, variant % 2 == 1 ? Layout::column_major : Layout{}, Place::gpu());
    const Profile profile;
    const Array result = matmul(left.view(), right.view());
    EXPECT_TRUE(profile.calls().at(0).algorithm.starts_with("float64")) << variant;
    EXPECT_TRUE(holds(result, expected.values, expected.magnitudes)) << variant;
  }
}

TEST_P(GpuResidues, BatchesAndLongSums) {
  EXPECT_EQ(check(random_array({2, 20, 70}, DType::float64), random_array({2, 70, 9}, DType::float64, 2)),
            "int8 residues");
  EXPECT_EQ(check(random_array({3, 33000}, DType::float64), random_array({33000, 2}, DType::float64, 2)),
            "int8 residues");
}

TEST_P(GpuResidues, SmallIntegersAreExact) {
  for (const DType dtype : double_types) {
    const auto integers = [&](int64_t rows, int64_t columns, long double size) {
      const Numbers normal = numbers_of(random_array({rows, columns}, dtype, rows));
      return make_array({rows, columns}, dtype, [&](int64_t i) {
        return Number(std::round(size * normal[i].real()), std::round(size * normal[i].imag()));
      });
    };
    for (const long double size : {2.0L, 4e6L})
      EXPECT_EQ(check(integers(40, 200, size), integers(200, 50, size), 0), "int8 residues");
  }
}

TEST_P(GpuResidues, ParallelLinesFillTheModuli) {
  // Some of these norms lie just under a power of two times the radius.
  const Array a =
      make_array({200, 64}, DType::float64, [](int64_t i) { return 1 + (i - i % 64) / 12800.0L; });
  EXPECT_EQ(check(a, View(a).swap_axes(0, 1), 4 * 8 + 1), "int8 residues");
}

TEST_P(GpuResidues, PermutationsAreExact) {
  for (const DType dtype : double_types) {
    const Array even = make_array({80, 80}, dtype, [](int64_t i) { return 1 + std::sqrt(i / 7000.0L); });
    const Array permutation =
        make_array({80, 80}, dtype, [](int64_t i) { return i / 80 * 7 % 80 == i % 80 ? 1 : 0; });
    check(even, permutation, 0);
    check(permutation, even, 0);
  }
}

TEST_P(GpuResidues, TheGuardAddsModuliAndThenGivesUp) {
  for (const DType dtype : double_types) {
    const auto graded = [&](long double bits) {
      const auto scale = [=](int64_t term) { return std::exp2(bits * (term % 16) / 15); };
      return check(scaled(70, 256, dtype, [&](int64_t, int64_t term) { return scale(term); }),
                   scaled(256, 66, dtype, [&](int64_t term, int64_t) { return 1 / scale(term); }), 16);
    };
    EXPECT_EQ(graded(1), "int8 residues");
    EXPECT_TRUE(graded(7).starts_with("int8 residues, more moduli"));
    EXPECT_EQ(graded(60), "float64, as the data does not suit residues");
  }
}

TEST_P(GpuResidues, SamplesDoNotCondemnAMinorityOfLines) {
  // A third of the rows is steep one way, and all columns are steep the other way.
  const auto steep = [](int64_t term) { return term % 2 == 0 ? 1 : 0x1p-40L; };
  const Array a = scaled(60, 128, DType::float64, [&](int64_t row, int64_t term) {
    return row % 3 == 0 ? steep(term % 16 == 1 ? 0 : 1) : 1;
  });
  EXPECT_EQ(check(a, scaled(128, 50, DType::float64, [&](int64_t term, int64_t) { return steep(term); }), 16),
            "int8 residues, in part float64");
}

TEST_P(GpuResidues, EveryCountOfModuliIsRight) {
  // One large element in each line, which meets a zero, leaves little overlap.
  for (const DType dtype : double_types) {
    for (const long double large : {30, 100, 300}) {
      const auto factor = [=](int64_t own) {
        return [=](int64_t term, int64_t) { return term == own ? large : term < 2 ? 0 : 1; };
      };
      const Array a = scaled(512, 8, dtype, factor(0));
      check(View(a).swap_axes(0, 1), scaled(512, 9, dtype, factor(1)), 16);
    }
  }
}

TEST_P(GpuResidues, ScalesOfLinesAndZeroLinesCostNothing) {
  const auto scale = [](int64_t line) { return line % 7 == 0 ? 0 : std::pow(10.0L, line * 5 - 100); };
  EXPECT_EQ(check(scaled(40, 100, DType::float64, [&](int64_t row, int64_t) { return scale(row); }),
                  scaled(100, 41, DType::float64, [&](int64_t, int64_t column) { return scale(column); })),
            "int8 residues");
}

TEST_P(GpuResidues, ExtremeNumbersTakePlainArithmetic) {
  const Array b = scaled(90, 20, DType::float64, [](int64_t, int64_t) { return 1e20; });
  const auto with_row = [&](long double factor) {
    return scaled(30, 90, DType::float64, [=](int64_t row, int64_t) { return row == 4 ? factor : 1; });
  };
  EXPECT_EQ(check(with_row(1e-315L), b), "int8 residues, in part float64");
  for (const long double factor : {1e200L, nan, infinity}) {
    const Result result = product(with_row(factor), b);
    EXPECT_EQ(result.algorithm, "float64, as the data does not suit residues");
    const Numbers plain =
        numbers_of(product(with_row(factor), b, {.algorithm = MatmulAlgorithm::vendor}).values);
    const Numbers ours = numbers_of(result.values);
    for (std::size_t i = 0; i < plain.size(); ++i) {
      const long double expected = plain[i].real();
      EXPECT_TRUE(ours[i].real() == expected || (std::isnan(expected) && std::isnan(ours[i].real())) ||
                  std::abs(ours[i].real() / expected - 1) < 1e-11)
          << i;
    }
  }
}

TEST_P(GpuResidues, AComplexStepSurvives) {
  const Array a =
      make_array({20, 64}, DType::complex128, [](int64_t i) { return Number(1 + i % 5, 0x1p-600L); });
  const Array ones = make_array({64, 20}, DType::complex128, [](int64_t) { return 1; });
  for (const Number& value : numbers_of(product(a, ones).values)) EXPECT_EQ(value.imag(), 0x1p-594L);
}

TEST_P(GpuResidues, HighAccuracyKeepsWhatCancels) {
  for (const DType dtype : double_types) {
    // The second half of the terms cancels the first, but for 2^-18 of it.
    const Numbers x = numbers_of(random_array({30, 50}, dtype));
    const Numbers y = numbers_of(random_array({50, 21}, dtype, 2));
    const Array a = make_array({30, 100}, dtype, [&](int64_t i) { return x[i / 100 * 50 + i % 50]; });
    const Array b = make_array(
        {100, 21}, dtype, [&](int64_t i) { return y[i % (50 * 21)] * (i < 50 * 21 ? 1 : 0x1p-18L - 1); });
    const Result result = product(a, b, {.accuracy = Accuracy::high});
    EXPECT_EQ(result.algorithm, "int8 residues");
    const Numbers expected = numbers_of(matmul(a, b, {.accuracy = Accuracy::high, .device = "cpu"}));
    std::vector<long double> tolerances;
    for (const Number& value : expected) tolerances.push_back(2 * unit_roundoff * std::abs(value));
    EXPECT_TRUE(holds(result.values, expected, tolerances));
  }
}

TEST_P(GpuResidues, HighAccuracyFallsBackToTheCompensatedKernel) {
  const Array a = scaled(70, 64, DType::float64, [](int64_t, int64_t term) { return std::exp2(term); });
  const Array b = scaled(64, 67, DType::float64, [](int64_t term, int64_t) { return std::exp2(-term); });
  const Result result = product(a, b, {.accuracy = Accuracy::high});
  EXPECT_EQ(result.algorithm, "compensated, as the data does not suit residues");
  EXPECT_TRUE(holds(result.values, numbers_of(matmul(a, b, {.accuracy = Accuracy::high, .device = "cpu"}))));
}

TEST_P(GpuResidues, LessMemoryGivesTheSameBits) {
  const Array a =
      on_gpu(scaled(520, 64, DType::float64, [](int64_t, int64_t term) { return 1 + term % 2 * 9; }));
  const Array b = on_gpu(random_array({64, 515}, DType::float64));
  const Array out = matmul(a, b);
  const Numbers expected = numbers_of(out);
  // The whole product's planes would take 16 MB.
  const MemoryLimit limit(9 << 20);
  const Profile profile;
  matmul(a, b, {.out = out});
  EXPECT_TRUE(profile.calls().at(0).algorithm.starts_with("int8 residues"));
  EXPECT_TRUE(holds(out, expected));
}

TEST_P(GpuResidues, TheVendorsAlgorithmOptsOut) {
  const Array a = random_array({70, 70}, DType::float64);
  EXPECT_EQ(product(a, a, {.algorithm = MatmulAlgorithm::vendor}).algorithm, "cuBLAS");
  setenv("ROWCOL_RESIDUES", "yes", 1);
  EXPECT_TRUE(fails(ErrorKind::value, "ROWCOL_RESIDUES", [&] { product(a, a); }));
}

INSTANTIATE_TEST_SUITE_P(, GpuResidues, testing::Values("always", "cublas"),
                         [](const auto& test) { return std::string(test.param); });

}  // namespace
}  // namespace rowcol::test
