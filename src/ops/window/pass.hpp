#pragma once

// The one problem behind every sliding window: combine each window's cells, then divide by their number.

#include <limits>

#include "ops/window/image.hpp"
#include "rowcol/window.hpp"

namespace rowcol::window {

/// The next `cells` positions of an axis come from `first`, `first + step` and so on; from nowhere if `first`
/// is negative.
struct Stretch {
  int64_t first;
  int step;
  int64_t cells;
};

ROWCOL_HOST_DEVICE bool repeats_cells(Border border) {
  return border != Border::shrink && border != Border::constant;
}

/// Output i combines `size` positions from `i * stride - before` on.
struct AxisWindow {
  int64_t length = 1;
  int64_t outputs = length;
  int64_t size = 1;
  int64_t stride = 1;
  int64_t before = 0;
  Border border = Border::constant;
  int64_t surplus_copies = 0;  ///< See `Surplus`.

  bool is_identity() const { return size == 1 && stride == 1 && outputs == length && surplus_copies == 0; }
  /// With those that the surplus stands for.
  int64_t cells() const { return size + 2 * surplus_copies * end_cells(); }
  /// The cells at each end of a line of which the border is made: as often the first so many as the last.
  int64_t end_cells() const {
    return border == Border::nearest ? 1 : border == Border::mirror ? length - 1 : length;
  }
  /// The positions after which a border that is not "nearest" repeats itself.
  ROWCOL_HOST_DEVICE int64_t period() const {
    return border == Border::wrap ? length : 2 * (border == Border::mirror ? length - 1 : length);
  }
  /// The windows from the first to the last, with those that the stride skips.
  ROWCOL_HOST_DEVICE int64_t starts() const { return (outputs - 1) * stride + 1; }

  ROWCOL_HOST_DEVICE Stretch stretch_at(int64_t position) const {
    if (position >= 0 && position < length) return {position, 1, length - position};
    if (repeats_cells(border) && border != Border::nearest) {
      const int64_t cycle = period();
      // Radii are folded, so positions lie within a few lengths of the image.
      ROWCOL_KEEP_LOOP
      while (position < 0) position += cycle;
      ROWCOL_KEEP_LOOP
      while (position >= cycle) position -= cycle;
      if (position < length) return {position, 1, length - position};
      return {cycle - position - (border == Border::reflect ? 1 : 0), -1, cycle - position};
    }
    const int64_t edge = position < 0 ? 0 : length - 1;
    return {border == Border::nearest ? edge : -1, 0,
            position < 0 ? -position : std::numeric_limits<int32_t>::max()};
  }
};

/// One axis's factor of the divisor: `cells`, less those past either end where the window shrinks.
struct AxisCount {
  int64_t cells = 1;
  int64_t shrinking_radius = 0;  ///< The cells before the centre. An even window has one fewer after it.
  int64_t length = 0;

  ROWCOL_HOST_DEVICE int64_t at(int64_t index) const {
    if (shrinking_radius == 0) return cells;
    return min(index + (cells - 1 - shrinking_radius), length - 1) -
           max<int64_t>(index - shrinking_radius, 0) + 1;
  }
};

/// What a window far longer than the image holds beyond the cells that it visits: `copies` times the first
/// and the last of `ends` along the pass's axis. `ends` holds the reducer's own values.
struct Surplus {
  Image ends;
  int64_t copies = 0;
  bool is_vertical = false;
};

/// How the combined cells become the output.
struct Finish {
  AxisCount down;
  AxisCount across;
  const int64_t* holes = nullptr;  ///< For each pixel of an image, the masked cells of its window.
  Rounding rounding = Rounding::truncate;
  Surplus surplus;
};

enum class Combine { real_sum, wide_sum, max, min };

/// Stands for the 128-bit integers of `wide_sum` in an `Image`, where complex numbers never occur.
inline constexpr DType int128_dtype = DType::complex128;

struct Pass {
  Combine combine;
  Image source;
  Image target;
  AxisWindow down;
  AxisWindow across;
  Finish finish;
  bool has_narrow_sums = false;  ///< Whether the sums are integers that fit 32 bits.

  ROWCOL_HOST_DEVICE int64_t whole_count() const { return finish.down.cells * finish.across.cells; }
  ROWCOL_HOST_DEVICE int64_t count_at(int64_t row, int64_t column) const {
    const int64_t cells = finish.down.at(row) * finish.across.at(column);
    return finish.holes == nullptr ? cells
                                   : max<int64_t>(1, cells - finish.holes[row * target.columns + column]);
  }
  /// Whether an output needs no more than its window's cells and their number.
  ROWCOL_HOST_DEVICE bool is_plain() const { return finish.holes == nullptr && finish.surplus.copies == 0; }
};

/// Whether one pass on the CPU does well with both axes' windows.
bool cpu_takes_both_axes(const Pass& pass);
void run_on_cpu(const Pass& pass);

}  // namespace rowcol::window
