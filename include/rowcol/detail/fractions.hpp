#pragma once

// The steps behind rowcol/fractions.hpp. It is no part of the public interface, and may change in any
// release.

#include "rowcol/detail/scene.hpp"
#include "rowcol/fractions.hpp"

namespace rowcol::detail {

/// How the spectra's abundances become the fractions that are reported.
struct Grouping {
  bool has_shade = false;
  bool is_by_class = false;
  std::vector<std::string> names;         ///< Of the fractions: the classes, or else the spectra.
  std::vector<std::int64_t> fraction_of;  ///< For each spectrum.
};

/// Throws if the shade would have no effect.
ROWCOL_API void check_shade(bool has_shade, Constraint constraint);
ROWCOL_API Grouping grouping_of(const std::vector<std::string>& names,
                                const std::vector<ClassColumn>& columns, const FractionsOptions& options);

/// Of row-major abundances on the host. `divides` makes each pixel's fractions sum to one.
ROWCOL_API Array summed(const Array& fit, const Grouping& grouping, bool divides);

/// For a calibrated scene, and spectra in its stored units. `residuals` receives those of the fit itself, in
/// the scene's scaled units.
ROWCOL_API Array fractions_of(const SceneData& scene, const View& spectra, const Grouping& grouping,
                              const UnmixOptions& options, Array* residuals = nullptr);

}  // namespace rowcol::detail
