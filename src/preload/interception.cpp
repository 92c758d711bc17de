#include "preload/interception.hpp"

#include <cuda.h>
#include <dlfcn.h>

#include <algorithm>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "preload/counts.hpp"

namespace rowcol::preload {
namespace {

using detail::CublasGemm;
using detail::GemmType;
using detail::Offer;

constexpr const char* taken = "taken";
constexpr const char* too_small = "too small";
constexpr const char* not_faster = "not faster for this shape on this GPU";

// Below these no product gains, so a program that has only such calls never loads librowcol.
constexpr double least_flops = 2e7;
constexpr std::int64_t least_count = 1000;
constexpr std::int64_t least_columns = 100'000;

thread_local int nesting = 0;

const bool is_forced = [] {
  const char* setting = std::getenv("ROWCOL_ACCELERATE");
  return setting != nullptr && std::strcmp(setting, "always") == 0;
}();

/// By name, since Python loads libraries where RTLD_NEXT does not look.
void* loaded_function(const char* library, const char* name) {
  void* handle = dlopen(library, RTLD_LAZY | RTLD_NOLOAD);
  return handle == nullptr ? nullptr : dlsym(handle, name);
}

/// Whatever `find` returned first. Threads that race find the same.
template <class Function, class Find>
Function* found_once(Find find) {
  static std::atomic<Function*> function{nullptr};
  static std::atomic<bool> is_known{false};
  if (!is_known) {
    function = reinterpret_cast<Function*>(find());
    is_known = true;
  }
  return function;
}

#define ROWCOL_DRIVER(name) found_once<decltype(name)>([] { return loaded_function("libcuda.so.1", #name); })

/// From the folder above this library's.
void* load_rowcol() {
  Dl_info self{};
  dladdr(&is_forced, &self);
  char path[PATH_MAX];
  const auto folder = static_cast<int>(std::strrchr(self.dli_fname, '/') - self.dli_fname);
  std::snprintf(path, sizeof(path), "%.*s/../%s", folder, self.dli_fname, ROWCOL_LIBRARY);
  void* library = dlopen(path, RTLD_NOW);
  if (library == nullptr) std::fprintf(stderr, "rowcol run: %s\n", dlerror());
  return library == nullptr ? nullptr : dlsym(library, "rowcol_detail_offer_gemm");
}

/// rowcol's memory and kernels belong to the primary context, which the CUDA runtime uses.
bool has_own_context() {
  if (ROWCOL_DRIVER(cuCtxGetCurrent) == nullptr) return false;
  CUcontext current = nullptr;
  CUcontext primary = nullptr;
  CUdevice device = 0;
  unsigned int flags = 0;
  int is_active = 0;
  ROWCOL_DRIVER(cuCtxGetCurrent)(&current);
  if (current == nullptr) return false;
  ROWCOL_DRIVER(cuCtxGetDevice)(&device);
  ROWCOL_DRIVER(cuDevicePrimaryCtxGetState)(device, &flags, &is_active);
  if (is_active == 0 || ROWCOL_DRIVER(cuDevicePrimaryCtxRetain)(&primary, device) != CUDA_SUCCESS)
    return true;
  ROWCOL_DRIVER(cuDevicePrimaryCtxRelease_v2)(device);
  return current != primary;
}

bool has_parts(const CublasGemm& call) { return call.type >= GemmType::complex64; }

bool is_double(const CublasGemm& call) {
  return call.type == GemmType::float64 || call.type == GemmType::complex128;
}

double flops_of(const CublasGemm& call) {
  return (has_parts(call) ? 8 : 2) * static_cast<double>(call.m) * static_cast<double>(call.n) *
         static_cast<double>(call.k) * static_cast<double>(call.count);
}

/// cuBLAS reports what is wrong with the others, or computes them in its own way.
bool is_regular(const CublasGemm& call) {
  const std::uintptr_t element_bytes = (is_double(call) ? 8U : 4U) << (has_parts(call) ? 1 : 0);
  const auto fits = [&](const CublasGemm::Operand& operand, std::int64_t rows, std::int64_t columns) {
    return operand.data != nullptr && operand.op >= CUBLAS_OP_N && operand.op <= CUBLAS_OP_C &&
           operand.leading >= (operand.op == CUBLAS_OP_N ? rows : columns) && operand.batch_stride >= 0 &&
           reinterpret_cast<std::uintptr_t>(operand.data) % element_bytes == 0;
  };
  return std::min({call.m, call.n, call.k, call.count}) > 0 && fits(call.a, call.m, call.k) &&
         fits(call.b, call.k, call.n) && fits(call.c, call.m, call.n) && call.alpha != nullptr &&
         call.beta != nullptr && (call.count == 1 || call.c.batch_stride > 0);
}

/// With it, cuBLAS reads neither operand.
bool has_zero_alpha(const CublasGemm& call) {
  const auto is_zero = [&](int part) {
    return is_double(call) ? static_cast<const double*>(call.alpha)[part] == 0
                           : static_cast<const float*>(call.alpha)[part] == 0;
  };
  return is_zero(0) && (!has_parts(call) || is_zero(1));
}

/// Where a shape is remembered once it was not faster, since planning takes longer than a declined call may.
struct SlowShape {
  explicit SlowShape(const CublasGemm& call) {
    for (const std::int64_t number :
         {std::int64_t{static_cast<int>(call.type) * 16 + call.a.op * 4 + call.b.op}, call.m, call.n, call.k,
          call.count, call.a.leading, call.b.leading, call.c.leading})
      hash = (hash ^ (hash >> 29) ^ static_cast<std::uint64_t>(number)) * 0x9e3779b97f4a7c15;
  }
  std::atomic<std::uint64_t>& entry() const {
    static std::atomic<std::uint64_t> hashes[1024];
    return hashes[hash >> 54];
  }

  std::uint64_t hash = 0;
};

template <int Major>
struct HandleQueries {
  static inline constinit CublasFunction stream{Major, "cublasGetStream_v2"};
  static inline constinit CublasFunction pointer_mode{Major, "cublasGetPointerMode_v2"};
  static inline constinit CublasFunction math_mode{Major, "cublasGetMathMode"};
};

/// Why the handle's settings rule the call out, if they do. It also fills in the stream.
template <class Queries>
const char* read_handle(cublasHandle_t handle, CublasGemm& call) {
  cublasPointerMode_t pointer_mode{};
  cublasMath_t math_mode{};
  cudaStream_t stream = nullptr;
  if (Queries::stream.template get<decltype(cublasGetStream_v2)>()(handle, &stream) != CUBLAS_STATUS_SUCCESS)
    return "unusual arguments";
  call.stream = stream;
  Queries::pointer_mode.template get<decltype(cublasGetPointerMode_v2)>()(handle, &pointer_mode);
  Queries::math_mode.template get<decltype(cublasGetMathMode)>()(handle, &math_mode);
  const int mode = math_mode & ~CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION;
  if (mode == CUBLAS_TF32_TENSOR_OP_MATH) {
    if (!is_double(call)) return "TF32 is allowed";
  } else if (mode != CUBLAS_DEFAULT_MATH) {
    return "the handle has another math mode";
  }
  return pointer_mode == CUBLAS_POINTER_MODE_HOST ? nullptr : "alpha and beta are on the GPU";
}

/// Returns the outcome, or null after a failure.
const char* offer(int major, cublasHandle_t handle, CublasGemm& call) {
  if (call.type == GemmType::other) return "another type or precision";
  if (!is_forced && flops_of(call) < least_flops && call.count < least_count && call.n < least_columns)
    return too_small;
  if (!is_regular(call)) return "unusual arguments";
  const auto read = major == 0    ? read_handle<HandleQueries<0>>
                    : major == 12 ? read_handle<HandleQueries<12>>
                                  : read_handle<HandleQueries<13>>;
  if (const char* reason = read(handle, call)) return reason;
  const SlowShape shape(call);
  if (shape.entry() == shape.hash) return not_faster;
  if (has_zero_alpha(call)) return "unusual arguments";
  if (has_own_context()) return "the program has a CUDA context of its own";
  auto* const offer_gemm =
      found_once<decltype(detail::rowcol_detail_offer_gemm)>([] { return load_rowcol(); });
  if (offer_gemm == nullptr) return "librowcol did not load";
  call.is_forced = is_forced;
  switch (offer_gemm(&call)) {
    case Offer::taken:
      return taken;
    case Offer::not_faster:
      shape.entry() = shape.hash;
      return not_faster;
    case Offer::no_gpu:
      return "no usable GPU; see \"rowcol devices\"";
    case Offer::in_graph:
      return "in a CUDA graph";
    case Offer::elsewhere:
      return "an operand is not in this GPU's memory";
    default:
      return nullptr;
  }
}

}  // namespace

extern "C" ROWCOL_API int* rowcol_preload_nesting() { return &nesting; }

void* CublasFunction::look_up() {
  void* address = major == 0 ? dlsym(RTLD_NEXT, name) : nullptr;
  if (address == nullptr && major != 12) address = loaded_function("libcublas.so.13", name);
  if (address == nullptr && major != 13) address = loaded_function("libcublas.so.12", name);
  return address_ = address;
}

Nested::Nested() : is_outermost_(nesting++ == 0) {}

Nested::~Nested() { --nesting; }

std::optional<cublasStatus_t> intercept(const CublasFunction& function, cublasHandle_t handle,
                                        CublasGemm call) {
  const char* outcome = offer(function.major, handle, call);
  rowcol_preload_count(function.name, outcome == nullptr ? "failed" : outcome, std::max(flops_of(call), 0.0));
  if (outcome == nullptr) return CUBLAS_STATUS_EXECUTION_FAILED;
  return outcome == taken ? std::optional(CUBLAS_STATUS_SUCCESS) : std::nullopt;
}

}  // namespace rowcol::preload
