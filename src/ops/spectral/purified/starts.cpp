#include "ops/spectral/purified/starts.hpp"

#include <algorithm>

namespace rowcol::spectral::purified {
namespace {

/// Planes as the bands of a cube whose pixels have the same positions as those of `cube`.
View as_bands(const Context& context, const Cube& cube, const double* planes, int64_t count) {
  const int64_t rows = cube.turned_rows == 0 ? cube.pixels : cube.turned_rows;
  return row_major(context, planes, DType::float64, {count, cube.pixels / rows, rows}).swap_axes(0, 2);
}

Scene scene_of(Context& context, const Subspace& subspace, const Coordinates& z, const double* planes,
               int64_t count) {
  const Cube& cube = subspace.scene().cube();
  std::optional<View> mask;
  if (subspace.pixels() < cube.pixels) {
    const View plane = as_bands(context, cube, z.brightness, 1);
    mask.emplace(plane.data, plane.dtype, image_of(plane), Dims{plane.strides[0], plane.strides[1]},
                 plane.place);
  }
  return {context, as_bands(context, cube, planes, count), mask, checked_bands({}, count), {}};
}

/// N-FINDR as Winter has it: each vertex in turn gives way to the pixel farthest from its facet. With as many
/// vertices as coordinates, a facet has two normals, so a turn is one light read.
void swap_in_turn(const Search& search, std::vector<Pixel>& vertices) {
  if (vertices.size() < 2) return;
  const Scene& scene = search.scene;
  Context& context = scene.context();
  // No pixel is farther from the first vertex than the second is, so no two are more than twice that apart.
  const double reach = 4 * Hull(vertices[0].spectrum).squared_distance(vertices[1].spectrum);
  const double margin = 8 * reach * search.scores.rounding(vertices.size());
  // On a nearly flat simplex, rounding could lead in a circle.
  const std::size_t most_turns = 100 * vertices.size();
  for (std::size_t turn = 0, settled = 0; settled < vertices.size() && turn < most_turns; ++turn, ++settled) {
    Pixel& vertex = vertices[turn % vertices.size()];
    const Hull facet = hull_of(vertices, turn % vertices.size());
    std::vector<double> table = facet.origin();
    for (const Spectrum& normal : facet.normals(2)) table.insert(table.end(), normal.begin(), normal.end());
    search.scores.compute_with([&](double* plane) {
      const Workspace::Scope scope(context.workspace());
      const double* const origin = placed(context, table);
      for_each_index(context.gpu(), scene.cube().pixels, search.count,
                     MeasureHeights{scene.frame_around(origin), origin + search.count, plane});
    });
    Pixel farthest = scene.pixel(search.scores.farthest_from(facet, 0, margin));
    if (facet.squared_distance(farthest.spectrum) <= least_gain * facet.squared_distance(vertex.spectrum))
      continue;
    vertex = std::move(farthest);
    settled = 0;
  }
}

std::vector<int64_t> positions_of(const std::vector<Pixel>& pixels) {
  std::vector<int64_t> positions(pixels.size());
  std::ranges::transform(pixels, positions.begin(), &Pixel::position);
  return positions;
}

std::vector<int64_t> damped_targets(Context& context, const Subspace& subspace, const Coordinates& z,
                                    int64_t count) {
  const Workspace::Scope scope(context.workspace());
  const auto axes = static_cast<int>(min<int64_t>(count, z.axes));
  auto* const planes = temporary<double>(context, axes * z.pixels);
  for_each_index(context.gpu(), z.pixels, axes, DampCoordinates{z, axes, planes});
  const Scene scene = scene_of(context, subspace, z, planes, axes);
  Scores scores(scene);
  return positions_of(generate_targets({scene, scores, count, {}, {}}));
}

}  // namespace

std::vector<Start> find_starts(const Subspace& subspace, const Coordinates& z, int64_t count) {
  if (subspace.pixels() == 0) fail_as_flat(0, count);
  // Planes on the host are not worth sending to a GPU for each light read.
  const Context& given = subspace.scene().context();
  Context context(given.workspace(), given.place(), given.trace());
  // These come first, since their error tells the data's rank.
  const std::vector<int64_t> targets = damped_targets(context, subspace, z, count);

  const Workspace::Scope scope(context.workspace());
  const Scene scene = scene_of(context, subspace, z, z.planes, count);
  Scores scores(scene);
  const Search search{scene, scores, count, {}, {}};
  std::vector<std::vector<Pixel>> found{grow_simplex(search)};
  swap_in_turn(search, found[0]);
  if (!std::ranges::is_permutation(targets, positions_of(found[0]))) found.push_back(scene.gather(targets));

  std::vector<Start> starts;
  for (const std::vector<Pixel>& pixels : found) {
    Start& start = starts.emplace_back();
    for (const Pixel& pixel : pixels) start.emplace_back(pixel.spectrum).resize(z.axes);
  }
  return starts;
}

}  // namespace rowcol::spectral::purified
