// The arithmetic of residues, and the choice of when to use them, none of which needs a GPU.

#include <gtest/gtest.h>

#include <numeric>
#include <random>
#include <span>

#include "ops/matmul/residues/gram.hpp"
#include "ops/matmul/residues/plan.hpp"

namespace rowcol::residues {
namespace {

const gpu::DeviceProperties h100{9, 0, 132, int64_t{80} << 30, 66.9e12, 33.5e12};
const gpu::DeviceProperties rtx4090{8, 9, 128, int64_t{24} << 30, 82.6e12, 1.29e12};

Gemm gemm_of(DType dtype, int64_t m, int64_t k, int64_t n) {
  return {dtype, m, n, k, 1, 0, {nullptr, Op::none, k}, {nullptr, Op::none, n}, nullptr, n, {}};
}

TEST(Moduli, AreCoprimeAndFitTheirWords) {
  for (const bool is_complex : {false, true}) {
    const Basis all = basis_of(count_moduli(is_complex), is_complex);
    const Plane* const planes = planes_for(is_complex).at;
    for (int i = 0; i < all.planes; ++i) {
      for (int j = 0; j < i; ++j)
        EXPECT_TRUE(planes[i].modulus == planes[j].modulus ||
                    std::gcd(planes[i].modulus, planes[j].modulus) == 1);
    }
    EXPECT_LT(all.radius, 0x1p95);
    EXPECT_EQ(count_limbs(all), most_limbs);
    EXPECT_LT(count_limbs(basis_of(20, is_complex)), most_limbs);
  }
}

TEST(Moduli, EverySumOfBytesReducesToAnInt8) {
  for (const bool is_complex : {false, true}) {
    const Basis all = basis_of(count_moduli(is_complex), is_complex);
    for (const Plane& plane : std::span(planes_for(is_complex).at, all.planes)) {
      for (int sum = 0; sum <= 2 * most_words * 4 * 255 * 255 + 255; ++sum) {
        if ((sum + (1 << 23) - static_cast<int8_t>(plane.reduced(bit_cast<uint32_t>(0x1p23F) + sum))) %
                plane.modulus !=
            0)
          FAIL() << sum << " modulo " << plane.modulus;
      }
    }
  }
}

TEST(Crt, JoinsEveryBasisExactly) {
  std::mt19937_64 random(1);
  const Planes& planes = planes_for(false);
  for (int moduli = 14; moduli <= count_moduli(false); ++moduli) {
    const Basis basis = basis_of(moduli, false);
    WideInteger weights[most_planes];
    for (int plane = 0; plane < moduli; ++plane) weights[plane] = weight_of(planes, moduli, plane, 0);
    const WideInteger product = times_moduli(1, planes, moduli, 0);
    const double most = basis.radius * basis.radius;
    for (int trial = 0; trial < 2000; ++trial) {
      const double size =
          trial < 2 ? most
                    : std::ldexp(std::generate_canonical<double, 53>(random), -(trial % basis.bits)) * most;
      const double value = std::floor(size) * (trial % 2 == 0 ? 1 : -1);
      double sums[most_limbs] = {};
      for (int plane = 0; plane < moduli; ++plane) {
        const double residue = std::remainder(value, planes.at[plane].modulus);
        for (int i = 0; i < most_limbs; ++i) sums[i] += residue * weights[plane].limbs[i];
      }
      ASSERT_EQ(joined(sums, product, 0.5 / most * (1 - 0x1p-19)).sum, value) << moduli;
    }
  }
}

TEST(ResidueGuard, ALevelNeverClaimsMoreThanItsProduct) {
  for (int product = 0; product < 1 << 30; product += 1 + product / 100)
    ASSERT_GT(level_for((product + 1) / 256.0, 1), static_cast<int>(level_of(product)));
}

TEST(ResiduePlan, TakesOnlyLargeProductsOnHopper) {
  const auto takes = [](DType dtype, int64_t m, int64_t k, int64_t n) {
    return plan_product(gemm_of(dtype, m, k, n), {false, true, false}, h100).has_value();
  };
  EXPECT_TRUE(takes(DType::float64, 4096, 4096, 4096));
  EXPECT_TRUE(takes(DType::float64, 4000, 1000000, 4000));
  EXPECT_TRUE(takes(DType::complex128, 2048, 2048, 2048));
  EXPECT_FALSE(takes(DType::float64, 1024, 1024, 1024));
  EXPECT_FALSE(takes(DType::float64, 100000, 256, 256));
  EXPECT_FALSE(takes(DType::float64, 20000, 128, 20000));
}

TEST(ResiduePlan, TakesSmallerOnesWhereFloat64IsSlow) {
  const Gemm gemm = gemm_of(DType::float64, 1024, 1024, 1024);
  EXPECT_TRUE(plan_product(gemm, {}, rtx4090));
  gpu::DeviceProperties turing = rtx4090;
  turing.major = 7;
  EXPECT_FALSE(plan_product(gemm, {}, turing));
}

TEST(GramPlan, SharesOutTheTermsOfATallMatrix) {
  Gemm gram = gemm_of(DType::float64, 198, 1000000, 198);
  EXPECT_FALSE(plan_gram(gram, h100));
  gram.a = {nullptr, Op::transpose, 198};
  const Shares shares = plan_gram(gram, h100).value_or(Shares{});
  ASSERT_GT(shares.count, 1);
  EXPECT_EQ(ceil_div(gram.k, shares.terms), shares.count);
  EXPECT_FALSE(plan_gram(gram, rtx4090));
  gram.k = 300001;
  EXPECT_TRUE(plan_gram(gram, h100));
  // cuBLAS is faster where our last tile is nearly empty.
  gram = gemm_of(DType::float64, 385, 50001, 385);
  gram.a = {nullptr, Op::transpose, 385};
  EXPECT_FALSE(plan_gram(gram, h100));
}

TEST(ResiduePlan, KeepsToItsBudget) {
  for (const int64_t side : {8192, 16384, 50001}) {
    const Gemm gemm = gemm_of(DType::complex128, side, side, side);
    std::optional<Plan> plan = plan_product(gemm, {false, true, false}, h100);
    ASSERT_TRUE(plan);
    for (int64_t budget = most_workspace(h100); plan; plan = plan_within(gemm, *plan, budget /= 2, h100))
      EXPECT_LE(lay_out(gemm, plan.value(), nullptr).workspace_bytes, budget);
  }
}

}  // namespace
}  // namespace rowcol::residues
