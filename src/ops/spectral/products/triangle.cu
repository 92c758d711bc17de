// Sums of outer products, and quadratic forms. Both read the cube as it is, and compute only one triangle.

#include "gpu/device/for_each.cuh"
#include "ops/spectral/products/fragments.cuh"
#include "ops/spectral/products/products.hpp"
#include "ops/spectral/products/stages.cuh"

namespace rowcol::spectral {
namespace {

constexpr int tile_entries = triangle_tile * triangle_tile;

/// `partial` is shares x tiles x 32 x 32. A tile on the diagonal has no use for its upper right quarter, so
/// it multiplies by ones there: the sum of its band b lies in row b % 16 and column 16 + 8 (b / 16).
template <class T, bool AreDifferences>
__global__ void __launch_bounds__(triangle_threads, 1)
    sum_tiles(const __grid_constant__ Terms terms, const __grid_constant__ TrianglePlan plan,
              double* partial) {
  const TrianglePlace place(plan);
  const bool is_diagonal = place.first_row == place.first_column;
  FragmentSums sums[2][4] = {};
  const auto add_stage = [&](const double* stage, int /*turn*/) {
    const ColumnFragment ones = ColumnFragment::of([](int /*column*/, int /*term*/) { return 1.0; });
    ROWCOL_UNROLL_BY(2)
    for (int pixel = 0; pixel < stage_pixels; pixel += fragment_terms) {
      const auto bands_from = [&](int first) {
        return [=, &plan](int band, int term) { return stage[(pixel + term) * plan.pitch + first + band]; };
      };
      const RowFragment upper = RowFragment::of(bands_from(place.first_row));
      const RowFragment lower = RowFragment::of(bands_from(place.first_row + 16));
      ROWCOL_UNROLL
      for (int j = 0; j < 4; ++j) {
        const ColumnFragment columns = ColumnFragment::of(bands_from(place.first_column + 8 * j));
        add_product(sums[0][j], is_diagonal && j == 3 ? lower : upper,
                    is_diagonal && j >= 2 ? ones : columns);
        add_product(sums[1][j], lower, columns);
      }
    }
  };
  walk_stages<T, AreDifferences>(terms, plan, place, add_stage, [](int /*turn*/) {});
  if (!place.has_tile) return;
  double* const tile = partial + (place.share * plan.tiles + place.tile) * tile_entries;
  ROWCOL_UNROLL
  for (int i = 0; i < 32; ++i) {
    tile[(i / 16 * 16 + row_of_sum(i % 4)) * triangle_tile + i / 4 % 4 * 8 + column_of_sum(i % 4)] =
        sums[i / 16][i / 4 % 4][i % 4];
  }
}

struct MergeTiles {
  TrianglePlan plan;
  int64_t bands;
  const double* partial;
  double* sums;

  __device__ __forceinline__ void operator()(int64_t index) const {
    const int64_t row = index / bands;
    const int64_t column = index % bands;
    if (column > row) return;
    const int64_t down = (row == bands ? column : row) / triangle_tile;
    const int64_t within = row == bands ? column % 16 * triangle_tile + 16 + column % triangle_tile / 16 * 8
                                        : row % triangle_tile * triangle_tile + column % triangle_tile;
    const double* const first =
        partial + (down * (down + 1) / 2 + column / triangle_tile) * tile_entries + within;
    double total = 0;
    for (int64_t share = 0; share < plan.shares; ++share) total += first[share * plan.tiles * tile_entries];
    sums[index] = total;
    if (row < bands) sums[column * bands + row] = total;
  }
};

/// A warp multiplies its tile by the pixels' bands in its columns, and that by their bands in its rows.
template <class T>
__global__ void __launch_bounds__(triangle_threads, 1)
    evaluate_tiles(const __grid_constant__ Terms terms, const __grid_constant__ TrianglePlan plan,
                   const double* form, double* planes) {
  const TrianglePlace place(plan);
  const double copies = place.first_row == place.first_column ? 1 : 2;
  constexpr int steps = triangle_tile / fragment_terms;
  RowFragment tile[steps][2];
  ROWCOL_UNROLL
  for (int i = 0; i < 2 * steps; ++i) {
    tile[i / 2][i % 2] = RowFragment::of([&](int row, int term) {
      const int64_t entry = (place.first_row + i % 2 * 16 + row) * terms.cube.padded_bands() +
                            place.first_column + i / 2 * fragment_terms + term;
      return place.has_tile ? copies * form[entry] : 0;
    });
  }
  // In this order, neither the factors' reads nor those that meet the sums have bank conflicts.
  const auto pixel_of = [](int column) { return column ^ column / 4; };
  const auto parts_of = [&](int turn, int warp) {
    return origin_in_shared(plan.pitch) + plan.pitch + ((turn & 1) * triangle_warps + warp) * stage_pixels;
  };
  const auto evaluate = [&](const double* stage, int turn) {
    ROWCOL_KEEP_LOOP
    for (int first = 0; first < stage_pixels; first += 8) {
      const double* const pixels = stage + first * plan.pitch;
      FragmentSums sums[2] = {};
      ROWCOL_UNROLL
      for (int k = 0; k < steps; ++k) {
        const ColumnFragment columns = ColumnFragment::of([&](int column, int term) {
          return pixels[pixel_of(column) * plan.pitch + place.first_column + fragment_terms * k + term];
        });
        add_product(sums[0], tile[k][0], columns);
        add_product(sums[1], tile[k][1], columns);
      }
      double totals[2] = {};
      ROWCOL_UNROLL
      for (int i = 0; i < 8; ++i) {
        const int e = i % 4;
        const int band = place.first_row + i / 4 * 16 + row_of_sum(e);
        totals[e % 2] =
            fma(sums[i / 4][e], pixels[pixel_of(column_of_sum(e)) * plan.pitch + band], totals[e % 2]);
      }
      // The lanes of even rows gather the first column, and those of odd rows the second.
      const int own = gpu::lane_index() / 4 % 2;
      double total =
          (own == 0 ? totals[0] : totals[1]) + gpu::exchange_in_warp(own == 0 ? totals[1] : totals[0], 4);
      total += gpu::exchange_in_warp(total, 8);
      total += gpu::exchange_in_warp(total, 16);
      if (gpu::lane_index() < 8) parts_of(turn, place.warp)[first + pixel_of(column_of_sum(own))] = total;
    }
  };
  const auto add_parts = [&](int turn) {
    if (place.warp != triangle_warps - 1) return;
    const int64_t number = place.share * plan.share + int64_t{turn} * stage_pixels + gpu::lane_index();
    double total = 0;
    for (int warp = 0; warp < min(plan.group_tiles, plan.tiles - place.group * plan.group_tiles); ++warp)
      total += parts_of(turn, warp)[gpu::lane_index()];
    if (number < terms.count) planes[place.group * terms.count + number] = total;
  };
  walk_stages<T, false>(terms, plan, place, evaluate, add_parts);
}

}  // namespace

void sum_outer_products_on_gpu(gpu::Queue& queue, const Terms& terms, double* sums) {
  const TrianglePlan plan = plan_triangle(terms.cube, terms.count, false, queue.properties());
  auto* const partial =
      static_cast<double*>(queue.scratch(plan.shares * plan.tiles * tile_entries * int64_t{sizeof(double)}));
  visit_real(terms.cube.dtype, [&]<class T>(Tag<T>) {
    if constexpr (has_wide_kernels(dtype_of<T>())) {
      gpu::launch(queue, terms.are_differences ? sum_tiles<T, true> : sum_tiles<T, false>, plan.grid(), terms,
                  plan, partial);
    }
  });
  const int64_t bands = terms.cube.bands;
  gpu::launch_for_each(queue, (bands + 1) * bands, MergeTiles{plan, bands, partial, sums});
}

void evaluate_form_on_gpu(const gpu::Queue& queue, const Frame& frame, const double* form, double* planes) {
  const TrianglePlan plan = plan_triangle(frame.cube, frame.count, true, queue.properties());
  visit_real(frame.cube.dtype, [&]<class T>(Tag<T>) {
    if constexpr (has_wide_kernels(dtype_of<T>()))
      gpu::launch(queue, evaluate_tiles<T>, plan.grid(), Terms{frame}, plan, form, planes);
  });
}

}  // namespace rowcol::spectral

template void rowcol::gpu::launch_for_each(const Queue&, int64_t, const spectral::WriteTerms&);
