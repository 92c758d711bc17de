#pragma once

// What turns the planes of products into each pixel's results, on either device.

#include "ops/runtime/for_each.hpp"
#include "ops/spectral/unmix/angle_functors.hpp"

namespace rowcol::spectral {

/// A base for each pixel that has a neighbour to the lower right: NaN if either is left out.
struct MarkPairs {
  Frame whole;
  Cube pairs;
  int64_t columns;  ///< Of the whole.
  double* base;

  ROWCOL_HOST_DEVICE void operator()(int64_t index) const {
    const int64_t position = pairs.position_of(index);
    const int64_t own = position + position / (columns - 1);
    base[index] = whole.base[whole.cube.storage_index_of(own)] +
                  whole.base[whole.cube.storage_index_of(own + columns + 1)];
  }
};

/// Planes of a frame's pixels that stand for a sum of squares, as a `Projector` writes them.
struct Squares {
  const double* planes = nullptr;
  int64_t count = 0;
  bool are_products = false;

  ROWCOL_HOST_DEVICE double sum(int64_t index, int64_t pixels) const {
    double total = 0;
    for (int64_t j = 0; j < count; ++j) {
      const double value = planes[j * pixels + index];
      total += are_products ? value * value : value;
    }
    return max(total, 0.0);
  }
};

/// With only `along`, each product is a score. With only `whitened`, the score is its squared length. With
/// both, it is the share of that which lies along the directions.
struct WriteScores {
  Frame frame;
  Squares along;
  Squares whitened;
  int64_t width;  ///< A pixel's scores.
  void* scores;
  bool is_double;

  ROWCOL_HOST_DEVICE double score(int64_t pixel, int64_t j) const {
    if (!frame.keeps(pixel)) return not_a_number();
    if (whitened.count == 0) return along.planes[j * frame.count + pixel];
    const double length = whitened.sum(pixel, frame.count);
    if (along.count == 0 || length == 0) return length;
    return min(along.sum(pixel, frame.count) / length, 1.0);
  }

  ROWCOL_HOST_DEVICE void operator()(int64_t index) const {
    const int64_t pixel = index / width;
    const int64_t j = index - pixel * width;
    store_real(scores, is_double, frame.cube.position_of(frame.first + pixel) * width + j, score(pixel, j));
  }
};

struct WriteClasses {
  WriteAngles angles;  ///< Without a result.
  int64_t count;
  double max_angle;
  int32_t* classes;

  ROWCOL_HOST_DEVICE int32_t nearest(int64_t pixel) const {
    const Frame& frame = angles.many;
    const double squared = angles.squared_lengths[pixel];
    const bool is_plain = squared > 1e-250 && squared < 1e250;
    if (!frame.keeps(pixel) || (!is_plain && !UnitSpectrum(frame.cube, frame.first + pixel).exists()))
      return -1;
    if (is_plain) {
      const double length = sqrt(squared);
      double best = -2 * length;
      double second = best;
      int32_t choice = -1;
      for (int32_t j = 0; j < count; ++j) {
        const double product = angles.products[j * frame.count + pixel];
        if (product > best) {
          second = best;
          best = product;
          choice = j;
        } else if (product > second) {
          second = product;
        }
      }
      if (choice < 0) return -1;
      constexpr double doubt = 1e-12;
      const double margin = best / length - cos(max_angle);
      if (best - second > doubt * length && fabs(margin) > doubt) return margin > 0 ? choice : -1;
      return nearest_directly(pixel, best - doubt * length, true);
    }
    return nearest_directly(pixel, 0, false);
  }

  /// Cosines do not tell small angles apart, and their rounding differs between the devices.
  ROWCOL_HOST_DEVICE int32_t nearest_directly(int64_t pixel, double least_product, bool has_products) const {
    double least = max_angle;
    int32_t choice = -1;
    for (int32_t j = 0; j < count; ++j) {
      if (has_products && !(angles.products[j * angles.many.count + pixel] >= least_product)) continue;
      const double angle = angles.directly(angles.many.first + pixel, j);
      if (angle < least || (choice < 0 && angle == least)) {
        least = angle;
        choice = j;
      }
    }
    return choice;
  }

  ROWCOL_HOST_DEVICE void operator()(int64_t pixel) const {
    classes[angles.many.cube.position_of(angles.many.first + pixel)] = nearest(pixel);
  }
};

}  // namespace rowcol::spectral
