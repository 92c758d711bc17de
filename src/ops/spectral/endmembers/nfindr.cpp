// N-FINDR. A swap grows the volume if the pixel is farther from the opposite facet than the vertex is. Each
// round finds every facet's farthest pixel in a few passes, and then swaps among those pixels alone.

#include <algorithm>
#include <set>

#include "ops/spectral/endmembers/methods.hpp"

namespace rowcol::spectral {
namespace {

/// Writes each pixel's squared distance from the simplex's hull, and returns the margin of such scores.
double measure_distances(const Search& search, const Hull& simplex, double* distances) {
  Scores& scores = search.scores;
  const double reach = search.measure_from(simplex.origin());
  int64_t level = 0;
  for (std::span rest = simplex.directions(); !rest.empty(); rest = rest.subspan(level + 1)) {
    const std::span batch = rest.first(min<std::size_t>(pass_directions, rest.size()));
    scores.compute({Yield::descents, simplex.origin(), batch, {}, scores.plane(level)});
    level = std::ssize(batch) - 1;
  }
  Context& context = search.scene.context();
  const Dims shape{search.scene.cube().pixels};
  context.copy(row_major(context, scores.plane(level), DType::float64, shape),
               row_major(context, distances, DType::float64, shape));
  // A facet has another origin, up to twice as far from a pixel, and its own rounded directions.
  return 8 * reach * scores.rounding(simplex.directions().size());
}

/// Each facet's farthest pixel. The distance from a facet is that from the hull, and a height within it.
std::vector<Pixel> find_challengers(const Search& search, const std::vector<Pixel>& vertices,
                                    double* distances) {
  const Hull simplex = hull_of(vertices, vertices.size());
  const double margin = measure_distances(search, simplex, distances);
  std::vector<Pixel> challengers;
  for (std::size_t first = 0; first < vertices.size(); first += pass_directions) {
    std::vector<Hull> facets;
    std::vector<Spectrum> normals;
    std::vector<double> offsets;
    for (std::size_t i = first; i < min(first + pass_directions, vertices.size()); ++i) {
      Hull whole = facets.emplace_back(hull_of(vertices, i));
      whole.extend(vertices[i].spectrum);
      normals.push_back(whole.directions().back());
      offsets.push_back(dot(difference(whole.origin(), simplex.origin()), normals.back()));
    }
    search.scores.compute({Yield::heights, simplex.origin(), normals, offsets, distances});
    for (int64_t level = 0; level < std::ssize(facets); ++level)
      challengers.push_back(search.scene.pixel(search.scores.farthest_from(facets[level], level, margin)));
  }
  return challengers;
}

/// Gives each vertex in turn the best of `others`, which receive the vertex. Returns whether any changed.
bool sweep(std::vector<Pixel>& vertices, std::vector<Pixel>& others) {
  bool has_changed = false;
  for (std::size_t i = 0; i < vertices.size(); ++i) {
    const Hull facet = hull_of(vertices, i);
    double height = facet.squared_distance(vertices[i].spectrum);
    for (Pixel& other : others) {
      const double squared = facet.squared_distance(other.spectrum);
      if (squared <= height * least_gain) continue;
      std::swap(vertices[i], other);
      height = squared;
      has_changed = true;
    }
  }
  return has_changed;
}

}  // namespace

Hull hull_of(const std::vector<Pixel>& vertices, std::size_t left_out) {
  const std::size_t first = left_out == 0 ? 1 : 0;
  Hull hull(vertices[first].spectrum);
  for (std::size_t i = first + 1; i < vertices.size(); ++i) {
    if (i != left_out) hull.extend(vertices[i].spectrum);
  }
  return hull;
}

void enlarge_simplex(const Search& search, std::vector<Pixel>& vertices) {
  if (vertices.size() < 2) return;
  auto* const distances = temporary<double>(search.scene.context(), search.scene.cube().pixels);
  // On a nearly flat simplex, rounding could lead in a circle.
  std::set<std::vector<int64_t>> visited;
  const auto is_new = [&] {
    std::vector<int64_t> positions(vertices.size());
    std::transform(vertices.begin(), vertices.end(), positions.begin(),
                   [](const Pixel& p) { return p.position; });
    return visited.insert(positions).second;
  };
  for (bool has_grown = true; has_grown;) {
    std::vector<Pixel> challengers = find_challengers(search, vertices, distances);
    has_grown = false;
    while (sweep(vertices, challengers) && is_new()) has_grown = true;
    search.report(vertices.size());
  }
}

}  // namespace rowcol::spectral
