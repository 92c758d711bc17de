#pragma once

// Variances, standard deviations and norms; reducers.hpp describes the members.

#include "ops/reduce/deviations.hpp"
#include "ops/reduce/reducers.hpp"

namespace rowcol {

/// What a result follows from, for a real number or for each part of a complex one.
using MomentState = Deviations<int64_t>;
inline constexpr int64_t words_in_state = sizeof(MomentState) / sizeof(int64_t);

/// Turns states into results. A problem that asks for `indices` gets the states themselves there.
template <class Real>
struct Statistic {
  Real* values;
  MomentState* states;
  Reduction reduction;
  bool skip_nan;
  double ddof;

  explicit Statistic(const ReduceProblem& problem)
      : values(static_cast<Real*>(problem.values)),
        states(reinterpret_cast<MomentState*>(problem.indices)),
        reduction(problem.reduction),
        skip_nan(problem.skip_nan),
        ddof(problem.ddof) {}

  ROWCOL_HOST_DEVICE bool is_centred() const { return reduction != Reduction::norm; }

  template <int Parts>
  ROWCOL_HOST_DEVICE void store(const MomentState (&parts)[Parts], int64_t position) const {
    if (states != nullptr) {
      for (int i = 0; i < Parts; ++i) states[position * Parts + i] = parts[i];
      return;
    }
    MomentState total{0, 0, parts[0].about_mean(), 0, parts[0].exponent};
    if constexpr (Parts == 2) {
      // A part that is large but constant must not set the scale.
      MomentState other{0, 0, parts[1].about_mean(), 0, parts[1].exponent};
      if (total.squares == 0) total.exponent = other.exponent;
      if (other.squares == 0) other.exponent = total.exponent;
      const int exponent = min(total.exponent, other.exponent);
      total.lower_scale(exponent);
      other.lower_scale(exponent);
      total.squares += other.squares;
    }
    double square = total.squares;
    if (is_centred()) {
      const double freedom = static_cast<double>(parts[0].count) - ddof;
      square = skip_nan && !(freedom > 0) ? not_a_number() : square / max(freedom, 0.0);
    }
    const double unit = power_of_two<double>(-total.exponent);
    values[position] =
        static_cast<Real>(reduction == Reduction::var ? square * unit * unit : std::sqrt(square) * unit);
  }
};

/// For the floating types and wide integers. A signed integer is read as the unsigned one of its bits.
template <class T>
struct Moments {
  using Element = T;
  using Result = std::conditional_t<std::is_integral_v<T>, double, RealOf<T>>;
  static constexpr int parts = is_complex_v<T> ? 2 : 1;
  static constexpr bool is_scaled = std::is_same_v<RealOf<T>, double>;
  static constexpr bool needs_registers = true;
#ifdef __CUDA_ARCH__
  // A thread has too few terms to cancel the bits that float64 has over float32.
  static constexpr bool follows_mean = sizeof(Result) == 8;
#else
  static constexpr bool follows_mean = true;
#endif

  template <class Count>
  struct State {
    Deviations<Count> part[parts];
  };
  using Local = State<int>;
  using Partial = State<int64_t>;

  Statistic<Result> statistic;
  bool is_signed;

  template <class Count = int>
  ROWCOL_HOST_DEVICE static State<Count> start() {
    State<Count> state{};
    for (auto& part : state.part) part.exponent = is_scaled ? scale_step : 0;
    return state;
  }
  ROWCOL_HOST_DEVICE static Partial start_partial() { return start<int64_t>(); }

  ROWCOL_HOST_DEVICE void add(Local& local, T value, int /*index*/) const {
    if constexpr (std::is_integral_v<T>) {
      const auto top = static_cast<uint32_t>(value >> (8 * sizeof(T) - 32));
      const double high = is_signed ? static_cast<double>(static_cast<int32_t>(top)) : top;
      add_term(local.part[0], sizeof(T) == 8 ? high * 0x1p32 : high, static_cast<uint32_t>(value));
    } else {
      if (statistic.skip_nan && holds_nan(value)) return;
      if constexpr (is_complex_v<T>) {
        add_term(local.part[0], value.re);
        add_term(local.part[1], value.im);
      } else {
        add_term(local.part[0], value);
      }
    }
  }

  template <class Count>
  ROWCOL_HOST_DEVICE static void merge(State<Count>& state, const State<Count>& other) {
    for (int i = 0; i < parts; ++i)
      is_scaled ? state.part[i].join_in_any_scale(other.part[i]) : state.part[i].join(other.part[i]);
  }

  ROWCOL_HOST_DEVICE static Local renumbered(const Local& local, int /*first*/, int /*step*/) {
    return local;
  }
  ROWCOL_HOST_DEVICE Partial widen(const Local& local, const Share<T>& /*share*/) const {
    Partial partial;
    for (int i = 0; i < parts; ++i) {
      const auto& part = local.part[i];
      partial.part[i] = {part.pivot, part.sum, part.squares, part.count, is_scaled ? part.exponent : 0};
    }
    return partial;
  }

  ROWCOL_HOST_DEVICE void store(const Partial& partial, int64_t position) const {
    statistic.store(partial.part, position);
  }

 private:
  /// A 64-bit integer is `term` + `low`, which keeps its deviation exact where a float64 would round it.
  ROWCOL_HOST_DEVICE void add_term(Deviations<int>& part, double term, double low = 0) const {
    constexpr bool has_low = std::is_same_v<T, uint64_t>;
    if constexpr (is_scaled) term = part.scaled(term);
    const double whole = has_low ? term + low : term;
    if (!statistic.is_centred()) {
      part.squares += whole * whole;
      return;
    }
    if (part.count == 0) part.pivot = whole;
    part.add(has_low ? (term - part.pivot) + low : term - part.pivot);
    if constexpr (follows_mean) part.follow_mean();
  }
};

/// Integers of 8 and 16 bits, and their squares, are summed exactly, with the sign bit flipped as in
/// `IntegerSum`.
template <class Word>
struct IntegerMoments {
  using Element = Word;
  template <class Squares>
  struct State {
    uint64_t sum;
    Squares squares;
  };
  using Local = State<uint64_t>;
  using Partial = State<__uint128_t>;
  static constexpr bool needs_registers = true;

  Statistic<double> statistic;
  Word sign_bit;  ///< 0 for an unsigned type.
  int64_t count;  ///< Of the terms of one result.

  ROWCOL_HOST_DEVICE static Local start() { return {}; }
  ROWCOL_HOST_DEVICE static Partial start_partial() { return {}; }

  ROWCOL_HOST_DEVICE void add(Local& local, Word value, int /*index*/) const {
    const uint32_t term = Word(value ^ sign_bit);
    local.sum += term;
    local.squares += uint64_t{term} * term;
  }

  template <class Squares>
  ROWCOL_HOST_DEVICE static void merge(State<Squares>& state, const State<Squares>& other) {
    state.sum += other.sum;
    state.squares += other.squares;
  }

  ROWCOL_HOST_DEVICE static Local renumbered(const Local& local, int /*first*/, int /*step*/) {
    return local;
  }
  ROWCOL_HOST_DEVICE Partial widen(const Local& local, const Share<Word>& /*share*/) const {
    return {local.sum, local.squares};
  }

  ROWCOL_HOST_DEVICE void store(const Partial& partial, int64_t position) const {
    const float mean = static_cast<float>(partial.sum) / static_cast<float>(count);
    const uint32_t pivot = statistic.is_centred() ? static_cast<uint32_t>(std::rint(mean)) : sign_bit;
    const uint64_t pivots = pivot * static_cast<uint64_t>(count);
    const __uint128_t exact =
        partial.squares + __uint128_t{pivots} * pivot - __uint128_t{partial.sum} * (2 * pivot);
    MomentState state[1] = {};
    state[0].squares = static_cast<double>(static_cast<uint64_t>(exact >> 64)) * 0x1p64 +
                       static_cast<double>(static_cast<uint64_t>(exact));
    if (statistic.is_centred()) {
      state[0].pivot = static_cast<double>(pivot) - sign_bit;
      state[0].sum = static_cast<double>(static_cast<int64_t>(partial.sum - pivots));
      state[0].count = count;
    }
    statistic.store(state, position);
  }
};

inline bool is_moment(Reduction reduction) { return reduction >= Reduction::var; }

template <class Function>
void visit_moments(const ReduceProblem& problem, Function&& function) {
  visit(problem.dtype, [&]<class T>(Tag<T>) {
    using Element = UnsignedIfInteger<T>;
    if constexpr (sizeof(T) <= 2) {
      const Element sign_bit = std::is_signed_v<T> ? Element{1} << (8 * sizeof(T) - 1) : 0;
      function(IntegerMoments<Element>{Statistic<double>(problem), sign_bit, problem.geometry.terms()});
    } else {
      function(Moments<Element>{Statistic<typename Moments<Element>::Result>(problem), std::is_signed_v<T>});
    }
  });
}

}  // namespace rowcol
