#include "ops/window/cpu/plan.hpp"

namespace rowcol::window {
namespace {

bool keeps_rows(const Pass& pass) { return pass.down.size > 3 * pass.down.stride; }

/// As many as keep a strip's buffers in the second-level cache.
int64_t strip_pixels(const Pass& pass) {
  constexpr int64_t cached_values = 96 << 10;
  constexpr int64_t widest = 8192;
  constexpr int64_t narrowest = 128;
  const int64_t values = keeps_rows(pass) ? cached_values / pass.down.size : widest;
  return ceil_div(min(widest, max(narrowest, values)), pass.source.channels);
}

/// Neighbouring tasks both read a window's length of cells, so a task is several windows long.
constexpr int64_t windows_in_a_task = 4;

}  // namespace

bool cpu_takes_both_axes(const Pass& pass) {
  const int64_t needed = min(windows_in_a_task * pass.across.size, pass.source.columns + pass.across.size);
  return !keeps_rows(pass) || needed <= 2 * strip_pixels(pass);
}

StripPlan plan_strips(const Pass& pass) {
  const auto evenly = [](const AxisWindow& axis, int64_t cells) {
    const int64_t most = ceil_div(max(cells, windows_in_a_task * axis.size), axis.stride);
    return ceil_div(axis.outputs, ceil_div(axis.outputs, most));
  };
  const int64_t strip = evenly(pass.across, strip_pixels(pass));
  const int64_t row_cells = strip * pass.across.stride * pass.source.channels;
  const int64_t rows =
      max(task_bytes / row_cells, keeps_rows(pass) ? min<int64_t>(16 * pass.down.size, 1024) : 32);
  const int64_t images = task_bytes / 4 / (pass.source.rows * pass.source.width());
  return {keeps_rows(pass), strip, evenly(pass.down, rows), max<int64_t>(1, images)};
}

}  // namespace rowcol::window
