#include "ops/matmul/backends.hpp"

#include "core/error.hpp"
#include "ops/matmul/residues/run.hpp"
#include "ops/matmul/tiny/tiny.hpp"
#include "rowcol/detail/guest.hpp"

namespace rowcol {
namespace {

struct Backend {
  bool (*supports)(const Context&, const GemmRequest&);
  /// Returns the algorithm's name, or null with nothing done if a later back end is faster or it has no room.
  const char* (*run)(Context&, const Gemm&);
};

const char* run_compensated(Context& context, const Gemm& gemm) {
  if (context.gpu() == nullptr) {
    compensated_gemm_on_cpu(gemm);
  } else if constexpr (gpu::is_built) {
    compensated_gemm_on_gpu(*context.gpu(), gemm);
  }
  return "compensated";
}

bool is_small_on_gpu(const Context& context, const GemmRequest& request) {
  return context.gpu() != nullptr && request.algorithm == MatmulAlgorithm::automatic &&
         is_small(request.gemm);
}

const char* run_small([[maybe_unused]] Context& context, [[maybe_unused]] const Gemm& gemm) {
  if constexpr (gpu::is_built) small_gemm_on_gpu(*context.gpu(), gemm);
  return "small product";
}

bool may_split(const Context& context, const GemmRequest& request) {
  return context.gpu() != nullptr && request.algorithm == MatmulAlgorithm::automatic &&
         !is_double(request.gemm.dtype);
}

const char* run_split(Context& context, [[maybe_unused]] const Gemm& gemm) {
  SplitOutcome outcome = SplitOutcome::does_not_pay;
  if constexpr (gpu::is_built) outcome = try_split_gemm(*context.gpu(), gemm);
  switch (outcome) {
    case SplitOutcome::float16:
      return "float16 split";
    case SplitOutcome::partly_bfloat16:
      return "float16 split, in part bfloat16";
    case SplitOutcome::bfloat16:
      return "bfloat16 split";
    case SplitOutcome::partly_float32:
      return "float16 split, in part float32";
    case SplitOutcome::float32:
      return "float32, as the data does not suit the float16 split";
    default:
      if (outcome == SplitOutcome::lacks_memory) context.note_replanning();
      return nullptr;
  }
}

template <bool IsHigh>
bool may_use_residues(const Context& context, const GemmRequest& request) {
  return context.gpu() != nullptr && request.algorithm == MatmulAlgorithm::automatic &&
         is_double(request.gemm.dtype) && request.is_compensated == IsHigh;
}

template <bool IsHigh>
const char* run_residues(Context& context, const Gemm& gemm) {
  return residues::try_gemm(context, gemm, IsHigh);
}

const char* run_vendor([[maybe_unused]] Context& context, const Gemm& gemm) {
  if constexpr (gpu::is_built) {
    if (context.gpu() != nullptr) {
      if (context.trace().replanning == Replanning::lacked_memory &&
          detail::ScratchLender::active() != nullptr)
        fail(ErrorKind::memory, "out of GPU memory for the product's workspace");
      if (!gemm_on_gpu(*context.gpu(), gemm)) context.note_replanning(Replanning::lacked_workspace);
      return "cuBLAS";
    }
  }
  return gemm_on_cpu(gemm);
}

/// In order of preference. The last takes everything.
constexpr Backend backends[] = {
    {may_use_residues<true>, run_residues<true>},
    {[](const Context&, const GemmRequest& request) { return request.is_compensated; }, run_compensated},
    {[](const Context&, const GemmRequest& request) {
       return request.algorithm != MatmulAlgorithm::vendor && is_tiny(request.gemm);
     },
     [](Context& context, const Gemm& gemm) { return run_tiny_gemm(context.gpu(), gemm); }},
    {may_split, run_split},
    {may_use_residues<false>, run_residues<false>},
    {is_small_on_gpu, run_small},
    {[](const Context&, const GemmRequest&) { return true; }, run_vendor}};

}  // namespace

const char* run_gemm(Context& context, const GemmRequest& request) {
  const char* algorithm = nullptr;
  for (const Backend& backend : backends) {
    if (algorithm != nullptr || !backend.supports(context, request)) continue;
    const Workspace::Scope scope(context.workspace());
    algorithm = backend.run(context, request.gemm);
  }
  return algorithm;
}

}  // namespace rowcol
