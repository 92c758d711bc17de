#pragma once

// The statistics of all pixels, and the scores that a filter made from them gives each one.

#include <functional>

#include "ops/runtime/operation.hpp"
#include "ops/spectral/endmembers/scene.hpp"

namespace rowcol::spectral {

struct Background {
  Summary pixels;
  Summary differences;  ///< From the neighbour to the lower right, if they were asked for.
};

/// Both are float64 matrices on the host, whose rows have all the cube's bands and apply to its scaled pixels
/// less their mean. `WriteScores` says what the score is.
struct Filter {
  std::optional<Array> directions = {};
  std::optional<Array> whitening = {};
};

/// A cube that is read twice: for its background, and then for its scores.
struct Scoring {
  const View& cube;
  const std::optional<View>& mask;
  std::vector<int64_t> used;
  std::optional<double> ignore_value;
  /// Empty unless the differences are needed. It gets them before `fit`, while the GPU is still busy.
  std::function<void(const Summary&)> study_differences;
  const char* algorithm;
  /// Both may be called again, if the work starts over for lack of memory.
  std::function<Filter(const Background&)> fit;

  /// In tiles, if the context streams. `scores` is row-major.
  void run(Context& context, const MutableView& scores) const;
};

/// The cost of so many covariances and quadratic forms.
CostEstimate scoring_cost(const View& cube, int triangles, int64_t scores);

}  // namespace rowcol::spectral
