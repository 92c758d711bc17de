#include "core/options.hpp"
#include "ops/spectral/methods.hpp"
#include "ops/spectral/steps.hpp"

namespace rowcol {
namespace spectral {
namespace {

template <class Options>
Call open_call(const char* operation, const View& cube, const Options& options) {
  return options.mask ? Call(operation, {{&cube, "the cube"}, {&*options.mask, "the mask"}}, options)
                      : Call(operation, {{&cube, "the cube"}}, options);
}

void check_search(const View& cube, const EndmembersOptions& options) {
  check_choice("method", options.method, EndmemberMethod::vca);
  if (options.count && *options.count < 1)
    fail(ErrorKind::value, "count is {}; it must be 1 or more", *options.count);
  if (!options.first) return;
  if (options.method == EndmemberMethod::vca) fail(ErrorKind::value, "vca takes a seed, not a first pixel");
  const int64_t pixels = cube.size() / bands_of(cube);
  if (*options.first < 0 || *options.first >= pixels)
    fail(ErrorKind::value, "first is {}, but the cube has {} pixels", *options.first, pixels);
}

const char* search_by(const EndmembersOptions& options, const Search& search, std::vector<Pixel>& found) {
  switch (options.method) {
    case EndmemberMethod::sga:
      found = grow_simplex(search);
      return "simplex growing";
    case EndmemberMethod::nfindr:
      found = grow_simplex(search);
      enlarge_simplex(search, found);
      return "N-FINDR";
    case EndmemberMethod::atgp:
      found = generate_targets(search);
      return "ATGP";
    default:
      found = find_vertex_components(search, options.seed);
      return "VCA";
  }
}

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

Endmembers deliver(const Scene& scene, const std::vector<Pixel>& found, const EndmembersOptions& options) {
  Call& call = scene.call();
  const Cube& cube = scene.cube();
  const int64_t count = std::ssize(found);
  const MutableView indices = call.result({{count}, DType::int64, options.out});
  const MutableView spectra =
      call.result({{count, cube.bands}, cube.dtype, options.out_spectra, "out_spectra"});
  const MutableView logs = call.result({{count}, DType::float64, options.out_log_volumes, "out_log_volumes"});
  const std::vector<double> volumes = log_volumes_of(found, scene.scale());
  auto* const vertices = mailbox<WriteEndmembers::Vertex>(call, count);
  for (int64_t i = 0; i < count; ++i) vertices[i] = {found[i].position, volumes[i]};
  run_steps(call.gpu(), bytes_in(spectra), 8,
            WriteEndmembers{cube, size_of(cube.dtype), vertices, indices.as<int64_t>(),
                            static_cast<char*>(spectra.data), logs.as<double>()});
  await_device(call);
  call.finish();
  return {call.take_result(0), call.take_result(1), call.take_result(2)};
}

Endmembers find_endmembers(const View& cube, const EndmembersOptions& options) {
  Call call = open_call("endmembers", cube, options);
  check_cube(cube, options.mask);
  check_search(cube, options);
  const std::vector<int64_t> used = checked_bands(options.bands, bands_of(cube));
  call.choose_device();
  const View readable = call.readable(cube);
  std::optional<Scene> scene;
  std::vector<Pixel> found;
  call.run([&] {
    scene.emplace(call, readable, options.mask, used, options.ignore_value);
    if (options.first && !scene->keeps(*options.first)) {
      fail(ErrorKind::value,
           "first is {}, a pixel that is masked, or holds NaN, infinity or the ignore value", *options.first);
    }
    const int64_t count = options.count ? *options.count : greatest<int64_t>(1, hysime(*scene));
    Scores scores(*scene);
    return search_by(options, {*scene, scores, count, options.first, options.progress}, found);
  });
  return deliver(scene.value(), found, options);
}

int64_t estimate_count(const View& cube, const CountEndmembersOptions& options) {
  const struct : CountEndmembersOptions { Allocator allocator; } shared{options, {}};
  Call call = open_call("count_endmembers", cube, shared);
  check_cube(cube, options.mask);
  const std::vector<int64_t> used = checked_bands(options.bands, bands_of(cube));
  call.choose_device();
  const View readable = call.readable(cube);
  int64_t count = 0;
  call.run([&] {
    const Scene scene(call, readable, options.mask, used, options.ignore_value);
    count = hysime(scene);
    return "HySime";
  });
  call.finish();
  return count;
}

}  // namespace
}  // namespace spectral

Endmembers endmembers(const View& cube, const EndmembersOptions& options) {
  return naming_errors("endmembers", [&] { return spectral::find_endmembers(cube, with_defaults(options)); });
}

std::int64_t count_endmembers(const View& cube, const CountEndmembersOptions& options) {
  return naming_errors("count_endmembers",
                       [&] { return spectral::estimate_count(cube, with_defaults(options)); });
}

EndmemberMethod parse_endmember_method(std::string_view name) {
  return parse_choice<EndmemberMethod>("method", name, {"sga", "nfindr", "atgp", "vca"});
}

}  // namespace rowcol
