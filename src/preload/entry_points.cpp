// cuBLAS's gemm functions. Each is defined once for each version of cuBLAS, under that library's own symbol
// version, since one process may hold both and a handle suits only the one that made it. Version 0 is for
// callers that name none, as those do that use dlsym.

#include "preload/interception.hpp"

namespace rowcol::preload {
namespace {

using detail::GemmType;
using Stride = long long;

/// `other` unless all three matrices have one type, and the sums are plain arithmetic in its precision.
GemmType common_type(cudaDataType a, cudaDataType b, cudaDataType c, cublasComputeType_t compute) {
  const auto code = [&](GemmType type, cublasComputeType_t plain) {
    return a == c && b == c && compute == plain ? type : GemmType::other;
  };
  return c == CUDA_R_32F   ? code(GemmType::float32, CUBLAS_COMPUTE_32F)
         : c == CUDA_R_64F ? code(GemmType::float64, CUBLAS_COMPUTE_64F)
         : c == CUDA_C_32F ? code(GemmType::complex64, CUBLAS_COMPUTE_32F)
         : c == CUDA_C_64F ? code(GemmType::complex128, CUBLAS_COMPUTE_64F)
                           : GemmType::other;
}

/// Calls the program's cuBLAS with `arguments` unless rowcol takes the call.
template <class... Arguments>
cublasStatus_t serve(CublasFunction& function, const detail::CublasGemm& call, cublasHandle_t handle,
                     Arguments... arguments) {
  const Nested nested;
  auto* const original = function.get<cublasStatus_t(cublasHandle_t, Arguments...)>();
  if (original == nullptr) return CUBLAS_STATUS_NOT_SUPPORTED;
  if (nested.is_outermost()) {
    if (const auto status = intercept(function, handle, call)) return *status;
  }
  return original(handle, arguments...);
}

}  // namespace

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and lists.

#define ROWCOL_VERSION_0 "@@ROWCOL_PRELOAD"
#define ROWCOL_VERSION_12 "@libcublas.so.12"
#define ROWCOL_VERSION_13 "@libcublas.so.13"
#define ROWCOL_LIST(...) __VA_ARGS__

/// Every form starts with the same parameters. `rest` and `arguments` are those from `alpha` on.
#define ROWCOL_DEFINE(major, name, Size, rest, arguments, type, count, stride_a, stride_b, stride_c) \
  extern "C" ROWCOL_API cublasStatus_t intercepted_##name##_##major(                                 \
      cublasHandle_t handle, cublasOperation_t op_a, cublasOperation_t op_b, Size m, Size n, Size k, \
      ROWCOL_LIST rest) {                                                                            \
    static constinit CublasFunction function(major, #name);                                          \
    return serve(function,                                                                           \
                 {type,                                                                              \
                  m,                                                                                 \
                  n,                                                                                 \
                  k,                                                                                 \
                  count,                                                                             \
                  {a, op_a, lda, stride_a},                                                          \
                  {b, op_b, ldb, stride_b},                                                          \
                  {c, CUBLAS_OP_N, ldc, stride_c},                                                   \
                  alpha,                                                                             \
                  beta},                                                                             \
                 handle, op_a, op_b, m, n, k, ROWCOL_LIST arguments);                                \
  }                                                                                                  \
  static_assert(requires { static_cast<decltype(&intercepted_##name##_##major)>(&::name); });        \
  asm(".symver intercepted_" #name "_" #major ", " #name ROWCOL_VERSION_##major);

#define ROWCOL_TYPED(major, Size, suffix, letter, T, type)                                                   \
  ROWCOL_DEFINE(major, cublas##letter##gemm_v2##suffix, Size,                                                \
                (const T* alpha, const T* a, Size lda, const T* b, Size ldb, const T* beta, T* c, Size ldc), \
                (alpha, a, lda, b, ldb, beta, c, ldc), type, 1, 0, 0, 0)                                     \
  ROWCOL_DEFINE(major, cublas##letter##gemmStridedBatched##suffix, Size,                                     \
                (const T* alpha, const T* a, Size lda, Stride stride_a, const T* b, Size ldb,                \
                 Stride stride_b, const T* beta, T* c, Size ldc, Stride stride_c, Size count),               \
                (alpha, a, lda, stride_a, b, ldb, stride_b, beta, c, ldc, stride_c, count), type, count,     \
                stride_a, stride_b, stride_c)

/// `kind` is the type of the matrices that matches `T`.
#define ROWCOL_TYPED_EX(major, Size, suffix, letter, T, kind)                                               \
  ROWCOL_DEFINE(major, cublas##letter##gemmEx##suffix, Size,                                                \
                (const T* alpha, const void* a, cudaDataType a_type, Size lda, const void* b,               \
                 cudaDataType b_type, Size ldb, const T* beta, void* c, cudaDataType c_type, Size ldc),     \
                (alpha, a, a_type, lda, b, b_type, ldb, beta, c, c_type, ldc),                              \
                c_type == kind ? common_type(a_type, b_type, c_type, CUBLAS_COMPUTE_32F) : GemmType::other, \
                1, 0, 0, 0)

#define ROWCOL_ALL_FORMS(major, Size, suffix)                                                             \
  ROWCOL_TYPED(major, Size, suffix, S, float, GemmType::float32)                                          \
  ROWCOL_TYPED(major, Size, suffix, D, double, GemmType::float64)                                         \
  ROWCOL_TYPED(major, Size, suffix, C, cuComplex, GemmType::complex64)                                    \
  ROWCOL_TYPED(major, Size, suffix, Z, cuDoubleComplex, GemmType::complex128)                             \
  ROWCOL_TYPED_EX(major, Size, suffix, S, float, CUDA_R_32F)                                              \
  ROWCOL_TYPED_EX(major, Size, suffix, C, cuComplex, CUDA_C_32F)                                          \
  ROWCOL_DEFINE(major, cublasGemmEx##suffix, Size,                                                        \
                (const void* alpha, const void* a, cudaDataType a_type, Size lda, const void* b,          \
                 cudaDataType b_type, Size ldb, const void* beta, void* c, cudaDataType c_type, Size ldc, \
                 cublasComputeType_t compute, cublasGemmAlgo_t algorithm),                                \
                (alpha, a, a_type, lda, b, b_type, ldb, beta, c, c_type, ldc, compute, algorithm),        \
                common_type(a_type, b_type, c_type, compute), 1, 0, 0, 0)                                 \
  ROWCOL_DEFINE(                                                                                          \
      major, cublasGemmStridedBatchedEx##suffix, Size,                                                    \
      (const void* alpha, const void* a, cudaDataType a_type, Size lda, Stride stride_a, const void* b,   \
       cudaDataType b_type, Size ldb, Stride stride_b, const void* beta, void* c, cudaDataType c_type,    \
       Size ldc, Stride stride_c, Size count, cublasComputeType_t compute, cublasGemmAlgo_t algorithm),   \
      (alpha, a, a_type, lda, stride_a, b, b_type, ldb, stride_b, beta, c, c_type, ldc, stride_c, count,  \
       compute, algorithm),                                                                               \
      common_type(a_type, b_type, c_type, compute), count, stride_a, stride_b, stride_c)

ROWCOL_ALL_FORMS(0, int, )
ROWCOL_ALL_FORMS(0, std::int64_t, _64)
ROWCOL_ALL_FORMS(12, int, )
ROWCOL_ALL_FORMS(12, std::int64_t, _64)
ROWCOL_ALL_FORMS(13, int, )
ROWCOL_ALL_FORMS(13, std::int64_t, _64)

// NOLINTEND(bugprone-macro-parentheses)

}  // namespace rowcol::preload
