// Bands of rows run in parallel once the table's row above each is known. Those rows come from the bands'
// column totals, which wait in the table itself.

#include <algorithm>

#include "core/threads.hpp"
#include "ops/window/reducers.hpp"
#include "ops/window/summed_area/table.hpp"

namespace rowcol::window {
namespace {

/// One row of the table from the row above it. `elements` may be `to + channels`.
template <class Reducer, class T, class Value>
void extend(const Value* above, const T* elements, int64_t width, int64_t channels, Value* to) {
  std::fill_n(to, channels, Value{0});
  to += channels;
  above += channels;
  const auto at = [&](int64_t i) { return Reducer::lift(elements[i]); };
  for (int64_t channel = 0; channel < channels; ++channel) {
    Value left = 0;
    int64_t i = channel;
    // The running sum waits for itself once in four cells.
    for (; i + 3 * channels < width; i += 4 * channels) {
      const Value first = at(i);
      const Value second = first + at(i + channels);
      const Value third = second + at(i + 2 * channels);
      const Value fourth = third + at(i + 3 * channels);
      to[i] = above[i] + (left + first);
      to[i + channels] = above[i + channels] + (left + second);
      to[i + 2 * channels] = above[i + 2 * channels] + (left + third);
      left += fourth;
      to[i + 3 * channels] = above[i + 3 * channels] + left;
    }
    for (; i < width; i += channels) {
      left += at(i);
      to[i] = above[i] + left;
    }
  }
}

/// The same in the order of memory, for pixels so long that a walk for each channel would thrash the cache.
template <class Reducer, class T, class Value>
void extend_long_pixels(const Value* above, const T* elements, int64_t width, int64_t channels, Value* to) {
  std::fill_n(to, channels, Value{0});
  for (int64_t i = 0; i < width; ++i) to[i + channels] = to[i] + Reducer::lift(elements[i]);
  for (int64_t i = channels; i < width + channels; ++i) to[i] += above[i];
}

template <class Reducer, class T>
void build(const Image& source, const Image& table) {
  using Value = typename Reducer::Value;
  const int64_t width = source.width();
  const int64_t channels = source.channels;
  const auto source_row = [&](int64_t row) { return &source.cell<const T>(row, 0, 0); };
  const auto table_row = [&](int64_t row) { return &table.cell<Value>(row, 0, 0); };
  const auto extend_row = [&](int64_t above, const auto* elements, int64_t row) {
    if (channels == 1) return extend<Reducer>(table_row(above), elements, width, 1, table_row(row));
    if (channels < 8) return extend<Reducer>(table_row(above), elements, width, channels, table_row(row));
    extend_long_pixels<Reducer>(table_row(above), elements, width, channels, table_row(row));
  };
  const int64_t band = max<int64_t>(64, task_bytes / width);
  const int64_t whole_bands = (source.rows - 1) / band;

  std::fill_n(table_row(0), table.width(), Value{0});
  parallel_for(whole_bands, [&](int64_t index) {
    Value* const totals = table_row((index + 1) * band) + channels;
    std::fill_n(totals, width, Value{0});
    for (int64_t row = index * band; row < (index + 1) * band; ++row) {
      const T* const elements = source_row(row);
      for (int64_t i = 0, end = width; i < end; ++i) totals[i] += Reducer::lift(elements[i]);
    }
  });
  for (int64_t row = band; row < source.rows; row += band)
    extend_row(row - band, table_row(row) + channels, row);
  parallel_ranges(source.rows, band, [&](int64_t first, int64_t last) {
    for (int64_t row = first; row < (last == source.rows ? last : last - 1); ++row)
      extend_row(row, source_row(row), row + 1);
  });
}

}  // namespace

void summed_area_on_cpu(const Image& source, const Image& table) {
  visit_real(source, [&]<class T>(Tag<T>) {
    using Reducer = std::conditional_t<std::is_integral_v<T>, WrappingSum, RealSum>;
    const int64_t images_in_task = task_bytes / (table.rows * table.width() * table.element_bytes);
    parallel_ranges(source.images, images_in_task, [&](int64_t first, int64_t last) {
      for (int64_t image = first; image < last; ++image)
        build<Reducer, T>(source.from(image), table.from(image));
    });
  });
}

}  // namespace rowcol::window
