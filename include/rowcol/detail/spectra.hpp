#pragma once

// What the hyperspectral commands compute besides the public calls. The arrays are on the host. It is no part
// of the public interface, and may change in any release.

#include <vector>

#include "rowcol/spectral.hpp"
#include "rowcol/window.hpp"

namespace rowcol::detail {

using BandList = std::span<const std::int64_t>;

// The axis of the bands

ROWCOL_API std::vector<double> first_row(const View& matrix);
/// Whether the numbers only rise or only fall, as wavelengths do.
ROWCOL_API bool is_steady(const std::vector<double>& numbers);
/// Whether the numbers just count, from 0 or 1.
ROWCOL_API bool only_counts(const std::vector<double>& numbers);
/// The same numbers, in the same unit or in nanometres for micrometres.
ROWCOL_API bool is_same_axis(const std::vector<double>& a, const std::vector<double>& b);

// Libraries of spectra, count x bands

/// With NaN for the ignore value, in a float64 copy if there is one.
ROWCOL_API Array with_gaps_as_nan(const Array& values, std::optional<double> ignore_value);

struct Gap {
  std::int64_t spectrum;
  std::int64_t band;
  double value;
};

/// The first value in `bands` that is not finite.
ROWCOL_API std::optional<Gap> find_gap(const View& spectra, BandList bands);

struct Match {
  std::int64_t index;  ///< In the reference.
  double angle;
};

/// For each spectrum, the reference at the smallest angle; empty where no angle is defined. It passes over
/// each one's match in `taken`, if that is not empty, and so finds the runner-up.
ROWCOL_API std::vector<std::optional<Match>> nearest_spectra(
    const View& spectra, const View& reference, BandList bands,
    std::span<const std::optional<Match>> taken = {});
/// How many spectra have no angle to any other, since they are zero or have a gap.
ROWCOL_API std::int64_t count_unmatchable(const View& spectra, BandList bands);

// Cubes, rows x columns x bands

struct MaskedCube {
  Array cube;
  Array mask;  ///< uint8, with zero for the pixels that are left out.
};

/// The box filter in floating point. The pixels that `unmix` leaves out under `selection` join no mean.
ROWCOL_API MaskedCube smooth_cube(const View& cube, AxisPair radius, const UnmixOptions& selection);

/// `residual` times `unit`.
ROWCOL_API Array residual_in_units(double unit, const View& cube, const View& spectra, const View& abundances,
                                   const ResidualOptions& options);

}  // namespace rowcol::detail
