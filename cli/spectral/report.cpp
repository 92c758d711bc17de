// The values that report.html.mustache names. Only this file has to compile the template library.

#include "spectral/report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <kainjow/mustache.hpp>
#include <rowcol/detail/pictures.hpp>

#include "report_template.hpp"
#include "spectral/plot.hpp"

extern "C" {
#include <b64/cencode.h>
}

namespace rowcol::cli {
namespace {

namespace mustache = kainjow::mustache;
using std::int64_t;

constexpr std::array spectrum_colours{"#0072b2", "#d55e00", "#009e73", "#cc79a7",
                                      "#b8860b", "#6a3d9a", "#2aa5d8", "#777777"};

std::string base64(const std::string& bytes) {
  std::string text(2 * bytes.size() + 8, '\0');
  base64_encodestate state;
  base64_init_encodestate(&state);
  const int length = base64_encode_block(bytes.data(), static_cast<int>(bytes.size()), text.data(), &state);
  text.resize(length + base64_encode_blockend(&text[length], &state));
  std::erase(text, '\n');
  return text;
}

mustache::list tick_values(const std::vector<Plot::Tick>& ticks) {
  mustache::list list;
  for (const auto& [value, place] : ticks) {
    list.emplace_back(
        mustache::object{{"value", fmt::format("{:g}", value)}, {"place", fmt::format("{:.1f}", place)}});
  }
  return list;
}

/// The centre of a row or column, in percent of the image.
std::string pin_place(int64_t index, int64_t size) {
  return fmt::format("{:.3f}", 100 * (static_cast<double>(index) + 0.5) / static_cast<double>(size));
}

mustache::data spectrum_values(int64_t j, const Plot::Curve& curve, const Findings& findings,
                               const Scene& scene) {
  mustache::data values = mustache::object{{"number", std::to_string(j + 1)},
                                           {"colour", spectrum_colours[j % std::ssize(spectrum_colours)]},
                                           {"name", findings.library.names[j]},
                                           {"path", curve.path},
                                           {"last_y", fmt::format("{:.1f}", curve.last_y)}};
  if (findings.found) {
    const AxisPair place = findings.place(j, scene);
    values.set("pixel", std::to_string(findings.position(j)));
    values.set("row", std::to_string(place.rows));
    values.set("column", std::to_string(place.columns));
    values.set("pin_top", pin_place(place.rows, scene.cube.shape[0]));
    values.set("pin_left", pin_place(place.columns, scene.cube.shape[1]));
  }
  if (const auto& match = findings.matches[j]) {
    values.set("match", mustache::object{{"nearest", findings.name_of(*match)},
                                         {"angle", fmt::format("{:.4f}", match->angle)}});
  }
  return values;
}

/// In em: as wide as keeps a large picture on one screen.
double picture_width(const Dims& cube) {
  return std::max(3.0, 34.0 * static_cast<double>(cube[1]) / static_cast<double>(cube[0]));
}

}  // namespace

std::string report_page(const Report& report, const Findings& findings, const Scene& scene) {
  const Plot plot = plot_spectra(findings, scene);
  mustache::list spectra;
  for (int64_t j = 0; j < findings.count(); ++j)
    spectra.push_back(spectrum_values(j, plot.curves[j], findings, scene));
  mustache::list maps;
  for (std::size_t j = 0; j < report.maps.size(); ++j) {
    maps.push_back(findings.grouping.is_by_class ? mustache::object{{"number", std::to_string(j + 1)},
                                                                    {"colour", "transparent"},
                                                                    {"name", findings.grouping.names[j]}}
                                                 : spectra[j]);
    maps.back().set("map_png", base64(report.maps[j]));
  }
  mustache::list ramp;
  for (const auto& [red, green, blue] : detail::colour_ramp)
    ramp.emplace_back(fmt::format("{} {} {}", red, green, blue));
  mustache::data values = mustache::object{{"source", report.source},
                                           {"has_description", !scene.metadata.description.empty()},
                                           {"description", scene.metadata.description},
                                           {"shape", to_string(scene.cube.shape)},
                                           {"dtype", name_of(scene.cube.dtype)},
                                           {"bands", std::to_string(scene.used_bands.size())},
                                           {"left_out", std::to_string(report.left_out)},
                                           {"settings", report.settings},
                                           {"version", version()},
                                           {"is_image", scene.is_image()},
                                           {"are_found", findings.found.has_value()},
                                           {"has_reference", findings.reference.has_value()},
                                           {"width", fmt::format("{:.4g}", picture_width(scene.cube.shape))},
                                           {"scene_png", base64(report.scene)},
                                           {"axis_name", scene.axis_name()},
                                           {"left", std::to_string(Plot::left)},
                                           {"right", std::to_string(Plot::right)},
                                           {"top", std::to_string(Plot::top)},
                                           {"bottom", std::to_string(Plot::bottom)},
                                           {"x_ticks", tick_values(plot.x_ticks)},
                                           {"y_ticks", tick_values(plot.y_ticks)},
                                           {"ramp", ramp},
                                           {"median_residual", fmt::format("{:.3g}", report.median_residual)},
                                           {"top_residual", fmt::format("{:.3g}", report.top_residual)},
                                           {"residual_png", base64(report.residuals)}};
  values.set("spectra", spectra);
  values.set("maps", maps);
  return mustache::mustache(report_template).render(values);
}

}  // namespace rowcol::cli
