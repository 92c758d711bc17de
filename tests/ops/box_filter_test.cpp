#include "support/targets.hpp"
#include "support/window_reference.hpp"

namespace rowcol::test {
namespace {

const std::vector all_borders{Border::shrink,   Border::reflect, Border::nearest,
                              Border::constant, Border::mirror,  Border::wrap};

class BoxFilter : public OnEachTarget {
 protected:
  static void check(const View& values, BoxFilterOptions options, Layout from = Layout::row_major,
                    Layout to = Layout::pitched) {
    const AxisPair extent = options.size.value_or(options.radius);
    SCOPED_TRACE(describe(values.shape, values.dtype, from) + ", radius or size " +
                 to_string(Dims{extent.rows, extent.columns}) + ", border " +
                 std::to_string(static_cast<int>(options.border)));
    const Expected expected = reference_box_filter(upright(values, options.axes), options);
    const Placed input(values, from, place());
    const Placed output(values.shape, options.dtype.value_or(values.dtype), to, place());
    std::optional<Placed> mask;
    if (options.mask) options.mask = mask.emplace(*options.mask, from, place()).view();
    options.out = output.view();
    options.device = device();
    box_filter(input.view(), options);
    EXPECT_TRUE(holds(upright(output.view(), options.axes), expected.values, expected.tolerances));
    EXPECT_TRUE(output.surroundings_are_intact());
  }

  static void check_each_border(const View& values, BoxFilterOptions options) {
    for (const Border border : all_borders) {
      options.border = border;
      check(values, options);
    }
  }

  static Array filtered(const Dims& shape, DType dtype, const Numbers& elements,
                        BoxFilterOptions options = {}) {
    options.device = device();
    return box_filter(placed(shape, dtype, elements), options);
  }
};

using BoxFilterLarge = BoxFilter;

TEST_P(BoxFilter, KnownAnswers) {
  const Numbers cross{100, 200, 100, 200, 50, 200, 100, 200, 100};
  const Numbers means{137, 141, 137, 141, 138, 141, 137, 141, 137};
  EXPECT_TRUE(holds(filtered({3, 3}, DType::uint8, cross), means));
  EXPECT_EQ(reference_box_filter(make_array({3, 3}, DType::uint8, cross), {}).values, means);
  EXPECT_TRUE(holds(filtered({3, 3}, DType::uint8, cross, {.radius = INT64_MAX}), Numbers(9, 138)));

  const std::vector<Numbers> by_border{{15, 17, 17, 23}, {11, 14, 19, 26}, {9, 14, 19, 24},
                                       {9, 14, 14, 14},  {18, 16, 21, 23}, {21, 19, 14, 16}};
  for (const Border border : all_borders) {
    const BoxFilterOptions options{.radius = {0, 2}, .border = border};
    const Numbers& expected = by_border[static_cast<int>(border)];
    EXPECT_TRUE(holds(filtered({1, 4}, DType::int16, {0, 10, 35, 25}, options), expected));
    EXPECT_EQ(reference_box_filter(make_array({1, 4}, DType::int16, {0, 10, 35, 25}), options).values,
              expected);
  }
}

TEST_P(BoxFilter, IntegersRoundAsAsked) {
  for (const DType dtype : {DType::int8, DType::int64}) {
    EXPECT_TRUE(holds(filtered({1, 4}, dtype, {-1, -2, 1, 2}), {-1, 0, 0, 1}));
    EXPECT_TRUE(
        holds(filtered({1, 4}, dtype, {-1, -2, 1, 2}, {.rounding = Rounding::nearest}), {-2, -1, 0, 2}));
  }
}

TEST_P(BoxFilter, AWindowSeesOnlyItsOwnCells) {
  EXPECT_TRUE(holds(filtered({1, 7}, DType::float32, {1, nan, 1, 1, 1, 1, 1}), {nan, nan, nan, 1, 1, 1, 1}));
  EXPECT_TRUE(holds(filtered({1, 7}, DType::float64, {1e20, 1, 0, 0, 0, 0, 0}),
                    {5e19, 1e20 / 3, 1.0 / 3, 0, 0, 0, 0}));
  for (const DType dtype : {DType::float32, DType::float64}) {
    const Array values = make_array({150, 330}, dtype, [](int64_t i) -> Number {
      return i == 3000 ? nan : i == 40000 ? INFINITY : i == 25100 ? 1e20 : i % 997 == 0 ? 0.1 : 0;
    });
    for (const int64_t radius : {1, 7, 9, 30}) check_each_border(values, {.radius = radius});
  }
}

TEST_P(BoxFilter, SmallWindowsRoundOnlyOnceWhateverTheChannels) {
  constexpr int64_t channels = 1000;
  const Array values = make_array({5, 30, channels}, DType::float32, [](int64_t i) {
    return i == 62 * channels ? 1e8 : i == 63 * channels ? -1e8 : i == 92 * channels ? 1 : 0;
  });
  const Array smooth = box_filter(placed(values), {.radius = 2, .device = device()});
  EXPECT_TRUE(holds(smooth.slice(0, 2, 1).slice(1, 2, 1).slice(2, 0, 1), {0.04F}));
}

TEST_P(BoxFilter, ExtremeValuesSurvive) {
  const std::vector<std::pair<DType, long double>> extremes{{DType::float32, -0x1.fffffep127},
                                                            {DType::float32, 0.1F},
                                                            {DType::uint8, 255},
                                                            {DType::int16, -32768},
                                                            {DType::uint16, 65535},
                                                            {DType::uint32, UINT32_MAX},
                                                            {DType::int64, INT64_MIN},
                                                            {DType::uint64, UINT64_MAX}};
  for (const auto& [dtype, value] : extremes) {
    const Numbers flat(40 * 44, value);
    for (const int64_t radius : {1, 5, 20, 128, 129, 1 << 30}) {
      EXPECT_TRUE(holds(filtered({40, 44}, dtype, flat, {.radius = radius}), flat))
          << name_of(dtype) << radius;
      EXPECT_TRUE(holds(filtered({40, 44}, dtype, flat, {.radius = radius, .border = Border::nearest}), flat))
          << name_of(dtype) << radius;
    }
  }
}

TEST_P(BoxFilter, EveryTypeAndLayout) {
  for (const DType dtype : all_types) {
    for (const int64_t radius : {1, 3, 11}) {
      check_each_border(random_array({37, 52}, dtype),
                        {.radius = radius, .rounding = radius == 3 ? Rounding::truncate : Rounding::nearest});
    }
  }
  for (const Layout layout : all_layouts) {
    for (const int64_t radius : {1, 10})
      check(random_array({19, 24, 3}, DType::uint8), {.radius = radius}, layout, layout);
    check(random_array({30, 21}, DType::complex64), {.radius = {12, 2}}, layout, layout);
  }
}

TEST_P(BoxFilter, EverySmallRadiusAcrossTiles) {
  const Array values = random_array({70, 520}, DType::int16);
  for (int64_t radius = 0; radius <= 9; ++radius)
    check(values, {.radius = {radius, 9 - radius}, .border = all_borders[radius % 4]});
  for (const int64_t radius : {0, 2, 8}) check(random_array({35, 1025}, DType::float32), {.radius = radius});
}

TEST_P(BoxFilter, BytesOfEveryChannelCount) {
  for (const int64_t channels : {1, 2, 3, 4}) {
    for (const Dims& shape : {Dims{2, 4, channels}, Dims{49, 12, channels}, Dims{16, 1028, channels}}) {
      for (const Rounding rounding : {Rounding::truncate, Rounding::nearest})
        check_each_border(random_array(shape, DType::uint8), {.rounding = rounding});
    }
  }
  check(random_array({5, 1025}, DType::uint8), {});
}

TEST_P(BoxFilter, Channels) {
  for (const int64_t channels : {2, 3, 5, 7, 9, 40}) {
    for (const int64_t radius : {1, 8, 20})
      check(random_array({21, 99, channels}, DType::float32),
            {.radius = radius, .border = all_borders[channels % 4]});
  }
}

TEST_P(BoxFilter, LongWindows) {
  for (const int64_t radius : {50, 140, 500, 700}) {
    check(random_array({3100, 9}, DType::float32), {.radius = {radius, 0}, .border = Border::reflect});
    check(random_array({3, 3100}, DType::uint8), {.radius = radius});
  }
  check(random_array({2, 5000, 3}, DType::int32), {.radius = {0, 1000}, .border = Border::nearest});
  check(random_array({5000, 2}, DType::int64), {.radius = {600, 1}, .border = Border::constant});
  check(random_array({6000, 1}, DType::float64), {.radius = 2500}, Layout::row_major, Layout::row_major);
  check(random_array({5000, 3}, DType::float32), {.radius = 2});
}

TEST_P(BoxFilter, TallWindowsOnAlignedRows) {
  for (const DType dtype : {DType::uint8, DType::int16, DType::float32, DType::float64}) {
    check_each_border(random_array({130, 48}, dtype), {.radius = {20, 0}});
    check_each_border(random_array({700, 8}, dtype), {.radius = {230, 0}});
    for (const int64_t radius : {270, 600, 1100})
      check(random_array({1400, 48}, dtype),
            {.radius = {radius, 0}, .border = all_borders[radius / 270 % 4]});
  }
}

TEST_P(BoxFilter, RadiusPastTheImage) {
  for (const Dims& shape : {Dims{1, 1}, Dims{1, 6}, Dims{5, 1}, Dims{2, 2}, Dims{4, 9, 2}}) {
    for (const DType dtype : {DType::uint8, DType::int32, DType::float32}) {
      for (const int64_t radius : {3, 8, 9, 16, 18, 1000})
        check_each_border(random_array(shape, dtype), {.radius = radius});
    }
  }
}

TEST_P(BoxFilter, EvenWindowsReachFurtherBack) {
  EXPECT_TRUE(holds(filtered({1, 4}, DType::int16, {0, 10, 30, 70}, {.size = {{1, 2}}}), {0, 5, 20, 50}));
  for (const DType dtype : {DType::uint8, DType::int64, DType::float32}) {
    for (const AxisPair size : {AxisPair{2}, {4, 1}, {3, 16}, {18, 40}})
      check_each_border(random_array({37, 52}, dtype), {.size = size});
    for (const Dims& shape : {Dims{1, 4}, Dims{2, 2}, Dims{4, 9, 2}}) {
      for (const int64_t size : {4, 18, 20, 24, 32, 36, 1000})
        check_each_border(random_array(shape, dtype), {.size = size});
    }
  }
  check_each_border(random_array({3, 3100}, DType::float32), {.size = {{2, 600}}});
  check_each_border(random_array({700, 8}, DType::uint8), {.size = {{460, 1}}});
}

TEST_P(BoxFilter, Stacks) {
  constexpr ImageAxes last{-2, -1};
  for (const DType dtype : {DType::uint8, DType::int64, DType::float32, DType::complex64}) {
    for (const AxisPair size : {AxisPair{3}, {4, 7}, {20, 1}, {19, 70}})
      check_each_border(random_array({5, 3, 19, 20}, dtype), {.size = size, .axes = last});
  }
  for (const Dims& shape : {Dims{70, 2, 4, 1}, Dims{9, 35, 12, 3}, Dims{3, 40, 301, 1}, Dims{40, 7, 7, 1},
                            Dims{4, 50, 1, 1}, Dims{3, 6, 9, 11}}) {
    for (const int64_t radius : {1, 2, 12}) {
      for (const Border border : {Border::shrink, Border::mirror})
        check(random_array(shape, DType::uint8), {.radius = radius, .border = border, .axes = {1, 2}},
              Layout::row_major, Layout::row_major);
    }
  }
  for (const int64_t size : {40, 5001})
    check(random_array({3, 2, 5200}, DType::float32), {.size = {{1, size}}, .axes = last});
  for (const int64_t size : {41, 2201})
    check(random_array({3, 1200, 8}, DType::float32),
          {.border = Border::wrap, .size = {{size, 1}}, .axes = last});
}

TEST_P(BoxFilter, AnyTwoAxes) {
  const Array values = random_array({4, 6, 3, 9}, DType::int16);
  for (int rows = 0; rows < 4; ++rows) {
    for (int columns = -4; columns < 0; ++columns) {
      if (rows == columns + 4) continue;
      const Array mask = make_array({values.shape[rows], values.shape[columns + 4]}, DType::uint8,
                                    [](int64_t i) { return i % 5; });
      check(values, {.size = {{2, 5}}, .axes = {rows, columns}}, Layout::row_major, Layout::row_major);
      check(values, {.radius = {2, 1}, .border = Border::wrap, .mask = mask, .axes = {rows, columns}});
    }
  }
  for (const Layout layout : all_layouts) check(values, {.axes = {-2, -1}}, layout, layout);
}

TEST_P(BoxFilter, ResultTypes) {
  for (const int64_t radius : {2, 12}) {
    for (const DType from : {DType::uint8, DType::int64, DType::float32, DType::float64}) {
      for (const DType to : {DType::float32, DType::float64})
        check(random_array({30, 40}, from), {.radius = radius, .dtype = to});
    }
    check(random_array({30, 40}, DType::uint8), {.radius = radius, .dtype = DType::int16});
    check(random_array({30, 40}, DType::complex64), {.radius = radius, .dtype = DType::complex128});
  }
}

TEST_P(BoxFilter, MaskedPixelsJoinNoMeanAndKeepTheirValue) {
  const Array row_mask = placed({1, 4}, DType::uint8, {255, 0, 1, 1});
  EXPECT_TRUE(
      holds(filtered({1, 4}, DType::float32, {1, nan, 3, 6}, {.mask = row_mask}), {1, nan, 4.5, 4.5}));
  for (const DType dtype : {DType::uint8, DType::int64, DType::float32, DType::complex128}) {
    const Array mask = make_array({24, 28}, is_complex(dtype) ? DType::float64 : dtype,
                                  [](int64_t i) { return i < 200 ? 0 : i * i % 7 % 4; });
    for (const int64_t radius : {0, 1, 10, 70})
      check_each_border(random_array({24, 28, 2}, dtype), {.radius = radius, .mask = mask});
    check(random_array({24, 28}, dtype), {.mask = mask, .dtype = promote(dtype, DType::float32)},
          Layout::column_major);
  }
}

TEST_P(BoxFilter, InPlaceAndEmpty) {
  const Array values = random_array({60, 70}, DType::uint16);
  const Array a = placed(values);
  box_filter(a, {.radius = 2, .out = a, .device = device()});
  EXPECT_TRUE(holds(a, reference_box_filter(values, {.radius = 2}).values));
  EXPECT_EQ(filtered({0, 3}, DType::uint8, {}).shape, (Dims{0, 3}));
}

TEST_P(BoxFilter, WrongArguments) {
  const Array a = placed(random_array({3, 4}, DType::float32));
  const auto rejects = [&](ErrorKind kind, const char* text, const BoxFilterOptions& options) {
    return fails(kind, text, [&] { box_filter(a, options); });
  };
  EXPECT_TRUE(rejects(ErrorKind::value, "box_filter: the radius is -1", {.radius = {1, -1}}));
  EXPECT_TRUE(
      rejects(ErrorKind::value, "at most 1073741824", {.radius = INT64_MAX, .border = Border::reflect}));
  EXPECT_TRUE(
      rejects(ErrorKind::value, "the mask is 4x3, but the image has 3x4", {.mask = a.swap_axes(0, 1)}));
  EXPECT_TRUE(rejects(ErrorKind::value, "the size is 0", {.size = {{2, 0}}}));
  EXPECT_TRUE(rejects(ErrorKind::value, "at most 2147483649", {.border = Border::wrap, .size = INT64_MAX}));
  EXPECT_TRUE(rejects(ErrorKind::value, "not both", {.radius = 2, .size = 4}));
  EXPECT_TRUE(rejects(ErrorKind::value, "two different ones", {.axes = {1, -1}}));
  EXPECT_TRUE(rejects(ErrorKind::value, "axis 2 is out of", {.axes = {1, 2}}));
  EXPECT_TRUE(rejects(ErrorKind::type, "uint8 cannot hold", {.dtype = DType::uint8}));
  EXPECT_TRUE(rejects(ErrorKind::type, "both must be real", {.dtype = DType::complex64}));
  EXPECT_TRUE(fails(ErrorKind::value, "its shape is 1", [] { filtered({1}, DType::uint8, {1}); }));
}

TEST_P(BoxFilterLarge, ManyBandsAndStrips) {
  for (const int64_t radius : {1, 7, 50}) check(random_array({1500, 1300}, DType::uint8), {.radius = radius});
}

TEST_P(BoxFilterLarge, MoreImagesThanOneLaunchTakes) {
  const Array values = random_array({(1 << 20) + 3, 2, 64}, DType::uint8);
  const Array smooth = box_filter(placed(values), {.radius = 2, .device = device(), .axes = {1, 2}});
  const auto last = [](const View& stack) { return upright(stack.slice(0, stack.shape[0] - 6, 6), {1, 2}); };
  EXPECT_TRUE(holds(last(smooth), reference_box_filter(last(values), {.radius = 2}).values));
}

TEST_P(BoxFilterLarge, OffsetsPast31Bits) {
  const Array values = random_array({46400, 46352}, DType::uint8);
  const Array a = place().is_gpu() ? placed(values) : values;
  const auto corner = [](const View& view, int64_t side) {
    return view.slice(0, view.shape[0] - side, side).slice(1, view.shape[1] - side, side);
  };
  for (const int64_t radius : {1, 2, 9}) {
    const Array expected = make_array({60, 60}, DType::uint8,
                                      reference_box_filter(corner(values, 60), {.radius = radius}).values);
    EXPECT_TRUE(holds(corner(box_filter(a, {.radius = radius, .device = device()}), 50),
                      numbers_of(corner(expected, 50))));
  }
}

ROWCOL_RUN_ON_EACH_TARGET(BoxFilter);
ROWCOL_RUN_ON_EACH_TARGET(BoxFilterLarge);

}  // namespace
}  // namespace rowcol::test
