// A task walks down its strip. For each output row it makes the vertical results, then slides along them.

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/window/cpu/pass.cpp"
#include <hwy/foreach_target.h>
// foreach_target.h comes first.
#include <hwy/highway.h>

#include <memory>

#include "ops/window/cpu/plan.hpp"
#include "ops/window/cpu/rows-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace rowcol::window::HWY_NAMESPACE {
namespace {

template <class Reducer>
class Strip {
  using Value = typename Reducer::Value;

 public:
  Strip(Reducer reducer, const Pass& pass, const StripPlan& plan, int64_t first)
      : reducer_(reducer),
        pass_(pass),
        first_(first),
        outputs_(min(plan.strip_outputs, pass.across.outputs - first)),
        starts_((outputs_ - 1) * pass.across.stride + 1),
        pixels_(starts_ + pass.across.size - 1),
        width_(pixels_ * pass.source.channels),
        // The padding keeps rows out of each other's cache sets.
        pitch_(width_ < 64 ? width_ : round_up(width_, 16) + 16),
        memory_(std::make_unique_for_overwrite<Value[]>(
            static_cast<std::size_t>(pitch_ * (plan.keeps_rows ? 3 + pass.down.size : 2)))) {}

  /// Reads each window's rows anew.
  void walk_directly(int64_t top, int64_t bottom) {
    for (int64_t row = top; row < bottom; ++row) {
      const int64_t position = row * pass_.down.stride - pass_.down.before;
      read_into(position, cells());
      for (int64_t i = 1; i < pass_.down.size; ++i) {
        read(position + i,
             [to = cells()](int64_t at, Value value) HWY_ATTR { to[at] = Reducer::combine(to[at], value); });
      }
      finish_row(row);
    }
  }

  /// Keeps the suffixes of one segment of rows. Each is replaced by the next segment's row once it has been
  /// used.
  void walk_van_herk(int64_t top, int64_t bottom) {
    const AxisWindow& down = pass_.down;
    int64_t position = top * down.stride - down.before;
    for (int64_t phase = 0; phase < down.size; ++phase) read_into(position++, kept(phase));
    for (int64_t row = top, phase = 0, skipped = 0;; phase = phase + 1 == down.size ? 0 : phase + 1) {
      if (phase == 0) {
        for (int64_t i = down.size - 1; i > 0; --i)
          combine_taps<Reducer, 1, true>(kept(i), 0, width_, kept(i - 1));
        std::fill_n(prefix(), width_, Reducer::identity());
      }
      if (skipped-- == 0) {
        combine_taps<Reducer, 2, false>(kept(phase), prefix() - kept(phase), width_, cells());
        finish_row(row);
        if (++row == bottom) return;
        skipped = down.stride - 1;
      }
      read(position++, [to = kept(phase), sum = prefix()](int64_t at, Value value) HWY_ATTR {
        to[at] = value;
        sum[at] = Reducer::combine(sum[at], value);
      });
    }
  }

 private:
  Value* cells() const { return memory_.get(); }
  Value* results() const { return cells() + pitch_; }
  Value* prefix() const { return results() + pitch_; }
  Value* kept(int64_t phase) const { return prefix() + (1 + phase) * pitch_; }

  template <class Put>
  void read(int64_t position, const Put& put) const {
    if (position % 1024 == 0) poll_interrupt();  // A task is several windows long, however large they are.
    read_row(reducer_, pass_, position, first_ * pass_.across.stride - pass_.across.before, pixels_, put);
  }

  void read_into(int64_t position, Value* to) const {
    read(position, [to](int64_t at, Value value) HWY_ATTR { to[at] = value; });
  }

  void finish_row(int64_t row) const {
    const AxisWindow& across = pass_.across;
    const int64_t channels = pass_.source.channels;
    Value* const values = across.size == 1 ? cells() : results();
    // Digits take more sweeps as the window grows, but use whole vectors.
    constexpr int64_t widest_by_digits = 255;
    if (across.size > widest_by_digits) {
      slide_van_herk<Reducer>(cells(), across.size, channels, starts_, values);
    } else if (across.size > 1) {
      slide_by_digits<Reducer>(cells(), across.size, channels, starts_, values);
    }
    for (int64_t channel = 0; across.stride > 1 && channel < channels; ++channel) {
      const int64_t step = across.stride * channels;
      for (int64_t i = 1; i < outputs_; ++i) values[i * channels + channel] = values[i * step + channel];
    }
    write_row(reducer_, pass_, row, first_, outputs_, values);
  }

  Reducer reducer_;
  const Pass& pass_;
  int64_t first_;
  int64_t outputs_;
  int64_t starts_;
  int64_t pixels_;
  int64_t width_;
  int64_t pitch_;
  std::unique_ptr<Value[]> memory_;
};

void run_strips(const Pass& pass) {
  const StripPlan plan = plan_strips(pass);
  const int64_t strips = ceil_div(pass.across.outputs, plan.strip_outputs);
  const int64_t parts = strips * ceil_div(pass.down.outputs, plan.band_outputs);
  visit_reducer(pass, [&](auto reducer) HWY_ATTR {
    parallel_for(parts * ceil_div(pass.source.images, plan.images), [&](int64_t task) HWY_ATTR {
      const int64_t first_image = task / parts * plan.images;
      const int64_t top = task % parts / strips * plan.band_outputs;
      const int64_t bottom = min(top + plan.band_outputs, pass.down.outputs);
      Pass single = pass;
      Strip strip(reducer, single, plan, task % strips * plan.strip_outputs);
      for (int64_t image = first_image; image < min(first_image + plan.images, pass.source.images); ++image) {
        single.source = pass.source.from(image);
        single.target = pass.target.from(image);
        single.finish.surplus.ends = pass.finish.surplus.ends.from(image);
        plan.keeps_rows ? strip.walk_van_herk(top, bottom) : strip.walk_directly(top, bottom);
      }
    });
  });
}

}  // namespace
}  // namespace rowcol::window::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rowcol::window {

HWY_EXPORT(run_strips);

void run_on_cpu(const Pass& pass) { HWY_DYNAMIC_DISPATCH(run_strips)(pass); }

}  // namespace rowcol::window
#endif
