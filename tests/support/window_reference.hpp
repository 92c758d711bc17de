#pragma once

// The window operations by their definitions: floats in long double, integers in 128 bits.

#include "support/arrays.hpp"

namespace rowcol::test {

struct Expected {
  Numbers values;
  std::vector<long double> tolerances;  ///< Relative to each result's own window; none for exact results.
};

/// The view with the image's axes first, as the references take it. They count all others as channels.
View upright(const View& view, ImageAxes axes);

/// The options' mask must be in host memory.
Expected reference_box_filter(const View& a, const BoxFilterOptions& options);
Expected reference_pool(const View& a, AxisPair size, AxisPair stride, PoolMode mode);
Expected reference_summed_area(const View& a);

}  // namespace rowcol::test
