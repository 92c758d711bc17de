#pragma once

// Named spectra, and their files.

#include <functional>

#include "files.hpp"
#include "spectral/scene.hpp"

namespace rowcol::cli {

struct Library {
  Array spectra;  ///< Count x bands.
  std::vector<std::string> names;
  std::vector<detail::ClassColumn> classes = {};
};

/// One of the command's files, with what the options say of it.
class SpectraFile {
 public:
  SpectraFile(const Arguments& files, std::size_t position);

  const std::string& path() const { return name_.file; }
  /// They refer to this object.
  LoadOptions options() const;

 private:
  FileAndVariable name_;
  LoadOptions options_;
};

/// Runs a step, and puts the path before its notes and its error.
void noting(const std::string& path, const std::function<void(detail::Notes&)>& step);

/// On the scene's bands and in its scaled units. The scene loses the bands that they lack. For angles, the
/// file may also be a cube with the scene's bands, whose spectra have no names.
Library load_library(const Arguments& files, std::size_t position, Scene& scene, detail::Purpose purpose);

}  // namespace rowcol::cli
