#include "gpu/cublas.hpp"

#include "core/error.hpp"
#include "core/settings.hpp"
#include "core/shared_library.hpp"

namespace rowcol::gpu {
namespace {

/// The loader's own search comes first, so that a copy which PyTorch or CuPy has loaded is shared.
std::vector<std::string> candidates() {
  const std::string name = fmt::format("libcublas.so.{}", CUBLAS_VER_MAJOR);
  std::vector<std::string> paths{name};
  // NVIDIA's pip packages, seen from a Python package's lib folder.
  paths.push_back(fmt::format("{}/../../nvidia/cu{}/lib/{}", own_directory(), CUBLAS_VER_MAJOR, name));
  paths.push_back(fmt::format("{}/../../nvidia/cublas/lib/{}", own_directory(), name));
  for (const std::string_view root :
       {environment("CUDA_HOME"), environment("CUDA_PATH"), {"/usr/local/cuda"}}) {
    if (!root.empty()) paths.push_back(fmt::format("{}/lib64/{}", root, name));
  }
  return paths;
}

CublasApi load() {
  SharedLibrary library(candidates());
  CublasApi api{};
  library.bind(api.create, "cublasCreate_v2");
  library.bind(api.set_stream, "cublasSetStream_v2");
  library.bind(api.set_workspace, "cublasSetWorkspace_v2");
  library.bind(api.get_property, "cublasGetProperty");
  library.bind(api.status_text, "cublasGetStatusString");
  library.bind(api.gemm, "cublasGemmEx_64");
  library.bind(api.gemm_batched, "cublasGemmStridedBatchedEx_64");
  if (!library.problem().empty()) {
    api.problem = fmt::format(
        "cuBLAS did not load ({}); install the CUDA {} toolkit and set CUDA_HOME, or pip install "
        "nvidia-cublas",
        library.problem(), CUBLAS_VER_MAJOR);
  }
  return api;
}

cublasHandle_t create_handle() {
  if (!cublas_api().problem.empty()) fail(ErrorKind::runtime, "{}", cublas_api().problem);
  cublasHandle_t handle = nullptr;
  Cublas::check(cublas_api().create(&handle), "starting");
  return handle;
}

}  // namespace

const CublasApi& cublas_api() {
  static const auto* const api = new CublasApi(load());
  return *api;
}

Cublas::Cublas(Queue& queue, int64_t workspace_bytes)
    : handle_(per_gpu<Spares<cublasHandle_t>>(queue.place().gpu_index).take(create_handle),
              {queue.place().gpu_index}) {
  void* workspace = workspace_bytes > 0 ? queue.try_scratch(workspace_bytes) : nullptr;
  lacks_workspace_ = workspace_bytes > 0 && workspace == nullptr;
  // Setting the stream resets the workspace, so it comes first.
  check(cublas_api().set_stream(handle(), stream_of(queue)), "setting the stream");
  check(cublas_api().set_workspace(handle(), workspace,
                                   lacks_workspace_ ? 0 : static_cast<std::size_t>(workspace_bytes)),
        "setting the workspace");
}

void Cublas::check(cublasStatus_t status, const char* action) {
  if (status == CUBLAS_STATUS_SUCCESS) return;
  fail(status == CUBLAS_STATUS_ALLOC_FAILED ? ErrorKind::memory : ErrorKind::runtime,
       "cuBLAS failed while {}: {}", action, cublas_api().status_text(status));
}

}  // namespace rowcol::gpu
