#include "support/reference.hpp"

#include <gtest/gtest.h>

namespace rowcol::test {
namespace {

TEST(Reference, ReducesAlongEachAxis) {
  const Array a = make_array({2, 3}, DType::float64, {1, -7, 3, 4, 5, 3});
  EXPECT_EQ(reference_sum(a, 0).values, (Numbers{5, -2, 6}));
  EXPECT_EQ(reference_sum(a, 1).values, (Numbers{-3, 12}));
  EXPECT_EQ(reference_sum(a, {}).magnitudes[0], 23);
  EXPECT_EQ(reference_extremes(a, 0, false, false).indices, (Numbers{1, 1, 0}));
  EXPECT_EQ(reference_extremes(a, 1, true, true).values, (Numbers{1, 3}));
  EXPECT_EQ(reference_extremes(a, {}, false, true).indices, (Numbers{1}));
}

TEST(Reference, Multiplies) {
  const Array a = make_array({2, 2}, DType::complex64, {1, 2, 3, {0, 1}});
  const Array b = make_array({2, 1}, DType::float32, {5, 6});
  EXPECT_EQ(reference_product(a, false, b, false).values, (Numbers{17, {15, 6}}));
  EXPECT_EQ(reference_product(a, true, b, false).values, (Numbers{17, {15, -6}}));
}

}  // namespace
}  // namespace rowcol::test
