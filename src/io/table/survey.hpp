#pragma once

// A first pass over all of a table's lines, for its size and the way it writes numbers.

#include "io/table/notation.hpp"

namespace rowcol::io {

/// Calls `row(cells, line)` for each line from the first row on, and `other(cells, line)` for each comment
/// and each line of empty cells. Blank lines and headings get neither. Returns the rows that ended in a
/// comment.
template <class VisitRow, class VisitOther>
Tally for_each_row(const TableLayout& layout, int64_t last_line, VisitRow row, VisitOther other) {
  Cells cells;
  Tally commented;
  for (Lines line = layout.lines; line.number() < last_line && next_row(line, layout.comments);) {
    if (layout.separator == '\t' ? is_blank_line(line.text()) : trimmed(line.text()).empty()) continue;
    split_cells(line.text(), layout.separator, cells);
    if (layout.comments.start(line.text()) || used_cells(cells) == 0) {
      other(cells, line);
    } else if (line.number() >= layout.first_line) {
      if (!layout.comments.cut(line.text(), layout.separator, cells).empty()) commented.add(line.number());
      row(cells, line);
    }
  }
  return commented;
}

struct Survey {
  int64_t rows = 0;
  std::size_t width = 0;  ///< With the skipped columns, but without those that trailing separators make.
  int64_t last_line = 0;
  std::string_view last_label;
  char decimal = '.';
  bool is_complex = false;
  std::vector<std::string> label_notes;  ///< As `TableNotes::on_labels`.
};

Survey survey_table(const TableLayout& layout, const LoadOptions& options);

}  // namespace rowcol::io
