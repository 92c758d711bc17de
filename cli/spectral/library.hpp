#pragma once

// Named spectra, and their files.

#include "spectral/scene.hpp"

namespace rowcol::cli {

struct Library {
  Array spectra;  ///< Count x bands.
  std::vector<std::string> names;
  std::vector<bool> good_bands = {};
};

/// "PREFIX 1" and so on.
std::vector<std::string> numbered_names(const std::string& prefix, std::int64_t count);

/// Spectra with the scene's bands, in rows or in columns, after the wavelengths or without them.
Library load_library(const Arguments& files, std::size_t position, const Scene& scene);
/// The same, from what `load_spectra` gave.
Library library_of(const Array& stored, const FileInfo& info, const Arguments& files, std::size_t position,
                   const Scene& scene);

}  // namespace rowcol::cli
