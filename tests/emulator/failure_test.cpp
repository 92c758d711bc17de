// Each allocation and each transfer of a call fails in turn.

#include "emulator/failures.hpp"
#include "rowcol/detail/interrupt.hpp"
#include "support/memory_limit.hpp"
#include "support/targets.hpp"

namespace rowcol::test {
namespace {

using Window = gpu::Failures::Window;

std::vector<std::function<Array()>> calls_of_each_family() {
  const auto numbers = [](const Dims& shape) {
    return make_array(shape, DType::float32, [](int64_t i) { return (i * i + i / 7) % 23; });
  };
  const Array a = numbers({70, 60});
  const Array batch =
      make_array({400, 3, 3}, DType::float32, [](int64_t i) { return i % 9 % 4 == 0 ? 2 : 0; });
  const Array cube = random_array({900, 12}, DType::float32);
  const Array spectra = copy(cube.slice(0, 0, 2));
  const auto indices = [](int64_t step) {
    return make_array({90}, DType::int32, [=](int64_t i) { return i * step % 60; });
  };
  const auto on_gpu = [](const Array& array) { return copy(array, {.place = Place::gpu()}); };
  const auto on_host = [](const Array& array) { return copy(array, {.place = Place::host()}); };
  const auto sparse = [=] {
    return SparseMatrix::from_coo({60, 60}, on_gpu(indices(7)), on_gpu(indices(11)), on_gpu(numbers({90})));
  };
  return {[=] { return matmul(a, a, {.op_b = Op::transpose, .device = "gpu"}); },
          [=] {
            Array out = copy(a.slice(0, 0, 60));
            matmul(a, a, {.beta = 1, .out = out, .op_a = Op::transpose, .device = "gpu"});
            return out;
          },
          [=] { return sum(a, {.accuracy = Accuracy::high, .device = "gpu"}); },
          [=] { return argmax(a, {.axis = 1, .device = "gpu"}); },
          [=] { return argmax(a, {.axis = 1, .device = "gpu", .skip_nan = true}); },
          [=] { return var(a, {.device = "gpu"}); },
          [=] { return transpose(a, {.device = "gpu"}); },
          [=] { return box_filter(a, {.mask = a, .device = "gpu"}); },
          [=] { return pool(a, 3, {.device = "gpu"}); },
          [=] { return summed_area(a, {.device = "gpu"}); },
          [=] { return spmv(sparse(), numbers({60})); },
          [=] {
            return on_host(spmv(sparse(), on_gpu(numbers({60, 3})), {.op = Op::transpose}));
          },
          [=] { return on_host(sparse().with_values(on_gpu(numbers({60}))).to_dense()); },
          [=] { return on_host(sparse().to_csr().values); },
          [=] { return inv(batch, {.device = "gpu"}); },
          [=] { return lstsq(a.slice(0, 0, 9).slice(1, 0, 2), numbers({9}), {.device = "gpu"}).solution; },
          [=] { return classify(cube, spectra, {.device = "gpu"}); },
          [=] { return detect(cube.slice(0, 0, 4), {.device = "gpu"}); },
          [=] { return endmembers(cube, {.count = 2, .device = "gpu"}).indices; },
          [=] { return residual(cube, spectra, unmix(cube, spectra, {.device = "cpu"}), {.device = "gpu"}); },
          [=] { return unmix(cube, spectra, {.device = "gpu"}); }};
}

/// A call may get round a failure, but never with another answer.
void fail_each(Window& window, int64_t count, ErrorKind kind) {
  for (const int64_t limit : {-1, 30 << 10}) {
    const MemoryLimit limited(limit);
    for (const auto& call : calls_of_each_family()) {
      window.seen = 0;
      const Numbers expected = numbers_of(call());
      const int64_t requests = window.seen;
      ASSERT_GT(requests, 0);
      for (window.first = 0; window.first < requests; ++window.first) {
        window.seen = 0;
        window.count = count;
        try {
          EXPECT_TRUE(holds(call(), expected)) << "request " << window.first;
        } catch (const Error& error) {
          EXPECT_EQ(error.kind(), kind) << error.what();
        }
        window.count = 0;
        ASSERT_EQ(gpu::live_allocations(), 0);
      }
      EXPECT_TRUE(holds(call(), expected));
    }
  }
}

TEST(Failures, OfOneAllocationLeakNothing) { fail_each(gpu::failures.allocations, 1, ErrorKind::memory); }

TEST(Failures, OfAllLaterAllocationsLeakNothing) {
  fail_each(gpu::failures.allocations, INT64_MAX, ErrorKind::memory);
}

TEST(Failures, OfATransferLeakNothing) { fail_each(gpu::failures.transfers, 1, ErrorKind::runtime); }

TEST(Failures, AnInterruptEndsTheCall) {
  const Array a = random_array({200, 200}, DType::float32);
  const MemoryLimit limit(30 << 10);
  {
    const detail::InterruptCheck check([](void*) { throw std::runtime_error("interrupted"); }, nullptr);
    EXPECT_TRUE(
        fails(ErrorKind::runtime, "transpose: interrupted", [&] { transpose(a, {.device = "gpu"}); }));
  }
  EXPECT_EQ(gpu::live_allocations(), 0);
  EXPECT_TRUE(holds(transpose(a, {.device = "gpu"}), numbers_of(a.swap_axes(0, 1))));
}

}  // namespace
}  // namespace rowcol::test
