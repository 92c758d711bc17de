#include <fmt/format.h>

#include "computed.hpp"
#include "json.hpp"
#include "spectral/folder.hpp"
#include "spectral/maps.hpp"
#include "spectral/progress.hpp"

namespace rowcol::cli {
namespace {

void run_endmembers(const Arguments& arguments) {
  const Search search(arguments, CountMethod::hysime);
  Scene scene = load_cube(arguments);
  const Findings findings = search.run(scene);
  if (arguments.has("--json")) return print_json(findings);
  print_summary(findings, scene);
  Metadata metadata = scene.metadata;
  metadata.spectra_names = findings.library.names;
  metadata.description.clear();
  metadata.map_information.clear();
  if (!scene.scales.empty()) metadata.ignore_value.reset();
  write_result(arguments, findings.library.spectra, keeps_metadata(arguments) ? &metadata : nullptr);
}

void run_count(const Arguments& arguments) {
  const CountMethod method = arguments.get("--method", parse_count_method).value_or(CountMethod::hysime);
  Scene scene = load_cube(arguments);
  detail::calibrate(scene, false);
  const std::int64_t count =
      count_endmembers(scene.cube, scene.select(CountEndmembersOptions{.method = method}));
  write_result(arguments, {&count, {}});
}

std::string settings_of(const Arguments& arguments) {
  const auto value = [&](const char* option, const char* fallback) {
    return arguments.has(option) ? arguments.all(option)[0] : fallback;
  };
  std::string text = arguments.inputs.size() > 1
                         ? "Spectra from " + std::filesystem::path(arguments.inputs[1]).filename().string()
                         : "Method: " + value("--method", "sga");
  if (arguments.has("--smooth")) text += ", after smoothing with radius " + value("--smooth", "");
  text += ". Constraint: " + value("--constraint", "full");
  if (arguments.has("--shade")) text += ", with shade, which the shares leave out";
  if (arguments.has("--classes")) text += ". Summed by " + value("--classes", "");
  return text + ".";
}

void run_unmix(const Arguments& arguments) {
  const Search search(arguments, CountMethod::misfit);
  const Constraint constraint = arguments.get("--constraint", parse_constraint).value_or(Constraint::full);
  if (arguments.has("--shade") && detail::purpose_of(constraint) != detail::Purpose::shares)
    throw UsageError("--shade changes only abundances that must sum to one: --constraint full or sum");
  Scene scene = load_cube(arguments);
  std::optional<ResultFolder> folder;
  if (arguments.has("--output") && names_folder(arguments.all("--output")[0]))
    folder.emplace(arguments.all("--output")[0], with_option_files(arguments).inputs);
  const Findings findings = search.run(scene, constraint);
  print_summary(findings, scene);
  Array residuals;
  const auto find_abundances = [&](UnmixOptions options) {
    ProgressLine line("unmixing");
    options.progress = line.listener();
    return detail::fractions_of(scene, findings.stored_spectra, findings.grouping, options,
                                folder ? &residuals : nullptr);
  };
  const UnmixOptions options = scene.select(UnmixOptions{.constraint = constraint});
  if (folder) {
    const Array abundances = find_abundances(options);
    if (abundances.size() == 0)
      throw Error(ErrorKind::value, "unmix: the cube has no pixels to make maps of");
    const Run run{std::filesystem::path(arguments.inputs[0]).filename(), settings_of(arguments),
                  arguments.words, constraint,
                  arguments.get("--classes", [](const std::string& column) { return column; })};
    return folder->fill(run, findings, scene, abundances, residuals);
  }
  if (keeps_metadata(arguments) && scene.cube.rank() == 2)
    return save_map(arguments.all("--output")[0], as_image(find_abundances(options)), scene,
                    findings.grouping.names);
  write_map(arguments, options, find_abundances, scene, findings.grouping.names);
}

void run_spectral_angle(const Arguments& arguments) {
  Scene scene = load_scene(arguments);
  const Library other = load_library(arguments, 1, scene, detail::Purpose::angles);
  detail::calibrate(scene, false);
  write_map(
      arguments, SpectralAngleOptions{.device = scene.device},
      [&](const auto& options) { return detail::masked_angles(scene, other.spectra, options); }, scene,
      scene.is_image() ? other.names : std::vector<std::string>());
}

}  // namespace

void add_spectral_commands(Commands& commands) {
  const Option mask = pixel_mask_option();
  const Option library_scale = library_scale_option();
  commands.push_back(on_images({"endmembers",
                                "The spectra of a hyperspectral cube's purest pixels",
                                "scene.hdr --count 4 -o spectra.sli",
                                {"CUBE"},
                                with_cube_options(with_search_options({mask})),
                                run_endmembers}));
  commands.push_back(on_images(
      {"count-endmembers",
       "An estimate of the number of endmembers",
       "scene.hdr",
       {"CUBE"},
       with_cube_options({{"--method", "NAME", "hysime (the default) or misfit, a suggestion"}, mask}),
       run_count}));
  Command unmixing{"unmix",
                   "Each pixel's abundances of SPECTRA, or of the cube's own endmembers",
                   "scene.hdr --count 4 -o result/",
                   {"CUBE"},
                   with_cube_options(with_search_options(
                       {{"--constraint", "NAME",
                         "full (the default: non-negative, summing to one), scaled (non-negative, then "
                         "divided by their sum), nonnegative, sum or none"},
                        {"--shade", "", "Fit a spectrum of zeros too, and give the others' shares"},
                        {"--classes", "COLUMN", "Sum the abundances by this column of the library's classes"},
                        mask,
                        library_scale})),
                   run_unmix,
                   "SPECTRA",
                   true};
  for (Option& option : unmixing.options) {
    if (option.name == "--output")
      option.help =
          "A folder/ for spectra, abundances, maps and report.html; or a file for the abundances alone";
  }
  commands.push_back(on_images(unmixing));
  commands.push_back({"spectral-angle",
                      "Radians between every spectrum of A and every spectrum of B",
                      "scene.hdr spectra.sli -o angles.npy",
                      {"A", "B"},
                      with_cube_options({library_scale}),
                      run_spectral_angle});
}

}  // namespace rowcol::cli
