#include "support/reference.hpp"
#include "support/targets.hpp"

namespace rowcol::test {
namespace {

class TinyMatmul : public OnEachTarget {
 protected:
  struct Case {
    Dims a;  ///< Of op(a). Both have the same rank.
    Dims b;
    DType dtype;
    Op op_a = Op::none;
    Op op_b = Op::none;
    std::array<Layout, 3> layouts{};
    bool scales = false;
  };

  static void check(const Case& p) {
    SCOPED_TRACE(describe(p.a, p.dtype, p.layouts[0]) + " times " + describe(p.b, p.dtype, p.layouts[1]) +
                 " into layout " + std::to_string(static_cast<int>(p.layouts[2])) + ", ops " +
                 std::to_string(static_cast<int>(p.op_a)) + std::to_string(static_cast<int>(p.op_b)));
    const int rows = p.a.size() - 2;
    const Array a = random_array(p.a, p.dtype, 1);
    const Array b = random_array(p.b, p.dtype, 2);
    View wide_a = a;
    View wide_b = b;
    for (int axis = 0; axis < rows; ++axis) {
      if (p.a[axis] != p.b[axis]) (p.a[axis] == 1 ? wide_a : wide_b).strides[axis] = 0;
      wide_a.shape[axis] = wide_b.shape[axis] = std::max(p.a[axis], p.b[axis]);
    }
    Dims shape = wide_a.shape;
    shape[rows + 1] = p.b[rows + 1];
    const Array old = random_array(shape, p.dtype, 3);
    const Number alpha = p.scales ? Number(1.5, is_complex(p.dtype) ? -0.5 : 0) : 1;
    const Number beta = p.scales ? Number(-2, is_complex(p.dtype) ? 0.25 : 0) : 0;
    Sums expected = reference_product(wide_a, p.op_a == Op::adjoint, wide_b, p.op_b == Op::adjoint);
    std::vector<long double> bounds;
    for (const Number& value : numbers_of(old)) {
      const std::size_t i = bounds.size();
      expected.values[i] = alpha * expected.values[i] + beta * value;
      bounds.push_back(8 * epsilon_of(p.dtype) * (expected.magnitudes[i] + std::abs(beta * value)));
    }

    const Placed left(p.op_a == Op::none ? View(a) : a.swap_axes(rows, rows + 1), p.layouts[0], place());
    const Placed right(p.op_b == Op::none ? View(b) : b.swap_axes(rows, rows + 1), p.layouts[1], place());
    const Placed out =
        p.scales ? Placed(old, p.layouts[2], place()) : Placed(shape, p.dtype, p.layouts[2], place());
    matmul(left.view(), right.view(),
           {.alpha = std::complex<double>(alpha),
            .beta = std::complex<double>(beta),
            .out = out.view(),
            .op_a = p.op_a,
            .op_b = p.op_b,
            .device = device()});
    EXPECT_TRUE(holds(out.view(), expected.values, bounds));
    EXPECT_TRUE(out.surroundings_are_intact());
  }

  static std::string algorithm_for(const Dims& a, const Dims& b, MatmulAlgorithm algorithm = {}) {
    const Array left = placed(random_array(a, DType::float32));
    const Array right = placed(random_array(b, DType::float32));
    const Profile profile;
    matmul(left, right, {.algorithm = algorithm, .device = device()});
    return profile.calls().at(0).algorithm;
  }
};

TEST_P(TinyMatmul, EverySideOverSeveralBlocks) {
  for (const DType dtype : floating_types) {
    for (int64_t n = 1; n <= 16; ++n) {
      const int64_t count = 9 + 1300 / ((n + 1) * (n + 1));
      check({{count, n, n}, {count, n, n}, dtype});
      check({{count, n, n}, {count, n, 1}, dtype});
      check({{count, 1, n}, {count, n, 17 - n}, dtype});
    }
  }
}

TEST_P(TinyMatmul, MatricesTimesVectors) {
  for (const DType dtype : {DType::float32, DType::float64}) {
    for (const auto& [m, k] : {std::pair{16, 16}, {5, 8}, {1, 16}, {7, 4}})
      check({.a = {131, m, k}, .b = {131, k, 1}, .dtype = dtype, .scales = m % 2 == 1});
  }
}

TEST_P(TinyMatmul, EveryOpAndLayout) {
  std::size_t turn = 0;
  for (const DType dtype : floating_types) {
    for (const Dims& sizes : {Dims{3, 4, 5}, Dims{8, 16, 2}, Dims{1, 7, 1}, Dims{6, 1, 16}}) {
      for (int ops = 0; ops < 18; ++ops, ++turn) {
        check({{11, sizes[0], sizes[1]},
               {11, sizes[1], sizes[2]},
               dtype,
               static_cast<Op>(ops % 3),
               static_cast<Op>(ops / 3 % 3),
               ops < 9 ? std::array<Layout, 3>{}
                       : std::array{all_layouts[turn % 8], all_layouts[turn % 7], all_layouts[turn % 5]},
               turn % 2 == 0});
      }
    }
  }
}

TEST_P(TinyMatmul, Broadcasts) {
  const std::vector<std::pair<Dims, Dims>> cases{
      {{1, 3, 3}, {300, 3, 3}},       {{301, 3, 3}, {1, 3, 3}},     {{13, 1, 2, 5}, {1, 17, 5, 6}},
      {{50, 1, 4, 4}, {50, 3, 4, 1}}, {{7, 9, 4, 4}, {1, 9, 4, 4}}, {{2, 1, 3, 2, 3}, {1, 5, 1, 3, 2}},
      {{1, 16, 16}, {21, 16, 16}},    {{1000, 3}, {3, 4}},          {{256, 16}, {16, 1}}};
  std::size_t turn = 0;
  for (const DType dtype : floating_types) {
    for (const auto& [a, b] : cases) {
      check({a, b, dtype});
      check({a,
             b,
             dtype,
             Op::none,
             Op::adjoint,
             {Layout::pitched, Layout::shifted, all_layouts[++turn % 5]},
             true});
    }
  }
}

TEST_P(TinyMatmul, NanAndInfinityStayInTheirOwnSums) {
  for (const DType dtype : {DType::float32, DType::float64}) {
    const auto spoiled = [&](int64_t at, long double value) {
      return placed(make_array({9, 3, 3}, dtype, [=](int64_t i) { return i == at ? value : 1; }));
    };
    Numbers expected(81, 3);
    for (const std::size_t i : {15, 16, 17}) expected[i] = nan;
    for (const std::size_t i : {36, 39, 42}) expected[i] = infinity;
    EXPECT_TRUE(holds(matmul(spoiled(17, nan), spoiled(36, infinity), {.device = device()}), expected));
  }
}

TEST_P(TinyMatmul, IsNamedAndYieldsToTheVendor) {
  const std::string vendor = GetParam() == Target::cpu ? "OpenBLAS" : "cuBLAS";
  EXPECT_EQ(algorithm_for({100, 16, 16}, {100, 16, 16}), "tiny products");
  EXPECT_EQ(algorithm_for({1000, 3}, {3, 3}), "tiny products");
  EXPECT_EQ(algorithm_for({100, 3, 3}, {100, 3, 3}, MatmulAlgorithm::vendor), vendor);
  EXPECT_EQ(algorithm_for({100, 3, 17}, {100, 17, 3}), vendor);
  EXPECT_EQ(algorithm_for({20, 64}, {64, 50}), GetParam() == Target::cpu ? vendor : "small product");
  EXPECT_EQ(algorithm_for({20, 65}, {65, 50}), vendor);
}

ROWCOL_RUN_ON_EACH_TARGET(TinyMatmul);

}  // namespace
}  // namespace rowcol::test
