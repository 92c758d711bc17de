#pragma once

// The pixels from which purifying starts.

#include "ops/spectral/purified/subspace.hpp"

namespace rowcol::spectral::purified {

/// The coordinates of one pixel for each spectrum, with zeros past the first `count`.
using Start = std::vector<Spectrum>;

/// Searches the first `count` coordinates: by N-FINDR, and by ATGP after damping the brightness. The second
/// is left off if it has the same pixels. Throws `FlatData` if the pixels span fewer dimensions.
std::vector<Start> find_starts(const Subspace& subspace, const Coordinates& z, int64_t count);

}  // namespace rowcol::spectral::purified
