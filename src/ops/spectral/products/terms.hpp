#pragma once

#include "ops/spectral/pass.hpp"

namespace rowcol::spectral {

/// The vectors y whose outer products are summed: a frame's, or scale * (pixel - neighbour).
struct Terms : Frame {
  bool are_differences = false;  ///< The origin is then zero.
  int64_t neighbour = 0;         ///< In bytes from each pixel.

  /// Some of them.
  Terms part(int64_t start, int64_t most) const {
    Terms result = *this;
    result.first += start;
    result.count = min(most, count - start);
    if (base != nullptr) result.base += start;
    return result;
  }
};

/// Writes them, each followed by a 1, to a matrix that is column-major for a planar cube.
struct WriteTerms {
  Terms terms;
  double* matrix;

  ROWCOL_HOST_DEVICE void operator()(int64_t index) const {
    const Cube& cube = terms.cube;
    const int64_t number = cube.is_planar() ? index % terms.count : index / (cube.bands + 1);
    const int64_t band = cube.is_planar() ? index / terms.count : index % (cube.bands + 1);
    double y = band == cube.bands ? 1 : 0;
    if (band < cube.bands && cube.uses(band) && terms.keeps(number)) {
      const char* const pixel = cube.pixel(terms.first + number);
      y = terms.scale * cube.value(pixel, band) -
          (terms.are_differences ? terms.scale * cube.value(pixel + terms.neighbour, band)
                                 : terms.origin[band]);
    }
    matrix[index] = y;
  }
};

}  // namespace rowcol::spectral
