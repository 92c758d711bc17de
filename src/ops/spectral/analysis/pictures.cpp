#include "rowcol/detail/pictures.hpp"

#include <algorithm>
#include <cmath>

namespace rowcol::detail {
namespace {

using std::int64_t;

Array new_picture(const Array& channel) {
  return empty({channel.shape[0], channel.shape[1], 4}, DType::uint8);
}

/// From 0 at `low` to 1 at `high`.
double share_of(double value, double low, double high) {
  return value > low ? (value < high ? (value - low) / (high - low) : 1) : 0;
}

/// Writes a pixel, and returns the place of the next.
std::uint8_t* put_colour(std::uint8_t* pixel, const Colour& colour, bool is_left_out) {
  for (const int part : colour) *pixel++ = static_cast<std::uint8_t>(part);
  *pixel++ = is_left_out ? 0 : 255;
  return pixel;
}

Colour colour_on(std::span<const Colour> ramp, double share) {
  // 256 colours compress far better than a smooth ramp.
  const double place = std::round(255 * share) / 255 * static_cast<double>(ramp.size() - 1);
  const std::size_t below = std::min(static_cast<std::size_t>(place), ramp.size() - 2);
  Colour colour{};
  for (std::size_t part = 0; part < colour.size(); ++part) {
    colour[part] = static_cast<int>(
        std::lround(std::lerp(ramp[below][part], ramp[below + 1][part], place - static_cast<double>(below))));
  }
  return colour;
}

int64_t count_at_step(int64_t size, int64_t step) { return (size + step - 1) / step; }

}  // namespace

std::array<int64_t, 3> shown_bands(BandList used, std::span<const double> wavelengths) {
  const std::array<int64_t, 3> spread{used[used.size() * 3 / 4], used[used.size() / 2],
                                      used[used.size() / 4]};
  if (wavelengths.empty()) return spread;
  std::array<int64_t, 3> natural{640, 550, 460};
  for (int64_t& wanted : natural) {
    const auto miss = [&](int64_t band) { return std::abs(wavelengths[band] - static_cast<double>(wanted)); };
    const int64_t band =
        *std::min_element(used.begin(), used.end(), [&](auto a, auto b) { return miss(a) < miss(b); });
    if (!(miss(band) < 45)) return spread;
    wanted = band;
  }
  return natural;
}

Array channel_of(const View& image, int64_t channel) {
  return copy(image.slice(2, channel, 1), {.dtype = DType::float64});
}

int64_t count_left_out(const Array& channel) {
  return std::count_if(channel.as<double>(), channel.as<double>() + channel.size(),
                       [](double value) { return std::isnan(value); });
}

double quantile(const Array& channel, double share) {
  std::vector<double> values;
  std::copy_if(channel.as<double>(), channel.as<double>() + channel.size(), std::back_inserter(values),
               [](double value) { return std::isfinite(value); });
  if (values.empty()) return 0;
  const auto chosen = values.begin() + std::lround(share * static_cast<double>(values.size() - 1));
  std::nth_element(values.begin(), chosen, values.end());
  return *chosen;
}

std::pair<double, double> usual_range(const std::vector<Array>& channels) {
  double low = 0;
  double top = 0;
  for (const Array& channel : channels) {
    low = std::min(low, quantile(channel, 0.01));
    top = std::max(top, quantile(channel, 0.99));
  }
  top = top > 0 ? top : 1;
  // What rounding leaves below zero is no negative abundance.
  return {low < -1e-3 * top ? low : 0, top};
}

Array paint_map(const Array& channel, double top, double low) {
  Array picture = new_picture(channel);
  auto* pixel = picture.as<std::uint8_t>();
  for (const double value : std::span(channel.as<double>(), channel.size())) {
    const Colour colour = value < 0 && low < 0 ? colour_on(negative_ramp, share_of(-value, 0, -low))
                                               : colour_on(colour_ramp, share_of(value, 0, top));
    pixel = put_colour(pixel, colour, std::isnan(value));
  }
  return picture;
}

Array paint_classes(const Array& channel, std::span<const int64_t> coloured) {
  Array picture = new_picture(channel);
  auto* pixel = picture.as<std::uint8_t>();
  for (const double value : std::span(channel.as<double>(), channel.size())) {
    const auto own =
        std::ranges::find(coloured, value, [](int64_t index) { return static_cast<double>(index); });
    pixel = put_colour(
        pixel, own == coloured.end() ? class_colours.back() : class_colours.at(own - coloured.begin()),
        !(value >= 0));
  }
  return picture;
}

Array paint_scene(const View& cube, BandList bands, std::span<const double> wavelengths, const Array& kept) {
  Array picture = new_picture(kept);
  auto* const colours = picture.as<std::uint8_t>();
  const double* const marks = kept.as<double>();
  for (int part = 0; const int64_t band : shown_bands(bands, wavelengths)) {
    const Array channel = channel_of(cube, band);
    double* const values = channel.as<double>();
    for (int64_t i = 0; i < channel.size(); ++i) values[i] = std::isnan(marks[i]) ? marks[i] : values[i];
    const double low = quantile(channel, 0.02);
    const double high = quantile(channel, 0.98);
    for (int64_t i = 0; i < channel.size(); ++i) {
      colours[4 * i + part] = static_cast<std::uint8_t>(std::lround(255 * share_of(values[i], low, high)));
      colours[4 * i + 3] = std::isnan(marks[i]) ? 0 : 255;
    }
    ++part;
  }
  return picture;
}

int64_t step_for(const Dims& image, int64_t most_pixels) {
  int64_t step = 1;
  while (count_at_step(image[0], step) * count_at_step(image[1], step) > most_pixels) ++step;
  return step;
}

Array subsampled(const Array& image, int64_t step) {
  return image.slice(0, 0, count_at_step(image.shape[0], step), step)
      .slice(1, 0, count_at_step(image.shape[1], step), step);
}

}  // namespace rowcol::detail
