#pragma once

#include "ops/spectral/endmembers/hull.hpp"
#include "rowcol/array.hpp"

namespace rowcol::spectral {

struct Axes {
  Array directions;  ///< Count x bands.
  Spectrum variances;
};

/// The largest eigenvalues of a row-major covariance on the host, in descending order, and their vectors.
Axes leading_axes(const Array& covariance, std::int64_t count);

}  // namespace rowcol::spectral
