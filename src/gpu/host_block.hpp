#pragma once

#include <algorithm>

#include "core/portable.hpp"

namespace rowcol::gpu {

/// The host side of a transfer: equal rows of bytes, `pitch` apart.
struct HostBlock {
  void* data = nullptr;
  int64_t rows = 1;
  int64_t row_bytes = 0;
  int64_t pitch = 0;

  int64_t bytes() const { return rows * row_bytes; }

  /// Calls `piece(pointer, offset within the range, bytes)` for each gapless run of a range of the block's
  /// bytes, which are numbered as if the rows had no gaps.
  template <class Piece>
  void for_each_piece(int64_t first, int64_t count, Piece piece) const {
    int64_t row = first / row_bytes;
    int64_t column = first % row_bytes;
    for (int64_t done = 0; done < count; ++row, column = 0) {
      const int64_t length = std::min(row_bytes - column, count - done);
      piece(advance(data, row * pitch + column), done, static_cast<std::size_t>(length));
      done += length;
    }
  }
};

}  // namespace rowcol::gpu
