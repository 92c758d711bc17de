// plain_cublas A B C SIDE: the textbook program that `rowcol matmul` is compared with, on raw float64 files.

#include <cublas_v2.h>
#include <cuda_runtime_api.h>

#include <cstdio>
#include <cstdlib>
#include <memory>

namespace {

void require(bool success) {
  if (success) return;
  std::fputs("plain_cublas failed\n", stderr);
  std::quick_exit(1);
}

}  // namespace

int main(int count, char** words) {
  require(count == 5);
  const auto side = static_cast<int>(std::strtol(words[4], nullptr, 10));
  const std::size_t bytes = sizeof(double) * side * side;
  const auto host = std::make_unique_for_overwrite<char[]>(bytes);
  double* on_gpu[3] = {};
  for (double*& matrix : on_gpu) require(cudaMalloc(reinterpret_cast<void**>(&matrix), bytes) == cudaSuccess);
  for (const int operand : {0, 1}) {
    std::FILE* file = std::fopen(words[1 + operand], "rb");
    require(file != nullptr && std::fread(host.get(), 1, bytes, file) == bytes && std::fclose(file) == 0);
    require(cudaMemcpy(on_gpu[operand], host.get(), bytes, cudaMemcpyHostToDevice) == cudaSuccess);
  }
  cublasHandle_t handle = nullptr;
  const double one = 1;
  const double zero = 0;
  require(cublasCreate(&handle) == CUBLAS_STATUS_SUCCESS);
  require(cublasDgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, side, side, side, &one, on_gpu[1], side, on_gpu[0],
                      side, &zero, on_gpu[2], side) == CUBLAS_STATUS_SUCCESS);
  require(cudaMemcpy(host.get(), on_gpu[2], bytes, cudaMemcpyDeviceToHost) == cudaSuccess);
  std::FILE* file = std::fopen(words[3], "wb");
  require(file != nullptr && std::fwrite(host.get(), 1, bytes, file) == bytes && std::fclose(file) == 0);
}
