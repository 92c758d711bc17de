#pragma once

// How a block moves a piece of a row to and from shared memory. There the piece has the same misalignment as
// in the image, so that all but its ends move 16 bytes at a time, and eight lanes move one cache line.

#include "ops/window/gpu/plan.hpp"
#include "ops/window/gpu/reducers.cuh"

namespace rowcol::window {

/// Calls `vector(byte)` for each aligned vector of the `bytes` from `first` on, and `element(byte)` for the
/// rest.
template <class T, class Vector, class Element>
__device__ __forceinline__ void split_into_vectors(const void* first, int bytes, const Vector& vector,
                                                   const Element& element) {
  const int thread = gpu::thread_index();
  const int head = min(bytes, -misalignment(first, gpu::vector_bytes) & (gpu::vector_bytes - 1));
  const int body_end = head + ((bytes - head) & -gpu::vector_bytes);
  ROWCOL_UNROLL_BY(2)
  for (int byte =
           head - misalignment(advance(first, head), LongRowsPlan::line_bytes) + thread * gpu::vector_bytes;
       byte < body_end; byte += LongRowsPlan::threads * gpu::vector_bytes) {
    if (byte >= head) vector(byte);
  }
  const int own = thread * static_cast<int>(sizeof(T));
  if (const int byte = own < head ? own : own - head + body_end; byte < bytes) element(byte);
}

/// Starts copying `pixels` of a row from `position` on, borders included. Returns where the first will lie.
/// Only the windows of sums reach past the image, so zero is neutral there.
template <class T>
__device__ __forceinline__ const char* start_staging(const AxisWindow& axis, SmallDivisor channels,
                                                     const char* row, int position, int pixels) {
  const int pixel_bytes = channels.value * static_cast<int>(sizeof(T));
  char* const first =
      gpu::shared_memory() + misalignment(row + int64_t{position} * pixel_bytes, LongRowsPlan::line_bytes);
  const int begin = max(0, min(pixels, -position));
  const int end = max(0, min(pixels, static_cast<int>(axis.length) - position));
  const char* const from = row + int64_t{position + begin} * pixel_bytes;
  char* const to = first + begin * pixel_bytes;
  split_into_vectors<T>(
      from, (end - begin) * pixel_bytes, [&](int byte) { gpu::start_copy_to_shared(to + byte, from + byte); },
      [&](int byte) {
        *reinterpret_cast<T*>(to + byte) = gpu::load_constant(reinterpret_cast<const T*>(from + byte));
      });

  T* const cells = reinterpret_cast<T*>(first);
  const int inside = (end - begin) * channels.value;
  const auto for_each_outside = [&](const auto& cell_at) {
    ROWCOL_UNROLL_BY(2)
    for (int i = gpu::thread_index(); i < pixels * channels.value - inside; i += LongRowsPlan::threads) {
      const int index = i < begin * channels.value ? i : i + inside;
      cells[index] = cell_at(index);
    }
  };
  if (repeats_cells(axis.border)) {
    for_each_outside([&](int index) {
      const int pixel = channels.quotient(index);
      return gpu::load_constant(reinterpret_cast<const T*>(row) +
                                (axis.stretch_at(position + pixel).first - pixel) * channels.value + index);
    });
  } else {
    for_each_outside([&](int) { return T{0}; });
  }
  return first;
}

/// Returns once the piece has arrived.
template <class Word>
__device__ __forceinline__ const char* stage_piece(const Pass& pass, SmallDivisor channels, InStack row,
                                                   int position, int pixels) {
  const char* first = nullptr;
  visit_size<sizeof(Word), sizeof(Word) == 8 ? 8 : 1>(pass.source.element_bytes, [&]<class T>(Tag<T>) {
    first =
        start_staging<T>(pass.across, channels, pass.source.from(row.image).at(row.index), position, pixels);
  });
  gpu::finish_copies_to_shared();
  return first;
}

/// `from` must have the misalignment of `to`.
template <class T>
__device__ __forceinline__ void write_piece(const char* from, char* to, int elements) {
  split_into_vectors<T>(
      to, elements * static_cast<int>(sizeof(T)),
      [&](int byte) { gpu::store_whole(to + byte, gpu::load_whole<Word128>(from + byte)); },
      [&](int byte) { gpu::store_whole(to + byte, gpu::load_whole<T>(from + byte)); });
}

}  // namespace rowcol::window
