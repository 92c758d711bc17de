#pragma once

// The figures in the report of `rowcol unmix`. The arrays are on the host; see pictures.hpp for channels. It
// is no part of the public interface, and may change in any release.

#include <vector>

#include "rowcol/detail/spectra.hpp"

namespace rowcol::detail {

/// Of one material's abundances, in the pixels that have any. Without such pixels, the first three are NaN.
struct Share {
  double mean;
  double least;
  double greatest;
  double dominant;  ///< The share of those pixels in which it has the greatest.
};

struct Shares {
  std::vector<Share> each;
  std::vector<std::int64_t> by_falling_mean;
  /// A channel of the first material with the greatest abundance, or -1 where none is above zero.
  Array dominant;
  Array greatest;  ///< A channel of that abundance.
};

/// For rows x columns x materials, with NaN for the pixels that are left out.
ROWCOL_API Shares shares_of(const View& abundances);

/// A channel that leaves out the pixels that this one does.
ROWCOL_API Array ones_where_kept(const Array& channel);
/// Of two channels. Zero over zero is zero.
ROWCOL_API Array quotients(const Array& numerators, const Array& denominators);

/// The multiple of `reference` that is nearest to `spectrum` over `bands`, and NaN in the other bands.
ROWCOL_API std::vector<double> scaled_to(const std::vector<double>& spectrum,
                                         const std::vector<double>& reference, BandList bands);

}  // namespace rowcol::detail
