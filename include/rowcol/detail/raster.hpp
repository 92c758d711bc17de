#pragma once

// Arrays with all that their files say about them, for which `Metadata` and `FileInfo` have no room. It is no
// part of the public interface, and may change in any release.

#include <array>

#include "rowcol/io.hpp"
#include "rowcol/window.hpp"

namespace rowcol::detail {

/// In GDAL's order. The top left corner of a pixel lies at x = t[0] + column t[1] + row t[2] and
/// y = t[3] + column t[4] + row t[5].
using Geotransform = std::array<double, 6>;

/// Those of a table's notes that a caller takes back once it has put the table's labels to use.
struct TableNotes {
  std::vector<std::string> on_labels;  ///< A heading or labels were skipped, or are in doubt.
  std::vector<std::string> on_totals;  ///< The last row may hold totals.
};

/// Whatever is empty is absent.
struct Raster {
  /// Any `map_information` is `crs` and `transform` in ENVI's words, so clear it when you change those.
  Metadata metadata;
  /// A stored value stands for value * scale + offset. Both lists have an entry for each band, or both are
  /// empty, as they are if they would change nothing.
  std::vector<double> scales;
  std::vector<double> offsets;
  bool is_reflectance = false;  ///< The file says that the scaled values are reflectances from 0 to 1.
  std::string crs;              ///< Well-known text.
  std::optional<Geotransform> transform;
  /// Rows x columns of uint8, with 0 where a pixel has no data. It is the file's own mask, if it has one
  /// besides its ignore value.
  std::optional<Array> mask;
  std::vector<std::string> class_names;           ///< Of the values 0, 1, 2 and so on, in a class map.
  std::map<std::string, std::string> other_keys;  ///< The rest of a header, or of GDAL's items.
  TableNotes table_notes;
};

/// As `load`, so the values are as stored. No note says so, since the caller receives the scales.
ROWCOL_API Array load_raster(const std::filesystem::path& path, Raster& raster,
                             const LoadOptions& options = {});

ROWCOL_API std::variant<Array, SparseMatrix> load_raster_as_stored(const std::filesystem::path& path,
                                                                   Raster& raster,
                                                                   const LoadOptions& options = {});

/// As `save`, with `raster` in place of the options' metadata. What the format cannot hold goes to the notes.
ROWCOL_API void save_raster(const std::filesystem::path& path, const View& array, const Raster& raster,
                            const SaveOptions& options = {});

/// Only what says where the pixels lie, for a result that has other bands.
ROWCOL_API Raster map_of(const Raster& raster);

/// What is true of the result of `pool` for an array of this shape. What no longer is goes to `notes`.
ROWCOL_API Raster pooled(const Raster& raster, const Dims& shape, AxisPair size, const PoolOptions& options,
                         std::vector<std::string>& notes);

/// The values of a mask's file, with 0 wherever that file has no data.
ROWCOL_API Array without_no_data(const Array& mask, const Raster& raster);

}  // namespace rowcol::detail
