// Variances and norms, and every reduction over several axes and without NaN, against plain loops.

#include <algorithm>
#include <cmath>

#include "support/memory_limit.hpp"
#include "support/targets.hpp"

namespace rowcol::test {
namespace {

bool has_nan_part(Number value) { return std::isnan(value.real()) || std::isnan(value.imag()); }

/// The terms of each result, in row-major order.
std::vector<Numbers> terms_of(const View& a, const Dims& axes, bool skip_nan) {
  const auto is_kept = [&](int axis) { return std::ranges::count(axes, axis) == 0; };
  int64_t outputs = 1;
  for (int axis = 0; axis < a.rank(); ++axis) outputs *= is_kept(axis) ? a.shape[axis] : 1;
  std::vector<Numbers> groups(outputs);
  for (int64_t index = 0; const Number value : numbers_of(a)) {
    int64_t output = 0;
    int64_t step = 1;
    int64_t rest = index++;
    for (int axis = a.rank() - 1; axis >= 0; rest /= a.shape[axis--]) {
      if (!is_kept(axis)) continue;
      output += rest % a.shape[axis] * step;
      step *= a.shape[axis];
    }
    if (!skip_nan || !has_nan_part(value)) groups[output].push_back(value);
  }
  return groups;
}

Number total_of(const Numbers& terms, Number origin = 0) {
  Number total = 0;
  for (const Number term : terms) total += term - origin;
  return total;
}

long double variance_of(const Numbers& terms, int ddof = 0) {
  if (std::ssize(terms) <= ddof) return nan;
  const Number offset = total_of(terms, terms[0]) / static_cast<long double>(terms.size());
  long double squares = 0;
  for (const Number term : terms) squares += std::norm(term - terms[0] - offset);
  return squares / static_cast<long double>(std::ssize(terms) - ddof);
}

long double norm_of(const Numbers& terms) {
  long double squares = 0;
  for (const Number term : terms) squares += std::norm(term);
  return std::sqrt(squares);
}

class Statistics : public OnEachTarget {
 protected:
  /// Within `slack` times the result type's precision, relative to the result or to `least_size`.
  static testing::AssertionResult agrees(const View& found, const std::vector<Numbers>& groups,
                                         const std::function<Number(const Numbers&)>& reference,
                                         long double slack, long double least_size = 0) {
    Numbers expected;
    std::vector<long double> tolerances;
    for (const Numbers& terms : groups) {
      expected.push_back(reference(terms));
      const long double size =
          has_nan_part(expected.back()) ? 0 : std::max(least_size, std::abs(expected.back()));
      tolerances.push_back(slack == 0 ? 0 : slack * epsilon_of(found.dtype) * size);
    }
    return holds(found, expected, tolerances);
  }

  static void check_moments(const View& input, const std::vector<Numbers>& groups, const Dims& axes,
                            bool skip_nan) {
    const long double slack = epsilon_of(input.dtype) > 1e-10 && !is_integer(input.dtype) ? 1 : 64;
    EXPECT_TRUE(agrees(
        rowcol::std(input, {.axes = axes, .skip_nan = skip_nan, .ddof = 1, .device = device()}), groups,
        [](const Numbers& terms) { return std::sqrt(variance_of(terms, 1)); }, slack));
    EXPECT_TRUE(agrees(norm(input, {.axes = axes, .skip_nan = skip_nan, .device = device()}), groups, norm_of,
                       slack));
  }

  static void check_sums(const View& input, const std::vector<Numbers>& groups, const Dims& axes,
                         bool skip_nan) {
    const Number none = is_complex(input.dtype) ? Number(nan, nan) : nan;
    const auto average = [&](const Numbers& terms) {
      return terms.empty() ? none : total_of(terms) / static_cast<long double>(terms.size());
    };
    for (const Accuracy accuracy : {Accuracy::standard, Accuracy::high}) {
      const SumOptions options{.accuracy = accuracy, .device = device(), .axes = axes, .skip_nan = skip_nan};
      EXPECT_TRUE(agrees(mean(input, options), groups, average, 1, 1));
      if (is_integer(input.dtype)) break;
      EXPECT_TRUE(agrees(
          sum(input, options), groups, [](const Numbers& terms) { return total_of(terms); }, 1, 10));
    }
  }

  void check_extremes(const View& input, const std::vector<Numbers>& groups, const Dims& axes,
                      bool skip_nan) {
    const bool smallest = variant_ % 2 == 1;
    const bool magnitude = variant_++ % 4 >= 2 || is_complex(input.dtype);
    using Call = Array (*)(const View&, const ExtremumOptions&);
    const Call choose = smallest ? Call{min} : Call{max};
    const auto key = [&](Number value) {
      return (smallest ? -1 : 1) * (magnitude ? std::abs(value) : value.real());
    };
    const auto best = [&](const Numbers& terms) {
      return terms.empty() ? nan : *std::ranges::max_element(terms, {}, key);
    };
    EXPECT_TRUE(agrees(
        choose(input, {.magnitude = magnitude, .device = device(), .axes = axes, .skip_nan = skip_nan}),
        groups, best, 0));
  }

  void check(const View& values, Layout layout, const std::vector<Dims>& choices, bool skip_nan) {
    const Placed input(values, layout, place());
    for (const Dims& axes : choices) {
      SCOPED_TRACE(describe(values.shape, values.dtype, layout) + ", axes " + to_string(axes));
      const std::vector<Numbers> groups = terms_of(values, axes, skip_nan);
      check_moments(input.view(), groups, axes, skip_nan);
      check_sums(input.view(), groups, axes, skip_nan);
      check_extremes(input.view(), groups, axes, skip_nan);
    }
  }

  /// The first elements are NaN, and a fifth of the rest.
  static Array with_gaps(const Dims& shape, DType dtype) {
    if (is_integer(dtype)) return random_array(shape, dtype);
    const Numbers values = numbers_of(random_array(shape, dtype));
    return make_array(shape, dtype,
                      [&](int64_t i) { return i < 80 || i * 7919 % 10007 < 2000 ? nan : values[i]; });
  }

  /// Few different magnitudes, so that the order of the terms decides the extremes' signs.
  static Array tied(const Dims& shape) {
    return make_array(shape, DType::float32, [](int64_t i) { return i * 7919 % 10007 % 7 - 3; });
  }

 private:
  int variant_ = 0;
};

using StatisticsSweep = Statistics;

TEST_P(StatisticsSweep, EveryTypeAndKernel) {
  for (const DType dtype : all_types) {
    for (const Dims& shape : {Dims{37, 72}, Dims{700, 3}, Dims{4, 2104}}) {
      check(random_array(shape, dtype), Layout::row_major, {{0}, {1}, {0, 1}}, false);
      check(with_gaps(shape, dtype), Layout::odd_pitch, {{0}, {1}}, true);
      if (!is_integer(dtype)) check(with_gaps(shape, dtype), Layout::row_major, {{0}, {1}}, true);
    }
  }
}

TEST_P(StatisticsSweep, EveryChoiceOfAxes) {
  std::vector<Dims> choices(16);
  for (int set = 0; set < 16; ++set) {
    for (int axis = 3; axis >= 0; --axis) {
      if ((set >> axis & 1) != 0) choices[set].push_back(axis);
    }
  }
  for (const Layout layout : {Layout::row_major, Layout::column_major, Layout::reversed, Layout::pitched})
    check(tied({3, 5, 4, 7}), layout, choices, false);
  check(with_gaps({3, 2, 2, 130}, DType::float64), Layout::row_major, choices, true);
}

TEST_P(StatisticsSweep, LinesCutIntoShares) {
  for (const DType dtype : {DType::int16, DType::float32, DType::complex128}) {
    check(with_gaps({3, 2, 20011}, dtype), Layout::row_major, {{2}, {0, 2}}, true);
    check(random_array({20011, 2, 3}, dtype), Layout::row_major, {{0}, {0, 2}}, false);
  }
}

TEST_P(Statistics, HostDataInTiles) {
  if (GetParam() != Target::gpu_from_host) return;
  const MemoryLimit limit(96 << 10);
  for (const Layout layout : {Layout::row_major, Layout::column_major}) {
    check(tied({40, 3, 300}), layout, {{0, 2}, {1, 2}, {0, 1, 2}}, false);
    check(with_gaps({2, 3, 5000}, DType::float64), layout, {{2}, {0, 2}}, true);
    check(random_array({40000, 3}, DType::int16), layout, {{0}}, false);
  }
  const Array gaps =
      make_array({2, 30000}, DType::float32, [](int64_t i) { return i == 29000 ? -infinity : nan; });
  EXPECT_TRUE(holds(argmax(gaps, {.device = device(), .skip_nan = true}), {29000}));
  EXPECT_TRUE(fails(ErrorKind::value, "All-NaN",
                    [&] { argmax(gaps, {.axis = 1, .device = device(), .skip_nan = true}); }));
}

TEST_P(Statistics, NothingCancels) {
  const std::vector<std::function<Number(int64_t)>> sequences{
      [](int64_t i) { return 1e15L + i * 7919 % 13; },
      [](int64_t i) { return i < 16 ? 1e9L + 0.1L : 0.1L * (i % 3); },
      [](int64_t i) { return 0x1p62L + i * 7919 % 13; }};
  for (std::size_t kind = 0; kind < sequences.size(); ++kind) {
    const Array a = make_array({2500, 16}, kind == 2 ? DType::int64 : DType::float64, sequences[kind]);
    for (const Dims& axes : {Dims{0}, Dims{0, 1}}) {
      EXPECT_TRUE(agrees(
          var(placed(a), {.axes = axes, .device = device()}), terms_of(a, axes, false),
          [](const Numbers& terms) { return variance_of(terms); }, 256))
          << kind;
    }
  }
  for (const DType dtype : all_types)
    EXPECT_TRUE(holds(var(placed({3001}, dtype, Numbers(3001, 100.1L)), {.device = device()}), {0}));
}

TEST_P(Statistics, NothingOverflowsOrUnderflowsNeedlessly) {
  for (const long double size : {1e-305L, 1e-170L, 1e-60L, 1e140L, 1e160L, 1e305L}) {
    // Sizes rise along the columns, so that a state changes its scale on the way.
    const Array a = make_array({300, 8}, DType::float64, [&](int64_t i) {
      return std::sin(i) * (i < 400 ? 0 : i < 1200 ? std::min(size, 1e-200L) : size);
    });
    for (const Dims& axes : {Dims{0}, Dims{0, 1}})
      check_moments(placed(a), terms_of(a, axes, false), axes, false);
  }
  const VarianceOptions options{.device = device()};
  EXPECT_TRUE(
      holds(rowcol::std(placed({2}, DType::float64, {0x1.8p1023L, -0x1.8p1023L}), options), {0x1.8p1023L}));
  EXPECT_TRUE(holds(rowcol::std(placed({2}, DType::float32, {0x1p127L, -0x1p127L}), options), {0x1p127L}));
  EXPECT_TRUE(holds(
      rowcol::std(placed({2}, DType::complex128, {{1e300L, 0x1p-1000L}, {1e300L, -0x1p-1000L}}), options),
      {0x1p-1000L}));
  EXPECT_TRUE(
      holds(norm(placed({2}, DType::float64, {0x3p-1074L, 0x4p-1074L}), {.device = device()}), {0x5p-1074L}));
}

TEST_P(Statistics, SpecialValuesAndNoTerms) {
  const Array a = placed({3, 2}, DType::float64, {nan, nan, nan, -infinity, 1, infinity});
  EXPECT_TRUE(holds(norm(a, {.axis = 1, .device = device()}), {nan, nan, infinity}));
  EXPECT_TRUE(holds(norm(a, {.axis = 1, .skip_nan = true, .device = device()}), {0, infinity, infinity}));
  EXPECT_TRUE(holds(var(a, {.axis = 0, .skip_nan = true, .device = device()}), {0, nan}));
  const auto found = max_with_index(a, {.axis = 1, .device = device(), .skip_nan = true});
  EXPECT_TRUE(holds(found.values, {nan, -infinity, infinity}));
  EXPECT_TRUE(holds(found.indices, {0, 1, 1}));
  EXPECT_TRUE(holds(argmin(a, {.axis = 0, .device = device(), .skip_nan = true}), {2, 1}));
  EXPECT_TRUE(fails(ErrorKind::value, "argmin: All-NaN slice",
                    [&] { argmin(a, {.axis = 1, .device = device(), .skip_nan = true}); }));
  EXPECT_TRUE(holds(var(placed({2}, DType::int8, {1, 2}), {.ddof = 2, .device = device()}), {infinity}));
  EXPECT_TRUE(holds(var(placed({0}, DType::float32, {}), {.device = device()}), {nan}));
  EXPECT_TRUE(holds(norm(placed({0}, DType::float32, {}), {.device = device()}), {0}));
}

TEST_P(Statistics, KeptAxesAndWrongOnes) {
  const Array a = placed({2, 2, 1}, DType::int32, {1, 2, 3, 4});
  const Placed out({1, 2, 1}, DType::int64, Layout::every_other, place());
  EXPECT_TRUE(
      holds(sum(a, {.out = out.view(), .device = device(), .axes = Dims{-1, 0}, .keepdims = true}), {4, 6}));
  EXPECT_EQ(argmax(a, {.device = device(), .keepdims = true}).shape, (Dims{1, 1, 1}));
  EXPECT_TRUE(fails(ErrorKind::value, "var: axis 1 is repeated", [&] { var(a, {.axes = Dims{1, -2}}); }));
  EXPECT_TRUE(fails(ErrorKind::value, "norm: axis 3 is out of range", [&] { norm(a, {.axes = Dims{3}}); }));
  EXPECT_TRUE(fails(ErrorKind::value, "not both", [&] { sum(a, {.axis = 0, .axes = Dims{1}}); }));
  EXPECT_TRUE(fails(ErrorKind::type, "argmax: positions", [&] { argmax(a, {.axes = Dims{0, 1}}); }));
}

ROWCOL_RUN_ON_EACH_TARGET(Statistics);
ROWCOL_RUN_ON_EACH_TARGET(StatisticsSweep);

}  // namespace
}  // namespace rowcol::test
