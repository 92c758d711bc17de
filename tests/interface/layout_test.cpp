// Compiled programs depend on these layouts, and the types have no `struct_size` by which they could grow.

#include <gtest/gtest.h>

#include <cstddef>

#include "rowcol/rowcol.h"
#include "rowcol/rowcol.hpp"

namespace rowcol::test {
namespace {

template <class Whole, class Field>
std::ptrdiff_t offset_in(const Whole& whole, const Field& field) {
  return reinterpret_cast<const char*>(&field) - reinterpret_cast<const char*>(&whole);
}

TEST(Layout, OfArraysIsFrozen) {
  const Array a;
  EXPECT_EQ(max_rank, 32);
  EXPECT_EQ((std::vector{offset_in(a, a.data), offset_in(a, a.dtype), offset_in(a, a.place),
                         offset_in(a, a.shape), offset_in(a, a.strides), offset_in(a, a.owner)}),
            (std::vector<std::ptrdiff_t>{0, 8, 12, 16, 280, 544}));
  EXPECT_EQ(offset_in(a.shape, *a.shape.begin()), 0);
  EXPECT_EQ((std::vector{sizeof(Array), sizeof(Device), sizeof(Allocator), sizeof(AxisPair), sizeof(Progress),
                         sizeof(rowcol_array), sizeof(rowcol_allocator)}),
            (std::vector<std::size_t>{560, 8, 16, 16, 16, 544, 16}));
}

TEST(Layout, OfResultsIsFrozen) {
  EXPECT_EQ((std::vector{sizeof(Metadata), sizeof(Variable), sizeof(FileInfo), sizeof(DeviceInfo),
                         sizeof(CallReport), sizeof(Error), sizeof(Profile), sizeof(SparseMatrix)}),
            (std::vector<std::size_t>{264, 344, 648, 128, 128, 24, 16, 16}));
  for (const std::size_t size :
       {sizeof(ValuesAndIndices), sizeof(SignsAndLogs), sizeof(LuFactors), sizeof(ValuesAndVectors)})
    EXPECT_EQ(size, 2 * sizeof(Array));
  for (const std::size_t size : {sizeof(CsrArrays), sizeof(Endmembers)}) EXPECT_EQ(size, 3 * sizeof(Array));
}

TEST(Layout, ATypeOfALaterReleaseIsNoKnownKind) {
  const auto later = static_cast<DType>(13);
  EXPECT_FALSE(is_integer(later) || is_complex(later));
  EXPECT_THROW(size_of(later), Error);
}

TEST(Ownership, LastsThroughOutAndSlices) {
  Array c = random({4, 4});
  const std::weak_ptr<void> memory = c.owner;
  c = matmul(c, c, {.beta = 1, .out = c, .device = "cpu"});
  c = c.swap_axes(0, 1).slice(0, 1, 2);
  EXPECT_FALSE(memory.expired());
  c = Array();
  EXPECT_TRUE(memory.expired());
}

}  // namespace
}  // namespace rowcol::test
