#include <cuComplex.h>
#include <gtest/gtest.h>

#include <array>

#include "rowcol/classic.h"
#include "rowcol/rowcol.h"

namespace {

TEST(ClassicHeader, TakesCudasComplexTypes) {
  const std::array<cuComplex, 2> a{make_cuComplex(1, 2), make_cuComplex(3, 4)};
  std::array<float2, 2> turned{};
  float2 product{};
  Matrix_TransposeCom(a.data(), 1, 2, turned.data());
  Matrix_MultiCom(a.data(), 1, 2, turned.data(), 2, 1, &product);
  EXPECT_EQ(product.x, -10);
  EXPECT_EQ(product.y, 28);
}

}  // namespace
