#pragma once

// `pca` and `mnf` as scenes need them. It is no part of the public interface, and may change in any release.

#include "rowcol/detection.hpp"

namespace rowcol::detail {

enum class Transform : int { pca, mnf };

inline const char* name_of_call(Transform transform) { return transform == Transform::pca ? "pca" : "mnf"; }

/// A stored value stands for value * scale + offset.
struct Units {
  double scale = 1;                      ///< Positive.
  std::span<const double> offsets = {};  ///< One for each band, or none.
};

/// The results are those of the values that the stored ones stand for.
ROWCOL_API Components find_components(Transform transform, const View& cube, std::int64_t count,
                                      const ComponentsOptions& options, const Units& units = {});

}  // namespace rowcol::detail
