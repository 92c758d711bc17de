#include "rowcol/detail/shares.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace rowcol::detail {

Shares shares_of(const View& abundances) {
  const std::int64_t rows = abundances.shape[0];
  const std::int64_t columns = abundances.shape[1];
  const std::int64_t count = abundances.shape[2];
  Shares shares{std::vector(count, Share{0, NAN, NAN, 0}), std::vector<std::int64_t>(count),
                empty({rows, columns, 1}, DType::float64), empty({rows, columns, 1}, DType::float64)};
  auto* dominant = shares.dominant.as<double>();
  auto* greatest = shares.greatest.as<double>();
  double kept = 0;
  const std::int64_t strip = std::max<std::int64_t>(1, (1 << 18) / (columns * count));
  for (std::int64_t first = 0; first < rows; first += strip) {
    const Array part =
        copy(abundances.slice(0, first, std::min(strip, rows - first)), {.dtype = DType::float64});
    for (const double* pixel = part.as<double>(); pixel < part.as<double>() + part.size(); pixel += count) {
      if (std::isnan(pixel[0])) {
        *dominant++ = *greatest++ = NAN;
        continue;
      }
      ++kept;
      for (std::int64_t j = 0; j < count; ++j) {
        Share& share = shares.each[j];
        share.mean += pixel[j];
        // In this order, a number replaces the first NaN.
        share.least = std::min(pixel[j], share.least);
        share.greatest = std::max(pixel[j], share.greatest);
      }
      const double* const best = std::max_element(pixel, pixel + count);
      if (*best > 0) ++shares.each[best - pixel].dominant;
      *dominant++ = *best > 0 ? static_cast<double>(best - pixel) : -1;
      *greatest++ = *best;
    }
  }
  for (Share& share : shares.each) {
    share.mean /= kept;
    share.dominant /= std::max(kept, 1.0);
  }
  std::iota(shares.by_falling_mean.begin(), shares.by_falling_mean.end(), 0);
  std::ranges::stable_sort(shares.by_falling_mean, std::greater(),
                           [&](std::int64_t j) { return std::fmax(shares.each[j].mean, -HUGE_VAL); });
  return shares;
}

Array ones_where_kept(const Array& channel) {
  Array result = copy(channel);
  std::replace_if(
      result.as<double>(), result.as<double>() + result.size(),
      [](double value) { return !std::isnan(value); }, 1);
  return result;
}

Array quotients(const Array& numerators, const Array& denominators) {
  Array result = empty(numerators.shape, DType::float64);
  std::transform(numerators.as<double>(), numerators.as<double>() + numerators.size(),
                 denominators.as<double>(), result.as<double>(),
                 [](double above, double below) { return above == 0 ? 0 : above / below; });
  return result;
}

std::vector<double> scaled_to(const std::vector<double>& spectrum, const std::vector<double>& reference,
                              BandList bands) {
  double product = 0;
  double square = 0;
  for (const std::int64_t band : bands) {
    product += spectrum[band] * reference[band];
    square += reference[band] * reference[band];
  }
  std::vector<double> scaled(reference.size(), NAN);
  for (const std::int64_t band : bands) scaled[band] = reference[band] * (product / square);
  return scaled;
}

}  // namespace rowcol::detail
