#pragma once

// Endmembers as weighted means of the nearly pure pixels, and a count that follows from how well they fit.

#include "ops/spectral/endmembers/scene.hpp"
#include "rowcol/detail/count.hpp"

namespace rowcol::spectral::purified {

/// The largest count that a suggestion tries.
inline constexpr int64_t most_fitted = 10;

struct Means {
  std::vector<Pixel> found;  ///< Multiplied by `scale`, and zero in the unused bands.
  double scale;
  std::vector<double> spectra;  ///< Count x bands, in the cube's own units and with all its bands.
};

/// Without a count, it takes the suggestion, and at least 1.
Means find_means(const Scene& scene, std::optional<int64_t> count, Progress progress);

detail::SuggestedCount suggest_count(const Scene& scene);

}  // namespace rowcol::spectral::purified
