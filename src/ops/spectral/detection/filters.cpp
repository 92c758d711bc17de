#include "ops/spectral/detection/filters.hpp"

#include <algorithm>
#include <limits>

#include "core/error.hpp"
#include "rowcol/decompositions.hpp"
#include "rowcol/linalg.hpp"
#include "rowcol/matmul.hpp"

namespace rowcol::spectral {
namespace {

constexpr double unit_roundoff = std::numeric_limits<double>::epsilon();

Array zero_matrix(int64_t rows, int64_t columns) {
  Array matrix = empty({rows, columns}, DType::float64);
  std::fill_n(matrix.as<double>(), matrix.size(), 0.0);
  return matrix;
}

std::span<double> row_of(const Array& matrix, int64_t row) {
  return {matrix.as<double>() + row * matrix.shape[1], static_cast<std::size_t>(matrix.shape[1])};
}

Array host_product(const View& a, const View& b) { return matmul(a, b, {.device = "cpu"}); }

/// A sample covariance of the bands that vary.
struct Spread {
  std::vector<int64_t> bands;
  Array covariance;
};

/// Of the used bands at these `places` among them.
Spread spread_of(const Summary& summary, const std::vector<int64_t>& used, const std::vector<int64_t>& places,
                 double factor) {
  const auto count = static_cast<double>(summary.kept_pixels);
  Spread spread{{}, empty({std::ssize(places), std::ssize(places)}, DType::float64)};
  double* next = spread.covariance.as<double>();
  factor *= count / (count - 1);
  for (const int64_t row : places) {
    spread.bands.push_back(used[row]);
    for (const int64_t column : places) *next++ = factor * summary.covariance[row * used.size() + column];
  }
  return spread;
}

/// Eigenvalues below this share of the largest are rounding.
double rank_cutoff(std::size_t bands) { return static_cast<double>(bands) * unit_roundoff; }

/// The places of the bands whose variance is more than the rounding of their mean, or of the other bands.
std::vector<int64_t> varying_places(const Summary& summary, const std::vector<int64_t>& used) {
  const auto variance = [&](std::size_t place) { return summary.covariance[place * (used.size() + 1)]; };
  double largest = 0;
  for (std::size_t place = 0; place < used.size(); ++place) largest = max(largest, variance(place));
  std::vector<int64_t> places;
  for (std::size_t place = 0; place < used.size(); ++place) {
    const double noise = 4 * unit_roundoff * summary.mean[used[place]];
    if (variance(place) > max(noise * noise, unit_roundoff * largest))
      places.push_back(static_cast<int64_t>(place));
  }
  return places;
}

/// W, with as many rows as the covariance has rank, such that W'W is its pseudo-inverse. It is lower
/// triangular if the rank is clearly full, which costs a tenth of the eigenvectors.
Array whitening_of(const Array& covariance) {
  const int64_t size = covariance.shape[0];
  Array identity = zero_matrix(size, size);
  if (size == 0) return identity;
  double trace = 0;
  for (int64_t i = 0; i < size; ++i) {
    row_of(identity, i)[i] = 1;
    trace += row_of(covariance, i)[i];
  }
  Array inverse = solve_triangular(cholesky(covariance, {.check = false, .device = "cpu"}), identity,
                                   {.lower = true, .check = false, .device = "cpu"});
  const Values entries(inverse.as<double>(), inverse.size());
  if (trace * dot(entries, entries) * rank_cutoff(size) < 1) return inverse;

  const ValuesAndVectors pairs = eigh(covariance, {.device = "cpu"});
  const Values values(pairs.values.as<double>(), size);
  const int64_t rank = values.end() - std::ranges::upper_bound(values, rank_cutoff(size) * values.back());
  Array whitening = zero_matrix(rank, size);
  for (int64_t j = 0; j < rank; ++j) {
    const double length = std::sqrt(values[size - 1 - j]);
    for (int64_t i = 0; i < size; ++i)
      row_of(whitening, j)[i] = row_of(pairs.vectors, i)[size - 1 - j] / length;
  }
  return whitening;
}

Array on_all_bands(const Array& rows, const std::vector<int64_t>& bands, std::size_t all) {
  Array result = zero_matrix(max<int64_t>(1, rows.shape[0]), static_cast<int64_t>(all));
  for (int64_t j = 0; j < rows.shape[0]; ++j) {
    for (std::size_t i = 0; i < bands.size(); ++i) row_of(result, j)[bands[i]] = row_of(rows, j)[i];
  }
  return result;
}

/// The slack keeps rounding from choosing between entries of equal magnitude.
Array with_fixed_signs(Array directions) {
  for (int64_t j = 0; j < directions.shape[0]; ++j) {
    const std::span<double> row = row_of(directions, j);
    double largest = 0;
    for (const double entry : row) largest = max(largest, std::abs(entry));
    if (*std::ranges::find_if(row, [&](double entry) { return std::abs(entry) >= (1 - 1e-6) * largest; }) > 0)
      continue;
    for (double& entry : row) entry = 0 - entry;
  }
  return directions;
}

/// The targets less the mean, whitened, in rows.
Array whitened_targets(const Summary& pixels, const Spread& spread, const Array& whitening, Values targets) {
  const std::size_t all = pixels.mean.size();
  const Array centred = zero_matrix(static_cast<int64_t>(targets.size() / all), std::ssize(spread.bands));
  for (int64_t j = 0; j < centred.shape[0]; ++j) {
    bool differs = false;
    for (std::size_t i = 0; const int64_t band : spread.bands) {
      const double apart = pixels.scale * targets[j * all + band] - pixels.mean[band];
      differs = differs || std::abs(apart) > 16 * unit_roundoff * std::abs(pixels.mean[band]);
      row_of(centred, j)[i++] = apart;
    }
    if (!differs) std::ranges::fill(row_of(centred, j), 0);
  }
  return host_product(centred, whitening.swap_axes(0, 1));
}

}  // namespace

Axes principal_axes(const Background& background, const std::vector<int64_t>& used, int64_t count) {
  const Spread spread = spread_of(background.pixels, used, checked_bands({}, std::ssize(used)), 1);
  Axes axes = leading_axes(spread.covariance, count);
  axes.directions = with_fixed_signs(on_all_bands(axes.directions, used, background.pixels.mean.size()));
  return axes;
}

std::optional<Noise> noise_of(const Summary& differences, const std::vector<int64_t>& used) {
  if (differences.kept_pixels < 2) return {};
  const std::vector<int64_t> places = varying_places(differences, used);
  return Noise{places, whitening_of(spread_of(differences, used, places, 0.5).covariance)};
}

Axes noise_adjusted_axes(const Background& background, const std::optional<Noise>& noise,
                         const std::vector<int64_t>& used, int64_t count) {
  const Summary& differences = background.differences;
  if (!noise) {
    fail(ErrorKind::value,
         "the noise comes from the pixels that are kept together with their neighbour to the lower right; "
         "there "
         "must be 2 or more, not {}",
         differences.kept_pixels);
  }
  const auto& [places, whitening] = *noise;
  const double rescaling = differences.scale / background.pixels.scale;
  if (count > whitening.shape[0]) {
    fail(ErrorKind::value,
         "count is {}, but the noise spans only {} dimensions; constant or repeated bands add none", count,
         whitening.shape[0]);
  }
  const Spread signal = spread_of(background.pixels, used, places, rescaling * rescaling);
  Axes axes = leading_axes(
      host_product(host_product(whitening, signal.covariance), whitening.swap_axes(0, 1)), count);
  for (double& entry : std::span(axes.directions.as<double>(), axes.directions.size())) entry *= rescaling;
  axes.directions = with_fixed_signs(
      on_all_bands(host_product(axes.directions, whitening), signal.bands, background.pixels.mean.size()));
  return axes;
}

Filter detector_filter(const Summary& pixels, const std::vector<int64_t>& used, Detector method,
                       Values targets) {
  const Spread spread = spread_of(pixels, used, varying_places(pixels, used), 1);
  const Array whitening = whitening_of(spread.covariance);
  Filter filter;
  if (method != Detector::matched)
    filter.whitening = on_all_bands(whitening, spread.bands, pixels.mean.size());
  if (method == Detector::rx) return filter;

  const Array whitened = whitened_targets(pixels, spread, whitening, targets);
  Hull span(Spectrum(whitened.shape[1]));
  for (int64_t j = 0; j < whitened.shape[0]; ++j) {
    const Values target = row_of(whitened, j);
    if (!is_finite(dot(target, target))) fail(ErrorKind::value, "the target is too large beside the cube");
    if (span.squared_distance(target) > unit_roundoff * dot(target, target)) span.extend(target);
  }
  if (span.directions().empty())
    fail(ErrorKind::value, "the target does not differ from the cube's mean in any way that the pixels do");
  const Array basis = zero_matrix(std::ssize(span.directions()), whitened.shape[1]);
  const double length =
      method == Detector::ace ? 1 : std::sqrt(dot(row_of(whitened, 0), row_of(whitened, 0)));
  for (int64_t j = 0; j < basis.shape[0]; ++j) {
    std::ranges::transform(span.directions()[j], row_of(basis, j).begin(),
                           [&](double entry) { return entry / length; });
  }
  filter.directions = on_all_bands(host_product(basis, whitening), spread.bands, pixels.mean.size());
  return filter;
}

}  // namespace rowcol::spectral
