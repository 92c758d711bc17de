#include "ops/window/gpu/plan.hpp"

#include <algorithm>
#include <array>

#include "ops/window/reducers.hpp"

namespace rowcol::window {
namespace {

// More blocks shorten the last wave, but each reads again what lies before its first window.
constexpr int tile_blocks_per_multiprocessor = 16;
constexpr int segment_blocks_per_multiprocessor = 8;
/// Lines that a block of the segment kernel reads side by side.
constexpr int narrowest_strip = 8;

int value_bytes(const Pass& pass) {
  if (pass.combine == Combine::wide_sum) return 16;
  return (pass.combine == Combine::real_sum && !pass.has_narrow_sums) || pass.source.element_bytes == 8 ? 8
                                                                                                        : 4;
}

/// Of a slot that an element is copied to.
int word_bytes(const Pass& pass) {
  return pass.combine == Combine::wide_sum ? 16 : max(4, pass.source.element_bytes);
}

/// Lets neighbouring lanes fetch together if their lines form aligned groups within whole warps.
int fetch_group(const Pass& pass, const VanHerkPlan& plan) {
  const int lanes = plan.block_inners.value;
  const int bytes = min(gpu::vector_bytes, lanes * pass.source.element_bytes);
  const bool can_group = plan.is_vertical && plan.is_short && pass.combine != Combine::wide_sum &&
                         lanes >= narrowest_strip && lanes == power_of_two_above(lanes) &&
                         has_aligned_rows(pass.source, bytes);
  return can_group ? bytes / pass.source.element_bytes : 1;
}

}  // namespace

std::optional<Mean3x3Plan> plan_mean3x3(const Pass& pass) {
  const auto is_three_wide = [](const AxisWindow& axis) {
    return axis.size == 3 && axis.before == 1 && axis.length >= 2;
  };
  if (pass.source.dtype != DType::uint8 || pass.target.dtype != DType::uint8 || !pass.is_plain() ||
      !is_three_wide(pass.down) || !is_three_wide(pass.across) || pass.whole_count() != 9 ||
      pass.source.channels > 4 || !has_aligned_rows(pass.source, 4) || !has_aligned_rows(pass.target, 4)) {
    return std::nullopt;
  }
  const int64_t words = pass.source.width() / 4;
  const int64_t all = words * pass.source.images;
  const int threads = static_cast<int>(min<int64_t>(Mean3x3Plan::threads, round_up(all, gpu::warp_size)));
  const int64_t across = ceil_div(all, threads);
  return Mean3x3Plan{words, across, {across * ceil_div(pass.source.rows, Mean3x3Plan::rows), threads}};
}

std::optional<DirectPlan> plan_direct(const Pass& pass) {
  const AxisWindow& down = pass.down;
  const AxisWindow& across = pass.across;
  const bool stays_inside = down.before == 0 && across.before == 0 && pass.is_plain();
  const int64_t width = pass.target.width() * pass.target.images;
  const int64_t bands = ceil_div(down.outputs, DirectPlan::rows);
  // Wider windows spread a warp's loads over too many cache lines, and tall ones may leave too few threads.
  const bool is_small = across.size <= 8 && (down.size <= 32 || width * bands >= 1 << 16);
  const auto overlap = [](const AxisWindow& axis) {
    return static_cast<double>(axis.size) / static_cast<double>(min(axis.size, axis.stride));
  };
  const int64_t image_step =
      pass.target.images == 1 ? 0 : pass.target.image_pitch / pass.target.element_bytes;
  const bool offsets_fit = fits_32_bits(pass.target.images * std::abs(image_step)) &&
                           fits_32_bits(DirectPlan::rows * down.stride * pass.source.pitch) &&
                           fits_32_bits(pass.source.width());
  if (!stays_inside || !is_small || overlap(down) * overlap(across) > 6.5 || !offsets_fit ||
      pass.combine == Combine::wide_sum)
    return std::nullopt;
  const int threads = static_cast<int>(min<int64_t>(DirectPlan::threads, round_up(width, gpu::warp_size)));
  const int64_t blocks_across = ceil_div(width, threads);
  return DirectPlan{blocks_across,
                    across.size % 3 == 0   ? 3
                    : across.size % 2 == 0 ? 2
                                           : 1,
                    static_cast<int>(image_step),
                    {blocks_across * bands, threads}};
}

std::optional<SeparablePlan> plan_separable(const Pass& pass, const gpu::DeviceProperties& properties) {
  const auto fits = [](const AxisWindow& axis) {
    return axis.stride == 1 && axis.size <= SeparablePlan::largest_window;
  };
  const bool is_sliver = pass.target.width() * pass.target.images < gpu::warp_size && pass.target.rows > 4096;
  if (!fits(pass.down) || !fits(pass.across) || pass.combine == Combine::wide_sum || is_sliver)
    return std::nullopt;

  SeparablePlan plan{};
  const int channels = channels_per_block(pass.source.channels, SeparablePlan::most_channels);
  plan.channels = SmallDivisor(channels);
  plan.channel_groups = ceil_div(pass.source.channels, channels);
  // With a plane of this length modulo 16, the elements of neighbouring pixels fall into different banks.
  constexpr std::array<int, SeparablePlan::most_channels> residues{0, 8, 11, 4, 13, 3, 7, 2};
  const auto pixels = static_cast<int>(ceil_div(SeparablePlan::threads, channels));
  plan.plane = pixels + ((residues[channels - 1] - pixels) & 15);
  const int runs = SeparablePlan::threads / SeparablePlan::run / channels;
  const int fitting = min(runs * SeparablePlan::run,
                          SeparablePlan::threads / channels + 1 - static_cast<int>(pass.across.size));
  plan.outputs = fitting / 8 * 8;  // Neighbouring blocks then share no sector of 4-byte elements.
  // Wide images start at whole sectors too; narrow ones cannot spare the threads.
  plan.span = round_up(pass.across.outputs + pass.across.size - 1, pass.across.outputs < 96 ? 1 : 8);
  plan.strips = ceil_div((pass.source.images - 1) * plan.span + pass.across.outputs, plan.outputs);

  const int64_t blocks_across = plan.strips * plan.channel_groups;
  const int64_t bands =
      ceil_div(int64_t{properties.multiprocessors} * tile_blocks_per_multiprocessor, blocks_across);
  // Each band starts by reading the rows above it.
  const int64_t shortest = 4 * (pass.down.size - 1);
  plan.band_rows = round_up(max(shortest, ceil_div(pass.down.outputs, bands)), SeparablePlan::run);
  // The last runs of the last row read on past its end.
  const int cells = SeparablePlan::run * (SeparablePlan::pitch + 1);
  plan.grid = {blocks_across * ceil_div(pass.down.outputs, plan.band_rows), SeparablePlan::threads,
               cells * value_bytes(pass) +
                   SeparablePlan::threads *
                       (SeparablePlan::run * word_bytes(pass) + static_cast<int>(sizeof(RealSum::Scale)))};
  if (plan.grid.shared_bytes > properties.shared_bytes()) return std::nullopt;
  return plan;
}

std::optional<LongRowsPlan> plan_long_rows(const Pass& pass, const gpu::DeviceProperties& properties) {
  const AxisWindow& axis = pass.across;
  // With many channels, or rows too short to fill a block, lines side by side serve better.
  if (!pass.down.is_identity() || axis.size < LongRowsPlan::run || pass.source.channels >= 8 ||
      pass.source.width() < 512 || !fits_32_bits(2 * (axis.length + axis.size) * pass.source.channels) ||
      pass.combine == Combine::wide_sum) {
    return std::nullopt;
  }
  const int channels = static_cast<int>(pass.source.channels);
  const auto size = static_cast<int>(axis.size);
  LongRowsPlan plan{.channels = SmallDivisor(channels),
                    .runs = LongRowsPlan::threads / channels,
                    .starts = static_cast<int>(axis.starts())};
  const auto shared_bytes = [&] {
    const int pixels = plan.runs * LongRowsPlan::run;
    const int pixel_bytes = max((pixels + (plan.is_far ? 0 : size)) * pass.source.element_bytes,
                                pixels * pass.target.element_bytes);
    plan.staged_bytes =
        static_cast<int>(round_up(pixel_bytes * channels, gpu::vector_bytes)) + LongRowsPlan::line_bytes;
    plan.runs_in_window = plan.is_far ? plan.runs : size / LongRowsPlan::run;
    plan.totals = (plan.runs + plan.runs_in_window) * channels;
    return plan.staged_bytes + 2 * plan.totals * value_bytes(pass) + static_cast<int>(sizeof(RealSum::Scale));
  };
  plan.is_far = size > plan.runs * LongRowsPlan::run || shared_bytes() > properties.shared_bytes();
  if (plan.is_far) plan.runs = min(plan.runs, size / LongRowsPlan::run);
  plan.pieces = static_cast<int>(ceil_div(plan.starts, plan.runs * LongRowsPlan::run));
  plan.pieces_in_window = size / (plan.runs * LongRowsPlan::run);
  plan.grid = {plan.pieces * pass.source.rows * pass.source.images, LongRowsPlan::threads, shared_bytes()};
  return plan;
}

VanHerkPlan plan_van_herk(const Pass& pass, const gpu::DeviceProperties& properties) {
  const bool is_vertical = pass.across.is_identity();
  const AxisWindow& axis = is_vertical ? pass.down : pass.across;
  const auto step_in = [&](const Image& image) {
    return is_vertical ? image.pitch : image.channels * image.element_bytes;
  };
  VanHerkPlan plan{.is_vertical = is_vertical,
                   .is_short = fits_32_bits(2 * (axis.length + 2 * axis.size)),
                   .axis = axis,
                   .count = is_vertical ? pass.finish.down : pass.finish.across,
                   .source_step = step_in(pass.source),
                   .target_step = step_in(pass.target),
                   .source_jump = axis.size * step_in(pass.source),
                   .target_jump = axis.size * step_in(pass.target),
                   .image_outers = is_vertical ? 1 : pass.source.rows,
                   .outers = (is_vertical ? 1 : pass.source.rows) * pass.source.images,
                   .inners = is_vertical ? pass.source.width() : pass.source.channels};

  const int thread_bytes = 4 * value_bytes(pass) + 2 * VanHerkPlan::run_bytes;
  const int run = VanHerkPlan::run_bytes / word_bytes(pass);
  const int largest_block = min(VanHerkPlan::most_threads,
                                properties.shared_bytes() / thread_bytes / gpu::warp_size * gpu::warp_size);
  const int64_t usual_block = min<int64_t>(256, power_of_two_above(largest_block + 1) / 2);
  const int64_t chunks = ceil_div(axis.size, run);
  // Narrow strips are slower to read than wide ones, but spare a window in several parts its extra pass.
  int64_t lanes = usual_block;
  while (lanes > gpu::warp_size && lanes * chunks > usual_block) lanes /= 2;
  while (lanes > narrowest_strip && lanes * chunks > largest_block) lanes /= 2;
  const bool is_whole = min(lanes, plan.inners) * chunks <= largest_block;
  plan.block_inners = SmallDivisor(min<int64_t>(is_whole ? lanes : gpu::warp_size, plan.inners));
  const int64_t threads = is_whole ? max(usual_block, plan.block_inners.value * chunks) : usual_block;
  plan.parts = ceil_div(chunks, threads / plan.block_inners.value);
  plan.fetch_group = fetch_group(pass, plan);
  const int in_warp = plan.fetch_group > 1 ? max(1, gpu::warp_size / plan.block_inners.value) : 1;
  plan.chunks = SmallDivisor(round_up(ceil_div(chunks, plan.parts), in_warp));
  const int team = plan.chunks.value * plan.block_inners.value;
  plan.block_outers = static_cast<int>(std::clamp<int64_t>(threads / team, 1, plan.outers));
  plan.parts_with_outputs = ceil_div(min(axis.size, axis.starts()), plan.chunks.value * run);

  plan.outer_blocks = ceil_div(plan.outers, plan.block_outers);
  plan.inner_blocks = ceil_div(plan.inners, plan.block_inners.value);
  plan.segments = ceil_div(axis.starts(), axis.size);
  const int64_t line_blocks = plan.outer_blocks * plan.inner_blocks;
  const int64_t stages = ceil_div(int64_t{properties.multiprocessors} * segment_blocks_per_multiprocessor,
                                  line_blocks * plan.parts_with_outputs);
  // Each block reads one segment more than it writes.
  plan.block_segments = static_cast<int>(std::clamp<int64_t>(ceil_div(plan.segments, stages), 4, 1 << 20));

  const int block = plan.block_outers * team;
  const int shared_bytes = static_cast<int>(round_up(block, gpu::warp_size)) * thread_bytes;
  plan.grid = {line_blocks * plan.parts_with_outputs * ceil_div(plan.segments, plan.block_segments), block,
               shared_bytes};
  plan.totals_grid = {line_blocks * plan.parts * ceil_div(plan.segments + 1, plan.block_segments), block,
                      shared_bytes};
  return plan;
}

}  // namespace rowcol::window
