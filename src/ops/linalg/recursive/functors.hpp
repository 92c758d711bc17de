#pragma once

// The steps around the recursions, for `for_each_line`. A line is a stretch, whose "column" is whatever lies
// together in memory.

#include "ops/linalg/decompose/scalars.hpp"
#include "ops/linalg/decompose/vendor/functors.hpp"

namespace rowcol::linalg {

/// Calls `put(i, get(i))` on the member's share of a range. A GPU needs several loads under way at once.
template <class Team, class Get, class Put>
ROWCOL_HOST_DEVICE void move_in_batches(const Team& team, int64_t first, int64_t last, const Get& get,
                                        const Put& put) {
  constexpr int batch = 8;
  for (int64_t i = first + team.member; i < last; i += batch * Team::size) {
    decltype(get(i)) values[batch];
    ROWCOL_UNROLL
    for (int j = 0; j < batch; ++j) values[j] = get(min<int64_t>(i + j * Team::size, last - 1));
    ROWCOL_UNROLL
    for (int j = 0; j < batch; ++j) {
      if (i + j * Team::size < last) put(i + j * Team::size, values[j]);
    }
  }
}

/// Makes row-major matrices triangular, with a real diagonal.
struct KeepTriangle {
  Stretches to;
  bool is_upper;
  const void* from = nullptr;    ///< If set, the triangle is copied from there.
  uint64_t* headroom = nullptr;  ///< Becomes 0 where that is not finite, as in `Screen`.
  bool is_turned = false;        ///< Whether `from` has the transposes.

  template <class T, class Team>
  ROWCOL_HOST_DEVICE void run(int64_t line, const Team& team) const {
    const auto own = to.at<T>(line);
    const int64_t diagonal = own.column;
    const int64_t zeros_end = is_upper ? min(own.last, diagonal) : own.last;
    for (int64_t i = (is_upper ? own.first : max(own.first, diagonal + 1)) + team.member; i < zeros_end;
         i += Team::size)
      own.entries[i] = T{};
    if (from == nullptr) {
      if (team.member == 0 && own.first <= diagonal && diagonal < own.last)
        own.entries[diagonal] = from_real<T>(real_part(own.entries[diagonal]));
      return;
    }
    const int64_t n = to.rows;
    const T* const given =
        static_cast<const T*>(from) + own.matrix * n * n + own.column * (is_turned ? 1 : n);
    const int64_t step = is_turned ? n : 1;
    bool is_finite = true;
    move_in_batches(
        team, is_upper ? max(own.first, diagonal) : own.first,
        is_upper ? own.last : min(own.last, diagonal + 1), [&](int64_t i) { return given[i * step]; },
        [&](int64_t i, T value) {
          own.entries[i] = value = i == diagonal ? from_real<T>(real_part(value)) : value;
          is_finite = is_finite && largest_exponent(value) <= top_exponent<RealOf<T>>;
        });
    if (!is_finite && headroom != nullptr) lower_to(headroom + own.matrix, 0);
  }
};

/// Judges column-major lower Cholesky factors, and writes them, or NaN, as row-major factors.
struct DeliverFactor {
  Stretches to;
  bool is_upper;
  Judge judge;

  template <class T, class Team>
  ROWCOL_HOST_DEVICE void run(int64_t line, const Team& team) const {
    const auto [matrix, column, first, last, entries] = to.at<T>(line);
    if (column == 0 && first == 0) judge.run<T>(matrix, team);
    if (judge.passes<T>(matrix))
      return KeepTriangle{to, is_upper, judge.factors, nullptr, !is_upper}.run<T>(line, team);
    for (int64_t i = first + team.member; i < last; i += Team::size) entries[i] = not_a_number<T>();
  }
};

/// Writes the identity, or NaN for a matrix that is not sound.
struct WriteIdentity {
  Stretches to;
  const bool* is_sound;

  template <class T, class Team>
  ROWCOL_HOST_DEVICE void run(int64_t line, const Team& team) const {
    const auto [matrix, column, first, last, entries] = to.at<T>(line);
    const bool has_failed = !is_sound[matrix];
    for (int64_t i = first + team.member; i < last; i += Team::size)
      entries[i] = has_failed ? not_a_number<T>() : from_real<T>(i == column ? 1 : 0);
  }
};

/// Reorders the entries of some columns, of which `old` is a copy.
struct Reorder {
  Stretches old;
  const int* all_sources;  ///< Each matrix has its own.
  bool is_back;            ///< Entries go to their sources, and do not come from them.
  void* to;
  int64_t leading;
  int64_t first_column;  ///< Counted through all matrices.
  int64_t columns_each;

  template <class T, class Team>
  ROWCOL_HOST_DEVICE void run(int64_t line, const Team& team) const {
    struct Move {
      T value;
      int64_t place;
    };
    const auto own = old.at<T>(line);
    const int* const sources = all_sources + (first_column + own.column) / columns_each * old.rows;
    T* const column = static_cast<T*>(to) + own.column * leading;
    move_in_batches(
        team, own.first, own.last,
        [&](int64_t i) {
          return Move{own.entries[is_back ? i : sources[i]], is_back ? sources[i] : i};
        },
        [&](int64_t /*i*/, Move move) { column[move.place] = move.value; });
  }
};

}  // namespace rowcol::linalg
