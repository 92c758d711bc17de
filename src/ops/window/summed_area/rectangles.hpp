#pragma once

// One rectangle's check and sum, on either device. The rectangles are an image of four columns.

#include <limits>

#include "core/arithmetic/atomics.hpp"
#include "ops/window/image.hpp"

namespace rowcol::window {

struct Rectangles {
  Image bounds;
  bool is_transposed;  ///< Whether the caller's rows are the columns of the table's `Image`.
};

struct Rectangle {
  int64_t top;
  int64_t left;
  int64_t bottom;
  int64_t right;

  /// A bound that is no whole number, or is huge, becomes -1.
  ROWCOL_HOST_DEVICE static Rectangle read(const Rectangles& rectangles, int64_t index) {
    int64_t bounds[4] = {};
    visit_real(rectangles.bounds, [&]<class T>(Tag<T>) {
      for (int i = 0; i < 4; ++i) {
        const auto bound =
            static_cast<double>(rectangles.bounds.cell<T>(index, rectangles.is_transposed ? i ^ 1 : i, 0));
        const int64_t whole = bound >= 0 && bound < 0x1p53 ? static_cast<int64_t>(bound) : -1;
        bounds[i] = static_cast<double>(whole) == bound ? whole : -1;
      }
    });
    return {bounds[0], bounds[1], bounds[2], bounds[3]};
  }

  ROWCOL_HOST_DEVICE bool lies_in(const Image& table) const {
    return top >= 0 && top <= bottom && bottom < table.rows && left >= 0 && left <= right &&
           right < table.columns;
  }
};

/// Lowers `*first`, which starts as all ones, to the index of each wrong rectangle.
struct FindWrongRectangle {
  Image table;
  Rectangles rectangles;
  uint64_t* first;

  ROWCOL_HOST_DEVICE void operator()(int64_t /*image*/, int64_t index, int64_t /*column*/,
                                     int64_t /*channel*/) const {
    if (!Rectangle::read(rectangles, index).lies_in(table)) lower_to(first, static_cast<uint64_t>(index));
  }
};

struct SumRectangle {
  Image table;
  Rectangles rectangles;
  void* sums;

  ROWCOL_HOST_DEVICE void operator()(int64_t image, int64_t index, int64_t /*column*/,
                                     int64_t channel) const {
    // Integers wrap, so a table that overflowed still gives the sums that fit.
    if (is_integer(table.dtype)) return sum<uint64_t>(image, index, channel, uint64_t{1} << 63);
    sum<double>(image, index, channel, std::numeric_limits<double>::quiet_NaN());
  }

  template <class T>
  ROWCOL_HOST_DEVICE void sum(int64_t image, int64_t index, int64_t channel, T if_wrong) const {
    const Rectangle r = Rectangle::read(rectangles, index);
    const auto left_of = [&](int64_t column) {
      return table.cell<T>(r.bottom, column, channel, image) - table.cell<T>(r.top, column, channel, image);
    };
    const bool is_empty = r.top == r.bottom || r.left == r.right;
    const int64_t position = (image * rectangles.bounds.rows + index) * table.channels + channel;
    static_cast<T*>(sums)[position] = !r.lies_in(table) ? if_wrong
                                      : is_empty        ? 0
                                                        : left_of(r.right) - left_of(r.left);
  }
};

}  // namespace rowcol::window
