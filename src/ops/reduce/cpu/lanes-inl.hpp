// The reducers in SIMD form: each lane of a vector works down one column. Highway compiles this file once for
// each instruction set.
//
//   width                             the elements that one step reads; 0 if there is no SIMD form
//   most_rows                         the steps that one State can take
//   start(row), add(state, row, i)    for row 0 and for row i
//   extract(state, locals)            one Local for each lane

#if defined(ROWCOL_CPU_LANES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef ROWCOL_CPU_LANES_INL
#undef ROWCOL_CPU_LANES_INL
#else
#define ROWCOL_CPU_LANES_INL
#endif

#include <hwy/highway.h>

#include "core/arithmetic/error_free-inl.hpp"
#include "ops/reduce/reducers.hpp"

HWY_BEFORE_NAMESPACE();
namespace rowcol::HWY_NAMESPACE {

template <class Reducer>
struct Lanes {
  static constexpr int width = 0;
};

#if HWY_TARGET != HWY_SCALAR

template <class T>
inline constexpr int lanes_of = HWY_LANES(T);

/// The lanes of those elements of type `T` that hold no NaN in any part.
template <class T, class Tag>
HWY_INLINE auto lanes_with_numbers([[maybe_unused]] Tag tag, hn::Vec<Tag> parts) {
  if constexpr (is_complex_v<T>) {
    const auto others = hn::Reverse2(tag, parts);
    return hn::And(hn::Eq(parts, parts), hn::Eq(others, others));
  } else {
    return hn::Eq(parts, parts);
  }
}

template <class T, bool Exact>
struct Lanes<FloatSum<T, Exact>> {
  using Reducer = FloatSum<T, Exact>;
  using Real = RealOf<T>;
  using Tag = hn::ScalableTag<double>;
  static constexpr int levels = TotalFor<Real, Exact>::levels;
  static constexpr int doubles = lanes_of<double>;
  static constexpr int width = 2 * doubles / Reducer::parts;
  static constexpr int64_t most_rows = longest_local_run;

  /// Two vectors wide, so that a step of float32 is a whole one.
  struct State {
    hn::Vec<Tag> level[2][levels];
  };

  explicit Lanes(const Reducer& /*reducer*/) {}

  HWY_INLINE State start(const T* row) const {
    State state;
    for (int half = 0; half < 2; ++half) {
      for (auto& level : state.level[half]) level = hn::Zero(Tag());
      state.level[half][0] = hn::Add(hn::Zero(Tag()), load(row, half));
    }
    return state;
  }

  HWY_INLINE void add(State& state, const T* row, int /*number*/) const {
    for (int half = 0; half < 2; ++half) {
      auto term = load(row, half);
      for (int i = 0; i + 1 < levels; ++i) term = add_lanes_exactly(state.level[half][i], term);
      state.level[half][levels - 1] = hn::Add(state.level[half][levels - 1], Exact ? hn::Abs(term) : term);
    }
  }

  HWY_INLINE void extract(const State& state, typename Reducer::Local* locals) const {
    for (int level = 0; level < levels; ++level) {
      double values[2 * doubles];
      for (int half = 0; half < 2; ++half)
        hn::StoreU(state.level[half][level], Tag(), values + half * doubles);
      for (int i = 0; i < 2 * doubles; ++i)
        locals[i / Reducer::parts].part[i % Reducer::parts].level[level] = values[i];
    }
  }

 private:
  static HWY_INLINE hn::Vec<Tag> load(const T* row, int half) {
    const auto loaded =
        hn::LoadU(hn::Rebind<Real, Tag>(), reinterpret_cast<const Real*>(row) + half * doubles);
    if constexpr (sizeof(Real) == 8) {
      return loaded;
    } else {
      return hn::PromoteTo(Tag(), loaded);
    }
  }
};

/// A lane is twice or four times the element's size; 64-bit elements are summed as their two halves.
template <class Word>
struct Lanes<IntegerSum<Word>> {
  using Reducer = IntegerSum<Word>;
  using Wide = std::conditional_t<sizeof(Word) <= 2, uint32_t, uint64_t>;
  using Tag = hn::ScalableTag<Wide>;
  static constexpr int width = lanes_of<Wide>;
  static constexpr int64_t most_rows = 1 << 16;

  struct State {
    hn::Vec<Tag> low;
    hn::Vec<Tag> high;
  };

  explicit Lanes(const Reducer& reducer) : sign_bit_(hn::Set(Tag(), reducer.sign_bit)) {}

  HWY_INLINE State start(const Word* row) const {
    State state{hn::Zero(Tag()), hn::Zero(Tag())};
    add(state, row, 0);
    return state;
  }

  HWY_INLINE void add(State& state, const Word* row, int /*number*/) const {
    const auto loaded = hn::LoadU(hn::Rebind<Word, Tag>(), row);
    if constexpr (sizeof(Word) == 8) {
      const auto term = hn::Xor(loaded, sign_bit_);
      state.low = hn::Add(state.low, hn::And(term, hn::Set(Tag(), 0xffffffff)));
      state.high = hn::Add(state.high, hn::ShiftRight<32>(term));
    } else {
      state.low = hn::Add(state.low, hn::Xor(hn::PromoteTo(Tag(), loaded), sign_bit_));
    }
  }

  HWY_INLINE void extract(const State& state, typename Reducer::Local* locals) const {
    Wide low[width];
    Wide high[width];
    hn::StoreU(state.low, Tag(), low);
    hn::StoreU(state.high, Tag(), high);
    for (int i = 0; i < width; ++i) locals[i] = low[i] + (typename Reducer::Local{high[i]} << 32);
  }

 private:
  hn::Vec<Tag> sign_bit_;
};

template <class T>
requires(!is_complex_v<T>) struct Lanes<Extremum<T>> {
  using Reducer = Extremum<T>;
  using Number = hwy::MakeUnsigned<T>;
  /// Integers compare as signed, which every instruction set offers.
  using Key = std::conditional_t<std::is_integral_v<T>, hwy::MakeSigned<T>, T>;
  using Tag = hn::ScalableTag<Key>;
  using NumberTag = hn::RebindToUnsigned<Tag>;
  static constexpr int width = lanes_of<T>;
  static constexpr int64_t most_rows = sizeof(T) < 4 ? int64_t{1} << (8 * sizeof(T) % 32) : longest_local_run;

  struct State {
    hn::Vec<Tag> key;
    hn::Vec<NumberTag> row;
  };

  explicit Lanes(const Reducer& reducer) {
    const Ranking<T>& ranking = reducer.ranking;
    if constexpr (std::is_integral_v<T>) {
      mask_ = hn::BitCast(Tag(), hn::Set(NumberTag(), ranking.negatives));
      flip_ = hn::Xor(hn::BitCast(Tag(), hn::Set(NumberTag(), ranking.flip)),
                      hn::Set(Tag(), hwy::LimitsMin<Key>()));
    } else {
      mask_ = hn::BitCast(Tag(), hn::Set(NumberTag(), ~ranking.drop));
      flip_ = hn::BitCast(Tag(), hn::Set(NumberTag(), ranking.flip));
    }
  }

  HWY_INLINE State start(const T* row) const { return {keys(row), hn::Zero(NumberTag())}; }

  HWY_INLINE void add(State& state, const T* row, int number) const {
    const auto key = keys(row);
    const auto wins = [&]() HWY_ATTR {
      if constexpr (std::is_integral_v<T>) {
        return hn::Gt(key, state.key);
      } else {
        return hn::AndNot(hn::Le(key, state.key), hn::Eq(state.key, state.key));
      }
    }();
    state.key = hn::IfThenElse(wins, key, state.key);
    state.row = hn::IfThenElse(hn::RebindMask(NumberTag(), wins),
                               hn::Set(NumberTag(), static_cast<Number>(number)), state.row);
  }

  HWY_INLINE void extract(const State& state, typename Reducer::Local* locals) const {
    Number rows[width];
    Key keys[width];
    hn::StoreU(state.row, NumberTag(), rows);
    hn::StoreU(state.key, Tag(), keys);
    for (int i = 0; i < width; ++i) {
      if constexpr (std::is_integral_v<T>) keys[i] ^= hwy::LimitsMin<Key>();
      locals[i] = {static_cast<T>(keys[i]), static_cast<int>(rows[i])};
    }
  }

 private:
  HWY_INLINE hn::Vec<Tag> keys(const T* row) const {
    const auto value = hn::LoadU(Tag(), reinterpret_cast<const Key*>(row));
    if constexpr (std::is_integral_v<T>) {
      const auto negate = hn::Lt(hn::And(value, mask_), hn::Zero(Tag()));
      return hn::Xor(hn::IfThenElse(negate, hn::Sub(hn::Zero(Tag()), value), value), flip_);
    } else {
      return hn::Xor(hn::And(value, mask_), flip_);
    }
  }

  hn::Vec<Tag> mask_;
  hn::Vec<Tag> flip_;
};

#endif

}  // namespace rowcol::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
