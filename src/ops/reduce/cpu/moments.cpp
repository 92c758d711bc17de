// Variances, standard deviations and norms, in the SIMD form that lanes-inl.hpp describes.

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/reduce/cpu/moments.cpp"
#include <hwy/foreach_target.h>
// foreach_target.h comes first.
#include <hwy/cache_control.h>
#include <hwy/highway.h>

#if !HWY_COMPILER_CLANG  // GCC 12 does not see that `extract` sets every lane.
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#endif

#include "ops/reduce/cpu/tasks-inl.hpp"
#include "ops/reduce/moments.hpp"

HWY_BEFORE_NAMESPACE();
namespace rowcol::HWY_NAMESPACE {

/// A tile's states fit the first cache, and the rounding errors of a share's sums stay few.
inline constexpr TileLimits moment_limits{.columns = 512, .terms = 1 << 15};

#if HWY_TARGET != HWY_SCALAR

/// Each lane has the `Deviations` of a real number, or of one part of a complex one.
template <class T>
requires(!std::is_same_v<T, uint64_t>) struct Lanes<Moments<T>> {
  using Reducer = Moments<T>;
  using Tag = hn::ScalableTag<double>;
  using Vector = hn::Vec<Tag>;
  static constexpr int doubles = lanes_of<double>;
  static constexpr int width = doubles / Reducer::parts;
  static constexpr int64_t most_rows = 1024;

  struct State {
    Vector pivot;
    Vector sum;
    Vector squares;
    Vector count;
    Vector scale;

    // GCC would copy so large a struct through memory, in pieces that stall the loads which follow.
    HWY_INLINE State() {}
    HWY_INLINE State(const State& other) { *this = other; }
    HWY_INLINE State& operator=(const State& other) {
      pivot = other.pivot;
      sum = other.sum;
      squares = other.squares;
      count = other.count;
      if constexpr (Reducer::is_scaled) scale = other.scale;
      return *this;
    }
  };

  explicit Lanes(const Reducer& reducer)
      : is_centred_(reducer.statistic.is_centred()),
        skips_nan_(!std::is_integral_v<T> && reducer.statistic.skip_nan),
        is_signed_(reducer.is_signed) {}

  HWY_INLINE State start(const T* row) const {
    State state;
    state.pivot = state.sum = state.squares = state.count = hn::Zero(Tag());
    state.scale = hn::Set(Tag(), power_of_two<double>(scale_step));
    add(state, row, 0);
    return state;
  }

  HWY_INLINE void add(State& state, const T* row, int number) const {
    Vector term = load(row);
    Vector counted = hn::Set(Tag(), 1);
    if (skips_nan_) {
      const auto is_number = lanes_with_numbers<T>(Tag(), term);
      term = scaled(state, hn::IfThenElseZero(is_number, term));
      if (is_centred_) {
        state.pivot = hn::IfThenElse(hn::Eq(state.count, hn::Zero(Tag())), term, state.pivot);
        counted = hn::IfThenElseZero(is_number, counted);
        term = hn::IfThenElseZero(is_number, hn::Sub(term, state.pivot));
      }
    } else {
      term = scaled(state, term);
      if (number == 0 && is_centred_) state.pivot = term;
      term = hn::Sub(term, state.pivot);
    }
    state.count = hn::Add(state.count, counted);
    state.sum = hn::Add(state.sum, term);
    state.squares = hn::MulAdd(term, term, state.squares);
    // `most_rows` are too few to cancel the bits that float64 has over float32.
    if constexpr (sizeof(typename Reducer::Result) == 8) {
      if (HWY_UNLIKELY((number == 7 || (number & 63) == 63) && is_centred_)) follow_mean(state);
    }
  }

  HWY_INLINE void extract(const State& state, typename Reducer::Local* locals) const {
    double values[5][doubles];
    for (int i = 0; const Vector& each : {state.pivot, state.sum, state.squares, state.count,
                                          Reducer::is_scaled ? state.scale : hn::Set(Tag(), 1)})
      hn::StoreU(each, Tag(), values[i++]);
    const auto& [pivot, sum, squares, count, scale] = values;
    for (int i = 0; i < doubles; ++i) {
      const int exponent = scale[i] == 1 ? 0 : scale[i] > 1 ? scale_step : -scale_step;
      locals[i / Reducer::parts].part[i % Reducer::parts] = {pivot[i], is_centred_ ? sum[i] : 0, squares[i],
                                                             is_centred_ ? static_cast<int>(count[i]) : 0,
                                                             exponent};
    }
  }

 private:
  HWY_INLINE Vector load(const T* row) const {
    if constexpr (std::is_integral_v<T>) {
      // Only signed integers convert, so an unsigned one goes by way of that which is 2^31 less.
      const hn::Rebind<int32_t, Tag> words;
      const auto bits = hn::LoadU(words, reinterpret_cast<const int32_t*>(row));
      return hn::Add(hn::PromoteTo(Tag(), hn::Xor(bits, hn::Set(words, is_signed_ ? 0 : INT32_MIN))),
                     hn::Set(Tag(), is_signed_ ? 0 : 0x1p31));
    } else if constexpr (Reducer::is_scaled) {
      return hn::LoadU(Tag(), reinterpret_cast<const double*>(row));
    } else {
      return hn::PromoteTo(Tag(), hn::LoadU(hn::Rebind<float, Tag>(), reinterpret_cast<const float*>(row)));
    }
  }

  static HWY_INLINE Vector scaled([[maybe_unused]] State& state, Vector term) {
    if constexpr (Reducer::is_scaled) {
      const Vector limit = hn::Set(Tag(), largest_scaled);
      const auto is_over = hn::Ge(hn::Abs(hn::Mul(term, state.scale)), limit);
      if (HWY_UNLIKELY(!hn::AllFalse(Tag(), is_over))) {
        const Vector one = hn::Set(Tag(), 1);
        const Vector small = hn::Set(Tag(), power_of_two<double>(-scale_step));
        const auto is_huge = hn::Ge(hn::Abs(term), limit);
        lower_scale(state, hn::IfThenElse(hn::And(is_over, hn::Gt(state.scale, one)), small, one));
        lower_scale(state, hn::IfThenElse(hn::And(is_huge, hn::Eq(state.scale, one)), small, one));
      }
      return hn::Mul(term, state.scale);
    } else {
      return term;
    }
  }

  static HWY_INLINE void lower_scale(State& state, Vector factor) {
    state.pivot = hn::Mul(state.pivot, factor);
    state.sum = hn::Mul(state.sum, factor);
    state.squares = hn::Mul(hn::Mul(state.squares, factor), factor);
    state.scale = hn::Mul(state.scale, factor);
  }

  static HWY_INLINE void follow_mean(State& state) {
    const Vector mean = hn::Add(state.pivot, hn::Div(state.sum, hn::Max(state.count, hn::Set(Tag(), 1))));
    const Vector shift = hn::Sub(state.pivot, mean);
    const Vector moved = hn::MulAdd(state.count, shift, state.sum);
    state.squares = hn::MulAdd(shift, hn::Add(state.sum, moved), state.squares);
    state.sum = moved;
    state.pivot = mean;
  }

  bool is_centred_;
  bool skips_nan_;
  bool is_signed_;
};

/// The square of a 16-bit integer is summed as its two halves.
template <class Word>
struct Lanes<IntegerMoments<Word>> {
  using Reducer = IntegerMoments<Word>;
  using Tag = hn::ScalableTag<uint32_t>;
  static constexpr int width = lanes_of<uint32_t>;
  static constexpr int64_t most_rows = 1 << 16;

  struct State {
    hn::Vec<Tag> sum;
    hn::Vec<Tag> low;
    hn::Vec<Tag> high;
  };

  explicit Lanes(const Reducer& reducer) : sign_bit_(hn::Set(Tag(), reducer.sign_bit)) {}

  HWY_INLINE State start(const Word* row) const {
    State state{hn::Zero(Tag()), hn::Zero(Tag()), hn::Zero(Tag())};
    add(state, row, 0);
    return state;
  }

  HWY_INLINE void add(State& state, const Word* row, int /*number*/) const {
    const auto term = hn::Xor(hn::PromoteTo(Tag(), hn::LoadU(hn::Rebind<Word, Tag>(), row)), sign_bit_);
    auto square = hn::Mul(term, term);
    if constexpr (sizeof(Word) == 2) {
      state.high = hn::Add(state.high, hn::ShiftRight<16>(square));
      square = hn::And(square, hn::Set(Tag(), 0xffff));
    }
    state.sum = hn::Add(state.sum, term);
    state.low = hn::Add(state.low, square);
  }

  HWY_INLINE void extract(const State& state, typename Reducer::Local* locals) const {
    uint32_t sum[width];
    uint32_t low[width];
    uint32_t high[width];
    hn::StoreU(state.sum, Tag(), sum);
    hn::StoreU(state.low, Tag(), low);
    hn::StoreU(state.high, Tag(), high);
    for (int i = 0; i < width; ++i) locals[i] = {sum[i], low[i] + (uint64_t{high[i]} << 16)};
  }

 private:
  hn::Vec<Tag> sign_bit_;
};

#endif

void moments_in_tiles(const ReduceProblem& problem) {
  visit_moments(problem, [&](const auto& reducer) { reduce_with(problem, reducer, moment_limits); });
}

}  // namespace rowcol::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rowcol {

HWY_EXPORT(moments_in_tiles);

void moments_on_cpu(const ReduceProblem& problem) { HWY_DYNAMIC_DISPATCH(moments_in_tiles)(problem); }

}  // namespace rowcol
#endif
