#pragma once

// A command's input and output files. Every path here may be FILE:NAME, for a variable of a .mat file.

#include <functional>

#include "arguments.hpp"

namespace rowcol::cli {

struct FileAndVariable {
  std::string file;
  std::string variable;  ///< Empty unless one was named.
};
FileAndVariable split_variable(const std::string& path);

/// Whether it is a folder, ends with a slash, or is new and has no extension.
bool names_folder(const std::string& path);

/// False if a header beside it makes it ENVI.
bool is_raw(const std::string& path);
/// Whether the file's format records no element type.
bool lacks_type(const std::string& path);

/// What --shape and --dtype say of one input.
LoadOptions describe_input(const Arguments& arguments, std::size_t position);

void print_notes(const std::string& path, const std::vector<std::string>& notes);

/// The command's inputs, and after them the files that --mask and --reference name, so that each has its
/// share of --shape and --dtype.
Arguments with_option_files(const Arguments& arguments);

/// Prints no notes, since loading it will.
FileInfo info_of_input(const Arguments& arguments, std::size_t position);
FileInfo info_noting(const std::string& path, LoadOptions options);

/// Loads a file, and prints what was assumed or skipped.
Array load_noting(const std::string& path, LoadOptions options);
/// The same for spectra: what pandas calls a table's index is their wavelengths, and stays.
Array load_with_index(const std::string& path, const LoadOptions& options);
Array load_input(const Arguments& arguments, std::size_t position = 0);
/// The same, without the band axis that even a one-band ENVI file has.
Array load_mask(const Arguments& arguments, std::size_t position);
/// Leaves a sparse matrix sparse.
std::variant<Array, SparseMatrix> load_input_as_stored(const Arguments& arguments, std::size_t position,
                                                       FileInfo* info = nullptr);

/// Throws what saving would for this path, so that a long job can fail before it starts.
void check_output(const std::string& path, SaveOptions options = {});
/// Saves to a file, and says what was lost, and how to read it back if its format does not record that.
void save_noting(const std::string& path, const View& result, SaveOptions options = {});
/// Has `fill` write the mapped --output file, if the result is large and the format allows it.
bool fill_large_output(const Arguments& arguments, const LoadOptions& result,
                       const std::function<void(const Array&)>& fill, const Metadata* metadata);
/// To --output, else to standard output.
void write_result(const Arguments& arguments, const View& result, const Metadata* metadata = nullptr);
/// Dense, unless --output is Matrix Market or .mat.
void write_result(const Arguments& arguments, const SparseMatrix& result);

}  // namespace rowcol::cli
