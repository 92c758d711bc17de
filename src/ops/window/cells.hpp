#pragma once

// Runs a small function of (image, row, column, channel) for every cell, on either device.

#include "ops/runtime/context.hpp"
#include "ops/runtime/for_each.hpp"

namespace rowcol::window {

struct Cells {
  int64_t rows;
  int64_t columns;
  int64_t channels;
  int64_t images = 1;
};

/// A thread of the GPU takes a cell.
template <class Function>
struct AtCell {
  Cells cells;
  Function function;

  ROWCOL_HOST_DEVICE void operator()(int64_t index) const {
    const int64_t pixel = index / cells.channels;
    const int64_t row = pixel / cells.columns;
    const int64_t image = cells.images == 1 ? 0 : row / cells.rows;
    function(image, row - image * cells.rows, pixel - row * cells.columns, index - pixel * cells.channels);
  }
};

template <class Function>
void for_each_cell(const Context& context, Cells cells, const Function& function) {
  const int64_t row_cells = cells.columns * cells.channels;
  if (context.gpu() != nullptr)
    return for_each_index(context.gpu(), cells.images * cells.rows * row_cells, 1,
                          AtCell<Function>{cells, function});
  // Whole rows spare the CPU two divisions for each cell.
  for_each_index_on_cpu(cells.images * cells.rows, row_cells, [cells, function](int64_t index) {
    const int64_t image = cells.images == 1 ? 0 : index / cells.rows;
    const int64_t row = index - image * cells.rows;
    for (int64_t column = 0; column < cells.columns; ++column) {
      for (int64_t channel = 0; channel < cells.channels; ++channel) function(image, row, column, channel);
    }
  });
}

}  // namespace rowcol::window
