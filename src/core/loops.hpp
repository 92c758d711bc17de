#pragma once

#include <array>
#include <cstdlib>
#include <utility>

#include "core/portable.hpp"
#include "rowcol/dims.hpp"

namespace rowcol {

/// Nested loops, outermost first, that walk `N` arrays together.
template <int N>
struct Loops {
  struct Loop {
    int64_t size;
    std::array<int64_t, N> strides;
  };

  /// One spare loop lets a caller split elements into smaller words.
  std::array<Loop, max_rank + 1> loops;
  int count = 0;

  Loop& operator[](int level) { return loops[static_cast<std::size_t>(level)]; }
  const Loop& operator[](int level) const { return loops[static_cast<std::size_t>(level)]; }

  /// Adds an inner loop, unless it runs once.
  void add(int64_t size, const std::array<int64_t, N>& strides) {
    if (size != 1) (*this)[count++] = {size, strides};
  }

  /// Removes and returns a loop; one that runs once if there is none at that level.
  Loop take(int level) {
    if (level < 0 || level >= count) return {1, {}};
    const Loop taken = (*this)[level];
    for (--count; level < count; ++level) (*this)[level] = (*this)[level + 1];
    return taken;
  }

  /// Orders the loops by the first array's strides, largest first, and joins those that continue each other.
  void simplify() {
    for (int i = 1; i < count; ++i) {
      for (int j = i; j > 0 && std::abs((*this)[j - 1].strides[0]) < std::abs((*this)[j].strides[0]); --j) {
        std::swap((*this)[j - 1], (*this)[j]);
      }
    }
    for (int level = count - 1; level > 0; --level) {
      Loop& inner = (*this)[level];
      bool continues = true;
      for (std::size_t array = 0; array < N; ++array) {
        continues = continues && (*this)[level - 1].strides[array] == inner.size * inner.strides[array];
      }
      if (continues) {
        inner.size *= (*this)[level - 1].size;
        take(level - 1);
      }
    }
  }

  /// The level of the loop with the most turns; -1 if there are no loops.
  int longest() const {
    int best = count - 1;
    for (int level = count - 2; level >= 0; --level) {
      if ((*this)[level].size > (*this)[best].size) best = level;
    }
    return best;
  }

  int64_t turns() const {
    int64_t product = 1;
    for (int level = 0; level < count; ++level) product *= (*this)[level].size;
    return product;
  }

  /// Each array's offset at one turn of the innermost body.
  std::array<int64_t, N> offsets(int64_t turn) const {
    std::array<int64_t, N> result{};
    for (int level = count - 1; level >= 0; --level) {
      const Loop& loop = (*this)[level];
      const int64_t position = level == 0 ? turn : turn % loop.size;
      if (level > 0) turn /= loop.size;
      for (std::size_t array = 0; array < N; ++array) result[array] += position * loop.strides[array];
    }
    return result;
  }
};

}  // namespace rowcol
