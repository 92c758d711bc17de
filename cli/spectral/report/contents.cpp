#include "spectral/report/contents.hpp"

#include <numeric>
#include <rowcol/detail/pictures.hpp>
#include <set>

namespace rowcol::cli {
namespace {

using std::int64_t;

/// Over all layers. Each takes about 8 bytes of the page.
constexpr int64_t most_values = 1'200'000;

/// For many spectra, the column with the most classes that all get a colour.
const detail::ClassColumn* column_to_group_by(const Library& library) {
  if (library.names.size() <= Contents::most_shown) return nullptr;
  const detail::ClassColumn* best = nullptr;
  std::size_t most = 1;
  for (const detail::ClassColumn& column : library.classes) {
    const std::size_t count = std::set(column.classes.begin(), column.classes.end()).size();
    if (count <= most || count > Contents::most_shown) continue;
    best = &column;
    most = count;
  }
  return best;
}

/// `spectra` has all of them, in the order for their lists.
std::vector<Material> materials_of(const detail::Grouping& grouping, const detail::Shares& shares,
                                   const std::vector<int64_t>& spectra) {
  std::vector<Material> all;
  for (int64_t index = 0; index < std::ssize(grouping.names); ++index)
    all.push_back({grouping.names[index], index, {}, shares.each[index]});
  for (const int64_t j : spectra) all[grouping.fraction_of[j]].spectra.push_back(j);
  if (!grouping.is_by_class && all.size() <= Contents::most_shown) return all;
  std::vector<Material> sorted;
  for (const int64_t index : shares.by_falling_mean) sorted.push_back(all[index]);
  return sorted;
}

std::string float_bytes(const Array& channel) {
  const Array values = copy(channel, {.dtype = DType::float32});
  return {static_cast<const char*>(values.data), values.size() * sizeof(float)};
}

}  // namespace

Contents contents_of(const Run& run, const Findings& findings, const Array& abundances, const Misfit& misfit,
                     const std::optional<Array>& picture,
                     const std::function<std::string(const Array&)>& png_of) {
  Contents contents;
  const Library& library = findings.library;
  const detail::Shares of_bands = detail::shares_of(abundances);
  const detail::ClassColumn* const column = run.class_column ? nullptr : column_to_group_by(library);
  contents.class_column = column != nullptr ? column->name : run.class_column;
  const detail::Grouping grouping =
      column != nullptr ? detail::grouping_of(library.names, library.classes, {.classes = column->name})
                        : findings.grouping;
  const Array fractions = column != nullptr ? detail::summed(abundances, grouping, false) : abundances;
  const detail::Shares of_materials = column != nullptr ? detail::shares_of(fractions) : of_bands;
  std::vector<int64_t> spectra(findings.count());
  std::iota(spectra.begin(), spectra.end(), 0);
  if (!run.class_column) {
    contents.shares = of_bands.each;
    spectra = of_bands.by_falling_mean;
  }
  contents.materials = materials_of(grouping, of_materials, spectra);
  contents.left_out = detail::count_left_out(misfit.residuals);

  constexpr int64_t other_layers = 6;
  contents.step = detail::step_for(abundances.shape,
                                   most_values / (static_cast<int64_t>(contents.shown()) + other_layers));
  const auto small = [&](const Array& image) { return detail::subsampled(image, contents.step); };
  const auto small_channel = [&](const Array& image, int64_t channel = 0) {
    return detail::channel_of(small(image), channel);
  };
  const auto draw = [&](Layer& layer, const Array& channel, double low) {
    layer.png = png_of(detail::paint_map(channel, layer.top, low));
    layer.values = float_bytes(channel);
  };
  const auto layer_of = [&](const Array& channel, bool has_long_tail = false) {
    Layer layer{.median = detail::quantile(channel, 0.5), .high = detail::quantile(channel, 0.99)};
    layer.top = has_long_tail && layer.median > 0 ? std::min(layer.high, 4 * layer.median) : layer.high;
    if (picture) draw(layer, small_channel(channel), 0);
    return layer;
  };
  contents.residual = layer_of(misfit.residuals);
  contents.magnitude = layer_of(misfit.magnitudes);
  // Water and shadows would take all the colours.
  contents.relative = layer_of(detail::quotients(misfit.residuals, misfit.magnitudes), true);
  if (!picture) return contents;

  contents.shape = {small(*picture).shape[0], small(*picture).shape[1]};
  contents.scene_png = png_of(small(*picture));
  std::vector<Array> channels;
  std::vector<int64_t> coloured;
  for (const Material& material : std::span(contents.materials).first(contents.shown())) {
    channels.push_back(small_channel(fractions, material.index));
    coloured.push_back(material.index);
  }
  const auto [low, top] = run.has_bounded_abundances() ? std::pair(0.0, 1.0) : detail::usual_range(channels);
  contents.lowest_abundance = low;
  for (const Array& channel : channels) draw(contents.maps.emplace_back(Layer{.top = top}), channel, low);
  contents.dominant_png = png_of(detail::paint_classes(small_channel(of_materials.dominant), coloured));
  const auto leaders_in = [&](const detail::Shares& shares) {
    return Leaders{float_bytes(small(shares.dominant)), float_bytes(small(shares.greatest))};
  };
  if (contents.shown() < contents.shares.size()) contents.leading_spectra = leaders_in(of_bands);
  if (grouping.is_by_class && contents.shown() < contents.materials.size())
    contents.leading_classes = leaders_in(of_materials);
  return contents;
}

}  // namespace rowcol::cli
