#include "support/sparse_reference.hpp"
#include "support/targets.hpp"

namespace rowcol::test {
namespace {

class SparseBuild : public OnEachTarget {
 protected:
  static Array vector(const Numbers& elements, DType dtype = DType::int32) {
    return placed({std::ssize(elements)}, dtype, elements);
  }

  static SparseMatrix csr(const Dims& shape, const Numbers& indptr, const Numbers& indices,
                          const Numbers& values, DType index = DType::int32) {
    return SparseMatrix::from_csr(shape, vector(indptr, index), vector(indices, index),
                                  vector(values, DType::float32), {.device = device()});
  }

  static void expect_csr(const SparseMatrix& s, const Numbers& indptr, const Numbers& indices,
                         const Numbers& values) {
    const CsrArrays arrays = s.to_csr();
    EXPECT_EQ(arrays.values.place, place());
    EXPECT_EQ(s.nnz(), std::ssize(values));
    EXPECT_TRUE(holds(arrays.indptr, indptr));
    EXPECT_TRUE(holds(arrays.indices, indices));
    EXPECT_TRUE(holds(arrays.values, values));
  }
};

TEST_P(SparseBuild, DuplicatesAddUp) {
  const SparseMatrix s = csr({1, 3}, {0, 5}, {1, 1, 1, 1, 1}, {0, 1, 2, 3, 4});
  expect_csr(s, {0, 1}, {1}, {10});
  EXPECT_TRUE(holds(spmv(s, vector({1, 1, 1})), {10}));
  EXPECT_EQ(s.place().is_gpu(), GetParam() != Target::cpu);
}

TEST_P(SparseBuild, AnyOrderAndTypeOfIndex) {
  for (const DType index : all_types) {
    if (!is_integer(index)) continue;
    expect_csr(csr({4, 3}, {0, 0, 2, 2, 3}, {0, 2, 1}, {5, 0, 7}, index), {0, 0, 2, 2, 3}, {0, 2, 1},
               {5, 0, 7});
    expect_csr(csr({4, 3}, {0, 0, 2, 2, 3}, {2, 0, 1}, {0, 5, 7}, index), {0, 0, 2, 2, 3}, {0, 2, 1},
               {5, 0, 7});
  }
  for (const Layout layout : all_layouts) {
    const auto laid_out = [&](const Numbers& elements) {
      return Placed(make_array({3}, DType::int16, elements), layout, place());
    };
    const SparseMatrix by_columns =
        SparseMatrix::from_coo({4, 3}, laid_out({1, 3, 1}).view(), laid_out({0, 1, 2}).view(),
                               laid_out({5, 7, 6}).view(), {.device = device()});
    EXPECT_EQ(by_columns.dtype(), DType::float64);
    expect_csr(by_columns, {0, 0, 2, 2, 3}, {0, 2, 1}, {5, 6, 7});
  }
}

TEST_P(SparseBuild, ShuffledEntriesGiveTheDenseMatrix) {
  EntryList entries{70, 3000};
  Numbers dense(entries.rows * entries.columns);
  for (int64_t k = 0; k < 140000; ++k) {
    entries.add(k * k % 67, k * 31 % 2999);
    dense[entries.row_of[k] * entries.columns + entries.column_of[k]] += Number(k % 5, 1);
  }
  const Array values =
      make_array({entries.size()}, DType::complex64, [](int64_t k) { return Number(k % 5, 1); });
  const Placed out({70, 3000}, DType::complex64, Layout::column_major, place());
  to_matrix(entries, values, place(), device()).to_dense({.out = out.view()});
  EXPECT_TRUE(holds(out.view(), dense));
}

TEST_P(SparseBuild, ColumnsPast32Bits) {
  constexpr int64_t far = int64_t{1} << 40;
  expect_csr(csr({2, far + 1}, {0, 2, 3}, {far, 3, far - 1}, {1, 2, 3}, DType::int64), {0, 2, 3},
             {3, far, far - 1}, {2, 1, 3});
  expect_csr(csr({1, INT64_MAX}, {0, 1}, {0}, {1}, DType::int64), {0, 1}, {0}, {1});
}

TEST_P(SparseBuild, ItKeepsItsOwnCopy) {
  const Array values = vector({1, 2}, DType::float64);
  const SparseMatrix s =
      SparseMatrix::from_csr({2, 2}, vector({0, 1, 2}), vector({1, 0}), values, {.device = device()});
  copy(vector({7, 7}, DType::float64), {.out = values});
  EXPECT_TRUE(holds(s.to_dense(), {0, 1, 2, 0}));
}

TEST_P(SparseBuild, WithValuesSharesWhatIsPrepared) {
  for (const EntryList& entries : {band(500, 500, {-1, 0, 1}), band(500, 900, {0, 400, 700})}) {
    const SparseMatrix s =
        to_matrix(entries, random_array({entries.size()}, DType::float32), place(), device());
    const Array x = random_array({entries.rows}, DType::float32);
    const int64_t before = s.nbytes();
    const Numbers old = numbers_of(spmv(s, placed(x), {.op = Op::adjoint}));
    EXPECT_GT(s.nbytes(), before);
    for (const Place from : {Place::host(), place()}) {
      const Array values = random_array({entries.size()}, DType::complex128, 5);
      const Array y = spmv(s.with_values(copy(values, {.place = from})), placed(x), {.op = Op::adjoint});
      const Expected expected = reference_spmv(entries, values, x, y, {.op = Op::adjoint});
      EXPECT_TRUE(holds(y, expected.values, expected.tolerances));
    }
    EXPECT_TRUE(holds(spmv(s, placed(x), {.op = Op::adjoint}), old));
    EXPECT_TRUE(
        fails(ErrorKind::value, "with_values: values is 500, but the matrix has", [&] { s.with_values(x); }));
  }
}

TEST_P(SparseBuild, AWrongStructureIsNamedWithItsPlace) {
  const auto rejects = [](const char* text, const Dims& shape, const Numbers& indptr, const Numbers& indices,
                          DType index = DType::int32) {
    return fails(ErrorKind::value, text, [&] { csr(shape, indptr, indices, {1, 2, 3}, index); });
  };
  EXPECT_TRUE(rejects("from_csr: indices[1], in row 2, is 4, but the matrix has 4 columns", {3, 4},
                      {0, 1, 1, 3}, {0, 4, 9}));
  EXPECT_TRUE(rejects("indices[2], in row 0, is -1", {1, 4}, {0, 3}, {0, 1, -1}));
  EXPECT_TRUE(rejects("is 18446744073709551615", {1, 4}, {0, 3}, {0, 1, UINT64_MAX}, DType::uint64));
  EXPECT_TRUE(rejects("indptr[2] is 1, after 2", {3, 4}, {0, 2, 1, 3}, {0, 1, 2}));
  EXPECT_TRUE(rejects("indptr[1] is 5, after 0", {2, 4}, {0, 5, 3}, {0, 1, 2}));
  EXPECT_TRUE(rejects("indptr[0] is 1", {1, 4}, {1, 3}, {0, 1, 2}));
  EXPECT_TRUE(rejects("indptr[1], the last, is 2, but there are 3", {1, 4}, {0, 2}, {0, 1, 2}));
  EXPECT_TRUE(rejects("indptr has 2 elements, but 2 rows need 3", {2, 4}, {0, 3}, {0, 1, 2}));
  EXPECT_TRUE(rejects("indices has 2 elements, but values has 3", {1, 4}, {0, 2}, {0, 1}));
  EXPECT_TRUE(rejects("must be rows x columns", {-1, 4}, {0}, {0, 1, 2}));
  EXPECT_TRUE(rejects("is too large", {INT64_MAX, 4}, {0}, {0, 1, 2}));
  EXPECT_TRUE(fails(ErrorKind::type, "indptr holds float64", [] {
    csr({1, 1}, {0, 1}, {0}, {1}, DType::float64);
  }));
  EXPECT_TRUE(fails(ErrorKind::value, "from_coo: entry 1 is at (2, 0), outside a matrix of 2x5", [] {
    SparseMatrix::from_coo({2, 5}, vector({1, 2, 0}), vector({4, 0, 5}), vector({1, 1, 1}),
                           {.device = device()});
  }));
}

ROWCOL_RUN_ON_EACH_TARGET(SparseBuild);

}  // namespace
}  // namespace rowcol::test
