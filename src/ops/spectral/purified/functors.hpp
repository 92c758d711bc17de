#pragma once

// The light work of purifying: small functions of a storage index that run on either device.

#include "ops/runtime/for_each.hpp"
#include "ops/spectral/pass.hpp"
#include "ops/spectral/purified/round.hpp"

namespace rowcol::spectral::purified {

/// Completes the coordinates. A squared length is NaN for a pixel that is left out.
struct MeasureBrightness {
  const double* lengths;
  int64_t pixels;
  int axes;
  double* planes;
  double* brightness;

  ROWCOL_HOST_DEVICE void operator()(int64_t index) const {
    const bool is_kept = lengths[index] > 0;
    double squares = 0;
    for (int axis = 0; axis < axes; ++axis) {
      double& coordinate = planes[axis * pixels + index];
      if (!is_kept) coordinate = 0;
      squares += coordinate * coordinate;
    }
    brightness[index] = sqrt(squares);
  }
};

/// sums = factor * starts + the planes' weighted squares
struct AddSquares {
  const double* starts;
  double factor;
  const double* planes;
  int64_t pixels;
  const double* weights;
  int64_t count;
  double* sums;

  ROWCOL_HOST_DEVICE void operator()(int64_t index) const {
    double sum = factor * starts[index];
    for (int64_t j = 0; j < count; ++j)
      sum += weights[j] * planes[j * pixels + index] * planes[j * pixels + index];
    sums[index] = sum;
  }
};

enum class Mark : uint8_t { left_out, kept, suspect };

struct MarkPixels {
  const double* lengths;
  const double* bounds;  ///< Null if none is suspect.
  double threshold;
  Mark* marks;

  ROWCOL_HOST_DEVICE void operator()(int64_t index) const {
    marks[index] = !(lengths[index] > 0)                            ? Mark::left_out
                   : bounds != nullptr && bounds[index] > threshold ? Mark::suspect
                                                                    : Mark::kept;
  }
};

/// The first `count` coordinates over the root of the brightness, which gives dark materials their chance.
struct DampCoordinates {
  Coordinates z;
  int count;
  double* planes;

  ROWCOL_HOST_DEVICE void operator()(int64_t index) const {
    const double factor = z.brightness[index] > 0 ? 1 / sqrt(z.brightness[index]) : 0;
    for (int axis = 0; axis < count; ++axis)
      planes[axis * z.pixels + index] = factor * z.planes[axis * z.pixels + index];
  }
};

/// The squared distance from a flat with two normals, in a cube of planes. The frame's origin is on the flat.
struct MeasureHeights {
  Frame frame;
  const double* normals;
  double* heights;

  ROWCOL_HOST_DEVICE void operator()(int64_t index) const {
    const Cube& cube = frame.cube;
    const auto* const planes = static_cast<const double*>(cube.data);
    double first = 0;
    double second = 0;
    for (int64_t axis = 0; axis < cube.bands; ++axis) {
      const double y = frame.scale * planes[axis * cube.pixels + index] - frame.origin[axis];
      first += y * normals[axis];
      second += y * normals[cube.bands + axis];
    }
    heights[index] = frame.base_of(index) + first * first + second * second;
  }
};

/// Two planes for each of some bands: its values, and 1 where it has one. Both are 0 elsewhere.
struct ReadBands {
  static constexpr int most = 8;
  Cube cube;
  int64_t bands[most];
  int64_t count;
  double scale;
  double* planes;

  ROWCOL_HOST_DEVICE void operator()(int64_t index) const {
    const char* const pixel = cube.pixel(index);
    for (int64_t j = 0; j < count; ++j) {
      const double value = cube.value(pixel, bands[j]);
      const bool exists = is_finite(scale * value) && value != cube.ignored;
      planes[2 * j * cube.pixels + index] = exists ? scale * value : 0;
      planes[(2 * j + 1) * cube.pixels + index] = exists ? 1 : 0;
    }
  }
};

}  // namespace rowcol::spectral::purified
