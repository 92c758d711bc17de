#include "rowcol/scene.hpp"

#include "capi/detection.hpp"
#include "rowcol/fractions.hpp"

namespace {

template <class T>
const T* first_or_null(const std::vector<T>& list) {
  return list.empty() ? nullptr : list.data();
}

std::vector<const char*> c_strings(const std::vector<std::string>& texts) {
  std::vector<const char*> pointers(texts.size());
  std::ranges::transform(texts, pointers.begin(), &std::string::c_str);
  return pointers;
}

/// Without an owner, since the handle keeps the memory.
rowcol_array borrowed(const rowcol::MutableView& view) {
  rowcol_array array;
  rowcol::capi::hand_over({view, nullptr}, &array);
  return array;
}

/// Runs `work(notes)`, and passes those on. Without a callback, `notes` is null.
template <class Work>
void with_notes(const rowcol_open_options& given, const Work& work) {
  std::vector<std::string> notes;
  work(given.note == nullptr ? nullptr : &notes);
  if (given.note == nullptr) return;
  for (const std::string& note : notes) given.note(given.note_context, note.c_str());
}

/// Makes a handle of what `open` returns.
template <class Handle, class Open>
rowcol_status open_handle(const char* name, const Open& open, const char* path,
                          const rowcol_open_options* options, Handle** result) {
  using namespace rowcol::capi;
  return guarded(name, [&] {
    const auto given = options_or(options, ROWCOL_OPEN_OPTIONS_INIT);
    required(result, "result");
    with_notes(given, [&](std::vector<std::string>* notes) {
      *result = new Handle{
          open(required(path, "path"), {.variable = given.variable == nullptr ? "" : given.variable,
                                        .scale = given.scale == 0 ? std::nullopt : std::optional(given.scale),
                                        .notes = notes}),
          given};
    });
  });
}

std::vector<unsigned char> as_flags(const std::vector<bool>& bools) { return {bools.begin(), bools.end()}; }

std::vector<std::string> all_classes(const rowcol::Library& library) {
  std::vector<std::string> classes;
  for (const std::string& column : library.class_columns())
    std::ranges::copy(library.classes(column), std::back_inserter(classes));
  return classes;
}

}  // namespace

struct rowcol_scene {
  rowcol::Scene scene;
  rowcol_open_options given;
  rowcol_array cube = borrowed(scene.cube());
  std::vector<double> wavelengths = scene.wavelengths();
  std::vector<double> fwhm = scene.fwhm();
  std::vector<unsigned char> good_bands = as_flags(scene.good_bands());
  std::optional<double> ignore_value = scene.ignore_value();
  std::vector<double> scales = scene.scales();
  std::vector<double> offsets = scene.offsets();
  std::string crs = scene.crs();
  std::optional<std::array<double, 6>> geotransform = scene.geotransform();
  rowcol_scene_description description{&cube,
                                       first_or_null(wavelengths),
                                       first_or_null(fwhm),
                                       first_or_null(good_bands),
                                       ignore_value ? &*ignore_value : nullptr,
                                       first_or_null(scales),
                                       first_or_null(offsets),
                                       crs.empty() ? nullptr : crs.c_str(),
                                       geotransform ? geotransform->data() : nullptr};
};

struct rowcol_library {
  rowcol::Library library;
  rowcol_open_options given;
  rowcol_array spectra = borrowed(library.spectra());
  std::vector<double> wavelengths = library.wavelengths();
  std::optional<double> scale = library.scale();
  std::vector<std::string> name_texts = library.names();
  std::vector<std::string> column_texts = library.class_columns();
  std::vector<std::string> class_texts = all_classes(library);
  std::vector<const char*> names = c_strings(name_texts);
  std::vector<const char*> columns = c_strings(column_texts);
  std::vector<const char*> classes = c_strings(class_texts);
  rowcol_library_description description{&spectra,
                                         names.data(),
                                         first_or_null(wavelengths),
                                         scale ? &*scale : nullptr,
                                         first_or_null(columns),
                                         columns.size(),
                                         first_or_null(classes)};
};

namespace capi = rowcol::capi;

namespace {

/// Runs `work(given, notes)` with whichever of the two is given.
template <class Work>
rowcol::Array with_either(const rowcol_scene* scene, const rowcol_library* library,
                          const rowcol_array* spectra, const Work& work) {
  if ((library == nullptr) == (spectra == nullptr))
    rowcol::fail(rowcol::ErrorKind::value, "give either a library or spectra");
  rowcol::Array result;
  with_notes(capi::required(scene, "scene")->given, [&](auto* notes) {
    result =
        library != nullptr ? work(library->library, notes) : work(capi::view_of(spectra, "spectra"), notes);
  });
  return result;
}

}  // namespace

rowcol_status rowcol_open_scene(const char* path, const rowcol_open_options* options, rowcol_scene** result) {
  return open_handle("open_scene", rowcol::open_scene, path, options, result);
}

rowcol_status rowcol_open_library(const char* path, const rowcol_open_options* options,
                                  rowcol_library** result) {
  return open_handle("open_library", rowcol::open_library, path, options, result);
}

const rowcol_scene_description* rowcol_scene_describe(const rowcol_scene* scene) {
  return scene == nullptr ? nullptr : &scene->description;
}

const rowcol_library_description* rowcol_library_describe(const rowcol_library* library) {
  return library == nullptr ? nullptr : &library->description;
}

void rowcol_scene_free(rowcol_scene* scene) { delete scene; }
void rowcol_library_free(rowcol_library* library) { delete library; }

rowcol_status rowcol_scene_save(const rowcol_scene* scene, const char* path, const rowcol_array* array,
                                const char* const* band_names, size_t band_name_count) {
  return capi::guarded("save", [&] {
    std::vector<std::string> names(band_name_count);
    for (size_t band = 0; band < band_name_count; ++band)
      names[band] = capi::required(capi::required(band_names, "band_names")[band], "a band's name");
    with_notes(capi::required(scene, "scene")->given, [&](auto* notes) {
      scene->scene.save(capi::required(path, "path"), capi::view_of(array, "array"), names, notes);
    });
  });
}

rowcol_status rowcol_resample(const rowcol_array* spectra, const double* wavelengths, size_t wavelength_count,
                              const double* to, size_t to_count, const double* fwhm, rowcol_array* result) {
  return capi::guarded("resample", [&] {
    capi::required(result, "result");
    capi::hand_over(
        rowcol::resample(capi::view_of(spectra, "spectra"),
                         {capi::required(wavelengths, "wavelengths"), wavelength_count},
                         {capi::required(to, "to"), to_count}, {fwhm, fwhm == nullptr ? 0 : to_count}),
        result);
  });
}

rowcol_status rowcol_scene_endmembers(const rowcol_scene* scene, const rowcol_endmembers_options* options,
                                      rowcol_array* indices, rowcol_array* spectra,
                                      rowcol_array* log_volumes) {
  return capi::serve_endmembers(options, indices, spectra, log_volumes, [&](const auto& chosen) {
    return rowcol::endmembers(capi::required(scene, "scene")->scene, chosen);
  });
}

rowcol_status rowcol_scene_count_endmembers(const rowcol_scene* scene,
                                            const rowcol_count_endmembers_options* options, int64_t* count) {
  return capi::serve_count(options, count, [&](const auto& chosen) {
    return rowcol::count_endmembers(capi::required(scene, "scene")->scene, chosen);
  });
}

rowcol_status rowcol_scene_unmix(const rowcol_scene* scene, const rowcol_library* library,
                                 const rowcol_array* spectra, const rowcol_unmix_options* options,
                                 rowcol_array* result) {
  return capi::serve_unmix(options, result, [&](const auto& chosen) {
    return with_either(scene, library, spectra, [&](const auto& given, auto* notes) {
      return rowcol::unmix(scene->scene, given, chosen, notes);
    });
  });
}

rowcol_status rowcol_scene_residual(const rowcol_scene* scene, const rowcol_library* library,
                                    const rowcol_array* spectra, const rowcol_array* abundances,
                                    const rowcol_residual_options* options, rowcol_array* result) {
  return capi::serve_residual(options, result, [&](const auto& chosen) {
    return with_either(scene, library, spectra, [&](const auto& given, auto* notes) {
      return rowcol::residual(scene->scene, given, capi::view_of(abundances, "abundances"), chosen, notes);
    });
  });
}

rowcol_status rowcol_scene_spectral_angle(const rowcol_scene* scene, const rowcol_library* library,
                                          const rowcol_spectral_angle_options* options,
                                          rowcol_array* result) {
  return capi::serve_angles(options, result, [&](const auto& chosen) {
    rowcol::Array angles;
    with_notes(capi::required(scene, "scene")->given, [&](auto* notes) {
      angles =
          rowcol::spectral_angle(scene->scene, capi::required(library, "library")->library, chosen, notes);
    });
    return angles;
  });
}

rowcol_status rowcol_scene_classify(const rowcol_scene* scene, const rowcol_library* library,
                                    const rowcol_array* spectra, const rowcol_classify_options* options,
                                    rowcol_array* result) {
  return capi::serve_map<rowcol::ClassifyOptions>(
      "classify", options, ROWCOL_CLASSIFY_OPTIONS_INIT, result, [&](const auto& chosen) {
        return with_either(scene, library, spectra, [&](const auto& given, auto* notes) {
          return rowcol::classify(scene->scene, given, chosen, notes);
        });
      });
}

rowcol_status rowcol_scene_pca(const rowcol_scene* scene, int64_t count,
                               const rowcol_components_options* options, rowcol_array* scores,
                               rowcol_array* components, rowcol_array* variances, rowcol_array* mean) {
  return capi::serve_components(
      "pca", options, {scores, components, variances, mean},
      [&](const auto& chosen) { return rowcol::pca(capi::required(scene, "scene")->scene, count, chosen); });
}

rowcol_status rowcol_scene_mnf(const rowcol_scene* scene, int64_t count,
                               const rowcol_components_options* options, rowcol_array* scores,
                               rowcol_array* components, rowcol_array* variances, rowcol_array* mean) {
  return capi::serve_components(
      "mnf", options, {scores, components, variances, mean},
      [&](const auto& chosen) { return rowcol::mnf(capi::required(scene, "scene")->scene, count, chosen); });
}

rowcol_status rowcol_scene_detect(const rowcol_scene* scene, const rowcol_library* target,
                                  const rowcol_detect_options* options, rowcol_array* result) {
  return capi::serve_map<rowcol::DetectOptions>(
      "detect", options, ROWCOL_DETECT_OPTIONS_INIT, result, [&](const auto& chosen) {
        rowcol::Array scores;
        with_notes(capi::required(scene, "scene")->given, [&](auto* notes) {
          scores = target != nullptr ? rowcol::detect(scene->scene, target->library, chosen, notes)
                                     : rowcol::detect(scene->scene, chosen, notes);
        });
        return scores;
      });
}
