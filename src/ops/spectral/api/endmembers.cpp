#include "core/options.hpp"
#include "ops/spectral/api/operands.hpp"
#include "ops/spectral/endmembers/search.hpp"
#include "ops/spectral/functors.hpp"
#include "ops/spectral/purified/purified.hpp"

namespace rowcol {
namespace spectral {
namespace {

/// A simplex's volume is its base's times its height, over its dimension.
std::vector<double> log_volumes_of(const std::vector<Pixel>& vertices, double scale) {
  std::vector<double> logs{0};
  Hull hull(vertices[0].spectrum);
  for (std::size_t k = 1; k < vertices.size(); ++k) {
    const double log_height = std::log(hull.extend(vertices[k].spectrum)) / 2 - std::log(scale);
    logs.push_back(logs.back() + log_height - std::log(static_cast<double>(k)));
  }
  return logs;
}

Signature<3> describe_endmembers(const EndmembersOptions& options, int64_t count, int64_t bands,
                                 DType dtype) {
  return {{{{{count}, DType::int64, &options.out},
            {{count, bands}, dtype, &options.out_spectra, "out_spectra"},
            {{count}, DType::float64, &options.out_log_volumes, "out_log_volumes"}}}};
}

/// The last part of the call, once the search has said how many there are.
struct ListEndmembers {
  const EndmembersOptions& options;
  const Scene& scene;
  const std::vector<Pixel>& found;

  Signature<3> describe() const {
    return describe_endmembers(options, std::ssize(found), scene.cube().bands, scene.cube().dtype);
  }

  void run(Context& context, Results results) const {
    const std::vector<double> volumes = log_volumes_of(found, scene.scale());
    auto* const vertices = mapped_buffer<WriteEndmembers::Vertex>(context, std::ssize(found));
    for (std::size_t i = 0; i < found.size(); ++i) vertices[i] = {found[i].position, volumes[i]};
    const MutableView& spectra = results[1];
    for_each_index(context.gpu(), bytes_in(spectra), 8,
                   WriteEndmembers{scene.cube(), size_of(spectra.dtype), vertices, results[0].as<int64_t>(),
                                   static_cast<char*>(spectra.data), results[2].as<double>()});
    await_device(context);
  }
};

/// The same for purified endmembers, whose spectra are already on the host.
struct ListMeans {
  const EndmembersOptions& options;
  const View& cube;
  const purified::Means& means;

  Signature<3> describe() const {
    return describe_endmembers(options, std::ssize(means.found), bands_of(cube),
                               cube.dtype == DType::float32 ? DType::float32 : DType::float64);
  }

  void run(Context& context, Results results) const {
    const auto deliver = [&]<class T>(const std::vector<T>& numbers, const MutableView& to) {
      context.copy(
          {numbers.data(), dtype_of<T>(), to.shape, row_major_strides(to.shape, sizeof(T)), Place::host()},
          to);
    };
    std::vector<int64_t> positions(means.found.size());
    std::ranges::transform(means.found, positions.begin(), &Pixel::position);
    deliver(positions, results[0]);
    deliver(means.spectra, results[1]);
    deliver(log_volumes_of(means.found, means.scale), results[2]);
    await_device(context);
  }
};

Endmembers find_purified(const View& cube, const EndmembersOptions& options) {
  CubeCall study("endmembers", cube, options);
  purified::Means means{};
  study.run(options.count.value_or(purified::most_fitted), [&](const Scene& scene) {
    means = purified::find_means(scene, options.count, options.progress);
    return "purified means";
  });
  return as_struct<Endmembers>(study.driver().complete(ListMeans{options, cube, means}));
}

detail::SuggestedCount estimate_count(const View& given_cube, const CountEndmembersOptions& given) {
  check_choice("method", given.method, CountMethod::misfit);
  const bool by_misfit = given.method == CountMethod::misfit;
  const View cube = with_bands_last(given_cube, given.bands_axis);
  const EndmembersOptions options{.method = by_misfit ? EndmemberMethod::purified : EndmemberMethod::sga,
                                  .mask = given.mask,
                                  .bands = given.bands,
                                  .ignore_value = given.ignore_value,
                                  .device = given.device,
                                  .stream = given.stream};
  CubeCall study("count_endmembers", cube, options);
  detail::SuggestedCount estimate;
  study.run(by_misfit ? purified::most_fitted : 0, [&](const Scene& scene) {
    estimate = by_misfit ? purified::suggest_count(scene) : detail::SuggestedCount{hysime(scene), {}};
    return by_misfit ? "misfit" : "HySime";
  });
  study.driver().finish();
  return estimate;
}

}  // namespace

Endmembers find_endmembers(const View& cube, const EndmembersOptions& options, const Summary* whole) {
  CubeCall study("endmembers", cube, options, whole);
  std::vector<Pixel> found;
  study.run(options.count.value_or(1), [&](const Scene& scene) {
    const int64_t count = options.count ? *options.count : max<int64_t>(1, hysime(scene));
    Scores scores(scene);
    return search_by(options, {scene, scores, count, options.first, options.progress}, found);
  });
  return as_struct<Endmembers>(study.driver().complete(ListEndmembers{options, study.scene(), found}));
}

}  // namespace spectral

Endmembers endmembers(const View& cube, const EndmembersOptions& options) {
  return naming_errors("endmembers", [&] {
    const EndmembersOptions whole = with_defaults(options);
    const View turned = spectral::with_bands_last(cube, whole.bands_axis);
    return whole.method == EndmemberMethod::purified ? spectral::find_purified(turned, whole)
                                                     : spectral::find_endmembers(turned, whole);
  });
}

std::int64_t count_endmembers(const View& cube, const CountEndmembersOptions& options) {
  return naming_errors("count_endmembers",
                       [&] { return spectral::estimate_count(cube, with_defaults(options)).count; });
}

detail::SuggestedCount detail::suggest_count(const View& cube, const CountEndmembersOptions& options) {
  return naming_errors("count_endmembers", [&] {
    CountEndmembersOptions whole = with_defaults(options);
    whole.method = CountMethod::misfit;
    return spectral::estimate_count(cube, whole);
  });
}

EndmemberMethod parse_endmember_method(std::string_view name) {
  return parse_choice<EndmemberMethod>("method", name, {"sga", "nfindr", "atgp", "vca", "purified"});
}

CountMethod parse_count_method(std::string_view name) {
  return parse_choice<CountMethod>("method", name, {"hysime", "misfit"});
}

}  // namespace rowcol
