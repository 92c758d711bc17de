#pragma once

// Summed-area tables of non-empty images. `table` is int64 or float64, and one row and one column larger.

#include "gpu/gpu.hpp"
#include "ops/window/image.hpp"

namespace rowcol::window {

inline DType table_type(DType input) {
  return is_integer(input) ? DType::int64 : promote(input, DType::float64);
}

void summed_area_on_cpu(const Image& source, const Image& table);
void summed_area_on_gpu(gpu::Queue& queue, const Image& source, const Image& table);

/// The GPU cuts the image into tiles: bands of rows, in strips of pixels, in groups of channels.
struct TablePlan {
  static constexpr int threads = 256;
  static constexpr int run = 16;
  /// The table's rows start anywhere. A warp works out 32 cells and writes those 28 that fill whole sectors.
  static constexpr int overlap = 4;
  /// With this limit on a tile's rows, its columns of 16-bit integers add up in 32 bits.
  static constexpr int tallest = 1 << 14;

  SmallDivisor channels;  ///< Of one tile.
  int runs;               ///< Of 16 pixels. With one group of channels they reach past the tile.
  int pixels;             ///< Across a tile.
  int64_t strips;
  int64_t channel_groups;
  int64_t band_rows;
  int64_t bands;
  bool is_packed;  ///< Whether there is one channel, in rows of whole aligned vectors.

  /// Of one image.
  ROWCOL_HOST_DEVICE int64_t tiles() const { return strips * channel_groups * bands; }
};

/// The elements of a row that a warp scans at once: as many whole pixels as fit.
inline int warp_chunk(const Image& source) {
  return static_cast<int>(gpu::warp_size / source.channels * source.channels);
}
inline constexpr int most_warp_chunks = 4;

/// Whether it is a stack of images so narrow that most of a tile's threads would be idle.
bool suits_warps(const Image& source);
void run_tables_in_warps(gpu::Queue& queue, const Image& source, const Image& table);

TablePlan plan_table(const Image& source, const gpu::DeviceProperties& properties);

/// `above` receives each column's sum over the bands above, and `row_totals` each row's sum in each strip.
void run_tile_totals(gpu::Queue& queue, const Image& source, const TablePlan& plan, const Image& above,
                     const Image& row_totals);
/// `edges` is the table of the row totals. It has no data if there is one strip, and `above` none for one
/// band.
void run_finish(gpu::Queue& queue, const Image& source, const TablePlan& plan, const Image& above,
                const Image& edges, const Image& table);

}  // namespace rowcol::window
