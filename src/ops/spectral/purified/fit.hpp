#pragma once

// Spectra in the subspace, and the rounds that move each to the weighted mean of its nearly pure pixels.

#include "ops/spectral/purified/subspace.hpp"

namespace rowcol::spectral::purified {

/// The axes beyond the count of spectra, on which the variation that they leave unexplained is measured.
inline constexpr int spare_axes = 12;

/// Its memory lasts as long as the scope in which it was made.
class Fit {
 public:
  /// Only the spectra's directions matter.
  Fit(const Scene& scene, const Coordinates& z, std::vector<Spectrum> spectra);

  void purify_once();
  /// The mean sine of the angle from a pixel to the spectra's cone, weighted by the root of its brightness.
  double misfit() const;

  const std::vector<Spectrum>& spectra() const { return spectra_; }
  /// Of each spectrum's pixel of greatest weight in the last round.
  const std::vector<int64_t>& positions() const { return positions_; }
  /// For each spectrum, the means of any planes under the last round's weights.
  std::vector<Spectrum> means_of(const double* planes, int count) const;

 private:
  /// Returns weights x columns.
  std::vector<double> run(Round round) const;
  std::vector<double> find_spreads();
  std::vector<TileMax> find_peaks() const;

  const Scene& scene_;
  Coordinates z_;
  std::vector<Spectrum> spectra_;
  double* shares_;
  std::vector<Reach> reaches_;
  std::vector<int64_t> positions_;
};

struct BestFit {
  Fit fit;
  double misfit;
};

/// Purifies both starts. It reports each round. Throws `FlatData` if the pixels span too few dimensions.
BestFit best_fit(const Subspace& subspace, const Coordinates& z, int64_t count, Progress progress = {});

}  // namespace rowcol::spectral::purified
