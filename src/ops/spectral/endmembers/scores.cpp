#include "ops/spectral/endmembers/scores.hpp"

#include <algorithm>

#include "core/arithmetic/error_free.hpp"
#include "core/error.hpp"
#include "ops/spectral/functors.hpp"
#include "ops/spectral/tiled.hpp"

namespace rowcol::spectral {
namespace {

constexpr int64_t most_tiles = 512;
constexpr int64_t shortest_tile = 32;
constexpr int64_t rivals_at_once = 512;

/// The origin, then the directions.
int64_t panel_length(const Cube& cube) { return (pass_directions + 1) * cube.padded_bands(); }

}  // namespace

Scores::Scores(const Scene& scene)
    : scene_(scene),
      tile_(round_up(ceil_div(scene.cube().pixels, most_tiles), shortest_tile)),
      tiles_(ceil_div(scene.cube().pixels, tile_)),
      planes_(temporary<double>(scene.context(), pass_directions * scene.cube().pixels)),
      posted_panel_(mapped_buffer<double>(scene.context(), panel_length(scene.cube()))),
      panel_(temporary<double>(scene.context(), panel_length(scene.cube()))),
      maxima_(mapped_buffer<TileMax>(scene.context(), pass_directions * tiles_)) {}

void Scores::compute(const Request& request) {
  Context& context = scene_.context();
  const Cube& cube = scene_.cube();
  const int64_t padded = cube.padded_bands();
  const Dims length{panel_length(cube)};
  std::fill_n(posted_panel_, length[0], 0);
  std::copy(request.origin.begin(), request.origin.end(), posted_panel_);
  for (int64_t index = 0; index < std::ssize(request.directions); ++index) {
    for (int64_t band = 0; band < cube.bands; ++band)
      posted_panel_[padded + panel_entry(index, band, padded)] = request.directions[index][band];
  }
  context.copy(row_major(context, posted_panel_, DType::float64, length),
               row_major(context, panel_, DType::float64, length));

  const bool has_one_level = request.yield == Yield::length || request.yield == Yield::ratio;
  Pass pass{scene_.frame_around(panel_), request.yield, panel_ + padded,
            has_one_level ? 1 : static_cast<int>(request.directions.size()), planes_};
  if (request.base != nullptr) pass.base = request.base;
  std::copy(request.offsets.begin(), request.offsets.end(), pass.offsets);
  context.streaming() != nullptr ? run_pass_in_tiles(context, pass) : run_pass(context.gpu(), pass);
  find_best(pass.levels);
  if (request.yield == Yield::length) contenders_.push_back(best_[0].position);
}

void Scores::compute_with(const std::function<void(double*)>& write) {
  write(planes_);
  find_best(1);
}

void Scores::find_best(int levels) {
  find_tile_maxima(scene_.context().gpu(), levels * tiles_, {scene_.cube(), planes_, tile_, tiles_, maxima_});
  await_device(scene_.context());
  for (int level = 0; level < levels; ++level) {
    TileMax best = TileMax::none();
    for (const TileMax& maximum : maxima(level)) {
      if (maximum.score >= best.runner_up) best = TileMax::merged(best, maximum);
    }
    best_.at(level) = best;
  }
}

double Scores::rounding(std::size_t directions) const {
  // Each of the k products is off by at most bands * 2^-53 of the length, and they sum to sqrt(k) lengths.
  const auto k = static_cast<double>(directions);
  return (static_cast<double>(scene_.used_bands().size() + 4) * (1 + 2 * std::sqrt(k)) + 4 * k) * 0x1p-53;
}

std::vector<int64_t> Scores::rivals(int64_t level, const TileMax& maximum, double threshold) {
  const Cube& cube = scene_.cube();
  int64_t first = cube.pixels;
  int64_t last = 0;
  for (int64_t tile = 0; tile < tiles_; ++tile) {
    if (maxima(level)[tile].score < threshold) continue;
    first = min(first, tile * tile_);
    last = min((tile + 1) * tile_, cube.pixels);
  }
  if (marks_ == nullptr) marks_ = temporary<uint8_t>(scene_.context(), cube.pixels);
  for_each_index(
      scene_.context().gpu(), last - first, 1,
      MarkRivals{cube, plane(level), threshold, cube.storage_index_of(maximum.position), first, marks_});
  std::vector<uint8_t> marks(last - first);
  download(scene_.context(), marks_, marks.data(), last - first);
  std::vector<int64_t> positions;
  for (auto mark = marks.begin(); (mark = std::find(mark, marks.end(), 1)) != marks.end(); ++mark)
    positions.push_back(cube.position_of(first + (mark - marks.begin())));
  return positions;
}

int64_t Scores::choose(int64_t level, double margin, const std::function<double(Values)>& direct) {
  const TileMax maximum = best(level);
  if (maximum.position < 0) fail(ErrorKind::value, "no pixel has a score");
  contenders_.push_back(maximum.position);
  const double threshold = maximum.score - tie * std::abs(maximum.score) - 2 * margin;
  if (!is_finite(maximum.score) || maximum.runner_up < threshold) return maximum.position;
  std::vector<int64_t> positions = rivals(level, maximum, threshold);
  if (positions.size() == 1) return contenders_.emplace_back(positions[0]);

  std::sort(positions.begin(), positions.end());
  std::vector<double> scores(positions.size());
  for (int64_t first = 0; first < std::ssize(positions); first += rivals_at_once) {
    const int64_t last = min(first + rivals_at_once, std::ssize(positions));
    const std::vector<Pixel> pixels = scene_.gather({positions.begin() + first, positions.begin() + last});
    parallel_ranges(last - first, 32, [&](int64_t begin, int64_t end) {
      for (int64_t i = begin; i < end; ++i) scores[first + i] = direct(pixels[i].spectrum);
    });
  }
  const auto highest = std::max_element(scores.begin(), scores.end());
  const auto chosen =
      std::ranges::find_if(scores, [&](double score) { return score >= *highest * (1 - tie); });
  contenders_.push_back(positions[highest - scores.begin()]);
  return contenders_.emplace_back(positions[chosen - scores.begin()]);
}

int64_t Scores::farthest_from(const Hull& hull, int64_t level, double margin) {
  return choose(level, margin, [&](Values point) { return hull.squared_distance(point); });
}

}  // namespace rowcol::spectral
