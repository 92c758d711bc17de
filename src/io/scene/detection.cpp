#include "rowcol/detail/detection.hpp"

#include <algorithm>

#include "core/visit.hpp"

namespace rowcol::detail {
namespace {

DType smallest_type_for(std::size_t largest, bool is_signed) {
  if (is_signed)
    return largest <= INT8_MAX ? DType::int8 : largest <= INT16_MAX ? DType::int16 : DType::int32;
  return largest <= UINT8_MAX ? DType::uint8 : largest <= UINT16_MAX ? DType::uint16 : DType::uint32;
}

}  // namespace

Components components_of(Transform transform, SceneData scene, std::int64_t count,
                         const ComponentsOptions& options) {
  calibrate(scene, true);
  return find_components(transform, scene.cube, count, scene.select(options),
                         {unit_length(scene), scene.offsets});
}

ClassMap class_map(const Array& classes, const std::vector<std::string>& names, const Raster& scene,
                   bool holds_names) {
  const int first = holds_names ? 1 : 0;
  ClassMap map{empty(classes.shape, smallest_type_for(names.size() - 1 + first, !holds_names)), {}};
  visit(map.values.dtype, [&]<class T>(Tag<T>) {
    if constexpr (std::is_integral_v<T> && sizeof(T) <= 4) {
      std::ranges::transform(std::span(classes.as<std::int32_t>(), classes.size()),
                             static_cast<T*>(map.values.data),
                             [&](std::int32_t number) { return static_cast<T>(number + first); });
    }
  });
  if (!holds_names) return map;
  map.raster = result_raster(scene, map.values.dtype, {"class"});
  map.raster.metadata.ignore_value = 0;
  map.raster.class_names = names;
  map.raster.class_names.insert(map.raster.class_names.begin(), "Unclassified");
  return map;
}

}  // namespace rowcol::detail
