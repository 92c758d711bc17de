#pragma once

// The running state of a variance or a norm: the sums of the terms' deviations from a pivot, and of their
// squares.
//
// The pivot follows the mean, so that taking the sum's square from the squares cancels a few bits at most.
// The terms are scaled by 2^600, 1 or 2^-600, as the largest so far requires, so that no square that matters
// leaves float64's range. A norm uses only the squares, and its count stays 0.

#include <cmath>

#include "core/arithmetic/numbers.hpp"

namespace rowcol {

inline constexpr int scale_step = 600;
inline constexpr double largest_scaled = 0x1p430;

template <class Count>
struct Deviations {
  double pivot;
  double sum;
  double squares;
  Count count;
  int exponent;  ///< Of the scale.

  /// Makes the scale at most 2^`target`.
  ROWCOL_HOST_DEVICE void lower_scale(int target) {
    if (target >= exponent) return;
    const double factor = exponent - target == scale_step ? power_of_two<double>(-scale_step) : 0;
    pivot *= factor;
    sum *= factor;
    squares = squares * factor * factor;
    exponent = target;
  }

  /// The term in the scale, which is lowered if need be.
  ROWCOL_HOST_DEVICE double scaled(double term) {
    const double result = term * power_of_two<double>(exponent);
    if (!(std::fabs(result) >= largest_scaled)) return result;
    lower_scale(std::fabs(term) >= largest_scaled ? -scale_step : 0);
    return term * power_of_two<double>(exponent);
  }

  ROWCOL_HOST_DEVICE void move_pivot(double to) {
    const double shift = pivot - to;
    const double moved = sum + static_cast<double>(count) * shift;
    squares += shift * (sum + moved);
    sum = moved;
    pivot = to;
  }

  ROWCOL_HOST_DEVICE void add(double deviation) {
    sum += deviation;
    squares += deviation * deviation;
    ++count;
  }

  /// Moves the pivot to the mean each time that the count has doubled, from 8 on.
  ROWCOL_HOST_DEVICE void follow_mean() {
    if ((count & (count - 1)) != 0 || count < 8) return;
    constexpr uint64_t twice_one = uint64_t{2 * top_exponent<double>} << fraction_bits<double>;
    const auto reciprocal = bit_cast<double>(twice_one - bit_cast<uint64_t>(static_cast<double>(count)));
    move_pivot(pivot + sum * reciprocal);
  }

  /// Both must have the same scale.
  ROWCOL_HOST_DEVICE void join(Deviations other) {
    // The new pivot need only be near the mean.
    const float share =
        static_cast<float>(other.count) / static_cast<float>(max<Count>(1, count + other.count));
    const double between = pivot + share * (other.pivot - pivot);
    move_pivot(between);
    other.move_pivot(between);
    sum += other.sum;
    squares += other.squares;
    count += other.count;
  }

  ROWCOL_HOST_DEVICE void join_in_any_scale(Deviations other) {
    lower_scale(other.exponent);
    other.lower_scale(exponent);
    join(other);
  }

  /// The sum of the squared deviations from the mean, in the scale.
  ROWCOL_HOST_DEVICE double about_mean() const {
    const double result = count == 0 ? squares : squares - sum * sum / static_cast<double>(count);
    return result < 0 ? 0 : result;
  }
};

}  // namespace rowcol
