// What only a real GPU can show: ordering, graphs, and CUDA's kinds of memory.

#include <cuda_runtime_api.h>

#include <atomic>
#include <chrono>
#include <thread>

#include "support/sparse_reference.hpp"
#include "support/targets.hpp"

namespace rowcol::test {
namespace {

#define EXPECT_CUDA(call) EXPECT_EQ(call, cudaSuccess)

class GpuStreams : public NeedsGpu {
 protected:
  void SetUp() override {
    NeedsGpu::SetUp();
    if (!gpu_available()) return;
    EXPECT_CUDA(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    ones = constant(1);
  }

  void TearDown() override {
    if (stream != nullptr) cudaStreamDestroy(stream);
  }

  static Array constant(float value) {
    return copy(make_array({1024, 1024}, DType::float32, [&](int64_t) { return value; }),
                {.place = Place::gpu()});
  }

  /// Holds the stream up for half a second.
  void stall() {
    const auto sleep = [](void* flag) {
      std::this_thread::sleep_for(std::chrono::milliseconds(500));
      *static_cast<std::atomic<bool>*>(flag) = true;
    };
    EXPECT_CUDA(cudaLaunchHostFunc(stream, sleep, &stall_is_over));
  }

  /// Leaves (a times a's transpose) summed in `total`.
  void chain(const View& a) const {
    transpose(a, {.out = turned, .stream = stream});
    matmul(a, turned, {.out = product, .stream = stream});
    sum(product, {.out = total, .stream = stream});
  }

  /// CUDA waits for the GPU when it first loads a kernel.
  void warm_up() {
    turned = constant(0);
    product = constant(0);
    total = empty({}, DType::float32, Place::gpu());
    copy(ones, {.out = turned, .stream = stream});
    chain(ones);
    synchronize(Place::gpu(), stream);
  }

  /// Captures work that leaves `factor` times the square of `ones`' value in `total`, and runs it on other
  /// values.
  void expect_replays(const std::function<void()>& work, double factor, double tolerance = 0) {
    cudaGraph_t graph = nullptr;
    cudaGraphExec_t runnable = nullptr;
    EXPECT_CUDA(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    work();
    EXPECT_CUDA(cudaStreamEndCapture(stream, &graph));
    EXPECT_CUDA(cudaGraphInstantiate(&runnable, graph, 0));
    for (const float value : {2.0F, 3.0F}) {
      copy(constant(value), {.out = ones, .stream = stream});
      EXPECT_CUDA(cudaGraphLaunch(runnable, stream));
      synchronize(Place::gpu(), stream);
      EXPECT_TRUE(holds(total, {factor * value * value}, {tolerance * factor}));
    }
    cudaGraphExecDestroy(runnable);
    cudaGraphDestroy(graph);
  }

  cudaStream_t stream = nullptr;
  std::atomic<bool> stall_is_over{false};
  Array ones;
  Array turned;
  Array product;
  Array total;
};

TEST_F(GpuStreams, DoNotShareScratchEvenOnceDestroyed) {
  const Array twos = constant(2);
  std::vector<Array> totals;
  for (int round = 0; round < 40; ++round) {
    cudaStream_t brief = nullptr;
    EXPECT_CUDA(cudaStreamCreateWithFlags(&brief, cudaStreamNonBlocking));
    for (int i = 0; i < 5; ++i) {
      totals.push_back(sum(ones, {.stream = stream}));
      totals.push_back(sum(twos, {.stream = brief}));
    }
    EXPECT_CUDA(cudaStreamDestroy(brief));
  }
  release_gpu_memory();
  for (std::size_t i = 0; i < totals.size(); ++i) EXPECT_TRUE(holds(totals[i], {0x1p20L * (1 + i % 2)})) << i;
}

TEST_F(GpuStreams, CallsFollowTheStreamWithoutWaiting) {
  warm_up();
  const Array late = constant(0);
  const Array twos = constant(2);
  stall();
  copy(twos, {.out = late, .stream = stream});
  chain(late);
  EXPECT_FALSE(stall_is_over);
  synchronize(Place::gpu(), stream);
  EXPECT_TRUE(holds(total, {0x1p32}));
}

TEST_F(GpuStreams, ADroppedOperandOutlivesItsWork) {
  warm_up();
  const Array fives = make_array({1024, 1024}, DType::float32, [](int64_t) { return 5; });
  Array dropped = constant(2);
  stall();
  sum(dropped, {.out = total, .stream = stream});
  dropped = {};
  const Array next = copy(fives, {.place = Place::gpu()});
  synchronize(Place::gpu(), stream);
  EXPECT_TRUE(holds(total, {0x1p21}));
}

TEST_F(GpuStreams, CallsWithOutCanBeCapturedInAGraph) {
  warm_up();
  const auto work = [&] {
    chain(ones);
    EXPECT_TRUE(fails(ErrorKind::value, "needs out", [&] { sum(ones, {.stream = stream}); }));
  };
  expect_replays(work, 0x1p30);
}

TEST_F(GpuStreams, SplitProductsAndExactSumsCanBeCapturedToo) {
  const View a(ones.data, ones.dtype, {2048, 512});
  const Array gram = empty({2048, 2048}, DType::float32, Place::gpu());
  total = empty({}, DType::float32, Place::gpu());
  const auto work = [&] {
    matmul(a, a, {.out = gram, .op_b = Op::transpose, .stream = stream});
    sum(gram, {.accuracy = Accuracy::high, .out = total, .stream = stream});
  };
  work();
  expect_replays(work, 0x1p31);
}

TEST_F(GpuStreams, WindowsCanBeCapturedToo) {
  const Array smooth = empty(ones.shape, DType::float32, Place::gpu());
  const Array pooled = empty({512, 512}, DType::float32, Place::gpu());
  const Array table = empty({513, 513}, DType::float64, Place::gpu());
  const Array rectangle = copy(make_array({4}, DType::int32, {0, 0, 512, 2}), {.place = Place::gpu()});
  const Array area = empty({}, DType::float64, Place::gpu());
  total = empty({}, DType::float64, Place::gpu());
  const View as_vector(area.data, area.dtype, {1}, {8}, area.place);
  const auto work = [&] {
    box_filter(ones, {.radius = 20, .out = smooth, .stream = stream});
    pool(smooth, 2, {.out = pooled, .stream = stream});
    summed_area(pooled, {.out = table, .stream = stream});
    rectangle_sums(table, rectangle, {.check = false, .out = area, .stream = stream});
    matmul(as_vector, as_vector, {.out = total, .stream = stream});
  };
  work();
  const auto work_and_refusal = [&] {
    work();
    EXPECT_TRUE(fails(ErrorKind::value, "which a CUDA graph cannot",
                      [&] { rectangle_sums(table, rectangle, {.out = area, .stream = stream}); }));
  };
  expect_replays(work_and_refusal, 0x1p20);
}

TEST_F(GpuStreams, UncheckedSolutionsCanBeCapturedToo) {
  for (const auto& [count, n] : {std::pair<int64_t, int64_t>{8, 16}, {8, 64}, {1, 64}, {1, 512}}) {
    const auto on_gpu = [](const View& values) { return copy(values, {.place = Place::gpu()}); };
    const int64_t side = n;
    const Array a = on_gpu(make_array({count, n, n}, DType::float32, [&](int64_t i) {
      return i / side % side + i % side == side - 1 ? 2 : 0;
    }));
    const Array inverse = on_gpu(a);
    const Array pivots = empty({count, n}, DType::int64, Place::gpu());
    const Array x = empty({count, n, 8}, DType::float32, Place::gpu());
    const Array determinants = empty({count}, DType::float32, Place::gpu());
    const View b(ones.data, ones.dtype, {n, 8});
    const View all(x.data, x.dtype, {x.size()});
    total = empty({}, DType::float32, Place::gpu());
    const auto work = [&] {
      det(a, {.out = determinants, .stream = stream});
      inv(a, {.check = false, .out = inverse, .stream = stream});
      lu(inverse, {.out = inverse, .out_pivots = pivots, .stream = stream});
      lu_solve(inverse, pivots, b, {.check = false, .out = x, .stream = stream});
      matmul(all, all, {.out = total, .stream = stream});
    };
    work();
    const auto work_and_refusal = [&] {
      work();
      EXPECT_TRUE(fails(ErrorKind::value, "which a CUDA graph cannot",
                        [&] { inv(a, {.out = inverse, .stream = stream}); }));
    };
    expect_replays(work_and_refusal, 4.0 * x.size());
  }
}

/// Every unchecked call on multiples of the identity, each of which passes its result to the next.
class DecompositionChain {
 public:
  explicit DecompositionChain(int64_t n)
      : identities_(copy(
            make_array({count, n, n}, DType::float32, [&](int64_t i) { return i / n % n == i % n ? 1 : 0; }),
            {.place = Place::gpu()})) {}

  /// Leaves in `total` the square of the first element of `source`, once for each diagonal entry.
  void run(const View& source, const Array& total, Stream stream) const {
    const auto flat = [](const Array& a) { return MutableView(a.data, a.dtype, {a.size(), 1}); };
    matmul(flat(identities_), source.slice(0, 0, 1).slice(1, 0, 1), {.out = flat(a_), .stream = stream});
    cholesky(a_, {.check = false, .out = b_, .stream = stream});
    cho_solve(b_, identities_, {.out = a_, .stream = stream});
    solve_triangular(a_, identities_, {.check = false, .out = b_, .stream = stream});
    qr(b_, {.out = c_, .out_r = a_, .stream = stream});
    matmul(c_, a_, {.out = a_, .stream = stream});
    pinv(a_, {.check = false, .out = b_, .stream = stream});
    lstsq(b_, identities_,
          {.check = false,
           .out = a_,
           .out_residuals = residuals_,
           .out_rank = ranks_,
           .out_singular_values = values_,
           .stream = stream});
    svd(a_, {.check = false, .out = b_, .out_values = values_, .out_vh = c_, .stream = stream});
    eigh(a_, {.out = residuals_, .out_vectors = b_, .stream = stream, .check = false});
    const auto all = [](const Array& a) { return View(a.data, a.dtype, {a.size()}); };
    matmul(all(values_), all(residuals_), {.out = total, .stream = stream});
  }

  double diagonal_entries() const { return static_cast<double>(values_.size()); }

 private:
  static constexpr int64_t count = 4;

  Array identities_;
  Array a_ = empty(identities_.shape, DType::float32, Place::gpu());
  Array b_ = empty(a_.shape, DType::float32, Place::gpu());
  Array c_ = empty(a_.shape, DType::float32, Place::gpu());
  Array values_ = empty({count, a_.shape[1]}, DType::float32, Place::gpu());
  Array residuals_ = empty(values_.shape, DType::float32, Place::gpu());
  Array ranks_ = empty({count}, DType::int64, Place::gpu());
};

TEST_F(GpuStreams, UncheckedDecompositionsDoNotWaitAndCanBeCaptured) {
  total = empty({}, DType::float32, Place::gpu());
  const DecompositionChain chains[] = {DecompositionChain(3), DecompositionChain(20), DecompositionChain(64)};
  for (const auto& chain : chains) chain.run(ones, total, stream);
  synchronize(Place::gpu(), stream);
  stall();
  for (const auto& chain : chains) chain.run(ones, total, stream);
  EXPECT_FALSE(stall_is_over);
  synchronize(Place::gpu(), stream);
  for (const auto& chain : chains) {
    const auto work_and_refusal = [&] {
      chain.run(ones, total, stream);
      const View corner = ones.slice(0, 0, 2).slice(1, 0, 2);
      EXPECT_TRUE(fails(ErrorKind::value, "which a CUDA graph cannot", [&] {
        cholesky(corner, {.out = ones.slice(0, 2, 2).slice(1, 0, 2), .stream = stream});
      }));
    };
    expect_replays(work_and_refusal, chain.diagonal_entries(), 1e-4);
  }
}

TEST_F(GpuStreams, AbundancesCanBeCapturedButEndmembersCannot) {
  warm_up();
  const Array spectra = constant(1);
  const MutableView abundances = turned.slice(1, 0, 1);
  const std::vector<int64_t> bands{1, 500};
  const auto work = [&] {
    unmix(ones, spectra.slice(0, 0, 1),
          {.constraint = Constraint::nonnegative, .bands = bands, .out = abundances, .stream = stream});
    matmul(abundances, abundances.swap_axes(0, 1), {.out = product, .stream = stream});
    sum(product, {.out = total, .stream = stream});
  };
  work();
  const auto work_and_refusal = [&] {
    work();
    EXPECT_TRUE(
        fails(ErrorKind::value, "CUDA graph", [&] { endmembers(ones, {.count = 1, .stream = stream}); }));
  };
  expect_replays(work_and_refusal, 0x1p20);
}

TEST_F(GpuStreams, SparseProductsCanBeCapturedOncePrepared) {
  const EntryList entries = rows_of_lengths(1, 1 << 20, [](int64_t) { return 1 << 13; });
  const SparseMatrix s = to_matrix(
      entries, make_array({entries.size()}, DType::float32, [](int64_t) { return 1; }), Place::host(), "gpu");
  const View x(ones.data, ones.dtype, {1 << 20});
  const Array y = empty({1}, DType::float32, Place::gpu());
  const Array long_y = empty(x.shape, DType::float32, Place::gpu());
  total = empty({}, DType::float32, Place::gpu());
  const auto work = [&] {
    spmv(s, x, {.out = y, .stream = stream});
    matmul(y, y, {.out = total, .stream = stream});
  };
  work();
  const auto work_and_refusal = [&] {
    work();
    EXPECT_TRUE(fails(ErrorKind::value, "make the same call once before",
                      [&] { spmv(s, y, {.out = long_y, .op = Op::transpose, .stream = stream}); }));
  };
  expect_replays(work_and_refusal, 0x1p26);
}

TEST_F(GpuStreams, ADroppedSparseMatrixOutlivesItsWork) {
  const EntryList entries = rows_of_lengths(1, 1 << 20, [](int64_t) { return 1 << 18; });
  const auto constant_matrix = [&](int value) {
    return to_matrix(entries, make_array({entries.size()}, DType::float32, [=](int64_t) { return value; }),
                     Place::host(), "gpu");
  };
  const View x(ones.data, ones.dtype, {1 << 20});
  std::optional<SparseMatrix> dropped = constant_matrix(2);
  const Array y = spmv(*dropped, x, {.stream = stream});
  stall();
  spmv(*dropped, x, {.alpha = 2, .out = y, .stream = stream});
  dropped.reset();
  const SparseMatrix next = constant_matrix(5);
  synchronize(Place::gpu(), stream);
  EXPECT_TRUE(holds(y, {0x1p20}));
}

TEST_F(GpuStreams, ManagedMemoryIsTheGpusAndPinnedTheHosts) {
  constexpr int64_t count = 1 << 20;
  void* managed = nullptr;
  void* pinned = nullptr;
  ASSERT_EQ(cudaMallocManaged(&managed, 4 * count), cudaSuccess);
  ASSERT_EQ(cudaMallocHost(&pinned, 4 * count), cudaSuccess);
  for (void* memory : {managed, pinned}) {
    std::fill_n(static_cast<float*>(memory), count, 2.0F);
    const Array result = sum({static_cast<float*>(memory), {count}}, {.device = "gpu"});
    EXPECT_EQ(result.place.is_gpu(), memory == managed);
    EXPECT_TRUE(holds(result, {2 * count}));
  }
  cudaFree(managed);
  cudaFreeHost(pinned);
}

TEST_F(GpuStreams, PinnedRowsWithGapsCrossTheLinkInPlace) {
  void* pinned = nullptr;
  ASSERT_EQ(cudaMallocHost(&pinned, 4 << 20), cudaSuccess);
  const Array values = random_array({1024, 1024}, DType::float32);
  const Array both = copy(values, {.out = MutableView(static_cast<float*>(pinned), {1024, 1024})});
  const MutableView left = both.slice(0, 0, 500).slice(1, 0, 500);
  const MutableView right = both.slice(0, 512, 500).slice(1, 524, 500);
  transpose(left, {.out = right, .device = "gpu"});
  EXPECT_TRUE(holds(right, numbers_of(left.swap_axes(0, 1))));
  EXPECT_TRUE(holds(both.slice(1, 0, 524), numbers_of(values.slice(1, 0, 524))));
  cudaFreeHost(pinned);
}

TEST_F(GpuStreams, AskingForMoreThanTheCardHasIsAnError) {
  EXPECT_TRUE(fails(ErrorKind::memory, "out of GPU memory",
                    [] { empty({int64_t{1} << 42}, DType::uint8, Place::gpu()); }));
  EXPECT_TRUE(holds(max(ones), {1}));
}

TEST_F(GpuStreams, TransposedAndPitchedOperandsAreNotCopied) {
  const Array a = empty({4100, 4100}, DType::complex64, Place::gpu());
  const Array out = empty({4096, 4096}, DType::complex64, Place::gpu());
  EXPECT_CUDA(cudaMemset(a.data, 0, 8 * a.size()));
  const View corner = a.slice(0, 1, 4096).slice(1, 2, 4096);
  const Profile profile;
  constexpr auto vendor = MatmulAlgorithm::vendor;
  matmul(corner, corner.swap_axes(0, 1),
         {.out = out.swap_axes(0, 1), .op_b = Op::transpose, .algorithm = vendor});
  matmul(corner, corner, {.out = out, .op_a = Op::adjoint, .algorithm = vendor});
  for (const CallReport& report : profile.calls()) EXPECT_LE(report.peak_gpu_bytes, 32 << 20);
}

}  // namespace
}  // namespace rowcol::test
