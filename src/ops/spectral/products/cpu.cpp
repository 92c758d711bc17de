// Sums of outer products, and products with many directions, on the CPU. A chunk of pixels is converted once,
// and stays in the cache while tiles of registers pass over it.

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/spectral/products/cpu.cpp"
#include <hwy/foreach_target.h>
// foreach_target.h comes first.
#include <hwy/highway.h>

#include "core/threads.hpp"
#include "ops/spectral/cpu/blocks-inl.hpp"
#include "ops/spectral/products/products.hpp"

HWY_BEFORE_NAMESPACE();
namespace rowcol::spectral::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr int lanes = HWY_LANES(double);
constexpr hn::ScalableTag<double> tag;
using Vector = hn::Vec<decltype(tag)>;

constexpr int tile_vectors = 3;
constexpr int width = tile_vectors * lanes;
constexpr int tile_rows = width % 4 == 0 ? 4 : 3;
constexpr int64_t chunk_pixels = 120;

/// Zeros that start at a cache line.
class Numbers {
 public:
  explicit Numbers(int64_t count) : room_(count + 8) {}
  double* data() { return room_.data() + (64 - misalignment(room_.data(), 64)) / sizeof(double); }

 private:
  std::vector<double> room_;
};

/// Adds to `tile` the products of some rows, whose entries lie `term_step` apart, with a panel.
template <int FirstVector = 0>
HWY_INLINE void add_tile(const double* rows, int64_t row_step, int64_t term_step, const double* panel,
                         int64_t terms, Vector (&tile)[tile_rows][tile_vectors]) {
#pragma GCC unroll 2
  for (int64_t term = 0; term < terms; ++term, rows += term_step, panel += width) {
    Vector columns[tile_vectors];
    for (int v = FirstVector; v < tile_vectors; ++v) columns[v] = hn::LoadU(tag, panel + v * lanes);
    for (int row = 0; row < tile_rows; ++row) {
      const Vector factor = hn::Set(tag, rows[row * row_step]);
      for (int v = FirstVector; v < tile_vectors; ++v)
        tile[row][v] = hn::MulAdd(factor, columns[v], tile[row][v]);
    }
  }
}

HWY_INLINE Vector load_wide(const double* from) { return hn::LoadU(tag, from); }
HWY_INLINE Vector load_wide(const float* from) {
  return hn::PromoteTo(tag, hn::LoadU(hn::Rebind<float, decltype(tag)>(), from));
}

/// Over the pixels that follow a chunk.
Lookahead after_chunk(const Terms& terms, int64_t next) {
  const Cube& cube = terms.cube;
  if (next >= terms.count) return {};
  const char* const corner = cube.pixel(terms.first + next) + terms.neighbour;
  if (cube.is_planar()) return {corner, chunk_pixels * size_of(cube.dtype), cube.band_stride, cube.bands};
  return {corner, cube.bands * size_of(cube.dtype), cube.pixel_stride, chunk_pixels};
}

/// Sums one share's outer products. A 1 follows each y, so that the last column gets the sum of y.
class OuterProducts {
 public:
  explicit OuterProducts(int64_t bands)
      : bands_(bands),
        panels_(ceil_div(bands + 1, width)),
        own_(chunk_pixels * bands + width),
        other_(chunk_pixels * bands),
        packed_(panels_ * width * chunk_pixels) {}

  /// `sums` has a panel of all rows for each panel of columns, and only its upper triangle counts.
  void add(const Terms& chunk, Lookahead ahead, double* sums) {
    pack(chunk);
    const int64_t steps = ceil_div(ahead.rows * ceil_div(ahead.row_bytes, 64),
                                   panels_ * (panels_ + 1) / 2 * (width / tile_rows));
    for (int64_t panel = 0; panel < panels_; ++panel) {
      const int64_t first = panel * width;
      for (int64_t row = 0; row < min(first + width, bands_); row += tile_rows) {
        for (int64_t i = 0; i < steps; ++i) ahead.step();
        double* const to = sums + (first * panels_ + row) * width;
        const int64_t skipped = (row - first) / lanes;
        skipped < 1    ? add_to<0>(to, row, first, chunk.count)
        : skipped == 1 ? add_to<1>(to, row, first, chunk.count)
                       : add_to<2>(to, row, first, chunk.count);
      }
    }
  }

 private:
  double* packed_at(int64_t band) {
    return packed_.data() + band / width * width * chunk_pixels + band % width;
  }

  template <int FirstVector>
  void add_to(double* sums, int64_t first_row, int64_t first_column, int64_t pixels) {
    Vector tile[tile_rows][tile_vectors];
    for (auto& row : tile) std::fill_n(row, tile_vectors, hn::Zero(tag));
    __builtin_prefetch(sums);
    add_tile<FirstVector>(packed_at(first_row), 1, width, packed_at(first_column), pixels, tile);
    for (int row = 0; row < tile_rows; ++row) {
      for (int v = FirstVector; v < tile_vectors; ++v) {
        double* const to = sums + row * width + v * lanes;
        hn::StoreU(hn::Add(hn::LoadU(tag, to), tile[row][v]), tag, to);
      }
    }
  }

  /// Without the copies between, for pixels whose bands are adjacent.
  template <class T>
  void pack_directly(const Terms& chunk) {
    const Vector scale = hn::Set(tag, chunk.scale);
    const int64_t whole = bands_ / width * width;
    for (int64_t pixel = 0; pixel < chunk.count; ++pixel) {
      double* to = packed_.data() + pixel * width;
      if (!chunk.keeps(pixel)) {
        for (int64_t panel = 0; panel < panels_; ++panel)
          std::fill_n(to + panel * width * chunk_pixels, width, 0.0);
        continue;
      }
      const char* const start = chunk.cube.pixel(chunk.first + pixel);
      const auto* const own = reinterpret_cast<const T*>(start);
      const auto* const other = reinterpret_cast<const T*>(start + chunk.neighbour);
      const double* const origin = chunk.origin;
      const bool are_differences = chunk.are_differences;
      for (int64_t first = 0; first < whole; first += width, to += width * chunk_pixels) {
        for (int i = 0; i < width; i += lanes) {
          const Vector from =
              are_differences ? hn::Mul(scale, load_wide(other + first + i)) : load_wide(origin + first + i);
          hn::Store(hn::MulSub(scale, load_wide(own + first + i), from), tag, to + i);
        }
      }
      for (int64_t band = whole; band < bands_; ++band)
        *to++ = chunk.scale * own[band] - (are_differences ? chunk.scale * other[band] : origin[band]);
    }
    for (int64_t band = 0; band < bands_; ++band) {
      if (chunk.cube.uses(band)) continue;
      for (int64_t pixel = 0; pixel < chunk.count; ++pixel) packed_at(band)[pixel * width] = 0;
    }
  }

  void pack(const Terms& chunk) {
    const Cube& cube = chunk.cube;
    const bool has_adjacent_bands = cube.band_stride == size_of(cube.dtype);
    if (has_adjacent_bands && cube.dtype == DType::float32) {
      pack_directly<float>(chunk);
    } else if (has_adjacent_bands && cube.dtype == DType::float64) {
      pack_directly<double>(chunk);
    } else {
      pack_frames(chunk);
    }
    for (int64_t pixel = 0; pixel < chunk.count; ++pixel) packed_at(bands_)[pixel * width] = 1;
  }

  void pack_frames(Terms chunk) {
    double* const y = own_.data();
    write_frame_on_cpu(chunk, y);
    if (chunk.are_differences) {
      chunk.cube.data = advance(chunk.cube.data, chunk.neighbour);
      double* const other = other_.data();
      write_frame_on_cpu(chunk, other);
      for (int64_t i = 0; i < chunk.count * bands_; ++i) y[i] -= other[i];
    }
    for (int64_t first = 0; first < bands_; first += width) {
      double* to = packed_at(first);
      for (int64_t pixel = 0; pixel < chunk.count; ++pixel, to += width) {
        if (chunk.cube.is_planar()) {
          for (int64_t i = 0; i < min<int64_t>(width, bands_ - first); ++i)
            to[i] = y[(first + i) * chunk.count + pixel];
        } else {
          for (int i = 0; i < width; i += lanes)
            hn::Store(hn::LoadU(tag, y + pixel * bands_ + first + i), tag, to + i);
        }
      }
    }
  }

  int64_t bands_;
  int64_t panels_;
  Numbers own_;
  Numbers other_;
  Numbers packed_;
};

void sum_any_outer_products(const Terms& terms, double* sums) {
  const int64_t bands = terms.cube.bands;
  const int64_t side = round_up(bands + 1, width);
  const int64_t most_shares = std::clamp<int64_t>((int64_t{1} << 24) / (side * side), 1, 2 * machine_cores());
  const int64_t share = round_up(ceil_div(terms.count, most_shares), 8 * chunk_pixels);
  const int64_t shares = ceil_div(terms.count, share);
  Numbers partial(shares * side * side);
  parallel_ranges(terms.count, share, [&](int64_t first, int64_t last) HWY_ATTR {
    OuterProducts products(bands);
    for (int64_t start = first; start < last; start += chunk_pixels) {
      products.add(terms.part(start, chunk_pixels), after_chunk(terms, start + chunk_pixels),
                   partial.data() + first / share * side * side);
    }
  });
  for (int64_t column = 0; column <= bands; ++column) {
    for (int64_t row = 0; row <= min(column, bands - 1); ++row) {
      const double* const first = partial.data() + (column / width * side + row) * width + column % width;
      double total = 0;
      for (int64_t i = 0; i < shares; ++i) total += first[i * side * side];
      sums[column * bands + row] = total;
      if (column < bands) sums[row * bands + column] = total;
    }
  }
}

/// A triangle's directions end early.
std::vector<int64_t> panel_lengths(const double* directions, int64_t count, int64_t bands) {
  std::vector<int64_t> lengths;
  for (int64_t first = 0; first < count; first += width) {
    int64_t end = bands * width;
    while (end > 0 && directions[first * bands + end - 1] == 0) --end;
    lengths.push_back(ceil_div(end, width));
  }
  return lengths;
}

void project_any(const Frame& frame, const double* directions, int64_t count, bool sums_squares,
                 double* planes) {
  const Terms terms{frame};
  const int64_t bands = frame.cube.bands;
  const std::vector<int64_t> lengths = panel_lengths(directions, count, bands);
  const int64_t task = chunk_pixels * max<int64_t>(1, 4096 / bands);
  parallel_ranges(frame.count, task, [&](int64_t first, int64_t last) HWY_ATTR {
    Numbers y(chunk_pixels * bands + tile_rows);
    for (int64_t start = first; start < last; start += chunk_pixels) {
      const Terms chunk = terms.part(start, chunk_pixels);
      write_frame_on_cpu(chunk, y.data());
      const int64_t pixel_step = chunk.cube.is_planar() ? 1 : bands;
      const int64_t band_step = chunk.cube.is_planar() ? chunk.count : 1;
      Lookahead ahead = after_chunk(terms, start + chunk_pixels);
      const int64_t steps = ceil_div(ahead.rows * ceil_div(ahead.row_bytes, 64),
                                     std::ssize(lengths) * chunk_pixels / tile_rows);
      if (sums_squares) std::fill_n(planes + start, chunk.count, 0.0);
      for (int64_t j = 0; j < count; j += width) {
        for (int64_t pixel = 0; pixel < chunk.count; pixel += tile_rows) {
          for (int64_t i = 0; i < steps; ++i) ahead.step();
          Vector tile[tile_rows][tile_vectors];
          for (auto& row : tile) std::fill_n(row, tile_vectors, hn::Zero(tag));
          add_tile(y.data() + pixel * pixel_step, pixel_step, band_step, directions + j * bands,
                   lengths[j / width], tile);
          alignas(64) double products[tile_rows][width];
          for (int row = 0; row < tile_rows; ++row) {
            Vector squares = hn::Zero(tag);
            for (int v = 0; v < tile_vectors; ++v) {
              hn::Store(tile[row][v], tag, products[row] + v * lanes);
              squares = hn::MulAdd(tile[row][v], tile[row][v], squares);
            }
            if (sums_squares && pixel + row < chunk.count)
              planes[start + pixel + row] += hn::GetLane(hn::SumOfLanes(tag, squares));
          }
          for (int64_t i = 0; !sums_squares && i < min<int64_t>(width, count - j); ++i) {
            for (int64_t row = 0; row < min<int64_t>(tile_rows, chunk.count - pixel); ++row)
              planes[(j + i) * frame.count + start + pixel + row] = products[row][i];
          }
        }
      }
    }
  });
}

int64_t any_panel_width() { return width; }

}  // namespace
}  // namespace rowcol::spectral::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rowcol::spectral {

HWY_EXPORT(sum_any_outer_products);
HWY_EXPORT(project_any);
HWY_EXPORT(any_panel_width);

void sum_outer_products_on_cpu(const Terms& terms, double* sums) {
  HWY_DYNAMIC_DISPATCH(sum_any_outer_products)(terms, sums);
}

int64_t cpu_panel_width() { return HWY_DYNAMIC_DISPATCH(any_panel_width)(); }

void project_on_cpu(const Frame& frame, const double* directions, int64_t count, bool sums_squares,
                    double* planes) {
  HWY_DYNAMIC_DISPATCH(project_any)(frame, directions, count, sums_squares, planes);
}

}  // namespace rowcol::spectral
#endif
