#pragma once

// Classes and components of scenes, for the front ends. It is no part of the public interface, and may change
// in any release.

#include "rowcol/detail/components.hpp"
#include "rowcol/detail/scene.hpp"

namespace rowcol::detail {

/// In the scene's scaled units.
ROWCOL_API Components components_of(Transform transform, SceneData scene, std::int64_t count,
                                    const ComponentsOptions& options);

struct ClassMap {
  Array values;
  Raster raster;
};

/// What `classify` gave on the host, in the smallest type and with the scene's map. With `holds_names`, 0 is
/// unclassified and the spectra count from 1, as in ENVI. Otherwise the numbers stay as they are.
ROWCOL_API ClassMap class_map(const Array& classes, const std::vector<std::string>& names,
                              const Raster& scene, bool holds_names);

}  // namespace rowcol::detail
