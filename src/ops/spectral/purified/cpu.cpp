// A round on the CPU. A task copies a few pixels of each plane into the cache, and does a whole stage there.

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/spectral/purified/cpu.cpp"
#include <hwy/foreach_target.h>
// foreach_target.h comes first.
#include <hwy/highway.h>

#include <algorithm>
#include <vector>

#include "core/threads.hpp"
#include "ops/spectral/purified/round.hpp"

HWY_BEFORE_NAMESPACE();
namespace rowcol::spectral::purified::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::ScalableTag<double> tag;
constexpr int lanes = HWY_LANES(double);

/// Two vectors, which hide each other's latency. The allocator would not know their alignment.
struct alignas(lanes * sizeof(double)) Number {
  hn::Vec<decltype(tag)> low;
  hn::Vec<decltype(tag)> high;
};
constexpr int number_pixels = 2 * lanes;

HWY_INLINE Number splat(double value) { return {hn::Set(tag, value), hn::Set(tag, value)}; }
HWY_INLINE Number load(const double* from) { return {hn::LoadU(tag, from), hn::LoadU(tag, from + lanes)}; }
HWY_INLINE void store(Number a, double* to) {
  hn::StoreU(a.low, tag, to);
  hn::StoreU(a.high, tag, to + lanes);
}
HWY_INLINE Number operator+(Number a, Number b) { return {hn::Add(a.low, b.low), hn::Add(a.high, b.high)}; }
HWY_INLINE Number operator-(Number a, Number b) { return {hn::Sub(a.low, b.low), hn::Sub(a.high, b.high)}; }
HWY_INLINE Number operator*(Number a, Number b) { return {hn::Mul(a.low, b.low), hn::Mul(a.high, b.high)}; }
HWY_INLINE Number operator/(Number a, Number b) { return {hn::Div(a.low, b.low), hn::Div(a.high, b.high)}; }
HWY_INLINE Number mul_add(Number a, Number b, Number c) {
  return {hn::MulAdd(a.low, b.low, c.low), hn::MulAdd(a.high, b.high, c.high)};
}
HWY_INLINE Number neg_mul_add(Number a, Number b, Number c) {
  return {hn::NegMulAdd(a.low, b.low, c.low), hn::NegMulAdd(a.high, b.high, c.high)};
}
HWY_INLINE Number larger(Number a, Number b) { return {hn::Max(a.low, b.low), hn::Max(a.high, b.high)}; }
HWY_INLINE Number root(Number a) { return {hn::Sqrt(a.low), hn::Sqrt(a.high)}; }
HWY_INLINE Number reciprocal(Number a) { return splat(1) / a; }
HWY_INLINE Number is_below(Number a, Number b) {
  return {hn::IfThenElseZero(hn::Lt(a.low, b.low), hn::Set(tag, 1)),
          hn::IfThenElseZero(hn::Lt(a.high, b.high), hn::Set(tag, 1))};
}
HWY_INLINE bool any_positive(Number a) {
  return !hn::AllFalse(tag, hn::Gt(hn::Max(a.low, a.high), hn::Zero(tag)));
}
HWY_INLINE double total_of(Number a) { return hn::GetLane(hn::SumOfLanes(tag, hn::Add(a.low, a.high))); }

#include "ops/spectral/purified/pixel-inl.hpp"

/// Not a power of two, so that its planes lie in different sets of the cache.
constexpr int chunk_pixels = 144;
constexpr int weight_group = 4;

class Chunk {
 public:
  explicit Chunk(const Round& whole)
      : whole_(whole),
        own_(whole),
        coordinates_(whole.z.axes * chunk_pixels),
        brightness_(chunk_pixels),
        shares_(whole.count * chunk_pixels),
        rests_(whole.features() * chunk_pixels),
        weights_(round_up(whole.weights(), weight_group) * chunk_pixels),
        ones_(chunk_pixels, 1),
        words_(Round::solver_words(whole.count)) {
    own_.z = {coordinates_.data(), brightness_.data(), chunk_pixels, whole.z.axes};
    own_.shares = shares_.data();
    own_.rests = rests_.data();
  }

  void add(int64_t first, int pixels, double* sums) {
    fetch(whole_.z.planes + first, whole_.z.axes, pixels, 0, coordinates_);
    fetch(whole_.z.brightness + first, 1, pixels, 0, brightness_);
    fetch(whole_.shares + first, whole_.count, pixels, no_share, shares_);
    if (own_.stage != Stage::means) {
      for (int index = 0; index < chunk_pixels; index += number_pixels)
        fit_pixel<0, 1>(own_, own_.gram, index, words_.data());
    }
    for (int j = 0; j < own_.count && own_.stage == Stage::spreads; ++j)
      std::copy_n(own_.shares + j * chunk_pixels, pixels, whole_.shares + j * whole_.z.pixels + first);
    for (int j = 0; j < own_.weights(); ++j) {
      for (int index = 0; index < chunk_pixels; index += number_pixels)
        store(weight_of(own_, j, index), &weights_[j * chunk_pixels + index]);
    }
    for (int column = 0; column < own_.columns(); ++column) add_column(column, sums + column);
  }

 private:
  /// The processor's own prefetcher does not follow so many streams.
  void fetch(const double* from, int planes, int pixels, double filler, std::vector<double>& to) const {
    for (int plane = 0; plane < planes; ++plane, from += whole_.z.pixels) {
      double* const row = to.data() + plane * chunk_pixels;
      std::fill(std::copy_n(from, pixels, row), row + chunk_pixels, filler);
      for (int index = 0; index < pixels; index += 8) __builtin_prefetch(from + pixels + index, 0, 2);
    }
  }

  const double* feature(int number) const {
    return number == own_.features() ? ones_.data() : own_.feature_planes() + number * chunk_pixels;
  }

  void add_column(int column, double* sums) const {
    const Round::Factors factors = own_.factors_of(column);
    const double* const first = feature(factors.first);
    const double* const second = feature(factors.second);
    for (int group = 0; group < own_.weights(); group += weight_group) {
      const double* const weights = &weights_[group * chunk_pixels];
      Number totals[weight_group];
      for (Number& total : totals) total = splat(0);
      for (int index = 0; index < chunk_pixels; index += number_pixels) {
        const Number product = load(first + index) * load(second + index);
        for (int j = 0; j < weight_group; ++j)
          totals[j] = mul_add(load(weights + j * chunk_pixels + index), product, totals[j]);
      }
      for (int j = 0; j < weight_group; ++j) {
        if (group + j < own_.weights()) sums[(group + j) * own_.columns()] += total_of(totals[j]);
      }
    }
  }

  const Round& whole_;
  Round own_;
  std::vector<double> coordinates_;
  std::vector<double> brightness_;
  std::vector<double> shares_;
  std::vector<double> rests_;
  std::vector<double> weights_;
  std::vector<double> ones_;
  std::vector<Number> words_;
};

void run_any_round(const Round& round, double* sums) {
  constexpr int64_t most_tasks = 128;
  const int64_t task = round_up(ceil_div(round.z.pixels, most_tasks), int64_t{4} * chunk_pixels);
  const int64_t size = int64_t{round.weights()} * round.columns();
  std::vector<double> partial(ceil_div(round.z.pixels, task) * size);
  parallel_ranges(round.z.pixels, task, [&](int64_t first, int64_t last) HWY_ATTR {
    Chunk chunk(round);
    for (int64_t next = first; next < last; next += chunk_pixels) {
      poll_interrupt();
      chunk.add(next, static_cast<int>(min<int64_t>(chunk_pixels, last - next)),
                &partial[first / task * size]);
    }
  });
  for (int64_t i = size; i < std::ssize(partial); ++i) partial[i % size] += partial[i];
  std::copy_n(partial.begin(), size, sums);
}

}  // namespace
}  // namespace rowcol::spectral::purified::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rowcol::spectral::purified {

HWY_EXPORT(run_any_round);

void run_round_on_cpu(const Round& round, double* sums) { HWY_DYNAMIC_DISPATCH(run_any_round)(round, sums); }

}  // namespace rowcol::spectral::purified
#endif
