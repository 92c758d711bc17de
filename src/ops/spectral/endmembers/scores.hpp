#pragma once

// Planes with a score for each pixel, on the working device, and the choice of the best pixel in one.

#include <array>
#include <functional>

#include "ops/spectral/endmembers/scene.hpp"
#include "ops/spectral/endmembers/tile_argmax.hpp"

namespace rowcol::spectral {

/// Scores this close to the best, relatively, are tied.
inline constexpr double tie = 1e-10;

/// What one pass computes; see `Yield`.
struct Request {
  Yield yield;
  Values origin;
  std::span<const Spectrum> directions = {};
  Values offsets = {};
  const double* base = nullptr;  ///< By default, zero for the pixels that are kept.
};

class Scores {
 public:
  explicit Scores(const Scene& scene);

  void compute(const Request& request);
  /// `write` fills plane 0 in place of a pass.
  void compute_with(const std::function<void(double*)>& write);
  const double* plane(int64_t level) const { return planes_ + level * scene_.cube().pixels; }
  std::span<const TileMax> maxima(int64_t level) const {
    return {maxima_ + level * tiles_, std::size_t(tiles_)};
  }
  const TileMax& best(int64_t level) const { return best_[level]; }

  /// The most that rounding moves a squared distance, as a share of the squared length that it started from.
  double rounding(std::size_t directions) const;

  /// The position that `direct` scores best, the lowest of those tied. The plane must be within `margin` of
  /// `direct`.
  int64_t choose(int64_t level, double margin, const std::function<double(Values)>& direct);
  int64_t farthest_from(const Hull& hull, int64_t level, double margin);

  /// The pixels that were chosen so far, or set the bar for a choice. Some are listed twice.
  const std::vector<int64_t>& contenders() const { return contenders_; }

 private:
  void find_best(int levels);
  std::vector<int64_t> rivals(int64_t level, const TileMax& maximum, double threshold);

  const Scene& scene_;
  int64_t tile_;
  int64_t tiles_;
  double* planes_;
  double* posted_panel_;
  double* panel_;
  TileMax* maxima_;
  uint8_t* marks_ = nullptr;
  std::array<TileMax, pass_directions> best_{};
  std::vector<int64_t> contenders_;
};

}  // namespace rowcol::spectral
