#include "support/targets.hpp"
#include "support/window_reference.hpp"

namespace rowcol::test {
namespace {

class SummedArea : public OnEachTarget {
 protected:
  static void check(const View& values, Layout from = Layout::row_major, Layout to = Layout::shifted,
                    ImageAxes axes = {}) {
    SCOPED_TRACE(describe(values.shape, values.dtype, from));
    Dims shape = values.shape;
    ++shape[axes.rows];
    ++shape[axes.columns];
    const Expected expected = reference_summed_area(upright(values, axes));
    const Placed input(values, from, place());
    const Placed output(
        shape, is_integer(values.dtype) ? DType::int64 : promote(values.dtype, DType::float64), to, place());
    summed_area(input.view(), {.out = output.view(), .device = device(), .axes = axes});
    EXPECT_TRUE(holds(upright(output.view(), axes), expected.values, expected.tolerances));
    EXPECT_TRUE(output.surroundings_are_intact());
  }

  /// Of the rows 1 2 3 and 4 5 6.
  static Array small_table(DType dtype = DType::uint8) {
    return summed_area(placed({2, 3}, dtype, {1, 2, 3, 4, 5, 6}), {.device = device()});
  }
};

using SummedAreaLarge = SummedArea;
using RectangleSums = SummedArea;

TEST_P(SummedArea, StacksAndOtherAxes) {
  for (const DType dtype : {DType::uint8, DType::int64, DType::float32, DType::complex128}) {
    for (const Dims& shape : {Dims{9, 1, 1, 1}, Dims{6, 19, 32, 1}, Dims{5, 9, 128, 1}, Dims{5, 7, 37, 3},
                              Dims{3, 70, 480, 1}, Dims{2, 70, 90, 3}, Dims{3, 4, 5, 40}})
      check(random_array(shape, dtype), Layout::row_major, Layout::shifted, {1, 2});
    for (const ImageAxes axes : {ImageAxes{0, 2}, {1, 3}, {3, 2}, {2, 0}, {0, 1}})
      check(random_array({3, 4, 5, 6}, dtype), Layout::pitched, Layout::row_major, axes);
  }
}

TEST_P(RectangleSums, OfAStack) {
  const Array stack = placed({2, 2, 3}, DType::uint8, {1, 2, 3, 4, 5, 6, 10, 20, 30, 40, 50, 60});
  const Array table = summed_area(stack, {.device = device(), .axes = {1, 2}});
  const Array rectangles = placed({3, 4}, DType::int32, {0, 0, 1, 2, 0, 1, 2, 2, 0, 0, 0, 0});
  const Array sums = rectangle_sums(table, rectangles, {.device = device(), .axes = {1, 2}});
  EXPECT_EQ(sums.shape, (Dims{2, 3}));
  EXPECT_TRUE(holds(sums, {3, 7, 0, 30, 70, 0}));
  EXPECT_TRUE(
      holds(rectangle_sums(table, rectangles, {.device = device(), .axes = {2, 1}}), {5, 9, 0, 50, 90, 0}));
}

TEST_P(SummedArea, KnownAnswer) {
  const Numbers expected{0, 0, 0, 0, 0, 1, 3, 6, 0, 5, 12, 21};
  EXPECT_TRUE(holds(small_table(), expected));
  EXPECT_EQ(reference_summed_area(make_array({2, 3}, DType::uint8, {1, 2, 3, 4, 5, 6})).values, expected);
}

TEST_P(SummedArea, OnesOfEveryWidth) {
  for (int64_t width = 0; width <= 70; ++width) {
    const int64_t rows = (70 - width) / 2;
    const Array products = make_array({rows + 1, width + 1}, DType::int64,
                                      [&](int64_t i) { return i / (width + 1) * (i % (width + 1)); });
    EXPECT_TRUE(holds(
        summed_area(placed({rows, width}, DType::uint8, Numbers(rows * width, 1)), {.device = device()}),
        numbers_of(products)));
  }
}

TEST_P(SummedArea, EveryTypeAndLayout) {
  for (const DType dtype : all_types) check(random_array({75, 530}, dtype));
  for (const Layout layout : all_layouts) check(random_array({40, 100, 3}, DType::int16), layout, layout);
  for (const Layout layout : all_layouts) check(random_array({0, 5}, DType::float32), layout, layout);
}

TEST_P(SummedArea, RowsOfWholeVectors) {
  for (const DType dtype : all_types) check(random_array({75, 464}, dtype));
  for (const int64_t width : {16, 224, 240, 448}) check(random_array({33, width}, DType::uint8));
}

TEST_P(SummedArea, ShapesAndChannels) {
  for (const Dims& shape : {Dims{1, 70000}, Dims{9000, 1}, Dims{64, 512}, Dims{1100, 257}})
    check(random_array(shape, DType::int8));
  for (const int64_t channels : {2, 3, 5, 8, 9, 16, 17, 50})
    check(random_array({35, 170, channels}, DType::float32));
}

TEST_P(SummedArea, NanReachesOnlyBelowAndRight) {
  check(make_array({100, 600}, DType::float32, [](int64_t i) -> Number {
    return i == 70 * 600 + 300 ? NAN : i == 40 * 600 + 550 ? INFINITY : 1;
  }));
}

TEST_P(SummedAreaLarge, PassesThirtyOneBits) {
  const Array white = make_array({2902, 2902}, DType::uint8, [](int64_t) { return 255; });
  EXPECT_TRUE(holds(summed_area(placed(white), {.device = device()}).slice(0, 2902, 1).slice(1, 2902, 1),
                    {2147509020}));
}

TEST_P(SummedAreaLarge, TallBandsAndRepeatableBits) {
  check(random_array({400000, 3}, DType::uint16));
  const Array a = placed(random_array({1500, 2100}, DType::float32));
  check(copy(a, {.place = Place::host()}));
  EXPECT_TRUE(holds(summed_area(a, {.device = device()}), numbers_of(summed_area(a, {.device = device()}))));
}

TEST_P(RectangleSums, OfEveryTypeOfBound) {
  const Array bounds = make_array({2, 2, 4}, DType::int8, {0, 0, 2, 3, 1, 1, 2, 3, 0, 2, 2, 3, 2, 0, 2, 3});
  for (const DType dtype : all_types) {
    if (is_complex(dtype)) continue;
    const Placed rectangles(make_array(bounds.shape, dtype, numbers_of(bounds)), Layout::column_major,
                            place());
    const Array sums = rectangle_sums(small_table(dtype), rectangles.view(), {.device = device()});
    EXPECT_EQ(sums.shape, (Dims{2, 2}));
    EXPECT_TRUE(holds(sums, {21, 11, 9, 0}));
  }
}

TEST_P(RectangleSums, ManyWithChannels) {
  for (const DType dtype : {DType::int16, DType::complex64}) {
    const Array image = random_array({40, 50, 3}, dtype);
    const Array windows = make_array({34, 46, 4}, DType::int32, [](int64_t i) {
      return i % 2 == 0 ? i / 4 / 46 + i % 4 / 2 * 7 : i / 4 % 46 + i % 4 / 2 * 5;
    });
    const Expected expected = reference_pool(image, {7, 5}, 1, PoolMode::sum);
    const Array sums = rectangle_sums(summed_area(placed(image)), placed(windows), {.device = device()});
    EXPECT_EQ(sums.shape, (Dims{34, 46, 3}));
    EXPECT_TRUE(holds(sums, expected.values, std::vector<long double>(expected.values.size(), 1e-11)));
  }
}

TEST_P(RectangleSums, AWrongOneIsNamedAndNothingIsWritten) {
  const Array table = small_table();
  for (const Numbers& wrong : std::vector<Numbers>{{-1, 0, 1, 1},
                                                   {0, -1, 1, 1},
                                                   {0, 0, 3, 1},
                                                   {0, 0, 1, 4},
                                                   {2, 0, 1, 1},
                                                   {0, 2, 1, 1},
                                                   {0, 0.5, 1, 1},
                                                   {0, 0, NAN, 1},
                                                   {0, 0, 1, 1e30}}) {
    const Array rectangles = placed(
        make_array({3, 4}, DType::float64, [&](int64_t i) { return i < 4 ? Number(i >> 1) : wrong[i % 4]; }));
    const Array out = placed({3}, DType::int64, {7, 7, 7});
    EXPECT_TRUE(fails(ErrorKind::value, "rectangle_sums: rectangle 1 is (",
                      [&] { rectangle_sums(table, rectangles, {.out = out, .device = device()}); }));
    EXPECT_TRUE(holds(out, {7, 7, 7}));
    EXPECT_TRUE(holds(rectangle_sums(table, rectangles, {.check = false, .device = device()}),
                      {1, INT64_MIN, INT64_MIN}));
  }
  const Array outside = placed({4}, DType::uint8, {0, 0, 2, 4});
  EXPECT_TRUE(
      fails(ErrorKind::value, "(0, 0, 2, 4), but this table needs", [&] { rectangle_sums(table, outside); }));
  EXPECT_TRUE(holds(rectangle_sums(small_table(DType::float32), outside, {.check = false}), {NAN}));
  EXPECT_TRUE(
      fails(ErrorKind::value, "their shape is 3", [&] { rectangle_sums(table, outside.slice(0, 0, 3)); }));
  EXPECT_TRUE(fails(ErrorKind::type, "the table is uint8", [&] {
    rectangle_sums(placed({1, 1}, DType::uint8, {0}), outside);
  }));
}

ROWCOL_RUN_ON_EACH_TARGET(SummedArea);
ROWCOL_RUN_ON_EACH_TARGET(SummedAreaLarge);
ROWCOL_RUN_ON_EACH_TARGET(RectangleSums);

}  // namespace
}  // namespace rowcol::test
