// The calls that score each pixel against the covariance of all.

#include "core/options.hpp"
#include "ops/runtime/driver.hpp"
#include "ops/spectral/detection/filters.hpp"
#include "rowcol/detail/components.hpp"

namespace rowcol {
namespace spectral {
namespace {

DType type_of_scores(const View& cube) { return cube.dtype == DType::float64 ? cube.dtype : DType::float32; }

struct FindComponents {
  const ComponentsOptions& options;
  const detail::Transform& transform;
  const View& cube;
  const int64_t& count;
  const detail::Units& units;
  bool is_mnf = transform == detail::Transform::mnf;

  auto inputs() const {
    return std::array{Operand{&cube, "the cube"}, optional_operand(options.mask, "the mask")};
  }

  Signature<4> describe() const {
    check_cube(cube, options.mask);
    const int64_t bands = bands_of(cube);
    if (is_mnf && cube.rank() != 3) {
      fail(ErrorKind::value,
           "the cube is {}, but the noise comes from neighbouring pixels, so it must be rows x columns x "
           "bands",
           to_string(cube.shape));
    }
    if (const int64_t used = std::ssize(checked_bands(options.bands, bands)); count < 1 || count > used)
      fail(ErrorKind::value, "count is {}; it must be from 1 to the {} bands that are used", count, used);
    if (cube.size() == 0)
      fail(ErrorKind::value, "the cube is {}, and so has no pixels", to_string(cube.shape));
    Dims shape = image_of(cube);
    shape.push_back(count);
    return {{{{shape, type_of_scores(cube), &options.out},
              {{count, bands}, DType::float64, &options.out_components, "out_components"},
              {{count}, DType::float64, &options.out_variances, "out_variances"},
              {{bands}, DType::float64, &options.out_mean, "out_mean"}}},
            scoring_cost(cube, is_mnf ? 2 : 1, count)};
  }

  void run(Context& context, Results results) const {
    const std::vector<int64_t> used = checked_bands(options.bands, bands_of(cube));
    Axes axes;
    Spectrum mean;
    std::optional<Noise> noise;
    std::function<void(const Summary&)> find_noise;
    if (is_mnf) find_noise = [&](const Summary& differences) { noise = noise_of(differences, used); };
    const auto fit = [&](const Background& background) {
      // What a scaled length is in the results' units. The scores of MNF have no unit, and its components the
      // inverse.
      const double unit = units.scale / background.pixels.scale;
      axes = is_mnf ? noise_adjusted_axes(background, noise, used, count)
                    : principal_axes(background, used, count);
      Filter filter{copy(axes.directions)};
      const Array& converted = is_mnf ? axes.directions : *filter.directions;
      for (double& entry : std::span(converted.as<double>(), converted.size()))
        entry *= is_mnf ? 1 / unit : unit;
      for (double& variance : axes.variances) variance = is_mnf ? variance : variance * unit * unit;
      mean = background.pixels.mean;
      for (const int64_t band : used)
        mean[band] = mean[band] * unit + (units.offsets.empty() ? 0 : units.offsets[band]);
      return filter;
    };
    Scoring{cube, options.mask, used, options.ignore_value, find_noise, is_mnf ? "MNF" : "PCA", fit}.run(
        context, results[0]);
    context.copy(axes.directions, results[1]);
    context.copy(View(axes.variances.data(), {count}), results[2]);
    context.copy(View(mean.data(), {bands_of(cube)}), results[3]);
  }

  void run_in_tiles(Context& context, Results results) const { run(context, results); }
};

struct Detect {
  const DetectOptions& options;
  const View& cube;
  Detector method = options.method != Detector::automatic ? options.method
                    : options.target                      ? Detector::ace
                                                          : Detector::rx;

  auto inputs() const {
    return std::array{Operand{&cube, "the cube"}, optional_operand(options.target, "the target"),
                      optional_operand(options.mask, "the mask")};
  }

  Signature<1> describe() const {
    check_choice("method", method, Detector::matched);
    check_cube(cube, options.mask);
    checked_bands(options.bands, bands_of(cube));
    if (options.target.has_value() == (method == Detector::rx)) {
      fail(ErrorKind::value, "{}",
           options.target ? "rx finds anomalies, and takes no target" : "ace and matched need a target");
    }
    if (options.target) {
      check_spectra(*options.target, "the target", 1, 2);
      check_same_bands(cube, "the cube", *options.target, "the target");
      const int64_t count = options.target->size() / bands_of(cube);
      if (count == 0 || (count > 1 && method == Detector::matched))
        fail(ErrorKind::value, "there are {} targets; matched takes one, and ace one or more", count);
    }
    return {{{{image_of(cube), type_of_scores(cube), &options.out}}},
            scoring_cost(cube, method == Detector::matched ? 1 : 2, 1)};
  }

  /// On the host.
  Spectrum read_targets(Context& context, const std::vector<int64_t>& used) const {
    if (!options.target) return {};
    context.reject_capture("studying a cube");
    Spectrum targets(options.target->size());
    context.copy(*options.target, MutableView(targets.data(), options.target->shape));
    for (int64_t first = 0; first < std::ssize(targets); first += bands_of(cube)) {
      for (const int64_t band : used) {
        if (!is_finite(targets[first + band]))
          fail(ErrorKind::value, "the target holds {} in band {} (from 0), which is used",
               targets[first + band], band);
      }
    }
    return targets;
  }

  void run(Context& context, Results results) const {
    const std::vector<int64_t> used = checked_bands(options.bands, bands_of(cube));
    const Spectrum targets = read_targets(context, used);
    const auto fit = [&](const Background& background) {
      return detector_filter(background.pixels, used, method, targets);
    };
    const char* const name = method == Detector::rx    ? "RX"
                             : method == Detector::ace ? "ACE"
                                                       : "matched filter";
    Scoring{cube, options.mask, used, options.ignore_value, nullptr, name, fit}.run(context, results[0]);
  }

  void run_in_tiles(Context& context, Results results) const { run(context, results); }
};

}  // namespace
}  // namespace spectral

Components detail::find_components(Transform transform, const View& cube, std::int64_t count,
                                   const ComponentsOptions& options, const Units& units) {
  const char* const name = name_of_call(transform);
  const View pixels =
      naming_errors(name, [&] { return spectral::with_bands_last(cube, with_defaults(options).bands_axis); });
  return as_struct<Components>(
      drive<spectral::FindComponents>(name, options, transform, pixels, count, units));
}

Components pca(const View& cube, std::int64_t count, const ComponentsOptions& options) {
  return detail::find_components(detail::Transform::pca, cube, count, options);
}

Components mnf(const View& cube, std::int64_t count, const ComponentsOptions& options) {
  return detail::find_components(detail::Transform::mnf, cube, count, options);
}

Array detect(const View& cube, const DetectOptions& options) {
  const View pixels = naming_errors(
      "detect", [&] { return spectral::with_bands_last(cube, with_defaults(options).bands_axis); });
  return drive<spectral::Detect>("detect", options, pixels);
}

Detector parse_detector(std::string_view name) {
  return parse_choice<Detector>("method", name, {"auto", "rx", "ace", "matched"});
}

}  // namespace rowcol
