// Eight threads call every family for a minute, each on a stream of its own.

#include <cuda_runtime_api.h>
#include <unistd.h>

#include <chrono>
#include <cstring>
#include <fstream>
#include <future>
#include <iostream>
#include <thread>

#include "support/targets.hpp"

namespace rowcol::test {
namespace {

using GpuSoakLarge = NeedsGpu;
using Clock = std::chrono::steady_clock;

/// The results, on the host. Whole numbers keep them the same on every device.
std::vector<Array> call_each_family(const View& a, const SparseMatrix& sparse, Device device, Stream stream) {
  const View batch(a.data, a.dtype, {a.size() / 4, 2, 2}, {16, 8, 4}, a.place);
  std::vector<Array> results{
      sum(a, {.axis = 0, .accuracy = Accuracy::high, .device = device, .stream = stream}),
      argmax(a, {.axis = 1, .device = device, .stream = stream}),
      matmul(a, transpose(a, {.device = device, .stream = stream}), {.device = device, .stream = stream}),
      spmv(sparse, a, {.device = device, .stream = stream}),
      pool(a, 9, {.stride = 2, .mode = PoolMode::sum, .device = device, .stream = stream}),
      summed_area(a, {.device = device, .stream = stream}),
      lu(batch, {.device = device, .stream = stream}).pivots,
      endmembers(a, {.count = 4, .device = device, .stream = stream}).indices};
  for (Array& result : results) result = copy(result, {.place = Place::host(), .stream = stream});
  return results;
}

/// Returns the rounds that it made.
int64_t work_until(Clock::time_point end, int64_t number) {
  const int64_t side = 1024 + 64 * number;
  const Array noise = random({side * side}, {.dtype = DType::uint8, .seed = static_cast<uint64_t>(number)});
  const Array a =
      make_array({side, side}, DType::float32, [&](int64_t i) { return noise.as<uint8_t>()[i] % 16; });
  const Array along = make_array({side}, DType::int64, [](int64_t i) { return i; });
  const Array across = make_array({side}, DType::int64, [&](int64_t i) { return i * 7 % side; });
  const auto sparse = SparseMatrix::from_coo({side, side}, along, across,
                                             make_array({side}, DType::float32, [](int64_t) { return 2; }));
  const std::vector<Array> expected = call_each_family(a, sparse, "cpu", nullptr);
  cudaStream_t stream = nullptr;
  EXPECT_EQ(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), cudaSuccess);
  int64_t rounds = 0;
  for (; Clock::now() < end && !testing::Test::HasFailure(); ++rounds) {
    const Array input = rounds % 2 == 0 ? copy(a, {.place = Place::gpu(), .stream = stream}) : a;
    const std::vector<Array> found = call_each_family(input, sparse, "gpu", stream);
    for (std::size_t i = 0; i < found.size(); ++i) {
      EXPECT_EQ(std::memcmp(found[i].data, expected[i].data, found[i].size() * size_of(found[i].dtype)), 0)
          << "result " << i << " in round " << rounds;
    }
  }
  cudaStreamDestroy(stream);
  return rounds;
}

struct Memory {
  int64_t host_mib;
  int64_t gpu_mib;
};

Memory memory_in_use() {
  int64_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages >> pages;
  std::size_t available = 0;
  std::size_t total = 0;
  EXPECT_EQ(cudaMemGetInfo(&available, &total), cudaSuccess);
  return {pages * sysconf(_SC_PAGESIZE) >> 20, static_cast<int64_t>((total - available) >> 20)};
}

TEST_F(GpuSoakLarge, EightThreadsStayRightAndMemoryFlat) {
  using namespace std::chrono_literals;
  const Clock::time_point start = Clock::now();
  std::vector<std::future<int64_t>> threads;
  for (int64_t number = 0; number < 8; ++number)
    threads.push_back(std::async(std::launch::async, work_until, start + 60s, number));
  std::this_thread::sleep_until(start + 20s);
  const Memory early = memory_in_use();
  std::this_thread::sleep_until(start + 59s);
  const Memory late = memory_in_use();
  int64_t rounds = 0;
  for (auto& thread : threads) rounds += thread.get();
  std::cout << rounds << " rounds; host " << early.host_mib << " to " << late.host_mib << " MiB, GPU "
            << early.gpu_mib << " to " << late.gpu_mib << " MiB\n";
  // A round moves some 50 MiB, so one array lost in each would be far more.
  EXPECT_GT(rounds, 500);
  EXPECT_LT(late.host_mib, early.host_mib + 256);
  EXPECT_LT(late.gpu_mib, early.gpu_mib + 256);
}

}  // namespace
}  // namespace rowcol::test
