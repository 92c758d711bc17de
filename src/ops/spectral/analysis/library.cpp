// The gaps in a library of spectra, and matching against one by spectral angle.

#include <algorithm>
#include <cmath>

#include "rowcol/detail/spectra.hpp"

namespace rowcol::detail {

Array with_gaps_as_nan(const Array& values, std::optional<double> ignore_value) {
  if (!ignore_value || is_complex(values.dtype)) return values;
  const double gap = values.dtype == DType::float32 ? static_cast<float>(*ignore_value) : *ignore_value;
  Array result = copy(values, {.dtype = DType::float64});
  std::replace(result.as<double>(), result.as<double>() + result.size(), gap, std::nan(""));
  return result;
}

std::optional<Gap> find_gap(const View& spectra, BandList bands) {
  const Array values = copy(spectra, {.dtype = DType::float64});
  for (std::int64_t j = 0; j < values.shape[0]; ++j) {
    for (const std::int64_t band : bands) {
      if (const double value = values.at<double>(j, band); !std::isfinite(value)) return Gap{j, band, value};
    }
  }
  return std::nullopt;
}

std::vector<std::optional<Match>> nearest_spectra(const View& spectra, const View& reference, BandList bands,
                                                  std::span<const std::optional<Match>> taken) {
  const Array angles =
      spectral_angle(copy(spectra, {.dtype = DType::float64}), reference, {.bands = bands, .device = "cpu"});
  std::vector<std::optional<Match>> matches(angles.shape[0]);
  for (std::int64_t j = 0; j < angles.shape[0]; ++j) {
    double least = HUGE_VAL;
    for (std::int64_t index = 0; index < angles.shape[1]; ++index) {
      if (!taken.empty() && taken[j] && taken[j]->index == index) continue;
      if (angles.at<double>(j, index) < least) matches[j] = {index, least = angles.at<double>(j, index)};
    }
  }
  return matches;
}

std::int64_t count_unmatchable(const View& spectra, BandList bands) {
  const std::vector<double> flat(spectra.shape[1], 1);
  const std::vector<double> angles = first_row(
      spectral_angle({flat.data(), {1, spectra.shape[1]}}, spectra, {.bands = bands, .device = "cpu"}));
  return std::count_if(angles.begin(), angles.end(), [](double angle) { return std::isnan(angle); });
}

}  // namespace rowcol::detail
