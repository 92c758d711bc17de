#pragma once

// The suggested count of endmembers with its evidence, for the command's report. It is no part of the public
// interface, and may change in any release.

#include <vector>

#include "rowcol/spectral.hpp"

namespace rowcol::detail {

struct SuggestedCount {
  std::int64_t count = 0;
  /// The misfit of 1, 2, ... purified endmembers: the mean sine of the angle from a pixel to their cone. It
  /// is empty if the count was read from a cliff in the eigenvalues.
  std::vector<double> misfits;
};

/// `count_endmembers` by misfit, whatever `options.method` says.
ROWCOL_API SuggestedCount suggest_count(const View& cube, const CountEndmembersOptions& options = {});

}  // namespace rowcol::detail
