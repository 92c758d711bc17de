// The float16 split's shapes, layouts and memory. tests/python measures its error on many kinds of data.

#include <algorithm>
#include <cstring>

#include "support/targets.hpp"

namespace rowcol::test {
namespace {

class GpuSplitProduct : public NeedsGpu {
 protected:
  void SetUp() override {
    NeedsGpu::SetUp();
    if (gpu_available() && !devices().at(1).description.ends_with("9.0"))
      GTEST_SKIP() << "it needs a Hopper GPU";
  }

  static Array on_gpu(const View& values) { return copy(values, {.place = Place::gpu()}); }

  /// Runs the product into `out`, compares it with float64 arithmetic, and returns the algorithm.
  static std::string check(const View& a, const View& b, const MutableView& out, MatmulOptions options = {}) {
    MatmulOptions precise = options;
    const Array expected = on_gpu(out);
    precise.out = expected;
    precise.accuracy = Accuracy::high;
    matmul(a, b, precise);
    options.out = out;
    const Profile profile;
    matmul(a, b, options);

    const CopyOptions plain{.place = Place::host(), .dtype = DType::complex64};
    const Array found = copy(out, plain);
    const Array wanted = copy(expected, plain);
    const auto* first = found.as<std::complex<float>>();
    // Leaving out a low half would be a hundred times as far off.
    const auto agree = [](auto x, auto y) {
      return std::norm(x - y) < 1e-7F || (std::isnan(x.real()) && std::isnan(y.real()));
    };
    const auto* differs =
        std::mismatch(first, first + found.size(), wanted.as<std::complex<float>>(), agree).first;
    EXPECT_EQ(differs - first, found.size());
    return profile.calls().at(0).algorithm;
  }
};

TEST_F(GpuSplitProduct, EveryOpOnOddPitchedOperands) {
  for (const DType dtype : {DType::float32, DType::complex64}) {
    const int64_t k = is_complex(dtype) ? 515 : 1027;
    const int64_t n = is_complex(dtype) ? 951 : 1903;
    const Array storage = on_gpu(random_array({2100, 2101}, dtype));
    const Array old = random_array({1900, n}, dtype, 2);
    for (int variant = 0; variant < (is_complex(dtype) ? 9 : 5); ++variant) {
      SCOPED_TRACE(variant);
      const auto operand = [&](Op op, int64_t rows, int64_t columns) {
        return storage.slice(0, 1, op == Op::none ? rows : columns)
            .slice(1, variant, op == Op::none ? columns : rows);
      };
      const MatmulOptions options{
          .alpha = {0.5, is_complex(dtype) ? -0.25 : 0},
          .beta = {variant % 2 * 1.5, is_complex(dtype) && variant % 4 == 1 ? 1.0 : 0},
          .op_a = static_cast<Op>(variant / 3),
          .op_b = static_cast<Op>(variant % 3)};
      const Placed out(old, variant == 0 ? Layout::column_major : Layout::odd_pitch, Place::gpu());
      EXPECT_EQ(check(operand(options.op_a, 1900, k), operand(options.op_b, k, n), out.view(), options),
                "float16 split");
      EXPECT_TRUE(out.surroundings_are_intact());
    }
  }
}

TEST_F(GpuSplitProduct, BatchesWithAndWithoutASharedOperand) {
  const Array a = on_gpu(random_array({24, 500, 700}, DType::float32, 1));
  const Array b = on_gpu(random_array({24, 700, 510}, DType::float32, 2));
  const Array out = on_gpu(random_array({24, 500, 510}, DType::float32, 3));
  EXPECT_EQ(check(a, b, out), "float16 split");
  EXPECT_EQ(check(a.slice(0, 3, 1), b, out), "float16 split");
  EXPECT_EQ(check(a.slice(1, 0, 499), b.slice(0, 3, 1), out.slice(1, 0, 499)), "float16 split");
}

TEST_F(GpuSplitProduct, RepairsOnlyThePartsThatNeedIt) {
  for (const DType dtype : {DType::float32, DType::complex64}) {
    const Array a = random_array({1901, 1027}, dtype, 1);
    const Array b = random_array({1903, 1027}, dtype, 2);
    const Placed out(random_array({1901, 1903}, dtype, 3), Layout::odd_pitch, Place::gpu());
    static_cast<float*>(a.slice(0, 1900, 1).data)[6] = std::numeric_limits<float>::quiet_NaN();
    std::memset(b.slice(0, 700, 1).slice(1, 2, 1025).data, 0, 1025 * size_of(dtype));
    const MatmulOptions options{.alpha = {0.5, is_complex(dtype) ? 0.25 : 0}, .beta = 1, .op_b = Op::adjoint};
    EXPECT_EQ(check(on_gpu(a), on_gpu(b), out.view(), options), "float16 split, in part float64");
    EXPECT_TRUE(out.surroundings_are_intact());
  }
}

TEST_F(GpuSplitProduct, LessMemoryGivesTheSameBitsUntilItIsTooLittle) {
  const Array a = on_gpu(random_array({4000, 1024}, DType::float32));
  const Array out = empty({4000, 4000}, DType::float32, Place::gpu());
  const MatmulOptions options{.out = out, .op_b = Op::transpose};
  const Array expected = copy(matmul(a, a, options), {.place = Place::host()});
  constexpr int64_t held = int64_t{4000} * 4 * (1024 + 4000);
  const Profile profile;
  set_gpu_memory_limit(held + (20 << 20));
  EXPECT_EQ(
      std::memcmp(copy(matmul(a, a, options), {.place = Place::host()}).data, expected.data, 4 * out.size()),
      0);
  set_gpu_memory_limit(held + (1 << 20));
  matmul(a, a, options);
  set_gpu_memory_limit(-1);
  EXPECT_EQ(profile.calls().at(0).algorithm, "float16 split");
  EXPECT_LE(profile.calls().at(0).peak_gpu_bytes, 20 << 20);
  EXPECT_EQ(profile.calls().at(1).algorithm, "cuBLAS, replanned for lack of GPU memory");
}

}  // namespace
}  // namespace rowcol::test
