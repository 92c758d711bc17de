#include "support/targets.hpp"
#include "support/window_reference.hpp"

namespace rowcol::test {
namespace {

const std::vector all_modes{PoolMode::max, PoolMode::min, PoolMode::mean, PoolMode::sum};

class Pool : public OnEachTarget {
 protected:
  static void check(const View& values, AxisPair size, AxisPair stride, PoolMode mode,
                    Layout layout = Layout::row_major, ImageAxes axes = {}) {
    SCOPED_TRACE(
        describe(values.shape, values.dtype, layout) + ", size, stride and mode " +
        to_string(Dims{size.rows, size.columns, stride.rows, stride.columns, static_cast<int>(mode)}));
    const Expected expected = reference_pool(upright(values, axes), size, stride, mode);
    const Placed input(values, layout, place());
    PoolOptions options{.stride = stride, .mode = mode, .device = device(), .axes = axes};
    const Array result = pool(input.view(), size, options);
    const Placed output(result.shape, result.dtype, layout == Layout::row_major ? Layout::odd_pitch : layout,
                        place());
    options.out = output.view();
    pool(input.view(), size, options);
    EXPECT_TRUE(holds(upright(output.view(), axes), expected.values, expected.tolerances));
    EXPECT_TRUE(holds(result, numbers_of(output.view())));
    EXPECT_TRUE(output.surroundings_are_intact());
  }
};

using PoolLarge = Pool;

TEST_P(Pool, StacksAndOtherAxes) {
  for (const PoolMode mode : all_modes) {
    for (const DType dtype : {DType::uint8, DType::int64, DType::float32}) {
      const Array stack = random_array({7, 3, 21, 22}, dtype);
      for (const auto& [size, stride] : {std::pair{2, 2}, {3, 2}, {5, 1}, {19, 1}, {21, 21}})
        check(stack, size, stride, mode, Layout::row_major, {-2, -1});
      for (const ImageAxes axes : {ImageAxes{1, 2}, {0, 2}, {1, 3}, {3, 2}, {2, 0}, {0, 1}})
        check(stack, {3, 2}, {1, 2}, mode, Layout::row_major, axes);
    }
    check(random_array({3, 4, 900}, DType::float32), {2, 40}, {1, 3}, mode, Layout::pitched, {1, 2});
  }
}

TEST_P(Pool, KnownAnswersAndTypes) {
  const Array values =
      make_array({3, 5}, DType::int8, {1, 2, -3, -4, 99, 5, 7, -6, -128, 99, 99, 99, 99, 99, 99});
  const std::vector<Numbers> answers{{7, -3}, {1, -128}, {3.75, -35.25}, {15, -141}};
  const std::vector types{DType::int8, DType::int8, DType::float64, DType::int64};
  for (const PoolMode mode : all_modes) {
    const Array result = pool(placed(values), 2, {.mode = mode, .device = device()});
    EXPECT_EQ(result.shape, (Dims{1, 2}));
    EXPECT_EQ(result.dtype, types[static_cast<int>(mode)]);
    EXPECT_TRUE(holds(result, answers[static_cast<int>(mode)]));
    EXPECT_EQ(reference_pool(values, 2, 2, mode).values, answers[static_cast<int>(mode)]);
  }
  EXPECT_EQ(pool(placed({1, 1}, DType::uint8, {1}), 1, {.mode = PoolMode::sum}).dtype, DType::uint64);
}

TEST_P(Pool, NanAndInfinityReachOnlyTheirWindows) {
  EXPECT_TRUE(
      holds(pool(placed({1, 4}, DType::float32, {1, NAN, -2, -3}), {1, 2}, {.device = device()}), {NAN, -2}));
  for (const DType dtype : {DType::float32, DType::float64}) {
    const Array values = make_array({70, 90}, dtype, [](int64_t i) -> Number {
      return i == 500 ? NAN : i == 800 ? -NAN : i == 3000 ? INFINITY : i > 4400 ? -INFINITY : -1 - i % 13;
    });
    for (const PoolMode mode : all_modes) {
      for (const int64_t size : {2, 6, 19}) check(values, size, 1, mode);
    }
  }
}

TEST_P(Pool, EveryTypeAndMode) {
  for (const DType dtype : all_types) {
    for (const PoolMode mode : all_modes) {
      if (is_complex(dtype) && mode < PoolMode::mean) continue;
      const Array values = random_array({41, 47}, dtype);
      check(values, 3, 2, mode);
      check(values, 5, 1, mode);
      check(values, 20, 3, mode);
    }
  }
}

TEST_P(Pool, EveryLayout) {
  for (const Layout layout : all_layouts) {
    for (const int64_t size : {2, 4, 18})
      check(random_array({25, 31, 3}, DType::float32), size, size == 2 ? 2 : 1, PoolMode::max, layout);
  }
}

TEST_P(Pool, SizesAndStrides) {
  const Array values = random_array({75, 300}, DType::int16);
  for (int64_t size = 1; size <= 18; ++size) check(values, {size, 19 - size}, 1, all_modes[size % 4]);
  for (const int64_t size : {1, 2, 7, 9, 17, 34, 35, 75}) {
    for (const int64_t stride : {2, 5, 17, 40}) check(values, size, stride, all_modes[(size + stride) % 4]);
  }
  check(values, {75, 300}, INT64_MAX, PoolMode::mean);
  check(random_array({40, 90, 12}, DType::uint8), {33, 40}, {2, 7}, PoolMode::min);
}

TEST_P(Pool, ALoneWindowLeavesTheRestOfItsAxis) {
  for (const int64_t along : {1, 3, 20, 40}) {
    for (const int64_t size : {1, 2}) {
      check(random_array({100, 8}, DType::float32), {along, size}, {1, 8}, PoolMode::max);
      check(random_array({4, 600}, DType::float32), {size, along}, {4, 1}, PoolMode::mean);
      check(random_array({4, 100, 3}, DType::uint8), {size, along}, {9, 2}, PoolMode::sum);
    }
  }
}

TEST_P(Pool, LongWindows) {
  for (const int64_t stride : {1, 3, 1200}) {
    check(random_array({2700, 10}, DType::float32), {1200, 2}, {stride, 1}, PoolMode::max);
    check(random_array({2700, 3}, DType::uint8), {1500, 1}, {stride, 1}, PoolMode::sum);
    check(random_array({2, 9500}, DType::int32), {2, 4500}, {1, stride * 7}, PoolMode::min);
  }
}

TEST_P(Pool, TallWindowsOnAlignedRows) {
  for (const DType dtype : {DType::uint8, DType::int16, DType::float32, DType::int64}) {
    for (const int64_t size : {41, 530, 1100})
      check(random_array({1250, 48}, dtype), {size, 1}, 1, size == 530 ? PoolMode::min : PoolMode::max);
  }
}

TEST_P(Pool, IntegerMeansRoundAsAsked) {
  for (const DType dtype : {DType::uint8, DType::int16, DType::int32}) {
    const Array values = random_array({70, 600}, dtype);
    for (const AxisPair window : {AxisPair{2, 2}, {4, 1}, {30, 1}, {30, 7}}) {
      const Numbers means = reference_pool(values, window.rows, window.columns, PoolMode::mean).values;
      for (const Rounding rounding : {Rounding::truncate, Rounding::nearest}) {
        Numbers expected;
        for (const Number mean : means)
          expected.emplace_back(rounding == Rounding::nearest ? std::round(mean.real())
                                                              : std::trunc(mean.real()));
        const PoolOptions options{.stride = window.columns,
                                  .mode = PoolMode::mean,
                                  .dtype = dtype,
                                  .rounding = rounding,
                                  .device = device()};
        EXPECT_TRUE(holds(pool(placed(values), window.rows, options), expected));
      }
    }
  }
}

TEST_P(Pool, WrongArguments) {
  const Array a = placed(random_array({3, 4}, DType::complex64));
  EXPECT_TRUE(fails(ErrorKind::value, "pool: the size is 0x0", [&] { pool(a, 0); }));
  EXPECT_TRUE(fails(ErrorKind::value, "the stride is 1x-1", [&] { pool(a, 1, {.stride = {{1, -1}}}); }));
  EXPECT_TRUE(fails(ErrorKind::value, "a window of 4x4 does not fit an image of 3x4", [&] { pool(a, 4); }));
  EXPECT_TRUE(fails(ErrorKind::type, "complex64 values have no order", [&] { pool(a, 1); }));
}

TEST_P(PoolLarge, ManyBandsAndStrips) {
  const Array values = random_array({1200, 1500}, DType::float32);
  check(values, 3, 2, PoolMode::mean);
  for (const int64_t size : {15, 40}) check(values, size, 1, PoolMode::max);
}

ROWCOL_RUN_ON_EACH_TARGET(Pool);
ROWCOL_RUN_ON_EACH_TARGET(PoolLarge);

}  // namespace
}  // namespace rowcol::test
