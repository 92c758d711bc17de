#include "ops/window/gpu/plan.hpp"

#include "ops/window/summed_area/table.hpp"

namespace rowcol::window {

bool suits_warps(const Image& source) {
  // A warp walks all the rows, so tall images need many warps to keep the GPU busy.
  return source.images > 1 && source.width() <= most_warp_chunks * warp_chunk(source) &&
         source.rows <= max<int64_t>(64, source.images / 4);
}

TablePlan plan_table(const Image& source, const gpu::DeviceProperties& properties) {
  constexpr int slots = TablePlan::threads / TablePlan::run;
  TablePlan plan{.channels = SmallDivisor(channels_per_block(source.channels, slots)),
                 .is_packed = source.channels == 1 && has_aligned_rows(source, gpu::vector_bytes)};
  plan.runs = slots / plan.channels.value;
  plan.channel_groups = ceil_div(source.channels, plan.channels.value);
  plan.pixels = plan.runs * TablePlan::run;
  if (plan.channel_groups == 1) {
    const int written = TablePlan::threads / gpu::warp_size * (gpu::warp_size - TablePlan::overlap);
    plan.pixels =
        min(written, plan.pixels * plan.channels.value - (TablePlan::overlap - 1)) / plan.channels.value;
  }
  plan.strips = ceil_div(source.columns, plan.pixels);
  constexpr int blocks_per_multiprocessor = 96;  // Short tiles keep the rows being written close together.
  const int64_t bands = ceil_div(int64_t{properties.multiprocessors} * blocks_per_multiprocessor,
                                 plan.strips * plan.channel_groups * source.images);
  plan.band_rows =
      min<int64_t>(TablePlan::tallest, round_up(ceil_div(source.rows, bands), 2 * TablePlan::run));
  plan.bands = ceil_div(source.rows, plan.band_rows);
  return plan;
}

}  // namespace rowcol::window
