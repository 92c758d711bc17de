#include <numeric>

#include "support/spectral_reference.hpp"
#include "support/targets.hpp"

namespace rowcol::test {
namespace {

const std::vector all_constraints{Constraint::full, Constraint::nonnegative, Constraint::none,
                                  Constraint::sum};

class Unmix : public OnEachTarget {
 protected:
  static Array solve(const View& cube, const View& spectra, Constraint constraint = Constraint::full) {
    return unmix(placed(cube), placed(spectra), {.constraint = constraint, .device = device()});
  }

  static void expect_optimal(const View& cube, const View& spectra, const View& found,
                             Constraint constraint) {
    SCOPED_TRACE(describe(found.shape, cube.dtype, {}) + ", constraint " +
                 std::to_string(static_cast<int>(constraint)));
    ASSERT_EQ(found.dtype, cube.dtype == DType::float64 ? DType::float64 : DType::float32);
    const Spectra pixels = spectra_of(cube);
    const Spectra library = spectra_of(spectra);
    const Spectra abundances = spectra_of(found);
    const long double tolerance = found.dtype == DType::float64 ? 1e-13 : 1e-7;
    for (std::size_t i = 0; i < pixels.size(); ++i)
      ASSERT_LT(optimality_gap(pixels[i], library, abundances[i], constraint), tolerance) << "pixel " << i;
  }

  static void expect_optimal(const View& cube, const View& spectra) {
    for (const Constraint constraint : all_constraints)
      expect_optimal(cube, spectra, solve(cube, spectra, constraint), constraint);
  }
};
ROWCOL_RUN_ON_EACH_TARGET(Unmix);

TEST(OptimalityReference, KnowsAProjectionOntoASegment) {
  const Spectra axes{{1, 0}, {0, 1}};
  EXPECT_EQ(optimality_gap({1.5, -0.5}, axes, {1, 0}, Constraint::full), 0);
  EXPECT_GT(optimality_gap({1.5, -0.5}, axes, {1, 0}, Constraint::nonnegative), 0.1);
  EXPECT_GT(optimality_gap({0.5, 0.5}, axes, {1, 0}, Constraint::full), 0.1);
  EXPECT_GT(optimality_gap({1.5, -0.5}, axes, {1.5, 0}, Constraint::none), 0.1);
}

TEST_P(Unmix, ClipsToTheSimplexAtAnyScale) {
  for (const long double scale : {1.0L, 1e4L, 1e-305L, 1e300L}) {
    const Array spectra = make_array({2, 2}, DType::float64, {scale, 0, 0, scale});
    const Array cube = make_array({1, 2}, DType::float64, {1.2L * scale, -0.2L * scale});
    EXPECT_TRUE(holds(solve(cube, spectra), {1, 0}));
    EXPECT_TRUE(holds(solve(cube, spectra, Constraint::nonnegative), {1.2L, 0}, {1e-15, 0}));
    EXPECT_TRUE(holds(solve(cube, spectra, Constraint::none), {1.2L, -0.2L}, {1e-15, 1e-15}));
  }
}

TEST_P(Unmix, IsOptimalForEveryCount) {
  for (const int64_t count : {1, 2, 3, 8, 9, 14, 15, 33}) {
    expect_optimal(mixed_cube({10, 11, 40}, DType::float64, count, 0.05),
                   mixed_cube({count, 40}, DType::float64, count));
    expect_optimal(random_array({70, 37}, DType::float64), random_array({count, 37}, DType::float32, 2));
  }
}

/// Mixtures of the first `present` spectra, plus noise.
Array mixtures(const View& spectra, int64_t pixels, int64_t present, long double noise) {
  const Spectra rows = spectra_of(spectra);
  const int64_t bands = spectra.shape[1];
  const Spectra draws = spectra_of(random({pixels, present}));
  const Numbers errors = numbers_of(random_array({pixels, bands}, DType::float64));
  return make_array({pixels, bands}, DType::float64, [&](int64_t i) {
    long double sum = 0;
    long double total = 0;
    for (int64_t j = 0; j < present; ++j) {
      const long double share = std::pow(draws[i / bands][j], 3);
      sum += share * rows[j][i % bands];
      total += share;
    }
    return sum / total + noise * errors[i];
  });
}

TEST_P(Unmix, IsOptimalHoweverManySpectraAPixelHolds) {
  // Nearly all suit the dual problem, few the primal, and some of 90 need a second try or a thread.
  for (const auto& [count, present] :
       {std::pair{13, 13}, {32, 32}, {32, 3}, {45, 45}, {70, 4}, {90, 20}, {90, 45}}) {
    const Array spectra = random({count, 100});
    const Array cube = mixtures(spectra, 9, present, 0.003L);
    for (const Constraint constraint : {Constraint::full, Constraint::nonnegative})
      expect_optimal(cube, spectra, solve(cube, spectra, constraint), constraint);
  }
}

TEST_P(Unmix, IsOptimalHoweverSimilarTheSpectraAre) {
  const Numbers own = numbers_of(random_array({20, 40}, DType::float64));
  for (const long double spread : {0.3L, 0.03L, 0.015L, 1e-4L}) {
    // Each is near one of three others.
    const Array spectra = make_array({20, 40}, DType::float64, [&](int64_t i) {
      return 1.0L + own[i % 120] + spread * own[(i + 120) % 800];
    });
    const Array cube = mixtures(spectra, 9, 20, 0.01L * spread);
    for (const Constraint constraint : {Constraint::full, Constraint::nonnegative})
      expect_optimal(cube, spectra, solve(cube, spectra, constraint), constraint);
  }
}

TEST_P(Unmix, ManySpectraCopeWithOddPixels) {
  const auto axis = [](int64_t i) { return Number(i / 16 == i % 16); };
  const Array spectra = make_array({16, 16}, DType::float64, axis);
  // Far outside the simplex, not finite, and zero.
  const Array cube = make_array({3, 16}, DType::float64, [](int64_t i) {
    return Number(i == 2 ? 1e12L : i == 3 ? -1e12L : i < 16 ? 1 : i == 20 ? NAN : 0);
  });
  Numbers expected(48);
  expected[2] = 1;
  std::fill_n(&expected[16], 16, NAN);
  const std::vector<long double> tolerances(48, 1e-11L);
  Numbers shares = expected;
  for (int j = 0; j < 16; ++j) shares[j] = j == 2 ? 1 - 14e-12L : j == 3 ? 0 : 1e-12L;
  EXPECT_TRUE(holds(solve(cube, spectra, Constraint::scaled), shares, tolerances));
  std::fill_n(&expected[32], 16, 1.0L / 16);
  EXPECT_TRUE(holds(solve(cube, spectra), expected, tolerances));
}

TEST_P(Unmix, ScaledAbundancesIgnoreShading) {
  const Array spectra = make_array({2, 3}, DType::float64, {2, 0, 0, 0, 4, 0});
  const Array cube = make_array({4, 3}, DType::float64, {1, 6, 0, 0.1L, 0.6L, 5, 3, -1, 0, -1, -1, 0});
  EXPECT_TRUE(holds(solve(cube, spectra, Constraint::scaled), {0.25, 0.75, 0.25, 0.75, 1, 0, 0, 0},
                    std::vector(8, 1e-15L)));
}

TEST_P(Unmix, SumAloneAllowsNegativeAbundances) {
  const Array axes = make_array({2, 2}, DType::float64, {1, 0, 0, 1});
  EXPECT_TRUE(holds(solve(make_array({1, 2}, DType::float64, {3, 0}), axes, Constraint::sum), {2, -1},
                    {1e-15, 1e-15}));
}

TEST_P(Unmix, IsOptimalInEveryTypeAndLayout) {
  const Array spectra = mixed_cube({5, 20}, DType::uint16, 5);
  for (const DType dtype : all_types) {
    if (!is_complex(dtype)) expect_optimal(mixed_cube({60, 20}, dtype, 5), spectra);
  }
  const Array values = mixed_cube({19, 31, 20}, DType::float32, 5);
  for (const Layout layout : all_layouts) {
    const Placed output({19, 31, 5}, DType::float32, layout, place());
    unmix(Placed(values, layout, place()).view(), Placed(spectra, layout, place()).view(),
          {.out = output.view(), .device = device()});
    expect_optimal(values, spectra, output.view(), Constraint::full);
    EXPECT_TRUE(output.surroundings_are_intact());
  }
}

TEST_P(Unmix, IsOptimalForSpectraThatDependOnEachOther) {
  const Array cube = mixed_cube({150, 6}, DType::float64, 4, 0.3);
  expect_optimal(cube, mixed_cube({20, 6}, DType::float64, 8));
  expect_optimal(cube.slice(0, 0, 9), mixed_cube({40, 6}, DType::float64, 4));
  const Numbers base = numbers_of(mixed_cube({3, 6}, DType::uint8, 4));
  // A repeat, a shade of zeros, and the middle of two others.
  expect_optimal(cube, make_array({6, 6}, DType::float64, [&](int64_t i) {
                   return i < 24 ? base[i % 18] : i < 30 ? 0 : (base[i % 6] + base[6 + i % 6]) / 2.0L;
                 }));
  expect_optimal(cube, make_array({2, 6}, DType::float64, Numbers(12)));
}

TEST_P(Unmix, RecoversMixturesOfSimilarSpectra) {
  const Numbers noise = numbers_of(random_array({4, 50}, DType::float64));
  const Array spectra =
      make_array({4, 50}, DType::float64, [&](int64_t i) { return 1.0L + 1e-4L * noise[i]; });
  const Spectra rows = spectra_of(spectra);
  const Array cube = make_array({1, 50}, DType::float64, [&](int64_t i) {
    return 0.5L * rows[0][i] + 0.3L * rows[1][i] + 0.2L * rows[3][i];
  });
  for (const Constraint constraint : all_constraints) {
    const std::vector<long double> tolerances(4, constraint == Constraint::nonnegative ? 1e-6 : 1e-10);
    EXPECT_TRUE(holds(solve(cube, spectra, constraint), {0.5, 0.3, 0, 0.2}, tolerances));
  }
}

TEST_P(Unmix, AFarBrighterSpectrumDoesNotBlurTheOthers) {
  const Numbers base = numbers_of(random({4, 20}));
  for (const long double factor : {1e8L, -3e38L}) {
    for (const int bright : {0, 3}) {
      const Array spectra = make_array({4, 20}, DType::float64,
                                       [&](int64_t i) { return base[i] * (i / 20 == bright ? factor : 1); });
      const Array cube = make_array({1, 20}, DType::float64,
                                    [&](int64_t i) { return 0.3L * base[20 + i] + 0.7L * base[40 + i]; });
      for (const Constraint constraint : all_constraints)
        EXPECT_TRUE(
            holds(solve(cube, spectra, constraint), {0, 0.3L, 0.7L, 0}, std::vector<long double>(4, 1e-13)));
    }
  }
}

TEST_P(Unmix, FitsWellWithSpectraThatAreDependentOnlyTogether) {
  const Numbers centres = numbers_of(random({50}));
  const Array spectra = make_array({50, 20}, DType::float64, [&](int64_t i) {
    return std::exp(-10 * std::pow(i % 20 / 19.0L - centres[i / 20].real(), 2));
  });
  const Spectra rows = spectra_of(spectra);
  const Numbers noise = numbers_of(random_array({20}, DType::float64));
  const Array cube =
      make_array({1, 20}, DType::float64, [&](int64_t i) { return rows[7][i] + 0.01L * noise[i]; });
  const auto misfit = [&](Constraint constraint) {
    const Reals abundances = spectra_of(solve(cube, spectra, constraint))[0];
    Reals rest = spectra_of(cube)[0];
    for (int i = 0; i < 1000; ++i) rest[i % 20] -= abundances[i / 20] * rows[i / 20][i % 20];
    return std::inner_product(rest.begin(), rest.end(), rest.begin(), 0.0L);
  };
  EXPECT_LT(misfit(Constraint::none), misfit(Constraint::nonnegative) / 2);
}

TEST_P(Unmix, GivesNaNToPixelsLeftOutAlone) {
  const Array values = make_array({2, 3, 3}, DType::float32,
                                  {1, 0, NAN, NAN, 0, 0, 0, 1, -7, 0, -7, 0, INFINITY, 0, 0, 1, 0, 0});
  const Array spectra = placed({2, 3}, DType::float64, {1, 0, NAN, 0, 1, 5});
  const Array mask = placed({2, 3}, DType::int32, {1, 1, 256, 1, 1, 0});
  const std::vector<int64_t> bands{0, 1};
  for (const Constraint constraint : all_constraints) {
    for (const Layout layout : {Layout::row_major, Layout::column_major}) {
      const Array found = unmix(
          Placed(values, layout, place()).view(), spectra,
          {.constraint = constraint, .mask = mask, .bands = bands, .ignore_value = -7, .device = device()});
      EXPECT_TRUE(holds(found, {1, 0, NAN, NAN, 0, 1, NAN, NAN, NAN, NAN, NAN, NAN},
                        std::vector<long double>(12, 1e-15)));
    }
    EXPECT_TRUE(holds(solve(values, spectra, constraint), Numbers(12, NAN)));
  }
}

TEST_P(Unmix, SaysWhatIsWrong) {
  const Array cube = random_array({4, 5}, DType::float32);
  EXPECT_EQ(solve(cube.slice(0, 0, 0), cube).shape, (Dims{0, 4}));
  EXPECT_TRUE(fails(ErrorKind::value,
                    "the cube is 4x5, with 5 bands, and spectra is 5x4, with 4; each spectrum must be a row",
                    [&] { solve(cube, cube.swap_axes(0, 1)); }));
  EXPECT_TRUE(fails(ErrorKind::value, "there are 0 spectra", [&] { solve(cube, cube.slice(0, 0, 0)); }));
  EXPECT_TRUE(
      fails(ErrorKind::value, "count x bands", [&] { solve(cube, random_array({5}, DType::float32)); }));
  EXPECT_TRUE(fails(ErrorKind::value, "unknown constraint", [&] { solve(cube, cube, Constraint{7}); }));
}

TEST_P(Unmix, LargeCubeSpansSeveralParts) {
  const Array spectra = mixed_cube({12, 16}, DType::float32, 12);
  const Array tile = mixed_cube({1, 1000, 16}, DType::float32, 12);
  const Array placed_tile = placed(tile);
  View cube = placed_tile;
  cube.shape[0] = 1500;
  cube.strides[0] = 0;
  const Array mask =
      placed(make_array({1500, 1000}, DType::uint8, [](int64_t i) { return Number(i / 1000 != 1498); }));
  const Array found = unmix(cube, placed(spectra), {.mask = mask, .device = device()});
  expect_optimal(tile, spectra, found.slice(0, 1499, 1), Constraint::full);
  EXPECT_TRUE(holds(found.slice(0, 1498, 1), Numbers(12000, NAN)));
}

class Residual : public OnEachTarget {};
ROWCOL_RUN_ON_EACH_TARGET(Residual);

TEST_P(Residual, IsTheRootMeanSquareInEveryLayout) {
  const Array cube = random_array({3, 4, 300}, DType::int16);
  const Array spectra = random_array({5, 300}, DType::float32, 2);
  const Array abundances = random_array({3, 4, 5}, DType::float64, 3);
  const Spectra rows = spectra_of(spectra);
  const Spectra shares = spectra_of(abundances);
  Numbers expected;
  std::vector<long double> tolerances;
  for (Reals rest : spectra_of(cube)) {
    for (int i = 0; i < 1500; ++i) rest[i % 300] -= shares[expected.size()][i / 300] * rows[i / 300][i % 300];
    expected.emplace_back(std::sqrt(std::inner_product(rest.begin(), rest.end(), rest.begin(), 0.0L) / 300));
    tolerances.push_back(1e-7L * expected.back().real());
  }
  for (const Layout layout : all_layouts) {
    const Array found =
        residual(Placed(cube, layout, place()).view(), Placed(spectra, layout, place()).view(),
                 Placed(abundances, Layout::column_major, place()).view(), {.device = device()});
    EXPECT_EQ(found.shape, (Dims{3, 4}));
    EXPECT_EQ(found.dtype, DType::float32);
    EXPECT_TRUE(holds(found, expected, tolerances));
  }
}

TEST_P(Residual, KeepsSmallMisfitsAndExtremeSizes) {
  for (const long double scale : {1.0L, 0x1p-900L, 0x1p900L}) {
    const Array cube = placed({2, 4}, DType::float64, {scale, scale, scale, 0x1p-40L * scale, 0, 0, 0, 0});
    const Array spectra = placed({1, 4}, DType::float64, {scale, scale, scale, 0});
    EXPECT_TRUE(holds(residual(cube, spectra, placed({2, 1}, DType::uint8, {1, 0}), {.device = device()}),
                      {0x1p-41L * scale, 0}));
  }
}

TEST_P(Residual, LeavesOutBandsAndPixels) {
  const Array cube = placed({2, 5}, DType::float32, {3, -7, INFINITY, 3, 3, NAN, 0, 0, 0, 0});
  const std::vector<int64_t> bands{0};
  const Array mask = placed({5}, DType::uint8, {1, 1, 1, 0, 1});
  EXPECT_TRUE(
      holds(residual(cube, placed({1, 2}, DType::float64, {1, NAN}),
                     placed({5, 1}, DType::float32, {1, 1, 1, 1, NAN}),
                     {.mask = mask, .bands = bands, .ignore_value = -7, .device = device(), .bands_axis = 0}),
            {2, NAN, NAN, NAN, NAN}));
  EXPECT_TRUE(fails(ErrorKind::value, "abundances is 2x5, but the cube's pixels and 2 spectra need 2x2",
                    [&] { residual(cube, cube, cube, {.device = device()}); }));
}

class SpectralAngle : public OnEachTarget {
 protected:
  static Array angles(const View& a, const View& b) { return spectral_angle(a, b, {.device = device()}); }
};
ROWCOL_RUN_ON_EACH_TARGET(SpectralAngle);

TEST_P(SpectralAngle, ComparesEveryPairEitherWayRound) {
  const Array cube = random_array({20, 30, 35}, DType::float64);
  const Array library = random_array({3, 4, 35}, DType::float32, 2);
  Numbers expected;
  for (const Reals& x : spectra_of(cube)) {
    for (const Reals& y : spectra_of(library)) {
      long double sums[3] = {};
      for (std::size_t i = 0; i < x.size(); ++i) {
        sums[0] += x[i] * y[i];
        sums[1] += x[i] * x[i];
        sums[2] += y[i] * y[i];
      }
      expected.emplace_back(std::acos(sums[0] / std::sqrt(sums[1] * sums[2])));
    }
  }
  const std::vector<long double> tolerances(expected.size(), 1e-14);
  for (const Layout layout : all_layouts) {
    const Placed a(cube, layout, place());
    const Placed b(library, layout, place());
    EXPECT_TRUE(holds(angles(a.view(), b.view()), expected, tolerances));
    const Array turned = angles(b.view(), a.view());
    EXPECT_TRUE(holds(turned.swap_axes(0, 2).swap_axes(1, 3), expected, tolerances));
  }
}

TEST_P(Unmix, TakesTheBandsOnAnyAxis) {
  const Array cube = placed({2, 1, 3}, DType::float64, {4, 1, 0, 0, 3, 4});
  const Array spectra = placed({2, 2}, DType::float64, {4, 0, 0, 4});
  EXPECT_TRUE(holds(unmix(cube, spectra, {.device = device(), .bands_axis = 0}), {1, 0, 0.25, 0.75, 0, 1},
                    std::vector(6, 1e-15L)));
  EXPECT_EQ(spectral_angle(cube, spectra, {.device = device(), .bands_axis = -3}).shape, (Dims{1, 3, 2}));
  EXPECT_TRUE(holds(endmembers(cube, {.count = 2, .device = device(), .bands_axis = 0}).indices, {0, 2}));
  EXPECT_EQ(count_endmembers(cube, {.device = device(), .bands_axis = 0}),
            count_endmembers(cube.swap_axes(0, 1).swap_axes(1, 2), {.device = device()}));
  EXPECT_TRUE(fails(ErrorKind::value, "bands_axis is 3", [&] { unmix(cube, spectra, {.bands_axis = 3}); }));
  EXPECT_TRUE(fails(ErrorKind::value, "give bands_axis as 0", [&] { unmix(cube, spectra); }));
}

TEST_P(SpectralAngle, KeepsSmallAnglesAndExtremeSizes) {
  const long double pi = std::acos(-1.0L);
  const Array a =
      placed({7, 2}, DType::float64, {1, 1e-12L, 3, 0, -1, 0, 1e300L, 1e300L, 0, 1e-300L, 0, 0, 1, NAN});
  EXPECT_TRUE(holds(angles(a, placed({2}, DType::uint8, {2, 0})), {1e-12L, 0, pi, pi / 4, pi / 2, NAN, NAN},
                    {1e-27, 0, 1e-15, 1e-15, 1e-15, 0, 0}));
  const Array spectra = placed(random_array({1, 100}, DType::float32));
  EXPECT_EQ(angles(spectra, spectra).dtype, DType::float32);
  EXPECT_TRUE(holds(angles(spectra, spectra), {0}));
}

TEST_P(SpectralAngle, LeavesOutBandsAndSpectra) {
  const Array a = placed({2, 3}, DType::float32, {1, NAN, 1, -1, 0, 1});
  const std::vector<int64_t> bands{0, 2};
  EXPECT_TRUE(holds(spectral_angle(a, a, {.bands = bands, .ignore_value = -1, .device = device()}),
                    {0, std::acos(0.0F), NAN, NAN}));
  EXPECT_TRUE(fails(ErrorKind::value, "the bands differ", [&] { angles(a, a.slice(1, 0, 2)); }));
}

}  // namespace
}  // namespace rowcol::test
