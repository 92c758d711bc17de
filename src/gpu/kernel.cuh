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

}  // namespace rowcol::gpu
