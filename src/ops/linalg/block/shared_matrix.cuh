#pragma once

// A block's matrix. A thread works on its own row, 16 bytes at a time, with operands that the whole warp
// reads from one address. An odd number of vectors from row to row keeps the threads on different banks.

#include "ops/linalg/block/loops.cuh"
#include "ops/linalg/decompose/scalars.hpp"

namespace rowcol::linalg::block {

template <class T>
using Vector = gpu::Pack<T, gpu::vector_length<T>>;

template <class T>
ROWCOL_HOST_DEVICE int vectors_for(int elements) {
  return (elements + gpu::vector_length<T> - 1) / gpu::vector_length<T>;
}

enum class Storage {
  whole,
  /// The first rows may lie in global memory. Reductions finish those first.
  spilling
};

/// Only the widest type outgrows the largest cards' shared memory. The others keep the faster addressing.
template <class T>
inline constexpr Storage storage_for = sizeof(T) == sizeof(Complex<double>) ? Storage::spilling
                                                                            : Storage::whole;

struct Layout {
  int threads;
  int row_bytes;
  int spilled_rows;
  void* spilled;
};

/// Shared memory starts with a kernel's `Work`, and the matrix follows.
template <class Work>
inline constexpr int work_bytes = static_cast<int>(round_up(sizeof(Work), gpu::vector_bytes));

template <class Work>
__device__ __forceinline__ Work& shared_work() {
  return *reinterpret_cast<Work*>(gpu::shared_memory());
}

template <class T, Storage Kind = storage_for<T>>
class SharedMatrix {
 public:
  template <class Work>
  __device__ SharedMatrix(const Layout& layout, Work& work)
      : layout_(layout), shared_(reinterpret_cast<char*>(&work) + work_bytes<Work>) {
    if constexpr (Kind == Storage::spilling)
      spilled_ = static_cast<char*>(layout.spilled) +
                 (int64_t{gpu::block_index()} + 1) * layout.spilled_rows * layout.row_bytes;
  }

  __device__ int threads() const { return layout_.threads; }

  __device__ __forceinline__ T* operator[](int row) const {
    if constexpr (Kind == Storage::spilling) {
      const int offset = (row - layout_.spilled_rows) * layout_.row_bytes;
      return reinterpret_cast<T*>((offset < 0 ? spilled_ : shared_) + offset);
    } else {
      return reinterpret_cast<T*>(shared_ + row * layout_.row_bytes);
    }
  }

  __device__ __forceinline__ Vector<T>* vectors(int row) const {
    return reinterpret_cast<Vector<T>*>((*this)[row]);
  }

  /// Reads the elements that `wants(i, j)` of the matrix at `position` of a batch, and ends the rows with
  /// zeros. It is a barrier.
  template <class Wants>
  __device__ __forceinline__ void fetch(const void* batch, int64_t position, int rows, int columns,
                                        bool transposes, const Wants& wants) const {
    const T* const from = static_cast<const T*>(batch) + position * rows * columns;
    const auto place = [&](int i, int j) { return (*this)[transposes ? j : i] + (transposes ? i : j); };
    if constexpr (Kind == Storage::spilling) {
      move_elements<8>(
          threads(), rows, columns,
          [&](int i, int j) { return wants(i, j) ? gpu::load_once(from + (i * columns + j)) : T{}; },
          [&](int i, int j, T value) { *place(i, j) = value; });
    } else {
      move_elements(threads(), rows, columns, wants, [&](int i, int j, bool is_wanted) {
        if (is_wanted) gpu::start_copy_to_shared<sizeof(T)>(place(i, j), from + (i * columns + j));
      });
    }
    if (gpu::thread_index() < (transposes ? columns : rows)) {
      ROWCOL_KEEP_LOOP
      for (int j = transposes ? rows : columns; j * static_cast<int>(sizeof(T)) < layout_.row_bytes; ++j)
        (*this)[gpu::thread_index()][j] = T{};
    }
    gpu::finish_copies_to_shared();
  }

  __device__ __forceinline__ void fetch(const void* batch, int64_t position, int rows, int columns,
                                        bool transposes) const {
    fetch(batch, position, rows, columns, transposes, [](int, int) { return true; });
  }

  /// Calls `visit` on the first `length` elements of a row, and on some of the zeros after them.
  template <class Visit>
  __device__ __forceinline__ void scan_row(int row, int length, const Visit& visit) const {
    ROWCOL_UNROLL_BY(2)
    for (int i = 0; i < vectors_for<T>(length); ++i) {
      const Vector<T> part = vectors(row)[i];
      ROWCOL_UNROLL
      for (const T& element : part.values) visit(element);
    }
  }

  /// `element = change(element, i, e)` for element `e` of each vector `i` that covers a range of a row.
  template <int Batch, class Change>
  __device__ __forceinline__ void transform_row(int row, int first, int end, const Change& change) const {
    Vector<T>* const own = vectors(row);
    transform<Batch>(
        first / gpu::vector_length<T>, vectors_for<T>(end), [&](int i) -> Vector<T>& { return own[i]; },
        change);
  }

 private:
  const Layout& layout_;
  char* shared_;
  char* spilled_ = nullptr;  ///< The end of the block's spilled rows.
};

struct Extent {
  int64_t blocks;
  int64_t threads;  ///< At least so many.
  int64_t rows;
  int64_t columns;
};

/// Returns false if the matrix does not fit.
template <class T, class Work, Storage Kind = storage_for<T>, class AnyProblem>
bool launch_on_matrices(gpu::Queue& queue, void (*kernel)(AnyProblem, Layout), const AnyProblem& problem,
                        Extent extent) {
  const int row_bytes = (vectors_for<T>(static_cast<int>(extent.columns)) | 1) * gpu::vector_bytes;
  const auto rows = static_cast<int>(extent.rows);
  const int room = queue.properties().shared_bytes() - work_bytes<Work>;
  const int spilled_rows = Kind == Storage::spilling ? max(rows - room / row_bytes, 0) : 0;
  const int bytes = (rows - spilled_rows) * row_bytes;
  if (bytes > room) return false;
  const gpu::ScratchScope scope(&queue);
  void* const spilled = spilled_rows > 0 ? queue.scratch(extent.blocks * spilled_rows * row_bytes) : nullptr;
  const Layout layout{static_cast<int>(round_up(extent.threads, gpu::warp_size)), row_bytes, spilled_rows,
                      spilled};
  gpu::launch(queue, kernel, {extent.blocks, layout.threads, work_bytes<Work> + bytes}, problem, layout);
  return true;
}

/// `launch(Tag<T>{})` for the floating type of `dtype`.
template <class Launch>
bool launch_for(DType dtype, const Launch& launch) {
  bool is_launched = false;
  visit_floating(dtype, [&](auto tag) { is_launched = launch(tag); });
  return is_launched;
}

}  // namespace rowcol::linalg::block
