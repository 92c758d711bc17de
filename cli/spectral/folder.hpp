#pragma once

// The folder that `rowcol unmix` fills.

#include <rowcol/detail/transaction.hpp>

#include "spectral/report/contents.hpp"

namespace rowcol::cli {

/// Its files are replaced together, so that a failure leaves an earlier result as it was.
class ResultFolder {
 public:
  /// Fails now if it cannot be written. It never replaces one of `inputs`.
  ResultFolder(const std::filesystem::path& path, const std::vector<std::string>& inputs);

  /// `residuals` are in the scene's scaled units.
  void fill(const Run& run, const Findings& findings, const Scene& scene, const Array& abundances,
            const Array& residuals);

 private:
  void check_is_no_input(const std::filesystem::path& path) const;
  /// The path for a result. Throws if writing it would change an input.
  std::filesystem::path output(const std::string& name) const;
  std::filesystem::path raster_path(const std::string& name) const;
  /// The bytes of its file, which is not written.
  std::string png_of(const Array& picture);
  void note_stale_pictures(std::int64_t map_count) const;

  std::filesystem::path path_;
  std::vector<std::filesystem::path> input_files_;
  std::filesystem::path second_input_;
  detail::Transaction transaction_;
};

}  // namespace rowcol::cli
