// What remains true of a raster's results.

#include <cmath>

#include "io/common/raster.hpp"
#include "io/common/text.hpp"
#include "rowcol/detail/spectra.hpp"

namespace rowcol {

detail::Raster detail::map_of(const Raster& raster) {
  return {.metadata = {.map_information = raster.metadata.map_information},
          .crs = raster.crs,
          .transform = raster.transform};
}

detail::Raster detail::pooled(const Raster& raster, const Dims& shape, AxisPair size,
                              const PoolOptions& options, std::vector<std::string>& notes) {
  if (io::describes_spectra(raster, shape)) {
    notes.emplace_back("its wavelengths, names and scales are left out, since its bands are pooled");
    return {};
  }
  const auto from_front = [&](int axis) { return axis < 0 ? axis + shape.size() : axis; };
  if (from_front(options.axes.rows) != 0 || from_front(options.axes.columns) != 1) {
    if (raster.transform || raster.mask || raster.metadata.ignore_value || !raster.scales.empty() ||
        !raster.metadata.wavelengths.empty())
      notes.emplace_back(
          "its map, wavelengths, scales and marks of no data are left out, since the axes are not 0,1");
    return {};
  }
  Raster result = raster;
  const AxisPair stride = options.stride.value_or(size);
  for (const auto& [key, value] : raster.metadata.map_information) {
    if (key == "map info" ? !raster.transform
                          : !io::is_one_of(key, {"coordinate system string", "projection info"}))
      notes.push_back(
          fmt::format("its \"{}\" is left out, since it cannot be adapted to the new pixels", key));
  }
  result.metadata.map_information.clear();
  if (result.transform) {
    for (double* const terms : {result.transform->data(), result.transform->data() + 3}) {
      // A new pixel has the centre of its window.
      terms[0] += (terms[1] * static_cast<double>(size.columns - stride.columns) +
                   terms[2] * static_cast<double>(size.rows - stride.rows)) /
                  2;
      terms[1] *= static_cast<double>(stride.columns);
      terms[2] *= static_cast<double>(stride.rows);
    }
  }
  if (raster.mask)
    result.mask = pool(*raster.mask, size, {.stride = stride, .mode = PoolMode::min, .device = "cpu"});
  if (options.mode == PoolMode::sum || options.mode == PoolMode::mean) result.class_names.clear();
  if (options.mode == PoolMode::sum) {
    const double count = static_cast<double>(size.rows) * static_cast<double>(size.columns);
    for (double& offset : result.offsets) offset *= count;
    if (result.metadata.ignore_value) *result.metadata.ignore_value *= count;
  }
  return result;
}

Array detail::without_no_data(const Array& mask, const Raster& raster) {
  if (!raster.metadata.ignore_value && !raster.mask) return mask;
  const Array values = copy(with_gaps_as_nan(mask, raster.metadata.ignore_value), {.dtype = DType::float64});
  Array kept = empty(mask.shape, DType::uint8);
  const std::int64_t bands = raster.mask ? mask.size() / raster.mask->size() : 1;
  for (std::int64_t i = 0; i < kept.size(); ++i) {
    const double value = values.as<double>()[i];
    const bool is_hidden = raster.mask && raster.mask->as<std::uint8_t>()[i / bands] == 0;
    kept.as<std::uint8_t>()[i] = value != 0 && !std::isnan(value) && !is_hidden ? 1 : 0;
  }
  return kept;
}

}  // namespace rowcol
