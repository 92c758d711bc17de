#pragma once

// The operations as serial loops in long double.

#include <optional>

#include "support/arrays.hpp"

namespace rowcol::test {

struct Sums {
  Numbers values;
  std::vector<long double> magnitudes;  ///< The sum of the terms' absolute values, which scales the error.
};

struct Extremes {
  Numbers values;
  Numbers indices;
};

/// The sum of the absolute values of those parts that are finite.
long double finite_size(const Number& value);

Sums reference_sum(const View& a, std::optional<int> axis);
Extremes reference_extremes(const View& a, std::optional<int> axis, bool smallest, bool magnitude);
/// Of two stacks of matrices with the same batch axes.
Sums reference_product(const View& a, bool conjugate_a, const View& b, bool conjugate_b);

}  // namespace rowcol::test
