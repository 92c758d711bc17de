// The calls on cubes, for scenes.

#include <algorithm>

#include "core/options.hpp"
#include "rowcol/detail/detection.hpp"
#include "rowcol/detail/fractions.hpp"

namespace rowcol {
namespace {

using detail::Handles;
using detail::Purpose;

/// The scene without the bands and pixels that the options leave out.
template <class Options>
detail::SceneData narrowed(const Scene& whole, const Options& options) {
  detail::SceneData scene = Handles::data(whole);
  if (options.bands_axis != -1 && options.bands_axis != scene.cube.rank() - 1)
    fail(ErrorKind::value, "a scene has its bands last; give bands_axis with the array from load");
  if (options.ignore_value) scene.metadata.ignore_value = options.ignore_value;
  if constexpr (requires { options.mask; }) {
    if (options.mask) detail::add_mask(scene, copy(*options.mask, {.place = Place::host()}));
  }
  if (options.bands) {
    const auto& bands = *options.bands;
    for (const std::int64_t band : bands) {
      if (band < 0 || band >= scene.bands())
        fail(ErrorKind::value, "no band {}: they run from 0 to {}", band, scene.bands() - 1);
    }
    std::erase_if(scene.used_bands,
                  [&](std::int64_t band) { return std::ranges::find(bands, band) == bands.end(); });
  }
  if (scene.used_bands.empty()) fail(ErrorKind::value, "none of the scene's usable bands is left");
  return scene;
}

struct Prepared {
  detail::SceneData scene;  ///< Calibrated.
  Array spectra;            ///< In its stored units.
};

template <class Options>
Prepared prepared(const char* name, const Scene& scene, const Library* library, const Options& options,
                  Purpose purpose, bool offsets_cancel, detail::Notes* notes = nullptr) {
  return naming_errors(name, [&] {
    Prepared job{narrowed(scene, options), {}};
    detail::Notes unread;
    if (library != nullptr) {
      job.spectra = naming_errors("the library", [&] {
        return detail::match_library(Handles::data(*library), job.scene, purpose,
                                     notes != nullptr ? *notes : unread);
      });
    }
    detail::calibrate(job.scene, offsets_cancel);
    if (library != nullptr && purpose != Purpose::angles)
      job.spectra = detail::in_stored_units(job.spectra, job.scene);
    return job;
  });
}

Library as_library(const char* name, const View& spectra) {
  return naming_errors(
      name, [&] { return Handles::wrap(detail::library_of(copy(spectra, {.place = Place::host()}))); });
}

}  // namespace

Endmembers endmembers(const Scene& scene, const EndmembersOptions& given) {
  const EndmembersOptions options = with_defaults(given);
  if (!Handles::data(scene).scales.empty() && (options.out_spectra || options.out_log_volumes))
    fail(ErrorKind::value, "endmembers: a scene with scales takes no out for the spectra or the volumes");
  const Prepared job =
      prepared("endmembers", scene, nullptr, options, {}, detail::offsets_cancel_in(options));
  Endmembers found =
      detail::in_scaled_units(endmembers(job.scene.cube, job.scene.select(options)), job.scene);
  if (!Handles::data(scene).scales.empty()) found.spectra = copy(found.spectra, {.dtype = DType::float64});
  return found;
}

std::int64_t count_endmembers(const Scene& scene, const CountEndmembersOptions& given) {
  const CountEndmembersOptions options = with_defaults(given);
  const Prepared job = prepared("count_endmembers", scene, nullptr, options, {}, false);
  return count_endmembers(job.scene.cube, job.scene.select(options));
}

Array unmix(const Scene& scene, const Library& library, const UnmixOptions& given,
            std::vector<std::string>* notes) {
  const UnmixOptions options = with_defaults(given);
  const Purpose purpose = detail::purpose_of(options.constraint);
  const Prepared job =
      prepared("unmix", scene, &library, options, purpose, purpose == Purpose::shares, notes);
  return unmix(job.scene.cube, job.spectra, job.scene.select(options));
}

Array unmix(const Scene& scene, const View& spectra, const UnmixOptions& options,
            std::vector<std::string>* notes) {
  return unmix(scene, as_library("unmix: the spectra", spectra), options, notes);
}

Array residual(const Scene& scene, const Library& library, const View& abundances,
               const ResidualOptions& given, std::vector<std::string>* notes) {
  const ResidualOptions options = with_defaults(given);
  const Prepared job = prepared("residual", scene, &library, options, Purpose::amounts, false, notes);
  return detail::residual_in_units(detail::unit_length(job.scene), job.scene.cube, job.spectra, abundances,
                                   job.scene.select(options));
}

Array residual(const Scene& scene, const View& spectra, const View& abundances,
               const ResidualOptions& options, std::vector<std::string>* notes) {
  return residual(scene, as_library("residual: the spectra", spectra), abundances, options, notes);
}

Fractions fractions(const Scene& scene, const Library& library, const FractionsOptions& given,
                    const UnmixOptions& given_unmixing) {
  const FractionsOptions options = with_defaults(given);
  const UnmixOptions unmixing = with_defaults(given_unmixing);
  const detail::Grouping grouping = naming_errors("fractions", [&] {
    detail::check_shade(options.shade, unmixing.constraint);
    return detail::grouping_of(library.names(), Handles::data(library).classes, options);
  });
  const Purpose purpose = detail::purpose_of(unmixing.constraint);
  const Prepared job =
      prepared("fractions", scene, &library, unmixing, purpose, purpose == Purpose::shares, options.notes);
  Fractions found{{}, grouping.names, {}};
  found.values = detail::fractions_of(job.scene, job.spectra, grouping, unmixing, &found.residual);
  return found;
}

Array spectral_angle(const Scene& scene, const Library& library, const SpectralAngleOptions& given,
                     std::vector<std::string>* notes) {
  const SpectralAngleOptions options = with_defaults(given);
  const Prepared job = prepared("spectral_angle", scene, &library, options, Purpose::angles, false, notes);
  return detail::masked_angles(job.scene, job.spectra, options);
}

Array classify(const Scene& scene, const Library& library, const ClassifyOptions& given,
               std::vector<std::string>* notes) {
  const ClassifyOptions options = with_defaults(given);
  const Prepared job = prepared("classify", scene, &library, options, Purpose::angles, false, notes);
  return classify(job.scene.cube, job.spectra, job.scene.select(options));
}

Array classify(const Scene& scene, const View& spectra, const ClassifyOptions& options,
               std::vector<std::string>* notes) {
  return classify(scene, as_library("classify: the spectra", spectra), options, notes);
}

Components pca(const Scene& scene, std::int64_t count, const ComponentsOptions& given) {
  const ComponentsOptions options = with_defaults(given);
  return components_of(detail::Transform::pca, prepared("pca", scene, nullptr, options, {}, true).scene,
                       count, options);
}

Components mnf(const Scene& scene, std::int64_t count, const ComponentsOptions& given) {
  const ComponentsOptions options = with_defaults(given);
  return components_of(detail::Transform::mnf, prepared("mnf", scene, nullptr, options, {}, true).scene,
                       count, options);
}

Array detect(const Scene& scene, const DetectOptions& given, std::vector<std::string>* notes) {
  DetectOptions options = with_defaults(given);
  if (const auto target = std::exchange(options.target, {}))
    return detect(scene, as_library("detect: the target", *target), options, notes);
  const Prepared job = prepared("detect", scene, nullptr, options, {}, true);
  return detect(job.scene.cube, job.scene.select(options));
}

Array detect(const Scene& scene, const Library& target, const DetectOptions& given,
             std::vector<std::string>* notes) {
  DetectOptions options = with_defaults(given);
  if (options.target) fail(ErrorKind::value, "detect: give either a library or the options' target");
  const Prepared job = prepared("detect", scene, &target, options, Purpose::amounts, true, notes);
  options.target = job.spectra;
  return detect(job.scene.cube, job.scene.select(options));
}

}  // namespace rowcol
