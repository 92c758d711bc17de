// Abundances by class and without shade. A strip of rows is fitted at a time, so that the abundances of a
// large library are never all in memory.

#include "rowcol/detail/fractions.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/error.hpp"
#include "core/threads.hpp"
#include "rowcol/detail/dry_run.hpp"

namespace rowcol::detail {
namespace {

using std::int64_t;

/// Shade is zero in the scene's scaled units, which need not be zero in its stored ones.
Array with_shade(const View& spectra, const SceneData& scene) {
  const int64_t count = spectra.shape[0];
  Array all = empty({count + 1, scene.bands()}, DType::float64);
  const Array shade = all.slice(0, count, 1);
  std::fill_n(shade.as<double>(), scene.bands(), 0);
  copy(in_stored_units(shade, scene), {.out = shade});
  copy(spectra, {.out = all.slice(0, 0, count)});
  return all;
}

/// Both arrays are row-major. A pixel with nothing to share out keeps its zeros.
template <class T>
void sum_fractions(const Array& fit, const Grouping& grouping, bool divides, const Array& fractions) {
  const int64_t fitted = fit.shape[fit.rank() - 1];
  const int64_t count = std::ssize(grouping.names);
  parallel_ranges(fit.size() / fitted, 1 << 12, [&](int64_t first, int64_t last) {
    std::vector<double> sums(count);
    for (int64_t pixel = first; pixel < last; ++pixel) {
      std::ranges::fill(sums, 0);
      double total = 0;
      const T* abundance = fit.as<T>() + pixel * fitted;
      for (const int64_t fraction : grouping.fraction_of) {
        total += *abundance;
        sums[fraction] += *abundance++;
      }
      for (int64_t j = 0; j < count; ++j)
        fractions.as<T>()[pixel * count + j] = static_cast<T>(sums[j] / (divides && total != 0 ? total : 1));
    }
  });
}

/// Counts a strip's pixels as part of the scene's.
struct StripProgress {
  Progress whole;
  int64_t before;
  int64_t pixels;

  static void report(void* context, int64_t done, int64_t /*total*/) {
    const auto& own = *static_cast<const StripProgress*>(context);
    own.whole.report(own.whole.context, own.before + done, own.pixels);
  }
};

/// The shape and type of the fractions, without memory. It checks the arguments as `unmix` does.
Array outline_of(const View& cube, const View& spectra, int64_t count, UnmixOptions options) {
  const DryRun dry_run;
  options.out.reset();
  unmix(cube, spectra, options);
  return unmix(cube, spectra.slice(0, 0, count), options);
}

Array room_for(const Array& outline, const Out& out) {
  if (!out) return empty(outline.shape, outline.dtype);
  if (out->shape != outline.shape || out->dtype != outline.dtype) {
    fail(ErrorKind::value, "out is {} {}, but the fractions are {} {}", to_string(out->shape),
         name_of(out->dtype), to_string(outline.shape), name_of(outline.dtype));
  }
  return {*out, nullptr};
}

}  // namespace

void check_shade(bool has_shade, Constraint constraint) {
  if (has_shade && purpose_of(constraint) != Purpose::shares) {
    fail(ErrorKind::value,
         "shade changes only abundances that must sum to one, so it needs the constraint full or sum");
  }
}

Grouping grouping_of(const std::vector<std::string>& names, const std::vector<ClassColumn>& columns,
                     const FractionsOptions& options) {
  Grouping grouping{options.shade, options.classes.has_value(), {}, {}};
  const std::vector<std::string>* labels = &names;
  if (options.classes) {
    const auto column = std::ranges::find(columns, *options.classes, &ClassColumn::name);
    if (column != columns.end()) {
      labels = &column->classes;
    } else if (*options.classes != "name") {
      std::string choices;
      for (const ClassColumn& other : columns) choices += fmt::format("\"{}\", ", other.name);
      fail(
          ErrorKind::value,
          "the library has no column of classes named \"{}\"; give {}\"name\" to sum the spectra of one name",
          *options.classes, choices.empty() ? "" : choices + "or ");
    }
  }
  for (const std::string& given : *labels) {
    const std::string label = options.classes && given.empty() ? "no class" : given;
    const auto found = options.classes ? std::ranges::find(grouping.names, label) : grouping.names.end();
    grouping.fraction_of.push_back(found - grouping.names.begin());
    if (found == grouping.names.end()) grouping.names.push_back(label);
  }
  return grouping;
}

Array summed(const Array& fit, const Grouping& grouping, bool divides) {
  Dims shape = fit.shape;
  shape[fit.rank() - 1] = std::ssize(grouping.names);
  Array fractions = empty(shape, fit.dtype);
  (fit.dtype == DType::float64 ? sum_fractions<double> : sum_fractions<float>)(fit, grouping, divides,
                                                                               fractions);
  return fractions;
}

Array fractions_of(const SceneData& scene, const View& spectra, const Grouping& grouping,
                   const UnmixOptions& given, Array* residuals) {
  const UnmixOptions options = scene.select(given);
  const auto find_residuals = [&](const View& cube, const View& fitted, const View& fit,
                                  const std::optional<View>& mask, const Out& out) {
    ResidualOptions own = scene.select(ResidualOptions{.out = out, .device = options.device});
    own.mask = mask;
    return residual_in_units(unit_length(scene), cube, fitted, fit, own);
  };
  // The residual needs the abundances as they were before the division.
  const bool divides = grouping.has_shade || options.constraint == Constraint::scaled;
  if (!grouping.has_shade && !grouping.is_by_class && !(divides && residuals != nullptr)) {
    Array fit = unmix(scene.cube, spectra, options);
    if (residuals != nullptr) *residuals = find_residuals(scene.cube, spectra, fit, options.mask, {});
    return fit;
  }

  const Array shaded = grouping.has_shade ? with_shade(spectra, scene) : Array();
  const View fitted = grouping.has_shade ? View(shaded) : spectra;
  Array outline = outline_of(scene.cube, fitted, std::ssize(grouping.names), options);
  if (DryRun::is_active()) return outline;
  Array fractions = room_for(outline, options.out);
  if (residuals != nullptr)
    *residuals = empty({outline.shape.begin(), outline.shape.end() - 1}, outline.dtype);
  if (fractions.size() == 0) return fractions;

  constexpr int64_t most_abundances = int64_t{1} << 26;
  const int64_t rows = scene.cube.shape[0];
  const int64_t width = scene.cube.size() / scene.bands() / rows;
  const int64_t strip = std::max<int64_t>(1, most_abundances / (width * fitted.shape[0]));
  for (int64_t first = 0; first < rows; first += strip) {
    const auto part = [&](const auto& view) { return view.slice(0, first, std::min(strip, rows - first)); };
    StripProgress progress{options.progress, first * width, rows * width};
    UnmixOptions own = options;
    own.out.reset();
    own.allocator = {};
    if (own.constraint == Constraint::scaled) own.constraint = Constraint::nonnegative;
    if (own.mask) own.mask = part(*own.mask);
    if (own.progress.report != nullptr) own.progress = {StripProgress::report, &progress};
    const Array fit = unmix(part(scene.cube), fitted, own);
    if (residuals != nullptr) find_residuals(part(scene.cube), fitted, fit, own.mask, part(*residuals));
    copy(summed(fit, grouping, divides), {.out = part(fractions)});
  }
  return fractions;
}

}  // namespace rowcol::detail
