#pragma once

// The ways to find endmembers, and to count them.

#include "ops/spectral/endmembers/scores.hpp"

namespace rowcol::spectral {

/// A vertex nearer to the hull than 1e-6 of the first edge adds nothing. This is its square.
inline constexpr double flatness = 1e-12;

/// A smaller growth of the squared volume could be rounding.
inline constexpr double least_gain = 1 + 10 * tie;

struct FlatData : Error {
  using Error::Error;
};

[[noreturn]] void fail_as_flat(std::size_t found, int64_t count);

struct Search {
  const Scene& scene;
  Scores& scores;
  int64_t count;
  std::optional<int64_t> first;
  Progress progress;

  void report(std::size_t found) const {
    if (progress.report != nullptr) progress.report(progress.context, static_cast<int64_t>(found), count);
  }

  /// Leaves each pixel's squared distance from `point` in plane 0, and returns the largest.
  double measure_from(Values point) const;
  int64_t farthest_from(Values point) const;
};

std::vector<Pixel> grow_simplex(const Search& search);
std::vector<Pixel> generate_targets(const Search& search);
/// Of all vertices but one, if `left_out` is one's index.
Hull hull_of(const std::vector<Pixel>& vertices, std::size_t left_out);
/// N-FINDR's swaps.
void enlarge_simplex(const Search& search, std::vector<Pixel>& vertices);
std::vector<Pixel> find_vertex_components(const Search& search, uint64_t seed);

/// The mean and covariance of the used bands alone.
struct Moments {
  Spectrum mean;
  Array covariance;

  /// The second moments about zero.
  Array correlation() const;
};

std::vector<double> covariance_of(const Scene& scene);
Moments moments_of(const Summary& summary, const std::vector<int64_t>& used);
Moments moments_of(const Scene& scene);

/// `moments` is called only if there are enough pixels.
int64_t hysime(int64_t pixels, int64_t bands, const std::function<Moments()>& moments);
inline int64_t hysime(const Scene& scene) {
  return hysime(scene.kept_pixels(), std::ssize(scene.used_bands()), [&] { return moments_of(scene); });
}

}  // namespace rowcol::spectral
