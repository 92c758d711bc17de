#pragma once

#include "ops/window/image.hpp"

namespace rowcol::window {

/// Joins the table of a band of an image to the bands before it: adds their last row, or column, to each.
struct AddCarry {
  Image table;
  Image carry;

  ROWCOL_HOST_DEVICE void operator()(int64_t image, int64_t row, int64_t column, int64_t channel) const {
    const auto add = [&]<class T>(Tag<T>) {
      table.cell<T>(row, column, channel, image) +=
          carry.cell<T>(carry.rows == 1 ? 0 : row, carry.columns == 1 ? 0 : column, channel, image);
    };
    table.dtype == DType::float64 ? add(Tag<double>{}) : add(Tag<uint64_t>{});
  }
};

}  // namespace rowcol::window
