#pragma once

// How well a library explains a scene, and its abundances by class and without shade. Link librowcol_io.

#include "rowcol/scene.hpp"

namespace rowcol {

/// Computes the root mean square misfit of each pixel of a `scene`, in its scaled units. The `library` is
/// resampled as for `unmix`.
/// @param abundances As `unmix` returns them.
/// @param notes Receives a sentence for each thing assumed or left out.
/// @throws value They share no band, or the shapes do not match.
ROWCOL_API Array residual(const Scene& scene, const Library& library, const View& abundances,
                          const ResidualOptions& options = {}, std::vector<std::string>* notes = nullptr);

/// Computes the misfit in a `scene` of `spectra` that have its bands, such as its endmembers.
/// @param abundances As `unmix` returns them.
/// @param notes As for a library.
ROWCOL_API Array residual(const Scene& scene, const View& spectra, const View& abundances,
                          const ResidualOptions& options = {}, std::vector<std::string>* notes = nullptr);

struct FractionsOptions {
  std::size_t struct_size = sizeof(FractionsOptions);
  /// Fits a spectrum of zeros too, and divides the others' abundances by their sum. The constraint must be
  /// `full` or `sum`.
  bool shade = false;
  std::optional<std::string_view> classes = {};  ///< The library's column of classes to sum by.
  std::vector<std::string>* notes = nullptr;     ///< Receives a sentence for each thing assumed or left out.
};

struct Fractions {
  Array values;                    ///< As the result of `unmix`, with a band for each name.
  std::vector<std::string> names;  ///< The classes in the order in which they first occur, or the spectra.
  Array residual;                  ///< That of the fit itself, before any division, and with the shade.
};

/// Unmixes a `scene` with a `library`, and returns the share of each class or spectrum, and the residual.
/// @param unmixing As for `unmix`. Its `out` is for the values, and must be in host memory.
/// @throws value As for `unmix`; there is no such column; or shade has no effect under the constraint.
ROWCOL_API Fractions fractions(const Scene& scene, const Library& library,
                               const FractionsOptions& options = {}, const UnmixOptions& unmixing = {});

}  // namespace rowcol
