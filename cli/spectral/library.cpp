#include "spectral/library.hpp"

#include "inputs.hpp"

namespace rowcol::cli {

SpectraFile::SpectraFile(const Arguments& files, std::size_t position)
    : name_(split_variable(files.inputs[position])), options_(describe_input(files, position)) {}

LoadOptions SpectraFile::options() const {
  LoadOptions options = options_;
  options.variable = name_.variable;
  return options;
}

void noting(const std::string& path, const std::function<void(detail::Notes&)>& step) {
  detail::Notes notes;
  try {
    step(notes);
  } catch (const Error& error) {
    print_notes(path, notes);
    throw Error(error.kind(), path + ": " + error.what(), error.system_code());
  }
  print_notes(path, notes);
}

Library load_library(const Arguments& files, std::size_t position, Scene& scene, detail::Purpose purpose) {
  const std::string& path = files.inputs[position];
  const auto scale = files.get("--library-scale", parse_scale);
  const SpectraFile file(files, position);
  detail::Notes read_notes;
  const bool is_for_angles = purpose == detail::Purpose::angles || purpose == detail::Purpose::reference;
  detail::LibraryData library =
      detail::read_library(file.path(), file.options(), read_notes, &scene,
                           purpose == detail::Purpose::angles, is_for_angles ? scale.value_or(1) : scale);
  print_notes(path, read_notes);
  if (scale && !library.is_scale_given && purpose != detail::Purpose::reference)
    detail::set_scale(library, *scale);
  if (files.has("--keep-bad-bands")) library.good_bands.clear();
  Library matched{{}, library.names, library.classes};
  noting(path, [&](detail::Notes& notes) {
    matched.spectra = detail::match_library(library, scene, purpose, notes);
  });
  return matched;
}

}  // namespace rowcol::cli
