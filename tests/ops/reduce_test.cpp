// Reductions with known answers, many of them inputs that other libraries got wrong.

#include <array>

#include "support/memory_limit.hpp"
#include "support/targets.hpp"

namespace rowcol::test {
namespace {

class Reduce : public OnEachTarget {
 protected:
  static ExtremumOptions plain() { return {.device = device()}; }
  static ExtremumOptions by_magnitude() { return {.magnitude = true, .device = device()}; }

  template <class T>
  static Array filled(const Dims& shape, T value, T last) {
    const Array array = empty(shape, dtype_of<T>());
    std::fill_n(array.as<T>(), array.size(), value);
    array.as<T>()[array.size() - 1] = last;
    return place().is_gpu() ? placed(array) : array;
  }
};

using ReduceLarge = Reduce;

TEST_P(Reduce, FirstNanAndFirstOfEquals) {
  EXPECT_TRUE(holds(argmax(placed({3}, DType::float32, {0, nan, nan}), plain()), {1}));
  EXPECT_TRUE(holds(argmin(placed({3}, DType::float64, {0, nan, -1}), plain()), {1}));
  EXPECT_TRUE(holds(argmax(filled({2001}, 0.0F, 0.0F), plain()), {0}));
  EXPECT_TRUE(holds(argmax(filled({2001}, -0.0, 0.0), plain()), {0}));
}

TEST_P(Reduce, NoValueServesAsSentinel) {
  EXPECT_TRUE(holds(max(placed({2}, DType::float64, {-3e9, -1e10}), plain()), {-3e9}));
  EXPECT_TRUE(holds(argmin(placed({10}, DType::float32, Numbers(10, infinity)), plain()), {0}));
  EXPECT_TRUE(holds(min(placed({2}, DType::float32, {-infinity, infinity}), by_magnitude()), {-infinity}));
  EXPECT_TRUE(holds(max(filled<std::int8_t>({500}, -128, -128), plain()), {-128}));
  EXPECT_TRUE(holds(max(filled<std::int8_t>({500}, 127, -128), by_magnitude()), {-128}));
}

TEST_P(Reduce, ComplexNeedsMagnitude) {
  const Array a = placed({2}, DType::complex64, {{1, 1}, 1.2});
  EXPECT_TRUE(fails(ErrorKind::type, "max: complex64 values have no order", [&] { max(a, plain()); }));
  EXPECT_TRUE(holds(max(a, by_magnitude()), {{1, 1}}));
}

TEST_P(Reduce, MagnitudesNeitherOverflowNorUnderflow) {
  const Numbers rising{0,
                       5e-324L,
                       {5e-324L, 5e-324L},
                       1e-323L,
                       {1e-305L, 1e-305L},
                       {1e-200L, 1e-200L},
                       2e-200L,
                       1,
                       {1e200L, 1e200L},
                       2e200L,
                       {1.6e308L, 1.6e308L},
                       {1.7e308L, 1.7e308L},
                       infinity,
                       {infinity, nan}};
  const Array a = placed({std::ssize(rising)}, DType::complex128, rising);
  for (int64_t i = 0; i + 1 < a.size(); ++i)
    EXPECT_TRUE(holds(argmax(a.slice(0, i, 2), by_magnitude()), {1})) << i;
  EXPECT_TRUE(holds(argmax(placed({2}, DType::complex64, {{3e38, 1}, {3e38, 3e38}}), by_magnitude()), {1}));
  EXPECT_TRUE(holds(argmax(placed({2}, DType::complex128, {{3, 4}, 5}), by_magnitude()), {0}));
}

TEST_P(Reduce, ResultTypes) {
  for (const DType dtype : all_types) {
    const Array a = placed({2}, dtype, {1, 2});
    const DType wide = is_signed_integer(dtype) ? DType::int64 : DType::uint64;
    EXPECT_EQ(sum(a, {.device = device()}).dtype, is_integer(dtype) ? wide : dtype);
    EXPECT_EQ(mean(a, {.device = device()}).dtype, is_integer(dtype) ? DType::float64 : dtype);
    EXPECT_EQ(min(a, by_magnitude()).dtype, dtype);
    EXPECT_EQ(argmin(a, by_magnitude()).dtype, DType::int64);
  }
}

TEST_P(Reduce, WideIntegersWrapInSumsButNotInMeans) {
  constexpr int64_t big = (int64_t{1} << 62) + 1;
  EXPECT_TRUE(holds(sum(filled({1001}, big, -big), {.device = device()}), {-0x1p62L + 999}));
  EXPECT_TRUE(holds(mean(filled({1000}, -big, -big), {.device = device()}), {-0x1p62L}));
  EXPECT_TRUE(holds(sum(filled<std::uint64_t>({100}, 1, ~0ULL - 99), {.device = device()}), {0x1p64L - 1}));
}

TEST_P(Reduce, Float64SumsKeepWhatCancellationLeaves) {
  const Array a = make_array({3000, 9}, DType::float64, [](int64_t i) {
    return std::array{1e16L, 1.0L, -1e16L}[i / 9 % 3];
  });
  EXPECT_TRUE(holds(sum(placed(a), {.axis = 0, .device = device()}), Numbers(9, 1000)));
}

TEST_P(Reduce, OneRowAndNoRows) {
  const Array row = random_array({1, 524281}, DType::float32);
  EXPECT_TRUE(holds(sum(placed(row), {.axis = 0, .device = device()}), numbers_of(row)));
  const Array none = placed({0, 3}, DType::float32, {});
  const Placed out({3}, DType::float32, Layout::every_other, place());
  EXPECT_TRUE(holds(sum(none, {.axis = 0, .out = out.view(), .device = device()}), {0, 0, 0}));
  EXPECT_TRUE(holds(mean(none, {.device = device()}), {nan}));
  EXPECT_EQ(max(none, {.axis = 1, .device = device()}).shape, Dims{0});
  EXPECT_TRUE(fails(ErrorKind::value, "max: axis 0 is empty (0x3)",
                    [&] { max(none, {.axis = 0, .device = device()}); }));
}

TEST_P(Reduce, NegativeAndWrongAxes) {
  const Array a = placed({2, 2}, DType::int32, {1, 2, 3, 4});
  EXPECT_TRUE(holds(sum(a, {.axis = -1, .device = device()}), {3, 7}));
  EXPECT_TRUE(fails(ErrorKind::value, "sum: axis 2 is out of range", [&] { sum(a, {.axis = 2}); }));
  EXPECT_TRUE(fails(ErrorKind::value, "argmin: axis -3", [&] { argmin(a, {.axis = -3}); }));
}

TEST_P(Reduce, WritesOutInEveryLayout) {
  const Array a = placed(make_array({3, 2, 300}, DType::float64, [](int64_t i) { return i / 300 % 2 * i; }));
  Numbers expected;
  for (int i = 0; i < 900; ++i) expected.emplace_back(i / 300 * 600 + 300 + i % 300);
  for (const Layout layout : all_layouts) {
    const Placed values({3, 300}, DType::float64, layout, place());
    const Placed indices({3, 300}, DType::int64, layout, place());
    max_with_index(a, {.axis = 1, .out = values.view(), .out_indices = indices.view(), .device = device()});
    EXPECT_TRUE(holds(values.view(), expected));
    EXPECT_TRUE(holds(indices.view(), Numbers(900, 1)));
    EXPECT_TRUE(values.surroundings_are_intact() && indices.surroundings_are_intact());
  }
}

TEST_P(Reduce, OutMayBePartOfTheInput) {
  const Array a = filled({600, 600}, 1.0F, 1.0F);
  const MutableView last_row(a.slice(0, 599, 1).data, a.dtype, {600}, {4}, a.place);
  EXPECT_TRUE(holds(sum(a, {.axis = 1, .out = last_row, .device = device()}), Numbers(600, 600)));
}

TEST_P(Reduce, RepeatsItsBits) {
  const Array a = placed(random_array({700, 500}, DType::float64));
  for (const std::optional<int> axis : {std::optional<int>(), {0}, {1}}) {
    const Numbers first = numbers_of(sum(a, {.axis = axis, .device = device()}));
    for (int i = 0; i < 3; ++i) EXPECT_TRUE(holds(sum(a, {.axis = axis, .device = device()}), first));
  }
}

// A GPU merges in the same launch only without a memory limit.
TEST_P(Reduce, OneLaunchGivesTheBitsOfTwo) {
  if (GetParam() != Target::gpu) return;
  for (const DType dtype : {DType::float32, DType::float64}) {
    const Numbers values = numbers_of(random_array({1100, 520}, dtype));
    // Large terms that cancel make the result depend on the order.
    const Array a = placed(make_array({1100, 520}, dtype, [&](int64_t i) {
      return i / 520 % 275 != 0 ? values[i] : i / 520 % 550 == 0 ? 1e30L : -1e30L;
    }));
    for (const std::optional<int> axis : {std::optional<int>(), {0}}) {
      const Numbers first = numbers_of(sum(a, {.axis = axis}));
      EXPECT_TRUE(holds(sum(a, {.axis = axis}), first));
      const MemoryLimit limit(int64_t{1} << 40);
      EXPECT_TRUE(holds(sum(a, {.axis = axis}), first));
    }
  }
}

TEST_P(ReduceLarge, IndexPastFloat32Precision) {
  EXPECT_TRUE(
      holds(argmax(filled({1, (1 << 24) + 2}, 0.0F, 1.0F), {.axis = 1, .device = device()}), {16777217}));
}

TEST_P(ReduceLarge, Float32ColumnSumsDoNotStall) {
  EXPECT_TRUE(holds(sum(filled({20000000, 2}, 1.0F, 1.0F), {.axis = 0, .device = device()}), {2e7, 2e7}));
}

TEST_P(ReduceLarge, IndexPast31Bits) {
  const Array a = filled<std::uint8_t>({(int64_t{1} << 31) + 1}, 2, 3);
  EXPECT_TRUE(holds(argmax(a, plain()), {2147483648}));
  EXPECT_TRUE(holds(sum(a, {.device = device()}), {0x1p32L + 3}));
  const View three_columns(a.data, a.dtype, {a.size() / 3, 3}, {3, 1}, a.place);
  EXPECT_TRUE(holds(argmax(three_columns, {.axis = 0, .device = device()}), {0, 0, 715827882}));
}

ROWCOL_RUN_ON_EACH_TARGET(Reduce);
ROWCOL_RUN_ON_EACH_TARGET(ReduceLarge);

}  // namespace
}  // namespace rowcol::test
