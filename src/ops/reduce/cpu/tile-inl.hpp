// Reduces each column of one tile on one thread. Highway compiles this file once for each instruction set.

#if defined(ROWCOL_CPU_TILE_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef ROWCOL_CPU_TILE_INL
#undef ROWCOL_CPU_TILE_INL
#else
#define ROWCOL_CPU_TILE_INL
#endif

#include <numeric>

#include "ops/reduce/cpu/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace rowcol::HWY_NAMESPACE {

inline constexpr int64_t widest_tile = 2048;

template <class Reducer>
class TileReducer {
 public:
  using T = typename Reducer::Element;
  using Local = typename Reducer::Local;

  explicit TileReducer(const Reducer& reducer) : reducer_(reducer) {}

  /// `rows` runs along the lines and `columns`, at most `widest_tile`, across them.
  void reduce(const T* tile, Axis rows, Axis columns, Local* results) const {
    for (int64_t column = 0; column < columns.size; ++column) results[column] = Reducer::start();
    const bool adjacent = columns.stride == 1 && columns.size > 1;
    if constexpr (width > 0) {
      if (adjacent && rows.stride == columns.size && add_stream(tile, rows.size, columns.size, results))
        return;
      if (adjacent && columns.size >= width && rows.size > 2) {
        return add_strip(tile, rows, columns.size,
                         [&](int64_t column, const Local& local) { Reducer::merge(results[column], local); });
      }
    }
    if (rows.size > 4 && (columns.size == 1 || std::abs(rows.stride) <= std::abs(columns.stride))) {
      for (int64_t column = 0; column < columns.size; ++column) {
        add_line(tile + column * columns.stride, rows, results[column]);
      }
    } else {
      add_singly(tile, 0, rows, columns, results);
    }
  }

 private:
  static constexpr int width = Lanes<Reducer>::width;
  static constexpr int rows_at_once = 4;

  void add_singly(const T* tile, int64_t first_row, Axis rows, Axis columns, Local* results) const {
    const Reducer reducer = reducer_;
    for (int64_t row = first_row; row < rows.size; ++row) {
      for (int64_t column = 0; column < columns.size; ++column) {
        reducer.add(results[column], tile[row * rows.stride + column * columns.stride],
                    static_cast<int>(row));
      }
    }
  }

  HWY_INLINE void add_line(const T* line, Axis rows, Local& result) const {
    Local local = Reducer::start();
    int64_t row = 0;
    if constexpr (width > 0) {
      if (rows.stride == 1 && rows.size >= 3 * width) {
        row =
            rows.size >= 64 * width ? add_run<2>(line, rows.size, local) : add_run<1>(line, rows.size, local);
      }
    }
    for (; row < rows.size; ++row) reducer_.add(local, line[row * rows.stride], static_cast<int>(row));
    result = local;
  }

  /// Reads a gapless line as rows of `Vectors` vectors, and returns how many elements those covered.
  template <int Vectors>
  int64_t add_run(const T* line, int64_t count, Local& result) const {
    constexpr int64_t step = int64_t{Vectors} * width;
    const Lanes<Reducer> lanes(reducer_);
    int64_t done = 0;
    while (count - done >= step) {
      const int rows = static_cast<int>(min((count - done) / step, Lanes<Reducer>::most_rows));
      const T* run = line + done;
      typename Lanes<Reducer>::State states[Vectors];
      for (int v = 0; v < Vectors; ++v) states[v] = lanes.start(run + v * width);
      for (int row = 1; row < rows; ++row) {
        hwy::Prefetch(advance(run + row * step, 2048));
        for (int v = 0; v < Vectors; ++v) lanes.add(states[v], run + row * step + v * width, row);
      }
      for (int v = 0; v < Vectors; ++v) {
        Local locals[width];
        lanes.extract(states[v], locals);
        for (int lane = 0; lane < width; ++lane) {
          Reducer::merge(result,
                         Reducer::renumbered(locals[lane], static_cast<int>(done) + v * width + lane, step));
        }
      }
      done += rows * step;
    }
    return done;
  }

  /// Reads several narrow, gapless rows as one that fills whole vectors. False if that does not pay.
  bool add_stream(const T* tile, int64_t rows, int64_t columns, Local* results) const {
    const int64_t unit = width / std::gcd<int64_t>(columns, width);
    const int64_t fold = unit * ceil_div(4 * int64_t{width}, unit * columns);
    if (fold == 1 || columns >= 8 * width || fold * columns > widest_tile || rows < 16 * fold) return false;
    add_strip(
        tile, {rows / fold, fold * columns}, fold * columns, [&](int64_t accumulator, const Local& local) {
          Reducer::merge(
              results[accumulator % columns],
              Reducer::renumbered(local, static_cast<int>(accumulator / columns), static_cast<int>(fold)));
        });
    add_singly(tile, rows / fold * fold, {rows, columns}, {columns, 1}, results);
    return true;
  }

  /// Takes a few rows at once, so that the states, which stay in the cache, are read and written rarely.
  /// The last vector may overlap the one before.
  template <class Deliver>
  void add_strip(const T* tile, Axis rows, int64_t columns, Deliver deliver) const {
    const Lanes<Reducer> lanes(reducer_);
    const int64_t vectors = ceil_div(columns, width);
    const auto start_of = [&](int64_t vector) { return min(vector * width, columns - width); };
    typename Lanes<Reducer>::State states[widest_tile / width];
    for (int64_t done = 0; done < rows.size; done += Lanes<Reducer>::most_rows) {
      const int count = static_cast<int>(min(rows.size - done, Lanes<Reducer>::most_rows));
      const T* strip = tile + done * rows.stride;
      for (int64_t v = 0; v < vectors; ++v) states[v] = lanes.start(strip + start_of(v));
      int row = 1;
      for (; row + rows_at_once <= count; row += rows_at_once) {
        for (int64_t v = 0; v < vectors; ++v) {
          auto state = states[v];
          const T* first = strip + row * rows.stride + start_of(v);
          for (int i = 0; i < rows_at_once; ++i) {
            hwy::Prefetch(first + (i + rows_at_once) * rows.stride);
            lanes.add(state, first + i * rows.stride, row + i);
          }
          states[v] = state;
        }
      }
      for (; row < count; ++row) {
        for (int64_t v = 0; v < vectors; ++v)
          lanes.add(states[v], strip + row * rows.stride + start_of(v), row);
      }
      for (int64_t v = 0; v < vectors; ++v) {
        Local locals[width];
        const int64_t start = start_of(v);
        lanes.extract(states[v], locals);
        for (int64_t column = v * width; column < start + width; ++column) {
          deliver(column, Reducer::renumbered(locals[column - start], static_cast<int>(done), 1));
        }
      }
    }
  }

  Reducer reducer_;
};

}  // namespace rowcol::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
