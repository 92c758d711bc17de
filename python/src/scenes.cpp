#include <nanobind/stl/array.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <rowcol/detail/scene.hpp>
#include <rowcol/fractions.hpp>

#include "arrays.hpp"
#include "call.hpp"

namespace rowcol::python {
namespace {

using detail::Handles;
using detail::Notes;
using nb::handle;
using Numbers = std::vector<double>;

MutableView host_view(const char* name, handle array, bool writable = false) {
  const auto view = view_of_numpy(array, writable);
  if (!view)
    reject(
        ErrorKind::type, name,
        writable ? "with a scene, out must be a writable NumPy array" : "the array must hold real numbers");
  return *view;
}

/// The mask, the bands, the ignore value and the device, from a tuple of them.
class Selection {
 public:
  Selection(const char* name, handle parts)
      : bands_(nb::cast<std::optional<std::vector<std::int64_t>>>(parts[1])),
        ignore_value_(nb::cast<std::optional<double>>(parts[2])) {
    if (!parts[0].is_none()) mask_ = host_view(name, parts[0]);
    if (!parts[3].is_none())
      device_ = parse_text(name, "device", parts[3], [](const std::string& text) { return Device(text); });
  }

  template <class Options>
  Options in(Options options) const {
    if constexpr (requires { options.mask; }) options.mask = mask_;
    if (bands_) options.bands = *bands_;
    options.ignore_value = ignore_value_;
    options.device = device_;
    return options;
  }

 private:
  std::optional<std::vector<std::int64_t>> bands_;
  std::optional<double> ignore_value_;
  std::optional<View> mask_;
  Device device_;
};

Out out_of(const char* name, handle out) { return out.is_none() ? Out() : host_view(name, out, true); }

/// Runs `work(notes)`, and returns its result and the notes. With `out`, that is the result.
template <class Work>
nb::tuple with_notes(const Work& work, handle out = nb::none()) {
  Notes notes;
  auto result = run_interruptibly([&] { return work(notes); });
  if constexpr (std::is_same_v<decltype(result), Array>) {
    return nb::make_tuple(out.is_none() ? as_numpy(result) : nb::borrow(out), list_of_notes(notes));
  } else {
    return nb::make_tuple(std::move(result), list_of_notes(notes));
  }
}

/// From the wavelengths, their unit, the widths, the good bands, the ignore value, the scales, the
/// offsets and the widths' unit.
detail::Raster raster_of(handle parts) {
  detail::Raster raster{.metadata = {.wavelengths = nb::cast<Numbers>(parts[0]),
                                     .wavelength_units = plain_text(parts[1]),
                                     .fwhm = nb::cast<Numbers>(parts[2]),
                                     .good_bands = nb::cast<std::vector<bool>>(parts[3]),
                                     .ignore_value = nb::cast<std::optional<double>>(parts[4])},
                        .scales = nb::cast<Numbers>(parts[5]),
                        .offsets = nb::cast<Numbers>(parts[6])};
  detail::convert_widths(raster.metadata, plain_text(parts[7]));
  return raster;
}

void bind_scene_types(nb::module_& module) {
  nb::class_<Scene>(module, "Scene")
      .def("cube", [](const Scene& scene) { return as_numpy(scene.cube()); })
      .def("wavelengths", &Scene::wavelengths)
      .def("fwhm", &Scene::fwhm)
      .def("good_bands", &Scene::good_bands)
      .def("ignore_value", &Scene::ignore_value)
      .def("scales", &Scene::scales)
      .def("offsets", &Scene::offsets)
      .def("crs", &Scene::crs)
      .def("geotransform", &Scene::geotransform)
      .def("save", [](const Scene& scene, const std::filesystem::path& path, handle array,
                      const std::vector<std::string>& band_names) {
        const View view = host_view("save", array);
        Notes notes;
        run_interruptibly([&] { scene.save(path, view, band_names, &notes); });
        return list_of_notes(notes);
      });
  nb::class_<Library>(module, "Library")
      .def("spectra", [](const Library& library) { return as_numpy(library.spectra()); })
      .def("names", &Library::names)
      .def("class_columns", &Library::class_columns)
      .def("classes", &Library::classes)
      .def("wavelengths", &Library::wavelengths)
      .def("scale", &Library::scale);
}

void bind_opening(nb::module_& module) {
  using File = const std::filesystem::path&;
  const auto opener = [](auto open) {
    return [open](File path, const std::string& variable, std::optional<double> scale) {
      return with_notes(
          [&](Notes& notes) { return open(path, {.variable = variable, .scale = scale, .notes = &notes}); });
    };
  };
  module.def("open_scene", opener(open_scene), nb::arg(), nb::arg(), nb::arg().none());
  module.def("open_library", opener(open_library), nb::arg(), nb::arg(), nb::arg().none());
  module.def("library_for", [](const Scene& scene, File path, bool may_be_cube) {
    return with_notes([&](Notes& notes) {
      // Only angles take a cube, and no scale changes them.
      return Handles::wrap(detail::read_library(path, {}, notes, &Handles::data(scene), may_be_cube,
                                                may_be_cube ? std::optional(1.0) : std::nullopt));
    });
  });
  // These two borrow the array's memory, so the caller keeps the array.
  module.def("scene_of", [](handle cube, handle parts) {
    const Array values(host_view("the cube", cube), nullptr);
    const detail::Raster raster = raster_of(parts);
    return with_notes([&](Notes& notes) {
      detail::SceneData scene = detail::scene_of(values, raster);
      detail::drop_bad_bands(scene, notes);
      detail::drop_empty_bands(scene, notes);
      return Handles::wrap(std::move(scene));
    });
  });
  module.def("library_of", [](handle spectra, handle parts, bool may_be_cube) {
    const Array values(host_view("the spectra", spectra), nullptr);
    return Handles::wrap(may_be_cube && values.rank() == 3
                             ? detail::cube_as_library(detail::scene_of(values, raster_of(parts)))
                             : detail::library_of(values, raster_of(parts)));
  });
  module.def("are_wavelengths", detail::are_wavelengths);
  module.def("scene_as_library",
             [](const Scene& scene) { return Handles::wrap(detail::cube_as_library(Handles::data(scene))); });
}

/// `raster` describes the new cube, which has the scene's bands.
Scene with_cube(const Scene& scene, const View& cube, detail::Raster raster) {
  const detail::SceneData& old = Handles::data(scene);
  return Handles::wrap(detail::SceneData{std::move(raster), copy(cube), old.used_bands, old.is_scale_given});
}

void bind_detection(nb::module_& module) {
  module.def(
      "scene_classify",
      [](const Scene& scene, const Library& library, std::optional<double> max_angle, handle parts,
         handle out) {
        const Selection selection("classify", parts);
        const ClassifyOptions options =
            selection.in(ClassifyOptions{.max_angle = max_angle, .out = out_of("classify", out)});
        return with_notes([&](Notes& notes) { return classify(scene, library, options, &notes); }, out);
      },
      nb::arg(), nb::arg(), nb::arg().none(), nb::arg(), nb::arg().none());
  module.def("scene_components", [](const Scene& scene, bool is_mnf, std::int64_t count, handle parts,
                                    handle out) {
    const char* const name = is_mnf ? "mnf" : "pca";
    const Selection selection(name, parts);
    const ComponentsOptions options = selection.in(ComponentsOptions{.out = out_of(name, out[0]),
                                                                     .out_components = out_of(name, out[1]),
                                                                     .out_variances = out_of(name, out[2]),
                                                                     .out_mean = out_of(name, out[3])});
    const Components found =
        run_interruptibly([&] { return is_mnf ? mnf(scene, count, options) : pca(scene, count, options); });
    nb::list results;
    for (const Array* const array : detail::arrays_in(found)) {
      const nb::object given = out[results.size()];
      results.append(given.is_none() ? as_numpy(*array) : given);
    }
    return nb::tuple(results);
  });
  module.def(
      "scene_detect",
      [](const Scene& scene, const Library* library, handle method, handle parts, handle out) {
        const Selection selection("detect", parts);
        const DetectOptions options = selection.in(DetectOptions{
            .method = parse_text("detect", "method", method, parse_detector), .out = out_of("detect", out)});
        return with_notes(
            [&](Notes& notes) {
              return library != nullptr ? detect(scene, *library, options, &notes) : detect(scene, options);
            },
            out);
      },
      nb::arg(), nb::arg().none(), nb::arg().none(), nb::arg(), nb::arg().none());
}

void bind_derived_scenes(nb::module_& module) {
  // Any abundance is NaN for just the pixels that are left out.
  module.def("scene_probe", [](const Scene& scene) {
    const detail::SceneData& data = Handles::data(scene);
    const Numbers zeros(data.bands());
    const View spectrum(zeros.data(), {1, data.bands()});
    return as_numpy(run_interruptibly(
        [&] { return unmix(data.cube, spectrum, data.select(UnmixOptions{.device = "cpu"})); }));
  });
  module.def("filtered_scene", [](const Scene& scene, handle cube) {
    const View values = host_view("box_filter", cube);
    detail::Raster raster = Handles::data(scene);
    raster.class_names.clear();
    return run_interruptibly([&] { return with_cube(scene, values, raster); });
  });
  using Pair = std::array<std::int64_t, 2>;
  module.def("pooled_scene", [](const Scene& scene, handle cube, Pair size, Pair stride, handle mode) {
    const View values = host_view("pool", cube);
    const PoolOptions options{.stride = AxisPair(stride[0], stride[1]),
                              .mode = parse_text("pool", "mode", mode, parse_pool_mode)};
    const detail::SceneData& data = Handles::data(scene);
    return with_notes([&](Notes& notes) {
      return with_cube(scene, values,
                       detail::pooled(data, data.cube.shape, {size[0], size[1]}, options, notes));
    });
  });
  module.def("save_scene", [](const std::filesystem::path& path, const Scene& scene) {
    const detail::SceneData& data = Handles::data(scene);
    Notes notes;
    run_interruptibly([&] { detail::save_raster(path, data.cube, data, {.notes = &notes}); });
    return list_of_notes(notes);
  });
}

void bind_fractions(nb::module_& module) {
  module.def(
      "scene_residual",
      [](const Scene& scene, const Library& library, handle abundances, handle parts, handle out) {
        const Selection selection("residual", parts);
        const View shares = host_view("residual", abundances);
        const ResidualOptions options = selection.in(ResidualOptions{.out = out_of("residual", out)});
        return with_notes([&](Notes& notes) { return residual(scene, library, shares, options, &notes); },
                          out);
      },
      nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg().none());
  module.def(
      "scene_fractions",
      [](const Scene& scene, const Library& library, handle constraint, bool shade,
         const std::optional<std::string>& classes, handle parts) {
        const Selection selection("fractions", parts);
        const UnmixOptions unmixing = selection.in(
            UnmixOptions{.constraint = parse_text("fractions", "constraint", constraint, parse_constraint)});
        Notes notes;
        const Fractions found = run_interruptibly([&] {
          return fractions(scene, library, {.shade = shade, .classes = classes, .notes = &notes}, unmixing);
        });
        return nb::make_tuple(as_numpy(found.values), found.names, as_numpy(found.residual),
                              list_of_notes(notes));
      },
      nb::arg(), nb::arg(), nb::arg().none(), nb::arg(), nb::arg().none(), nb::arg());
}

}  // namespace

void bind_scenes(nb::module_& module) {
  bind_fractions(module);
  bind_scene_types(module);
  bind_derived_scenes(module);
  bind_opening(module);
  bind_detection(module);
  module.def("resample",
             [](handle spectra, const Numbers& wavelengths, const Numbers& to, const Numbers& fwhm) {
               const View values = host_view("resample", spectra);
               return as_numpy(run_interruptibly([&] { return resample(values, wavelengths, to, fwhm); }));
             });
  define(module, "scene_endmembers",
         [](handle scene, handle count, handle method, handle first, handle seed, handle parts) {
           const Selection selection("endmembers", parts);
           const EndmembersOptions options = selection.in(
               EndmembersOptions{.count = nb::cast<std::optional<std::int64_t>>(count),
                                 .method = parse_text("endmembers", "method", method, parse_endmember_method),
                                 .first = nb::cast<std::optional<std::int64_t>>(first),
                                 .seed = nb::cast<std::uint64_t>(seed)});
           const auto& opened = nb::cast<const Scene&>(scene);
           const Endmembers found = run_interruptibly([&] { return endmembers(opened, options); });
           return nb::make_tuple(as_numpy(found.indices), as_numpy(found.spectra),
                                 as_numpy(found.log_volumes));
         });
  module.def("scene_count", [](const Scene& scene, handle method, handle parts) {
    const Selection selection("count_endmembers", parts);
    const CountEndmembersOptions options = selection.in(CountEndmembersOptions{
        .method = parse_text("count_endmembers", "method", method, parse_count_method)});
    return run_interruptibly([&] { return count_endmembers(scene, options); });
  });
  module.def(
      "scene_unmix",
      [](const Scene& scene, const Library& library, handle constraint, handle parts, handle out) {
        const Selection selection("unmix", parts);
        const UnmixOptions options = selection.in(
            UnmixOptions{.constraint = parse_text("unmix", "constraint", constraint, parse_constraint),
                         .out = out_of("unmix", out)});
        return with_notes([&](Notes& notes) { return unmix(scene, library, options, &notes); }, out);
      },
      nb::arg(), nb::arg(), nb::arg().none(), nb::arg(), nb::arg().none());
  module.def(
      "scene_angles",
      [](const Scene& scene, const Library& library, handle parts, handle out) {
        const Selection selection("spectral_angle", parts);
        const SpectralAngleOptions options =
            selection.in(SpectralAngleOptions{.out = out_of("spectral_angle", out)});
        return with_notes([&](Notes& notes) { return spectral_angle(scene, library, options, &notes); }, out);
      },
      nb::arg(), nb::arg(), nb::arg(), nb::arg().none());
}

}  // namespace rowcol::python
