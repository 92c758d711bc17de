#pragma once

// The small problems between the two reads of a cube. They are solved on the host, so all devices agree.

#include "ops/spectral/detection/background.hpp"
#include "ops/spectral/detection/leading_axes.hpp"
#include "rowcol/detection.hpp"

namespace rowcol::spectral {

struct Noise {
  std::vector<int64_t> places;  ///< Among the used bands, of those that have any.
  Array whitening;              ///< Of these, in the differences' scaled units.
};

/// Nothing if there are too few differences.
std::optional<Noise> noise_of(const Summary& differences, const std::vector<int64_t>& used);

/// Both are in the background's scaled units.
Axes principal_axes(const Background& background, const std::vector<int64_t>& used, int64_t count);
Axes noise_adjusted_axes(const Background& background, const std::optional<Noise>& noise,
                         const std::vector<int64_t>& used, int64_t count);

/// `method` is not automatic. `targets` has all the bands of one spectrum after the other, unscaled.
Filter detector_filter(const Summary& pixels, const std::vector<int64_t>& used, Detector method,
                       Values targets);

}  // namespace rowcol::spectral
