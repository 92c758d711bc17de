#pragma once

// Where a plot puts things. Places are in percent of its width and height, from the top left.

#include <cmath>
#include <string>
#include <vector>

namespace rowcol::cli {

/// Maps values to a stretch of the drawing.
struct Axis {
  double from = 0;
  double to = 100;
  bool is_logarithmic = false;
  double low = HUGE_VAL;
  double high = -HUGE_VAL;

  /// Makes room for those that have a place.
  void cover(const std::vector<double>& values);
  bool has_place_for(double value) const { return std::isfinite(value) && (value > 0 || !is_logarithmic); }
  double place(double value) const;
  /// About five round values.
  std::vector<double> ticks() const;
};

struct Plot {
  std::vector<double> positions;  ///< Of each line's values, on the x axis.
  std::vector<bool> joined;       ///< Whether a line goes on from each position to the next.
  Axis x = {};
  Axis y = {100, 0};

  /// SVG's path data, with a point for each value that has a place.
  std::string path(const std::vector<double>& values) const;
};

}  // namespace rowcol::cli
