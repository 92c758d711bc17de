#include <algorithm>

#include "support/spectral_reference.hpp"
#include "support/targets.hpp"

namespace rowcol::test {
namespace {

long double inner_product_of(const Reals& a, const Reals& b) {
  long double total = 0;
  for (std::size_t i = 0; i < a.size(); ++i) total += a[i] * b[i];
  return total;
}

Reals apart(Reals a, const Reals& b) {
  for (std::size_t i = 0; i < a.size(); ++i) a[i] -= b[i];
  return a;
}

/// Of the spectra that hold no NaN, by the textbook's formulas.
struct Gaussian {
  explicit Gaussian(Spectra spectra) : mean(spectra[0].size()), covariance(mean.size(), mean) {
    std::erase_if(spectra, [](const Reals& x) { return std::isnan(inner_product_of(x, x)); });
    for (const Reals& x : spectra) {
      for (std::size_t i = 0; i < x.size(); ++i) mean[i] += x[i] / spectra.size();
    }
    for (const Reals& x : spectra) {
      const Reals y = apart(x, mean);
      for (std::size_t i = 0; i < y.size(); ++i) {
        for (std::size_t j = 0; j < y.size(); ++j) covariance[i][j] += y[i] * y[j] / (spectra.size() - 1);
      }
    }
  }

  Reals times(const Reals& x) const {
    Reals result;
    for (const Reals& row : covariance) result.push_back(inner_product_of(row, x));
    return result;
  }

  /// Cholesky's method, with each spectrum as one more row.
  Spectra whitened(const Spectra& spectra) const {
    Spectra rows = covariance;
    for (const Reals& x : spectra) rows.push_back(apart(x, mean));
    for (std::size_t i = 0; i < rows.size(); ++i) {
      for (std::size_t j = 0; j <= i && j < mean.size(); ++j) {
        for (std::size_t k = 0; k < j; ++k) rows[i][j] -= rows[i][k] * rows[j][k];
        rows[i][j] = i == j ? std::sqrt(rows[i][j]) : rows[i][j] / rows[j][j];
      }
    }
    return {rows.begin() + mean.size(), rows.end()};
  }

  Reals mean;
  Spectra covariance;
};

testing::AssertionResult is_near(const View& found, const Numbers& expected, long double share) {
  long double largest = 0;
  for (const Number& number : expected) largest = std::fmax(largest, std::abs(number));
  return holds(found, expected,
               std::vector(expected.size(), largest * (found.dtype == DType::float32 ? 2e-7L : share)));
}

class Detection : public OnEachTarget {
 protected:
  /// `pixels` are the cube's, with NaN in those that the options leave out.
  static void expect_detectors(const View& cube, const Spectra& pixels, DetectOptions options = {}) {
    const Array target = mixed_cube({1, cube.shape[cube.rank() - 1]}, DType::float64, 2, 0.1);
    const Gaussian background(pixels);
    const Reals t = background.whitened(spectra_of(target))[0];
    Numbers rx;
    Numbers ace;
    Numbers matched;
    for (const Reals& x : background.whitened(pixels)) {
      rx.emplace_back(inner_product_of(x, x));
      matched.emplace_back(inner_product_of(t, x) / inner_product_of(t, t));
      ace.push_back(matched.back().real() * inner_product_of(t, x) / inner_product_of(x, x));
    }
    options.device = device();
    EXPECT_TRUE(is_near(detect(cube, options), rx, 1e-9));
    const Array there = placed(target);
    options.target = there;
    EXPECT_TRUE(is_near(detect(cube, options), ace, 1e-9));
    options.method = Detector::matched;
    EXPECT_TRUE(is_near(detect(cube, options), matched, 1e-9));
  }

  /// Each component v must satisfy C v = variance N v and v' N v = 1, where `noise` multiplies by N.
  static void expect_components(const Components& found, const Spectra& pixels,
                                const std::function<Reals(const Reals&)>& noise) {
    const Gaussian signal(pixels);
    EXPECT_TRUE(is_near(found.mean, {signal.mean.begin(), signal.mean.end()}, 1e-14));
    const Reals variances = spectra_of(found.variances)[0];
    EXPECT_TRUE(std::ranges::is_sorted(variances, std::greater()));
    const Spectra components = spectra_of(found.components);
    for (std::size_t j = 0; j < components.size(); ++j) {
      const Reals& v = components[j];
      EXPECT_GT(std::ranges::max(v), -std::ranges::min(v));
      Reals expected = noise(v);
      EXPECT_NEAR(inner_product_of(v, expected), 1, 1e-9);
      for (long double& entry : expected) entry *= variances[j];
      const Reals error = apart(signal.times(v), expected);
      EXPECT_LT(inner_product_of(error, error), 1e-16 * inner_product_of(expected, expected));
    }
    Numbers scores;
    for (const Reals& x : pixels) {
      for (const Reals& v : components) scores.emplace_back(inner_product_of(apart(x, signal.mean), v));
    }
    EXPECT_TRUE(is_near(found.scores, scores, 1e-12));
  }

  static void expect_transforms(const View& cube, const Spectra& pixels, int64_t count,
                                ComponentsOptions options = {}) {
    options.device = device();
    expect_components(pca(cube, count, options), pixels, [](const Reals& v) { return v; });
    const std::size_t columns = cube.shape[1];
    Spectra differences;
    for (std::size_t i = 0; i + columns + 1 < pixels.size(); ++i) {
      if (i % columns + 1 < columns) differences.push_back(apart(pixels[i], pixels[i + columns + 1]));
    }
    const Gaussian noise(differences);
    expect_components(mnf(cube, count, options), pixels, [&](Reals v) {
      for (long double& entry : v) entry /= 2;
      return noise.times(v);
    });
  }
};
ROWCOL_RUN_ON_EACH_TARGET(Detection);

TEST_P(Detection, EveryWidthOfTheTriangle) {
  for (const int64_t bands : {1, 3, 32, 33, 95, 170}) {
    SCOPED_TRACE(bands);
    const Array cube = mixed_cube({bands < 40 ? 41 : 19, 17, bands}, DType::float64, 4, 0.05);
    expect_detectors(placed(cube), spectra_of(cube));
    expect_transforms(placed(cube), spectra_of(cube), std::min<int64_t>(bands, 13));
  }
}

TEST_P(Detection, EveryLayoutAndType) {
  const std::vector types{DType::float32, DType::uint16, DType::int16, DType::uint8, DType::int64};
  for (std::size_t turn = 0; const Layout layout : all_layouts) {
    const Array values = mixed_cube({13, 11, 21}, types[turn++ % types.size()], 4, 0.05);
    SCOPED_TRACE(describe(values.shape, values.dtype, layout));
    const Placed cube(values, layout, place());
    expect_detectors(cube.view(), spectra_of(values));
    expect_transforms(cube.view(), spectra_of(values), 3);
  }
}

TEST_P(Detection, EveryWidthOfTheProjection) {
  const std::vector types{DType::float32, DType::int16, DType::float64};
  for (const Layout layout : {Layout::row_major, Layout::column_major}) {
    for (std::size_t turn = 0; const int64_t count : {10, 16, 27}) {
      const Array values = mixed_cube({36, 5, 36}, types[turn++], 4, 0.05);
      SCOPED_TRACE(describe(values.shape, values.dtype, layout));
      const Placed cube(values, layout, place());
      expect_transforms(cube.view(), spectra_of(values), count);
    }
  }
}

TEST_P(Detection, HoldsWhereTheSampledRowsAreUnlikeTheRest) {
  const Array plain = mixed_cube({40, 4, 3}, DType::float64, 3, 0.05);
  const auto expect_with = [&](const std::function<long double(int64_t, double)>& change) {
    const Array cube = make_array(plain.shape, DType::float64,
                                  [&](int64_t i) { return Number(change(i, plain.as<double>()[i])); });
    expect_detectors(placed(cube), spectra_of(cube));
    expect_transforms(placed(cube), spectra_of(cube), 2);
  };
  for (const double factor : {0.0, 1e-200, 20.0})
    expect_with([&](int64_t i, double value) { return i / 12 % 32 == 0 ? factor * value : value; });
  // In a sampled row, in another, and in the corner that belongs to no pair.
  for (const int64_t gap : {1, 100, 39 * 12})
    expect_with([&](int64_t i, double value) { return i == gap ? nan : value; });
}

TEST_P(Detection, LeavesPixelsOut) {
  const Array values = mixed_cube({14, 15, 6}, DType::float32, 3, 0.05);
  const Array mask = make_array({14, 15}, DType::uint8, [](int64_t i) { return Number(i % 7 != 2); });
  values.as<float>()[6 * 20 + 1] = NAN;
  values.as<float>()[6 * 41 + 5] = INFINITY;
  values.as<float>()[6 * 209] = -9999;
  Spectra pixels = spectra_of(values);
  for (std::size_t i = 0; i < pixels.size(); ++i) {
    if (i % 7 == 2 || i == 41 || i == 209) pixels[i][0] = nan;
  }
  const Array there = placed(mask);
  for (const Layout layout : {Layout::row_major, Layout::column_major}) {
    const Placed cube(values, layout, place());
    expect_detectors(cube.view(), pixels, {.mask = there, .ignore_value = -9999});
    expect_transforms(cube.view(), pixels, 2, {.mask = there, .ignore_value = -9999});
  }
}

TEST_P(Detection, ConstantRepeatedAndUnusedBandsChangeNothing) {
  const Array plain = mixed_cube({12, 12, 5}, DType::float64, 3, 0.05);
  const Array wider = placed(make_array({12, 12, 8}, DType::float64, [&](int64_t i) {
    const double* const pixel = plain.as<double>() + i / 8 * 5;
    return Number(i % 8 < 5 ? pixel[i % 8] : i % 8 == 5 ? 0.1L : i % 8 == 6 ? pixel[2] : nan);
  }));
  const std::vector<int64_t> bands{0, 1, 2, 3, 4, 5, 6};
  EXPECT_TRUE(is_near(detect(wider, {.bands = bands, .device = device()}), numbers_of(detect(plain)), 1e-10));
  EXPECT_TRUE(is_near(mnf(wider, 5, {.bands = bands, .device = device()}).variances,
                      numbers_of(mnf(plain, 5).variances), 1e-10));
  EXPECT_TRUE(
      fails(ErrorKind::value, "spans only 5", [&] { mnf(wider, 6, {.bands = bands, .device = device()}); }));
  const Array flat = placed({3, 2}, DType::float64, {0.1, 7, 0.1, 7, 0.1, 7});
  EXPECT_TRUE(holds(detect(flat, {.device = device()}), {0, 0, 0}));
  const Array target = placed({2}, DType::float64, {1, 1});
  EXPECT_TRUE(fails(ErrorKind::value, "does not differ",
                    [&] { detect(flat, {.target = target, .device = device()}); }));
}

TEST_P(Detection, HoldsAtAnyScaleAndOffset) {
  for (const long double scale : {0x1p-1000L, 1.0L, 0x1p900L}) {
    const Array cube =
        placed({4, 1}, DType::float64, {1e6L * scale, 1e6L * scale, 1e6L * scale, (1e6L + 4) * scale});
    EXPECT_TRUE(is_near(detect(cube, {.device = device()}), {0.25, 0.25, 0.25, 2.25}, 1e-12));
  }
}

TEST_P(Detection, ClassifiesByTheFirstSmallestAngle) {
  const Array spectra = placed({6, 2}, DType::float64, {nan, 1, 0, 0, 1, 0, 0, 2, 3, 0, 1, 1e-9});
  const Array cube =
      placed({8, 2}, DType::float64, {9, -1, 0, 1e-200, 1e200, 2e191, 0, 0, 1, infinity, 1, 2, -1, -9, 5, 0});
  EXPECT_TRUE(holds(classify(cube, spectra, {.device = device()}), {2, 3, 5, -1, -1, 3, 2, 2}));
  EXPECT_TRUE(
      holds(classify(cube, spectra, {.max_angle = 0.2, .device = device()}), {2, 3, 5, -1, -1, -1, -1, 2}));
  EXPECT_TRUE(
      holds(classify(cube, spectra, {.max_angle = 0, .device = device()}), {-1, 3, -1, -1, -1, -1, -1, 2}));
}

TEST_P(Detection, ClassesAreThoseOfTheAngles) {
  const Array values = mixed_cube({9, 20, 37}, DType::int16, 11, 0.05);
  const Array spectra = mixed_cube({11, 37}, DType::float64, 11);
  const Array mask = make_array({9, 20}, DType::uint8, [](int64_t i) { return Number(i % 5); });
  Numbers expected = numbers_of(argmin(spectral_angle(values, spectra), {.axis = 2}));
  for (std::size_t i = 0; i < expected.size(); i += 5) expected[i] = -1;
  const Array there = placed(mask);
  for (const Layout layout : all_layouts) {
    const Placed cube(values, layout, place());
    EXPECT_TRUE(holds(classify(cube.view(), placed(spectra), {.mask = there, .device = device()}), expected));
  }
}

TEST(DetectionErrors, SayWhatIsWrong) {
  const Array cube = random_array({4, 5, 3}, DType::float32);
  const Array two = random_array({2, 3}, DType::float32);
  const Array nothing = make_array({4, 5}, DType::uint8, Numbers(20));
  const auto rejects = [](const char* text, const std::function<void()>& call) {
    EXPECT_TRUE(fails(ErrorKind::value, text, call));
  };
  rejects("pca: count is 4", [&] { pca(cube, 4); });
  rejects("mnf: count is 0", [&] { mnf(cube, 0); });
  rejects("rows x columns x bands", [&] { mnf(two, 1); });
  rejects("lower right", [&] { mnf(cube.slice(0, 0, 1), 1); });
  rejects("no pixel is left", [&] { pca(cube, 1, {.mask = nothing}); });
  rejects("one pixel is left", [&] { detect(two.slice(0, 0, 1)); });
  rejects("takes no target", [&] { detect(cube, {.target = two, .method = Detector::rx}); });
  rejects("need a target", [&] { detect(cube, {.method = Detector::ace}); });
  rejects("there are 2 targets", [&] { detect(cube, {.target = two, .method = Detector::matched}); });
  rejects("the bands differ", [&] { detect(cube, {.target = nothing}); });
  const Array gap = make_array({3}, DType::float64, {1, nan, 1});
  rejects("holds nan in band 1", [&] { detect(cube, {.target = gap}); });
  rejects("max_angle is -1", [&] { classify(cube, two, {.max_angle = -1}); });
}

}  // namespace
}  // namespace rowcol::test
