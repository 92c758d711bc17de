#pragma once

// What the report shows of a run's abundances and residuals.

#include <functional>
#include <rowcol/detail/shares.hpp>

#include "spectral/findings.hpp"

namespace rowcol::cli {

/// What a run was asked to do.
struct Run {
  std::string source;                   ///< The cube's file.
  std::string settings;                 ///< Some sentences.
  std::vector<std::string> words = {};  ///< Of the command.
  Constraint constraint = Constraint::full;
  std::optional<std::string> class_column = {};  ///< Set if the abundances are already summed by it.

  bool has_bounded_abundances() const {
    return constraint == Constraint::full || constraint == Constraint::scaled;
  }
};

/// A class of spectra, or a spectrum if they are not grouped.
struct Material {
  std::string name;
  std::int64_t index;                 ///< Among the classes or the spectra.
  std::vector<std::int64_t> spectra;  ///< By falling mean abundance, if that is known.
  detail::Share share;
};

/// A value for each pixel.
struct Layer {
  std::string png;
  std::string values;  ///< The bytes of a float32 for each pixel of that picture.
  double median = 0;
  double high = 0;  ///< The 99th percentile.
  double top = 0;   ///< Where its colours end.
};

/// Each pixel's greatest abundance, and whose it is. Both are as `Layer::values`.
struct Leaders {
  std::string indices;
  std::string abundances;
};

/// The residuals and the magnitudes of the pixels, as channels in the scene's scaled units.
struct Misfit {
  Array residuals;
  Array magnitudes;
};

struct Contents {
  /// The first materials have a colour and a map of their own.
  static constexpr std::size_t most_shown = 12;

  std::vector<detail::Share> shares;  ///< Of the spectra; none if the run summed them by class.
  std::optional<std::string> class_column;
  /// By falling mean abundance, unless they are a few spectra.
  std::vector<Material> materials;
  std::int64_t left_out = 0;
  Layer residual;
  Layer magnitude;
  Layer relative;  ///< The one over the other.

  // The rest is for an image.

  std::int64_t step = 1;  ///< The pictures have every n-th row and column.
  Dims shape;             ///< Their rows and columns.
  std::string scene_png;
  std::string dominant_png;
  std::vector<Layer> maps;
  double lowest_abundance = 0;             ///< Where the maps' colours start.
  std::optional<Leaders> leading_spectra;  ///< Unless each has a map.
  std::optional<Leaders> leading_classes;  ///< The same.

  std::size_t shown() const { return std::min(materials.size(), most_shown); }
};

/// `abundances` has three axes, and `picture` is of the scene if that is an image. `png_of` encodes a
/// picture.
Contents contents_of(const Run& run, const Findings& findings, const Array& abundances, const Misfit& misfit,
                     const std::optional<Array>& picture,
                     const std::function<std::string(const Array&)>& png_of);

}  // namespace rowcol::cli
