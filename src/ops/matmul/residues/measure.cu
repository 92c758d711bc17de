// The norms of all lines, summed by segments in an order that does not depend on the operands' layout, and
// the overlaps of a few pairs of lines.

#include "core/arithmetic/atomics.hpp"
#include "ops/matmul/residues/walk.cuh"

namespace rowcol::residues {
namespace {

constexpr int measured_lines = 32;
constexpr int threads_per_line = threads / measured_lines;

ROWCOL_HOST_DEVICE int64_t count_segments(const Job& job) { return ceil_div(job.terms, segment_terms); }
ROWCOL_HOST_DEVICE int64_t count_measured_tiles(const Job& job, int side) {
  return ceil_div(job.operands[side].lines, measured_lines) * count_segments(job);
}

__device__ __forceinline__ void add_to(Norms& norms, double value, int part = 0) {
  norms.squares = std::fma(value, value, norms.squares);
  norms.parts[part] += std::fabs(value);
}
__device__ __forceinline__ void add_to(Norms& norms, Complex<double> value) {
  add_to(norms, value.re, 0);
  add_to(norms, value.im, 1);
}

/// Whether the block's pair of lines overlaps too little for any basis. If most samples do, the product of
/// all magnitudes would be spent in vain.
template <class T>
__device__ __forceinline__ bool is_hopeless_pair(const Job& job) {
  const auto element = [&](int side, int term) {
    // Multiples of two irrational numbers spread the pairs evenly.
    const uint32_t fraction = (block_index() + 1) * (side == 0 ? 0xc13fa9a9 : 0x91e10da5);
    return load_constant(job.operands[side].at<T>(fraction * job.operands[side].lines >> 32, term));
  };
  auto* const shared = reinterpret_cast<double*>(shared_memory());
  const auto sum_in_block = [&](double value) {
    value = fold_lanes<warp_size>(value, [](double a, double b) { return a + b; });
    sync_block();  // The last sums have been read.
    if (lane_index() == 0) shared[thread_index() / warp_size] = value;
    sync_block();
    value = 0;
    for (int warp = 0; warp < threads / warp_size; ++warp) value += shared[warp];
    return value;
  };
  Norms norms[2] = {};
  ROWCOL_UNROLL_BY(4)
  for (int term = thread_index(); term < job.terms; term += threads) {
    add_to(norms[0], element(0, term));
    add_to(norms[1], element(1, term));
  }
  const auto judged = [&](const Norms& own) {
    return judge_line({sum_in_block(own.squares), {sum_in_block(own.parts[0]), sum_in_block(own.parts[1])}},
                      job.terms);
  };
  const Line row = judged(norms[0]);
  const Line column = judged(norms[1]);
  if (max(row.evenness, column.evenness) == not_judged) return false;
  const double scale = magnitude_scale(job.terms);
  int product = 0;
  ROWCOL_UNROLL_BY(4)
  for (int term = thread_index(); term < job.terms; term += threads)
    product +=
        small_magnitude(element(0, term), row, scale) * small_magnitude(element(1, term), column, scale);
  return static_cast<int>(level_of(static_cast<int>(sum_in_block(product)))) <
         job.options[job.option_count - 1].least_level;
}

template <class T>
__global__ void __launch_bounds__(threads) measure_segments(const __grid_constant__ Job job) {
  if (block_index() == 0 && thread_index() == 0) {
    job.verdict->may_suit = 1;
    for (uint64_t& least : job.verdict->least_evenness) least = ~uint64_t{0};
  }
  if (block_index() < sampled_pairs) {
    const bool is_hopeless = is_hopeless_pair<T>(job);
    if (thread_index() == 0) job.verdict->hopeless_samples[block_index()] = is_hopeless ? 1 : 0;
    return;
  }
  const auto left_tiles = static_cast<uint32_t>(count_measured_tiles(job, 0));
  const int side = block_index() - sampled_pairs < left_tiles ? 0 : 1;
  const Operand& operand = job.operands[side];
  const uint32_t tile = block_index() - sampled_pairs - side * left_tiles;
  const auto segments = static_cast<uint32_t>(count_segments(job));
  const auto groups = static_cast<uint32_t>(ceil_div(operand.lines, measured_lines));
  // Neighbouring lanes, and blocks, read neighbouring memory.
  const bool is_along = operand.term_stride == 1;
  const auto segment = static_cast<int>(is_along ? tile % segments : tile / groups);
  const int64_t first_line = int64_t{is_along ? tile / segments : tile % groups} * measured_lines;
  const int line = is_along ? thread_index() / threads_per_line : thread_index() % measured_lines;
  const int turn = is_along ? thread_index() % threads_per_line : thread_index() / measured_lines;

  constexpr int in_flight = 128 / sizeof(T);
  const int end = first_line + line < operand.lines ? min(job.terms, (segment + 1) * segment_terms) : 0;
  Norms norms{};
  for (int first = segment * segment_terms + turn; first < end; first += in_flight * threads_per_line) {
    T values[in_flight];
    ROWCOL_UNROLL
    for (int i = 0; i < in_flight; ++i) {
      const int term = first + i * threads_per_line;
      values[i] = term < end ? load_constant(operand.at<T>(first_line + line, term)) : T{};
    }
    ROWCOL_UNROLL
    for (const T& value : values) add_to(norms, value);
  }
  auto* const shared = reinterpret_cast<Norms*>(shared_memory());
  shared[turn * measured_lines + line] = norms;
  sync_block();
  if (thread_index() >= min<int64_t>(measured_lines, operand.lines - first_line)) return;
  norms = {};
  for (int i = thread_index(); i < threads; i += measured_lines) norms.add(shared[i]);
  operand.segments[segment * operand.lines + first_line + thread_index()] = norms;
}

__global__ void __launch_bounds__(threads) judge_lines(const __grid_constant__ Job job) {
  const int64_t left_blocks = ceil_div(job.operands[0].lines, threads);
  const int side = block_index() < left_blocks ? 0 : 1;
  const Operand& operand = job.operands[side];
  const int64_t line = (block_index() - side * left_blocks) * threads + thread_index();
  static_assert(sampled_pairs == warp_size);
  if (block_index() == 0 && thread_index() < warp_size &&
      sum_in_warp(job.verdict->hopeless_samples[thread_index()]) > job.most_hopeless)
    lower_to(&job.verdict->may_suit, 0);
  float evenness = not_judged;
  if (line < operand.lines) {
    Norms norms{};
    ROWCOL_UNROLL_BY(8)
    for (int64_t segment = 0; segment < count_segments(job); ++segment)
      norms.add(operand.segments[segment * operand.lines + line]);
    if (!is_in_range(norms)) lower_to(&job.verdict->may_suit, 0);
    const Line facts = judge_line(norms, job.terms);
    operand.facts[line] = facts;
    operand.slots[line] = -1;
    evenness = facts.evenness;
  }
  evenness = fold_lanes<warp_size>(evenness, [](float a, float b) { return min(a, b); });
  if (lane_index() == 0) lower_to(&job.verdict->least_evenness[side], bit_cast<uint32_t>(evenness));
}

}  // namespace

void measure_lines(Queue& queue, const Job& job) {
  launch(queue, job.product.is_complex ? measure_segments<Complex<double>> : measure_segments<double>,
         {sampled_pairs + count_measured_tiles(job, 0) + count_measured_tiles(job, 1), threads,
          threads * sizeof(Norms)},
         job);
  launch(queue, judge_lines,
         {ceil_div(job.operands[0].lines, threads) + ceil_div(job.operands[1].lines, threads), threads, 0},
         job);
}

}  // namespace rowcol::residues
