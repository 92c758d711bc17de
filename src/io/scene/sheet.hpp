#pragma once

#include "io/table/labels.hpp"
#include "rowcol/detail/scene.hpp"

namespace rowcol::detail {

/// A matrix on its way to a library, with a spectrum in each row.
struct Sheet {
  Array spectra;
  Metadata metadata;
  std::vector<io::TextColumn> labels = {};
  bool is_axis_guessed = false;  ///< As in `LibraryData`.

  void take_first_row_as_axis(const std::string& heading);
  /// Its columns become the spectra.
  void turn(const FileInfo& info);
};

/// Wavelengths may come in any order, but only under a heading that says what they are.
bool has_axis_column(const View& table, const FileInfo& info);

/// Finds which way the spectra run, and their wavelengths.
void arrange(Sheet& sheet, const FileInfo& info, const SceneData* scene, Notes& notes);

/// Puts a table's column of wavelengths first, and leaves out the columns beside it that hold no spectra.
void tidy_columns(Sheet& sheet, FileInfo& info, Notes& notes);
/// Returns whether it left out a row.
bool drop_totals(Sheet& sheet, Notes& notes);
/// Such as coordinates, which could also be a band under a faulty heading.
void note_labels_of_numbers(const Sheet& sheet, Notes& notes);
/// The spectra of a table with a row for each value. Absent for any other.
std::optional<LibraryData> from_long_form(const Sheet& sheet, const FileInfo& info);
/// With names and classes from its labels.
LibraryData labelled_library(Sheet sheet);

}  // namespace rowcol::detail
