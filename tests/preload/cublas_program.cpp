// A plain CUDA program that knows nothing of rowcol, for tests/python/test_run.py. It calls each form of gemm
// on its own stream, and compares the results with those of a handle in the pedantic math mode.

#include <cublas_v2.h>
#include <cuda.h>
#include <cuda_runtime_api.h>
#include <dlfcn.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <random>
#include <string>
#include <thread>
#include <vector>

namespace {

void require(bool holds, const std::string& what) {
  if (holds) return;
  std::printf("failed: %s\n", what.c_str());
  std::fflush(stdout);
  std::_Exit(1);
}

cublasHandle_t new_handle(cudaStream_t stream, cublasMath_t mode = CUBLAS_DEFAULT_MATH) {
  cublasHandle_t handle = nullptr;
  require(cublasCreate(&handle) == 0 && cublasSetStream(handle, stream) == 0 &&
              cublasSetMathMode(handle, mode) == 0,
          "making a handle");
  return handle;
}

cudaStream_t new_stream() {
  cudaStream_t stream = nullptr;
  require(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking) == 0, "making a stream");
  return stream;
}

struct Shape {
  int m;
  int n;
  int k;
  int count;
};

/// Matrices with gaps between their columns and between each other.
template <class T, class Real>
struct Operands {
  explicit Operands(Shape shape)
      : leading(std::max({shape.m, shape.n, shape.k}) + 4),
        stride(static_cast<long long>(leading) * leading),
        values(4 * shape.count * stride * sizeof(T) / sizeof(Real)) {
    std::minstd_rand random(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp): a test should repeat.
    for (Real& value : values) value = std::uniform_real_distribution<Real>(-1, 1)(random);
    require(cudaMalloc(reinterpret_cast<void**>(&a), bytes()) == 0, "allocating");
    require(cudaMalloc(reinterpret_cast<void**>(&source), bytes()) == 0, "allocating");
    cudaMemcpy(source, values.data(), bytes(), cudaMemcpyHostToDevice);
    cudaDeviceSynchronize();
    b = a + shape.count * stride;
    c = b + shape.count * stride;
  }
  Operands(const Operands&) = delete;
  Operands& operator=(const Operands&) = delete;
  ~Operands() {
    cudaFree(a);
    cudaFree(source);
  }

  std::size_t bytes() const { return values.size() * sizeof(Real); }

  /// All the memory after `call`. The operands arrive late, so a product on another stream would miss them.
  std::vector<Real> after(cublasHandle_t handle, const std::function<cublasStatus_t(cublasHandle_t)>& call) {
    cudaStream_t stream = nullptr;
    cublasGetStream(handle, &stream);
    cudaMemsetAsync(a, 0, bytes(), stream);
    cudaLaunchHostFunc(
        stream, [](void*) { std::this_thread::sleep_for(std::chrono::milliseconds(3)); }, nullptr);
    cudaMemcpyAsync(a, source, bytes(), cudaMemcpyDeviceToDevice, stream);
    require(call(handle) == CUBLAS_STATUS_SUCCESS, "multiplying");
    std::vector<Real> result(values.size());
    cudaMemcpyAsync(result.data(), a, bytes(), cudaMemcpyDeviceToHost, stream);
    require(cudaStreamSynchronize(stream) == 0, "waiting");
    return result;
  }

  int leading;
  long long stride;
  std::vector<Real> values;
  T* source = nullptr;
  T* a = nullptr;
  T* b = nullptr;
  T* c = nullptr;
};

template <class Real>
void compare(const std::vector<Real>& found, const std::vector<Real>& wanted, const std::string& what) {
  const Real tolerance = sizeof(Real) == 4 ? 1e-3 : 1e-11;
  require(std::ranges::equal(found, wanted, [&](Real x, Real y) { return std::abs(x - y) < tolerance; }),
          what);
}

template <class T, class Real>
void check_forms(Shape shape, cudaDataType type, auto plain, auto plain_64, auto strided, auto strided_64) {
  static cudaStream_t stream = new_stream();
  static cublasHandle_t usual = new_handle(stream);
  static cublasHandle_t pedantic = new_handle(stream, CUBLAS_PEDANTIC_MATH);
  Operands<T, Real> x(shape);
  alignas(16) const Real scalars[] = {1.5, -0.5, 0.25, 2};
  const auto* alpha = reinterpret_cast<const T*>(scalars);
  const auto* beta = reinterpret_cast<const T*>(scalars + 2);
  const cublasComputeType_t compute = sizeof(Real) == 4 ? CUBLAS_COMPUTE_32F : CUBLAS_COMPUTE_64F;
  int form = 0;
  const auto check = [&](auto gemm, auto... rest) {
    const auto op_a = static_cast<cublasOperation_t>(form % 3);
    const auto op_b = static_cast<cublasOperation_t>(form / 3);
    const auto call = [&](cublasHandle_t handle) {
      return gemm(handle, op_a, op_b, shape.m, shape.n, shape.k, alpha, rest...);
    };
    compare(x.after(usual, call), x.after(pedantic, call),
            "form " + std::to_string(form++) + " of type " + std::to_string(type));
  };
  const int ld = x.leading;
  const auto ex = [](auto... all) { return cublasGemmEx(all...); };
  const auto strided_ex = [](auto... all) { return cublasGemmStridedBatchedEx(all...); };
  const auto for_both = [&](auto narrow, auto wide, auto... rest) {
    check(narrow, rest...);
    check(wide, rest...);
  };
  for_both(plain, plain_64, x.a, ld, x.b, ld, beta, x.c, ld);
  for_both(strided, strided_64, x.a, ld, x.stride, x.b, ld, x.stride, beta, x.c, ld, x.stride, shape.count);
  for_both(ex, cublasGemmEx_64, x.a, type, ld, x.b, type, ld, beta, x.c, type, ld, compute,
           CUBLAS_GEMM_DEFAULT);
  for_both(strided_ex, cublasGemmStridedBatchedEx_64, x.a, type, ld, x.stride, x.b, type, ld, 0, beta, x.c,
           type, ld, x.stride, shape.count, compute, CUBLAS_GEMM_DEFAULT);
}

#define CHECK_FORMS(shape, letter, T, Real, type)                                  \
  check_forms<T, Real>(shape, type, cublas##letter##gemm, cublas##letter##gemm_64, \
                       cublas##letter##gemmStridedBatched, cublas##letter##gemmStridedBatched_64)

/// Each call here must reach cuBLAS.
void check_settings(Shape shape) {
  Operands<float, float> x(shape);
  const float scalars[] = {2, 0};
  const float* alpha = scalars;
  int leading = x.leading;
  const auto call = [&](cublasHandle_t handle) {
    return cublasSgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, shape.m, shape.n, shape.k, alpha, x.a, leading, x.b,
                       x.leading, alpha + 1, x.c, x.leading);
  };
  cudaStream_t stream = new_stream();
  const std::vector<float> wanted = x.after(new_handle(stream, CUBLAS_PEDANTIC_MATH), call);
  x.after(new_handle(stream, CUBLAS_TF32_TENSOR_OP_MATH), call);

  cublasHandle_t handle = new_handle(stream);
  cudaGraph_t graph = nullptr;
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeRelaxed);
  require(call(handle) == 0 && cudaStreamEndCapture(stream, &graph) == 0, "capturing");
  leading = 1;
  require(call(handle) == CUBLAS_STATUS_INVALID_VALUE, "rejecting a leading dimension");
  leading = x.leading;

  void* on_gpu = nullptr;
  cudaMalloc(&on_gpu, sizeof(scalars));
  cudaMemcpy(on_gpu, scalars, sizeof(scalars), cudaMemcpyHostToDevice);
  alpha = static_cast<const float*>(on_gpu);
  cublasSetPointerMode(handle, CUBLAS_POINTER_MODE_DEVICE);
  compare(x.after(handle, call), wanted, "scalars on the GPU");
}

/// Through dlsym, so that the program starts without a driver.
void enter_own_context() {
  void* driver = dlopen("libcuda.so.1", RTLD_NOW);
  CUcontext context = nullptr;
  const auto create =
      reinterpret_cast<CUresult (*)(CUcontext*, unsigned, CUdevice)>(dlsym(driver, "cuCtxCreate_v2"));
  require(reinterpret_cast<decltype(&cuInit)>(dlsym(driver, "cuInit"))(0) == 0 && create(&context, 0, 0) == 0,
          "making a context");
}

}  // namespace

int main(int count, char** words) {
  const std::string job = count > 1 ? words[1] : "";
  const Shape large{1100, 1028, 900, 2};
  if (job == "settings") {
    check_settings(large);
  } else if (job == "large" || job == "context") {
    if (job == "context") enter_own_context();
    CHECK_FORMS(large, S, float, float, CUDA_R_32F);
  } else {
    for (const Shape shape : {Shape{130, 70, 97, 3}, Shape{3, 4, 5, 100}}) {
      CHECK_FORMS(shape, S, float, float, CUDA_R_32F);
      CHECK_FORMS(shape, D, double, double, CUDA_R_64F);
      CHECK_FORMS(shape, C, cuComplex, float, CUDA_C_32F);
      CHECK_FORMS(shape, Z, cuDoubleComplex, double, CUDA_C_64F);
    }
  }
  std::puts("passed");
}
