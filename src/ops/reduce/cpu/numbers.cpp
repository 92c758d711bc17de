// Sums, means and extremes that skip NaN, in the SIMD form that lanes-inl.hpp describes.

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/reduce/cpu/numbers.cpp"
#include <hwy/foreach_target.h>
// foreach_target.h comes first.
#include <hwy/cache_control.h>
#include <hwy/highway.h>

#include "ops/reduce/cpu/tasks-inl.hpp"
#include "ops/reduce/numbers.hpp"

HWY_BEFORE_NAMESPACE();
namespace rowcol::HWY_NAMESPACE {

#if HWY_TARGET != HWY_SCALAR

template <class T>
struct Lanes<SumOfNumbers<T>> {
  using Reducer = SumOfNumbers<T>;
  using Plain = Lanes<typename Reducer::Plain>;
  using Real = RealOf<T>;
  using Tag = hn::ScalableTag<Real>;
  using CountTag = hn::RebindToSigned<Tag>;
  static constexpr int parts = Reducer::Plain::parts;
  static constexpr int width = Plain::width;
  static constexpr int vectors = width * parts / lanes_of<Real>;
  static constexpr int64_t most_rows = longest_local_run;

  struct State {
    typename Plain::State total;
    hn::Vec<CountTag> count[vectors];
  };

  explicit Lanes(const Reducer& /*reducer*/) : plain_({}) {}

  HWY_INLINE State start(const T* row) const {
    State state;
    for (auto& count : state.count) count = hn::Zero(CountTag());
    HWY_ALIGN T terms[width];
    read(state, row, terms);
    state.total = plain_.start(terms);
    return state;
  }

  HWY_INLINE void add(State& state, const T* row, int number) const {
    HWY_ALIGN T terms[width];
    read(state, row, terms);
    plain_.add(state.total, terms, number);
  }

  HWY_INLINE void extract(const State& state, typename Reducer::Local* locals) const {
    typename Reducer::Plain::Local totals[width];
    hwy::MakeSigned<Real> counts[width * parts];
    plain_.extract(state.total, totals);
    for (int v = 0; v < vectors; ++v) hn::StoreU(state.count[v], CountTag(), counts + v * lanes_of<Real>);
    for (int i = 0; i < width; ++i) locals[i] = {totals[i], counts[i * parts]};
  }

 private:
  /// Counts the row's numbers, and copies it with zeros for the rest.
  static HWY_INLINE void read(State& state, const T* row, T* terms) {
    for (int v = 0; v < vectors; ++v) {
      const auto value = hn::LoadU(Tag(), reinterpret_cast<const Real*>(row) + v * lanes_of<Real>);
      const auto is_number = lanes_with_numbers<T>(Tag(), value);
      hn::Store(hn::IfThenElseZero(is_number, value), Tag(),
                reinterpret_cast<Real*>(terms) + v * lanes_of<Real>);
      state.count[v] = hn::Sub(state.count[v], hn::BitCast(CountTag(), hn::VecFromMask(Tag(), is_number)));
    }
  }

  Plain plain_;
};

/// The keys are compared as signed integers, which every instruction set offers.
template <class Real>
requires(!is_complex_v<NanLast<Real>>) struct Lanes<Extremum<NanLast<Real>>> {
  using T = NanLast<Real>;
  using Key = hwy::MakeSigned<Real>;
  using Tag = hn::ScalableTag<Key>;
  static constexpr int width = lanes_of<Key>;
  static constexpr int64_t most_rows = longest_local_run;

  struct State {
    hn::Vec<Tag> key;
    hn::Vec<Tag> row;
  };

  explicit Lanes(const Extremum<T>& reducer)
      : drop_(hn::Set(Tag(), static_cast<Key>(reducer.ranking.plain.drop))),
        flip_(hn::Set(Tag(), static_cast<Key>(reducer.ranking.plain.flip))) {}

  HWY_INLINE State start(const T* row) const { return {keys(row), hn::Zero(Tag())}; }

  HWY_INLINE void add(State& state, const T* row, int number) const {
    const auto key = keys(row);
    const auto wins = hn::Gt(key, state.key);
    state = {hn::IfThenElse(wins, key, state.key), hn::IfThenElse(wins, hn::Set(Tag(), number), state.row)};
  }

  HWY_INLINE void extract(const State& state, typename Extremum<T>::Local* locals) const {
    Key rows[width];
    Key keys[width];
    hn::StoreU(state.row, Tag(), rows);
    hn::StoreU(state.key, Tag(), keys);
    for (int i = 0; i < width; ++i)
      locals[i] = {static_cast<BitsOf<Real>>(keys[i]) ^ Ranking<T>::sign, static_cast<int>(rows[i])};
  }

 private:
  HWY_INLINE hn::Vec<Tag> keys(const T* row) const {
    const auto sign = hn::Set(Tag(), hwy::LimitsMin<Key>());
    const auto bits = hn::LoadU(Tag(), reinterpret_cast<const Key*>(row));
    const auto size = hn::AndNot(sign, bits);
    const auto negative = hn::BroadcastSignBit(hn::Xor(hn::AndNot(drop_, bits), flip_));
    return hn::IfThenElse(hn::Gt(size, hn::Set(Tag(), Ranking<T>::infinity)), sign,
                          hn::Sub(hn::Xor(size, negative), negative));
  }

  hn::Vec<Tag> drop_;
  hn::Vec<Tag> flip_;
};

#endif

void numbers_in_tiles(const ReduceProblem& problem) {
  visit_numbers(problem, [&](const auto& reducer) { reduce_with(problem, reducer); });
}

}  // namespace rowcol::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rowcol {

HWY_EXPORT(numbers_in_tiles);

void reduce_numbers_on_cpu(const ReduceProblem& problem) { HWY_DYNAMIC_DISPATCH(numbers_in_tiles)(problem); }

}  // namespace rowcol
#endif
