// A summed-area table by reduce-then-scan: the image is read twice and the table written once.
//
// The first kernel gives each tile's column totals and row totals. The column totals are summed down the
// bands. The row totals form a narrow image, whose own table holds this table's values at the tiles' left
// edges. With both, each tile finishes alone, and every sum has a fixed order.

#include "ops/window/summed_area/table.hpp"

namespace rowcol::window {
namespace {

Image scratch_image(gpu::Queue& queue, int64_t rows, int64_t columns, const Image& like) {
  const int64_t pitch = columns * like.channels * like.element_bytes;
  return {static_cast<char*>(queue.scratch(like.images * rows * pitch)),
          like.dtype,
          like.element_bytes,
          rows,
          columns,
          like.channels,
          pitch,
          like.images,
          rows * pitch};
}

}  // namespace

void summed_area_on_gpu(gpu::Queue& queue, const Image& source, const Image& table) {
  if (suits_warps(source)) return run_tables_in_warps(queue, source, table);
  const TablePlan plan = plan_table(source, queue.properties());
  Image above;
  Image edges;
  if (plan.bands > 1 || plan.strips > 1) {
    above = scratch_image(queue, plan.bands, source.columns, table);
    const Image row_totals = scratch_image(queue, source.rows, plan.strips, table);
    run_tile_totals(queue, source, plan, above, row_totals);
    if (plan.strips > 1) {
      edges = scratch_image(queue, source.rows + 1, plan.strips + 1, table);
      summed_area_on_gpu(queue, row_totals, edges);
    }
  }
  run_finish(queue, source, plan, above, edges, table);
}

}  // namespace rowcol::window
