#pragma once

// A cube as the user's file and options describe it.

#include <rowcol/detail/scene.hpp>

#include "command.hpp"

namespace rowcol::cli {

struct Scene : detail::SceneData {
  Device device;

  bool is_image() const { return cube.rank() == 3; }
  /// The wavelengths, or else the bands' numbers from 1.
  std::vector<double> axis() const;
  /// Such as "wavelength (nm)", or "band".
  std::string axis_name() const;

  template <class Options>
  Options select(Options options) const {
    options.device = device;
    return SceneData::select(options);
  }
};

/// The same pixels with three axes: a list of them becomes one column.
Array as_image(Array array);

/// `own` and the options that describe a cube.
std::vector<Option> with_cube_options(std::vector<Option> own);

/// From the first input.
Scene load_scene(const Arguments& arguments);
/// The same, with a note if a matrix seems to have a band in each row.
Scene load_cube(const Arguments& arguments);

inline Option pixel_mask_option() { return {"--mask", "FILE", "Leave out the pixels that are zero in it"}; }
inline Option library_scale_option() {
  return {"--library-scale", "X", "Multiplies the spectra's values, in place of their own scale"};
}

/// For --scale and --library-scale.
double parse_scale(const std::string& text);

/// In floating point. Pixels that are left out join no mean, and stay left out.
Scene smoothed(const Scene& scene, AxisPair radius);

}  // namespace rowcol::cli
