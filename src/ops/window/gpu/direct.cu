// Small windows that hardly overlap, read cell by cell. A thread has one output element of several rows, so
// it has many loads in flight; the cache serves the cells that windows share. The images of a stack lie side
// by side among the threads.

#include "ops/window/gpu/outputs.cuh"
#include "ops/window/gpu/plan.hpp"

namespace rowcol::window {
namespace {

constexpr int rows_per_thread = DirectPlan::rows;

/// `offsets` lead from `corner` to each window.
template <class T, int AtOnce, class Reducer, class Value>
__device__ __forceinline__ void combine_windows(const Reducer& reducer, const Pass& pass, const char* corner,
                                                const int (&offsets)[rows_per_thread],
                                                Value (&values)[rows_per_thread]) {
  const auto channels = static_cast<int>(pass.source.channels);
  ROWCOL_KEEP_LOOP
  for (int64_t down = 0; down < pass.down.size; ++down, corner += pass.source.pitch) {
    ROWCOL_KEEP_LOOP
    for (int across = 0; across < static_cast<int>(pass.across.size); across += AtOnce) {
      T elements[AtOnce][rows_per_thread];
      ROWCOL_UNROLL
      for (int tap = 0; tap < AtOnce; ++tap) {
        const char* const from = corner + int64_t{(across + tap) * channels} * int64_t{sizeof(T)};
        ROWCOL_UNROLL
        for (int j = 0; j < rows_per_thread; ++j)
          elements[tap][j] = gpu::load_constant(reinterpret_cast<const T*>(from + offsets[j]));
      }
      ROWCOL_UNROLL
      for (const auto& tap : elements) {
        ROWCOL_UNROLL
        for (int j = 0; j < rows_per_thread; ++j)
          values[j] = reducer.combine(values[j], reducer.lift(tap[j]));
      }
    }
  }
}

template <class Reducer, class Word>
__global__ void __launch_bounds__(DirectPlan::threads, sizeof(Word) == 8                  ? 2
                                                       : sizeof(FinalValue<Reducer>) == 8 ? 3
                                                                                          : 4)
    combine_taps(const __grid_constant__ Pass pass, DirectPlan plan, Reducer reducer, RealSum::Scale scale) {
  const auto across = static_cast<uint32_t>(plan.blocks_across);
  const auto [image, index] =
      locate_in(pass.target, gpu::block_index() % across * plan.grid.threads + gpu::thread_index(),
                pass.target.width());
  const auto element = static_cast<uint32_t>(index);
  if (element >= pass.target.width() || image >= pass.target.images) return;
  const Image source = pass.source.from(image);
  const auto channels = static_cast<uint32_t>(source.channels);
  const uint32_t column = channels == 1 ? element : element / channels;
  const RunTarget to{int64_t{gpu::block_index() / across} * rows_per_thread, column,
                     element - column * channels, true, image};
  const int count = static_cast<int>(min<int64_t>(rows_per_thread, pass.down.outputs - to.row));

  typename Reducer::Value values[rows_per_thread];
  int offsets[rows_per_thread];
  ROWCOL_UNROLL
  for (int j = 0; j < rows_per_thread; ++j) {
    values[j] = reducer.identity();
    // Past the last output, its window is read again, which is cheaper than a test for each load.
    offsets[j] = min(j, count - 1) * static_cast<int>(pass.down.stride * source.pitch);
  }
  const char* const corner =
      source.at(to.row * pass.down.stride, to.column * pass.across.stride * channels + to.channel);
  // In one register, since the loads need the others.
  const int offset = static_cast<int>(element) + image * plan.image_step;
  visit_carried<Reducer, Word>(source, [&]<class T>(Tag<T>) {
    with_constant<1, 3>(plan.taps_at_once, [&](auto taps) {
      combine_windows<T, decltype(taps)::value>(reducer, pass, corner, offsets, values);
    });
  });
  store_scaled(reducer, pass.target, scale, pass.target.at(to.row, offset), pass.target.pitch, count, values);
}

}  // namespace

void run_direct(gpu::Queue& queue, const Pass& pass, const DirectPlan& plan) {
  visit_gpu_reducer(pass, [&]<class Reducer, class Word>(Reducer reducer, Tag<Word>) {
    if constexpr (!std::is_same_v<Reducer, WideSum>)
      gpu::launch(queue, combine_taps<Reducer, Word>, plan.grid, pass, plan, reducer,
                  RealSum::Scale(pass, pass.whole_count()));
  });
}

}  // namespace rowcol::window
