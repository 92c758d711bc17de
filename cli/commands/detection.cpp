// Classes, components and detectors of hyperspectral cubes.

#include <fmt/format.h>

#include <rowcol/detail/detection.hpp>

#include "several.hpp"
#include "spectral/library.hpp"
#include "spectral/maps.hpp"

namespace rowcol::cli {
namespace {

/// A format with a map needs rows and columns, so a list of pixels becomes one column.
Scene scene_for_output(const Arguments& arguments, Scene scene) {
  if (!keeps_metadata(arguments) || scene.cube.rank() != 2) return scene;
  scene.cube = as_image(scene.cube);
  if (scene.mask) {
    scene.mask->shape.push_back(1);
    scene.mask->strides.push_back(1);
  }
  return scene;
}

void run_classify(const Arguments& arguments) {
  const auto max_angle = arguments.get("--max-angle", parse_real);
  Scene scene = scene_for_output(arguments, load_cube(arguments));
  const Library library = load_library(arguments, 1, scene, detail::Purpose::angles);
  detail::calibrate(scene, false);
  const Array classes =
      classify(scene.cube, library.spectra, scene.select(ClassifyOptions{.max_angle = max_angle}));
  const detail::ClassMap map = detail::class_map(classes, library.names, scene, keeps_metadata(arguments));
  write_result(arguments, map.values, map.raster);
}

/// The spectrum that --spectrum names, or else all.
Array load_targets(const Arguments& arguments, Scene& scene) {
  const Library library = load_library(arguments, 1, scene, detail::Purpose::amounts);
  if (!arguments.has("--spectrum")) {
    if (library.names.size() > 1) {
      print_notes(arguments.inputs[1],
                  {fmt::format("all its {} spectra are targets; --spectrum picks one, such as \"{}\"",
                               library.names.size(), library.names[0])});
    }
    return library.spectra;
  }
  const std::string& name = arguments.all("--spectrum")[0];
  if (const auto matches = std::ranges::count(library.names, name); matches != 1) {
    throw Error(ErrorKind::value, fmt::format("{}: {} of its spectra are named \"{}\"; the first is \"{}\"",
                                              arguments.inputs[1], matches, name, library.names.at(0)));
  }
  return library.spectra.slice(0, std::ranges::find(library.names, name) - library.names.begin(), 1);
}

void run_detect(const Arguments& arguments) {
  DetectOptions options{.method = arguments.get("--method", parse_detector).value_or(Detector::automatic)};
  const bool has_target = arguments.inputs.size() > 1;
  for (const char* const option : {"--spectrum", "--library-scale"}) {
    if (!has_target && arguments.has(option)) throw UsageError(std::string(option) + " needs a TARGET");
  }
  Scene scene = scene_for_output(arguments, load_cube(arguments));
  Array targets = has_target ? load_targets(arguments, scene) : Array();
  detail::calibrate(scene, true);
  if (has_target) options.target = targets = detail::in_stored_units(targets, scene);
  write_map(arguments, scene.select(options),
            [&](const DetectOptions& chosen) { return detect(scene.cube, chosen); }, scene,
            {options.method == Detector::matched ? "matched filter"
             : has_target                        ? "ACE"
                                                 : "RX"});
}

Command components_command(detail::Transform transform, const char* summary, const char* band_name,
                           const Option& mask) {
  const Several several{{"scores", "components", "variances", "mean"}, false};
  std::vector<Option> options{{"--count", "N", "How many components to keep", true}, mask};
  std::ranges::copy(several.options(), std::back_inserter(options));
  const auto run = [=](const Arguments& arguments) {
    const std::int64_t count = arguments.get("--count", parse_integer<std::int64_t>).value();
    several.check_outputs(arguments);
    Scene scene = load_cube(arguments);
    if (transform == detail::Transform::pca) scene = scene_for_output(arguments, scene);
    const Components found = detail::components_of(transform, scene, count, {.device = scene.device});
    several.write(arguments, detail::arrays_in(found),
                  keeps_metadata(arguments) ? detail::result_raster(scene, found.scores.dtype,
                                                                    detail::numbered_names(band_name, count))
                                            : detail::Raster());
  };
  return on_images({detail::name_of_call(transform),
                    summary,
                    "scene.hdr --count 10 -o scores.hdr --variances variances.csv",
                    {"CUBE"},
                    with_cube_options(options),
                    run});
}

}  // namespace

void add_detection_commands(Commands& commands) {
  const Option mask = pixel_mask_option();
  commands.push_back(on_images(
      {"classify",
       "For each pixel, the one of SPECTRA at the smallest angle",
       "scene.hdr library.sli --max-angle 0.1 -o classes.hdr",
       {"CUBE", "SPECTRA"},
       with_cube_options(
           {{"--max-angle", "X", "Leave pixels unclassified that are more radians from every spectrum"},
            mask,
            library_scale_option()}),
       run_classify}));
  commands.push_back(components_command(detail::Transform::pca,
                                        "The principal components of a hyperspectral cube", "PC", mask));
  commands.push_back(components_command(detail::Transform::mnf,
                                        "The minimum noise fraction transform of a cube", "MNF", mask));
  commands.push_back(on_images(
      {"detect",
       "Each pixel's score as an anomaly, or as the spectrum in TARGET",
       "scene.hdr library.sli --spectrum grass -o scores.hdr",
       {"CUBE"},
       with_cube_options(
           {{"--method", "NAME", "rx (the default without a TARGET), ace (the default with one) or matched"},
            {"--spectrum", "NAME", "The one of TARGET's spectra to look for (default: all)"},
            mask,
            library_scale_option()}),
       run_detect,
       "TARGET"}));
}

}  // namespace rowcol::cli
