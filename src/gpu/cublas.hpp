#pragma once

#include <cublas_v2.h>

#include "gpu/cuda.hpp"

namespace rowcol::gpu {

/// The cuBLAS functions that rowcol calls. The library is opened on first use.
struct CublasApi {
  decltype(&cublasCreate_v2) create;
  decltype(&cublasSetStream_v2) set_stream;
  decltype(&cublasSetWorkspace_v2) set_workspace;
  decltype(&cublasGetProperty) get_property;
  decltype(&cublasGetStatusString) status_text;
  // Spelled out, since the header overloads these names.
  cublasStatus_t (*gemm)(cublasHandle_t, cublasOperation_t, cublasOperation_t, int64_t, int64_t, int64_t,
                         const void*, const void*, cudaDataType, int64_t, const void*, cudaDataType, int64_t,
                         const void*, void*, cudaDataType, int64_t, cublasComputeType_t, cublasGemmAlgo_t);
  decltype(&cublasGemmStridedBatchedEx_64) gemm_batched;
  std::string problem;  ///< Why cuBLAS cannot be used; empty if it can.
};

const CublasApi& cublas_api();

/// A cuBLAS handle for one call: on the queue's stream, and with a workspace of its own, without which
/// cuBLAS does not repeat its bits when several streams are busy.
class Cublas {
 public:
  Cublas(Queue& queue, int64_t workspace_bytes);

  cublasHandle_t handle() const { return handle_.get(); }
  /// Whether memory was short, so that cuBLAS may choose other kernels than usual.
  bool lacks_workspace() const { return lacks_workspace_; }

  static void check(cublasStatus_t status, const char* action);

 private:
  struct GiveBack {
    int gpu;
    void operator()(cublasHandle_t handle) const { per_gpu<Spares<cublasHandle_t>>(gpu).give_back(handle); }
  };

  std::unique_ptr<cublasContext, GiveBack> handle_;
  bool lacks_workspace_ = false;
};

}  // namespace rowcol::gpu
