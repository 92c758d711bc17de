// Under `rowcol run`: the host's time for a call that is declined, beside the same call straight to cuBLAS.
// It prints each case's name and both times.

#include <cublas_v2.h>
#include <cuda_runtime_api.h>
#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdio>
#include <string>
#include <vector>

int main() {
  constexpr int calls = 20;  // Few enough that the host never waits for the GPU.
  constexpr std::size_t elements = std::size_t{1} << 24;
  void* library = dlopen(("libcublas.so." + std::to_string(CUBLAS_VER_MAJOR)).c_str(), RTLD_NOW);
  const std::array gemms{&cublasSgemm_v2,
                         reinterpret_cast<decltype(&cublasSgemm_v2)>(dlsym(library, "cublasSgemm_v2"))};
  float* a = nullptr;
  cublasHandle_t handle = nullptr;
  if (cudaMalloc(reinterpret_cast<void**>(&a), 2 * elements * sizeof(float)) != 0 ||
      cublasCreate(&handle) != 0)
    return 1;
  const std::array<float, 2> scalars{1, 0};
  for (const auto [m, k, n] : {std::array{32, 32, 32}, {384, 384, 384}, {2048, 32, 2048}}) {
    std::array<std::vector<double>, 2> times;
    for (int round = 0; round < 602; ++round) {
      const auto start = std::chrono::steady_clock::now();
      for (int call = 0; call < calls; ++call) {
        gemms[round % 2](handle, CUBLAS_OP_N, CUBLAS_OP_N, m, n, k, scalars.data(), a, m, a, k, &scalars[1],
                         a + elements, m);
      }
      times[round % 2].push_back(
          std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
      if (cudaDeviceSynchronize() != 0) return 1;
    }
    for (std::vector<double>& each : times) std::ranges::sort(each);
    std::printf("%dx%dx%d %g %g\n", m, k, n, times[0][150] / calls, times[1][150] / calls);
  }
}
