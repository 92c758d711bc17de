// Scale factors. The few spectra go into the cube's units, so that the cube stays as it is stored.

#include "io/scene/units.hpp"

#include <algorithm>
#include <array>

#include "core/error.hpp"
#include "core/threads.hpp"
#include "io/common/room.hpp"
#include "io/scene/pixels.hpp"

namespace rowcol::detail {
namespace {

using std::int64_t;

void check_scale(double scale) {
  if (!(scale > 0) || std::isinf(scale))
    fail(ErrorKind::value, "a scale must be above 0 and finite, not {}", scale);
}

/// A float64 copy with `change(value, band)` for each value.
template <class Change>
Array changed(const View& spectra, const Change& change) {
  Array result = copy(spectra, {.place = Place::host(), .dtype = DType::float64});
  const int64_t bands = result.shape[result.rank() - 1];
  auto* const values = result.as<double>();
  for (int64_t i = 0, size = result.size(); i < size; ++i) values[i] = change(values[i], i % bands);
  return result;
}

/// The mean magnitudes of some spectra over the used bands, in rising order and without zeros.
struct Brightness {
  Brightness(const View& spectra, const SceneData& scene) {
    const PixelReader pixels(spectra, {});
    for (int64_t i = 0; i < pixels.count(); ++i) {
      double total = 0;
      for (const int64_t band : scene.used_bands) total += std::abs(pixels.value(pixels.pixel(i), band));
      if (total > 0) values.push_back(total / static_cast<double>(scene.used_bands.size()));
    }
    std::ranges::sort(values);
  }

  double at(double share) const {
    return values[std::min(values.size() - 1,
                           static_cast<std::size_t>(share * static_cast<double>(values.size())))];
  }

  std::vector<double> values;
};

/// Up to about a thousand pixels from all over the scene, in its scaled units.
Array sample_of(const SceneData& scene) {
  const PixelReader pixels(scene.cube, scene.metadata.ignore_value);
  constexpr int64_t wanted = 1000;
  const Array sample = empty({2 * wanted, scene.bands()}, DType::float64);
  int64_t count = 0;
  // A mask or a swath may leave few pixels, which take several rounds to find.
  const int64_t step = pixels.count() / wanted | 1;
  for (int64_t start = 0; start < step && count < wanted / 10; ++start) {
    poll_interrupt();
    for (int64_t i = start; i < pixels.count() && count < sample.shape[0]; i += step) {
      if (!is_kept(scene, i) || std::isnan(pixels.value(pixels.pixel(i), scene.used_bands[0]))) continue;
      for (int64_t band = 0; band < scene.bands(); ++band)
        sample.as<double>()[count * scene.bands() + band] = pixels.value(pixels.pixel(i), band);
      ++count;
    }
  }
  return in_scaled_units(sample.slice(0, 0, count), scene);
}

/// How far a typical spectrum is from the pixel most like it, relative to the darker of the two. Unlike
/// median brightness, this knows the scene's own dark or bright pixels.
double distance_to_nearest(const View& spectra, const View& sample, const SceneData& scene) {
  constexpr int64_t most_spectra = 15;
  const PixelReader given(spectra, {});
  const PixelReader pixels(sample, {});
  std::vector<double> distances;
  for (int64_t i = 0; i < given.count(); i += 1 + given.count() / most_spectra) {
    double least = HUGE_VAL;
    for (int64_t j = 0; j < pixels.count(); ++j) {
      double difference = 0;
      std::array<double, 2> sizes{};
      for (const int64_t band : scene.used_bands) {
        const double own = given.value(given.pixel(i), band);
        const double other = pixels.value(pixels.pixel(j), band);
        difference += std::abs(own - other);
        sizes = {sizes[0] + std::abs(own), sizes[1] + std::abs(other)};
      }
      least = std::fmin(least, difference / std::min(sizes[0], sizes[1]));
    }
    if (least < HUGE_VAL) distances.push_back(least);
  }
  std::ranges::sort(distances);
  return distances.empty() ? HUGE_VAL : distances[(distances.size() - 1) / 2];
}

/// How many times brighter the library is than the scene, as far as no mixture could make up for it.
double mismatch(const Brightness& library, const Brightness& scene) {
  // A lake may be far darker than most spectra, but then one is as dark. One near zero stands for shade.
  const double darkest = *std::ranges::lower_bound(library.values, library.at(1) / 100);
  if (darkest > scene.at(0.9)) return library.at(0.5) / scene.at(0.9);
  return std::min(1.0, library.at(1) / scene.at(0.5));
}

bool do_magnitudes_agree(const Brightness& spectra, const Brightness& pixels) {
  constexpr double most = 20;
  const double ratio = mismatch(spectra, pixels);
  return ratio <= most && ratio >= 1 / most;
}

double nearest_power_of_ten(double value) { return std::pow(10, std::round(std::log10(value))); }

bool declares_scale(const SceneData& scene) { return !scene.scales.empty() || scene.is_reflectance; }

/// The sizes are those after the declared scales.
std::string units_advice(double spectra, double pixels, const LibraryData& library, const SceneData& scene) {
  const double factor = nearest_power_of_ten(pixels / spectra);
  const bool is_for_library = declares_scale(scene) || (!library.scale && factor < 1);
  return fmt::format(
      "its values are about {:.3g} and the scene's about {:.3g}, so their units seem to differ; give the "
      "multiplier of each with --library-scale and --scale (scale in open_library and open_scene), perhaps "
      "{} {:g}",
      spectra, pixels, is_for_library ? "--library-scale" : "--scale",
      is_for_library ? factor * library.scale.value_or(1) : 1 / factor);
}

struct Reading {
  Array spectra;
  std::string words;
};

/// The side without a scale as if it were stored like the other. Another sensor's spectra may share a round
/// factor with the scene, but not the offsets and gains of its packing.
Reading stored_alike(const Array& spectra, const LibraryData& library, const SceneData& scene,
                     bool is_same_sensor) {
  if (library.scale) return {spectra, fmt::format("the library's, whose scale is {:g}", *library.scale)};
  const double scale = unit_length(scene);
  const std::string words = fmt::format("the scene's, whose scale is {:g}", scale);
  const double offset = scene.offsets.empty() ? 0 : scene.offsets[scene.used_bands[0]];
  if (is_same_sensor) {
    return {in_scaled_units(spectra, scene),
            offset == 0 ? words
                        : fmt::format("{} and offset {:g}; if they have no offset, give --library-scale",
                                      words, offset)};
  }
  const bool is_round = std::abs(scale / nearest_power_of_ten(scale) - 1) < 1e-6;
  return {multiplied(spectra, is_round ? scale : 1),
          offset == 0 ? words : words + ", but without its offset"};
}

}  // namespace

void set_scale(SceneData& scene, double scale) {
  check_scale(scale);
  scene.scales.assign(scene.bands(), scale);
  scene.offsets.resize(scene.bands());
  scene.is_scale_given = true;
}

void set_scale(LibraryData& library, double scale) {
  check_scale(scale);
  library.scale = scale;
  library.is_scale_given = true;
}

Array multiplied(const Array& values, double factor) {
  return factor == 1 ? values
                     : changed(values, [&](double value, int64_t /*band*/) { return value * factor; });
}

Array in_scaled_units(const Array& spectra, const SceneData& scene) {
  if (scene.scales.empty()) return spectra;
  return changed(
      spectra, [&](double value, int64_t band) { return value * scene.scales[band] + scene.offsets[band]; });
}

Array in_stored_units(const Array& spectra, const SceneData& scene) {
  if (scene.scales.empty()) return spectra;
  return changed(spectra, [&](double value, int64_t band) {
    return (value - scene.offsets[band]) / scene.scales[band];
  });
}

Endmembers in_scaled_units(Endmembers found, const SceneData& scene) {
  if (scene.scales.empty()) return found;
  found.spectra = in_scaled_units(with_gaps_as_nan(found.spectra, scene.metadata.ignore_value), scene);
  found.log_volumes = changed(found.log_volumes, [&](double volume, int64_t dimension) {
    return volume + static_cast<double>(dimension) * std::log(unit_length(scene));
  });
  return found;
}

void calibrate(SceneData& scene, bool offsets_cancel) {
  const auto is_plain = [&](int64_t band) {
    return scene.scales[band] > 0 && scene.scales[band] == scene.scales[scene.used_bands[0]] &&
           (offsets_cancel || scene.offsets[band] == 0);
  };
  if (scene.scales.empty() || std::ranges::all_of(scene.used_bands, is_plain)) return;
  const Array cube = io::room_to_decode(scene.cube.shape,
                                        scene.cube.dtype == DType::float64 ? DType::float64 : DType::float32);
  const PixelReader pixels(scene.cube, scene.metadata.ignore_value);
  const auto fill = [&](auto* values) {
    const int64_t bands = scene.bands();
    parallel_ranges(pixels.count(), 1 << 10, [&](int64_t first, int64_t last) {
      for (int64_t i = first; i < last; ++i) {
        const char* const pixel = pixels.pixel(i);
        for (int64_t band = 0; band < bands; ++band) {
          values[i * bands + band] = static_cast<std::remove_reference_t<decltype(*values)>>(
              pixels.value(pixel, band) * scene.scales[band] + scene.offsets[band]);
        }
      }
    });
  };
  cube.dtype == DType::float64 ? fill(cube.as<double>()) : fill(cube.as<float>());
  scene.cube = cube;
  scene.scales.clear();
  scene.offsets.clear();
  scene.metadata.ignore_value.reset();
}

Array match_units(const Array& spectra, const LibraryData& library, const SceneData& scene, Purpose purpose,
                  bool is_same_sensor, Notes& notes) {
  Array declared = multiplied(spectra, library.scale.value_or(1));
  const Array sample = sample_of(scene);
  const Brightness pixels(sample, scene);
  const auto looks_like_pixels = [&](const Array& reading) {
    return is_same_sensor && distance_to_nearest(reading, sample, scene) < 0.5;
  };
  const auto distance = [&](const Array& reading) {
    const Brightness brightness(reading, scene);
    return brightness.values.empty() ? HUGE_VAL : std::abs(std::log(brightness.at(0.5) / pixels.at(0.5)));
  };
  if (pixels.values.empty() || std::isinf(distance(declared))) return declared;
  Array matched = declared;
  std::string choice;
  if (declares_scale(scene) != library.scale.has_value()) {
    // The side without a scale holds either scaled values, or values that are stored like the other's.
    const Reading alike = stored_alike(spectra, library, scene, is_same_sensor);
    double gain = distance(declared) - distance(alike.spectra);
    if (gain != 0 && looks_like_pixels(gain > 0 ? declared : alike.spectra))
      gain = distance_to_nearest(declared, sample, scene) - distance_to_nearest(alike.spectra, sample, scene);
    if (gain != 0) {
      choice = gain > 0 ? "stored like " + alike.words : "already scaled";
      if (gain > 0) matched = alike.spectra;
    }
  }
  if (purpose != Purpose::shares && purpose != Purpose::amounts) return matched;
  std::string advice;
  if (!do_magnitudes_agree({matched, scene}, pixels) && !looks_like_pixels(matched)) {
    advice = units_advice(Brightness(declared, scene).at(0.5), pixels.at(0.5), library, scene);
    if (purpose == Purpose::shares && !(library.is_scale_given && scene.is_scale_given))
      fail(ErrorKind::value, "{}", advice);
  }
  if (!choice.empty()) {
    notes.push_back(fmt::format("{} declares no scale; by their size, its values are {}",
                                library.scale ? "the scene" : "it", choice));
  }
  if (!advice.empty()) notes.push_back(advice);
  return matched;
}

}  // namespace rowcol::detail
