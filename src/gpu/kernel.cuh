#pragma once

// Building blocks that the kernels share.

#include <gpu/primitives.cuh>

namespace rowcol::gpu {

/// `N` neighbouring elements that one instruction moves.
template <class T, int N>
struct alignas(sizeof(T) * N) Pack {
  T values[N];
};

template <class T>
inline constexpr int vector_length = vector_bytes / static_cast<int>(sizeof(T));

template <class T>
__device__ __forceinline__ T exchange_in_warp(const T& value, int mask) {
  static_assert(sizeof(T) % 4 == 0);
  struct Words {
    uint32_t values[sizeof(T) / 4];
  };
  auto words = bits_as<Words>(value);
  ROWCOL_UNROLL
  for (uint32_t& word : words.values) word = exchange_word(word, mask);
  return bits_as<T>(words);
}

/// Starts copying the aligned 16 bytes at `global`, or at an array's edge only those from `begin` to `end`.
template <class T>
__device__ __forceinline__ void stage_vector(char* shared, const char* global, int begin, int end) {
  if (begin <= 0 && end >= vector_bytes) return start_copy_to_shared(shared, global);
  ROWCOL_KEEP_LOOP
  for (int byte = greatest(begin, 0); byte < least(end, int{vector_bytes});
       byte += static_cast<int>(sizeof(T))) {
    *reinterpret_cast<T*>(shared + byte) = load_constant(reinterpret_cast<const T*>(global + byte));
  }
}

}  // namespace rowcol::gpu
