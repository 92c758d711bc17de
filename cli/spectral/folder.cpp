#include "spectral/folder.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <rowcol/detail/pictures.hpp>

#include "spectral/csv.hpp"
#include "spectral/maps.hpp"
#include "spectral/progress.hpp"

namespace rowcol::cli {
namespace {

namespace fs = std::filesystem;
using std::int64_t;

std::string map_name(int64_t j) { return fmt::format("abundance_{}.png", j + 1); }

}  // namespace

ResultFolder::ResultFolder(const fs::path& path, const std::vector<std::string>& inputs) : path_(path) {
  for (const std::string& input : inputs) {
    std::error_code ignored;
    // A missing one is reported when it is loaded.
    if (!fs::exists(split_variable(input).file, ignored)) continue;
    if (fs::is_directory(input, ignored)) {
      // Its tables would be read as spectra the next time.
      const fs::path within =
          fs::weakly_canonical(fs::absolute(path), ignored).lexically_relative(fs::canonical(input, ignored));
      if (!within.empty() && *within.begin() != "..")
        throw Error(ErrorKind::value, input + " is an input; choose a folder outside it");
      continue;
    }
    for (const fs::path& file : detail::files_read(split_variable(input).file)) input_files_.push_back(file);
  }
  if (inputs.size() > 1) second_input_ = inputs[1];
  transaction_.create_folder(path);
  for (const char* name : {"abundances.hdr", "residual.hdr"}) check_save_path(raster_path(name));
  check_save_path(output("summary.csv"));
}

void ResultFolder::check_is_no_input(const fs::path& path) const {
  std::error_code ignored;
  if (std::ranges::any_of(input_files_,
                          [&](const fs::path& input) { return fs::equivalent(input, path, ignored); }))
    throw Error(ErrorKind::value, path.string() + " is an input; choose another folder");
}

fs::path ResultFolder::output(const std::string& name) const {
  check_is_no_input(path_ / name);
  return path_ / name;
}

fs::path ResultFolder::raster_path(const std::string& name) const {
  fs::path header = output(name);
  for (const fs::path& file : detail::files_written(header)) check_is_no_input(file);
  return header;
}

std::string ResultFolder::write_picture(const std::string& name, const Array& picture) {
  const fs::path path = output(name);
  const Array small = detail::subsampled(picture, 400000);
  save(path, small);
  std::string bytes = transaction_.withdraw(path);
  small.shape == picture.shape ? transaction_.write(path, bytes) : save(path, picture);
  return bytes;
}

void ResultFolder::note_stale_pictures(int64_t map_count) const {
  std::vector<std::string> stale;
  for (const char* name : {"scene.png", "residual.png"}) {
    if (map_count == 0 && fs::exists(path_ / name)) stale.emplace_back(name);
  }
  for (int64_t j = map_count; fs::exists(path_ / map_name(j)); ++j) stale.push_back(map_name(j));
  if (!stale.empty())
    print_notes(path_, {fmt::format("left from an earlier run: {}", fmt::join(stale, ", "))});
}

void ResultFolder::fill(Report report, const Findings& findings, const Scene& scene, const Array& abundances,
                        const Array& misfits) {
  std::error_code ignored;
  const bool has_its_spectra =
      !findings.found && fs::equivalent(second_input_, path_ / "endmembers.csv", ignored);
  if (!has_its_spectra) transaction_.write(output("endmembers.csv"), library_csv(findings, scene));
  transaction_.write(output("summary.csv"), summary_csv(findings, scene));
  const Dims image = as_image(abundances).shape;
  const Array residuals =
      copy(View(misfits.data, misfits.dtype, {image[0], image[1], 1}), {.dtype = DType::float64});
  {
    ProgressLine line("drawing maps");
    const Array kept = detail::channel_of(as_image(abundances), 0);
    report.left_out = detail::count_left_out(kept);
    report.median_residual = detail::quantile(residuals, 0.5);
    report.top_residual = detail::quantile(residuals, 0.99);
    if (scene.is_image()) {
      report.scene = write_picture(
          "scene.png", detail::paint_scene(scene.cube, scene.used_bands,
                                           detail::in_nanometres(scene.metadata).wavelengths, kept));
      report.residuals = write_picture("residual.png", detail::paint_map(residuals, report.top_residual));
      for (int64_t j = 0; j < image[2]; ++j) {
        line.show(j, image[2]);
        report.maps.push_back(
            write_picture(map_name(j), detail::paint_map(detail::channel_of(abundances, j), 1)));
      }
    }
  }
  transaction_.write(output("report.html"), report_page(report, findings, scene));
  // Last, since from here on other runs into this folder wait.
  save_map(raster_path("abundances.hdr"), as_image(abundances), scene, findings.grouping.names);
  save_map(raster_path("residual.hdr"), copy(residuals, {.dtype = abundances.dtype}), scene, {"residual"});
  transaction_.commit();
  note_stale_pictures(std::ssize(report.maps));
  if (!scene.is_image())
    print_notes(path_, {"a list of pixels has no maps; --image-shape makes it an image"});
}

}  // namespace rowcol::cli
