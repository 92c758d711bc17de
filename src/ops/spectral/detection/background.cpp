#include "ops/spectral/detection/background.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "ops/matmul/gemm.hpp"
#include "ops/spectral/detection/functors.hpp"
#include "ops/spectral/parts.hpp"
#include "ops/spectral/products/products.hpp"
#include "ops/spectral/tiled.hpp"

namespace rowcol::spectral {
namespace {

/// `origin` is the terms' own. Their sum corrects it, so it need only be near their mean.
Summary summarize_terms(const Scene& scene, const Terms& terms, int64_t kept, Spectrum origin) {
  Summary summary{kept, scene.scale(), std::move(origin), {}};
  if (kept == 0) return summary;
  const int64_t bands = terms.cube.bands;
  std::vector<double> moments = sum_outer_products(scene.context(), terms);
  for (double& moment : moments) moment /= static_cast<double>(kept);
  const Values shift = Values(moments).last(bands);
  add_multiple(summary.mean, 1, shift);
  summary.covariance.reserve(moments.size());
  for (const int64_t row : scene.used_bands()) {
    for (const int64_t column : scene.used_bands())
      summary.covariance.push_back(moments[row * bands + column] - shift[row] * shift[column]);
  }
  return summary;
}

Summary summarize_pixels(const Scene& scene) {
  return summarize_terms(scene, {scene.centred()}, scene.kept_pixels(), scene.mean());
}

/// `image` is the scene's cube.
Summary summarize_differences(const Scene& scene, const View& image) {
  const int64_t rows = image.shape[0];
  const int64_t columns = image.shape[1];
  if (rows < 2 || columns < 2) return {};
  Context& context = scene.context();
  const Workspace::Scope scope(context.workspace());
  const Frame whole = scene.frame_around(zeroed<double>(context, scene.cube().padded_bands()));
  const Cube pairs = as_cube(image.slice(0, 0, rows - 1).slice(1, 0, columns - 1), whole.cube.used);
  Terms terms{{pairs, 0, pairs.pixels, whole.scale, whole.origin, nullptr},
              true,
              image.strides[0] + image.strides[1]};
  int64_t kept = pairs.pixels;
  if (whole.base != nullptr) {
    auto* const base = temporary<double>(context, pairs.pixels);
    for_each_index(context.gpu(), pairs.pixels, 4, MarkPairs{whole, pairs, columns, base});
    terms.base = base;
    kept = count_kept_in(context, base, pairs.pixels);
  }
  return summarize_terms(scene, terms, kept, scene.zeros());
}

/// Of the scene's pixels around its own mean, which it may have adopted.
void write_scores(const Scene& scene, const Filter& filter, const MutableView& scores) {
  Context& context = scene.context();
  const Cube& cube = scene.cube();
  // A pass reads the origin's padding too.
  Spectrum mean = scene.mean();
  mean.resize(cube.padded_bands());
  auto* const origin = temporary<double>(context, cube.padded_bands());
  upload(context, mean.data(), origin, cube.padded_bands());

  std::optional<Projector> along;
  std::optional<Projector> whitened;
  if (filter.directions) along.emplace(context, cube, *filter.directions, false);
  if (filter.whitening) whitened.emplace(context, cube, *filter.whitening, true);
  const int64_t planes = (along ? along->planes() : 0) + (whitened ? whitened->planes() : 0);
  const int64_t part = part_pixels(context, cube.pixels, planes);
  auto* const room = temporary<double>(context, part * planes);
  const int64_t width = scores.size() / cube.pixels;
  for (int64_t first = 0; first < cube.pixels; first += part) {
    const Frame frame = Terms{scene.frame_around(origin)}.part(first, part);
    auto take = [&, next = room](const std::optional<Projector>& projector) mutable {
      if (!projector) return Squares{};
      projector->apply(frame, next);
      return Squares{std::exchange(next, next + projector->planes() * part), projector->planes(),
                     projector->gives_products()};
    };
    for_each_index(
        context.gpu(), frame.count * width, 4,
        WriteScores{frame, take(along), take(whitened), width, scores.data, scores.dtype == DType::float64});
  }
}

/// Nothing if every pixel is left out.
std::optional<Scene> scene_of_tile(const Scoring& scoring, Context& context, const View& cube,
                                   const std::optional<View>& mask) {
  try {
    return std::optional<Scene>(std::in_place, context, cube, mask, scoring.used, scoring.ignore_value);
  } catch (const NoPixelLeft&) {
    return {};
  }
}

Filter fit_checked(const Scoring& scoring, const Background& background) {
  if (const int64_t kept = background.pixels.kept_pixels; kept < 2) {
    fail(
        ErrorKind::value,
        "{} left, and a covariance needs two; a pixel is left out if it is masked, or holds NaN, infinity or "
        "the ignore value in a used band",
        kept == 0 ? "no pixel is" : "one pixel is");
  }
  return scoring.fit(background);
}

void score_whole(const Scoring& scoring, Context& context, const View& given, const std::optional<View>& mask,
                 const MutableView& scores) {
  const View cube = context.readable(given);
  context.timed([&] {
    std::optional<Scene> scene = scene_of_tile(scoring, context, cube, mask);
    Background background;
    if (scene) background.pixels = summarize_pixels(*scene);
    if (scene && scoring.needs_differences) background.differences = summarize_differences(*scene, cube);
    const Filter filter = fit_checked(scoring, background);
    scene.value().adopt(background.pixels);
    write_scores(*scene, filter, scores);
    return scoring.algorithm;
  });
}

std::optional<View> mask_of_tile(const Tile& tile) {
  return tile.inputs.size() > 1 ? std::optional(tile.inputs[1]) : std::nullopt;
}

/// Calls `write` on a row-major array, whatever the layout of the tile's scores.
void write_tile(const Tile& tile, const std::function<void(const MutableView&)>& write) {
  const MutableView& scores = tile.outputs[0];
  const MutableView target = kernel_target(tile.context, {}, {scores.shape, scores.dtype}, scores, false);
  write(target);
  bring_home(tile.context, target, scores);
}

/// The tile's inputs may reach one row and column past its box.
void add_tile_to(Background& background, const Scoring& scoring, const Tile& tile) {
  Box own = tile.box;
  if (std::ranges::all_of(own, [](Range range) { return range.first == 0; })) background = {};
  for (Range& range : own) range.first = 0;
  const View& cube = tile.inputs[0];
  std::optional<View> mask = mask_of_tile(tile);
  if (scoring.needs_differences) {
    if (const auto scene = scene_of_tile(scoring, tile.context, cube, mask))
      background.differences.join(summarize_differences(*scene, cube), scoring.used);
  }
  if (mask) mask = part_of(*mask, own);
  if (const auto scene = scene_of_tile(scoring, tile.context, part_of(cube, own), mask))
    background.pixels.join(summarize_pixels(*scene), scoring.used);
}

/// A cube that fits is sent once. A larger one is sent twice.
void score_in_tiles(const Scoring& scoring, Context& context, const MutableView& scores) {
  const auto pieces_of = [&](const Box& box, bool has_scores) {
    Pieces pieces{{part_of(scoring.cube, box)}, {}};
    if (scoring.mask) pieces.inputs.push_back(part_of(*scoring.mask, box));
    if (has_scores) pieces.outputs.push_back(part_of(scores, box));
    return pieces;
  };
  const auto with_neighbours = [&](Box box) {
    bool is_whole = true;
    for (int axis = 0; Range & range : box) {
      const int64_t extent = scoring.cube.shape[axis++];
      is_whole = is_whole && range.count == extent;
      if (scoring.needs_differences && range.end() < extent) ++range.count;
    }
    return pieces_of(box, is_whole);
  };
  Background background;
  bool is_done = false;
  const auto study = [&](const Tile& tile) {
    is_done = tile.is_whole;
    if (is_done) {
      return write_tile(tile, [&](const MutableView& target) {
        score_whole(scoring, tile.context, tile.inputs[0], mask_of_tile(tile), target);
      });
    }
    tile.context.timed([&] {
      add_tile_to(background, scoring, tile);
      return scoring.algorithm;
    });
  };
  run_job(context, {pixel_axes(scoring.cube, Cut::if_needed), with_neighbours, study});
  if (is_done) return;

  const Filter filter = fit_checked(scoring, background);
  const auto score = [&](const Tile& tile) {
    Context& own = tile.context;
    own.timed([&] {
      if (auto scene = scene_of_tile(scoring, own, tile.inputs[0], mask_of_tile(tile))) {
        scene->adopt(background.pixels);
        write_tile(tile, [&](const MutableView& target) { write_scores(*scene, filter, target); });
      } else {
        own.fill(tile.outputs[0], 0xff);  // NaN
      }
      return scoring.algorithm;
    });
  };
  run_job(context, {pixel_axes(scoring.cube, Cut::freely),
                    [&](const Box& box) { return pieces_of(box, true); }, score});
}

}  // namespace

void Scoring::run(Context& context, const MutableView& scores) const {
  context.streaming() != nullptr ? score_in_tiles(*this, context, scores)
                                 : score_whole(*this, context, cube, mask, scores);
}

CostEstimate scoring_cost(const View& cube, int triangles, int64_t scores) {
  CostEstimate cost = cube_cost(cube, 1, 0, 4 * scores);
  cost.flops =
      static_cast<double>(cube.size()) * static_cast<double>(triangles * bands_of(cube) + 2 * scores);
  cost.double_precision = true;
  if constexpr (gpu::is_built) cost.gpu_path_exists = has_gpu_blas;
  return cost;
}

}  // namespace rowcol::spectral
