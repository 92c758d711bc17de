// Views of other libraries' arrays, which stand-ins with the same members represent here.

#include <gtest/gtest.h>

#include <span>
#include <vector>

#include "rowcol/rowcol.hpp"

namespace rowcol::test {
namespace {

template <class Element, class Reference = Element&>
struct ColumnMajorSpan {
  using reference = Reference;
  Element* first;
  std::array<unsigned, 2> extents;
  bool has_strides = true;

  static constexpr std::size_t rank() { return 2; }
  Element* data_handle() const { return first; }
  unsigned extent(std::size_t axis) const { return extents.at(axis); }
  unsigned stride(std::size_t axis) const { return axis == 0 ? 1 : extents[0]; }
  const ColumnMajorSpan& mapping() const { return *this; }
  bool is_strided() const { return has_strides; }
  std::size_t operator()(std::size_t row, std::size_t column) const { return row + column * extents[0]; }
};

struct TwoByThree {
  static std::ptrdiff_t rows() { return 2; }
  static std::ptrdiff_t cols() { return 3; }
  static std::ptrdiff_t rowStride() { return 1; }
  static std::ptrdiff_t colStride() { return 2; }
};

struct FixedMatrix : TwoByThree {
  using PlainObject = FixedMatrix;
  std::array<double, 6> values{1, 2, 3, 4, 5, 6};

  double* data() { return values.data(); }
  const double* data() const { return values.data(); }
};

struct MappedMatrix : TwoByThree {
  using PlainObject = FixedMatrix;
  const double* first;

  const double* data() const { return first; }
};

/// It claims to borrow its elements, as Eigen's `Ref` does after it has evaluated an expression.
struct EvaluatedMatrix : TwoByThree {
  using PlainObject = FixedMatrix;
  FixedMatrix own;

  const double* data() const { return own.data(); }
};

template <class T>
constexpr bool has_view = requires {
  view_of(std::declval<T>());
};

static_assert(has_view<std::span<int>> && has_view<MappedMatrix> && has_view<ColumnMajorSpan<float>>);
static_assert(!has_view<std::vector<int>> && !has_view<const std::vector<int>> && !has_view<FixedMatrix>);
static_assert(!has_view<std::vector<bool>&> && !has_view<std::vector<long double>&> &&
              !has_view<ColumnMajorSpan<float, float>>);
static_assert(std::is_same_v<decltype(view_of(std::declval<const FixedMatrix&>())), View>);
static_assert(std::is_same_v<decltype(view_of(std::span<const int>())), View>);

TEST(Containers, RangesTakeSizesOfAnyIntegerType) {
  std::vector<std::int16_t> values{1, 2, 3, 4, 5, 6};
  EXPECT_EQ(view_of(values).shape, Dims{6});
  EXPECT_EQ(view_of(std::span(values).last(4), {2, 2}).at<std::int16_t>(1, 0), 5);
  const MutableView grid = view_of(values, values.size() / 3, std::uint8_t{3});
  grid.at<std::int16_t>(1, 0) = 40;
  EXPECT_EQ(values[3], 40);
  EXPECT_THROW(view_of(values, 4, 2), Error);
  EXPECT_THROW(view_of(values, -2, -3), Error);
  EXPECT_THROW(make_dims(SIZE_MAX), Error);
  values = {};
  EXPECT_EQ(sum(view_of(values, 0, 3), {.axis = 0}).shape, Dims{3});
}

TEST(Containers, MdspansAndMatricesKeepTheirStrides) {
  FixedMatrix matrix;
  const ColumnMajorSpan<double> span{matrix.data(), {2, 3}};
  for (const View& view :
       {View(view_of(matrix)), View(view_of(span)), view_of(MappedMatrix{{}, matrix.data()})}) {
    EXPECT_EQ(view.shape, (Dims{2, 3}));
    EXPECT_EQ(sum(view, {.axis = 1, .device = "cpu"}).at<double>(1), 12);
  }
  EXPECT_THROW(view_of(ColumnMajorSpan<double>{matrix.data(), {2, 3}, false}), Error);
  EXPECT_THROW(view_of(EvaluatedMatrix{}), Error);
}

}  // namespace
}  // namespace rowcol::test
