#include "ops/spectral/endmembers/hull.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "core/threads.hpp"

namespace rowcol::spectral {

double dot(Values a, Values b) {
  constexpr std::size_t ways = 8;
  std::array<double, ways> sums{};
  std::size_t first = 0;
  for (; first + ways <= a.size(); first += ways) {
    for (std::size_t way = 0; way < ways; ++way) sums[way] += a[first + way] * b[first + way];
  }
  double rest = 0;
  for (; first < a.size(); ++first) rest += a[first] * b[first];
  return std::accumulate(sums.begin(), sums.end(), rest);
}

void add_multiple(Spectrum& to, double factor, Values values) {
  for (std::size_t i = 0; i < values.size(); ++i) to[i] += factor * values[i];
}

Spectrum difference(Values a, Values b) {
  Spectrum result(a.begin(), a.end());
  add_multiple(result, -1, b);
  return result;
}

void Hull::remove_directions(Spectrum& vector) const {
  // The search spends its serial time here, and with many endmembers that is seconds.
  if (directions_.size() >= 32) poll_interrupt();
  for (const Spectrum& direction : directions_) add_multiple(vector, -dot(vector, direction), direction);
}

Spectrum Hull::residual(Values point) const {
  Spectrum rest = difference(point, origin_);
  remove_directions(rest);
  // What rounding left along the directions is large beside a small residual.
  remove_directions(rest);
  return rest;
}

double Hull::squared_distance(Values point) const {
  Spectrum rest = difference(point, origin_);
  remove_directions(rest);
  return dot(rest, rest);
}

std::vector<Spectrum> Hull::normals(std::size_t count) const {
  Hull spanned = *this;
  std::ranges::fill(spanned.origin_, 0);
  for (std::size_t found = 0; found < count; ++found) {
    // The axis that has least in common with the directions gives the most accurate normal.
    Spectrum shared(origin_.size());
    for (const Spectrum& direction : spanned.directions_) {
      for (std::size_t i = 0; i < shared.size(); ++i) shared[i] += direction[i] * direction[i];
    }
    Spectrum axis(origin_.size());
    axis[std::ranges::min_element(shared) - shared.begin()] = 1;
    spanned.extend(axis);
  }
  return {spanned.directions_.begin() + std::ssize(directions_), spanned.directions_.end()};
}

double Hull::extend(Values point) {
  Spectrum& rest = directions_.emplace_back(residual(point));
  const double squared = dot(rest, rest);
  const double reciprocal = squared > 0 ? 1 / std::sqrt(squared) : 0;
  for (double& part : rest) part *= reciprocal;
  return squared;
}

}  // namespace rowcol::spectral
