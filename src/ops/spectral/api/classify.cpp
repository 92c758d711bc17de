#include <limits>
#include <numbers>

#include "core/options.hpp"
#include "ops/runtime/driver.hpp"
#include "ops/spectral/api/operands.hpp"
#include "ops/spectral/detection/functors.hpp"
#include "ops/spectral/functors.hpp"
#include "ops/spectral/parts.hpp"
#include "ops/spectral/tiled.hpp"
#include "rowcol/detection.hpp"

namespace rowcol {
namespace spectral {
namespace {

struct Classify {
  const ClassifyOptions& options;
  const View& cube;
  const View& spectra;

  auto inputs() const {
    return std::array{Operand{&cube, "the cube"}, Operand{&spectra, "spectra"},
                      optional_operand(options.mask, "the mask")};
  }

  Signature<1> describe() const {
    check_cube(cube, options.mask);
    check_spectra(spectra, "spectra", 2, 2);
    check_same_bands(cube, "the cube", spectra, "spectra");
    checked_bands(options.bands, bands_of(cube));
    const int64_t count = spectra.shape[0];
    if (constexpr int64_t most = std::numeric_limits<int32_t>::max(); count < 1 || count > most)
      fail(ErrorKind::value, "there are {} spectra; it takes 1 to {}", count, most);
    if (!(options.max_angle.value_or(0) >= 0))
      fail(ErrorKind::value, "max_angle is {}; it must be 0 or more, in radians", *options.max_angle);
    if (const double angle = options.max_angle.value_or(0); angle > std::numbers::pi && std::isfinite(angle))
      fail(ErrorKind::value, "max_angle is {}, and no angle is above pi; give it in radians, not degrees",
           angle);
    return {
        {{{image_of(cube), DType::int32, &options.out}}},
        cube_cost(cube, 1 + ceil_div(count, pass_directions), nanosecond * static_cast<double>(count), 4)};
  }

  void run(Context& context, Results results) const {
    const int64_t bands = bands_of(cube);
    const uint32_t* const bits = place_bands(context, checked_bands(options.bands, bands), bands);
    const Cube pixels = as_cube(context.readable(cube), bits, options.ignore_value);
    const Cube few = as_cube(context.readable(spectra), bits);
    const auto mask = options.mask ? std::optional(as_mask(context.readable(*options.mask))) : std::nullopt;
    const double limit = min(options.max_angle.value_or(std::numbers::pi), std::numbers::pi);
    context.timed([&] {
      const auto* const origin = zeroed<double>(context, pixels.padded_bands());
      auto* const panel = zeroed<double>(context, panel_size(few.pixels, few));
      for_each_index(context.gpu(), few.pixels, bands, ListDirections{few, panel});
      const int64_t part = part_pixels(context, pixels.pixels, few.pixels);
      auto* const lengths = temporary<double>(context, part * (few.pixels + 1));
      double* const base = mask ? temporary<double>(context, part) : nullptr;
      for (int64_t first = 0; first < pixels.pixels; first += part) {
        const Frame frame{pixels, first, min(part, pixels.pixels - first), 1, origin, base};
        if (mask) for_each_index(context.gpu(), frame.count, 1, ReadMask{pixels, *mask, first, base});
        run_pass(context.gpu(), {frame, Yield::length, nullptr, 1, lengths});
        project(context, frame, panel, few.pixels, lengths + part);
        for_each_index(
            context.gpu(), frame.count, 8 + few.pixels,
            WriteClasses{
                {frame, panel, lengths, lengths + part}, few.pixels, limit, results[0].as<int32_t>()});
      }
      return "projection";
    });
  }

  void run_in_tiles(Context& context, Results results) const {
    const auto pieces = [&](const Box& box) {
      Pieces all{{part_of(cube, box), spectra}, {part_of(results[0], box)}};
      if (options.mask) all.inputs.push_back(part_of(*options.mask, box));
      return all;
    };
    const auto compute = [&](const Tile& tile) {
      ClassifyOptions own = options;
      if (options.mask) own.mask = tile.inputs[2];
      run_nested(tile.context, Classify{own, tile.inputs[0], tile.inputs[1]}, tile.outputs);
    };
    run_job(context, {pixel_axes(cube, Cut::freely), pieces, compute});
  }
};

}  // namespace
}  // namespace spectral

Array classify(const View& cube, const View& spectra, const ClassifyOptions& options) {
  const View pixels = naming_errors(
      "classify", [&] { return spectral::with_bands_last(cube, with_defaults(options).bands_axis); });
  return drive<spectral::Classify>("classify", options, pixels, spectra);
}

}  // namespace rowcol
