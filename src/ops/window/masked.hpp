#pragma once

// The functors around a masked box filter, one cell each. A hole is a pixel whose mask is zero.

#include "ops/window/image.hpp"

namespace rowcol::window {

/// Writes 1 for a hole and 0 elsewhere, so that a window's sum counts its holes.
struct MarkHoles {
  Image mask;
  Image holes;

  ROWCOL_HOST_DEVICE void operator()(int64_t /*image*/, int64_t row, int64_t column,
                                     int64_t /*channel*/) const {
    visit_real(mask, [&]<class T>(Tag<T>) {
      holes.cell<uint8_t>(row, column, 0) = mask.cell<T>(row, column, 0) == 0;
    });
  }
};

/// Copies the image with zeros in the holes, which may hold NaN.
struct BlankHoles {
  Image source;
  Image holes;
  Image target;

  ROWCOL_HOST_DEVICE void operator()(int64_t image, int64_t row, int64_t column, int64_t channel) const {
    const bool is_hole = holes.cell<uint8_t>(row, column, 0) != 0;
    visit_real(source, [&]<class T>(Tag<T>) {
      target.cell<T>(row, column, channel, image) =
          is_hole ? T{0} : source.cell<T>(row, column, channel, image);
    });
  }
};

/// Gives the holes of a result their own values back.
struct RestoreHoles {
  Image source;
  Image holes;
  Image target;

  ROWCOL_HOST_DEVICE void operator()(int64_t image, int64_t row, int64_t column, int64_t channel) const {
    if (holes.cell<uint8_t>(row, column, 0) == 0) return;
    visit_real(source, [&]<class From>(Tag<From>) {
      visit_real(target, [&]<class To>(Tag<To>) {
        // NOLINTNEXTLINE(bugprone-signed-char-misuse): int8 is a number here.
        const auto value = static_cast<To>(source.cell<From>(row, column, channel, image));
        target.cell<To>(row, column, channel, image) = value;
      });
    });
  }
};

}  // namespace rowcol::window
