#pragma once

// Files. These calls live in librowcol_io, so that librowcol itself links no file-format code.

#include <cstdio>
#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "rowcol/sparse.hpp"

namespace rowcol {

/// What a file says about its values. Whatever is empty is absent. Only ENVI files hold it.
struct Metadata {
  std::vector<double> wavelengths;
  std::string wavelength_units;
  std::vector<double> fwhm;
  std::vector<bool> good_bands;
  std::optional<double> ignore_value;  ///< As written; round it to the array's type before comparing.
  std::vector<std::string> band_names;
  std::vector<std::string> spectra_names;  ///< One for each row of a spectral library.
  std::string description;
  /// The text of ENVI's "map info", "coordinate system string", "projection info", "pixel size", "x start",
  /// "y start", "geo points" and "rpc info", without the braces around it.
  std::map<std::string, std::string> map_information;
};

/// One variable of a .mat file.
struct Variable {
  std::string name;
  Dims shape;
  std::optional<DType> dtype;  ///< Absent unless it is numeric or logical.
  bool is_sparse = false;
  std::string matlab_class;  ///< Such as "double", "logical", "char", "cell" or "struct".

  /// Such as "3x4 sparse float64" or "1x2 cell".
  std::string summary() const {
    return (shape.size() == 0 ? "" : to_string(shape) + " ") + (is_sparse ? "sparse " : "") +
           (dtype ? name_of(*dtype) : matlab_class);
  }
};

struct FileInfo {
  std::string format;  ///< "npy", "raw", "table", "mtx", "envi", "mat", "png", "pnm" or "tiff".
  Dims shape;
  DType dtype = DType::float64;
  bool is_sparse = false;
  Metadata metadata;
  std::vector<Variable> variables;
  /// The variable that shape and type describe. For a .mat file, empty means that `load` could not choose.
  std::string variable;
  std::vector<std::string> column_names;  ///< From a table's heading, if that has a cell for each column.

  bool describes_array() const { return format != "mat" || !variable.empty(); }
};

struct LoadOptions {
  std::size_t struct_size = sizeof(LoadOptions);
  /// Describes a raw file, as `Dims{3, 4}`; by default it is square. Any other file must have this shape,
  /// which may leave out a dense array's axes of size 1.
  std::optional<Dims> shape = {};
  /// Describes a raw or a text file; by default float64. Any other file must have this type.
  std::optional<DType> dtype = {};
  /// Receives a sentence for each thing that was assumed or skipped.
  std::vector<std::string>* notes = nullptr;
  Device device = {};  ///< Where a sparse matrix is kept.
  /// Of a .mat file; by default the only numeric one that is no scalar.
  std::string_view variable = {};
  FileInfo* info = nullptr;  ///< Receives what `file_info` would return, without a second reading.

  // These settle what a table leaves open. By default each is worked out, and other formats ignore them.
  std::optional<char> separator = {};             ///< ' ' stands for any run of spaces and tabs.
  std::optional<char> decimal = {};               ///< '.' or ','. The other may then group thousands.
  std::optional<std::int64_t> skip_rows = {};     ///< Lines at the top, whatever they hold.
  std::optional<std::int64_t> skip_columns = {};  ///< At the left. No others are then taken for labels.
};

/// Reads a file by its extension: .npy, raw (.bin, .raw), a table (.csv, .tsv, .txt), Matrix Market (.mtx,
/// .mtx.gz), ENVI (.hdr, or a data file with a .hdr beside it), MATLAB (.mat) or an image (.png, .pgm, .ppm,
/// .pnm, .pbm, .tif, .tiff). The result may be a strided view of the mapped file; writing to it never changes
/// the file. A sparse matrix is made dense.
ROWCOL_API Array load(const std::filesystem::path& path, const LoadOptions& options = {});
/// For a file that holds a sparse matrix.
ROWCOL_API SparseMatrix load_sparse(const std::filesystem::path& path, const LoadOptions& options = {});
/// Whichever of the two the file holds.
ROWCOL_API std::variant<Array, SparseMatrix> load_as_stored(const std::filesystem::path& path,
                                                            const LoadOptions& options = {});

struct SaveOptions {
  std::size_t struct_size = sizeof(SaveOptions);
  /// For images only: scales the finite values to 0..255 if they have 8 bits, else to 0..65535. Without it,
  /// PNG, PGM and PPM take only uint8 and uint16.
  bool normalize = false;
  /// Receives a sentence for each thing that the file has no place for, such as NaN on an image's scale.
  std::vector<std::string>* notes = nullptr;
  /// What the format cannot hold goes to `notes`, and without `notes` is an error.
  const Metadata* metadata = nullptr;
  /// For .mat: the variable to add or replace, while the others stay. By default the file holds only "data".
  std::string_view variable = {};
  Stream stream = nullptr;  ///< Whose work on a GPU array is awaited.
};

/// Writes a host or GPU array by the path's extension. An existing file is replaced whole or not at all.
ROWCOL_API void save(const std::filesystem::path& path, const View& array, const SaveOptions& options = {});

/// Every format but Matrix Market and .mat receives the dense matrix.
ROWCOL_API void save(const std::filesystem::path& path, const SparseMatrix& matrix,
                     const SaveOptions& options = {});

/// Throws what `save` would for this extension and folder, so that a long job can fail before it starts.
ROWCOL_API void check_save_path(const std::filesystem::path& path, const SaveOptions& options = {});

struct CreateOptions {
  std::size_t struct_size = sizeof(CreateOptions);
  /// Both as for `save`.
  const Metadata* metadata = nullptr;
  std::vector<std::string>* notes = nullptr;
};

/// Maps a new .npy, raw or ENVI file of zeros, to serve as `out`. Writing to the array writes the file. An
/// existing file is replaced at once.
ROWCOL_API Array create(const std::filesystem::path& path, const Dims& shape, DType dtype,
                        const CreateOptions& options = {});

/// What `load` would return, without reading a binary file's values.
ROWCOL_API FileInfo file_info(const std::filesystem::path& path, const LoadOptions& options = {});

/// The `FileInfo::format` that the path stands for, by its extension and any ENVI header beside it. The file
/// itself need not exist.
ROWCOL_API std::string format_name(const std::filesystem::path& path);

enum class TextFormat : int { csv, json };

/// Prints an array with digits that read back exactly. In CSV a vector is a column, and a blank line
/// parts the matrices of a batch. A GPU array is read on the default stream.
ROWCOL_API void print(std::FILE* stream, const View& array, TextFormat format = TextFormat::csv);

}  // namespace rowcol
