#include <set>

#include "rowcol/detail/count.hpp"
#include "support/spectral_reference.hpp"
#include "support/targets.hpp"

namespace rowcol::test {
namespace {

const std::vector all_methods{EndmemberMethod::sga, EndmemberMethod::nfindr, EndmemberMethod::atgp,
                              EndmemberMethod::vca};

class Endmember : public OnEachTarget {
 protected:
  static Endmembers find(const View& cube, EndmembersOptions options) {
    options.device = device();
    return endmembers(cube, options);
  }

  static Positions positions(const View& values, const EndmembersOptions& options) {
    return positions_of(find(placed(values), options).indices);
  }

  static void expect_simplex(const View& cube, const Spectra& pixels, const Simplex& expected) {
    const Endmembers found = find(cube, {.count = std::ssize(expected.positions)});
    ASSERT_EQ(positions_of(found.indices), expected.positions);
    EXPECT_EQ(found.spectra.dtype, cube.dtype);
    const Spectra spectra = spectra_of(found.spectra);
    const Reals logs = spectra_of(found.log_volumes)[0];
    for (std::size_t k = 0; k < logs.size(); ++k) {
      EXPECT_EQ(spectra[k], pixels[expected.positions[k]]);
      EXPECT_NEAR(logs[k], expected.log_volumes[k], 1e-8);
    }
  }

  static void expect_simplex(const View& values, int64_t count) {
    SCOPED_TRACE(describe(values.shape, values.dtype, {}));
    const Spectra pixels = spectra_of(values);
    const Simplex expected = reference_simplex(pixels, count);
    expect_simplex(placed(values), pixels, expected);
    const int bands = values.rank() - 1;
    expect_simplex(placed(values.swap_axes(0, bands)).swap_axes(0, bands), pixels, expected);
  }
};
ROWCOL_RUN_ON_EACH_TARGET(Endmember);

TEST(SimplexReference, KnowsARightTriangle) {
  const Simplex found = reference_simplex({{1, 1}, {0, 0}, {4, 0}, {0, 3}}, 3);
  EXPECT_EQ(found.positions, (Positions{2, 3, 1}));
  EXPECT_NEAR(found.log_volumes[1], std::log(5), 1e-15);
  EXPECT_NEAR(found.log_volumes[2], std::log(6), 1e-15);
}

TEST_P(Endmember, FollowsTheFormulaInEveryType) {
  for (const DType dtype : all_types) {
    if (!is_complex(dtype)) expect_simplex(mixed_cube({19, 31, 24}, dtype, 6), 11);
  }
}

TEST_P(Endmember, FollowsTheFormulaAtEveryWidthOfPixel) {
  for (const int64_t bands : {1, 2, 3, 7, 18, 33, 36, 64, 257, 600}) {
    for (const DType dtype : {DType::uint16, DType::float32, DType::float64})
      expect_simplex(mixed_cube({bands > 64 ? 70 : 530, bands}, dtype, 4), std::min<int64_t>(bands + 1, 5));
  }
}

TEST_P(Endmember, FollowsTheFormulaAtEveryWidthOfPlane) {
  for (const int64_t columns : {12, 13, 14}) {
    for (const DType dtype : {DType::int16, DType::float32, DType::float64}) {
      const Array values = mixed_cube({11, columns, 37}, dtype, 6);
      const Spectra pixels = spectra_of(values);
      const Array lines = copy(values.swap_axes(1, 2), {.place = place()});
      expect_simplex(lines.swap_axes(1, 2), pixels, reference_simplex(pixels, 10));
    }
  }
}

TEST_P(Endmember, ChoosesAlikeInEveryLayoutAndInterleave) {
  const Array values = mixed_cube({23, 29, 40}, DType::float32, 12);
  const Spectra pixels = spectra_of(values);
  const Simplex expected = reference_simplex(pixels, 20);
  for (const Layout layout : all_layouts) {
    SCOPED_TRACE(describe(values.shape, values.dtype, layout));
    expect_simplex(Placed(values, layout, place()).view(), pixels, expected);
    expect_simplex(Placed(values.swap_axes(1, 2), layout, place()).view().swap_axes(1, 2), pixels, expected);
    expect_simplex(Placed(values.swap_axes(0, 1), layout, place()).view().swap_axes(0, 1), pixels, expected);
  }
}

TEST_P(Endmember, GivesTiesToTheLowestPosition) {
  const Spectra distinct = spectra_of(mixed_cube({9, 16}, DType::float32, 9));
  expect_simplex(make_array({40, 50, 16}, DType::float32,
                            [&](int64_t i) { return distinct[i / 16 * 7919 % 1009 % 9][i % 16]; }),
                 9);
  // All corners of a regular simplex tie at each step, and there are more copies than one gather holds.
  expect_simplex(
      make_array({30, 40, 12}, DType::uint8, [](int64_t i) { return Number(i / 12 * 5 % 12 == i % 12); }),
      12);
  EXPECT_EQ(positions(make_array({3, 1}, DType::float64, {0, 1, 1 + 1e-12L}), {.count = 2}),
            (Positions{0, 1}));
  EXPECT_EQ(positions(make_array({3, 1}, DType::float64, {0, 1, 1 + 1e-9L}), {.count = 2}),
            (Positions{0, 2}));
}

TEST_P(Endmember, RoundingOfTheMeanBreaksNoTie) {
  for (const std::uint64_t seed : {1, 2, 3, 4}) {
    const Numbers pair = numbers_of(random({2, 5}, {.seed = seed}));
    const Array values =
        make_array({100, 200, 5}, DType::float64, [&](int64_t i) { return pair[i % 10] + 1e4L; });
    for (const Layout layout : {Layout::row_major, Layout::column_major})
      EXPECT_EQ(positions_of(find(Placed(values, layout, place()).view(), {.count = 1}).indices),
                Positions{0});
  }
}

TEST_P(Endmember, TellsApartDistancesThatTheRunningScoresCannot) {
  // Heights of 3e-6 that differ by 1e-7 of themselves: 2e-18 in squares that started near 1.
  const Array values = make_array({200, 2}, DType::float64, [](int64_t i) {
    const int64_t pixel = i / 2;
    if (pixel < 2) return Number(pixel * (i % 2 == 0 ? 0.6L : 0.8L));
    const long double along = pixel / 201.0L;
    const long double height = 3e-6L * (pixel == 77 ? 1 + 1e-7L : 1);
    return Number(i % 2 == 0 ? 0.6L * along - 0.8L * height : 0.8L * along + 0.6L * height);
  });
  EXPECT_EQ(positions(values, {.count = 3, .first = 0}), (Positions{0, 1, 77}));
}

TEST_P(Endmember, DoesNotDependOnScaleOrOffset) {
  const Array values = mixed_cube({300, 10}, DType::uint16, 5, 0.01, 10000);
  const Numbers numbers = numbers_of(values);
  const auto changed = [&](long double factor, long double offset) {
    return make_array(values.shape, DType::float64, [&](int64_t i) { return numbers[i] * factor + offset; });
  };
  for (const EndmemberMethod method : all_methods) {
    const Positions expected = positions(values, {.count = 7, .method = method});
    for (const long double factor : {1e-300L, 1e290L})
      EXPECT_EQ(positions(changed(factor, 0), {.count = 7, .method = method}), expected);
  }
  EXPECT_EQ(positions(changed(1, 1e12L), {.count = 7}), positions(values, {.count = 7}));
  const Array logs = find(placed(changed(1e290L, 0)), {.count = 7}).log_volumes;
  EXPECT_NEAR(numbers_of(logs)[6].real(),
              reference_simplex(spectra_of(values), 7).log_volumes[6] + 6 * std::log(1e290), 1e-8);
}

TEST_P(Endmember, LeavesOutPixelsAndBands) {
  const Array values = mixed_cube({21, 30, 40}, DType::float32, 6);
  const Array mask = make_array({21, 30}, DType::uint8, [](int64_t i) { return Number(i % 3 != 0); });
  std::vector<int64_t> bands;
  for (int64_t band = 39; band > 0; --band) {
    if (band % 5 != 0) bands.push_back(band);
  }
  for (int64_t i = 0; i < values.size(); ++i) {
    if (i % 5 == 0 || i % 311 == 0) values.as<float>()[i] = std::array{NAN, INFINITY, -0.1F}[i % 3];
  }
  Spectra pixels = spectra_of(values);
  for (std::size_t i = 0; i < pixels.size(); ++i) {
    for (int band = 0; band < 40; ++band) {
      long double& value = pixels[i][band];
      value = band % 5 == 0 ? 0 : i % 3 == 0 || std::isinf(value) || value == -0.1F ? NAN : value;
    }
  }
  for (const Layout layout : {Layout::row_major, Layout::column_major}) {
    const Placed cube(values, layout, place());
    const Endmembers found =
        find(cube.view(), {.count = 10, .mask = placed(mask), .bands = bands, .ignore_value = -0.1});
    EXPECT_EQ(positions_of(found.indices), reference_simplex(pixels, 10).positions);
    EXPECT_EQ(found.spectra.shape, (Dims{10, 40}));
  }
}

TEST_P(Endmember, KeepsPositionsPastAMaskedPixel) {
  const Array cube = placed({2, 2, 3}, DType::float32, {9, 9, 9, 1, 0, 0, 0, 1, 0, 0, 0, 1});
  const Array mask = placed({2, 2}, DType::uint8, {0, 1, 1, 1});
  EXPECT_EQ(positions_of(find(cube, {.count = 3, .mask = mask}).indices), (Positions{1, 2, 3}));
}

TEST_P(Endmember, IgnoresZeroOnlyInUsedBands) {
  const Array values = make_array({4, 3}, DType::uint16, {50, 0, 0, 1, 1, 0, 5, 1, 0, 1, 4, 0});
  const std::vector<int64_t> bands{0, 1};
  EXPECT_EQ(positions(values, {.count = 3, .bands = bands, .ignore_value = 0}), (Positions{2, 3, 1}));
}

TEST_P(Endmember, StartsWhereItIsTold) {
  const Array values = mixed_cube({400, 12}, DType::float64, 5);
  EXPECT_EQ(positions(values, {.count = 6, .first = 123}),
            reference_simplex(spectra_of(values), 6, 123).positions);
  EXPECT_EQ(positions(values, {.count = 3, .method = EndmemberMethod::atgp, .first = 123})[0], 123);
}

TEST_P(Endmember, NFindrEndsWhereNoSwapGrowsTheVolume) {
  const Array values = random({700, 14}, {.dtype = DType::float32});
  const Spectra pixels = spectra_of(values);
  for (const int64_t count : {2, 8, 9, 12}) {
    const Endmembers found = find(placed(values), {.count = count, .method = EndmemberMethod::nfindr});
    EXPECT_LE(best_swap(pixels, positions_of(found.indices)), 1 + 1e-9);
    if (count == 2) continue;
    const Simplex start = reference_simplex(pixels, count);
    ASSERT_GT(best_swap(pixels, start.positions), 1.001);
    EXPECT_GT(numbers_of(found.log_volumes).back().real(), start.log_volumes.back());
  }
}

TEST_P(Endmember, AtgpFollowsItsFormula) {
  const Array values = mixed_cube({25, 25, 20}, DType::int16, 8);
  EXPECT_EQ(positions(values, {.count = 20, .method = EndmemberMethod::atgp}),
            reference_targets(spectra_of(values), 20));
}

TEST_P(Endmember, EveryMethodFindsPurePixels) {
  const Spectra pure = spectra_of(mixed_cube({5, 30}, DType::float64, 40));
  const Spectra shares = spectra_of(mixed_cube({500, 5}, DType::float64, 7));
  // Around zero, VCA cannot divide by the brightness.
  for (const long double offset : {0.0L, -55.0L}) {
    const Array values = make_array({500, 30}, DType::float32, [&](int64_t i) {
      if (i / 30 % 100 == 42) return pure[i / 3000][i % 30] + offset;
      long double sum = 0;
      long double weight = 0;
      for (int j = 0; j < 5; ++j) {
        sum += shares[i / 30][j] * pure[j][i % 30];
        weight += shares[i / 30][j];
      }
      return sum / weight + offset;
    });
    for (const EndmemberMethod method : all_methods) {
      const Positions found = positions(values, {.count = 5, .method = method});
      EXPECT_EQ(std::set(found.begin(), found.end()), (std::set<int64_t>{42, 142, 242, 342, 442}));
      EXPECT_TRUE(fails(ErrorKind::value, "spans only 5 of the 7",
                        [&] { positions(values, {.count = 7, .method = method}); }));
    }
  }
}

TEST_P(Endmember, VcaDependsOnItsSeedAlone) {
  for (const double noise : {0.01, 3.0}) {
    const Array values = mixed_cube({20, 30, 25}, DType::float32, 6, noise);
    const EndmembersOptions options{.count = 6, .method = EndmemberMethod::vca, .seed = 3, .device = "cpu"};
    const Positions expected = positions_of(endmembers(values, options).indices);
    EXPECT_EQ(positions_of(find(Placed(values, Layout::column_major, place()).view(), options).indices),
              expected);
    EXPECT_NE(positions(values, {.count = 6, .method = EndmemberMethod::vca, .seed = 4}), expected);
  }
}

TEST_P(Endmember, EstimatesTheCount) {
  for (const int64_t sources : {1, 4, 9}) {
    for (const double brightness : {1e-100, 1e100}) {
      const Array cube = placed(mixed_cube({40, 50, 45}, DType::float64, sources, 0.002, brightness));
      EXPECT_EQ(count_endmembers(cube, {.device = device()}), sources);
    }
  }
  const Array values = mixed_cube({2000, 45}, DType::float32, 4, 0.002);
  for (int64_t pixel = 0; pixel < 2000; pixel += 7) values.at<float>(pixel, pixel % 45) = -9999;
  const Placed cube(values, Layout::column_major, place());
  EXPECT_EQ(find(cube.view(), {.ignore_value = -9999}).indices.shape, Dims{4});
  EXPECT_TRUE(
      fails(ErrorKind::value, "45 pixels of 45 bands", [&] { find(cube.view().slice(0, 0, 45), {}); }));
}

TEST_P(Endmember, WritesToOutAndReportsProgress) {
  const Array values = mixed_cube({200, 8}, DType::float32, 4);
  const Array cube = placed(values);
  const Placed indices({4}, DType::int64, Layout::reversed, place());
  std::vector<int64_t> heard;
  const Progress progress{[](void* list, int64_t done, int64_t total) {
                            static_cast<std::vector<int64_t>*>(list)->push_back(10 * total + done);
                          },
                          &heard};
  find(cube, {.count = 4, .progress = progress, .out = indices.view(), .out_spectra = cube.slice(0, 0, 4)});
  const Positions expected = reference_simplex(spectra_of(values), 4).positions;
  EXPECT_EQ(positions_of(indices.view()), expected);
  EXPECT_TRUE(indices.surroundings_are_intact());
  EXPECT_EQ(spectra_of(cube)[3], spectra_of(values)[expected[3]]);
  EXPECT_EQ(heard, (std::vector<int64_t>{41, 42, 43, 44}));
}

TEST_P(Endmember, SaysWhatIsWrong) {
  const Array cube = placed({2, 2, 2}, DType::float32, {1, 1, 1, 1, NAN, 1, 1, 1});
  const auto refuses = [&](const char* text, const EndmembersOptions& options) {
    return fails(ErrorKind::value, text, [&] { find(cube, options); });
  };
  for (const EndmemberMethod method : all_methods) {
    EXPECT_EQ(positions_of(find(cube, {.count = 1, .method = method}).indices), Positions{0});
    EXPECT_TRUE(refuses("spans only 1 of the 1000000000000", {.count = 1000000000000, .method = method}));
  }
  EXPECT_TRUE(refuses("count is 0", {.count = 0}));
  EXPECT_TRUE(refuses("first is 4, but the cube has 4 pixels", {.count = 1, .first = 4}));
  EXPECT_TRUE(refuses("first is 2, a pixel that", {.count = 1, .first = 2}));
  EXPECT_TRUE(refuses("vca takes a seed", {.method = EndmemberMethod::vca, .first = 0}));
  EXPECT_TRUE(refuses("no pixel is left", {.count = 1, .ignore_value = 1}));
  EXPECT_TRUE(refuses("the mask is 4, but the cube's pixels are 2x2",
                      {.mask = placed({4}, DType::uint8, {1, 1, 1, 1})}));
  EXPECT_TRUE(refuses("no band 2", {.bands = std::vector<int64_t>{0, 2}}));
  EXPECT_TRUE(refuses("lists 1 twice", {.bands = std::vector<int64_t>{1, 1}}));
  EXPECT_TRUE(refuses("bands is empty", {.bands = std::vector<int64_t>{}}));
  EXPECT_TRUE(fails(ErrorKind::value, "no pixels", [&] { find(cube.slice(0, 0, 0), {}); }));
  EXPECT_TRUE(fails(ErrorKind::value, "no bands", [&] { find(cube.slice(2, 0, 0), {}); }));
  EXPECT_TRUE(
      fails(ErrorKind::value, "rows x columns x bands", [&] { find(placed({1}, DType::uint8, {1}), {}); }));
  EXPECT_TRUE(fails(ErrorKind::type, "complex64", [&] { find(placed({1, 1}, DType::complex64, {1}), {}); }));
}

TEST_P(Endmember, LargeCubeSpansSeveralTasksAndParts) {
  const Array values = mixed_cube({300, 301, 50}, DType::float32, 10, 0.002);
  expect_simplex(values, 12);
  EXPECT_EQ(count_endmembers(placed(values), {.device = device()}), 10);
}

class Purified : public OnEachTarget {
 protected:
  /// `cube` holds `values`. The Python tests compare the CPU's answer with the method's definition.
  static void expect_as_on_cpu(const View& cube, const View& values, EndmembersOptions options) {
    options.method = EndmemberMethod::purified;
    options.device = "cpu";
    const Endmembers expected = endmembers(values, options);
    options.device = device();
    const Endmembers found = endmembers(cube, options);
    EXPECT_EQ(positions_of(found.indices), positions_of(expected.indices));
    const Numbers spectra = numbers_of(expected.spectra);
    EXPECT_TRUE(holds(found.spectra, spectra, std::vector(spectra.size(), 1e-8L)));
    EXPECT_EQ(numbers_of(endmembers(cube, options).spectra), numbers_of(found.spectra));
  }
};
ROWCOL_RUN_ON_EACH_TARGET(Purified);

TEST_P(Purified, AveragesThePurePixelsWhateverTheirLight) {
  const Array cube = placed({6, 2}, DType::uint8, {1, 1, 4, 0, 0, 0, 2, 0, 0, 1, 0, 3});
  const Endmembers found = endmembers(cube, {.method = EndmemberMethod::purified, .device = device()});
  EXPECT_EQ(positions_of(found.indices), (Positions{1, 4}));
  EXPECT_TRUE(holds(found.spectra, {3, 0, 0, 2}, std::vector(4, 1e-14L)));
}

TEST_P(Purified, AgreesAtEveryCount) {
  for (const int64_t count : {1, 5, 6, 11, 17}) {
    SCOPED_TRACE(count);
    const Array values = mixed_cube({261, 22}, DType::float64, max<int64_t>(count, 2));
    expect_as_on_cpu(placed(values), values, {.count = count});
  }
}

TEST_P(Purified, AgreesInEveryLayoutWithPixelsAndBandsLeftOut) {
  const Array values = mixed_cube({13, 17, 12}, DType::int16, 3);
  values.at<int16_t>(2, 3, 1) = -1;
  values.at<int16_t>(4, 1, 2) = 9000;
  const std::vector<int64_t> bands{0, 1, 2, 3, 4, 6, 7, 8, 9, 11};
  for (const Layout layout : all_layouts) {
    SCOPED_TRACE(describe(values.shape, values.dtype, layout));
    expect_as_on_cpu(Placed(values, layout, place()).view(), values,
                     {.count = 3, .bands = bands, .ignore_value = -1});
  }
}

TEST_P(Purified, SuggestsACountFromACliffOrFromTheMisfits) {
  const auto suggest = [](const View& values) {
    return detail::suggest_count(placed(values), {.device = device()});
  };
  const detail::SuggestedCount by_cliff = suggest(mixed_cube({400, 24}, DType::float32, 3, 0.001));
  EXPECT_EQ(by_cliff.count, 3);
  EXPECT_TRUE(by_cliff.misfits.empty());

  const Array few = mixed_cube({22, 24}, DType::float32, 3, 0.001);
  const detail::SuggestedCount by_misfit = suggest(few);
  const std::vector<double> expected = detail::suggest_count(few, {.device = "cpu"}).misfits;
  EXPECT_EQ(by_misfit.count, 3);
  ASSERT_EQ(by_misfit.misfits.size(), 10);
  for (std::size_t i = 0; i < 10; ++i) EXPECT_NEAR(by_misfit.misfits[i], expected[i], 1e-7);
}

TEST_P(Purified, SaysWhatIsWrong) {
  const Array cube = placed({3, 2}, DType::float32, {1, 0, 0, 1, 1, 1});
  EXPECT_TRUE(fails(ErrorKind::value, "spans only 2 of the 1000000000000", [&] {
    endmembers(cube, {.count = 1000000000000, .method = EndmemberMethod::purified, .device = device()});
  }));
  EXPECT_TRUE(fails(ErrorKind::value, "method", [&] { count_endmembers(cube, {.method = CountMethod{2}}); }));
}

}  // namespace
}  // namespace rowcol::test
