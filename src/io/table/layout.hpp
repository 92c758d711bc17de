#pragma once

// Where a table's rows start, what parts their cells, and which columns hold labels.

#include "io/common/format.hpp"
#include "io/table/cells.hpp"

namespace rowcol::io {

struct TableLayout {
  std::string_view text;  ///< The whole file.
  Lines lines;            ///< What skip_rows and skip_footer leave of it.
  Comments comments;
  char separator = 0;
  std::size_t width = 0;                 ///< The cells of a row, as far as the first rows use them.
  std::size_t padded_width = 0;          ///< With the empty cells that trailing separators make.
  std::size_t skipped_columns = 0;       ///< At the left, whatever they hold.
  std::vector<bool> label_columns = {};  ///< Of all columns. A number in one would be lost, and is an error.
  std::int64_t first_line = 0;           ///< Of the first row of data.
  Cells heading = {};                    ///< The last, if there is one.
  std::int64_t names_line = 0;  ///< Of that heading, if it names every column. No row can stand above it.
  std::vector<std::string> label_notes = {};  ///< As `TableNotes::on_labels`.

  bool skips(std::size_t column) const {
    return column < skipped_columns || (column < label_columns.size() && label_columns[column]);
  }

  bool has_labels() const { return skipped_columns > 0; }

  bool has_width(const Cells& cells) const {
    return cells.size() >= width && used_cells(cells) <= padded_width;
  }

  /// Whether the cells give each data column a name.
  bool is_named_by(const Cells& cells) const;

  /// How many of the row's data columns hold this kind of cell.
  std::size_t count(const Row& row, CellKind kind) const {
    std::size_t found = 0;
    for (std::size_t column = 0; column < row.kinds.size(); ++column)
      found += !skips(column) && row.kinds[column] == kind ? 1 : 0;
    return found;
  }

  /// The row's first data column that holds text, or else its count of cells.
  std::size_t first_text(const Row& row) const {
    std::size_t column = 0;
    while (column < row.kinds.size() && (skips(column) || row.kinds[column] < CellKind::label)) ++column;
    return column;
  }

  /// The end of an error message: `how`, which skips this line, and any other option that its cells suggest.
  /// The likelier one comes first.
  std::string advice(std::int64_t line, const std::string& how) const;

  /// That advice for a line of the data.
  std::string how_to_skip(std::int64_t line) const;
};

/// As `note`, and the sentence also joins the list of its kind.
template <class... Args>
void note_as(std::vector<std::string>& kind, const LoadOptions& options, fmt::format_string<Args...> format,
             Args&&... args) {
  note(options, "{}", kind.emplace_back(fmt::format(format, std::forward<Args>(args)...)));
}

/// Notes the headings and columns that it skips.
TableLayout find_table(std::string_view text, const LoadOptions& options);

}  // namespace rowcol::io
