#include "ops/spectral/purified/purified.hpp"

#include <algorithm>

#include "ops/spectral/purified/fit.hpp"
#include "rowcol/linalg.hpp"

namespace rowcol::spectral::purified {
namespace {

int axes_for(const Scene& scene, int64_t count) {
  const int64_t bands = std::ssize(scene.used_bands());
  return static_cast<int>(min(min(count, bands) + spare_axes, bands));
}

/// Whitens the moments by each band's noise, which is what the other bands do not predict of it. If a few
/// eigenvalues then stand clear above all that noise could give, it counts them.
std::optional<int64_t> count_above_cliff(const Subspace& subspace) {
  constexpr double edge_margin = 1.1;
  constexpr double least_drop = 1.5;
  const int64_t bands = subspace.bands();
  if (subspace.pixels() <= bands) return {};
  const double freedom =
      static_cast<double>(subspace.pixels() - bands + 1) / static_cast<double>(subspace.pixels());
  std::vector<Spectrum> roots;  // Their products with each other are the whitened moments.
  for (const int64_t band : subspace.scene().used_bands()) {
    double precision = 0;
    for (int64_t j = 0; j < bands; ++j)
      precision += std::pow(subspace.axis(j)[band], 2) * subspace.inverse_value(j);
    Spectrum& root = roots.emplace_back();
    for (int64_t j = 0; j < bands; ++j)
      root.push_back(subspace.axis(j)[band] * std::sqrt(subspace.values()[j] * precision * freedom));
  }
  const Array whitened = empty({bands, bands}, DType::float64);
  for (int64_t i = 0; i < bands * bands; ++i)
    whitened.as<double>()[i] = dot(roots[i / bands], roots[i % bands]);
  const Array rising = eigvalsh(whitened, {.device = "cpu"});
  const Values values(rising.as<double>(), bands);
  const int64_t above = std::ranges::count_if(
      values, [&](double value) { return value > edge_margin * subspace.noise_edge(); });
  if (above == 0 || 4 * above >= bands || values[bands - above] <= least_drop * values[bands - above - 1])
    return {};
  return above;
}

detail::SuggestedCount suggest(Subspace& subspace) {
  // One more spectrum counts if it cuts the least misfit so far to this share.
  constexpr double telling_share = 0.75;
  if (subspace.pixels() == 0) return {};
  if (const auto count = count_above_cliff(subspace)) return {*count, {}};

  const Scene& scene = subspace.scene();
  const Coordinates z = subspace.coordinates(axes_for(scene, most_fitted));
  Spectrum mean;
  for (int axis = 0; axis < z.axes; ++axis) mean.push_back(dot(subspace.axis(axis), scene.mean()));
  detail::SuggestedCount suggested{1, {Fit(scene, z, {mean}).misfit()}};
  try {
    for (int64_t count = 2; count <= std::clamp<int64_t>(subspace.bands() - 1, 2, most_fitted); ++count) {
      const Workspace::Scope scope(scene.context().workspace());
      const double misfit = best_fit(subspace, z, count).misfit;
      if (count == 2 || misfit < telling_share * std::ranges::min(suggested.misfits)) suggested.count = count;
      suggested.misfits.push_back(misfit);
    }
  } catch (const FlatData&) {
    return suggested;  // The curve ends at the data's rank.
  }
  return suggested;
}

/// How many axes stand above the noise, whose level is the median eigenvalue.
int64_t signal_axes(const Subspace& subspace) {
  constexpr double edge_margin = 1.2;
  const std::vector<double>& values = subspace.values();
  const double median = (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
  return std::ranges::count_if(
      values, [&](double value) { return value > edge_margin * subspace.noise_edge() * median; });
}

/// They are the plain weighted means of the values that exist, or NaN without any.
void fill_unused_bands(const Scene& scene, const Fit& fit, std::vector<double>& spectra) {
  const Cube& cube = scene.cube();
  std::vector<int64_t> unused;
  std::ranges::set_difference(checked_bands({}, cube.bands), scene.used_bands(), std::back_inserter(unused));
  if (unused.empty()) return;
  Context& context = scene.context();
  ReadBands read{cube, {}, min<int64_t>(ReadBands::most, std::ssize(unused)), scene.scale()};
  read.planes = temporary<double>(context, 2 * read.count * cube.pixels);
  for (int64_t first = 0; first < std::ssize(unused); first += ReadBands::most) {
    read.count = min<int64_t>(ReadBands::most, std::ssize(unused) - first);
    std::copy_n(&unused[first], read.count, read.bands);
    for_each_index(context.gpu(), cube.pixels, 4 * read.count, read);
    for (int64_t j = 0; const Spectrum& means : fit.means_of(read.planes, static_cast<int>(2 * read.count))) {
      for (int64_t i = 0; i < read.count; ++i)
        spectra[j * cube.bands + read.bands[i]] = means[2 * i] / means[2 * i + 1] / scene.scale();
      ++j;
    }
  }
}

}  // namespace

Means find_means(const Scene& scene, std::optional<int64_t> given, Progress progress) {
  const Workspace::Scope scope(scene.context().workspace());
  Subspace subspace(scene, axes_for(scene, given.value_or(most_fitted)));
  const int64_t count = given ? *given : max<int64_t>(1, suggest(subspace).count);
  const Coordinates z = subspace.coordinates(axes_for(scene, count));
  const Fit fit = best_fit(subspace, z, count, progress).fit;

  Means means{{}, subspace.scene().scale(), {}};
  const int64_t axes = std::clamp<int64_t>(signal_axes(subspace), count, z.axes);
  for (int64_t j = 0; j < count; ++j) {
    Spectrum spectrum = scene.zeros();
    for (int64_t axis = 0; axis < axes; ++axis)
      add_multiple(spectrum, fit.spectra()[j][axis], subspace.axis(axis));
    for (const double value : spectrum) means.spectra.push_back(value / means.scale);
    means.found.push_back({fit.positions()[j], std::move(spectrum)});
  }
  fill_unused_bands(subspace.scene(), fit, means.spectra);
  return means;
}

detail::SuggestedCount suggest_count(const Scene& scene) {
  Subspace subspace(scene, axes_for(scene, most_fitted));
  return suggest(subspace);
}

}  // namespace rowcol::spectral::purified
