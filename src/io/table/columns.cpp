#include "io/table/columns.hpp"

#include <algorithm>

#include "io/common/number.hpp"

namespace rowcol::io {
namespace {

/// R's write.table numbers the rows in a column that its heading leaves out; a title may only look so.
bool lacks_index_name(const Row& above, Rows rows, const TableLayout& layout) {
  const Cells& heading = above.cells;
  if (used_cells(heading) + 1 != layout.width || rows[0].cells.size() < layout.width) return false;
  if (rows[0].is_quoted(0))
    return std::ranges::count(rows[0].line.text(), '"') < 2 * std::ssize(rows[0].cells);
  const auto is_name = [](std::string_view cell) { return cell.empty() || has_letter(cell.substr(0, 1)); };
  if (!above.precedes(rows[0]) || !std::ranges::all_of(heading, is_name)) return false;
  std::vector<int64_t> index;
  for (const Row& row : rows) {
    if (layout.has_width(row.cells) && !parses_whole(row.cells[0], index.emplace_back())) return false;
  }
  if (heading[0] == "V1" || (layout.separator == '\t' && layout.width > 2)) return true;
  if (index.size() < 2 || !(counts_from(1, index) || counts_from(0, index))) return false;
  if (layout.width == 2) return heading[0] == "x";
  const auto starts_within = [](std::string_view word, char low, char high) {
    return !word.empty() && word[0] >= low && word[0] <= high;
  };
  const bool is_sentence = starts_within(heading[0], 'A', 'Z') && starts_within(heading[1], 'a', 'z');
  return !is_sentence;
}

/// pandas and R's write.csv number the rows in columns whose headings are empty.
size_t count_unnamed_columns(const Cells& heading, const Row& first) {
  if (heading.size() != first.cells.size()) return 0;
  size_t unnamed = 0;
  while (heading[unnamed].empty()) ++unnamed;
  for (size_t column = unnamed; column < heading.size(); ++column) {
    if (heading[column].empty() && !first.cells[column].empty()) return 0;
  }
  return unnamed;
}

}  // namespace

void find_label_columns(Rows rows, TableLayout& layout) {
  // Empty columns at the left are a margin, as when a sheet's table starts in column B.
  bool is_margin = rows.size() > 1;
  for (size_t column = 0; column < layout.padded_width; ++column) {
    const auto count = [&](CellKind kind) {
      return std::ranges::count_if(rows, [&](const Row& row) { return row.kinds[column] == kind; });
    };
    // NA is also North America, so it takes a number to break a tie.
    const auto lead = count(CellKind::label) - count(CellKind::number) - count(CellKind::placeholder);
    const bool has_labels = lead > 0 || (lead == 0 && column == 0 && layout.width > 1 &&
                                         count(CellKind::label) > 0 && count(CellKind::number) == 0);
    is_margin = is_margin && count(CellKind::empty) == std::ssize(rows);
    layout.label_columns.push_back(has_labels || is_margin);
    // A name such as 007 or NA may stand among the others.
    if (column == 0 && has_labels) layout.skipped_columns = 1;
  }
}

void apply_heading(const Row& heading, Rows rows, TableLayout& layout) {
  const size_t index =
      lacks_index_name(heading, rows, layout) ? 1 : count_unnamed_columns(heading.cells, rows[0]);
  layout.skipped_columns = std::max(layout.skipped_columns, index);
  // An empty column with a name is no margin.
  if (!layout.is_named_by(heading.cells)) return;
  for (size_t column = 0; column < layout.width; ++column) {
    const auto is_empty = [&](const Row& row) {
      return !layout.has_width(row.cells) || row.cells[column].empty();
    };
    if (!heading.cells[column].empty() && std::ranges::all_of(rows, is_empty))
      layout.label_columns[column] = false;
  }
}

void note_columns(TableLayout& layout, const Row& first, const LoadOptions& options) {
  constexpr int64_t most_listed = 3;
  int64_t skipped = 0;
  for (size_t column = 0; column < first.cells.size(); ++column) {
    if (!layout.skips(column) || ++skipped > most_listed) continue;
    const std::string_view cell = first.cells[column];
    if (cell.empty()) {
      note(options, "skipped column {} as empty", column + 1);
    } else {
      note_as(layout.label_notes, options, "skipped column {} as labels, such as {}", column + 1,
              printable(cell));
    }
  }
  if (skipped > most_listed) note(options, "skipped {} columns in all", skipped);
}

}  // namespace rowcol::io
