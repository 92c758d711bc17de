// Van Herk's algorithm: a window of any size along one axis, for lines that lie side by side, at a cost that
// does not depend on the size.
//
// A line is cut into segments as long as the window, so that every window is a suffix of one segment and a
// prefix of the next (van Herk, Gil and Werman). A segment is spread over threads in chunks of up to 32
// cells. The block walks from segment to segment, and each thread keeps its suffixes in registers, so every
// cell is read once.
//
// A segment that is too long for a block is cut into parts. Their totals come from a run of the same kernel
// beforehand, which reads the image once more.

#include "ops/window/gpu/group_fetch.cuh"
#include "ops/window/gpu/outputs.cuh"
#include "ops/window/gpu/plan.hpp"
#include "ops/window/gpu/totals.cuh"

namespace rowcol::window {
namespace {

template <class Word>
constexpr int run_of = VanHerkPlan::run_bytes / sizeof(Word);

/// A thread's place. Threads are numbered [outer][chunk][inner]. Out-of-line code works it out again, to
/// spare the main loop's registers.
struct Worker {
  int chunk;
  int cells;
  int block_line;
  int64_t outer;
  int64_t inner;
  int64_t part;
  int64_t first_segment;
  int64_t first_start;  ///< Of the windows of its chunk in that segment.

  __device__ __forceinline__ Worker(const VanHerkPlan& plan, int run, bool only_totals,
                                    int thread = gpu::thread_index()) {
    uint32_t block = gpu::block_index();
    const auto take = [&](int64_t count) {
      const uint32_t index = block % static_cast<uint32_t>(count);
      block /= static_cast<uint32_t>(count);
      return int64_t{index};
    };
    const int team = plan.block_inners.quotient(thread);
    const int block_inner = thread - team * plan.block_inners.value;
    const int block_outer = plan.chunks.quotient(team);
    chunk = team - block_outer * plan.chunks.value;
    block_line = block_outer * plan.block_inners.value + block_inner;
    inner = take(plan.inner_blocks) * plan.block_inners.value + block_inner;
    part = take(only_totals ? plan.parts : plan.parts_with_outputs);
    outer = take(plan.outer_blocks) * plan.block_outers + block_outer;
    first_segment = int64_t{block} * plan.block_segments;
    const int64_t phase = (part * plan.chunks.value + chunk) * run;
    cells = outer < plan.outers && inner < plan.inners ? clamped(plan.axis.size - phase, 0, run) : 0;
    first_start = first_segment * plan.axis.size + phase;
  }

  /// Its line's first cell in the pass's source or target.
  __device__ __forceinline__ char* line_in(const Image& stack, const VanHerkPlan& plan) const {
    const auto [image, row] = locate_in(stack, outer, plan.image_outers);
    return stack.from(image).at(row, inner);
  }

  __device__ __forceinline__ RunTarget target(const Pass& pass, const VanHerkPlan& plan) const {
    const auto [image, row] = locate_in(pass.target, outer, plan.image_outers);
    if (!plan.is_vertical) return {row, 0, inner, false, image};
    const int64_t column = pass.target.channels == 1 ? inner : inner / pass.target.channels;
    return {0, column, inner - column * pass.target.channels, true, image};
  }
};

/// Few registers survive a call. Parking a run around a rare one keeps it from spilling on the usual path.
template <class Value, int N, class Call>
__device__ __forceinline__ void with_parked(Value (&run)[N], const Call& call) {
  volatile Value parked[N];
  ROWCOL_UNROLL
  for (int j = 0; j < N; ++j) parked[j] = run[j];
  call();
  ROWCOL_UNROLL
  for (int j = 0; j < N; ++j) run[j] = parked[j];
}

template <class Reducer, class Word>
ROWCOL_DEVICE_CALL void fetch_edge(Reducer reducer, const Pass& pass, const VanHerkPlan& plan,
                                   bool only_totals, Slots<Word, run_of<Word>> slots, int segment) {
  const Worker worker(plan, run_of<Word>, only_totals);
  slots.fetch_any(reducer, pass.source, plan.axis, {worker.line_in(pass.source, plan), plan.source_step},
                  worker.first_start + segment * plan.axis.size - plan.axis.before, {0, worker.cells});
}

template <class Word>
ROWCOL_DEVICE_CALL void fetch_group_edge(const Pass& pass, const VanHerkPlan& plan, bool only_totals,
                                         char* to, int segment) {
  const GroupFetch<Word, run_of<Word>> group{plan.fetch_group, pass.source.element_bytes};
  const Worker worker(plan, run_of<Word>, only_totals, group.leader());
  group.fetch_padded(to, plan.axis, {worker.line_in(pass.source, plan), plan.source_step},
                     worker.first_start + group.first_cell() + segment * plan.axis.size - plan.axis.before,
                     worker.cells - group.first_cell());
}

template <class Reducer, class Value>
ROWCOL_DEVICE_CALL void store_edge(Reducer reducer, const Pass& pass, const VanHerkPlan& plan, int run,
                                   int segment, const Value* values) {
  const Worker worker(plan, run, false);
  store_kept(reducer, pass, worker.target(pass, plan), worker.first_start + segment * plan.axis.size,
             worker.cells, values);
}

/// `parts` is [segment][part][line]. With `OnlyTotals` it receives their totals; otherwise it holds what lies
/// between each part and the same part of the next segment.
template <class Reducer, class Word, bool OnlyTotals>
__global__ void __launch_bounds__(VanHerkPlan::most_threads, 1)
    slide_van_herk(const __grid_constant__ Pass pass, const __grid_constant__ VanHerkPlan plan,
                   Reducer reducer, const __grid_constant__ RealSum::Scale whole_scale,
                   typename Reducer::Value* parts) {
  using Value = typename Reducer::Value;
  const AxisWindow& axis = plan.axis;
  constexpr int run = run_of<Word>;
  const Worker worker(plan, run, OnlyTotals);
  const int cells = worker.cells;
  const int segments = static_cast<int>(
      min<int64_t>(plan.block_segments + (OnlyTotals ? 0 : 1), plan.segments + 1 - worker.first_segment));
  const int64_t lines = plan.outers * plan.inners;
  if (plan.parts > 1)
    parts +=
        (worker.first_segment * plan.parts + worker.part) * lines + worker.outer * plan.inners + worker.inner;
  // Without groups, a thread is its own leader and fetches from its first cell on.
  const GroupFetch<Word, run> group{sizeof(Word) <= 8 ? plan.fetch_group : 1, pass.source.element_bytes};
  const bool is_grouped = group.group > 1;
  const Worker leader(plan, run, OnlyTotals, group.leader());
  const int64_t fetch_start = leader.first_start + group.first_cell() - axis.before;
  const int fetch_cells = leader.cells - group.first_cell();
  const char* const from = leader.line_in(pass.source, plan) + fetch_start * plan.source_step;
  char* const to = worker.line_in(pass.target, plan) + worker.first_start * plan.target_step;

  // The quick paths count in 32 bits; on a longer line they are never taken.
  const auto size = static_cast<int>(axis.size);
  const auto first_start = static_cast<int>(worker.first_start);
  const int margin = word_margin(pass.source);
  const bool pads = repeats_cells(axis.border);
  const bool stores_quickly = plan.is_short && axis.stride == 1 && has_simple_counts<Reducer>(pass);
  const auto cells_across = static_cast<int>(
      plan.is_vertical ? pass.finish.across.cells : pass.finish.down.at(worker.target(pass, plan).row));

  const int block_lines = plan.block_outers * plan.block_inners.value;
  const int own_total = worker.chunk * block_lines + worker.block_line;
  const Totals<Value> totals{reinterpret_cast<Value*>(gpu::shared_memory()), 2 * plan.grid.threads,
                             block_lines};
  // Two segments are waiting or on their way.
  char* const room = gpu::shared_memory() + 2 * totals.length * sizeof(Value);
  const Slots<Word, run> even_slots =
      is_grouped ? Slots<Word, run>(room + group.offset_of(gpu::thread_index()), group.pitch)
                 : Slots<Word, run>(room);
  const int slots_bytes =
      ((plan.grid.threads + gpu::warp_size - 1) & -gpu::warp_size) * VanHerkPlan::run_bytes;
  const auto slots_for = [&](int segment) { return even_slots.moved_by((segment & 1) * slots_bytes); };
  Value values[run] = {};
  const auto fetch = [&](int segment, Line cells_line) {
    const int position = plan.is_short ? static_cast<int>(fetch_start) + segment * size : 0;
    const int remaining = static_cast<int>(axis.length) - position;
    if (is_grouped) {
      char* const slot = room + (segment & 1) * slots_bytes + group.offset_of(group.leader()) +
                         group.first_cell() * group.pitch;
      if (!pads || (position >= 0 && remaining >= fetch_cells))
        return group.template fetch_some<Reducer>(slot, cells_line, {-position, min(fetch_cells, remaining)});
      if constexpr (is_sum<Finisher<Reducer>>)
        with_parked(values, [&] { fetch_group_edge<Word>(pass, plan, OnlyTotals, slot, segment); });
      return;
    }
    const bool is_quick = even_slots.fetches_whole && plan.is_short;
    if (is_quick && cells == run && position >= margin && remaining >= run + margin) {
      slots_for(segment).fetch_whole(cells_line);
    } else if (is_quick && ((!pads && margin == 0) || (position >= margin && remaining >= cells + margin))) {
      slots_for(segment).template fetch_some<Reducer>(cells_line, {-position, min(cells, remaining)});
    } else {
      with_parked(values, [&] { fetch_edge(reducer, pass, plan, OnlyTotals, slots_for(segment), segment); });
    }
  };
  const auto store = [&](int segment, Value core) {
    FinalValue<Reducer> finals[run];
    ROWCOL_UNROLL
    for (int j = 0; j < run; ++j) finals[j] = reducer.combine(values[j], core);
    if (!stores_quickly)
      return store_edge(finisher_of(reducer), pass, plan, run, segment, InMemory(finals).values);
    const int first = first_start + segment * size;
    const int remaining = static_cast<int>(axis.outputs) - first;
    RealSum::Scale scale = whole_scale;
    if constexpr (std::is_same_v<Finisher<Reducer>, RealSum>) {
      const auto radius = static_cast<int>(plan.count.shrinking_radius);
      if (radius > 0 && (first < radius || remaining < cells + radius ||
                         cells_across * plan.count.cells != pass.whole_count())) {
        divide_shrunk(pass, plan.count, first, cells_across, finals);
        scale = {};
      }
    }
    store_scaled(finisher_of(reducer), pass.target, scale, to + segment * plan.target_jump, plan.target_step,
                 min(cells, remaining), finals);
  };

  ROWCOL_KEEP_LOOP
  for (int segment = 0; segment < 2 && cells < run; ++segment)
    slots_for(segment).fill(reducer, pass.source, is_grouped);
  ROWCOL_KEEP_LOOP
  for (int segment = -2; segment < segments; ++segment) {
    const Line line{from + segment * plan.source_jump, plan.source_step};
    gpu::wait_for_own_copies<1>();
    if (is_grouped) gpu::sync_warp();
    if (segment >= (OnlyTotals ? 0 : 1)) {
      const bool has_parts = plan.parts > 1 && cells > 0;
      Value core = has_parts && !OnlyTotals ? *parts : reducer.identity();
      Value total = reducer.identity();
      slots_for(segment).read(reducer, pass.source, line, [&](int j, Value value) {
        if (j > 0 && !OnlyTotals) values[j] = reducer.combine(values[j], total);
        total = j == 0 ? value : reducer.combine(total, value);
      });
      if (plan.chunks.value > 1) {
        gpu::sync_block();  // The last segment's totals have been read.
        totals.first[own_total] = OnlyTotals ? total : values[0];
        totals.first[own_total + plan.grid.threads] = total;
        core = reducer.combine(
            core, combine_totals<Reducer>(totals, plan.grid.threads, own_total, plan.chunks.value - 1));
      }
      if (OnlyTotals && has_parts && worker.chunk == 0) *parts = reducer.combine(total, core);
      if (has_parts) parts += plan.parts * lines;
      if (!OnlyTotals && cells > 0) store(segment - 1, core);
    }
    if constexpr (!OnlyTotals) {
      // Assigning them on every path tells the compiler that they need not survive the calls above.
      ROWCOL_UNROLL
      for (Value& value : values) value = {};
      if (segment >= 0 && segment + 1 < segments) {
        slots_for(segment).read(reducer, pass.source, line, [&](int j, Value value) { values[j] = value; });
        ROWCOL_UNROLL
        for (int j = run - 2; j >= 0; --j) values[j] = reducer.combine(values[j], values[j + 1]);
      }
    }
    if (is_grouped) gpu::sync_warp();
    if (segment + 2 < segments && fetch_cells > 0)
      fetch(segment + 2, {line.first + 2 * plan.source_jump, line.step});
    gpu::end_batch_of_copies();
  }
}

constexpr int scan_threads = 128;

/// From each part's total to what lies between it and the same part of the next segment. One thread for each
/// segment of each line.
template <class Reducer, class Value>
__global__ void __launch_bounds__(scan_threads)
    scan_parts(const Value* totals, Value* between, int64_t segments, int64_t parts, int64_t lines) {
  const int64_t index = int64_t{gpu::block_index()} * scan_threads + gpu::thread_index();
  if (index >= segments * lines) return;
  const int64_t segment = parts * lines;
  const int64_t first = index / lines * segment + index % lines;
  Value running = Reducer::identity();
  ROWCOL_UNROLL_BY(8)
  for (int64_t at = first + segment - lines; at >= first; at -= lines) {
    between[at] = running;
    running = Reducer::combine(running, gpu::load_constant(totals + at));
  }
  running = Reducer::identity();
  constexpr int at_once = 8;
  for (int64_t at = first; at < first + segment; at += at_once * lines) {
    Value after[at_once];
    Value next[at_once];
    ROWCOL_UNROLL
    for (int j = 0; j < at_once; ++j) {
      const int64_t own = min(at + j * lines, first + segment - lines);
      after[j] = between[own];
      next[j] = gpu::load_constant(totals + own + segment);
    }
    ROWCOL_UNROLL
    for (int j = 0; j < at_once; ++j) {
      if (at + j * lines < first + segment) between[at + j * lines] = Reducer::combine(after[j], running);
      running = Reducer::combine(running, next[j]);
    }
  }
}

}  // namespace

void run_van_herk(gpu::Queue& queue, const Pass& pass, const VanHerkPlan& plan) {
  visit_gpu_reducer(pass, [&]<class Reducer, class Word>(Reducer reducer, Tag<Word>) {
    using Value = typename Reducer::Value;
    const RealSum::Scale scale(pass, pass.whole_count());
    Value* between = nullptr;
    if (plan.parts > 1) {
      const int64_t lines = plan.outers * plan.inners;
      const int64_t segment_bytes = plan.parts * lines * int64_t{sizeof(Value)};
      auto* const totals = static_cast<Value*>(queue.scratch((plan.segments + 1) * segment_bytes));
      between = static_cast<Value*>(queue.scratch(plan.segments * segment_bytes));
      gpu::launch(queue, slide_van_herk<Reducer, Word, true>, plan.totals_grid, pass, plan, reducer, scale,
                  totals);
      gpu::launch(queue, scan_parts<Reducer, Value>,
                  {ceil_div(plan.segments * lines, scan_threads), scan_threads}, totals, between,
                  plan.segments, plan.parts, lines);
    }
    gpu::launch(queue, slide_van_herk<Reducer, Word, false>, plan.grid, pass, plan, reducer, scale, between);
  });
}

}  // namespace rowcol::window
