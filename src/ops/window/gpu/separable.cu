// A separable filter: windows of up to 17x17 at stride 1, down and then across in one pass.
//
// A block walks down a strip, 16 rows at a step. Each thread owns one column of elements and keeps the 16
// rows before in registers, so the strip is read once. It puts its vertical results into a shared tile; the
// threads then turn to runs of 16 pixels along the tile's rows, and back to their columns to write.
//
// The images of a stack lie side by side, each with its own borders, and the strips are cut from that one
// wide image. So narrow images still fill a block.

#include "ops/window/gpu/outputs.cuh"
#include "ops/window/gpu/plan.hpp"
#include "ops/window/gpu/slots.cuh"

namespace rowcol::window {
namespace {

constexpr int run = SeparablePlan::run;

/// Result j combines `cell(j)` to `cell(j + Size - 1)`, as a suffix of one group of `Size` cells and a prefix
/// of the next.
template <int Size, class Reducer, class Cell, class Take>
__device__ __forceinline__ void slide(const Cell& cell, const Take& take) {
  typename Reducer::Value suffixes[run];
  ROWCOL_UNROLL
  for (int group = 0; group < run; group += Size) {
    const int last = min(group + Size, run) - 1;
    auto suffix = cell(last);
    ROWCOL_UNROLL
    for (int j = last + 1; j < group + Size; ++j) suffix = Reducer::combine(suffix, cell(j));
    ROWCOL_UNROLL
    for (int j = last; j >= group; --j)
      suffixes[j] = suffix = j == last ? suffix : Reducer::combine(cell(j), suffix);
    take(group, suffix);
    auto prefix = suffix;
    ROWCOL_UNROLL
    for (int j = group + 1; j <= last; ++j) {
      prefix = j == group + 1 ? cell(j + Size - 1) : Reducer::combine(prefix, cell(j + Size - 1));
      take(j, Reducer::combine(suffixes[j], prefix));
    }
  }
}

/// A thread's column. Out-of-line code works it out again, to spare the main loop's registers.
struct Column {
  int pixel;
  RunTarget target;
  bool reads;
  bool writes;
  Line line;
  int64_t first_window_end;
  int rows;

  __device__ __forceinline__ Column(const Pass& pass, const SeparablePlan& plan)
      : pixel(plan.channels.quotient(gpu::thread_index())) {
    const auto groups = static_cast<uint32_t>(plan.channel_groups);
    const auto strips = static_cast<uint32_t>(plan.strips);
    const InStack across = locate_in(
        pass.source, int64_t{gpu::block_index() / groups % strips} * plan.outputs + pixel, plan.span);
    target = {int64_t{gpu::block_index() / groups / strips} * plan.band_rows, across.index,
              (int64_t{gpu::block_index() % groups} - pixel) * plan.channels.value + gpu::thread_index(),
              true, across.image};
    const auto lies_within = [&](int64_t extra) {
      return target.channel < pass.source.channels && pixel < plan.outputs + extra &&
             target.column < pass.across.outputs + extra && target.image < pass.source.images;
    };
    const int64_t source = lies_within(pass.across.size - 1)
                               ? pass.across.stretch_at(target.column - pass.across.before).first
                               : -1;
    reads = source >= 0;
    writes = lies_within(0);
    line = {pass.source.from(target.image).at(0, source * pass.source.channels + target.channel),
            pass.source.pitch};
    first_window_end = target.row + pass.down.size - 1 - pass.down.before;
    rows = static_cast<int>(min(plan.band_rows, pass.down.outputs - target.row));
  }
};

/// Fetches the rows that end the windows from `done` on. Before the first, they are the rest of its window.
template <class Reducer, class Word>
ROWCOL_DEVICE_CALL void fetch_edge(Reducer reducer, const Pass& pass, const SeparablePlan& plan,
                                   Slots<Word, run> slots, int done) {
  const Column column(pass, plan);
  const Range range{done < 0 ? run + 1 - static_cast<int>(pass.down.size) : 0, min(run, column.rows - done)};
  slots.fetch_any(reducer, pass.source, pass.down, column.line, column.first_window_end + done, range);
}

/// In a stack of small images most steps touch an edge, so they must not divide each sum.
template <class Reducer, class Value>
__device__ __forceinline__ void store_shrinking(Reducer reducer, const Pass& pass, RunTarget to, int count,
                                                const Value* values, int stride) {
  const AxisCount& down = pass.finish.down;
  const auto radius = static_cast<int>(down.shrinking_radius);
  const auto across = static_cast<int>(pass.finish.across.at(to.column));
  auto row = static_cast<int>(to.row);
  const int end = row + count;
  char* destination = to.in(pass.target);
  ROWCOL_KEEP_LOOP
  while (row < end) {
    const RealSum::Scale scale(pass, down.at(row) * across);
    const int stop =
        row < radius ? row + 1 : max(row + 1, min(end, static_cast<int>(pass.down.outputs) - radius));
    visit_written<Reducer>(pass.target, [&]<class T>(Tag<T>) {
      ROWCOL_KEEP_LOOP
      for (; row < stop; ++row, values += stride, destination += pass.target.pitch) {
        gpu::store_whole(destination,
                         scaled<T>(finisher_of(reducer), scale, static_cast<FinalValue<Reducer>>(*values)));
      }
    });
  }
}

template <class Reducer, class Value>
ROWCOL_DEVICE_CALL void store_edge(Reducer reducer, const Pass& pass, const SeparablePlan& plan, int done,
                                   const Value* values) {
  const Column column(pass, plan);
  const RunTarget to = column.target.moved_by(done);
  const int count = min(run, column.rows - done);
  if (pass.source.images > 1 && has_simple_counts<Reducer>(pass))
    return store_shrinking(reducer, pass, to, count, values, SeparablePlan::pitch);
  store_apart(reducer, pass, to, count, values, SeparablePlan::pitch, to.in(pass.target), pass.target.pitch);
}

template <class Reducer, class Word>
__global__ void __launch_bounds__(SeparablePlan::threads, sizeof(typename Reducer::Value) == 4 ? 3 : 2)
    slide_in_tiles(const __grid_constant__ Pass pass, const __grid_constant__ SeparablePlan plan,
                   Reducer reducer) {
  using Value = typename Reducer::Value;
  const int thread = gpu::thread_index();
  const int channels = plan.channels.value;
  const Column column(pass, plan);
  const int rows = column.rows;

  // In registers, it would push others out.
  RealSum::Scale& scale = reinterpret_cast<RealSum::Scale*>(gpu::shared_memory())[thread];
  scale = scale_along(pass, column.target);
  char* const room = gpu::shared_memory() + SeparablePlan::threads * sizeof(scale);
  const Slots<Word, run> slots(room);
  Value* const tile = reinterpret_cast<Value*>(room + SeparablePlan::threads * slots.bytes_per_thread);
  Value* const own_column = tile + (thread - column.pixel * channels) * plan.plane + column.pixel;
  const int run_in_row = plan.channels.quotient(thread / run);
  const bool has_run = run_in_row * run < plan.outputs;
  Value* const own_run = tile + thread % run * SeparablePlan::pitch +
                         (thread / run - run_in_row * channels) * plan.plane + run_in_row * run;

  const int margin = word_margin(pass.source);
  const Range whole_fetches{clamped(margin - column.first_window_end, 0, rows),
                            clamped(pass.down.length - margin - column.first_window_end, 0, rows) - run + 1};
  const int64_t radius = pass.finish.down.shrinking_radius;
  const Range whole_stores{clamped(radius - column.target.row, 0, rows),
                           can_scale<Finisher<Reducer>>(pass)
                               ? clamped(pass.down.outputs - radius - column.target.row, 0, rows) - run + 1
                               : 0};
  const int64_t pitch = pass.source.pitch;
  const char* from = column.line.first + (column.first_window_end - run) * pitch;
  char* to = column.target.in(pass.target);

  if (!column.reads) slots.fill(reducer, pass.source);
  if (column.reads) fetch_edge(reducer, pass, plan, slots, -run);
  gpu::end_batch_of_copies();
  Value earlier[run] = {};
  const auto fetch = [&](int done) {
    if (!column.reads || done >= rows) return;
    if (whole_fetches.holds(done)) {
      slots.fetch_whole({from, pitch});
    } else {
      fetch_edge(reducer, pass, plan, slots, done);
    }
    gpu::end_batch_of_copies();
  };

  ROWCOL_KEEP_LOOP
  for (int done = -run; done < rows; done += run) {
    Value latest[run];
    gpu::wait_for_own_copies();
    slots.read(reducer, pass.source, {from, pitch}, [&](int j, Value value) { latest[j] = value; });
    if (done >= 0) {
      with_constant<1, SeparablePlan::largest_window>(static_cast<int>(pass.down.size), [&](auto size) {
        constexpr int lead = decltype(size)::value - 1;
        slide<lead + 1, Reducer>([&](int j) { return j < lead ? earlier[run - lead + j] : latest[j - lead]; },
                                 [&](int j, Value value) { own_column[j * SeparablePlan::pitch] = value; });
      });
    }
    ROWCOL_UNROLL
    for (int j = 0; j < run; ++j) earlier[j] = latest[j];
    from += run * pitch;
    fetch(done + run);
    if (done < 0) continue;

    Value values[run];
    if (pass.across.size > 1) {
      gpu::sync_block();
      if (has_run) {
        with_constant<2, SeparablePlan::largest_window>(static_cast<int>(pass.across.size), [&](auto size) {
          slide<decltype(size)::value, Reducer>([&](int j) { return own_run[j]; },
                                                [&](int j, Value value) { values[j] = value; });
        });
      }
      gpu::sync_block();  // The results replace cells that other runs read.
      if (has_run) {
        ROWCOL_UNROLL
        for (int j = 0; j < run; ++j) own_run[j] = values[j];
      }
      gpu::sync_block();
    }
    if (column.writes && whole_stores.holds(done)) {
      ROWCOL_UNROLL
      for (int j = 0; j < run; ++j) values[j] = own_column[j * SeparablePlan::pitch];
      store_scaled(reducer, pass.target, RealSum::Scale(scale), to, pass.target.pitch, run, values);
    } else if (column.writes) {
      store_edge(reducer, pass, plan, done, own_column);
    }
    to += run * pass.target.pitch;
  }
}

}  // namespace

void run_separable(gpu::Queue& queue, const Pass& pass, const SeparablePlan& plan) {
  visit_gpu_reducer(pass, [&]<class Reducer, class Word>(Reducer reducer, Tag<Word>) {
    if constexpr (!std::is_same_v<Reducer, WideSum>)
      gpu::launch(queue, slide_in_tiles<Reducer, Word>, plan.grid, pass, plan, reducer);
  });
}

}  // namespace rowcol::window
