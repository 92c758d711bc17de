// Runs a functor on each line of a batch of matrices, with a warp to a line.

#include "gpu/device/kernel.cuh"
#include "ops/linalg/decompose/vendor/functors.hpp"
#include "ops/linalg/decompose/vendor/reflections.hpp"
#include "ops/linalg/line_functors.hpp"
#include "ops/linalg/lines.hpp"
#include "ops/linalg/recursive/functors.hpp"
#include "ops/linalg/vendor/lu_fallback.hpp"

namespace rowcol::linalg {
namespace {

constexpr int warps = 4;

struct Warp {
  static constexpr int size = gpu::warp_size;
  int member;

  static __device__ void sync() { gpu::sync_warp(); }

  template <class Value, class Combine>
  static __device__ Value fold(Value value, const Combine& combine) {
    return gpu::fold_lanes<size>(value, combine);
  }
};

template <class T, class Function>
__global__ void run_lines(int64_t lines, const __grid_constant__ Function function) {
  const int64_t line = int64_t{gpu::block_index()} * warps + gpu::thread_index() / Warp::size;
  if (line < lines) function.template run<T>(line, Warp{gpu::thread_index() % Warp::size});
}

}  // namespace

template <class Function>
void for_each_line_on_gpu(const gpu::Queue& queue, DType dtype, int64_t lines, const Function& function) {
  visit_floating(dtype, [&]<class T>(Tag<T>) {
    gpu::launch(queue, run_lines<T, Function>, {ceil_div(lines, warps), warps * Warp::size}, lines, function);
  });
}

template void for_each_line_on_gpu(const gpu::Queue&, DType, int64_t, const MeasureRows&);
template void for_each_line_on_gpu(const gpu::Queue&, DType, int64_t, const ScaleColumns&);
template void for_each_line_on_gpu(const gpu::Queue&, DType, int64_t, const WidenPivots&);
template void for_each_line_on_gpu(const gpu::Queue&, DType, int64_t, const MultiplyDiagonal&);
template void for_each_line_on_gpu(const gpu::Queue&, DType, int64_t, const FindFaults&);
template void for_each_line_on_gpu(const gpu::Queue&, DType, int64_t, const TraceRows&);
template void for_each_line_on_gpu(const gpu::Queue&, DType, int64_t, const GatherColumns&);
template void for_each_line_on_gpu(const gpu::Queue&, DType, int64_t, const ListAddresses&);
template void for_each_line_on_gpu(const gpu::Queue&, DType, int64_t, const Screen&);
template void for_each_line_on_gpu(const gpu::Queue&, DType, int64_t, const Rescale&);
template void for_each_line_on_gpu(const gpu::Queue&, DType, int64_t, const Judge&);
template void for_each_line_on_gpu(const gpu::Queue&, DType, int64_t, const Finish&);
template void for_each_line_on_gpu(const gpu::Queue&, DType, int64_t, const FindZeroPivots&);
template void for_each_line_on_gpu(const gpu::Queue&, DType, int64_t, const FactorPanel&);
template void for_each_line_on_gpu(const gpu::Queue&, DType, int64_t, const ApplyPanel&);
template void for_each_line_on_gpu(const gpu::Queue&, DType, int64_t, const FormQ&);
template void for_each_line_on_gpu(const gpu::Queue&, DType, int64_t, const Refactor&);
template void for_each_line_on_gpu(const gpu::Queue&, DType, int64_t, const KeepTriangle&);
template void for_each_line_on_gpu(const gpu::Queue&, DType, int64_t, const DeliverFactor&);
template void for_each_line_on_gpu(const gpu::Queue&, DType, int64_t, const WriteIdentity&);
template void for_each_line_on_gpu(const gpu::Queue&, DType, int64_t, const Reorder&);

}  // namespace rowcol::linalg
