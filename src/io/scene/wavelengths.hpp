#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "rowcol/detail/scene.hpp"

namespace rowcol::detail {

/// The unit that a heading such as "Wavelength (microns)" names; empty if it names none.
std::string unit_in(std::string_view heading);

/// The positions of the wavelengths in rising order.
std::vector<std::int64_t> rising_order(std::span<const double> wavelengths);

/// Leaves out those of the bands that the scene uses, and names them before the reason.
void drop_bands(std::vector<std::int64_t> bands, std::string_view reason, SceneData& scene, Notes& notes);
/// The same for a bad-band list, which may be empty.
void drop_bands_not_in(const std::vector<bool>& good_bands, SceneData& scene, Notes& notes);

}  // namespace rowcol::detail
