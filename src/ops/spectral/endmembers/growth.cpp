// Simplex growing and ATGP. Each pass projects the cube on one certain direction and on up to seven that were
// guessed from the tiles' best pixels. Its planes show how many of the guesses were right.

#include <algorithm>

#include "core/error.hpp"
#include "ops/spectral/endmembers/methods.hpp"

namespace rowcol::spectral {
namespace {

class Growth {
 public:
  /// Plane 0 holds the squared distances from `origin`.
  Growth(const Search& search, Values origin, std::vector<Pixel> found)
      : search_(search),
        scores_(search.scores),
        hull_(origin),
        found_(std::move(found)),
        reach_(scores_.best(0).score) {}

  /// `position` is of the pixel to add first.
  std::vector<Pixel> complete(int64_t position) {
    for (;;) {
      const std::vector<TileMax> maxima = best_maxima();
      const std::vector<Pixel> candidates = gather(maxima, position);
      accept(candidates.back());
      if (is_complete()) return std::move(found_);
      Hull guessed = hull_;
      const std::vector<Pixel> guesses = guess(guessed, maxima, candidates);
      scores_.compute({.yield = Yield::descents,
                       .origin = hull_.origin(),
                       .directions = std::span(guessed.directions()).last(guesses.size() + 1),
                       .base = scores_.plane(level_)});
      level_ = 0;
      position = farthest();
      for (const Pixel& expected : guesses) {
        Pixel next = expected.position == position ? expected : search_.scene.pixel(position);
        if (next.spectrum != expected.spectrum) break;
        accept(std::move(next));
        ++level_;
        position = farthest();
      }
    }
  }

 private:
  int64_t farthest() {
    const double margin = reach_ * scores_.rounding(hull_.directions().size());
    if (scores_.best(level_).score + margin < flatness * reach_) fail_as_flat(found_.size(), search_.count);
    return scores_.farthest_from(hull_, level_, margin);
  }

  bool is_complete() const { return std::ssize(found_) == search_.count; }

  void accept(Pixel pixel) {
    // The first edge, as it was computed directly, is the same on every device.
    const double squared = hull_.extend(pixel.spectrum);
    if (hull_.directions().size() == 1) first_edge_ = squared;
    if (squared == 0 || squared < flatness * first_edge_) fail_as_flat(found_.size(), search_.count);
    found_.push_back(std::move(pixel));
    search_.report(found_.size());
  }

  /// The last vertex needs no pass after it.
  int64_t guesses_after(int64_t found) const {
    return min<int64_t>(pass_directions, search_.count - found) - 1;
  }

  /// More candidates save a pass now and then, which pays only on a large cube.
  std::vector<TileMax> best_maxima() const {
    if (guesses_after(std::ssize(found_) + 1) <= 0) return {};
    std::vector<TileMax> maxima;
    std::ranges::copy_if(scores_.maxima(level_), std::back_inserter(maxima),
                         [](const TileMax& maximum) { return maximum.position >= 0; });
    const int64_t count =
        min(std::ssize(maxima), std::clamp<int64_t>(search_.scene.cube().pixels >> 15, 64, 128));
    std::nth_element(maxima.begin(), maxima.begin() + count - 1, maxima.end(),
                     [](const TileMax& a, const TileMax& b) { return a.score > b.score; });
    maxima.resize(count);
    return maxima;
  }

  std::vector<Pixel> gather(const std::vector<TileMax>& maxima, int64_t last) const {
    std::vector<int64_t> positions(maxima.size() + 1, last);
    std::ranges::transform(maxima, positions.begin(), &TileMax::position);
    return search_.scene.gather(positions);
  }

  /// Grows `hull` on the candidates alone. The scores of the maxima lack only the hull's last direction.
  std::vector<Pixel> guess(Hull& hull, const std::vector<TileMax>& maxima,
                           const std::vector<Pixel>& candidates) const {
    const int64_t wanted = guesses_after(std::ssize(found_));
    std::vector<double> squares(maxima.size());
    std::ranges::transform(maxima, squares.begin(), &TileMax::score);
    std::vector<Pixel> guesses;
    while (std::ssize(guesses) < wanted) {
      const Spectrum& direction = hull.directions().back();
      const double offset = dot(hull.origin(), direction);
      for (std::size_t i = 0; i < squares.size(); ++i) {
        const double along = dot(candidates[i].spectrum, direction) - offset;
        squares[i] -= along * along;
      }
      const auto best = std::max_element(squares.begin(), squares.end());
      if (*best <= flatness * reach_) break;
      hull.extend(guesses.emplace_back(candidates[best - squares.begin()]).spectrum);
    }
    return guesses;
  }

  const Search& search_;
  Scores& scores_;
  Hull hull_;
  std::vector<Pixel> found_;
  double reach_;  ///< The largest squared distance from the origin.
  double first_edge_ = 0;
  int64_t level_ = 0;  ///< The plane of the distances from which the last vertex was chosen.
};

int64_t farthest_from_mean(const Search& search) {
  const Spectrum& mean = search.scene.mean();
  const int64_t position = search.farthest_from(mean);
  // Beside a small spread, the mean's rounding would break ties.
  if (dot(mean, mean) < 100 * search.scores.best(0).score) return position;
  return search.farthest_from(search.scene.refined_mean());
}

}  // namespace

std::vector<Pixel> grow_simplex(const Search& search) {
  const Pixel first = search.scene.pixel(search.first ? *search.first : farthest_from_mean(search));
  search.report(1);
  if (search.count == 1) return {first};
  const int64_t second = search.farthest_from(first.spectrum);
  return Growth(search, first.spectrum, {first}).complete(second);
}

std::vector<Pixel> generate_targets(const Search& search) {
  const Spectrum zeros = search.scene.zeros();
  const int64_t brightest = search.farthest_from(zeros);
  if (search.first && search.scene.pixel(*search.first).spectrum == zeros)
    fail(ErrorKind::value, "first is {}, a pixel of zeros", *search.first);
  return Growth(search, zeros, {}).complete(search.first.value_or(brightest));
}

}  // namespace rowcol::spectral
