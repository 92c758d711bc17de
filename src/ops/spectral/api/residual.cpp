#include "core/options.hpp"
#include "ops/runtime/driver.hpp"
#include "ops/spectral/api/operands.hpp"
#include "ops/spectral/tiled.hpp"
#include "ops/spectral/unmix/misfit.hpp"
#include "rowcol/detail/spectra.hpp"

namespace rowcol {
namespace spectral {
namespace {

void write_misfits_on_cpu(const Misfit& misfit) {
  const int64_t grain = ceil_div(int64_t{1} << 18, misfit.cube.bands * misfit.abundances.bands);
  parallel_ranges(misfit.cube.pixels, grain, [&](int64_t first, int64_t last) {
    while (first < last) misfit.write<1, 256>(first++, 0, [](double sum) { return sum; });
  });
}

struct Residual {
  const ResidualOptions& options;
  const View& cube;
  const View& spectra;
  const View& abundances;
  double unit;

  auto inputs() const {
    return std::array{Operand{&cube, "the cube"}, Operand{&spectra, "spectra"},
                      Operand{&abundances, "abundances"}, optional_operand(options.mask, "the mask")};
  }

  Signature<1> describe() const {
    check_cube(cube, options.mask);
    check_spectra(spectra, "spectra", 2, 2);
    check_same_bands(cube, "the cube", spectra, "spectra");
    const int64_t count = spectra.shape[0];
    if (count < 1) fail(ErrorKind::value, "there are 0 spectra; it takes 1 or more");
    Dims shape = image_of(cube);
    shape.push_back(count);
    if (abundances.shape != shape) {
      fail(ErrorKind::value, "abundances is {}, but the cube's pixels and {} spectra need {}",
           to_string(abundances.shape), count, to_string(shape));
    }
    if (is_complex(abundances.dtype))
      fail(ErrorKind::type, "abundances holds {}; it must be real", name_of(abundances.dtype));
    checked_bands(options.bands, bands_of(cube));
    const double mixing = 0.2 * nanosecond * static_cast<double>(count * bands_of(cube));
    return {
        {{{image_of(cube), cube.dtype == DType::float64 ? DType::float64 : DType::float32, &options.out}}},
        cube_cost(cube, 1, mixing, count * size_of(abundances.dtype) + 4)};
  }

  void run(Context& context, Results results) const {
    const std::vector<int64_t> used = checked_bands(options.bands, bands_of(cube));
    const uint32_t* const bits = place_bands(context, used, bands_of(cube));
    const Misfit misfit{.cube = as_cube(context.readable(cube), bits, options.ignore_value),
                        .abundances = as_cube(context.readable(abundances), nullptr),
                        .mask = options.mask ? as_mask(context.readable(*options.mask)) : Cube{},
                        .spectra = context.packed(spectra, DType::float64).as<double>(),
                        .unit = unit / std::sqrt(static_cast<double>(used.size())),
                        .result = results[0].data,
                        .is_double = results[0].dtype == DType::float64};
    context.timed([&] {
      if (context.gpu() == nullptr) {
        write_misfits_on_cpu(misfit);
      } else if constexpr (gpu::is_built) {
        write_misfits_on_gpu(*context.gpu(), misfit);
      }
      return "direct";
    });
  }

  void run_in_tiles(Context& context, Results results) const {
    const auto pieces = [&](const Box& box) {
      Pieces all{{part_of(cube, box), spectra, part_of(abundances, box)}, {part_of(results[0], box)}};
      if (options.mask) all.inputs.push_back(part_of(*options.mask, box));
      return all;
    };
    const auto compute = [&](const Tile& tile) {
      ResidualOptions own = options;
      if (options.mask) own.mask = tile.inputs[3];
      run_nested(tile.context, Residual{own, tile.inputs[0], tile.inputs[1], tile.inputs[2], unit},
                 tile.outputs);
    };
    run_job(context, {pixel_axes(cube, Cut::freely), pieces, compute});
  }
};

}  // namespace
}  // namespace spectral

Array detail::residual_in_units(double unit, const View& cube, const View& spectra, const View& abundances,
                                const ResidualOptions& options) {
  const View pixels = naming_errors(
      "residual", [&] { return spectral::with_bands_last(cube, with_defaults(options).bands_axis); });
  return drive<spectral::Residual>("residual", options, pixels, spectra, abundances, unit);
}

Array residual(const View& cube, const View& spectra, const View& abundances,
               const ResidualOptions& options) {
  return detail::residual_in_units(1, cube, spectra, abundances, options);
}

}  // namespace rowcol
